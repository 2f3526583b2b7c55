//! The expressions for `MaybeUninit` slots, and for pointers to pinned fields.

use smallscope_runtime::{Constructor, Hold, ObjectId, Recipe, RustTypeId, Value};

use super::code::Code;
use super::names::escaped;
use super::place::Place;
use super::values::Speller;

impl Speller<'_> {
    /// The value of each member of a struct or a variant.
    pub fn fields(&mut self, record: &Constructor, slots: &[Value], place: &Place) -> Vec<Code> {
        let members = &record.members;
        let recipes = Vec::from_iter(
            members
                .iter()
                .map(|own| &self.rust_type(own.rust_type).recipe),
        );
        let buffer_of = |member| {
            let counts = |own: &&Recipe| matches!(own, Recipe::Buffer { length, .. } if *length == Some(member));
            recipes.iter().position(counts)
        };
        // A length has no slot, and a slice has a second for the number of its dead slots.
        let mut slots = slots.iter().copied();
        let mut take = |has_slot: bool| {
            has_slot
                .then(|| slots.next())
                .flatten()
                .unwrap_or(Value::None)
        };
        let values = Vec::from_iter(members.iter().enumerate().map(|(at, member)| {
            let value = take(self.has_slot(member.rust_type) && buffer_of(at).is_none());
            (
                value,
                take(matches!(recipes[at], Recipe::Buffer { capacity: None, .. })),
            )
        }));
        let heap = self.heap;
        let items = |member: usize| match values[member].0 {
            Value::List(list) => heap.list(list),
            _ => &[],
        };
        let mut codes = Vec::new();
        for (at, member) in members.iter().enumerate() {
            let (value, spare) = values[at];
            let &Recipe::Buffer {
                item,
                capacity,
                start,
                length,
            } = recipes[at]
            else {
                let length = buffer_of(at).map(|buffer| Value::Int(items(buffer).len() as i128));
                let place = place.field(&member.name);
                codes.push(self.value(member.rust_type, length.unwrap_or(value), &place));
                continue;
            };
            let rows = items(at).chunks(if length.is_some() { 1 } else { 2 });
            let capacity = capacity.unwrap_or(rows.len() + count(spare));
            let start = start.map_or(0, |start| count(values[start].0));
            let rows = rows.enumerate().map(|(rank, row)| match *row {
                [position, value] => (count(position), value),
                _ => ((start + rank) % capacity, row[0]),
            });
            codes.push(self.buffer(item, capacity, rows));
        }
        codes
    }

    fn buffer(
        &mut self,
        item: RustTypeId,
        capacity: usize,
        rows: impl Iterator<Item = (usize, Value)>,
    ) -> Code {
        let row = |(position, value): (usize, Value)| {
            let item = self.value(item, value, Place::NOWHERE);
            Code::tuple(vec![Code::Text(position.to_string()), item])
        };
        let open = format!("smallscope::live_slots({capacity}, [");
        Code::List(open, rows.map(row).collect(), "])")
    }

    /// One `MaybeUninit`.
    pub fn single(&mut self, item: RustTypeId, value: Value) -> Code {
        let path = self.paths.of_item("std::mem::MaybeUninit");
        match value {
            Value::None => Code::Text(path + "::uninit()"),
            _ => Code::call(path + "::new", self.value(item, value, Place::NOWHERE)),
        }
    }

    /// A `*mut` to an object of type `pointee`, and the node whose variable that uses.
    pub fn address(&mut self, object: ObjectId, pointee: RustTypeId) -> (String, ObjectId) {
        let (mut node, mut path) = (object, Vec::new());
        while let Some((owner, field)) = self.pinned_in(node) {
            path.insert(0, escaped(field));
            node = owner;
        }
        if path.is_empty() {
            return (self.node(object, pointee, None), object);
        }
        let name = &self.schema.sig(self.heap.sig(node)).rust_name;
        let mut types = self.schema.recipes.types.iter();
        let owner =
            types.position(|own| own.name == *name && matches!(own.recipe, Recipe::Struct(_)));
        let variable = self.node(node, owner.expect("only a struct pins a field"), None);
        let [owner, pointee] =
            [name, &self.rust_type(pointee).name].map(|own| self.paths.of_type(own));
        let offset = format!("std::mem::offset_of!({owner}, {})", path.join("."));
        (
            format!("{variable}.wrapping_byte_add({offset}).cast::<{pointee}>()"),
            node,
        )
    }

    /// The object in which this one is pinned, and the name of that field.
    fn pinned_in(&self, object: ObjectId) -> Option<(ObjectId, &str)> {
        self.heap.objects().find_map(|owner| {
            let fields = self.schema.sig(self.heap.sig(owner)).fields.iter();
            let mut slots = fields.zip(self.heap.slots(owner));
            let (field, _) = slots.find(|&(field, &value)| {
                field.shape.hold == Hold::Pinned && value == Value::Object(object)
            })?;
            Some((owner, &*field.rust_name))
        })
    }
}

fn count(value: Value) -> usize {
    match value {
        Value::Int(int) => int as usize,
        _ => 0,
    }
}
