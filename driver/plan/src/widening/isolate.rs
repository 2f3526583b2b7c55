//! Solving one side of a comparison for its fields.

use std::collections::BTreeSet;

use alloy_lite::{Expr, ExprKind, IntExpr, IntKind, IntOp};

use super::columns::ColumnValues;
use super::estimate::Estimator;
use super::numbers::{Numbers, Source};

/// Calls can unfold to a huge tree, so deeper arithmetic is not undone.
const MAX_DEPTH: usize = 16;

/// How a field is compared with some numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    Equal,
    /// Some of the field's values add up to one of the numbers.
    Part,
    /// The field is at most, or at least, one of the numbers.
    Bound,
    /// The field is inside arithmetic that is compared with a constant or a count, so only the
    /// solver can tell what it needs.
    Unknown,
}

pub(super) struct Isolator<'a> {
    pub estimator: Estimator<'a>,
    /// Each source that was isolated, with how it is compared and with what.
    pub found: Vec<(Source, Demand, Numbers)>,
}

impl Isolator<'_> {
    /// Only a count is worth undoing arithmetic for: `a = b + c` says what `a` needs, and nothing
    /// about `b`.
    pub fn int(&mut self, side: &IntExpr, demand: Demand, numbers: &Numbers) {
        let is_shallow = side.depth() < MAX_DEPTH;
        match side.kind() {
            IntKind::SumOf(set) if demand == Demand::Equal && self.are_parts(set, numbers) => {
                self.set(set, Demand::Part, numbers);
            }
            IntKind::SumOf(set) => self.set(set, demand, numbers),
            IntKind::IfElse(_, then, otherwise) if is_shallow => {
                self.int(then, demand, numbers);
                self.int(otherwise, demand, numbers);
            }
            IntKind::Sum(decls, body) if is_shallow && numbers.is_counted => {
                self.estimator.bind(decls);
                self.int(body, Demand::Bound, numbers);
            }
            IntKind::Binary(op, left, right) if is_shallow => {
                self.undo(*op, [left, right], demand, numbers);
            }
            _ => {}
        }
        if numbers.reads.is_empty() && !matches!(side.kind(), IntKind::SumOf(_)) {
            let operands = self.estimator.int(side).reads;
            self.add(&operands, Demand::Unknown, numbers);
        }
    }

    /// Several values that add up to `numbers`, unless those define the field by itself.
    fn are_parts(&mut self, set: &Expr, numbers: &Numbers) -> bool {
        let estimate = self.estimator.expr(set);
        estimate.tuples > 1 && estimate.columns[0].sources.is_disjoint(&numbers.reads)
    }

    /// For the last column of `side`.
    pub fn set(&mut self, side: &Expr, demand: Demand, numbers: &Numbers) {
        if let ExprKind::Int(value) = side.kind() {
            return self.int(value, demand, numbers);
        }
        let columns = self.estimator.expr(side).columns;
        self.column(&columns[side.arity() - 1], demand, numbers);
    }

    /// Equates two columns. `a.key = b.key` does not make `key` depend on itself.
    pub fn meet(&mut self, values: &ColumnValues, other: &ColumnValues) {
        let mut numbers = other.numbers.clone();
        numbers.reads = &numbers.reads - &(&values.sources & &other.sources);
        self.column(values, Demand::Equal, &numbers);
    }

    fn column(&mut self, values: &ColumnValues, demand: Demand, numbers: &Numbers) {
        self.add(&values.sources, demand, numbers);
        if numbers.reads.is_empty() {
            // As in `a.prev = #v`.
            let operands = &values.numbers.reads - &values.sources;
            self.add(&operands, Demand::Unknown, numbers);
        }
    }

    /// Moves one operand to the other side of the comparison, and goes on with the other.
    fn undo(&mut self, op: IntOp, sides: [&IntExpr; 2], demand: Demand, numbers: &Numbers) {
        let [lefts, rights] = &sides.map(|side| self.estimator.int(side));
        let operands = [(sides[0], lefts, rights), (sides[1], rights, lefts)];
        let is_constant = numbers.is_constant();
        let beside = |other: &Numbers| match other.reads.is_empty() {
            true => demand,
            false => Demand::Bound,
        };
        match op {
            IntOp::Subtract => {
                let for_left = numbers.apply(IntOp::Add, rights);
                let for_right = lefts.apply(IntOp::Subtract, numbers);
                // Against a constant, `a - b = 1` is `a = b + 1`.
                let demand = |other| if is_constant { demand } else { beside(other) };
                if is_constant || for_left.is_counted || lefts.is_counted {
                    self.int(sides[0], demand(rights), &for_left);
                }
                let is_zero = is_constant && numbers.values == BTreeSet::from([0]);
                if is_zero || for_right.is_counted || rights.is_counted {
                    self.int(sides[1], demand(lefts), &for_right);
                }
            }
            IntOp::Add => {
                for (side, own, other) in operands {
                    let needed = numbers.apply(IntOp::Subtract, &apart_from(own, other));
                    if needed.is_counted || own.is_counted {
                        self.int(side, beside(other), &needed);
                    }
                }
            }
            IntOp::Multiply if lefts.min() >= 0 && rights.min() >= 0 => {
                for (side, own, other) in operands {
                    let least = other.values.range(1..).next().copied().unwrap_or(1);
                    let factor = apart_from(own, other).with([least]);
                    let needed = numbers.shifted(least - 1).apply(IntOp::Divide, &factor);
                    if needed.is_counted || own.is_counted {
                        self.int(side, Demand::Bound, &needed);
                    }
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, sources: &BTreeSet<Source>, demand: Demand, numbers: &Numbers) {
        let found = sources.iter().map(|&own| (own, demand, numbers.clone()));
        self.found.extend(found);
    }
}

/// `other`, as if it did not read the fields of `own`: in `a.x + b.x = #v`, it is the count that
/// bounds `x`.
fn apart_from(own: &Numbers, other: &Numbers) -> Numbers {
    Numbers {
        reads: &other.reads - &own.reads,
        ..other.clone()
    }
}
