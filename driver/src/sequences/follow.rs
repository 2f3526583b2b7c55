//! Judging one sequence, either once it has run or call by call.

use smallscope_report::Counterexample;

use super::calls::{Call, Output, joined, with_output};
use super::objects::{Objects, Observed, Step};
use super::oracle::{Belief, Oracle};
use crate::explain::capture_trace;
use crate::stop::Stop;
use crate::subject::Incident;
use crate::supervise::is_exhaustion;

/// A sequence up to the call that failed.
pub(super) struct Failed {
    pub calls: Vec<Call>,
    pub outputs: Vec<Output>,
    pub cause: Cause,
}

pub(super) enum Cause {
    /// No state of the belief allows this output of the last call.
    Rejected(Belief, Call, Output),
    Incident(Box<Incident>),
}

pub(super) enum Verdict {
    Passed(Belief),
    Failed(Failed),
    /// After the outputs that the object gave this time, the spec does not enable some call.
    NotEnabled,
}

/// The calls that [`Follower::follow`] made, and how they ended.
pub(super) struct Followed {
    pub calls: Vec<Call>,
    pub failed: Option<Failed>,
}

/// Picks the next call, which the belief must enable, or ends the sequence.
pub(super) type Choose<'c> = &'c mut dyn FnMut(&mut Oracle, Belief) -> Result<Option<Call>, Stop>;

/// Runs sequences, and follows them in the spec.
pub(super) struct Follower<'a, 's> {
    pub name: &'a str,
    pub oracle: &'a mut Oracle,
    pub objects: Objects<'a, 's>,
}

impl Failed {
    /// The fault, if it is only that the calls used too much time, memory or stack.
    pub fn exhaustion(&self) -> Option<&Incident> {
        match &self.cause {
            Cause::Incident(incident) if is_exhaustion(&incident.fault) => Some(incident),
            _ => None,
        }
    }
}

impl Follower<'_, '_> {
    pub fn judge(&mut self, observed: &Observed) -> Result<Verdict, Stop> {
        let (calls, mut belief) = (&observed.calls, self.oracle.initial()?);
        let failed = |made: usize, cause| {
            Verdict::Failed(Failed {
                calls: calls[..made].to_vec(),
                outputs: observed.outputs.iter().take(made).copied().collect(),
                cause,
            })
        };
        for (position, (&call, &output)) in calls.iter().zip(&observed.outputs).enumerate() {
            belief = match self.oracle.next(belief, call, output)? {
                Some(next) => next,
                None if !self.oracle.enables(belief, call)? => return Ok(Verdict::NotEnabled),
                None => return Ok(failed(position + 1, Cause::Rejected(belief, call, output))),
            };
        }
        Ok(
            match (&observed.incident, calls.get(observed.outputs.len())) {
                (None, _) => Verdict::Passed(belief),
                (Some(_), Some(&call)) if !self.oracle.surely_enables(belief, call)? => {
                    Verdict::NotEnabled
                }
                (Some(incident), _) => failed(calls.len(), Cause::Incident(incident.clone())),
            },
        )
    }

    /// Makes the calls that `choose` gives until one fails. One that `assume!` rules out is passed over.
    pub fn follow(&mut self, choose: Choose) -> Result<Followed, Stop> {
        let (chosen, stepped) = match self.oracle.machine() {
            Some(_) => self.step_by_step(choose)?,
            // With no spec, the choice cannot depend on the outputs.
            None => {
                let (belief, oracle) = (self.oracle.initial()?, &mut *self.oracle);
                let chosen = std::iter::from_fn(|| choose(oracle, belief).transpose());
                (chosen.collect::<Result<_, _>>()?, None)
            }
        };
        let mut observed = stepped.map_or_else(|| self.run(chosen), Ok)?;
        let mut verdict = self.judge(&observed)?;
        // A call that was ruled out half way may have changed the object, so it must fail without those.
        while observed.left_out > 0 && matches!(verdict, Verdict::Failed(_)) {
            observed = self.run(observed.calls)?;
            verdict = self.judge(&observed)?;
        }
        Ok(Followed {
            calls: observed.calls,
            failed: match verdict {
                Verdict::Failed(failed) => Some(failed),
                _ => None,
            },
        })
    }

    fn run(&mut self, calls: Vec<Call>) -> Result<Observed, Stop> {
        let mut observed = self.objects.run(self.oracle, &[calls])?;
        Ok(observed.pop().unwrap_or_default())
    }

    /// The calls that were chosen, and what came of them unless they ended the worker.
    fn step_by_step(&mut self, choose: Choose) -> Result<(Vec<Call>, Option<Observed>), Stop> {
        let (mut chosen, mut observed) = (Vec::new(), Observed::default());
        let (mut belief, mut step) = (Some(self.oracle.initial()?), Step::Start);
        while let Some(latest) = self.objects.step(self.oracle, step)? {
            if let (Some(before), Step::Call(call), &[output]) = (belief, step, &latest.outputs[..])
            {
                belief = self.oracle.next(before, call, output)?;
            }
            observed.append(latest);
            if matches!(step, Step::End) {
                return Ok((chosen, Some(observed)));
            }
            let going = belief.filter(|_| observed.incident.is_none());
            let next = going
                .map(|belief| choose(self.oracle, belief))
                .transpose()?
                .flatten();
            chosen.extend(next);
            step = next.map_or(Step::End, Step::Call);
        }
        Ok((chosen, None))
    }

    /// Makes those of `calls` that are enabled when their turn comes.
    pub fn follow_enabled(&mut self, calls: &[Call]) -> Result<Followed, Stop> {
        let mut rest = calls.iter().copied();
        self.follow(&mut |oracle, belief| {
            for call in rest.by_ref() {
                if oracle.enables(belief, call)? {
                    return Ok(Some(call));
                }
            }
            Ok(None)
        })
    }

    /// The failure, if there is one, or else why not all of `calls` could be made.
    pub fn follow_all(&mut self, calls: &[Call]) -> Result<Result<Option<Failed>, String>, Stop> {
        let mut rest = calls.iter().copied();
        let followed = self.follow(&mut |oracle, belief| match rest.next() {
            Some(call) => Ok(oracle.enables(belief, call)?.then_some(call)),
            None => Ok(None),
        })?;
        let same = calls
            .iter()
            .zip(&followed.calls)
            .take_while(|(own, made)| own == made);
        let next = same.count() + 1;
        Ok(match followed.failed {
            None if next <= calls.len() => Err(format!("its call {next} is no longer enabled")),
            failed => Ok(failed),
        })
    }

    pub fn capture(&mut self, failed: &Failed) -> Result<Counterexample, Stop> {
        let ending = match failed.cause {
            Cause::Incident(ref incident) => Err(&**incident),
            Cause::Rejected(belief, call, output) => {
                Ok(self.oracle.rejection(belief, call, output)?)
            }
        };
        let Oracle {
            plan,
            calls,
            outputs,
            ..
        } = &*self.oracle;
        let step = |(position, &call): (usize, &Call)| {
            let output = failed.outputs.get(position).map(|&own| outputs.heap(own));
            let heap = with_output(&plan.schema, calls.heap(call), output.as_deref());
            (heap, output.is_some())
        };
        let steps: Vec<_> = failed.calls.iter().enumerate().map(step).collect();
        let all = joined(&plan.schema, calls, &failed.calls);
        Ok(capture_trace(self.name, plan, &all, &steps, ending))
    }
}
