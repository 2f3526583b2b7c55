//! The `u128`s above `i128::MAX`, which no integer of a spec stands for.

use alloy_lite::{Child, Diagnostic, ExprKind, FieldId, Formula, Relation};
use smallscope_runtime::{Heap, IntKind, Value};

use crate::{Error, Plan};

impl Plan {
    pub fn has_u128(&self) -> bool {
        (self.schema.shapes()).any(|shape| shape.target.int_kind() == Some(IntKind::U128))
    }

    /// Each field of `heap` that holds such a value, with the first one.
    pub fn wide_values(&self, heap: &Heap) -> Vec<(FieldId, u128)> {
        let mut found: Vec<(FieldId, u128)> = Vec::new();
        for object in heap.objects() {
            let sig = heap.sig(object);
            for (index, field) in self.schema.sig(sig).fields.iter().enumerate() {
                let shapes = field.shape.key().into_iter().chain([&field.shape]).cycle();
                let mut items = heap.items(object, index).iter().zip(shapes);
                let wide = items.find_map(|(&item, shape)| match item {
                    Value::Int(int) if shape.target.is_wrapped(int) => Some(int as u128),
                    _ => None,
                });
                let field = self.layout.field(sig, index);
                if found.iter().all(|known| known.0 != field) {
                    found.extend(wide.map(|wide| (field, wide)));
                }
            }
        }
        found
    }

    /// Fails if one of `formulas` reads a field that holds one of these `values`.
    pub fn refuse_wide<'f>(
        &self,
        values: &[(FieldId, u128)],
        formulas: impl IntoIterator<Item = &'f Formula>,
    ) -> Result<(), Error> {
        if values.is_empty() {
            return Ok(());
        }
        let mut refusal = None;
        let mut visit = |term: Child| {
            if let Child::Expr(expr) = term
                && let ExprKind::Relation { relation: Relation::Field(field), .. } = *expr.kind()
                && let Some((_, value)) = values.iter().find(|own| own.0 == field)
                // The field's own declaration holds of any integer.
                && expr.span() != self.model.field(field).span
            {
                refusal.get_or_insert_with(|| {
                    Diagnostic::error(format!("a spec cannot read the `u128` {value}"))
                        .label(expr.span(), "this holds it")
                        .help("a spec's integers end at `i128::MAX`; assert this condition in Rust")
                });
            }
        };
        (formulas.into_iter())
            .for_each(|formula| Child::Formula(formula).for_each_descendant(&mut visit));
        refusal.map_or(Ok(()), |why| {
            Err(Error::at(why, &self.model.sources).too_costly_if(true))
        })
    }
}
