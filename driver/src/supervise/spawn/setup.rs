//! A spawned child's own side. The test's thread reports what the process uses, and a second
//! thread serves the requests.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::io::{FromRawHandle, OwnedHandle, RawHandle};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Duration;

use smallscope_runtime::{Wire, is_near_poison, last_words};

use super::system::{self, Exception, Shared};
use crate::supervise::protocol::{framed, read_framed};
use crate::supervise::status::{ACCESS_VIOLATION, STACK_OVERFLOW};
use crate::supervise::watchdog::Usage;
use crate::supervise::{Beacon, Exchange, STACK_BYTES, TICK, panics, wire_struct};

/// It is set for a child, whose standard input is then its greeting.
pub(super) const VARIABLE: &str = "SMALLSCOPE_WORKER";
/// Windows does not tell a thread that sleeps from one that waits for a processor. So a process
/// counts as asleep while its share of a processor is below this, on average over some ticks.
const SLEEPING_SHARE: f64 = 0.02;
const AVERAGED_TICKS: f64 = 10.0;

/// The child's handles. What it is to do follows them.
pub(super) struct Greeting {
    pub page: usize,
    pub requests: usize,
    pub replies: usize,
}

wire_struct! { Greeting { page, requests, replies } }

pub(super) struct Page {
    /// Its position counts the requests.
    pub beacon: Beacon,
    microseconds: AtomicU64,
    resident: AtomicUsize,
    is_asleep: AtomicBool,
}

impl Page {
    pub fn usage(&self) -> Usage {
        Usage {
            processor: Duration::from_micros(self.microseconds.load(Relaxed)),
            resident: self.resident.load(Relaxed),
            // Between calls it waits for the parent.
            is_asleep: self.is_asleep.load(Relaxed) && self.beacon.phase().is_some(),
        }
    }
}

/// What a child has from its parent.
pub(crate) struct Parent {
    pub errand: Vec<u8>,
    page: Shared<Page>,
    requests: File,
    replies: File,
}

/// `None` unless this process is a child.
pub(crate) fn parent() -> Option<&'static Parent> {
    static PARENT: LazyLock<Option<Parent>> = LazyLock::new(|| {
        std::env::var_os(VARIABLE)?;
        // SAFETY: on Windows any thread may change the environment.
        unsafe { std::env::remove_var(VARIABLE) };
        Some(Parent::read().unwrap_or_else(|| system::exit(1)))
    });
    PARENT.as_ref()
}

impl Parent {
    fn read() -> Option<Self> {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).ok()?;
        let mut errand = bytes.as_slice();
        let greeting = Greeting::decode(&mut errand)?;
        // SAFETY: the parent made these handles for this process, the first of them for a page.
        unsafe {
            let own = |handle| OwnedHandle::from_raw_handle(handle as RawHandle);
            Some(Self {
                errand: errand.to_vec(),
                page: Shared::map(&own(greeting.page)).ok()?,
                requests: own(greeting.requests).into(),
                replies: own(greeting.replies).into(),
            })
        }
    }

    /// The rest of the child's life. `serve` returns only if it cannot go on.
    pub fn live(&'static self, serve: &(dyn Fn(Exchange) -> Option<()> + Sync)) -> ! {
        let beacon = &self.page.beacon;
        beacon.adopt();
        panics::install_hook();
        system::on_exception(on_overflow, on_crash);
        let work = || {
            let mut exchange = |reply: &[u8]| {
                beacon.enter(None);
                // What the call printed must arrive before its reply does.
                last_words();
                let _ = (&self.replies).write_all(&framed(reply));
                let request = read_framed(&self.requests).unwrap_or_else(|| system::exit(0));
                beacon.begin(beacon.position().map_or(0, |last| last + 1));
                request
            };
            let _ = catch_unwind(AssertUnwindSafe(|| serve(&mut exchange)));
            give_up(
                beacon,
                "the code under test corrupted the memory of its process",
            )
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            if thread.spawn_scoped(scope, work).is_err() {
                give_up(beacon, "cannot start a thread for the code under test");
            }
            self.report_usage()
        })
    }

    /// It does not allocate, as the memory audit would put that down to the call.
    fn report_usage(&self) -> ! {
        let (page, mut share, mut before) = (&self.page, 1.0, system::own_usage().0);
        while !page.beacon.must_stop() {
            let (processor, resident) = system::own_usage();
            share += ((processor - before).div_duration_f64(TICK) - share) / AVERAGED_TICKS;
            before = processor;
            (page.microseconds).store(processor.as_micros() as u64, Relaxed);
            page.resident.store(resident, Relaxed);
            page.is_asleep.store(share < SLEEPING_SHARE, Relaxed);
            std::thread::sleep(TICK);
        }
        last_words();
        system::exit(0)
    }
}

/// Ends the child for a reason of smallscope's own, which the parent reports as an error.
fn give_up(beacon: &Beacon, reason: &str) -> ! {
    beacon.last_words.is_our_error.store(true, Relaxed);
    eprintln!("\n{reason}");
    system::exit(1)
}

/// The thread has no stack left to flush with, so it leaves that and the end to the other one.
extern "system" fn on_overflow(exception: &&Exception) -> i32 {
    const NOT_HANDLED: i32 = 0;
    if exception.code == STACK_OVERFLOW
        && let Some(beacon) = Beacon::of_this_child()
    {
        beacon.last_words.has_overflowed.store(true, Relaxed);
        beacon.must_stop.store(true, Relaxed);
        system::sleep_for_good();
    }
    NOT_HANDLED
}

/// `abort` does not come here, so what it leaves unflushed is lost.
extern "system" fn on_crash(exception: &&Exception) -> i32 {
    if let Some(beacon) = Beacon::of_this_child() {
        let words = &beacon.last_words;
        words.signal.store(exception.code as i32, Relaxed);
        let has_address = exception.code == ACCESS_VIOLATION && exception.parameter_count >= 2;
        (words.has_followed_poison).store(
            has_address && is_near_poison(exception.parameters[1]),
            Relaxed,
        );
        last_words();
    }
    system::exit(exception.code)
}
