//! Room for a condition to lengthen a sequence.
//!
//! Alloy's `add`, `insert` and `append` drop the items past `seq/Int`. A call that drops them too
//! would pass, so in a condition that uses one, the library's functions get more indices.

use alloy_lite::{
    BinaryOp, Body, Child, Expr, ExprKind, Formula, IntExpr, IntKind, Model, Rewriter, Span,
};

use crate::leaves::{Leaves, combined};

const LIBRARY: &str = "util/sequniv.als";
/// `add` calls the first.
const LENGTHENING: [&str; 3] = ["afterLastIdx", "insert", "append"];

/// `longest` is the most items that a sequence of an input has.
pub fn for_longer_sequences(model: &Model, formula: &Formula, longest: usize) -> Formula {
    match lengthens(model, Child::Formula(formula)) {
        true => widening(model, longest).formula(formula),
        false => formula.clone(),
    }
}

/// A formula or an expression, as a check reads it.
pub fn with_room(model: &Model, body: &Body, longest: usize) -> Body {
    match body {
        Body::Formula(formula) => Body::Formula(for_longer_sequences(model, formula, longest)),
        Body::Expr(expr) if lengthens(model, Child::Expr(expr)) => {
            Body::Expr(widening(model, longest).expr(expr))
        }
        Body::Expr(_) => body.clone(),
    }
}

pub fn lengthens(model: &Model, term: Child) -> bool {
    let mut lengthens = false;
    term.for_each_descendant(&mut |term| {
        if let Child::Expr(expr) = term {
            lengthens |= is_of_library(model, expr) && is_lengthening(model, expr.span());
        }
    });
    lengthens
}

fn widening(model: &Model, longest: usize) -> impl Rewriter {
    Leaves::in_two_states(move |expr: &Expr, _| {
        is_of_library(model, expr).then(|| more_indices(expr, longest))
    })
}

fn is_of_library(model: &Model, expr: &Expr) -> bool {
    matches!(expr.kind(), ExprKind::SeqIndices) && {
        let file = model.sources.file(expr.span().file);
        file.is_library && file.name == LIBRARY
    }
}

fn is_lengthening(model: &Model, place: Span) -> bool {
    let earlier = model.funcs.iter();
    let earlier =
        earlier.filter(|func| func.span.file == place.file && func.span.start <= place.start);
    let func = earlier.max_by_key(|func| func.span.start);
    func.is_some_and(|func| LENGTHENING.contains(&super::unqualified(&func.name)))
}

/// Enough for two sequences of an input and an item. There is also one past `seq/Int`, which grows
/// with the output, so that a sequence that was cut short is longer than any that the call left.
fn more_indices(indices: &Expr, longest: usize) -> Expr {
    let span = indices.span();
    let fixed = (longest..=2 * longest).map(|index| IntKind::Constant(index as i128));
    let atoms = (fixed.chain([IntKind::Cardinality(indices.clone())]))
        .map(|index| Expr::new(ExprKind::Int(IntExpr::new(index, span)), span));
    let parts = Vec::from_iter([indices.clone()].into_iter().chain(atoms));
    combined(BinaryOp::Union, &parts)
}
