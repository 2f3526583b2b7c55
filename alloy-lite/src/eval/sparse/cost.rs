//! Limits on the work of an evaluator. Work is counted, never timed, so a limit is reached at the
//! same point on every machine.

use super::{Evaluator, Outcome, Rel};
use crate::words::grouped;
use crate::{AtomValue, Decl, Diagnostic, ExprKind, Span};

/// The most integers in one interval.
const MAX_INTERVAL: u64 = 1 << 20;
/// The most bindings of variables to the integers of intervals, which nested quantifiers multiply.
const MAX_INTEGERS_TRIED: u64 = 1 << 24;

#[derive(Default)]
pub(super) struct Cost {
    steps: u64,
    limit: Option<u64>,
    integers_tried: u64,
    is_exceeded: bool,
}

impl Evaluator<'_> {
    /// Makes evaluation fail after `steps` in all: one for each term evaluated and tuple produced.
    pub fn limit_steps(&mut self, steps: Option<u64>) {
        self.cost.limit = steps;
    }

    /// Whether it has met one of its limits, or arithmetic beyond an `i128`.
    pub fn is_too_costly(&self) -> bool {
        self.cost.is_exceeded
    }

    pub(super) fn too_costly(&mut self, error: Diagnostic) -> Box<Diagnostic> {
        self.cost.is_exceeded = true;
        Box::new(error)
    }

    pub(super) fn spend(&mut self, steps: usize, span: Span) -> Outcome<()> {
        self.cost.steps += steps as u64;
        match self.cost.limit {
            Some(limit) if self.cost.steps > limit => {
                let message = format!("judging this input takes over {} steps", grouped(limit));
                Err(self.too_costly(Diagnostic::error(message).label(span, "reached here")))
            }
            _ => Ok(()),
        }
    }

    /// Counts the bindings that a variable is about to take.
    pub(super) fn spend_on_bindings(&mut self, decl: &Decl, count: usize) -> Outcome<()> {
        if matches!(decl.bound.kind(), ExprKind::Interval(..)) {
            self.cost.integers_tried += count as u64;
            if self.cost.integers_tried > MAX_INTEGERS_TRIED {
                let label = format!(
                    "with the quantifiers around it, this tries over {}",
                    grouped(MAX_INTEGERS_TRIED)
                );
                return Err(self.too_many_integers(decl.bound.span(), label));
            }
        }
        Ok(())
    }

    pub(super) fn interval(&mut self, low: i128, high: i128, span: Span) -> Outcome<Rel> {
        let width = high.saturating_sub(low).max(0);
        if width >= MAX_INTERVAL.into() {
            let label = format!(
                "this needs every integer from {low} to {high}, and the limit is {}",
                grouped(MAX_INTERVAL)
            );
            return Err(self.too_many_integers(span, label));
        }
        self.spend(width as usize, span)?;
        let atoms = (low..=high).map(|value| self.universe.add(AtomValue::Int(value)));
        Ok(Rel::new(1, atoms.collect()))
    }

    fn too_many_integers(&mut self, span: Span, label: String) -> Box<Diagnostic> {
        let error = Diagnostic::error("there are too many integers to try each one")
            .label(span, label)
            .help("bound the variable more tightly, or range over a set such as `v.inds` or `Node.key`");
        self.too_costly(error)
    }
}
