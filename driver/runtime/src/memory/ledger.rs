//! One thread's record of a run's allocations and frees.
//!
//! A freed block is poisoned and held back until the run ends, so no new object takes its address,
//! and a write to it shows.

use super::allocator::{others_balance, untracked};
use super::blocks::{Block, Blocks, fingerprint};
use super::{Nodes, poison};
use crate::Fault;
use std::alloc::{GlobalAlloc, Layout, System};
use std::any::TypeId;
use std::ptr;

/// Miri and AddressSanitizer see a use after free themselves, if the block is freed at once.
const FREES_AT_ONCE: bool = cfg!(miri) || option_env!("SMALLSCOPE_ADDRESS_SANITIZER").is_some();
/// Once the held blocks and the lists take this many bytes, only the input's nodes are held back.
const HOLD_BUDGET: usize = 16 << 20;
/// The length of a guard.
const GUARD: Layout = Layout::new::<[u8; 256]>();
/// Enough for blocks of up to about 250 bytes.
const CLASSES: usize = 512;
/// How many small blocks of each class are kept for the next run.
const MAX_SPARES: usize = 256;

pub(crate) struct Ledger {
    /// If not, it only reuses blocks and enforces the limit.
    pub is_auditing: bool,
    pub records_births: bool,
    /// Whether each new block is poisoned, and followed by a poisoned guard that shows an overflow.
    has_guards: bool,
    pub limit: usize,
    /// The addresses of the input's nodes.
    pub inputs: Vec<usize>,
    /// How many there were when they were last sorted.
    sorted_inputs: usize,
    /// The fingerprints of the blocks allocated, less those of the blocks freed. It is 0 if each
    /// was freed once, and otherwise only by a chance of one in 2^64.
    balance: usize,
    /// The other threads' balance when the last run ended.
    others_before: usize,
    /// New blocks that overlap one that Miri has freed. AddressSanitizer delays such reuse itself.
    set_aside: Vec<Block>,
    born: Blocks,
    freed: Blocks,
    used_bytes: usize,
    held_bytes: usize,
    /// By class, up to the greatest that was freed. They are not linked through their own memory,
    /// as the code under test may still write to it.
    spares: Vec<Vec<Block>>,
}

/// A fault that a ledger finds when the run ends.
#[derive(Clone, Copy)]
pub(crate) enum Misuse {
    FreedTwice(Block),
    WrittenAfterFree(Block),
    Overflowed(Block),
}

impl Misuse {
    #[cold]
    pub fn fault(self, nodes: &Nodes) -> Fault {
        let (Misuse::FreedTwice(block)
        | Misuse::WrittenAfterFree(block)
        | Misuse::Overflowed(block)) = self;
        let node = nodes.iter().find(|node| block.contains(node.inside()));
        let object = node.and_then(|node| node.before);
        match self {
            Misuse::FreedTwice(_) => Fault::DoubleFree { object },
            Misuse::WrittenAfterFree(_) => Fault::UseAfterFree { object },
            Misuse::Overflowed(_) => Fault::Overflow {
                size: block.layout.size(),
            },
        }
    }
}

impl Ledger {
    pub fn new() -> Self {
        Ledger {
            is_auditing: true,
            records_births: true,
            has_guards: false,
            limit: usize::MAX,
            inputs: Vec::new(),
            sorted_inputs: 0,
            balance: 0,
            others_before: others_balance(),
            set_aside: Vec::new(),
            born: Blocks::default(),
            freed: Blocks::default(),
            used_bytes: 0,
            held_bytes: 0,
            spares: Vec::new(),
        }
    }

    /// Gives each block a guard, where the allocator allows that. Call it before the first run.
    pub fn use_guards(&mut self) {
        self.has_guards = !FREES_AT_ONCE && cfg!(any(unix, windows));
    }

    /// Returns null past the limit, which makes the standard library abort.
    ///
    /// # Safety
    /// As for [`GlobalAlloc::alloc`].
    #[inline(always)]
    pub(super) unsafe fn allocate<A: GlobalAlloc + 'static>(
        &mut self,
        layout: Layout,
        is_zeroed: bool,
        inner: &A,
    ) -> *mut u8 {
        let used_bytes = self.used_bytes.saturating_add(layout.size());
        if used_bytes > self.limit {
            return ptr::null_mut();
        }
        let spares = self.spares.get_mut(class_of(layout));
        let block = match spares.filter(|_| !is_zeroed).and_then(Vec::pop) {
            Some(block) => block,
            // SAFETY: the caller's promise.
            None => unsafe { self.allocate_fresh(layout, is_zeroed, inner) },
        };
        if !block.start.is_null() {
            self.used_bytes = used_bytes;
            self.balance = self.balance.wrapping_add(fingerprint(block.start));
            self.note_birth(block);
        }
        block.start
    }

    /// # Safety
    /// As for [`GlobalAlloc::alloc`].
    #[inline(never)]
    unsafe fn allocate_fresh<A: GlobalAlloc + 'static>(
        &mut self,
        layout: Layout,
        is_zeroed: bool,
        inner: &A,
    ) -> Block {
        // A block is freed with the size that was asked for, without its guard. The system's allocator
        // calls `free` or `HeapFree`, which take no size; another may rely on it.
        self.has_guards = self.has_guards && TypeId::of::<A>() == TypeId::of::<System>();
        let size = layout.size() + if self.has_guards { GUARD.size() } else { 0 };
        loop {
            let start = match Layout::from_size_align(size, layout.align()) {
                // SAFETY: the caller's promise that the size is not 0.
                Ok(whole) if is_zeroed => unsafe { inner.alloc_zeroed(whole) },
                // SAFETY: the same.
                Ok(whole) => unsafe { inner.alloc(whole) },
                Err(_) => ptr::null_mut(),
            };
            let block = Block { start, layout };
            if self.has_guards && !start.is_null() {
                // SAFETY: both were just allocated.
                unsafe {
                    poison::fill(guard(block));
                    if !is_zeroed {
                        poison::fill(block);
                    }
                }
            }
            if !cfg!(miri) || !self.freed.iter().any(|freed| freed.overlaps(&block)) {
                return block;
            }
            self.set_aside.push(block);
        }
    }

    #[inline(always)]
    fn note_birth(&mut self, block: Block) {
        if self.records_births && self.is_complete() {
            self.held_bytes += size_of::<Block>();
            self.born.push(block);
        }
    }

    /// Notes a free, and says whether the ledger takes the block over.
    ///
    /// # Safety
    /// The caller must give up a block of the global allocator's.
    #[inline(always)]
    pub(super) unsafe fn holds_back(&mut self, block: Block) -> bool {
        self.balance = self.balance.wrapping_sub(fingerprint(block.start));
        if !self.is_auditing {
            self.used_bytes = self.used_bytes.saturating_sub(block.layout.size());
            return !self.has_guards && keep_spare(&mut self.spares, block);
        }
        if !self.is_complete() && !self.holds_an_input(block) {
            self.used_bytes = self.used_bytes.saturating_sub(block.layout.size());
            return false;
        }
        if !FREES_AT_ONCE {
            // SAFETY: the caller's promise.
            unsafe { poison::fill(block) };
        }
        self.hold(block);
        !FREES_AT_ONCE
    }

    #[inline(always)]
    fn hold(&mut self, block: Block) {
        self.held_bytes =
            (self.held_bytes).saturating_add(block.layout.size() + size_of::<Block>());
        self.freed.push(block);
    }

    #[cold]
    fn holds_an_input(&mut self, block: Block) -> bool {
        if self.sorted_inputs != self.inputs.len() {
            self.inputs.sort_unstable();
            self.sorted_inputs = self.inputs.len();
        }
        let first = self
            .inputs
            .partition_point(|&input| input < block.start.addr());
        self.inputs
            .get(first)
            .is_some_and(|&input| block.contains(input))
    }

    /// Begins a part of the run that `outer` tracks.
    pub(super) fn inherit(&mut self, outer: &Ledger) {
        (self.records_births, self.limit) = (outer.records_births, outer.limit);
        self.has_guards = outer.has_guards;
        self.inputs.extend(&outer.inputs);
        self.balance = 0;
    }

    /// Ends such a part, and takes its held blocks over.
    pub(super) fn adopt(&mut self, inner: &mut Ledger) -> Option<Misuse> {
        let misuse = inner.misuse();
        self.balance = self.balance.wrapping_add(inner.balance);
        inner.born.iter().for_each(|block| self.note_birth(block));
        if !inner.is_complete() {
            self.held_bytes = self.held_bytes.max(HOLD_BUDGET);
        }
        for block in inner.freed.iter() {
            self.hold(block);
        }
        inner.freed.clear();
        misuse
    }

    /// Whether every birth and free so far was recorded. The frees of the input's nodes always are.
    #[inline(always)]
    pub fn is_complete(&self) -> bool {
        self.held_bytes < HOLD_BUDGET
    }

    /// Whether the run has freed exactly the blocks that it allocated.
    #[inline(always)]
    pub fn is_balanced(&self) -> bool {
        self.balance.wrapping_add(others_balance()) == self.others_before
    }

    /// Whether threads of the code under test have left blocks, or freed some of the run's.
    pub fn involves_other_threads(&self) -> bool {
        others_balance() != self.others_before
    }

    /// Whether more than `exempt` blocks of the run may still be allocated.
    pub fn may_have_left(&mut self, exempt: usize) -> bool {
        if self.is_balanced() || !self.is_complete() || self.involves_other_threads() {
            return !self.is_balanced();
        }
        self.freed.prepare_search();
        let is_left = |block: &Block| !self.freed.contains(block.start.addr());
        self.born.iter().filter(is_left).count() > exempt
    }

    #[inline]
    pub fn freed(&mut self) -> &Blocks {
        self.freed.prepare_search();
        &self.freed
    }

    /// The recorded allocations, and the frees.
    #[inline]
    pub fn born_and_freed(&mut self) -> (&Blocks, &Blocks) {
        self.born.prepare_search();
        self.freed.prepare_search();
        (&self.born, &self.freed)
    }

    /// Leaves each held block listed once.
    #[inline(always)]
    fn misuse(&mut self) -> Option<Misuse> {
        if self.balance != 0
            && let Some(block) = self.freed.remove_repeats()
        {
            return Some(Misuse::FreedTwice(block));
        }
        if self.has_guards
            && let Some(block) = self.overflowed()
        {
            return Some(Misuse::Overflowed(block));
        }
        // SAFETY: a held block is allocated and poisoned.
        let is_written = |block: &Block| !FREES_AT_ONCE && !unsafe { poison::is_intact(*block) };
        self.freed
            .iter()
            .find(is_written)
            .map(Misuse::WrittenAfterFree)
    }

    /// Only a block that the run allocated has a guard, and only a held one is sure to be there.
    fn overflowed(&mut self) -> Option<Block> {
        let (born, freed) = self.born_and_freed();
        freed.iter().find(|&block| {
            // SAFETY: it is held, and was allocated with a guard.
            born.find(block.start.addr()) == Some(block)
                && !unsafe { poison::is_intact(guard(block)) }
        })
    }

    /// Ends a run, and lets go of the held blocks.
    pub fn settle(&mut self) -> Option<Misuse> {
        let misuse = self.misuse();
        if FREES_AT_ONCE {
            self.freed.clear();
            self.set_aside
                .drain(..)
                .for_each(|block| self.freed.push(block));
        }
        for block in self.freed.iter() {
            if self.has_guards || !keep_spare(&mut self.spares, block) {
                // SAFETY: the ledger took the block over, and lists it once.
                unsafe { block.free() }
            }
        }
        self.freed.clear();
        self.born.clear();
        self.inputs.clear();
        self.sorted_inputs = 0;
        self.balance = 0;
        self.others_before = others_balance();
        self.used_bytes = 0;
        self.held_bytes = 0;
        misuse
    }
}

fn guard(block: Block) -> Block {
    Block {
        start: block.start.wrapping_add(block.layout.size()),
        layout: GUARD,
    }
}

/// A number for each layout, whose lowest bit is the alignment. It is at least `CLASSES` for a
/// layout whose blocks are not reused.
#[inline(always)]
fn class_of(layout: Layout) -> usize {
    let (size, align) = (layout.size(), layout.align());
    match !FREES_AT_ONCE && size & (align - 1) == 0 {
        true => (size << 1) | align,
        false => CLASSES,
    }
}

/// Takes the block over, if it is wanted.
#[inline(always)]
fn keep_spare(spares: &mut Vec<Vec<Block>>, block: Block) -> bool {
    let class = class_of(block.layout);
    if class >= CLASSES {
        return false;
    }
    if class >= spares.len() {
        spares.resize_with(class + 1, Vec::new);
    }
    let has_room = spares[class].len() < MAX_SPARES;
    if has_room {
        spares[class].push(block);
    }
    has_room
}

impl Drop for Ledger {
    fn drop(&mut self) {
        // A ledger around this one has already seen these blocks freed.
        untracked(|| {
            self.settle();
            for block in self.spares.drain(..).flatten() {
                // SAFETY: a spare belongs to the ledger.
                unsafe { block.free() }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_stands_for_one_layout() {
        let mut layouts = [None; CLASSES];
        for align in (0..10).map(|shift| 1 << shift) {
            for layout in (1..600).map(|size| Layout::from_size_align(size, align).unwrap()) {
                if let Some(known) = layouts.get_mut(class_of(layout)) {
                    assert_eq!(known.replace(layout), None);
                }
            }
        }
    }
}
