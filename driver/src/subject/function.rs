//! Running a function on one input: build, call, read, drop.

use smallscope_plan::Error;
use smallscope_plan::settings::Settings;
use smallscope_runtime::probe::run::Probed;
use smallscope_runtime::{
    Fault, Function, Heap, ObjectId, Outcome, Phase, Predicate, Runner, Value,
};

use super::forward::ForwardedFunction;
use super::{Incident, Variation};
use crate::supervise::spawn::Link;
use crate::supervise::{self, panics};

#[derive(Clone, Copy)]
pub(crate) struct FunctionUnderTest<'a> {
    pub function: &'a Function,
    /// The function again at the other `Element` types, if it is generic.
    pub elements: &'a [Function],
    preconditions: &'a [Predicate],
    /// If set, it is asked in place of the call, as a structure that it rejects may not be safe to drop.
    validity: Option<&'a Predicate>,
    pub(super) allows_leaks: bool,

    /// Off for an input that may be too corrupt for its `Drop`.
    pub drops_values: bool,
    /// Off if nothing reads the state after a call that passes.
    pub wants_state: bool,
}

pub(crate) enum Execution {
    Returned,
    /// It is no value of the types, or a Rust precondition rejects it.
    NotAnInput,
    /// By `assume!`.
    RuledOut,
    Failed(Box<Incident>),
}

/// One for each worker.
pub(crate) type Caller<'a> = Box<dyn Calling + 'a>;

pub(crate) trait Calling {
    fn limit_memory(&mut self, bytes: usize);

    /// Leaves the state after the call in `after`.
    fn execute(&mut self, before: &Heap, after: &mut Heap) -> Execution;

    /// What the latest run at this `Element` type did with probes.
    fn probed(&self, element: usize) -> Option<&Probed>;

    /// Runs an input again, which has met the preconditions.
    fn vary(&mut self, variation: Variation, before: &Heap, after: &mut Heap) -> Execution;
}

/// Makes the calls on this thread.
struct Direct<'a> {
    subject: FunctionUnderTest<'a>,
    /// One for each `Element` type, and so usually just one.
    runners: Vec<Runner>,
}

impl<'a> FunctionUnderTest<'a> {
    pub fn new(
        function: &'a Function,
        settings: &'a Settings,
        validity: Option<&'a Predicate>,
    ) -> Result<Self, Error> {
        (settings.rust_pres.iter()).try_for_each(|predicate| function.accepts(predicate))?;
        Ok(Self {
            function,
            elements: &[],
            preconditions: &settings.rust_pres,
            validity,
            allows_leaks: settings.allows_leaks,
            drops_values: true,
            wants_state: true,
        })
    }

    pub fn caller(self) -> Result<Caller<'a>, Error> {
        super::prepare_audit(self.allows_leaks)?;
        let functions = [self.function].into_iter().chain(self.elements);
        let direct = Direct {
            subject: self,
            runners: functions
                .map(|own| self.runner(own))
                .collect::<Result<_, _>>()?,
        };
        Ok(match Link::of_this_thread() {
            Some(link) => Box::new(ForwardedFunction::new(link, self)),
            None => Box::new(direct),
        })
    }

    fn runner(self, function: &Function) -> Result<Runner, Error> {
        let mut runner = Runner::new(function)?;
        runner.drop_values(self.drops_values);
        runner.want_state(self.wants_state);
        runner.report_leaks(!self.allows_leaks);
        match (supervise::phase_observer(), supervise::scratch_dir()) {
            (Some(observe), None) => runner.on_phase(observe),
            (Some(observe), Some(_)) => runner.on_phase(move |phase| {
                if phase == Phase::Build {
                    supervise::renew_scratch_dir();
                }
                observe(phase);
            }),
            (None, _) => {}
        }
        Ok(runner)
    }
}

impl Calling for Direct<'_> {
    fn limit_memory(&mut self, bytes: usize) {
        (self.runners.iter_mut()).for_each(|runner| runner.limit_memory(bytes));
    }

    fn execute(&mut self, before: &Heap, after: &mut Heap) -> Execution {
        Execution::of(panics::quietly(|| self.call(before, after)))
    }

    fn probed(&self, element: usize) -> Option<&Probed> {
        self.runners[element].probed()
    }

    fn vary(&mut self, variation: Variation, before: &Heap, after: &mut Heap) -> Execution {
        let runner = &mut self.runners[variation.element];
        runner.inject(variation.injection);
        let outcome = panics::quietly(|| runner.run(before, after));
        runner.inject(None);
        Execution::of(returned(outcome))
    }
}

impl Direct<'_> {
    #[inline]
    fn call(&mut self, before: &Heap, after: &mut Heap) -> Result<Execution, Fault> {
        for precondition in self.subject.preconditions {
            if self.ask(precondition, before, after)? != Some(true) {
                return Ok(Execution::NotAnInput);
            }
        }
        if let Some(validity) = self.subject.validity {
            let Some(answer) = self.ask(validity, before, after)? else {
                return Ok(Execution::NotAnInput);
            };
            let schema = self.subject.function.schema();
            after.reset(schema);
            if let Some(result) = schema.result() {
                after.set(ObjectId::ROOT, result, Value::Int(answer.into()));
            }
            return Ok(Execution::Returned);
        }
        returned(self.runners[0].run(before, after))
    }

    /// A fault here must not show an earlier input's state after.
    fn ask(
        &mut self,
        predicate: &Predicate,
        before: &Heap,
        after: &mut Heap,
    ) -> Result<Option<bool>, Fault> {
        (self.runners[0].holds(predicate, before))
            .inspect_err(|_| after.reset(self.subject.function.schema()))
    }
}

impl Execution {
    #[inline]
    fn of(result: Result<Self, Fault>) -> Self {
        match result {
            Ok(execution) => execution,
            Err(fault) if fault.is_assumption() => Execution::RuledOut,
            Err(fault) => Execution::Failed(Box::new(Incident::new(fault))),
        }
    }
}

#[inline]
fn returned(outcome: Outcome) -> Result<Execution, Fault> {
    match outcome {
        Outcome::Returned => Ok(Execution::Returned),
        Outcome::NoValue => Ok(Execution::NotAnInput),
        Outcome::Failed(fault) => Err(fault),
    }
}
