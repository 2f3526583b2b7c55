//! The inputs of a comparison: all that the Rust types allow, whatever the spec declares.

use alloy_lite::{
    BinaryOp, Column, Expr, ExprKind, Fact, FactOrigin, FieldId, Formula, FormulaKind, Model,
    Multiplicity, Relation, SigId, UnaryOp,
};
use smallscope_runtime::{Form, Shape};

use super::conditions::Gatherer;
use super::mismatch::column_of;

impl Gatherer<'_> {
    /// The facts that the validity function is compared with.
    pub fn compared_facts(&self) -> impl Iterator<Item = &Fact> {
        self.facts().filter(|fact| match fact.origin {
            FactOrigin::Written => true,
            FactOrigin::Field(field) => self.loosened(field).is_some(),
            FactOrigin::Sig(sig) => self.is_loosened(sig),
        })
    }

    /// The model without those facts, and with each of their signatures and fields as its Rust type has it.
    pub fn model_of_the_types(&self) -> Model {
        let mut model = self.binder.model.clone();
        let is_compared = |fact: &Fact| {
            let mut compared = self.compared_facts();
            compared.any(|own| own.formula.id() == fact.formula.id())
        };
        model.facts.retain(|fact| !is_compared(fact));
        for id in model.sig_ids().filter(|&id| self.is_loosened(id)) {
            model.sigs[id.index()].multiplicity = Multiplicity::Set;
        }
        for id in self.binder.model.field_ids() {
            let Some(shape) = self.loosened(id) else {
                continue;
            };
            let field = &mut model.fields[id.index()];
            let shapes = shape.key().into_iter().chain([shape]);
            let column = |shape: &Shape| vec![column_of(self.binder.layout, shape.target)];
            let indices = field.is_seq.then(|| vec![Column::SeqIndex]);
            field.columns = indices.into_iter().chain(shapes.map(column)).collect();
            field.multiplicity = match shape.form {
                Form::One => Multiplicity::One,
                Form::Set => Multiplicity::Set,
                _ => Multiplicity::Lone,
            };
            let facts = declaration(&model, id).into_iter().map(|formula| Fact {
                name: String::new(),
                origin: FactOrigin::Field(id),
                formula,
            });
            model.facts.extend(facts);
        }
        model
    }

    /// Whether the user declared this signature of a Rust type.
    fn is_loosened(&self, id: SigId) -> bool {
        self.binder.layout.rust_sig(id).is_some()
            && self.binder.model.sig(id).span.file < self.first_generated
    }

    /// The Rust shape of a field that the user declared.
    fn loosened(&self, id: FieldId) -> Option<&Shape> {
        let field = self.binder.model.field(id);
        let (owner, index) = self.binder.layout.rust_field(self.binder.model, id)?;
        (field.span.file < self.first_generated)
            .then(|| &self.reads.schema.sig(owner).fields[index].shape)
    }
}

/// That only objects that exist are in the field's tuples, that a `one` field is never empty,
/// and that a sequence has no gaps.
fn declaration(model: &Model, id: FieldId) -> Vec<Formula> {
    let field = model.field(id);
    let make = |kind| Expr::new(kind, field.span);
    let named = |relation| {
        let arity = model.arity(relation);
        make(ExprKind::Relation { relation, arity })
    };
    let (tuples, owner) = (
        named(Relation::Field(id)),
        named(Relation::Sig(field.owner)),
    );
    let with_any = |op, front| make(ExprKind::Binary(op, front, make(ExprKind::Univ)));
    let columns = field.columns.iter();
    let all = columns.fold(owner.clone(), |front, _| with_any(BinaryOp::Product, front));
    let is_total = (field.multiplicity == Multiplicity::One)
        .then(|| FormulaKind::In(owner, with_any(BinaryOp::Join, tuples.clone())));
    let has_no_gaps = field.is_seq.then(|| {
        let indices = with_any(BinaryOp::Join, tuples.clone());
        let back = make(ExprKind::Unary(UnaryOp::Transpose, make(ExprKind::IntNext)));
        let earlier = make(ExprKind::Binary(BinaryOp::Join, indices.clone(), back));
        let valid = make(ExprKind::SeqIndices);
        let kept = ExprKind::Binary(BinaryOp::RangeRestriction, earlier, valid);
        FormulaKind::In(make(kept), indices)
    });
    let kinds = [FormulaKind::In(tuples, all)].into_iter();
    let kinds = kinds.chain(is_total).chain(has_no_gaps);
    kinds.map(|kind| Formula::new(kind, field.span)).collect()
}
