//! A spec as the judge of states that no search produced.

use alloy_lite::Integers;
use smallscope_runtime::{Fault, Heap, Schema};

use crate::explain::{Failed, capture};
use crate::subject::Incident;
use crate::{Counterexample, Error};
use smallscope_plan::settings::{MAX_VALUES, Settings};
use smallscope_plan::tuples::longest_sequence;
use smallscope_plan::{Mode, Plan, Snapshot};
use smallscope_report::Record;

pub(super) struct Oracle {
    /// Its obligations are those of the outcome, and then those of the input.
    pub plan: Plan,
    of_outcome: usize,
}

impl Oracle {
    pub fn of_values(schema: &Schema, settings: &Settings) -> Result<Self, Error> {
        if let Some(post) = settings.posts.first() {
            return Err(Error::new(format!(
                "the postcondition `{post}` needs a call: use `call`, or assert a contract that has none"
            )));
        }
        let mut settings = settings.clone();
        settings.pres.splice(0..0, settings.invariants.drain(..));
        Self::of_calls(schema, &settings)
    }

    pub fn of_calls(schema: &Schema, settings: &Settings) -> Result<Self, Error> {
        // The least scope at which the plan knows the rules of every type.
        let settings = Settings {
            scope: 1,
            scopes: Vec::new(),
            values: Vec::new(),
            ..settings.clone()
        };
        let mut plan = Plan::new(schema, &settings, Mode::Call)?;
        plan.problem.scope.integers = Integers::Exact { values: Vec::new() };

        let of_outcome = plan.obligations.len();
        plan.obligations.append(&mut plan.assumptions);
        let predicates = [&settings.invariants, &settings.pres, &settings.posts];
        let has_condition =
            predicates.iter().any(|names| !names.is_empty()) || plan.has_written_fact();
        if plan.obligations.is_empty() || !has_condition {
            return Err(Error::new(
                "this contract checks nothing: give it a spec, and an `invariant`, `pre` or `post`",
            ));
        }
        Ok(Self { plan, of_outcome })
    }

    pub fn postconditions(&self) -> Vec<String> {
        let obligations = self.plan.obligations[..self.of_outcome].iter();
        obligations
            .map(|obligation| obligation.name.clone())
            .collect()
    }

    /// The obligations that an input breaks.
    pub fn unmet(&self, before: &Heap) -> Result<Vec<usize>, Error> {
        let positions = self.of_outcome..self.plan.obligations.len();
        if positions.is_empty() {
            return Ok(Vec::new());
        }
        Snapshot::new(&self.plan, before, &Heap::new(&self.plan.schema)).broken(positions)
    }

    /// The obligations that an outcome breaks.
    pub fn broken(&self, before: &Heap, after: &Heap) -> Result<Vec<usize>, Error> {
        Snapshot::new(&self.plan, before, after).broken(0..self.of_outcome)
    }

    /// `fault` is what reading `before` met.
    pub fn judge_input(
        &self,
        name: &str,
        before: &Heap,
        fault: Option<Fault>,
    ) -> Result<Option<Counterexample>, Error> {
        let (broken, after) = match fault {
            // A fault's place lies in the state after.
            Some(_) => (Vec::new(), before.unchanged()),
            None => (self.unmet(before)?, Heap::new(&self.plan.schema)),
        };
        if broken.is_empty() && fault.is_none() {
            return Ok(None);
        }
        let failed = Failed {
            variation: Default::default(),
            before: before.clone(),
            after,
            incident: fault.map(|fault| Incident { fault, site: None }),
            broken,
        };
        let mut record =
            self.record(name, &failed, self.of_outcome..self.plan.obligations.len())?;
        record.after = None;
        if let Some(fault) = &mut record.fault {
            fault.message = fault.message.replacen("left", "the input has", 1);
        }
        Ok(Some(record.into()))
    }

    pub fn judge_call(
        &self,
        name: &str,
        before: Heap,
        after: Heap,
        fault: Option<Fault>,
    ) -> Result<Option<Counterexample>, Error> {
        let incident = fault.map(|fault| Incident { fault, site: None });
        self.judge_outcome(name, before, after, incident)
    }

    pub fn judge_outcome(
        &self,
        name: &str,
        before: Heap,
        after: Heap,
        incident: Option<Incident>,
    ) -> Result<Option<Counterexample>, Error> {
        let broken = match incident {
            Some(_) => Vec::new(),
            None => self.broken(&before, &after)?,
        };
        if broken.is_empty() && incident.is_none() {
            return Ok(None);
        }
        let failed = Failed {
            variation: Default::default(),
            before,
            after,
            incident,
            broken,
        };
        Ok(Some(self.record(name, &failed, 0..self.of_outcome)?.into()))
    }

    fn record(
        &self,
        name: &str,
        failed: &Failed,
        judged: std::ops::Range<usize>,
    ) -> Result<Record, Error> {
        let plan = &self.plan;
        let example = capture(name, plan, plan.size_of(&failed.before), failed)?;
        let judged = plan.obligations[judged].iter();
        Ok(Record {
            // The least scope whose `seq/Int` has an index past every sequence.
            scope: [&failed.before, &failed.after]
                .map(|heap| longest_sequence(plan, heap) + 1)
                .into_iter()
                .fold(1, usize::max)
                .min(MAX_VALUES),
            postconditions: judged.filter(|obligation| !obligation.is_fact).count(),
            ..example.into_record()
        })
    }
}
