//! Relations of two columns: the set of atoms in the first column, then a row for each atom.
//!
//! Only the rows of the atoms in that set mean anything, and none of them is empty. So one store
//! empties a relation. An operation that gives a relation writes it to `out`.

use super::bits::{filter, for_each};
use super::op::Logic;

pub(super) type Pairs = [u64; 65];

/// Gives each atom of a set its row, which may be empty.
macro_rules! fill {
    ($out:ident, $atom:ident, $set:expr, $row:expr) => {
        $out[0] = $crate::eval::dense::bits::filter!($atom, $set, {
            let row: u64 = $row;
            $out[1 + $atom] = row;
            row != 0
        })
    };
}
pub(super) use fill;

#[inline(always)]
pub(super) fn row(pairs: &Pairs, atom: usize) -> u64 {
    pairs[1 + atom] & (-((pairs[0] >> atom & 1) as i64)) as u64
}

/// `set.pairs`.
#[inline(always)]
pub(super) fn image(pairs: &Pairs, set: u64) -> u64 {
    let mut image = 0;
    for_each!(atom, set & pairs[0], image |= pairs[1 + atom]);
    image
}

/// `pairs.set`.
#[inline(always)]
pub(super) fn preimage(pairs: &Pairs, set: u64) -> u64 {
    filter!(atom, pairs[0], pairs[1 + atom] & set != 0)
}

/// `from.^pairs`.
#[inline(always)]
pub(super) fn reach(pairs: &Pairs, from: u64) -> u64 {
    let (mut reached, mut unvisited) = (0, pairs[0]);
    let mut pending = from & unvisited;
    while pending != 0 {
        let atom = (pending.trailing_zeros() & 63) as usize;
        unvisited ^= 1 << atom;
        reached |= pairs[1 + atom];
        pending = (from | reached) & unvisited;
    }
    reached
}

#[inline(always)]
pub(super) fn loops(pairs: &Pairs) -> u64 {
    filter!(atom, pairs[0], pairs[1 + atom] >> atom & 1 == 1)
}

/// The atoms that reach themselves.
#[inline(never)]
pub(super) fn cycles(step: &Pairs) -> u64 {
    let (mut entered, mut entered_twice) = (0, 0);
    for_each!(atom, step[0], {
        entered_twice |= entered & step[1 + atom];
        entered |= step[1 + atom];
    });
    // A path from outside a cycle enters one of its atoms a second time. So a forest, which is
    // what most structures are, is known without its closure.
    if entered_twice == 0 && reach(step, step[0] & !entered) == entered {
        return 0;
    }
    let mut closure = [0; 65];
    close(&mut closure, step);
    loops(&closure)
}

/// The atoms that may start a tuple once two relations are combined.
#[inline(always)]
pub(super) fn possible_heads(logic: Logic, left: u64, right: u64) -> u64 {
    match logic {
        Logic::And => left & right,
        Logic::AndNot => left,
        Logic::Or | Logic::Xor => left | right,
    }
}

/// Each operation gets a loop of its own.
pub(super) fn combine(out: &mut Pairs, logic: Logic, left: &Pairs, right: &Pairs) {
    let atoms = possible_heads(logic, left[0], right[0]);
    match logic {
        Logic::And => fill!(out, at, atoms, left[1 + at] & right[1 + at]),
        Logic::AndNot => fill!(out, at, atoms, left[1 + at] & !row(right, at)),
        Logic::Or => fill!(out, at, atoms, row(left, at) | row(right, at)),
        Logic::Xor => fill!(out, at, atoms, row(left, at) ^ row(right, at)),
    }
}

pub(super) fn join(out: &mut Pairs, left: &Pairs, right: &Pairs) {
    fill!(out, atom, left[0], image(right, left[1 + atom]));
}

/// `heads <: of :> tails`.
pub(super) fn restrict(out: &mut Pairs, heads: u64, of: &Pairs, tails: u64) {
    fill!(out, atom, heads & of[0], of[1 + atom] & tails);
}

/// Transposes the rows of the atoms in `set`.
pub(super) fn transpose(out: &mut Pairs, of: &Pairs, set: u64) {
    let mut heads = 0_u64;
    for_each!(from, of[0] & set, {
        let row = of[1 + from];
        for_each!(to, row, {
            let so_far = out[1 + to] & (-((heads >> to & 1) as i64)) as u64;
            out[1 + to] = so_far | 1 << from;
        });
        heads |= row;
    });
    out[0] = heads;
}

/// A search that meets an atom whose row is finished takes that row whole.
pub(super) fn close(out: &mut Pairs, step: &Pairs) {
    let heads = step[0];
    let mut unfinished = heads;
    while unfinished != 0 {
        // Atoms tend to be numbered from a root outwards, so the last have the least to reach.
        let start = (63 - unfinished.leading_zeros()) as usize & 63;
        let (mut reached, mut unvisited) = (step[1 + start], heads ^ 1 << start);
        while reached & unvisited != 0 {
            let atom = ((reached & unvisited).trailing_zeros() & 63) as usize;
            unvisited ^= 1 << atom;
            if unfinished >> atom & 1 == 1 {
                reached |= step[1 + atom];
            } else {
                reached |= out[1 + atom];
                unvisited &= !out[1 + atom];
            }
        }
        out[1 + start] = reached;
        unfinished ^= 1 << start;
    }
    out[0] = heads;
}
