//! A field with `#[relational(pinned)]`, and `Pin<Box<T>>`.

use super::pointer::{boxed, describe_link, place};
use crate::build::{Claim, PinnedField};
use crate::{
    Builder, Cookbook, Describer, Fields, Hold, Kind, Readable, Reader, Recipe, Relational, Shape,
    Value,
};
use std::alloc::Layout;
use std::any::type_name;
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::ptr;

/// How the runtime sees such a field: as a box whose node lies inline.
#[repr(transparent)]
pub struct Pinned<T>(pub T);

impl<T> Pinned<T> {
    pub fn from_ref(field: &T) -> &Self {
        // SAFETY: `Pinned` is a transparent wrapper.
        unsafe { &*ptr::from_ref(field).cast() }
    }

    pub fn from_slot(slot: &MaybeUninit<T>) -> &MaybeUninit<Self> {
        // SAFETY: as above.
        unsafe { &*ptr::from_ref(slot).cast() }
    }

    pub fn into_slot(slot: MaybeUninit<Self>) -> MaybeUninit<T> {
        // SAFETY: as above, and a `MaybeUninit` allows any bytes and drops nothing.
        unsafe { slot.as_ptr().cast::<MaybeUninit<T>>().read() }
    }
}

impl<T: Readable> Readable for Pinned<T> {
    const KIND: Kind = Kind::Link;

    fn describe(describer: &mut Describer) -> Shape {
        if size_of::<T>() == 0 {
            let name = type_name::<T>();
            describer.refuse(format!("a `{name}` has no size, so it cannot be `pinned`"));
        }
        describe_link::<T, Box<T>>(Hold::Pinned, describer)
    }

    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
        // SAFETY: the field is borrowed for `'a`.
        unsafe {
            reader.follow(
                ptr::from_ref(self).cast(),
                Hold::Pinned,
                boxed::<T>(),
                shape,
            )
        }
    }
}

impl<T: Relational> Relational for Pinned<T> {
    fn recipe(book: &mut Cookbook) -> Recipe {
        Recipe::Pinned(book.add_node::<T>())
    }

    /// The value is built at its address, where a key that points to it can read it. It is then
    /// moved into its owner, which is written over that very place.
    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        let address = place::<T>(value, Claim::Sole, builder);
        assert!(
            builder.is_filled(value),
            "a key or a model cannot be built from a `pinned` field that leads back to its owner"
        );
        // SAFETY: the node is filled, and `place` refuses a second owner.
        Pinned(unsafe { address.read() })
    }
}

impl Fields<'_> {
    /// Says where the field that was added last lies.
    ///
    /// # Safety
    /// These must be the fields of `Owner`, and that one must be seen as a [`Pinned`] at `offset`.
    pub unsafe fn pin<Owner: 'static>(&mut self, offset: usize) {
        let field = PinnedField {
            owner: self.sig,
            index: self.count() - 1,
            offset,
            owner_layout: Layout::new::<Owner>(),
            owner_storage: self.describer.storage::<Box<Owner>>(),
        };
        self.describer.pinned.push(field);
    }
}

impl<T: Readable> Readable for Pin<Box<T>> {
    const KIND: Kind = Box::<T>::KIND;

    fn describe(describer: &mut Describer) -> Shape {
        Box::<T>::describe(describer)
    }

    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
        // SAFETY: `Pin` is a transparent wrapper, and nothing can be moved through a `&`.
        unsafe { &*ptr::from_ref(self).cast::<Box<T>>() }.read(shape, reader)
    }
}

impl<T: Relational> Relational for Pin<Box<T>> {
    fn recipe(book: &mut Cookbook) -> Recipe {
        Recipe::Cell(book.add::<Box<T>>())
    }

    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        Box::into_pin(Box::build(value, builder))
    }
}
