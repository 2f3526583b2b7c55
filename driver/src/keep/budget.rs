//! Growing the scope until time is up.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use smallscope_runtime::Heap;
use smallscope_translate::Interrupt;

use super::Task;
use crate::run::{self, Options};
use crate::{Error, Report};
use smallscope_plan::settings::MAX_VALUES;

const POLL: Duration = Duration::from_millis(5);

impl Task<'_> {
    /// Each scope is run whole, as a postcondition that quantifies over `Int` grows with it.
    pub(super) fn grow(&self, budget: Duration, skipped: &[Heap]) -> Result<Report, Error> {
        if self.options.shard.is_some() {
            return Err(Error::new(
                "a check with a budget cannot be split into shards, as they would finish different scopes",
            ));
        }
        let outer = &self.options.start_clock();
        let mut report = within(budget, outer, |interrupt| {
            let options = Options {
                interrupt: Some(interrupt.clone()),
                allows_no_inputs: true,
                ..self.options.clone()
            };
            self.scope_after_scope(&options, outer, skipped)
        })?;
        report.summary_mut().kept.budget = Some(format!("{budget:?}"));
        Ok(report)
    }

    fn scope_after_scope(
        &self,
        options: &Options,
        outer: &Interrupt,
        skipped: &[Heap],
    ) -> Result<Report, Error> {
        let mut scope = self
            .keeping
            .from_scope
            .map_or(1, |scope| scope.saturating_add(1));
        let first = scope;
        let mut finished: Option<Report> = None;
        let ending = loop {
            let outcome = (self.sifted_plan(scope, skipped))
                .map_err(Error::of_the_scope)
                .and_then(|(plan, sieve)| {
                    run::check(self.name, &plan, sieve.as_deref(), self.subject, options)
                });
            match (outcome, &finished) {
                (Ok(report), _) if report.failed() > 0 => return Ok(report),
                (Ok(report), _) if report.is_complete() => finished = Some(report),
                (Ok(mut report), _) if outer.is_raised() || finished.is_none() => {
                    let last = finished.map_or("no scope".to_owned(), |_| {
                        format!("every scope up to {}", scope - 1)
                    });
                    report.summary_mut().notes.push(format!("finished {last}"));
                    return Ok(report);
                }
                (Ok(_), _) => break format!("time ran out in scope {scope}"),
                (Err(error), Some(_)) if error.is_of_the_scope() => {
                    break format!("scope {scope} could not be run: {error}");
                }
                (Err(error), _) => return Err(error),
            }
            if scope >= MAX_VALUES {
                break "there is no larger scope".to_owned();
            }
            scope += 1;
        };
        match finished {
            Some(mut report) if report.inputs() > 0 => {
                report.summary_mut().notes.push(ending);
                Ok(report)
            }
            _ => Err(Error::new(format!(
                "no scope from {first} on had an input to run, and {ending}; run one scope without a budget to see why"
            ))),
        }
    }
}

/// Gives `work` an interrupt that is raised after `budget`, or when `outer` is.
fn within<T>(budget: Duration, outer: &Interrupt, work: impl FnOnce(&Interrupt) -> T) -> T {
    let (inner, started) = (&Interrupt::default(), Instant::now());
    if budget.is_zero() {
        inner.raise();
    }
    std::thread::scope(|scope| {
        let (_working, done) = channel::<()>();
        scope.spawn(move || {
            while started.elapsed() < budget && !outer.is_raised() {
                if done.recv_timeout(POLL) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
            inner.raise();
        });
        work(inner)
    })
}

/// Reads `500ms`, `10s`, `1.5m`, `2h`, or a number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let units = [
        ("ms", 0.001),
        ("s", 1.0),
        ("m", 60.0),
        ("h", 3600.0),
        ("", 1.0),
    ];
    let read = |(unit, seconds): (&str, f64)| {
        let number: f64 = text.strip_suffix(unit)?.parse().ok()?;
        Duration::try_from_secs_f64(number * seconds).ok()
    };
    let duration = units.into_iter().find_map(read);
    duration.ok_or_else(|| format!("{text:?} is no duration, such as 500ms, 10s, 5m or 1h"))
}
