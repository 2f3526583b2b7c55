//! Widening each field's range to the values that the precondition needs.
//!
//! Too wide a range only costs time, as the precondition still decides what is an input. There are
//! two steps:
//!
//! 1. **Propagation.** With the integers `0..N`, `len = #nodes` would rule out every list of N
//!    nodes. So a field takes the values that the other side of each comparison may have.
//! 2. **The solver** finds the bounds of a field that is compared with a constant, a wider field or
//!    a negative number, or that lies inside arithmetic: 12 for `month <= 12`.
//!
//! The solver cannot do the first step's work. The precondition sets no bound on `capacity` in
//! `capacity > #nodes`, and `total = sum[items]` does not say that it is `total` which should grow.

mod additions;
mod columns;
mod constraints;
mod estimate;
mod isolate;
mod numbers;
mod recursion;
mod solver;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use alloy_lite::{FieldId, Formula, Model, Scope};
use smallscope_runtime::{Schema, Target};

use self::additions::{Additions, Ranges};
use self::constraints::Constraint;
use self::estimate::Estimator;
use self::isolate::Demand;
use self::numbers::{Numbers, Source};
use self::recursion::is_recursive;
use self::solver::Questions;
use super::extent::Extent;
use super::layout::Layout;
use super::ranges::{Range, can_hold};
use crate::settings::MAX_VALUES;

pub(super) struct Widener<'a> {
    pub schema: &'a Schema,
    pub model: &'a Model,
    pub layout: &'a Layout,
    pub extent: &'a Extent,
    /// Its integers are those that `Int` starts with.
    pub scope: &'a Scope,
    /// As it was written.
    pub precondition: &'a [Formula],
    /// The same with `Int` as all the integers, for the solver.
    pub exact: &'a [Formula],
}

impl Widener<'_> {
    /// Returns the members of `Int`.
    pub fn widen(&self, ranges: &mut [Range]) -> Vec<i128> {
        let initial = ranges.to_vec();
        let (mut ints, questions) = self.propagate(ranges);
        if !questions.is_empty() {
            let may_ask = questions.keys().all(|&index| ranges[index].finds_bounds);
            // The solver fails if it spends its budget, or if the arithmetic overflows.
            if !may_ask || self.add_bounds(ranges, &questions).is_err() {
                self.add_constants(ranges, &questions);
            }
            ints.extend(self.follow_bounds(ranges, initial, &questions));
        }
        self.members_of_int(ints, ranges)
    }

    /// The same for the guards of a sequence's operations. They do not hold together, and they
    /// read a state, so the solver has no problem to solve: each constant counts as a bound.
    pub fn widen_for_guards(&self, ranges: &mut [Range]) -> Vec<i128> {
        let (ints, questions) = self.propagate(ranges);
        self.add_constants(ranges, &questions);
        self.members_of_int(ints, ranges)
    }

    fn add_constants(&self, ranges: &mut [Range], questions: &Questions) {
        for (&index, constants) in questions {
            ranges[index].extend(self.schema, constants.iter().copied());
        }
    }

    /// Propagates the solver's values, so that `total = plus[a, b]` allows `a` its bound. A field
    /// with several places takes none of them, as each would multiply the inputs.
    fn follow_bounds(
        &self,
        ranges: &mut [Range<'_>],
        mut again: Vec<Range<'_>>,
        questions: &Questions,
    ) -> BTreeSet<i128> {
        for &index in questions.keys() {
            again[index].values = ranges[index].values.clone();
        }
        let (ints, _) = self.propagate(&mut again);
        for (range, again) in ranges.iter_mut().zip(again) {
            if self.places(range) == 1 {
                range.values.extend(again.values);
            }
        }
        ints
    }

    fn members_of_int(&self, mut ints: BTreeSet<i128>, ranges: &[Range]) -> Vec<i128> {
        let numeric = ranges.iter().filter(|range| !range.is_enumerated());
        ints.extend(numeric.flat_map(Range::ints));
        ints.extend(self.scope.integers.values());
        ints.into_iter().collect()
    }

    fn source_of(&self, range: &Range) -> Source {
        Source::Column(self.layout.field_of(&range.slot), range.slot.column())
    }

    /// Returns every integer that was added, also to `Int` itself, and what is left for the solver.
    fn propagate(&self, ranges: &mut [Range]) -> (BTreeSet<i128>, Questions) {
        let is_numeric = |&index: &usize| {
            let target = ranges[index].slot.shape.target;
            matches!(target, Target::Int { .. } | Target::Char)
        };
        let positions: BTreeMap<Source, usize> = (0..ranges.len())
            .filter(is_numeric)
            .map(|index| (self.source_of(&ranges[index]), index))
            .collect();
        let mut initial: Ranges = (positions.iter())
            .map(|(&source, &index)| (source, Numbers::of(ranges[index].ints())))
            .collect();
        initial.insert(Source::Int, Numbers::of(self.scope.integers.values()));

        let mut additions = Additions::new(initial);
        let mut constraints = Vec::new();
        for round in 0.. {
            let before = additions.clone();
            let current = before.ranges();
            constraints = self.needs(&before);
            // A chain of constraints is at most this long, so what grows after it feeds on itself.
            if round >= current.len() {
                break;
            }
            for (constraint, through) in &constraints {
                let range = positions
                    .get(&constraint.source)
                    .map(|&index| &ranges[index]);
                let added = self.missing(constraint, range, &additions.initial, &current);
                if added.is_counted || !added.values.is_empty() {
                    additions.add(constraint.source, through.clone(), &added);
                }
            }
            if additions == before {
                break;
            }
        }
        let current = additions.ranges();
        for (source, &index) in &positions {
            ranges[index].extend(self.schema, current[source].values.iter().copied());
        }
        let constraints = Vec::from_iter(constraints.into_iter().map(|(constraint, _)| constraint));
        let ints = current.values().flat_map(|numbers| &numbers.values);
        (
            ints.copied().collect(),
            self.questions(&constraints, &positions, ranges),
        )
    }

    /// What the constraint's source needs beyond its initial values.
    fn missing(
        &self,
        constraint: &Constraint,
        range: Option<&Range>,
        initial: &Ranges,
        current: &Ranges,
    ) -> Numbers {
        let (nothing, needed) = (Numbers::default(), &constraint.numbers);
        if range.is_some_and(|range| range.is_chosen) {
            return nothing;
        }
        let first = initial.get(&constraint.source).unwrap_or(&nothing);
        let own = current.get(&constraint.source).unwrap_or(&nothing);
        let is_missing = |value: &i128| {
            !first.values.contains(value)
                && range.is_none_or(|range| can_hold(self.schema, range.slot.shape.target, *value))
        };
        let missing: Vec<i128> = match constraint.demand {
            Demand::Equal | Demand::Part => {
                needed.values.iter().copied().filter(is_missing).collect()
            }
            Demand::Bound if needed.is_counted => (first.max()..=needed.max())
                .take(MAX_VALUES + 1)
                .filter(is_missing)
                .collect(),
            Demand::Bound | Demand::Unknown => return nothing,
        };
        let is_bound = constraint.demand == Demand::Bound;
        let added = Numbers {
            is_counted: needed.is_counted && !(is_bound && missing.is_empty()),
            ..Numbers::of(missing)
        };
        match needed.is_partial || own.union(&added).is_partial {
            true => nothing,
            false => added,
        }
    }

    /// The fields whose bounds propagation cannot tell. Most preconditions have none, and so cost
    /// no translation here.
    fn questions(
        &self,
        constraints: &[Constraint],
        positions: &BTreeMap<Source, usize>,
        ranges: &[Range],
    ) -> Questions {
        // A length or a height already has every value that it can take.
        let counted = constraints.iter().filter(|own| {
            matches!(own.demand, Demand::Equal | Demand::Part) && own.numbers.is_counted
        });
        let counted = BTreeSet::from_iter(counted.map(|own| own.source));
        let span = |index: usize| (ranges[index].ints().min(), ranges[index].ints().max());

        let mut questions = Questions::new();
        for _ in 0..positions.len() {
            for Constraint {
                source,
                demand,
                numbers,
            } in constraints
            {
                let Some(&index) = positions.get(source) else {
                    continue;
                };
                let (range, (least, greatest)) = (&ranges[index], span(index));
                let is_below = |&value: &i128| {
                    Some(value) < least && can_hold(self.schema, range.slot.shape.target, value)
                };
                let others = || numbers.reads.iter().filter_map(|read| positions.get(read));
                let is_wider = |&other: &usize| span(other).0 < least || span(other).1 > greatest;
                let is_open = match demand {
                    _ if range.is_chosen => false,
                    // Its range would hold back a field that is in question.
                    _ if others().any(|other| questions.contains_key(other)) => true,
                    _ if counted.contains(source) => false,
                    Demand::Equal | Demand::Part => false,
                    Demand::Unknown => self.places(range) == 1,
                    // `x >= 0` rules out none of the first values.
                    Demand::Bound if numbers.is_constant() => {
                        numbers.values.iter().any(|&value| Some(value) != least)
                    }
                    Demand::Bound if numbers.reads.is_empty() => {
                        numbers.values.iter().any(is_below)
                    }
                    Demand::Bound => others().any(is_wider),
                };
                if is_open {
                    let constants = questions.entry(index).or_default();
                    if *demand == Demand::Bound && numbers.is_constant() {
                        constants.extend(&numbers.values);
                    }
                }
            }
        }
        questions
    }

    /// Each constraint, with the sources that its numbers came through.
    fn needs(&self, additions: &Additions) -> Vec<(Constraint, BTreeSet<Source>)> {
        let traced = |additions: &Additions, constraint: Constraint| {
            let through = additions.behind(&constraint.numbers.reads);
            (constraint, through)
        };
        // A bound or a part ignores what came through its own source, or `a < b or b < a` and
        // `total = sum[parts]` would never settle.
        let origins = additions.origins();
        let may_feed_back = |constraint: &Constraint| {
            matches!(constraint.demand, Demand::Bound | Demand::Part)
                && origins.contains(&constraint.source)
        };
        let (bounds, others): (Vec<Constraint>, Vec<Constraint>) = self
            .unrolled(&additions.initial, &additions.ranges())
            .into_iter()
            .partition(may_feed_back);
        let mut needs = Vec::from_iter(
            others
                .into_iter()
                .map(|constraint| traced(additions, constraint)),
        );
        for source in BTreeSet::from_iter(bounds.iter().map(|constraint| constraint.source)) {
            let rest = additions.without(source);
            let mut constraints = self.constraints(rest.ranges());
            constraints.retain(|constraint| {
                constraint.source == source
                    && may_feed_back(constraint)
                    && !is_recursive(constraint)
            });
            needs.extend(
                constraints
                    .into_iter()
                    .map(|constraint| traced(&rest, constraint)),
            );
        }
        needs
    }

    fn constraints(&self, mut ranges: Ranges) -> Vec<Constraint> {
        let all = ranges
            .values()
            .fold(Numbers::default(), |all, numbers| all.union(numbers));
        ranges.insert(Source::Int, Numbers::of(all.values));
        constraints::find(
            Estimator::new(self.model, self.scope, &self.items(), ranges),
            self.precondition,
        )
    }

    fn items(&self) -> HashMap<FieldId, usize> {
        let slots = self.extent.used_slots(self.schema);
        slots
            .map(|slot| (self.layout.field_of(&slot), self.extent.items(&slot)))
            .collect()
    }
}
