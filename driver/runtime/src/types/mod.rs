//! The standard library's types.
//!
//! An option or a collection holds atoms, and a shared pointer leads to an object. A type that is
//! not one goes in a wrapper, an object whose only field is `value`.

mod cell;
mod collection;
mod compound;
mod counted;
mod cow;
mod error;
mod lent;
mod model;
mod pinned;
mod pointer;
mod record;
mod scalar;
mod uninit;

pub use lent::Arguments;
pub use model::{Model, Via};
pub use pinned::Pinned;
pub use uninit::{Buffer, ByPosition, Count, InOrder, Single, live_slots};

use crate::{Builder, Describer, Readable, Reader, Relational, Shape, SigKind, Value};
use std::marker::PhantomData;

struct Wrapper<T>(PhantomData<T>);

fn describe_in<T: Readable>(is_bare: bool, describer: &mut Describer) -> Shape {
    if is_bare {
        return T::describe(describer);
    }
    describer.anonymous::<Wrapper<T>, T>(SigKind::Wrapper, |fields| fields.add::<T>("value", None))
}

#[inline(always)]
fn build_in<T: Relational>(is_bare: bool, value: &Value, builder: &mut Builder<'_>) -> T {
    match is_bare {
        true => T::build(value, builder),
        false => builder.slots(value).take(),
    }
}

#[inline(always)]
fn read_in<'a, T: Readable>(
    is_bare: bool,
    value: &'a T,
    shape: &Shape,
    reader: &mut Reader<'a>,
) -> Value {
    match is_bare {
        true => value.read(shape, reader),
        false => reader.object(value, shape, None, |value, slots| slots.put(value)),
    }
}

pub(crate) fn read_slice<'a, T: Readable>(
    items: &'a [T],
    shape: &Shape,
    reader: &mut Reader<'a>,
) -> Value {
    reader.list(items, |item, reader| [read_atom(item, shape, reader)])
}

pub(crate) fn describe_atom<T: Readable>(describer: &mut Describer) -> Shape {
    describe_in::<T>(T::KIND.is_atom(), describer)
}

#[inline(always)]
pub(crate) fn build_atom<T: Relational>(value: &Value, builder: &mut Builder<'_>) -> T {
    build_in(const { T::KIND.is_atom() }, value, builder)
}

#[inline(always)]
fn read_atom<'a, T: Readable>(value: &'a T, shape: &Shape, reader: &mut Reader<'a>) -> Value {
    read_in(const { T::KIND.is_atom() }, value, shape, reader)
}
