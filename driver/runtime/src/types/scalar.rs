//! Numbers, `bool`, `char`, strings, and types that hold nothing.

use crate::build::mismatch;
use crate::{
    Builder, Container, Cookbook, Describer, Float, HasValues, IntKind, Kind, Literal, Precision,
    Readable, Reader, Recipe, Relational, Scalar, Shape, Target, Value,
};
use std::cmp::Ordering;
use std::marker::{PhantomData, PhantomPinned};
use std::num::NonZero;
use std::rc::Rc;
use std::sync::Arc;

/// A type that a [`Value::Int`] stands for. `from_int` gives `None` if the type has no such value.
macro_rules! numbered {
    ($type:ty, $describe:expr, |$value:ident| $to_int:expr, |$int:ident| $from_int:expr) => {
        impl Readable for $type {
            const KIND: Kind = Kind::Scalar;

            fn describe(describer: &mut Describer) -> Shape {
                $describe(describer)
            }

            #[inline(always)]
            fn read<'a>(&'a self, _: &Shape, _: &mut Reader<'a>) -> Value {
                let $value = *self;
                Value::Int($to_int)
            }
        }

        impl Relational for $type {
            #[inline]
            fn build(value: &Value, _: &mut Builder<'_>) -> Self {
                if let Value::Int($int) = *value
                    && let Some(built) = $from_int
                {
                    return built;
                }
                mismatch(value, concat!("a value of ", stringify!($type)))
            }
        }

        impl Scalar for $type {
            type Written = Self;

            fn literal($value: Self) -> Literal {
                Literal::Int($to_int)
            }
        }

        impl HasValues for $type {
            type Item = Self;
        }
    };
}

fn integer(min: i128, max: impl TryInto<i128>, kind: IntKind, is_non_zero: bool) -> Shape {
    Shape::one(Target::Int {
        min: if is_non_zero && min == 0 { 1 } else { min },
        max: max.try_into().unwrap_or(i128::MAX),
        kind,
        is_non_zero,
    })
}

macro_rules! integers {
    ($kind:ident, $($type:ty)*) => {$(
        numbered!(
            $type,
            |_| integer(<$type>::MIN as i128, <$type>::MAX, IntKind::$kind, false),
            |int| int as i128,
            |int| if int as Self as i128 == int { Some(int as Self) } else { None }
        );
        numbered!(
            NonZero<$type>,
            |_| integer(<$type>::MIN as i128, <$type>::MAX, IntKind::$kind, true),
            |int| int.get() as i128,
            |int| Self::new(int as $type).filter(|own| own.get() as i128 == int)
        );
    )*};
}

integers!(Plain, i8 i16 i32 i64 i128 u8 u16 u32 u64);
integers!(Size, isize usize);
integers!(U128, u128);

macro_rules! floats {
    ($($type:ty: $precision:ident)*) => {$(
        numbered!(
            $type,
            |_| Shape::one(Target::Float(Precision::$precision)),
            |float| Float::from(float).code(),
            |code| Precision::$precision.float(code).map(|float| Self::from_bits(float.bits() as _))
        );
    )*};
}

floats!(f32: Single f64: Double);
numbered!(
    bool,
    |_| Shape::one(Target::Bool),
    |truth| truth as i128,
    |int| { matches!(int, 0 | 1).then_some(int == 1) }
);
numbered!(char, |_| Shape::one(Target::Char), |c| c as i128, |int| {
    u32::try_from(int).ok().and_then(char::from_u32)
});
numbered!(
    Ordering,
    |describer: &mut Describer| {
        describer.plain_enum::<Self>(None, &[("Less", None), ("Equal", None), ("Greater", None)])
    },
    |ordering| ordering as i128 + 1,
    |int| (0..3).contains(&int).then(|| int.cmp(&1))
);

macro_rules! readable_strings {
    ($container:ident, shared: $shared:expr, $($type:ty),*) => {$(
        impl Readable for $type {
            const KIND: Kind = Kind::Scalar;

            fn describe(describer: &mut Describer) -> Shape {
                describer.traits.lets_go |= $shared;
                Shape { text: Container::$container, ..Shape::one(Target::String) }
            }

            fn read<'a>(&'a self, _: &Shape, reader: &mut Reader<'a>) -> Value {
                reader.text(self)
            }
        }
    )*};
}

macro_rules! strings {
    ($container:ident, shared: $shared:expr, $($type:ty),*) => {$(
        readable_strings!($container, shared: $shared, $type);

        impl Relational for $type {
            fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
                let mut text = String::from(builder.text(value));
                text.reserve_exact(builder.spare_capacity());
                text.into()
            }
        }

        impl Scalar for $type {
            type Written = &'static str;

            fn literal(written: &str) -> Literal {
                Literal::Text(written.to_owned())
            }
        }

        impl HasValues for $type {
            type Item = Self;
        }
    )*};
}

readable_strings!(Fixed, shared: false, &'static str);
strings!(Vec, shared: false, String);
strings!(Fixed, shared: false, Box<str>);
strings!(Fixed, shared: true, Rc<str>, Arc<str>);

macro_rules! unit {
    ([$($generics:tt)*] $type:ty, $value:expr) => {
        impl<$($generics)*> Readable for $type {
            const KIND: Kind = Kind::Unit;

            fn describe(describer: &mut Describer) -> Shape {
                super::describe_atom::<Self>(describer)
            }

            fn read<'a>(&'a self, _: &Shape, _: &mut Reader<'a>) -> Value {
                Value::None
            }
        }

        impl<$($generics)*> Relational for $type {
            fn recipe(_: &mut Cookbook) -> Recipe {
                Recipe::Unit
            }

            #[inline]
            fn build(_: &Value, _: &mut Builder<'_>) -> Self {
                $value
            }
        }
    };
}

unit!([](), Default::default());
unit!([] PhantomPinned, PhantomPinned);
unit!([T: ?Sized + 'static] PhantomData<T>, PhantomData);
