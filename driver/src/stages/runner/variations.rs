//! Running an input again: at the other `Element` types, and with each callback panicking.

use std::ops::ControlFlow;

use smallscope_plan::Error;
use smallscope_runtime::Heap;

use super::Trial;
use crate::subject::{Execution, Incident, Variation};

/// How a variation failed: by an incident, or by breaking these obligations.
type Failure = (Variation, Option<Incident>, Vec<usize>);

impl Trial<'_> {
    /// For an input whose plain run has just passed. A failure leaves its own state after.
    pub(super) fn first_failing_variation(
        &mut self,
        before: &Heap,
    ) -> Result<Option<Failure>, Error> {
        let mut failure = None;
        'elements: for element in 0..=self.runner.subject.elements.len() {
            if element > 0 {
                match self.run_variation(
                    Variation {
                        element,
                        injection: None,
                    },
                    before,
                )? {
                    ControlFlow::Continue(true) => {}
                    ControlFlow::Continue(false) => continue,
                    ControlFlow::Break(own) => {
                        failure = Some(own);
                        break;
                    }
                }
            }
            let calls = self
                .caller
                .probed(element)
                .map(|own| own.calls)
                .unwrap_or_default();
            for injection in calls.injections(self.runner.most_injections).map(Some) {
                failure = self
                    .run_variation(Variation { element, injection }, before)?
                    .break_value();
                if failure.is_some() {
                    break 'elements;
                }
            }
        }
        self.beacon.begin_step(0);
        if failure.is_some() {
            std::mem::swap(&mut self.after, &mut self.varied);
        }
        Ok(failure)
    }

    /// Unless it fails, says whether the heap was an input.
    fn run_variation(
        &mut self,
        variation: Variation,
        before: &Heap,
    ) -> Result<ControlFlow<Failure, bool>, Error> {
        self.beacon.begin_step(variation.step());
        let execution = self.caller.vary(variation, before, &mut self.varied);
        self.beacon.enter(None);
        let is_judged = self
            .caller
            .probed(variation.element)
            .is_none_or(|own| own.is_judged);
        Ok(match (execution, &mut self.judge) {
            (Execution::Failed(incident), _) => {
                ControlFlow::Break((variation, Some(*incident), Vec::new()))
            }
            (Execution::Returned, Some(judge)) if is_judged => {
                match judge.broken(before, &self.varied)? {
                    [] => ControlFlow::Continue(true),
                    broken => ControlFlow::Break((variation, None, broken.to_vec())),
                }
            }
            (other, _) => ControlFlow::Continue(matches!(other, Execution::Returned)),
        })
    }
}
