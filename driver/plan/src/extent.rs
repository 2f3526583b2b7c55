//! How many objects of each type, and items in each collection, an input may hold.

use std::collections::BTreeMap;

use smallscope_runtime::{Form, Hold, Schema, Shape, SigId, SigKind, Target};

use super::slots::{Slot, input_slots};
use super::unknown_name;
use crate::Error;
use crate::settings::{MAX_VALUES, Settings};

/// The limits that the user set with `scope_of`.
#[derive(Default)]
pub(crate) struct ChosenScopes {
    pub objects: BTreeMap<SigId, usize>,
    /// By owner and field.
    pub items: BTreeMap<(SigId, usize), usize>,
}

impl ChosenScopes {
    pub fn new(schema: &Schema, settings: &Settings) -> Result<Self, Error> {
        let mut chosen = Self::default();
        for (name, scope) in &settings.scopes {
            if let Some(sig) = scoped_types(schema).find(|&sig| schema.sig(sig).name == *name) {
                chosen.objects.insert(sig, *scope);
            } else if let Some(slot) =
                scoped_collections(schema).find(|slot| slot.is_named(schema, name))
            {
                chosen.items.insert((slot.owner, slot.index), *scope);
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
        Ok(chosen)
    }
}

pub struct Extent {
    pub scope: usize,
    /// By top-level signature. A variant without data is no object.
    objects: Vec<usize>,
    items: BTreeMap<(SigId, usize), usize>,
    /// The recursive types that have more objects in all than one parameter may reach, with the
    /// number that it may.
    pub(crate) per_parameter: Vec<(SigId, usize)>,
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
        let chosen = ChosenScopes::new(schema, settings)?;
        let mut items: BTreeMap<_, _> = input_slots(schema)
            .map(|slot| {
                (
                    (slot.owner, slot.index),
                    default_items(&slot, settings.scope),
                )
            })
            .collect();
        items.extend(chosen.items);
        for slot in input_slots(schema) {
            let capacity = slot.field.shape.capacity.unwrap_or(usize::MAX);
            items
                .entry((slot.owner, slot.index))
                .and_modify(|own| *own = capacity.min(*own));
        }
        let mut extent = Extent {
            scope: settings.scope,
            objects: vec![0; schema.sigs.len()],
            items,
            per_parameter: Vec::new(),
        };
        extent.objects[SigId::CALL.index()] = 1;
        extent.grow(schema, &chosen.objects, |extent, sig| {
            extent.shared_limit(schema, sig, settings.scope)
        });
        if settings.is_scope_per_parameter {
            let shared = extent.objects.clone();
            extent.grow(schema, &chosen.objects, |extent, sig| {
                extent.separate_limit(schema, sig, settings.scope)
            });
            extent.per_parameter = scoped_types(schema)
                .map(|sig| (sig, shared[sig.index()]))
                .filter(|&(sig, objects)| extent.objects(schema, sig) > objects)
                .filter(|&(sig, _)| is_recursive(schema, sig))
                .collect();
        }
        Ok(extent)
    }

    /// Gives each type as many objects as its holders can use, up to its `scope_of` or `limit`.
    fn grow(
        &mut self,
        schema: &Schema,
        chosen: &BTreeMap<SigId, usize>,
        limit: impl Fn(&Self, SigId) -> usize,
    ) {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for sig in scoped_types(schema) {
                let usable = total(holders(schema, sig).map(|slot| self.places(schema, &slot)));
                let limit = chosen
                    .get(&sig)
                    .copied()
                    .unwrap_or_else(|| limit(self, sig));
                if usable.min(limit) > self.objects[sig.index()] {
                    self.objects[sig.index()] = usable.min(limit);
                    has_grown = true;
                }
            }
        }
    }

    /// The scope, or more for a type that is stored inside other objects: each of those needs its
    /// own, so a lower limit would rule out the larger inputs.
    fn shared_limit(&self, schema: &Schema, sig: SigId, scope: usize) -> usize {
        let parts = holders(schema, sig).filter(is_part);
        scope.max(total(parts.map(|slot| self.places(schema, &slot))))
    }

    /// Enough objects for every parameter to reach the scope at once.
    fn separate_limit(&self, schema: &Schema, sig: SigId, scope: usize) -> usize {
        let needed = if is_recursive(schema, sig) {
            scope * parameters_leading_to(schema, sig).count()
        } else {
            total(holders(schema, sig).map(|slot| {
                // The collections that one field has in a parameter's objects share the scope.
                let parameters = parameters_leading_to(schema, schema.top_level(slot.owner));
                match is_growable(&slot) {
                    true => self.items(&slot) * parameters.count().max(1),
                    false => self.places(schema, &slot),
                }
            }))
        };
        needed.max(self.shared_limit(schema, sig, scope))
    }

    /// How many values `slot` holds at most, in all its owners.
    pub fn places(&self, schema: &Schema, slot: &Slot) -> usize {
        (self.objects(schema, slot.owner)).saturating_mul(self.items(slot))
    }

    /// How many values of a type an input holds at most, in all its fields.
    pub fn places_for(&self, schema: &Schema, target: Target) -> usize {
        let of_variant = |variant: SigId| {
            let own = |slot: &Slot| slot.owner == variant && slot.shape.target == target;
            total((input_slots(schema).filter(own)).map(|slot| self.places(schema, &slot)))
        };
        let owners = [SigId::CALL].into_iter().chain(scoped_types(schema));
        total(owners.filter_map(|owner| variants(schema, owner).map(of_variant).max()))
    }

    /// For a variant, the objects of its enum.
    pub fn objects(&self, schema: &Schema, sig: SigId) -> usize {
        self.objects[schema.top_level(sig).index()]
    }

    /// The atoms that the solver needs for `sig`. The value of a variant without data is no object,
    /// but it is an atom, so an enum with such a variant has one for each place that can hold it.
    pub fn atoms(&self, schema: &Schema, sig: SigId) -> usize {
        let top_level = schema.top_level(sig);
        if !variants(schema, sig).any(|variant| is_empty_variant(schema, variant)) {
            return self.objects(schema, sig);
        }
        let owners = [SigId::CALL].into_iter().chain(scoped_types(schema));
        total(owners.map(|owner| {
            (self.objects(schema, owner)).saturating_mul(self.places_in(schema, owner, top_level))
        }))
    }

    /// How many values of `sig` one object of `owner` holds at most. Both are top-level.
    pub fn places_in(&self, schema: &Schema, owner: SigId, sig: SigId) -> usize {
        let of_variant = |variant: SigId| {
            let slots = holders(schema, sig).filter(|slot| slot.owner == variant);
            total(slots.map(|slot| self.items(&slot)))
        };
        variants(schema, owner).map(of_variant).max().unwrap_or(0)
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

fn total(counts: impl Iterator<Item = usize>) -> usize {
    counts.fold(0, usize::saturating_add)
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

/// An enum's variants, or else `sig` alone.
fn variants(schema: &Schema, sig: SigId) -> impl Iterator<Item = SigId> + use<> {
    match schema.sig(sig).kind {
        SigKind::Enum { variants } => sig.0 + 1..=sig.0 + variants,
        _ => sig.0..=sig.0,
    }
    .map(SigId)
}

/// Whether `sig` is a variant without data, such as `Leaf`. The scope does not count its values.
pub fn is_empty_variant(schema: &Schema, sig: SigId) -> bool {
    schema.top_level(sig) != sig && schema.sig(sig).fields.is_empty()
}

/// The signatures whose atoms count toward the scope of the top-level `sig`: itself, or its
/// variants with data if it has others too.
pub fn counted_sigs(schema: &Schema, sig: SigId) -> Vec<SigId> {
    let (empty, with_data): (Vec<_>, Vec<_>) =
        variants(schema, sig).partition(|&variant| is_empty_variant(schema, variant));
    if empty.is_empty() {
        vec![sig]
    } else {
        with_data
    }
}

/// The signatures whose atoms add to the size of an input, of the top-level `sig` and its variants.
/// A variant without data adds to it only if its enum fills a collection, whose every item does.
pub fn measured_sigs(schema: &Schema, extent: &Extent, sig: SigId) -> Vec<SigId> {
    if !adds_to_size(schema, extent, sig) {
        Vec::new()
    } else if holders(schema, sig).any(|slot| is_growable(&slot)) {
        vec![sig]
    } else {
        counted_sigs(schema, sig)
    }
}

fn scoped_collections(schema: &Schema) -> impl Iterator<Item = Slot<'_>> {
    input_slots(schema).filter(|slot| !slot.is_key && is_growable(slot))
}

/// Whether the slot is in a collection other than an array.
fn is_growable(slot: &Slot) -> bool {
    slot.form().is_collection() && !has_fixed_length(slot)
}

fn is_recursive(schema: &Schema, sig: SigId) -> bool {
    holders(schema, sig).any(|slot| leads_to(schema, sig, schema.top_level(slot.owner)))
}

/// The parameters' slots through which an input can hold an object of `sig`.
pub fn parameters_leading_to(schema: &Schema, sig: SigId) -> impl Iterator<Item = Slot<'_>> {
    input_slots(schema).filter(move |slot| {
        let leads_there = |first| leads_to(schema, first, sig);
        slot.owner == SigId::CALL
            && keeps_alive(schema, slot)
            && slot.shape.sig().is_some_and(leads_there)
    })
}

/// The slots through which an object of `sig` can be in an input.
fn holders(schema: &Schema, sig: SigId) -> impl Iterator<Item = Slot<'_>> {
    input_slots(schema)
        .filter(move |slot| slot.shape.sig() == Some(sig) && keeps_alive(schema, slot))
}

/// Whether `slot` alone can keep its target in an input, as a `Box` can and an arena index cannot.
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

/// Whether the slot is a parameter, or is stored inside its owner, and is no growable collection.
fn is_part(slot: &Slot) -> bool {
    if slot.owner == SigId::CALL && has_fixed_length(slot) {
        return true;
    }
    matches!(slot.shape.hold, Hold::Inline | Hold::Pinned)
        && (has_fixed_length(slot) || *slot.form() == Form::Lone)
}

/// Whether an object of `sig` adds to the size of an input: not if its holder always has it.
fn adds_to_size(schema: &Schema, extent: &Extent, sig: SigId) -> bool {
    let mut used = holders(schema, sig).filter(|slot| extent.objects(schema, slot.owner) > 0);
    used.any(|slot| !(is_part(&slot) && has_fixed_length(&slot) && slot.shape.hold.is_sole_owner()))
}

/// Whether the collection's length adds to the size. If it owns objects, they are counted instead.
pub fn items_add_to_size(slot: &Slot) -> bool {
    let owns = |shape: &Shape| shape.sig().is_some() && shape.hold.is_sole_owner();
    let owns_items = owns(slot.shape) || slot.shape.key().is_some_and(owns);
    !slot.is_key && is_growable(slot) && !owns_items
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

/// Whether `slot` has no more places in a large input than in a small one.
pub fn has_fixed_places(schema: &Schema, extent: &Extent, slot: &Slot) -> bool {
    !is_growable(slot) && is_always_full(schema, extent, schema.top_level(slot.owner))
}

/// Whether the parameters lead to `sig`, at any scope.
pub fn is_in_inputs(schema: &Schema, sig: SigId) -> bool {
    leads_to(schema, SigId::CALL, sig)
}

/// Whether fields lead from the top-level signature `from` to `sig`, in no steps or more.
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
