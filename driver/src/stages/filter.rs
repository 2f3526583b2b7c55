//! Leaving inputs out: those of a smaller scope, and those that are known to fail.

use smallscope_runtime::{Heap, Schema};

use super::bounds::Bounds;

use crate::Error;
use crate::heaps::is_same_input;
use crate::judge::Judge;
use alloy_lite::words::count;
use smallscope_plan::Plan;
use smallscope_report::Kept;

pub(crate) struct Filter {
    schema: Schema,
    /// It demands all that its scope asks of an input, bounds aside.
    earlier: Option<Plan>,
    /// Each demands one predicate.
    known: Vec<(String, Plan)>,
    saved: Vec<Heap>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Run,
    /// The smaller scope had it.
    Earlier,
    Known,
}

impl Filter {
    /// Each of `known` assumes only its predicate. `None` if nothing is left out.
    pub fn new(
        plan: &Plan,
        earlier: Option<Plan>,
        known: Vec<(String, Plan)>,
        saved: Vec<Heap>,
    ) -> Option<Self> {
        let in_scope = |(name, mut own): (String, Plan)| {
            own.problem.scope = plan.problem.scope.clone();
            (name, own.demanding_its_precondition(false))
        };
        (earlier.is_some() || !known.is_empty() || !saved.is_empty()).then(|| Self {
            schema: plan.schema.clone(),
            earlier: earlier.map(|own| own.demanding_its_precondition(true)),
            known: known.into_iter().map(in_scope).collect(),
            saved,
        })
    }

    pub fn description(&self) -> Kept {
        let predicates = self.known.iter().map(|(name, _)| format!("`{name}`"));
        let saved = (!self.saved.is_empty()).then(|| count(self.saved.len() as u64, "saved input"));
        Kept {
            known: predicates.chain(saved).collect(),
            from_scope: self.earlier.as_ref().map(|plan| plan.scope),
            ..Kept::default()
        }
    }
}

/// One for each worker.
pub(super) struct Filtering<'p> {
    filter: &'p Filter,
    earlier: Option<(Bounds<'p>, Judge<'p>)>,
    known: Vec<Judge<'p>>,
    /// It stands for the state after, which no precondition reads.
    empty: Heap,
}

impl<'p> Filtering<'p> {
    pub fn new(filter: &'p Filter) -> Self {
        Self {
            filter,
            earlier: (filter.earlier.as_ref()).map(|plan| (Bounds::new(plan), Judge::new(plan))),
            known: filter
                .known
                .iter()
                .map(|(_, plan)| Judge::new(plan))
                .collect(),
            empty: Heap::new(&filter.schema),
        }
    }

    pub fn verdict(&mut self, input: &Heap) -> Result<Verdict, Error> {
        // Fitting the bounds is not enough: a precondition that reads `Int` changes with the scope.
        if let Some((bounds, judge)) = &mut self.earlier
            && bounds.admit(input)
            && judge.broken(input, &self.empty)?.is_empty()
        {
            return Ok(Verdict::Earlier);
        }
        for judge in &mut self.known {
            if judge.broken(input, &self.empty)?.is_empty() {
                return Ok(Verdict::Known);
            }
        }
        let is_saved = (self.filter.saved.iter())
            .any(|saved| is_same_input(&self.filter.schema, saved, input));
        Ok(if is_saved {
            Verdict::Known
        } else {
            Verdict::Run
        })
    }
}
