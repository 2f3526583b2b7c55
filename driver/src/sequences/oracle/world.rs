//! A state of the spec together with one call, in the form that the evaluator reads.

use std::collections::BTreeSet;
use std::sync::Arc;

use alloy_lite::{
    Atom, AtomValue, Diagnostic, Evaluator, FieldId, Formula, Instance, Integers, Relation,
    Universe,
};
use smallscope_runtime::Heap;

use crate::Error;
use smallscope_plan::Snapshot;
use smallscope_plan::{Plan, Ranging};

/// The tuples of the state's fields.
pub(super) type State = BTreeSet<(FieldId, Vec<Item>)>;

/// An atom that outlasts a call.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Item {
    /// One of the layout's constants, which are the first atoms of every world.
    Constant(Atom),
    Literal(AtomValue),
}

pub(super) struct World<'a> {
    pub plan: &'a Plan,
    ranging: &'a Ranging,
    call: &'a Instance,
    pub before: Instance,
    /// It leaves room to add all that the state and the call hold to any sequence, or to double it.
    pub max_seq: usize,
}

/// The constants, and the objects of a call.
pub(super) fn instance(plan: &Plan, heap: &Heap) -> Instance {
    Snapshot::new(plan, heap, &Heap::new(&plan.schema)).into_before()
}

impl<'a> World<'a> {
    pub fn new(plan: &'a Plan, ranging: &'a Ranging, call: &'a Instance, state: &State) -> Self {
        let mut before = with_state(call, &call.universe, state);
        let is_seq =
            |relation| matches!(relation, Relation::Field(field) if plan.model.field(field).is_seq);
        let sequences = before.relations().filter(|&(relation, _)| is_seq(relation));
        let items: usize = sequences.map(|(_, tuples)| tuples.len()).sum();
        let mut max_seq = plan.problem.scope.max_seq.max(1) + items;
        if plan.lengthens {
            max_seq = max_seq.max(2 * longest_sequence(plan, &before) + 1);
        }
        for index in 0..max_seq {
            atom(&mut before.universe, &AtomValue::Int(index as i128));
        }
        Self {
            plan,
            ranging,
            call,
            before,
            max_seq,
        }
    }

    pub fn after(&self, state: &State) -> Instance {
        with_state(self.call, &self.before.universe, state)
    }

    /// Its `Int` also has the integers that the spec looks for in these states.
    pub fn evaluator<'e>(&'e self, after: Option<&'e Instance>) -> Evaluator<'e> {
        let (model, integers) = (&self.plan.model, &self.plan.problem.scope.integers);
        let with = |added: &[i128]| {
            let values = [&integers.values(), added].concat();
            Evaluator::new(
                model,
                &Integers::Exact { values },
                self.max_seq,
                &self.before,
                after,
            )
        };
        let held = after.unwrap_or(&self.before).universe.ints();
        with(&self.ranging.reached(held.map(|(value, _)| value), with))
    }

    pub fn satisfies(&self, later: Option<&State>, formulas: &[Formula]) -> Result<bool, Error> {
        let after = later.map(|state| self.after(state));
        let mut evaluator = self.evaluator(after.as_ref());
        for formula in formulas {
            if !evaluator.formula(formula).map_err(|why| self.error(why))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` for an object of the call. `universe` extends this world's.
    pub fn item(&self, universe: &Universe, atom: Atom) -> Option<Item> {
        match universe.value(atom) {
            AtomValue::Object => {
                (atom.index() < self.plan.layout.constants.len()).then_some(Item::Constant(atom))
            }
            literal => Some(Item::Literal(literal.clone())),
        }
    }

    pub fn error(&self, diagnostic: Diagnostic) -> Error {
        Error::at(diagnostic, &self.plan.model.sources)
    }
}

fn longest_sequence(plan: &Plan, instance: &Instance) -> usize {
    let fields = plan.model.field_ids();
    let sequences = fields.filter(|&field| plan.model.field(field).is_seq);
    let tuples = sequences.flat_map(|field| instance.tuples(Relation::Field(field)));
    let length = |tuple: &Vec<Atom>| match *instance.universe.value(tuple[1]) {
        AtomValue::Int(index) => index as usize + 1,
        _ => 0,
    };
    tuples.map(length).max().unwrap_or(0)
}

fn with_state(call: &Instance, universe: &Arc<Universe>, state: &State) -> Instance {
    let mut instance = call.clone();
    instance.universe = Arc::clone(universe);
    for (field, items) in state {
        let atoms = items.iter().map(|item| match item {
            Item::Constant(atom) => *atom,
            Item::Literal(value) => atom(&mut instance.universe, value),
        });
        let tuple = atoms.collect();
        instance.insert(Relation::Field(*field), tuple);
    }
    instance
}

fn atom(universe: &mut Arc<Universe>, literal: &AtomValue) -> Atom {
    let known = universe.find(literal);
    known.unwrap_or_else(|| Arc::make_mut(universe).add(literal.clone()))
}
