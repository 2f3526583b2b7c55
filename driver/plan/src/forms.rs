//! Recognising the common forms of an expression.

use alloy_lite::{BinaryOp, Expr, ExprKind, FieldId, Relation, UnaryOp, VarId};

pub(crate) fn in_any_state(mut expr: &Expr) -> &Expr {
    while let ExprKind::At(_, operand) = expr.kind() {
        expr = operand;
    }
    expr
}

pub(crate) fn is_var(expr: &Expr, wanted: VarId) -> bool {
    matches!(*expr.kind(), ExprKind::Var { var, .. } if var == wanted)
}

pub(crate) fn as_field(expr: &Expr) -> Option<FieldId> {
    match *expr.kind() {
        ExprKind::Relation {
            relation: Relation::Field(field),
            ..
        } => Some(field),
        _ => None,
    }
}

pub(crate) fn as_join(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match expr.kind() {
        ExprKind::Binary(BinaryOp::Join, left, right) => Some((left, right)),
        _ => None,
    }
}

/// 1 for `next` on integers and -1 for `prev`.
fn as_step(expr: &Expr) -> Option<i128> {
    match in_any_state(expr).kind() {
        ExprKind::IntNext => Some(1),
        ExprKind::Unary(UnaryOp::Transpose, forward) => as_step(forward).map(|step| -step),
        _ => None,
    }
}

/// The start and the step of a join that follows `next` or `prev`.
pub(crate) fn as_neighbours<'e>(left: &'e Expr, right: &'e Expr) -> Option<(&'e Expr, i128)> {
    let found = match as_step(right) {
        Some(step) => (left, step),
        None => (right, -as_step(left)?),
    };
    (found.0.arity() == 1).then_some(found)
}
