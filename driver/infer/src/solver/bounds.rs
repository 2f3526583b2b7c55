//! Which integers and how many objects the solver considers, where no spec says.

use std::collections::BTreeSet;

use crate::inquiry::{Inquiry, Setup};
use alloy_lite::{AtomValue, Integers, Relation};
use smallscope_plan::TwoStates;
use smallscope_runtime::{Form, Heap, Hold, Schema, Shape, SigId, SigKind, Target, Value};
use smallscope_translate::{Domain, Problem};

use super::Entry;
use crate::recording::Point;

/// With fewer objects, too much would seem to be implied.
const LEAST_FOR_PRUNING: usize = 3;
/// How many integers an output may hold that are not next to one of the input.
const COMPUTED_VALUES: usize = 64;
const RECORDED_VALUES: usize = 16;

/// The items of a field, or a map's keys.
pub struct Slot<'s> {
    pub owner: SigId,
    pub index: usize,
    /// The name by which a check sets its values.
    pub name: String,
    pub shape: &'s Shape,
    pub is_key: bool,
}

pub fn slots(schema: &Schema) -> Vec<Slot<'_>> {
    let mut slots = Vec::new();
    for owner in schema.sig_ids() {
        for (index, field) in schema.sig(owner).fields.iter().enumerate() {
            let name = match owner {
                SigId::CALL => field.name.clone(),
                _ => format!("{}.{}", schema.sig(owner).name, field.name),
            };
            let key = field
                .shape
                .key()
                .map(|key| (format!("{name}.keys"), key, true));
            let parts = key.into_iter().chain([(name, &field.shape, false)]);
            slots.extend(parts.map(|(name, shape, is_key)| Slot {
                owner,
                index,
                name,
                shape,
                is_key,
            }));
        }
    }
    slots
}

/// Every field takes the small integers, and those on both sides of each bound, so that no bound
/// holds or fails just for want of a value.
pub(super) fn for_pruning(point: &Point, entries: &[Entry], scope: usize) -> Setup {
    let scope = scope.max(LEAST_FOR_PRUNING);
    let bounds = entries
        .iter()
        .filter_map(|entry| entry.candidate.bound.as_ref());
    let ints = BTreeSet::from_iter(
        bounds
            .flat_map(|own| around(own.value))
            .chain(-1..=scope as i128),
    );
    let mut setup = Setup::default().scope(scope);
    for slot in slots(&point.schema) {
        let is_result = slot.owner == SigId::CALL && Some(slot.index) == point.schema.result();
        if let (Target::Int { min, max, .. }, false) = (slot.shape.target, is_result) {
            let values = ints.range(min..=max).copied().chain([0.clamp(min, max)]);
            setup = setup.values(&slot.name, values);
        }
    }
    setup
}

fn around(value: i128) -> [i128; 3] {
    [value.saturating_sub(1), value, value.saturating_add(1)]
}

/// Lets the state after hold more than any input, as far as the recorded calls suggest.
pub(super) fn make_room(
    problem: &mut Problem,
    point: &Point,
    inquiry: &Inquiry,
    states: &TwoStates,
    has_spec: bool,
) {
    let (schema, given) = (&point.schema, &inquiry.problem().scope);
    let slots = slots(schema);
    for sig in schema
        .sig_ids()
        .skip(1)
        .filter(|&sig| !inquiry.model().sig(inquiry.sig(sig)).is_one())
    {
        let (top_level, index) = (schema.top_level(sig), inquiry.sig(sig).index());
        let mut holders = slots
            .iter()
            .filter(|slot| slot.shape.sig() == Some(top_level));
        let is_inline = holders.clone().any(|slot| slot.shape.hold == Hold::Inline);
        let is_enum = matches!(schema.sig(top_level).kind, SigKind::Enum { .. });
        let is_only_passed = !is_enum
            && holders.all(|slot| {
                slot.owner == SigId::CALL
                    && Some(slot.index) != schema.result()
                    && slot.shape.form == Form::One
            });
        let recorded = point
            .samples()
            .map(|sample| growth(schema, &sample.states, top_level, is_inline));
        let before = given.sigs[index].atoms;
        let more = recorded
            .fold(1, usize::max)
            .min(before.max(given.max_seq).max(1));
        problem.scope.sigs[index].atoms = before + if is_only_passed { 0 } else { more };
    }
    let outputs = || point.samples().map(|sample| &sample.states[1]);
    let longest = outputs().flat_map(|heap| {
        let slots = heap.objects().flat_map(|object| heap.slots(object));
        slots.map(|&value| {
            if let Value::List(list) = value {
                heap.list(list).len()
            } else {
                0
            }
        })
    });
    problem.scope.max_seq = longest
        .fold(0, usize::max)
        .min(2 * given.max_seq)
        .max(given.max_seq + 1);
    let mut ints = output_ints(&given.integers.values(), problem.scope.max_seq, has_spec);
    if has_spec {
        ints.extend(nearest(
            outputs()
                .flat_map(integers)
                .filter(|own| !ints.contains(own))
                .collect(),
            RECORDED_VALUES,
        ));
    }
    let mut used = BTreeSet::from_iter(
        given
            .integers
            .values()
            .into_iter()
            .chain(0..problem.scope.max_seq as i128),
    );
    for Slot {
        owner,
        index,
        shape,
        is_key,
        ..
    } in slots
    {
        let values = match shape.target {
            Target::Int { min, max, .. } => Vec::from_iter(ints.range(min..=max).copied()),
            Target::Char => Vec::from_iter(ints.range(0..0xd800).copied()),
            _ => continue,
        };
        used.extend(&values);
        let field = inquiry.field(owner, index);
        problem.domains.push(Domain {
            field: states.twin(field),
            column: if is_key {
                1
            } else {
                inquiry.model().field(field).columns.len()
            },
            values: values.into_iter().map(AtomValue::Int).collect(),
        });
    }
    problem.scope.integers = Integers::Exact {
        values: used.into_iter().collect(),
    };
    problem.scope.strings.push("another string".into());
    problem
        .measure
        .retain(|relation| matches!(relation, Relation::Field(_)));
    problem
        .measure
        .push(Relation::Sig(states.existing_before()));
}

/// An object with no identity can stand in for one that is gone.
fn growth(schema: &Schema, [before, after]: &[Heap; 2], sig: SigId, is_inline: bool) -> usize {
    let own = |heap: &Heap| {
        Vec::from_iter(
            heap.objects()
                .filter(|&own| schema.top_level(heap.sig(own)) == sig),
        )
    };
    match is_inline {
        true => own(after).len().saturating_sub(own(before).len()),
        false => own(after)
            .into_iter()
            .filter(|&object| after.origin(object).is_none())
            .count(),
    }
}

/// The inputs' integers with their neighbours, and for a spec their sums, differences and products.
fn output_ints(inputs: &[i128], max_seq: usize, has_spec: bool) -> BTreeSet<i128> {
    let mut ints = BTreeSet::from_iter(
        inputs
            .iter()
            .flat_map(|&own| around(own))
            .chain(0..=max_seq as i128),
    );
    let pairs = inputs
        .iter()
        .flat_map(|&a| inputs.iter().map(move |&b| (a, b)));
    let computed = pairs.flat_map(|(a, b)| [a.checked_add(b), a.checked_sub(b), a.checked_mul(b)]);
    if has_spec {
        ints.extend(nearest(
            computed
                .flatten()
                .filter(|own| !ints.contains(own))
                .collect(),
            COMPUTED_VALUES,
        ));
    }
    ints
}

/// Those nearest to zero.
fn nearest(values: BTreeSet<i128>, count: usize) -> Vec<i128> {
    let mut values = Vec::from_iter(values);
    values.sort_by_key(|value| value.unsigned_abs());
    values.truncate(count);
    values
}

fn integers(heap: &Heap) -> impl Iterator<Item = i128> {
    let fields = heap
        .objects()
        .flat_map(|object| (0..heap.slots(object).len()).map(move |index| (object, index)));
    let items = fields.flat_map(|(object, index)| heap.items(object, index));
    items.filter_map(|&item| {
        if let Value::Int(int) = item {
            Some(int)
        } else {
            None
        }
    })
}

/// What an output may hold, in words.
pub(super) fn describe_outputs(problem: &Problem, point: &Point, inquiry: &Inquiry) -> String {
    let ints = problem.scope.integers.values();
    let mut parts = match (ints.first(), ints.last()) {
        (Some(least), Some(greatest)) => vec![format!(
            "{} integers from {least} to {greatest}",
            ints.len()
        )],
        _ => Vec::new(),
    };
    let schema = &point.schema;
    for sig in inquiry.top_level_sigs() {
        let atoms = problem.scope.sigs[inquiry.sig(sig).index()].atoms;
        parts.push(format!("up to {atoms} {}", schema.sig(sig).name));
    }
    if inquiry.model().fields.iter().any(|field| field.is_seq) {
        parts.push(format!("sequences of up to {}", problem.scope.max_seq));
    }
    parts.join(", ")
}
