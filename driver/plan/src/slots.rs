//! The places in a schema that hold values, and the names by which settings pick them.

use smallscope_runtime::{Describer, Field, Form, Readable, Schema, Shape, SigId, Target};

/// The items of a field, or the keys of a map.
#[derive(Clone, Copy)]
pub struct Slot<'s> {
    pub owner: SigId,
    pub index: usize,
    pub field: &'s Field,
    pub is_key: bool,
    pub shape: &'s Shape,
}

/// Names a slot without borrowing the schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SlotId {
    pub owner: SigId,
    pub index: usize,
    pub is_key: bool,
}

/// Every slot that an input may fill: all but the result's.
pub fn input_slots(schema: &Schema) -> impl Iterator<Item = Slot<'_>> {
    let fields = schema.sig_ids().flat_map(|owner| {
        let fields = schema.sig(owner).fields.iter().enumerate();
        fields.map(move |(index, field)| (owner, index, field))
    });
    fields
        .filter(|&(owner, index, _)| owner != SigId::CALL || Some(index) != schema.result())
        .flat_map(|(owner, index, field)| {
            let key = field.shape.key().map(|shape| (true, shape));
            let parts = key.into_iter().chain([(false, &field.shape)]);
            parts.map(move |(is_key, shape)| Slot {
                owner,
                index,
                field,
                is_key,
                shape,
            })
        })
}

impl<'s> Slot<'s> {
    pub fn id(&self) -> SlotId {
        SlotId {
            owner: self.owner,
            index: self.index,
            is_key: self.is_key,
        }
    }

    /// The form of the whole field, also for a map's keys.
    pub fn form(&self) -> &'s Form {
        &self.field.shape.form
    }

    /// Its column in the field's relation.
    pub fn column(&self) -> usize {
        match self.form() {
            Form::Seq { .. } | Form::Map { .. } if !self.is_key => 2,
            _ => 1,
        }
    }

    /// `Node.elem`, `Cache.entries.keys`, or a parameter's name.
    pub fn name(&self, schema: &Schema) -> String {
        self.spelled(schema, &self.field.name)
    }

    pub fn is_named(&self, schema: &Schema, name: &str) -> bool {
        name == self.name(schema) || name == self.spelled(schema, &self.field.rust_name)
    }

    fn spelled(&self, schema: &Schema, field: &str) -> String {
        let keys = if self.is_key { ".keys" } else { "" };
        match self.owner {
            SigId::CALL => format!("{field}{keys}"),
            owner => format!("{}.{field}{keys}", schema.sig(owner).name),
        }
    }
}

/// Whether `target` is the primitive type `name`. `usize` counts as the integer type of its width.
pub fn is_primitive(name: &str, target: Target) -> bool {
    let by_width = |target| match target {
        Target::Int {
            min,
            max,
            is_non_zero: false,
            ..
        } => Target::int(min, max),
        other => other,
    };
    !target.is_relative() && primitive(name).map(by_width) == Some(by_width(target))
}

fn primitive(name: &str) -> Option<Target> {
    macro_rules! targets {
        ($($type:ident)+) => {
            match name {
                $(stringify!($type) => Some($type::describe(&mut Describer::default()).target),)+
                _ => None,
            }
        };
    }
    targets!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64 bool char String)
}
