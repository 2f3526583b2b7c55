//! One run, phase by phase: build, call, read, drop.

use crate::arena::Survey;
use crate::build::{Boxes, Built};
use crate::describe::Description;
use crate::memory::{Audit, Ledger, Leftovers, Nodes, Ours, tracked};
use crate::probe::run::{self as probes, Injection, Probed};
use crate::read::Pending;
use crate::subject::{Owners, Parameters};
use crate::{
    Builder, Condition, Fault, Heap, ObjectId, Outcome, Phase, Reader, Representation, Subject,
    passed,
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
    /// The callback that panics in a call.
    pub injection: Option<Injection>,
    /// Of the latest call.
    pub probed: Option<Probed>,
    /// Whether the latest call left nodes allocated that are nobody's to drop, and may hold items.
    has_orphans: bool,
    /// What the latest run may have leaked. Only repeats can tell, which are up to its caller.
    pub leftovers: Option<Leftovers>,
    nodes: Nodes,
    built: Built,
    pending: Vec<Pending>,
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
            description,
            observer: None,
            reports_leaks: true,
            drops_values: true,
            injection: None,
            probed: None,
            has_orphans: false,
            nodes: Nodes::default(),
            built: Built::default(),
            pending: Vec::new(),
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
        let outcome = self.run_phases(function, before, after);
        self.end_probes(outcome)
    }

    #[inline]
    fn end_probes(&mut self, outcome: Outcome) -> Outcome {
        let (mut fault, otherwise) = match outcome {
            Outcome::Failed(fault) => (Some(fault), Outcome::Returned),
            other => (None, other),
        };
        let must_drop_items = self.reports_leaks
            && self.drops_values
            && !self.has_orphans
            && !self.built.has_owning_cycle
            && !self.built.has_collision;
        self.probed = probes::end(&mut fault, must_drop_items);
        fault.map_or(otherwise, Outcome::Failed)
    }

    #[inline]
    fn run_phases<M, F: Subject<M>>(
        &mut self,
        function: &F,
        before: &Heap,
        after: Option<&mut Heap>,
    ) -> Outcome {
        let outcome = match (self.build::<M, F>(before, after.is_some()), after) {
            (Err(outcome), _) => outcome,
            (Ok(owners), _) if self.built.has_collision => {
                self.abandon(owners, false);
                Outcome::NoValue
            }
            (Ok(owners), Some(after)) => outcome(self.call(function, owners, before, after)),
            (Ok(owners), None) => outcome(self.drop_values(|| drop(owners), None, false)),
        };
        self.end(outcome)
    }

    fn end(&mut self, outcome: Outcome) -> Outcome {
        let outcome = match (self.ledger.settle(), outcome) {
            (None, outcome) => outcome,
            (Some(misuse), Outcome::Failed(first)) => {
                Outcome::Failed(graver(first, misuse.fault(&self.nodes)))
            }
            (Some(misuse), Outcome::Returned) => Outcome::Failed(misuse.fault(&self.nodes)),
            (Some(_), Outcome::NoValue) => Outcome::NoValue,
        };
        if self.leftovers.is_some() && (outcome != Outcome::Returned || probes::is_provoked()) {
            self.leftovers = None;
        }
        outcome
    }

    pub fn judge<M, F: Condition<M>>(
        &mut self,
        condition: &F,
        before: &Heap,
    ) -> Result<Option<bool>, Fault> {
        let verdict = match self.build::<M, F>(before, false) {
            Err(Outcome::Failed(fault)) => Err(fault),
            Err(_) => Ok(None),
            Ok(mut owners) => {
                // What the condition allocates is not the input's, and must not be discarded with it.
                self.ledger.records_births = false;
                let (has_value, aliased) = (!self.built.has_collision, self.aliased);
                let judge = || {
                    has_value.then(|| {
                        // SAFETY: a `bool` borrows nothing.
                        let arguments = unsafe { F::Arguments::lend(&mut owners, aliased) };
                        condition.call(arguments)
                    })
                };
                let verdict = self.phase(Phase::Call, judge);
                self.abandon(owners, F::Arguments::MAY_TAKE);
                verdict
            }
        };
        self.ledger.settle();
        verdict
    }

    #[inline]
    fn build<M, F: Subject<M>>(
        &mut self,
        before: &Heap,
        is_for_call: bool,
    ) -> Result<Owners<M, F>, Outcome> {
        self.enter(Phase::Build);
        let schema = &self.description.schema;
        self.ledger.is_auditing = is_for_call
            || !self.description.shared_layouts.is_empty()
            || self.description.traits.may_be_malformed;
        self.ledger.records_births = self.ledger.is_auditing;
        self.aliased = None;
        if let Representation::Aliased(first, second) = before.representation() {
            match [first, second].map(|field| schema.argument_of(field)) {
                [Some(first), Some(second)]
                    if first < second && F::Arguments::can_alias(first, second) =>
                {
                    self.aliased = (second < F::Arguments::values().len()).then_some(first);
                }
                _ => return Err(Outcome::NoValue),
            }
        }
        let mut heap = before;
        self.built.prepare(
            heap,
            &mut self.nodes,
            Boxes::of(&self.description, is_for_call),
        );
        self.built.pins.prepare(&self.description.pinned, heap);
        if self.description.has_arenas {
            self.lowered.copy_from(before);
            if !self.survey.lower(schema, &mut self.lowered) {
                return Err(Outcome::NoValue);
            }
            heap = &self.lowered;
        }
        let build = || {
            Builder::run(
                schema,
                heap,
                &mut self.nodes,
                &mut self.built,
                F::Arguments::build,
            )
        };
        let owners = tracked(&mut self.ledger, || caught(Phase::Build, build));
        self.ledger
            .inputs
            .extend(self.nodes.iter().map(|node| node.inside()));
        owners.map_err(Outcome::Failed)
    }

    #[inline]
    fn call<M, F: Subject<M>>(
        &mut self,
        function: &F,
        owners: Owners<M, F>,
        before: &Heap,
        after: &mut Heap,
    ) -> Result<(), Fault> {
        // These are not dropped if they turn out to be corrupt.
        let mut owners = ManuallyDrop::new(owners);
        let aliased = self.aliased;
        // SAFETY: the result is dropped first, or not at all.
        let called = self.phase(Phase::Call, || unsafe {
            function.call(F::Arguments::lend(&mut owners, aliased))
        });

        let (mut result, panic) = match called {
            Ok(result) => (ManuallyDrop::new(Some(result)), Ok(())),
            Err(fault) => (ManuallyDrop::new(None), Err(fault)),
        };
        // After a panic, only raw pointers need a look, to tell whether dropping is safe.
        let has_raw = self.description.has_raw;
        let mut read = Ok(());
        if panic.is_ok() || has_raw && self.drops_values {
            read = self.read::<M, F>(&owners, result.as_ref(), before, after);
            let is_cut_short = matches!(read, Err(Fault::Panic { .. }));
            let is_corrupt = read.as_ref().is_err_and(Fault::forbids_drop);
            if self.description.has_arenas && !is_cut_short {
                read = read.and(self.resolve_indices(before, after));
            }
            if let Representation::Aliased(first, second) = before.representation() {
                after.repeat_argument(first, second);
            }
            if is_corrupt || (is_cut_short && has_raw) {
                return both(panic, read);
            }
        } else {
            after.clear();
        }
        if !self.drops_values {
            return both(panic, read);
        }
        // SAFETY: neither is used again. Dropping in place leaves a borrowed result unmoved.
        let drop_all = || unsafe {
            ManuallyDrop::drop(&mut result);
            ManuallyDrop::drop(&mut owners);
        };
        let dropped = self.drop_values(drop_all, has_raw.then_some(after), self.reports_leaks);
        both(both(panic, read), dropped)
    }

    #[inline]
    fn read<M, F: Subject<M>>(
        &mut self,
        owners: &Owners<M, F>,
        result: Option<&F::Result>,
        before: &Heap,
        after: &mut Heap,
    ) -> Result<(), Fault> {
        self.enter(Phase::Read);
        let description = &*self.description;
        let freed = self.ledger.freed();
        let fault = caught(Phase::Read, || {
            let mut reader = Reader::new(
                description,
                after,
                &mut self.nodes,
                freed,
                &mut self.pending,
            );
            // The result comes first: reading what it borrows from would end a `&mut`.
            reader
                .slots(ObjectId::ROOT, description.schema.parameters.len())
                .put_if_any(result);
            F::Arguments::read(owners, &mut reader.slots(ObjectId::ROOT, 0));
            let fault = reader.finish();
            if description.has_raw {
                let node = |object| self.built.node(object);
                passed::read(&description.schema, before, &node, &mut reader);
            }
            fault
        })?;
        fault.map_or(Ok(()), Err)
    }

    fn resolve_indices(&mut self, before: &Heap, after: &mut Heap) -> Result<(), Fault> {
        let fault = self.survey.raise(&self.description.schema, after);
        self.survey.match_positions(before, after);
        fault.map_or(Ok(()), Err)
    }

    /// Drops the values, and then whatever they left that is nobody's to drop.
    #[inline]
    fn drop_values(
        &mut self,
        drop_all: impl FnOnce(),
        after: Option<&Heap>,
        seeks_leaks: bool,
    ) -> Result<(), Fault> {
        self.enter(Phase::Drop);
        if !self.description.pinned.is_empty() {
            self.nodes.forget_pinned();
        }
        let drop_all = || {
            drop_all();
            self.built.release(&mut self.nodes);
        };
        tracked(&mut self.ledger, || {
            probes::armed(|| caught(Phase::Drop, drop_all))
        })?;
        if self.ledger.is_auditing && !self.ledger.is_balanced() {
            self.audit(after, seeks_leaks && !self.built.has_owning_cycle)?;
        }
        Ok(())
    }

    fn audit(&mut self, after: Option<&Heap>, seeks_leaks: bool) -> Result<(), Fault> {
        self.leftovers = caught(Phase::Drop, || {
            (self.audit).clean_up(
                &self.description,
                &self.nodes,
                &mut self.ledger,
                after,
                seeks_leaks,
            )
        })?;
        self.has_orphans = self.audit.has_left_orphans;
        Ok(())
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
            let _ = self.drop_values(|| drop(owners), None, false);
        }
    }

    #[inline]
    fn phase<T>(&mut self, phase: Phase, work: impl FnOnce() -> T) -> Result<T, Fault> {
        self.enter(phase);
        tracked(&mut self.ledger, || probes::armed(|| caught(phase, work)))
    }

    #[inline]
    pub fn enter(&mut self, phase: Phase) {
        if let Some(observe) = &mut self.observer {
            observe(phase);
        }
    }
}

#[inline(always)]
fn both(first: Result<(), Fault>, later: Result<(), Fault>) -> Result<(), Fault> {
    match (first, later) {
        (Err(first), Err(later)) => Err(graver(first, later)),
        (Ok(()), only) | (only, Ok(())) => only,
    }
}

/// The first fault is the likely cause of the later one, unless a probe has provoked it.
#[cold]
fn graver(first: Fault, later: Fault) -> Fault {
    match later.is_of_memory() && !first.is_of_memory() && probes::is_provoked() {
        true => later,
        false => first,
    }
}

#[inline]
fn outcome(result: Result<(), Fault>) -> Outcome {
    result.map_or_else(Outcome::Failed, |()| Outcome::Returned)
}

#[inline]
pub fn caught<T>(phase: Phase, work: impl FnOnce() -> T) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| Fault::Panic {
        phase,
        message: message(payload),
    })
}

#[cold]
fn message(payload: Box<dyn Any + Send>) -> String {
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(other) => other
            .downcast_ref::<&str>()
            .unwrap_or(&"a value that is not a string")
            .to_string(),
    }
}
