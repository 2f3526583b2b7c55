//! Writing a heap as the tuples of one state, for either evaluator.

use alloy_lite::{Atom, Datum, Machine, Relation, Slot, State};
use smallscope_runtime::{Form, Heap, ObjectId, Place, Run, Value};

use crate::Plan;
use crate::by_value::Speller;

/// Objects are numbered across both states: the constants, those before the call, then new ones.
pub trait Sink {
    type Relation: Copy;

    fn object(&mut self, number: usize) -> Atom;
    fn int(&mut self, value: i128) -> Atom;
    fn string(&mut self, text: &str) -> Atom;
    fn insert(&mut self, relation: Self::Relation, tuple: &[Atom]);

    #[inline(always)]
    fn insert_objects(&mut self, relation: Self::Relation, numbers: impl Iterator<Item = usize>) {
        for number in numbers {
            let atom = self.object(number);
            self.insert(relation, &[atom]);
        }
    }

    /// The one tuple, if any, that a functional field has for each of these owners.
    fn set_rows<'t>(
        &mut self,
        relation: Self::Relation,
        rows: impl Iterator<Item = (usize, Datum<'t>)>,
    ) {
        for (owner, datum) in rows {
            if let Some(atom) = self.atom(datum) {
                let owner = self.object(owner);
                self.insert(relation, &[owner, atom]);
            }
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
pub struct Writer<R> {
    state: State,
    constant_count: usize,
    /// Each constant with each signature that holds it.
    constants: Vec<(R, usize)>,
    /// The order of each `enum` that the spec declares.
    successors: Vec<(R, [usize; 2])>,
    sigs: Vec<SigWriter<R>>,
}

struct SigWriter<R> {
    memberships: Vec<R>,
    fields: Vec<FieldWriter<R>>,
}

struct FieldWriter<R> {
    index: usize,
    relation: R,
    arrangement: Arrangement,
    /// For an enum without data, the number of each value.
    values: Vec<usize>,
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
                            values: numbers(field.shape.target),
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
            successors,
            constant_count: layout.constants.len(),
            constants: constants.collect(),
            sigs: schema.sig_ids().map(sig).collect(),
        }
    }

    /// `renumbered` is what [`Heap::number_after`] gave, and matters only for the state after.
    #[inline]
    pub fn write(&self, heap: &Heap, renumbered: &[usize], sink: &mut impl Sink<Relation = R>) {
        let first = self.constant_count;
        match self.state {
            State::Before => self.write_numbered(heap, move |id| first + id.index(), sink),
            State::After => {
                self.write_numbered(heap, move |id| first + renumbered[id.index()], sink)
            }
        }
    }

    /// Writes one field of the state before again, if it is functional.
    #[inline]
    pub fn rewrite(&self, heap: &Heap, place: Place, sink: &mut impl Sink<Relation = R>) {
        let number = |id: ObjectId| self.constant_count + id.index();
        let fields = &self.sigs[heap.sig(place.object).index()].fields;
        if let Some(field) = fields.iter().find(|field| field.index == place.field) {
            let value = &heap.slots(place.object)[place.field];
            let row = (
                number(place.object),
                datum(value, &field.values, heap, number),
            );
            sink.set_rows(field.relation, std::iter::once(row));
        }
    }

    /// A field at a time, which keeps the loops short and their branches predictable.
    #[inline(never)]
    fn write_numbered(
        &self,
        heap: &Heap,
        number: impl Fn(ObjectId) -> usize + Copy,
        sink: &mut impl Sink<Relation = R>,
    ) {
        for &(relation, number) in &self.constants {
            sink.insert_objects(relation, std::iter::once(number));
        }
        for &(relation, pair) in &self.successors {
            let pair = pair.map(|number| sink.object(number));
            sink.insert(relation, &pair);
        }
        for run in heap.runs() {
            let sig = &self.sigs[run.sig.index()];
            for &relation in &sig.memberships {
                sink.insert_objects(relation, run.objects().map(number));
            }
            for field in &sig.fields {
                match field.arrangement {
                    Arrangement::Single => field.write_column(heap, run, number, sink),
                    _ => run
                        .objects()
                        .for_each(|id| field.write_items(heap, id, number, sink)),
                }
            }
        }
    }
}

impl<R: Copy> FieldWriter<R> {
    #[inline(never)]
    fn write_column(
        &self,
        heap: &Heap,
        run: Run,
        number: impl Fn(ObjectId) -> usize + Copy,
        sink: &mut impl Sink<Relation = R>,
    ) {
        let row = |(id, value)| (number(id), datum(value, &self.values, heap, number));
        sink.set_rows(self.relation, run.column(self.index).map(row));
    }

    #[inline(never)]
    fn write_items(
        &self,
        heap: &Heap,
        owner: ObjectId,
        number: impl Fn(ObjectId) -> usize + Copy,
        sink: &mut impl Sink<Relation = R>,
    ) {
        let (items, owner) = (heap.items(owner, self.index), sink.object(number(owner)));
        if let Arrangement::Map { keys } = &self.arrangement {
            for [key, value] in items.as_chunks().0 {
                let key = sink.atom(datum(key, keys, heap, number));
                let value = sink.atom(datum(value, &self.values, heap, number));
                if let Some((key, value)) = key.zip(value) {
                    sink.insert(self.relation, &[owner, key, value]);
                }
            }
            return;
        }
        for (index, item) in items.iter().enumerate() {
            // An item is empty only beside a fault, such as a dangling pointer.
            let Some(atom) = sink.atom(datum(item, &self.values, heap, number)) else {
                continue;
            };
            if matches!(self.arrangement, Arrangement::Seq) {
                let index = sink.int(index as i128);
                sink.insert(self.relation, &[owner, index, atom]);
            } else {
                sink.insert(self.relation, &[owner, atom]);
            }
        }
    }
}

/// `values` has the number of each value, if the slot is for an enum without data. The common
/// cases are tested in turn, since one `match` would compile to a slower jump table.
#[inline(always)]
fn datum<'h>(
    value: &Value,
    values: &[usize],
    heap: &'h Heap,
    number: impl Fn(ObjectId) -> usize,
) -> Datum<'h> {
    if let Value::Object(object) = *value {
        return Datum::Object(number(object));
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
    fn insert_objects(&mut self, slot: Slot, numbers: impl Iterator<Item = usize>) {
        Machine::insert_objects(self, slot, numbers);
    }

    #[inline(always)]
    fn set_rows<'t>(&mut self, slot: Slot, rows: impl Iterator<Item = (usize, Datum<'t>)>) {
        Machine::set_rows(self, slot, rows);
    }

    #[inline(always)]
    fn insert(&mut self, slot: Slot, tuple: &[Atom]) {
        Machine::insert(self, slot, tuple);
    }
}
