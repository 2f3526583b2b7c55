//! The scope stage: every input within the scope, once, smallest first.

use std::rc::Rc;

use smallscope_plan::Plan;
use smallscope_plan::settings::DEFAULT_SCOPE;
use smallscope_translate::Interrupt;

use super::batches::Batches;
use super::layers::{self, Fitting, Layers};
use super::{FunctionCheck, Prepared, Task};
use crate::session::{DEFAULT_INPUTS, LARGEST_DEFAULT_SCOPE, Search};
use crate::stop::Stop;

/// The edges grow with the scope's inputs up to this many, so no more of them are counted.
const COUNTED_INPUTS: u64 = 200_000;
/// A scope whose layers have more clauses than this is slow to translate, so no larger one is chosen.
const DEFAULT_CLAUSES: usize = 30_000;

pub(super) fn run(task: &Task, prepared: &mut Prepared, search: &mut Search) -> Result<(), Stop> {
    let plan = &*Rc::clone(&prepared.plan);
    let mut translated = prepared.fitting.take().map(|own| own.layers.into_iter());
    let mut layers = Layers::new(plan)?;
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
        let mut best = self.fit(DEFAULT_SCOPE, interrupt);
        let is_whole = |fitting: &Fitting| fitting.first_size_left_out.is_none();
        if best.as_ref().is_ok_and(|(_, fitting)| is_whole(fitting)) {
            let mut best = best?;
            for scope in DEFAULT_SCOPE + 1..=LARGEST_DEFAULT_SCOPE {
                let layers = best.1.layers.iter().filter_map(|own| own.layer.as_ref());
                if layers.map(|layer| layer.stats().clauses).sum::<usize>() > DEFAULT_CLAUSES {
                    break;
                }
                match self.fit(scope, interrupt) {
                    Ok(larger) if is_whole(&larger.1) => best = larger,
                    Ok(larger) if best.1.count == 0 => return Ok(larger),
                    Ok(_) | Err(Stop::Error(_)) => break,
                    Err(Stop::Interrupted) => return Err(Stop::Interrupted),
                }
            }
            return Ok(best);
        }
        for scope in (1..DEFAULT_SCOPE).rev() {
            match self.fit(scope, interrupt) {
                Ok((_, smaller)) if is_whole(&smaller) && smaller.count == 0 => break,
                Ok(smaller) if is_whole(&smaller.1) => return Ok(smaller),
                Ok(smaller) => best = Ok(smaller),
                Err(Stop::Error(_)) => {}
                Err(Stop::Interrupted) => return Err(Stop::Interrupted),
            }
        }
        best
    }

    fn fit(&mut self, scope: usize, interrupt: &Interrupt) -> Result<(Rc<Plan>, Fitting), Stop> {
        let plan = self.plan(scope)?;
        let fitting = Layers::new(&plan)?.fitting(usize::MAX, DEFAULT_INPUTS, interrupt)?;
        Ok((plan, fitting))
    }
}
