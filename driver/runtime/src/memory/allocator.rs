//! The global allocator's wrapper, which hands a running check's requests to its [`Ledger`].

use super::Ledger;
use super::blocks::fingerprint;
use super::census::{self, Party};
use super::ledger::Misuse;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering::Relaxed};

/// Wraps a global allocator so that smallscope can follow objects across a call, and find leaks,
/// double frees and uses after free. Outside a check it only forwards. Use it only as the global
/// allocator.
///
/// The `allocator` feature, which is on by default, installs it around the system's allocator.
/// To keep one of your own, turn that feature off and declare
/// `#[global_allocator] static ALLOCATOR: Allocator<Mine> = Allocator::new(Mine);`.
///
/// Cargo turns a feature on for a whole workspace if one member asks for it. So every member must
/// then turn it off, and each that runs checks declares a wrapper, if only around
/// [`System`].
#[derive(Debug, Default)]
pub struct Allocator<A = System>(A);

impl<A> Allocator<A> {
    /// Wraps `inner`.
    pub const fn new(inner: A) -> Self {
        Allocator(inner)
    }
}

/// On whose behalf a thread allocates.
#[derive(Clone, Copy)]
enum Role {
    /// It is no thread of a check's. The code under test may have started it.
    Other,
    /// A run's. [`tracked`] holds the exclusive borrow of the ledger for as long as it is here.
    Tracked(*mut Ledger),
    /// smallscope's own.
    Untracked,
    /// A census's, which must not hear of its own tables.
    Census,
}

#[cfg(all(windows, target_env = "gnu"))]
static ROLE: super::keyed::Keyed<Role> = super::keyed::Keyed::new(Role::Other);

#[cfg(not(all(windows, target_env = "gnu")))]
thread_local! {
    // Constant and without a destructor, so using it never allocates or fails.
    static ROLE: Cell<Role> = const { Cell::new(Role::Other) };
}

/// This thread's role. The pointer is valid while the thread lives, and no other thread uses it.
/// Unoptimised, each access of a thread-local costs more than the ledger's own work.
#[inline(always)]
fn role() -> *mut Role {
    ROLE.with(Cell::as_ptr)
}

/// Gives the thread its previous role back when it is dropped.
struct Restore(*mut Role, Role);

impl Restore {
    #[inline(always)]
    fn after(new: Role) -> Self {
        let role = role();
        // SAFETY: see `role`.
        unsafe {
            let restore = Restore(role, *role);
            *role = new;
            restore
        }
    }
}

impl Drop for Restore {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: see `role`.
        unsafe { *self.0 = black_box(self.1) }
    }
}

#[inline(always)]
fn acting<T>(role: Role, work: impl FnOnce() -> T) -> T {
    let _restore = Restore::after(role);
    // The optimiser takes allocation to have no side effects, and might move it out of this scope.
    let mut result = black_box(work)();
    black_box(&mut result);
    result
}

/// Runs `work` with this thread's allocations going through `ledger`.
#[inline(always)]
pub(crate) fn tracked<T>(ledger: &mut Ledger, work: impl FnOnce() -> T) -> T {
    acting(Role::Tracked(ledger), work)
}

/// The same, inside a call that another ledger may be tracking. End with [`settle_within`].
pub(crate) fn tracked_within<T>(ledger: &mut Ledger, work: impl FnOnce() -> T) -> T {
    with_ledger(|outer| ledger.inherit(outer));
    tracked(ledger, work)
}

/// Ends what [`tracked_within`] began. The outer ledger learns of all that happened meanwhile.
pub(crate) fn settle_within(ledger: &mut Ledger) -> Option<Misuse> {
    with_ledger(|outer| outer.adopt(ledger)).unwrap_or_else(|| untracked(|| ledger.settle()))
}

/// Runs `work` out of the sight of any check: what it allocates is never a leak. It must free none
/// of the check's nodes.
#[inline]
pub fn untracked<T>(work: impl FnOnce() -> T) -> T {
    acting(Role::Untracked, work)
}

/// Runs a census's own work.
pub(super) fn uncounted<T>(work: impl FnOnce() -> T) -> T {
    acting(Role::Census, work)
}

/// Tells this thread from the others.
pub(super) fn thread_key() -> usize {
    role().addr()
}

fn with_ledger<T>(work: impl FnOnce(&mut Ledger) -> T) -> Option<T> {
    let Role::Tracked(ledger) = ROLE.get() else {
        return None;
    };
    // SAFETY: see `Role::Tracked`. Changing the role makes this the only use.
    Some(untracked(|| work(unsafe { &mut *ledger })))
}

static HAS_FAILED: AtomicBool = AtomicBool::new(false);
/// Set by [`is_installed`], since a process that is crashing cannot allocate to find out.
static IS_INSTALLED: AtomicBool = AtomicBool::new(false);

/// The reasons, as bits, why an allocation outside a run needs accounting for.
static OBSERVED: AtomicU8 = AtomicU8::new(0);
const CLAIMED: u8 = 1;
pub(super) const CENSUS: u8 = 2;
/// In a claimed process, the [`Ledger::balance`] of all the threads that have no role.
static OTHERS_BALANCE: AtomicUsize = AtomicUsize::new(0);

/// Says that this thread is the only one of smallscope's in the process that allocates, so that
/// what any other thread allocates is the doing of the code under test.
pub fn claim_process() {
    ROLE.set(Role::Untracked);
    set_observed(CLAIMED, true);
}

pub(super) fn set_observed(reason: u8, holds: bool) {
    match holds {
        true => OBSERVED.fetch_or(reason, Relaxed),
        false => OBSERVED.fetch_and(!reason, Relaxed),
    };
}

#[inline(always)]
pub(super) fn is_census_under_way() -> bool {
    OBSERVED.load(Relaxed) & CENSUS != 0
}

#[inline]
pub(crate) fn is_claimed() -> bool {
    OBSERVED.load(Relaxed) & CLAIMED != 0
}

#[inline(always)]
pub(super) fn others_balance() -> usize {
    OTHERS_BALANCE.load(Relaxed)
}

/// Whether an allocation has failed. Without the wrapper there is no telling, and it says yes.
pub(crate) fn may_have_failed() -> bool {
    HAS_FAILED.load(Relaxed) || !IS_INSTALLED.load(Relaxed)
}

/// Whether the global allocator is an [`Allocator`].
pub(crate) fn is_installed() -> bool {
    let mut ledger = Ledger::new();
    tracked(&mut ledger, || drop(black_box(Box::new(0u8))));
    IS_INSTALLED.store(!ledger.freed().is_empty(), Relaxed);
    IS_INSTALLED.load(Relaxed)
}

/// Accounts for a block that is about to be handed out, or else to be freed, outside any run.
#[inline(never)]
fn observe(role: Role, start: *mut u8, size: usize, is_birth: bool) {
    let party = match role {
        Role::Census => return,
        Role::Other if is_claimed() => Party::Helper,
        _ => Party::Bystander,
    };
    if party == Party::Helper {
        let change = fingerprint(start);
        OTHERS_BALANCE.fetch_add(
            if is_birth {
                change
            } else {
                change.wrapping_neg()
            },
            Relaxed,
        );
    }
    match is_birth {
        _ if !is_census_under_way() => {}
        true => census::note_birth(party, start, size),
        false => census::note_free(party, start),
    }
}

/// Whether a request outside any run needs [`observe`].
#[inline(always)]
fn is_observed() -> bool {
    OBSERVED.load(Relaxed) != 0
}

/// Hands out a block of the inner allocator's, outside any run.
#[inline(always)]
fn hand_out(start: *mut u8, layout: Layout) -> *mut u8 {
    if start as usize == 0 {
        return fail();
    }
    if is_observed() {
        observe(ROLE.get(), start, layout.size(), true);
    }
    start
}

#[cold]
pub(super) fn fail() -> *mut u8 {
    HAS_FAILED.store(true, Relaxed);
    ptr::null_mut()
}

// SAFETY: every block comes from the inner allocator with the layout asked for, is handed out to
// one owner at a time, and goes back at most once with that layout; but see `Ledger::allocate_fresh`
// for guards. The ledger does not unwind. It allocates only as `untracked`, so each request is the
// only use of the ledger in `Role::Tracked`.
unsafe impl<A: GlobalAlloc + 'static> GlobalAlloc for Allocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see `role` and above. The caller's promise is the one that both need.
        unsafe {
            match *role() {
                Role::Tracked(ledger) => (*ledger).allocate(layout, false, &self.0),
                _ => hand_out(self.0.alloc(layout), layout),
            }
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        unsafe {
            match *role() {
                Role::Tracked(ledger) => (*ledger).allocate(layout, true, &self.0),
                _ => hand_out(self.0.alloc_zeroed(layout), layout),
            }
        }
    }

    #[inline]
    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: see `role` and above. The caller gives up a block of the inner allocator's.
        unsafe {
            match *role() {
                Role::Tracked(ledger) => (*ledger).free(start, layout, &self.0),
                role if is_observed() => self.free_observed(role, start, layout),
                _ => self.0.dealloc(start, layout),
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, start: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: see `role`. The caller's promises are those of the inner `realloc`. They also make
        // the new layout valid, and both blocks large enough for the copy.
        unsafe {
            let (role, layout) = (
                *role(),
                Layout::from_size_align_unchecked(size, old.align()),
            );
            if !matches!(role, Role::Tracked(_)) {
                if is_observed() {
                    observe(role, start, old.size(), false);
                }
                return hand_out(self.0.realloc(start, old, size), layout);
            }
            // Always moving exposes pointers that were kept into the old block.
            let moved = self.alloc(layout);
            if !moved.is_null() {
                ptr::copy_nonoverlapping(start, moved, old.size().min(size));
                self.dealloc(start, old);
            }
            moved
        }
    }
}

impl<A: GlobalAlloc> Allocator<A> {
    /// It stands apart, so that the usual path need save no registers.
    ///
    /// # Safety
    /// As for [`GlobalAlloc::dealloc`].
    #[inline(never)]
    unsafe fn free_observed(&self, role: Role, start: *mut u8, layout: Layout) {
        // This comes first, as another thread may then be given the same address.
        observe(role, start, layout.size(), false);
        // SAFETY: the caller's promise.
        unsafe { self.0.dealloc(start, layout) }
    }
}
