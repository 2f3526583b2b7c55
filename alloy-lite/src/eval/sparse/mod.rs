//! The general evaluator: any term, on instances of any size.

mod bindings;
mod cache;
mod cost;
mod cycles;
mod explain;
mod expr;
mod formula;
mod int;
mod narrow;
mod rel;
mod wide;

pub use explain::{Explanation, Operand, Value};

use rustc_hash::FxHashMap;

use crate::{
    Atom, AtomValue, Diagnostic, Expr, Formula, Instance, IntExpr, Integers, Model, State,
    TupleSet, Universe, VarId,
};
use bindings::Bindings;
use cache::Cache;
use cost::Cost;
use narrow::Narrowing;
use rel::Rel;

/// The error is boxed to keep the frames of the recursion small.
type Outcome<T> = Result<T, Box<Diagnostic>>;

/// Evaluates terms on one state, or on the two states around a call.
pub struct Evaluator<'a> {
    model: &'a Model,
    integers: Integers,
    max_seq: usize,
    before: &'a Instance,
    after: Option<&'a Instance>,
    /// The state that the term at hand is read in.
    state: State,
    /// The instances' atoms, then those that were computed.
    universe: Universe,
    ints: Rel,
    strings: Rel,
    relations: FxHashMap<(State, crate::Relation), Rel>,
    univs: [Rel; 2],
    bindings: Bindings,
    cache: Cache,
    narrowing: Narrowing,
    cost: Cost,
}

impl<'a> Evaluator<'a> {
    /// The two states share a universe, or one's extends the other's. `Int` is the integers of
    /// that universe with those of `integers`. With no state after, a prime changes nothing.
    pub fn new(
        model: &'a Model,
        integers: &Integers,
        max_seq: usize,
        before: &'a Instance,
        after: Option<&'a Instance>,
    ) -> Self {
        let larger = after.filter(|after| after.universe.len() > before.universe.len());
        let mut universe = Universe::clone(&larger.unwrap_or(before).universe);
        for value in integers.values() {
            universe.add(AtomValue::Int(value));
        }
        let ints = Rel::new(1, universe.ints().map(|(_, atom)| atom).collect());
        let strings = Rel::new(1, universe.strings().map(|(_, atom)| atom).collect());
        let literals = ints.union(&strings);
        let univs = [before, after.unwrap_or(before)].map(|state| objects(model, state));
        Self {
            model,
            integers: integers.clone(),
            max_seq,
            before,
            after,
            state: State::Before,
            universe,
            ints,
            strings,
            relations: FxHashMap::default(),
            univs: univs.map(|objects| objects.union(&literals)),
            bindings: Bindings::default(),
            cache: Cache::default(),
            narrowing: Narrowing::default(),
            cost: Cost::default(),
        }
    }

    /// Gives a free variable its value.
    pub fn bind(&mut self, var: VarId, tuples: &TupleSet) {
        self.bindings.bind(var, Rel::of_set(tuples));
    }

    /// Has quantifiers over `var` try this value first. It changes no verdict, but a solver's
    /// witness settles a quantifier over more subsets than could be listed.
    pub fn suggest(&mut self, var: VarId, tuples: &TupleSet) {
        self.bindings.suggest(var, Rel::of_set(tuples));
    }

    /// The instances' universe, extended by the integers and strings that terms have produced.
    pub fn universe(&self) -> &Universe {
        &self.universe
    }

    /// The state before, and the state after if there is one.
    pub fn states(&self) -> (&'a Instance, Option<&'a Instance>) {
        (self.before, self.after)
    }

    pub fn formula(&mut self, formula: &Formula) -> Result<bool, Diagnostic> {
        self.outermost(|this| this.holds(formula))
    }

    /// The atoms are those of [`Self::universe`].
    pub fn expr(&mut self, expr: &Expr) -> Result<TupleSet, Diagnostic> {
        self.outermost(|this| Ok(this.rel(expr)?.to_set()))
    }

    pub fn int(&mut self, int: &IntExpr) -> Result<i128, Diagnostic> {
        self.outermost(|this| this.number(int))
    }

    fn outermost<T>(
        &mut self,
        evaluate: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Result<T, Diagnostic> {
        self.bindings.renew_budget();
        evaluate(self).map_err(|error| *error)
    }

    fn in_state<T>(&mut self, state: State, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.state, state);
        let value = evaluate(self);
        self.state = outer;
        value
    }

    fn univ(&self) -> &Rel {
        &self.univs[self.state as usize]
    }

    fn int_of(&self, atom: Atom) -> Option<i128> {
        match self.universe.value(atom) {
            AtomValue::Int(value) => Some(*value),
            _ => None,
        }
    }
}

fn objects(model: &Model, instance: &Instance) -> Rel {
    let top_level = model
        .sig_ids()
        .filter(|&sig| model.sig(sig).parent == crate::Parent::TopLevel);
    let tuples = top_level.flat_map(|sig| instance.tuples(crate::Relation::Sig(sig)));
    Rel::new(1, tuples.flatten().copied().collect())
}
