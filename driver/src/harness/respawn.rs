//! Giving a check children on Windows, which has no `fork`.
//!
//! A child is the test binary, started again for this test alone. It runs the test up to the
//! check, and from there on makes the calls that its parent asks for. On the way there, the test's
//! earlier checks only return the results that they had in the parent.

use std::cell::RefCell;
use std::io::Write;
use std::process::Command;

use serde::{Deserialize, Serialize};
use smallscope_plan::Error;
use smallscope_report::Report;

use super::launch::{self, Answer};
use super::{is_in_test_harness, test_name};
use crate::supervise::spawn::{Spawner, parent};
use crate::supervise::{Exchange, Limits};

thread_local! {
    /// The results of this thread's checks so far. One that ran in process has none: it runs
    /// again, as the test may count on what it did to memory.
    static RESULTS: RefCell<Vec<Option<Answer>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Serialize, Deserialize)]
struct Errand {
    test: String,
    check: String,
    earlier: Vec<Option<Answer>>,
}

/// Calls `run`, or `serve` in a child that was started for this check.
pub(crate) fn with_children(
    check: &str,
    is_attribute: bool,
    limits: &Limits,
    serve: &(dyn Fn(Exchange) -> Option<()> + Sync),
    run: impl FnOnce() -> Result<Report, Error>,
) -> Result<Report, Error> {
    let earlier = RESULTS.with_borrow(Clone::clone);
    let number = earlier.len();
    RESULTS.with_borrow_mut(|results| results.push(None));
    if let Some(parent) = parent() {
        let errand = serde_json::from_slice::<Errand>(&parent.errand).ok();
        let Some(errand) = errand.filter(|own| Some(&own.test) == test_name().as_ref()) else {
            return run();
        };
        return match errand.earlier.into_iter().nth(number) {
            Some(known) => known.map_or_else(run, Answer::result),
            None if errand.check == check => parent.live(serve),
            None => Err(Error::new("the test's checks have changed their order")),
        };
    }
    let may_respawn =
        limits.beyond_the_scope().wants_children() && (is_attribute || is_in_test_harness());
    let Some(test) = test_name().filter(|_| may_respawn) else {
        return run();
    };
    match spawner(Errand {
        test,
        check: check.to_owned(),
        earlier,
    }) {
        Ok(spawner) => {
            let result = spawner.during(run);
            RESULTS.with_borrow_mut(|results| results[number] = Some(Answer::of(&result)));
            result
        }
        Err(error) => {
            let _ = writeln!(
                std::io::stderr(),
                "warning: {check} runs in process, where a crash or a hang ends the run: {error}"
            );
            run()
        }
    }
}

fn spawner(errand: Errand) -> std::io::Result<Spawner> {
    let program = std::env::current_exe()?;
    let bytes = serde_json::to_vec(&errand)?;
    let command = move || {
        let mut command = Command::new(&program);
        launch::alone(&mut command, &errand.test).arg("--include-ignored");
        command
    };
    Spawner::new(Box::new(command), bytes)
}
