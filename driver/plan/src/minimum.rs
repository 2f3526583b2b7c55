//! The fewest objects that the Rust types allow: the smallest input, and the variants that fit none.

use smallscope_runtime::{Form, Hold, Schema, SigId, SigKind};

use crate::Plan;
use crate::extent::{Extent, counted_sigs, has_fixed_length, is_in_inputs, scoped_types};
use crate::slots::{Slot, input_slots};

/// By signature, the fewest objects of some kind that one of its values is or owns. `usize::MAX`
/// stands for a value that cannot be built.
struct Fewest(Vec<usize>);

impl Fewest {
    /// Counts the objects of `sigs` and of their variants.
    fn of(schema: &Schema, sigs: &[SigId]) -> Self {
        let mut fewest = Self(vec![usize::MAX; schema.sigs.len()]);
        let is_enum = |id| matches!(schema.sig(id).kind, SigKind::Enum { .. });
        let mut has_shrunk = true;
        while std::mem::take(&mut has_shrunk) {
            for owner in schema.sig_ids().filter(|&id| !is_enum(id)) {
                let ids = [owner, schema.top_level(owner)];
                let own = usize::from(ids.iter().any(|id| sigs.contains(id)));
                let held = input_slots(schema)
                    .filter(|slot| slot.owner == owner && slot.shape.hold.is_sole_owner())
                    .filter_map(|slot| Some((slot.shape.sig()?, fewest_items(&slot))))
                    .map(|(target, items)| fewest.within(target).saturating_mul(items))
                    .fold(own, usize::saturating_add);
                for id in ids {
                    has_shrunk |= held < fewest.within(id);
                    fewest.0[id.index()] = fewest.within(id).min(held);
                }
            }
        }
        fewest
    }

    fn within(&self, owner: SigId) -> usize {
        self.0[owner.index()]
    }
}

fn fewest_items(slot: &Slot) -> usize {
    match *slot.form() {
        Form::Seq { length } => length.unwrap_or(0),
        _ => has_fixed_length(slot).into(),
    }
}

impl Plan {
    /// The types allow no smaller input.
    pub fn least_size(&self) -> usize {
        let schema = &self.schema;
        let fewest = |sig| {
            let fewest = Fewest::of(schema, &self.measured_of(sig));
            // Pointers that share may all lead to the same objects, but they lead to some.
            let shared = input_slots(schema)
                .filter(|slot| slot.owner == SigId::CALL && fewest_items(slot) > 0)
                .filter(|slot| slot.shape.hold == Hold::Rc)
                .filter_map(|slot| Some(fewest.within(slot.shape.sig()?)));
            shared.fold(fewest.within(SigId::CALL), usize::max)
        };
        scoped_types(schema)
            .map(fewest)
            .fold(0, usize::saturating_add)
    }

    /// Those of the top-level `sig` and its variants whose atoms add to the size.
    fn measured_of(&self, sig: SigId) -> Vec<SigId> {
        let is_measured = |&id: &SigId| {
            let relation = alloy_lite::Relation::Sig(self.layout.sig(id));
            self.schema.top_level(id) == sig && self.problem.measure.contains(&relation)
        };
        self.schema.sig_ids().filter(is_measured).collect()
    }
}

/// A note for each variant that alone needs more objects of a type than an input has.
pub(crate) fn notes_on_absent_variants(schema: &Schema, extent: &Extent) -> Vec<String> {
    let mut notes = Vec::new();
    for sig in scoped_types(schema).filter(|&sig| is_in_inputs(schema, sig)) {
        let (name, objects) = (&schema.sig(sig).name, extent.objects(schema, sig));
        let fewest = Fewest::of(schema, &counted_sigs(schema, sig));
        for variant in schema.sig_ids().filter(|&id| schema.top_level(id) != id) {
            let needed = fewest.within(variant);
            if extent.objects(schema, variant) > 0 && objects < needed && needed < usize::MAX {
                notes.push(format!(
                    "no input has the variant `{}`, which takes {needed} of `{name}` where an input has up to {objects}; raise the scope of `{name}`",
                    schema.sig(variant).name
                ));
            }
        }
    }
    notes
}
