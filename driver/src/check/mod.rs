//! The builder of a check.

mod as_test;
mod injecting;
mod isolation;
mod overrides;
mod probes;
mod profile;
mod regressions;
mod remote;
mod sequences;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use smallscope_plan::settings::{Settings, SpecSource};
use smallscope_plan::{Error, Mode, input_settings};
use smallscope_report::Report;
use smallscope_runtime::{Condition, Function, Predicate, SetupError, Subject};
use smallscope_translate::Interrupt;

pub use self::isolation::scratch_dir;
pub use self::overrides::Overrides;
pub use self::profile::with_profile_advice;
pub use self::regressions::duration;
use crate::emit::Origin;
use crate::harness;
use crate::sequences::{self as calls, SequenceCheck, Sequencing};
use crate::session::{Confirm, Options, Progress, Session, Shard, Target};
use crate::stages::{FunctionCheck, Task};
use crate::subject::{FunctionUnderTest, ObjectUnderTest, forward};
use crate::supervise::Exchange;

/// Runs a function on every input within a scope, then on edge cases and random samples beyond it,
/// and judges each outcome.
///
/// [`#[smallscope::test]`](crate::test) expands to this builder.
///
/// ```
/// use smallscope::Check;
///
/// let spec = "pred grows[items: seq Int] { #items' > #items }";
/// let report = Check::new("push", &["items", "item"], |items: &mut Vec<u8>, item: u8| items.push(item))
///     .spec_text("push.als", spec)
///     .post("grows")
///     .scope(2)
///     .run()?;
/// assert!(report.is_pass());
/// assert_eq!(report.inputs(), 14);
/// # Ok::<(), smallscope::Error>(())
/// ```
#[derive(Clone)]
pub struct Check {
    name: String,
    function: Result<Function, SetupError>,
    /// The function at the other `Element` types.
    elements: Result<Vec<Function>, SetupError>,
    /// The function again, if it is a validity function to compare with the spec.
    validity: Option<Predicate>,
    settings: Settings,
    options: Options,
    origin: Origin,
    sequencing: Sequencing,
    package_root: Option<PathBuf>,
    /// Whether the variables of the environment have been applied.
    has_read_environment: bool,
}

impl Check {
    /// A check of `function`. A predicate's parameters bind to `parameters`, which name the
    /// function's own, in order.
    pub fn new<M>(name: &str, parameters: &[&str], function: impl Subject<M>) -> Self {
        Self {
            name: name.to_owned(),
            function: Function::new(parameters, function),
            elements: Ok(Vec::new()),
            validity: None,
            settings: Settings::default(),
            options: Options::default(),
            origin: Origin::default(),
            sequencing: Sequencing::default(),
            package_root: None,
            has_read_environment: false,
        }
    }

    /// A check that `is_valid` accepts exactly what the spec's facts, invariants and
    /// preconditions do, among all the structures in scope that the Rust types allow.
    pub fn compare<M>(
        name: &str,
        parameters: &[&str],
        is_valid: impl Condition<M> + Clone,
    ) -> Self {
        Self {
            validity: Some(Predicate::new(is_valid.clone())),
            ..Self::new(name, parameters, is_valid)
        }
    }

    input_settings!();

    /// Adds a Rust precondition, whose parameters are the first of the function's.
    ///
    /// It filters the inputs once they are built, so a predicate in a spec is much faster.
    #[must_use]
    pub fn pre_fn<M>(mut self, condition: impl Condition<M>) -> Self {
        let predicate = Predicate::new(condition);
        self.settings.rust_pres.push(predicate);
        self
    }

    /// Adds a predicate that is assumed before the call and checked after it.
    #[must_use]
    pub fn invariant(mut self, predicate: &str) -> Self {
        self.settings.invariants.push(predicate.to_owned());
        self
    }

    /// Adds a predicate that is checked on the states before and after the call.
    #[must_use]
    pub fn post(mut self, predicate: &str) -> Self {
        self.settings.posts.push(predicate.to_owned());
        self
    }

    /// Whether a returned `Err` that no condition reads is a failure, and so is `false` from a
    /// function with no spec. In the attribute they always are. In the builder they are not by default.
    #[must_use]
    pub fn fail_on_err(mut self, fail: bool) -> Self {
        self.settings.is_test = fail;
        self
    }

    /// Whether to run edge cases after the scope: the smallest inputs with values such as each
    /// type's ends, and the scope's shapes with one value more. The default is to.
    #[must_use]
    pub fn edges(mut self, edges: bool) -> Self {
        self.options.has_edges = edges;
        self
    }

    /// Runs this many random inputs beyond the scope, or for sequences this many walks. With 0 it
    /// runs none. The default is 2,000, or 300 under a spec; for sequences it is 400, or 40.
    #[must_use]
    pub fn samples(mut self, count: u64) -> Self {
        self.options.samples = Some(count);
        self
    }

    /// Chooses other samples or walks. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = seed;
        self
    }

    /// Runs inputs on this many threads. The default, 0, is one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.threads = threads;
        self
    }

    /// Starts no input after this long. The report is then incomplete, and not a pass.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.options.timeout = Some(timeout);
        self
    }

    /// Whether to run the remaining inputs after the first counterexample. The default is not to.
    #[must_use]
    pub fn keep_going(mut self, keep_going: bool) -> Self {
        self.options.keep_going = keep_going;
        self
    }

    /// Keeps at most this many counterexamples, the smallest. The default is 10.
    #[must_use]
    pub fn max_counterexamples(mut self, count: usize) -> Self {
        self.options.max_counterexamples = count;
        self
    }

    /// Whether to call the function in this process. By default it runs in forked children where
    /// the platform has them, so that a crash or a hang is a counterexample like any other.
    ///
    /// Set this if the function changes state that the caller reads afterwards, or needs a thread
    /// that was started before the check.
    #[must_use]
    pub fn in_process(mut self, in_process: bool) -> Self {
        self.options.limits.in_process = in_process;
        self
    }

    /// Counts an input as a hang once it has computed or slept for this long. Time spent waiting
    /// for a processor does not count. The default is 3 seconds.
    #[must_use]
    pub fn hang_after(mut self, limit: Duration) -> Self {
        self.options.limits.hang_after = limit;
        self
    }

    /// Counts an input as a runaway allocation once it uses more than `bytes`. The default is 1 GiB.
    #[must_use]
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.options.limits.memory_limit = bytes;
        self
    }

    /// Whether a call may leave nodes allocated that nothing owns. By default that is a failure.
    #[must_use]
    pub fn allow_leaks(mut self, allow: bool) -> Self {
        self.settings.allows_leaks = allow;
        self
    }

    /// Runs the saved inputs, the scope, the edge cases and the samples, until one of these stages fails.
    ///
    /// # Errors
    /// If the spec or a setting is wrong, or no input satisfies the precondition.
    pub fn run(&self) -> Result<Report, Error> {
        let run = harness::Run::begin();
        let check = self.with_environment()?;
        // Only the command line sets an interrupt, and the user's profile did not build that.
        let is_advised = profile::needs_advice() && check.options.interrupt.is_none();
        with_profile_advice(is_advised, || {
            run.confirmed(&check.options.limits, |confirm, may_save| {
                let is_read_only = check.options.is_read_only || !may_save;
                check.clone().save(!is_read_only).run_here(confirm)
            })
        })
    }

    fn run_here(&self, confirm: Confirm) -> Result<Report, Error> {
        let (is_attribute, limits) = (self.package_root.is_some(), &self.options.limits);
        let serve = |exchange: Exchange| match &self.sequencing.subject {
            Some(subject) => forward::serve_object(subject, exchange),
            None => forward::serve_function(self.task(&self.settings).ok()?.subject, exchange),
        };
        harness::with_children(&self.name, is_attribute, limits, &serve, || {
            self.run_session(confirm)
        })
    }

    /// The one way down: a target of the check's kind, in a session.
    fn run_session(&self, confirm: Confirm) -> Result<Report, Error> {
        let settings = &self.settings_in_package();
        match (&self.sequencing.subject, self.sequencing.first_setting()) {
            (Some(subject), _) => self
                .session(self.sequence_check(subject, settings)?)
                .run(confirm),
            (None, None) => self
                .session(FunctionCheck::new(self.task(settings)?))
                .run(confirm),
            (None, Some(setting)) => Err(Error::new(format!(
                "`{setting}` applies only to a check of call sequences"
            ))),
        }
    }

    fn sequence_check<'a>(
        &'a self,
        subject: &'a ObjectUnderTest,
        settings: &'a Settings,
    ) -> Result<SequenceCheck<'a>, Error> {
        SequenceCheck::new(calls::Task {
            name: &self.name,
            subject,
            settings,
            sequencing: &self.sequencing,
            options: &self.options,
            origin: &self.origin,
        })
    }

    fn session<T: Target>(&self, target: T) -> Session<'_, T> {
        Session {
            name: &self.name,
            scope: self.settings.scope,
            options: &self.options,
            target,
        }
    }

    fn task<'a>(&'a self, settings: &'a Settings) -> Result<Task<'a>, Error> {
        let function = self.function.as_ref().map_err(SetupError::clone)?;
        let mut subject = FunctionUnderTest::new(function, settings, self.validity.as_ref())?;
        subject.elements = self.elements.as_ref().map_err(SetupError::clone)?;
        Ok(Task {
            name: &self.name,
            subject,
            settings,
            mode: self.validity.as_ref().map_or(Mode::Call, |_| Mode::Compare),
            options: &self.options,
            origin: &self.origin,
        })
    }

    /// Tests usually run in the package's root, where the short path reads better.
    fn settings_in_package(&self) -> Settings {
        let mut settings = self.settings.clone();
        if let (Some(SpecSource::File(path)), Some(root)) = (&mut settings.spec, &self.package_root)
            && std::env::current_dir().ok().as_ref() != Some(root)
        {
            *path = root.join(&*path);
        }
        settings
    }
}

/// For generated code and the command line.
#[doc(hidden)]
impl Check {
    /// Runs only share `index` of `count`, counted from 1.
    #[must_use]
    pub fn shard(mut self, index: usize, count: usize) -> Self {
        self.options.shard = Some(Shard { index, count });
        self
    }

    /// Leaves `SMALLSCOPE_SCOPE` and `SMALLSCOPE_SAMPLES` unread.
    #[must_use]
    pub fn ignoring_environment(mut self) -> Self {
        self.has_read_environment = true;
        self
    }

    /// The command that a report offers for running this check again.
    #[must_use]
    pub fn replay_command(mut self, command: impl Into<String>) -> Self {
        self.options.replay = Some(command.into());
        self
    }

    #[must_use]
    pub fn on_progress(mut self, show: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        self.options.on_progress = Some(Arc::new(show));
        self
    }

    /// Stops the run when `interrupt` is raised. It takes the place of a timeout.
    #[must_use]
    pub fn interrupt(mut self, interrupt: Interrupt) -> Self {
        self.options.interrupt = Some(interrupt);
        self
    }
}
