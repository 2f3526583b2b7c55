//! Finding the comparisons between a field and other integers in a precondition.

use std::collections::HashSet;

use alloy_lite::{
    Child, Comparison, Expr, ExprKind, Formula, FormulaKind, IntExpr, Quantifier, TermId,
};

use super::columns::ColumnValues;
use super::estimate::Estimator;
use super::isolate::{Demand, Isolator};
use super::numbers::{Numbers, Source};
use crate::forms::{as_join, as_neighbours};
use crate::reads::decls;

/// The precondition compares `source` with an expression that may be any of `numbers`.
pub(super) struct Constraint {
    pub source: Source,
    pub demand: Demand,
    pub numbers: Numbers,
}

/// Whether the precondition may need a formula to be true, and whether false.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Wanted {
    truth: bool,
    falsity: bool,
}

impl Wanted {
    const TRUE: Wanted = Wanted {
        truth: true,
        falsity: false,
    };
    const EITHER: Wanted = Wanted {
        truth: true,
        falsity: true,
    };

    fn flipped(self) -> Wanted {
        Wanted {
            truth: self.falsity,
            falsity: self.truth,
        }
    }
}

/// Why a comparison is solved.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reason {
    /// It may have to hold.
    Holds,
    /// It is the negation of what is written.
    Denies,
    /// It is a guard, as in `all i: Int | i < n => ...`: it need not hold, but some `i` should pass it.
    Guards,
    /// A key is looked up.
    Finds,
}

impl Reason {
    fn of(wanted: Wanted) -> Self {
        if wanted.truth {
            Self::Holds
        } else {
            Self::Guards
        }
    }

    /// Which source gets the values, if any. A variable over `Int` gets them so that the fields which
    /// it is compared with get them in turn.
    fn receiver(self, source: Source, demand: Demand, numbers: &Numbers) -> Option<Source> {
        let pins = numbers.is_counted || (self, demand) == (Self::Holds, Demand::Equal);
        // `all i: Int | i < n => some v[i]` lets `n` be one past the last index.
        let is_past_a_count = numbers.is_counted && demand == Demand::Bound;
        match (source, self) {
            (Source::Column(..), Self::Guards) if !is_past_a_count => None,
            (Source::Column(..), _) => Some(source),
            (Source::Var(_), Self::Holds | Self::Guards | Self::Finds) if pins => Some(source),
            (_, Self::Finds) => None,
            (_, Self::Guards) if !numbers.is_counted && !numbers.is_of_fields() => None,
            _ => Some(Source::Int),
        }
    }
}

pub(super) fn find(estimator: Estimator, formulas: &[Formula]) -> Vec<Constraint> {
    let mut finder = Finder {
        isolator: Isolator {
            estimator,
            found: Vec::new(),
        },
        seen: HashSet::new(),
        constraints: Vec::new(),
    };
    for formula in formulas {
        finder.visit(Child::Formula(formula), Wanted::TRUE);
    }
    finder.constraints
}

struct Finder<'a> {
    isolator: Isolator<'a>,
    seen: HashSet<(TermId, Wanted)>,
    constraints: Vec<Constraint>,
}

impl Finder<'_> {
    fn visit(&mut self, term: Child, wanted: Wanted) {
        if !self.seen.insert((term.id(), wanted)) {
            return;
        }
        self.isolator.estimator.bind(decls(term));
        let Child::Formula(formula) = term else {
            if let Child::Expr(expr) = term
                && let Some((left, right)) = as_join(expr)
            {
                return self.join(left, right);
            }
            return term.for_each_child(&mut |child| self.visit(child, Wanted::EITHER));
        };
        self.compare(formula, wanted);
        let mut position = 0;
        term.for_each_child(&mut |child| {
            let wanted = match (formula.kind(), position) {
                (FormulaKind::Not(_) | FormulaKind::Quantified(Quantifier::No, ..), _)
                | (FormulaKind::Implies(..), 0) => wanted.flipped(),
                (
                    FormulaKind::Iff(..)
                    | FormulaKind::Quantified(Quantifier::One | Quantifier::Lone, ..),
                    _,
                )
                | (FormulaKind::IfElse(..), 0) => Wanted::EITHER,
                _ => wanted,
            };
            self.visit(child, wanted);
            position += 1;
        });
    }

    fn compare(&mut self, formula: &Formula, wanted: Wanted) {
        match formula.kind() {
            FormulaKind::Equal(left, right) | FormulaKind::In(left, right) => {
                self.equate(left, right);
                self.equate(right, left);
                self.keep(Reason::of(wanted));
                let is_set = !matches!(right.kind(), ExprKind::Int(_)) && right.arity() == 1;
                if wanted.falsity && is_set && matches!(formula.kind(), FormulaKind::In(..)) {
                    self.miss(left, right);
                }
            }
            FormulaKind::Count(quantifier, set) => {
                let may_be_empty = match quantifier {
                    Quantifier::No => wanted.truth,
                    Quantifier::Lone => false,
                    _ => wanted.falsity,
                };
                if let Some((key, table)) = as_join(set).filter(|_| may_be_empty) {
                    self.miss(key, table);
                }
            }
            FormulaKind::Compare(Comparison::Equal, left, right) => {
                self.relate(left, Demand::Equal, right, 0);
                self.keep(Reason::of(wanted));
            }
            FormulaKind::Compare(op, left, right) => {
                let gap = i128::from(*op == Comparison::Less);
                self.relate(left, Demand::Bound, right, gap);
                self.keep(Reason::of(wanted));
                if wanted.falsity {
                    // The negation of `a < b` is `b <= a`.
                    self.relate(right, Demand::Bound, left, 1 - gap);
                    self.keep(Reason::Denies);
                }
            }
            _ => {}
        }
    }

    fn equate(&mut self, side: &Expr, other: &Expr) {
        let others = self.columns(other);
        if let ExprKind::Int(value) = side.kind() {
            return self.isolator.int(value, Demand::Equal, &others[0].numbers);
        }
        for (values, other) in self.columns(side).iter().zip(others) {
            // `x in Int` only gives the type.
            if !other.sources.contains(&Source::Int) {
                self.isolator.meet(values, &other);
            }
        }
    }

    /// `low` is less than `high` by at least `gap`, if they need not be equal.
    fn relate(&mut self, low: &IntExpr, demand: Demand, high: &IntExpr, gap: i128) {
        for (side, other, offset) in [(low, high, -gap), (high, low, gap)] {
            let numbers = self.isolator.estimator.int(other).shifted(offset);
            self.isolator.int(side, demand, &numbers);
        }
    }

    /// A key must be able to find each row of its table.
    fn join(&mut self, left: &Expr, right: &Expr) {
        if let Some((start, step)) = as_neighbours(left, right) {
            let starts = self.columns(start).swap_remove(0).numbers;
            if !starts.reads.contains(&Source::Int) {
                self.constraints.push(Constraint {
                    source: Source::Int,
                    demand: Demand::Equal,
                    numbers: starts.union(&starts.shifted(step)),
                });
            }
            return self.visit(Child::Expr(start), Wanted::EITHER);
        }
        let keys = self.columns(left).swap_remove(left.arity() - 1);
        let rows = self.columns(right).swap_remove(0);
        if rows.is_of_indices() {
            self.isolator.set(left, Demand::Bound, &rows.numbers);
        } else {
            for (own, other) in [(&keys, &rows), (&rows, &keys)] {
                // A join with `Int` or `univ` only drops a column.
                if !other.numbers.reads.contains(&Source::Int) {
                    self.isolator.meet(own, other);
                }
            }
        }
        self.keep(Reason::Finds);
        // Where `Int` lacks the neighbour in `v[i.next]`, so does `v`.
        let neighbours = as_join(left).and_then(|(left, right)| as_neighbours(left, right));
        let key = neighbours.filter(|_| rows.is_of_indices());
        self.visit(Child::Expr(key.map_or(left, |key| key.0)), Wanted::EITHER);
        self.visit(Child::Expr(right), Wanted::EITHER);
    }

    /// An index must be able to miss even the longest sequence.
    fn miss(&mut self, key: &Expr, table: &Expr) {
        let rows = self.columns(table).swap_remove(0);
        if rows.is_of_indices() {
            self.isolator
                .set(key, Demand::Bound, &rows.numbers.shifted(1));
            (self.isolator.found).retain(|found| matches!(found.0, Source::Column(..)));
            self.keep(Reason::Finds);
        }
    }

    fn columns(&mut self, expr: &Expr) -> Vec<ColumnValues> {
        self.isolator.estimator.expr(expr).columns
    }

    /// Makes constraints of what was isolated.
    fn keep(&mut self, reason: Reason) {
        for (source, demand, numbers) in self.isolator.found.drain(..) {
            let receiver = reason.receiver(source, demand, &numbers);
            self.constraints.extend(receiver.map(|source| Constraint {
                source,
                demand,
                numbers,
            }));
        }
    }
}
