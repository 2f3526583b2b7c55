//! What a report says of a check of call sequences, whose sizes are their lengths.

use serde::{Deserialize, Serialize};

use alloy_lite::words::count;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sequences {
    pub depth: usize,
    /// The enums up to whose renaming sequences were run.
    pub interchangeable: Vec<String>,
    /// Each with the number of sequences whose last call met it.
    pub purposes: Vec<(String, u64)>,
    pub seed: u64,
    /// They are not among the inputs, but for one that failed.
    pub walks: u64,
    pub calls_in_walks: u64,
}

impl Sequences {
    /// What a verdict must add to its counts.
    pub fn caveat(&self) -> Option<String> {
        let names: Vec<&str> = self.purposes.iter().map(|(name, _)| &**name).collect();
        (!names.is_empty()).then(|| format!("only those that can lead to {}", names.join(" or ")))
    }

    pub fn lines(&self) -> Vec<String> {
        let calls = count(self.depth as u64, "call");
        let mut lines = vec![format!("inputs: sequences of up to {calls}")];
        if !self.interchangeable.is_empty() {
            lines[0] += &format!(", up to renaming {}", self.interchangeable.join(", "));
        }
        let purpose = |(name, met): &(String, u64)| {
            format!(
                "purpose {name}: met by the last call of {}",
                count(*met, "input")
            )
        };
        lines.extend(self.purposes.iter().map(purpose));
        lines
    }
}
