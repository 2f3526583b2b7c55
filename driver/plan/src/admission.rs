//! Judging an input that no search produced.

use alloy_lite::{Formula, Relation};
use smallscope_runtime::{Heap, Representation};

use super::ownership::{FACTS_FILE, OF_THE_SCOPE};
use super::{Mode, Obligation, Plan, excerpt};
use crate::Error;
use crate::Snapshot;

impl Plan {
    /// Whether `heap` meets the precondition, the facts and the rules of its types, whatever its size
    /// and values. It must fit the schema.
    pub fn admits(&self, heap: &Heap, step_limit: Option<u64>) -> Result<bool, Error> {
        Ok(self.first_unmet(heap, step_limit)?.is_none())
    }

    /// Why the plan does not [admit](Self::admits) `heap`, if it does not.
    pub fn objection(&self, heap: &Heap) -> Result<Option<String>, Error> {
        let sources = &self.model.sources;
        let objection = |formula: Formula| match self.reason(&formula) {
            Some(reason) => format!("the types have changed: it breaks their rule \"{reason}\""),
            None => {
                let (text, place) = (
                    excerpt(sources, formula.span()),
                    sources.location(formula.span()),
                );
                format!("it no longer meets the precondition `{text}` ({place})")
            }
        };
        Ok(self.first_unmet(heap, None)?.map(objection))
    }

    fn first_unmet(&self, heap: &Heap, step_limit: Option<u64>) -> Result<Option<Formula>, Error> {
        let snapshot = Snapshot::new(self, heap, &Heap::new(&self.schema)).limit_steps(step_limit);
        let mut conditions = self.conditions();
        // The types' rules give each parameter objects of its own.
        let is_aliased = matches!(heap.representation(), Representation::Aliased(..));
        let is_lifted = |reason| is_aliased || OF_THE_SCOPE.contains(&reason);
        conditions.retain(|own| !self.reason(&own.formula).is_some_and(is_lifted));
        conditions.sort_by_key(|own| self.reason(&own.formula).is_none());
        let broken = snapshot.broken_among(&conditions)?;
        Ok(broken
            .first()
            .map(|&position| conditions[position].formula.clone()))
    }

    /// Whether Rust's rules of ownership allow `heap`, whatever the spec and the scope say.
    pub fn fits_the_types(&self, heap: &Heap) -> Result<bool, Error> {
        let snapshot = Snapshot::new(self, heap, &Heap::new(&self.schema));
        let mut rules = self.conditions();
        rules.retain(|own| {
            self.reason(&own.formula)
                .is_some_and(|reason| !OF_THE_SCOPE.contains(&reason))
        });
        Ok(self.broken(&mut snapshot.evaluator(), &rules)?.is_empty())
    }

    /// What an input must meet, in the forms that the evaluator reads.
    fn conditions(&self) -> Vec<Obligation> {
        let assumed = self.assumptions.iter().filter(|_| self.mode == Mode::Call);
        let is_assumed = |span| {
            assumed
                .clone()
                .any(|own| own.is_fact && own.formula.span() == span)
        };
        let facts = self
            .problem
            .model
            .facts
            .iter()
            .filter(|fact| !is_assumed(fact.formula.span()));
        let facts = facts.map(|fact| Obligation::of_fact(&fact.name, fact.formula.clone()));
        facts.chain(assumed.clone().cloned()).collect()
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
        self.obligations = self.conditions();
        self.obligations.retain(|own| with_facts || !own.is_fact);
        self
    }
}
