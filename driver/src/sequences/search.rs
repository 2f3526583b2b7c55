//! Every sequence over some calls, length by length, so that the first failure is a shortest one.
//!
//! The object cannot be copied, so each sequence starts with a new one. Only sequences that passed
//! are extended. The search keeps those of each length while they are few. After that it finds them
//! again for each further length, some at a time, from the last that it kept.

use std::ops::Range;

use alloy_lite::words::count;
use smallscope_report::{CubeTally, SetAside, States};

use super::run::{Halt, Place, Run};
use super::states::{BYTES_PER_STATE, Visited};
use super::tree::Tree;
use super::worker::protocol::{Batch, Reached, Results};
use crate::stop::Stop;

/// Without `states`, at most this many sequences are kept from one length to the next.
const KEPT: usize = 1 << 13;
/// A batch has up to about this many calls.
const BATCH_CALLS: u64 = 1 << 14;
/// Fewer sequences than this are not worth another worker.
const SMALLEST_BATCH: u64 = 64;
/// How many batches are queued at a time for each worker, and how many a shard has of a length.
const BATCHES_PER_SHARE: usize = 16;

/// Which sequences to run.
pub(super) struct Bounds {
    /// The number of the part of the stage.
    pub part: usize,
    pub depth: usize,
    /// Every length up to this one is run.
    pub least_depth: usize,
    /// A greater one is left out, with all above it, if it would bring the sequences past this many.
    pub limit: u64,
    /// The sequences of all shards together must be counted up to this many.
    pub counted: u64,
}

/// How far a search came.
#[derive(Clone, Copy, Default)]
pub(super) struct Searched {
    pub depth: usize,
    /// Up to [`Bounds::counted`].
    pub sequences: u64,
    /// Whether no longer sequence can reach a new state.
    pub is_closed: bool,
}

/// Some slots of the tree.
#[derive(Clone)]
struct Span {
    /// The number of the span of the kept sequences that these descend from.
    cube: usize,
    slots: Range<u64>,
}

struct Search<'r, 'a, 's, 'm> {
    run: &'r mut Run<'a, 's, 'm>,
    tree: Tree,
    visited: Option<Visited>,
    /// The extensions of the longest sequences that were kept, and their length.
    base: (Range<u64>, usize),
    part: usize,
    /// Of the sequences that are being run or counted.
    length: usize,
    /// If they are only counted, the most that there may be.
    room: Option<u64>,
    /// Whether those that pass are being kept.
    is_keeping: bool,
    tried: u64,
    /// Whether some sequence was not extended for any reason but its state.
    has_gaps: bool,
}

impl Run<'_, '_, '_> {
    pub fn exhaust(&mut self, bounds: &Bounds) -> Result<Searched, Halt> {
        let task = self.runner.task;
        let most_states = task.options.limits.memory_limit / BYTES_PER_STATE;
        let mut search = Search {
            tree: Tree::new(self.runner.calls.len()),
            visited: task
                .subject
                .names_states()
                .then(|| Visited::new(most_states)),
            run: self,
            base: (Tree::FIRST_SLOTS, 0),
            part: bounds.part,
            length: 0,
            room: None,
            is_keeping: false,
            tried: 0,
            has_gaps: !task.sequencing.purposes.is_empty(),
        };
        search.length_by_length(bounds)
    }
}

impl Search<'_, '_, '_, '_> {
    fn length_by_length(&mut self, bounds: &Bounds) -> Result<Searched, Halt> {
        let (is_of_the_scope, options) = (
            self.run.runner.depth.is_some(),
            self.run.runner.task.options,
        );
        let (mut searched, mut total, mut last) = (Searched::default(), 0_u64, 1);
        for length in 0..=bounds.depth {
            self.length = length;
            let mut own = None;
            if length > bounds.least_depth {
                own = self.count_up_to(bounds.limit.saturating_sub(total))?;
                if own.is_none() {
                    break;
                }
            } else if options.shard.is_some() && total < bounds.counted {
                own = self
                    .count_up_to(bounds.counted - total)?
                    .or(Some(bounds.counted));
            }
            if is_of_the_scope {
                self.run.books.tally.begin_size(length);
                self.run.account().depth = length.max(bounds.least_depth);
            }
            self.run.begin_size(length, bounds.depth);
            let is_kept = self.run_length(length < bounds.depth)?;
            let own = own.unwrap_or(self.tried);
            total += own;
            let growth = own as f64 / std::mem::replace(&mut last, own.max(1)) as f64;
            let later = (1..=bounds.least_depth.saturating_sub(length))
                .map(|more| growth.powi(more as i32));
            let estimate = total as f64 + own as f64 * later.sum::<f64>();
            self.run.estimate =
                Some(estimate).filter(|_| self.visited.is_none() && options.shard.is_none());
            (searched.depth, searched.sequences) = (length, total.min(bounds.counted));
            if is_of_the_scope {
                self.run.books.tally.end_size();
            }
            let Some(visited) = &self.visited else {
                continue;
            };
            let is_over = is_kept && self.base.0.is_empty();
            searched.is_closed = is_over && !self.has_gaps;
            let is_full = !is_kept && is_of_the_scope && length < bounds.depth;
            if is_of_the_scope {
                let (count, is_closed) = (visited.len() as u64, searched.is_closed);
                self.run.account().states = Some(States {
                    count,
                    is_closed,
                    is_full,
                });
            }
            if is_full {
                self.run.books.tally.summary_mut().notes.push(format!(
                    "the search stopped after {}, as `memory_limit` has room for no more than {}, at {BYTES_PER_STATE} bytes each; raise it, or have `states` tell fewer apart",
                    count(length as u64, "call"),
                    count(visited.len() as u64, "state"),
                ));
                return Err(Stop::Interrupted.into());
            }
            if is_over || !is_kept {
                break;
            }
        }
        if is_of_the_scope && searched.is_closed {
            self.run.account().depth = searched.depth;
        }
        Ok(searched)
    }

    /// How many sequences have the length at hand, unless that is more than `room`.
    fn count_up_to(&mut self, room: u64) -> Result<Option<u64>, Halt> {
        (self.room, self.is_keeping) = (Some(room), false);
        let (nodes, outcome) = (self.tree.len(), self.sweep());
        self.tree.truncate(nodes);
        match outcome {
            Err(Halt::TooMany) => Ok(None),
            Err(Halt::Uncountable) => Ok(Some(self.tried)),
            outcome => outcome.map(|()| Some(self.tried)),
        }
    }

    /// Returns whether the sequences that passed were kept.
    fn run_length(&mut self, is_extended: bool) -> Result<bool, Halt> {
        let first = self.tree.len();
        self.room = None;
        self.is_keeping = self.visited.is_some() || is_extended && self.base.1 == self.length;
        self.sweep()?;
        match self.is_keeping {
            true => self.base = (self.tree.slots_from(first), self.length + 1),
            false => self.tree.truncate(first),
        }
        Ok(self.is_keeping)
    }

    fn sweep(&mut self) -> Result<(), Halt> {
        let ((slots, length), options) = (self.base.clone(), self.run.runner.task.options);
        let all = slots.end - slots.start;
        // Shards must agree on the cubes, so theirs cannot depend on the threads.
        let size = match options.shard {
            Some(shard) => all / shard.count.saturating_mul(BATCHES_PER_SHARE) as u64,
            None => (all / options.thread_count().saturating_mul(4) as u64).max(SMALLEST_BATCH),
        };
        let spans = pieces(slots, size.clamp(1, largest_batch(length))).enumerate();
        self.tried = 0;
        self.descend(&mut spans.map(|(cube, slots)| Span { cube, slots }), length)
    }

    fn is_own(&self, span: &Span) -> bool {
        (self.run.runner.task.options).has_batch(span.cube + self.base.1)
    }

    /// Goes from the sequences of `spans`, which have `length`, to those of the length at hand.
    fn descend(
        &mut self,
        spans: &mut dyn Iterator<Item = Span>,
        length: usize,
    ) -> Result<(), Halt> {
        let options = self.run.runner.task.options;
        loop {
            let needs_all = self.is_keeping || self.room.is_some();
            let wanted = (&mut *spans).filter(|span| needs_all || self.is_own(span));
            let group = Vec::from_iter(
                wanted.take(options.thread_count().saturating_mul(BATCHES_PER_SHARE)),
            );
            if group.is_empty() {
                return Ok(());
            }
            let first = self.tree.len();
            let children = self.run_group(&group, length)?;
            if length < self.length {
                let split = |Span { cube, slots }| {
                    pieces(slots, largest_batch(length + 1)).map(move |slots| Span { cube, slots })
                };
                self.descend(&mut children.into_iter().flat_map(split), length + 1)?;
                self.tree.truncate(first);
            }
        }
    }

    /// Returns the extensions of the sequences that passed, if they are only a means to longer ones.
    fn run_group(&mut self, group: &[Span], length: usize) -> Result<Vec<Span>, Halt> {
        let (is_last, keep_going) = (
            length == self.length,
            self.run.runner.task.options.keep_going,
        );
        let room = self.room.filter(|_| is_last);
        let is_own = Vec::from_iter(group.iter().map(|span| self.is_own(span)));
        let batch = |(span, is_own): (&Span, &bool)| {
            let extensions = self.tree.extensions(&span.slots);
            match room {
                Some(_) => (Batch::Count(extensions), false),
                None => (
                    Batch::Run(extensions, !is_last || self.is_keeping),
                    keep_going || !is_own,
                ),
            }
        };
        let batches = Vec::from_iter(group.iter().zip(&is_own).map(batch));
        let (mut children, mut reached) = (Vec::new(), Vec::new());
        self.run
            .run_batches(&batches, &mut |run, position, mut results, set_aside| {
                let (part, size, cube) = (self.part, self.length, group[position].cube);
                let place = Place { part, size, cube };
                self.tried += results.tried * u64::from(is_last);
                if let Some(room) = room {
                    let has_failed = results.failures.iter().any(|own| own.calls.len() == size);
                    results.failures.retain(|own| own.calls.len() < size);
                    run.count_new_failures(place, results)?;
                    return match (has_failed, self.tried > room) {
                        (true, _) => Err(Halt::Uncountable),
                        (_, true) => Err(Halt::TooMany),
                        _ => Ok(()),
                    };
                }
                self.has_gaps |= results.has_strayed
                    || results.skipped + results.unjudged + set_aside.count > 0
                    || !results.failures.is_empty();
                if is_last {
                    reached.append(&mut results.reached);
                } else {
                    let first = self.tree.len();
                    self.tree
                        .extend(results.reached.iter().map(|own| own.sequence));
                    children.push(Span {
                        cube,
                        slots: self.tree.slots_from(first),
                    });
                }
                match (is_own[position], is_last) {
                    (false, _) => Ok(()),
                    (true, false) => run.count_new_failures(place, results),
                    (true, true) => run.count(place, &results, with(set_aside)),
                }
            })?;
        self.keep(reached)?;
        Ok(children)
    }

    fn keep(&mut self, mut reached: Vec<Reached>) -> Result<(), Halt> {
        if !self.is_keeping {
            return Ok(());
        }
        self.is_keeping = match &mut self.visited {
            None => self.tree.len() + reached.len() <= KEPT,
            Some(visited) => {
                let (part, size) = (self.part, self.length);
                let place = Place {
                    part,
                    size,
                    cube: 0,
                };
                visited.retain_new(&mut reached, &self.tree, self.run, place)?
            }
        };
        self.tree.extend(reached.iter().map(|own| own.sequence));
        Ok(())
    }
}

impl Run<'_, '_, '_> {
    /// For sequences that were counted before. One that fails only now must not be lost.
    pub fn count_new_failures(&mut self, place: Place, results: Results) -> Result<(), Halt> {
        let is_new = self.books.tally.summary().failed == 0;
        let results = Results {
            failures: if is_new { results.failures } else { Vec::new() },
            has_strayed: results.has_strayed,
            ..Results::default()
        };
        self.count(place, &results, CubeTally::default())
    }
}

pub(super) fn with(set_aside: SetAside) -> CubeTally {
    CubeTally {
        set_aside,
        ..CubeTally::default()
    }
}

pub(super) fn largest_batch(length: usize) -> u64 {
    (BATCH_CALLS / (length as u64 + 1)).max(1)
}

pub(super) fn pieces(all: Range<u64>, size: u64) -> impl Iterator<Item = Range<u64>> {
    let end = all.end;
    (all.step_by(size as usize)).map(move |start| start..end.min(start + size))
}
