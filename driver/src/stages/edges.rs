//! The edges stage: the smallest inputs with awkward values, and the scope's shapes with one
//! value more.

use std::rc::Rc;

use smallscope_plan::EdgeValues;
use smallscope_plan::edges::{self, EdgePlan, Part};

use super::batches::Batches;
use super::layers::Layers;
use super::{Prepared, Task};
use crate::session::{Search, default_inputs};
use crate::stop::Stop;

/// A part that extends the scope's shapes may have this many times the scope's inputs.
const GROWTH: u64 = 4;
/// The inputs of the scope that are run in other representations are up to this size, and this
/// share of the default number.
const REPRESENTED_SIZE: usize = 3;
const REPRESENTED_SHARE: u64 = 4;

pub(super) fn run(task: &Task, prepared: &mut Prepared, search: &mut Search) -> Result<(), Stop> {
    let (scope_plan, settings) = (&*Rc::clone(&prepared.plan), &prepared.settings.clone());
    let (values, interrupt) = (
        &EdgeValues::new(scope_plan, settings, &[])?,
        search.interrupt,
    );
    let usual = default_inputs(&scope_plan.schema);
    let extended = (GROWTH * prepared.count).max(usual);
    let mut batches = Batches::beyond_the_scope(task, prepared, values);
    let mut parts = Vec::new();
    for planned in edges::plans(scope_plan, settings, values, usual, interrupt) {
        let fitted = planned.map_err(Stop::Error).and_then(|own: EdgePlan| {
            let limit = match own.part {
                Part::AwkwardValues => usual,
                // These are long, and so have many callbacks.
                Part::EqualItems => usual / 4,
                _ => extended,
            };
            let fitting = Layers::new(&own.plan)?.fitting(own.largest_size, limit, interrupt)?;
            Ok((own, fitting))
        });
        let (EdgePlan { part, plan, .. }, fitting) = match fitted {
            Err(Stop::Error(error)) if error.is_of_the_scope() => {
                parts.push("one part was too large to list".to_owned());
                continue;
            }
            fitted => fitted?,
        };
        batches.part += 1;
        let largest_size = fitting.layers.last().map_or(0, |last| last.size);
        for layer in &fitting.layers {
            search.meter.begin_size(layer.size, largest_size);
            if batches.run_layer(&plan, layer, search)?.is_break() {
                return Ok(());
            }
        }
        let name = match part {
            Part::AwkwardValues => "awkward values",
            Part::OneMoreValue => "one more value",
            Part::ScopePerParameter => "each parameter at the scope",
            Part::EqualItems => "more items that are all equal",
        };
        match (fitting.first_size_left_out, fitting.count) {
            (None, 0) => {}
            (None, _) => parts.push(name.to_owned()),
            (Some(_), 0) => parts.push(format!("too many inputs with {name}")),
            (Some(size), _) => parts.push(format!("{name} below size {size}")),
        }
    }
    if scope_plan.schema.has_representations() {
        let largest_size = scope_plan.least_size() + REPRESENTED_SIZE;
        let fitting =
            Layers::new(scope_plan)?.fitting(largest_size, usual / REPRESENTED_SHARE, interrupt)?;
        (batches.part, batches.represents) = (batches.part + 1, true);
        for layer in &fitting.layers {
            search.meter.begin_size(layer.size, largest_size);
            if batches.run_layer(scope_plan, layer, search)?.is_break() {
                return Ok(());
            }
        }
        parts.extend((fitting.count > 0).then(|| "other layouts in memory".to_owned()));
    }
    if let Some(stage) = search.tally.stage_mut().filter(|stage| stage.failed == 0) {
        stage.parts = parts;
    }
    Ok(())
}
