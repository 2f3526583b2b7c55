//! The order in which reaches add to `Int`.
//!
//! In `m = plus[n, 1] and n = #v`, `Int` must have `#v` before the values of `m` are worked out.
//! Each reach still runs once, so one that feeds itself comes to an end.

use alloy_lite::{Child, Expr, ExprKind, FormulaKind, TermId, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reach::Reach;

/// Which variables over `Int` take the integers of which reach.
pub(super) struct Feeds<'l> {
    listed: &'l FxHashSet<VarId>,
    takers: FxHashMap<TermId, Vec<VarId>>,
    /// Those that are equated take each other's.
    twins: Vec<[VarId; 2]>,
}

impl<'l> Feeds<'l> {
    pub fn new(listed: &'l FxHashSet<VarId>) -> Self {
        Self {
            listed,
            takers: FxHashMap::default(),
            twins: Vec::new(),
        }
    }

    /// The reaches `within` a comparison feed those of its variables that they do not read.
    pub fn record<'r>(&mut self, term: Child, within: impl Iterator<Item = &'r Reach>) {
        let Child::Formula(formula) = term else {
            return;
        };
        match formula.kind() {
            FormulaKind::Equal(left, right) | FormulaKind::In(left, right) => {
                let pair = as_var(left).zip(as_var(right));
                self.twins.extend(pair.map(<[VarId; 2]>::from));
            }
            FormulaKind::Compare(..) => {}
            _ => return,
        }
        for reach in within {
            let is_fed = |var: &&VarId| reach.free_vars().all(|own| own != **var);
            let takers = self.takers.entry(reach.id()).or_default();
            takers.extend(term.free_vars().iter().filter(is_fed));
        }
    }

    /// Each comes after those that feed it, and otherwise stays in its place.
    pub fn ordered(&self, reaches: &[&Reach]) -> Vec<Reach> {
        let mut pending = Vec::from_iter(reaches.iter().map(|&reach| (reach, self.read_by(reach))));
        pending.sort_by_key(|(_, read)| !read.is_empty());
        let (mut pending, mut ordered) =
            (Vec::from_iter(pending.into_iter().map(Some)), Vec::new());
        for position in 0..pending.len() {
            self.place(position, &mut pending, &mut ordered);
        }
        ordered
    }

    fn place(&self, position: usize, pending: &mut [Option<Pending>], ordered: &mut Vec<Reach>) {
        let Some((reach, read)) = pending[position].take() else {
            return;
        };
        for other in 0..pending.len() {
            let takers = (pending[other].as_ref()).and_then(|own| self.takers.get(&own.0.id()));
            if takers.is_some_and(|takers| takers.iter().any(|var| read.contains(var))) {
                self.place(other, pending, ordered);
            }
        }
        ordered.push(reach.clone());
    }

    /// The variables over `Int` on which its integers depend.
    fn read_by(&self, reach: &Reach) -> FxHashSet<VarId> {
        let mut pending = Vec::new();
        for expr in reach.exprs() {
            Child::Expr(expr).for_each_descendant(&mut |term| pending.extend(term.free_vars()));
        }
        let mut read = FxHashSet::default();
        while let Some(var) = pending.pop() {
            if self.listed.contains(&var) && read.insert(var) {
                let pairs = self.twins.iter().filter(|pair| pair.contains(&var));
                pending.extend(pairs.flatten());
            }
        }
        read
    }
}

type Pending<'r> = (&'r Reach, FxHashSet<VarId>);

fn as_var(expr: &Expr) -> Option<VarId> {
    match *expr.kind() {
        ExprKind::Var { var, .. } => Some(var),
        _ => None,
    }
}
