//! Explaining a precondition that no input satisfies.

use alloy_lite::Diagnostic;
use smallscope_translate::{Interrupt, conflict};

use super::Plan;
use crate::Error;

impl Plan {
    /// The error for a run that found no input, with a minimal set of conjuncts that conflict.
    /// `is_filtered` says that the run left out known failures, or the inputs of a smaller scope.
    pub fn no_inputs(&self, is_filtered: bool, interrupt: &Interrupt) -> Error {
        let mut diagnostic = Diagnostic::error(format!(
            "no input within scope {} satisfies the precondition",
            self.scope
        ));
        match conflict(&self.problem, interrupt) {
            Ok(Some(mut spans)) => {
                spans.sort_unstable();
                let label = if spans.len() == 1 {
                    "this cannot hold"
                } else {
                    "these cannot all hold"
                };
                diagnostic = spans
                    .into_iter()
                    .fold(diagnostic, |diagnostic, span| diagnostic.label(span, label));
            }
            Ok(None) if is_filtered => {
                diagnostic = Diagnostic::error(format!("no input within scope {} is left to run", self.scope))
                    .help("each is a known failure, belongs to the scope to start from, or fails a Rust precondition");
            }
            Ok(None) => {
                diagnostic = diagnostic.help(
                    "the spec and the types allow some, but the Rust precondition or `assume!` rejects them all",
                )
            }
            Err(_) => {}
        }
        for (name, values) in &self.ranges {
            diagnostic = diagnostic.help(format!("`{name}` takes {values}"));
        }
        Error::at(diagnostic.help("a check that runs nothing is no pass: loosen the precondition, or widen the scope or the values"), &self.model.sources)
    }
}
