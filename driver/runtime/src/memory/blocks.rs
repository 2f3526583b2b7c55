//! Blocks of memory, and lists of them that can be searched by address.

use std::alloc::{Layout, dealloc};

/// Up to this many blocks, scanning beats sorting.
const FEW: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Block {
    pub start: *mut u8,
    pub layout: Layout,
}

impl Block {
    #[inline(always)]
    pub fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.start.addr()) < self.layout.size()
    }

    pub fn overlaps(&self, other: &Block) -> bool {
        self.contains(other.start.addr()) || other.contains(self.start.addr())
    }

    /// # Safety
    /// The block must be allocated, and have no other owner.
    pub unsafe fn free(self) {
        // SAFETY: the caller's promise.
        unsafe { dealloc(self.start, self.layout) }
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
    list: Vec<Block>,
    /// How many blocks there were when they were last sorted.
    sorted: usize,
}

impl Blocks {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Block> {
        self.list.iter().copied()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.list.clear();

        self.sorted = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, block: Block) {
        self.list.push(block);
    }

    /// Needs [`Blocks::prepare_search`] since the last push.
    #[inline]
    pub fn contains(&self, address: usize) -> bool {
        self.find(address).is_some()
    }

    /// The block that contains `address`. Needs [`Blocks::prepare_search`] since the last push.
    pub fn find(&self, address: usize) -> Option<Block> {
        if self.list.len() <= FEW {
            return self.iter().find(|block| block.contains(address));
        }
        let after = self
            .list
            .partition_point(|block| block.start.addr() <= address);
        Some(self.list[after.checked_sub(1)?]).filter(|block| block.contains(address))
    }

    #[inline]
    pub fn prepare_search(&mut self) {
        if self.list.len() > FEW.max(self.sorted) {
            self.list.sort_unstable_by_key(|block| block.start.addr());
            self.sorted = self.list.len();
        }
    }

    /// Leaves each block once, and returns one that was there twice.
    pub fn remove_repeats(&mut self) -> Option<Block> {
        let blocks = &mut self.list;
        blocks.sort_unstable_by_key(|block| block.start.addr());
        let repeated = blocks
            .windows(2)
            .find(|pair| pair[0].start == pair[1].start);
        let repeated = repeated.map(|pair| pair[0]);
        blocks.dedup_by_key(|block| block.start);
        self.sorted = blocks.len();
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
            let block = |start| Block {
                start: std::ptr::without_provenance_mut(start),
                layout: Layout::new::<u32>(),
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
