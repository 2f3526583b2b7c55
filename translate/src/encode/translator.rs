//! The state of a translation: what variables are bound to, and what is already translated.

use std::rc::Rc;

use alloy_lite::{Atom, AtomValue, Child, Relation, Span, TermId, Universe, VarId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::formula::Context;
use super::matrix::{ATOM_CAPACITY, Key, Matrix};
use super::number::Number;
use super::{Variables, Witness};
use crate::bounds::Bounds;
use crate::circuit::{Circuit, Gate};
use crate::error::{Error, Result};
use crate::limits::MAX_GATES;
use crate::{Interrupt, Problem};

/// So many steps take as long as a gate and its clauses.
const STEPS_PER_GATE: usize = 8;
/// A step is the handling of one tuple. Visiting a term takes this many.
pub const STEPS_PER_TERM: usize = 3;

#[derive(Clone)]
pub struct Binding {
    /// Equal for equal values.
    pub id: u32,
    pub value: Rc<Matrix>,
    /// How many values the variable's quantifier runs through.
    pub alternatives: usize,
}

/// A term with the values of its free variables.
pub type Instantiation = (TermId, SmallVec<[u32; 4]>);

#[derive(Default)]
pub struct Cache {
    pub formulas: FxHashMap<(Instantiation, Context), Gate>,
    pub exprs: FxHashMap<Instantiation, Rc<Matrix>>,
    pub ints: FxHashMap<Instantiation, Number>,
    pub closures: FxHashMap<Rc<Matrix>, Rc<Matrix>>,
    pub binding_ids: FxHashMap<Rc<Matrix>, u32>,
    /// By arity and tuple.
    pub tuple_bindings: FxHashMap<(usize, Key), Binding>,
}

pub struct Translator<'a> {
    pub problem: &'a Problem,
    pub bounds: &'a Bounds,
    pub circuit: Circuit,
    /// The bounds' universe, and after it each computed integer that lies outside `Int`.
    pub universe: Universe,
    pub relations: FxHashMap<Relation, Rc<Matrix>>,
    pub univ: Rc<Matrix>,
    /// Innermost last.
    pub bindings: Vec<(VarId, Binding)>,
    pub witnesses: Vec<Witness>,
    pub cache: Cache,
    /// The terms and tuples handled so far. Many of them make no gate.
    pub steps: usize,
    /// A limit on [`Self::cost`].
    pub max_cost: usize,
    /// The terms with more than one parent.
    shared: FxHashSet<TermId>,
    interrupt: &'a Interrupt,
}

impl<'a> Translator<'a> {
    pub fn new(
        problem: &'a Problem,
        bounds: &'a Bounds,
        circuit: Circuit,
        variables: &Variables,
        interrupt: &'a Interrupt,
    ) -> Self {
        let matrix = |relation: Relation| {
            let entries = bounds.table.ids(relation).map(|id| {
                (
                    Key::of(&bounds.table.tuple(id).atoms),
                    variables.tuples[id.index()],
                )
            });
            let is_functional = match relation {
                Relation::Sig(_) => false,
                Relation::Field(field) => problem.model.field(field).is_functional(),
                Relation::Order(_) => true,
            };
            (
                relation,
                Rc::new(
                    Matrix::new(problem.model.arity(relation), entries)
                        .functional_if(is_functional),
                ),
            )
        };
        let exists = |atom: Atom| {
            (
                Key::of(&[atom]),
                variables
                    .exists
                    .get(atom.index())
                    .copied()
                    .unwrap_or(Gate::TRUE),
            )
        };
        Self {
            problem,
            bounds,
            circuit,
            universe: Universe::clone(&bounds.universe),
            relations: bounds.table.blocks.keys().copied().map(matrix).collect(),
            univ: Rc::new(Matrix::new(1, bounds.universe.atoms().map(exists))),
            bindings: Vec::new(),
            witnesses: Vec::new(),
            cache: Cache::default(),
            steps: 0,
            max_cost: usize::MAX,
            shared: shared_terms(problem),
            interrupt,
        }
    }

    pub fn binding(&self, var: VarId) -> Option<&Binding> {
        self.bindings
            .iter()
            .rev()
            .find(|(bound, _)| *bound == var)
            .map(|(_, binding)| binding)
    }

    /// The key to cache a term under, if it can come up again with the same values.
    pub fn instantiation(&self, term: Child<'_>) -> Option<Instantiation> {
        let (id, free_vars) = (term.id(), term.free_vars());
        let may_recur = free_vars.len() < self.bindings.len() || self.shared.contains(&id);
        if !may_recur || !free_vars.is_empty() && term.depth() == 1 {
            return None;
        }
        let mut values = SmallVec::new();
        for &var in free_vars {
            values.push(self.binding(var)?.id);
        }
        Some((id, values))
    }

    /// The work so far, counted in gates.
    pub fn cost(&self) -> usize {
        self.circuit.size() + self.steps / STEPS_PER_GATE
    }

    /// The size that the circuit may reach.
    pub fn max_gates(&self) -> usize {
        MAX_GATES.min(self.max_cost.saturating_sub(self.steps / STEPS_PER_GATE))
    }

    /// Fails unless the work may go on, and the circuit has room for about `gates` more.
    pub fn reserve(&self, gates: usize, span: Span) -> Result<()> {
        self.interrupt.check()?;
        if self.circuit.size().saturating_add(gates) > self.max_gates() {
            return Err(Error::too_large(MAX_GATES, "gates", span));
        }
        Ok(())
    }

    pub fn literal_key(&mut self, value: AtomValue, span: Span) -> Result<Key> {
        let atom = self.universe.add(value);
        if atom.index() >= ATOM_CAPACITY {
            return Err(Error::too_large(ATOM_CAPACITY, "different integers", span));
        }
        Ok(Key::of(&[atom]))
    }
}

fn shared_terms(problem: &Problem) -> FxHashSet<TermId> {
    let (mut seen, mut shared) = (FxHashSet::default(), FxHashSet::default());
    let mut pending: Vec<Child<'_>> = problem
        .conjuncts()
        .into_iter()
        .map(Child::Formula)
        .collect();
    while let Some(term) = pending.pop() {
        if seen.insert(term.id()) {
            term.for_each_child(&mut |child| pending.push(child));
        } else {
            shared.insert(term.id());
        }
    }
    shared
}

pub fn needs_two_states(span: Span) -> Error {
    let help = "a prime or `after` belongs in the postcondition of a method; commands over traces are not supported";
    Error::refused(
        "a prime or `after` needs a later state, and there is none here",
        span,
        "this reads another state",
        help,
    )
}
