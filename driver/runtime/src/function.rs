//! Functions with their types erased, so that the code that checks them need not be generic.

pub(crate) mod remote;

use crate::describe::Description;
use crate::memory::{LeakCheck, Leftovers, Repeat};
use crate::probe::run::{self as probes, Injection, Probed};
use crate::session::Session;
use crate::subject::Parameters;
use crate::{
    Condition, Cookbook, Describer, Fault, Fields, Heap, Hold, Outcome, Phase, Readable, Schema,
    SetupError, Subject, memory,
};
use std::any::TypeId;
use std::sync::Arc;

/// Calls the function if there is a heap for the state after; else only builds and drops.
type Run = dyn Fn(&mut Session, &Heap, Option<&mut Heap>) -> Outcome + Send + Sync;
type Judge = dyn Fn(&mut Session, &Heap) -> Result<Option<bool>, Fault> + Send + Sync;

/// A function to check.
#[derive(Clone)]
pub struct Function {
    description: Arc<Description>,
    values: Vec<(TypeId, &'static str)>,
    run: Arc<Run>,
}

impl Function {
    /// `names` are the parameters'.
    pub fn new<M, F: Subject<M>>(names: &[&str], function: F) -> Result<Self, SetupError> {
        let values = F::Arguments::values();
        let mut description =
            describe_call::<F::Result>(names, values.len(), F::Arguments::describe)?;
        description.allows_building()?;
        let mut book = Cookbook::default();
        book.recipes.function = std::any::type_name::<F>().to_owned();
        F::Arguments::recipes(names, &mut book);
        description.schema.recipes = book.recipes;
        Ok(Function {
            description: Arc::new(description),
            values,
            run: Arc::new(move |session, before, after| session.run(&function, before, after)),
        })
    }

    /// Another instance of the same generic function, which takes the same heaps.
    pub fn instance<M, F: Subject<M>>(&self, function: F) -> Result<Self, SetupError> {
        let arguments = self.schema().recipes.arguments.iter();
        let instance = Self::new(&Vec::from_iter(arguments.map(|own| &*own.name)), function)?;
        match self.schema().has_the_heaps_of(instance.schema()) {
            true => Ok(instance),
            false => Err(SetupError(format!(
                "`{}` does not take the inputs of `{}`; where a type holds items, write the `Element` parameter for all of them or for none",
                instance.schema().recipes.function,
                self.schema().recipes.function,
            ))),
        }
    }

    pub fn schema(&self) -> &Schema {
        &self.description.schema
    }

    /// Checks that the predicate's parameters are the first of this function's.
    pub fn accepts(&self, predicate: &Predicate) -> Result<(), SetupError> {
        if self.values.starts_with(&predicate.values) {
            return Ok(());
        }
        let list = |values: &[(TypeId, &str)]| {
            values
                .iter()
                .map(|(_, name)| *name)
                .collect::<Vec<_>>()
                .join(", ")
        };
        Err(SetupError(format!(
            "the precondition takes ({}), but the function's parameters begin otherwise: ({})",
            list(&predicate.values),
            list(&self.values)
        )))
    }
}

/// A call with `count` parameters, which `describe` adds, and a result of type `R`.
pub(crate) fn describe_call<R: Readable>(
    names: &[&str],
    count: usize,
    describe: fn(&[&str], &mut Fields<'_>),
) -> Result<Description, SetupError> {
    check_names(names, count)?;
    let description = Describer::call(|fields| {
        describe(names, fields);
        fields.add::<R>("result", None);
    })?;
    if description.schema.result().is_some() && names.contains(&"result") {
        let message = "a parameter is named `result`, which is the name of the return value";
        return Err(SetupError(message.into()));
    }
    Ok(description)
}

/// Fails if the objects have identity and the allocator's wrapper is not installed.
pub(crate) fn require_allocator(schema: &Schema) -> Result<(), SetupError> {
    let has_identity = |hold| matches!(hold, Hold::Box | Hold::Rc | Hold::Weak | Hold::Raw);
    if !memory::is_installed() && schema.shapes().any(|shape| has_identity(shape.hold)) {
        return Err(SetupError(format!(
            "smallscope cannot follow objects across a call without its allocator: {INSTALL}"
        )));
    }
    Ok(())
}

/// Fails if the allocator's wrapper is not installed, as every leak would then go unseen.
pub fn require_allocator_for_leaks() -> Result<(), SetupError> {
    match memory::is_installed() {
        true => Ok(()),
        false => Err(SetupError(format!(
            "smallscope cannot find leaks without its allocator: set `allow_leaks`, {INSTALL}"
        ))),
    }
}

const INSTALL: &str = "turn its `allocator` feature on, or declare `#[global_allocator] static \
    ALLOCATOR: smallscope::Allocator = smallscope::Allocator::new(std::alloc::System);`, with any \
    allocator of your own in place of `System`";

fn check_names(names: &[&str], count: usize) -> Result<(), SetupError> {
    if names.len() != count {
        let message = format!("the function has {count} parameters, but the names are {names:?}");
        return Err(SetupError(message));
    }
    match (1..count).find(|&index| names[..index].contains(&names[index])) {
        Some(index) => Err(SetupError(format!(
            "two parameters are named `{}`",
            names[index]
        ))),
        None => Ok(()),
    }
}

/// A precondition written in Rust.
#[derive(Clone)]
pub struct Predicate {
    values: Vec<(TypeId, &'static str)>,
    judge: Arc<Judge>,
}

impl Predicate {
    pub fn new<M, F: Condition<M>>(condition: F) -> Self {
        Predicate {
            values: F::Arguments::values(),
            judge: Arc::new(move |session, before| session.judge(&condition, before)),
        }
    }
}

/// Runs one function on input after input, on one thread, without allocating for itself.
///
/// It catches panics; silencing the panic hook is up to its user.
pub struct Runner {
    run: Arc<Run>,
    session: Box<Session>,
    leaks: LeakCheck,
}

/// An input whose run left blocks allocated.
struct Suspect<'a> {
    run: &'a Run,
    session: &'a mut Session,
    before: &'a Heap,
    after: Heap,
}

impl Repeat for Suspect<'_> {
    fn again(&mut self) -> Option<Leftovers> {
        let outcome = (self.run)(self.session, self.before, Some(&mut self.after));
        let leftovers = self.session.leftovers.take().unwrap_or_default();
        (outcome == Outcome::Returned).then_some(leftovers)
    }

    fn keep_alive(&mut self) {
        self.session.enter(Phase::Build);
        self.session.enter(Phase::Drop);
    }
}

impl Runner {
    /// Fails if the function's objects have identity and the allocator's wrapper is not installed.
    pub fn new(function: &Function) -> Result<Self, SetupError> {
        require_allocator(function.schema())?;
        Ok(Runner {
            run: Arc::clone(&function.run),
            session: Box::new(Session::new(Arc::clone(&function.description))),
            leaks: LeakCheck::default(),
        })
    }

    /// Builds the arguments, calls the function, reads the state after, and drops everything.
    /// If that leaves blocks allocated, it is repeated to tell whether they are a leak.
    #[inline]
    pub fn run(&mut self, before: &Heap, after: &mut Heap) -> Outcome {
        let outcome = (self.run)(&mut self.session, before, Some(after));
        match (&outcome, &self.session.leftovers) {
            (Outcome::Returned | Outcome::NoValue, None) => outcome,
            _ => {
                let outcome = self.confirm_undropped(outcome, before, after);
                let outcome = self.confirm_leak(outcome, before);
                self.add_state(outcome, before, after)
            }
        }
    }

    /// Runs a failing input again if its state after was skipped, since that may tell the cause.
    #[cold]
    fn add_state(&mut self, outcome: Outcome, before: &Heap, after: &mut Heap) -> Outcome {
        if !self.session.skips_state()
            || !matches!(&outcome, Outcome::Failed(fault) if fault.has_state_after())
        {
            return outcome;
        }
        self.session.wants_state = true;
        let again = (self.run)(&mut self.session, before, Some(after));
        (self.session.wants_state, self.session.leftovers) = (false, None);
        match again {
            Outcome::Failed(_) => again,
            _ => outcome,
        }
    }

    #[cold]
    fn confirm_undropped(&mut self, outcome: Outcome, before: &Heap, after: &mut Heap) -> Outcome {
        let Outcome::Failed(fault) = outcome else {
            return outcome;
        };
        let mut fault = Some(fault);
        probes::confirm_undropped(&mut fault, &mut || match (self.run)(
            &mut self.session,
            before,
            Some(after),
        ) {
            Outcome::Failed(fault) => Some(fault),
            _ => None,
        });
        fault.map_or(Outcome::Returned, Outcome::Failed)
    }

    #[cold]
    fn confirm_leak(&mut self, outcome: Outcome, before: &Heap) -> Outcome {
        if self.session.leftovers.take().is_none() || outcome != Outcome::Returned {
            return outcome;
        }
        let mut suspect = Suspect {
            run: &*self.run,
            session: &mut self.session,
            before,
            after: Heap::default(),
        };
        self.leaks
            .confirm(&mut suspect)
            .map_or(outcome, Outcome::Failed)
    }

    /// Which callback of a probe panics in the runs to come.
    pub fn inject(&mut self, injection: Option<Injection>) {
        self.session.injection = injection;
    }

    /// What the latest run did with probes, if anything.
    #[inline]
    pub fn probed(&self) -> Option<&Probed> {
        self.session.probed.as_ref()
    }

    /// Builds the arguments and drops them.
    #[inline]
    pub fn build_only(&mut self, before: &Heap) -> Outcome {
        (self.run)(&mut self.session, before, None)
    }

    /// Judges an input by a predicate that [`Function::accepts`]. `None` is [`Outcome::NoValue`].
    pub fn holds(&mut self, predicate: &Predicate, before: &Heap) -> Result<Option<bool>, Fault> {
        (predicate.judge)(&mut self.session, before)
    }

    /// Has `observe` told of each phase as it begins, so that a crash can be placed. Each run begins
    /// with [`Phase::Build`], and an input may take several.
    pub fn on_phase(&mut self, observe: impl FnMut(Phase) + 'static) {
        self.session.observer = Some(Box::new(observe));
    }

    /// Whether a leak is a fault, as it is by default.
    pub fn report_leaks(&mut self, report: bool) {
        self.session.reports_leaks = report;
    }

    /// Whether the state after a call that returns is wanted, as it is by default. If not, it may be
    /// left without a root.
    pub fn want_state(&mut self, want: bool) {
        self.session.wants_state = want;
    }

    /// Whether the values are dropped after a call, as they are by default. If not, they are leaked.
    pub fn drop_values(&mut self, drop: bool) {
        self.session.drops_values = drop;
    }

    /// Makes allocation fail, which aborts, once one run uses more than `bytes`. The default is 1 GiB.
    pub fn limit_memory(&mut self, bytes: usize) {
        self.session.ledger.limit = bytes;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_the_allocator_only_values_can_be_checked() {
        let objects = Function::new(&["pair"], |_: Box<(u8, u8)>| ()).unwrap();
        assert!(Runner::new(&objects).is_err_and(|error| error.0.contains("`allocator` feature")));
        let values = Function::new(&["items"], |_: &mut Vec<u8>| ()).unwrap();
        assert!(Runner::new(&values).is_ok());
    }
}
