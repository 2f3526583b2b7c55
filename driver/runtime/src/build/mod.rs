//! a2j: from a flat heap to Rust values.

mod pins;
mod placing;

pub(crate) use pins::{PinnedField, check_owners};
pub(crate) use placing::{Boxes, Built, Claim};

use crate::memory::Nodes;
use crate::types::build_atom;
use crate::{Heap, ObjectId, Relational, Representation, Schema, Sig, SigId, SigKind, Value};
use std::mem::ManuallyDrop;

#[doc(hidden)]
pub struct Builder<'h> {
    sigs: &'h [Sig],
    heap: &'h Heap,
    nodes: &'h mut Nodes,
    built: &'h mut Built,
    /// See [`Builder::complete`].
    is_observed: bool,
    /// The number of pointers that were made to nodes not yet filled.
    forward_pointers: usize,
}

impl<'h> Builder<'h> {
    /// Builds what `make` takes from the root's slots. `built` must be prepared.
    #[inline]
    pub(crate) fn run<T>(
        schema: &'h Schema,
        heap: &'h Heap,
        nodes: &'h mut Nodes,
        built: &'h mut Built,
        make: impl FnOnce(&mut Slots<'_, 'h>) -> T,
    ) -> T {
        let mut builder = Builder {
            sigs: &schema.sigs,
            heap,
            nodes,
            built,
            is_observed: false,
            forward_pointers: 0,
        };
        // After a panic some nodes are not filled, so nothing that points to them may be dropped.
        let value = make(&mut builder.slots(&Value::Object(ObjectId::ROOT)));
        let value = ManuallyDrop::new(value);
        builder.finish();
        ManuallyDrop::into_inner(value)
    }

    /// The slots of an object, to build its fields from.
    #[inline(always)]
    pub fn slots(&mut self, value: &Value) -> Slots<'_, 'h> {
        let object = object(value);
        Slots {
            rest: self.heap.slot_range(object),
            object,
            builder: self,
        }
    }

    #[inline(always)]
    fn top_level(&self, sig: SigId) -> SigId {
        match self.sigs[sig.index()].kind {
            SigKind::Variant { of } => of,
            _ => sig,
        }
    }

    /// The value of a field that has no slot.
    pub fn skipped<T>(&mut self, make: impl FnOnce() -> T) -> T {
        self.built.ran_user_code = true;
        make()
    }

    /// The index of a value of a fieldless enum that has `count`.
    #[inline]
    pub fn plain_enum(&self, value: &Value, count: usize) -> usize {
        match *value {
            Value::Int(index) if (index as u128) < count as u128 => index as usize,
            _ => mismatch(value, "a value of the enum"),
        }
    }

    #[inline]
    pub(crate) fn items(&self, value: &Value) -> &'h [Value] {
        match *value {
            Value::None => &[],
            Value::List(list) => self.heap.list(list),
            _ => mismatch(value, "a collection"),
        }
    }

    #[inline(always)]
    pub(crate) fn representation(&self) -> Representation {
        self.heap.representation()
    }

    /// How many items a growable collection should have room for beyond its own.
    #[inline]
    pub(crate) fn spare_capacity(&self) -> usize {
        match self.representation() {
            Representation::SpareCapacity => Representation::SPARE,
            _ => 0,
        }
    }

    pub(crate) fn text(&self, value: &Value) -> &'h str {
        match *value {
            Value::Text(text) => self.heap.text(text),
            _ => mismatch(value, "a string"),
        }
    }

    /// Builds a value that code of the user's is about to look at, so that no node behind its
    /// pointers is left to be filled later. A [malformed](Self::malformed) one is forgotten.
    pub(crate) fn complete<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.built.ran_user_code = true;
        let was_observed = std::mem::replace(&mut self.is_observed, true);
        let was_malformed = std::mem::take(&mut self.built.is_malformed);
        let value = ManuallyDrop::new(build(self));
        let is_malformed = self.built.is_malformed;
        self.built.is_malformed |= was_malformed;
        self.is_observed = was_observed;
        (!is_malformed).then(|| ManuallyDrop::into_inner(value))
    }

    /// Builds an item of a set or a key of a map, whose `Hash` or `Ord` may follow its pointers.
    pub(crate) fn key<T: Relational>(&mut self, value: &Value) -> Option<T> {
        match *value {
            Value::Object(_) => self.complete(|builder| build_atom(value, builder)),
            _ => Some(build_atom(value, self)),
        }
    }

    /// Notes that the heap is no value of the types, as when `rejected` was equal to an earlier key.
    pub(crate) fn collide<T>(&mut self, rejected: T) {
        self.built.has_collision = true;
        if self.forward_pointers > 0 || self.built.is_malformed {
            std::mem::forget(rejected);
        }
    }

    /// The same, where a value was built that claims other slots to be live than it has.
    pub(crate) fn malformed(&mut self) {
        self.built.has_collision = true;
        self.built.is_malformed = true;
    }
}

/// The slots of one object, taken in the order of its fields.
#[doc(hidden)]
pub struct Slots<'b, 'h> {
    pub(crate) builder: &'b mut Builder<'h>,
    object: ObjectId,
    /// Those not yet taken, among the slots of all objects.
    rest: std::ops::Range<usize>,
}

impl<'h> Slots<'_, 'h> {
    #[inline(always)]
    pub(crate) fn next(&mut self) -> &'h Value {
        assert!(
            self.rest.start < self.rest.end,
            "the object has too few slots"
        );
        self.rest.start += 1;
        self.builder.heap.slot(self.rest.start - 1)
    }

    #[inline(always)]
    pub fn take<T: Relational>(&mut self) -> T {
        let value = match const { T::KIND.is_unit() } {
            true => &Value::None,
            false => self.next(),
        };
        T::build(value, self.builder)
    }

    /// The next of the root's slots. `None` if that parameter is an alias of an earlier one.
    #[inline(always)]
    pub(crate) fn take_argument<T: Relational>(&mut self) -> Option<T> {
        if let Representation::Aliased(_, second) = self.builder.representation()
            && !T::KIND.is_unit()
            && self.rest.start == second
        {
            self.next();
            return None;
        }
        Some(self.take())
    }

    /// The value of a field that has no slot.
    pub fn skipped<T>(&mut self, make: impl FnOnce() -> T) -> T {
        self.builder.skipped(make)
    }

    /// The index of the object's variant in its enum.
    #[inline]
    pub fn variant(&self) -> usize {
        let sig = self.builder.heap.sig(self.object);
        let variant = sig
            .index()
            .checked_sub(self.builder.top_level(sig).index() + 1);
        variant.unwrap_or_else(|| mismatch(&Value::Object(self.object), "a variant"))
    }
}

#[inline(always)]
fn object(value: &Value) -> ObjectId {
    match *value {
        Value::Object(object) => object,
        _ => mismatch(value, "an object"),
    }
}

#[cold]
pub(crate) fn mismatch(value: &Value, expected: &str) -> ! {
    match *value {
        Value::Int(int) => panic!("{int} is not {expected}"),
        other => panic!("{other:?} is not {expected}"),
    }
}
