//! Short ways to make terms.

use super::{
    BinaryOp, Comparison, Decl, Expr, ExprKind, Formula, FormulaKind, IntExpr, IntKind,
    Multiplicity, Quantifier, State, VarId,
};
use crate::{Model, Relation, Span};

impl Multiplicity {
    /// The test of size that it stands for. `set` has none.
    pub fn quantifier(self) -> Option<Quantifier> {
        match self {
            Multiplicity::One => Some(Quantifier::One),
            Multiplicity::Lone => Some(Quantifier::Lone),
            Multiplicity::Some => Some(Quantifier::Some),
            Multiplicity::Set => None,
        }
    }
}

impl Expr {
    pub fn binary(op: BinaryOp, left: &Expr, right: &Expr, span: Span) -> Expr {
        Expr::new(ExprKind::Binary(op, left.clone(), right.clone()), span)
    }

    /// A signature, a field or an order of `model`.
    pub fn relation(model: &Model, relation: Relation, span: Span) -> Expr {
        let arity = model.arity(relation);
        Expr::new(ExprKind::Relation { relation, arity }, span)
    }

    /// `self.right`, at the place of `self`.
    #[must_use]
    pub fn join(&self, right: &Expr) -> Expr {
        Expr::binary(BinaryOp::Join, self, right, self.span())
    }

    /// The value in `state`.
    #[must_use]
    pub fn at(&self, state: State) -> Expr {
        Expr::new(ExprKind::At(state, self.clone()), self.span())
    }

    pub fn of_int(kind: IntKind, span: Span) -> Expr {
        Expr::new(ExprKind::Int(IntExpr::new(kind, span)), span)
    }

    /// The sum of its integers, with no detour through an atom.
    pub fn summed(&self, span: Span) -> IntExpr {
        match self.kind() {
            ExprKind::Int(value) => value.clone(),
            _ => IntExpr::new(IntKind::SumOf(self.clone()), span),
        }
    }
}

impl Decl {
    /// `var: bound`, over single tuples.
    pub fn one(var: VarId, bound: Expr) -> Decl {
        Decl {
            var,
            multiplicity: Multiplicity::One,
            bound,
        }
    }

    pub fn variable(&self, span: Span) -> Expr {
        Expr::new(
            ExprKind::Var {
                var: self.var,
                arity: self.bound.arity(),
            },
            span,
        )
    }
}

impl Formula {
    /// Compares two integers as integers, and all else as sets.
    pub fn equal(left: Expr, right: Expr, span: Span) -> Formula {
        let kind = match (left.kind(), right.kind()) {
            (ExprKind::Int(left), ExprKind::Int(right)) => {
                FormulaKind::Compare(Comparison::Equal, left.clone(), right.clone())
            }
            _ => FormulaKind::Equal(left, right),
        };
        Formula::new(kind, span)
    }

    #[must_use]
    pub fn negated(self, span: Span) -> Formula {
        Formula::new(FormulaKind::Not(self), span)
    }

    pub fn subset(inner: &Expr, outer: &Expr, span: Span) -> Formula {
        Formula::new(FormulaKind::In(inner.clone(), outer.clone()), span)
    }

    pub fn count(quantifier: Quantifier, set: &Expr, span: Span) -> Formula {
        Formula::new(FormulaKind::Count(quantifier, set.clone()), span)
    }

    /// That `left` and `right` share no tuple.
    pub fn disjoint(left: &Expr, right: &Expr, span: Span) -> Formula {
        Formula::count(
            Quantifier::No,
            &Expr::binary(BinaryOp::Intersection, left, right, span),
            span,
        )
    }

    /// The conjunction of `parts`, or the only one.
    pub fn conjunction(parts: Vec<Formula>, span: Span) -> Formula {
        match <[Formula; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) => Formula::new(FormulaKind::And(parts), span),
        }
    }

    pub(crate) fn for_all(decls: Vec<Decl>, parts: Vec<Formula>, span: Span) -> Formula {
        Formula::new(
            FormulaKind::Quantified(Quantifier::All, decls, Formula::conjunction(parts, span)),
            span,
        )
    }
}
