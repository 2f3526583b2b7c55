//! `byValue`, which leads from an object to what it holds, at any depth.
//!
//! Two objects have the same image just if a derived `PartialEq` would call them equal. Raw, weak
//! and index pointers go by identity. To the evaluators the image is a string that spells the
//! content. To the solver it is the first object with that content.

use alloy_lite::{
    BinaryOp, Column, Decl, Document, Expr, ExprKind, FieldId, Formula, FormulaKind, Model,
    Multiplicity, Relation, Rewriter, Scope, SourceFile, State,
};
use rustc_hash::FxHashMap;
use smallscope_runtime::{
    Form, Heap, Hold, ObjectId, Schema, Shape, SigId, SigKind, Target, Value,
};
use smallscope_translate::{Domain, Problem};

use crate::declare::BOOL_VALUES;
use crate::exact::terms::helper;
use crate::extent::{leads_to, scoped_types};
use crate::forms::as_field;
use crate::leaves::{Leaves, combined};
use crate::reads::Reads;

pub const NAME: &str = "byValue";

/// A longer text is replaced by a number, or those of a chain's nodes would take quadratic space.
const MAX_TEXT: usize = 512;

/// Whether a spec names `byValue`, and does not define it.
pub fn is_used(spec: &Document) -> bool {
    let is_named = |file: &SourceFile| !file.is_library && file.text.contains(NAME);
    let fields = spec.declared_sigs().into_iter().flat_map(|sig| sig.fields);
    spec.sources().files().iter().any(is_named)
        && fields.chain(spec.declared_funcs()).all(|name| name != NAME)
}

fn is_followed(shape: &Shape) -> bool {
    shape.sig().is_some() && !matches!(shape.hold, Hold::Raw | Hold::Weak | Hold::Index { .. })
}

/// Spells the contents of the objects of one call's two states.
pub(crate) struct Speller<'s> {
    schema: &'s Schema,
    long_texts: FxHashMap<String, usize>,
}

impl<'s> Speller<'s> {
    pub fn new(schema: &'s Schema) -> Self {
        Self {
            schema,
            long_texts: FxHashMap::default(),
        }
    }

    /// By object. `number` is the same for an object in both states.
    pub fn texts(&mut self, heap: &Heap, number: impl Fn(ObjectId) -> usize) -> Vec<String> {
        // Until an object is spelled, its identity stands for it, which cuts a cycle of `Rc`s.
        let mut texts = Vec::from_iter(heap.objects().map(|object| format!("${}", number(object))));
        let mut is_entered = vec![false; texts.len()];
        let mut pending = Vec::from_iter(heap.objects().skip(1).map(|object| (object, false)));
        while let Some((object, has_its_parts)) = pending.pop() {
            if has_its_parts {
                texts[object.index()] = self.text(heap, object, &texts, &number);
            } else if !std::mem::replace(&mut is_entered[object.index()], true) {
                pending.push((object, true));
                for (index, field) in self.schema.sig(heap.sig(object)).fields.iter().enumerate() {
                    for (item, shape) in heap.items(object, index).iter().zip(shapes(&field.shape))
                    {
                        if let (Value::Object(part), true) = (*item, is_followed(shape)) {
                            pending.push((part, false));
                        }
                    }
                }
            }
        }
        texts
    }

    fn text(
        &mut self,
        heap: &Heap,
        object: ObjectId,
        texts: &[String],
        number: impl Fn(ObjectId) -> usize,
    ) -> String {
        let item = |(item, shape): (&Value, &Shape)| match (*item, shape.target) {
            (Value::Object(part), _) if is_followed(shape) => texts[part.index()].clone(),
            (Value::Object(other), _) => format!("${}", number(other)),
            (Value::Int(int), Target::Bool) => BOOL_VALUES[int as usize].to_owned(),
            (Value::Int(int), Target::Enum(id)) => {
                self.schema.enums[id.index()].values[int as usize].clone()
            }
            (Value::Int(int), target) => target.spell(int),
            (Value::Text(text), _) => format!("{:?}", heap.text(text)),
            _ => "none".to_owned(),
        };
        let sig = self.schema.sig(heap.sig(object));
        let fields = sig.fields.iter().enumerate().map(|(index, field)| {
            let items = Vec::from_iter(
                heap.items(object, index)
                    .iter()
                    .zip(shapes(&field.shape))
                    .map(item),
            );
            let mut items = Vec::from_iter(
                items
                    .chunks(1 + field.shape.key().iter().len())
                    .map(|entry| entry.join(" -> ")),
            );
            if matches!(field.shape.form, Form::Set | Form::Map { .. }) {
                items.sort_unstable();
            }
            match field.shape.form {
                Form::One => format!(" {}: {}", field.name, items.concat()),
                _ => format!(" {}: [{}]", field.name, items.join(", ")),
            }
        });
        let text = format!("{} {{{} }}", sig.name, Vec::from_iter(fields).join(","));
        if text.len() <= MAX_TEXT {
            return text;
        }
        let fresh = self.long_texts.len();
        format!(
            "{}#{}",
            sig.name,
            self.long_texts.entry(text).or_insert(fresh)
        )
    }
}

/// The shape of each item of a slot, in which a map's keys and values alternate.
fn shapes(shape: &Shape) -> impl Iterator<Item = &Shape> {
    shape.key().into_iter().chain([shape]).cycle()
}

/// Rewrites formulas about one state for the solver.
pub(crate) fn for_the_solver(reads: &Reads, scope: &Scope) -> impl Rewriter + use<> {
    let definition = reads
        .layout
        .by_value
        .map(|field| (field, definition(reads, field, scope)));
    Leaves::in_one_state(move |expr: &Expr, _: State| {
        let (field, definition) = definition.as_ref()?;
        (as_field(expr) == Some(*field)).then(|| definition.clone())
    })
}

/// Leaves the solver no tuple of the field to choose, once no goal names it.
pub fn remove_from(problem: &mut Problem, field: FieldId) {
    let own = &mut std::sync::Arc::make_mut(&mut problem.model).fields[field.index()];
    (own.columns, own.multiplicity) = (vec![vec![Column::Int]], Multiplicity::Lone);
    problem.domains.push(Domain {
        field,
        column: 1,
        values: Vec::new(),
    });
}

/// Equality of content is the greatest fixed point of "their fields are equal". Each round looks
/// one level deeper.
fn definition(reads: &Reads, field: FieldId, scope: &Scope) -> Expr {
    let Reads {
        schema,
        model,
        layout,
    } = *reads;
    let span = model.field(field).span;
    let objects = |sig| Expr::relation(model, Relation::Sig(layout.sig(sig)), span);
    let is_recursive = |sig| {
        let variants = schema.sig_ids().filter(|&own| schema.top_level(own) == sig);
        let mut held = variants
            .flat_map(|own| &schema.sig(own).fields)
            .filter_map(|own| own.shape.sig());
        held.any(|held| leads_to(schema, held, sig))
    };
    let depth = |sig| {
        if is_recursive(sig) {
            scope.sigs[layout.sig(sig).index()].atoms
        } else {
            1
        }
    };
    let concrete = || {
        (schema.sig_ids().skip(1))
            .filter(|&sig| !matches!(schema.sig(sig).kind, SigKind::Enum { .. }))
    };
    let pairs =
        concrete().map(|sig| Expr::binary(BinaryOp::Product, &objects(sig), &objects(sig), span));
    let mut equal = combined(BinaryOp::Union, &Vec::from_iter(pairs));
    for _ in 0..scoped_types(schema).map(depth).sum() {
        let pairs = concrete().map(|sig| with_equal_fields(reads, sig, &objects(sig), &equal));
        equal = combined(BinaryOp::Union, &Vec::from_iter(pairs));
    }
    let first = Expr::new(ExprKind::FirstInRows(equal), span);
    Expr::binary(BinaryOp::Product, &objects(SigId::CALL), &first, span)
}

/// The pairs of `objects` whose fields agree, where `equal` says which of their parts do.
fn with_equal_fields(reads: &Reads, sig: SigId, objects: &Expr, equal: &Expr) -> Expr {
    let (model, span): (&Model, _) = (reads.model, objects.span());
    let decls = helper(model).map(|var| Decl::one(var, objects.clone()));
    let agrees = reads
        .schema
        .sig(sig)
        .fields
        .iter()
        .enumerate()
        .map(|(index, field)| {
            let relation =
                Expr::relation(model, Relation::Field(reads.layout.field(sig, index)), span);
            let [ours, theirs] = decls.each_ref().map(|decl| {
                let mut value = decl.variable(span).join(&relation);
                if is_followed(&field.shape) {
                    value = value.join(equal);
                }
                if field.shape.key().is_some_and(is_followed) {
                    value = equal.join(&value);
                }
                value
            });
            Formula::equal(ours, theirs, span)
        });
    let body = Formula::new(FormulaKind::And(agrees.collect()), span);
    Expr::new(ExprKind::Comprehension(decls.to_vec(), body), span)
}
