//! The pattern that fills a freed block, so that a later read gets nonsense and a write shows.

use super::blocks::Block;
use std::ffi::{c_int, c_void};

/// As a pointer it is aligned and lies in the kernel's half of the addresses, so following it
/// faults at an address that [`is_near_poison`] knows. No byte is 0 or 1.
const WORD: usize = if size_of::<usize>() == 8 {
    0xFFFF_DEDE_DEDE_DEC0_u64 as usize
} else {
    0xFFFF_DEC0
};
/// Only this much of a block is poisoned. The call may never have touched the rest of a large one.
const MOST_BYTES: usize = 16 << 10;

static PATTERN: [usize; MOST_BYTES / size_of::<usize>()] = [WORD; MOST_BYTES / size_of::<usize>()];

// Unoptimised, the standard library's wrappers around these take ten times as long as they do.
unsafe extern "C" {
    fn memcpy(to: *mut c_void, from: *const c_void, length: usize) -> *mut c_void;
    fn memcmp(first: *const c_void, second: *const c_void, length: usize) -> c_int;
}

#[inline(always)]
fn length(block: &Block) -> usize {
    if block.size < MOST_BYTES {
        block.size
    } else {
        MOST_BYTES
    }
}

/// # Safety
/// The block must be allocated, and have no other owner.
#[inline(always)]
pub(super) unsafe fn fill(block: &Block) {
    // SAFETY: the caller's promise, and the pattern is long enough.
    unsafe { memcpy(block.start as _, &raw const PATTERN as _, length(block)) };
}

/// # Safety
/// The block must be allocated, and have been [filled](fill).
#[inline(always)]
pub(super) unsafe fn is_intact(block: &Block) -> bool {
    // SAFETY: the caller's promise, and the pattern is long enough.
    unsafe { memcmp(block.start as _, &raw const PATTERN as _, length(block)) == 0 }
}

/// Whether a fault at `address` came of following a pointer that was read from a freed block.
pub fn is_near_poison(address: usize) -> bool {
    // Some processors ignore the top byte of an address, and do not report it.
    (address << 8).abs_diff(WORD << 8) < 4096 << 8
}
