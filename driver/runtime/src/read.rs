//! j2a: from Rust values to a flat heap, breadth-first and without recursion.

use crate::describe::Description;
use crate::memory::{Blocks, NodeType, Nodes};
use crate::{Fault, Field, Heap, Hold, ObjectId, Place, Readable, Schema, Shape, SigId, Value};

/// No allocation lies in the first page, but `NonNull::dangling()` does.
const FIRST_PAGE: usize = 4096;

/// Reads the fields of a `T`.
pub type Visit<T> = for<'r, 'a> fn(&'a T, &mut SlotWriter<'r, 'a>);

/// An object whose fields are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Pending {
    value: *const (),
    visit: unsafe fn(*const (), &mut SlotWriter<'_, '_>),
}

trait Kept {}
impl<T> Kept for T {}

/// Everything that it is given must stay unchanged for `'a`.
#[doc(hidden)]
pub struct Reader<'a> {
    schema: &'a Schema,
    heap: &'a mut Heap,
    nodes: &'a mut Nodes,
    freed: &'a Blocks,
    /// For each object but the root.
    pending: &'a mut Vec<Pending>,
    visited: usize,
    /// Whether a pointer may lead to an inline object.
    follows_inline: bool,
    /// Whether a reference may lead to a box that was already read.
    has_borrows: bool,
    place: Place,
    fault: Option<Fault>,
    /// Whether code of the user's may run during the read, and try to change what is being read.
    pub(crate) runs_user_code: bool,
    /// Whether some value was read whose owners cannot be counted, as a model's or a shared slice's.
    pub(crate) hides_owners: bool,
    /// Models and lock guards, which pending objects may lie in.
    kept: Vec<*mut (dyn Kept + 'a)>,
}

impl<'a> Reader<'a> {
    /// `nodes` holds the input's nodes, if there was an input.
    #[inline]
    pub(crate) fn new(
        description: &'a Description,
        heap: &'a mut Heap,
        nodes: &'a mut Nodes,
        freed: &'a Blocks,
        pending: &'a mut Vec<Pending>,
    ) -> Self {
        heap.reset(&description.schema);
        nodes.index();
        pending.clear();
        Reader {
            schema: &description.schema,
            heap,
            nodes,
            freed,
            pending,
            visited: 0,
            follows_inline: description.has_raw || description.has_borrows,
            has_borrows: description.has_borrows,
            place: Place {
                object: ObjectId::ROOT,
                field: 0,
            },
            fault: None,
            runs_user_code: description.traits.reads_with_user_code,
            hides_owners: false,
            kept: Vec::new(),
        }
    }

    /// The slots of `object`, from `field` on.
    #[inline(always)]
    pub(crate) fn slots(&mut self, object: ObjectId, field: usize) -> SlotWriter<'_, 'a> {
        SlotWriter {
            fields: &self.schema.sig(self.heap.sig(object)).fields,
            first_slot: self.heap.first_slot(object),
            place: Place { object, field },
            reader: self,
        }
    }

    /// Reads all that was reached so far, and returns the first fault in it.
    pub(crate) fn finish(&mut self) -> Option<Fault> {
        while let Some(&Pending { value, visit }) = self.pending.get(self.visited) {
            self.visited += 1;
            let mut slots = self.slots(ObjectId(self.visited as u32), 0);
            // SAFETY: `object` paired a `&'a T` with a `Visit<T>`, which may be called through a
            // signature that has a raw pointer for the reference.
            unsafe { visit(value, &mut slots) }
        }
        self.fault.take()
    }

    /// Adds an object, whose fields `visit` will read. `variant` is `None` for a struct.
    #[inline(always)]
    pub fn object<T>(
        &mut self,
        value: &'a T,
        shape: &Shape,
        variant: Option<u32>,
        visit: Visit<T>,
    ) -> Value {
        let pending = Pending {
            value: std::ptr::from_ref(value).cast(),
            // SAFETY: `&T` and `*const ()` have one ABI, since `T` is sized.
            visit: unsafe {
                std::mem::transmute::<Visit<T>, unsafe fn(*const (), &mut SlotWriter<'_, '_>)>(
                    visit,
                )
            },
        };
        Value::Object(self.enqueue(shape, variant, pending, size_of::<T>() > 0))
    }

    /// This and [`Self::reach`] give no [`Value`], which would be returned through memory.
    #[inline(always)]
    fn enqueue(
        &mut self,
        shape: &Shape,
        variant: Option<u32>,
        pending: Pending,
        has_address: bool,
    ) -> ObjectId {
        let top_level = target(shape);
        let sig = variant.map_or(top_level, |index| SigId(top_level.0 + 1 + index));
        match self.follows_inline && has_address {
            true => self.add_once(top_level, sig, pending),
            false => self.add(sig, pending),
        }
    }

    #[inline(always)]
    fn add(&mut self, sig: SigId, pending: Pending) -> ObjectId {
        self.pending.push(pending);
        self.heap.add(self.schema, sig)
    }

    fn add_once(&mut self, top_level: SigId, sig: SigId, pending: Pending) -> ObjectId {
        let id = self.nodes.at(pending.value.cast_mut(), top_level);
        let object = self
            .nodes
            .get(id)
            .after
            .unwrap_or_else(|| self.add(sig, pending));
        self.nodes.get(id).after = Some(object);
        object
    }

    /// Reads the object behind a pointer, unless it was freed or has been read.
    ///
    /// # Safety
    /// Unless it was freed, the node must be of `node_type` and stay unchanged for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn follow(
        &mut self,
        address: *const (),
        hold: Hold,
        node_type: &'static NodeType,
        shape: &Shape,
    ) -> Value {
        // SAFETY: the caller's promise.
        let object = unsafe { self.reach(address, hold, node_type, shape) };
        object.map_or(Value::None, Value::Object)
    }

    /// # Safety
    /// As for [`Self::follow`].
    #[inline(always)]
    unsafe fn reach(
        &mut self,
        address: *const (),
        hold: Hold,
        node_type: &'static NodeType,
        shape: &Shape,
    ) -> Option<ObjectId> {
        let is_wild = hold == Hold::Raw
            && (address.addr() < FIRST_PAGE
                || address.addr() & (node_type.layout.align() - 1) != 0);
        if is_wild || self.is_freed(node_type.inside(address)) {
            self.fail(Fault::Dangling(self.place));
            return None;
        }
        let id = self.nodes.at(address.cast_mut(), target(shape));
        let node = self.nodes.get(id);
        node.owners += u32::from(matches!(hold, Hold::Box | Hold::Rc | Hold::Pinned));
        node.weak_links += u32::from(hold == Hold::Weak);
        if hold != Hold::Borrow {
            node.node_type.get_or_insert(node_type);
        }
        if hold == Hold::Box && node.owners > 1 && !self.has_borrows {
            self.fail(Fault::SharedBox(self.place));
            return None;
        }
        let (before, after) = (node.before, node.after);
        // SAFETY: the caller's promise.
        let object = after.or_else(|| unsafe { (node_type.read)(address, shape, self) })?;
        self.nodes.get(id).after = Some(object);
        if before.is_some() {
            self.heap.set_origin(object, before);
        }
        Some(object)
    }

    #[inline(always)]
    pub(crate) fn is_freed(&self, address: usize) -> bool {
        !self.freed.is_empty() && self.freed.contains(address)
    }

    /// A weak pointer whose value is gone reads as empty, but still keeps its block.
    pub(crate) fn dead_weak(
        &mut self,
        address: *const (),
        node_type: &'static NodeType,
        shape: &Shape,
    ) -> Value {
        let id = self.nodes.at(address.cast_mut(), target(shape));
        let node = self.nodes.get(id);
        node.node_type = Some(node_type);
        node.weak_links += 1;
        Value::None
    }

    pub(crate) fn set_representation(&mut self, representation: crate::Representation) {
        self.heap.set_representation(representation);
    }

    pub(crate) fn nodes(&mut self) -> &mut Nodes {
        self.nodes
    }

    /// A collection of the values that `read` gives for each item: one, or a key and a value.
    #[inline]
    pub(crate) fn list<I, const N: usize>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut read: impl FnMut(I, &mut Self) -> [Value; N],
    ) -> Value {
        let list = self.heap.add_list();
        for item in items {
            let values = read(item, self);
            // An item that could not be read has left a fault instead.
            if !values.contains(&Value::None) {
                self.heap.list_mut(list).extend(values);
            }
        }
        Value::List(list)
    }

    /// Sorts the items of a set or map by their keys, so that runs agree whatever the hasher.
    pub(crate) fn sort<T>(&self, entries: &mut [(Value, T)]) {
        entries.sort_unstable_by_key(|&(key, _)| match key {
            Value::Int(int) => (int, ""),
            Value::Text(text) => (0, self.heap.text(text)),
            Value::Object(object) => (object.0.into(), ""),
            _ => (0, ""),
        });
    }

    pub(crate) fn text(&mut self, text: &str) -> Value {
        self.heap.add_text(text)
    }

    /// Keeps a temporary until the reader is dropped.
    ///
    /// # Safety
    /// The reference may only be given to this reader.
    pub(crate) unsafe fn keep<T: 'a>(&mut self, value: T) -> &'a T {
        let kept = Box::into_raw(Box::new(value));
        self.kept.push(kept);
        // SAFETY: only `drop` frees it, and the caller's promise ends the borrow by then.
        unsafe { &*kept }
    }

    #[cold]
    pub(crate) fn unreadable(&mut self, reason: String) -> Value {
        let place = self.place;
        self.fail(Fault::Unreadable { place, reason });
        Value::None
    }

    #[cold]
    pub(crate) fn overfull(&mut self, length: usize, capacity: usize) -> Value {
        let place = self.place;
        self.fail(Fault::Overfull {
            place,
            length,
            capacity,
        });
        Value::None
    }

    /// A fault that makes dropping unsafe outranks one that does not.
    #[cold]
    fn fail(&mut self, fault: Fault) {
        if !self.fault.as_ref().is_some_and(Fault::forbids_drop) {
            self.fault = Some(fault);
        }
    }
}

impl Drop for Reader<'_> {
    #[inline]
    fn drop(&mut self) {
        // A later temporary may borrow from an earlier one.
        while let Some(kept) = self.kept.pop() {
            // SAFETY: `keep` made it from a box, and nothing is read any more.
            drop(unsafe { Box::from_raw(kept) });
        }
    }
}

/// The slots of one object, written in the order of its fields.
#[doc(hidden)]
pub struct SlotWriter<'r, 'a> {
    reader: &'r mut Reader<'a>,
    fields: &'a [Field],
    first_slot: usize,
    place: Place,
}

impl<'a> SlotWriter<'_, 'a> {
    #[inline(always)]
    pub fn put<T: Readable>(&mut self, value: &'a T) {
        if !T::KIND.is_unit() {
            let field = self.place.field;
            self.reader.place = self.place;
            let value = value.read(&self.fields[field].shape, self.reader);
            self.reader.heap.fill_slot(self.first_slot + field, value);
            self.place.field += 1;
        }
    }

    /// Reads something else in the place of a `T`.
    pub(crate) fn put_as<T: Readable>(
        &mut self,
        read: impl FnOnce(&Shape, &mut Reader<'a>) -> Value,
    ) {
        if !T::KIND.is_unit() {
            self.reader.place = self.place;
            let value = read(&self.fields[self.place.field].shape, self.reader);
            self.reader
                .heap
                .fill_slot(self.first_slot + self.place.field, value);
            self.place.field += 1;
        }
    }

    /// Reads a value, or leaves its slot empty.
    #[inline(always)]
    pub(crate) fn put_if_any<T: Readable>(&mut self, value: Option<&'a T>) {
        match value {
            Some(value) => self.put(value),
            None => self.place.field += usize::from(!T::KIND.is_unit()),
        }
    }
}

#[inline(always)]
fn target(shape: &Shape) -> SigId {
    shape
        .sig()
        .expect("an object is read with the shape that describes it")
}
