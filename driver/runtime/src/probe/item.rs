//! The item whose life is watched.

use super::register::{self, Ticket, Usage};
use super::{Callback, run};
use crate::{
    Builder, Describer, HasValues, Kind, Literal, Readable, Reader, Relational, Scalar, Shape,
    Value,
};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

/// An item for a collection. It is a failure if one is dropped twice, used after its drop or never
/// dropped, or if other memory is taken for one. Its `clone`, `drop`, `cmp`, `eq` and `hash`
/// [may panic](super#injected-panics).
///
/// Items compare and hash by their [`key`](Self::key), which is what a spec and a report show. A
/// report numbers them from 1, in the order in which the input was built.
pub struct Item {
    serial: u64,
    /// Of the other fields, which arbitrary bytes are unlikely to match.
    checksum: u32,
    register: u16,
    key: u8,
}

impl Item {
    /// Within a check it is watched like the items of the input. Elsewhere it is a plain value.
    pub fn new(key: u8) -> Self {
        Self::entered(run::register(), None, key)
    }

    /// The number by which it compares. This never panics.
    pub fn key(&self) -> u8 {
        self.touch(Usage::Other("read"));
        self.key
    }

    #[inline]
    fn entered(register: Option<u16>, original: Option<u64>, key: u8) -> Self {
        let enter = |register| {
            let serial = register::book(register)?.add(original);
            Some(Ticket { register, serial })
        };
        let Ticket { register, serial } = register.and_then(enter).unwrap_or(Ticket::NONE);
        Self {
            serial,
            checksum: checksum(serial, register, key),
            register,
            key,
        }
    }

    #[inline]
    fn touch(&self, usage: Usage) {
        if self.checksum != checksum(self.serial, self.register, self.key) {
            if let Some(mut book) = run::book() {
                book.no_item(usage);
            }
        } else if let Some(mut book) = register::book(self.register) {
            book.touch(self.serial, usage);
        }
    }

    #[inline]
    fn compare(&self, other: &Self, callback: Callback) -> Ordering {
        self.touch(Usage::Other("compared"));
        other.touch(Usage::Other("compared"));
        run::call(callback);
        self.key.cmp(&other.key)
    }

    /// Tells this item from the others that are alive.
    pub(super) fn serial(&self) -> u64 {
        self.serial
    }
}

#[inline]
fn checksum(serial: u64, register: u16, key: u8) -> u32 {
    let fields = !serial ^ (register as u64) << 48 ^ (key as u64) << 40;
    (fields.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

impl Clone for Item {
    fn clone(&self) -> Self {
        self.touch(Usage::Other("cloned"));
        run::call(Callback::Clone);
        let register = run::register().unwrap_or(self.register);
        let original = (register == self.register).then_some(self.serial);
        Self::entered(Some(register), original, self.key)
    }
}

/// An item whose `drop` panics counts as dropped, as Rust's rules have it.
impl Drop for Item {
    fn drop(&mut self) {
        self.touch(Usage::Drop);
        run::call(Callback::Drop);
    }
}

impl Default for Item {
    fn default() -> Self {
        Self::new(0)
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        self.compare(other, Callback::Eq).is_eq()
    }
}

impl Eq for Item {}

impl PartialOrd for Item {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Item {
    fn cmp(&self, other: &Self) -> Ordering {
        self.compare(other, Callback::Cmp)
    }
}

impl Hash for Item {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.touch(Usage::Other("hashed"));
        run::call(Callback::Hash);
        state.write_u8(self.key);
    }
}

impl fmt::Debug for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Item({})", self.key())
    }
}

impl Readable for Item {
    const KIND: Kind = Kind::Scalar;

    fn describe(describer: &mut Describer) -> Shape {
        describer.note_probe();
        u8::describe(describer)
    }

    fn read<'a>(&'a self, _: &Shape, _: &mut Reader<'a>) -> Value {
        Value::Int(self.key().into())
    }
}

impl Relational for Item {
    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        Self::new(u8::build(value, builder))
    }
}

impl Scalar for Item {
    type Written = u8;

    fn literal(key: u8) -> Literal {
        u8::literal(key)
    }
}

impl HasValues for Item {
    type Item = Self;
}
