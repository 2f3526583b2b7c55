//! Asking the solver where the precondition's bounds on a field lie.
//!
//! The fields in question get a wide set of candidates, and the precondition is translated once.
//! Each question is then whether some input has one of certain candidates in a field.

use std::collections::{BTreeMap, BTreeSet};

use alloy_lite::{AtomValue, Integers, Relation};
use smallscope_runtime::Literal;
use smallscope_translate::{Claim, Error, Interrupt, Oracle};

use super::Widener;
use crate::extent::has_fixed_places;
use crate::problem::ProblemBuilder;
use crate::ranges::{Range, defaults};
use crate::usage::{Usage, integer_literals};

/// The conflicts that one question may take.
const BUDGET: usize = 4000;
/// A field that an input has once gets every candidate up to this magnitude, to find a bound that
/// arithmetic hides, as in `mul[a, 2] < 100`.
const DENSE_LIMIT: i128 = 64;
/// A field takes every value between its bounds only if there are at most this many.
const FILLED_VALUES: i128 = 32;
/// Filling ranges may multiply the number of inputs by this much. Beyond that, a check with no
/// `scope` would have to stop at smaller structures.
const FILLED_GROWTH: f64 = 16.0;
/// The growth is measured against at least this many values, so that a small scope fills no less.
const USUAL_VALUES: usize = crate::settings::DEFAULT_SCOPE;

/// By position among the ranges, the constants that the precondition compares a field with.
pub(super) type Questions = BTreeMap<usize, BTreeSet<i128>>;

/// What the solver found for one field.
struct Answer {
    /// Each is `None` if the precondition sets no bound on that side.
    least: Option<i128>,
    greatest: Option<i128>,
    /// Values to take even if those between the bounds are too many.
    needed: BTreeSet<i128>,
}

impl Widener<'_> {
    /// Adds to each range in `questions` the bounds that the precondition sets, and enough values
    /// that it accepts. If that fails, `ranges` are unchanged.
    pub(super) fn add_bounds(
        &self,
        ranges: &mut [Range],
        questions: &Questions,
    ) -> Result<(), Error> {
        let constants = BTreeSet::from_iter(questions.values().flatten().copied());
        let current = questions.keys().flat_map(|&index| ranges[index].ints());
        let literals = integer_literals(self.precondition).into_iter();
        let magnitudes =
            (literals.chain(current).chain(constants.clone())).map(i128::saturating_abs);
        // A field that can pass every number in the spec and twice the scope counts as unbounded.
        let horizon =
            (magnitudes.max().unwrap_or(0)).saturating_add(2 * self.scope.max_seq as i128);

        let computed = Usage::of(self.model, self.exact).computed;
        let mut wide = ranges.to_vec();
        for (&index, own) in questions {
            let range = &mut wide[index];
            let is_computed = computed.contains(&self.layout.field_of(&range.slot));
            let candidates = match self.places(range) {
                1 => self.candidates(&constants, horizon, DENSE_LIMIT),
                // A sum of several such fields has a gate for each total.
                _ if is_computed => own.iter().copied().chain([-1]).collect(),
                _ => self.candidates(&constants, horizon, self.scope.max_seq as i128 + 1),
            };
            range.extend(self.schema, candidates);
        }

        let mut inquiry = self.inquiry(&wide)?;
        let mut answers = Vec::new();
        for (&index, own) in questions {
            let holds = inquiry.claims(self, &wide[index]);
            answers.push((
                index,
                inquiry.answer(&holds, self.usual(&ranges[index]), own, horizon)?,
            ));
        }
        let mut growth = 1.0;
        for (index, answer) in answers {
            let range = &mut ranges[index];
            let between = self.between_bounds(range, &answer, &mut growth);
            let bounds = answer.least.into_iter().chain(answer.greatest);
            range.extend(self.schema, bounds.chain(answer.needed).chain(between));
        }
        Ok(())
    }

    /// The integers near 0 and near each constant, and a few beyond `horizon`.
    fn candidates(&self, constants: &BTreeSet<i128>, horizon: i128, dense: i128) -> Vec<i128> {
        let around =
            |middle: i128, radius| middle.saturating_sub(radius)..=middle.saturating_add(radius);
        let near = (constants.iter()).flat_map(|&own| around(own, self.scope.max_seq as i128));
        let far = [-4, -2, 2, 4].map(|factor| horizon.saturating_mul(factor));
        let small = around(0, dense.min(horizon.saturating_mul(2)));
        small.chain(near).chain(far).collect()
    }

    /// The first of a field's usual values, and how many the scope gives it.
    fn usual(&self, range: &Range) -> (i128, i128) {
        let first = defaults(self.schema, range.slot.shape.target, 1).pop_first();
        match first {
            Some(Literal::Int(first)) => (first, self.extent.scope as i128),
            _ => (0, 0),
        }
    }

    /// How many values of the field an input has at most.
    pub(super) fn places(&self, range: &Range) -> usize {
        self.extent.places(self.schema, &range.slot)
    }

    /// All the values between a field's bounds, or none if that would add too many inputs.
    fn between_bounds(&self, range: &Range, answer: &Answer, growth: &mut f64) -> Vec<i128> {
        let known = || range.ints().chain(answer.needed.iter().copied());
        let least = answer.least.or(known().min()).unwrap_or(0);
        let greatest = answer.greatest.or(known().max()).unwrap_or(0);
        let count = greatest.saturating_sub(least).saturating_add(1);
        let ratio = count as f64 / range.values.len().max(USUAL_VALUES) as f64;
        let factor = (0..self.places(range)).fold(1.0, |factor, _| factor * ratio.max(1.0));
        let is_bounded = answer.least.or(answer.greatest).is_some();
        let is_few = count <= FILLED_VALUES && *growth * factor <= FILLED_GROWTH;
        if !(is_bounded && is_few && has_fixed_places(self.schema, self.extent, &range.slot)) {
            return Vec::new();
        }
        *growth *= factor;
        (least..=greatest).collect()
    }

    fn inquiry(&self, ranges: &[Range]) -> Result<Inquiry, Error> {
        let builder = ProblemBuilder {
            schema: self.schema,
            model: self.model,
            layout: self.layout,
            extent: self.extent,
        };
        let mut scope = self.scope.clone();
        let ints = ranges
            .iter()
            .filter(|range| !range.is_enumerated())
            .flat_map(Range::ints);
        let ints = BTreeSet::from_iter(ints.chain(scope.integers.values()));
        scope.integers = Integers::Exact {
            values: ints.into_iter().collect(),
        };
        let mut problem = builder.problem(scope, self.exact.to_vec(), ranges);
        problem.measure.clear();
        let mut oracle = Oracle::new(&problem, &Interrupt::default())?;
        oracle.limit(BUDGET);
        let is_input = (0..problem.goals.len()).map(|index| oracle.goal(index));
        Ok(Inquiry {
            is_input: is_input.collect(),
            oracle,
        })
    }
}

struct Inquiry {
    oracle: Oracle,
    /// The precondition's conjuncts.
    is_input: Vec<Claim>,
}

/// A candidate, with a claim for each place in which a field may hold it.
type Candidate = (i128, Vec<Claim>);

impl Inquiry {
    /// In ascending order.
    fn claims(&self, widener: &Widener, range: &Range) -> Vec<Candidate> {
        let field = Relation::Field(widener.layout.field_of(&range.slot));
        let mut claims: BTreeMap<i128, Vec<Claim>> = BTreeMap::new();
        for (tuple, claim) in self
            .oracle
            .tuples()
            .filter(|(tuple, _)| tuple.relation == field)
        {
            let atom = tuple.atoms[range.slot.column()];
            if let AtomValue::Int(value) = self.oracle.universe().value(atom) {
                claims.entry(*value).or_default().push(claim);
            }
        }
        claims.into_iter().collect()
    }

    fn answer(
        &mut self,
        candidates: &[Candidate],
        (start, count): (i128, i128),
        constants: &BTreeSet<i128>,
        horizon: i128,
    ) -> Result<Answer, Error> {
        let ascending = Vec::from_iter(candidates);
        let descending = Vec::from_iter(candidates.iter().rev());
        let bound = |found: Option<i128>, order: &[&Candidate]| {
            found.filter(|&value| value.saturating_abs() <= horizon && value != order[0].0)
        };
        let least = bound(self.first_possible(&ascending)?, &ascending);
        let greatest = bound(self.first_possible(&descending)?, &descending);

        let mut needed = BTreeSet::new();
        for candidate in candidates.iter().filter(|own| constants.contains(&own.0)) {
            needed.extend(self.is_possible(&[candidate], &[])?.then_some(candidate.0));
        }
        // Under `x > 100`, the field takes as many values as before, but from 101.

        let (below, above) = ascending.split_at(candidates.partition_point(|own| own.0 < start));
        let first = self.first_possible(above)?;
        needed.extend(
            first
                .iter()
                .flat_map(|&first| first..first.saturating_add(count)),
        );
        // Under `parent[i] < i`, every input but the empty one has a value below the range.
        if !self.is_possible(above, below)? {
            let last = self.first_possible(&descending[above.len()..])?;
            let count = if first.is_some() { 1 } else { count };
            needed.extend(
                last.iter()
                    .flat_map(|&last| last.saturating_sub(count - 1)..=last),
            );
        }
        needed.retain(|&value| {
            least.is_none_or(|least| least <= value) && greatest.is_none_or(|most| value <= most)
        });
        Ok(Answer {
            least,
            greatest,
            needed,
        })
    }

    /// The first of `candidates` that some input holds, by bisection.
    fn first_possible(&mut self, mut candidates: &[&Candidate]) -> Result<Option<i128>, Error> {
        if !self.is_possible(candidates, &[])? {
            return Ok(None);
        }
        // The answer is most often the very first.
        let mut middle = 1;
        while candidates.len() > 1 {
            let (front, back) = candidates.split_at(middle);
            candidates = if self.is_possible(front, &[])? {
                front
            } else {
                back
            };
            middle = candidates.len() / 2;
        }
        Ok(Some(candidates[0].0))
    }

    /// Whether an input holds one of `wanted`, and none of `unwanted`.
    fn is_possible(
        &mut self,
        wanted: &[&Candidate],
        unwanted: &[&Candidate],
    ) -> Result<bool, Error> {
        let mut claims = self.is_input.clone();
        claims.push(
            self.oracle
                .any(wanted.iter().flat_map(|own| own.1.iter().copied())),
        );
        claims.extend(unwanted.iter().flat_map(|own| &own.1).map(|&claim| !claim));
        Ok(self.oracle.find(&claims)?.is_some())
    }
}
