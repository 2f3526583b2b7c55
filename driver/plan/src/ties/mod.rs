//! Widening the ranges that the precondition ties to a count, a height or an index.
//!
//! With the integers `0..N`, `len = #nodes` would rule out every list of N nodes. So each
//! comparison in the precondition is solved for its fields, over the values that the other side
//! may have. Too wide a range does no harm: the precondition still decides what is an input.

mod estimate;
mod find;
mod grants;
mod isolate;
mod numbers;
mod pool;
mod recursion;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use alloy_lite::{FieldId, Formula, Model, Scope};
use smallscope_runtime::{Literal, Schema, Target};

use self::estimate::Estimator;
use self::find::Tie;
use self::grants::{Grants, Ranges};
use self::isolate::Demand;
use self::numbers::{Numbers, Source};
use self::recursion::is_recursive;
use super::conjuncts::excerpt;
use super::extent::Extent;
use super::layout::Layout;
use super::ranges::{Range, can_hold, describe};
use crate::settings::MAX_VALUES;

pub(super) struct Widener<'a> {
    pub schema: &'a Schema,
    pub model: &'a Model,
    pub layout: &'a Layout,
    pub extent: &'a Extent,
    /// Its integers are those that `Int` starts with.
    pub scope: &'a Scope,
    pub precondition: &'a [Formula],
}

pub(super) struct Widened {
    /// The members of `Int`.
    pub ints: Vec<i128>,
    /// Where a range may still rule inputs out.
    pub doubts: Vec<String>,
}

impl Widener<'_> {
    pub fn widen(&self, ranges: &mut [Range]) -> Widened {
        let is_numeric = |range: &&mut Range| {
            matches!(range.slot.shape.target, Target::Int { .. } | Target::Char)
        };
        let source =
            |range: &Range| Source::Column(self.layout.field_of(&range.slot), range.slot.column());
        let floats = ranges
            .iter()
            .filter(|range| matches!(range.slot.shape.target, Target::Float(_)));
        let floats = Vec::from_iter(floats.flat_map(Range::ints));
        let mut fields: BTreeMap<Source, &mut Range> = ranges
            .iter_mut()
            .filter(is_numeric)
            .map(|range| (source(range), range))
            .collect();
        let mut initial: Ranges = fields
            .iter()
            .map(|(&source, range)| (source, Numbers::of(range.ints())))
            .collect();
        initial.insert(Source::Int, Numbers::of(self.scope.integers.values()));
        let mut grants = Grants::new(initial);
        let mut doubts = BTreeMap::new();
        for round in 0.. {
            let before = grants.clone();
            let current = before.ranges();
            // A chain of ties is at most this long, so what grows after it feeds on itself.
            let may_grow = round < current.len();
            // The last round may have added what was in doubt.
            doubts.clear();
            for (tie, through) in self.needs(&before) {
                let field = fields.get(&tie.source).map(|range| &**range);
                let own = current.get(&tie.source).cloned().unwrap_or_default();
                let (granted, is_enough) = self.answer(&tie, field, &grants.initial, &current);
                let is_new = !granted.values.is_subset(&own.values);
                if may_grow && (granted.is_counted || !granted.values.is_empty()) {
                    grants.add(tie.source, through, &granted);
                }
                if !is_enough || is_new && !may_grow {
                    let source = field.map_or(Source::Int, |_| tie.source);
                    doubts.entry(source).or_insert(tie.span);
                }
            }
            if grants == before {
                break;
            }
        }
        let current = grants.ranges();
        for (source, range) in &mut fields {
            range.values = current[source]
                .values
                .iter()
                .copied()
                .map(Literal::Int)
                .collect();
        }
        let ints: BTreeSet<i128> = current
            .values()
            .flat_map(|numbers| &numbers.values)
            .copied()
            // An array may have more indices than `Numbers` keeps.
            .chain(self.scope.integers.values())
            .chain(floats)
            .collect();
        let doubts = doubts.into_iter().map(|(source, span)| {
            let (name, values) = match fields.get(&source) {
                Some(range) => (range.slot.name(self.schema), range.describe()),
                None => ("Int".to_owned(), describe(&ints.iter().copied().map(Literal::Int).collect())),
            };
            let (text, place) = (excerpt(&self.model.sources, span), self.model.sources.location(span));
            format!("`{name}` takes only {values}, which may be too few for `{text}` ({place}); set its values if so")
        });
        Widened {
            doubts: doubts.collect(),
            ints: ints.into_iter().collect(),
        }
    }

    /// What the source needs beyond its initial values, and whether that leaves no doubt.
    fn answer(
        &self,
        tie: &Tie,
        field: Option<&Range>,
        initial: &Ranges,
        current: &Ranges,
    ) -> (Numbers, bool) {
        let (nothing, needed) = (Numbers::default(), &tie.numbers);
        let first = initial.get(&tie.source).unwrap_or(&nothing);
        let own = current.get(&tie.source).unwrap_or(&nothing);
        let is_missing = |value: &i128| {
            !first.values.contains(value)
                && field.is_none_or(|range| can_hold(self.schema, range.slot.shape.target, *value))
        };
        let is_chosen = field.is_some_and(|range| range.is_chosen);
        let missing: Vec<i128> = match tie.demand {
            Demand::Unclear => return (nothing, false),
            Demand::Short => return (nothing, is_chosen),
            Demand::Equal | Demand::Part => {
                needed.values.iter().copied().filter(is_missing).collect()
            }
            Demand::Bound if needed.is_counted => (first.max()..=needed.max())
                .take(MAX_VALUES + 1)
                .filter(is_missing)
                .collect(),
            // `some i: Int | i > x` must not rule out the greatest `x`.
            Demand::Bound if tie.source == Source::Int && needed.is_of_fields() => {
                Vec::from_iter(Some(needed.max()).filter(|&most| most > first.max()))
            }
            // A constant or a wider field is out of reach: the user may have meant a wider range.
            Demand::Bound => {
                // Denying `x >= 0` takes -1, which is no sign that negative values were meant.
                let reached = own.min().saturating_sub(tie.is_denial.into())..=own.max();
                let is_beyond = |value: &i128| is_missing(value) && !reached.contains(value);
                let is_reached = !needed.values.iter().any(is_beyond);
                let is_wider = |read: &Source| {
                    matches!(read, Source::Column(..)) && current[read].max() > own.max()
                };
                let is_apart =
                    needed.reads.is_empty() || field.is_some() && needed.reads.iter().any(is_wider);
                return (nothing, is_chosen || !is_apart || is_reached);
            }
        };
        if is_chosen {
            return (nothing, missing.is_empty() || !needed.is_counted);
        }
        let granted = Numbers {
            is_counted: needed.is_counted && (tie.demand != Demand::Bound || !missing.is_empty()),
            ..Numbers::of(missing)
        };
        match needed.is_partial || own.union(&granted).is_partial {
            true => (nothing, false),
            false => (granted, true),
        }
    }

    /// Each tie, with the sources that its numbers came through.
    fn needs(&self, grants: &Grants) -> Vec<(Tie, BTreeSet<Source>)> {
        let traced = |grants: &Grants, tie: Tie| {
            let through = grants.behind(&tie.numbers.reads);
            (tie, through)
        };
        // A bound or a part ignores what came through its own source, or `a < b or b < a` and
        // `total = sum[parts]` would never settle.
        let origins = grants.origins();
        let may_echo = |tie: &Tie| {
            matches!(tie.demand, Demand::Bound | Demand::Part) && origins.contains(&tie.source)
        };
        let (bounds, others): (Vec<Tie>, Vec<Tie>) = self
            .unrolled(&grants.initial, &grants.ranges())
            .into_iter()
            .partition(may_echo);
        let mut needs = Vec::from_iter(others.into_iter().map(|tie| traced(grants, tie)));
        for source in BTreeSet::from_iter(bounds.iter().map(|tie| tie.source)) {
            let rest = grants.without(source);
            let mut ties = self.ties(rest.ranges());
            ties.retain(|tie| tie.source == source && may_echo(tie) && !is_recursive(tie));
            needs.extend(ties.into_iter().map(|tie| traced(&rest, tie)));
        }
        needs
    }

    fn ties(&self, mut ranges: Ranges) -> Vec<Tie> {
        let all = ranges
            .values()
            .fold(Numbers::default(), |all, numbers| all.union(numbers));
        ranges.insert(Source::Int, Numbers::of(all.values));
        find::ties(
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
