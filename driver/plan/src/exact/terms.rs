//! Small terms that the plan writes itself.

use alloy_lite::{
    Child, Expr, ExprKind, Formula, FormulaKind, IntExpr, IntKind, IntOp, Model, Span, Var, VarId,
};

/// No spec can spell it.
const HELPER: &str = "$helper";

/// Gives `model` two variables for the plan's own quantifiers.
pub(crate) fn add_helpers(model: &mut Model) {
    let helper = Var {
        name: HELPER.to_owned(),
        span: Span::default(),
    };
    model.vars.extend([helper.clone(), helper]);
}

pub(crate) fn helper(model: &Model) -> [VarId; 2] {
    let last = model.vars.iter().rposition(|var| var.name == HELPER);
    let last = last.expect("the model was given its helpers");
    [last - 1, last].map(VarId::new)
}

pub(super) fn constant(value: i128, span: Span) -> IntExpr {
    IntExpr::new(IntKind::Constant(value), span)
}

pub(super) fn arithmetic(op: IntOp, left: &IntExpr, right: &IntExpr) -> IntExpr {
    let kind = IntKind::Binary(op, left.clone(), right.clone());
    IntExpr::new(kind, left.span())
}

/// The set of just that integer.
pub(super) fn set_of(int: IntExpr) -> Expr {
    let span = int.span();
    Expr::new(ExprKind::Int(int), span)
}

pub(crate) fn implies(guard: &Formula, claim: &Formula) -> Formula {
    let kind = FormulaKind::Implies(guard.clone(), claim.clone());
    Formula::new(kind, claim.span())
}

/// None if there are no parts.
pub(crate) fn all_of(parts: impl IntoIterator<Item = Formula>) -> Option<Formula> {
    let parts = Vec::from_iter(parts);
    let span = parts.first()?.span();
    Some(Formula::conjunction(parts, span))
}

pub(super) fn children(term: Child<'_>) -> Vec<Child<'_>> {
    let mut children = Vec::new();
    term.for_each_child(&mut |child| children.push(child));
    children
}
