//! The operators that Alloy spells as Rust does, and that mean something else: `+`, `-` and `#`.

use alloy_lite::{
    BinaryOp, Child, Column, Diagnostic, Expr, ExprKind, Formula, FormulaKind, IntKind, Quantifier,
    Span,
};
use smallscope_runtime::SigKind;

use super::terms::children;
use super::typing::Typing;
use crate::excerpt;
use crate::forms::{as_join, in_any_state};
use crate::reads::decls;

/// What a term does with one of its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// It needs one integer.
    Number,
    /// It lists alternatives, as `x in -1 + 0 + 1` does.
    Alternatives,
    /// A number would do as well as a set, as in `a - b in s` and `a + b = c + d`.
    Either,
    Other,
}

/// Checks the operands of `term`. Where a fault depends on the input, gives what must hold instead.
pub(super) fn check(
    typing: &mut Typing,
    term: Child,
) -> Result<Vec<(Formula, Diagnostic)>, Diagnostic> {
    check_size(typing, term)?;
    let mut requirements = Vec::new();
    for (position, child) in children(term).into_iter().enumerate() {
        let Child::Expr(operand) = child else {
            continue;
        };
        let Some((op, left, right)) = as_arithmetic(typing, operand) else {
            continue;
        };
        let is_offset = !is_constant(left) && literal(right).is_some_and(|value| value != 0);
        let used_as = use_of(typing, term, position, op);
        let is_listing = used_as == Use::Alternatives && op == BinaryOp::Union;
        let are_both_there = typing.of(left).is_some && typing.of(right).is_some;
        let is_ambiguous = used_as == Use::Either && are_both_there && !is_constant(operand);
        if used_as != Use::Number && !is_ambiguous && (!is_offset || is_listing) {
            continue;
        }
        let refusal = not_arithmetic(typing, op, [left, right], operand.span());
        if is_ambiguous && op == BinaryOp::Union {
            return Err(refusal
                .help("to compare the pairs as sets, write `a + b in c + d and c + d in a + b`"));
        }
        if is_offset || are_both_there {
            return Err(refusal);
        }
        // `a + b` of two options is whichever there is.
        let is_none = |side| Formula::count(Quantifier::No, side, operand.span());
        let one_is_none = FormulaKind::Or(vec![is_none(left), is_none(right)]);
        requirements.push((Formula::new(one_is_none, operand.span()), refusal));
    }
    Ok(requirements)
}

fn use_of(typing: &mut Typing, term: Child, position: usize, op: BinaryOp) -> Use {
    if position < decls(term).len() {
        return Use::Alternatives;
    }
    let needs_a_number = match term {
        Child::Int(int) => matches!(int.kind(), IntKind::SumOf(_)),
        Child::Formula(formula) => match (formula.kind(), position) {
            (FormulaKind::Equal(_, other), 0) | (FormulaKind::Equal(other, _), 1) => {
                let is_lone = typing.of(other).is_lone();
                if !is_lone && !is_constant(other) && as_arithmetic(typing, other).is_some() {
                    return Use::Either;
                }
                is_lone
            }
            // `a + b in s` is the usual way to say that both are in `s`.
            (FormulaKind::In(..), 0) if op == BinaryOp::Difference => return Use::Either,
            (FormulaKind::In(..), 1) => return Use::Alternatives,
            _ => false,
        },
        Child::Expr(expr) => match (expr.kind(), position) {
            (ExprKind::At(..), _) | (ExprKind::Binary(BinaryOp::Union, ..), 0) => {
                return Use::Alternatives;
            }
            (ExprKind::Binary(BinaryOp::Join, key, table), 0) => {
                typing.of(table).is_functional && !is_constant(key)
            }
            _ => false,
        },
    };
    if needs_a_number {
        Use::Number
    } else {
        Use::Other
    }
}

/// The operator and the operands of `a + b` or `a - b`, where each looks like one integer.
fn as_arithmetic<'e>(
    typing: &mut Typing,
    expr: &'e Expr,
) -> Option<(BinaryOp, &'e Expr, &'e Expr)> {
    let ExprKind::Binary(op @ (BinaryOp::Union | BinaryOp::Difference), left, right) =
        in_any_state(expr).kind()
    else {
        return None;
    };
    let mut is_scalar = |side: &Expr| {
        let found = typing.of(side);
        found.is_lone() && found.first().sort == Some(Column::Int)
            || as_arithmetic(typing, side).is_some()
    };
    let is_of_scalars = is_scalar(right) && is_scalar(left);
    (is_of_scalars && typing.is_written(expr.span())).then_some((*op, left, right))
}

/// Whether it is a set of literals, such as `1 + 2 + 3`.
fn is_constant(expr: &Expr) -> bool {
    match expr.kind() {
        ExprKind::Binary(BinaryOp::Union, left, right) => is_constant(right) && is_constant(left),
        _ => literal(expr).is_some(),
    }
}

fn literal(expr: &Expr) -> Option<i128> {
    match expr.kind() {
        ExprKind::Int(int) => match *int.kind() {
            IntKind::Constant(value) => Some(value),
            _ => None,
        },
        _ => None,
    }
}

fn not_arithmetic(typing: &Typing, op: BinaryOp, operands: [&Expr; 2], span: Span) -> Diagnostic {
    let [left, right] = operands.map(|side| excerpt(&typing.model.sources, side.span()));
    let (symbol, function, meaning) = match op {
        BinaryOp::Union => ('+', "plus", format!("the set of `{left}` and `{right}`")),
        _ => (
            '-',
            "minus",
            format!("`{left}` itself, or nothing if that is `{right}`"),
        ),
    };
    Diagnostic::error(format!("`{symbol}` combines sets, and does no arithmetic"))
        .label(span, format!("in Alloy this is {meaning}"))
        .help(format!("write `{function}[{left}, {right}]`"))
}

/// Refuses `#s`, `no s` and `some s` of what is one atom in a spec and has a length in Rust.
fn check_size(typing: &mut Typing, term: Child) -> Result<(), Diagnostic> {
    let (operand, is_count) = match term {
        Child::Int(int) => match int.kind() {
            IntKind::Cardinality(operand) => (operand, true),
            _ => return Ok(()),
        },
        Child::Formula(formula) => match formula.kind() {
            FormulaKind::Count(Quantifier::Some | Quantifier::No, operand) => (operand, false),
            _ => return Ok(()),
        },
        _ => return Ok(()),
    };
    let (found, sources) = (typing.of(operand), &typing.model.sources);
    let inner = in_any_state(operand);
    let is_path = as_join(inner).is_some() || matches!(inner.kind(), ExprKind::Var { .. });
    // A predicate on any number of values may be given just one.
    let is_written_here = sources
        .text(term.span())
        .contains(sources.text(operand.span()));
    let asks_what_exists =
        !is_count && (!found.is_some || inner.names_a_state() && as_join(inner).is_some());
    if !found.is_lone()
        || !is_path
        || !is_written_here
        || asks_what_exists
        || !typing.is_written(term.span())
    {
        return Ok(());
    }
    let text = excerpt(sources, operand.span());
    let refusal = |what: &str| {
        Diagnostic::error(format!(
            "{what} is one atom in a spec, so this is not about its length"
        ))
        .label(
            term.span(),
            format!("in Alloy this counts `{text}` itself, as 1"),
        )
    };
    match (found.first().sort, typing.rust) {
        (Some(Column::String), _) => Err(refusal("a string").help(format!(
            "test for the empty string with `{text} = \"\"`; for more, assert it in Rust, or check a function of its `chars` or `bytes`"
        ))),
        (Some(Column::Sig(sig)), Some(rust)) => {
            let Some(sig) = rust.layout.rust_sig(sig) else {
                return Ok(());
            };
            let sig = rust.schema.sig(sig);
            let items = sig.fields.iter().find(|field| field.shape.form.is_collection());
            match items.filter(|_| sig.kind == SigKind::Wrapper || is_count && found.is_some) {
                Some(items) => Err(refusal(&format!("a `{}`", sig.name)).help(format!("its items are `{text}.{}`", items.name))),
                None => Ok(()),
            }
        }
        _ => Ok(()),
    }
}
