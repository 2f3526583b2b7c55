//! Which objects of a heap need a variable, and which can be written where they are held.

use smallscope_runtime::{Heap, Hold, ObjectId, Schema, Value};

/// With more targets of weak pointers than this, closures could nest too deeply to read or compile.
const MOST_CYCLIC: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placement {
    Inline,
    /// Inline, by `new_cyclic`: only what it holds has weak pointers to it.
    Cyclic,
    Variable,
}

#[derive(Clone, Default)]
struct Referrers {
    owners: Vec<ObjectId>,
    weak: Vec<ObjectId>,
    has_raw: bool,
}

/// By object.
pub(super) fn placements(schema: &Schema, heap: &Heap) -> Vec<Placement> {
    let referrers = referrers(schema, heap);
    let may_nest = referrers.iter().filter(|own| !own.weak.is_empty()).count() <= MOST_CYCLIC;
    let hoped = |own: &Referrers| match (own.owners.len(), own.has_raw, own.weak.len()) {
        (1, false, 0) => Placement::Inline,
        (1, false, _) if may_nest => Placement::Cyclic,
        _ => Placement::Variable,
    };
    let mut placements: Vec<Placement> = referrers.iter().map(hoped).collect();
    loop {
        let holder = |inner: &ObjectId| {
            (placements[inner.index()] != Placement::Variable)
                .then(|| referrers[inner.index()].owners[0])
        };
        let is_within = |inner: ObjectId, outer: ObjectId| {
            let mut holders = std::iter::successors(Some(inner), holder).take(placements.len());
            holders.any(|object| object == outer)
        };
        let is_seen_from_outside = |&object: &ObjectId| {
            placements[object.index()] == Placement::Cyclic
                && (referrers[object.index()].weak.iter()).any(|&weak| !is_within(weak, object))
        };
        match heap.objects().find(is_seen_from_outside) {
            Some(object) => placements[object.index()] = Placement::Variable,
            None => return placements,
        }
    }
}

/// By object: whether more than weak or raw pointers lead to it.
pub(super) fn owned(schema: &Schema, heap: &Heap) -> Vec<bool> {
    let has_owner = |own: &Referrers| !own.owners.is_empty();
    referrers(schema, heap).iter().map(has_owner).collect()
}

fn referrers(schema: &Schema, heap: &Heap) -> Vec<Referrers> {
    let mut referrers = vec![Referrers::default(); heap.object_count()];
    for object in heap.objects() {
        for (index, field) in schema.sig(heap.sig(object)).fields.iter().enumerate() {
            let shapes = field.shape.key().into_iter().chain([&field.shape]);
            for (value, shape) in heap.items(object, index).iter().zip(shapes.cycle()) {
                let Value::Object(target) = value else {
                    continue;
                };
                let own = &mut referrers[target.index()];
                match shape.hold {
                    Hold::Weak => own.weak.push(object),
                    Hold::Raw => own.has_raw = true,
                    // A pointer to the field is made from one to its owner.
                    Hold::Pinned => referrers[object.index()].has_raw = true,
                    _ => own.owners.push(object),
                }
            }
        }
    }
    referrers
}
