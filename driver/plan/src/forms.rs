//! Recognising the common forms of an expression.

use alloy_lite::{BinaryOp, Child, Expr, ExprKind, FieldId, Formula, Relation, UnaryOp, VarId};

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

/// Whether `body` reads `var` nowhere but in lookups such as `v[var]`.
pub(crate) fn is_only_a_key(var: VarId, body: &Formula) -> bool {
    let mut is_so = true;
    Child::Formula(body).for_each_descendant(&mut |term| {
        let is_lookup = matches!(term, Child::Expr(expr) if as_join(expr)
            .is_some_and(|(key, table)| is_var(key, var) && as_step(table).is_none()));
        term.for_each_child(&mut |child| {
            is_so &= is_lookup || !matches!(child, Child::Expr(expr) if is_var(expr, var));
        });
    });
    is_so
}

/// 1 for `next` on integers and -1 for `prev`.
pub(crate) fn as_step(expr: &Expr) -> Option<i128> {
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
