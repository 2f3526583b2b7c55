//! What lets an operation allow more than it seems to: a slip in its primes.

use std::collections::BTreeSet;

use alloy_lite::{Child, Expr, FieldId, Formula, FormulaKind, Model, State};

use super::super::conjuncts::{excerpt, in_state};
use super::super::forms::{as_field, as_join};
use super::super::lets;
use super::super::reads::walk;
use super::{Machine, Operation, Reader};

impl Reader<'_> {
    pub(super) fn slips(&self, machine: &Machine) -> BTreeSet<String> {
        let model = self.binder.model;
        let derived = self.facts.iter().flat_map(|fact| defined(&fact.formula));
        let derived = BTreeSet::from_iter(derived);
        let mut notes = BTreeSet::new();
        for operation in &machine.operations {
            let own = operation.outcome.iter().filter(|part| !part.is_fact);
            let mut settled = derived.clone();
            settled.extend(own.flat_map(|part| later_fields(&part.formula)));
            let free = (machine.fields.iter()).filter(|field| !settled.contains(field));
            notes.extend(free.map(|&field| left_free(model, operation, field)));

            let follows_the_state = |part: &Formula| {
                let later = later_fields(&in_state(State::After, part));
                machine.fields.iter().any(|field| later.contains(field))
            };
            if let Ok((_, body)) = self.binder.predicate(&operation.name) {
                notes.extend(lets::notes(model, body, [], follows_the_state));
                notes.extend(tautologies(model, body));
            }
        }
        notes
    }
}

fn left_free(model: &Model, operation: &Operation, field: FieldId) -> String {
    let (place, field) = (model.sources.location(operation.span), model.field(field));
    let (owner, name) = (&model.sig(field.owner).name, &field.name);
    format!(
        "{place}: `{}` says nothing of `{name}'`, which may then take any value; keep it with `{owner}.{name}' = {owner}.{name}`",
        operation.name
    )
}

fn later_fields(formula: &Formula) -> BTreeSet<FieldId> {
    let mut fields = BTreeSet::new();
    walk(formula, |term, state| {
        if let (Child::Expr(expr), State::After) = (term, state) {
            fields.extend(as_field(expr));
        }
    });
    fields
}

/// The fields that `fact` equates with something; of two, the left.
fn defined(fact: &Formula) -> Vec<FieldId> {
    let last_field = |side: &Expr| as_field(as_join(side).map_or(side, |(_, field)| field));
    let mut fields = Vec::new();
    walk(fact, |term, _| {
        fields.extend(sides(term).into_iter().flatten().find_map(last_field));
    });
    fields
}

/// Such as `after S.keys = S.keys`.
fn tautologies(model: &Model, body: &Formula) -> Vec<String> {
    let (sources, mut notes) = (&model.sources, Vec::new());
    walk(body, |term, _| {
        let Some([left, right]) = sides(term).map(|sides| sides.map(Expr::span)) else {
            return;
        };
        let whole = term.span();
        // A side that a call or a `let` supplies has its text elsewhere.
        let is_written_here = (left.start, right.end) == (whole.start, whole.end);
        if is_written_here && sources.text(left) == sources.text(right) {
            let (place, text) = (sources.location(whole), excerpt(sources, whole));
            notes.push(format!(
                "{place}: `{text}` reads both sides in one state; prime one"
            ));
        }
    });
    notes
}

fn sides(term: Child<'_>) -> Option<[&Expr; 2]> {
    match term {
        Child::Formula(formula) => match formula.kind() {
            FormulaKind::Equal(left, right) => Some([left, right]),
            _ => None,
        },
        _ => None,
    }
}
