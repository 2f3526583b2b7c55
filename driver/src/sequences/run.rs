//! The parent's side: handing batches to the workers, and counting what comes of them in order.

use smallscope_plan::{Error, operation_names};
use smallscope_report::{Cause, Counterexample, CubeTally, Sequences, SetAside, Tally};
use smallscope_runtime::{Heap, Wire};
use smallscope_translate::Interrupt;

use super::calls::{joined, split, with_output};
use super::oracle::Oracle;
use super::worker::Runner;
use super::worker::protocol::{Batch, Failed, Header, Results};
use crate::explain::{capture_trace, sequence_schema};
use crate::sampling::{Ceilings, Ruling, Triage, set_aside};
use crate::session::{Meter, Search};
use crate::stop::Stop;
use crate::supervise::{Mode, Supervisor, supervise};

const STRAYED: &str = "some sequences could not be judged to the end, as the object does not always answer the same calls alike";

/// Why a search goes no further.
pub(super) enum Halt {
    Failure,
    /// There are more sequences than were to be counted.
    TooMany,
    /// A guard failed while they were counted. It does so again when they are run.
    Uncountable,
    Stop(Stop),
}

/// Where a run records what it finds.
pub(super) struct Books<'a, 'm> {
    pub tally: &'a mut Tally,
    pub meter: Option<&'a mut Meter<'m>>,
    /// `None` within the scope, where every sequence gets the full limits.
    pub ceilings: Option<&'a mut Ceilings>,
}

/// A stage, or a part of the edges, under way.
pub(super) struct Run<'a, 's, 'm> {
    pub runner: Runner<'a>,
    pub books: Books<'a, 'm>,
    pub supervisor: &'a mut Supervisor<'s, Results>,
    /// For explaining failures. An interrupt must not lose one, so it heeds none.
    oracle: Oracle<'a>,
    /// Of all the inputs of the stage.
    pub estimate: Option<f64>,
}

/// Where some sequences come in the order of a stage. Shards are merged by it.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub part: usize,
    pub size: usize,
    pub cube: usize,
}

type Take<'t, 'a, 's, 'm> =
    &'t mut dyn FnMut(&mut Run<'a, 's, 'm>, usize, Results, SetAside) -> Result<(), Halt>;

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Stop(error.into())
    }
}

impl Halt {
    /// `None` if the search ended at a failure.
    pub fn caught<T>(outcome: Result<T, Self>) -> Result<Option<T>, Stop> {
        match outcome {
            Err(Self::Stop(stop)) => Err(stop),
            outcome => Ok(outcome.ok()),
        }
    }
}

impl<'a, 'm> Books<'a, 'm> {
    pub fn of(search: &'a mut Search<'m>, ceilings: Option<&'a mut Ceilings>) -> Self {
        Self {
            tally: &mut search.tally,
            meter: Some(&mut search.meter),
            ceilings,
        }
    }
}

/// Gives `work` the workers of `runner`.
pub(super) fn with_run<T>(runner: Runner, books: Books, work: impl FnOnce(&mut Run) -> T) -> T {
    let options = runner.task.options;
    let limits = match books.ceilings {
        Some(_) => options.limits.beyond_the_scope(),
        None => options.limits,
    };
    supervise(
        &runner,
        &limits,
        options.thread_count(),
        runner.interrupt,
        |supervisor| {
            work(&mut Run {
                runner,
                books,
                supervisor,
                oracle: runner.model.oracle(runner.calls, &Interrupt::default()),
                estimate: None,
            })
        },
    )
}

impl<'a, 's, 'm> Run<'a, 's, 'm> {
    pub fn account(&mut self) -> &mut Sequences {
        let summary = self.books.tally.summary_mut();
        summary.sequences.get_or_insert_default()
    }

    pub fn begin_size(&mut self, size: usize, largest_size: usize) {
        if let Some(meter) = &mut self.books.meter {
            meter.begin_size(size, largest_size);
        }
    }

    pub fn mode(&self) -> Mode {
        self.books
            .ceilings
            .as_deref()
            .map_or(Mode::Full, Ceilings::mode)
    }

    fn request(&self, batch: &Batch, keep_going: bool) -> Vec<u8> {
        let (ceilings, mut bytes) = (self.books.ceilings.as_deref(), Vec::new());
        let ceilings = ceilings.cloned().unwrap_or_default();
        Header {
            keep_going,
            ceilings,
        }
        .encode(&mut bytes);
        batch.encode(&mut bytes);
        bytes
    }

    /// Each batch comes with whether it goes on after a failure. `take` gets its position, and its
    /// results in one piece or several, with what was set aside.
    pub fn run_batches(
        &mut self,
        batches: &[(Batch, bool)],
        take: Take<'_, 'a, 's, 'm>,
    ) -> Result<(), Halt> {
        let (mut next, mut start, mut is_queued) = (0, 0, false);
        while next < batches.len() {
            if !std::mem::replace(&mut is_queued, true) {
                for (batch, keep_going) in &batches[next..] {
                    let (request, mode) = (self.request(batch, *keep_going), self.mode());
                    self.supervisor
                        .submit(request, std::mem::take(&mut start), mode);
                }
            }
            let (meter, estimate) = (&mut self.books.meter, &|| self.estimate);
            let tick = &mut |_| meter.iter_mut().for_each(|meter| meter.add(0, estimate));
            let mut results = self.supervisor.next(tick)?.unwrap_or_default();
            let (position, mut not_run) = (next, SetAside::default());
            match results.unsettled.take() {
                None => next += 1,
                Some(failed) => {
                    self.supervisor.cancel();
                    (start, is_queued) = (self.settle(failed, &mut results, &mut not_run)?, false);
                }
            }
            take(self, position, results, not_run).inspect_err(|_| self.supervisor.cancel())?;
            if self.runner.interrupt.is_raised() {
                return Err(Stop::Interrupted.into());
            }
        }
        Ok(())
    }

    /// Decides whether `failed` is a failure. Returns the position at which its batch goes on.
    fn settle(
        &mut self,
        mut failed: Failed,
        results: &mut Results,
        not_run: &mut SetAside,
    ) -> Result<u64, Stop> {
        let position = failed.position;
        if failed.is_doubtful {
            let again = self.follow(failed.calls, false, self.mode())?;
            match again.failures.into_iter().next().or(again.unsettled) {
                Some(confirmed) => failed = confirmed,
                None => {
                    results.passed += 1;
                    return Ok(position + 1);
                }
            }
        }
        if let Some(incident) = failed.exhaustion()
            && let Some(mut ceilings) = self.books.ceilings.as_deref().cloned()
        {
            let model = self.runner.model;
            let schema = &sequence_schema(&model.plan.schema);
            let (whole, mut latest) = (joined(&model.plan.schema, &failed.calls), None);
            let mut triage = Triage {
                schema,
                values: &model.arguments.values,
                ceilings: &mut ceilings,
                exhausts: &mut |candidate, mode| {
                    let failed = self.attempt_whole(candidate, mode)?;
                    latest = failed.filter(|own| own.exhaustion().is_some());
                    Ok(latest.is_some())
                },
            };
            // A walk may outgrow a ceiling that was set before it began.
            let ruling = match triage.ceilings.admit(schema, &whole) {
                true => triage.rule(&whole, &incident.fault)?,
                false => Ruling::SetAside,
            };
            if let Some(own) = &mut self.books.ceilings {
                **own = ceilings;
            }
            match (ruling, latest) {
                (Ruling::Failure, Some(confirmed)) => failed = confirmed,
                (Ruling::RunAgain, _) => return Ok(position),
                _ => {
                    *not_run = set_aside(schema, &whole, &incident.fault);
                    return Ok(position + 1);
                }
            }
        }
        results.failures.push(Failed { position, ..failed });
        Ok(position + 1)
    }

    /// Runs one sequence. No batch may be queued.
    pub fn follow(
        &mut self,
        calls: Vec<Heap>,
        passes_over: bool,
        mode: Mode,
    ) -> Result<Results, Stop> {
        let request = self.request(&Batch::Follow(calls, passes_over), false);
        self.supervisor.run(request, mode)
    }

    /// How those of `calls` fail that are enabled when their turn comes.
    pub fn attempt(&mut self, mut calls: Vec<Heap>, mode: Mode) -> Result<Option<Failed>, Stop> {
        loop {
            let length = calls.len();
            let mut results = self.follow(calls, true, mode)?;
            match results.failures.pop().or(results.unsettled) {
                Some(failed) if failed.is_doubtful && failed.calls.len() < length => {
                    calls = failed.calls
                }
                failed => return Ok(failed),
            }
        }
    }

    /// The same for a whole sequence as one heap. Calls that are no values are left out of it.
    pub fn attempt_whole(&mut self, whole: &Heap, mode: Mode) -> Result<Option<Failed>, Stop> {
        let model = self.runner.model;
        let mut calls = split(&model.plan.schema, whole);
        calls.retain(|call| model.arguments.admit(call));
        self.attempt(calls, mode)
    }

    /// Adds `results` to the report, with all that `counted` has.
    pub fn count(
        &mut self,
        place: Place,
        results: &Results,
        mut counted: CubeTally,
    ) -> Result<(), Halt> {
        (counted.part, counted.size, counted.cube) = (place.part, place.size, place.cube);
        counted.failed = results.failures.len() as u64;
        counted.inputs = results.passed + counted.failed;
        (counted.assumed, counted.skipped) = (results.assumed, results.skipped);
        counted.purposes.clone_from(&results.purposes);
        counted
            .notes
            .extend(results.has_strayed.then(|| STRAYED.to_owned()));
        let (count, inputs) = (results.unjudged, results.first_unjudged.clone());
        let later = std::mem::replace(&mut counted.set_aside, SetAside { count, inputs });
        counted.set_aside.add(later);
        for failed in &results.failures {
            self.count_failure(failed, &mut counted)?;
        }
        let names = operation_names(&self.runner.model.plan.schema);
        let called = names.into_iter().zip(&results.operations);
        for (name, _) in called.filter(|(_, times)| **times > 0) {
            self.account().never_called.retain(|own| own != name);
        }
        if let Some(meter) = &mut self.books.meter {
            meter.add(counted.inputs, &|| self.estimate);
        }
        match self.books.tally.add(counted).is_break() {
            true => Err(Halt::Failure),
            false => Ok(()),
        }
    }

    /// Keeps only the examples that the report will.
    fn count_failure(&mut self, failed: &Failed, counted: &mut CubeTally) -> Result<(), Stop> {
        let own = CubeTally::of_one(0, Some(self.capture(failed)?));
        let tally = &*self.books.tally;
        if counted.counterexamples.len() < tally.room_for_counterexamples() {
            counted.counterexamples.extend(own.counterexamples);
        }
        for cause in own.causes {
            match counted.causes.iter_mut().find(|own| own.name == cause.name) {
                Some(known) => known.failed += 1,
                None => counted.causes.push(Cause {
                    example: cause.example.filter(|_| !tally.knows(&cause.name)),
                    ..cause
                }),
            }
        }
        Ok(())
    }

    pub fn capture(&mut self, failed: &Failed) -> Result<Counterexample, Stop> {
        let Runner {
            task, model, calls, ..
        } = self.runner;
        if self.oracle.is_full() {
            self.oracle = model.oracle(calls, &Interrupt::default());
        }
        let ending = match &failed.incident {
            Some(incident) => Err(incident),
            None => Ok(self
                .oracle
                .first_rejection(&failed.calls, &failed.outputs)?),
        };
        let schema = &model.plan.schema;
        let step = |(position, call): (usize, &Heap)| {
            let output = failed.outputs.get(position);
            (with_output(schema, call, output), output.is_some())
        };
        let steps = Vec::from_iter(failed.calls.iter().enumerate().map(step));
        let whole = joined(schema, &failed.calls);
        let mut record =
            capture_trace(task.name, &model.plan, &whole, &steps, ending).into_record();
        record.preamble = failed.variation.preamble(failed.incident.as_ref());
        Ok(record.into())
    }
}
