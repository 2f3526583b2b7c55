//! Copying the part of a heap that some arguments reach.

use smallscope_runtime::{Heap, ObjectId, Schema, Value};

/// Copies the call's `fields`, the objects `also`, and all that these reach, with their origins.
/// Returns the objects that were copied, the root first.
pub(crate) fn copy(
    schema: &Schema,
    from: &Heap,
    fields: &[usize],
    also: &[ObjectId],
    to: &mut Heap,
) -> Vec<ObjectId> {
    let mut copier = Copier::new(schema, from, to);
    (fields.iter()).for_each(|&field| copier.field(ObjectId::ROOT, field));
    also.iter().for_each(|&object| _ = copier.object(object));
    copier.finish()
}

/// Copies one value and all that it reaches, and gives it as `to` has it.
pub(crate) fn copy_value(schema: &Schema, from: &Heap, value: Value, to: &mut Heap) -> Value {
    let mut copier = Copier::new(schema, from, to);
    let copy = copier.value(value);
    copier.finish();
    copy
}

/// An input without the objects that its arguments do not reach, numbered breadth-first.
pub(crate) fn reachable(schema: &Schema, input: &Heap) -> Heap {
    let (parameters, mut to) = (
        Vec::from_iter(0..schema.parameters.len()),
        Heap::new(schema),
    );
    copy(schema, input, &parameters, &[], &mut to);
    to
}

struct Copier<'a> {
    schema: &'a Schema,
    from: &'a Heap,
    to: &'a mut Heap,
    /// By object of `from`.
    copies: Vec<Option<ObjectId>>,
    reached: Vec<ObjectId>,
}

impl<'a> Copier<'a> {
    fn new(schema: &'a Schema, from: &'a Heap, to: &'a mut Heap) -> Self {
        let mut copies = vec![None; from.object_count()];
        copies[ObjectId::ROOT.index()] = Some(ObjectId::ROOT);
        Self {
            schema,
            from,
            to,
            copies,
            reached: vec![ObjectId::ROOT],
        }
    }

    /// Fills the objects that were reached, and returns them.
    fn finish(mut self) -> Vec<ObjectId> {
        let mut next = 1;
        while let Some(&object) = self.reached.get(next) {
            (0..self.from.slots(object).len()).for_each(|field| self.field(object, field));
            next += 1;
        }
        self.reached
    }

    fn object(&mut self, object: ObjectId) -> ObjectId {
        *self.copies[object.index()].get_or_insert_with(|| {
            let copy = self.to.add(self.schema, self.from.sig(object));
            self.to.set_origin(copy, self.from.origin(object));
            self.reached.push(object);
            copy
        })
    }

    fn field(&mut self, owner: ObjectId, field: usize) {
        let (from, copy) = (self.from, self.object(owner));
        match from.get(owner, field) {
            Value::List(list) => {
                let items = from.list(list).iter().map(|&item| self.value(item));
                *self.to.items_mut(copy, field) = items.collect();
            }
            single => {
                let value = self.value(single);
                self.to.set(copy, field, value);
            }
        }
    }

    fn value(&mut self, value: Value) -> Value {
        match value {
            Value::Object(object) => Value::Object(self.object(object)),
            Value::Text(text) => self.to.add_text(self.from.text(text)),
            plain => plain,
        }
    }
}
