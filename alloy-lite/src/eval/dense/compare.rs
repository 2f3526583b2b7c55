//! Compares integers for every atom of a set, or for every pair of a relation, at once.

use super::atoms::Atoms;
use super::bits::{filter, for_each};
use super::op::{Measure, Orderings};
use super::pairs::{Pairs, fill, image, row};

/// An operand, and how it gives an integer for each atom.
pub(super) type Measured<'m> = (Measure, &'m Pairs);

/// Leaves the places of the other atoms as they are.
#[inline(always)]
fn write((measure, of): Measured, set: u64, atoms: &mut Atoms, values: &mut [i64; 64]) {
    match measure {
        Measure::Fixed => for_each!(at, set, values[at] = of[0] as i64),
        Measure::RowSize => for_each!(at, set, values[at] = row(of, at).count_ones() as i64),
        Measure::RowSum => for_each!(at, set, values[at] = atoms.sum(row(of, at))),
    }
}

/// The integers on both sides, by atom.
pub(super) struct Sides([i64; 64], [i64; 64]);

impl Sides {
    pub fn new() -> Self {
        Self([0; 64], [0; 64])
    }

    /// The atoms of `set` whose two measures compare so.
    #[inline(never)]
    pub fn filter_set(
        &mut self,
        set: u64,
        (left, wanted, right): (Measured, Orderings, Measured),
        atoms: &mut Atoms,
    ) -> u64 {
        // The usual cases take one pass.
        match (left, right) {
            ((Measure::RowSum, left), (Measure::RowSum, right)) => {
                filter!(
                    at,
                    set,
                    wanted.hold(atoms.sum(row(left, at)), atoms.sum(row(right, at)))
                )
            }
            ((Measure::RowSize, left), (Measure::RowSize, right)) => filter!(at, set, {
                // Counting bits is slow on the processors that a build assumes by default.
                match (row(left, at), row(right, at)) {
                    (left, right) if left == right => wanted.hold(0, 0),
                    (left, right) => {
                        wanted.hold(left.count_ones() as i64, right.count_ones() as i64)
                    }
                }
            }),
            _ => {
                write(left, set, atoms, &mut self.0);
                write(right, set, atoms, &mut self.1);
                filter!(at, set, wanted.hold(self.0[at], self.1[at]))
            }
        }
    }

    /// Keeps the pairs in which the first atom's measure compares so to the second's.
    #[inline(never)]
    pub fn filter_pairs(
        &mut self,
        out: &mut Pairs,
        pairs: &Pairs,
        (first, wanted, second): (Measured, Orderings, Measured),
        atoms: &mut Atoms,
    ) {
        write(first, pairs[0], atoms, &mut self.0);
        write(second, image(pairs, !0), atoms, &mut self.1);
        fill!(out, head, pairs[0], {
            let own = self.0[head];
            filter!(tail, pairs[1 + head], wanted.hold(own, self.1[tail]))
        });
    }
}
