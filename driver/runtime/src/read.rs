//! j2a: from Rust values to a flat heap, breadth-first and without recursion.

use crate::array::Array;
use crate::describe::Description;
use crate::memory::{Blocks, NodeType, Nodes};
use crate::{
    Fault, Field, Heap, Hold, ObjectId, Place, Readable, Shape, Sig, SigId, Target, Value,
};

/// No allocation lies in the first page, but `NonNull::dangling()` does.
const FIRST_PAGE: usize = 4096;

/// Reads the fields of a `T`.
pub type Visit<T> = for<'r, 'a> fn(&'a T, &mut SlotWriter<'r, 'a>);

type ErasedVisit = unsafe fn(*const (), &mut SlotWriter<'_, '_>);

/// An object whose fields are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Pending {
    value: *const (),
    visit: ErasedVisit,
    /// Those of its signature, in the reader's schema.
    fields: *const [Field],
    first_slot: usize,
}

trait Kept {}
impl<T> Kept for T {}

/// Everything that it is given must stay unchanged for `'a`.
#[doc(hidden)]
pub struct Reader<'a> {
    sigs: &'a [Sig],
    heap: &'a mut Heap,
    nodes: &'a mut Nodes,
    freed: &'a Blocks,
    /// For each object but the root.
    pending: &'a mut Array<Pending>,
    visited: usize,
    /// Whether a pointer may lead to an inline object.
    follows_inline: bool,
    /// Whether a reference may lead to a box that was already read.
    has_borrows: bool,
    /// The slot that is being read, among those of all objects.
    slot: usize,
    /// The address of the node that is being entered, which is known to have no object yet.
    entered: usize,
    fault: Option<Box<Fault>>,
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
        pending: &'a mut Array<Pending>,
    ) -> Self {
        heap.reset(&description.schema);
        nodes.index();
        pending.clear();
        Reader {
            sigs: &description.schema.sigs,
            heap,
            nodes,
            freed,
            pending,
            visited: 0,
            follows_inline: description.has_raw || description.has_borrows,
            has_borrows: description.has_borrows,
            slot: 0,
            entered: 0,
            fault: None,
            runs_user_code: description.traits.reads_with_user_code,
            hides_owners: false,
            kept: Vec::new(),
        }
    }

    /// The root's slots, from `field` on.
    #[inline(always)]
    pub(crate) fn root_slots(&mut self, field: usize) -> SlotWriter<'_, 'a> {
        SlotWriter {
            fields: &self.sigs[SigId::CALL.index()].fields,
            first_slot: 0,
            field,
            reader: self,
        }
    }

    /// Reads all that was reached so far, and returns the first fault in it.
    pub(crate) fn finish(&mut self) -> Option<Box<Fault>> {
        while self.visited < self.pending.len() {
            let pending = &self.pending[self.visited];
            let (value, visit) = (pending.value, pending.visit);
            self.visited += 1;
            // SAFETY: the schema is borrowed for `'a`. `object` paired a `&'a T` with a `Visit<T>`, which
            // may be called through a signature that has a raw pointer for the reference.
            unsafe {
                let (fields, first_slot) = (&*pending.fields, pending.first_slot);
                visit(
                    value,
                    &mut SlotWriter {
                        fields,
                        first_slot,
                        field: 0,
                        reader: self,
                    },
                )
            }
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
        // SAFETY: `&T` and `*const ()` have one ABI, since `T` is sized.
        let visit = unsafe { std::mem::transmute::<Visit<T>, ErasedVisit>(visit) };
        let has_address = const { size_of::<T>() > 0 };
        Value::Object(self.enqueue(
            &raw const *value as *const (),
            visit,
            shape,
            variant,
            has_address,
        ))
    }

    /// This and [`Self::reach`] give no [`Value`], which would be returned through memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enqueue(
        &mut self,
        value: *const (),
        visit: ErasedVisit,
        shape: &Shape,
        variant: Option<u32>,
        has_address: bool,
    ) -> ObjectId {
        let top_level = target(shape);
        let sig = match variant {
            Some(index) => SigId(top_level.0 + 1 + index),
            None => top_level,
        };
        match self.follows_inline && has_address && value as usize != self.entered {
            true => self.add_once(top_level, sig, value, visit),
            false => self.add(sig, value, visit),
        }
    }

    #[inline(always)]
    fn add(&mut self, sig: SigId, value: *const (), visit: ErasedVisit) -> ObjectId {
        let fields = self.sigs[sig.index()].fields.as_slice();
        let first_slot = self.heap.slot_count();
        self.pending.push(Pending {
            value,
            visit,
            fields,
            first_slot,
        });
        self.heap.add_with_slots(sig, fields.len())
    }

    fn add_once(
        &mut self,
        top_level: SigId,
        sig: SigId,
        value: *const (),
        visit: ErasedVisit,
    ) -> ObjectId {
        let id = self.nodes.at(value as *mut (), top_level);
        if let Some(object) = self.nodes.get(id).after {
            return object;
        }
        let object = self.add(sig, value, visit);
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
        match unsafe { self.reach(address, hold, node_type, shape) } {
            Some(object) => Value::Object(object),
            None => Value::None,
        }
    }

    /// # Safety
    /// As for [`Self::follow`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn reach(
        &mut self,
        address: *const (),
        hold: Hold,
        node_type: &'static NodeType,
        shape: &Shape,
    ) -> Option<ObjectId> {
        let at = address as usize;
        let is_wild =
            matches!(hold, Hold::Raw) && (at < FIRST_PAGE || at & (node_type.align - 1) != 0);
        if is_wild || self.is_freed(node_type.inside(address)) {
            self.fail(Fault::Dangling);
            return None;
        }
        let id = self.nodes.at(address as *mut (), target(shape));
        let node = self.nodes.get(id);
        match hold {
            Hold::Box | Hold::Rc | Hold::Pinned => node.owners += 1,
            Hold::Weak => node.weak_links += 1,
            _ => {}
        }
        if let (None, false) = (node.node_type, matches!(hold, Hold::Borrow)) {
            node.node_type = Some(node_type);
        }
        if matches!(hold, Hold::Box) && node.owners > 1 && !self.has_borrows {
            self.fail(Fault::SharedBox);
            return None;
        }
        let before = node.before;
        let object = match node.after {
            Some(object) => object,
            None => {
                self.entered = at;
                // SAFETY: the caller's promise.
                let object = unsafe { (node_type.read)(address, shape, self) };
                self.entered = 0;
                self.nodes.get(id).after = object;
                object?
            }
        };
        if let Some(origin) = before {
            self.heap.set_origin(object, Some(origin));
        }
        Some(object)
    }

    #[inline(always)]
    pub(crate) fn is_freed(&self, address: usize) -> bool {
        self.freed.contains(address)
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
        let mut all = std::mem::take(self.heap.list_mut(list));
        for item in items {
            // An item that could not be read has left a fault instead.
            match &read(item, self) as &[Value] {
                [Value::None, ..] | [.., Value::None] => {}
                [value] => all.push(*value),
                entry => all.extend_from_slice(entry),
            }
        }
        *self.heap.list_mut(list) = all;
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
        self.fail(|place| Fault::Unreadable { place, reason });
        Value::None
    }

    #[cold]
    pub(crate) fn overfull(&mut self, length: usize, capacity: usize) -> Value {
        self.fail(|place| Fault::Overfull {
            place,
            length,
            capacity,
        });
        Value::None
    }

    /// A fault that makes dropping unsafe outranks one that does not.
    #[cold]
    fn fail(&mut self, fault: impl FnOnce(Place) -> Fault) {
        if !self
            .fault
            .as_ref()
            .is_some_and(|first| first.forbids_drop())
        {
            self.fault = Some(Box::new(fault(self.heap.place_of(self.slot))));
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
    /// The next to be written.
    field: usize,
}

impl<'a> SlotWriter<'_, 'a> {
    #[inline(always)]
    pub fn put<T: Readable>(&mut self, value: &'a T) {
        if const { !T::KIND.is_unit() } {
            let slot = self.first_slot + self.field;
            self.reader.slot = slot;
            let value = value.read(&self.fields[self.field].shape, self.reader);
            self.reader.heap.fill_slot(slot, value);
            self.field += 1;
        }
    }

    /// Reads something else in the place of a `T`.
    pub(crate) fn put_as<T: Readable>(
        &mut self,
        read: impl FnOnce(&Shape, &mut Reader<'a>) -> Value,
    ) {
        if !T::KIND.is_unit() {
            let slot = self.first_slot + self.field;
            self.reader.slot = slot;
            let value = read(&self.fields[self.field].shape, self.reader);
            self.reader.heap.fill_slot(slot, value);
            self.field += 1;
        }
    }

    /// Reads a value, or leaves its slot empty.
    #[inline(always)]
    pub(crate) fn put_if_any<T: Readable>(&mut self, value: Option<&'a T>) {
        match value {
            Some(value) => self.put(value),
            None => self.field += const { !T::KIND.is_unit() as usize },
        }
    }
}

#[inline(always)]
fn target(shape: &Shape) -> SigId {
    match shape.target {
        Target::Sig(sig) => sig,
        _ => panic!("an object is read with the shape that describes it"),
    }
}
