//! The builder of a check.

mod ctrl_c;
mod harness;
mod injecting;
mod isolation;
mod keeping;
mod launch;
mod overrides;
mod remote;
mod sequences;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use smallscope_runtime::{Condition, Function, Predicate, SetupError, Subject};
use smallscope_translate::Interrupt;

pub use self::isolation::scratch_dir;
pub use self::launch::{Launched, launch};
pub use self::overrides::Overrides;
use crate::keep::{Keeping, Task};
use crate::run::{self, Options, Progress};
use crate::sequences::Sequencing;
use crate::{Error, Report};
use smallscope_plan::input_settings;
use smallscope_plan::settings::{Settings, SpecSource};
use smallscope_plan::{Mode, Plan};

/// Runs a function on every input within a scope, and judges each outcome.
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
    /// The function again, if it is a validity function to compare with the spec.
    validity: Option<Predicate>,
    settings: Settings,
    options: Options,
    keeping: Keeping,
    sequencing: Sequencing,
    package_root: Option<PathBuf>,
}

impl Check {
    /// A check of `function`. A predicate's parameters bind to `parameters`, which name the
    /// function's own, in order.
    pub fn new<M>(name: &str, parameters: &[&str], function: impl Subject<M>) -> Self {
        Self {
            name: name.to_owned(),
            function: Function::new(parameters, function),
            validity: None,
            settings: Settings::default(),
            options: Options::default(),
            keeping: Keeping::default(),
            sequencing: Sequencing::default(),
            package_root: None,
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
        self.options.supervision.in_process = in_process;
        self
    }

    /// Counts an input as a hang once it has computed or slept for this long. Time spent waiting
    /// for a processor does not count. The default is 3 seconds.
    #[must_use]
    pub fn hang_after(mut self, limit: Duration) -> Self {
        self.options.supervision.hang_after = limit;
        self
    }

    /// Counts an input as a runaway allocation once it uses more than `bytes`. The default is 1 GiB.
    #[must_use]
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.options.supervision.memory_limit = bytes;
        self
    }

    /// Whether a call may leave nodes allocated that nothing owns. By default that is a failure.
    #[must_use]
    pub fn allow_leaks(mut self, allow: bool) -> Self {
        self.settings.allows_leaks = allow;
        self
    }

    /// Runs the inputs, smallest first.
    ///
    /// # Errors
    /// If the spec or a setting is wrong, or no input satisfies the precondition.
    pub fn run(&self) -> Result<Report, Error> {
        let of_function = || self.with_task(|task| task.run());
        self.run_sequences()?.map_or_else(of_function, Ok)
    }

    fn with_task<T>(&self, work: impl FnOnce(Task) -> Result<T, Error>) -> Result<T, Error> {
        // Boxed, as a child must not depend on this thread's stack.
        let function = &Box::new(self.function.clone()?);
        let validity = self.validity.clone().map(Box::new);
        let mode = match self.validity {
            Some(_) => Mode::Compare,
            None => Mode::Call,
        };
        let subject = run::InProcess::new(function, &self.settings, validity.as_deref())?
            .limit_memory(self.options.supervision.memory_limit);
        work(Task {
            name: &self.name,
            schema: function.schema(),
            settings: &self.settings_in_package(),
            mode,
            subject: &*Box::new(subject),
            options: &self.options,
            keeping: &self.keeping,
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
        self.options.shard = Some(run::Shard { index, count });
        self
    }

    /// For benchmarks, which solve the same clauses in other ways.
    pub fn problem(&self) -> Result<smallscope_translate::Problem, Error> {
        let function = self.function.clone()?;
        Ok(Plan::new(function.schema(), &self.settings, Mode::Call)?.problem)
    }

    /// The command that a report offers for running this check again.
    #[must_use]
    pub fn replay_command(mut self, command: impl Into<String>) -> Self {
        self.options.replay = Some(command.into());
        self
    }

    #[must_use]
    pub fn on_progress(mut self, show: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.options.on_progress = Some(Arc::new(show));
        self
    }

    /// Stops the run when `interrupt` is raised. It takes the place of a timeout.
    #[must_use]
    pub fn interrupt(mut self, interrupt: Interrupt) -> Self {
        self.options.interrupt = Some(interrupt);
        self
    }

    /// The body of a `#[smallscope::test]`. `package_root` is `env!("CARGO_MANIFEST_DIR")`, and
    /// `module` is `module_path!()`.
    #[track_caller]
    pub fn run_as_test(mut self, package_root: impl AsRef<Path>, module: &str) {
        self.package_root = Some(package_root.as_ref().to_owned());
        self.keep_in_package(package_root.as_ref(), module);
        let modules = module.split("::").skip(1);
        let test: Vec<&str> = modules.chain([self.name.as_str()]).collect();
        self.options.replay = Some(format!("cargo test -- --exact {}", test.join("::")));
        match self.run_in_harness(&test.join("::")) {
            Ok(report) if report.is_complete() && report.failed() == 0 => {
                println!("{report}");
                // The harness hides what a passing test prints, but not what it writes.
                if !report.summary().kept.caveats().is_empty() {
                    let _ = writeln!(
                        std::io::stderr(),
                        "note: {}",
                        report.summary().verdict(false)
                    );
                }
                let weaknesses = report.summary().weaknesses.iter();
                let doubts = weaknesses.filter(|own| own.kind.takes_one_input());
                let notes = report.notes().map(str::to_owned);
                let notes = notes.chain(doubts.map(ToString::to_string));
                let notes = notes.map(|note| ("note", note));
                for (kind, text) in notes.chain(report.warnings().map(|text| ("warning", text))) {
                    let _ = writeln!(std::io::stderr(), "{kind}: {}: {text}", self.name);
                }
            }
            Ok(report) => panic!("\n{report}"),
            Err(error) => panic!("\n{error}"),
        }
    }
}
