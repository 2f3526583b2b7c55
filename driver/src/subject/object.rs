//! Making an object, and giving it one call after another.

use std::sync::Arc;

use smallscope_runtime::{
    Converter, Heap, Phase, Readable, Relational, Schema, SetupError, caught,
};

use super::Incident;
use crate::supervise::{panics, renew_scratch_dir};

/// Gives the schema of a call with its result, and a means to make such calls.
pub(crate) type ObjectUnderTest =
    Arc<dyn Fn() -> Result<(Schema, Box<dyn Object>), SetupError> + Send + Sync>;

/// `enter` is told of each phase as it begins.
pub(crate) trait Object {
    /// Makes a new object.
    fn start(&mut self, enter: &dyn Fn(Phase)) -> Result<(), Incident>;

    /// False if nothing was called, as there is no object or `call` is no value of its type.
    fn call(
        &mut self,
        call: &Heap,
        result: &mut Heap,
        enter: &dyn Fn(Phase),
    ) -> Result<bool, Incident>;

    /// Drops the object, if there is one.
    fn end(&mut self, enter: &dyn Fn(Phase)) -> Result<(), Incident>;
}

struct Typed<T, Start, Step, Call, Output> {
    functions: Arc<(Start, Step)>,
    object: Option<T>,
    calls: Converter<Call>,
    results: Converter<Output>,
}

pub(crate) fn object_under_test<T: 'static, Call: Relational, Output: Readable>(
    start: impl Fn() -> T + Send + Sync + 'static,
    step: impl Fn(&mut T, Call) -> Output + Send + Sync + 'static,
) -> ObjectUnderTest {
    let functions = Arc::new((start, step));
    Arc::new(move || {
        let (calls, results) = Converter::<Call>::with_result::<Output>("call")?;
        let schema = calls.schema().clone();
        let object = Typed {
            functions: Arc::clone(&functions),
            object: None,
            calls,
            results,
        };
        Ok((schema, Box::new(object) as Box<dyn Object>))
    })
}

fn in_phase<T>(
    phase: Phase,
    enter: &dyn Fn(Phase),
    work: impl FnOnce() -> T,
) -> Result<T, Incident> {
    enter(phase);
    panics::quietly(|| caught(phase, work)).map_err(Incident::new)
}

impl<T, Start, Step, Call, Output> Object for Typed<T, Start, Step, Call, Output>
where
    Start: Fn() -> T,
    Step: Fn(&mut T, Call) -> Output,
    Call: Relational,
    Output: Readable,
{
    fn start(&mut self, enter: &dyn Fn(Phase)) -> Result<(), Incident> {
        renew_scratch_dir();
        self.object = Some(in_phase(Phase::Build, enter, || self.functions.0())?);
        Ok(())
    }

    fn call(
        &mut self,
        call: &Heap,
        result: &mut Heap,
        enter: &dyn Fn(Phase),
    ) -> Result<bool, Incident> {
        let Some(object) = &mut self.object else {
            return Ok(false);
        };
        let Some(call) = in_phase(Phase::Build, enter, || self.calls.build(call))? else {
            return Ok(false);
        };
        let output = in_phase(Phase::Call, enter, || self.functions.1(object, call))?;
        // The output is dropped in this phase too.
        let results = &mut self.results;
        let read = in_phase(Phase::Read, enter, move || results.read(&output, result))?;
        read.map(|()| true).map_err(Incident::new)
    }

    fn end(&mut self, enter: &dyn Fn(Phase)) -> Result<(), Incident> {
        in_phase(Phase::Drop, enter, || drop(self.object.take()))
    }
}
