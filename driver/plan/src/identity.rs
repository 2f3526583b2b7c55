//! The readings that go by an object's identity, where their author may well mean its value.

use alloy_lite::{
    BinaryOp, Child, Comparison, Expr, ExprKind, Formula, FormulaKind, IntExpr, IntKind,
    Quantifier, State,
};
use smallscope_runtime::{Hold, Passing};

use super::conjuncts::excerpt;
use super::forms::{as_join, in_any_state};
use super::mixing::BY_VALUE;
use super::presence::{Owner, Presences};
use super::reads::{Reads, walk};

pub(crate) fn notes(reads: &Reads, formula: &Formula) -> Vec<String> {
    let sources = &reads.model.sources;
    let (mut presences, mut notes) = (Presences::new(reads), Vec::new());
    walk(formula, |term, state| {
        presences.enter(term, state);
        let doubt = match term {
            Child::Formula(formula) if compares_values(&presences, formula, state) => format!(
                "tells two values apart even if their fields are equal; to go by value, {BY_VALUE}"
            ),
            Child::Expr(expr) if reads_what_was_consumed(&presences, expr, state) => {
                "reads an argument after the call consumed it, and is empty unless the call kept that object; for its value before, use primes instead of `after`".to_owned()
            }
            _ => return,
        };
        let is_library = sources.file(term.span().file).is_library;
        let span = if is_library {
            formula.span()
        } else {
            term.span()
        };
        let (place, text) = (sources.location(span), excerpt(sources, span));
        notes.push(format!("{place}: `{text}` {doubt}"));
    });
    notes
}

/// Whether `formula` asks if two inline values of one field or collection are equal.
fn compares_values(presences: &Presences, formula: &Formula, state: State) -> bool {
    let inline_owner = |expr: &Expr| -> Option<(Owner, State)> {
        let own = presences.last(expr, state).filter(|own| own.is_inline)?;
        Some((own.owner?, own.state))
    };
    let are_alike = |left: &Expr, right: &Expr| {
        let owner = inline_owner(left);
        owner.is_some() && owner == inline_owner(right)
    };
    let are_paths = |left, right| {
        let is_path = |side| as_join(in_any_state(side)).is_some();
        is_path(left) && is_path(right) && are_alike(left, right)
    };
    // `#v.elems = #v`, and `#users.id = #users`.
    let counts_distinct = |values: &IntExpr, all: &IntExpr| {
        let (IntKind::Cardinality(values), IntKind::Cardinality(all)) = (values.kind(), all.kind())
        else {
            return false;
        };
        let is_a_field_of_all = || {
            let holders = as_join(in_any_state(values)).map(|(holders, _)| holders);
            let holders = holders.and_then(|holders| presences.last(holders, state));
            holders.is_some() && holders == presences.last(all, state)
        };
        values.arity() == 1
            && inline_owner(values).is_some()
            && (all.arity() > 1 && are_alike(values, all) || is_a_field_of_all())
    };
    match formula.kind() {
        FormulaKind::Equal(left, right) | FormulaKind::In(left, right) => are_paths(left, right),
        FormulaKind::Compare(Comparison::Equal, left, right) => {
            counts_distinct(left, right) || counts_distinct(right, left)
        }
        FormulaKind::Count(quantifier, counted) => match counted.kind() {
            ExprKind::Binary(BinaryOp::Intersection, left, right) => are_paths(left, right),
            // `lone v.item`, as in `hasDups`.
            ExprKind::Binary(BinaryOp::Join, holders, item) => {
                matches!(quantifier, Quantifier::Lone | Quantifier::One)
                    && matches!(item.kind(), ExprKind::Var { arity: 1, .. })
                    && inline_owner(holders).is_some()
            }
            _ => false,
        },
        _ => false,
    }
}

fn reads_what_was_consumed(presences: &Presences, expr: &Expr, state: State) -> bool {
    let Some((left, right)) = as_join(expr) else {
        return false;
    };
    let is_consumed = presences.argument(left).is_some_and(|(passing, shape)| {
        passing == Passing::Value && matches!(shape.hold, Hold::Box | Hold::Rc)
    });
    let is_later = || {
        presences
            .first(right, state)
            .is_some_and(|own| own.state == State::After)
    };
    state == State::After && is_consumed && is_later()
}
