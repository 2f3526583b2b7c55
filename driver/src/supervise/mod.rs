//! Running the code under test on workers, so that a crash or a hang is an outcome like any other.
//!
//! There is one protocol. The parent sends a [`Job`], which names some inputs of a batch, and the
//! worker replies with their [`Outcomes`]. A worker is a forked child, or else a thread of this
//! process. Either way the code runs on a new thread with a stack of [`STACK_BYTES`].

mod beacon;
mod early_exit;
#[cfg(all(unix, not(miri)))]
mod fork;
#[cfg(not(all(unix, not(miri))))]
#[path = "no_fork.rs"]
mod fork;
mod limits;
pub(crate) mod panics;
mod protocol;
mod queue;
#[cfg(all(unix, not(miri)))]
mod sanitizer;
mod threads;

use std::path::Path;
use std::time::Duration;

use smallscope_plan::Error;
use smallscope_runtime::Phase;
use smallscope_translate::Interrupt;

pub(crate) use self::beacon::Beacon;
pub(crate) use self::limits::{Limits, Mode};
pub(crate) use self::protocol::{
    CRASHES, Crash, HANG, Job, Outcomes, STACK_OVERFLOW, Work, Worker, is_exhaustion, wire_struct,
};
pub(crate) use self::queue::Supervisor;

/// That of a main thread on Linux, which is the most that ordinary code counts on.
const STACK_BYTES: usize = 8 << 20;
/// How often the parent looks at its workers.
const TICK: Duration = Duration::from_millis(20);

/// Gives `drive` a supervisor of up to `workers` workers, which start when they are first needed
/// and end when `drive` returns.
pub(crate) fn supervise<O: Outcomes, T>(
    work: &dyn Work<O>,
    limits: &Limits,
    workers: usize,
    interrupt: &Interrupt,
    drive: impl FnOnce(&mut Supervisor<O>) -> T,
) -> T {
    panics::install_hook();
    let serve = &|beacon: &Beacon, channel: &mut dyn protocol::Channel| {
        protocol::serve(work, beacon, channel);
    };
    let drive = |pool: &mut dyn protocol::Pool| {
        drive(&mut Supervisor::new(pool, limits, workers, interrupt))
    };
    if limits.uses_children() {
        fork::with_pool(serve, limits, drive)
    } else {
        threads::with_pool(serve, drive)
    }
}

/// Fails if the calls are to be isolated, and cannot be.
pub(crate) fn try_isolation(limits: &Limits) -> Result<(), Error> {
    match limits.is_isolated {
        true => fork::try_isolation(limits),
        false => Ok(()),
    }
}

/// The directory of this process, if it is an isolated child.
pub(crate) fn scratch_dir() -> Option<&'static Path> {
    fork::scratch_dir()
}

/// In an isolated child, empties its directory for the next input.
pub(crate) fn renew_scratch_dir() {
    fork::renew_scratch_dir();
}

/// In a child, what tells the parent of each phase of a call.
pub(crate) fn phase_observer() -> Option<impl Fn(Phase) + Copy + 'static> {
    Beacon::of_this_child().map(|beacon| |phase| beacon.enter(Some(phase)))
}
