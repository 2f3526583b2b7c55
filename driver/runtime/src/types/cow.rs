//! `Cow`, which a spec sees as what it would own.

use super::collection::{describe_shared_slice, read_shared_slice};
use crate::probe::run::unwatched;
use crate::{
    Builder, Container, Cookbook, Describer, HasValues, Kind, Literal, Readable, Reader, Recipe,
    Relational, Representation, Scalar, Shape, Value, untracked,
};
use std::borrow::Cow;

impl Readable for Cow<'static, str> {
    const KIND: Kind = Kind::Scalar;

    fn describe(describer: &mut Describer) -> Shape {
        Shape {
            text: Container::Cow,
            ..String::describe(describer)
        }
    }

    fn read<'a>(&'a self, _: &Shape, reader: &mut Reader<'a>) -> Value {
        reader.text(self)
    }
}

impl Relational for Cow<'static, str> {
    fn recipe(book: &mut Cookbook) -> Recipe {
        Recipe::Cow {
            owned: book.add::<String>(),
            can_borrow: true,
        }
    }

    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        match builder.representation() {
            // The function may keep it for ever.
            Representation::Borrowed => {
                Cow::Borrowed(untracked(|| String::build(value, builder).leak()))
            }
            _ => Cow::Owned(String::build(value, builder)),
        }
    }
}

impl Scalar for Cow<'static, str> {
    type Written = &'static str;

    fn literal(written: &'static str) -> Literal {
        String::literal(written)
    }
}

impl HasValues for Cow<'static, str> {
    type Item = Self;
}

impl<T: Readable + Clone> Readable for Cow<'static, [T]> {
    const KIND: Kind = Kind::Several;

    fn describe(describer: &mut Describer) -> Shape {
        let mut shape = describe_shared_slice::<T>(describer);
        if T::KIND.is_scalar() {
            shape.container = Container::Cow;
        }
        shape
    }

    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
        read_shared_slice(self, shape, reader)
    }
}

impl<T: Relational + Clone> Relational for Cow<'static, [T]> {
    fn recipe(book: &mut Cookbook) -> Recipe {
        Recipe::Cow {
            owned: book.add::<Vec<T>>(),
            can_borrow: T::KIND.is_scalar(),
        }
    }

    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        // Objects are never borrowed: they would stay allocated, and count as leaked.
        match builder.representation() == Representation::Borrowed && T::KIND.is_scalar() {
            true => Cow::Borrowed(unwatched(|| {
                untracked(|| Vec::<T>::build(value, builder).leak())
            })),
            false => Cow::Owned(Vec::build(value, builder)),
        }
    }
}

impl<T: Scalar + Clone> HasValues for Cow<'static, [T]> {
    type Item = T;
}

impl<T: Readable + Clone> Readable for Cow<'static, T> {
    const KIND: Kind = T::KIND;

    fn describe(describer: &mut Describer) -> Shape {
        describer.has_borrows = true;
        T::describe(describer)
    }

    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
        reader.hides_owners |= matches!(self, Cow::Borrowed(_));
        T::read(self, shape, reader)
    }
}

impl<T: Relational + Clone> Relational for Cow<'static, T> {
    fn recipe(book: &mut Cookbook) -> Recipe {
        Recipe::Cow {
            owned: book.add::<T>(),
            can_borrow: false,
        }
    }

    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        Cow::Owned(T::build(value, builder))
    }
}
