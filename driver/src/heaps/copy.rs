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
    let mut copier = Copier {
        schema,
        from,
        to,
        copies: vec![None; from.object_count()],
        reached: vec![ObjectId::ROOT],
    };
    copier.copies[ObjectId::ROOT.index()] = Some(ObjectId::ROOT);
    (fields.iter()).for_each(|&field| copier.field(ObjectId::ROOT, field));
    also.iter().for_each(|&object| _ = copier.object(object));
    let mut next = 1;
    while let Some(&object) = copier.reached.get(next) {
        (0..from.slots(object).len()).for_each(|field| copier.field(object, field));
        next += 1;
    }
    copier.reached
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

impl Copier<'_> {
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
