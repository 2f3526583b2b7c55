//! Running a plan: size after size, each split into cubes, whose results are added up in order.

mod alone;
mod cube;
mod early_exit;
mod execute;

mod options;
mod panics;
mod renaming;
mod server;
mod sieve;

mod supervise;

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use smallscope_translate::{self as translate, Cube, Enumeration, Interrupt, in_order};

pub(crate) use self::alone::{Alone, alone};
pub(crate) use self::cube::Failed;
pub(crate) use self::execute::{Execution, InProcess, Mishap, Subject};
pub use self::options::Progress;
pub(crate) use self::options::{Options, Shard};
pub(crate) use self::panics::note as note_panic;
pub(crate) use self::renaming::is_same_input;
pub(crate) use self::server::{Loss, Served, Server, Service, guarded};
pub(crate) use self::sieve::Sieve;
pub(crate) use smallscope_plan::{Heaps, Meanings, Snapshot};

pub(crate) use self::supervise::{Supervision, execute_alone, own_scratch_dir, renew_scratch_dir};

use self::cube::{CubeResult, Job, Shared};
use self::options::Meter;
use crate::explain::capture;
use crate::weakness::weaknesses;
use crate::{Error, Report};
use smallscope_plan::Plan;
use smallscope_report::{self as report, Cause, CubeTally, Kept, ShardTally, Summary, Tally};

/// Many small cubes even out the threads' and shards' loads.
const CUBES_PER_SHARE: usize = 32;
const MAX_CUBES: usize = 1 << 16;
/// After a size that was this quick, the next is not worth splitting.
const QUICK: Duration = Duration::from_millis(2);

/// Why a run ends before its last input.
enum Stop {
    Counterexample,
    Interrupted,
    Error(Error),
}

impl Stop {
    fn of(plan: &Plan, error: translate::Error) -> Self {
        match error {
            translate::Error::Interrupted => Stop::Interrupted,
            translate::Error::Refused(diagnostic) => {
                Stop::Error(Error::at(diagnostic, &plan.model.sources).of_the_scope())
            }
        }
    }
}

struct Run<'a> {
    name: &'a str,
    plan: &'a Plan,
    sieve: Option<&'a Sieve>,
    subject: &'a dyn Subject,
    options: &'a Options,
    interrupt: Interrupt,
}

pub(crate) fn check(
    name: &str,
    plan: &Plan,
    sieve: Option<&Sieve>,
    subject: &dyn Subject,
    options: &Options,
) -> Result<Report, Error> {
    if let Some(Shard { index, count }) = options
        .shard
        .filter(|shard| !(1..=shard.count).contains(&shard.index))
    {
        return Err(Error::new(format!(
            "there is no shard {index}/{count}: shards count from 1"
        )));
    }
    let run = Run {
        name,
        plan,
        sieve,
        subject,
        options,
        interrupt: options.start_clock(),
    };
    let mut tally = Tally::new(Summary {
        kept: sieve.map_or_else(Kept::default, Sieve::description),
        ..description(name, plan, options)
    });
    match run.all_sizes(&mut tally) {
        Ok(()) if tally.inputs() == 0 && options.shard.is_none() && !options.allows_no_inputs => {
            Err(plan.no_inputs(sieve.is_some(), &run.interrupt))
        }
        Ok(()) => {
            tally.note_weaknesses(|met| weaknesses(plan, met, sieve.is_some(), &run.interrupt));
            Ok(tally.finish(true))
        }
        Err(Stop::Counterexample) => Ok(tally.finish(true)),
        Err(Stop::Interrupted) => Ok(tally.finish(false)),
        Err(Stop::Error(error)) => Err(error),
    }
}

/// A summary that has counted nothing yet.
pub(crate) fn description(name: &str, plan: &Plan, options: &Options) -> Summary {
    let postconditions = plan
        .obligations
        .iter()
        .map(|obligation| obligation.name.clone());
    Summary {
        name: name.to_owned(),
        scope: plan.scope,
        keep_going: options.keep_going,
        max_counterexamples: options.max_counterexamples,
        postconditions: postconditions.collect(),
        ranges: plan.ranges.clone(),
        notes: plan.notes.clone(),
        has_rust_precondition: plan.has_rust_precondition,
        replay: options.replay.clone(),
        context: Some(context(plan)),
        shard: options.shard.map(|Shard { index, count }| ShardTally {
            format: report::VERSION,
            kind: "check".to_owned(),
            job: name.to_owned(),
            index,
            count,
            fingerprint: report::fingerprint([plan.fingerprint_text()]),
            cubes: Vec::new(),
        }),

        ..Summary::default()
    }
}

impl Run<'_> {
    fn all_sizes(&self, tally: &mut Tally) -> Result<(), Stop> {
        let enumeration = Enumeration::new(self.plan.problem.clone())
            .map_err(|error| Stop::of(self.plan, error))?;
        let largest_size = *enumeration.sizes().end();
        let mut was_quick = enumeration.sizes().count() > 1;
        let least_size = self.plan.least_size();
        let mut ceiling = None;
        for size in enumeration.sizes() {
            if ceiling.is_some_and(|ceiling| size > ceiling) {
                tally.begin_size(size);
                tally.end_size();
                continue;
            }
            let earlier_inputs = tally.inputs();
            let started = Instant::now();
            let meter = Meter::new(
                self.options,
                Progress {
                    size,
                    largest_size,
                    inputs: tally.inputs(),
                },
            );
            tally.begin_size(size);
            self.one_size(
                &enumeration,
                size,
                if was_quick {
                    1
                } else {
                    self.options.thread_count()
                },
                &meter,
                tally,
            )?;
            tally.end_size();
            if size < least_size && tally.inputs() == 0 {
                tally.forget_size();
                continue;
            }
            was_quick &= started.elapsed() < QUICK;
            if ceiling.is_none() && tally.inputs() == earlier_inputs {
                ceiling = enumeration.ceiling(size, &self.interrupt);
            }
        }
        Ok(())
    }

    fn one_size(
        &self,
        enumeration: &Enumeration,
        size: usize,
        threads: usize,
        meter: &Meter,
        tally: &mut Tally,
    ) -> Result<(), Stop> {
        let Self {
            plan,
            options,
            interrupt,
            ..
        } = self;
        // The boxes are for the children: see `Shared`.
        let layer = &enumeration
            .layer(size, interrupt)
            .map(Box::new)
            .map_err(|error| Stop::of(plan, error))?;
        let cubes = layer
            .cubes(self.cubes_wanted(threads), interrupt)
            .map_err(|error| Stop::of(plan, error))?;
        let jobs = self.jobs(size, &cubes);
        let meanings = &Box::new(Meanings::new(plan, layer));
        let options = &Box::new(Options::clone(options));
        let shared = &Shared {
            plan,
            sieve: self.sieve,
            options,
            interrupt,
            layer,
            meanings,
            meter,
            last_needed: AtomicUsize::new(usize::MAX),
        };
        let mut outcome = Ok(());
        let _ = in_order(
            jobs.len(),
            threads,
            || supervise::cube_runner(shared, self.subject, &cubes),
            |worker, job, send| {
                _ = send(
                    worker
                        .as_mut()
                        .map_err(|error| error.clone())
                        .and_then(|worker| worker.run(&jobs[job])),
                )
            },
            |job, result| {
                outcome = result
                    .map_err(Stop::Error)
                    .and_then(|result| self.add(size, jobs[job].index, &result, tally));
                if outcome.is_ok() {
                    return ControlFlow::Continue(());
                }
                shared.last_needed.store(0, Ordering::Relaxed);
                ControlFlow::Break(())
            },
        );
        outcome
    }

    /// Shards must agree on the cubes, so theirs cannot depend on the threads.
    fn cubes_wanted(&self, threads: usize) -> usize {
        match (self.options.shard, threads) {
            (Some(shard), _) => shard.count.saturating_mul(CUBES_PER_SHARE).min(MAX_CUBES),
            (None, 1) => 1,
            (None, threads) => threads.saturating_mul(CUBES_PER_SHARE).min(MAX_CUBES),
        }
    }

    fn jobs<'c>(&self, size: usize, cubes: &'c [Cube]) -> Vec<Job<'c>> {
        let is_ours = |index: usize| {
            self.options
                .shard
                .is_none_or(|shard| (index + size) % shard.count + 1 == shard.index)
        };
        let ours = cubes
            .iter()
            .enumerate()
            .filter(|&(index, _)| is_ours(index));
        ours.map(|(index, cube)| Job {
            index,
            cube,
            skip: 0,
            end: u64::MAX,
        })
        .collect()
    }

    /// Explains only the failures that the report will keep.
    fn add(
        &self,
        size: usize,
        cube: usize,
        result: &CubeResult,
        tally: &mut Tally,
    ) -> Result<(), Stop> {
        let explained =
            |failed: &Failed| capture(self.name, self.plan, size, failed).map_err(Stop::Error);
        let kept = result
            .failures
            .iter()
            .take(tally.room_for_counterexamples());
        let causes = result.causes.iter().map(|group| {
            let example = (!tally.knows(&group.name))
                .then(|| explained(&group.first))
                .transpose()?;
            Ok(Cause {
                name: group.name.clone(),
                failed: group.failed,
                example,
            })
        });
        let cube = CubeTally {
            size,
            cube,
            inputs: result.inputs,
            failed: result.failed,
            skipped: result.skipped,
            counterexamples: kept
                .map(|failed| explained(failed))
                .collect::<Result<_, _>>()?,
            causes: causes.collect::<Result<_, _>>()?,
        };
        tally.meet_guards(result.guards_met);
        match tally.add(cube) {
            ControlFlow::Break(()) => Err(Stop::Counterexample),
            ControlFlow::Continue(()) if result.is_interrupted => Err(Stop::Interrupted),
            ControlFlow::Continue(()) => Ok(()),
        }
    }
}

fn context(plan: &Plan) -> report::Context {
    let scope = &plan.problem.scope;
    let files = plan.written_files().map(|file| report::SpecFile {
        name: file.name.clone(),
        text: file.text.clone(),
    });
    report::Context {
        files: files.collect(),
        // As text, since most readers of JSON would round a wide integer.
        integers: scope
            .integers
            .values()
            .iter()
            .map(i128::to_string)
            .collect(),
        strings: scope.strings.iter().map(|text| text.to_string()).collect(),
        max_seq: scope.max_seq,
    }
}

pub(crate) fn not_run(name: &str, scope: usize, obstacle: &Error) -> Report {
    let note = obstacle.to_string().replacen("error", "not run", 1);
    Report::missing(name, scope, note.trim_end())
}
