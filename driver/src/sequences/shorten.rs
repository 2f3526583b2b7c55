//! Making a walk that failed shorter and simpler.

use super::Arguments;
use super::calls::{Call, joined};
use super::follow::{Failed, Follower};
use super::run::attempt;
use crate::explain::sequence_schema;
use crate::sampling::Shrinker;
use crate::stop::Stop;

/// Up to this length, the steps that only a sequence needs are tried too.
const SHORT: usize = 16;
/// How many calls of the scope are tried in the place of each.
const OTHER_CALLS: usize = 64;

/// The shrinker drops calls and simplifies arguments, as for any input. Each further step drops a
/// call too, so this ends.
pub(super) fn shorten(
    follower: &mut Follower,
    arguments: &Arguments,
    failed: &mut Failed,
) -> Result<(), Stop> {
    let schema = &sequence_schema(&follower.oracle.plan.schema);
    loop {
        let oracle = &*follower.oracle;
        let whole = joined(&oracle.plan.schema, &oracle.calls, &failed.calls);
        Shrinker::run(schema, &arguments.values, &whole, &mut |candidate| {
            let own = attempt(follower, arguments, candidate)?;
            Ok(Some(take_if_no_longer(own, failed)))
        })?;
        if failed.calls.len() > SHORT || !drop_a_call(follower, failed)? {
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
fn drop_a_call(follower: &mut Follower, failed: &mut Failed) -> Result<bool, Stop> {
    let calls = failed.calls.clone();
    let without =
        |calls: &[Call], dropped: usize| [&calls[..dropped], &calls[dropped + 1..]].concat();
    let mut candidates = Vec::new();
    for second in 0..calls.len() {
        candidates.extend((0..second).map(|first| without(&without(&calls, second), first)));
    }
    for (position, &old) in calls.iter().enumerate() {
        let oracle = &*follower.oracle;
        let others = oracle.calls.of_operation(oracle.operation_of(old));
        for &new in others.iter().filter(|&&new| new != old).take(OTHER_CALLS) {
            let mut changed = calls.clone();
            changed[position] = new;
            let droppable = (0..calls.len()).filter(|&dropped| dropped != position);
            candidates.extend(droppable.map(|dropped| without(&changed, dropped)));
        }
    }
    for candidate in candidates {
        if take_if_no_longer(follower.follow_enabled(&candidate)?.failed, failed) {
            return Ok(true);
        }
    }
    Ok(false)
}
