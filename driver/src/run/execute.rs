//! Running the function on one input. This is the only place that calls the user's code.

use smallscope_runtime::{
    Fault, Function, Heap, ObjectId, Outcome, Predicate, Runner, Schema, Value,
};

use super::early_exit::ExitGuard;
use super::{panics, supervise};
use crate::Error;
use smallscope_plan::settings::Settings;

/// The code under test, wherever it runs.
pub(crate) trait Subject: Sync {
    /// One for each thread.
    fn executor(&self) -> Result<Box<dyn Executor + '_>, Error>;
}

pub(crate) trait Executor {
    /// Tells the position in its cube of the next input.
    fn begin(&mut self, _position: u64) {}

    /// Leaves the state after the call in `after`.
    fn execute(&mut self, before: &Heap, after: &mut Heap) -> Execution;
}

pub(crate) enum Execution {
    Returned,
    /// It is no value of the types, or a Rust precondition rejects it.
    NotAnInput,
    Failed(Box<Mishap>),
}

/// A failure that is no formula's.
#[derive(Clone)]
pub(crate) struct Mishap {
    pub fault: Fault,
    /// `file:line:column` of a panic.
    pub site: Option<String>,
}

impl Mishap {
    fn of(fault: Fault) -> Execution {
        Execution::Failed(Box::new(Self::new(fault)))
    }

    pub fn new(fault: Fault) -> Self {
        let site = match &fault {
            Fault::Panic { message, .. } => panics::take_site(message),
            _ => None,
        };
        Self { fault, site }
    }

    pub fn kind(&self) -> &str {
        match &self.fault {
            Fault::Crash { kind, .. } => kind,
            Fault::Panic { .. } => "panic",
            Fault::Dangling(_) => "dangling",
            Fault::SharedBox(_) => "shared box",
            Fault::Unreadable { .. } => "unreadable",
            Fault::DoubleFree { .. } => "double free",
            Fault::Leak { .. } => "leak",
        }
    }

    /// The same for failures that belong together, so there are few.
    pub fn cause(&self) -> String {
        smallscope_report::Fault::cause_of(self.kind(), self.site.as_deref())
    }
}

/// A function in this process.
pub(crate) struct InProcess<'a> {
    function: &'a Function,
    preconditions: &'a [Predicate],
    /// If set, it is asked in place of the call, as a structure that it rejects may not be safe to drop.
    validity: Option<&'a Predicate>,
    memory_limit: usize,
    drops_values: bool,
    allows_leaks: bool,
}

impl<'a> InProcess<'a> {
    pub fn new(
        function: &'a Function,
        settings: &'a Settings,
        validity: Option<&'a Predicate>,
    ) -> Result<Self, Error> {
        settings
            .rust_pres
            .iter()
            .try_for_each(|predicate| function.accepts(predicate))?;
        panics::install_hook();
        Ok(Self {
            function,
            preconditions: &settings.rust_pres,
            validity,
            memory_limit: supervise::Supervision::default().memory_limit,
            drops_values: true,
            allows_leaks: settings.allows_leaks,
        })
    }

    /// For a child that runs one input, which may be too corrupt for its `Drop`.
    pub fn without_drop(mut self) -> Self {
        self.drops_values = false;
        self
    }

    pub fn limit_memory(mut self, bytes: usize) -> Self {
        self.memory_limit = bytes;
        self
    }
}

impl Subject for InProcess<'_> {
    fn executor(&self) -> Result<Box<dyn Executor + '_>, Error> {
        let mut runner = Runner::new(self.function)?;
        runner.limit_memory(self.memory_limit);
        runner.drop_values(self.drops_values);
        runner.report_leaks(!self.allows_leaks);
        let observer = supervise::phase_observer();
        let _exit_guard = observer.is_none().then(ExitGuard::new);
        if let Some(observe) = observer {
            runner.on_phase(observe);
        }
        Ok(Box::new(Caller {
            subject: self,
            runner,
            _exit_guard,
        }))
    }
}

struct Caller<'a> {
    subject: &'a InProcess<'a>,
    runner: Runner,
    /// None in a child, whose parent sees it exit.
    _exit_guard: Option<ExitGuard>,
}

impl Executor for Caller<'_> {
    fn execute(&mut self, before: &Heap, after: &mut Heap) -> Execution {
        panics::quietly(|| self.call(before, after)).unwrap_or_else(Mishap::of)
    }
}

impl Caller<'_> {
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
            answer_only(self.subject.function.schema(), answer, after);
            return Ok(Execution::Returned);
        }
        match self.runner.run(before, after) {
            Outcome::Returned => Ok(Execution::Returned),
            Outcome::NoValue => Ok(Execution::NotAnInput),
            Outcome::Failed(fault) => Err(fault),
        }
    }

    /// A fault here must not show an earlier input's state after.
    fn ask(
        &mut self,
        predicate: &Predicate,
        before: &Heap,
        after: &mut Heap,
    ) -> Result<Option<bool>, Fault> {
        self.runner
            .holds(predicate, before)
            .inspect_err(|_| after.reset(self.subject.function.schema()))
    }
}

fn answer_only(schema: &Schema, answer: bool, after: &mut Heap) {
    after.reset(schema);
    if let Some(result) = schema.result() {
        after.set(ObjectId::ROOT, result, Value::Int(answer.into()));
    }
}
