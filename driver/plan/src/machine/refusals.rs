//! What a spec of call sequences cannot say.

use alloy_lite::{Child, Column, Diagnostic, ExprKind, FieldId, Formula, Model, Relation};
use smallscope_runtime::{EnumId, Target};

use super::super::Layout;
use super::super::reads::mention_of_after;
use super::is_fixed;

/// A state is made of atoms that are the same from call to call.
pub(super) fn check_state(
    model: &Model,
    layout: &Layout,
    fields: &[FieldId],
) -> Result<(), Diagnostic> {
    let is_loose = |&sig: &_| layout.rust_sig(sig).is_none() && !is_fixed(model, layout, sig);
    if let Some(sig) = model.sig_ids().find(is_loose).map(|sig| model.sig(sig)) {
        let why = format!("nothing says what the signature `{}` holds", sig.name);
        return Err(Diagnostic::error(why)
            .label(sig.span, "this is no Rust type, `one sig` or `enum`")
            .help("keep the state in the fields of a `one sig`"));
    }
    let is_passing = |column: &Column| match *column {
        Column::Sig(sig) => layout.rust_sig(sig).is_some(),
        column => column == Column::Univ,
    };
    let mut fields = fields.iter().map(|&field| model.field(field));
    match fields.find(|field| field.columns.iter().flatten().any(is_passing)) {
        None => Ok(()),
        Some(field) => Err(Diagnostic::error(format!(
            "the state's field `{}` could hold an object of a call",
            field.name
        ))
        .label(field.span, "such an object lasts for one call")
        .help("a state holds integers, strings, and the values of enums without data")),
    }
}

pub(super) fn check_one_state(formula: &Formula, what: &str) -> Result<(), Diagnostic> {
    mention_of_after(formula).map_or(Ok(()), |span| {
        Err(
            Diagnostic::error(format!("{what} cannot read a later state"))
                .label(span, "only an operation relates two states"),
        )
    })
}

/// A spec that tells an enum's values apart could allow one sequence and forbid its renaming.
pub(super) fn check_alike<'f>(
    model: &Model,
    layout: &Layout,
    id: EnumId,
    formulas: impl Iterator<Item = &'f Formula>,
) -> Result<(), Diagnostic> {
    let item = layout.values(Target::Enum(id)).expect("it is an enum");
    let tells_apart = |relation| match relation {
        Relation::Sig(sig) => item.values.contains(&sig),
        Relation::Field(field) => item.values.contains(&model.field(field).owner),
        Relation::Order(order) => model.order(order).sig == item.sig,
    };
    let mut found = None;
    for formula in formulas {
        Child::Formula(formula).for_each_descendant(&mut |term| {
            if let Child::Expr(expr) = term
                && matches!(*expr.kind(), ExprKind::Relation { relation, .. } if tells_apart(relation))
            {
                let is_hidden = model.sources.file(expr.span().file).is_library;
                found.get_or_insert(if is_hidden { formula.span() } else { expr.span() });
            }
        });
    }
    found.map_or(Ok(()), |span| {
        let name = &model.sig(item.sig).name;
        Err(
            Diagnostic::error(format!("the values of `{name}` are not interchangeable"))
                .label(span, "this tells them apart"),
        )
    })
}
