//! Whether two heaps are one input, up to a renaming of their objects.

use smallscope_runtime::{Form, Heap, ObjectId, Schema, Value};

/// It is quick if `known` is numbered breadth-first, as each object then has few candidates.
pub(crate) fn is_same_input(schema: &Schema, known: &Heap, other: &Heap) -> bool {
    known == other
        || known.object_count() == other.object_count() && {
            let mut renaming = Renaming {
                schema,
                known,
                other,
                images: Vec::with_capacity(known.object_count()),
            };
            renaming.extends_with(ObjectId::ROOT)
        }
}

struct Renaming<'a> {
    schema: &'a Schema,
    known: &'a Heap,
    other: &'a Heap,
    /// For the first objects of `known`.
    images: Vec<ObjectId>,
}

impl Renaming<'_> {
    fn extends_with(&mut self, image: ObjectId) -> bool {
        if self.images.contains(&image) {
            return false;
        }
        self.images.push(image);
        let mut mapped = (0..self.images.len() as u32).rev().map(ObjectId);
        let extends = mapped.all(|object| self.agrees(object))
            && (self.images.len() == self.known.object_count()
                || self.other.objects().any(|next| self.extends_with(next)));
        self.images.pop();
        extends
    }

    fn agrees(&self, object: ObjectId) -> bool {
        let (sig, image) = (self.known.sig(object), self.images[object.index()]);
        let mut fields = self.schema.sig(sig).fields.iter().enumerate();
        sig == self.other.sig(image)
            && fields.all(|(index, field)| {
                let (ours, theirs) = (
                    self.known.items(object, index),
                    self.other.items(image, index),
                );
                let is_unordered = |width| {
                    let has = |row| theirs.chunks(width).any(|twin| self.may_match(row, twin));
                    ours.chunks(width).all(has)
                };
                ours.len() == theirs.len()
                    && match field.shape.form {
                        Form::Set => is_unordered(1),
                        Form::Map { .. } => is_unordered(2),
                        _ => self.may_match(ours, theirs),
                    }
            })
    }

    /// An object that has no image yet matches any.
    fn may_match(&self, ours: &[Value], theirs: &[Value]) -> bool {
        ours.iter().zip(theirs).all(|pair| match pair {
            (Value::Object(own), Value::Object(twin)) => self
                .images
                .get(own.index())
                .is_none_or(|image| image == twin),
            (Value::Text(own), Value::Text(twin)) => {
                self.known.text(*own) == self.other.text(*twin)
            }
            (own, twin) => own == twin,
        })
    }
}
