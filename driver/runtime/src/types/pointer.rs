//! Boxes, raw pointers and references.

use super::{build_in, describe_in, read_in};
use crate::build::Claim;
use crate::memory::{Counts, NodeType};
use crate::{
    Builder, Cookbook, Describer, Form, HasValues, Hold, Kind, ObjectId, Readable, Reader, Recipe,
    Relational, Shape, Value,
};

use std::any::{TypeId, type_name};
use std::ptr::{self, NonNull};

/// The type of a `T` that an `Owner` allocates.
pub(super) const fn node_type<T: Readable, Owner: 'static>(counts: Option<Counts>) -> NodeType {
    NodeType {
        id: TypeId::of::<Owner>,
        size: size_of::<T>(),
        align: align_of::<T>(),
        read: read_node::<T>,
        needs_drop: std::mem::needs_drop::<T>(),
        // SAFETY: whoever calls it promises a filled node of this type that is not used again.
        drop_value: |address| unsafe { address.cast::<T>().drop_in_place() },
        counts,
    }
}

#[inline(always)]
pub(super) fn boxed<T: Readable>() -> &'static NodeType {
    const { &node_type::<T, Box<T>>(None) }
}

/// # Safety
/// There must be a `T` at `address`, unchanged for as long as the reader lives.
#[inline(always)]
unsafe fn read_node<T: Readable>(
    address: *const (),
    shape: &Shape,
    reader: &mut Reader<'_>,
) -> Option<ObjectId> {
    // SAFETY: the caller's promise.
    let value = unsafe { &*address.cast::<T>() };
    match read_in(const { T::KIND.is_object() }, value, shape, reader) {
        Value::Object(object) => Some(object),
        _ => None,
    }
}

/// # Safety
/// There must be room for a `T` at `address`.
#[inline(always)]
pub(super) unsafe fn fill_node<T: Relational>(
    address: *mut (),
    value: &Value,
    builder: &mut Builder<'_>,
) {
    let content: T = build_in(const { T::KIND.is_object() }, value, builder);
    // SAFETY: the caller's promise.
    unsafe { address.cast::<T>().write(content) }
}

/// The shape of a pointer that could be converted to an `Owner` of a `T`.
pub(super) fn describe_link<T: Readable, Owner: 'static>(
    hold: Hold,
    describer: &mut Describer,
) -> Shape {
    Shape {
        hold,
        storage: describer.storage::<Owner>(),
        ..describe_in::<T>(T::KIND.is_object(), describer)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn place<T: Relational>(
    value: &Value,
    claim: Claim,
    builder: &mut Builder<'_>,
) -> *mut T {
    match builder.placed(value, claim, boxed::<T>()) {
        Some(address) => address as *mut T,
        None => place_anew(value, claim, builder),
    }
}

#[inline(never)]
fn place_anew<T: Relational>(value: &Value, claim: Claim, builder: &mut Builder<'_>) -> *mut T {
    let allocate = || Box::into_raw(Box::<T>::new_uninit()).cast();
    // SAFETY: the block, its type and what fills it are all for `T`.
    unsafe { builder.place(value, claim, boxed::<T>(), allocate, fill_node::<T>) }.cast()
}

/// Whether a `T` has an address of its own. A box or reference around any other is transparent.
#[inline(always)]
const fn has_identity<T: Readable>() -> bool {
    T::KIND.is_object() && size_of::<T>() > 0
}

macro_rules! readable_pointer {
    ($type:ty, $hold:expr) => {
        impl<T: Readable> Readable for $type {
            const KIND: Kind = if has_identity::<T>() {
                Kind::Link
            } else {
                T::KIND
            };

            fn describe(describer: &mut Describer) -> Shape {
                describer.has_borrows |= $hold == Hold::Borrow;
                match has_identity::<T>() {
                    true => describe_link::<T, Box<T>>($hold, describer),
                    false => T::describe(describer),
                }
            }

            #[inline(always)]
            fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
                if const { !has_identity::<T>() } {
                    return T::read(self, shape, reader);
                }
                let address = &raw const **self as *const ();
                // SAFETY: the pointer is borrowed for `'a`, and its target with it.
                unsafe { reader.follow(address, $hold, boxed::<T>(), shape) }
            }
        }
    };
}

readable_pointer!(Box<T>, Hold::Box);
readable_pointer!(&'static T, Hold::Borrow);
readable_pointer!(&'static mut T, Hold::Borrow);

/// Reads what a reference argument refers to as if a box held it. Two may refer to one value.
pub(super) fn read_lent<'a, T: Readable>(
    value: &'a T,
    shape: &Shape,
    reader: &mut Reader<'a>,
) -> Value {
    if const { !has_identity::<T>() } {
        return value.read(shape, reader);
    }
    // SAFETY: the value is borrowed for `'a`.
    unsafe { reader.follow(ptr::from_ref(value).cast(), Hold::Raw, boxed::<T>(), shape) }
}

impl<T: Relational> Relational for Box<T> {
    fn recipe(book: &mut Cookbook) -> Recipe {
        Recipe::Box(book.add::<T>())
    }

    #[inline(always)]
    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        if const { !has_identity::<T>() } {
            return Box::new(T::build(value, builder));
        }
        if let Some(plain) = builder.plain_box(value, boxed::<T>()) {
            return plain;
        }
        // SAFETY: the node was allocated as a box and filled, and `place` refuses a second owner.
        unsafe { Box::from_raw(place(value, Claim::Sole, builder)) }
    }
}

impl<T: HasValues> HasValues for Box<T> {
    type Item = T::Item;
}

fn describe_raw<T: Readable>(form: Form, describer: &mut Describer) -> Shape {
    if size_of::<T>() == 0 {
        let name = type_name::<T>();
        describer.refuse(format!(
            "a raw pointer to `{name}` has no node to point to; skip it"
        ));
    }
    describer.traits.has_shared = true;
    Shape {
        form,
        ..describe_link::<T, Box<T>>(Hold::Raw, describer)
    }
}

macro_rules! raw_pointer {
    ($type:ty, $kind:expr, $form:expr, $to_raw:expr, $from_raw:expr) => {
        impl<T: Readable> Readable for $type {
            const KIND: Kind = $kind;

            fn describe(describer: &mut Describer) -> Shape {
                describe_raw::<T>($form, describer)
            }

            #[inline(always)]
            fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
                let address: *const T = $to_raw(*self);
                if address as usize == 0 {
                    return Value::None;
                }
                // SAFETY: it leads to a `T`, or dangles in a way that `follow` can tell. For the
                // user's own values, `Description::allows_given_values` asks for that promise. In a
                // check, it is the input's or the code under test made it.
                unsafe { reader.follow(address as *const (), Hold::Raw, boxed::<T>(), shape) }
            }
        }

        impl<T: Relational> Relational for $type {
            fn recipe(book: &mut Cookbook) -> Recipe {
                Recipe::Raw(book.add_node::<T>())
            }

            #[inline]
            fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
                $from_raw(match *value {
                    Value::None => ptr::null_mut::<T>(),
                    _ => place(value, Claim::None, builder),
                })
            }
        }
    };
}

raw_pointer!(
    *const T,
    Kind::Several,
    Form::Lone,
    |raw| raw,
    <*mut T>::cast_const
);
raw_pointer!(
    *mut T,
    Kind::Several,
    Form::Lone,
    <*mut T>::cast_const,
    |raw| raw
);
raw_pointer!(NonNull<T>, Kind::Link, Form::One, NonNull::as_ptr, |raw| {
    NonNull::new(raw).expect("a `NonNull` has no object to point to")
});
