//! Inputs that do what generic and `unsafe` collections break on.
//!
//! | Type | What it adds |
//! |---|---|
//! | [`Item`] | Being dropped twice, used after its drop or never dropped is a failure |
//! | [`Element`] | A generic check also runs at a zero-sized type and at a large, over-aligned one |
//! | [`Iter`], [`ExactIter`] | Size hints that are loose or false |
//! | [`Hashing`] | A hash on which everything collides |
//! | [`Answers`] | Whatever a closure may answer |
//! | [`Key`] | One input for each order of the keys, so a pass holds for every ordered type |
//! | [`Token`] | One input for each shape, for code that only moves its items |
//!
//! # Injected panics
//!
//! A *callback* is a call of a probe's `clone`, `drop`, `cmp`, `eq`, `hash`, `next`,
//! `build_hasher` or `ask`. An input that passes is run again for each callback that it made, with
//! that one panicking. A sample is run again for three of them.
//!
//! If the panic escapes the check, the arguments are dropped and only a memory fault, a crash or a
//! hang fails. If the check catches it, its later assertions and its postconditions count. A leak
//! after it is never a failure. No callback panics while its thread is unwinding, or on a thread
//! that the code under test started.

/// What `#[derive(Relational)]`, which this crate cannot use, would do for an enum without data.
macro_rules! plain_enum {
    ($type:ident: $($value:ident)*) => {
        impl crate::Readable for $type {
            const KIND: crate::Kind = crate::Kind::Scalar;

            fn describe(describer: &mut crate::Describer) -> crate::Shape {
                describer.note_probe();
                describer.plain_enum::<Self>(None, &[$((stringify!($value), None)),*])
            }

            fn read<'a>(&'a self, _: &crate::Shape, _: &mut crate::Reader<'a>) -> crate::Value {
                crate::Value::Int(*self as i128)
            }
        }

        impl crate::Relational for $type {
            fn recipe(_: &mut crate::Cookbook) -> crate::Recipe {
                crate::Recipe::Enum(vec![$(crate::Constructor::new(stringify!($value), true, &[])),*])
            }

            fn build(value: &crate::Value, builder: &mut crate::Builder<'_>) -> Self {
                let values = [$(Self::$value),*];
                values[builder.plain_enum(value, values.len())]
            }
        }
    };
}

mod answers;
mod element;
mod hashing;
mod injection;
mod item;
mod iter;
mod key;
mod register;
#[doc(hidden)]
pub mod run;

pub use answers::Answers;
pub use element::{Element, Large, ZeroSized};
pub use hashing::{Hashing, ProbeHasher};
pub use item::Item;
pub use iter::{ExactIter, Hint, Iter};
pub use key::{Key, Token};

use injection::Callback;
