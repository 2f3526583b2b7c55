//! The readings that can only find nothing: they mix the two states, or two places that never
//! hold the same object.

use alloy_lite::{BinaryOp, Child, Diagnostic, Expr, ExprKind, FormulaKind, State};
use smallscope_runtime::{Form, Hold, Passing, Shape};

use super::forms::in_any_state;
use super::presence::{Presence, Presences};

const NO_IDENTITY: &str = "an inline value, such as a field or an item that is no pointer, a result, or an argument that is passed by value, has no identity across the call";
pub(crate) const BY_VALUE: &str =
    "compare their fields, or mark a struct with one field `#[relational(transparent)]`";

/// An expression, and one of its columns.
type Side<'e> = (&'e Expr, Presence);

pub(crate) fn fault(presences: &Presences, term: Child, state: State) -> Option<Diagnostic> {
    let first = |expr| Some((expr, presences.first(expr, state)?));
    let last = |expr| Some((expr, presences.last(expr, state)?));
    let by_column = |left, right| {
        let [ours, theirs] = [left, right].map(|side| presences.columns(side, state));
        let mut pairs = ours.into_iter().zip(theirs).rev();
        pairs.find_map(|(ours, theirs)| comparison((left, ours?), (right, theirs?)))
    };
    match term {
        Child::Formula(formula) => match formula.kind() {
            FormulaKind::In(left, right) | FormulaKind::Equal(left, right) => {
                let idle = |primed, other: &Expr| {
                    let is_same = in_any_state(primed).id() == in_any_state(other).id();
                    let is_kept =
                        primed_object(presences, primed, state).is_some_and(is_never_replaced);
                    (is_same && is_kept).then(|| idle_prime(primed))
                };
                (idle(left, right).or_else(|| idle(right, left))).or_else(|| by_column(left, right))
            }
            _ => None,
        },
        Child::Expr(expr) => match expr.kind() {
            ExprKind::Binary(BinaryOp::Join, left, right) => {
                let joined = first(right)?;
                let is_lookup = right.arity() == 1 || joined.1.owner.is_some();
                let is_idle =
                    joined.1.state == state && primed_object(presences, left, state).is_some();
                (is_idle.then(|| idle_prime(left)))
                    .or_else(|| comparison(last(left).filter(|_| is_lookup)?, joined))
                    .or_else(|| field_reading(last(left).filter(|_| right.arity() > 1)?, joined))
            }
            ExprKind::Binary(BinaryOp::Intersection | BinaryOp::Difference, left, right) => {
                by_column(left, right)
            }
            ExprKind::Binary(BinaryOp::RangeRestriction, left, right) => {
                comparison(last(left)?, first(right)?)
            }
            ExprKind::Binary(BinaryOp::DomainRestriction, left, right) => {
                let keys = first(right).filter(|(_, own)| own.owner.is_some())?;
                comparison(last(left)?, keys)
            }
            _ => None,
        },
        Child::Int(_) => None,
    }
}

/// How the function takes `expr` and its shape, if it is a primed parameter that holds one object.
fn primed_object<'a>(
    presences: &Presences<'a>,
    expr: &Expr,
    state: State,
) -> Option<(Passing, &'a Shape)> {
    let (passing, shape) = presences.argument(expr)?;
    let ExprKind::At(marked, operand) = expr.kind() else {
        return None;
    };
    let is_primed = match passing {
        // It has a mark of its own, under the prime.
        Passing::Value => matches!(operand.kind(), ExprKind::At(..)),
        Passing::Shared | Passing::Mutable => shape.hold != Hold::Inline,
    };
    let is_object = shape.sig().is_some() && !shape.form.is_collection();
    (is_primed && *marked != state && is_object).then_some((passing, shape))
}

/// A `&mut Box<T>` has the shape of a `&mut T`, and so counts.
fn is_never_replaced((passing, shape): (Passing, &Shape)) -> bool {
    match passing {
        Passing::Value => true,
        Passing::Shared => shape.form == Form::One,
        Passing::Mutable => shape.form == Form::One && shape.hold == Hold::Box,
    }
}

fn idle_prime(expr: &Expr) -> Diagnostic {
    Diagnostic::error("this prime reads none of the object's fields in the other state")
        .label(expr.span(), "this names the object, not what it holds")
        .help("prime the whole expression, as in `(list.len)'` or `(keys[list])'`, or put `after` before a predicate")
        .help("to mean the object itself, as where a `&mut Box` is replaced, write `(Node' & node')`")
}

fn comparison(first: Side, second: Side) -> Option<Diagnostic> {
    let ((earlier, before), (later, after)) = match first.1.state {
        state if state == second.1.state => return in_one_state(first, second),
        State::Before => (first, second),
        State::After => (second, first),
    };
    if before.is_variant && !after.is_variant {
        let error = Diagnostic::error("this tests a value after the call for a variant before it")
            .label(
                earlier.span(),
                "only the values that had this variant before the call",
            )
            .label(later.span(), "read after the call")
            .help(
                "prime the variant too, as in `result in Ok'`, or put `after` before the formula",
            );
        return Some(match after.is_confined || before.is_inline {
                true => error,
                false => error.help("to ask what the kept objects were, take them from the unprimed enum, as in `(Job & queue.jobs'.elems) in Todo`"),
            });
    }
    (before.is_inline || after.is_inline).then(|| {
        Diagnostic::error("this compares values that never exist in the same state")
            .label(earlier.span(), "read before the call")
            .label(later.span(), "read after the call, so it has none of those")
            .help(NO_IDENTITY)
            .help("compare their fields, as in `(x.part.field)' = x.part.field`")
    })
}

fn in_one_state((left, ours): Side, (right, theirs): Side) -> Option<Diagnostic> {
    let owners = [ours.owner?, theirs.owner?];
    // Two boxes are compared for their identity, as when a spec forbids sharing.
    let are_values =
        ours.is_inline || theirs.is_inline || owners.iter().all(|owner| owner.is_reference);
    (are_values && owners[0] != owners[1]).then(|| {
        Diagnostic::error("this compares values that are never the same atom")
            .label(left.span(), "these have one owner")
            .label(right.span(), "and these have another")
            .help("a struct, a tuple or an enum with data equals only itself, whatever its fields hold")
            .help(BY_VALUE)
    })
}

fn field_reading((left, only): Side, (right, read): Side) -> Option<Diagnostic> {
    let (when, other, help) = match only.state {
        state if state == read.state || !only.is_confined => return None,
        State::Before => (
            "before",
            "after",
            "an inline value has no identity across the call: reach it anew in the later state, as in `(x.part.field)'`; an argument that is passed by value, even an `Rc`, is gone by then: pass a reference",
        ),
        State::After => (
            "after",
            "before",
            "prime the whole path, as in `(result.field)'`, or put `after` before the formula",
        ),
    };
    Some(
        Diagnostic::error(format!(
            "this reads a field {other} the call, of a value that exists only {when} it"
        ))
        .label(
            right.span(),
            format!("read {other} the call, so the join is always empty"),
        )
        .label(left.span(), format!("exists only {when} the call"))
        .help(help),
    )
}
