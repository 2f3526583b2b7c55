//! A state of the spec together with one call, in the form that the evaluator reads.

use std::collections::BTreeSet;
use std::sync::Arc;

use alloy_lite::{Atom, AtomValue, Diagnostic, Evaluator, FieldId, Instance, Relation, Universe};
use smallscope_runtime::Heap;

use crate::Error;
use smallscope_plan::{Obligation, Plan, Snapshot};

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
    call: &'a Instance,
    pub before: Instance,
}

/// The constants, and the objects of a call.
pub(super) fn instance(plan: &Plan, heap: &Heap) -> Instance {
    Snapshot::new(plan, heap, &Heap::new(&plan.schema)).into_before()
}

impl<'a> World<'a> {
    pub fn new(plan: &'a Plan, call: &'a Instance, state: &State) -> Self {
        Self {
            plan,
            call,
            before: with_state(call, &call.universe, state),
        }
    }

    pub fn after(&self, state: &State) -> Instance {
        with_state(self.call, &self.before.universe, state)
    }

    pub fn evaluator<'e>(&'e self, after: Option<&'e Instance>) -> Evaluator<'e> {
        let (model, integers) = (&self.plan.model, &self.plan.problem.scope.integers);
        Evaluator::new(model, integers, usize::MAX, &self.before, after)
    }

    /// It is an error if none of `conditions` is plainly false, and one is undefined.
    pub fn satisfies(
        &self,
        later: Option<&State>,
        conditions: &[Obligation],
    ) -> Result<bool, Error> {
        let after = later.map(|state| self.after(state));
        let broken = self
            .plan
            .broken(&mut self.evaluator(after.as_ref()), conditions)?;
        Ok(broken.is_empty())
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
