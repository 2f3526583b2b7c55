//! Judging an input that no search produced.

use alloy_lite::{Formula, Relation};
use smallscope_runtime::{Heap, Representation};

use super::ownership::{FACTS_FILE, OF_THE_SCOPE};
use super::{Obligation, Plan, excerpt};
use crate::Error;
use crate::Snapshot;

impl Plan {
    /// Why `heap` is no input at any scope, if it is none. It must fit the schema.
    pub fn objection(&self, heap: &Heap) -> Result<Option<String>, Error> {
        let snapshot = Snapshot::new(self, heap, &heap.unchanged());
        let (mut evaluator, sources) = (snapshot.evaluator(), &self.model.sources);
        let mut conditions: Vec<_> = self
            .conditions()
            .map(|formula| (self.reason(formula), formula))
            .collect();
        conditions.sort_by_key(|(reason, _)| reason.is_none());
        for (reason, formula) in conditions {
            // The types' rules give each parameter objects of its own.
            let is_aliased = matches!(heap.representation(), Representation::Aliased(..));
            if reason.is_some_and(|reason| is_aliased || OF_THE_SCOPE.contains(&reason))
                || evaluator
                    .formula(formula)
                    .map_err(|diagnostic| Error::at(diagnostic, sources))?
            {
                continue;
            }
            let (text, place) = (
                excerpt(sources, formula.span()),
                sources.location(formula.span()),
            );
            return Ok(Some(match reason {
                Some(reason) => {
                    format!("the types have changed: it breaks their rule \"{reason}\"")
                }
                None => format!("it no longer meets the precondition `{text}` ({place})"),
            }));
        }
        Ok(None)
    }

    /// Whether Rust's rules of ownership allow `heap`, whatever the spec and the scope say.
    pub fn fits_the_types(&self, heap: &Heap) -> Result<bool, Error> {
        let snapshot = Snapshot::new(self, heap, &Heap::new(&self.schema));
        let mut evaluator = snapshot.evaluator();
        let is_rule = |formula: &&Formula| {
            (self.reason(formula)).is_some_and(|reason| !OF_THE_SCOPE.contains(&reason))
        };
        let mut verdicts = (self.conditions().filter(is_rule)).map(|rule| evaluator.formula(rule));
        let verdict = verdicts.find(|verdict| *verdict != Ok(true));
        (verdict.unwrap_or(Ok(true)))
            .map_err(|diagnostic| Error::at(diagnostic, &self.model.sources))
    }

    fn conditions(&self) -> impl Iterator<Item = &Formula> {
        let facts = self.problem.model.facts.iter().map(|fact| &fact.formula);
        facts.chain(&self.problem.goals)
    }

    /// The comment on a fact that the Rust types or the scope gave.
    fn reason(&self, formula: &Formula) -> Option<&str> {
        let span = formula.span();
        let file =
            Some(self.model.sources.file(span.file)).filter(|file| file.name == FACTS_FILE)?;
        let rest_of_line = file.text[span.end as usize..].lines().next()?;
        Some(rest_of_line.rsplit_once("-- ")?.1)
    }

    /// The number of objects and items in an input, as the search counts them.
    pub fn size_of(&self, heap: &Heap) -> usize {
        let is_measured = |relation| self.problem.measure.contains(&relation);
        let size = |object| {
            let sig = heap.sig(object);
            let fields = self.schema.sig(sig).fields.iter().enumerate();
            let measured = fields
                .filter(|&(index, _)| is_measured(Relation::Field(self.layout.field(sig, index))));
            let items = measured.map(|(index, field)| {
                heap.items(object, index).len() / (1 + field.shape.key().iter().len())
            });
            let own = [sig, self.schema.top_level(sig)]
                .into_iter()
                .any(|sig| is_measured(Relation::Sig(self.layout.sig(sig))));
            usize::from(own) + items.sum::<usize>()
        };
        heap.objects().map(size).sum()
    }

    /// A plan that demands of the state before what this one assumes of it, with or without the facts.
    pub fn demanding_its_precondition(mut self, with_facts: bool) -> Self {
        let facts = if with_facts {
            0
        } else {
            self.problem.model.facts.len()
        };
        let demand = |formula: &Formula| Obligation {
            name: String::new(),
            formula: formula.clone(),
            is_fact: false,
        };
        self.obligations = self.conditions().skip(facts).map(demand).collect();
        self
    }
}
