//! Sets of atoms as the bits of a word.
//!
//! The loops are macros, since a `cargo test` does not optimise, and would spend most of its time
//! calling iterators and closures.

/// Runs a block for each member of a set, in ascending order.
macro_rules! for_each {
    ($atom:ident, $set:expr, $body:expr) => {{
        let mut rest: u64 = $set;
        while rest != 0 {
            let $atom = (rest.trailing_zeros() & 63) as usize;
            rest &= rest - 1;
            $body;
        }
    }};
}

/// The members of a set that pass a test.
macro_rules! filter {
    ($atom:ident, $set:expr, $test:expr) => {{
        let mut kept = 0_u64;
        $crate::eval::dense::bits::for_each!($atom, $set, {
            let passes: bool = $test;
            kept |= (passes as u64) << $atom
        });
        kept
    }};
}

pub(super) use {filter, for_each};

#[inline(always)]
pub(super) fn is_many(set: u64) -> bool {
    set & set.wrapping_sub(1) != 0
}
