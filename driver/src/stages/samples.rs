//! The samples stage: seeded random inputs of growing size.

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use smallscope_plan::settings::Settings;
use smallscope_plan::{EdgeValues, Meanings, Mode, Plan, samples};
use smallscope_runtime::{Heap, Representation, Wire};
use smallscope_translate::{Enumeration, Interrupt, NoSample, Sampler, Work};

use super::batches::{Batches, INJECTIONS_OF_A_SAMPLE};
use super::bounds::Bounds;
use super::runner::{Reader, Stream, Visit, fits_the_spec};
use super::{Prepared, Task};
use crate::heaps::bytes_of;
use crate::sampling::{Ceilings, Chain, Generator, Growth, Round, random_for, rounds, weight};
use crate::session::Search;
use crate::stop::Stop;

const DEFAULT_SAMPLES: u64 = 2000;
/// Judging by a spec costs far more than an assertion does, so its samples are fewer and smaller.
const DEFAULT_SAMPLES_UNDER_A_SPEC: u64 = 300;
const LARGEST_SIZE_UNDER_A_SPEC: usize = 32;
/// A batch from the generator has about this many objects and items.
const BATCH_WEIGHT: u64 = 4096;
/// Samples that are larger than this are taken to differ.
const COMPARED_WEIGHT: usize = 32;
/// This many batches are chains, which splice if valid inputs prove rare.
const CHAINS: u64 = 4;
/// Each chain begins with this share of the samples.
const SHARE_OF_A_CHAIN: u64 = 64;
/// A batch from the solver has at most this many samples, and one mix of values.
const SOLVED_BATCH: u64 = 64;
const WORK_OF_A_BATCH: Work = Work(Work::SECOND.0 / 4);

struct Samples<'a> {
    plan: &'a Plan,
    settings: &'a Settings,
    values: &'a EdgeValues,
    /// `None` if the samples come from the solver.
    growth: Option<Growth<'a>>,
    seed: u64,
    /// Whether every input within the scope has been run.
    is_scope_whole: bool,
    batches: Vec<Round>,
    /// The batches from this position on are chains.
    first_chain: usize,
    interrupt: &'a Interrupt,
}

pub(super) fn run(task: &Task, prepared: &mut Prepared, search: &mut Search) -> Result<(), Stop> {
    let (plan, settings) = (&*Rc::clone(&prepared.plan), &prepared.settings.clone());
    let values = &EdgeValues::new(plan, settings, &[])?;
    let is_constrained =
        plan.mode == Mode::Call && (!plan.problem.goals.is_empty() || plan.has_written_fact());
    let growth = Growth::new(&plan.schema, values);
    let growth = Some(growth).filter(|growth| growth.is_tree_shaped() && !is_constrained);
    let (default_count, largest_size) = match &growth {
        Some(growth) if settings.spec.is_none() => (DEFAULT_SAMPLES, growth.largest_size()),
        _ => (DEFAULT_SAMPLES_UNDER_A_SPEC, LARGEST_SIZE_UNDER_A_SPEC),
    };
    // A sample with probes is run again for each of its injected panics.
    let runs = 1 + INJECTIONS_OF_A_SAMPLE * u64::from(plan.schema.has_probes);
    let count = task.options.samples.unwrap_or(default_count / runs);
    let split = |Round { sizes, samples }| {
        let each = match growth {
            Some(_) => BATCH_WEIGHT.div_ceil(*sizes.end() as u64),
            None => SOLVED_BATCH,
        };
        let starts = samples.clone().step_by(each as usize);
        starts.map(move |start| Round {
            sizes: sizes.clone(),
            samples: start..(start + each).min(samples.end),
        })
    };
    let of_a_chain = growth
        .as_ref()
        .filter(|growth| growth.can_grow())
        .map_or(0, |_| count / SHARE_OF_A_CHAIN);
    let unchained = count - CHAINS * of_a_chain;
    let mut batches = Vec::from_iter(
        rounds(plan.scope, largest_size, unchained)
            .into_iter()
            .flat_map(split),
    );
    let first_chain = batches.len();
    // Among smaller inputs, even a strict precondition does not look it.
    let size = 2 * plan.scope.max(4) + 2;
    let starts = (0..CHAINS)
        .map(|chain| unchained + chain * of_a_chain)
        .filter(|_| of_a_chain > 0);
    batches.extend(starts.map(|start| Round {
        sizes: size..=size,
        samples: start..start + of_a_chain,
    }));
    let stream = Samples {
        plan,
        settings,
        values,
        batches,
        first_chain,
        growth,
        seed: task.options.seed,
        is_scope_whole: search.tally.summary().first_size_left_out.is_none(),
        interrupt: search.interrupt,
    };
    let sizes = stream.batches.iter().map(|batch| *batch.sizes.end());
    let own = sizes
        .enumerate()
        .filter(|&(number, _)| task.options.has_batch(number));
    let mut batches = Batches::beyond_the_scope(task, prepared, values);
    batches.shrinks = true;
    search.meter.begin_size(plan.scope, largest_size);
    let threads = task.options.thread_count();
    batches
        .run(plan, &stream, &Vec::from_iter(own), threads, search)
        .map(drop)
}

/// A batch is a position in `batches`.
impl Stream for Samples<'_> {
    fn reader<'a>(&'a self, ceilings: &'a Ceilings) -> Reader<'a> {
        let mut bounds = Some(Bounds::new(self.plan)).filter(|_| self.is_scope_whole);
        Box::new(move |mut batch, visit| {
            let is_chain = self.is_guided(batch);
            let round = &self.batches[usize::decode(&mut batch).unwrap_or_default()];
            if let Some(growth) = self.growth.as_ref().filter(|_| is_chain) {
                let _ = self.splice(growth, ceilings, round, visit);
                return Ok(());
            }
            // Small types have few values, and running one again would only inflate the count.
            let mut seen = FxHashSet::default();
            let visit: Visit = &mut |input, _| {
                let is_in_scope = bounds.as_mut().is_some_and(|bounds| bounds.admit(input));
                let is_new = !is_in_scope
                    && (weight(input) > COMPARED_WEIGHT || seen.insert(bytes_of(input)));
                if is_new {
                    visit(input, None)
                } else {
                    ControlFlow::Continue(true)
                }
            };
            let _ = match &self.growth {
                _ if !ceilings.admit_size(*round.sizes.start()) => None,
                Some(growth) => self.generate(growth, ceilings, round, visit),
                None => self.solve(round, visit),
            };
            Ok(())
        })
    }

    fn is_guided(&self, mut batch: &[u8]) -> bool {
        usize::decode(&mut batch).is_some_and(|position| position >= self.first_chain)
    }
}

/// Each gives `None` if it stops early.
impl Samples<'_> {
    fn splice(
        &self,
        growth: &Growth,
        ceilings: &Ceilings,
        round: &Round,
        visit: Visit,
    ) -> Option<()> {
        let generator =
            Generator::new(growth, ceilings, random_for(self.seed, round.samples.start));
        let (count, size) = (round.samples.end - round.samples.start, *round.sizes.end());
        let mut attempt = |input: &Heap| match fits_the_spec(self.plan, input) {
            true => visit(input, None),
            false => ControlFlow::Continue(false),
        };
        Chain::new(growth, generator)
            .run(count, size, &mut attempt)
            .continue_value()
    }

    fn generate(
        &self,
        growth: &Growth,
        ceilings: &Ceilings,
        round: &Round,
        visit: Visit,
    ) -> Option<()> {
        for sample in round.samples.clone() {
            let mut generator = Generator::new(growth, ceilings, random_for(self.seed, sample));
            let size = round.sizes.end() - generator.below(round.sizes.clone().count());
            let choice = generator.below(4);
            let Some(mut input) = generator.input(size) else {
                continue;
            };
            let mut others = input.other_representations(&self.plan.schema);
            others.retain(|other| !matches!(other, Representation::Aliased(..)));
            let other = others
                .get(choice)
                .map(|&other| input.represented(&self.plan.schema, other));
            input = other.as_ref().unwrap_or(input);
            if fits_the_spec(self.plan, input) {
                visit(input, None).continue_value()?;
            }
        }
        Some(())
    }

    /// A size that is too large to translate, or to solve with the work allowed, has no samples.
    fn solve(&self, round: &Round, visit: Visit) -> Option<()> {
        let mut random = random_for(self.seed, round.samples.start);
        let scope = *round.sizes.end();
        let plan =
            samples::plan(self.plan, self.settings, self.values, scope, random.u64(..)).ok()?;
        let possible = Enumeration::new(plan.problem.clone()).ok()?.sizes();
        let wanted = scope - random.u32(..round.sizes.clone().count() as u32) as usize;
        let wanted = (wanted + possible.start()).min(*possible.end());
        let (mut work, seed) = (WORK_OF_A_BATCH, random.u64(..));
        // The precondition may rule out this size, such as every even one or all above some bound.
        let near = [wanted + 1].into_iter().chain((0..wanted).rev());
        let sizes = [wanted]
            .into_iter()
            .chain(near)
            .filter(|size| possible.contains(size));
        let mut samplers =
            sizes.map(|size| Sampler::new(&plan.problem, size, seed, &mut work, self.interrupt));
        let mut sampler = (samplers.find(|own| !matches!(own, Err(NoSample::Impossible)))?).ok()?;
        round.samples.clone().try_for_each(|_| {
            let sample = sampler.draw(&mut work).ok()?;
            let input = Meanings::heap_of(&plan, &sample.universe, &sample.tuples);
            visit(&input, None).continue_value().map(drop)
        })
    }
}
