//! A closer look at an input beyond the scope: shrinking one that fails, and deciding about one
//! that is too costly.

use smallscope_plan::{EdgeValues, Plan};
use smallscope_report::{CubeTally, SetAside};
use smallscope_runtime::Heap;
use smallscope_translate::Interrupt;

use super::batches::Batches;
use super::filter::{Filtering, Verdict};
use super::runner::{Costly, Listed, Results, meets_precondition};
use crate::explain::{Failed, capture};
use crate::sampling::{Growth, Ruling, Shrinker, Triage, set_aside};
use crate::session::Search;
use crate::stop::Stop;
use crate::subject::Variation;
use crate::supervise::{Mode, is_exhaustion};

/// Shrinking tries many inputs, and some are large.
const INJECTIONS_IN_SHRINKING: u64 = 48;

impl Batches<'_> {
    /// Decides about the costly input of `results`, or shrinks its failure. Returns the counts, and
    /// the position at which the batch goes on.
    pub fn settle(
        &mut self,
        plan: &Plan,
        batch: (usize, usize),
        results: &mut Results,
        search: &Search,
    ) -> Result<(CubeTally, u64), Stop> {
        let (mut failure, mut not_run, mut resumed_at) = (None, SetAside::default(), 0);
        if let Some(costly) = &results.costly {
            let (ruling, latest) = self.triage(costly, search.interrupt)?;
            resumed_at = costly.position + 1;
            match ruling {
                Ruling::Failure => failure = latest,
                Ruling::SetAside => {
                    not_run = set_aside(&plan.schema, &costly.input, &costly.incident.fault)
                }
                Ruling::RunAgain => resumed_at = costly.position,
            }
        } else if let Some(first) = results.failures.pop() {
            failure = Some(self.shrink(&first, search.interrupt)?);
            (results.inputs, results.failed) = (results.inputs - 1, 0);
            results.causes.clear();
        }
        let mut counted = self.counted(plan, batch, results, &search.tally)?;
        counted.set_aside.add(not_run);
        if let Some(failed) = failure {
            let (plan, name) = (self.scope_plan, self.task.name);
            let example = capture(name, plan, plan.size_of(&failed.before), &failed)?;
            let own = CubeTally::of_one(0, Some(example));
            (counted.inputs, counted.failed) = (counted.inputs + 1, counted.failed + 1);
            counted.causes.extend(own.causes);
            counted.counterexamples.extend(own.counterexamples);
        }
        Ok((counted, resumed_at))
    }

    /// With the last input that exhausted its limits.
    fn triage(
        &mut self,
        costly: &Costly,
        interrupt: &Interrupt,
    ) -> Result<(Ruling, Option<Failed>), Stop> {
        let (mut ceilings, mut latest) = (self.ceilings.clone(), None);
        let ruling = self.with_attempts(costly.variation, interrupt, |values, attempt| {
            let mut triage = Triage {
                schema: self.task.schema(),
                values,
                ceilings: &mut ceilings,
                exhausts: &mut |candidate, mode| {
                    latest = attempt(candidate, mode)?.filter(is_exhausted);
                    Ok(latest.is_some())
                },
            };
            triage.rule(&costly.input, &costly.incident.fault)
        })?;
        *self.ceilings = ceilings;
        Ok((ruling, latest))
    }

    /// An interrupt ends the shrinking, but must not lose the failure.
    fn shrink(&self, failed: &Failed, interrupt: &Interrupt) -> Result<Failed, Stop> {
        let (schema, representation) = (self.task.schema(), failed.before.representation());
        let mut smallest = failed.clone();
        let shrunk = self.with_attempts(failed.variation, interrupt, |values, attempt| {
            let mut test = |candidate: &Heap| {
                let mut failure = attempt(candidate, self.ceilings.mode())?;
                if failure.is_none()
                    && candidate
                        .other_representations(schema)
                        .contains(&representation)
                {
                    failure = attempt(
                        &candidate.represented(schema, representation),
                        self.ceilings.mode(),
                    )?;
                }
                let failure = failure.filter(|own| !is_exhausted(own));
                Ok(Some(failure.map(|own| smallest = own).is_some()))
            };
            Shrinker::run(schema, values, &failed.before, &mut test)
        });
        Stop::is_complete(shrunk.map(drop))?;
        Ok(smallest)
    }

    /// Gives `work` a means to try any heap: how it fails, if it is an input of the check and does.
    /// Callbacks panic only if one did in the `original` run.
    fn with_attempts<T>(
        &self,
        original: Variation,
        interrupt: &Interrupt,
        work: impl FnOnce(&EdgeValues, Attempt) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let (plan, values) = (
            self.scope_plan,
            self.values.expect("it is beyond the scope"),
        );
        let is_unconstrained =
            plan.spec.is_none() && Growth::new(&plan.schema, values).is_tree_shaped();
        let mut filtering = self.filter.map(Filtering::new);
        (self.task).with_lists(
            Some(plan),
            &self.limits(),
            original.injection.map_or(0, |_| INJECTIONS_IN_SHRINKING),
            interrupt,
            |supervisor| {
                work(values, &mut |candidate, mode| {
                    let verdict = filtering.as_mut().map(|own| own.verdict(candidate));
                    if verdict.is_some_and(|verdict| !matches!(verdict, Ok(Verdict::Run)))
                        || !is_unconstrained && !meets_precondition(plan, candidate)
                    {
                        return Ok(None);
                    }
                    let mut results = supervisor.run(Listed::batch(&[candidate]), mode)?;
                    Ok(results.each.pop().flatten().filter(Failed::is_failure))
                })
            },
        )
    }
}

type Attempt<'a> = &'a mut dyn FnMut(&Heap, Mode) -> Result<Option<Failed>, Stop>;

fn is_exhausted(failed: &Failed) -> bool {
    (failed.incident.as_ref()).is_some_and(|incident| is_exhaustion(&incident.fault))
}
