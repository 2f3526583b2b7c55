//! A [`Beacon`] in memory that stays shared across a fork.

use std::io;
use std::ops::Deref;
use std::ptr::{self, NonNull};

use crate::supervise::Beacon;

pub(super) struct Page(NonNull<Beacon>);

impl Page {
    pub fn new() -> io::Result<Self> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_SHARED | libc::MAP_ANON;
        // SAFETY: a new anonymous mapping overlaps nothing.
        let page =
            unsafe { libc::mmap(ptr::null_mut(), size_of::<Beacon>(), access, flags, -1, 0) };
        let beacon = NonNull::new(page.cast()).filter(|_| page != libc::MAP_FAILED);
        beacon.map(Self).ok_or_else(io::Error::last_os_error)
    }
}

impl Deref for Page {
    type Target = Beacon;

    fn deref(&self) -> &Beacon {
        // SAFETY: the page is mapped until `drop`, began as zeros, and holds only atomics.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        // SAFETY: `new` mapped it, and no borrow of it is left.
        unsafe { libc::munmap(self.0.as_ptr().cast(), size_of::<Beacon>()) };
    }
}
