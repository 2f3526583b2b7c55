//! Solving one side of a comparison for its fields.

use std::collections::BTreeSet;

use alloy_lite::{Expr, ExprKind, IntExpr, IntKind, IntOp};

use super::estimate::Estimator;
use super::numbers::{Numbers, Source};
use super::pool::Pool;

/// Calls can unfold to a huge tree, so deeper arithmetic is not undone.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    Equal,
    /// Some of the field's values add up to one of the numbers.
    Part,
    /// The field is at most, or at least, one of the numbers.
    Bound,
    /// The field is inside arithmetic that cannot be undone.
    Unclear,
    /// The field is inside arithmetic that never reaches a constant which it is compared with.
    Short,
}

pub(super) struct Isolator<'a> {
    pub estimator: Estimator<'a>,
    /// Each source that may need a value which stands in that demand to one of those numbers.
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
                if !self.undo(*op, [left, right], demand, numbers) {
                    self.give_up(side, numbers);
                }
            }
            _ => self.give_up(side, numbers),
        }
        if numbers.is_constant() && !matches!(side.kind(), IntKind::SumOf(_)) {
            self.fall_short(side, numbers);
        }
    }

    /// Several values that add up to `numbers`, unless those define the field by itself.
    fn are_parts(&mut self, set: &Expr, numbers: &Numbers) -> bool {
        let estimate = self.estimator.expr(set);
        estimate.tuples > 1 && estimate.columns[0].sources.is_disjoint(&numbers.reads)
    }

    fn fall_short(&mut self, side: &IntExpr, constants: &Numbers) {
        let own = self.estimator.int(side);
        // Denying `a + b >= 0` takes -1, which is no sign that negative values were meant.
        if constants.max() > own.max() || constants.min() < own.min().min(-1) {
            let is_field = |source: &Source| matches!(source, Source::Column(..));
            let fields = own.reads.into_iter().filter(is_field).collect();
            self.add(&fields, Demand::Short, constants);
        }
    }

    /// For the last column of `side`.
    pub fn set(&mut self, side: &Expr, demand: Demand, numbers: &Numbers) {
        if let ExprKind::Int(value) = side.kind() {
            return self.int(value, demand, numbers);
        }
        let columns = self.estimator.expr(side).columns;
        self.column(&columns[side.arity() - 1], demand, numbers);
    }

    /// A field that meets its own values as they are is not defined by them.
    pub fn meet(&mut self, pool: &Pool, other: &Pool) {
        let mut numbers = other.numbers.clone();
        numbers.reads = &numbers.reads - &(&pool.sources & &other.sources);
        self.column(pool, Demand::Equal, &numbers);
    }

    fn column(&mut self, pool: &Pool, demand: Demand, numbers: &Numbers) {
        self.add(&pool.sources, demand, numbers);
        if numbers.is_counted && pool.numbers.max() < numbers.max() {
            self.add(
                &(&pool.numbers.reads - &pool.sources),
                Demand::Unclear,
                numbers,
            );
        }
    }

    /// Returns whether it could.
    fn undo(&mut self, op: IntOp, sides: [&IntExpr; 2], demand: Demand, numbers: &Numbers) -> bool {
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
            _ => {
                for (_, own, other) in operands {
                    if other.is_counted && own.max() < other.max() {
                        self.add(&own.reads, Demand::Unclear, other);
                    }
                }
                return false;
            }
        }
        true
    }

    fn give_up(&mut self, side: &IntExpr, numbers: &Numbers) {
        if numbers.is_counted {
            let own = self.estimator.int(side);
            if own.max() < numbers.max() {
                self.add(&own.reads, Demand::Unclear, numbers);
            }
        }
    }

    fn add(&mut self, sources: &BTreeSet<Source>, demand: Demand, numbers: &Numbers) {
        let found = sources.iter().map(|&own| (own, demand, numbers.clone()));
        self.found.extend(found);
    }
}

/// In `a.x + b.x = #v`, the field is bounded by the count, and not by itself.
fn apart_from(own: &Numbers, other: &Numbers) -> Numbers {
    Numbers {
        reads: &other.reads - &own.reads,
        ..other.clone()
    }
}
