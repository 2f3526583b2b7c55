//! A thread-local that a global allocator can use on Windows with MinGW. There, the first use of
//! one of `std`'s on a thread calls the global allocator, in older versions of Rust.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::OnceLock;

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn GetLastError() -> u32;
    safe fn SetLastError(code: u32);
    safe fn TlsAlloc() -> u32;
    safe fn TlsGetValue(key: u32) -> *mut u8;
    fn TlsSetValue(key: u32, value: *mut u8) -> i32;
}

/// A thread's value is never freed, as the thread allocates until its very end.
pub(super) struct Keyed<T> {
    key: OnceLock<u32>,
    initial: T,
}

// SAFETY: each thread uses only its own copy of `initial`.
unsafe impl<T: Copy> Sync for Keyed<T> {}

impl<T: Copy> Keyed<T> {
    pub const fn new(initial: T) -> Self {
        Self {
            key: OnceLock::new(),
            initial,
        }
    }

    pub fn with<R>(&self, work: impl FnOnce(&Cell<T>) -> R) -> R {
        // Reading a key clears the thread's last error, which an allocation must not.
        let (error, key) = (GetLastError(), *self.key.get_or_init(|| TlsAlloc()));
        let mut value = TlsGetValue(key);
        // SAFETY: the key holds null or this thread's `Cell<T>`, which has a size.
        unsafe {
            if value.is_null() {
                value = System.alloc(Layout::new::<T>());
                if value.is_null() || TlsSetValue(key, value) == 0 {
                    std::process::abort();
                }
                value.cast::<T>().write(self.initial);
            }
            SetLastError(error);
            work(&*value.cast())
        }
    }

    pub fn get(&self) -> T {
        self.with(Cell::get)
    }

    pub fn set(&self, value: T) {
        self.with(|cell| cell.set(value));
    }
}
