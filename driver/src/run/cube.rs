//! Running the inputs of one cube: the loop in which a check spends its time.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use smallscope_runtime::Heap;
use smallscope_translate::{self as translate, Cube, Interrupt, Layer, Walker};

use super::execute::{Execution, Executor, Mishap, Subject};
use super::sieve::{Sifted, Sifter};
use super::{Meter, Options};
use crate::Error;
use crate::judge::Judge;
use smallscope_plan::GuardSet;
use smallscope_plan::Plan;
use smallscope_plan::{Heaps, Meanings, Revision};

/// Progress is published after this many inputs, so that threads seldom share a cache line.
const INPUTS_PER_TICK: u64 = 1 << 12;

/// What the threads that run one layer share.
///
/// What a child reads of this, and its subject, must lie on the heap. A worker forks it, and once
/// the code under test starts a thread there, glibc reuses or unmaps the other threads' stacks.
pub(crate) struct Shared<'a> {
    pub plan: &'a Plan,
    pub sieve: Option<&'a super::Sieve>,
    pub options: &'a Options,
    pub interrupt: &'a Interrupt,
    pub layer: &'a Layer,
    pub meanings: &'a Meanings<'a>,
    pub meter: &'a Meter<'a>,
    /// No later cube needs to be run.
    pub last_needed: AtomicUsize,
}

/// A cube to run, from one of its solutions on.
pub(crate) struct Job<'c> {
    /// Its position in the layer.
    pub index: usize,
    pub cube: &'c Cube,
    /// How many solutions to pass over first.
    pub skip: u64,
    /// The position of the first solution that is not to be run, which is past `skip`.
    pub end: u64,
}

/// Runs jobs on one thread.
pub(crate) trait CubeRunner {
    fn run(&mut self, job: &Job) -> Result<CubeResult, Error>;
}

/// Its size does not grow with the number of failures.
#[derive(Default)]
pub(crate) struct CubeResult {
    pub inputs: u64,
    pub failed: u64,
    /// Known failures, which are not among the inputs.
    pub skipped: u64,
    pub is_interrupted: bool,
    /// It may also have those of the cubes that the same thread ran before.
    pub guards_met: GuardSet,
    /// The first few.
    pub failures: Vec<Arc<Failed>>,
    pub causes: Vec<Group>,
}

pub(crate) struct Group {
    pub name: String,
    pub failed: u64,
    pub first: Arc<Failed>,
}

/// An input that failed, as it was run.
pub(crate) struct Failed {
    pub before: Heap,
    pub after: Heap,
    pub mishap: Option<Mishap>,
    /// The obligations that do not hold.
    pub broken: Vec<usize>,
}

impl CubeResult {
    /// `failed` is called only if the input is worth keeping.
    pub fn add_failure<'n>(
        &mut self,
        causes: impl Iterator<Item = &'n str>,
        room: usize,
        failed: impl Fn() -> Failed,
    ) {
        let mut kept = None;
        let mut keep = || Arc::clone(kept.get_or_insert_with(|| Arc::new(failed())));
        self.failed += 1;
        if self.failures.len() < room {
            self.failures.push(keep());
        }
        for name in causes {
            match self.causes.iter_mut().find(|group| group.name == name) {
                Some(group) => group.failed += 1,
                None => self.causes.push(Group {
                    name: name.to_owned(),
                    failed: 1,
                    first: keep(),
                }),
            }
        }
    }
}

pub(crate) struct Worker<'a> {
    walker: Walker<'a>,
    heaps: Heaps<'a>,
    trial: Trial<'a>,
}

/// Runs and judges single inputs.
struct Trial<'a> {
    shared: &'a Shared<'a>,
    executor: Box<dyn Executor + 'a>,
    judge: Judge<'a>,
    sifter: Option<Box<Sifter<'a>>>,
    after: Heap,
}

impl<'a> Worker<'a> {
    pub fn new(shared: &'a Shared<'a>, subject: &'a dyn Subject) -> Result<Self, Error> {
        let trial = Trial {
            shared,
            executor: subject.executor()?,
            judge: Judge::new(shared.plan),
            sifter: Sifter::new(shared.plan, shared.sieve),
            after: Heap::default(),
        };
        Ok(Self {
            walker: shared.layer.walker(),
            heaps: Heaps::new(shared.meanings),
            trial,
        })
    }
}

impl CubeRunner for Worker<'_> {
    fn run(&mut self, job: &Job) -> Result<CubeResult, Error> {
        let shared = self.trial.shared;
        let (mut result, mut position, mut error) = (CubeResult::default(), 0, None);
        let walked = self.walker.walk(job.cube, shared.interrupt, |solution| {
            self.heaps.of(solution);
            if shared.interrupt.is_raised()
                || job.index > shared.last_needed.load(Ordering::Relaxed)
            {
                result.is_interrupted = true;
                return ControlFlow::Break(());
            }
            position += 1;
            if position <= job.skip {
                return ControlFlow::Continue(());
            }
            self.trial.executor.begin(position - 1);
            if let Err(fault) = self.trial.run(self.heaps.last(), &mut result) {
                error = Some(fault);
                return ControlFlow::Break(());
            }
            if result.failed > 0 && !shared.options.keep_going {
                shared.last_needed.fetch_min(job.index, Ordering::Relaxed);
                return ControlFlow::Break(());
            }
            if position == job.end {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        });
        shared.meter.add(result.inputs % INPUTS_PER_TICK);
        result.guards_met = self.trial.judge.guards_met();
        match walked {
            Ok(_) => {}
            Err(translate::Error::Interrupted) => result.is_interrupted = true,
            Err(translate::Error::Refused(diagnostic)) => {
                return Err(Error::at(diagnostic, &shared.plan.model.sources));
            }
        }
        error.map_or(Ok(result), Err)
    }
}

impl Trial<'_> {
    #[inline]
    fn run(
        &mut self,
        (before, revision): (&Heap, &Revision),
        result: &mut CubeResult,
    ) -> Result<(), Error> {
        if let Some(sifter) = &mut self.sifter {
            let sifted = sifter.sift(before)?;
            result.skipped += u64::from(sifted == Sifted::Known);
            if sifted != Sifted::Run {
                return Ok(());
            }
        }
        let room = self.shared.options.max_counterexamples;
        let execution = self.executor.execute(before, &mut self.after);
        let failed = |mishap: Option<&Mishap>, broken: &[usize]| Failed {
            before: before.clone(),
            after: self.after.clone(),
            mishap: mishap.cloned(),
            broken: broken.to_vec(),
        };
        match execution {
            Execution::NotAnInput => return Ok(()),
            Execution::Failed(mishap) => {
                result.add_failure([&*mishap.cause()].into_iter(), room, || {
                    failed(Some(&mishap), &[])
                })
            }
            Execution::Returned => {
                let broken = self.judge.broken_in_turn(before, revision, &self.after)?;
                if !broken.is_empty() {
                    let names = broken
                        .iter()
                        .map(|&index| self.shared.plan.obligations[index].name.as_str());
                    result.add_failure(names, room, || failed(None, broken));
                }
            }
        }
        result.inputs += 1;
        if result.inputs.is_multiple_of(INPUTS_PER_TICK) {
            self.shared.meter.add(INPUTS_PER_TICK);
        }
        Ok(())
    }
}
