//! The parts of a spec that a passing check did not really test.

use serde::{Deserialize, Serialize};

/// A part of the spec that did not test what it seems to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Weakness {
    pub kind: WeaknessKind,
    /// The name of the conjunct.
    pub conjunct: String,
    /// `file:line:column`.
    pub location: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WeaknessKind {
    GuardNeverTrue,
    HoldsForEveryOutput,
    RulesNothingOut,
    /// Only in reports that an earlier version saved.
    SkipsIntegers,
    /// Only in reports that an earlier version saved.
    FindsNothing,
}

impl WeaknessKind {
    /// Whether it is often harmless, and so no warning.
    pub fn is_note(self) -> bool {
        !matches!(self, Self::GuardNeverTrue | Self::HoldsForEveryOutput)
    }
}

impl std::fmt::Display for Weakness {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.location, self.message)
    }
}
