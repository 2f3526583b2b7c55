//! Finding the comparisons by which a precondition ties a field to other integers.

use std::collections::HashSet;

use alloy_lite::{
    Child, Comparison, Expr, ExprKind, Formula, FormulaKind, IntExpr, Quantifier, Span, TermId,
};

use super::estimate::Estimator;
use super::isolate::{Demand, Isolator};
use super::numbers::{Numbers, Source};
use super::pool::Pool;
use crate::forms::{as_join, as_neighbours};
use crate::reads::decls;

/// An input may need a value of `source` that stands in `demand` to one of `numbers`.
pub(super) struct Tie {
    pub source: Source,
    pub demand: Demand,
    pub numbers: Numbers,
    /// Whether it comes from the negation of what is written.
    pub is_denial: bool,
    pub span: Span,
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
    /// It need not hold, but says nothing unless `Int` has a value for which it does.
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

    /// Which source takes the values, if any. A variable passes on those that it takes.
    fn taker(self, source: Source, demand: Demand, numbers: &Numbers) -> Option<Source> {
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

pub(super) fn ties(estimator: Estimator, formulas: &[Formula]) -> Vec<Tie> {
    let mut finder = Finder {
        isolator: Isolator {
            estimator,
            found: Vec::new(),
        },
        seen: HashSet::new(),
        ties: Vec::new(),
    };
    for formula in formulas {
        finder.visit(Child::Formula(formula), Wanted::TRUE);
    }
    finder.ties
}

struct Finder<'a> {
    isolator: Isolator<'a>,
    seen: HashSet<(TermId, Wanted)>,
    ties: Vec<Tie>,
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
                return self.join(left, right, expr.span());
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
        let span = formula.span();
        match formula.kind() {
            FormulaKind::Equal(left, right) | FormulaKind::In(left, right) => {
                self.equate(left, right);
                self.equate(right, left);
                self.keep(Reason::of(wanted), span);
                let is_set = !matches!(right.kind(), ExprKind::Int(_)) && right.arity() == 1;
                if wanted.falsity && is_set && matches!(formula.kind(), FormulaKind::In(..)) {
                    self.miss(left, right, span);
                }
            }
            FormulaKind::Count(quantifier, set) => {
                let may_be_empty = match quantifier {
                    Quantifier::No => wanted.truth,
                    Quantifier::Lone => false,
                    _ => wanted.falsity,
                };
                if let Some((key, table)) = as_join(set).filter(|_| may_be_empty) {
                    self.miss(key, table, span);
                }
            }
            FormulaKind::Compare(Comparison::Equal, left, right) => {
                self.relate(left, Demand::Equal, right, 0);
                self.keep(Reason::of(wanted), span);
            }
            FormulaKind::Compare(op, left, right) => {
                let gap = i128::from(*op == Comparison::Less);
                self.relate(left, Demand::Bound, right, gap);
                self.keep(Reason::of(wanted), span);
                if wanted.falsity {
                    // The negation of `a < b` is `b <= a`.
                    self.relate(right, Demand::Bound, left, 1 - gap);
                    self.keep(Reason::Denies, span);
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
        for (pool, other) in self.columns(side).iter().zip(others) {
            // `x in Int` only gives the type.
            if !other.sources.contains(&Source::Int) {
                self.isolator.meet(pool, &other);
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
    fn join(&mut self, left: &Expr, right: &Expr, span: Span) {
        if let Some((start, step)) = as_neighbours(left, right) {
            let starts = self.columns(start).swap_remove(0).numbers;
            if !starts.reads.contains(&Source::Int) {
                self.ties.push(Tie {
                    source: Source::Int,
                    demand: Demand::Equal,
                    numbers: starts.union(&starts.shifted(step)),
                    is_denial: false,
                    span,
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
        self.keep(Reason::Finds, span);
        // Where `Int` lacks the neighbour in `v[i.next]`, so does `v`.
        let neighbours = as_join(left).and_then(|(left, right)| as_neighbours(left, right));
        let key = neighbours.filter(|_| rows.is_of_indices());
        self.visit(Child::Expr(key.map_or(left, |key| key.0)), Wanted::EITHER);
        self.visit(Child::Expr(right), Wanted::EITHER);
    }

    /// An index must be able to miss even the longest sequence.
    fn miss(&mut self, key: &Expr, table: &Expr, span: Span) {
        let rows = self.columns(table).swap_remove(0);
        if rows.is_of_indices() {
            self.isolator
                .set(key, Demand::Bound, &rows.numbers.shifted(1));
            (self.isolator.found).retain(|found| matches!(found.0, Source::Column(..)));
            self.keep(Reason::Finds, span);
        }
    }

    fn columns(&mut self, expr: &Expr) -> Vec<Pool> {
        self.isolator.estimator.expr(expr).columns
    }

    /// Makes ties of what was isolated.
    fn keep(&mut self, reason: Reason, span: Span) {
        for (source, demand, numbers) in self.isolator.found.drain(..) {
            let taker = reason.taker(source, demand, &numbers);
            self.ties.extend(taker.map(|source| Tie {
                source,
                demand,
                numbers,
                is_denial: reason == Reason::Denies,
                span,
            }));
        }
    }
}
