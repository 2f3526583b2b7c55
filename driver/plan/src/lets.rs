//! The `let`s that seem to keep a value from before the call, and are read after it.
//!
//! Their values are already in place, so one shows as a part of an `after` formula whose text
//! stands earlier in the same predicate.

use std::collections::{BTreeSet, HashMap, HashSet};

use alloy_lite::{
    Body, Child, Expr, ExprKind, Formula, FormulaKind, Model, Quantifier, Rewriter, Span, State,
    Substitution, VarId,
};

use super::conjuncts::excerpt;
use super::reads::walk;

/// Of a predicate's `body`, and of the predicates that it calls. The `arguments` are not yet in
/// `body`, as they keep no place of use.
pub(crate) fn notes(
    model: &Model,
    body: &Formula,
    arguments: impl IntoIterator<Item = (VarId, Expr)>,
    follows_the_state: impl Fn(&Formula) -> bool,
) -> BTreeSet<String> {
    let mut values = read_later(model, body);
    let mut of_callees = HashMap::new();
    walk(body, |term, state| {
        if let (Child::Formula(call), State::Before) = (term, state)
            && let FormulaKind::Call(callee, unfolded) = call.kind()
            && let Body::Formula(written) = &model.func(*callee).body
        {
            let own = (of_callees.entry(*callee)).or_insert_with(|| read_later(model, written));
            if !own.is_empty() {
                let mut passed = Substitution::new(passed(written, unfolded));
                values.extend(own.iter().map(|value| passed.formula(value)));
            }
        }
    });
    let (mut arguments, sources) = (Substitution::new(arguments), &model.sources);
    let note = |value: &Formula| {
        format!(
            "{}: under `after`, `{}` is read after the call, as a `let` names an expression and keeps no value; for its value before, use primes instead of `after`",
            sources.location(value.span()),
            excerpt(sources, value.span())
        )
    };
    let is_misread = |value: &&Formula| follows_the_state(&arguments.formula(value));
    values.iter().filter(is_misread).map(note).collect()
}

/// The values of `let`s that an `after` reads.
fn read_later(model: &Model, body: &Formula) -> Vec<Formula> {
    let mut values = Vec::new();
    walk(body, |term, _| {
        let after = term.span();
        let is_after = matches!(term, Child::Formula(_)) && term.state() == Some(State::After);
        if !is_after || !model.sources.text(after).starts_with("after") {
            return;
        }
        let is_earlier = |span: &Span| span.file == after.file && span.end <= after.start;
        let names = model.funcs.iter().map(|func| func.span).filter(is_earlier);
        let start = names.map(|name| name.end).max().unwrap_or_default();
        let is_of_let = |span| is_earlier(&span) && span.start >= start;
        let (mut pending, mut seen) = (vec![term], HashSet::new());
        while let Some(part) = pending.pop() {
            if is_of_let(part.span()) {
                values.push(as_formula(part));
                continue;
            }
            part.for_each_child(&mut |child| {
                if child.state().is_none() && seen.insert(child.id()) {
                    pending.push(child);
                }
            });
        }
    });
    values
}

/// What stands in `unfolded` where `written` has its parameters.
fn passed(written: &Formula, unfolded: &Formula) -> HashMap<VarId, Expr> {
    let (mut found, mut seen) = (HashMap::new(), HashSet::new());
    let mut pending = vec![(Child::Formula(written), Child::Formula(unfolded))];
    while let Some((own, other)) = pending.pop() {
        if let (Child::Expr(own), Child::Expr(argument)) = (own, other)
            && let ExprKind::Var { var, .. } = *own.kind()
            && own.arity() == argument.arity()
        {
            found.insert(var, argument.clone());
        // Where a number was passed, the unfolded term may have another shape and place.
        } else if own.span() == other.span() && seen.insert(own.id()) {
            pending.extend(children(own).into_iter().zip(children(other)));
        }
    }
    found
}

fn children(term: Child) -> Vec<Child> {
    let mut children = Vec::new();
    term.for_each_child(&mut |child| children.push(child));
    children
}

fn as_formula(term: Child) -> Formula {
    let span = term.span();
    let some = |expr| Formula::new(FormulaKind::Count(Quantifier::Some, expr), span);
    match term {
        Child::Formula(formula) => formula.clone(),
        Child::Expr(expr) => some(expr.clone()),
        Child::Int(int) => some(Expr::new(ExprKind::Int(int.clone()), span)),
    }
}
