//! A flat instance: objects with slots, in buffers that are reused from input to input.

use crate::array::Array;
use crate::{Place, Representation, Schema, SigId};
use std::fmt;
use std::ops::Range;

/// An object in a [`Heap`]. They are numbered as they are added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);

impl ObjectId {
    /// The first object, of [`SigId::CALL`]: its slots are the arguments and the result.
    pub const ROOT: ObjectId = ObjectId(0);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A string in one [`Heap`], valid until that is cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextId {
    start: u32,
    end: u32,
}

/// A collection's items in one [`Heap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListId(u32);

/// The content of a slot, or an item of a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// An empty `lone` field or an empty collection. Every slot starts so.
    None,
    /// An integer, a `bool` as 0 or 1, a `char`'s code point, the index of an enum's value, or a
    /// [`Float::code`](crate::Float::code).
    Int(i128),
    Text(TextId),
    Object(ObjectId),
    /// Only in a slot: see [`Heap::items`].
    List(ListId),
}

#[derive(Clone, Copy)]
struct Object {
    sig: SigId,
    first_slot: u32,
    end_slot: u32,
    origin: Option<ObjectId>,
}

/// The objects of a heap, for a loop over them. Without optimisation, slices are far quicker to
/// index than the heap's vectors.
#[derive(Clone, Copy)]
pub struct View<'h> {
    objects: &'h [Object],
    slots: &'h [Value],
}

impl<'h> View<'h> {
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.objects.len()
    }

    #[inline(always)]
    pub fn sig(&self, object: ObjectId) -> SigId {
        self.objects[object.0 as usize].sig
    }

    /// The object must have that field.
    #[inline(always)]
    pub fn slot(&self, object: ObjectId, field: usize) -> &'h Value {
        &self.slots[self.objects[object.0 as usize].first_slot as usize + field]
    }
}

/// The state before a call, or after it.
///
/// Two heaps are equal if their objects agree, number by number, in signature and content, and
/// their representations do.
/// Origins are not compared. Objects that the root does not reach are never built.
#[derive(Clone, Default)]
pub struct Heap {
    objects: Array<Object>,
    slots: Array<Value>,
    /// Those from `list_count` on are spare buffers.
    lists: Vec<Vec<Value>>,
    list_count: usize,
    text: String,
    representation: Representation,
}

impl Heap {
    /// A heap with only the root.
    pub fn new(schema: &Schema) -> Self {
        let mut heap = Heap::default();
        heap.reset(schema);
        heap
    }

    /// Leaves only a root with empty slots, and keeps the memory.
    #[inline]
    pub fn reset(&mut self, schema: &Schema) {
        self.clear();
        self.add(schema, SigId::CALL);
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.objects.clear();
        self.slots.clear();
        self.list_count = 0;
        self.text.clear();
        self.representation = Representation::Usual;
    }

    /// How a2j lays the values out.
    #[inline(always)]
    pub fn representation(&self) -> Representation {
        self.representation
    }

    /// Two parameters that are to be aliased must hold the same; [`Heap::represented`] sees to that.
    pub fn set_representation(&mut self, representation: Representation) {
        self.representation = representation;
    }

    /// Becomes a copy of `other`, in the memory that it has.
    pub fn copy_from(&mut self, other: &Heap) {
        self.objects.clone_from(&other.objects);
        self.slots.clone_from(&other.slots);
        self.text.clone_from(&other.text);
        self.representation = other.representation;
        self.list_count = 0;
        for items in &other.lists[..other.list_count] {
            let list = self.add_list();
            self.list_mut(list).extend_from_slice(items);
        }
    }

    /// Adds an object with empty slots. For an enum with data, `sig` is the variant.
    #[inline]
    pub fn add(&mut self, schema: &Schema, sig: SigId) -> ObjectId {
        self.add_with_slots(sig, schema.sig(sig).fields.len())
    }

    #[inline(always)]
    pub(crate) fn add_with_slots(&mut self, sig: SigId, count: usize) -> ObjectId {
        let first_slot = self.slots.len();
        self.slots.pad(count, Value::None);
        self.objects.push(Object {
            sig,
            first_slot: first_slot as u32,
            end_slot: (first_slot + count) as u32,
            origin: None,
        });
        ObjectId(self.objects.len() as u32 - 1)
    }

    /// The number of objects, the root included.
    #[inline(always)]
    pub fn object_count(&self) -> usize {
        self.objects.len()
    }

    #[inline]
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + use<> {
        (0..self.objects.len() as u32).map(ObjectId)
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        View {
            objects: &self.objects,
            slots: &self.slots,
        }
    }

    #[inline(always)]
    pub fn sig(&self, object: ObjectId) -> SigId {
        self.objects[object.index()].sig
    }

    /// In a state after a call: which object of the state before this one is. `None` for a new
    /// object and for an inline one. The two have the same top-level signature.
    #[inline]
    pub fn origin(&self, object: ObjectId) -> Option<ObjectId> {
        self.objects[object.index()].origin
    }

    #[inline(always)]
    pub fn set_origin(&mut self, object: ObjectId, origin: Option<ObjectId>) {
        self.objects[object.index()].origin = origin;
    }

    /// The state after a call that changes nothing: each object is its own origin.
    pub fn unchanged(&self) -> Heap {
        let mut after = self.clone();
        (self.objects()).for_each(|object| after.set_origin(object, Some(object)));
        after
    }

    /// Of a state after a call: gives each object the number of its origin in `before`, or else a
    /// new one. Returns how many objects the two states have together.
    #[inline]
    pub fn number_after(&self, before: &Heap, numbers: &mut Vec<usize>) -> usize {
        let (mut next, objects) = (before.object_count(), self.objects.as_slice());
        if numbers.len() != objects.len() {
            numbers.resize(objects.len(), 0);
        }
        let (numbers, mut at) = (numbers.as_mut_slice(), 0);
        while at < objects.len() {
            numbers[at] = match objects[at].origin {
                _ if at == 0 => 0,
                Some(origin) => origin.0 as usize,
                None => {
                    next += 1;
                    next - 1
                }
            };
            at += 1;
        }
        next
    }

    /// One for each field of the object's signature.
    #[inline]
    pub fn slots(&self, object: ObjectId) -> &[Value] {
        let object = &self.objects[object.index()];
        &self.slots.as_slice()[object.first_slot as usize..object.end_slot as usize]
    }

    #[inline]
    pub fn get(&self, object: ObjectId, field: usize) -> Value {
        self.slots(object)[field]
    }

    /// Sets a `one` or `lone` field.
    #[inline]
    pub fn set(&mut self, object: ObjectId, field: usize, value: Value) {
        let object = &self.objects[object.index()];
        let slot = object.first_slot as usize + field;
        assert!(
            slot < object.end_slot as usize,
            "the object has no such field"
        );
        self.slots[slot] = value;
    }

    /// A field's slot, if there is such an object and it has that field.
    #[inline]
    pub fn slot_mut(&mut self, object: ObjectId, field: usize) -> Option<&mut Value> {
        let object = self.objects.get(object.index())?;
        let slots = object.first_slot as usize..object.end_slot as usize;
        self.slots.get_mut(slots)?.get_mut(field)
    }

    /// An item of a collection, if it has so many.
    #[inline]
    pub fn item_mut(&mut self, object: ObjectId, field: usize, index: usize) -> Option<&mut Value> {
        match *self.slot_mut(object, field)? {
            Value::List(list) => self.list_mut(list).get_mut(index),
            _ => None,
        }
    }

    /// Where the object's slots lie among those of all objects.
    #[inline(always)]
    pub(crate) fn slot_range(&self, object: ObjectId) -> Range<usize> {
        let object = &self.objects[object.index()];
        object.first_slot as usize..object.end_slot as usize
    }

    #[inline(always)]
    pub(crate) fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// The field that a slot stands for, or the root's first if there is no such slot.
    pub(crate) fn place_of(&self, slot: usize) -> Place {
        let owner = (self.objects).partition_point(|object| object.end_slot as usize <= slot);
        match self.objects.get(owner) {
            Some(object) => Place {
                object: ObjectId(owner as u32),
                field: slot - object.first_slot as usize,
            },
            None => Place {
                object: ObjectId::ROOT,
                field: 0,
            },
        }
    }

    #[inline(always)]
    pub(crate) fn slot(&self, slot: usize) -> &Value {
        &self.slots[slot]
    }

    #[inline(always)]
    pub(crate) fn fill_slot(&mut self, slot: usize, value: Value) {
        self.slots[slot] = value;
    }

    /// What a field holds, whatever its form: nothing, one value, or a collection's items. A
    /// map's keys and values alternate. A set or map that was read is sorted by key.
    #[inline]
    pub fn items(&self, object: ObjectId, field: usize) -> &[Value] {
        match &self.slots(object)[field] {
            Value::None => &[],
            Value::List(list) => self.list(*list),
            single => std::slice::from_ref(single),
        }
    }

    /// The items of a sequence, set or map field, to change in place.
    #[inline]
    pub fn items_mut(&mut self, object: ObjectId, field: usize) -> &mut Vec<Value> {
        let list = match self.get(object, field) {
            Value::List(list) => list,
            _ => self.add_list(),
        };
        self.set(object, field, Value::List(list));
        self.list_mut(list)
    }

    #[inline]
    pub(crate) fn add_list(&mut self) -> ListId {
        match self.lists.get_mut(self.list_count) {
            Some(spare) => spare.clear(),
            None => self.lists.push(Vec::new()),
        }
        self.list_count += 1;
        ListId(self.list_count as u32 - 1)
    }

    #[inline]
    pub fn list(&self, list: ListId) -> &[Value] {
        &self.lists[list.0 as usize]
    }

    #[inline]
    pub(crate) fn list_mut(&mut self, list: ListId) -> &mut Vec<Value> {
        &mut self.lists[list.0 as usize]
    }

    /// Stores a string until the next reset. The value may go in any number of slots, so a
    /// caller that patches a heap in place adds each string once.
    pub fn add_text(&mut self, text: &str) -> Value {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        let end = self.text.len() as u32;
        Value::Text(TextId { start, end })
    }

    #[inline]
    pub fn text(&self, text: TextId) -> &str {
        &self.text[text.start as usize..text.end as usize]
    }

    fn fields(&self, object: ObjectId) -> impl Iterator<Item = &[Value]> {
        (0..self.slots(object).len()).map(move |field| self.items(object, field))
    }

    fn content(&self, items: &[Value]) -> impl Iterator<Item = Content<'_>> {
        items.iter().map(|&item| match item {
            Value::Text(text) => Content::Text(self.text(text)),
            plain => Content::Plain(plain),
        })
    }
}

/// A value that no longer depends on where its heap keeps strings.
#[derive(PartialEq)]
enum Content<'h> {
    Plain(Value),
    Text(&'h str),
}

impl PartialEq for Heap {
    fn eq(&self, other: &Self) -> bool {
        let same_object = |object| {
            let mut fields = self.fields(object).zip(other.fields(object));
            self.sig(object) == other.sig(object)
                && self.slots(object).len() == other.slots(object).len()
                && fields.all(|(ours, theirs)| self.content(ours).eq(other.content(theirs)))
        };
        self.representation == other.representation
            && self.object_count() == other.object_count()
            && self.objects().all(same_object)
    }
}

impl Eq for Heap {}

impl fmt::Debug for Content<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Content::Text(text) => text.fmt(f),
            Content::Plain(Value::Int(int)) => int.fmt(f),
            Content::Plain(Value::Object(object)) => write!(f, "#{}", object.0),
            Content::Plain(other) => other.fmt(f),
        }
    }
}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for object in self.objects() {
            write!(f, "#{}: sig {}", object.0, self.sig(object).0)?;
            for items in self.fields(object) {
                write!(f, " {:?}", self.content(items).collect::<Vec<_>>())?;
            }
            f.write_str("; ")?;
        }
        match self.representation {
            Representation::Usual => Ok(()),
            other => other.fmt(f),
        }
    }
}
