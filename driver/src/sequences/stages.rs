//! The stages of a check of sequences.

use std::cmp::Ordering;

use alloy_lite::words::count;
use smallscope_plan::edges::{self, Part};
use smallscope_plan::settings::{DEFAULT_SCOPE, MAX_VALUES, Settings};
use smallscope_plan::{Mode, Plan};
use smallscope_report::Tally;
use smallscope_runtime::Schema;
use smallscope_translate::Interrupt;

use super::calls::list;
use super::model::Arguments;
use super::run::{Books, Halt, Place, Run, with_run};
use super::search::{Bounds, Searched, pieces, with};
use super::shorten::shorten;
use super::worker::Runner;
use super::worker::protocol::{Batch, Failed, Walks};
use super::{Model, Prepared, Task};
use crate::sampling::{Round, rounds};
use crate::session::{DEFAULT_INPUTS, LARGEST_DEFAULT_SCOPE, Options, Search};
use crate::stop::Stop;

/// With no scope set, arguments take at least this many values, so that two can differ.
pub(super) const LEAST_DEFAULT_SCOPE: usize = 2;
/// The edges add at most this many calls in each part.
const EDGE_CALLS: usize = 400;
/// Calls with awkward values are tried in sequences of up to this length.
const AWKWARD_DEPTH: usize = 3;
/// Nearly every sequence with awkward values leads the spec to a new state, which is slow to find.
const AWKWARD_SEQUENCES_UNDER_A_SPEC: u64 = 1000;
/// The part with one value more may have this many times the scope's sequences.
const GROWTH: u64 = 4;
/// The edges grow with the scope's sequences up to this many.
const COUNTED_SEQUENCES: u64 = 200_000;
/// How many walks there are by default, and the most calls in one.
const DEFAULT_WALKS: (u64, usize) = (400, 300);
/// Each call of a walk may lead the spec to a new state, which is slow to find.
const DEFAULT_WALKS_UNDER_A_SPEC: (u64, usize) = (40, 200);
/// The walks are shared out in about this many batches.
const WALK_BATCHES: u64 = 64;

/// A sequence with probes is run about this many times, as the callbacks at its end panic in turn.
const RUNS_WITH_PROBES: u64 = 4;

/// The share of a default number of sequences or walks that calls of these types get.
fn share(count: u64, schema: &Schema) -> u64 {
    count
        / if schema.has_probes {
            RUNS_WITH_PROBES
        } else {
            1
        }
}

/// With none set, the largest at which the sequences of the depth, or else of as many calls as the
/// scope, are no more than the default number of inputs.
pub(super) fn choose_scope(
    task: Task,
    schema: &Schema,
    interrupt: &Interrupt,
) -> Result<usize, Stop> {
    let mut fewest = (usize::MAX, DEFAULT_SCOPE);
    for scope in (LEAST_DEFAULT_SCOPE..=DEFAULT_SCOPE).rev() {
        let settings = Settings {
            spec: None,
            scope,
            ..task.settings.clone()
        };
        let plan = Plan::new(schema, &settings, Mode::Call)?;
        let calls = list(&plan, DEFAULT_INPUTS as usize, interrupt)?.len();
        let mut depth = task.sequencing.depth.unwrap_or(scope);
        // A great depth is then a way to ask for all the states, and says little of the sequences.
        if task.subject.names_states() {
            depth = depth.min(scope);
        }
        // A smaller scope with just as many calls would only misname them.
        let is_smaller = calls < fewest.0;
        fewest = std::cmp::min_by_key(fewest, (calls, scope), |own| own.0);
        let may_fit = is_smaller && scope > LEAST_DEFAULT_SCOPE && calls as u64 <= DEFAULT_INPUTS;
        if (calls as u64).saturating_pow(depth as u32) <= share(DEFAULT_INPUTS, schema)
            || may_fit && task.subject.has_guard() && fits(task, schema, scope, depth, interrupt)?
        {
            break;
        }
    }
    Ok(fewest.1)
}

/// Only the object can tell how many sequences its guard leaves. A scope with a failure fits too.
fn fits(
    task: Task,
    schema: &Schema,
    scope: usize,
    depth: usize,
    interrupt: &Interrupt,
) -> Result<bool, Stop> {
    let options = &Options {
        shard: None,
        keep_going: false,
        ..task.options.clone()
    };
    let (task, model) = (
        Task { options, ..task },
        &Model::new(task, schema, scope, interrupt)?,
    );
    let runner = Runner {
        depth: Some(depth),
        ..Runner::new(task, model, &[], interrupt)
    };
    let books = Books {
        tally: &mut Tally::new(model.summary(task)),
        meter: None,
        ceilings: None,
    };
    let bounds = Bounds::within(0, depth, share(DEFAULT_INPUTS, schema));
    let searched = Halt::caught(with_run(runner, books, |run| run.exhaust(&bounds)))?;
    Ok(searched.is_none_or(|own| own.depth == depth || own.is_closed))
}

impl Bounds {
    /// With no call at all a check would say nothing, so those of one call are run however many.
    fn within(part: usize, depth: usize, limit: u64) -> Self {
        Self {
            part,
            depth,
            least_depth: depth.min(1),
            limit,
            counted: limit,
        }
    }
}

impl Prepared {
    pub fn scope(&mut self, task: Task, search: &mut Search) -> Result<(), Stop> {
        // Purposes are sought within a depth, so there must be a near one.
        let is_open = task.subject.names_states() && task.sequencing.purposes.is_empty();
        let scope = self.has_scope.then_some(self.model.plan.scope);
        let (least_depth, depth) = match (task.sequencing.depth, scope) {
            (Some(depth), _) => (depth, depth),
            (None, scope) if is_open => (scope.unwrap_or(1), MAX_VALUES),
            (None, Some(scope)) => (scope, scope),
            (None, None) => (1, LARGEST_DEFAULT_SCOPE),
        };
        let bounds = Bounds {
            least_depth,
            counted: COUNTED_SEQUENCES,
            ..Bounds::within(0, depth, share(DEFAULT_INPUTS, &self.model.plan.schema))
        };
        let runner = Runner {
            depth: Some(depth),
            ..Runner::new(task, &self.model, &self.skipped, search.interrupt)
        };
        let books = Books::of(search, None);
        let searched = Halt::caught(with_run(runner, books, |run| run.exhaust(&bounds)))?;
        self.sequences = searched.map_or(0, |own| own.sequences);
        Ok(())
    }

    pub fn edges(&mut self, task: Task, search: &mut Search) -> Result<(), Stop> {
        let (model, interrupt) = (&self.model, search.interrupt);
        let Arguments {
            types,
            settings,
            values,
            ..
        } = &model.arguments;
        let usual = share(DEFAULT_INPUTS, &types.schema);
        let extended = (GROWTH * self.sequences).max(usual);
        let account = search.tally.summary().sequences.clone().unwrap_or_default();
        let is_closed = account.states.is_some_and(|states| states.is_closed);
        let deepest = if is_closed {
            task.sequencing.depth.unwrap_or(MAX_VALUES)
        } else {
            account.depth
        };
        let mut parts = Vec::new();
        for (planned, part) in
            edges::plans(types, settings, values, EDGE_CALLS as u64, interrupt).zip(1..)
        {
            let planned = match planned {
                Err(error) if error.is_of_the_scope() => continue,
                planned => planned?,
            };
            let calls = &mut model.calls.clone();
            for heap in list(&planned.plan, EDGE_CALLS, interrupt)? {
                if planned.plan.size_of(&heap) <= planned.largest_size
                    && model.arguments.admit(&heap)
                {
                    calls.add(&heap);
                }
            }
            if calls.added() == 0 {
                continue;
            }
            let awkward = model
                .machine()
                .map_or(usual, |_| AWKWARD_SEQUENCES_UNDER_A_SPEC);
            let (name, depth, limit) = match planned.part {
                Part::AwkwardValues => ("awkward values", AWKWARD_DEPTH.min(deepest), awkward),
                Part::OneMoreValue => ("one more value", deepest, extended),
                Part::ScopePerParameter => ("each argument at the scope", deepest, extended),
                Part::EqualItems => continue,
            };
            let runner = Runner {
                calls,
                ..Runner::new(task, model, &self.skipped, interrupt)
            };
            let (books, bounds) = (
                Books::of(search, Some(&mut self.ceilings)),
                Bounds::within(part, depth, limit),
            );
            parts.push(
                match Halt::caught(with_run(runner, books, |run| run.exhaust(&bounds)))? {
                    None => return Ok(()),
                    Some(Searched {
                        is_closed: true, ..
                    }) => format!("{name} at every depth"),
                    Some(Searched { depth, .. }) => format!("{name} up to size {depth}"),
                },
            );
        }
        if let Some(stage) = search.tally.stage_mut().filter(|stage| stage.failed == 0) {
            stage.parts = parts;
        }
        Ok(())
    }

    pub fn walks(&mut self, task: Task, search: &mut Search) -> Result<(), Stop> {
        let (default_count, longest) = match self.model.machine() {
            Some(machine) if machine.has_operations => DEFAULT_WALKS_UNDER_A_SPEC,
            _ => DEFAULT_WALKS,
        };
        let walks = task
            .options
            .samples
            .unwrap_or(share(default_count, &self.model.plan.schema));
        let depth = search
            .tally
            .summary()
            .sequences
            .as_ref()
            .map_or(0, |own| own.depth);
        let rounds = match task.sequencing.walk_length {
            Some(length) => vec![Round {
                sizes: length..=length,
                samples: 0..walks,
            }],
            None => rounds(depth, longest, walks),
        };
        let split = |Round { sizes, samples }| {
            pieces(samples, walks.div_ceil(WALK_BATCHES)).map(move |own| Walks {
                first: own.start,
                end: own.end,
                length: *sizes.end(),
            })
        };
        let all = rounds.into_iter().flat_map(split).enumerate();
        let own = all.filter(|&(number, _)| task.options.has_batch(number));
        let (numbers, batches): (Vec<_>, Vec<_>) = own
            .map(|(number, own)| (number, (Batch::Walk(own), false)))
            .unzip();
        let runner = Runner::new(task, &self.model, &self.skipped, search.interrupt);
        let walked = with_run(runner, Books::of(search, Some(&mut self.ceilings)), |run| {
            run.estimate = Some(walks as f64);
            run.begin_size(depth, longest);
            run.run_batches(&batches, &mut |run, position, mut results, set_aside| {
                let mut counted = with(set_aside);
                counted.calls_in_walks = results.calls;
                if let Some(failed) = results.failures.first_mut() {
                    counted.calls_in_walks += failed.calls.len() as u64;
                    if failed.exhaustion().is_none() {
                        counted.notes.push(run.shorten_walk(failed)?);
                    }
                    results.longest = results.longest.max(failed.calls.len());
                }
                run.begin_size(results.longest, longest);
                // Walks are in the order of their numbers, whatever their lengths.
                let (part, size) = (numbers[position], results.longest);
                run.count(
                    Place {
                        part,
                        size,
                        cube: 0,
                    },
                    &results,
                    counted,
                )
            })
        });
        Halt::caught(walked).map(drop)
    }
}

impl Run<'_, '_, '_> {
    /// Returns the note that tells of it. An interrupt ends the shortening, but must not lose the failure.
    fn shorten_walk(&mut self, failed: &mut Failed) -> Result<String, Stop> {
        let (number, length) = (failed.position + 1, failed.calls.len());
        self.supervisor.cancel();
        Stop::is_complete(shorten(self, failed))?;
        let Runner { task, model, .. } = self.runner;
        let (shortened, mut calls) = (failed.calls.len(), model.calls.clone());
        failed.calls.iter().for_each(|call| _ = calls.add(call));
        let account = self.account();
        let is_closed = account.states.is_some_and(|states| states.is_closed);
        let remark = match shortened.cmp(&(account.depth + 1)) {
            _ if !account.purposes.is_empty() || calls.added() > 0 => {
                "a shorter sequence may fail too"
            }
            Ordering::Equal if !is_closed => "no shorter sequence fails within the scope",
            Ordering::Greater if !is_closed => "a shorter sequence past the depth may fail too",
            _ if task.subject.names_states() => {
                "the search passed that length, so `states` gives one name to objects that behave differently"
            }
            _ => {
                "the search passed that length, so the object either treats interchangeable values unalike or is not deterministic"
            }
        };
        Ok(format!(
            "walk {number} of seed {} failed after {}, and was shortened to {shortened}; {remark}",
            account.seed,
            count(length as u64, "call")
        ))
    }
}
