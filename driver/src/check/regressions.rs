//! The builder's methods for regressions, for leaving inputs out, and for a budget.

use std::path::{Path, PathBuf};
use std::time::Duration;

use smallscope_runtime::Readable;

use super::Check;
use crate::heaps::given;
use crate::stages::FunctionCheck;
use crate::store::orphans::folder_of_test;

impl Check {
    /// Saves counterexamples in this file, and replays its inputs before any other. Checks of
    /// different names may share one.
    ///
    /// A path that ends with `/` is a folder, which gets one file for each input. Choose that if
    /// several branches may save: git merges such folders with no conflict.
    ///
    /// The builder has none by default; a test has a folder in `smallscope-regressions/`.
    #[must_use]
    pub fn regressions(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.regressions = Some(path.into());
        self
    }

    /// Whether to add counterexamples to the regression file. The default is to, unless the
    /// variable `CI` is set and the file lies in the source tree.
    #[must_use]
    pub fn save(mut self, save: bool) -> Self {
        self.options.is_read_only = !save;
        self
    }

    /// Whether to take the saved inputs for known failures: they are then counted and not run,
    /// and no more are saved.
    #[must_use]
    pub fn skip_known(mut self, skip: bool) -> Self {
        self.options.skips_saved = skip;
        self
    }

    /// Adds a predicate of the spec that tells inputs which are known to fail. They are counted and not run.
    ///
    /// For sequences, it is a predicate on a `call` and the state before it, as a [purpose](Self::purpose) is.
    #[must_use]
    pub fn known(mut self, predicate: &str) -> Self {
        self.options.known.push(predicate.to_owned());
        self
    }

    /// Runs only the inputs that the check does not have at this smaller scope.
    #[must_use]
    pub fn from_scope(mut self, scope: usize) -> Self {
        self.options.from_scope = Some(scope);
        self
    }

    /// Runs scope 1, 2, 3 and so on, in place of the check's own, until one fails or time is up.
    /// The report is that of the last scope that was finished.
    #[must_use]
    pub fn budget(mut self, budget: Duration) -> Self {
        self.options.budget = Some(budget);
        self
    }

    /// Whether to write each counterexample as a [`#[test]`](crate::Counterexample::test). The
    /// report shows that of the smallest.
    #[must_use]
    pub fn emit_test(mut self, emit: bool) -> Self {
        self.options.emits_tests = emit;
        self
    }

    /// Runs the function on one input, and judges the outcome. `arguments` is a tuple with a value
    /// for each parameter: a `T` for a `&T` or `&mut T`, a `Vec` for a slice, a `String` for a `&str`.
    ///
    /// For a check of [sequences](Self::sequences), it has one member: a `Vec` of the calls.
    ///
    /// The function gets a copy. `arguments` is never dropped, as its `Drop` may be what is at fault.
    ///
    /// ```
    /// smallscope::Check::new("pop", &["items"], |items: &mut Vec<u8>| items.pop())
    ///     .spec_text("pop.als", "pred shrinks[items: seq Int] { #items' < #items }")
    ///     .post("shrinks")
    ///     .assert_on((vec![7_u8, 200],));
    /// ```
    ///
    /// # Panics
    /// If the input fails or does not meet the precondition, or the spec is wrong.
    #[track_caller]
    pub fn assert_on(&self, arguments: impl Readable) {
        let arguments = std::mem::ManuallyDrop::new(arguments);
        let settings = &self.settings_in_package();
        let outcome = match &self.sequencing.subject {
            Some(subject) => self.sequence_check(subject, settings).and_then(|target| {
                let calls = target.given(&given::read(&target.whole_schema(), &*arguments)?);
                self.session(target).run_on(&calls)
            }),
            None => self.task(settings).and_then(|task| {
                let mut target = FunctionCheck::new(task);
                let input = target.given(given::read(task.schema(), &*arguments)?)?;
                self.session(target).run_on(&input)
            }),
        };
        match outcome {
            Ok(report) => match report.counterexamples().first() {
                Some(example) => panic!("\n{}: the input {example}", self.name),
                None => assert!(report.is_pass(), "\n{report}"),
            },
            Err(error) => panic!("\n{error}"),
        }
    }

    /// Gives a test its own regression folder.
    pub(super) fn keep_in_package(&mut self, root: &Path, module: &str) {
        let own = || folder_of_test(module, &self.name).join("");
        let path = self.options.regressions.take().unwrap_or_else(own);
        let is_in_root = std::env::current_dir().is_ok_and(|here| here == root);
        self.options.regressions = Some(if is_in_root { path } else { root.join(path) });
        self.origin.home = Some(module.to_owned());
    }
}

/// For generated code and the command line.
#[doc(hidden)]
impl Check {
    /// The function as it was written, for an emitted test to include.
    #[must_use]
    pub fn source_text(mut self, source: &str) -> Self {
        self.origin.source = Some(source.to_owned());
        self
    }

    /// The crate or module that an emitted test is meant for.
    #[must_use]
    pub fn home(mut self, module: &str) -> Self {
        self.origin.home = Some(module.to_owned());
        self
    }
}

/// Reads a time with its unit, such as `500ms`, `10s` or `1.5h`, or else a number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    (seconds.or_else(|| humantime::parse_duration(text).ok()))
        .ok_or_else(|| format!("{text:?} is no duration, such as 500ms, 10s, 5m or 1h"))
}
