//! How conditions depend on the integers that neither state holds.
//!
//! `Int` is listed, so it has gaps. A quantifier that only looks its variable up in the states, as
//! `all i: Int | #elem.i = #elem'.i` does, finds all of the missing integers alike, and a few can
//! stand for the rest. One that computes with it, or compares it, needs every one.

mod flow;
mod order;
mod reach;
mod solve;
mod tracer;

use std::collections::BTreeSet;

use alloy_lite::{
    Child, Comparison, Diagnostic, Evaluator, Expr, ExprKind, Formula, FormulaKind, IntExpr,
    IntKind, IntOp, Model, Span,
};

use self::reach::Reach;
use alloy_lite::words::grouped;

/// The most integers that are added to `Int`, as a power of two.
const MAX_ADDED_BITS: usize = 16;
/// Likewise, the most bindings that they add to nested variables.
const MAX_BINDING_BITS: usize = 24;
/// `Int` grows without a gap to an integer that is at most this far beyond it.
const MAX_BRIDGE: u128 = 32;

#[derive(Clone, Default)]
pub struct Ranging {
    /// Whether anything lists `Int`, and does not merely test a state's value against it.
    lists: bool,
    /// The first place that tells one missing integer from another.
    pub needs_all: Option<Span>,
    /// The first place that reads `max`, `min`, `seq/Int`, or what `Int` has beside a set.
    names_an_end: Option<Span>,
    /// The most variables over `Int` that one term reads.
    nesting: usize,
    /// The constants that such a variable is compared with.
    limits: BTreeSet<i128>,
    /// One may depend on what those before it add to `Int`.
    reaches: Vec<Reach>,
}

impl Ranging {
    pub fn of<'t>(model: &Model, terms: impl Iterator<Item = Child<'t>> + Clone) -> Self {
        let (mut ranging, marks, listed) = tracer::trace(model, terms.clone());
        ranging.reaches = reach::closed(&marks, &listed, terms);
        ranging
    }

    /// No `Int` has the ends that such a condition most likely means.
    pub fn note_on_ends(&self, model: &Model) -> Option<String> {
        let (sources, span) = (&model.sources, self.names_an_end?);
        let (place, text) = (sources.location(span), super::excerpt(sources, span));
        Some(format!(
            "{place}: `{text}` depends on where the integers end, and they end near those of the scope and the states, not where a Rust type does; write the number that is meant"
        ))
    }

    /// Has the conditions read `Int` as the search for inputs does, with nothing added.
    pub fn keep_to_the_scope(&mut self) {
        self.reaches.clear();
    }

    /// True of the states for which [`Self::reached`] may give more than `Int` holds.
    pub fn falls_short(&self) -> Option<Formula> {
        let span = self.reaches.first().filter(|_| self.lists)?.span();
        let parts = self.reaches.iter().map(Reach::is_missed).collect();
        Some(Formula::new(FormulaKind::Or(parts), span))
    }

    /// What `Int` takes in beside `held`: what the conditions look for in it and, as no scope says
    /// what it is for an input that `is_beyond` one, what fills its gaps there. `evaluator` is
    /// given those that were added so far.
    pub fn additions<'e>(
        &self,
        held: impl Iterator<Item = i128> + Clone,
        is_beyond: bool,
        evaluator: impl Fn(Vec<i128>) -> Evaluator<'e>,
    ) -> Result<Vec<i128>, Diagnostic> {
        let gaps = |reached: &[i128]| match is_beyond {
            true => self.missing(held.clone().chain(reached.iter().copied())),
            false => Ok(Vec::new()),
        };
        let filled = gaps(&[])?;
        let reached = self.reached(held.clone().chain(filled.iter().copied()), |added| {
            evaluator([&filled, added].concat())
        });
        Ok(match reached.is_empty() {
            true => filled,
            false => [gaps(&reached)?, reached].concat(),
        })
    }

    /// What to add to `held`, for `Int` to have the integers that the conditions look for in it.
    pub fn reached<'e>(
        &self,
        held: impl Iterator<Item = i128>,
        evaluator: impl Fn(&[i128]) -> Evaluator<'e>,
    ) -> Vec<i128> {
        let mut added = Vec::new();
        if self.reaches.is_empty() {
            return added;
        }
        let mut held: BTreeSet<i128> = held.collect();
        for reach in &self.reaches {
            let ends = held.first().copied().zip(held.last().copied());
            for value in reach.values(&mut evaluator(&added)) {
                let (least, greatest) = ends.unwrap_or((value, value));
                let nearest = value.clamp(least, greatest);
                let is_near = value.abs_diff(nearest) <= MAX_BRIDGE;
                let start = if is_near { nearest } else { value };
                added.extend((start.min(value)..=start.max(value)).filter(|&own| held.insert(own)));
            }
        }
        added
    }

    /// What to add to `held`, for the conditions to read as if `Int` had no gaps.
    fn missing(&self, held: impl Iterator<Item = i128>) -> Result<Vec<i128>, Diagnostic> {
        if !self.lists {
            return Ok(Vec::new());
        }
        let held: BTreeSet<i128> = held.collect();
        let ends = || held.iter().chain(&self.limits).copied();
        let (Some(least), Some(greatest)) = (ends().min(), ends().max()) else {
            return Ok(Vec::new());
        };
        let missing = (least..=greatest).filter(|value| !held.contains(value));
        let Some(place) = self.needs_all else {
            // `lone` must be able to find two.
            return Ok(missing.take(self.nesting + 2).collect());
        };
        let most = 1 << MAX_ADDED_BITS.min(MAX_BINDING_BITS / self.nesting.max(1));
        let missing = Vec::from_iter(missing.take(most + 1));
        if missing.len() <= most {
            return Ok(missing);
        }
        Err(
            Diagnostic::error("there are too many integers to try each one")
                .label(
                    place,
                    format!("this needs every integer from {least} to {greatest}"),
                )
                .help(format!(
                    "`Int` can take in {} integers that the values lack",
                    grouped(most as u64)
                ))
                .help("range over a smaller set, such as `v.inds` or `Node.key`, and write `plus[i, 1]` for `i.next`"),
        )
    }
}

/// True where `Int` lacks an integer between its least and its greatest.
pub fn has_gaps(span: Span) -> Formula {
    let int = |kind| IntExpr::new(kind, span);
    let count = int(IntKind::Cardinality(Expr::new(ExprKind::Ints, span)));
    let width = IntKind::Binary(IntOp::Subtract, int(IntKind::Max), int(IntKind::Min));
    let kind = FormulaKind::Compare(Comparison::LessOrEqual, count, int(width));
    Formula::new(kind, span)
}
