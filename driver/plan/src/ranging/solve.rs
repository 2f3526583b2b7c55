//! Solving a comparison for its variables over `Int`.

use alloy_lite::{
    Comparison, Expr, ExprKind, Formula, FormulaKind, IntExpr, IntKind, IntOp, VarId,
};
use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::reach::Reach;
use crate::forms::in_any_state;

/// Calls can unfold to a huge tree, so deeper arithmetic is not undone.
const MAX_DEPTH: usize = 8;

/// How a term stands to another.
#[derive(Clone, Copy)]
enum Order {
    Equal,
    /// It is less by at least this.
    Below(i128),
    Above(i128),
}

impl Order {
    fn flipped(self) -> Self {
        match self {
            Self::Equal => Self::Equal,
            Self::Below(gap) => Self::Above(gap),
            Self::Above(gap) => Self::Below(gap),
        }
    }
}

/// What each variable is equated with, as in `n = #v`. That can stand for it in `m > n`.
pub(super) type Pins = FxHashMap<VarId, Vec<IntExpr>>;

pub(super) struct Solver<'a> {
    pub vars: &'a FxHashMap<VarId, Flow>,
    pub pins: &'a Pins,
}

impl Solver<'_> {
    pub fn compare(&self, comparison: Comparison, left: &IntExpr, right: &IntExpr) -> Vec<Reach> {
        let order = match comparison {
            Comparison::Equal => Order::Equal,
            Comparison::Less => Order::Below(1),
            Comparison::LessOrEqual => Order::Below(0),
        };
        let sides = [(left, order, right), (right, order.flipped(), left)];
        let mut reaches = Vec::new();
        for (own, order, other) in sides {
            // Two variables would push each other on without end.
            let is_solvable =
                !self.varies(other) || self.is_variable(own) && !self.is_variable(other);
            let others = is_solvable
                .then_some(other)
                .into_iter()
                .chain(self.pins_of(other));
            reaches.extend(others.flat_map(|other| self.isolate(own, order, other, MAX_DEPTH)));
        }
        reaches
    }

    /// For `#v < max`, where an end of `Int` must lie past `other`. `is_listed` if `own` is taken
    /// from `Int`, as `max[Int]` is.
    pub fn past(
        &self,
        comparison: Comparison,
        own: &IntExpr,
        is_listed: bool,
        other: &IntExpr,
    ) -> Option<Reach> {
        let step = match bare(own).kind() {
            IntKind::Min => -1,
            IntKind::Max => 1,
            _ => is_listed.then_some(1)?,
        };
        let is_fixed = !self.varies(own) && !self.varies(other);
        (is_fixed && comparison != Comparison::Equal)
            .then(|| Reach::of(sought(Order::Equal, &offset(other, step))))
    }

    /// For `side = set` or `side in set`.
    pub fn among(&self, side: &IntExpr, set: &Expr) -> Vec<Reach> {
        let other = IntExpr::new(IntKind::SumOf(set.clone()), set.span());
        let fixed = Some(&other).filter(|other| !self.varies(other));
        let others = fixed.into_iter().chain(self.pins_of(&other));
        Vec::from_iter(others.flat_map(|other| self.isolate(side, Order::Equal, other, MAX_DEPTH)))
    }

    fn pins_of(&self, int: &IntExpr) -> &[IntExpr] {
        let pins = match int.free_vars() {
            [var] if self.is_variable(int) => self.pins.get(var),
            _ => None,
        };
        pins.map_or(&[], Vec::as_slice)
    }

    fn isolate(&self, side: &IntExpr, order: Order, other: &IntExpr, depth: usize) -> Vec<Reach> {
        if self.is_variable(side) {
            return vec![Reach::of(sought(order, other))];
        }
        let IntKind::Binary(op, left, right) = bare(side).kind() else {
            return Vec::new();
        };
        if depth == 0 || !self.varies(side) {
            return Vec::new();
        }
        let moved = |op, operand: &IntExpr| match self.varies(operand) {
            true => other.clone(),
            false => binary(op, other, operand),
        };
        let (for_left, for_right) = match op {
            IntOp::Add => (
                moved(IntOp::Subtract, right),
                (order, moved(IntOp::Subtract, left)),
            ),
            IntOp::Subtract if !self.varies(left) => (
                other.clone(),
                (order.flipped(), binary(IntOp::Subtract, left, other)),
            ),
            IntOp::Subtract => (moved(IntOp::Add, right), (order, other.clone())),
            IntOp::Divide | IntOp::Remainder if !self.varies(left) => {
                (other.clone(), (Order::Below(1), left.clone()))
            }
            IntOp::Divide | IntOp::ShiftRight | IntOp::ShiftRightUnsigned
                if !self.varies(right) =>
            {
                let inverse = match op {
                    IntOp::Divide => IntOp::Multiply,
                    _ => IntOp::ShiftLeft,
                };
                // Each dividend up to that of the next quotient gives this one.
                let ends = [other, &away_from_zero(other)].map(|own| binary(inverse, own, right));
                let ends = ends.iter();
                return ends
                    .flat_map(|end| self.isolate(left, order, end, depth - 1))
                    .collect();
            }
            // A factor is no greater than its product.
            _ => (other.clone(), (order, other.clone())),
        };
        let mut reaches = self.isolate(left, order, &for_left, depth - 1);
        reaches.extend(self.isolate(right, for_right.0, &for_right.1, depth - 1));
        reaches
    }

    fn is_variable(&self, int: &IntExpr) -> bool {
        matches!(bare(int).kind(), IntKind::SumOf(set)
            if matches!(in_any_state(set).kind(), ExprKind::Var { .. }) && self.varies(int))
    }

    /// Whether it reads a variable over `Int`.
    pub fn varies(&self, int: &IntExpr) -> bool {
        let is_listed = |var| self.vars.get(var).is_some_and(Flow::is_listed);
        int.free_vars().iter().any(is_listed)
    }
}

/// What `Int` must hold for a variable to stand in `order` to `other`, or to fail to.
fn sought(order: Order, other: &IntExpr) -> Expr {
    let span = other.span();
    let (int, expr) = (
        |kind| IntExpr::new(kind, span),
        |kind| Expr::new(kind, span),
    );
    let past_the_top = |value: IntExpr| {
        let is_past = FormulaKind::Compare(Comparison::Less, int(IntKind::Max), value.clone());
        let (atom, none) = (
            expr(ExprKind::Int(value)),
            expr(ExprKind::None { arity: 1 }),
        );
        expr(ExprKind::IfElse(Formula::new(is_past, span), atom, none))
    };
    match order {
        Order::Equal => expr(ExprKind::Int(other.clone())),
        Order::Above(gap) => expr(ExprKind::Int(offset(other, gap))),
        // `i < #v` is no sign that negative integers were meant.
        Order::Below(gap) => past_the_top(offset(other, 1 - gap)),
    }
}

fn away_from_zero(int: &IntExpr) -> IntExpr {
    let (span, zero) = (int.span(), IntExpr::new(IntKind::Constant(0), int.span()));
    let is_negative = Formula::new(
        FormulaKind::Compare(Comparison::Less, int.clone(), zero),
        span,
    );
    IntExpr::new(
        IntKind::IfElse(is_negative, offset(int, -1), offset(int, 1)),
        span,
    )
}

fn offset(int: &IntExpr, amount: i128) -> IntExpr {
    let amount = IntExpr::new(IntKind::Constant(amount), int.span());
    binary(IntOp::Add, int, &amount)
}

fn binary(op: IntOp, left: &IntExpr, right: &IntExpr) -> IntExpr {
    IntExpr::new(
        IntKind::Binary(op, left.clone(), right.clone()),
        left.span(),
    )
}

/// Without the casts to an atom and back.
fn bare(int: &IntExpr) -> &IntExpr {
    match int.kind() {
        IntKind::SumOf(set) => match set.kind() {
            ExprKind::Int(inner) => bare(inner),
            _ => int,
        },
        _ => int,
    }
}
