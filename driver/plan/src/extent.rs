//! How many objects of each type, and items in each collection, an input may hold.

use std::collections::BTreeMap;

use smallscope_runtime::{Form, Hold, Passing, Schema, Shape, SigId};

use super::slots::{Slot, input_slots};
use super::unknown_name;
use crate::Error;
use crate::settings::{MAX_VALUES, Settings};

pub struct Extent {
    /// By top-level signature.
    objects: Vec<usize>,
    items: BTreeMap<(SigId, usize), usize>,
}

impl Extent {
    pub fn new(schema: &Schema, settings: &Settings) -> Result<Self, Error> {
        let mut scopes = settings
            .scopes
            .iter()
            .map(|&(_, scope)| scope)
            .chain([settings.scope]);
        if let Some(scope) = scopes.find(|&scope| scope > MAX_VALUES) {
            return Err(Error::new(format!(
                "a scope of {scope} is too large: the limit is {MAX_VALUES}"
            )));
        }
        let mut extent = Extent {
            objects: vec![0; schema.sigs.len()],
            items: input_slots(schema)
                .map(|slot| {
                    (
                        (slot.owner, slot.index),
                        default_items(&slot, settings.scope),
                    )
                })
                .collect(),
        };
        let mut chosen = vec![None; schema.sigs.len()];
        for (name, scope) in &settings.scopes {
            if let Some(sig) = scoped_types(schema).find(|&sig| schema.sig(sig).name == *name) {
                chosen[sig.index()] = Some(*scope);
            } else if let Some(slot) =
                scoped_collections(schema).find(|slot| slot.is_named(schema, name))
            {
                extent.items.insert((slot.owner, slot.index), *scope);
            } else {
                let types = scoped_types(schema).map(|sig| schema.sig(sig).name.clone());
                let collections = scoped_collections(schema).map(|slot| slot.name(schema));
                return Err(unknown_name(
                    "type or collection",
                    name,
                    types.chain(collections),
                ));
            }
        }
        extent.objects[SigId::CALL.index()] = 1;
        while extent.grow(schema, settings.scope, &chosen) {}
        Ok(extent)
    }

    /// Gives each type as many objects as its holders can use, up to the scope. A value that is
    /// a mere part of its holder is never short, or it would rule out the larger holders.
    fn grow(&mut self, schema: &Schema, scope: usize, chosen: &[Option<usize>]) -> bool {
        let mut has_grown = false;
        for sig in scoped_types(schema) {
            let room = |slot: Slot| {
                self.objects(schema, slot.owner)
                    .saturating_mul(self.items(&slot))
            };
            let wanted = holders(schema, sig)
                .map(room)
                .fold(0, usize::saturating_add);
            let parts = holders(schema, sig)
                .filter(is_part)
                .map(room)
                .fold(0, usize::saturating_add);
            let objects = wanted.min(chosen[sig.index()].unwrap_or(scope.max(parts)));
            has_grown |= objects > self.objects[sig.index()];
            self.objects[sig.index()] = objects;
        }
        has_grown
    }

    pub fn objects(&self, schema: &Schema, sig: SigId) -> usize {
        self.objects[schema.top_level(sig).index()]
    }

    pub fn items(&self, slot: &Slot) -> usize {
        self.items[&(slot.owner, slot.index)]
    }

    /// The most items of a sequence, or `scope` if that is more.
    pub fn max_seq(&self, schema: &Schema, scope: usize) -> usize {
        let slots = self.used_slots(schema);
        let sequences = slots.filter(|slot| matches!(slot.form(), Form::Seq { .. }));
        sequences
            .map(|slot| self.items(&slot))
            .fold(scope, usize::max)
    }

    /// The slots that some input may fill.
    pub fn used_slots<'s>(&self, schema: &'s Schema) -> impl Iterator<Item = Slot<'s>> {
        input_slots(schema).filter(|slot| self.objects(schema, slot.owner) > 0)
    }
}

fn default_items(slot: &Slot, scope: usize) -> usize {
    match *slot.form() {
        Form::One | Form::Lone => 1,
        Form::Seq { length } => length.unwrap_or(scope),
        Form::Set | Form::Map { .. } => scope,
    }
}

pub fn scoped_types(schema: &Schema) -> impl Iterator<Item = SigId> {
    schema
        .sig_ids()
        .filter(|&sig| sig != SigId::CALL && schema.top_level(sig) == sig)
}

fn scoped_collections(schema: &Schema) -> impl Iterator<Item = Slot<'_>> {
    input_slots(schema)
        .filter(|slot| !slot.is_key && slot.form().is_collection() && !has_fixed_length(slot))
}

/// The slots through which an object of `sig` can be in an input.
fn holders(schema: &Schema, sig: SigId) -> impl Iterator<Item = Slot<'_>> {
    input_slots(schema)
        .filter(move |slot| slot.shape.sig() == Some(sig) && keeps_alive(schema, slot))
}

/// Whether an object may be in an input for no other reason than that `slot` leads to it.
///
/// A `Weak` counts if the parameters' types have no `Rc` that could own its target. The caller
/// must then be the owner, or the pointer would be dead in every input.
pub fn keeps_alive(schema: &Schema, slot: &Slot) -> bool {
    match slot.shape.hold {
        Hold::Index { .. } => false,
        Hold::Weak => {
            let owned = reached(schema, SigId::CALL, |link| link.shape.hold != Hold::Weak);
            !input_slots(schema).any(|link| {
                (link.shape.hold, link.shape.storage) == (Hold::Rc, slot.shape.storage)
                    && owned.contains(&schema.top_level(link.owner))
            })
        }
        _ => true,
    }
}

pub fn has_fixed_length(slot: &Slot) -> bool {
    matches!(slot.form(), Form::One | Form::Seq { length: Some(_) })
}

fn is_part(slot: &Slot) -> bool {
    if slot.owner == SigId::CALL && has_fixed_length(slot) {
        return true;
    }
    slot.shape.hold == Hold::Inline && (has_fixed_length(slot) || *slot.form() == Form::Lone)
}

/// Whether an object of `sig` adds to the size of an input: not if its holder always has it.
pub fn adds_to_size(schema: &Schema, extent: &Extent, sig: SigId) -> bool {
    let mut used = holders(schema, sig).filter(|slot| extent.objects(schema, slot.owner) > 0);
    used.any(|slot| !(is_part(&slot) && has_fixed_length(&slot) && slot.shape.hold.is_sole_owner()))
}

/// Whether the items of a collection add to the size, as those that are its own objects already do.
pub fn items_add_to_size(slot: &Slot) -> bool {
    let owns = |shape: &Shape| shape.sig().is_some() && shape.hold.is_sole_owner();
    let owns_items = owns(slot.shape) || slot.shape.key().is_some_and(owns);
    !slot.is_key && slot.form().is_collection() && !has_fixed_length(slot) && !owns_items
}

/// Whether every input has as many objects of `sig` as its extent allows.
pub fn is_always_full(schema: &Schema, extent: &Extent, sig: SigId) -> bool {
    if sig == SigId::CALL {
        return true;
    }
    let used = || holders(schema, sig).filter(|slot| extent.objects(schema, slot.owner) > 0);
    schema.top_level(sig) == sig
        && !adds_to_size(schema, extent, sig)
        && used().all(|slot| is_always_full(schema, extent, slot.owner))
}

/// Whether the parameters lead to `sig`, at any scope.
pub fn is_in_inputs(schema: &Schema, sig: SigId) -> bool {
    leads_to(schema, SigId::CALL, sig)
}

/// Whether an input's `sig` can be in the state after: a borrowed argument leads to it, or the
/// result does through a pointer, or the caller may still have a raw pointer that does.
pub fn may_outlive_the_call(schema: &Schema, sig: SigId) -> bool {
    let parts = |index: usize| {
        let shape = &schema.sig(SigId::CALL).fields[index].shape;
        shape.key().into_iter().chain([shape])
    };
    let borrowed = (0..schema.parameters.len())
        .filter(|&index| schema.parameters[index] != Passing::Value)
        .flat_map(parts);
    let result = || schema.result().into_iter().flat_map(parts);
    let is_returned = |slot: &Slot| {
        let mut starts = result().filter_map(Shape::sig);
        starts.any(|start| leads_to(schema, start, schema.top_level(slot.owner)))
    };
    let returned = result()
        .chain(
            input_slots(schema)
                .filter(is_returned)
                .map(|slot| slot.shape),
        )
        .filter(|shape| !matches!(shape.hold, Hold::Inline | Hold::Arena | Hold::Index { .. }));
    let raw = schema.shapes().filter(|shape| shape.hold == Hold::Raw);
    let mut starts = borrowed.chain(returned).chain(raw).filter_map(Shape::sig);
    starts.any(|start| leads_to(schema, start, sig))
}

/// Both are top-level signatures. Each leads to itself.
pub fn leads_to(schema: &Schema, from: SigId, sig: SigId) -> bool {
    reached(schema, from, |_| true).contains(&sig)
}

fn reached(schema: &Schema, from: SigId, follows: fn(&Slot) -> bool) -> Vec<SigId> {
    let mut reached = vec![from];
    while let Some(next) = input_slots(schema)
        .filter(|slot| follows(slot) && reached.contains(&schema.top_level(slot.owner)))
        .find_map(|slot| slot.shape.sig().filter(|target| !reached.contains(target)))
    {
        reached.push(next);
    }
    reached
}
