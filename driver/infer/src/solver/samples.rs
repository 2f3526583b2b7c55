//! Judging the samples themselves: by the spec, and by what is about to be proposed.

use alloy_lite::words::count;
use smallscope_plan::Error;

use super::{Demand, Entry, Posed, Session};
use crate::{Phase, Quoted, Stop};

impl Session<'_> {
    /// Returns the spec's conjuncts that a sample breaks, each with the smallest such sample.
    pub(super) fn compare_with_samples(
        &mut self,
        posed: &Posed,
        demands: &[Demand],
        entries: &[Entry],
    ) -> Result<Vec<Quoted>, Stop> {
        // These were fitted to numbers, and have not been evaluated as formulas.
        let fitted = entries
            .iter()
            .zip(&posed.formulas)
            .filter(|(entry, _)| entry.is_shown() && entry.candidate.is_fitted);
        let fitted = Vec::from_iter(fitted);
        let is_a_call = self.point.of_type.is_none();
        let mut first_to_break = vec![None; demands.len()];
        let mut outside = Vec::new();
        for sample in self
            .point
            .samples()
            .filter(|_| fitted.len() + demands.len() > 0)
        {
            Stop::if_raised(&self.options.interrupt)?;
            posed.inquiry.evaluate(&sample.states, |evaluator| {
                let mut holds = |formula| {
                    let truth = evaluator.formula(formula);
                    truth
                        .map_err(|diagnostic| Error::at(diagnostic, &posed.inquiry.model().sources))
                };
                for (entry, formula) in &fitted {
                    if !holds(formula)? {
                        let (text, origin) =
                            (self.point.plain(&entry.candidate.formula), &sample.origin);
                        let fault = format!("`{text}` was fitted to {origin}, but is false there");
                        return Err(Error::new(format!("{fault}; this is a bug in smallscope")));
                    }
                }
                for (demand, first) in demands.iter().zip(&mut first_to_break) {
                    match holds(demand.formula)? {
                        true => {}
                        false if is_a_call && !demand.is_after => {
                            outside.push(&sample.origin);
                            break;
                        }
                        false => _ = first.get_or_insert(sample.origin.as_str()),
                    }
                }
                Ok(())
            })?;
        }
        if let (Some(first), Phase::Input) = (outside.first(), self.phase) {
            let (calls, name) = (
                count(outside.len() as u64, "recorded call"),
                &self.point.name,
            );
            self.notes.push(format!(
                "the spec's conditions rule out {calls} of `{name}`, such as {first}"
            ));
        }
        let broken = demands
            .iter()
            .zip(first_to_break)
            .filter(|(demand, first)| demand.is_own && first.is_some());
        Ok(broken
            .map(|(demand, first)| demand.quoted(posed, first))
            .collect())
    }
}
