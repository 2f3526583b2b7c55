//! The two states of one call, in the form that the general evaluator reads.

use std::ops::Range;
use std::sync::Arc;

use alloy_lite::{
    Atom, AtomValue, Diagnostic, Evaluator, Instance, Integers, Relation, State, Universe,
};
use smallscope_runtime::Heap;

use super::tuples::{self, Sink, Writer};
use crate::Error;
use crate::Plan;
use crate::settings::MAX_VALUES;

/// Its first atoms are the constants, then the objects before the call, then the new ones.
pub struct Snapshot<'p> {
    plan: &'p Plan,
    before: Instance,
    after: Instance,
    max_seq: usize,
    /// Why `Int` lacks integers that the conditions need, if it does.
    refusal: Option<Diagnostic>,
}

struct Collector {
    universe: Universe,
    tuples: Vec<(Relation, Vec<Atom>)>,
}

impl Sink for Collector {
    type Relation = Relation;

    fn object(&mut self, number: usize) -> Atom {
        Atom::new(number)
    }

    fn int(&mut self, value: i128) -> Atom {
        self.universe.add(AtomValue::Int(value))
    }

    fn string(&mut self, text: &str) -> Atom {
        self.universe.add(AtomValue::Str(text.into()))
    }

    fn insert(&mut self, relation: Relation, tuple: &[Atom]) {
        self.tuples.push((relation, tuple.to_vec()));
    }
}

impl<'p> Snapshot<'p> {
    pub fn new(plan: &'p Plan, before: &Heap, after: &Heap) -> Self {
        let mut renumbered = Vec::new();
        let objects = after.number_after(before, &mut renumbered);
        let scope = &plan.problem.scope;
        let spare_index = spare_index(plan, before, after);
        let indices = spare_index.into_iter().flat_map(|last| 0..=last as i128);
        let values = std::iter::repeat_n(AtomValue::Object, plan.layout.constants.len() + objects)
            .chain(scope.integers.values().into_iter().map(AtomValue::Int))
            .chain(indices.map(AtomValue::Int))
            .chain(scope.strings.iter().cloned().map(AtomValue::Str));
        let mut collector = Collector {
            universe: Universe::default(),
            tuples: Vec::new(),
        };
        values.for_each(|value| _ = collector.universe.add(value));
        let (mut is_beyond, of_scope) = (plan.is_unbounded, collector.universe.ints().count());
        let states = [(State::Before, before), (State::After, after)].map(|(state, heap)| {
            Writer::new(plan, state, |relation| (relation, true), None).write(
                heap,
                &renumbered,
                &mut collector,
            );
            is_beyond |= state == State::Before && collector.universe.ints().count() > of_scope;
            std::mem::take(&mut collector.tuples)
        });
        let max_seq = Self::max_seq(plan, before, after);
        let universe = Arc::new(collector.universe);
        let [before, after] = states.map(|tuples| {
            let mut instance = Instance::new(Arc::clone(&universe));
            for (relation, tuple) in tuples {
                instance.insert(relation, tuple);
            }
            instance
        });
        let mut snapshot = Self {
            plan,
            before,
            after,
            max_seq,
            refusal: None,
        };
        let held = universe.ints().map(|(value, _)| value);
        let evaluator = |values| snapshot.evaluator_with(&Integers::Exact { values });
        match plan.ranging.additions(held, is_beyond, evaluator) {
            Ok(values) => snapshot.add_ints(values),
            Err(refusal) => snapshot.refusal = Some(refusal),
        }
        snapshot
    }

    fn add_ints(&mut self, values: Vec<i128>) {
        if values.is_empty() {
            return;
        }
        let mut universe = Universe::clone(&self.before.universe);
        (values.into_iter()).for_each(|value| _ = universe.add(AtomValue::Int(value)));
        self.before.universe = Arc::new(universe);
        self.after.universe = Arc::clone(&self.before.universe);
    }

    /// The number of indices in `seq/Int`.
    fn max_seq(plan: &Plan, before: &Heap, after: &Heap) -> usize {
        let with_spare = spare_index(plan, before, after).map_or(0, |last| last + 1);
        tuples::max_seq(plan, after).max(with_spare)
    }

    /// The least scope that has every index, and each integer from 0 up that a condition needs.
    pub fn covering_scope(&self) -> usize {
        let greatest = self.before.universe.ints().map(|(value, _)| value).last();
        let needed = greatest.filter(|_| self.plan.ranging.needs_all.is_some());
        let needed = needed.map_or(0, |value| value.clamp(0, MAX_VALUES as i128) as usize + 1);
        needed.max(self.max_seq).min(MAX_VALUES)
    }

    /// Those of the plan's obligations at `positions` that do not hold.
    pub fn broken(&self, positions: Range<usize>) -> Result<Vec<usize>, Error> {
        if let Some(refusal) = &self.refusal {
            return Err(Error::at(refusal.clone(), &self.plan.model.sources));
        }
        let (mut evaluator, mut broken) = (self.evaluator(), Vec::new());
        for position in positions {
            let holds = evaluator.formula(&self.plan.obligations[position].formula);
            if !holds.map_err(|diagnostic| Error::at(diagnostic, &self.plan.model.sources))? {
                broken.push(position);
            }
        }
        Ok(broken)
    }

    pub fn into_before(self) -> Instance {
        self.before
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        self.evaluator_with(&self.plan.problem.scope.integers)
    }

    fn evaluator_with(&self, integers: &Integers) -> Evaluator<'_> {
        Evaluator::new(
            &self.plan.model,
            integers,
            self.max_seq,
            &self.before,
            Some(&self.after),
        )
    }
}

/// For an input beyond the scope, an index past every sequence. Without one, `add[s, e]` would be
/// `s`, and so would pass a call that adds nothing. If a condition lengthens a sequence, there is
/// room for two of the input's.
fn spare_index(plan: &Plan, before: &Heap, after: &Heap) -> Option<usize> {
    let longest = tuples::longest_sequence(plan, before);
    let room = if plan.lengthens { 2 * longest } else { longest };
    (plan.is_unbounded || longest > plan.problem.scope.max_seq)
        .then(|| room.max(tuples::longest_sequence(plan, after)))
}
