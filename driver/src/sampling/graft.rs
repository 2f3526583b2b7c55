//! Changing one place in an input, with a part of another input or a fresh one.

use std::borrow::Cow;

use smallscope_plan::patterns::{has_patterns, keys, normalize, renumber};
use smallscope_runtime::{Form, Heap, ObjectId, SigId, Value};

use super::{Generator, Growth};
use crate::heaps::{copy_value, reachable};

/// The most objects and items in a fresh part.
const LARGEST_PART: usize = 3;
/// The keys of a host are moved this far apart, so that those of any part fit between two.
const KEY_SPACING: i128 = 1 << 20;

/// A field that holds one value, or one item of a collection.
#[derive(Clone, Copy)]
struct Link {
    object: ObjectId,
    field: usize,
    index: Option<usize>,
}

impl Link {
    /// Returns what it held.
    fn replace(self, heap: &mut Heap, value: Value) -> Option<Value> {
        let place = match self.index {
            Some(index) => heap.item_mut(self.object, self.field, index),
            None => heap.slot_mut(self.object, self.field),
        };
        Some(std::mem::replace(place?, value))
    }
}

pub(super) struct Graft<'g, 'a> {
    pub growth: &'a Growth<'a>,
    pub generator: &'g mut Generator<'a>,
    /// Fresh parts have the values of an input of this size.
    pub scale: usize,
    pub host: &'g Heap,
    pub donor: &'g Heap,
}

/// Each step gives `None` if what it drew does not fit.
impl<'g> Graft<'g, '_> {
    pub fn candidate(&mut self) -> Option<Heap> {
        let (growth, schema, host) = (self.growth, self.growth.schema, self.host);
        let fields =
            |object| (0..growth.field_count(host.sig(object))).map(move |own| (object, own));
        let (object, field) = self.one_of(host.objects().flat_map(fields))?;
        let shape = &schema.sig(host.sig(object)).fields[field].shape;
        let mut heap = host.clone();
        renumber(schema, &mut heap, &mut |_, rank| (rank + 1) * KEY_SPACING);

        let link = |index| Link {
            object,
            field,
            index,
        };
        match (shape.sig(), shape.form.is_collection()) {
            (Some(sig), false) => self.change_link(&mut heap, link(None), sig),
            (None, false) => self.change_scalar(&mut heap, link(None)),
            (Some(sig), true) if shape.key().is_none() && self.generator.below(2) == 0 => {
                let index = self.generator.below(host.items(object, field).len());
                self.change_link(&mut heap, link(Some(index)), sig)
            }
            _ => self.change_row(&mut heap, object, field),
        }?;
        heap = reachable(schema, &heap);
        normalize(schema, &mut heap);
        Some(heap)
    }

    /// Puts another object of the type `sig` in its place, which may hold the old one.
    fn change_link(&mut self, heap: &mut Heap, link: Link, sig: SigId) -> Option<()> {
        let first_new = heap.object_count();
        let (source, wraps, has_other_parts) = match self.generator.below(6) {
            0 => (self.fresh(sig, 0..LARGEST_PART)?, false, false),
            1 => (Cow::Borrowed(self.host), false, false),
            2 => (Cow::Borrowed(self.donor), false, false),
            3 => (Cow::Borrowed(self.donor), true, false),
            4 => (self.fresh(sig, 1..LARGEST_PART)?, true, false),
            _ => (self.fresh(sig, 1..2)?, self.generator.below(4) > 0, true),
        };
        let part = self.take(source, sig, heap, link.object)?;
        let old = link.replace(heap, part)?;
        let mut inner = self.links_from(heap, first_new);
        if wraps {
            let holes = (0..inner.len()).filter(|&own| inner[own].1 == sig);
            let (hole, _) = inner.swap_remove(self.one_of(holes)?);
            // An empty link fits only where the type has one too.
            let form = &self.growth.schema.sig(heap.sig(hole.object)).fields[hole.field]
                .shape
                .form;
            if old != Value::None || *form == Form::Lone {
                hole.replace(heap, old);
            }
        }
        for (other, sig) in inner.into_iter().filter(|_| has_other_parts) {
            if let Some(&source) = [self.host, self.donor].get(self.generator.below(3))
                && let Some(part) = self.take(Cow::Borrowed(source), sig, heap, other.object)
            {
                other.replace(heap, part);
            }
        }
        Some(())
    }

    /// Those of the objects from `first` on, each with the type that it leads to.
    fn links_from(&self, heap: &Heap, first: usize) -> Vec<(Link, SigId)> {
        let mut links = Vec::new();
        for object in heap.objects().skip(first) {
            for (field, declared) in self
                .growth
                .schema
                .sig(heap.sig(object))
                .fields
                .iter()
                .enumerate()
            {
                let Some(sig) = declared.shape.sig() else {
                    continue;
                };
                let link = |index| {
                    (
                        Link {
                            object,
                            field,
                            index,
                        },
                        sig,
                    )
                };
                match declared.shape.form {
                    Form::One | Form::Lone => links.push(link(None)),
                    Form::Map { .. } => links.extend(
                        (1..heap.items(object, field).len())
                            .step_by(2)
                            .map(Some)
                            .map(link),
                    ),
                    _ => links.extend((0..heap.items(object, field).len()).map(Some).map(link)),
                }
            }
        }
        links
    }

    /// Gives it what the same field has elsewhere, which keeps to the values that the user has set.
    fn change_scalar(&mut self, heap: &mut Heap, link: Link) -> Option<()> {
        let (source, twin) = self.twin(heap, link.object)?;
        let value = copy_value(
            self.growth.schema,
            &source,
            source.get(twin, link.field),
            heap,
        );
        link.replace(heap, value).map(drop)
    }

    /// Adds an item or an entry, or puts it in the place of one.
    fn change_row(&mut self, heap: &mut Heap, object: ObjectId, field: usize) -> Option<()> {
        let schema = self.growth.schema;
        let shape = &schema.sig(heap.sig(object)).fields[field].shape;
        let (source, twin) = self.twin(heap, object)?;
        let width = 1 + usize::from(shape.key().is_some());
        let row = self.one_of(source.items(twin, field).chunks(width))?;
        let row = Vec::from_iter(
            row.iter()
                .map(|&item| copy_value(schema, &source, item, heap)),
        );
        let rows = heap.items(object, field).len() / width;
        let is_array = matches!(shape.form, Form::Seq { length: Some(_) });
        let replaced = usize::from(is_array || rows > 0 && self.generator.below(4) == 0);
        let start = width * self.generator.below(rows + 1 - replaced);
        (heap.items_mut(object, field)).splice(start..start + width * replaced, row);
        Some(())
    }

    /// An object of the same variant as `object`, with the heap that has it.
    fn twin(&mut self, heap: &Heap, object: ObjectId) -> Option<(Cow<'g, Heap>, ObjectId)> {
        let sig = heap.sig(object);
        let source = match self.generator.below(3) {
            0 => Cow::Borrowed(self.donor),
            _ => self.fresh(sig, 1..LARGEST_PART + 1)?,
        };
        let source = self.with_keys_near(source, heap, object);
        let twin = self.one_of(source.objects().filter(|&own| source.sig(own) == sig))?;
        Some((source, twin))
    }

    fn fresh(&mut self, sig: SigId, sizes: std::ops::Range<usize>) -> Option<Cow<'g, Heap>> {
        let size = sizes.start + self.generator.below(sizes.len());
        Some(Cow::Owned(
            self.generator.part(sig, size, self.scale)?.clone(),
        ))
    }

    /// Copies an object of the type `sig` into `heap`, for `owner` to hold: all of a fresh part, or
    /// any part of an input.
    fn take(
        &mut self,
        source: Cow<Heap>,
        sig: SigId,
        heap: &mut Heap,
        owner: ObjectId,
    ) -> Option<Value> {
        let schema = self.growth.schema;
        let mut alike = source
            .objects()
            .filter(|&own| schema.top_level(source.sig(own)) == sig);
        let part = match source {
            Cow::Owned(_) => alike.next(),
            Cow::Borrowed(_) => self.one_of(alike),
        }?;
        let source = self.with_keys_near(source, heap, owner);
        Some(copy_value(schema, &source, Value::Object(part), heap))
    }

    /// Ranks mean nothing in another input. The source's keys go just below or above one of the
    /// owner's, as those of a search tree's child do, or of any other object.
    fn with_keys_near<'s>(
        &mut self,
        mut source: Cow<'s, Heap>,
        heap: &Heap,
        owner: ObjectId,
    ) -> Cow<'s, Heap> {
        let schema = self.growth.schema;
        if has_patterns(schema) {
            let fields = schema
                .sig(heap.sig(owner))
                .fields
                .iter()
                .zip(heap.slots(owner));
            let own = fields.filter_map(|(field, slot)| match *slot {
                Value::Int(key) if field.shape.target.is_key() => Some(key),
                _ => None,
            });
            let near = self.one_of(own).filter(|_| self.generator.below(4) > 0);
            let near = near.or_else(|| self.one_of(keys(schema, heap).into_iter()));
            let start = near.unwrap_or(0) + [-KEY_SPACING / 2, 0, 1][self.generator.below(3)];
            renumber(schema, source.to_mut(), &mut |_, key| start + key);
        }
        source
    }

    fn one_of<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        let mut items = Vec::from_iter(items);
        let position = self.generator.below(items.len());
        (position < items.len()).then(|| items.swap_remove(position))
    }
}
