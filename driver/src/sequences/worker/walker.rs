//! Choosing the calls of a random walk.

use smallscope_plan::operation_names;
use smallscope_plan::patterns::{has_patterns, keys};

use super::super::Model;
use super::super::calls::Call;
use super::Runner;
use super::follower::{Answer, End, Follower};
use super::placing::filled;
use crate::sampling::{Ceilings, Generator, Growth, random_for};

/// A default walk ends once the states of the spec that fit it have this many tuples.
const HEAVIEST_BELIEF: usize = 20;
/// The most objects and items in the arguments of one call.
const LARGEST_ARGUMENT: usize = 32;
/// How often a call is drawn from the types before one of the scope is taken in its place.
const DRAWS: usize = 12;

pub(super) struct Walker<'a> {
    model: &'a Model,
    generator: Generator<'a>,
    /// By operation. They differ from walk to walk, so that some fill the object and some churn it.
    weights: Vec<usize>,
    /// Out of 4, how many calls get arguments from beyond the scope.
    novelty: usize,
    argument_size: usize,
    length: usize,
    heaviest_belief: usize,
    /// `None` if no call has a key or a token.
    drift: Option<Drift>,
    pub has_met_an_assumption: bool,
    pub has_met_a_known_failure: bool,
}

/// Where the keys of a walk lie: in a window, which may move up or down with each call.
struct Drift {
    width: usize,
    step: isize,
    /// How many tokens were given out.
    tokens: usize,
}

impl<'a> Walker<'a> {
    pub fn new(
        runner: &Runner<'a>,
        growth: &'a Growth<'a>,
        ceilings: &'a Ceilings,
        number: u64,
        length: usize,
    ) -> Self {
        let Runner { task, model, .. } = *runner;
        let mut generator = Generator::new(growth, ceilings, random_for(task.options.seed, number));
        let weights = [&[1][..], &[1, 1, 1, 4], &[0, 1, 4, 16]][generator.below(3)];
        let operations = operation_names(&model.plan.schema).into_iter();
        let drift = has_patterns(&model.plan.schema).then(|| Drift {
            width: [1, 4, 16, length, 4 * length][generator.below(5)],
            step: [0, 0, 1, -1][generator.below(4)],
            tokens: 0,
        });
        Self {
            model,
            drift,
            weights: Vec::from_iter(operations.map(|_| weights[generator.below(weights.len())])),
            novelty: [0, 1, 4, 4][generator.below(4)] * usize::from(growth.is_tree_shaped()),
            argument_size: 1 + generator.below(length.min(LARGEST_ARGUMENT)),
            length,
            heaviest_belief: (task.sequencing.walk_length).map_or(HEAVIEST_BELIEF, |_| usize::MAX),
            generator,
            has_met_an_assumption: false,
            has_met_a_known_failure: false,
        }
    }

    /// On a new object.
    pub fn walk(&mut self, follower: &mut Follower) -> Result<(), End> {
        follower.start(&[])?;
        for _ in 0..self.length {
            let is_heavy = follower.oracle.weight(follower.belief) > self.heaviest_belief;
            if is_heavy || !self.step(follower)? {
                break;
            }
        }
        Ok(())
    }

    /// False if no call is enabled.
    fn step(&mut self, follower: &mut Follower) -> Result<bool, End> {
        // An operation is picked first, or those with many arguments would crowd out the rest.
        let mut operations = Vec::from_iter(0..self.weights.len());
        while let Some(operation) = self.take_one(&mut operations) {
            let is_novel = self.generator.below(4) < self.novelty;
            for _ in 0..if is_novel { DRAWS } else { 0 } {
                let size = self.generator.below(self.argument_size + 1);
                let heap = self.generator.call(operation, size);
                let heap = heap.filter(|heap| self.model.arguments.admit(heap));
                if let Some(call) = heap.map(|heap| follower.oracle.calls.add(heap))
                    && self.offer(follower, call)?
                {
                    return Ok(true);
                }
            }
            let own = self.model.calls.of_operation(operation);
            let first = self.generator.below(own.len());
            for &call in own[first..].iter().chain(&own[..first]) {
                if self.offer(follower, call)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether the call was begun. The walk passes over one that `assume!` rules out.
    fn offer(&mut self, follower: &mut Follower, call: Call) -> Result<bool, End> {
        let call = self.placed(follower, call);
        match follower.offer(call, true) {
            Ok(answer) => {
                self.has_met_a_known_failure |= matches!(answer, Answer::Known(_));
                Ok(answer == Answer::Enabled)
            }
            Err(End::RuledOut) => {
                follower.calls.pop();
                self.has_met_an_assumption = true;
                Ok(true)
            }
            Err(end) => Err(end),
        }
    }

    /// With random keys in the order that `template` has, and with new tokens.
    fn placed(&mut self, follower: &mut Follower, template: Call) -> Call {
        let Some(drift) = &mut self.drift else {
            return template;
        };
        let (schema, template) = (
            &self.model.plan.schema,
            follower.oracle.calls.heap(template),
        );
        let start = if drift.step < 0 { self.length } else { 0 };
        let start = start.saturating_add_signed(drift.step * follower.calls.len() as isize);
        let draws = keys(schema, template)
            .into_iter()
            .map(|_| self.generator.below(drift.width));
        let mut keys = Vec::from_iter(draws);
        keys.sort_unstable();
        (keys.iter_mut().zip(start..)).for_each(|(key, least)| *key += least);
        let call = filled(schema, template, &keys, &mut drift.tokens);
        follower.oracle.calls.add(&call)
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
