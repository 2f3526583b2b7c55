//! The loop in which a check of a function spends its time: a2j, call, j2a, judge.

mod variations;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use smallscope_plan::{Error, GuardSet, Plan, Revision};
use smallscope_runtime::{Heap, Wire};
use smallscope_translate::Interrupt;

use super::filter::{Filter, Filtering, Verdict};
use crate::explain::Failed;
use crate::judge::Judge;
use crate::sampling::Ceilings;
use crate::subject::{Caller, Execution, FunctionUnderTest, Incident, Variation};
use crate::supervise::{Beacon, Job, Outcomes, Work, Worker, is_exhaustion, wire_struct};

/// Beyond the scope, an input that takes the evaluator more steps than this is too costly to judge.
const JUDGING_STEPS: u64 = 50_000;
/// A younger job is not worth the cost of sharing it, which may be that of a new worker.
const SHARE_AFTER: Duration = Duration::from_millis(2);

/// A source of inputs, which come in batches. A batch is named by some bytes.
pub(crate) trait Stream: Sync {
    /// One for each worker.
    fn reader<'a>(&'a self, ceilings: &'a Ceilings) -> Reader<'a>;

    /// Whether the inputs of this batch depend on which of the earlier ones were valid. A job that
    /// starts in the middle of it must then run those again.
    fn is_guided(&self, _batch: &[u8]) -> bool {
        false
    }

    /// Batches that hold, in order, the inputs of `batch` after this one. `None` if it cannot be
    /// shared out.
    fn shares_after(&self, _batch: &[u8], _input: &Walked) -> Option<Vec<Vec<u8>>> {
        None
    }
}

/// What is known of an input that a walk has found.
pub(crate) struct Walked<'a> {
    /// How it differs from the last.
    pub revision: &'a Revision,
    /// Its place in the walk.
    pub options: &'a [u32],
}

/// Gives the visitor the inputs of a batch, in order. The visitor says whether the heap was a
/// valid input.
pub(crate) type Reader<'a> = Box<dyn FnMut(&[u8], Visit) -> Result<(), Error> + 'a>;
pub(crate) type Visit<'v> = &'v mut dyn FnMut(&Heap, Option<&Walked>) -> ControlFlow<(), bool>;

/// The stream whose batches are the inputs themselves.
pub(crate) struct Listed;

impl Listed {
    pub fn batch(inputs: &[&Heap]) -> Vec<u8> {
        let mut bytes = Vec::new();
        inputs.iter().for_each(|input| input.encode(&mut bytes));
        bytes
    }
}

impl Stream for Listed {
    fn reader<'a>(&'a self, _: &'a Ceilings) -> Reader<'a> {
        let mut input = Heap::default();
        Box::new(move |mut batch, visit| {
            while input.decode_from(&mut batch).is_some() && visit(&input, None).is_continue() {}
            Ok(())
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Runner<'a> {
    pub subject: FunctionUnderTest<'a>,
    /// With none, nothing is judged.
    pub plan: Option<&'a Plan>,
    pub stream: &'a dyn Stream,
    pub filter: Option<&'a Filter>,
    pub ceilings: &'a Ceilings,
    pub keep_going: bool,
    /// A batch is left after this many inputs that are too costly to judge.
    pub most_unjudged: u64,
    /// An input is run again for at most this many of its callbacks, with that one panicking.
    pub most_injections: u64,
    pub report: Detail,
    pub interrupt: &'a Interrupt,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// The counts, and this many of the first failures.
    Counts(usize),
    /// What came of each input.
    EachInput,
}

/// With [`Detail::Counts`], its size does not grow with the number of inputs or of failures.
#[derive(Default)]
pub(crate) struct Results {
    pub inputs: u64,
    pub failed: u64,
    /// Known failures. Like the next two, they are not among the inputs.
    pub skipped: u64,
    pub assumed: u64,
    /// Those beyond the scope that were too costly to judge, and the first of them.
    pub unjudged: u64,
    pub first_unjudged: Option<Heap>,
    /// It may also have those of the batches that the same worker ran before.
    pub guards_met: GuardSet,
    pub failures: Vec<Arc<Failed>>,
    pub causes: Vec<Cause>,
    /// With [`Detail::EachInput`]: each run, failed or not, or `None` if it was no input.
    pub each: Vec<Option<Failed>>,
    /// The input that exhausted the short limits. The batch was left there.
    pub costly: Option<Costly>,
    /// The rest of a batch that was left for workers that had run dry.
    shares: Vec<Vec<u8>>,
    room: usize,
    is_final: bool,
}

pub(crate) struct Cause {
    pub name: String,
    pub failed: u64,
    pub first: Arc<Failed>,
}

pub(crate) struct Costly {
    pub position: u64,
    pub input: Heap,
    pub incident: Incident,
    pub variation: Variation,
}

wire_struct! {
    Results {
        inputs, failed, skipped, assumed, unjudged, first_unjudged, guards_met, failures, causes,
        each, costly, shares, room, is_final
    }
    Cause { name, failed, first }
    Costly { position, input, incident, variation }
}

impl Results {
    /// `failed` is called only if the input is worth keeping.
    pub fn add_failure(&mut self, causes: Vec<String>, failed: &dyn Fn() -> Failed) {
        let mut kept = None;
        let mut keep = || Arc::clone(kept.get_or_insert_with(|| Arc::new(failed())));
        (self.inputs, self.failed) = (self.inputs + 1, self.failed + 1);
        if self.failures.len() < self.room {
            self.failures.push(keep());
        }
        for name in causes {
            match self.causes.iter_mut().find(|cause| cause.name == name) {
                Some(cause) => cause.failed += 1,
                None => self.causes.push(Cause {
                    name,
                    failed: 1,
                    first: keep(),
                }),
            }
        }
    }
}

impl Outcomes for Results {
    fn append(&mut self, later: Self) {
        self.inputs += later.inputs;
        self.failed += later.failed;
        self.skipped += later.skipped;
        self.assumed += later.assumed;
        self.unjudged += later.unjudged;
        self.first_unjudged = self.first_unjudged.take().or(later.first_unjudged);
        self.guards_met |= later.guards_met;
        self.failures.extend(later.failures);
        self.room = self.room.max(later.room);
        self.failures.truncate(self.room);
        for cause in later.causes {
            match self.causes.iter_mut().find(|own| own.name == cause.name) {
                Some(own) => own.failed += cause.failed,
                None => self.causes.push(cause),
            }
        }
        self.each.extend(later.each);
        (self.costly, self.is_final) = (later.costly, later.is_final);
    }

    fn has_failure(&self) -> bool {
        self.failed > 0 || self.costly.is_some()
    }

    fn is_final(&self) -> bool {
        self.is_final
    }

    fn take_shares(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.shares)
    }
}

impl Work<Results> for Runner<'_> {
    fn worker<'a>(&'a self, beacon: &'a Beacon) -> Result<Worker<'a, Results>, Error> {
        let mut read = self.stream.reader(self.ceilings);
        let mut subject = self.subject;
        subject.wants_state = self.report == Detail::EachInput
            || self.plan.is_some_and(|plan| !plan.obligations.is_empty());
        let mut trial = Trial {
            runner: self,
            beacon,
            caller: subject.caller()?,
            judge: self.plan.map(Judge::new),
            filtering: self.filter.map(Filtering::new),
            after: Heap::default(),
            varied: Heap::default(),
            results: Results::default(),
            was_valid: false,
        };
        Ok(Box::new(move |job, batch| {
            let (mut position, mut outcome) = (0, Ok(()));
            trial.caller.limit_memory(job.memory_limit);
            if let Some(judge) = &mut trial.judge {
                judge.limit_steps(job.is_short.then_some(JUDGING_STEPS));
            }
            trial.results.room = match self.report {
                Detail::Counts(room) => room.max(1),
                Detail::EachInput => 0,
            };
            let is_guided = self.stream.is_guided(batch);
            let mut share_from = Some(Instant::now() + SHARE_AFTER);
            read(batch, &mut |before, walked| {
                let revision = walked.map(|walked| walked.revision);
                if beacon.must_stop() || self.interrupt.is_raised() {
                    return ControlFlow::Break(());
                }
                trial.was_valid = false;
                if position >= job.start {
                    beacon.begin(position);
                    outcome = trial.run(job, position, before, revision);
                } else if is_guided {
                    beacon.begin_step(position);
                    let (job, results) = (
                        Job {
                            crash: None,
                            ..*job
                        },
                        std::mem::take(&mut trial.results),
                    );
                    outcome = trial.run(&job, position, before, revision);
                    trial.results = results;
                }
                position += 1;
                let is_over =
                    trial.results.is_final || trial.results.unjudged == self.most_unjudged;
                if position == job.end || is_over || outcome.is_err() {
                    return ControlFlow::Break(());
                }
                if beacon.should_share()
                    && position > job.start
                    && share_from.take_if(|from| *from <= Instant::now()).is_some()
                    && let Some(shares) =
                        walked.and_then(|own| self.stream.shares_after(batch, own))
                {
                    trial.results.shares = shares;
                    return ControlFlow::Break(());
                }
                ControlFlow::Continue(trial.was_valid)
            })?;
            trial.results.guards_met = trial.judge.as_ref().map_or(0, Judge::guards_met);
            let results = std::mem::take(&mut trial.results);
            outcome.map(|()| results)
        }))
    }
}

/// One worker's state.
struct Trial<'a> {
    runner: &'a Runner<'a>,
    beacon: &'a Beacon,
    caller: Caller<'a>,
    judge: Option<Judge<'a>>,
    filtering: Option<Filtering<'a>>,
    after: Heap,
    /// The state after a variation.
    varied: Heap,
    results: Results,
    /// Whether the function returned on the latest heap.
    was_valid: bool,
}

impl Trial<'_> {
    #[inline]
    fn run(
        &mut self,
        job: &Job,
        position: u64,
        before: &Heap,
        revision: Option<&Revision>,
    ) -> Result<(), Error> {
        let schema = self.runner.subject.function.schema();
        if job.is_short && !self.runner.ceilings.admit(schema, before) {
            return Ok(());
        }
        match self.call_and_judge(job, position, before, revision) {
            Err(error) if job.is_short && error.is_too_costly() => {
                self.results.unjudged += 1;
                (self.results.first_unjudged).get_or_insert_with(|| before.clone());
                Ok(())
            }
            outcome => outcome,
        }
    }

    #[inline]
    fn call_and_judge(
        &mut self,
        job: &Job,
        position: u64,
        before: &Heap,
        revision: Option<&Revision>,
    ) -> Result<(), Error> {
        if let Some(filtering) = &mut self.filtering {
            let verdict = filtering.verdict(before)?;
            self.results.skipped += u64::from(verdict == Verdict::Known);
            if verdict != Verdict::Run {
                return Ok(());
            }
        }
        let mut variation = Variation::default();
        let execution = match &job.crash {
            None => self.caller.execute(before, &mut self.after),
            Some(crash) => {
                variation = Variation::of_step(crash.step);
                Execution::Failed(Box::new(Incident::new(crash.fault.clone())))
            }
        };
        self.beacon.enter(None);
        self.was_valid = matches!(execution, Execution::Returned);
        let probed = self.caller.probed(0).copied();
        let judge = self
            .judge
            .as_mut()
            .filter(|_| probed.is_none_or(|own| own.is_judged));

        let (mut incident, mut broken): (_, &[usize]) = match (execution, judge, revision) {
            (Execution::Returned, None, _) => (None, &[]),
            (Execution::Returned, Some(judge), Some(revision)) => {
                (None, judge.broken_in_turn(before, revision, &self.after)?)
            }
            (Execution::Returned, Some(judge), None) => (None, judge.broken(before, &self.after)?),
            (Execution::Failed(incident), ..) => (Some(*incident), &[]),
            (not_run, ..) => {
                self.results.assumed += u64::from(matches!(not_run, Execution::RuledOut));
                if self.runner.report == Detail::EachInput {
                    self.results.each.push(None);
                }
                return Ok(());
            }
        };
        let varied;
        let has_variations = probed.is_some() || !self.runner.subject.elements.is_empty();
        if has_variations && incident.is_none() && broken.is_empty() {
            varied = self.first_failing_variation(before)?.unwrap_or_default();
            (variation, incident, broken) = (varied.0, varied.1, &varied.2);
        }
        let failed = || Failed {
            variation,
            before: before.clone(),
            after: self.after.clone(),
            incident: incident.clone(),
            broken: broken.to_vec(),
        };
        if self.runner.report == Detail::EachInput {
            self.results.each.push(Some(failed()));
        }
        match &incident {
            None if broken.is_empty() => self.results.inputs += 1,
            Some(incident) if job.is_short && is_exhaustion(&incident.fault) => {
                self.results.is_final = true;
                self.results.costly = Some(Costly {
                    position,
                    input: before.clone(),
                    incident: incident.clone(),
                    variation,
                });
            }
            _ => {
                let causes = causes(self.runner.plan, incident.as_ref(), broken);
                self.results.add_failure(causes, &failed);
                self.results.is_final = !self.runner.keep_going;
            }
        }
        Ok(())
    }
}

/// For a heap that no solver produced. One that is too costly to judge counts as no input.
pub(super) fn meets_precondition(plan: &Plan, heap: &Heap) -> bool {
    plan.admits(heap, Some(JUDGING_STEPS)).unwrap_or(false)
}

/// For a heap that is valid by its Rust types. A spec may still declare a field more narrowly.
pub(super) fn fits_the_spec(plan: &Plan, heap: &Heap) -> bool {
    plan.spec.is_none() || meets_precondition(plan, heap)
}

/// The names under which a report counts a failure.
fn causes(plan: Option<&Plan>, incident: Option<&Incident>, broken: &[usize]) -> Vec<String> {
    let names = plan
        .into_iter()
        .flat_map(|plan| (broken.iter()).map(|&index| plan.obligations[index].name.clone()));
    names.chain(incident.map(Incident::cause)).collect()
}
