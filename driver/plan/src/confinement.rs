//! The guards that keep a quantifier's variable among the integers that the states hold.

use alloy_lite::{
    Comparison, Decl, Expr, ExprKind, Field, Formula, FormulaKind, IntExpr, IntKind, Model,
    Multiplicity, Quantifier, Relation, VarId,
};
use rustc_hash::FxHashSet;

use super::forms::{as_field, as_join, in_any_state, is_var};

/// Formulas without which a binding has no bearing on the quantifier. A comprehension is as `some`.
pub(crate) struct Guards<'f> {
    formulas: Vec<&'f Formula>,
    /// The quantifier's own, and those of the like quantifiers within it.
    decls: Vec<&'f Decl>,
}

impl<'f> Guards<'f> {
    pub const NONE: Self = Self {
        formulas: Vec::new(),
        decls: Vec::new(),
    };

    pub fn of(quantifier: Quantifier, decls: &'f [Decl], mut body: &'f Formula) -> Self {
        let (mut pending, mut decls) = (Vec::new(), Vec::from_iter(decls));
        if quantifier == Quantifier::All {
            loop {
                body = match body.kind() {
                    FormulaKind::Implies(guard, claim) => {
                        pending.push(guard);
                        claim
                    }
                    FormulaKind::Quantified(Quantifier::All, inner, claim) => {
                        decls.extend(inner);
                        claim
                    }
                    _ => break,
                };
            }
        } else {
            pending.push(body);
        }
        let mut formulas = Vec::new();
        while let Some(formula) = pending.pop() {
            match formula.kind() {
                FormulaKind::And(parts) => pending.extend(parts),
                FormulaKind::Quantified(Quantifier::Some, inner, part) => {
                    decls.extend(inner);
                    pending.push(part);
                }
                _ => formulas.push(formula),
            }
        }
        Self { formulas, decls }
    }

    /// Each `set` of a guard `var in set` that reads none of the quantifiers' variables.
    pub fn sets_around(&self, var: VarId) -> impl Iterator<Item = &'f Expr> {
        let is_outer =
            |set: &Expr| (self.decls.iter()).all(|own| !set.free_vars().contains(&own.var));
        self.formulas
            .iter()
            .filter_map(move |guard| match guard.kind() {
                FormulaKind::In(item, set) if is_var(item, var) && is_outer(set) => Some(set),
                _ => None,
            })
    }

    /// Whether one is `var !in set` or `no table[var]`.
    pub fn avoid_a_set(&self, var: VarId) -> bool {
        self.formulas.iter().any(|guard| match guard.kind() {
            FormulaKind::Not(denied) => {
                matches!(denied.kind(), FormulaKind::In(item, _) if is_var(item, var))
            }
            FormulaKind::Count(Quantifier::No, found) => {
                as_join(found).is_some_and(|(key, _)| is_var(key, var))
            }
            _ => false,
        })
    }

    /// Whether they imply `0 <= var and var < #s` of one sequence, if need be through other
    /// variables, as in `i < j and j < #s`. `singles` each hold one atom.
    pub fn make_an_index(&self, var: VarId, model: &Model, singles: &[VarId]) -> bool {
        let paths = Paths { model, singles };
        // A variable of the quantifier that is declared or guarded to be in `s.inds`.
        let is_index = |int: &IntExpr| {
            let mut own = self.decls.iter().filter(|decl| decl.is_first_order());
            own.any(|decl| {
                let mut sets = self.sets_around(decl.var).chain([&decl.bound]);
                as_var(int) == Some(decl.var) && sets.any(|set| paths.is_indices(set))
            })
        };
        let orders = Vec::from_iter(self.formulas.iter().filter_map(|guard| as_order(guard)));
        let reversed = orders
            .iter()
            .map(|&(less, is_strict, more)| (more, is_strict, less));
        let has_floor = leads_to(var, &Vec::from_iter(reversed), |less, is_strict| {
            let least = -i128::from(is_strict);
            matches!(*less.kind(), IntKind::Constant(floor) if floor >= least) || is_index(less)
        });
        has_floor
            && leads_to(var, &orders, |more, is_strict| {
                is_strict
                    && matches!(more.kind(), IntKind::Cardinality(items) if paths.is_sequence(items))
                    || is_index(more)
            })
    }
}

/// Whether a chain of `steps` leads from `start` to an end. `is_end` is told if some step was strict.
fn leads_to(
    start: VarId,
    steps: &[(&IntExpr, bool, &IntExpr)],
    is_end: impl Fn(&IntExpr, bool) -> bool,
) -> bool {
    let (mut pending, mut seen) = (vec![(start, false)], FxHashSet::default());
    while let Some((var, was_strict)) = pending.pop() {
        for &(_, is_strict, to) in steps.iter().filter(|step| as_var(step.0) == Some(var)) {
            let is_strict = is_strict || was_strict;
            if is_end(to, is_strict) {
                return true;
            }
            let next = as_var(to).map(|var| (var, is_strict));
            pending.extend(next.filter(|&next| seen.insert(next)));
        }
    }
    false
}

fn as_var(int: &IntExpr) -> Option<VarId> {
    match int.kind() {
        IntKind::SumOf(set) => match *set.kind() {
            ExprKind::Var { var, .. } => Some(var),
            _ => None,
        },
        _ => None,
    }
}

/// The lesser side, whether it is strictly less, and the greater side.
fn as_order(formula: &Formula) -> Option<(&IntExpr, bool, &IntExpr)> {
    let FormulaKind::Compare(comparison, left, right) = formula.kind() else {
        return None;
    };
    match comparison {
        Comparison::Less => Some((left, true, right)),
        Comparison::LessOrEqual => Some((left, false, right)),
        Comparison::Equal => None,
    }
}

struct Paths<'a> {
    model: &'a Model,
    singles: &'a [VarId],
}

impl Paths<'_> {
    fn is_sequence(&self, expr: &Expr) -> bool {
        expr.arity() == 2 && self.last_field(expr).is_some_and(|field| field.is_seq)
    }

    /// As `s.inds` is.
    fn is_indices(&self, expr: &Expr) -> bool {
        as_join(in_any_state(expr)).is_some_and(|(items, all)| {
            matches!(all.kind(), ExprKind::Univ) && self.is_sequence(items)
        })
    }

    fn is_lone(&self, expr: &Expr) -> bool {
        let is_lone = |own| matches!(own, Multiplicity::One | Multiplicity::Lone);
        expr.arity() == 1
            && match *in_any_state(expr).kind() {
                ExprKind::Var { var, .. } => self.singles.contains(&var),
                ExprKind::Relation {
                    relation: Relation::Sig(sig),
                    ..
                } => is_lone(self.model.sig(sig).multiplicity),
                _ => (self.last_field(expr)).is_some_and(|field| is_lone(field.multiplicity)),
            }
    }

    /// The `field` of `owner.field`, if there is at most one owner.
    fn last_field(&self, expr: &Expr) -> Option<&Field> {
        let (owner, field) = as_join(in_any_state(expr))?;
        let field = as_field(in_any_state(field))?;
        self.is_lone(owner).then(|| self.model.field(field))
    }
}
