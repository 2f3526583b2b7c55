//! j2a around a call that the user's own code makes, on values that smallscope did not build.

use crate::arena::Survey;
use crate::array::Array;
use crate::describe::Description;
use crate::function::{describe_call, require_allocator};
use crate::memory::{
    Blocks, Ledger, NodeId, Nodes, settle_within, tracked, tracked_within, untracked,
};
use crate::session::caught;
use crate::{
    Arguments, Fault, Heap, ObjectId, Passing, Phase, Readable, Reader, Schema, SetupError, passed,
};
use std::any::TypeId;
use std::marker::PhantomData;

/// Reads the calls of one signature. Its schema is that of a [`Function`](crate::Function) with
/// the same signature, but for the recipes.
pub struct Watch {
    description: Description,
    types: (Vec<(TypeId, Passing)>, TypeId),
    allocator: Result<(), SetupError>,
}

/// Arguments that have been read, and are yet to be passed.
pub struct Sighting<'w, M, A: Arguments<M>, R> {
    pub before: Heap,
    /// What could not be read of `before`.
    pub fault: Option<Fault>,
    watch: &'w Watch,
    held: A::Held,
    /// The objects of `before` that have an identity.
    nodes: Nodes,
    ledger: Ledger,
    types: PhantomData<fn(M) -> R>,
}

/// A call that was watched.
pub struct Watched<R> {
    pub before: Heap,
    /// Empty after a panic.
    pub after: Heap,
    pub result: Result<R, Fault>,
}

impl Watch {
    /// `names` are the parameters', and `R` is the result's type.
    pub fn new<M, A: Arguments<M>, R: Readable>(names: &[&str]) -> Result<Self, SetupError> {
        let types = (A::types(), TypeId::of::<R>());
        let description = describe_call::<R>(names, types.0.len(), A::describe)?;
        description.allows_given_values()?;
        Ok(Watch {
            allocator: require_allocator(&description.schema),
            description,
            types,
        })
    }

    pub fn schema(&self) -> &Schema {
        &self.description.schema
    }

    pub fn is_for<M, A: Arguments<M>, R: Readable>(&self) -> bool {
        self.types == (A::types(), TypeId::of::<R>())
    }

    /// Without the allocator's wrapper, [`Sighting::call`] may take a new object for an old one.
    pub fn can_follow_objects(&self) -> Result<(), SetupError> {
        self.allocator.clone()
    }

    /// Objects are numbered breadth-first. Their depth does not matter.
    ///
    /// # Panics
    /// Unless it [is for](Self::is_for) these types.
    pub fn read<M, A: Arguments<M>, R: Readable>(&self, arguments: A) -> Sighting<'_, M, A, R> {
        assert!(self.is_for::<M, A, R>(), "a watch reads one signature");
        let (held, description) = (arguments.hold(), &self.description);
        let (mut before, mut nodes) = (Heap::default(), Nodes::default());
        let mut ledger = Ledger::new();
        let (freed, mut pending) = (Blocks::default(), Array::default());
        let mut reader = Reader::new(description, &mut before, &mut nodes, &freed, &mut pending);
        A::read(&held, &mut reader.root_slots(0));
        let mut fault = reader.finish().map(|fault| *fault);
        ledger.note_inputs(reader.nodes());
        // The nodes of a model go with the reader, and no new object may take their addresses.
        tracked(&mut ledger, || drop(reader));
        nodes.turn_over();
        if description.has_arenas {
            fault = fault.or(Survey::default().raise(&description.schema, &mut before));
        }
        Sighting {
            before,
            fault,
            watch: self,
            held,
            nodes,
            ledger,
            types: PhantomData,
        }
    }
}

impl<M, A: Arguments<M>, R: Readable> Sighting<'_, M, A, R> {
    /// What the call frees is held back until the state after it has been read.
    pub fn call(mut self, function: impl for<'x> FnOnce(A::Lent<'x>) -> R) -> Watched<R> {
        let call = || caught(Phase::Call, || function(A::lend(&mut self.held)));
        let returned = tracked_within(&mut self.ledger, call);
        let mut after = untracked(|| Heap::new(self.watch.schema()));
        let read = (returned.as_ref().ok())
            .and_then(|result| untracked(|| self.read_after(result, &mut after)));
        let misuse = settle_within(&mut self.ledger).map(|misuse| misuse.fault(&self.nodes));
        let result = returned.and_then(|result| match read.or(misuse) {
            None => Ok(result),
            Some(fault) => {
                // It may hold the pointer that is at fault.
                std::mem::forget(result);
                Err(fault)
            }
        });
        Watched {
            before: self.before,
            after,
            result,
        }
    }

    fn read_after(&mut self, result: &R, after: &mut Heap) -> Option<Fault> {
        let description = &self.watch.description;
        let schema = &description.schema;
        let mut by_object: Vec<Option<NodeId>> = vec![None; self.before.object_count()];
        for (id, object) in self.nodes.inputs() {
            by_object[object.index()] = Some(id);
        }
        let (freed, mut pending) = (self.ledger.freed(), Array::default());
        let mut reader = Reader::new(description, after, &mut self.nodes, freed, &mut pending);
        (reader.root_slots(schema.parameters.len())).put(result);
        A::read(&self.held, &mut reader.root_slots(0));
        let mut fault = reader.finish().map(|fault| *fault);
        if description.has_raw {
            let node = |object: ObjectId| by_object[object.index()];
            passed::read(schema, &self.before, &node, &mut reader);
        }
        drop(reader);
        if description.has_arenas {
            let mut survey = Survey::default();
            fault = fault.or(survey.raise(schema, after));
            survey.match_positions(&self.before, after);
        }
        fault
    }
}
