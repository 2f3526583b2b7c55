//! Putting into words how a child came to give no reply.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use smallscope_plan::Error;
use smallscope_runtime::Phase;

use crate::output::Output;
use crate::supervise::protocol::{Answer, Death, HANG, OUT_OF_MEMORY, STACK_OVERFLOW};
use crate::supervise::{Beacon, sanitizer};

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
    pub fn of(beacon: &Beacon) -> Self {
        Self {
            position: beacon.position(),
            step: beacon.step(),
            phase: beacon.phase(),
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
        // It may seem to hang while the sanitizer looks up the names of its functions.
        _ if finding.is_some() => Cause::Sanitizer,
        _ if words.has_followed_poison.load(Relaxed) => Cause::Poison,
        _ if words.has_overflowed.load(Relaxed) => Cause::Overflow,
        // The code under test may print those words itself, or survive a failed `try_reserve`.
        libc::SIGABRT
            if words.may_be_out_of_memory.load(Relaxed)
                && output.kept().contains(ALLOCATION_FAILED) =>
        {
            Cause::Memory
        }
        0 => cause,
        signal => Cause::Ended(ExitStatus::from_raw(signal)),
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
    let from_outside = [libc::SIGKILL, libc::SIGTERM, libc::SIGHUP].map(Some);
    Answer::Died(Death {
        position: place.position,
        step: place.step,
        kind,
        message: format!("{what} {when}{detail}{quoted}"),
        may_be_innocent: match cause {
            Cause::Spinning(_) | Cause::Blocked(_) => true,
            Cause::Ended(status) => from_outside.contains(&status.signal()),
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
            Cause::Ended(status) => match status.signal() {
                Some(libc::SIGABRT) => plain("abort", "aborted"),
                Some(libc::SIGSEGV | libc::SIGBUS) => plain("segfault", "segfaulted"),
                Some(_) => plain("signal", &format!("was killed ({status})")),
                None => plain("exit", &format!("ended the process ({status})")),
            },
        }
    }
}
