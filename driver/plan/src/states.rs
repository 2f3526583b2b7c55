//! Rewriting the marks that say in which state a term is read.

use std::collections::HashMap;

use alloy_lite::{
    Body, Expr, ExprKind, Formula, FormulaKind, Func, IntExpr, Model, Rewriter, State, TermId,
};

/// The body of `func` as a postcondition in which a prime marks the state after. In the paper's
/// dialect, the text reads the state after the call and a prime marks the state before.
pub fn as_postcondition(model: &Model, func: &Func, body: &Formula) -> Formula {
    match func.is_paper_dialect {
        true => swapped(model, body),
        false => reading_the_dialect(model, body),
    }
}

/// `formula`, with the states swapped inside its calls of the paper's dialect.
pub fn reading_the_dialect(model: &Model, formula: &Formula) -> Formula {
    Marks::new(model, Change::FindDialect).formula(formula)
}

/// A formula that reads only the state before, for the solver, which knows just one state.
pub fn unmarked(model: &Model, formula: &Formula) -> Formula {
    Marks::new(model, Change::Remove).formula(formula)
}

fn swapped(model: &Model, body: &Formula) -> Formula {
    let kind = FormulaKind::At(
        State::After,
        Marks::new(model, Change::ToBefore).formula(body),
    );
    Formula::new(kind, body.span())
}

#[derive(Clone, Copy)]
enum Change {
    FindDialect,
    ToBefore,
    Remove,
}

struct Marks<'m> {
    model: &'m Model,
    change: Change,
    formulas: HashMap<TermId, Formula>,
    exprs: HashMap<TermId, Expr>,
    ints: HashMap<TermId, IntExpr>,
}

impl<'m> Marks<'m> {
    fn new(model: &'m Model, change: Change) -> Self {
        Self {
            model,
            change,
            formulas: HashMap::new(),
            exprs: HashMap::new(),
            ints: HashMap::new(),
        }
    }

    fn changed_formula(&mut self, formula: &Formula) -> Formula {
        let kind = match (formula.kind(), self.change) {
            (FormulaKind::At(_, body), Change::Remove) => return self.formula(body),
            (FormulaKind::At(_, body), Change::ToBefore) => {
                FormulaKind::At(State::Before, self.formula(body))
            }
            (FormulaKind::Call(func, body), Change::FindDialect)
                if relates_two_states(self.model.func(*func)) =>
            {
                FormulaKind::Call(*func, swapped(self.model, body))
            }
            _ => return formula.map_children(self),
        };
        Formula::new(kind, formula.span())
    }

    fn changed_expr(&mut self, expr: &Expr) -> Expr {
        match (expr.kind(), self.change) {
            (ExprKind::At(_, operand), Change::Remove) => self.expr(operand),
            (ExprKind::At(_, operand), Change::ToBefore) => {
                Expr::new(ExprKind::At(State::Before, self.expr(operand)), expr.span())
            }
            _ => expr.map_children(self),
        }
    }
}

/// A predicate of the dialect that has no prime reads whichever state its caller does.
fn relates_two_states(func: &Func) -> bool {
    func.is_paper_dialect && matches!(&func.body, Body::Formula(body) if body.names_a_state())
}

/// Rewrites a shared term once, and one with no mark never.
macro_rules! once {
    ($self:ident.$made:ident, $term:ident, $make:expr) => {{
        if !$term.names_a_state() {
            return $term.clone();
        }
        if let Some(made) = $self.$made.get(&$term.id()) {
            return made.clone();
        }
        let made = $make;
        $self.$made.insert($term.id(), made.clone());
        made
    }};
}

impl Rewriter for Marks<'_> {
    fn formula(&mut self, formula: &Formula) -> Formula {
        once!(self.formulas, formula, self.changed_formula(formula))
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        once!(self.exprs, expr, self.changed_expr(expr))
    }

    fn int(&mut self, int: &IntExpr) -> IntExpr {
        once!(self.ints, int, int.map_children(self))
    }
}
