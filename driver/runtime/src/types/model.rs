//! Types that cannot be derived, seen through a model that can.

use crate::{
    Builder, Cookbook, Describer, Kind, Readable, Reader, Recipe, Relational, Shape, Value,
};
use std::ops::{Deref, DerefMut};

/// A derived type that stands for another, such as a foreign type with private fields.
///
/// Inputs are generated as the model, and a spec sees the model. A test gets the real value as a
/// [`Via`]; a field of the real type is marked `#[relational(via = TheModel)]`.
pub trait Model: Relational {
    /// The type that the model stands for.
    type Real: 'static;

    /// Makes the real value, through its public API.
    fn into_real(self) -> Self::Real;

    /// Observes a real value, without changing it.
    fn from_real(real: &Self::Real) -> Self;
}

/// A real value that smallscope generates and reads as its [`Model`] `M`. It derefs to the value.
#[repr(transparent)]
pub struct Via<M: Model>(pub M::Real);

impl<M: Model> Via<M> {
    #[doc(hidden)]
    pub fn from_ref(real: &M::Real) -> &Self {
        // SAFETY: `Via` is a transparent wrapper.
        unsafe { &*std::ptr::from_ref(real).cast() }
    }
}

impl<M: Model> Deref for Via<M> {
    type Target = M::Real;

    fn deref(&self) -> &M::Real {
        &self.0
    }
}

impl<M: Model> DerefMut for Via<M> {
    fn deref_mut(&mut self) -> &mut M::Real {
        &mut self.0
    }
}

impl<M: Model> Readable for Via<M> {
    const KIND: Kind = M::KIND;

    fn describe(describer: &mut Describer) -> Shape {
        describer.traits.reads_with_user_code = true;
        let shape = M::describe(describer);
        describer.observed(shape)
    }

    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
        reader.hides_owners = true;
        // SAFETY: the model goes only to the reader.
        unsafe { reader.keep(M::from_real(self)) }.read(shape, reader)
    }
}

impl<M: Model> Relational for Via<M> {
    fn recipe(book: &mut Cookbook) -> Recipe {
        Recipe::Via(book.add::<M>())
    }

    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        let model = builder.complete(|builder| M::build(value, builder));
        Via(model
            .expect("a model cannot have slots that are live by `each` or `when`")
            .into_real())
    }
}
