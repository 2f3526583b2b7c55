//! The places in a heap that hold one value each.

use smallscope_runtime::{Heap, ObjectId, Schema, SigId, Target, Value};

/// A field that holds a value, or one item of a collection.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub object: ObjectId,
    pub sig: SigId,
    pub field: usize,
    /// Among the field's items. A map's keys and values alternate.
    pub index: Option<usize>,
    pub is_key: bool,
    pub target: Target,
    /// What it held when it was listed.
    pub value: Value,
}

impl Site {
    pub fn set(&self, heap: &mut Heap, value: Value) {
        match self.index {
            Some(index) => heap.items_mut(self.object, self.field)[index] = value,
            None => heap.set(self.object, self.field, value),
        }
    }
}

/// By object, then by field, then by item.
pub(crate) fn sites(schema: &Schema, heap: &Heap) -> Vec<Site> {
    let mut sites = Vec::new();
    for object in heap.objects() {
        let sig = heap.sig(object);
        for (field, declared) in schema.sig(sig).fields.iter().enumerate() {
            let (shape, is_collection) = (&declared.shape, declared.shape.form.is_collection());
            for (index, &value) in heap.items(object, field).iter().enumerate() {
                let key = shape.key().filter(|_| index % 2 == 0);
                sites.push(Site {
                    object,
                    sig,
                    field,
                    index: is_collection.then_some(index),
                    is_key: key.is_some(),
                    target: key.unwrap_or(shape).target,
                    value,
                });
            }
        }
    }
    sites
}
