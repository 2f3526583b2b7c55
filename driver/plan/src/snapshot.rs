//! The two states of one call, in the form that the general evaluator reads.

use std::ops::Range;
use std::sync::Arc;

use alloy_lite::{Atom, AtomValue, Evaluator, FieldId, Instance, Relation, State, Universe};
use smallscope_runtime::Heap;

use super::tuples::{self, Sink, Writer};
use crate::{Error, Obligation, Plan};

/// Its first atoms are the constants, then the objects before the call, then the new ones.
/// The heaps may be of any size, and hold any values.
pub struct Snapshot<'p> {
    plan: &'p Plan,
    before: Instance,
    after: Instance,
    step_limit: Option<u64>,
    /// What [`Plan::wide_values`] gives for the two heaps.
    wide: Vec<(FieldId, u128)>,
}

struct Collector {
    universe: Universe,
    tuples: Vec<(State, Relation, Vec<Atom>)>,
}

impl Sink for Collector {
    type Relation = (State, Relation);

    fn object(&mut self, number: usize) -> Atom {
        Atom::new(number)
    }

    fn int(&mut self, value: i128) -> Atom {
        self.universe.add(AtomValue::Int(value))
    }

    fn string(&mut self, text: &str) -> Atom {
        self.universe.add(AtomValue::Str(text.into()))
    }

    fn insert(&mut self, (state, relation): (State, Relation), tuple: &[Atom]) {
        self.tuples.push((state, relation, tuple.to_vec()));
    }
}

impl<'p> Snapshot<'p> {
    pub fn new(plan: &'p Plan, before: &Heap, after: &Heap) -> Self {
        let heaps = [before, after].into_iter().filter(|_| plan.has_u128());
        let wide = heaps.flat_map(|heap| plan.wide_values(heap)).collect();
        let mut renumbered = Vec::new();
        let objects = after.number_after(before, &mut renumbered);
        let scope = &plan.problem.scope;
        let values = std::iter::repeat_n(AtomValue::Object, plan.layout.constants.len() + objects)
            .chain(scope.integers.values().into_iter().map(AtomValue::Int))
            .chain(scope.strings.iter().cloned().map(AtomValue::Str));
        let mut collector = Collector {
            universe: Universe::default(),
            tuples: Vec::new(),
        };
        values.for_each(|value| _ = collector.universe.add(value));
        for (state, heap) in [(State::Before, before), (State::After, after)] {
            let writer = Writer::new(plan, state, |relation| ((state, relation), true), None);
            writer.write(heap, &renumbered, &mut collector);
        }
        if let Some(field) = plan.layout.by_value {
            let places =
                [State::Before, State::After].map(|state| Some((state, Relation::Field(field))));
            tuples::write_by_value(plan, [before, after], &renumbered, places, &mut collector);
        }
        let universe = Arc::new(collector.universe);
        let mut states = [(); 2].map(|()| Instance::new(Arc::clone(&universe)));
        for (state, relation, tuple) in collector.tuples {
            states[state as usize].insert(relation, tuple);
        }
        let [before, after] = states;
        Self {
            plan,
            before,
            after,
            step_limit: None,
            wide,
        }
    }

    /// Past this many [steps](Evaluator::limit_steps), judging gives an error that [is too costly](Error::is_too_costly).
    #[must_use]
    pub fn limit_steps(self, step_limit: Option<u64>) -> Self {
        Self { step_limit, ..self }
    }

    /// Those of the plan's obligations at `positions` that do not hold.
    pub fn broken(&self, positions: Range<usize>) -> Result<Vec<usize>, Error> {
        let obligations = &self.plan.obligations[positions.clone()];
        let broken = self.broken_among(obligations)?;
        Ok(broken
            .into_iter()
            .map(|offset| positions.start + offset)
            .collect())
    }

    /// The positions of those of `conditions` that do not hold.
    pub(crate) fn broken_among(&self, conditions: &[Obligation]) -> Result<Vec<usize>, Error> {
        (self.plan).refuse_wide(&self.wide, conditions.iter().map(|own| &own.formula))?;
        self.plan.broken(&mut self.evaluator(), conditions)
    }

    pub fn into_before(self) -> Instance {
        self.before
    }

    /// Its `seq/Int` has no end.
    pub fn evaluator(&self) -> Evaluator<'_> {
        let (model, integers) = (&self.plan.model, &self.plan.problem.scope.integers);
        let mut evaluator =
            Evaluator::new(model, integers, usize::MAX, &self.before, Some(&self.after));
        evaluator.limit_steps(self.step_limit);
        evaluator
    }
}
