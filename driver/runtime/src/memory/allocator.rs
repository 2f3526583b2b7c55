//! The global allocator's wrapper, which hands a running check's requests to its [`Ledger`].

use super::{Ledger, spares};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Wraps a global allocator so that smallscope can follow objects across a call, and find leaks,
/// double frees and dangling pointers. Outside a check it forwards, and only reuses
/// small blocks while a release build lists `Inputs`. Use it only as the global allocator.
///
/// The `allocator` feature, which is on by default, installs it around the system's allocator.
/// To keep one of your own, turn that feature off and declare
/// `#[global_allocator] static ALLOCATOR: Allocator<Mine> = Allocator::new(Mine);`.
#[derive(Debug, Default)]
pub struct Allocator<A = System>(A);

impl<A> Allocator<A> {
    /// Wraps `inner`.
    pub const fn new(inner: A) -> Self {
        Allocator(inner)
    }
}

thread_local! {
    // Constant and without a destructor, so using it never allocates or fails.
    static LEDGER: Cell<Option<NonNull<Ledger>>> = const { Cell::new(None) };
}

/// Puts the thread's previous ledger back.
struct Restore(Option<NonNull<Ledger>>);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        LEDGER.set(black_box(self.0));
    }
}

/// Runs `work` with this thread's allocations going through `ledger`.
#[inline]
pub(crate) fn tracked<T>(ledger: &mut Ledger, work: impl FnOnce() -> T) -> T {
    let _restore = Restore(LEDGER.replace(Some(NonNull::from(ledger))));
    // The optimiser takes allocation to have no side effects, and might move it out of this scope.
    let mut result = black_box(work)();
    black_box(&mut result);
    result
}

/// The same, inside a call that another ledger may be tracking. That one learns of all that is
/// allocated here, and of all that is freed once `ledger` is settled.
pub(crate) fn tracked_within<T>(ledger: &mut Ledger, work: impl FnOnce() -> T) -> T {
    ledger.limit = usize::MAX;
    with_ledger(|outer| ledger.inherit(outer));
    let result = tracked(ledger, work);
    with_ledger(|outer| outer.adopt(ledger));
    result
}

/// Runs `work` out of the sight of any check on this thread. It must free none of the check's nodes.
pub fn untracked<T>(work: impl FnOnce() -> T) -> T {
    let _restore = Restore(LEDGER.take());
    let mut result = black_box(work)();
    black_box(&mut result);
    result
}

static HAS_FAILED: AtomicBool = AtomicBool::new(false);
/// Set by [`is_installed`], since a process that is crashing cannot allocate to find out.
static IS_INSTALLED: AtomicBool = AtomicBool::new(false);

/// Whether an allocation has failed. Without the wrapper there is no telling, and it says yes.
pub(crate) fn may_have_failed() -> bool {
    HAS_FAILED.load(Relaxed) || !IS_INSTALLED.load(Relaxed)
}

/// Notes whether the request for `block` failed.
#[inline(always)]
fn noted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        HAS_FAILED.store(true, Relaxed);
    }
    block
}

/// Whether the global allocator is an [`Allocator`].
pub(crate) fn is_installed() -> bool {
    let mut ledger = Ledger::new(Vec::new());
    tracked(&mut ledger, || drop(black_box(Box::new(0u8))));
    IS_INSTALLED.store(!ledger.freed().is_empty(), Relaxed);
    IS_INSTALLED.load(Relaxed)
}

/// The thread's ledger is out of its place meanwhile, so that its own allocations pass it by.
#[inline(always)]
fn with_ledger<T>(work: impl FnOnce(&mut Ledger) -> T) -> Option<T> {
    let mut ledger = LEDGER.take()?;
    // SAFETY: `tracked` holds the exclusive borrow for as long as the pointer is in its place, and
    // taking it out makes this the only use.
    let result = work(unsafe { ledger.as_mut() });
    LEDGER.set(Some(ledger));
    Some(result)
}

/// This and [`free_tracked`] stand apart, so that the other path need save no registers.
#[inline(never)]
fn allocate_tracked(layout: Layout, fresh: impl Fn(Layout) -> *mut u8 + Copy) -> *mut u8 {
    let block = with_ledger(move |ledger| ledger.allocate(layout, true, fresh));
    block.unwrap_or_else(|| fresh(layout))
}

#[inline(never)]
fn free_tracked(block: *mut u8, layout: Layout, free: impl FnOnce(*mut u8, Layout)) {
    if with_ledger(move |ledger| ledger.holds_back(block, layout)) != Some(true) {
        free(block, layout);
    }
}

// SAFETY: every block comes from the inner allocator with the layout asked for, is handed out to
// one owner at a time, and goes back at most once with that layout. The ledger does not unwind.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Allocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise about `layout` is the one that `alloc` needs.
        let fresh = move |layout| unsafe { self.0.alloc(layout) };
        noted(match LEDGER.get() {
            Some(_) => allocate_tracked(layout, fresh),
            None => spares::take(layout).unwrap_or_else(|| fresh(layout)),
        })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        let fresh = |layout| unsafe { self.0.alloc_zeroed(layout) };
        noted(
            with_ledger(|ledger| ledger.allocate(layout, false, fresh))
                .unwrap_or_else(|| fresh(layout)),
        )
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller gives up a block that the inner allocator made with `layout`.
        let free = move |block, layout| unsafe { self.0.dealloc(block, layout) };
        match LEDGER.get() {
            Some(_) => free_tracked(block, layout, free),
            // SAFETY: the same.
            None => unsafe { spares::keep(block, layout) }.unwrap_or_else(|| free(block, layout)),
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are those of the inner `realloc`. They also make the new
        // layout valid, and both blocks large enough for the copy.
        unsafe {
            if LEDGER.get().is_none() {
                return noted(self.0.realloc(block, layout, size));
            }
            // Always moving exposes pointers that were kept into the old block.
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                ptr::copy_nonoverlapping(block, moved, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
