//! The memory audit for a run that its caller makes step by step, such as a sequence of calls.

use crate::memory::{LeakCheck, Ledger, Leftovers, Nodes, Repeat, tracked};
use crate::probe::run as probes;
use crate::session::record;
use crate::{Fault, Schema};

/// A run is [`begin`](Self::begin), some steps, and [`end`](Self::end) once all its values are dropped.
/// It knows no nodes, so no block is exempt.
pub struct Auditor {
    ledger: Ledger,
    leaks: LeakCheck,
}

/// Makes the steps of a run again, and says whether they passed.
type Steps<'a> = &'a mut dyn FnMut(&mut Auditor) -> bool;

struct Suspect<'a> {
    auditor: &'a mut Auditor,
    steps: Steps<'a>,
    keep_alive: &'a dyn Fn(),
}

impl Auditor {
    /// For calls of these types.
    pub fn new(schema: &Schema) -> Self {
        let mut ledger = Ledger::new();
        if schema.has_probes {
            ledger.use_guards();
        }
        let leaks = LeakCheck::default();
        Auditor { ledger, leaks }
    }

    pub fn begin(&mut self) {
        self.ledger.begin(true);
    }

    /// Runs a step, which must not unwind.
    #[inline]
    pub fn track<T>(&mut self, step: impl FnOnce() -> T) -> T {
        tracked(&mut self.ledger, step)
    }

    /// Adds any memory fault to the run's `fault`, and says whether the run may have leaked. It must
    /// come before the probes' own end.
    pub fn end(&mut self, fault: &mut Option<Fault>, seeks_leaks: bool) -> bool {
        let is_suspect = seeks_leaks && self.ledger.may_have_left(0) && !probes::is_provoked();
        if let Some(misuse) = self.ledger.settle() {
            record(fault, misuse.fault(&Nodes::default()));
        }
        is_suspect
    }

    /// The leak of a run that may have leaked, if repeating its `steps` confirms one. `keep_alive`
    /// tells a supervisor that a wait for other threads is no hang.
    pub fn confirm(&mut self, steps: Steps<'_>, keep_alive: &dyn Fn()) -> Option<Fault> {
        let mut leaks = std::mem::take(&mut self.leaks);
        let leak = leaks.confirm(&mut Suspect {
            auditor: self,
            steps,
            keep_alive,
        });
        self.leaks = leaks;
        leak
    }

    /// Takes the `fault` of an item that was never dropped away, unless repeating the `steps` confirms it.
    pub fn confirm_undropped(&mut self, fault: &mut Option<Fault>, steps: Steps<'_>) {
        probes::confirm_undropped(fault, &mut || self.repeat(steps, true).2);
    }

    /// Whether the steps passed, whether they may have left blocks, and any fault that is found at the end.
    fn repeat(&mut self, steps: Steps<'_>, must_drop_items: bool) -> (bool, bool, Option<Fault>) {
        let mut fault = None;
        probes::begin(None);
        self.begin();
        let has_passed = steps(self);
        let has_blocks = self.end(&mut fault, true);
        probes::end(&mut fault, must_drop_items);
        (has_passed, has_blocks, fault)
    }
}

impl Repeat for Suspect<'_> {
    fn again(&mut self) -> Option<Leftovers> {
        let (has_passed, has_blocks, fault) = self.auditor.repeat(self.steps, false);
        (has_passed && fault.is_none()).then(|| Leftovers {
            has_blocks,
            ..Leftovers::default()
        })
    }

    fn keep_alive(&mut self) {
        (self.keep_alive)();
    }
}
