//! What a report says of saved inputs, of inputs that were left out, and of a budget.

use serde::{Deserialize, Serialize};

use super::{Report, Summary};
use alloy_lite::words::count;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Kept {
    /// Known failures that were not run. They are not among the inputs.
    pub skipped: u64,
    /// What told them.
    pub known: Vec<String>,
    /// The inputs of this scope were not run.
    pub from_scope: Option<usize>,
    /// Such as `10s`.
    pub budget: Option<String>,
    /// Saved inputs that were run before the search. They are not among its inputs.
    pub replayed: u64,
    /// Whether the counts and counterexamples are the saved inputs', and not a search's.
    pub is_replay: bool,
}

impl Kept {
    pub fn leaves_inputs_out(&self) -> bool {
        self.skipped > 0 || self.from_scope.is_some()
    }

    /// What a verdict must add to its counts.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if self.skipped > 0 {
            caveats.push(format!(
                "{} SKIPPED ({})",
                count(self.skipped, "known failure"),
                self.known.join(", ")
            ));
        } else if !self.known.is_empty() {
            caveats.push(format!(
                "no input was skipped for {}",
                self.known.join(", ")
            ));
        }
        caveats.extend(
            self.from_scope
                .map(|scope| format!("the inputs of scope {scope} were not run")),
        );
        caveats.extend(
            self.budget
                .as_ref()
                .map(|budget| format!("the budget was {budget}")),
        );
        caveats
    }
}

impl Report {
    /// How many inputs were left out as known failures. They are not among the [inputs](Self::inputs).
    pub fn skipped(&self) -> u64 {
        self.0.kept.skipped
    }

    /// How many saved inputs were replayed.
    pub fn replayed(&self) -> u64 {
        if self.0.kept.is_replay {
            self.0.inputs
        } else {
            self.0.kept.replayed
        }
    }

    #[doc(hidden)]
    pub fn summary_mut(&mut self) -> &mut Summary {
        &mut self.0
    }
}
