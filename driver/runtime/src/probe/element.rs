//! The types at which a generic check runs.

use super::{Callback, Item, run};
use crate::{
    Builder, Describer, HasValues, Kind, Literal, Readable, Reader, Relational, Scalar, Shape,
    Value,
};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::hint::black_box;

/// A `#[smallscope::test]` that is generic over `T: Element` runs each input at [`Item`], at
/// [`ZeroSized`] and at [`Large`]. Several such parameters all stand for the same type.
///
/// Zero-sized items are all equal, so they get the inputs whose keys are all 0. A Rust
/// precondition is asked at `Item`.
pub trait Element:
    Clone + Ord + Hash + fmt::Debug + Default + Send + Sync + Relational + Scalar<Written = u8>
{
    /// The number by which it compares. This never panics.
    fn key(&self) -> u8;
}

impl Element for Item {
    fn key(&self) -> u8 {
        Item::key(self)
    }
}

/// An [`Item`] of size zero. These have no identity, so only their number is watched.
pub struct ZeroSized(());

impl Element for ZeroSized {
    fn key(&self) -> u8 {
        run::count_zero_sized(0);
        0
    }
}

impl ZeroSized {
    fn call(&self, callback: Callback) {
        run::count_zero_sized(0);
        run::call(callback);
    }
}

impl Default for ZeroSized {
    fn default() -> Self {
        run::count_zero_sized(1);
        Self(())
    }
}

impl Clone for ZeroSized {
    fn clone(&self) -> Self {
        self.call(Callback::Clone);
        Self::default()
    }
}

impl Drop for ZeroSized {
    fn drop(&mut self) {
        run::count_zero_sized(-1);
        run::call(Callback::Drop);
    }
}

impl PartialEq for ZeroSized {
    fn eq(&self, _: &Self) -> bool {
        self.call(Callback::Eq);
        true
    }
}

impl Ord for ZeroSized {
    fn cmp(&self, _: &Self) -> Ordering {
        self.call(Callback::Cmp);
        Ordering::Equal
    }
}

impl Hash for ZeroSized {
    fn hash<H: Hasher>(&self, _: &mut H) {
        self.call(Callback::Hash);
    }
}

impl Relational for ZeroSized {
    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        if *value != Value::Int(0) {
            builder.collide(());
        }
        Self::default()
    }
}

/// An [`Item`] of 256 bytes that is aligned to 128. It is also a failure if one is used at an
/// address without that alignment, or is copied only in part.
#[repr(C, align(128))]
pub struct Large {
    item: Item,
    filling: [u64; 29],
    /// The item's serial number again, in the last bytes.
    end: u64,
}

impl Large {
    fn of(item: Item) -> Self {
        Self {
            filling: [0; 29],
            end: !item.serial(),
            item,
        }
    }

    fn checked(&self) -> &Item {
        // The compiler would take the alignment of a reference for granted.
        let address = black_box(std::ptr::from_ref(self)).addr();
        let message = if address & (align_of::<Self>() - 1) != 0 {
            "an item lies at an address that is not aligned for its type"
        } else if self.end != !self.item.serial() {
            "an item is not whole: it was copied in part, or is uninitialised, freed or overwritten"
        } else {
            return &self.item;
        };
        if let Some(mut book) = run::book() {
            book.report("invalid item", || message.to_owned());
        }
        &self.item
    }
}

impl Element for Large {
    fn key(&self) -> u8 {
        self.checked().key()
    }
}

impl Default for Large {
    fn default() -> Self {
        Self::of(Item::default())
    }
}

impl Clone for Large {
    fn clone(&self) -> Self {
        Self::of(self.checked().clone())
    }
}

impl Drop for Large {
    fn drop(&mut self) {
        self.checked();
    }
}

impl PartialEq for Large {
    fn eq(&self, other: &Self) -> bool {
        self.checked() == other.checked()
    }
}

impl Ord for Large {
    fn cmp(&self, other: &Self) -> Ordering {
        self.checked().cmp(other.checked())
    }
}

impl Hash for Large {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.checked().hash(state);
    }
}

impl Relational for Large {
    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        Self::of(Item::build(value, builder))
    }
}

macro_rules! like_an_item {
    ($($type:ident)*) => {$(
        impl Eq for $type {}

        impl PartialOrd for $type {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($type), self.key())
            }
        }

        impl Readable for $type {
            const KIND: Kind = Kind::Scalar;

            fn describe(describer: &mut Describer) -> Shape {
                Item::describe(describer)
            }

            fn read<'a>(&'a self, _: &Shape, _: &mut Reader<'a>) -> Value {
                Value::Int(self.key().into())
            }
        }

        impl Scalar for $type {
            type Written = u8;

            fn literal(key: u8) -> Literal {
                Item::literal(key)
            }
        }

        impl HasValues for $type {
            type Item = Self;
        }
    )*};
}

like_an_item!(ZeroSized Large);
