//! One run, phase by phase: build, call, read, drop.

use crate::arena::Survey;
use crate::array::Array;
use crate::build::{Boxes, Built};
use crate::describe::Description;
use crate::memory::{Audit, Ledger, Leftovers, Nodes, Ours, tracked, untracked};
use crate::probe::run::{self as probes, Injection, Probed};
use crate::read::Pending;
use crate::subject::{Owners, Parameters};
use crate::{
    Builder, Condition, Fault, Heap, Outcome, Phase, Reader, Representation, Subject, passed,
};
use std::any::Any;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

const DEFAULT_MEMORY_LIMIT: usize = 1 << 30;

/// The buffers that runs share.
pub(crate) struct Session {
    description: Arc<Description>,
    pub ledger: Ledger,
    pub observer: Option<Box<dyn FnMut(Phase)>>,
    pub reports_leaks: bool,
    pub drops_values: bool,
    /// Whether the caller wants the state after. If not, it is left empty where that is safe.
    pub wants_state: bool,
    /// The callback that panics in a call.
    pub injection: Option<Injection>,
    /// Of the latest call.
    pub probed: Option<Probed>,
    /// Whether the latest call left nodes allocated that are nobody's to drop, and may hold items.
    has_orphans: bool,
    needs_reading: bool,
    /// The gravest of the current run. It stays here, as it is too large to pass from step to step.
    fault: Option<Fault>,
    /// What the latest run may have leaked. Only repeats can tell, which are up to its caller.
    pub leftovers: Option<Leftovers>,
    nodes: Nodes,
    built: Built,
    pending: Array<Pending>,
    survey: Survey,
    /// The input with positions for its indices.
    lowered: Heap,
    audit: Audit,
    /// The position of the argument that another is an alias of.
    aliased: Option<usize>,
}

impl Session {
    pub fn new(description: Arc<Description>) -> Self {
        let mut ledger = Ledger::new();
        ledger.limit = DEFAULT_MEMORY_LIMIT;
        if description.schema.has_probes {
            ledger.use_guards();
        }
        Session {
            ledger,
            leftovers: None,
            needs_reading: description.needs_reading(),
            description,
            observer: None,
            reports_leaks: true,
            drops_values: true,
            wants_state: true,
            injection: None,
            probed: None,
            fault: None,
            has_orphans: false,
            nodes: Nodes::default(),
            built: Built::default(),
            pending: Array::default(),
            survey: Survey::default(),
            lowered: Heap::default(),
            audit: Audit::default(),
            aliased: None,
        }
    }

    pub fn run<M, F: Subject<M>>(
        &mut self,
        function: &F,
        before: &Heap,
        after: Option<&mut Heap>,
    ) -> Outcome {
        probes::begin(self.injection);
        self.has_orphans = false;
        let Some(owners) = self.build::<M, F>(before, after.is_some()) else {
            return self.end(Outcome::NoValue);
        };
        if self.built.has_collision {
            self.abandon(owners, false);
            return self.end(Outcome::NoValue);
        }
        match after {
            Some(after) => self.call(function, owners, before, after),
            None => self.drop_input(owners),
        }
        self.end(Outcome::Returned)
    }

    #[inline(always)]
    pub fn skips_state(&self) -> bool {
        !self.wants_state && !self.needs_reading
    }

    /// Ends a run whose outcome is `otherwise`, unless it has a fault.
    fn end(&mut self, otherwise: Outcome) -> Outcome {
        if let Some(misuse) = self.ledger.settle()
            && otherwise == Outcome::Returned
        {
            self.fail(misuse.fault(&self.nodes));
        }
        if self.leftovers.is_some() && (self.fault.is_some() || probes::is_provoked()) {
            self.leftovers = None;
        }
        let must_drop_items = self.reports_leaks
            && self.drops_values
            && !self.has_orphans
            && !self.built.has_owning_cycle
            && !self.built.has_collision;
        self.probed = probes::end(&mut self.fault, must_drop_items);
        match self.fault {
            None => otherwise,
            Some(_) => self.fault.take().map_or(otherwise, Outcome::Failed),
        }
    }

    #[cold]
    fn fail(&mut self, fault: Fault) {
        record(&mut self.fault, fault);
    }

    pub fn judge<M, F: Condition<M>>(
        &mut self,
        condition: &F,
        before: &Heap,
    ) -> Result<Option<bool>, Fault> {
        let mut verdict = None;
        if let Some(mut owners) = self.build::<M, F>(before, false) {
            // What the condition allocates is not the input's, and must not be discarded with it.
            self.ledger.records_births = false;
            if !self.built.has_collision {
                let aliased = self.aliased;
                self.enter(Phase::Call);
                self.attempt(Phase::Call, &mut |_, _| {
                    // SAFETY: a `bool` borrows nothing.
                    let arguments = unsafe { F::Arguments::lend(&mut owners, aliased) };
                    verdict = Some(condition.call(arguments));
                });
            }
            self.abandon(owners, F::Arguments::MAY_TAKE);
        }
        self.ledger.settle();
        match self.fault {
            None => Ok(verdict),
            Some(_) => self.fault.take().map_or(Ok(verdict), Err),
        }
    }

    /// `None` after a fault, or if the heap is found to be no value before anything is built.
    #[inline]
    fn build<M, F: Subject<M>>(
        &mut self,
        before: &Heap,
        is_for_call: bool,
    ) -> Option<Owners<M, F>> {
        self.enter(Phase::Build);
        let description = &*self.description;
        let (schema, traits) = (&description.schema, &description.traits);
        (self.ledger).begin(is_for_call || traits.has_shared || traits.may_be_malformed);
        self.aliased = None;
        if let Representation::Aliased(first, second) = before.representation() {
            let (first, second) = (schema.argument_of(first)?, schema.argument_of(second)?);
            if first >= second || !F::Arguments::can_alias(first, second) {
                return None;
            }
            self.aliased = (second < F::Arguments::values().len()).then_some(first);
        }
        let mut heap = before;
        (self.built).prepare(heap, &mut self.nodes, Boxes::of(description, is_for_call));
        self.built.pins.prepare(&description.pinned, heap);
        if description.has_arenas {
            self.lowered.copy_from(before);
            if !self.survey.lower(schema, &mut self.lowered) {
                return None;
            }
            heap = &self.lowered;
        }
        let mut owners = None;
        let built = tracked_step(&mut self.ledger, Phase::Build, &mut || {
            let (nodes, built) = (&mut self.nodes, &mut self.built);
            owners = Some(Builder::run(
                schema,
                heap,
                nodes,
                built,
                F::Arguments::build,
            ));
        });
        self.ledger.note_inputs(&self.nodes);
        if let Err(fault) = built {
            self.fail(*fault);
        }
        owners
    }

    #[inline]
    fn call<M, F: Subject<M>>(
        &mut self,
        function: &F,
        owners: Owners<M, F>,
        before: &Heap,
        after: &mut Heap,
    ) {
        // These are not dropped if they turn out to be corrupt.
        let (mut owners, mut result) = (ManuallyDrop::new(owners), ManuallyDrop::new(None));
        let aliased = self.aliased;
        self.enter(Phase::Call);
        let has_returned = self.attempt(Phase::Call, &mut |_, _| {
            // SAFETY: the result is dropped first, or not at all.
            let arguments = unsafe { F::Arguments::lend(&mut owners, aliased) };
            result = ManuallyDrop::new(Some(function.call(arguments)));
        });
        // After a panic, only raw pointers need a look, to tell whether dropping is safe.
        let has_raw = self.description.has_raw;
        let is_read = match has_returned {
            true => !self.skips_state(),
            false => has_raw && self.drops_values,
        };
        if !is_read {
            after.clear();
        } else if !self.read::<M, F>(&owners, result.as_ref(), before, after) {
            return;
        }
        if self.drops_values {
            let after = if has_raw { Some(&*after) } else { None };
            // SAFETY: this runs once, and neither is used again. Dropping in place leaves a borrowed
            // result unmoved.
            self.drop_values(after, self.reports_leaks, &mut || unsafe {
                ManuallyDrop::drop(&mut result);
                ManuallyDrop::drop(&mut owners);
            });
        }
    }

    /// Says whether the values are safe to drop.
    #[inline]
    fn read<M, F: Subject<M>>(
        &mut self,
        owners: &Owners<M, F>,
        result: Option<&F::Result>,
        before: &Heap,
        after: &mut Heap,
    ) -> bool {
        self.enter(Phase::Read);
        let description = &*self.description;
        let (freed, mut found) = (self.ledger.freed(), None);
        let read = step(Phase::Read, &mut || {
            let mut reader = Reader::new(
                description,
                after,
                &mut self.nodes,
                freed,
                &mut self.pending,
            );
            // The result comes first: reading what it borrows from would end a `&mut`.
            reader
                .root_slots(description.schema.parameters.len())
                .put_if_any(result);
            F::Arguments::read(owners, &mut reader.root_slots(0));
            found = reader.finish();
            if description.has_raw {
                let node = |object| self.built.node(object);
                passed::read(&description.schema, before, &node, &mut reader);
            }
        });
        self.end_reading(read, found, before, after)
    }

    fn end_reading(
        &mut self,
        read: Result<(), Box<Fault>>,
        found: Option<Box<Fault>>,
        before: &Heap,
        after: &mut Heap,
    ) -> bool {
        if let Err(fault) = read {
            self.fail(*fault);
            return !self.description.has_raw;
        }
        let mut is_safe = true;
        if let Some(fault) = found {
            is_safe = !fault.forbids_drop();
            self.fail(*fault);
        }
        if self.description.has_arenas {
            if let Some(fault) = self.survey.raise(&self.description.schema, after) {
                self.fail(fault);
            }
            self.survey.match_positions(before, after);
        }
        if let Representation::Aliased(first, second) = before.representation() {
            after.repeat_argument(first, second);
        }
        is_safe
    }

    /// Drops values that no call has had.
    fn drop_input<T>(&mut self, owners: T) {
        let mut owners = Some(owners);
        self.drop_values(None, false, &mut || drop(owners.take()));
    }

    /// Drops the values, and then whatever they left that is nobody's to drop.
    fn drop_values(&mut self, after: Option<&Heap>, seeks_leaks: bool, drop_all: &mut dyn FnMut()) {
        self.enter(Phase::Drop);
        if !self.description.pinned.is_empty() {
            self.nodes.forget_pinned();
        }
        let is_dropped = self.attempt(Phase::Drop, &mut |built, nodes| {
            drop_all();
            built.release(nodes);
        });
        if is_dropped && self.ledger.is_auditing && !self.ledger.is_balanced() {
            self.audit(after, seeks_leaks && !self.built.has_owning_cycle);
        }
    }

    fn audit(&mut self, after: Option<&Heap>, seeks_leaks: bool) {
        let audited = step(Phase::Drop, &mut || {
            let (audit, ledger) = (&mut self.audit, &mut self.ledger);
            self.leftovers =
                audit.clean_up(&self.description, &self.nodes, ledger, after, seeks_leaks);
        });
        self.has_orphans = self.audit.has_left_orphans;
        if let Err(fault) = audited {
            self.fail(*fault);
        }
    }

    /// Gets rid of arguments that may break their types' invariants. With raw pointers among them
    /// a `Drop` could then loop or crash, so their memory is freed without running it.
    /// `were_open` says whether code of the user's had them by value or by `&mut`.
    fn abandon<T>(&mut self, owners: T, were_open: bool) {
        if self.description.has_raw || self.built.is_malformed {
            std::mem::forget(owners);
            self.nodes.forget_pinned();
            let traits = self.description.traits;
            let ours = match were_open || traits.lets_go || traits.reads_with_user_code {
                true => Ours::RawNodes,
                false if self.built.ran_user_code => Ours::Nodes,
                false => Ours::AllBlocks,
            };
            // SAFETY: the arguments are forgotten, and no code could take what `ours` names out of them.
            unsafe { Audit::discard(&self.nodes, &mut self.ledger, ours) }
        } else {
            // The function was not called, so it is not to blame for what a `Drop` does here.
            let earlier = self.fault.take();
            self.drop_input(owners);
            self.fault = earlier;
        }
    }

    /// Runs code under test, in which a probe's callback may panic. Says whether it returned.
    fn attempt(&mut self, phase: Phase, work: &mut dyn FnMut(&mut Built, &mut Nodes)) -> bool {
        let work = &mut || work(&mut self.built, &mut self.nodes);
        match probes::armed(|| tracked_step(&mut self.ledger, phase, work)) {
            Ok(()) => true,
            Err(fault) => {
                self.fail(*fault);
                false
            }
        }
    }

    #[inline]
    pub fn enter(&mut self, phase: Phase) {
        if let Some(observe) = &mut self.observer {
            observe(phase);
        }
    }
}

/// A run's first fault is the likely cause of a later one, unless a probe has provoked it.
pub(crate) fn record(gravest: &mut Option<Fault>, later: Fault) {
    let is_outranked =
        |first: &Fault| later.is_of_memory() && !first.is_of_memory() && probes::is_provoked();
    if gravest.as_ref().is_none_or(is_outranked) {
        *gravest = Some(later);
    }
}

#[inline(always)]
fn tracked_step(
    ledger: &mut Ledger,
    phase: Phase,
    work: &mut dyn FnMut(),
) -> Result<(), Box<Fault>> {
    tracked(ledger, || step(phase, work))
}

/// [`caught`], compiled once and not for each function.
#[inline(never)]
fn step(phase: Phase, work: &mut dyn FnMut()) -> Result<(), Box<Fault>> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(()) => Ok(()),
        Err(payload) => Err(untracked(|| Box::new(panic(phase, &*payload)))),
    }
}

#[inline]
pub fn caught<T>(phase: Phase, work: impl FnOnce() -> T) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| untracked(|| panic(phase, &*payload)))
}

#[cold]
fn panic(phase: Phase, payload: &(dyn Any + Send)) -> Fault {
    let message = match payload.downcast_ref::<String>() {
        Some(message) => message,
        None => *payload
            .downcast_ref()
            .unwrap_or(&"a value that is not a string"),
    };
    Fault::Panic {
        phase,
        message: message.to_owned(),
    }
}
