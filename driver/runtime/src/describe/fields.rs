//! A signature's fields, and what their attributes make of their shapes.

use super::Describer;
use crate::{
    Container, Field, Form, HasValues, Hold, Passing, Readable, Scalar, Shape, SigId, Target,
};

/// The planner keeps no more for one field.
const MAX_VALUES: usize = 1024;

/// The fields of one signature, as they are listed.
#[doc(hidden)]
pub struct Fields<'d> {
    pub(crate) describer: &'d mut Describer,
    pub(crate) sig: SigId,
}

impl Fields<'_> {
    /// Adds a field, unless its type holds no information.
    pub fn add<T: Readable>(&mut self, rust_name: &str, rename: Option<&str>) {
        if !T::KIND.is_unit() {
            let shape = T::describe(self.describer);
            self.push(rust_name, rename, shape);
        }
    }

    /// Adds a field whose shape its attributes refine.
    pub fn add_refined(
        &mut self,
        rust_name: &str,
        rename: Option<&str>,
        describe: fn(&mut Describer) -> Shape,
    ) {
        let shape = describe(self.describer);
        self.push(rust_name, rename, shape);
    }

    pub(crate) fn add_parameter<T: Readable>(&mut self, name: &str, passing: Passing) {
        self.add::<T>(name, None);
        if !T::KIND.is_unit() {
            self.describer.add_passing(passing);
        }
    }

    /// Adds a `&[T]` or a `&str`, through which nothing shows of the `Owner` that holds its items.
    pub(crate) fn add_slice<Owner: Readable>(&mut self, name: &str, passing: Passing) {
        let mut shape = Owner::describe(self.describer);
        match shape.form {
            Form::One => shape.text = Container::Fixed,
            _ => shape.container = Container::Fixed,
        }
        self.push(name, None, shape);
        self.describer.add_passing(passing);
    }

    pub(crate) fn count(&self) -> usize {
        self.describer.schema.sig(self.sig).fields.len()
    }

    pub(crate) fn push(&mut self, rust_name: &str, rename: Option<&str>, shape: Shape) {
        let field = Field {
            name: rename.unwrap_or(rust_name).to_owned(),
            rust_name: rust_name.to_owned(),
            shape,
        };
        self.describer.schema.sigs[self.sig.index()]
            .fields
            .push(field);
    }
}

impl Describer {
    /// The shape of a `T` with `#[relational(values = …)]`.
    pub fn with_values<T: Readable + HasValues>(
        &mut self,
        place: &str,
        values: impl IntoIterator<Item = <T::Item as Scalar>::Written>,
    ) -> Shape {
        let written = values.into_iter().take(MAX_VALUES + 1);
        let mut values: Vec<_> = written.map(T::Item::literal).collect();
        if values.is_empty() || values.len() > MAX_VALUES {
            self.refuse(format!("`{place}` must have from 1 to {MAX_VALUES} values"));
        }
        values.sort();
        values.dedup();
        let values = Some(values);
        Shape {
            values,
            ..T::describe(self)
        }
    }

    /// The shape of a `T` with `#[relational(index = Item, base = …)]`.
    pub fn with_index<T: Readable, Item: Readable>(
        &mut self,
        place: &str,
        base: Option<u32>,
    ) -> Shape {
        let shape = T::describe(self);
        let is_non_zero = matches!(
            shape.target,
            Target::Int {
                is_non_zero: true,
                ..
            }
        );
        match shape.target {
            Target::Int { .. } if is_non_zero && base.is_none() => self.refuse(format!(
                "`{place}` is an index, but cannot hold 0: add `base = 1` if 1 stands for the first \
                 position, or `base = 0` if no index refers to that one"
            )),
 Target::Int { .. } => {}
_ => self.refuse(format!(
                "`{place}` is an index, so it must be an integer, or one option or collection of \
                 integers; for indices that lie deeper, mark the field of a `transparent` struct"
            )),
        }
        Shape {
            target: crate::types::describe_atom::<Item>(self).target,
            hold: Hold::Index {
                none: None,
                base: base.unwrap_or(0),
                is_non_zero,
            },
            ..shape
        }
    }

    /// The shape of an integer with `#[relational(index = Item, none = …)]`.
    pub fn with_sentinel<T: Readable + TryInto<i128>, Item: Readable>(
        &mut self,
        place: &str,
        base: Option<u32>,
        none: T,
    ) -> Shape {
        let none = none.try_into().ok();
        if none.is_none() {
            self.refuse(format!("`{place}` has a `none` above i128::MAX"));
        }
        let mut shape = self.with_index::<T, Item>(place, base);
        if let Hold::Index { none: own, .. } = &mut shape.hold {
            *own = none;
        }
        Shape {
            form: Form::Lone,
            ..shape
        }
    }
}
