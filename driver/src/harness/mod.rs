//! Living in a test binary, among other tests.
//!
//! A fork copies one thread, and whatever locks the others hold. So a `#[smallscope::test]` starts
//! the binary again for itself alone, and that process forks. The builder cannot do so at once, as
//! its test may have done anything before. It forks where it is, and starts the test again only to
//! confirm what looks like a hang. On Windows every child is the test, started again.

mod launch;
#[cfg(all(windows, not(miri)))]
mod respawn;
mod signals;

use std::backtrace::Backtrace;
use std::cell::Cell;
use std::io::Write;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use smallscope_plan::Error;
use smallscope_report::Report;
use smallscope_translate::Interrupt;

pub(crate) use self::launch::Request;
pub use self::launch::{Launched, launch};
#[cfg(all(windows, not(miri)))]
pub(crate) use self::respawn::with_children;
use self::signals::Signals;
use crate::session::Confirm;
use crate::supervise::{HANG, Limits};

const TICK: Duration = Duration::from_millis(20);
/// How long after a signal a check may take to stop. A call in this process may never return.
const GRACE: Duration = Duration::from_secs(3);

thread_local! {
/// How many times this thread's test has run a builder.
static RUNS: Cell<usize> = const { Cell::new(0) };
}

/// Runs the attribute's test that the harness knows as `test`. `run` gets the request, if this
/// process was started for that test.
pub(crate) fn run_test(
    test: &str,
    limits: &Limits,
    run: impl Fn(Option<&Request>, &Interrupt) -> Result<Report, Error>,
) -> Result<Report, Error> {
    if cfg!(miri) {
        return run(None, &Interrupt::default());
    }
    let signals = Signals::listen();
    if let Some(request) = Request::inherited().filter(|own| own.test == test && own.run.is_none())
    {
        request.begin();
        let result = watched(
            &signals,
            || request.must_stop(),
            |interrupt| run(Some(&request), interrupt),
        );
        request.answer(&result);
        return result;
    }
    let result = watched(
        &signals,
        || false,
        |interrupt| {
            let elsewhere = has_neighbours(limits).then(|| restart(test, None, interrupt));
            match elsewhere.flatten().filter(|launched| launched.has_begun) {
                None => run(None, interrupt),
                Some(Launched {
                    result,
                    status,
                    output,
                    ..
                }) => {
                    print!("{output}");
                    let lost = || Error::new(format!("the check ended with no result ({status})"));
                    result.unwrap_or_else(|| Err(lost()))
                }
            }
        },
    );
    if let Some(report) = result.as_ref().ok().filter(|_| signals.has_come()) {
        // The process ends before the harness would show what the test printed.
        let _ = writeln!(std::io::stderr(), "\n{report}");
    }
    result
}

/// Where a worker is a fork, it needs no help to come to its check.
#[cfg(not(all(windows, not(miri))))]
pub(crate) fn with_children(
    _check: &str,
    _is_attribute: bool,
    _: &Limits,
    _serve: &(dyn Fn(crate::supervise::Exchange) -> Option<()> + Sync),
    run: impl FnOnce() -> Result<Report, Error>,
) -> Result<Report, Error> {
    run()
}

/// One call of the builder's `run`.
pub(crate) struct Run {
    /// Among those of its thread, from 0.
    number: usize,
}

impl Run {
    pub fn begin() -> Self {
        Self {
            number: RUNS.replace(RUNS.get() + 1),
        }
    }

    /// `run` is told how to confirm its findings, and whether it may save them.
    pub fn confirmed(
        self,
        limits: &Limits,
        run: impl FnOnce(Confirm, bool) -> Result<Report, Error>,
    ) -> Result<Report, Error> {
        let Some(request) = Request::inherited().filter(|own| own.run.is_some()) else {
            return run(&|search| self.confirm(limits, search), true);
        };
        // The test's first process does the saving, also for the runs that lead up to the one in doubt.
        run(
            &|search| {
                let result = search();
                if request.run == Some(self.number) && test_name().as_ref() == Some(&request.test) {
                    request.answer(&result);
                    // The rest of the test is not to run twice, but its destructors must run.
                    std::panic::resume_unwind(Box::new(()));
                }
                result
            },
            false,
        )
    }

    fn confirm(
        &self,
        limits: &Limits,
        search: &mut dyn FnMut() -> Result<Report, Error>,
    ) -> Result<Report, Error> {
        let report = search()?;
        let mut causes = report.summary().causes.iter();
        let is_in_doubt = causes.any(|cause| cause.name == HANG) && has_neighbours(limits);
        let Some(test) = is_in_doubt
            .then(test_name)
            .flatten()
            .filter(|_| is_in_test_harness())
        else {
            return Ok(report);
        };
        let launched = restart(&test, Some(self.number), &Interrupt::default());
        match launched.and_then(|launched| launched.result) {
            Some(Ok(alone)) if alone.summary().name == report.summary().name => Ok(alone),
            // The test did not get this far a second time. By now, a neighbour's lock is likely free.
            _ => search(),
        }
    }
}

/// Whether the check forks, and other tests may run in this process meanwhile.
fn has_neighbours(limits: &Limits) -> bool {
    let is_alone =
        std::env::var("NEXTEST_EXECUTION_MODE").is_ok_and(|mode| mode == "process-per-test");
    cfg!(unix) && !is_alone && !Request::is_inherited() && limits.uses_children()
}

/// The harness names a test's thread after the test.
fn test_name() -> Option<String> {
    std::thread::current().name().map(str::to_owned)
}

/// Any other program must never be started a second time.
fn is_in_test_harness() -> bool {
    Backtrace::force_capture()
        .to_string()
        .contains("test::run_test")
}

/// `None` if the binary cannot be started.
fn restart(test: &str, run: Option<usize>, interrupt: &Interrupt) -> Option<Launched> {
    let mut command = Command::new(std::env::current_exe().ok()?);
    command.arg("--include-ignored");
    launch::launch_for(command, test, run, serde_json::json!({}), interrupt).ok()
}

/// Runs `work` with an interrupt that a signal and `must_stop` raise.
fn watched<T>(
    signals: &Signals,
    must_stop: impl Fn() -> bool + Send,
    work: impl FnOnce(&Interrupt) -> T,
) -> T {
    let interrupt = &Interrupt::default();
    std::thread::scope(|scope| {
        let (_until_done, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut signalled_at = None;
            while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if must_stop() || signals.has_come() {
                    interrupt.raise();
                }
                if signals.has_come()
                    && signalled_at.get_or_insert_with(Instant::now).elapsed() > GRACE
                {
                    signals.end_process();
                }
            }
        });
        work(interrupt)
    })
}
