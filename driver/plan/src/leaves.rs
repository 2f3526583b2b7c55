//! Rewriting formulas for the solver, by what their leaves mean in each state.

use alloy_lite::{
    BinaryOp, Expr, ExprKind, Formula, FormulaKind, IntExpr, IntKind, Rewriter, State, TermId,
};
use rustc_hash::FxHashMap;

use crate::forms::is_var;

/// Replaces each expression for which `replace`, told the state in which it is read, gives another.
/// A shared term is rewritten once for each state.
pub struct Leaves<F> {
    replace: F,
    state: State,
    formulas: FxHashMap<(TermId, State), Formula>,
    exprs: FxHashMap<(TermId, State), Expr>,
    ints: FxHashMap<(TermId, State), IntExpr>,
}

impl<F: Fn(&Expr, State) -> Option<Expr>> Leaves<F> {
    /// It drops each prime and `after`, for the solver, which knows a single state.
    pub fn in_one_state(replace: F) -> Self {
        Self {
            replace,
            state: State::Before,
            formulas: FxHashMap::default(),
            exprs: FxHashMap::default(),
            ints: FxHashMap::default(),
        }
    }

    pub fn at<T>(&mut self, state: State, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.state, state);
        let term = read(self);
        self.state = outer;
        term
    }
}

macro_rules! once {
    ($self:ident.$made:ident, $term:ident, $make:expr) => {{
        let key = ($term.id(), $self.state);
        if let Some(made) = $self.$made.get(&key) {
            return made.clone();
        }
        let made = $make;
        $self.$made.entry(key).or_insert(made).clone()
    }};
}

impl<F: Fn(&Expr, State) -> Option<Expr>> Rewriter for Leaves<F> {
    fn formula(&mut self, formula: &Formula) -> Formula {
        once!(
            self.formulas,
            formula,
            match *formula.kind() {
                FormulaKind::At(state, ref body) => self.at(state, |own| own.formula(body)),
                _ => formula.map_children(self),
            }
        )
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        once!(
            self.exprs,
            expr,
            match *expr.kind() {
                ExprKind::At(state, ref operand) => self.at(state, |own| own.expr(operand)),
                _ => (self.replace)(expr, self.state).unwrap_or_else(|| expr.map_children(self)),
            }
        )
    }

    fn int(&mut self, int: &IntExpr) -> IntExpr {
        once!(
            self.ints,
            int,
            match int.kind() {
                // This is how a written `sum[set]` was resolved. The plain form takes fewer gates.
                IntKind::Sum(decls, term) => match (&decls[..], term.kind()) {
                    ([decl], IntKind::SumOf(item)) if is_var(item, decl.var) =>
                        self.expr(&decl.bound).summed(int.span()),
                    _ => int.map_children(self),
                },
                _ => int.map_children(self),
            }
        )
    }
}

/// One or more parts as a balanced tree, so that a long one is not deep.
pub fn combined(op: BinaryOp, parts: &[Expr]) -> Expr {
    if let [only] = parts {
        return only.clone();
    }
    let (left, right) = parts.split_at(parts.len() / 2);
    let kind = ExprKind::Binary(op, combined(op, left), combined(op, right));
    Expr::new(kind, parts[0].span())
}
