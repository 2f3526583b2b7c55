//! Memory that a worker shares with its parent. It tells which input the worker is on, at the cost
//! of a few stores.

use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU8, AtomicU64};

use smallscope_runtime::Phase;

const PHASES: [Phase; 4] = [Phase::Build, Phase::Call, Phase::Read, Phase::Drop];

static OF_THIS_CHILD: AtomicPtr<Beacon> = AtomicPtr::new(ptr::null_mut());

/// All zeros are a valid beacon, which a shared mapping relies on.
#[derive(Default)]
pub(crate) struct Beacon {
    /// One more than the position in its batch of the latest input, or 0 before the first.
    position: AtomicU64,
    step: AtomicU64,
    /// Changes with each run. An input may take several, and the limits apply to each.
    runs: AtomicU64,
    /// One more than the index in `PHASES`, or 0 outside the code under test.
    phase: AtomicU8,
    /// Set by the parent, to have the worker reply with what it has.
    pub(super) must_stop: AtomicBool,
    /// Set by the parent when another worker has run dry.
    pub(super) should_share: AtomicBool,
    pub(super) last_words: LastWords,
}

/// What a dying child knows, and its exit status does not tell.
#[derive(Default)]
#[cfg_attr(miri, allow(dead_code))]
pub(super) struct LastWords {
    /// The signal of a crash, or its exception code.
    pub signal: AtomicI32,
    pub has_overflowed: AtomicBool,
    /// It followed a pointer that it had read from a freed block.
    pub has_followed_poison: AtomicBool,
    pub may_be_out_of_memory: AtomicBool,
    /// It was smallscope that could not go on, so the input is not to blame.
    pub is_our_error: AtomicBool,
}

impl Beacon {
    /// Marks the start of an input.
    #[inline(always)]
    pub fn begin(&self, position: u64) {
        self.position.store(position + 1, Relaxed);
    }

    /// Marks the start of a step of the input, such as one call of a sequence.
    #[inline(always)]
    pub fn begin_step(&self, step: u64) {
        self.step.store(step, Relaxed);
    }

    /// `None` marks the return to smallscope's own code, which no limit applies to.
    #[inline(always)]
    pub fn enter(&self, phase: Option<Phase>) {
        let code = match phase {
            Some(phase) => phase as u8 + 1,
            None => 0,
        };
        self.phase.store(code, Relaxed);
        if let Some(Phase::Build) = phase {
            self.runs.store(self.runs.load(Relaxed) + 1, Relaxed);
        }
    }

    #[inline(always)]
    pub fn should_share(&self) -> bool {
        self.should_share.load(Relaxed)
    }

    #[inline(always)]
    pub fn must_stop(&self) -> bool {
        self.must_stop.load(Relaxed)
    }

    pub fn of_this_child() -> Option<&'static Self> {
        // SAFETY: only `adopt` sets the pointer, from a `'static` reference.
        unsafe { OF_THIS_CHILD.load(Relaxed).as_ref() }
    }

    pub(super) fn reset(&self) {
        self.position.store(0, Relaxed);
        self.must_stop.store(false, Relaxed);
        self.should_share.store(false, Relaxed);
        self.begin_step(0);
        self.enter(None);
    }

    pub(super) fn position(&self) -> Option<u64> {
        self.position.load(Relaxed).checked_sub(1)
    }
}

#[cfg_attr(miri, allow(dead_code))]
impl Beacon {
    pub(super) fn adopt(&'static self) {
        OF_THIS_CHILD.store(ptr::from_ref(self).cast_mut(), Relaxed);
    }

    pub(super) fn step(&self) -> u64 {
        self.step.load(Relaxed)
    }

    pub(super) fn runs(&self) -> u64 {
        self.runs.load(Relaxed)
    }

    pub(super) fn phase(&self) -> Option<Phase> {
        let index = self.phase.load(Relaxed).checked_sub(1)?;
        PHASES.get(usize::from(index)).copied()
    }
}
