//! Remembers each term's value for as long as its variables keep theirs.
//!
//! So a shared term is evaluated once, and a loop does not repeat what it does not change.

use rustc_hash::FxHashMap;

use super::bindings::Stamp;
use super::{Evaluator, Outcome, Rel};
use crate::{Atom, Expr, ExprKind, FormulaKind, IntExpr, IntKind, State, Term, TermId, VarId};

/// Each entry holds its term, so that no other term can take its id.
type Latest<K, V> = FxHashMap<(TermId, State), (Term<K>, Stamp, V)>;

type ByAtom = (IntExpr, Stamp, FxHashMap<Atom, i128>);

#[derive(Default)]
pub(super) struct Cache {
    pub formulas: Latest<FormulaKind, bool>,
    pub exprs: Latest<ExprKind, Rel>,
    pub ints: Latest<IntKind, i128>,
    tables: FxHashMap<(TermId, State, VarId), ByAtom>,
    pub widths: FxHashMap<TermId, (Expr, usize)>,
}

impl Evaluator<'_> {
    pub(super) fn cached<K, V: Clone>(
        &mut self,
        term: &Term<K>,
        shelf: fn(&mut Cache) -> &mut Latest<K, V>,
        compute: impl FnOnce(&mut Self) -> Outcome<V>,
    ) -> Outcome<V> {
        let key = (term.id(), self.state);
        let now = self.bindings.latest(term.free_vars().iter().copied());
        if let Some((_, stamp, value)) = shelf(&mut self.cache).get(&key)
            && *stamp == now
        {
            return Ok(value.clone());
        }
        self.spend(1, term.span())?;
        let value = compute(self)?;
        shelf(&mut self.cache)
            .entry(key)
            .and_modify(|entry| (entry.1, entry.2) = (now, value.clone()))
            .or_insert_with(|| (term.clone(), now, value.clone()));
        Ok(value)
    }

    /// Remembers an integer for every atom that its innermost variable has had, so that
    /// `all a, b | depth[a] = depth[b]` finds each depth once.
    pub(super) fn tabulated(
        &mut self,
        int: &IntExpr,
        compute: impl FnOnce(&mut Self) -> Outcome<i128>,
    ) -> Outcome<i128> {
        let Some((var, atom)) = self.bindings.innermost(int.free_vars()) else {
            return self.cached(int, |cache| &mut cache.ints, compute);
        };
        let key = (int.id(), self.state, var);
        let others = int.free_vars().iter().copied();
        let now = self.bindings.latest(others.filter(|&other| other != var));
        if let Some((_, stamp, table)) = self.cache.tables.get(&key)
            && *stamp == now
            && let Some(&value) = table.get(&atom)
        {
            return Ok(value);
        }
        let value = compute(self)?;
        let fresh = || (int.clone(), now, FxHashMap::default());
        let entry = self.cache.tables.entry(key).or_insert_with(fresh);
        if entry.1 != now {
            *entry = fresh();
        }
        entry.2.insert(atom, value);
        Ok(value)
    }
}
