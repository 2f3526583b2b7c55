//! Telling a leak from a cache that fills, and from blocks that another thread is about to free.

use super::census::Census;
use crate::{Fault, ObjectId};
use std::cell::Cell;
use std::time::{Duration, Instant};

/// A cache or a pool may grow for this many runs.
const MOST_REPEATS: u32 = 1024;
/// The repeats stop early, but not before this many, once they take this much time or memory.
const FEWEST_REPEATS: u32 = 4;
const MOST_TIME: Duration = Duration::from_millis(250);
const MOST_BYTES: usize = 16 << 20;
/// A leak that depends on chance, such as a hash order, need only leave a block in so many runs.
const RUNS_PER_BLOCK: u32 = 4;
/// Other threads have this long to free a block, and as long again after each that they free.
const GRACE: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_micros(100);

thread_local! {
    static IS_IN_A_BATCH: Cell<bool> = const { Cell::new(false) };
    /// It has a repeat of each run of the batch whose verdict was put off.
    static DOUBTS: Cell<Option<Census>> = const { Cell::new(None) };
}

/// Runs a batch of inputs. If their blocks are freed late by other threads, it waits once for all,
/// and not for each. Should a block remain, the batch is run again, waiting for each. `keep_alive`
/// tells a supervisor that a wait is no hang.
pub fn sharing_waits<T>(mut batch: impl FnMut() -> T, keep_alive: &mut dyn FnMut()) -> T {
    IS_IN_A_BATCH.set(true);
    let outcome = batch();
    IS_IN_A_BATCH.set(false);
    let are_freed = |census: Census| falls_below(1, &|| census.growth().bytes as isize, keep_alive);
    match DOUBTS.take().is_none_or(are_freed) {
        true => outcome,
        false => batch(),
    }
}

/// What a run left allocated, as far as its own thread can tell. Each block is given by an address
/// within it.
#[derive(Default)]
pub(crate) struct Leftovers {
    /// The input's nodes.
    pub nodes: Vec<(usize, ObjectId)>,
    /// Whether the run answers for its other blocks too, apart from the `exempt` ones.
    pub has_blocks: bool,
    pub exempt: Vec<usize>,
}

/// A run that left blocks allocated.
pub(crate) trait Repeat {
    /// Runs it again. `None` if it fails this time.
    fn again(&mut self) -> Option<Leftovers>;

    /// Tells a supervisor that this wait is no hang.
    fn keep_alive(&mut self);
}

/// What earlier runs of the same code have shown.
#[derive(Default)]
pub(crate) struct LeakCheck {
    /// The check has failed already, so further leaks get a shorter trial.
    has_leaked: bool,
    /// Waiting has paid, so it comes before further repeats.
    frees_late: bool,
}

impl LeakCheck {
    /// Repeats the run, and returns its leak if memory keeps growing. Within
    /// [`sharing_waits`], that verdict may be put off.
    #[cold]
    pub fn confirm(&mut self, run: &mut dyn Repeat) -> Option<Fault> {
        if let Some(census) = DOUBTS
            .take()
            .or_else(|| (self.frees_late && IS_IN_A_BATCH.get()).then(Census::begin))
        {
            census.pause(false);
            census.end_run(&run.again().unwrap_or_default());
            census.pause(true);
            DOUBTS.set(Some(census));
            return None;
        }
        let census = Census::begin();
        let most = match self.has_leaked {
            true => FEWEST_REPEATS,
            false => MOST_REPEATS,
        };
        // The quickest run stands for all, so that a busy machine does not cut the repeats short.
        let (mut repeats, mut quickest, mut is_shared) = (0, Duration::MAX, false);
        loop {
            let began = Instant::now();
            census.end_run(&run.again()?);
            (repeats, quickest) = (repeats + 1, quickest.min(began.elapsed()));
            let growth = census.growth();
            if growth.blocks < fewest_blocks(repeats) {
                return None;
            }
            if !is_shared && (self.frees_late || growth.is_shared) {
                is_shared = true;
                self.wait(&census, fewest_blocks(repeats), run)?;
            }
            let is_costly = growth.bytes > MOST_BYTES || quickest * repeats > MOST_TIME;
            if repeats == most || repeats >= FEWEST_REPEATS && is_costly {
                break;
            }
        }
        if is_shared || !self.has_leaked {
            self.wait(&census, fewest_blocks(repeats), run)?;
        }
        // A cache that is full by now may still hold more blocks than there were runs.
        let (level, more) = (census.growth().blocks, repeats.div_ceil(2));
        for _ in 0..more {
            census.end_run(&run.again()?);
        }
        let (growth, leaking) = (census.growth(), level + fewest_blocks(more));
        if growth.blocks < leaking {
            return None;
        }
        if growth.is_shared {
            self.wait(&census, leaking, run)?;
        }
        self.has_leaked = true;
        Some(census.leak())
    }

    /// `None` as soon as other threads have left fewer blocks than `leaking`.
    fn wait(&mut self, census: &Census, leaking: isize, run: &mut dyn Repeat) -> Option<()> {
        let is_freed = falls_below(leaking, &|| census.growth().blocks, &mut || {
            run.keep_alive()
        });
        self.frees_late |= is_freed;
        (!is_freed).then_some(())
    }
}

/// Waits for `amount` to fall below `level`, for as long as it keeps falling.
fn falls_below(level: isize, amount: &dyn Fn() -> isize, keep_alive: &mut dyn FnMut()) -> bool {
    let (mut least, mut since) = (isize::MAX, Instant::now());
    loop {
        let (is_over, amount) = (since.elapsed() > GRACE, amount());
        if amount < level {
            return true;
        }
        if amount < least {
            (least, since) = (amount, Instant::now());
        } else if is_over {
            return false;
        }
        keep_alive();
        std::thread::sleep((since.elapsed() / 8).clamp(POLL, GRACE / 50));
    }
}

/// How many blocks a leak leaves in so many runs, at the least.
fn fewest_blocks(runs: u32) -> isize {
    runs.div_ceil(RUNS_PER_BLOCK) as isize
}
