//! Random walks past the depth.

use std::cmp::Ordering;

use alloy_lite::words::count;
use smallscope_plan::operation_names;
use smallscope_report::CubeTally;

use super::Arguments;
use super::calls::Call;
use super::follow::Failed;
use super::oracle::{Belief, Oracle};
use super::run::Run;
use super::shorten::shorten;
use crate::sampling::{Generator, Growth, Round, random_for, rounds};
use crate::stop::Stop;

/// How many walks there are by default, and the most calls in one.
const DEFAULT_WALKS: (u64, usize) = (400, 300);
/// Each call of a walk may lead the spec to a new state, which is slow to find.
const DEFAULT_WALKS_UNDER_A_SPEC: (u64, usize) = (40, 200);
/// A default walk ends once the states of the spec that fit it have this many tuples.
const HEAVIEST_BELIEF: usize = 20;
/// The most objects and items in the arguments of one call.
const LARGEST_ARGUMENT: usize = 32;
/// How often a call is drawn from the types before one of the scope is taken in its place.
const DRAWS: usize = 12;

/// Chooses the calls of one walk.
struct Walker<'a> {
    arguments: &'a Arguments,
    generator: Generator<'a>,
    /// By operation. They differ from walk to walk, so that some fill the object and some churn it.
    weights: Vec<usize>,
    /// Out of 4, how many calls get arguments from beyond the scope.
    novelty: usize,
    argument_size: usize,
    calls_left: usize,
    heaviest_belief: usize,
}

impl Run<'_, '_, '_> {
    pub fn walks(&mut self) -> Result<(), Stop> {
        let (options, depth, arguments) = (self.task.options, self.account.depth, self.arguments);
        let (default_count, longest) = match self.follower.oracle.machine() {
            Some(_) => DEFAULT_WALKS_UNDER_A_SPEC,
            None => DEFAULT_WALKS,
        };
        let walks = options.samples.unwrap_or(default_count);
        let rounds = match self.task.sequencing.walk_length {
            Some(length) => vec![Round {
                sizes: length..=length,
                samples: 0..walks,
            }],
            None => rounds(depth, longest, walks),
        };
        let growth = &Growth::new(&arguments.types.schema, &arguments.values);
        let operations = operation_names(&arguments.types.schema).len();
        for (length, number) in (rounds.iter()).flat_map(|round| {
            round
                .samples
                .clone()
                .map(|number| (*round.sizes.end(), number))
        }) {
            let ceilings = &self.ceilings.clone();
            if !ceilings.admit_size(length) {
                break;
            }
            let mut generator = Generator::new(growth, ceilings, random_for(options.seed, number));
            let weights = [&[1][..], &[1, 1, 1, 4], &[0, 1, 4, 16]][generator.below(3)];
            let mut walker = Walker {
                arguments,
                weights: Vec::from_iter(
                    (0..operations).map(|_| weights[generator.below(weights.len())]),
                ),
                novelty: [0, 1, 4, 4][generator.below(4)] * usize::from(growth.is_tree_shaped()),
                argument_size: 1 + generator.below(length.min(LARGEST_ARGUMENT)),
                calls_left: length,
                heaviest_belief: self
                    .task
                    .sequencing
                    .walk_length
                    .map_or(HEAVIEST_BELIEF, |_| usize::MAX),
                generator,
            };
            let followed = self
                .follower
                .follow(&mut |oracle, belief| walker.next(oracle, belief));
            let Some(followed) =
                self.unless_too_costly(followed, &format!("walk {}", number + 1))?
            else {
                continue;
            };
            self.account.walks += 1;
            self.account.calls_in_walks += followed.calls.len() as u64;
            for &call in &followed.calls {
                self.was_enabled[self.follower.oracle.operation_of(call)] = true;
            }
            self.search.meter.begin_size(length, longest);
            self.search.meter.add(1, &|| Some(walks as f64));
            let counted = match followed.failed {
                None => Some(CubeTally::of_one(followed.calls.len(), None)),
                Some(failed) if failed.exhaustion().is_some() => self.count_failure(failed)?,
                Some(failed) => self.count_shortened(failed)?,
            };
            // A walk that only showed the short limits to be too short is one of many.
            if counted.is_some_and(|counted| self.search.tally.add(counted).is_break()) {
                break;
            }
        }
        Ok(())
    }

    /// An interrupt ends the shortening, but must not lose the failure.
    fn count_shortened(&mut self, mut failed: Failed) -> Result<Option<CubeTally>, Stop> {
        let length = failed.calls.len();
        Stop::is_complete(shorten(&mut self.follower, self.arguments, &mut failed))?;
        let (shortened, account) = (failed.calls.len(), &self.account);
        let calls = &self.follower.oracle.calls;
        let remark = match shortened.cmp(&(account.depth + 1)) {
            _ if !account.purposes.is_empty()
                || !failed.calls.iter().all(|&call| calls.is_in_scope(call)) =>
            {
                "a shorter sequence may fail too"
            }
            Ordering::Equal => "no shorter sequence fails within the scope",
            Ordering::Greater => "a shorter sequence past the depth may fail too",
            Ordering::Less => {
                "the search passed that length, so the object either treats interchangeable values unalike or is not deterministic"
            }
        };
        self.search.tally.summary_mut().notes.push(format!(
            "walk {} of seed {} failed after {}, and was shortened to {shortened}; {remark}",
            account.walks,
            account.seed,
            count(length as u64, "call")
        ));
        self.count_failure(failed)
    }
}

impl Walker<'_> {
    fn next(&mut self, oracle: &mut Oracle, belief: Belief) -> Result<Option<Call>, Stop> {
        if self.calls_left == 0 || oracle.weight(belief) > self.heaviest_belief {
            return Ok(None);
        }
        self.calls_left -= 1;
        // An operation is picked first, or those with many arguments would crowd out the rest.
        let mut operations = Vec::from_iter(0..self.weights.len());
        while let Some(operation) = self.take_one(&mut operations) {
            let is_novel = self.generator.below(4) < self.novelty;
            for _ in 0..if is_novel { DRAWS } else { 0 } {
                let size = self.generator.below(self.argument_size + 1);
                let heap = self.generator.call(operation, size);
                if let Some(call) = heap.and_then(|heap| self.arguments.admit(oracle, heap))
                    && oracle.enables(belief, call)?
                {
                    return Ok(Some(call));
                }
            }
            let own = oracle.calls.of_operation(operation);
            let first = self.generator.below(own.len());
            for &call in own[first..].iter().chain(&own[..first]) {
                if oracle.enables(belief, call)? {
                    return Ok(Some(call));
                }
            }
        }
        Ok(None)
    }

    /// By their weights. One of weight 0 is taken only when no other is left.
    fn take_one(&mut self, operations: &mut Vec<usize>) -> Option<usize> {
        let total = operations.iter().map(|&own| self.weights[own]).sum();
        let mut ticket = self.generator.below(total);
        let position = operations.iter().position(|&own| {
            let is_drawn = ticket < self.weights[own];
            ticket = ticket.saturating_sub(self.weights[own]);
            is_drawn
        });
        let position = position.unwrap_or_else(|| self.generator.below(operations.len()));
        (position < operations.len()).then(|| operations.swap_remove(position))
    }
}
