//! Looking for inputs whose outputs lie beyond what the solver considers.

use alloy_lite::{AtomValue, Relation};
use smallscope_translate::Claim;

use super::refute::Refuter;
use super::{Posed, Session, Trouble};
use crate::Judgement;

impl Session<'_> {
    /// On an input that has no output within the bounds, every candidate seems correct. The largest
    /// inputs are the likeliest to have none.
    pub(super) fn look_for_gaps(
        &mut self,
        refuter: &mut Refuter,
        pre: &[Claim],
        posed: &Posed,
        judgement: &Judgement,
    ) -> Result<(), Trouble> {
        let (Some(outputs), oracle) = (&judgement.outputs, &mut *refuter.oracle) else {
            return Ok(());
        };
        let (mut probes, mut size) = (Vec::new(), 0);
        while let Some(example) = oracle.find(&[pre, &[oracle.size_at_least(size)]].concat())? {
            size = oracle.size_of(&example) + 1;
            probes = vec![example];
        }
        let mut extreme = [pre, &[oracle.size_at_least(size.saturating_sub(1))]].concat();
        for domain in &posed.inquiry.problem().domains {
            let field = posed.inquiry.model().field(domain.field);
            let Some(greatest @ AtomValue::Int(_)) = domain
                .values
                .last()
                .filter(|_| domain.column == field.columns.len())
            else {
                continue;
            };
            let lesser = oracle.tuples().filter(|(tuple, _)| {
                tuple.relation == Relation::Field(domain.field)
                    && oracle.universe().value(tuple.atoms[domain.column]) != greatest
            });
            let wanted = Vec::from_iter(
                extreme
                    .iter()
                    .copied()
                    .chain(lesser.map(|(_, claim)| !claim)),
            );
            if let Some(example) = oracle.find(&wanted)? {
                extreme = wanted;
                probes.truncate(1);
                probes.push(example);
            }
        }
        for probe in &probes {
            if !refuter.has_output(probe)? {
                let (predicate, name) = (self.predicate, &self.point.name);
                let input =
                    posed
                        .inquiry
                        .input(name, refuter.oracle.universe(), &refuter.tuples(probe));
                let input = input.map_err(Trouble::Failed)?.input_lines().join("\n  ");
                if refuter.find(&[])?.is_none() {
                    let message = format!(
                        "on no input of `{name}` does the spec allow an output with {outputs}"
                    );
                    return Err(Trouble::Failed(smallscope_plan::Error::new(message)));
                }
                self.notes.push(format!(
                    "the verdicts of {predicate} leave out inputs on which the spec allows no output with {outputs}. If it allows a larger one, record the call on such an input:\n  {input}"
                ));
                break;
            }
        }
        Ok(())
    }
}
