//! Running and judging one input that no search produced.

use smallscope_runtime::Heap;

use super::execute::{Execution, Subject};

use super::supervise::execute_alone;
use super::{Failed, Options, Snapshot};
use crate::Error;
use crate::explain::capture;
use smallscope_plan::Plan;
use smallscope_report::CubeTally;

pub(crate) enum Alone {
    Ran(CubeTally),
    /// It is no value of the types, or a Rust precondition rejects it.
    NotAnInput,
    Interrupted,
}

/// The plan must have no [objection](Plan::objection) to `before`.
pub(crate) fn alone(
    name: &str,
    plan: &Plan,
    subject: &dyn Subject,
    options: &Options,
    before: &Heap,
) -> Result<Alone, Error> {
    let (mut after, interrupt) = (Heap::new(&plan.schema), options.start_clock());
    let (mishap, broken) = match execute_alone(
        subject,
        &options.supervision,
        &interrupt,
        before,
        &mut after,
    )? {
        None => return Ok(Alone::Interrupted),
        Some(Execution::NotAnInput) => return Ok(Alone::NotAnInput),
        Some(Execution::Failed(mishap)) => (Some(*mishap), Vec::new()),
        // Only the general evaluator takes in values that lie beyond the scope.
        Some(Execution::Returned) => {
            let snapshot = Snapshot::new(plan, before, &after);
            (None, snapshot.broken(0..plan.obligations.len())?)
        }
    };
    let (size, is_pass) = (plan.size_of(before), mishap.is_none() && broken.is_empty());
    let failed = (!is_pass).then(|| Failed {
        before: before.clone(),
        after,
        mishap,
        broken,
    });
    let example = failed.map(|failed| capture(name, plan, size, &failed));
    Ok(Alone::Ran(CubeTally::of_one(size, example.transpose()?)))
}
