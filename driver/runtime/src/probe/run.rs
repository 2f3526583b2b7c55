//! What the probes know of the run that their thread is in.
//!
//! Whoever calls the code under test brackets one input with [`begin`] and [`end`], and lets
//! callbacks panic only within [`armed`].

use super::injection::Callback;
pub use super::injection::{Calls, Injection};
use super::register::{self, Book};
use crate::Fault;
use std::cell::{Cell, RefCell};
use std::sync::MutexGuard;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::time::{Duration, Instant};

/// The payload of an injected panic.
const INJECTED: &str = "smallscope made this callback panic";
/// A cache of items may grow for this many runs.
const FILLING_RUNS: u32 = 16;
/// How long another thread may take to drop the items that it was sent.
const GRACE: Duration = Duration::from_millis(250);

/// Zero-sized items that were made, less those that were dropped, on threads that are in no run.
/// Such an item cannot say which run it belongs to.
static STRAY_ZERO_SIZED: AtomicI64 = AtomicI64::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Outside,
    /// No probe has been made or used yet.
    Idle,
    Used,
}

struct Run {
    mode: Cell<Mode>,
    is_armed: Cell<bool>,
    injection: Cell<Option<Injection>>,
    /// It is valid in [`Mode::Used`].
    state: RefCell<State>,
}

struct State {
    register: u16,
    calls: Calls,
    has_panicked: bool,
    breaks_contract: bool,
    /// With [`STRAY_ZERO_SIZED`], the number of zero-sized items that are alive.
    zero_sized: i64,
}

impl State {
    const fn new(register: u16, zero_sized: i64) -> Self {
        Self {
            register,
            calls: Calls::NONE,
            has_panicked: false,
            breaks_contract: false,
            zero_sized,
        }
    }

    fn is_provoked(&self) -> bool {
        self.breaks_contract || self.has_panicked
    }

    fn zero_sized_alive(&self) -> i64 {
        self.zero_sized + STRAY_ZERO_SIZED.load(Relaxed)
    }
}

thread_local! {
    static RUN: Run = const {
        Run {
            mode: Cell::new(Mode::Outside),
            is_armed: Cell::new(false),
            injection: Cell::new(None),
            state: RefCell::new(State::new(0, 0)),
        }
    };
}

/// What a run that used probes did with them.
#[derive(Clone, Copy, Debug)]
pub struct Probed {
    /// The callbacks that could have panicked.
    pub calls: Calls,
    /// False after an injected panic that escaped, a false size hint or an inconsistent order:
    /// then neither the result nor the state after means anything.
    pub is_judged: bool,
}

/// Starts a run, in which the callback `injection` panics.
#[inline]
pub fn begin(injection: Option<Injection>) {
    RUN.with(|run| {
        run.mode.set(Mode::Idle);
        run.injection.set(injection);
    });
}

/// Runs `work`, which must not unwind, with its callbacks counted and liable to panic.
#[inline]
pub fn armed<T>(work: impl FnOnce() -> T) -> T {
    RUN.with(|run| run.is_armed.set(true));
    let result = work();
    RUN.with(|run| run.is_armed.set(false));
    result
}

/// Runs `work` as if outside the run, so that the items that it makes need never be dropped.
pub(crate) fn unwatched<T>(work: impl FnOnce() -> T) -> T {
    let mode = RUN.with(|run| run.mode.replace(Mode::Outside));
    let result = work();
    RUN.with(|run| run.mode.set(mode));
    result
}

pub(super) fn is_running() -> bool {
    RUN.with(|run| run.mode.get() != Mode::Outside)
}

/// Whether a callback has panicked in this run, or a probe has broken its contract. The run may then
/// leak, and a panic may be forgiven, so it must not hide a memory fault.
pub fn is_provoked() -> bool {
    RUN.with(|run| run.mode.get() == Mode::Used && run.state.borrow().is_provoked())
}

/// The callbacks of this run so far that could have panicked. `None` if it has used no probe.
pub fn calls() -> Option<Calls> {
    RUN.with(|run| (run.mode.get() == Mode::Used).then(|| run.state.borrow().calls))
}

/// Ends a run whose values have all been dropped. `None` if it used no probe.
///
/// A `fault` that the probes provoked is taken away, unless it is a memory fault. The misuse of an
/// item takes the place of any other, which it has probably caused. An item that was never dropped
/// takes only that of a leak, and only with `reports_leaks`.
#[inline]
pub fn end(fault: &mut Option<Fault>, reports_leaks: bool) -> Option<Probed> {
    match RUN.with(|run| run.mode.replace(Mode::Outside)) {
        Mode::Used => Some(RUN.with(|run| close(&run.state.borrow(), fault, reports_leaks))),
        _ => None,
    }
}

/// If `fault` is that an item was never dropped, keeps it only if running the input `again` goes on
/// leaving items, as a `OnceLock` or a small cache does not.
pub fn confirm_undropped(fault: &mut Option<Fault>, again: &mut dyn FnMut() -> Option<Fault>) {
    let is_undropped = |fault: &Fault| matches!(fault, Fault::Item { kind, .. } if kind == "leak");
    if fault.as_ref().is_some_and(is_undropped) {
        *fault = (0..2 * FILLING_RUNS)
            .find_map(|repeat| again().filter(|own| repeat >= FILLING_RUNS || !is_undropped(own)));
    }
}

fn close(state: &State, fault: &mut Option<Fault>, reports_leaks: bool) -> Probed {
    let has_escaped = matches!(fault, Some(Fault::Panic { message, .. }) if message == INJECTED);
    let is_judged = !has_escaped && !state.breaks_contract;
    fault.take_if(|fault| match fault {
        Fault::Panic { .. } | Fault::Unreadable { .. } => !is_judged && !fault.is_assumption(),
        Fault::Leak { .. } => state.is_provoked(),
        _ => false,
    });
    let leak = match fault {
        None | Some(Fault::Leak { .. }) if reports_leaks && !state.is_provoked() => {
            undropped(state)
        }
        _ => None,
    };
    let misuse = register::book(state.register).and_then(|mut book| book.take_misuse());
    if let Some((kind, message)) = misuse.or(leak.map(|message| ("leak", message))) {
        let kind = kind.to_owned();
        *fault = Some(Fault::Item { kind, message });
    }
    register::close(state.register);
    Probed {
        calls: state.calls,
        is_judged,
    }
}

fn undropped(state: &State) -> Option<String> {
    // Once the check is known to fail, waiting would only slow down the shrinking.
    static HAS_LEAKED: AtomicBool = AtomicBool::new(false);
    let mut first_seen = None;
    loop {
        let undropped = match state.zero_sized_alive() {
            ..=0 => register::book(state.register)?.undropped()?,
            1 => "1 item was never dropped".to_owned(),
            count => format!("{count} items were never dropped"),
        };
        let grace = GRACE / if HAS_LEAKED.load(Relaxed) { 250 } else { 1 };
        if first_seen.get_or_insert_with(Instant::now).elapsed() > grace {
            HAS_LEAKED.store(true, Relaxed);
            return Some(undropped);
        }
        std::thread::sleep(Duration::from_micros(50));
    }
}

/// `None` outside a run.
#[inline]
fn with_state<T>(work: impl FnOnce(&Run, &mut State) -> T) -> Option<T> {
    RUN.with(|run| {
        match run.mode.get() {
            Mode::Outside => return None,
            Mode::Used => {}
            Mode::Idle => {
                let state = State::new(register::open(), -STRAY_ZERO_SIZED.load(Relaxed));
                run.state.replace(state);
                run.mode.set(Mode::Used);
            }
        }
        Some(work(run, &mut run.state.borrow_mut()))
    })
}

/// Counts a callback, and panics if it is the chosen one.
#[inline]
pub(super) fn call(callback: Callback) {
    let is_chosen = with_state(|run, state| {
        // A panic during unwinding would abort, whatever the code under test does.
        let is_chosen = run.is_armed.get()
            && !std::thread::panicking()
            && Some(state.calls.count(callback)) == run.injection.get();
        state.has_panicked |= is_chosen;
        is_chosen
    });
    if is_chosen == Some(true) {
        // This passes the panic hook by, which is faster and prints nothing.
        std::panic::resume_unwind(Box::new(INJECTED));
    }
}

/// Notes that a probe breaks the contract of its trait.
pub(super) fn break_contract() {
    with_state(|_, state| state.breaks_contract = true);
}

/// Takes that back, for a probe that was built and never given to the code under test.
pub fn restore_contract() {
    RUN.with(|run| run.state.borrow_mut().breaks_contract = false);
}

/// The position of this run's register.
#[inline]
pub(super) fn register() -> Option<u16> {
    with_state(|_, state| state.register)
}

/// Where to report what no ticket can be trusted for.
pub(super) fn book() -> Option<MutexGuard<'static, Book>> {
    // A worker process has one run at a time, and so uses the first register.
    register::book(register().unwrap_or(0))
}

/// Counts a zero-sized item that is made (1), used (0) or dropped (-1).
pub(super) fn count_zero_sized(change: i64) {
    let alive = with_state(|_, state| {
        state.zero_sized += change;
        state.zero_sized_alive()
    });
    let (kind, message) = match (alive, change) {
        (None, _) => {
            STRAY_ZERO_SIZED.fetch_add(change, Relaxed);
            return;
        }
        (Some(..0), _) => ("double drop", "more items were dropped than were made"),
        (Some(0), 0) => ("use after drop", "an item was used after all were dropped"),
        _ => return,
    };
    if let Some(mut book) = book() {
        book.report(kind, || message.to_owned());
    }
}
