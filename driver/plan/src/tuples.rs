//! Writing a heap as the tuples of one state, for either evaluator.

use alloy_lite::{Atom, Datum, Machine, Relation, Slot, State};
use smallscope_runtime::{Form, Heap, ObjectId, Place, Value};

use crate::Plan;
use crate::by_value::Speller;

/// Objects are numbered across both states: the constants, those before the call, then new ones.
pub trait Sink {
    type Relation: Copy;

    fn object(&mut self, number: usize) -> Atom;
    fn int(&mut self, value: i128) -> Atom;
    fn string(&mut self, text: &str) -> Atom;
    fn insert(&mut self, relation: Self::Relation, tuple: &[Atom]);

    fn insert_object(&mut self, relation: Self::Relation, number: usize) {
        let atom = self.object(number);
        self.insert(relation, &[atom]);
    }

    /// The one tuple, if any, that a functional field has for this owner.
    fn set_row(&mut self, relation: Self::Relation, owner: usize, datum: Datum) {
        if let Some(atom) = self.atom(datum) {
            let owner = self.object(owner);
            self.insert(relation, &[owner, atom]);
        }
    }

    #[inline(always)]
    fn atom(&mut self, datum: Datum) -> Option<Atom> {
        match datum {
            Datum::None => None,
            Datum::Object(number) => Some(self.object(number)),
            Datum::Int(value) => Some(self.int(value)),
            Datum::String(text) => Some(self.string(text)),
        }
    }
}

/// Where the tuples of each signature and field go in one state.
///
/// It runs for every input, so its loops take slices apart, which is quick without optimisation too.
pub struct Writer<R> {
    state: State,
    constant_count: usize,
    /// Each constant with each signature that holds it.
    constants: Box<[(R, usize)]>,
    /// The order of each `enum` that the spec declares.
    successors: Box<[(R, [usize; 2])]>,
    sigs: Box<[SigWriter<R>]>,
}

struct SigWriter<R> {
    memberships: Box<[R]>,
    fields: Box<[FieldWriter<R>]>,
}

struct FieldWriter<R> {
    index: usize,
    relation: R,
    arrangement: Arrangement,
    /// For an enum without data, the number of each value.
    values: Box<[usize]>,
}

enum Arrangement {
    Single,
    Set,
    Seq,
    Map { keys: Vec<usize> },
}

impl<R: Copy> Writer<R> {
    /// `find` gives a relation's place, and whether anything reads it. Every object also goes to
    /// `objects`.
    pub fn new(
        plan: &Plan,
        state: State,
        find: impl Fn(Relation) -> (R, bool),
        objects: Option<R>,
    ) -> Self {
        let Plan {
            schema,
            model,
            layout,
            ..
        } = plan;
        let memberships = |sig| {
            model
                .ancestors(sig)
                .map(|sig| find(Relation::Sig(sig)))
                .filter(|found| found.1)
                .map(|found| found.0)
                .chain(objects)
        };
        let number = |value: &_| {
            layout
                .constants
                .iter()
                .position(|constant| constant == value)
                .expect("a value is a constant")
        };
        let numbers = |target| {
            layout
                .values(target)
                .map_or_else(Vec::new, |item| item.values.iter().map(number).collect())
        };
        let sig = |owner| {
            let fields =
                schema
                    .sig(owner)
                    .fields
                    .iter()
                    .enumerate()
                    .filter_map(|(index, field)| {
                        let (relation, is_read) = find(Relation::Field(layout.field(owner, index)));
                        let arrangement = match &field.shape.form {
                            Form::One | Form::Lone => Arrangement::Single,
                            Form::Set => Arrangement::Set,
                            Form::Seq { .. } => Arrangement::Seq,
                            Form::Map { key } => Arrangement::Map {
                                keys: numbers(key.target),
                            },
                        };
                        is_read.then(|| FieldWriter {
                            index,
                            relation,
                            arrangement,
                            values: numbers(field.shape.target).into(),
                        })
                    });
            SigWriter {
                memberships: memberships(layout.sig(owner)).collect(),
                fields: fields.collect(),
            }
        };
        let constants = layout
            .constants
            .iter()
            .enumerate()
            .flat_map(|(number, &sig)| memberships(sig).map(move |relation| (relation, number)));
        let mut successors = Vec::new();
        for order in model.order_ids() {
            if let (relation, true) = find(Relation::Order(order)) {
                let values: Vec<usize> = model
                    .children(model.order(order).sig)
                    .map(|value| number(&value))
                    .collect();
                successors.extend(values.windows(2).map(|pair| (relation, [pair[0], pair[1]])));
            }
        }
        Self {
            state,
            successors: successors.into(),
            constant_count: layout.constants.len(),
            constants: constants.collect(),
            sigs: schema.sig_ids().map(sig).collect(),
        }
    }

    /// `renumbered` is what [`Heap::number_after`] gave, and matters only for the state after.
    #[inline]
    pub fn write(&self, heap: &Heap, renumbered: &[usize], sink: &mut impl Sink<Relation = R>) {
        let mut constants = &*self.constants;
        while let [(relation, number), rest @ ..] = constants {
            sink.insert_object(*relation, *number);
            constants = rest;
        }
        let mut successors = &*self.successors;
        while let [(relation, [first, second]), rest @ ..] = successors {
            let pair = [sink.object(*first), sink.object(*second)];
            sink.insert(*relation, &pair);
            successors = rest;
        }
        let numbers = Numbers {
            first: self.constant_count,
            renumbered: match self.state {
                State::Before => None,
                State::After => Some(renumbered),
            },
        };
        let (objects, mut next) = (heap.view(), 0);
        while next < objects.count() {
            let id = ObjectId(next as u32);
            next += 1;
            let (sig, owner) = (&self.sigs[objects.sig(id).0 as usize], numbers.of(id));
            let (mut memberships, mut fields) = (&*sig.memberships, &*sig.fields);
            while let [relation, rest @ ..] = memberships {
                sink.insert_object(*relation, owner);
                memberships = rest;
            }
            while let [field, rest @ ..] = fields {
                if let Arrangement::Single = field.arrangement {
                    let value = objects.slot(id, field.index);
                    sink.set_row(
                        field.relation,
                        owner,
                        datum(value, &field.values, heap, &numbers),
                    );
                } else {
                    field.write_items(heap, id, &numbers, sink);
                }
                fields = rest;
            }
        }
    }

    /// Writes some functional fields of the state before again.
    #[inline]
    pub fn rewrite(&self, heap: &Heap, mut places: &[Place], sink: &mut impl Sink<Relation = R>) {
        let numbers = Numbers {
            first: self.constant_count,
            renumbered: None,
        };
        let objects = heap.view();
        while let &[
            Place {
                object,
                field: index,
            },
            ref rest @ ..,
        ] = places
        {
            let mut fields = &*self.sigs[objects.sig(object).0 as usize].fields;
            while let [field, rest @ ..] = fields {
                if field.index == index {
                    let datum = datum(objects.slot(object, index), &field.values, heap, &numbers);
                    sink.set_row(field.relation, numbers.of(object), datum);
                }
                fields = rest;
            }
            places = rest;
        }
    }
}

/// The numbers of one state's objects.
struct Numbers<'a> {
    first: usize,
    renumbered: Option<&'a [usize]>,
}

impl Numbers<'_> {
    #[inline(always)]
    fn of(&self, object: ObjectId) -> usize {
        match self.renumbered {
            Some(renumbered) => self.first + renumbered[object.0 as usize],
            None => self.first + object.0 as usize,
        }
    }
}

impl<R: Copy> FieldWriter<R> {
    #[inline(never)]
    fn write_items(
        &self,
        heap: &Heap,
        owner: ObjectId,
        numbers: &Numbers,
        sink: &mut impl Sink<Relation = R>,
    ) {
        let (items, owner) = (
            heap.items(owner, self.index),
            sink.object(numbers.of(owner)),
        );
        if let Arrangement::Map { keys } = &self.arrangement {
            for [key, value] in items.as_chunks().0 {
                let key = sink.atom(datum(key, keys, heap, numbers));
                let value = sink.atom(datum(value, &self.values, heap, numbers));
                if let Some((key, value)) = key.zip(value) {
                    sink.insert(self.relation, &[owner, key, value]);
                }
            }
            return;
        }
        let mut index = 0;
        while index < items.len() {
            // An item is empty only beside a fault, such as a dangling pointer.
            if let Some(atom) = sink.atom(datum(&items[index], &self.values, heap, numbers)) {
                if let Arrangement::Seq = self.arrangement {
                    let index = sink.int(index as i128);
                    sink.insert(self.relation, &[owner, index, atom]);
                } else {
                    sink.insert(self.relation, &[owner, atom]);
                }
            }
            index += 1;
        }
    }
}

/// `values` has the number of each value, if the slot is for an enum without data. The common
/// cases are tested in turn, since one `match` would compile to a slower jump table.
#[inline(always)]
fn datum<'h>(value: &Value, values: &[usize], heap: &'h Heap, numbers: &Numbers) -> Datum<'h> {
    if let Value::Object(object) = *value {
        return Datum::Object(numbers.of(object));
    }
    if let Value::Int(int) = *value {
        return match values {
            [] => Datum::Int(int),
            _ => Datum::Object(values[int as usize]),
        };
    }
    match *value {
        Value::None => Datum::None,
        _ => Datum::String(text(value, heap)),
    }
}

#[inline(never)]
fn text<'h>(value: &Value, heap: &'h Heap) -> &'h str {
    match *value {
        Value::Text(text) => heap.text(text),
        _ => unreachable!("an item of a state that was read is one atom"),
    }
}

/// Writes `byValue` of each state that has a place for it.
pub fn write_by_value<S: Sink>(
    plan: &Plan,
    heaps: [&Heap; 2],
    renumbered: &[usize],
    places: [Option<S::Relation>; 2],
    sink: &mut S,
) {
    let (mut speller, first) = (Speller::new(&plan.schema), plan.layout.constants.len());
    for (state, (heap, place)) in heaps.into_iter().zip(places).enumerate() {
        let Some(place) = place else { continue };
        let number = |id: ObjectId| {
            first
                + if state == 0 {
                    id.index()
                } else {
                    renumbered[id.index()]
                }
        };
        for (object, text) in heap.objects().zip(speller.texts(heap, number)).skip(1) {
            let tuple = [
                sink.object(first),
                sink.object(number(object)),
                sink.string(&text),
            ];
            sink.insert(place, &tuple);
        }
    }
}

pub fn longest_sequence(plan: &Plan, heap: &Heap) -> usize {
    let longest = |object| {
        let fields = plan.schema.sig(heap.sig(object)).fields.iter().enumerate();
        let sequences = fields.filter(|(_, field)| matches!(field.shape.form, Form::Seq { .. }));
        sequences
            .map(|(index, _)| heap.items(object, index).len())
            .max()
            .unwrap_or(0)
    };
    heap.objects().map(longest).max().unwrap_or(0)
}

impl Sink for Machine {
    type Relation = Slot;

    /// The machine has been told of the last object.
    #[inline(always)]
    fn object(&mut self, number: usize) -> Atom {
        Atom::new(number)
    }

    #[inline(always)]
    fn int(&mut self, value: i128) -> Atom {
        Machine::int(self, value)
    }

    fn string(&mut self, text: &str) -> Atom {
        Machine::string(self, text)
    }

    #[inline(always)]
    fn insert_object(&mut self, slot: Slot, number: usize) {
        Machine::insert_object(self, slot, number);
    }

    #[inline(always)]
    fn set_row(&mut self, slot: Slot, owner: usize, datum: Datum) {
        Machine::set_row(self, slot, owner, datum);
    }

    #[inline(always)]
    fn insert(&mut self, slot: Slot, tuple: &[Atom]) {
        Machine::insert(self, slot, tuple);
    }
}
