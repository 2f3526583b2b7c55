//! Growing the scope until time is up.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use smallscope_plan::Error;
use smallscope_plan::settings::MAX_VALUES;
use smallscope_report::Tally;
use smallscope_translate::Interrupt;

use super::{Session, Target};
use crate::stop::Stop;

const POLL: Duration = Duration::from_millis(5);

impl<T: Target> Session<'_, T> {
    /// Like [`search_scope`](Self::search_scope), for the first scope that fails or else the last
    /// that is finished in time. The target is left prepared for that scope.
    pub(super) fn grow_scope(
        &mut self,
        budget: Duration,
        skipped: &[&T::Input],
        outer: &Interrupt,
    ) -> Result<(Tally, bool), Error> {
        let (mut tally, is_complete) = within(budget, outer, |interrupt| {
            self.scope_after_scope(skipped, interrupt, outer)
        })?;
        let summary = tally.summary_mut();
        summary.kept.budget = Some(format!("{budget:?}"));
        let prepared = self.target.prepare(Some(summary.scope), skipped, outer);
        Ok((tally, is_complete && Stop::is_complete(prepared.map(drop))?))
    }

    fn scope_after_scope(
        &mut self,
        skipped: &[&T::Input],
        interrupt: &Interrupt,
        outer: &Interrupt,
    ) -> Result<(Tally, bool), Error> {
        let first = (self.options.from_scope).map_or(1, |scope| scope.saturating_add(1));
        let (mut scope, mut finished) = (first, None::<Tally>);
        let ending = loop {
            match (
                self.search_scope(Some(scope), skipped, interrupt),
                &finished,
            ) {
                (Ok(found), _) if found.0.summary().failed > 0 => return Ok(found),
                (Ok((tally, true)), _) => finished = Some(tally),
                (Ok((mut tally, false)), _) if outer.is_raised() || finished.is_none() => {
                    let last = finished.map_or("no scope".to_owned(), |_| {
                        format!("every scope up to {}", scope - 1)
                    });
                    tally.summary_mut().notes.push(format!("finished {last}"));
                    return Ok((tally, false));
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
            Some(mut tally) if !tally.has_run_nothing() => {
                tally.summary_mut().notes.push(ending);
                Ok((tally, true))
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
