//! Arena indices: objects in a heap, and plain integers in Rust.
//!
//! An index refers into the nearest arena of its type: the first that the closest enclosing
//! object holds, directly or not. Each argument, and the result, encloses what it leads to.

use crate::{
    Container, Fault, Form, Heap, Hold, ObjectId, Place, Schema, SetupError, SigId, Target, Value,
};

/// Marks the sequences that indices refer into, and says whether there are any.
pub(crate) fn mark(schema: &mut Schema) -> Result<bool, SetupError> {
    let indices = schema
        .shapes()
        .filter(|shape| matches!(shape.hold, Hold::Index { .. }));
    let items: Vec<Target> = indices.map(|shape| shape.target).collect();
    for field in schema.sigs.iter_mut().flat_map(|sig| &mut sig.fields) {
        let shape = &mut field.shape;
        let is_owning_seq = matches!(shape.form, Form::Seq { .. })
            && shape.hold == Hold::Inline
            && shape.container != Container::Ring;
        if is_owning_seq && shape.sig().is_some() && items.contains(&shape.target) {
            shape.hold = Hold::Arena;
        }
    }
    let has_arena = |item| {
        schema
            .shapes()
            .any(|s| s.hold == Hold::Arena && s.target == item)
    };
    match items.iter().find(|&&item| !has_arena(item)) {
        None => Ok(!items.is_empty()),
        Some(Target::Sig(item)) => Err(SetupError(format!(
            "an index refers to a `{}`, but the parameters hold no `Vec` or array of them",
            schema.sig(*item).rust_name
        ))),
        Some(_) => Err(SetupError(
            "an index must refer to a struct, a tuple or an enum with data".into(),
        )),
    }
}

/// The heap with the integer that Rust has for each index. `None` if it is no value of the types.
pub fn with_positions(schema: &Schema, heap: &Heap) -> Option<Heap> {
    let mut lowered = heap.clone();
    let is_value = Survey::default().lower(schema, &mut lowered);
    is_value.then_some(lowered)
}

/// A column of indices.
#[derive(Clone, Copy)]
struct Column {
    place: Place,
    item: SigId,
    none: Option<i128>,
    base: i128,
    is_non_zero: bool,
    is_collection: bool,
    /// Its items are every `step`th of the field's, from `first` on.
    first: usize,
    step: usize,
}

/// Where one heap's arenas and indices are.
#[derive(Default)]
pub(crate) struct Survey {
    /// By object: the field through which it was first reached.
    parents: Vec<Option<Place>>,
    /// By object: its position in that field.
    positions: Vec<usize>,
    /// By object and then by signature of the items: the first arena that the object encloses.
    enclosed: Vec<Option<Place>>,
    sig_count: usize,
    queue: Vec<ObjectId>,
    arenas: Vec<(Place, SigId)>,
    columns: Vec<Column>,
    /// The field of the root that holds the result.
    result: Option<usize>,
}

impl Survey {
    fn take(&mut self, schema: &Schema, heap: &Heap) {
        self.result = schema.result();
        self.parents.clear();
        self.parents.resize(heap.object_count(), None);
        self.positions.resize(heap.object_count(), 0);
        self.arenas.clear();
        self.columns.clear();
        self.queue.clear();
        self.queue.push(ObjectId::ROOT);
        let mut next = 0;
        while let Some(&object) = self.queue.get(next) {
            next += 1;
            for field in 0..heap.slots(object).len() {
                self.visit(schema, heap, Place { object, field });
            }
        }
        self.sig_count = schema.sigs.len();
        self.enclosed.clear();
        self.enclosed
            .resize(heap.object_count() * self.sig_count, None);
        for &(arena, item) in &self.arenas {
            let mut outer = Some(arena);
            while let Some(Place { object, .. }) = outer
                && let first @ None =
                    &mut self.enclosed[object.index() * self.sig_count + item.index()]
            {
                *first = Some(arena);
                outer = self.parents[object.index()];
            }
        }
    }

    fn visit(&mut self, schema: &Schema, heap: &Heap, place: Place) {
        let field = &schema.sig(heap.sig(place.object)).fields[place.field].shape;
        let step = 1 + usize::from(field.key().is_some());
        for (first, shape) in field.key().into_iter().chain([field]).enumerate() {
            let Some(item) = shape.sig() else { continue };
            if let Hold::Index {
                none,
                base,
                is_non_zero,
            } = shape.hold
            {
                let is_collection = field.form.is_collection();
                self.columns.push(Column {
                    place,
                    item,
                    none,
                    base: base.into(),
                    is_non_zero,
                    is_collection,
                    first,
                    step,
                });
                continue;
            }
            if shape.hold == Hold::Arena {
                self.arenas.push((place, item));
            }
            for (position, value) in heap
                .items(place.object, place.field)
                .iter()
                .enumerate()
                .skip(first)
                .step_by(step)
            {
                if let Value::Object(child) = *value
                    && self.parents[child.index()].is_none()
                {
                    self.parents[child.index()] = Some(place);
                    self.positions[child.index()] = position;
                    self.queue.push(child);
                }
            }
        }
    }

    fn enclosing(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(object), |inner| {
            Some(self.parents[inner.index()]?.object)
        })
    }

    /// The field of the root through which `place` was first reached.
    fn argument(&self, place: Place) -> usize {
        let outward =
            std::iter::successors(Some(place), |inner| self.parents[inner.object.index()]);
        outward.last().unwrap_or(place).field
    }

    fn arena(&self, column: &Column) -> Option<Place> {
        let of_its_type = self.arenas.iter().filter(|(_, item)| *item == column.item);
        let arenas = of_its_type.map(|&(arena, _)| arena);
        let within =
            |outer: ObjectId| self.enclosed[outer.index() * self.sig_count + column.item.index()];
        let in_the_call = || {
            let own = self.argument(column.place);
            arenas.min_by_key(|&arena| {
                let argument = self.argument(arena);
                (argument != own, Some(argument) == self.result)
            })
        };
        let enclosing = self.enclosing(column.place.object);
        let mut inner = enclosing.take_while(|&object| object != ObjectId::ROOT);
        inner.find_map(within).or_else(in_the_call)
    }

    /// Replaces every index by `convert(arena, column, index)`. Returns a place where that failed.
    fn convert(
        &self,
        heap: &mut Heap,
        convert: impl Fn(&[Value], &Column, Value) -> Option<Value>,
    ) -> Option<Place> {
        let mut failure = None;
        for column in &self.columns {
            let Place { object, field } = column.place;
            let arena = self.arena(column);
            let mut converted = |heap: &Heap, value| {
                let items = arena.map_or(&[][..], |arena| heap.items(arena.object, arena.field));
                convert(items, column, value).unwrap_or_else(|| {
                    failure.get_or_insert(column.place);
                    Value::None
                })
            };
            if !column.is_collection {
                let value = converted(heap, heap.get(object, field));
                heap.set(object, field, value);
                continue;
            }
            for position in (column.first..heap.items(object, field).len())
                .step_by(column.step)
                .rev()
            {
                let value = converted(heap, heap.items(object, field)[position]);
                let items = heap.items_mut(object, field);
                items[position] = value;
                if value == Value::None {
                    items.drain(position - column.first..position - column.first + column.step);
                }
            }
        }
        failure
    }

    /// Turns objects into positions. False if one lies outside the arena that its index refers into,
    /// or at a position that its index cannot name.
    pub fn lower(&mut self, schema: &Schema, heap: &mut Heap) -> bool {
        self.take(schema, heap);
        let failure = self.convert(heap, |arena, column, value| match value {
            Value::None => Some(column.none.map_or(Value::None, Value::Int)),
            Value::Object(item) => {
                let position = self.positions[item.index()];
                let is_there = arena.get(position) == Some(&value);
                let index = position as i128 + column.base;
                let can_name = Some(index) != column.none && !(column.is_non_zero && index == 0);
                (is_there && can_name).then_some(Value::Int(index))
            }
            _ => None,
        });
        failure.is_none()
    }

    /// Turns positions into objects.
    pub fn raise(&mut self, schema: &Schema, heap: &mut Heap) -> Option<Fault> {
        self.take(schema, heap);
        let failure = self.convert(heap, |arena, column, value| match value {
            Value::Int(index) if Some(index) != column.none => arena
                .get(usize::try_from(index.checked_sub(column.base)?).ok()?)
                .copied(),
            _ => Some(Value::None),
        });
        failure.map(Fault::Dangling)
    }

    /// Gives each item of the raised heap's arenas the identity of the one that had its position.
    pub fn match_positions(&self, before: &Heap, after: &mut Heap) {
        for &(Place { object, field }, _) in &self.arenas {
            let Some(owner) = self.counterpart(before, after, object) else {
                continue;
            };
            for (position, &old) in before.items(owner, field).iter().enumerate() {
                let new = after.items(object, field).get(position);
                if let (Value::Object(old), Some(&Value::Object(new))) = (old, new) {
                    after.set_origin(new, Some(old));
                }
            }
        }
    }

    /// The object of the state before that `object` is, or whose place it has.
    fn counterpart(&self, before: &Heap, after: &Heap, object: ObjectId) -> Option<ObjectId> {
        let Some(parent) = self.parents[object.index()] else {
            return Some(ObjectId::ROOT);
        };
        let in_its_place = || {
            let owner = self.counterpart(before, after, parent.object)?;
            let position = self.positions[object.index()];
            match *before.items(owner, parent.field).get(position)? {
                Value::Object(old) => Some(old),
                _ => None,
            }
        };
        let old = after.origin(object).or_else(in_its_place)?;
        (before.sig(old) == after.sig(object)).then_some(old)
    }
}
