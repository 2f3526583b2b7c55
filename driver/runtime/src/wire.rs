//! Bytes for a pipe between two processes that were built from this same source.

use crate::probe::run::{Injection, Probed};
use crate::{
    Argument, Constructor, Container, Enum, EnumId, Fault, Field, Form, Heap, Hold, IntKind,
    Literal, Member, ObjectId, Outcome, Passing, Phase, Place, Precision, Recipe, Recipes,
    Representation, RustType, Schema, Shape, Sig, SigId, SigKind, Target, Value,
};
use std::sync::Arc;

/// An encoding that needs no framing: decoding consumes exactly what encoding wrote.
pub trait Wire: Sized {
    /// Appends to `bytes`.
    fn encode(&self, bytes: &mut Vec<u8>);

    /// Advances `bytes`. `None` if they are cut short or malformed.
    fn decode(bytes: &mut &[u8]) -> Option<Self>;
}

/// Seven bits a byte, the sign in the lowest.
impl Wire for i128 {
    fn encode(&self, bytes: &mut Vec<u8>) {
        let mut rest = ((self << 1) ^ (self >> 127)) as u128;
        while rest >= 0x80 {
            bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        bytes.push(rest as u8);
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        let mut bits = 0u128;
        for shift in (0..128).step_by(7) {
            let byte = *bytes.split_off_first()?;
            bits |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some((bits >> 1) as i128 ^ -((bits & 1) as i128));
            }
        }
        None
    }
}

macro_rules! numbers {
    ($($type:ty: $from_int:expr;)*) => {$(
        impl Wire for $type {
            fn encode(&self, bytes: &mut Vec<u8>) {
                (*self as i128).encode(bytes);
            }

            fn decode(bytes: &mut &[u8]) -> Option<Self> {
                $from_int(i128::decode(bytes)?)
            }
        }
    )*};
}

numbers! {
    u8: |int: i128| int.try_into().ok();
    u32: |int: i128| int.try_into().ok();
    u64: |int: i128| int.try_into().ok();
    usize: |int: i128| int.try_into().ok();
    bool: |int| matches!(int, 0 | 1).then_some(int == 1);
}

fn encode_text(text: &str, bytes: &mut Vec<u8>) {
    text.len().encode(bytes);
    bytes.extend_from_slice(text.as_bytes());
}

fn decode_text<'b>(bytes: &mut &'b [u8]) -> Option<&'b str> {
    let length = usize::decode(bytes)?;
    str::from_utf8(bytes.split_off(..length)?).ok()
}

/// A count of things that each take at least a byte.
fn decode_count(bytes: &mut &[u8]) -> Option<usize> {
    usize::decode(bytes).filter(|&count| count <= bytes.len())
}

impl Wire for String {
    fn encode(&self, bytes: &mut Vec<u8>) {
        encode_text(self, bytes);
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        decode_text(bytes).map(str::to_owned)
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.len().encode(bytes);
        self.iter().for_each(|item| item.encode(bytes));
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        (0..decode_count(bytes)?)
            .map(|_| T::decode(bytes))
            .collect()
    }
}

impl<T: Wire> Wire for Box<T> {
    fn encode(&self, bytes: &mut Vec<u8>) {
        T::encode(self, bytes);
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        T::decode(bytes).map(Box::new)
    }
}

impl<T: Wire> Wire for Arc<T> {
    fn encode(&self, bytes: &mut Vec<u8>) {
        T::encode(self, bytes);
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        T::decode(bytes).map(Arc::new)
    }
}

/// Each case is a tag, a path, and its fields as `member: binding`.
macro_rules! cases {
    ($(impl$(<$generic:ident>)? for $type:ty { $($tag:literal $($path:ident)::+ { $($member:tt: $name:ident),* })* })*) => {$(
        impl$(<$generic: Wire>)? Wire for $type {
            fn encode(&self, bytes: &mut Vec<u8>) {
                match self {$(
                    $($path)::+ { $($member: $name),* } => {
                        bytes.push($tag);
                        $($name.encode(bytes);)*
                    }
                )*}
            }

            fn decode(bytes: &mut &[u8]) -> Option<Self> {
                match bytes.split_off_first()? {
                    $($tag => Some($($path)::+ { $($member: Wire::decode(bytes)?),* }),)*
                    _ => None,
                }
            }
        }
    )*};
}

cases! {
    impl<T> for Option<T> { 0 None {} 1 Some { 0: value } }
    impl for SigId { 0 SigId { 0: index } }
    impl for EnumId { 0 EnumId { 0: index } }
    impl for ObjectId { 0 ObjectId { 0: index } }
    impl for Schema { 0 Schema { sigs: a, enums: b, parameters: c, recipes: d, has_probes: e } }
    impl for Recipes { 0 Recipes { function: a, arguments: b, types: c } }
    impl for Argument { 0 Argument { name: a, passing: b, owner: c } }
    impl for RustType { 0 RustType { name: a, recipe: b } }
    impl for Constructor { 0 Constructor { name: a, is_bare: b, members: c } }
    impl for Member { 0 Member { name: a, rust_type: b } }
    impl for Recipe {
        0 Recipe::Scalar {} 1 Recipe::Unit {} 2 Recipe::Skipped { 0: a } 3 Recipe::Wrapper { 0: a }
        4 Recipe::Option { 0: a } 5 Recipe::Tuple { 0: a } 6 Recipe::Items { 0: a }
        7 Recipe::Map { 0: a, 1: b } 8 Recipe::Cell { 0: a } 9 Recipe::Box { 0: a }
        10 Recipe::Counted { 0: a } 11 Recipe::Weak { 0: a } 12 Recipe::Raw { 0: a }
        13 Recipe::Via { 0: a } 14 Recipe::Real { 0: a } 15 Recipe::Struct { 0: a }
        16 Recipe::Transparent { 0: a } 17 Recipe::Enum { 0: a } 18 Recipe::New { 0: a }
        19 Recipe::Cow { owned: a, can_borrow: b } 20 Recipe::Pinned { 0: a } 21 Recipe::Single { 0: a }
        22 Recipe::Buffer { item: a, capacity: b, start: c, length: d }
    }
    impl for Sig { 0 Sig { name: a, rust_name: b, kind: c, fields: d, has_drop: e } }
    impl for Enum { 0 Enum { name: a, rust_name: b, values: c, rust_values: d } }
    impl for Field { 0 Field { name: a, rust_name: b, shape: c } }
    impl for Shape { 0 Shape { form: a, target: b, hold: c, storage: d, through_cell: e, values: f, container: g, text: h, capacity: i } }
    impl for Container {
        0 Container::Fixed {} 1 Container::Vec {} 2 Container::Deque {} 3 Container::Heap {}
        4 Container::Cow {} 5 Container::Ring {}
    }
    impl for Representation {
        0 Representation::Usual {} 1 Representation::SpareCapacity {} 2 Representation::Wrapped {}
        3 Representation::Borrowed {} 4 Representation::Aliased { 0: first, 1: second }
    }
    impl for Passing { 0 Passing::Value {} 1 Passing::Shared {} 2 Passing::Mutable {} }
    impl for Literal { 0 Literal::Int { 0: int } 1 Literal::Text { 0: text } }
    impl for SigKind {
        0 SigKind::Call {} 1 SigKind::Struct {} 2 SigKind::Enum { variants: count }
        3 SigKind::Variant { of: sig } 4 SigKind::Tuple {} 5 SigKind::Wrapper {}
    }
    impl for Form {
        0 Form::One {} 1 Form::Lone {} 2 Form::Seq { length: length } 3 Form::Set {}
        4 Form::Map { key: key }
    }
    impl for Target {
        0 Target::Int { min: a, max: b, kind: c, is_non_zero: d } 1 Target::Bool {} 2 Target::Char {} 3 Target::String {}
        4 Target::Enum { 0: id } 5 Target::Sig { 0: id } 6 Target::Float { 0: precision }
    }
    impl for IntKind { 0 IntKind::Plain {} 1 IntKind::Size {} 2 IntKind::U128 {} 3 IntKind::Key {} 4 IntKind::Token {} }
    impl for Precision { 0 Precision::Single {} 1 Precision::Double {} }
    impl for Hold {
        0 Hold::Inline {} 1 Hold::Box {} 2 Hold::Rc {} 3 Hold::Weak {} 4 Hold::Raw {}
        5 Hold::Arena {} 6 Hold::Index { none: a, base: b, is_non_zero: c } 7 Hold::Borrow {}
        8 Hold::Pinned {}
    }
    impl for Phase { 0 Phase::Build {} 1 Phase::Call {} 2 Phase::Read {} 3 Phase::Drop {} }
    impl for Injection { 0 Injection { 0: code } }
    impl for Probed { 0 Probed { calls: calls, is_judged: is_judged } }
    impl for Place { 0 Place { object: object, field: field } }
    impl for Outcome { 0 Outcome::Returned {} 1 Outcome::NoValue {} 2 Outcome::Failed { 0: fault } }
    impl for Fault {
        0 Fault::Panic { phase: phase, message: message }
        1 Fault::Dangling { 0: place }
        2 Fault::SharedBox { 0: place }
        20 Fault::Overfull { place: place, length: length, capacity: capacity }
        3 Fault::Unreadable { place: place, reason: reason }
        4 Fault::DoubleFree { object: object }
        5 Fault::Leak { objects: objects, blocks: blocks, bytes: bytes }
        6 Fault::Crash { kind: kind, message: message }
        9 Fault::Item { kind: kind, message: message }
        7 Fault::UseAfterFree { object: object }
        8 Fault::Overflow { size: size }
    }
}

const NONE: u8 = 0;
const INT: u8 = 1;
const TEXT: u8 = 2;
const OBJECT: u8 = 3;
const LIST: u8 = 4;

impl Wire for Heap {
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.representation().encode(bytes);
        self.object_count().encode(bytes);
        for object in self.objects() {
            self.sig(object).0.encode(bytes);
            self.origin(object).encode(bytes);
            self.encode_values(self.slots(object), bytes);
        }
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        let mut heap = Heap::default();
        heap.decode_from(bytes).map(|()| heap)
    }
}

impl Heap {
    /// Like [`Wire::decode`], into the memory that this heap has.
    pub fn decode_from(&mut self, bytes: &mut &[u8]) -> Option<()> {
        self.clear();
        self.set_representation(Wire::decode(bytes)?);
        let count = decode_count(bytes)?;
        for _ in 0..count {
            let (sig, origin) = (SigId(u32::decode(bytes)?), Wire::decode(bytes)?);
            let object = self.add_with_slots(sig, decode_count(bytes)?);
            self.set_origin(object, origin);
            for field in 0..self.slots(object).len() {
                let value = match bytes.strip_prefix(&[LIST]) {
                    Some(rest) => {
                        *bytes = rest;
                        self.decode_list(count, bytes)?
                    }
                    None => self.decode_item(count, bytes)?,
                };
                self.set(object, field, value);
            }
        }
        Some(())
    }

    fn encode_values(&self, values: &[Value], bytes: &mut Vec<u8>) {
        values.len().encode(bytes);
        for &value in values {
            match value {
                Value::None => bytes.push(NONE),
                Value::Int(int) => int.encode(tagged(INT, bytes)),
                Value::Text(text) => encode_text(self.text(text), tagged(TEXT, bytes)),
                Value::Object(object) => object.0.encode(tagged(OBJECT, bytes)),
                Value::List(list) => self.encode_values(self.list(list), tagged(LIST, bytes)),
            }
        }
    }

    fn decode_list(&mut self, object_count: usize, bytes: &mut &[u8]) -> Option<Value> {
        let list = self.add_list();
        for _ in 0..decode_count(bytes)? {
            let item = self.decode_item(object_count, bytes)?;
            self.list_mut(list).push(item);
        }
        Some(Value::List(list))
    }

    fn decode_item(&mut self, object_count: usize, bytes: &mut &[u8]) -> Option<Value> {
        match *bytes.split_off_first()? {
            NONE => Some(Value::None),
            INT => i128::decode(bytes).map(Value::Int),
            TEXT => decode_text(bytes).map(|text| self.add_text(text)),
            OBJECT => {
                let object = ObjectId(u32::decode(bytes)?);
                (object.index() < object_count).then_some(Value::Object(object))
            }
            _ => None,
        }
    }
}

fn tagged(tag: u8, bytes: &mut Vec<u8>) -> &mut Vec<u8> {
    bytes.push(tag);
    bytes
}
