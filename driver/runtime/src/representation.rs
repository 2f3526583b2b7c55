//! Other ways in which Rust may hold the same input, such as a `Vec` with spare capacity.

use crate::{
    Container, Describer, Heap, Kind, ObjectId, Passing, Readable, Reader, Schema, Shape, SigId,
    Value,
};
use std::collections::VecDeque;

/// How an input's values are laid out. Code can tell these apart, though the contents are equal.
///
/// The scope stage builds each input in the usual way. The later stages also try each other way that
/// makes a difference, one at a time. A counterexample, its saved input and its emitted test keep theirs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Representation {
    /// Each collection is full and contiguous, each `Cow` is owned, and no two parameters are one.
    #[default]
    Usual,
    /// Each `Vec`, `VecDeque`, `BinaryHeap` and `String` has room for three more items.
    SpareCapacity,
    /// Each `VecDeque` wraps around the end of its buffer, halfway through its items.
    Wrapped,
    /// Each `Cow` of a string, or of a slice of plain values, is borrowed.
    Borrowed,
    /// Two `&` parameters refer to one value. They are counted from 0, leaving out those that
    /// hold nothing, such as `()`.
    Aliased(usize, usize),
}

impl Representation {
    /// How many more items there is room for.
    #[doc(hidden)]
    pub const SPARE: usize = 3;

    /// For `Check::assert_on`: a tuple of arguments, to be built in this way. The second of two
    /// aliased ones is written `()`.
    pub fn of<T: Readable>(self, arguments: T) -> impl Readable {
        Represented(arguments, self)
    }

    fn suits(self, container: Container, length: usize) -> bool {
        match (self, container) {
            (Self::SpareCapacity, Container::Vec | Container::Deque | Container::Heap) => true,
            (Self::Wrapped, Container::Deque) => length > 1,
            (Self::Borrowed, Container::Cow) => true,
            _ => false,
        }
    }
}

struct Represented<T>(T, Representation);

impl<T: Readable> Readable for Represented<T> {
    const KIND: Kind = T::KIND;

    fn describe(describer: &mut Describer) -> Shape {
        T::describe(describer)
    }

    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
        reader.set_representation(self.1);
        self.0.read(shape, reader)
    }
}

/// Keeps the order of the items, and moves the first half to the end of the buffer.
pub(crate) fn wrap<T>(items: &mut VecDeque<T>) {
    let half = items.len() / 2;
    items.make_contiguous().rotate_left(half);
    items.rotate_right(half);
}

impl Schema {
    /// Whether these parameters are `&` references of one type, the earlier one first.
    pub fn can_alias(&self, first: usize, second: usize) -> bool {
        let shared = |field| {
            let argument = &self.recipes.arguments[self.argument_of(field)?];
            (argument.passing == Passing::Shared).then_some(argument.owner)
        };
        first < second && shared(first).is_some() && shared(first) == shared(second)
    }

    /// Whether some input may have a representation other than the usual one.
    pub fn has_representations(&self) -> bool {
        let others = [
            Representation::SpareCapacity,
            Representation::Wrapped,
            Representation::Borrowed,
        ];
        let can_differ = |shape: &crate::Shape| {
            (others.iter())
                .any(|other| other.suits(shape.container, usize::MAX) || other.suits(shape.text, 0))
        };
        let has_twin = |second| (0..second).any(|first| self.can_alias(first, second));
        self.shapes().any(can_differ) || (0..self.parameters.len()).any(has_twin)
    }

    /// The position among all arguments of the one that has this field of the call.
    pub fn argument_of(&self, field: usize) -> Option<usize> {
        let parameters = &self.sig(SigId::CALL).fields[..self.parameters.len()];
        let name = &parameters.get(field)?.rust_name;
        (self.recipes.arguments.iter()).position(|argument| argument.name == *name)
    }
}

impl Heap {
    /// The representations in which this input would differ from the usual one. Two parameters are
    /// aliased only where they are equal, so that no aliased input comes up twice.
    pub fn other_representations(&self, schema: &Schema) -> Vec<Representation> {
        let differs = |representation: Representation, object: ObjectId| {
            let mut fields = schema.sig(self.sig(object)).fields.iter().enumerate();
            fields.any(|(index, field)| {
                let length = self.items(object, index).len();
                let mut columns = field.shape.key().into_iter().chain([&field.shape]);
                let is_parameter = object != ObjectId::ROOT || index < schema.parameters.len();
                is_parameter && representation.suits(field.shape.container, length)
                    || length > 0 && columns.any(|shape| representation.suits(shape.text, 0))
            })
        };
        let mut found = vec![
            Representation::SpareCapacity,
            Representation::Wrapped,
            Representation::Borrowed,
        ];
        found.retain(|&own| self.objects().any(|object| differs(own, object)));
        let alone = |field| self.with_arguments(schema, &[field]);
        for second in 0..schema.parameters.len() {
            let is_twin =
                |&first: &usize| schema.can_alias(first, second) && alone(first) == alone(second);
            let twins = (0..second).filter(is_twin);
            found.extend(twins.map(|first| Representation::Aliased(first, second)));
        }
        found
    }

    /// This input in a representation. The second of two aliased parameters takes the very objects
    /// of the first, and its own are left out.
    #[must_use]
    pub fn represented(&self, schema: &Schema, representation: Representation) -> Heap {
        let mut heap = match representation {
            Representation::Aliased(first, second) => {
                let source = |field| if field == second { first } else { field };
                let sources = Vec::from_iter((0..schema.parameters.len()).map(source));
                self.with_arguments(schema, &sources)
            }
            _ => self.clone(),
        };
        heap.set_representation(representation);
        heap
    }

    /// Gives the call's field `second` what `first` holds.
    pub fn repeat_argument(&mut self, first: usize, second: usize) {
        match self.get(ObjectId::ROOT, first) {
            Value::List(list) => *self.items_mut(ObjectId::ROOT, second) = self.list(list).to_vec(),
            single => self.set(ObjectId::ROOT, second, single),
        }
    }

    /// A heap whose first arguments are these of this one's, numbered breadth-first.
    fn with_arguments(&self, schema: &Schema, sources: &[usize]) -> Heap {
        let mut copy = Heap::new(schema);
        let mut copies = vec![None; self.object_count()];
        let mut slots = VecDeque::from_iter(
            (sources.iter().enumerate())
                .map(|(field, &source)| (ObjectId::ROOT, field, self.get(ObjectId::ROOT, source))),
        );
        while let Some((owner, field, value)) = slots.pop_front() {
            let mut item = |&value: &Value| match value {
                Value::Text(text) => copy.add_text(self.text(text)),
                Value::Object(old) => {
                    Value::Object(*copies[old.index()].get_or_insert_with(|| {
                        let new = copy.add(schema, self.sig(old));
                        let own = self.slots(old).iter().enumerate();
                        slots.extend(own.map(|(field, &value)| (new, field, value)));
                        new
                    }))
                }
                plain => plain,
            };
            if let Value::List(list) = value {
                let items = self.list(list).iter().map(item).collect();
                *copy.items_mut(owner, field) = items;
            } else {
                let value = item(&value);
                copy.set(owner, field, value);
            }
        }
        copy
    }
}
