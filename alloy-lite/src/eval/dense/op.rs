//! The operations of a program.
//!
//! A *word* is a set of atoms, an `i64`, or a truth value with all its bits set or none. A *table*
//! is a relation of two columns or more.

use crate::{Comparison, IntOp, Relation, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Logic {
    And,
    Or,
    AndNot,
    Xor,
}

/// How a loop gathers its body's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fold {
    /// The atoms for which it is true.
    Select,
    Sum,
    /// The table that relates each atom to its value.
    Collect,
}

/// How an operand gives an integer for each atom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Measure {
    /// It is one integer for all.
    Fixed,
    RowSize,
    RowSum,
}

/// A choice among "less", "equal" and "greater", a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Orderings(u8);

impl Orderings {
    pub fn of(comparison: Comparison) -> Self {
        Self(match comparison {
            Comparison::Less => 0b001,
            Comparison::Equal => 0b010,
            Comparison::LessOrEqual => 0b011,
        })
    }

    pub fn negated(self) -> Self {
        Self(self.0 ^ 0b111)
    }

    /// For the operands in the other order.
    pub fn mirrored(self) -> Self {
        Self(self.0.reverse_bits() >> 5)
    }

    #[inline(always)]
    pub fn hold(self, left: i64, right: i64) -> bool {
        self.0 >> ((left >= right) as u8 + (left > right) as u8) & 1 == 1
    }
}

/// Operands are named in the order in which they come. A plain tag is the quickest to dispatch on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(super) enum Op {
    Constant(u64),
    /// With no relation, the objects of all signatures.
    Input(State, Option<Relation>),
    /// The set that holds the current atom of the loop at this depth.
    Var(u8),
    /// The first column of a table.
    Heads,

    And,
    Or,
    AndNot,
    Xor,
    IsSome,
    /// Whether a set has two atoms or more.
    IsMany,
    /// `a in b and c`. Most facts end so, and the schedule fuses them.
    SubsetAnd,

    /// `set.pairs`.
    Image,
    /// `pairs.set`, given a superset of the second column, which may show that it is empty.
    Preimage,
    /// `set.^pairs`.
    Reach,
    /// The atoms that pairs relate to themselves.
    Loops,
    /// The atoms on the cycles of pairs.
    Cycles,
    /// The atoms that pairs relate to two atoms or more.
    Forks,

    /// The identity on a set.
    Diagonal,
    Transpose,
    /// `~pairs :> set`.
    TransposeWithin,
    Closure,
    Combine(Logic),
    Join,
    Product,
    /// `set <: table`.
    KeepHeads,
    /// `table :> set`.
    KeepTails,

    /// The objects that it is given, the integers and the strings.
    Univ,
    Ints,
    Strings,
    SeqIndices,
    IntNext,
    /// The integers from one to the other.
    Interval,
    /// The integers in any column of a set or a table.
    IntegersIn,
    Min,
    Max,
    /// The number of tuples in a set or a table.
    Size,
    SumOf,
    /// The set that holds an integer's atom.
    AtomOf,
    Arithmetic(IntOp),
    Compare(Orderings),
    /// The atoms of a set for which two measured operands compare so.
    CompareRows(Orderings, Measure, Measure),
    /// The pairs of a table whose first atom's measure compares so to their second's.
    ComparePairs(Orderings, Measure, Measure),

    /// Runs a body for each atom of a set, with that atom as the variable at this depth.
    Loop(Fold, u8),
}

impl Logic {
    /// The operation on words.
    pub fn op(self) -> Op {
        match self {
            Logic::And => Op::And,
            Logic::Or => Op::Or,
            Logic::AndNot => Op::AndNot,
            Logic::Xor => Op::Xor,
        }
    }
}

impl Op {
    pub fn logic(self) -> Option<Logic> {
        [Logic::And, Logic::Or, Logic::AndNot, Logic::Xor]
            .into_iter()
            .find(|logic| logic.op() == self)
    }
}
