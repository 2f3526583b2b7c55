//! The scope stage: every input within the scope, once, smallest first.

use std::rc::Rc;

use smallscope_plan::Plan;
use smallscope_plan::settings::DEFAULT_SCOPE;
use smallscope_translate::Interrupt;

use super::batches::Batches;
use super::layers::{self, Fitting, Layers};
use super::{FunctionCheck, Prepared, Task};
use crate::session::{DEFAULT_INPUTS, LARGEST_DEFAULT_SCOPE, Search, default_inputs};
use crate::stop::Stop;

/// The edges grow with the scope's inputs up to this many, so no more of them are counted.
const COUNTED_INPUTS: u64 = 200_000;
/// A scope is not tried if the growth so far would give it this many times the default inputs.
const HOPELESS: u64 = 10;
/// A scope whose layers have more clauses than this is slow to translate, so it grows no further
/// past the usual one.
const DEFAULT_CLAUSES: usize = 30_000;

pub(super) fn run(task: &Task, prepared: &mut Prepared, search: &mut Search) -> Result<(), Stop> {
    let plan = &*Rc::clone(&prepared.plan);
    let mut translated = prepared.fitting.take().map(|own| own.layers.into_iter());
    let threads = if translated.is_some() {
        1
    } else {
        task.options.thread_count()
    };
    let mut layers = Layers::on_threads(plan, threads)?;
    let (largest_size, least_size) = (*layers.sizes.end(), plan.least_size());
    let (mut count, estimate) = (0, || layers::estimate(plan));
    let mut batches = Batches::of_the_scope(task, prepared, &estimate);
    loop {
        let limit = COUNTED_INPUTS.saturating_sub(count) * u64::from(task.options.has_edges);
        let next = match &mut translated {
            Some(translated) => translated.next(),
            None => layers.next(limit, search.interrupt)?,
        };
        let Some(next) = next else {
            break;
        };
        // The types rule such a size out, and it must not look like the precondition's doing.
        if next.size < least_size && next.layer.is_none() {
            continue;
        }
        count += next.count;
        search.tally.begin_size(next.size);
        search.meter.begin_size(next.size, largest_size);
        if batches.run_layer(plan, &next, search)?.is_break() {
            break;
        }
        search.tally.end_size();
    }
    prepared.count = count.min(COUNTED_INPUTS);
    Ok(())
}

impl FunctionCheck<'_> {
    /// The largest scope that has no more than the default number of inputs. If that has none at
    /// all, the sizes of the next scope that fit.
    pub(super) fn choose_scope(
        &mut self,
        interrupt: &Interrupt,
    ) -> Result<(Rc<Plan>, Fitting), Stop> {
        // A fault in the spec shows at any scope, so it is no reason to try another.
        self.plan(DEFAULT_SCOPE)?;
        let (mut best, mut smaller_count) = (self.fit(1, interrupt), 0);
        for scope in 2..=LARGEST_DEFAULT_SCOPE {
            let count = match &best {
                Ok((_, fitting)) if !fitting.may_grow(scope, smaller_count) => break,
                Ok((_, fitting)) => fitting.count,
                Err(Stop::Interrupted) => break,
                Err(Stop::Error(_)) => 0,
            };
            match self.fit(scope, interrupt) {
                Ok((_, larger)) if larger.first_size_left_out.is_some() && count > 0 => break,
                Err(Stop::Error(_)) if count > 0 || scope > DEFAULT_SCOPE => break,
                larger => (best, smaller_count) = (larger, count),
            }
        }
        best
    }

    fn fit(&mut self, scope: usize, interrupt: &Interrupt) -> Result<(Rc<Plan>, Fitting), Stop> {
        let plan = self.plan(scope)?;
        let fitting =
            Layers::new(&plan)?.fitting(usize::MAX, default_inputs(&plan.schema), interrupt)?;
        Ok((plan, fitting))
    }
}

impl Fitting {
    /// Whether the next scope is worth translating. The one before this had `smaller_count` inputs.
    fn may_grow(&self, next_scope: usize, smaller_count: u64) -> bool {
        let layers = self.layers.iter().filter_map(|own| own.layer.as_ref());
        let clauses: usize = layers.map(|layer| layer.stats().clauses).sum();
        let forecast = (self.count * self.count)
            .checked_div(smaller_count)
            .unwrap_or(0);
        self.first_size_left_out.is_none()
            && forecast <= HOPELESS * DEFAULT_INPUTS
            && (next_scope <= DEFAULT_SCOPE || clauses <= DEFAULT_CLAUSES)
    }
}
