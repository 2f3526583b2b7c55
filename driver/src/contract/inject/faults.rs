//! The ways in which one field of a state is corrupted.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use alloy_lite::State;
use smallscope_runtime::{Form, Heap, Hold, ObjectId, Place, Schema, Shape, SigId, Target, Value};

use crate::heaps::copy;
use smallscope_report::describe::state_alone;
use smallscope_report::injection::Side;

/// At how many objects a fault is tried, before it is given up as one that the types rule out.
const MAX_ATTEMPTS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    /// A value, or one item, becomes its neighbour; a link leads to another object.
    Change,
    /// An optional value, or one item, goes.
    Remove,
    Repeat,
    Swap,
}

/// One kind of fault in one field, with the objects that could have it.
pub(super) struct Corruption {
    kind: Kind,
    field: usize,
    owners: Vec<ObjectId>,
}

/// A state with one fault.
pub(super) struct Corrupted {
    /// Without the objects that the fault cut off.
    pub heap: Heap,
    /// With them, and so numbered as the real state is.
    whole: Heap,
    place: Place,
}

impl Corruption {
    /// Those of the call's `fields`, and of all that these reach.
    pub fn all(schema: &Schema, real: &Heap, fields: &[usize]) -> Vec<Self> {
        let mut owners = BTreeMap::<(SigId, usize, Kind), Vec<ObjectId>>::new();
        for object in copy(schema, real, fields, &[], &mut Heap::new(schema)) {
            let sig = real.sig(object);
            for (index, field) in schema.sig(sig).fields.iter().enumerate() {
                let suits = |kind: &Kind| {
                    (object != ObjectId::ROOT || fields.contains(&index))
                        && kind.suits(&field.shape, real.items(object, index).len())
                };
                for kind in [Kind::Change, Kind::Remove, Kind::Repeat, Kind::Swap]
                    .into_iter()
                    .filter(suits)
                {
                    owners.entry((sig, index, kind)).or_default().push(object);
                }
            }
        }
        let corruption = |((_, field, kind), owners)| Self {
            kind,
            field,
            owners,
        };
        owners.into_iter().map(corruption).collect()
    }

    /// `seed` alone decides where the fault goes.
    pub fn attempts(
        &self,
        schema: &Schema,
        real: &Heap,
        seed: u64,
    ) -> impl Iterator<Item = Corrupted> {
        let fields = Vec::from_iter(0..real.slots(ObjectId::ROOT).len());
        let reached = BTreeSet::from_iter(copy(schema, real, &fields, &[], &mut Heap::new(schema)));
        // Such as a node that was passed by raw pointer, and is no longer linked in.
        let loose = Vec::from_iter(real.objects().filter(|object| !reached.contains(object)));
        (0..MAX_ATTEMPTS).filter_map(move |attempt| {
            let hasher = BuildHasherDefault::<DefaultHasher>::new();
            let pick = |what: &str, count: usize| {
                let hash = hasher.hash_one((seed, self.field, self.kind, attempt, what));
                (hash % count as u64) as usize
            };
            let place = Place {
                object: self.owners[pick("owner", self.owners.len())],
                field: self.field,
            };
            let whole = self
                .kind
                .apply(schema, real, place, &pick)
                .filter(|whole| whole != real)?;
            let mut heap = Heap::new(schema);
            copy(schema, &whole, &fields, &loose, &mut heap);
            Some(Corrupted { heap, whole, place })
        })
    }
}

/// Gives a number below a count, for one named choice.
type Pick<'a> = &'a dyn Fn(&str, usize) -> usize;

impl Kind {
    fn suits(self, shape: &Shape, items: usize) -> bool {
        // An object that has one owner cannot be put in a second place.
        let is_copyable =
            shape.sig().is_none() || !(shape.hold.is_sole_owner() || shape.hold == Hold::Borrow);
        match (self, &shape.form) {
            (Kind::Change, form) => is_copyable && (items > 0 || *form == Form::Lone),
            (Kind::Remove, Form::One | Form::Seq { length: Some(_) }) => false,
            (Kind::Remove, _) => items > 0,
            (Kind::Repeat, Form::Seq { length: None }) => is_copyable && items > 0,
            (Kind::Swap, Form::Seq { .. }) => items > 1,
            (Kind::Repeat | Kind::Swap, _) => false,
        }
    }

    fn apply(self, schema: &Schema, real: &Heap, place: Place, pick: Pick) -> Option<Heap> {
        let shape = &schema.sig(real.sig(place.object)).fields[place.field].shape;
        let (mut heap, mut items) = (real.clone(), real.items(place.object, place.field).to_vec());
        // A map's key goes with its value, which is the one to change.
        let width = 1 + shape.key().iter().len();
        let row = pick("item", (items.len() / width).max(1)) * width;
        match self {
            Kind::Change => {
                let old = items.get(row + width - 1).copied().unwrap_or(Value::None);
                let new = neighbour(schema, shape.target, old, &mut heap, pick)?;
                let is_new = |item: &Value| match (*item, new) {
                    (Value::Text(known), Value::Text(new)) => heap.text(known) != heap.text(new),
                    (known, new) => known != new,
                };
                (shape.form != Form::Set || items.iter().all(is_new)).then_some(())?;
                items.resize(items.len().max(1), new);
                items[row + width - 1] = new;
            }
            Kind::Remove => _ = items.drain(row..row + width),
            Kind::Repeat => items.insert(row, items[row]),
            Kind::Swap => {
                let other = pick("other", items.len());
                items.swap(row, other);
            }
        }
        if shape.form.is_collection() {
            *heap.items_mut(place.object, place.field) = items;
        } else {
            heap.set(
                place.object,
                place.field,
                items.pop().unwrap_or(Value::None),
            );
        }
        Some(heap)
    }
}

/// A value near `old`, which may be none.
fn neighbour(
    schema: &Schema,
    target: Target,
    old: Value,
    heap: &mut Heap,
    pick: Pick,
) -> Option<Value> {
    let step = [-1, 1][pick("step", 2)];
    let int = match old {
        Value::Int(int) => Some(int),
        _ => None,
    };
    let among = |count: usize| int.map_or(0, |int| (int + step).rem_euclid(count as i128));
    Some(match target {
        Target::Int { min, .. } => {
            let near = int.map_or(Some(min.max(0)), |int| int.checked_add(step));
            Value::Int(near.filter(|near| target.admits(schema, *near))?)
        }
        Target::Float(precision) => {
            let old = int
                .and_then(|code| precision.float(code))
                .map_or(0.0, |float| float.value());
            let near = precision.nearest(old + step as f64).code();
            Value::Int(Some(near).filter(|_| Some(near) != int)?)
        }
        Target::Bool => Value::Int(among(2)),
        Target::Enum(id) => Value::Int(among(schema.enums[id.index()].values.len())),
        Target::Char => {
            let code = u32::try_from(int.map_or('a' as i128, |code| code + step)).ok()?;
            Value::Int(char::from_u32(code)? as i128)
        }
        Target::String => {
            let longer = match old {
                Value::Text(text) => format!("{}a", heap.text(text)),
                _ => String::new(),
            };
            heap.add_text(&longer)
        }
        Target::Sig(sig) => {
            let is_other = |&object: &ObjectId| {
                schema.top_level(heap.sig(object)) == sig && Value::Object(object) != old
            };
            let others = Vec::from_iter(heap.objects().filter(is_other));
            Value::Object(*others.get(pick("target", others.len().max(1)))?)
        }
    })
}

impl Corrupted {
    /// Such as `Node.key`, or a parameter's name.
    pub fn field_name(&self, schema: &Schema, real: &Heap) -> String {
        let sig = schema.sig(real.sig(self.place.object));
        let field = &sig.fields[self.place.field].name;
        match self.place.object {
            ObjectId::ROOT => field.clone(),
            _ => format!("{}.{field}", sig.name),
        }
    }

    /// Such as `Node$2.key: 7 → 8`.
    pub fn describe(&self, schema: &Schema, real: &Heap, side: Side) -> String {
        let when = match side {
            Side::Input => State::Before,
            Side::Output => State::After,
        };
        let Place { object, field } = self.place;
        let field = &schema.sig(real.sig(object)).fields[field].name;
        let [(owner, old), (_, new)] = [real, &self.whole].map(|heap| {
            let state = state_alone(schema, heap, when);
            match object
                .index()
                .checked_sub(1)
                .map(|index| &state.objects[index])
            {
                Some(owner) => (format!("{}.", owner.name), owner.fields[field].to_string()),
                None => (String::new(), state.arguments[field].to_string()),
            }
        });
        format!("{owner}{field}: {old} → {new}")
    }
}
