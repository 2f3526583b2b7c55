//! The forms that a term can take.

use std::sync::Arc;

use super::{Comparison, Expr, Formula, IntExpr, IntOp, VarId};
use crate::{FuncId, Relation};

/// One of the two states around a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum State {
    Before,
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Multiplicity {
    One,
    Lone,
    Some,
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    All,
    Some,
    No,
    One,
    Lone,
}

/// `var: multiplicity bound`. Any `disj` or arrow multiplicity has moved into the body.
#[derive(Clone, Debug)]
pub struct Decl {
    pub var: VarId,
    pub multiplicity: Multiplicity,
    /// It may mention the variables declared before it.
    pub bound: Expr,
}

impl Decl {
    /// Whether the variable ranges over single tuples, rather than over relations.
    pub fn is_first_order(&self) -> bool {
        self.multiplicity == Multiplicity::One
    }
}

#[derive(Clone, Debug)]
pub enum FormulaKind {
    Constant(bool),
    Not(Formula),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Implies(Formula, Formula),
    Iff(Formula, Formula),
    IfElse(Formula, Formula, Formula),
    In(Expr, Expr),
    Equal(Expr, Expr),
    /// `some e`, `no e`, `one e` or `lone e`; never [`Quantifier::All`].
    Count(Quantifier, Expr),
    Compare(Comparison, IntExpr, IntExpr),
    /// `one` and `lone` count the bindings of all the variables together.
    Quantified(Quantifier, Vec<Decl>, Formula),
    /// A predicate's body with its arguments in place. Reports name it by the predicate.
    Call(FuncId, Formula),
    /// The formula, judged on that state.
    At(State, Formula),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Transpose,
    Closure,
    /// `^e + iden`.
    ReflexiveClosure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Union,
    Intersection,
    Difference,
    Override,
    Join,
    Product,
    /// `set <: relation`.
    DomainRestriction,
    /// `relation :> set`.
    RangeRestriction,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Relation {
        relation: Relation,
        arity: usize,
    },
    Var {
        var: VarId,
        arity: usize,
    },
    None {
        arity: usize,
    },
    /// The atoms of the top-level signatures in the state, with `Int` and `String`.
    Univ,
    /// The identity on `univ`.
    Iden,
    Ints,
    SeqIndices,
    Strings,
    /// Relates `i` to `i + 1`, where both are in `Int`.
    IntNext,
    Str(Arc<str>),
    /// The atom of an integer.
    Int(IntExpr),
    Unary(UnaryOp, Expr),
    Binary(BinaryOp, Expr, Expr),
    IfElse(Formula, Expr, Expr),
    Comprehension(Vec<Decl>, Formula),
    /// The value in that state.
    At(State, Expr),
    /// The integers from one to the other, both included, whether or not they are in `Int`.
    /// No Alloy text spells this or the next two: a check of Rust code puts them in.
    Interval(IntExpr, IntExpr),
    /// The integers in any column of a relation.
    IntegersIn(Expr),
    /// Of each row of a binary relation, the pair whose second atom is numbered first. That order
    /// is arbitrary, so it serves only to pick one member of each class of an equivalence.
    FirstInRows(Expr),
}

#[derive(Clone, Debug)]
pub enum IntKind {
    Constant(i128),
    /// The least member of `Int`, or 0 if it has none.
    Min,
    /// The greatest member of `Int`, or 0 if it has none.
    Max,
    Cardinality(Expr),
    /// The sum of the integers in a set; its other atoms add nothing.
    SumOf(Expr),
    Sum(Vec<Decl>, IntExpr),
    Binary(IntOp, IntExpr, IntExpr),
    IfElse(Formula, IntExpr, IntExpr),
}
