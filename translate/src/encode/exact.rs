//! Translating the expressions that only a check of Rust code has: no Alloy text spells them.

use alloy_lite::{AtomValue, Comparison, Expr, IntExpr, Span};

use super::matrix::{Key, Matrix};
use super::number::Number;
use super::translator::Translator;
use crate::circuit::Gate;
use crate::error::{Error, Result};

/// The most integers that an interval may hold for some instance.
const MAX_INTERVAL: usize = 1 << 12;

impl Translator<'_> {
    pub fn interval(&mut self, low: &IntExpr, high: &IntExpr, span: Span) -> Result<Matrix> {
        let (low, high) = (self.int(low)?, self.int(high)?);
        let values = |cases: Vec<(i128, Gate)>| cases.into_iter().map(|(value, _)| value);
        let least = values(self.arithmetic().cases(&low)).min().unwrap_or(0);
        let greatest = values(self.arithmetic().cases(&high)).max().unwrap_or(0);
        if greatest.saturating_sub(least) >= MAX_INTERVAL as i128 {
            return Err(Error::too_large(MAX_INTERVAL, "integers", span));
        }
        let mut entries = Vec::new();
        for value in least..=greatest {
            let (number, mut arithmetic) = (Number::constant(value), self.arithmetic());
            let is_above = arithmetic.compare(Comparison::LessOrEqual, &low, &number);
            let is_below = arithmetic.compare(Comparison::LessOrEqual, &number, &high);
            let is_within = self.circuit.and(is_above, is_below);
            entries.push((self.literal_key(AtomValue::Int(value), span)?, is_within));
        }
        Ok(Matrix::gathered(&mut self.circuit, 1, entries))
    }

    pub fn integers_in(&mut self, relation: &Expr) -> Result<Matrix> {
        let (relation, mut entries) = (self.expr(relation)?, Vec::new());
        for &(key, gate) in &relation.entries {
            let ints = (key.atoms(relation.arity).into_iter())
                .filter(|&atom| matches!(self.universe.value(atom), AtomValue::Int(_)));
            entries.extend(ints.map(|atom| (Key::of(&[atom]), gate)));
        }
        Ok(Matrix::gathered(&mut self.circuit, 1, entries))
    }

    pub fn first_in_rows(&mut self, pairs: &Expr) -> Result<Matrix> {
        let (pairs, mut entries) = (self.expr(pairs)?, Vec::new());
        for row in (pairs.entries).chunk_by(|left, right| left.0.first(2) == right.0.first(2)) {
            let mut has_none_yet = Gate::TRUE;
            for &(key, gate) in row {
                entries.push((key, self.circuit.and(has_none_yet, gate)));
                has_none_yet = self.circuit.and(has_none_yet, !gate);
            }
        }
        Ok(Matrix::new(2, entries).functional_if(true))
    }
}
