//! Which signature and field of the model stands for each of the schema's.

use alloy_lite::{FieldId, Model, SigId};
use smallscope_runtime::{self as runtime, Target};

use super::declare::{BOOL_VALUES, Spelling, unqualified};
use super::slots::Slot;

pub struct Layout {
    /// By the schema's signature.
    sigs: Vec<SigId>,
    fields: Vec<Vec<FieldId>>,
    enums: Vec<Values>,
    /// A spec that never meets a `bool` may use these names for something else.
    bools: Option<Values>,
    /// The `one` signatures that are no Rust object, and so are the same in every state.
    pub constants: Vec<SigId>,
    /// The field that holds [`byValue`](crate::by_value), if the spec uses that.
    pub by_value: Option<FieldId>,
}

/// An enum without data.
pub struct Values {
    pub sig: SigId,
    pub values: Vec<SigId>,
}

impl Layout {
    /// Fails with the name that the model lacks.
    pub(crate) fn new(spelling: &Spelling, model: &Model) -> Result<Self, String> {
        let schema = spelling.schema;
        let sig = |name: &str| {
            let named = model
                .sig_ids()
                .filter(|&sig| unqualified(&model.sig(sig).name) == name);
            let nearest =
                named.min_by_key(|&sig| model.sources.file(model.sig(sig).span.file).is_library);
            nearest.ok_or_else(|| name.to_owned())
        };
        let values = |name: &str, values: &mut dyn Iterator<Item = &str>| {
            let values = values.map(sig).collect::<Result<_, _>>()?;
            sig(name).map(|sig| Values { sig, values })
        };
        let sigs: Vec<SigId> = schema
            .sig_ids()
            .map(|id| sig(spelling.sig(id)))
            .collect::<Result<_, _>>()?;
        let fields_of = |owner: runtime::SigId| {
            let field = |index| {
                let name = spelling.field(owner, index);
                let is_it = |&id: &FieldId| {
                    model.field(id).owner == sigs[owner.index()] && model.field(id).name == name
                };
                model.field_ids().find(is_it).ok_or(name)
            };
            (0..schema.sig(owner).fields.len()).map(field).collect()
        };
        let enums = schema
            .enums
            .iter()
            .map(|item| values(&item.name, &mut item.values.iter().map(String::as_str)));
        let has_bools = schema.shapes().any(|shape| shape.target == Target::Bool);
        Ok(Self {
            by_value: (spelling.by_value_field())
                .and_then(|name| model.field_ids().find(|&id| model.field(id).name == name)),
            fields: schema.sig_ids().map(fields_of).collect::<Result<_, _>>()?,
            enums: enums.collect::<Result<_, _>>()?,
            bools: has_bools
                .then(|| values("Bool", &mut BOOL_VALUES.into_iter()))
                .transpose()?,
            constants: model
                .sig_ids()
                .filter(|&id| model.sig(id).is_one() && !sigs.contains(&id))
                .collect(),
            sigs,
        })
    }

    pub fn sig(&self, sig: runtime::SigId) -> SigId {
        self.sigs[sig.index()]
    }

    pub fn field(&self, owner: runtime::SigId, index: usize) -> FieldId {
        self.fields[owner.index()][index]
    }

    pub fn field_of(&self, slot: &Slot) -> FieldId {
        self.field(slot.owner, slot.index)
    }

    pub fn rust_sig(&self, sig: SigId) -> Option<runtime::SigId> {
        let position = self.sigs.iter().position(|&own| own == sig)?;
        Some(runtime::SigId(position as u32))
    }

    /// The owner, and the field's position in it.
    pub fn rust_field(&self, model: &Model, field: FieldId) -> Option<(runtime::SigId, usize)> {
        let owner = self.rust_sig(model.field(field).owner)?;
        Some((
            owner,
            self.fields[owner.index()]
                .iter()
                .position(|&own| own == field)?,
        ))
    }

    /// The signatures that stand for a `bool` or an enum without data.
    pub fn values(&self, target: Target) -> Option<&Values> {
        match target {
            Target::Bool => self.bools.as_ref(),
            Target::Enum(id) => self.enums.get(id.index()),
            _ => None,
        }
    }

    pub(crate) fn all_values(&self) -> impl Iterator<Item = &Values> {
        self.enums.iter().chain(&self.bools)
    }

    /// Whether no call can change what `sig` holds, as it holds no Rust object.
    pub fn is_constant(&self, model: &Model, sig: SigId) -> bool {
        model.ancestors(sig).all(|sig| self.rust_sig(sig).is_none())
    }
}
