//! Running the code under test on workers, so that a crash or a hang is an outcome like any other.
//!
//! There is one protocol. The parent sends a [`Job`], which names some inputs of a batch, and the
//! worker replies with their [`Outcomes`]. A worker is a forked child, a thread of this process with a
//! spawned child on Windows, or else just a thread. In each, the code runs on a new thread with a stack of [`STACK_BYTES`].

mod beacon;
#[cfg(not(miri))]
mod death;
mod early_exit;
#[cfg(all(unix, not(miri)))]
mod fork;
mod limits;
#[cfg(any(windows, miri))]
mod no_isolation;
pub(crate) mod panics;
mod protocol;
mod queue;
#[cfg(not(miri))]
mod sanitizer;
#[cfg(all(windows, not(miri)))]
pub(crate) mod spawn;
#[cfg(not(all(windows, not(miri))))]
#[path = "no_spawn.rs"]
pub(crate) mod spawn;
#[cfg(not(miri))]
mod status;
mod threads;
#[cfg(not(miri))]
mod watchdog;

use std::path::Path;
use std::time::Duration;

use smallscope_plan::Error;
use smallscope_runtime::Phase;
use smallscope_translate::Interrupt;

pub(crate) use self::beacon::Beacon;
pub(crate) use self::limits::{Limits, Mode};
#[cfg(any(windows, miri))]
use self::no_isolation as isolation;
pub(crate) use self::protocol::{
    CRASHES, Crash, HANG, Job, Outcomes, STACK_OVERFLOW, Work, Worker, is_exhaustion, wire_struct,
};
pub(crate) use self::queue::Supervisor;
#[cfg(all(windows, not(miri)))]
use self::spawn as children;
#[cfg(all(unix, not(miri)))]
use self::{fork as children, fork as isolation};

/// A spawned child's connection: it sends a reply, and gives the next request. The first reply
/// only says that the child is ready.
pub(crate) type Exchange<'a> = &'a mut dyn FnMut(&[u8]) -> Vec<u8>;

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
    #[cfg(not(miri))]
    if limits.uses_children() {
        return children::with_pool(serve, limits, drive);
    }
    threads::with_pool(&|_, beacon, channel| serve(beacon, channel), drive)
}

fn can_start_children() -> bool {
    #[cfg(not(miri))]
    return children::can_start_children();
    #[cfg(miri)]
    false
}

#[cfg(not(miri))]
fn cannot_start(error: std::io::Error) -> Error {
    Error::new(format!(
        "cannot start a process for the code under test: {error}; \
         set SMALLSCOPE_IN_PROCESS=1 to do without one"
    ))
}

/// Fails if the calls are to be isolated, and cannot be.
pub(crate) fn try_isolation(limits: &Limits) -> Result<(), Error> {
    match limits.is_isolated {
        true => isolation::try_isolation(limits),
        false => Ok(()),
    }
}

/// The directory of this process, if it is an isolated child.
pub(crate) fn scratch_dir() -> Option<&'static Path> {
    isolation::scratch_dir()
}

/// In an isolated child, empties its directory for the next input.
pub(crate) fn renew_scratch_dir() {
    isolation::renew_scratch_dir();
}

/// In a child, what tells the parent of each phase of a call.
pub(crate) fn phase_observer() -> Option<impl Fn(Phase) + Copy + 'static> {
    Beacon::of_this_child().map(|beacon| |phase| beacon.enter(Some(phase)))
}
