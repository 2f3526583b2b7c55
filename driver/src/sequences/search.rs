//! Every sequence up to the depth, length by length, so that the first failure is a shortest one.
//!
//! The object can be neither copied nor looked into, so each sequence starts with a new one, and
//! none is left out for reaching a state of the spec that another did.

use std::ops::ControlFlow::{self, Break, Continue};

use super::Stop;
use super::calls::Call;
use super::follow::Verdict;
use super::oracle::Belief;
use super::run::Run;
use super::stage::ORDERS_IN_A_REQUEST;
use super::symmetry::{Symmetry, Unnoticed};
use crate::run::Progress;
use alloy_lite::words::count;
use smallscope_report::Size;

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

/// Sequences that wait to be run, each with how its prefix ended.
#[derive(Default)]
struct Batch {
    sequences: Vec<Vec<Call>>,
    prefixes: Vec<End>,
}

#[derive(Default)]
struct Search {
    batch: Batch,
    passed: Level,
    /// How many sequences the object led elsewhere than it had led their prefixes.
    strayed: u64,
}

impl Run<'_> {
    pub fn search(&mut self) -> Result<(), Stop> {
        let mut search = Search::default();
        for length in 0..=self.account.depth {
            self.sizes.push(Size {
                size: length,
                ..Size::default()
            });
            let shorter = std::mem::take(&mut search.passed);
            if self.level(length, &shorter, &mut search)?.is_break() {
                break;
            }
            self.sizes[length].complete = true;
        }
        if search.strayed > 0 {
            self.notes.push(format!(
                "{} could not be judged to the end, as the object does not always answer the same calls alike",
                count(search.strayed, "sequence")
            ));
        }
        Ok(())
    }

    fn level(
        &mut self,
        length: usize,
        shorter: &Level,
        search: &mut Search,
    ) -> Result<ControlFlow<()>, Stop> {
        if length == 0 {
            search.batch.sequences.push(Vec::new());
            search.batch.prefixes.push(End {
                belief: self.oracle.initial()?,
                unnoticed: Symmetry::at_start(),
            });
        }
        for (position, &end) in shorter.ends.iter().enumerate() {
            let prefix = &shorter.calls[position * (length - 1)..][..length - 1];
            for &call in self.oracle.enabled(end.belief)?.iter() {
                if !self.is_wanted(end, call, length)? {
                    continue;
                }
                search.batch.sequences.push([prefix, &[call]].concat());
                search.batch.prefixes.push(end);
                let is_full =
                    (search.batch.prefixes.len() + 1) * (length + 2) > ORDERS_IN_A_REQUEST;
                if is_full && self.flush(length, search)?.is_break() {
                    return Ok(Break(()));
                }
            }
        }
        self.flush(length, search)
    }

    fn is_wanted(&mut self, prefix: End, call: Call, length: usize) -> Result<bool, Stop> {
        if !self.symmetry.is_first_of_its_kind(prefix.unnoticed, call) {
            return Ok(false);
        }
        let further = self.account.depth - length;
        Ok(self.account.purposes.is_empty()
            || (self.foresight).leads_to_a_purpose(self.oracle, prefix.belief, call, further)?)
    }

    fn flush(&mut self, length: usize, search: &mut Search) -> Result<ControlFlow<()>, Stop> {
        let Batch {
            sequences,
            prefixes,
        } = std::mem::take(&mut search.batch);
        let mut done = 0;
        while done < sequences.len() {
            for observed in self.stage.batch(&sequences[done..])? {
                let (calls, prefix) = (&sequences[done], prefixes[done]);
                done += 1;
                let failed = match self.judge(calls, &observed)? {
                    Verdict::NotAnInput => continue,
                    Verdict::NotEnabled => {
                        search.strayed += 1;
                        continue;
                    }
                    Verdict::Failed(failed) => Some(failed),
                    Verdict::Passed(_) if length == self.account.depth => None,
                    Verdict::Passed(belief) => {
                        let mut unnoticed = prefix.unnoticed;
                        if let (Some(&call), Some(&output)) =
                            (calls.last(), observed.outputs.last())
                        {
                            let outputs = &self.oracle.outputs;
                            unnoticed = self.symmetry.after(unnoticed, call, output, outputs);
                        }
                        search.passed.calls.extend(calls);
                        search.passed.ends.push(End { belief, unnoticed });
                        None
                    }
                };
                self.note_last_call(prefix.belief, calls)?;
                let flow = self.count(failed.as_ref())?;
                self.sizes[length].inputs += 1;
                self.sizes[length].failed += u64::from(failed.is_some());
                if flow.is_break() {
                    return Ok(flow);
                }
            }
        }
        if let Some(show) = &self.task.options.on_progress {
            show(Progress {
                size: length,
                largest_size: self.account.depth,
                inputs: self.sizes.iter().map(|size| size.inputs).sum(),
            });
        }
        Ok(Continue(()))
    }

    fn note_last_call(&mut self, before: Belief, calls: &[Call]) -> Result<(), Stop> {
        let Some(&call) = calls.last() else {
            return Ok(());
        };
        self.was_enabled[self.oracle.operation_of(call)] = true;
        if !self.account.purposes.is_empty() {
            for purpose in self.foresight.purposes_met(self.oracle, before, call)? {
                self.account.purposes[purpose].1 += 1;
            }
        }
        Ok(())
    }
}
