//! Random walks past the depth, and shortening one that fails.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Stop;
use super::calls::Call;
use super::follow::Failed;
use super::oracle::{Belief, Oracle};
use super::run::Run;
use alloy_lite::words::count;

/// Up to this length, shortening tries every pair of calls, and simpler calls.
const SHORT: usize = 16;
/// How many calls are tried in the place of each.
const SIMPLER_CALLS: usize = 64;

/// SplitMix64. A seed must give the same walks in every release, so it is written out.
struct Random(u64);

impl Random {
    fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        items.get((bits ^ (bits >> 31)).checked_rem(items.len() as u64)? as usize)
    }
}

/// The enabled calls of each operation that has any.
fn by_operation(oracle: &mut Oracle, belief: Belief) -> Result<Vec<Vec<Call>>, Stop> {
    let calls = oracle.enabled(belief)?;
    let is_alike = |&a: &Call, &b: &Call| oracle.operation_of(a) == oracle.operation_of(b);
    Ok(calls.chunk_by(is_alike).map(<[Call]>::to_vec).collect())
}

impl Run<'_> {
    /// Whether a walk failed.
    pub fn walk(&mut self) -> Result<bool, Stop> {
        let (walks, length) = self.task.sequencing.walks.unwrap_or_default();
        let (mut random, mut choices) = (Random(self.account.seed), FxHashMap::default());
        for _ in 0..walks {
            let mut steps = 0..length;
            // An operation is picked first, or those with many arguments would crowd out the rest.
            let followed = self.follow(|oracle, belief| {
                if steps.next().is_none() {
                    return Ok(None);
                }
                let operations = match choices.entry(belief) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(by_operation(oracle, belief)?),
                };
                let calls = random.pick(operations);
                Ok(calls.and_then(|calls| random.pick(calls)).copied())
            })?;
            self.account.walks += 1;
            self.account.calls_in_walks += followed.calls.len() as u64;
            for &call in &followed.calls {
                self.was_enabled[self.oracle.operation_of(call)] = true;
            }
            if let Some(failed) = followed.failed {
                return self.report_walk(failed).map(|()| true);
            }
        }
        Ok(false)
    }

    /// A timeout while it is shortened must not lose the failure.
    fn report_walk(&mut self, mut failed: Failed) -> Result<(), Stop> {
        let length = failed.calls.len();
        let shortening = self.shorten(&mut failed);
        let _ = self.count(Some(&failed))?;
        let (shortened, account) = (failed.calls.len(), &self.account);
        let remark = match shortened.cmp(&(account.depth + 1)) {
            _ if !account.purposes.is_empty() => "a shorter sequence may fail too",
            std::cmp::Ordering::Equal => "no shorter sequence fails",
            std::cmp::Ordering::Greater => "a shorter sequence past the depth may fail too",
            std::cmp::Ordering::Less => {
                "the search passed that length, so the object either treats interchangeable values unalike or is not deterministic"
            }
        };
        self.notes.push(format!(
            "walk {} of seed {} failed after {}, and was shortened to {shortened}; {remark}",
            account.walks,
            account.seed,
            count(length as u64, "call")
        ));
        shortening
    }

    /// Each change makes it shorter, or puts an earlier call in a later one's place, so this ends.
    fn shorten(&mut self, failed: &mut Failed) -> Result<(), Stop> {
        loop {
            let before = failed.calls.clone();
            self.drop_runs(failed)?;
            if failed.calls.len() <= SHORT {
                self.drop_pairs(failed)?;
                self.simplify(failed)?;
            }
            if failed.calls == before {
                return Ok(());
            }
        }
    }

    /// Takes `calls` in place of `failed` if they fail too, and are then simpler.
    fn attempt(&mut self, calls: &[Call], failed: &mut Failed) -> Result<bool, Stop> {
        let is_simpler =
            |own: &Failed| (own.calls.len(), &own.calls) < (failed.calls.len(), &failed.calls);
        let simpler = self.follow_enabled(calls)?.failed.filter(is_simpler);
        Ok(simpler.map(|simpler| *failed = simpler).is_some())
    }

    fn drop_runs(&mut self, failed: &mut Failed) -> Result<(), Stop> {
        let mut width = failed.calls.len();
        while width > 1 {
            width = if width <= SHORT { width - 1 } else { width / 2 };
            let mut start = 0;
            while start + width <= failed.calls.len() {
                let rest = [&failed.calls[..start], &failed.calls[start + width..]].concat();
                if !self.attempt(&rest, failed)? {
                    start += if failed.calls.len() <= SHORT {
                        1
                    } else {
                        width
                    };
                }
            }
        }
        Ok(())
    }

    /// For a call and a later one that undoes it.
    fn drop_pairs(&mut self, failed: &mut Failed) -> Result<(), Stop> {
        for second in 0..failed.calls.len() {
            for first in 0..second {
                let mut rest = failed.calls.clone();
                if second < rest.len() {
                    rest.remove(second);
                    rest.remove(first);
                    self.attempt(&rest, failed)?;
                }
            }
        }
        Ok(())
    }

    /// Tries earlier calls in the place of each: alone, and with another call dropped, which the
    /// new arguments may have made needless.
    fn simplify(&mut self, failed: &mut Failed) -> Result<(), Stop> {
        for position in 0..failed.calls.len() {
            let Some(&old) = failed.calls.get(position) else {
                break;
            };
            let operation = self.oracle.operation_of(old);
            let others = self.oracle.calls.in_scope();
            let others =
                others.filter(|&call| call != old && self.oracle.operation_of(call) == operation);
            for new in others.take(SIMPLER_CALLS).collect::<Vec<_>>() {
                let mut changed = failed.calls.clone();
                changed[position] = new;
                let shorter = (0..changed.len()).filter(|&dropped| dropped != position);
                let shorter =
                    shorter.map(|dropped| [&changed[..dropped], &changed[dropped + 1..]].concat());
                let mut is_changed = false;
                for calls in shorter.chain((new < old).then(|| changed.clone())) {
                    is_changed = is_changed || self.attempt(&calls, failed)?;
                }
                if is_changed {
                    break;
                }
            }
        }
        Ok(())
    }
}
