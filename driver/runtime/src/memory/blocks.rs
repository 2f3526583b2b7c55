//! Blocks of memory, and lists of them that can be searched by address.

use crate::array::Array;
use std::alloc::{Layout, dealloc};

/// Up to this many blocks, scanning beats sorting.
const FEW: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Block {
    pub start: *mut u8,
    pub size: usize,
    pub align: usize,
}

impl Block {
    #[inline(always)]
    pub fn new(start: *mut u8, layout: Layout) -> Self {
        Block {
            start,
            size: layout.size(),
            align: layout.align(),
        }
    }

    #[inline(always)]
    pub fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.start as usize) < self.size
    }

    pub fn overlaps(&self, other: &Block) -> bool {
        self.contains(other.start.addr()) || other.contains(self.start.addr())
    }

    /// # Safety
    /// The block must be allocated, and have no other owner.
    pub unsafe fn free(self) {
        // SAFETY: the caller's promise, and the size and the alignment are a layout's.
        unsafe {
            dealloc(
                self.start,
                Layout::from_size_align_unchecked(self.size, self.align),
            )
        }
    }
}

/// A number for a block's address, such that sums over different sets of blocks differ.
#[inline(always)]
pub(super) fn fingerprint(start: *mut u8) -> usize {
    let product = (start as usize as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (product ^ (product >> 32)) as usize
}

/// Blocks that do not overlap, unless one is listed twice.
#[derive(Default)]
pub(crate) struct Blocks {
    list: Array<Block>,
    /// How many blocks there were when they were last sorted.
    sorted: usize,
}

impl Blocks {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Block> {
        self.list.iter().copied()
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[Block] {
        &self.list
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.list.clear();
        self.sorted = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, block: Block) {
        self.list.push(block);
    }

    /// Needs [`Blocks::prepare_search`] since the last push.
    #[inline(always)]
    pub fn contains(&self, address: usize) -> bool {
        !self.list.is_empty() && self.find(address).is_some()
    }

    /// The block that contains `address`. Needs [`Blocks::prepare_search`] since the last push.
    #[inline]
    pub fn find(&self, address: usize) -> Option<&Block> {
        let (mut at, mut end) = (0, self.list.len());
        if end > FEW {
            end = (self.list).partition_point(|block| block.start.addr() <= address);
            at = end.saturating_sub(1);
        }
        while at < end {
            let block = &self.list[at];
            if block.contains(address) {
                return Some(block);
            }
            at += 1;
        }
        None
    }

    #[inline(always)]
    pub fn prepare_search(&mut self) {
        if self.list.len() > FEW && self.list.len() > self.sorted {
            self.sort();
        }
    }

    fn sort(&mut self) {
        self.list.sort_unstable_by_key(|block| block.start.addr());
        self.sorted = self.list.len();
    }

    /// Leaves each block once, and returns one that was there twice.
    pub fn remove_repeats(&mut self) -> Option<Block> {
        self.sort();
        let (mut repeated, mut kept) = (None, 0);
        for at in 0..self.list.len() {
            let block = self.list[at];
            if kept > 0 && self.list[kept - 1].start == block.start {
                repeated = repeated.or(Some(block));
            } else {
                self.list[kept] = block;
                kept += 1;
            }
        }
        self.list.truncate(kept);
        self.sorted = kept;
        repeated
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_agree_with_a_scan_for_any_length_and_spacing() {
        let mut blocks = Blocks::default();
        for (count, step) in [(3, 8), (FEW, 1 << 16), (FEW + 1, 48), (300, 32), (5, 32)] {
            let starts: Vec<_> = (1..=count).rev().map(|index| index * step).collect();
            let block = |start| {
                Block::new(
                    std::ptr::without_provenance_mut(start),
                    Layout::new::<u32>(),
                )
            };
            for repeat in [None, Some(starts[1])] {
                blocks.clear();
                starts
                    .iter()
                    .chain(&repeat)
                    .for_each(|&start| blocks.push(block(start)));
                blocks.prepare_search();
                for address in starts.iter().flat_map(|start| start - 1..start + 6) {
                    let expected = starts
                        .iter()
                        .any(|&start| (start..start + 4).contains(&address));
                    assert_eq!(blocks.contains(address), expected);
                }
                assert_eq!(
                    blocks.remove_repeats().map(|block| block.start.addr()),
                    repeat
                );
                assert_eq!(blocks.iter().count(), count);
            }
        }
    }
}
