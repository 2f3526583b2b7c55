//! Options, results and tuples.

use super::{build_in, describe_in, read_in};
use crate::{
    Builder, Constructor, Cookbook, Describer, Form, HasValues, Kind, Readable, Reader, Recipe,
    Relational, Scalar, Shape, SigKind, Value,
};

/// Whether an `Option<T>` needs no wrapper.
#[inline(always)]
pub(super) const fn is_bare<T: Readable>() -> bool {
    T::KIND.is_atom() || matches!(T::KIND, Kind::Weak)
}

impl<T: Readable> Readable for Option<T> {
    const KIND: Kind = Kind::Several;

    fn describe(describer: &mut Describer) -> Shape {
        Shape {
            form: Form::Lone,
            ..describe_in::<T>(is_bare::<T>(), describer)
        }
    }

    #[inline(always)]
    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
        match self {
            Some(value) => read_in(const { is_bare::<T>() }, value, shape, reader),
            None => Value::None,
        }
    }
}

impl<T: Relational> Relational for Option<T> {
    fn recipe(book: &mut Cookbook) -> Recipe {
        Recipe::Option(book.add_in::<T>(is_bare::<T>()))
    }

    #[inline(always)]
    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        match *value {
            Value::None => None,
            _ => Some(build_in(const { is_bare::<T>() }, value, builder)),
        }
    }
}

impl<T: Scalar> HasValues for Option<T> {
    type Item = T;
}

impl<T: Readable, E: Readable> Readable for Result<T, E> {
    const KIND: Kind = Kind::Object;

    fn describe(describer: &mut Describer) -> Shape {
        let variants: [crate::Variant; 2] = [
            ("Ok", None, |fields| fields.add::<T>("0", None)),
            ("Err", None, |fields| fields.add::<E>("0", None)),
        ];
        describer.enumeration::<Self>(None, false, &variants)
    }

    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
        let variant = Some(u32::from(self.is_err()));
        reader.object(self, shape, variant, |result, slots| match result {
            Ok(value) => slots.put(value),
            Err(error) => slots.put(error),
        })
    }
}

impl<T: Relational, E: Relational> Relational for Result<T, E> {
    fn recipe(book: &mut Cookbook) -> Recipe {
        let variants = [("Ok", book.add::<T>()), ("Err", book.add::<E>())];
        let variant = |(name, content)| Constructor::new(name, false, &[("0", content)]);
        Recipe::Enum(variants.map(variant).into())
    }

    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        let mut slots = builder.slots(value);
        match slots.variant() {
            0 => Ok(slots.take()),
            _ => Err(slots.take()),
        }
    }
}

macro_rules! tuple {
    ($($type:ident $index:tt)*) => {
        impl<$($type: Readable),*> Readable for ($($type,)*) {
            const KIND: Kind = Kind::Object;

            fn describe(describer: &mut Describer) -> Shape {
                describer.anonymous::<Self, Self>(SigKind::Tuple, |fields| {
                    $(fields.add::<$type>(stringify!($index), None);)*
                })
            }

            #[inline]
            fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
                reader.object(self, shape, None, |tuple, slots| {
                    $(slots.put(&tuple.$index);)*
                })
            }
        }

        impl<$($type: Relational),*> Relational for ($($type,)*) {
            fn recipe(book: &mut Cookbook) -> Recipe {
                Recipe::Tuple(vec![$(book.add::<$type>()),*])
            }

            #[inline]
            fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
                let mut slots = builder.slots(value);
                ($(slots.take::<$type>(),)*)
            }
        }
    };
}

tuple!(A 0);
tuple!(A 0 B 1);
tuple!(A 0 B 1 C 2);
tuple!(A 0 B 1 C 2 D 3);
tuple!(A 0 B 1 C 2 D 3 E 4);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);
