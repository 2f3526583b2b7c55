//! Putting into words how a child came to give no reply.

use std::process::ExitStatus;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use smallscope_plan::Error;
use smallscope_runtime::Phase;

use super::protocol::{Answer, Death, HANG, OUT_OF_MEMORY, STACK_OVERFLOW};
use super::status::{self, Ending, ending};
use super::{Beacon, sanitizer};
use crate::output::Output;

/// How the standard library says that an allocation failed.
const ALLOCATION_FAILED: &str = "memory allocation of ";

#[derive(Clone, Copy)]
pub(super) enum Cause {
    Ended(ExitStatus),
    Spinning(Duration),
    Blocked(Duration),
    Memory,
    Overflow,
    Poison,
    Sanitizer,
}

/// Where in its job a child was.
pub(super) struct Place {
    position: Option<u64>,
    step: u64,
    phase: Option<Phase>,
}

impl Place {
    /// The two differ where a thread of the parent goes through the inputs.
    pub fn of(of_inputs: &Beacon, of_calls: &Beacon) -> Self {
        Self {
            position: of_inputs.position(),
            step: of_inputs.step(),
            phase: of_calls.phase(),
        }
    }
}

pub(super) fn answer(cause: Cause, place: Place, beacon: &Beacon, output: &Output) -> Answer {
    let words = &beacon.last_words;
    if words.is_our_error.load(Relaxed) {
        return Answer::Broke(Error::new(output.last_line()));
    }
    let finding = sanitizer::finding(&output.kept());
    let cause = match words.signal.load(Relaxed) {
        0 => cause,
        signal => Cause::Ended(status::of_crash(signal)),
    };
    // On Windows no handler runs at an abort, so the printed words are all that there is.
    let may_be_out_of_memory = cfg!(windows) || words.may_be_out_of_memory.load(Relaxed);
    let cause = match cause {
        // It may seem to hang while the sanitizer looks up the names of its functions.
        _ if finding.is_some() => Cause::Sanitizer,
        _ if words.has_followed_poison.load(Relaxed) => Cause::Poison,
        _ if words.has_overflowed.load(Relaxed) => Cause::Overflow,
        // The code under test may print those words itself, or survive a failed `try_reserve`.
        Cause::Ended(status)
            if ending(status) == Ending::Abort
                && may_be_out_of_memory
                && output.kept().contains(ALLOCATION_FAILED) =>
        {
            Cause::Memory
        }
        _ => cause,
    };
    let (kind, what, detail) = cause.words();
    let when = match (place.phase, place.position) {
        (Some(phase), _) => phase.to_string(),
        (None, Some(_)) => "after the call".to_owned(),
        (None, None) => "before its first input".to_owned(),
    };
    let quoted = match cause {
        Cause::Ended(_) => output.excerpt(),
        Cause::Sanitizer => finding.unwrap_or_default(),
        // What a call without end wrote last differs from run to run.
        Cause::Spinning(_) | Cause::Blocked(_) | Cause::Overflow => output.opening(),
        Cause::Memory | Cause::Poison => String::new(),
    };
    let quoted: String = quoted.lines().map(|line| format!("\n  {line}")).collect();
    Answer::Died(Death {
        position: place.position,
        step: place.step,
        kind,
        message: format!("{what} {when}{detail}{quoted}"),
        may_be_innocent: match cause {
            Cause::Spinning(_) | Cause::Blocked(_) => true,
            Cause::Ended(status) => ending(status) == Ending::KilledFromOutside,
            Cause::Memory | Cause::Overflow | Cause::Poison | Cause::Sanitizer => false,
        },
    })
}

impl Cause {
    /// The kind, what happened, and what to add after the phase.
    fn words(self) -> (&'static str, String, String) {
        let plain = |kind, what: &str| (kind, what.to_owned(), String::new());
        let hang = |detail| (HANG, "hung".to_owned(), detail);
        match self {
            Cause::Spinning(limit) => hang(format!(
                ": still running after {limit:?} of CPU time (`hang_after`)"
            )),
            Cause::Blocked(limit) => hang(format!(
                ": still waiting after {limit:?} (`hang_after`)\n  \
                 if it waits for a thread that was started before the check, use `in_process`"
            )),
            Cause::Memory => {
                let detail = ": it went past `memory_limit`, or the system's".to_owned();
                (OUT_OF_MEMORY, "ran out of memory".to_owned(), detail)
            }
            Cause::Poison => plain(
                "use after free",
                "followed a pointer that it read from freed memory",
            ),
            Cause::Sanitizer => plain("sanitizer", "was stopped by AddressSanitizer"),
            Cause::Overflow => plain(STACK_OVERFLOW, "overflowed the stack"),
            Cause::Ended(status) => match ending(status) {
                Ending::Abort => plain("abort", "aborted"),
                Ending::Segfault => plain("segfault", "segfaulted"),
                Ending::Killed | Ending::KilledFromOutside => {
                    plain("signal", &format!("was killed ({status})"))
                }
                Ending::Exit => plain("exit", &format!("ended the process ({status})")),
            },
        }
    }
}
