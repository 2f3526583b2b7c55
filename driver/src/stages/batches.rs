//! Running the batches of a stream in order, and counting what comes of them.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use smallscope_plan::{EdgeValues, Error, Plan};
use smallscope_report::{self as report, CubeTally, SetAside, Tally};
use smallscope_runtime::Wire;

use super::filter::Filter;
use super::layers::{LayerStream, SizedLayer};
use super::represented::Represented;
use super::runner::{Detail, Results, Runner, Stream};
use super::{Prepared, Task};
use crate::explain::{Failed, capture};
use crate::sampling::{Ceilings, describe_input};
use crate::session::Search;
use crate::stop::Stop;
use crate::supervise::{Limits, Mode, Supervisor, supervise};

/// Many small cubes even out the shards' loads.
const CUBES_PER_SHARE: usize = 32;
/// A cube is shared out again when a worker runs dry, but only at one of its inputs, so these even
/// out the long searches between inputs.
const CUBES_PER_THREAD: usize = 16;
const MAX_CUBES: usize = 1 << 16;
/// The samples of a batch are alike, so after this many the rest would be too costly to judge too.
const UNJUDGED_SAMPLES: u64 = 3;
pub(super) const INJECTIONS_OF_A_SAMPLE: u64 = 3;
/// After a size that was this quick, the next starts as one cube, on one worker.
const QUICK: Duration = Duration::from_millis(5);

pub(super) struct Batches<'a> {
    pub task: &'a Task<'a>,
    pub scope_plan: &'a Plan,
    pub filter: Option<&'a Filter>,
    pub ceilings: &'a mut Ceilings,
    /// `None` within the scope, where every input gets the full limits.
    pub values: Option<&'a EdgeValues>,
    estimate: &'a dyn Fn() -> Option<f64>,
    was_quick: bool,
    /// The number of the part of the stage.
    pub part: usize,
    /// Whether a failure is shrunk, and ends the stage.
    pub shrinks: bool,
    /// Whether the inputs of a layer are run in their other representations, and not the usual one.
    pub represents: bool,
}

/// Why the workers were stopped before the last batch.
enum Pause {
    Failure,
    /// These results of the batch at this position need a closer look before they are counted.
    Unsettled(usize, Box<Results>),
}

impl<'a> Batches<'a> {
    pub fn of_the_scope(
        task: &'a Task<'a>,
        prepared: &'a mut Prepared,
        estimate: &'a dyn Fn() -> Option<f64>,
    ) -> Self {
        Self {
            task,
            scope_plan: &prepared.plan,
            filter: prepared.filter.as_ref(),
            ceilings: &mut prepared.ceilings,
            values: None,
            estimate,
            was_quick: true,
            part: 0,
            shrinks: false,
            represents: false,
        }
    }

    pub fn beyond_the_scope(
        task: &'a Task<'a>,
        prepared: &'a mut Prepared,
        values: &'a EdgeValues,
    ) -> Self {
        Self {
            values: Some(values),
            ..Self::of_the_scope(task, prepared, &|| None)
        }
    }

    /// Breaks if the run is to stop.
    pub fn run_layer(
        &mut self,
        plan: &Plan,
        sized: &SizedLayer,
        search: &mut Search,
    ) -> Result<ControlFlow<()>, Stop> {
        let Some(layer) = &sized.layer else {
            return Ok(ControlFlow::Continue(()));
        };
        let options = self.task.options;
        let is_small = self.was_quick && sized.size < search.meter.largest_size();
        let threads = options.thread_count();
        // Shards must agree on the cubes, so theirs cannot depend on the threads.
        let cubes = match options.shard {
            Some(shard) => shard.count.saturating_mul(CUBES_PER_SHARE),
            None if is_small || threads == 1 => 1,
            None => threads.saturating_mul(CUBES_PER_THREAD),
        };
        let started = Instant::now();
        let stream = LayerStream::new(plan, layer, cubes.min(MAX_CUBES), search.interrupt)?;
        let own = (0..stream.cubes.len()).filter(|cube| options.has_batch(cube + sized.size));
        let own: Vec<_> = own.map(|cube| (cube, sized.size)).collect();
        let represented = Represented {
            plan,
            usual: &stream,
        };
        let stream: &dyn Stream = if self.represents {
            &represented
        } else {
            &stream
        };
        let flow = self.run(plan, stream, &own, threads, search);
        self.was_quick &= started.elapsed() < QUICK;
        flow
    }

    /// Each batch is given by its number and the size of its inputs. Breaks if the run is to stop.
    pub fn run(
        &mut self,
        plan: &Plan,
        stream: &dyn Stream,
        mut batches: &[(usize, usize)],
        threads: usize,
        search: &mut Search,
    ) -> Result<ControlFlow<()>, Stop> {
        let (options, interrupt, mut start) = (self.task.options, search.interrupt, 0);
        loop {
            let runner = Runner {
                subject: self.task.subject,
                plan: Some(plan),
                stream,
                filter: self.filter,
                ceilings: self.ceilings,
                keep_going: options.keep_going && !self.shrinks,
                most_unjudged: if self.shrinks {
                    UNJUDGED_SAMPLES
                } else {
                    u64::MAX
                },
                most_injections: options.most_injections(if self.shrinks {
                    INJECTIONS_OF_A_SAMPLE
                } else {
                    u64::MAX
                }),
                report: Detail::Counts(options.max_counterexamples),
                interrupt,
            };
            let pause = supervise(&runner, &self.limits(), threads, interrupt, |supervisor| {
                self.take_in_order(supervisor, plan, batches, start, search)
            })?;
            let (position, mut results) = match pause {
                None => return Ok(ControlFlow::Continue(())),
                Some(Pause::Failure) => return Ok(ControlFlow::Break(())),
                Some(Pause::Unsettled(position, results)) => (position, results),
            };
            let mut number = Vec::new();
            batches[position].0.encode(&mut number);
            let (counted, resumed_at) =
                self.settle(plan, batches[position], &mut results, search)?;
            // A guided batch cannot get past a costly input without running it again.
            let is_left = counted.set_aside.count > 0 && stream.is_guided(&number);
            batches = &batches[position + usize::from(is_left)..];
            start = if is_left { 0 } else { resumed_at };
            if search.tally.add(counted).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
    }

    pub fn limits(&self) -> Limits {
        match self.values {
            Some(_) => self.task.options.limits.beyond_the_scope(),
            None => self.task.options.limits,
        }
    }

    /// The first batch is run from the position `start` on.
    fn take_in_order(
        &self,
        supervisor: &mut Supervisor<Results>,
        plan: &Plan,
        batches: &[(usize, usize)],
        mut start: u64,
        search: &mut Search,
    ) -> Result<Option<Pause>, Stop> {
        let mode = self.values.map_or(Mode::Full, |_| self.ceilings.mode());
        for (number, _) in batches {
            let mut bytes = Vec::new();
            number.encode(&mut bytes);
            supervisor.submit(bytes, std::mem::take(&mut start), mode);
        }
        for (position, &batch) in batches.iter().enumerate() {
            search
                .meter
                .begin_size(batch.1, search.meter.largest_size());
            let mut progress = |inputs| search.meter.add(inputs, self.estimate);
            let results = supervisor.next(&mut progress)?.unwrap_or_default();
            search.tally.meet_guards(results.guards_met);
            if results.costly.is_some() || self.shrinks && results.failed > 0 {
                return Ok(Some(Pause::Unsettled(position, Box::new(results))));
            }
            let counted = self.counted(plan, batch, &results, &search.tally)?;
            if search.tally.add(counted).is_break() {
                return Ok(Some(Pause::Failure));
            }
            if search.interrupt.is_raised() {
                return Err(Stop::Interrupted);
            }
        }
        Ok(None)
    }

    /// Explains only the failures that the report will keep.
    pub fn counted(
        &self,
        plan: &Plan,
        (cube, size): (usize, usize),
        results: &Results,
        tally: &Tally,
    ) -> Result<CubeTally, Error> {
        let explained = |failed: &Failed| capture(self.task.name, plan, size, failed);
        let kept = results
            .failures
            .iter()
            .take(tally.room_for_counterexamples());
        let causes = results.causes.iter().map(|cause| {
            let example = (!tally.knows(&cause.name)).then(|| explained(&cause.first));
            Ok(report::Cause {
                name: cause.name.clone(),
                failed: cause.failed,
                example: example.transpose()?,
            })
        });
        let unjudged = results.first_unjudged.iter().map(|input| {
            let input = describe_input(&plan.schema, input);
            format!("{input}, which is too costly to judge")
        });
        Ok(CubeTally {
            part: self.part,
            size,
            cube,
            inputs: results.inputs,
            failed: results.failed,
            skipped: results.skipped,
            assumed: results.assumed,
            set_aside: SetAside {
                count: results.unjudged,
                inputs: unjudged.collect(),
            },
            counterexamples: kept.map(|own| explained(own)).collect::<Result<_, _>>()?,
            causes: causes.collect::<Result<_, Error>>()?,
            ..CubeTally::default()
        })
    }
}
