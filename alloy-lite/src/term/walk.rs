//! Visiting the subterms of a term.

use super::{
    BinaryOp, Decl, Expr, ExprKind, Formula, FormulaKind, IntExpr, IntKind, State, TermId, VarId,
};
use crate::Span;

/// A subterm of any sort.
#[derive(Clone, Copy, Debug)]
pub enum Child<'a> {
    Formula(&'a Formula),
    Expr(&'a Expr),
    Int(&'a IntExpr),
}

macro_rules! on_term {
    ($child:expr, $term:ident => $value:expr) => {
        match $child {
            Child::Formula($term) => $value,
            Child::Expr($term) => $value,
            Child::Int($term) => $value,
        }
    };
}

impl<'a> Child<'a> {
    pub fn id(self) -> TermId {
        on_term!(self, term => term.id())
    }

    pub fn span(self) -> Span {
        on_term!(self, term => term.span())
    }

    pub fn free_vars(self) -> &'a [VarId] {
        on_term!(self, term => term.free_vars())
    }

    pub fn depth(self) -> usize {
        on_term!(self, term => term.depth())
    }

    pub fn size(self) -> usize {
        on_term!(self, term => term.size())
    }

    pub fn names_a_state(self) -> bool {
        on_term!(self, term => term.names_a_state())
    }

    /// The state that this very node switches to.
    pub fn state(self) -> Option<State> {
        on_term!(self, term => term.kind().state())
    }

    pub fn for_each_child(self, visit: &mut dyn FnMut(Child<'a>)) {
        on_term!(self, term => term.kind().for_each_child(visit));
    }

    /// Visits this term and those below it, parents first, and each shared term once.
    pub fn for_each_descendant(self, visit: &mut dyn FnMut(Child<'a>)) {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending = vec![self];
        while let Some(term) = pending.pop() {
            if seen.insert(term.id()) {
                visit(term);
                let first_child = pending.len();
                term.for_each_child(&mut |child| pending.push(child));
                pending[first_child..].reverse();
            }
        }
    }
}

/// What the three sorts of term have in common.
pub trait Kind {
    fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>));

    /// The variables that this node binds.
    fn decls(&self) -> &[Decl];

    /// The variable that this node is.
    fn variable(&self) -> Option<VarId> {
        None
    }

    /// The state that this node switches to.
    fn state(&self) -> Option<State> {
        None
    }

    /// The number of columns, or 0 if it is no relation.
    fn arity(&self) -> usize {
        0
    }
}

impl Kind for FormulaKind {
    fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>)) {
        self.decls()
            .iter()
            .for_each(|decl| visit(Child::Expr(&decl.bound)));
        match self {
            Self::Constant(_) => {}
            Self::Not(body)
            | Self::Quantified(_, _, body)
            | Self::Call(_, body)
            | Self::At(_, body) => visit(Child::Formula(body)),
            Self::And(parts) | Self::Or(parts) => parts.iter().map(Child::Formula).for_each(visit),
            Self::Implies(left, right) | Self::Iff(left, right) => [left, right]
                .map(Child::Formula)
                .into_iter()
                .for_each(visit),
            Self::IfElse(test, then, otherwise) => [test, then, otherwise]
                .map(Child::Formula)
                .into_iter()
                .for_each(visit),
            Self::In(left, right) | Self::Equal(left, right) => {
                [left, right].map(Child::Expr).into_iter().for_each(visit)
            }
            Self::Count(_, set) => visit(Child::Expr(set)),
            Self::Compare(_, left, right) => {
                [left, right].map(Child::Int).into_iter().for_each(visit)
            }
        }
    }

    fn decls(&self) -> &[Decl] {
        match self {
            Self::Quantified(_, decls, _) => decls,
            _ => &[],
        }
    }

    fn state(&self) -> Option<State> {
        match self {
            Self::At(state, _) => Some(*state),
            _ => None,
        }
    }
}

impl Kind for ExprKind {
    fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>)) {
        self.decls()
            .iter()
            .for_each(|decl| visit(Child::Expr(&decl.bound)));
        match self {
            Self::Int(value) => visit(Child::Int(value)),
            Self::Unary(_, operand)
            | Self::At(_, operand)
            | Self::IntegersIn(operand)
            | Self::FirstInRows(operand) => visit(Child::Expr(operand)),
            Self::Interval(low, high) => [low, high].map(Child::Int).into_iter().for_each(visit),
            Self::Binary(_, left, right) => {
                [left, right].map(Child::Expr).into_iter().for_each(visit)
            }
            Self::IfElse(test, then, otherwise) => [
                Child::Formula(test),
                Child::Expr(then),
                Child::Expr(otherwise),
            ]
            .into_iter()
            .for_each(visit),
            Self::Comprehension(_, body) => visit(Child::Formula(body)),
            Self::Relation { .. }
            | Self::Var { .. }
            | Self::None { .. }
            | Self::Univ
            | Self::Iden
            | Self::Ints
            | Self::SeqIndices
            | Self::Strings
            | Self::IntNext
            | Self::Str(_) => {}
        }
    }

    fn decls(&self) -> &[Decl] {
        match self {
            Self::Comprehension(decls, _) => decls,
            _ => &[],
        }
    }

    fn variable(&self) -> Option<VarId> {
        match self {
            Self::Var { var, .. } => Some(*var),
            _ => None,
        }
    }

    fn state(&self) -> Option<State> {
        match self {
            Self::At(state, _) => Some(*state),
            _ => None,
        }
    }

    fn arity(&self) -> usize {
        match self {
            Self::Relation { arity, .. } | Self::Var { arity, .. } | Self::None { arity } => *arity,
            Self::Univ
            | Self::Ints
            | Self::SeqIndices
            | Self::Strings
            | Self::Str(_)
            | Self::Int(_)
            | Self::Interval(..)
            | Self::IntegersIn(_) => 1,
            Self::Iden | Self::IntNext | Self::Unary(..) | Self::FirstInRows(_) => 2,
            Self::Binary(BinaryOp::Join, left, right) => left.arity() + right.arity() - 2,
            Self::Binary(BinaryOp::Product, left, right) => left.arity() + right.arity(),
            Self::Binary(BinaryOp::DomainRestriction, _, relation)
            | Self::Binary(_, relation, _)
            | Self::IfElse(_, relation, _)
            | Self::At(_, relation) => relation.arity(),
            Self::Comprehension(decls, _) => decls.iter().map(|decl| decl.bound.arity()).sum(),
        }
    }
}

impl Kind for IntKind {
    fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>)) {
        self.decls()
            .iter()
            .for_each(|decl| visit(Child::Expr(&decl.bound)));
        match self {
            Self::Constant(_) | Self::Min | Self::Max => {}
            Self::Cardinality(set) | Self::SumOf(set) => visit(Child::Expr(set)),
            Self::Sum(_, body) => visit(Child::Int(body)),
            Self::Binary(_, left, right) => {
                [left, right].map(Child::Int).into_iter().for_each(visit)
            }
            Self::IfElse(test, then, otherwise) => [
                Child::Formula(test),
                Child::Int(then),
                Child::Int(otherwise),
            ]
            .into_iter()
            .for_each(visit),
        }
    }

    fn decls(&self) -> &[Decl] {
        match self {
            Self::Sum(decls, _) => decls,
            _ => &[],
        }
    }
}
