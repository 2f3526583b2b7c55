//! The values that an integer expression may have.

use std::collections::BTreeSet;

use alloy_lite::{FieldId, IntOp, Integers, VarId};

use crate::settings::MAX_VALUES;

/// A set of integers that an input draws on, and that can be widened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Column(FieldId, usize),
    /// `Int` itself, over which a quantifier may range.
    Int,
    /// A variable over `Int`, with only the values that it is compared with.
    Var(VarId),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Numbers {
    pub values: BTreeSet<i128>,
    /// Whether there were too many values to keep them all.
    pub is_partial: bool,
    /// Whether they derive from a count of objects or items, or from an index.
    pub is_counted: bool,
    /// Whether they come out of a product or a shift.
    pub is_scaled: bool,
    /// The sources that they are computed from.
    pub reads: BTreeSet<Source>,
}

impl Numbers {
    pub fn of(values: impl IntoIterator<Item = i128>) -> Self {
        Self::default().with(values)
    }

    /// Other values with the same flags and sources.
    pub fn with(&self, values: impl IntoIterator<Item = i128>) -> Self {
        let mut kept = BTreeSet::new();
        let is_cut = values
            .into_iter()
            .any(|value| kept.insert(value) && kept.len() > MAX_VALUES);
        Self {
            values: kept,
            is_partial: self.is_partial || is_cut,
            reads: self.reads.clone(),
            ..*self
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        self.joint(other)
            .with(self.values.union(&other.values).copied())
    }

    fn joint(&self, other: &Self) -> Self {
        Self {
            values: BTreeSet::new(),
            is_partial: self.is_partial || other.is_partial,
            is_counted: self.is_counted || other.is_counted,
            is_scaled: self.is_scaled || other.is_scaled,
            reads: self.reads.union(&other.reads).copied().collect(),
        }
    }

    pub fn apply(&self, op: IntOp, right: &Self) -> Self {
        let exact = &Integers::Exact { values: Vec::new() };
        let mut joint = self.joint(right);
        joint.is_scaled |= matches!(op, IntOp::Multiply | IntOp::ShiftLeft);
        joint.with(self.values.iter().flat_map(|&left| {
            right
                .values
                .iter()
                .filter_map(move |&right| op.apply(left, right, exact))
        }))
    }

    pub fn is_constant(&self) -> bool {
        self.reads.is_empty() && !self.is_counted
    }

    /// Whether they come from fields, and none from `Int` itself.
    pub fn is_of_fields(&self) -> bool {
        !self.reads.is_empty() && !self.reads.contains(&Source::Int)
    }

    pub fn shifted(&self, offset: i128) -> Self {
        self.apply(IntOp::Add, &Self::of([offset]))
    }

    /// The sums of up to `terms` of them.
    pub fn sums(&self, terms: usize) -> Self {
        let addends = self.union(&Self::of([0]));
        let mut sums = addends.clone();
        for _ in 1..terms.min(MAX_VALUES + 1) {
            if sums.is_partial {
                break;
            }
            sums = sums.apply(IntOp::Add, &addends);
        }
        sums
    }

    pub fn min(&self) -> i128 {
        self.values.first().copied().unwrap_or(0)
    }

    pub fn max(&self) -> i128 {
        self.values.last().copied().unwrap_or(0)
    }
}
