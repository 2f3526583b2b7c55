//! The fewest objects of a type that the Rust types allow.

use alloy_lite::Relation;
use smallscope_runtime::{Form, Hold, Schema, SigId, SigKind};

use crate::Plan;
use crate::extent::{has_fixed_length, scoped_types};
use crate::slots::{Slot, input_slots};

/// Counts the objects of one type. `usize::MAX` stands for a value that cannot be built.
pub(super) struct Least<'s> {
    schema: &'s Schema,
    /// By signature.
    held: Vec<usize>,
}

impl<'s> Least<'s> {
    pub fn of(schema: &'s Schema, sig: SigId) -> Self {
        let mut least = Self {
            schema,
            held: vec![usize::MAX; schema.sigs.len()],
        };
        let is_enum = |id| matches!(schema.sig(id).kind, SigKind::Enum { .. });
        let mut has_shrunk = true;
        while std::mem::take(&mut has_shrunk) {
            for owner in schema.sig_ids().filter(|&id| !is_enum(id)) {
                let top_level = schema.top_level(owner);
                let held = input_slots(schema)
                    .filter(|slot| slot.owner == owner)
                    .map(|slot| least.in_item(&slot).saturating_mul(fewest_items(&slot)))
                    .fold(usize::from(top_level == sig), usize::saturating_add);
                for id in [owner, top_level] {
                    has_shrunk |= held < least.held(id);
                    least.held[id.index()] = least.held(id).min(held);
                }
            }
        }
        least
    }

    /// Those that an object of `owner` is or owns.
    pub fn held(&self, owner: SigId) -> usize {
        self.held[owner.index()]
    }

    /// Those that one item of `slot` is or owns.
    pub fn in_item(&self, slot: &Slot) -> usize {
        let owned = slot.shape.sig().filter(|_| slot.shape.hold.is_sole_owner());
        owned.map_or(0, |sig| self.held(sig))
    }

    /// By signature: those in an input that has one of its objects.
    pub fn around(&self) -> Vec<usize> {
        let schema = self.schema;
        let mut around = vec![usize::MAX; schema.sigs.len()];
        around[SigId::CALL.index()] = self.held(SigId::CALL);
        let mut has_shrunk = true;
        while std::mem::take(&mut has_shrunk) {
            for slot in input_slots(schema) {
                let outer = around[slot.owner.index()];
                let counted = self.in_item(&slot) * fewest_items(&slot).min(1);
                let is_target = |&id: &SigId| slot.shape.sig() == Some(schema.top_level(id));
                for id in schema.sig_ids().filter(is_target) {
                    let total = match slot.shape.hold.is_sole_owner() {
                        true => outer.saturating_add(self.held(id) - counted),
                        // It may be an object that `outer` has counted.
                        false => outer.max(self.held(id)),
                    };
                    has_shrunk |= total < around[id.index()];
                    around[id.index()] = around[id.index()].min(total);
                }
            }
        }
        around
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
        let is_measured =
            |&sig: &SigId| (self.problem.measure).contains(&Relation::Sig(self.layout.sig(sig)));
        let fewest = |sig| {
            let least = Least::of(schema, sig);
            // Pointers that share may all lead to the same objects, but they lead to some.
            let shared = input_slots(schema)
                .filter(|slot| slot.owner == SigId::CALL && fewest_items(slot) > 0)
                .filter(|slot| slot.shape.hold == Hold::Rc)
                .filter_map(|slot| Some(least.held(slot.shape.sig()?)));
            shared.fold(least.held(SigId::CALL), usize::max)
        };
        let measured = scoped_types(schema).filter(is_measured);
        measured.map(fewest).fold(0, usize::saturating_add)
    }
}
