//! a2j and j2a for one value on its own, with no call around it.

use crate::arena::Survey;
use crate::array::Array;
use crate::build::{Boxes, Built};
use crate::describe::Description;
use crate::memory::{Blocks, Nodes};
use crate::read::Pending;
use crate::{
    Builder, Describer, Fault, Heap, Passing, Readable, Reader, Relational, Schema, SetupError,
};
use std::marker::PhantomData;
use std::sync::Arc;

/// Converts between a `T` and a heap in which it is the root's only slot.
///
/// It needs no allocator wrapper, and so gives no origins and cannot tell that a pointer dangles.
pub struct Converter<T> {
    description: Arc<Description>,
    /// Which of the root's slots holds the value.
    slot: usize,
    nodes: Nodes,
    /// Always empty.
    freed: Blocks,
    built: Built,
    pending: Array<Pending>,
    survey: Survey,
    lowered: Heap,
    value: PhantomData<fn(T) -> T>,
}

impl<T: Readable> Converter<T> {
    /// The value is described as a parameter called `name`.
    pub fn new(name: &str) -> Result<Self, SetupError> {
        let description =
            Describer::call(|fields| fields.add_parameter::<T>(name, Passing::Shared))?;
        description.allows_building()?;
        Ok(Self::of(Arc::new(description), 0))
    }

    /// The same, to read values that the user's code made. Fails if that might be unsound.
    pub fn for_given(name: &str) -> Result<Self, SetupError> {
        let converter = Self::new(name)?;
        converter.description.allows_given_values()?;
        Ok(converter)
    }

    /// A converter for `T`, and one for a result that has the same schema, in which it is the second slot.
    pub fn with_result<R: Readable>(name: &str) -> Result<(Self, Converter<R>), SetupError> {
        let description = Arc::new(Describer::call(|fields| {
            fields.add_parameter::<T>(name, Passing::Shared);
            fields.add::<R>("result", None);
        })?);
        description.allows_building()?;
        Ok((
            Self::of(Arc::clone(&description), 0),
            Converter::of(description, 1),
        ))
    }

    fn of(description: Arc<Description>, slot: usize) -> Self {
        Converter {
            description,
            slot,
            nodes: Nodes::default(),
            freed: Blocks::default(),
            built: Built::default(),
            pending: Array::default(),
            survey: Survey::default(),
            lowered: Heap::default(),
            value: PhantomData,
        }
    }

    pub fn schema(&self) -> &Schema {
        &self.description.schema
    }

    /// Whether dropping the latest value that was built, or a result, may leave nodes that are nobody's
    /// to free.
    pub fn may_leave_orphans(&self) -> bool {
        self.description.has_raw || self.built.has_owning_cycle
    }

    /// Objects are numbered breadth-first. The depth of `value` does not matter.
    pub fn read(&mut self, value: &T, heap: &mut Heap) -> Result<(), Fault> {
        self.nodes.clear();
        let mut reader = Reader::new(
            &self.description,
            heap,
            &mut self.nodes,
            &self.freed,
            &mut self.pending,
        );
        reader.root_slots(self.slot).put(value);
        let mut fault = reader.finish().map(|fault| *fault);
        drop(reader);
        if self.description.has_arenas {
            fault = fault.or(self.survey.raise(&self.description.schema, heap));
        }
        fault.map_or(Ok(()), Err)
    }
}

impl<T: Relational> Converter<T> {
    /// `None` if the heap is [no value](crate::Outcome::NoValue) of the type.
    ///
    /// # Panics
    /// If the heap does not fit the schema.
    pub fn build(&mut self, heap: &Heap) -> Option<T> {
        let mut heap = heap;
        let schema = &self.description.schema;
        if self.description.has_arenas {
            self.lowered.copy_from(heap);
            self.survey.lower(schema, &mut self.lowered).then_some(())?;
            heap = &self.lowered;
        }
        self.built
            .prepare(heap, &mut self.nodes, Boxes::of(&self.description, false));
        self.built.pins.prepare(&self.description.pinned, heap);
        let value = Builder::run(schema, heap, &mut self.nodes, &mut self.built, |slots| {
            slots.take()
        });
        if self.built.is_malformed {
            std::mem::forget(value);
            return None;
        }
        self.built.release(&mut self.nodes);
        (!self.built.has_collision).then_some(value)
    }
}
