//! Values of which code can learn only the order, or only which is which.

use super::run::is_running;
use crate::build::mismatch;
use crate::{
    Builder, Describer, IntKind, Kind, Readable, Reader, Relational, Shape, Target, Value,
};

/// A key that can only be compared.
///
/// A check has one input for each way to order its keys, ties included, so a pass holds for every
/// key type with a lawful `Ord`. Up to 7 keys have 52,610 orders, where `0..7` gives 960,800 lists.
///
/// All the keys of an input are ordered together, whichever parameters hold them. A report shows
/// each as its rank, from 0. A spec sees an `Int`, which it may compare with other keys alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u64);

/// A payload that differs from every other one in its input.
///
/// A check has one input for each shape, which is enough for code that only moves its items. Code
/// that acts on equal items, as `dedup` does, needs [`Key`].
///
/// A report numbers the tokens from 0. A spec sees an `Int`, which it may test for being the same
/// as another token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token(u64);

macro_rules! numbered_by_the_input {
    ($($type:ident)*) => {$(
        impl $type {
            /// The one that a report shows as `number`, for writing an input out by hand.
            ///
            /// # Panics
            /// Within a check, whose pass would not hold for code that compares with a constant.
            #[track_caller]
            pub fn new(number: u64) -> Self {
                let name = stringify!($type);
                assert!(!is_running(), "a check cannot make a `{name}`: take it as a parameter");
                Self(number)
            }
        }

        impl Readable for $type {
            const KIND: Kind = Kind::Scalar;

            fn describe(_: &mut Describer) -> Shape {
                Shape::one(Target::Int {
                    min: 0,
                    max: u64::MAX.into(),
                    kind: IntKind::$type,
                    is_non_zero: false,
                })
            }

            #[inline]
            fn read<'a>(&'a self, _: &Shape, _: &mut Reader<'a>) -> Value {
                Value::Int(self.0.into())
            }
        }

        impl Relational for $type {
            #[inline]
            fn build(value: &Value, _: &mut Builder<'_>) -> Self {
                match *value {
                    Value::Int(int) if int >> u64::BITS == 0 => Self(int as u64),
                    _ => mismatch(value, concat!("a ", stringify!($type))),
                }
            }
        }
    )*};
}

numbered_by_the_input!(Key Token);
