//! Making a walk that failed shorter and simpler.

use smallscope_plan::operation_of;

use smallscope_runtime::Heap;

use super::calls::joined;
use super::run::Run;
use super::worker::placing::normalized;
use super::worker::protocol::Failed;
use crate::explain::sequence_schema;
use crate::sampling::Shrinker;
use crate::stop::Stop;

/// Up to this length, the steps that only a sequence needs are tried too.
const SHORT: usize = 16;
/// How many calls of the scope are tried in the place of each.
const OTHER_CALLS: usize = 64;

/// The shrinker drops calls and simplifies arguments, as for any input. Each further step drops a
/// call too, so this ends.
pub(super) fn shorten(run: &mut Run, failed: &mut Failed) -> Result<(), Stop> {
    let model = run.runner.model;
    let schema = &sequence_schema(&model.plan.schema);
    loop {
        let whole = joined(&model.plan.schema, &failed.calls);
        Shrinker::run(schema, &model.arguments.values, &whole, &mut |candidate| {
            let own = run.attempt_whole(candidate, run.mode())?;
            Ok(Some(take_if_no_longer(own, failed)))
        })?;
        if failed.calls.len() > SHORT || !drop_a_call(run, failed)? {
            return Ok(());
        }
    }
}

fn take_if_no_longer(candidate: Option<Failed>, failed: &mut Failed) -> bool {
    let is_better =
        |own: &Failed| own.exhaustion().is_none() && own.calls.len() <= failed.calls.len();
    (candidate.filter(is_better).map(|own| *failed = own)).is_some()
}

/// Drops a call together with a later one that undoes it, or with a change to another call that
/// may make it needless.
fn drop_a_call(run: &mut Run, failed: &mut Failed) -> Result<bool, Stop> {
    fn without<'h>(calls: &[&'h Heap], dropped: usize) -> Vec<&'h Heap> {
        [&calls[..dropped], &calls[dropped + 1..]].concat()
    }
    let (model, heaps) = (run.runner.model, failed.calls.clone());
    let calls = Vec::from_iter(&heaps);
    let mut candidates = Vec::new();
    for second in 0..calls.len() {
        candidates.extend((0..second).map(|first| without(&without(&calls, second), first)));
    }
    for (position, &old) in calls.iter().enumerate() {
        let others = model
            .calls
            .of_operation(operation_of(&model.plan.schema, old));
        let others = others.iter().map(|&new| model.calls.heap(new));
        for new in others.filter(|&new| new != old).take(OTHER_CALLS) {
            let mut changed = calls.clone();
            changed[position] = new;
            let droppable = (0..calls.len()).filter(|&dropped| dropped != position);
            candidates.extend(droppable.map(|dropped| without(&changed, dropped)));
        }
    }
    for candidate in candidates {
        // A listed call has the same tokens as any other.
        let whole = normalized(&model.plan.schema, candidate);
        let own = run.attempt_whole(&whole, run.mode())?;
        if take_if_no_longer(own, failed) {
            return Ok(true);
        }
    }
    Ok(false)
}
