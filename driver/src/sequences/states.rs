//! Telling the sequences that reach a new state from those that do not.
//!
//! A state is kept as the first sequence that reached it, under a hash. Equal hashes prove nothing,
//! so a worker then runs both sequences, and compares the names of their states with `Eq`, and the
//! states of the spec that fit them.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::run::{Halt, Place, Run};
use super::search::largest_batch;
use super::tree::{Sequence, Tree};
use super::worker::protocol::{Batch, Pair, Reached};

/// The most that a state takes, whatever the size of its name: 8 bytes in the tree and 17 in the
/// table, each of which may have just doubled.
pub(super) const BYTES_PER_STATE: usize = 80;
/// The tree numbers its nodes with 32 bits.
const MOST_STATES: usize = 1 << 30;

pub(super) struct Visited {
    /// By its hash, or the next number that was free.
    first: FxHashMap<u32, Sequence>,
    capacity: usize,
}

impl Visited {
    pub fn new(capacity: usize) -> Self {
        Self {
            first: FxHashMap::default(),
            capacity: capacity.min(MOST_STATES),
        }
    }

    pub fn len(&self) -> usize {
        self.first.len()
    }

    /// Leaves the first sequence to reach each new state. False if there is no room for those.
    pub fn retain_new(
        &mut self,
        reached: &mut Vec<Reached>,
        tree: &Tree,
        run: &mut Run,
        place: Place,
    ) -> Result<bool, Halt> {
        let mut undecided = std::mem::take(reached);
        while !undecided.is_empty() {
            let mut pairs = Vec::new();
            for own in undecided {
                let is_full = self.len() == self.capacity;
                match self.first.entry(own.hash) {
                    Entry::Occupied(first) => pairs.push((*first.get(), own)),
                    Entry::Vacant(_) if is_full => return Ok(false),
                    Entry::Vacant(free) => {
                        free.insert(own.sequence);
                        reached.push(own);
                    }
                }
            }
            undecided = differing(pairs, tree, run, place)?;
            undecided
                .iter_mut()
                .for_each(|own| own.hash = own.hash.wrapping_add(1));
            undecided.sort_unstable_by_key(|own| own.sequence);
        }
        reached.sort_unstable_by_key(|own| own.sequence);
        Ok(true)
    }
}

/// The second of each pair that may end in another state than the first.
fn differing(
    mut pairs: Vec<(Sequence, Reached)>,
    tree: &Tree,
    run: &mut Run,
    place: Place,
) -> Result<Vec<Reached>, Halt> {
    pairs.sort_unstable_by_key(|(first, second)| (*first, second.sequence));
    let options = run.runner.task.options;
    let size = (pairs.len().div_ceil(options.thread_count()).max(32))
        .min(largest_batch(place.size) as usize);
    let pair = |&(first, second): &(Sequence, Reached)| Pair {
        first: tree.choices(first),
        second: tree.choices(second.sequence),
    };
    let batch = |pairs: &[_]| {
        (
            Batch::Compare(pairs.iter().map(pair).collect()),
            options.keep_going,
        )
    };
    let mut is_same = vec![false; pairs.len()];
    run.run_batches(
        &Vec::from_iter(pairs.chunks(size).map(batch)),
        &mut |run, batch, results, _| {
            (results.same.iter()).for_each(|pair| is_same[batch * size + pair] = true);
            run.count_new_failures(place, results)
        },
    )?;
    let differing = pairs
        .into_iter()
        .zip(is_same)
        .filter(|(_, is_same)| !is_same);
    Ok(differing.map(|((_, second), _)| second).collect())
}
