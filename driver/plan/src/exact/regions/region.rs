//! A set of integers, as terms whose values depend on the input.

use alloy_lite::{
    BinaryOp, Comparison, Decl, Expr, ExprKind, Formula, FormulaKind, IntExpr, IntKind, Model,
    Quantifier, Span,
};

use crate::exact::terms::helper;
use crate::leaves::combined;

/// The integers that meet all three limits. The default has none, and so is every integer.
#[derive(Clone, Default)]
pub(super) struct Region {
    /// They are in one of these.
    parts: Option<Vec<Part>>,
    pub low: Option<IntExpr>,
    pub high: Option<IntExpr>,
}

#[derive(Clone)]
pub(super) enum Part {
    /// Values that the states hold: those of this set, or any.
    Held(Option<Expr>),
    Computed(Expr),
}

impl Region {
    pub fn everywhere() -> Self {
        Self::default()
    }

    pub fn nowhere() -> Self {
        Self::within(Vec::new())
    }

    pub fn within(parts: Vec<Part>) -> Self {
        Self {
            parts: Some(parts),
            ..Self::default()
        }
    }

    pub fn between(low: Option<IntExpr>, high: Option<IntExpr>) -> Self {
        Self {
            parts: None,
            low,
            high,
        }
    }

    fn is_nowhere(&self) -> bool {
        self.parts.as_ref().is_some_and(Vec::is_empty)
    }

    /// A region that holds the integers that are in both.
    pub fn and(self, other: Self) -> Self {
        let tighter = |ours: Option<IntExpr>, theirs, is_high: bool| match (ours, theirs) {
            (Some(ours), Some(theirs)) => Some(extreme_of_two(ours, theirs, !is_high)),
            (ours, theirs) => ours.or(theirs),
        };
        Self {
            parts: self
                .parts
                .into_iter()
                .chain(other.parts)
                .min_by_key(Vec::len),
            low: tighter(self.low, other.low, false),
            high: tighter(self.high, other.high, true),
        }
    }

    /// A region that holds the integers that are in either.
    pub fn or(self, other: Self) -> Self {
        if self.is_nowhere() || other.is_nowhere() {
            return if self.is_nowhere() { other } else { self };
        }
        let looser = |ours: &Option<IntExpr>, theirs: &Option<IntExpr>, is_high| {
            Some(extreme_of_two(ours.clone()?, theirs.clone()?, is_high))
        };
        Self {
            low: looser(&self.low, &other.low, false),
            high: looser(&self.high, &other.high, true),
            parts: (self.finite().zip(other.finite()))
                .map(|(ours, theirs)| [ours, theirs].concat()),
        }
    }

    fn finite(&self) -> Option<Vec<Part>> {
        self.parts.clone().or_else(|| {
            let (low, high) = (self.low.clone()?, self.high.clone()?);
            let span = low.span();
            let interval = Expr::new(ExprKind::Interval(low, high), span);
            Some(vec![Part::Computed(interval)])
        })
    }

    /// A set that holds all of it, in which `Int` is the integers of the states. None if it is infinite.
    pub fn listed(&self, span: Span) -> Option<Expr> {
        let (mut sets, mut is_held) = (Vec::new(), false);
        for part in self.finite()? {
            match part {
                Part::Computed(set) => sets.push(set),
                Part::Held(_) => is_held = true,
            }
        }
        // That is quicker to list than the sets themselves.
        let held = Expr::new(ExprKind::Ints, span);
        Some(match &sets[..] {
            [] => held,
            [only] if !is_held && matches!(only.kind(), ExprKind::Interval(..)) => only.clone(),
            _ => {
                sets.extend(is_held.then_some(held));
                Expr::new(ExprKind::IntegersIn(combined(BinaryOp::Union, &sets)), span)
            }
        })
    }

    /// An integer that none of it is above, or none is below.
    pub fn end(&self, is_high: bool, model: &Model, span: Span) -> Option<IntExpr> {
        let own = if is_high { &self.high } else { &self.low };
        own.clone().or_else(|| {
            let set = |part: &Part| match part {
                Part::Held(None) => Expr::new(ExprKind::Ints, span),
                Part::Held(Some(set)) | Part::Computed(set) => set.clone(),
            };
            let none = Expr::new(ExprKind::None { arity: 1 }, span);
            let sets = Vec::from_iter(self.parts.as_ref()?.iter().map(set).chain([none]));
            Some(extreme(&combined(BinaryOp::Union, &sets), is_high, model))
        })
    }
}

fn extreme_of_two(first: IntExpr, second: IntExpr, is_high: bool) -> IntExpr {
    let span = first.span();
    let is_less = FormulaKind::Compare(Comparison::Less, first.clone(), second.clone());
    let (if_less, otherwise) = if is_high {
        (second, first)
    } else {
        (first, second)
    };
    IntExpr::new(
        IntKind::IfElse(Formula::new(is_less, span), if_less, otherwise),
        span,
    )
}

/// `max[set]` or `min[set]`, and 0 for an empty one.
pub(super) fn extreme(set: &Expr, is_high: bool, model: &Model) -> IntExpr {
    let span = set.span();
    let [own, other] = helper(model).map(|var| Decl::one(var, set.clone()));
    let [less, more] = if is_high {
        [&other, &own]
    } else {
        [&own, &other]
    };
    let [less, more] = [less, more].map(|decl| decl.variable(span).summed(span));
    let in_order = Formula::new(
        FormulaKind::Compare(Comparison::LessOrEqual, less, more),
        span,
    );
    let is_end = FormulaKind::Quantified(Quantifier::All, vec![other], in_order);
    let end = ExprKind::Comprehension(vec![own], Formula::new(is_end, span));
    Expr::new(end, span).summed(span)
}
