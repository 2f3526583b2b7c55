//! The derive and the runtime together. This crate stands in for `smallscope`.

extern crate self as smallscope;

mod arenas;
mod attribute;
mod calls;
mod compile_errors;
mod large;
mod memory;
mod names;
mod random;
mod reading;
mod representations;
mod round_trip;

pub use attribute::Check;
pub use smallscope_runtime as __runtime;

use smallscope_runtime::{
    Allocator, Converter, Fault, Function, Heap, ObjectId, Outcome, Readable, Runner, Subject,
    Value,
};

#[global_allocator]
static ALLOCATOR: Allocator<memory::Counting> = Allocator::new(memory::Counting);

/// A function, with one input and the state after its latest run.
struct Trial {
    function: Function,
    runner: Runner,
    before: Heap,
    after: Heap,
}

impl Trial {
    /// The parameters are called `a`, `b` and so on.
    fn new<M>(arity: usize, function: impl Subject<M>) -> Self {
        let function = Function::new(&["a", "b", "c", "d"][..arity], function).unwrap();
        Trial {
            runner: Runner::new(&function).unwrap(),
            before: Heap::new(function.schema()),
            after: Heap::default(),
            function,
        }
    }

    /// Adds an object of the signature with this name to the input.
    fn add(&mut self, sig: &str, slots: &[Value]) -> Value {
        let schema = self.function.schema();
        let sig = schema
            .sig_ids()
            .find(|&id| schema.sig(id).name == sig)
            .expect(sig);
        let object = self.before.add(schema, sig);
        self.fill(object, slots);
        Value::Object(object)
    }

    fn fill(&mut self, object: ObjectId, slots: &[Value]) {
        for (field, &value) in slots.iter().enumerate() {
            self.before.set(object, field, value);
        }
    }

    fn run(&mut self, arguments: &[Value]) -> Outcome {
        self.fill(ObjectId::ROOT, arguments);
        self.runner.run(&self.before, &mut self.after)
    }

    fn fault(&mut self, arguments: &[Value]) -> Fault {
        match self.run(arguments) {
            Outcome::Failed(fault) => fault,
            other => panic!("{other:?}"),
        }
    }

    /// For each object after the call but the root, its number before.
    fn origins(&self) -> Vec<Option<u32>> {
        let origin = |object| self.after.origin(object).map(|origin| origin.0);
        self.after.objects().skip(1).map(origin).collect()
    }
}

fn object(number: u32) -> Value {
    Value::Object(ObjectId(number))
}

fn read<T: Readable>(value: &T) -> Result<Heap, Fault> {
    let mut heap = Heap::default();
    Converter::new("value")
        .unwrap()
        .read(value, &mut heap)
        .map(|()| heap)
}
