//! What a relation may hold, column by column.

use std::collections::BTreeSet;

use alloy_lite::{BinaryOp, SigId};

use super::numbers::{Numbers, Source};

/// What one column may hold.
#[derive(Clone, Default)]
pub(super) struct ColumnValues {
    pub sigs: BTreeSet<SigId>,
    pub has_strings: bool,
    pub numbers: Numbers,
    /// The sources whose integers it holds unchanged by arithmetic.
    pub sources: BTreeSet<Source>,
}

impl ColumnValues {
    pub fn is_of_indices(&self) -> bool {
        self.numbers.is_counted && self.numbers.reads.is_empty()
    }

    pub fn union(&self, other: &ColumnValues) -> ColumnValues {
        ColumnValues {
            sigs: self.sigs.union(&other.sigs).copied().collect(),
            has_strings: self.has_strings || other.has_strings,
            numbers: self.numbers.union(&other.numbers),
            sources: self.sources.union(&other.sources).copied().collect(),
        }
    }
}

#[derive(Clone)]
pub(super) struct Estimate {
    pub columns: Vec<ColumnValues>,
    pub tuples: usize,
    /// The most tuples that start with one atom.
    pub fanout: usize,
}

/// A relation that may hold any tuple of these columns.
pub(super) fn any(columns: Vec<ColumnValues>) -> Estimate {
    Estimate {
        columns,
        tuples: usize::MAX,
        fanout: usize::MAX,
    }
}

pub(super) fn indices(items: usize) -> ColumnValues {
    ColumnValues {
        numbers: Numbers {
            is_counted: true,
            ..Numbers::of(0..items as i128)
        },
        ..ColumnValues::default()
    }
}

pub(super) fn single(numbers: Numbers) -> Estimate {
    Estimate {
        columns: vec![ColumnValues {
            numbers,
            ..ColumnValues::default()
        }],
        tuples: 1,
        fanout: 1,
    }
}

pub(super) fn combine(op: BinaryOp, left: Estimate, right: Estimate) -> Estimate {
    match op {
        BinaryOp::Union | BinaryOp::Override => Estimate {
            columns: left
                .columns
                .iter()
                .zip(&right.columns)
                .map(|(left, right)| left.union(right))
                .collect(),
            tuples: left.tuples.saturating_add(right.tuples),
            fanout: left.fanout.saturating_add(right.fanout),
        },
        BinaryOp::Intersection if right.tuples < left.tuples => right,
        BinaryOp::DomainRestriction => right,
        BinaryOp::Product | BinaryOp::Join => Estimate {
            tuples: left.tuples.saturating_mul(right.tuples),
            fanout: left.fanout.saturating_mul(right.tuples),
            columns: [left.columns, right.columns].concat(),
        },
        BinaryOp::Intersection | BinaryOp::Difference | BinaryOp::RangeRestriction => left,
    }
}
