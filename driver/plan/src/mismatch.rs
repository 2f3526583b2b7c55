//! Checking the signatures that a spec declares against the Rust types.

use alloy_lite::{
    Child, Column, Diagnostic, ExprKind, Fact, FactOrigin, Field, FieldId, Model, Multiplicity,
    Parent, Relation, SigId,
};
use smallscope_runtime::{self as runtime, Form, Shape, SigKind, Target};

use super::bind::Binder;
use super::declare::Spelling;
use super::layout::Layout;

/// Runs before names are resolved, where a missing field would only show as an unknown name.
pub(crate) fn field_names(spelling: &Spelling) -> Result<(), Diagnostic> {
    for id in spelling.schema.sig_ids() {
        let Some(declared) = spelling.declared(spelling.sig(id)) else {
            continue;
        };
        let ours: Vec<&String> = spelling
            .schema
            .sig(id)
            .fields
            .iter()
            .map(|field| &field.name)
            .collect();
        let extra = declared.fields.iter().filter(|name| !ours.contains(name));
        let missing = ours.iter().filter(|name| !declared.fields.contains(name));
        let faults: Vec<String> = extra
            .map(|name| format!("the Rust type has no field `{name}`"))
            .chain(missing.map(|name| format!("the field `{name}` is missing")))
            .collect();
        if !faults.is_empty() {
            return Err(differs(spelling, id, declared.span, &faults.join("; ")));
        }
    }
    Ok(())
}

pub(crate) fn declarations(
    spelling: &Spelling,
    model: &Model,
    layout: &Layout,
) -> Result<(), Diagnostic> {
    rust_types(spelling, model, layout)?;
    model
        .sig_ids()
        .filter(|&sig| layout.rust_sig(sig).is_none())
        .try_for_each(|sig| extra_sig(model, layout, sig))
}

pub(crate) fn rust_types(
    spelling: &Spelling,
    model: &Model,
    layout: &Layout,
) -> Result<(), Diagnostic> {
    for id in spelling.schema.sig_ids().skip(1) {
        hierarchy(spelling, model, layout, id)?;
        for (index, field) in spelling.schema.sig(id).fields.iter().enumerate() {
            let declared = model.field(layout.field(id, index));
            if !fits(model, layout, declared, &field.shape) {
                let label = format!(
                    "in Rust this is `{}: {}`",
                    field.name,
                    spelling.bound(&field.shape)
                );
                return Err(differs(spelling, id, declared.span, &label));
            }
            let is_implicitly_one = declared.multiplicity == Multiplicity::One
                && !written_bound(model, declared)
                    .split_whitespace()
                    .any(|word| word == "one");
            if field.shape.form == Form::Lone && is_implicitly_one {
                let (name, target) = (&field.name, spelling.target(field.shape.target));
                return Err(Diagnostic::error(format!("`{name}` may be empty in Rust, and this declaration rules that out"))
        .label(declared.span, "with no multiplicity, Alloy reads `one`")
        .help(format!("write `{name}: lone {target}`, or `{name}: one {target}` if no input or output may lack it")));
            }
        }
    }
    enums(model, layout)
}

/// What follows the colon in a field's declaration.
fn written_bound<'m>(model: &'m Model, field: &Field) -> &'m str {
    let rest = &model.sources.file(field.span.file).text[field.span.end as usize..];
    let bound = rest.split_once(':').map_or(rest, |(_, bound)| bound);
    bound
        .split([',', '}', '\n'])
        .map(str::trim)
        .find(|part| !part.is_empty())
        .unwrap_or_default()
}

/// Whether the spec declares a field of a Rust type otherwise than the type itself does.
pub(crate) fn is_narrower(binder: &Binder, id: FieldId) -> bool {
    let Binder {
        spelling,
        model,
        layout,
    } = *binder;
    let Some((owner, index)) = layout.rust_field(model, id) else {
        return false;
    };

    let words = |text: &str| text.trim().trim_start_matches("one ").replace(' ', "");
    words(written_bound(model, model.field(id)))
        != words(&spelling.bound(&spelling.schema.sig(owner).fields[index].shape))
}

fn differs(
    spelling: &Spelling,
    id: runtime::SigId,
    span: alloy_lite::Span,
    label: &str,
) -> Diagnostic {
    let sig = spelling.schema.sig(id);
    Diagnostic::error(format!(
        "the spec's `{}` does not match the Rust type `{}`",
        sig.name, sig.rust_name
    ))
    .label(span, label)
    .help(format!(
        "the Rust type reads `{}`",
        spelling.declaration(id)
    ))
    .help("declare it so, or leave the signature out")
}

fn hierarchy(
    spelling: &Spelling,
    model: &Model,
    layout: &Layout,
    id: runtime::SigId,
) -> Result<(), Diagnostic> {
    let (sig, kind) = (model.sig(layout.sig(id)), spelling.schema.sig(id).kind);
    let parent = match kind {
        SigKind::Variant { of } => Parent::Extends(layout.sig(of)),
        _ => Parent::TopLevel,
    };
    let label = if sig.parent != parent {
        "it extends another signature than the Rust type does"
    } else if matches!(kind, SigKind::Enum { .. }) && !sig.is_abstract {
        "an enum is an abstract signature"
    } else if model.orders.iter().any(|order| order.sig == layout.sig(id)) {
        "it is ordered, but Rust objects have no order"
    } else {
        return Ok(());
    };
    Err(differs(spelling, id, sig.span, label))
}

/// A declaration may be narrower than the Rust type: it is then a fact about both states.
fn fits(model: &Model, layout: &Layout, declared: &Field, shape: &Shape) -> bool {
    let holds = |union: &[Column], target| {
        union
            .iter()
            .all(|&column| is_within(model, layout, column, target))
    };
    let is_seq = matches!(shape.form, Form::Seq { .. });
    declared.is_seq == is_seq
        && match (&shape.form, declared.columns.as_slice()) {
            (Form::One, [last]) => {
                declared.multiplicity == Multiplicity::One && holds(last, shape.target)
            }
            (Form::Lone, [last]) => declared.is_functional() && holds(last, shape.target),
            (Form::Set, [last]) | (Form::Seq { .. }, [_, last]) => holds(last, shape.target),
            (Form::Map { key }, [first, last]) => {
                declared.is_functional() && holds(first, key.target) && holds(last, shape.target)
            }
            _ => false,
        }
}

/// The column that holds just the values of `target`.
pub(crate) fn column_of(layout: &Layout, target: Target) -> Column {
    match target {
        Target::Int { .. } | Target::Float(_) | Target::Char => Column::Int,
        Target::String => Column::String,
        Target::Sig(sig) => Column::Sig(layout.sig(sig)),
        Target::Bool | Target::Enum(_) => layout
            .values(target)
            .map_or(Column::Univ, |values| Column::Sig(values.sig)),
    }
}

pub(crate) fn is_within(model: &Model, layout: &Layout, column: Column, target: Target) -> bool {
    match (column, column_of(layout, target)) {
        (Column::Sig(sig), Column::Sig(whole)) => {
            model.ancestors(sig).any(|ancestor| ancestor == whole)
        }
        (Column::SeqIndex, Column::Int) => true,
        (column, whole) => column == whole,
    }
}

fn enums(model: &Model, layout: &Layout) -> Result<(), Diagnostic> {
    for item in layout.all_values() {
        let sig = model.sig(item.sig);
        let mut children: Vec<SigId> = model.children(item.sig).collect();
        let mut values = item.values.clone();
        children.sort_unstable();
        values.sort_unstable();
        if children != values
            || !sig.is_abstract
            || !values.iter().all(|&value| model.sig(value).is_one())
        {
            let names: Vec<&str> = item
                .values
                .iter()
                .map(|&value| model.sig(value).name.as_str())
                .collect();
            return Err(Diagnostic::error(format!(
                "the spec's `{}` does not match the Rust type",
                sig.name
            ))
            .label(sig.span, "it has other values")
            .help(format!(
                "the Rust type reads `enum {} {{ {} }}`",
                sig.name,
                names.join(", ")
            )));
        }
    }
    Ok(())
}

/// A signature for some other check's types stays empty, and one of plain names is a constant.
fn extra_sig(model: &Model, layout: &Layout, id: SigId) -> Result<(), Diagnostic> {
    let sig = model.sig(id);
    let has_fields = model
        .fields
        .iter()
        .any(|field| model.ancestors(id).any(|owner| owner == field.owner));
    let is_ordered = model
        .orders
        .iter()
        .any(|order| order.sig == id && !order.is_enum);
    let must_have_atoms =
        is_ordered || sig.multiplicity == Multiplicity::Some || sig.is_one() && has_fields;
    if sig.is_subset() || !layout.is_constant(model, id) || must_have_atoms {
        return Err(
            no_rust_type(model, id).help("define it with a `fun`, or move it to another spec")
        );
    }
    Ok(())
}

pub(crate) fn no_rust_type(model: &Model, id: SigId) -> Diagnostic {
    let sig = model.sig(id);
    Diagnostic::error(format!(
        "the function's types have nothing named `{}`",
        sig.name
    ))
    .label(sig.span, "no Rust value says what this signature holds")
}

/// Refuses a fact on a signature that no Rust type stands for, if that looks like a type which the
/// spec leaves out. Any other may serve the check of another function.
pub(crate) fn misnamed_sigs<'f>(
    binder: &Binder,
    facts: impl Iterator<Item = &'f Fact>,
) -> Result<(), Diagnostic> {
    let Binder {
        spelling,
        model,
        layout,
    } = *binder;
    let mut constrained = Vec::new();
    for fact in facts.filter(|fact| fact.origin == FactOrigin::Written) {
        Child::Formula(&fact.formula).for_each_descendant(&mut |term| {
            if let Child::Expr(expr) = term
                && let ExprKind::Relation {
                    relation: Relation::Sig(sig),
                    ..
                } = *expr.kind()
            {
                constrained.push(sig);
            }
        });
    }
    let refusal = |id: SigId| {
        let fields = model.fields.iter().filter(|field| field.owner == id);
        let fields = Vec::from_iter(fields.map(|field| &field.name));
        let shared = |own: &&runtime::Sig| {
            let is_shared = |field: &&runtime::Field| fields.contains(&&field.name);
            own.fields.iter().filter(is_shared).count()
        };
        let types = spelling.schema.sigs.iter().skip(1).rev();
        let meant = (types.filter(|own| spelling.declared(&own.name).is_none()))
            .max_by_key(shared)
            .filter(|own| 2 * shared(own) >= fields.len().max(1))?;
        Some(no_rust_type(model, id).help(format!(
            "its facts would not be checked: did you mean `{0}`? If it serves another check, declare `{0}` too",
            meant.name
        )))
    };
    let mut unknown = constrained
        .into_iter()
        .filter(|&id| layout.is_constant(model, id));
    unknown.find_map(refusal).map_or(Ok(()), Err)
}
