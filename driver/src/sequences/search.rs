//! Every sequence over some calls, length by length, so that the first failure is a shortest one.
//!
//! The object can be neither copied nor looked into, so each sequence starts with a new one, and
//! none is left out for reaching a state of the spec that another did.

use std::collections::hash_map::Entry;
use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use alloy_lite::words::count;
use rustc_hash::FxHashMap;
use smallscope_report::CubeTally;

use super::calls::Call;
use super::follow::Verdict;
use super::oracle::Belief;
use super::run::Run;
use super::symmetry::{Symmetry, Unnoticed};
use crate::stop::Stop;

/// A batch has about this many calls.
const BATCH_CALLS: usize = 4096;

/// Which sequences to run.
pub(super) struct Bounds {
    /// Calls that the scope lacks. If there are any, only the sequences with one of them count,
    /// and neither renaming nor purposes leave any out.
    pub new_calls: Vec<Call>,
    pub depth: usize,
    /// A length is left out, with all above it, if it would bring the sequences past this many.
    pub limit: Option<u64>,
}

/// The sequences of one length that passed.
#[derive(Default)]
struct Level {
    /// One sequence after another.
    calls: Vec<Call>,
    ends: Vec<End>,
}

#[derive(Clone, Copy)]
struct End {
    belief: Belief,
    unnoticed: Unnoticed,
}

struct Frontier<'b> {
    bounds: &'b Bounds,
    /// The calls that each belief enables.
    enabled: FxHashMap<Belief, Rc<[Call]>>,
    /// Sequences that wait to be run, and how the prefix of each ended.
    sequences: Vec<Vec<Call>>,
    prefixes: Vec<End>,
    passed: Level,
    /// How many sequences the object led elsewhere than it had led their prefixes.
    strayed: u64,
    /// Of all the sequences up to the depth.
    estimate: f64,
}

impl Run<'_, '_, '_> {
    /// Returns the greatest length that was finished. Breaks if the run is to stop.
    pub fn exhaust(&mut self, bounds: &Bounds) -> Result<ControlFlow<(), usize>, Stop> {
        let start = End {
            belief: self.follower.oracle.initial()?,
            unnoticed: Symmetry::at_start(),
        };
        let mut frontier = Frontier {
            bounds,
            enabled: FxHashMap::default(),
            sequences: vec![Vec::new()],
            prefixes: vec![start],
            passed: Level::default(),
            strayed: 0,
            estimate: 0.0,
        };
        let (mut total, mut flow) = (0, Continue(0));
        for length in 0..=bounds.depth {
            let shorter = std::mem::take(&mut frontier.passed);
            let room = bounds
                .limit
                .map_or(u64::MAX, |limit| limit.saturating_sub(total));
            let Some(own) = self.count_extensions(length, &shorter, &mut frontier, room)? else {
                break;
            };
            let growth = own as f64 / shorter.ends.len().max(1) as f64;
            let later = (0..=(bounds.depth - length) as i32).map(|more| growth.powi(more));
            frontier.estimate = total as f64 + own as f64 * later.sum::<f64>();
            total += own;
            let is_of_the_scope = bounds.new_calls.is_empty();
            if is_of_the_scope {
                self.search.tally.begin_size(length);
            }
            self.search.meter.begin_size(length, bounds.depth);
            if self.level(length, &shorter, &mut frontier)?.is_break() {
                flow = Break(());
                break;
            }
            if is_of_the_scope {
                self.search.tally.end_size();
            }
            flow = Continue(length);
        }
        if frontier.strayed > 0 && bounds.new_calls.is_empty() {
            self.search.tally.summary_mut().notes.push(format!(
                "{} could not be judged to the end, as the object does not always answer the same calls alike",
                count(frontier.strayed, "sequence")
            ));
        }
        Ok(flow)
    }

    /// How many sequences of `length` there are, unless that is more than `room`.
    fn count_extensions(
        &mut self,
        length: usize,
        shorter: &Level,
        frontier: &mut Frontier,
        room: u64,
    ) -> Result<Option<u64>, Stop> {
        let mut count = frontier.sequences.len() as u64;
        for &end in &shorter.ends {
            count += self.extensions(end, length, frontier)?.len() as u64;
            // With no call at all, a check would say nothing.
            if count > room && length > 1 {
                return Ok(None);
            }
        }
        Ok(Some(count))
    }

    /// The calls that can bring a sequence that ended so to `length`.
    fn extensions(
        &mut self,
        end: End,
        length: usize,
        frontier: &mut Frontier,
    ) -> Result<Vec<Call>, Stop> {
        let (oracle, bounds) = (&mut *self.follower.oracle, frontier.bounds);
        if let Entry::Vacant(entry) = frontier.enabled.entry(end.belief) {
            let mut calls = oracle.enabled(end.belief)?.to_vec();
            for &call in &bounds.new_calls {
                calls.extend(oracle.enables(end.belief, call)?.then_some(call));
            }
            entry.insert(calls.into());
        }
        let mut wanted = Vec::new();
        for &call in frontier.enabled[&end.belief].iter() {
            let further = bounds.depth - length;
            let is_wanted = !bounds.new_calls.is_empty()
                || self.symmetry.is_first_of_its_kind(end.unnoticed, call)
                    && (self.account.purposes.is_empty()
                        || (self.lookahead)
                            .leads_to_a_purpose(oracle, end.belief, call, further)?);
            wanted.extend(is_wanted.then_some(call));
        }
        Ok(wanted)
    }

    fn level(
        &mut self,
        length: usize,
        shorter: &Level,
        frontier: &mut Frontier,
    ) -> Result<ControlFlow<()>, Stop> {
        for (position, &end) in shorter.ends.iter().enumerate() {
            let prefix = &shorter.calls[position * (length - 1)..][..length - 1];
            for call in self.extensions(end, length, frontier)? {
                frontier.sequences.push([prefix, &[call]].concat());
                frontier.prefixes.push(end);
                let is_full = frontier.sequences.len() * length >= BATCH_CALLS;
                if is_full && self.flush(length, frontier)?.is_break() {
                    return Ok(Break(()));
                }
            }
        }
        self.flush(length, frontier)
    }

    fn flush(&mut self, length: usize, frontier: &mut Frontier) -> Result<ControlFlow<()>, Stop> {
        let mut sequences = std::mem::take(&mut frontier.sequences);
        let mut prefixes = std::mem::take(&mut frontier.prefixes);
        let is_of_the_scope = frontier.bounds.new_calls.is_empty();
        while !sequences.is_empty() {
            let pairs = sequences.into_iter().zip(prefixes);
            (sequences, prefixes) = pairs
                .filter(|(calls, _)| is_of_the_scope || self.is_affordable(calls))
                .unzip();
            let observations = self
                .follower
                .objects
                .run(self.follower.oracle, &sequences)?;
            let mut done = 0;
            for (observed, &prefix) in observations.into_iter().zip(&prefixes) {
                let is_in_scope = |call: &Call| self.follower.oracle.calls.is_in_scope(*call);
                let is_new = is_of_the_scope || !observed.calls.iter().all(is_in_scope);
                let mut counted = CubeTally {
                    size: length,
                    inputs: is_new.into(),
                    ..CubeTally::default()
                };
                match self.follower.judge(&observed)? {
                    _ if observed.left_out > 0 || observed.is_assumed => {
                        (counted.inputs, counted.assumed) = (0, observed.is_assumed.into());
                    }
                    Verdict::NotEnabled => {
                        (counted.inputs, frontier.strayed) = (0, frontier.strayed + 1)
                    }
                    Verdict::Failed(failed) => match self.count_failure(failed)? {
                        Some(own) => counted = own,
                        None => break,
                    },
                    Verdict::Passed(_) if length == frontier.bounds.depth => {}
                    Verdict::Passed(belief) => {
                        let mut unnoticed = prefix.unnoticed;
                        let last = observed.calls.last().zip(observed.outputs.last());
                        if let Some((&call, &output)) = last.filter(|_| is_of_the_scope) {
                            let outputs = &self.follower.oracle.outputs;
                            unnoticed = self.symmetry.after(unnoticed, call, output, outputs);
                        }
                        frontier.passed.calls.extend(&observed.calls);
                        frontier.passed.ends.push(End { belief, unnoticed });
                    }
                }
                if let Some(&call) = observed.calls.last().filter(|_| counted.inputs > 0) {
                    self.note_last_call(prefix.belief, call, is_of_the_scope)?;
                }
                done += 1;
                if self.search.tally.add(counted).is_break() {
                    return Ok(Break(()));
                }
            }
            sequences.drain(..done);
            prefixes.drain(..done);
            (self.search.meter).add(done as u64, &|| Some(frontier.estimate));
        }
        Ok(Continue(()))
    }

    fn note_last_call(
        &mut self,
        before: Belief,
        call: Call,
        meets_purposes: bool,
    ) -> Result<(), Stop> {
        let oracle = &mut *self.follower.oracle;
        self.was_enabled[oracle.operation_of(call)] = true;
        if meets_purposes && !self.account.purposes.is_empty() {
            for purpose in self.lookahead.purposes_met(oracle, before, call)? {
                self.account.purposes[purpose].1 += 1;
            }
        }
        Ok(())
    }
}
