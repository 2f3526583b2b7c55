//! Sharing batches out to workers, and again when one runs dry; handing their outcomes back in
//! order; and going on from the input at which a worker dies.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use smallscope_plan::Error;
use smallscope_translate::Interrupt;

use super::protocol::{self, Answer, Death, Pool};
use super::{Crash, Job, Limits, Mode, Outcomes, is_exhaustion};
use crate::output::Output;
use crate::stop::Stop;

/// How many batches may start before the outcomes of an earlier one have been taken.
const BATCHES_AHEAD: usize = 256;
/// An input is stopped, to be run again alone, after this share of the time that convicts it.
const SUSPICION: u32 = 5;
/// So many workers in a row may die before their first input, as an inherited lock can cause.
const FALSE_STARTS: usize = 5;
/// How long a worker that is told to stop has to hand in what it found.
const GRACE: Duration = Duration::from_millis(500);
const UNREPEATED: &str = "\n  it passed when run alone, so an earlier input may have corrupted \
    memory or left state behind";

pub(crate) struct Supervisor<'a, O> {
    pool: &'a mut dyn Pool,
    limits: Limits,
    interrupt: &'a Interrupt,
    /// In the order in which they were submitted.
    tasks: VecDeque<Task<O>>,
    /// The workers without a task. The last is the next to get one.
    idle: Vec<usize>,
    /// Whether a suspected input has proved only slow. Early suspicion would then run many twice.
    is_patient: bool,
    output: Output,
}

/// A batch, and how far it has come.
struct Task<O> {
    batch: Vec<u8>,
    mode: Mode,
    /// What is left to do, the next step last.
    steps: Vec<Step>,
    /// The worker that is on the next step.
    worker: Option<usize>,
    outcomes: O,
    false_starts: usize,
    /// The inputs before this position have been counted as progress.
    counted: u64,
    /// Whether its batch is part of the rest of the task before it.
    is_share: bool,
}

enum Step {
    Run(Range<u64>),
    /// Run the input at which a worker died, in a new worker.
    Retry(u64, Death),
    /// Have a worker record the crash as that input's outcome.
    Record(u64, Crash),
}

impl<'a, O: Outcomes> Supervisor<'a, O> {
    pub(super) fn new(
        pool: &'a mut dyn Pool,
        limits: &Limits,
        workers: usize,
        interrupt: &'a Interrupt,
    ) -> Self {
        Self {
            pool,
            limits: *limits,
            interrupt,
            tasks: VecDeque::new(),
            idle: (0..workers.max(1)).rev().collect(),
            is_patient: false,
            output: Output::default(),
        }
    }

    /// Queues the inputs of `batch` from the position `start` on.
    pub fn submit(&mut self, batch: Vec<u8>, start: u64, mode: Mode) {
        self.tasks.push_back(Task::new(batch, start, mode));
    }

    /// The outcomes of the oldest batch, or `None` if there is none. After an interrupt they are
    /// those of its first inputs, so the caller must look at the interrupt too.
    ///
    /// `progress` is told every tick how many more inputs were begun.
    pub fn next(&mut self, progress: &mut dyn FnMut(u64)) -> Result<Option<O>, Error> {
        let Some(mut outcomes) = self.next_task(progress)? else {
            return Ok(None);
        };
        while self.tasks.front().is_some_and(|task| task.is_share) {
            if outcomes.is_final() || self.interrupt.is_raised() {
                let _ = self.tasks.pop_front().map(|task| self.end(task));
            } else if let Some(later) = self.next_task(progress)? {
                outcomes.append(later);
            }
        }
        Ok(Some(outcomes))
    }

    fn next_task(&mut self, progress: &mut dyn FnMut(u64)) -> Result<Option<O>, Error> {
        let mut told_at: Option<Instant> = None;
        while (self.tasks.front()).is_some_and(|task| !task.steps.is_empty()) {
            if !self.interrupt.is_raised() {
                self.start_tasks()?;
            } else if !self.tell_to_stop()
                || told_at.get_or_insert_with(Instant::now).elapsed() > GRACE
            {
                break;
            }
            let answer = self.pool.wait();
            progress(self.count_progress());
            if let Some((worker, answer)) = answer {
                self.take_answer(worker, answer)?;
            }
        }
        Ok(self.tasks.pop_front().map(|task| self.end(task)))
    }

    /// The outcomes of one batch. No other may be queued.
    pub fn run(&mut self, batch: Vec<u8>, mode: Mode) -> Result<O, Stop> {
        self.submit(batch, 0, mode);
        let outcomes = self.next(&mut |_| {})?;
        (outcomes.filter(|_| !self.interrupt.is_raised())).ok_or(Stop::Interrupted)
    }

    /// Forgets the queued batches, and stops the workers that are on them.
    pub fn cancel(&mut self) {
        while let Some(task) = self.tasks.pop_back() {
            self.end(task);
        }
    }

    /// What the children printed during the jobs that they finished, if anything.
    pub fn output(&self) -> Option<String> {
        Some(self.output.excerpt()).filter(|text| !text.is_empty())
    }

    fn end(&mut self, task: Task<O>) -> O {
        if let Some(worker) = task.worker {
            self.pool.discard(worker);
            self.idle.push(worker);
        }
        task.outcomes
    }

    fn job(&self, Range { start, end }: Range<u64>, mode: Mode) -> Job {
        Job {
            start,
            end,
            memory_limit: self.limits.memory(mode),
            is_short: mode != Mode::Full,
            crash: None,
        }
    }

    fn start_tasks(&mut self) -> Result<(), Error> {
        for index in 0..self.tasks.len().min(BATCHES_AHEAD) {
            let task = &self.tasks[index];
            if self.idle.is_empty() || task.outcomes.is_final() {
                return Ok(());
            }
            let (None, Some(step)) = (task.worker, task.steps.last()) else {
                continue;
            };
            let (worker, mut time) = (self.idle[self.idle.len() - 1], self.limits.time(task.mode));
            let job = match step {
                Step::Run(range) => {
                    if task.mode == Mode::Full && !self.is_patient {
                        time /= SUSPICION;
                    }
                    self.job(range.clone(), task.mode)
                }
                &Step::Retry(at, _) => {
                    self.pool.discard(worker);
                    self.job(at..at + 1, task.mode)
                }
                &Step::Record(at, ref crash) => Job {
                    crash: Some(crash.clone()),
                    ..self.job(at..at + 1, task.mode)
                },
            };
            let request = protocol::request(&job, &task.batch);
            self.pool.send(worker, request, time, job.memory_limit)?;
            self.tasks[index].worker = self.idle.pop();
        }
        // The oldest tasks hold the others up, and are most likely the longest.
        let tasks = self.tasks.iter().take(BATCHES_AHEAD);
        let workers = tasks.filter_map(|task| task.worker.filter(|_| task.may_be_shared()));
        for beacon in workers
            .filter_map(|own| self.pool.beacon(own))
            .take(self.idle.len())
        {
            beacon.should_share.store(true, Relaxed);
        }
        Ok(())
    }

    /// False if the oldest batch has no worker to wait for.
    fn tell_to_stop(&self) -> bool {
        let worker = self.tasks.front().and_then(|task| task.worker);
        let beacon = worker.and_then(|worker| self.pool.beacon(worker));
        beacon
            .inspect(|beacon| beacon.must_stop.store(true, Relaxed))
            .is_some()
    }

    fn count_progress(&mut self) -> u64 {
        let newly_begun = |task: &mut Task<O>| {
            let begun = self.pool.beacon(task.worker?)?.position()? + 1;
            let new = begun.saturating_sub(task.counted);
            task.counted += new;
            Some(new)
        };
        let started = self.tasks.iter_mut().take(BATCHES_AHEAD);
        started.filter_map(newly_begun).sum()
    }

    fn take_answer(&mut self, worker: usize, answer: Answer) -> Result<(), Error> {
        let Some(place) = self
            .tasks
            .iter()
            .position(|task| task.worker == Some(worker))
        else {
            return Ok(());
        };
        let (task, mut shares) = (&mut self.tasks[place], Vec::new());
        self.idle.extend(task.worker.take());
        match (task.steps.pop(), answer) {
            (_, Answer::Broke(error)) => return Err(error),
            (Some(step), Answer::Died(death)) => task.recover(step, death)?,
            (Some(step), Answer::Reply(reply, output)) => {
                self.output.append(&output);
                let mut outcomes: O = protocol::read_reply(&reply)?;
                shares = outcomes.take_shares();
                match step {
                    Step::Retry(at, death) if !outcomes.has_failure() && !death.may_be_innocent => {
                        task.steps.push(Step::Record(at, death.crash(UNREPEATED)));
                    }
                    step => {
                        self.is_patient |=
                            matches!(step, Step::Retry(..)) && !outcomes.has_failure();
                        task.add(outcomes);
                    }
                }
            }
            (None, _) => {}
        }
        for batch in shares.into_iter().rev() {
            let share = Task {
                is_share: true,
                ..Task::new(batch, 0, Mode::Full)
            };
            self.tasks.insert(place + 1, share);
        }
        Ok(())
    }
}

impl<O: Outcomes> Task<O> {
    fn new(batch: Vec<u8>, start: u64, mode: Mode) -> Self {
        Self {
            batch,
            mode,
            steps: vec![Step::Run(start..u64::MAX)],
            worker: None,
            outcomes: O::default(),
            false_starts: 0,
            counted: start,
            is_share: false,
        }
    }

    /// A share counts its positions afresh, and under the short limits the caller needs those of
    /// the whole batch.
    fn may_be_shared(&self) -> bool {
        self.mode == Mode::Full
            && matches!(&self.steps[..], [Step::Run(run)] if run.end == u64::MAX)
    }

    fn add(&mut self, outcomes: O) {
        self.false_starts = 0;
        self.outcomes.append(outcomes);
        if self.outcomes.is_final() {
            self.steps.clear();
        }
    }

    /// A dead worker takes its outcomes along, so the inputs before the fatal one run again.
    fn recover(&mut self, step: Step, death: Death) -> Result<(), Error> {
        match (step, death.position) {
            (Step::Run(Range { start, end }), Some(at)) if (start..end).contains(&at) => {
                let crash = death.crash("");
                let verdict = match self.mode != Mode::Full && is_exhaustion(&crash.fault) {
                    true => Step::Record(at, crash),
                    false => Step::Retry(at, death),
                };
                let steps = [Step::Run(at + 1..end), verdict, Step::Run(start..at)];
                let is_needed = |step: &Step| !matches!(step, Step::Run(range) if range.is_empty());
                self.steps.extend(steps.into_iter().filter(is_needed));
            }
            (Step::Retry(at, _), Some(_)) => self.steps.push(Step::Record(at, death.crash(""))),
            // A sequence of calls that is not deterministic may die earlier this time.
            (Step::Record(at, crash), Some(_)) if death.step < crash.step => {
                self.steps.push(Step::Record(at, death.crash("")));
            }
            (step, _) if self.false_starts < FALSE_STARTS => {
                self.false_starts += 1;
                self.steps.push(step);
            }
            _ => {
                return Err(Error::new(format!(
                    "the process for the code under test {}\nSet SMALLSCOPE_IN_PROCESS=1 to do without one.",
                    death.message
                )));
            }
        }
        Ok(())
    }
}
