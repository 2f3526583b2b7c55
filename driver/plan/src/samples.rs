//! The plan from which samples under a spec are drawn.

use smallscope_runtime::{IntKind, Literal};

use crate::settings::{MAX_VALUES, Settings};
use crate::slots::input_slots;
use crate::usage::Usage;
use crate::{EdgeValues, Error, Plan, ranges};

/// How many random values a field takes beside `0..size`, if the precondition reads it.
const RANDOM_VALUES: usize = 8;
/// How many of the smallest values any other field keeps, unless it is a `usize` or an `isize`.
const SMALL_VALUES: usize = 3;

/// A plan at scope `size`, whose fields take a seeded mix of values.
///
/// A field that the precondition reads keeps all the values that it has at that scope, as it may
/// need each of them. Fields of one type draw the same values, so that they can be equal.
pub fn plan(
    scope_plan: &Plan,
    settings: &Settings,
    values: &EdgeValues,
    size: usize,
    seed: u64,
) -> Result<Plan, Error> {
    let of_scope = ranges::of_plan(&scope_plan.schema, scope_plan, settings)?;
    let mut settings = settings.clone();
    settings.finds_bounds = false;
    settings.scope = size.min(MAX_VALUES);
    // A gap between keys does no harm in a sample, and ruling it out would slow the search.
    for slot in input_slots(&scope_plan.schema).filter(|slot| slot.shape.target.is_key()) {
        let keys = ranges::defaults(&scope_plan.schema, slot.shape.target, size + RANDOM_VALUES);
        settings.stage_values.insert(slot.id(), keys);
    }
    let plain = Plan::new(&scope_plan.schema, &settings, scope_plan.mode)?;
    let usage = Usage::of_precondition(&plain);
    for mut range in ranges::of_plan(&plain.schema, &plain, &settings)? {
        let (slot, field) = (range.slot, plain.layout.field_of(&range.slot));

        let is_computed = usage.computed.contains(&field);
        if let Some(small) = of_scope.iter().find(|small| small.slot.id() == slot.id())
            && range.can_grow()
        {
            // Under `key > 100`, a large input needs more values near those that the solver found.
            let usual = ranges::defaults(&plain.schema, slot.shape.target, settings.scope);
            let ends = small.ints().min().into_iter().chain(small.ints().max());
            let found = ends.filter(|&end| !is_computed && !usual.contains(&Literal::Int(end)));
            let radius = settings.scope as i128;
            let near =
                found.flat_map(|end| end.saturating_sub(radius)..=end.saturating_add(radius));
            range.extend(&plain.schema, near);
            range.values.extend(small.values.iter().cloned());
        }
        if range.can_grow() && !is_computed {
            let wanted = range.values.len() + RANDOM_VALUES;
            let is_size = slot.shape.target.int_kind() == Some(IntKind::Size);
            if !usage.read.contains(&field) && !is_size {
                range.values = range.values.into_iter().take(SMALL_VALUES).collect();
            }
            // A `usize` stays near `size`, and a `u8` has few values, so `wanted` may be out of reach.
            let mut random = fastrand::Rng::with_seed(seed);
            for _ in 0..4 * wanted {
                if range.values.len() < wanted {
                    let value = values.of(slot.id()).draw(size, &mut || random.u64(..));
                    range.values.insert(value);
                }
            }
        }
        settings.fix(&range);
    }
    Plan::new(&plain.schema, &settings, plain.mode)
}
