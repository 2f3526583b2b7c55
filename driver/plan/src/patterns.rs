//! Keys and tokens, whose numbers only relate them to the others in an input.
//!
//! An input is *normal* if its keys are `0..n` with no gap, and its tokens are numbered from 0 in the
//! order in which a reader meets them. The solver lists only normal inputs.

use smallscope_runtime::{Heap, ObjectId, Schema, Target, Value};

/// Whether an input or a result can hold a key or a token.
pub fn has_patterns(schema: &Schema) -> bool {
    schema.shapes().any(|shape| shape.target.is_relative())
}

/// Renumbers the keys in their order, and makes the tokens distinct.
pub fn normalize(schema: &Schema, heap: &mut Heap) {
    let (ranked, mut tokens) = (keys(schema, heap), 0..);
    renumber(schema, heap, &mut |target, int| match target.is_key() {
        true => ranked.partition_point(|&key| key < int) as i128,
        false => tokens.next().unwrap_or(int),
    });
}

/// The different keys, in ascending order.
pub fn keys(schema: &Schema, heap: &Heap) -> Vec<i128> {
    let is_key = |place: &Place| place.target.is_key();
    let places = places(schema, heap).into_iter().filter(is_key);
    let mut keys = Vec::from_iter(places.map(|place| place.int));
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// Replaces each key and token by what `new` gives for it.
pub fn renumber(schema: &Schema, heap: &mut Heap, new: &mut dyn FnMut(Target, i128) -> i128) {
    for place in places(schema, heap) {
        let value = Value::Int(new(place.target, place.int));
        match heap.item_mut(place.object, place.field, place.index) {
            Some(item) => *item = value,
            None => heap.set(place.object, place.field, value),
        }
    }
}

/// Where a key or a token is.
struct Place {
    object: ObjectId,
    field: usize,
    index: usize,
    target: Target,
    int: i128,
}

/// Depth first from the root, which does not depend on how the objects are numbered. What the root
/// does not reach comes last.
fn places(schema: &Schema, heap: &Heap) -> Vec<Place> {
    let mut places = Vec::new();
    if !has_patterns(schema) {
        return places;
    }
    let mut is_entered = vec![false; heap.object_count()];
    let mut pending = Vec::from_iter(heap.objects().map(|object| (object, 0, 0)));
    pending.reverse();
    while let Some((object, field, index)) = pending.pop() {
        if (field, index) == (0, 0) && std::mem::replace(&mut is_entered[object.index()], true) {
            continue;
        }
        let Some(declared) = schema.sig(heap.sig(object)).fields.get(field) else {
            continue;
        };
        let Some(&item) = heap.items(object, field).get(index) else {
            pending.push((object, field + 1, 0));
            continue;
        };
        pending.push((object, field, index + 1));
        let key = declared.shape.key().filter(|_| index % 2 == 0);
        let target = key.unwrap_or(&declared.shape).target;
        match item {
            Value::Object(part) => pending.push((part, 0, 0)),
            Value::Int(int) if target.is_relative() => places.push(Place {
                object,
                field,
                index,
                target,
                int,
            }),
            _ => {}
        }
    }
    places
}
