//! The stages of a check of sequences.

use std::ops::ControlFlow::{Break, Continue};

use smallscope_plan::edges::{self, Part};
use smallscope_report::{CubeTally, Sequences, SetAside};
use smallscope_runtime::Heap;

use super::calls::{Call, joined, list, split};
use super::follow::{Failed, Follower};
use super::oracle::{Lookahead, Oracle};
use super::search::Bounds;
use super::symmetry::Symmetry;
use super::{Arguments, Task};
use crate::explain::sequence_schema;
use crate::sampling::{Ceilings, Ruling, Triage, set_aside};
use crate::session::{DEFAULT_INPUTS, LARGEST_DEFAULT_SCOPE, Search};
use crate::stop::Stop;
use crate::supervise::Mode;

/// The edges add at most this many calls in each part.
const EDGE_CALLS: usize = 400;
/// Calls with awkward values are tried in sequences of up to this length.
const AWKWARD_DEPTH: usize = 3;
/// Nearly every sequence with awkward values leads the spec to a new state, which is slow to find.
const AWKWARD_SEQUENCES_UNDER_A_SPEC: u64 = 1000;
/// The part with one value more may have this many times the scope's sequences.
const GROWTH: u64 = 4;

/// One stage under way.
pub(super) struct Run<'a, 's, 'r> {
    pub task: Task<'a>,
    pub follower: Follower<'a, 's>,
    pub arguments: &'a Arguments,
    pub symmetry: &'a mut Symmetry,
    pub lookahead: &'a mut Lookahead,
    pub ceilings: &'a mut Ceilings,
    /// By operation.
    pub was_enabled: &'a mut [bool],
    pub account: &'a mut Sequences,
    pub search: &'a mut Search<'r>,
}

impl Run<'_, '_, '_> {
    pub fn scope(&mut self) -> Result<(), Stop> {
        let depth = self.task.depth();
        let bounds = Bounds {
            new_calls: Vec::new(),
            depth: depth.unwrap_or(LARGEST_DEFAULT_SCOPE),
            limit: depth.is_none().then_some(DEFAULT_INPUTS),
        };
        self.account.depth = bounds.depth;
        if let Continue(depth) = self.exhaust(&bounds)? {
            self.account.depth = depth;
        }
        Ok(())
    }

    pub fn edges(&mut self) -> Result<(), Stop> {
        let (arguments, interrupt) = (self.arguments, self.search.interrupt);
        let Arguments {
            types,
            settings,
            values,
            ..
        } = arguments;
        let extended = (GROWTH * self.search.tally.inputs()).max(DEFAULT_INPUTS);
        let mut parts = Vec::new();
        for planned in edges::plans(types, settings, values, EDGE_CALLS as u64, interrupt) {
            let planned = match planned {
                Err(error) if error.is_of_the_scope() => continue,
                planned => planned?,
            };
            let mut heaps = list(&planned.plan, EDGE_CALLS, interrupt)?;
            heaps.retain(|heap| planned.plan.size_of(heap) <= planned.largest_size);
            let oracle = &mut *self.follower.oracle;
            let mut new_calls = Vec::from_iter(
                heaps
                    .iter()
                    .filter_map(|heap| arguments.admit(oracle, heap)),
            );
            new_calls.retain(|&call| !oracle.calls.is_in_scope(call));
            let (name, depth, limit) = match (planned.part, oracle.machine()) {
                (Part::AwkwardValues, None) => ("awkward values", AWKWARD_DEPTH, DEFAULT_INPUTS),
                (Part::AwkwardValues, _) => (
                    "awkward values",
                    AWKWARD_DEPTH,
                    AWKWARD_SEQUENCES_UNDER_A_SPEC,
                ),
                (Part::OneMoreValue, _) => ("one more value", usize::MAX, extended),
                (Part::ScopePerParameter, _) => {
                    ("each argument at the scope", usize::MAX, extended)
                }
            };
            let bounds = Bounds {
                new_calls,
                depth: depth.min(self.account.depth),
                limit: Some(limit),
            };
            if !bounds.new_calls.is_empty() {
                let outcome = self.exhaust(&bounds);
                match self.unless_too_costly(outcome, &format!("a sequence with {name}"))? {
                    Some(Break(())) => return Ok(()),
                    Some(Continue(depth)) => parts.push(format!("{name} up to size {depth}")),
                    None => {}
                }
            }
        }
        if let Some(stage) = self
            .search
            .tally
            .stage_mut()
            .filter(|stage| stage.failed == 0)
        {
            stage.parts = parts;
        }
        Ok(())
    }

    /// `None` if the spec could not afford to judge a sequence of `what`, which is then set aside.
    pub fn unless_too_costly<T>(
        &mut self,
        outcome: Result<T, Stop>,
        what: &str,
    ) -> Result<Option<T>, Stop> {
        match outcome {
            Err(Stop::Error(error)) if error.is_too_costly() => {
                let inputs = vec![format!("{what}, which is too costly to judge")];
                let _ = self.search.tally.add(CubeTally {
                    set_aside: SetAside { count: 1, inputs },
                    ..CubeTally::default()
                });
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// Whether nothing like these calls has proved too costly.
    pub fn is_affordable(&self, calls: &[Call]) -> bool {
        let oracle = &*self.follower.oracle;
        self.ceilings.is_empty() || {
            let whole = joined(&oracle.plan.schema, &oracle.calls, calls);
            self.ceilings
                .admit(&sequence_schema(&oracle.plan.schema), &whole)
        }
    }

    /// Beyond the scope, a sequence that is only too costly is set aside. `None` if it is to be run again.
    pub fn count_failure(&mut self, mut failed: Failed) -> Result<Option<CubeTally>, Stop> {
        let is_beyond = self.follower.objects.mode != Mode::Full;
        if let Some(incident) = failed.exhaustion().filter(|_| is_beyond) {
            let oracle = &*self.follower.oracle;
            let schema = &sequence_schema(&oracle.plan.schema);
            let whole = joined(&oracle.plan.schema, &oracle.calls, &failed.calls);
            let mut latest = None;
            let mut triage = Triage {
                schema,
                values: &self.arguments.values,
                ceilings: self.ceilings,
                exhausts: &mut |candidate, mode| {
                    self.follower.objects.mode = mode;
                    let attempt = attempt(&mut self.follower, self.arguments, candidate);

                    latest = attempt?.filter(|own| own.exhaustion().is_some());
                    Ok(latest.is_some())
                },
            };
            // The batch that it came in may have others like one that is set aside already.
            let ruling = match triage.ceilings.admit(schema, &whole) {
                true => triage.rule(&whole, &incident.fault),
                false => Ok(Ruling::SetAside),
            };
            self.follower.objects.mode = self.ceilings.mode();
            match (ruling?, latest) {
                (Ruling::Failure, Some(confirmed)) => failed = confirmed,
                (Ruling::RunAgain, _) => return Ok(None),
                _ => {
                    let set_aside = set_aside(schema, &whole, &incident.fault);
                    return Ok(Some(CubeTally {
                        set_aside,
                        ..CubeTally::default()
                    }));
                }
            }
        }
        let example = self.follower.capture(&failed)?;
        Ok(Some(CubeTally::of_one(failed.calls.len(), Some(example))))
    }
}

/// How a whole sequence, given as one heap, fails. Calls that are not allowed are left out of it.
pub(super) fn attempt(
    follower: &mut Follower,
    arguments: &Arguments,
    whole: &Heap,
) -> Result<Option<Failed>, Stop> {
    let oracle: &mut Oracle = follower.oracle;
    let heaps = split(&oracle.plan.schema, whole);
    let calls = Vec::from_iter(
        heaps
            .iter()
            .filter_map(|heap| arguments.admit(oracle, heap)),
    );
    Ok(follower.follow_enabled(&calls)?.failed)
}
