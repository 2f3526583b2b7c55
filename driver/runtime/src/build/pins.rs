//! Fields that raw pointers may lead to.
//!
//! Such a field is a node like a box's, whose address lies within its owner's block. A pointer to
//! it may be built before the owner is, so the block is allocated at the first need of either.

use crate::array::Array;
use crate::{Heap, Hold, ObjectId, Schema, SetupError, Shape, SigId, Value};
use std::alloc::{Layout, alloc, handle_alloc_error};

/// A field with `#[relational(pinned)]`.
#[derive(Clone, Copy)]
pub(crate) struct PinnedField {
    pub owner: SigId,
    pub index: usize,
    pub offset: usize,
    pub owner_layout: Layout,
    /// The [`Shape::storage`] of a `Box` of the owner itself, with no cell in between.
    pub owner_storage: u32,
}

/// Refuses the parameters if one may hold a pinned field whose address is not known in advance.
pub(crate) fn check_owners(schema: &Schema, fields: &[PinnedField]) -> Result<(), SetupError> {
    let parameters = &schema.sig(SigId::CALL).fields[..schema.parameters.len()];
    let (mut pending, mut seen) = (Vec::from_iter(parameters), Vec::new());
    while let Some(holder) = pending.pop() {
        for shape in holder.shape.key().into_iter().chain([&holder.shape]) {
            let Some(target) = shape.sig() else { continue };
            let mut pinned = fields.iter().filter(|field| field.owner == target);
            if let Some(field) = pinned.find(|field| !stays_in_place(shape, field)) {
                let owner = schema.sig(target);
                return Err(SetupError(format!(
                    "`{0}.{1}` is `pinned`, but `{2}` holds a `{0}` that has no address of its own: \
                     hold it directly by a `Box`, a raw pointer, a `&` or `&mut` parameter, or a \
                     field that is `pinned` too",
                    owner.name, owner.fields[field.index].rust_name, holder.rust_name
                )));
            }
            if !seen.contains(&target) {
                seen.push(target);
                let sigs = schema
                    .sig_ids()
                    .filter(|&id| schema.top_level(id) == target);
                pending.extend(sigs.flat_map(|id| &schema.sig(id).fields));
            }
        }
    }
    Ok(())
}

fn stays_in_place(holder: &Shape, field: &PinnedField) -> bool {
    matches!(holder.hold, Hold::Box | Hold::Raw | Hold::Pinned)
        && holder.storage == field.owner_storage
}

/// Where one heap's pinned objects lie. It is empty if the types have none.
#[derive(Default)]
pub(crate) struct Pins {
    /// By object.
    homes: Array<Option<(ObjectId, PinnedField)>>,
    /// By object: its block, once that is allocated.
    blocks: Vec<Option<*mut ()>>,
}

impl Pins {
    #[inline]
    pub fn prepare(&mut self, fields: &[PinnedField], heap: &Heap) {
        if fields.is_empty() {
            return;
        }
        self.homes.clear();
        self.homes.pad(heap.object_count(), None);
        self.blocks.clear();
        self.blocks.resize(heap.object_count(), None);
        for owner in heap.objects() {
            for field in fields.iter().filter(|own| own.owner == heap.sig(owner)) {
                if let Value::Object(object) = heap.get(owner, field.index) {
                    self.homes[object.index()] = Some((owner, *field));
                }
            }
        }
    }

    #[inline(always)]
    pub fn is_pinned(&self, object: ObjectId) -> bool {
        !self.homes.is_empty() && self.homes[object.index()].is_some()
    }

    /// The address of an object's node. `allocate` makes a block for it, if it needs a new one.
    #[inline(always)]
    pub fn address(&mut self, object: ObjectId, allocate: impl FnOnce() -> *mut ()) -> *mut () {
        if self.homes.is_empty() {
            return allocate();
        }
        match self.homes[object.index()] {
            None => *self.blocks[object.index()].get_or_insert_with(allocate),
            Some((owner, field)) => self.within(owner, field),
        }
    }

    fn within(&mut self, owner: ObjectId, field: PinnedField) -> *mut () {
        let start = match self.homes[owner.index()] {
            Some((outer, own)) => self.within(outer, own),
            None => *self.blocks[owner.index()].get_or_insert_with(|| {
                // SAFETY: the owner has a size, as its pinned field has.
                let block = unsafe { alloc(field.owner_layout) };
                if block.is_null() {
                    handle_alloc_error(field.owner_layout);
                }
                block.cast()
            }),
        };
        start.wrapping_byte_add(field.offset)
    }
}
