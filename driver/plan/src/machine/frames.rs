//! Refusing a predicate that leaves a field of the state open without saying so.
//!
//! In Alloy such a field may take any value, so the spec would accept whatever later calls return.

use std::collections::BTreeSet;

use alloy_lite::{
    Child, Diagnostic, Expr, FactOrigin, FieldId, Formula, FormulaKind, Model, Span, State,
};

use super::{Machine, Reader};
use crate::Obligation;
use crate::conjuncts::excerpt;
use crate::forms::{as_field, as_join};
use crate::reads::walk;

impl Reader<'_> {
    /// The fields that no fact derives from the others.
    pub(super) fn framed_fields(&self, fields: &[FieldId]) -> Vec<FieldId> {
        let facts = self.binder.model.facts.iter();
        let written = facts.filter(|fact| fact.origin == FactOrigin::Written);

        let derived = BTreeSet::from_iter(written.flat_map(|fact| defined(&fact.formula)));
        fields
            .iter()
            .copied()
            .filter(|field| !derived.contains(field))
            .collect()
    }

    pub(super) fn check_frames(&self, machine: &Machine) -> Result<(), Diagnostic> {
        let model = self.binder.model;
        let operations = machine
            .operations
            .iter()
            .map(|own| (&*own.name, own.span, &own.outcome));
        for (name, span, parts) in [(super::INIT, machine.init_span, &machine.init)]
            .into_iter()
            .chain(operations)
        {
            let own = || parts.iter().filter(|part: &&Obligation| !part.is_fact);
            own().try_for_each(|part| refuse_tautologies(model, &part.formula))?;
            let mentioned = BTreeSet::from_iter(own().flat_map(|part| later_fields(&part.formula)));
            if let Some(&field) = machine
                .framed
                .iter()
                .find(|field| !mentioned.contains(field))
            {
                return Err(left_open(model, name, span, field));
            }
        }
        Ok(())
    }
}

/// The refusal of the predicate `name`, which says nothing of `field`.
pub fn left_open(model: &Model, name: &str, span: Span, field: FieldId) -> Diagnostic {
    let declared = model.field(field);
    let path = format!("{}.{}", model.sig(declared.owner).name, declared.name);
    let (later, help) = match name {
        super::INIT => (
            path.clone(),
            format!("give it its first value, as in `{path} = …` or `no {path}`"),
        ),
        _ => (
            format!("{path}'"),
            format!("to keep it, write `{path}' = {path}`"),
        ),
    };
    Diagnostic::error(format!("`{name}` says nothing of `{later}`"))
        .label(span, "in Alloy the field may then take any value")
        .help(help)
        .help(format!(
            "to leave it open, say which values it may take, as in `{later} in …`"
        ))
}

/// The fields that `formula` reads in the later state.
pub fn later_fields(formula: &Formula) -> BTreeSet<FieldId> {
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
fn refuse_tautologies(model: &Model, formula: &Formula) -> Result<(), Diagnostic> {
    let (sources, mut found) = (&model.sources, None);
    walk(formula, |term, state| {
        let Some([left, right]) = sides(term).map(|sides| sides.map(Expr::span)) else {
            return;
        };
        let whole = term.span();
        // A side that a call or a `let` supplies has its text elsewhere.
        let is_written_here = (left.start, right.end) == (whole.start, whole.end) && left != right;
        let is_later = state == State::After || term.names_a_state();
        if is_written_here && is_later && sources.text(left) == sources.text(right) {
            found.get_or_insert((whole, excerpt(sources, left).replace('\'', "")));
        }
    });
    found.map_or(Ok(()), |(span, side)| {
        Err(
            Diagnostic::error("this reads both sides in one state, so it always holds")
                .label(span, "it does not keep the value")
                .help(format!("write `{side}' = {side}`, with no `after`")),
        )
    })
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
