//! One thread's record of a run's allocations and frees.
//!
//! A freed block is poisoned and held back until the run ends, so no new object takes its address,
//! and a write to it shows.

use super::allocator::{fail, is_census_under_way, others_balance, untracked};
use super::blocks::{Block, Blocks, fingerprint};
use super::census::{self, Party};
use super::{Nodes, poison};
use crate::Fault;
use crate::array::Array;
use std::alloc::{GlobalAlloc, Layout, System};
use std::any::TypeId;
use std::ptr;

/// Miri and AddressSanitizer see a use after free themselves, if the block is freed at once.
const FREES_AT_ONCE: bool = cfg!(miri) || option_env!("SMALLSCOPE_ADDRESS_SANITIZER").is_some();
/// Once the held blocks and the lists take this many bytes, only the input's nodes are held back.
const HOLD_BUDGET: usize = 16 << 20;

const GUARD_BYTES: usize = 256;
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
    /// Whether a census is to hear of its allocations.
    is_counted: bool,
    pub limit: usize,
    /// The addresses of the input's nodes.
    inputs: Array<usize>,
    /// How many there were when they were last sorted.
    sorted_inputs: usize,
    /// The fingerprints of the blocks allocated, less those of the blocks freed. It is 0 if each
    /// was freed once, and otherwise only by a chance of one in 2^64.
    balance: usize,
    /// The other threads' balance when the last run ended.
    others_before: usize,
    /// New blocks that overlap one that Miri has freed. AddressSanitizer delays such reuse itself.
    set_aside: Array<Block>,
    born: Blocks,
    freed: Blocks,
    used_bytes: usize,
    held_bytes: usize,
    /// By class, from the second run on. They are not linked through their own memory, as the code
    /// under test may still write to it.
    spares: Box<[Array<*mut u8>]>,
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
            Misuse::Overflowed(_) => Fault::Overflow { size: block.size },
        }
    }
}

impl Ledger {
    pub fn new() -> Self {
        Ledger {
            is_auditing: true,
            records_births: true,
            has_guards: false,
            is_counted: false,
            limit: usize::MAX,
            inputs: Array::default(),
            sorted_inputs: 0,
            balance: 0,
            others_before: others_balance(),
            set_aside: Array::default(),
            born: Blocks::default(),
            freed: Blocks::default(),
            used_bytes: 0,
            held_bytes: 0,
            spares: Box::default(),
        }
    }

    /// Gives each block a guard, where the allocator allows that. Call it before the first run.
    pub fn use_guards(&mut self) {
        self.has_guards = !FREES_AT_ONCE && cfg!(any(unix, windows));
    }

    /// Begins a run. If it is not audited, its blocks are only reused and held to the limit.
    #[inline(always)]
    pub fn begin(&mut self, is_auditing: bool) {
        (self.is_auditing, self.records_births) = (is_auditing, is_auditing);
        self.is_counted = is_census_under_way();
        if self.spares.is_empty() && !self.has_guards && !FREES_AT_ONCE {
            self.spares = vec![Array::default(); CLASSES].into();
        }
    }

    /// Returns null past the limit, which makes the standard library abort.
    ///
    /// # Safety
    /// As for [`GlobalAlloc::alloc`].
    #[inline(never)]
    pub(super) unsafe fn allocate<A: GlobalAlloc + 'static>(
        &mut self,
        layout: Layout,
        is_zeroed: bool,
        inner: &A,
    ) -> *mut u8 {
        let mut block = Block::new(ptr::null_mut(), layout);
        if self.used_bytes + block.size > self.limit {
            return fail();
        }
        let class = class_of(&block);
        if class < self.spares.len()
            && !is_zeroed
            && let Some(start) = self.spares[class].pop()
        {
            block.start = start;
        } else {
            // SAFETY: the caller's promise.
            block.start = unsafe { self.allocate_fresh(layout, is_zeroed, inner) };
            if block.start as usize == 0 {
                return fail();
            }
        }
        self.used_bytes += block.size;
        self.balance = self.balance.wrapping_add(fingerprint(block.start));
        self.note_birth(block);
        if self.is_counted {
            census::note_birth(Party::Run, block.start, block.size);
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
    ) -> *mut u8 {
        // A block is freed with the size that was asked for, without its guard. The system's allocator
        // calls `free` or `HeapFree`, which take no size; another may rely on it.
        self.has_guards = self.has_guards && TypeId::of::<A>() == TypeId::of::<System>();
        let whole = match self.has_guards {
            true => Layout::from_size_align(layout.size() + GUARD_BYTES, layout.align()),
            false => Ok(layout),
        };
        loop {
            // The inner allocator may itself allocate.
            let start = untracked(|| match whole {
                // SAFETY: the caller's promise that the size is not 0.
                Ok(whole) if is_zeroed => unsafe { inner.alloc_zeroed(whole) },
                // SAFETY: the same.
                Ok(whole) => unsafe { inner.alloc(whole) },
                Err(_) => ptr::null_mut(),
            });
            let block = Block::new(start, layout);
            if self.has_guards && !start.is_null() {
                // SAFETY: both were just allocated.
                unsafe {
                    poison::fill(&guard(&block));
                    if !is_zeroed {
                        poison::fill(&block);
                    }
                }
            }
            if !cfg!(miri) || !self.freed.iter().any(|freed| freed.overlaps(&block)) {
                return start;
            }
            self.set_aside.push(block);
        }
    }

    #[inline(always)]
    fn note_birth(&mut self, block: Block) {
        if self.records_births && self.is_complete() {
            self.held_bytes += const { size_of::<Block>() };
            self.born.push(block);
        }
    }

    /// # Safety
    /// As for [`GlobalAlloc::dealloc`].
    #[inline(never)]
    pub(super) unsafe fn free(&mut self, start: *mut u8, layout: Layout, inner: &impl GlobalAlloc) {
        let block = Block::new(start, layout);
        if self.is_counted {
            census::note_free(Party::Run, start);
        }
        self.balance = self.balance.wrapping_sub(fingerprint(start));
        if self.is_auditing && (self.is_complete() || self.holds_an_input(start.addr(), block.size))
        {
            if !FREES_AT_ONCE {
                // SAFETY: the caller gives the block up.
                unsafe { poison::fill(&block) };
                return self.hold(block);
            }
            self.hold(block);
        } else {
            self.used_bytes = self.used_bytes.saturating_sub(block.size);
            if !self.is_auditing && keep_spare(&mut self.spares, &block) {
                return;
            }
        }
        // SAFETY: the caller's promise.
        untracked(|| unsafe { inner.dealloc(start, layout) })
    }

    #[inline(always)]
    fn hold(&mut self, block: Block) {
        self.held_bytes = self
            .held_bytes
            .wrapping_add(block.size.wrapping_add(const { size_of::<Block>() }));
        self.freed.push(block);
    }

    /// The frees of these nodes are always recorded.
    #[inline]
    pub fn note_inputs(&mut self, nodes: &Nodes) {
        let mut rest = nodes.as_slice();
        while let [node, later @ ..] = rest {
            self.inputs.push(node.inside());
            rest = later;
        }
    }

    #[cold]
    fn holds_an_input(&mut self, start: usize, size: usize) -> bool {
        if self.sorted_inputs != self.inputs.len() {
            self.inputs.sort_unstable();
            self.sorted_inputs = self.inputs.len();
        }
        let first = self.inputs.partition_point(|&input| input < start);
        self.inputs
            .get(first)
            .is_some_and(|&input| input - start < size)
    }

    /// Begins a part of the run that `outer` tracks.
    pub(super) fn inherit(&mut self, outer: &Ledger) {
        (self.records_births, self.limit) = (outer.records_births, outer.limit);
        (self.has_guards, self.is_counted) = (outer.has_guards, outer.is_counted);
        self.inputs.extend_from_slice(&outer.inputs);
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
        let mut rest = if FREES_AT_ONCE {
            &[]
        } else {
            self.freed.as_slice()
        };
        while let [block, later @ ..] = rest {
            // SAFETY: a held block is allocated and poisoned.
            if !unsafe { poison::is_intact(block) } {
                return Some(Misuse::WrittenAfterFree(*block));
            }
            rest = later;
        }
        None
    }

    /// Only a block that the run allocated has a guard, and only a held one is sure to be there.
    fn overflowed(&mut self) -> Option<Block> {
        let (born, freed) = self.born_and_freed();
        freed.iter().find(|block| {
            // SAFETY: it is held, and was allocated with a guard.
            born.find(block.start.addr()) == Some(block)
                && !unsafe { poison::is_intact(&guard(block)) }
        })
    }

    /// Ends a run, and lets go of the held blocks.
    pub fn settle(&mut self) -> Option<Misuse> {
        let misuse = self.misuse();
        let mut rest = match FREES_AT_ONCE {
            true => &self.set_aside,
            false => self.freed.as_slice(),
        };
        while let [block, later @ ..] = rest {
            if !keep_spare(&mut self.spares, block) {
                // SAFETY: the ledger took the block over, and lists it once.
                unsafe { block.free() }
            }
            rest = later;
        }
        self.set_aside.clear();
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

fn guard(block: &Block) -> Block {
    Block {
        start: block.start.wrapping_add(block.size),
        size: GUARD_BYTES,
        align: 1,
    }
}

/// A number for each layout, whose lowest bit is the alignment. It is at least `CLASSES` for a
/// layout whose blocks are not reused.
#[inline(always)]
fn class_of(block: &Block) -> usize {
    match block.size & (block.align - 1) {
        0 => (block.size << 1) | block.align,
        _ => CLASSES,
    }
}

/// Takes the block over, if it is wanted.
#[inline(always)]
fn keep_spare(spares: &mut [Array<*mut u8>], block: &Block) -> bool {
    let class = class_of(block);
    let is_wanted = class < spares.len() && spares[class].len() < MAX_SPARES;
    if is_wanted {
        spares[class].push(block.start);
    }
    is_wanted
}

impl Drop for Ledger {
    fn drop(&mut self) {
        // A ledger around this one has already seen these blocks freed.
        untracked(|| {
            self.settle();
            for (class, spares) in self.spares.iter().enumerate().skip(1) {
                let align = 1 << class.trailing_zeros();
                let size = (class - align) >> 1;
                for &start in spares.iter() {
                    // SAFETY: a spare belongs to the ledger, and its class gives its layout.
                    unsafe { Block { start, size, align }.free() }
                }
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
                if let Some(known) = layouts.get_mut(class_of(&Block::new(ptr::null_mut(), layout)))
                {
                    assert_eq!(known.replace(layout), None);
                }
            }
        }
    }
}
