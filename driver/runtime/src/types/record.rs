//! Ranges, bounds, durations and number wrappers: the standard library's structs and enums.

use crate::{
    Builder, Constructor, Cookbook, Describer, HasValues, Kind, Readable, Reader, Recipe,
    Relational, Shape, Target, Value,
};
use std::cmp::Reverse;
use std::num::{Saturating, Wrapping};
use std::ops::{Bound, Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::time::Duration;

macro_rules! readable_range {
    ($type:ident, |$range:ident| $($field:ident: $end:expr),*) => {
        impl<T: Readable> Readable for $type<T> {
            const KIND: Kind = Kind::Object;

            fn describe(describer: &mut Describer) -> Shape {
                describer.structure::<Self>(None, false, |fields| {
                    $(fields.add::<T>(stringify!($field), None);)*
                })
            }

            fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
                reader.object(self, shape, None, |$range, slots| {
                    $(slots.put($end);)*
                })
            }
        }
    };
}

macro_rules! range {
    ($type:ident: $($field:ident)*) => {
        readable_range!($type, |range| $($field: &range.$field),*);

        impl<T: Relational> Relational for $type<T> {
            fn recipe(book: &mut Cookbook) -> Recipe {
                let members = [$((stringify!($field), book.add::<T>())),*];
                Recipe::Struct(Constructor::new(stringify!($type), false, &members))
            }

            fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
                let mut slots = builder.slots(value);
                $type { $($field: slots.take()),* }
            }
        }
    };
}

range!(Range: start end);
range!(RangeFrom: start);
range!(RangeTo: end);
range!(RangeToInclusive: end);
readable_range!(RangeInclusive, |range| start: range.start(), end: range.end());

impl<T: Relational> Relational for RangeInclusive<T> {
    fn recipe(book: &mut Cookbook) -> Recipe {
        Recipe::New(vec![book.add::<T>(); 2])
    }

    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        let mut slots = builder.slots(value);
        Self::new(slots.take(), slots.take())
    }
}

impl<T: Readable> Readable for Bound<T> {
    const KIND: Kind = Kind::Object;

    fn describe(describer: &mut Describer) -> Shape {
        let variants: [crate::Variant; 3] = [
            ("Included", None, |fields| fields.add::<T>("0", None)),
            ("Excluded", None, |fields| fields.add::<T>("0", None)),
            ("Unbounded", None, |_| {}),
        ];
        describer.enumeration::<Self>(None, false, &variants)
    }

    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
        let variant = match self {
            Bound::Included(_) => 0,
            Bound::Excluded(_) => 1,
            Bound::Unbounded => 2,
        };
        reader.object(self, shape, Some(variant), |bound, slots| {
            if let Bound::Included(end) | Bound::Excluded(end) = bound {
                slots.put(end);
            }
        })
    }
}

impl<T: Relational> Relational for Bound<T> {
    fn recipe(book: &mut Cookbook) -> Recipe {
        let end = [("0", book.add::<T>())];
        Recipe::Enum(vec![
            Constructor::new("Included", false, &end),
            Constructor::new("Excluded", false, &end),
            Constructor::new("Unbounded", true, &[]),
        ])
    }

    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        let mut slots = builder.slots(value);
        match slots.variant() {
            0 => Bound::Included(slots.take()),
            1 => Bound::Excluded(slots.take()),
            _ => Bound::Unbounded,
        }
    }
}

impl Readable for Duration {
    const KIND: Kind = Kind::Object;

    fn describe(describer: &mut Describer) -> Shape {
        describer.structure::<Self>(None, false, |fields| {
            fields.add::<u64>("secs", None);
            fields.add_refined("nanos", None, |_| Shape::one(Target::int(0, 999_999_999)));
        })
    }

    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
        reader.object(self, shape, None, |duration, slots| {
            slots.put_as::<u64>(|_, _| Value::Int(duration.as_secs().into()));
            slots.put_as::<u32>(|_, _| Value::Int(duration.subsec_nanos().into()));
        })
    }
}

impl Relational for Duration {
    fn recipe(book: &mut Cookbook) -> Recipe {
        Recipe::New(vec![book.add::<u64>(), book.add::<u32>()])
    }

    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        let mut slots = builder.slots(value);
        Self::new(slots.take(), slots.take())
    }
}

macro_rules! transparent {
    ($($type:ident)*) => {$(
        impl<T: Readable> Readable for $type<T> {
            const KIND: Kind = T::KIND;

            fn describe(describer: &mut Describer) -> Shape {
                T::describe(describer)
            }

            fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
                self.0.read(shape, reader)
            }
        }

        impl<T: Relational> Relational for $type<T> {
            fn recipe(book: &mut Cookbook) -> Recipe {
                let members = [("0", book.add::<T>())];
                Recipe::Transparent(Constructor::new(stringify!($type), false, &members))
            }

            fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
                $type(T::build(value, builder))
            }
        }

        impl<T: HasValues> HasValues for $type<T> {
            type Item = T::Item;
        }
    )*};
}

transparent!(Reverse Wrapping Saturating);
