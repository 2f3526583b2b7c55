//! The global allocator's wrapper, which hands a running check's requests to its [`Ledger`].

use super::Ledger;
use super::blocks::{Block, fingerprint};
use super::census::{self, Party};
use super::ledger::Misuse;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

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

static IS_CLAIMED: AtomicBool = AtomicBool::new(false);
/// In a claimed process, the [`Ledger::balance`] of all the threads that have no role.
static OTHERS_BALANCE: AtomicUsize = AtomicUsize::new(0);

/// Says that this thread is the only one of smallscope's in the process that allocates, so that
/// what any other thread allocates is the doing of the code under test.
pub fn claim_process() {
    ROLE.set(Role::Untracked);
    IS_CLAIMED.store(true, Relaxed);
}

#[inline]
pub(crate) fn is_claimed() -> bool {
    IS_CLAIMED.load(Relaxed)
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

impl Role {
    fn party(self) -> Option<Party> {
        match self {
            Role::Tracked(_) => Some(Party::Run),
            Role::Other if is_claimed() => Some(Party::Helper),
            Role::Other | Role::Untracked => Some(Party::Bystander),
            Role::Census => None,
        }
    }
}

/// Accounts for a block that is about to be handed out.
#[inline(always)]
fn note_birth(role: Role, block: Block) -> *mut u8 {
    if block.start.is_null() {
        HAS_FAILED.store(true, Relaxed);
        return block.start;
    }
    if matches!(role, Role::Other) && is_claimed() {
        OTHERS_BALANCE.fetch_add(fingerprint(block.start), Relaxed);
    }
    if census::is_under_way()
        && let Some(party) = role.party()
    {
        census::note_birth(party, block);
    }
    block.start
}

/// Accounts for a block that is about to be freed, and so before its address can be reused.
#[inline(always)]
fn note_free(role: Role, start: *mut u8) {
    if matches!(role, Role::Other) && is_claimed() {
        OTHERS_BALANCE.fetch_sub(fingerprint(start), Relaxed);
    }
    if census::is_under_way()
        && let Some(party) = role.party()
    {
        census::note_free(party, start.addr());
    }
}

impl<A: GlobalAlloc + 'static> Allocator<A> {
    /// # Safety
    /// As for [`GlobalAlloc::alloc`].
    #[inline(always)]
    unsafe fn allocate(&self, layout: Layout, is_zeroed: bool) -> *mut u8 {
        let slot = role();
        // SAFETY: see `role` and `Role::Tracked`; changing the role makes this the ledger's only
        // use. The caller's promise about `layout` is the one that the inner allocator needs.
        unsafe {
            let role = *slot;
            let start = match role {
                Role::Tracked(ledger) => {
                    *slot = Role::Untracked;
                    let start = (*ledger).allocate(layout, is_zeroed, &self.0);
                    *slot = role;
                    start
                }
                _ if is_zeroed => self.0.alloc_zeroed(layout),
                _ => self.0.alloc(layout),
            };
            note_birth(role, Block { start, layout })
        }
    }
}

// SAFETY: every block comes from the inner allocator with the layout asked for, is handed out to
// one owner at a time, and goes back at most once with that layout; but see
// `Ledger::allocate_fresh` for guards. The ledger does not unwind.
unsafe impl<A: GlobalAlloc + 'static> GlobalAlloc for Allocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { self.allocate(layout, false) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { self.allocate(layout, true) }
    }

    #[inline]
    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        let slot = role();
        // SAFETY: as in `allocate`. The caller gives up a block that the inner allocator made with
        // `layout`.
        unsafe {
            let role = *slot;
            note_free(role, start);
            if let Role::Tracked(ledger) = role {
                *slot = Role::Untracked;
                let is_held = (*ledger).holds_back(Block { start, layout });
                *slot = role;
                if is_held {
                    return;
                }
            }
            self.0.dealloc(start, layout);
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
                note_free(role, start);
                let start = self.0.realloc(start, old, size);
                return note_birth(role, Block { start, layout });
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
