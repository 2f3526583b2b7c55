//! The collections that cannot reach their scope, and the variants that no input has, as the scope
//! of a type or the values of a key run out first.

mod least;

use smallscope_runtime::{Form, Schema, SigId};

use self::least::Least;
use super::extent::{Extent, has_fixed_length, is_in_inputs, leads_to, scoped_types};
use super::ranges::Range;
use super::slots::{Slot, input_slots};
use crate::settings::Settings;
use alloy_lite::words::count;

pub(super) fn notes(
    schema: &Schema,
    extent: &Extent,
    settings: &Settings,
    ranges: &[Range],
) -> Vec<String> {
    let mut notes = short_collections(schema, extent, settings);
    notes.extend(
        ranges
            .iter()
            .filter_map(|range| too_few_keys(schema, extent, settings, range)),
    );
    let types = scoped_types(schema).filter(|&sig| is_in_inputs(schema, sig));
    notes.extend(types.flat_map(|sig| absent_variants(schema, extent, sig)));
    notes
}

/// Values that the user set, and those of an enum, are plainly all that there are.
fn too_few_keys(
    schema: &Schema,
    extent: &Extent,
    settings: &Settings,
    range: &Range,
) -> Option<String> {
    let (slot, keys) = (&range.slot, range.values.len());
    let are_distinct = slot.is_key || *slot.form() == Form::Set;
    let is_short = keys < extent.items(slot) && settings.scope < extent.items(slot);
    (are_distinct && is_short && !range.is_chosen && !range.is_enumerated()).then(|| {
        format!(
            "`{}` holds at most {}, as it takes only {}; set its values for more",
            slot.name(schema),
            count(keys as u64, "item"),
            range.describe()
        )
    })
}

/// Of those that need more objects of `sig` than an input has.
fn absent_variants(schema: &Schema, extent: &Extent, sig: SigId) -> Vec<String> {
    let (name, objects) = (&schema.sig(sig).name, extent.objects(schema, sig));
    let least = Least::of(schema, sig);
    let note = |variant: SigId| {
        let needed = least.held(variant);
        let is_used = schema.top_level(variant) != variant && extent.objects(schema, variant) > 0;
        (is_used && objects < needed && needed < usize::MAX).then(|| {
            format!(
                "no input has the variant `{}`, which takes {needed} of `{name}` where an input has up to {objects}; raise the scope of `{name}`",
                schema.sig(variant).name
            )
        })
    };
    schema.sig_ids().filter_map(note).collect()
}

fn short_collections(schema: &Schema, extent: &Extent, settings: &Settings) -> Vec<String> {
    let is_chosen = |sig| (settings.scopes.iter()).any(|(name, _)| *name == schema.sig(sig).name);
    let types: Vec<_> = scoped_types(schema)
        .filter(|&sig| !is_chosen(sig))
        .map(|sig| {
            let least = Least::of(schema, sig);
            (sig, least.around(), least)
        })
        .collect();
    let note = |slot: Slot| {
        // The nodes of a list or a tree plainly share one scope, whatever holds them.
        let parts: Vec<Slot> = input_slots(schema)
            .filter(|part| (part.owner, part.index) == (slot.owner, slot.index))
            .filter(|part| (part.shape.sig()).is_some_and(|sig| !leads_to_recursion(schema, sig)))
            .collect();
        let limits = types.iter().filter_map(|(sig, around, least)| {
            let per_item =
                (parts.iter().map(|part| least.in_item(part))).fold(0, usize::saturating_add);
            let spare = (extent.objects(schema, *sig)).saturating_sub(around[slot.owner.index()]);
            Some((spare.checked_div(per_item)?, *sig))
        });
        let (most, sig) = limits
            .min()
            .filter(|&(most, _)| most < extent.items(&slot))?;
        let (name, objects) = (&schema.sig(sig).name, extent.objects(schema, sig));
        Some(format!(
            "`{}` holds at most {}, as an input has up to {objects} of `{name}` in all; raise the scope of `{name}` for more",
            slot.name(schema),
            count(most as u64, "item")
        ))
    };
    let slots = extent.used_slots(schema);
    let collections = slots.filter(|slot| !slot.is_key && !has_fixed_length(slot));
    collections.filter_map(note).collect()
}

fn leads_to_recursion(schema: &Schema, sig: SigId) -> bool {
    input_slots(schema).any(|slot| {
        let owner = schema.top_level(slot.owner);
        let leads_back = |target| leads_to(schema, target, owner);
        slot.shape.sig().is_some_and(leads_back) && leads_to(schema, sig, owner)
    })
}
