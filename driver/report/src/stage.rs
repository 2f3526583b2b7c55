//! What a report says of each stage of a check.

use alloy_lite::words::count;
use serde::{Deserialize, Serialize};

/// How many of the inputs that were set aside a report names.
const NAMED_INPUTS: usize = 3;

/// In the order in which they run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StageName {
    Saved,
    #[default]
    Scope,
    Edges,
    Samples,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stage {
    pub name: StageName,
    pub inputs: u64,
    pub failed: u64,
    /// Those that `assume!` ruled out. They are not among the inputs.
    pub assumed: u64,
    #[serde(flatten)]
    pub set_aside: SetAside,
    /// Of the inputs that were run.
    pub largest_size: usize,
    /// Whether it ran to its end.
    pub complete: bool,
    /// Of the edges: what each part exhausted, in words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<String>,
    /// Of the samples.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
}

/// Inputs beyond the scope that were too costly to run or to judge. They are not among the inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SetAside {
    #[serde(rename = "set_aside")]
    pub count: u64,
    /// The first few, each with the reason.
    #[serde(rename = "set_aside_inputs", skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<String>,
}

impl SetAside {
    pub fn add(&mut self, later: Self) {
        self.count = self.count.saturating_add(later.count);
        self.inputs.extend(later.inputs);
        self.inputs.truncate(NAMED_INPUTS);
    }
}

impl StageName {
    pub fn is_beyond_the_scope(self) -> bool {
        self > Self::Scope
    }
}

impl Stage {
    /// Such as `40 edge cases`.
    pub(crate) fn counted(&self, is_of_sequences: bool) -> String {
        let noun = match self.name {
            StageName::Saved => "saved input",
            StageName::Scope => "input",
            StageName::Edges => "edge case",
            StageName::Samples if is_of_sequences => "random walk",
            StageName::Samples => "random sample",
        };
        count(self.inputs, noun)
    }

    /// For a stage beyond the scope, under the table of sizes.
    pub(crate) fn lines(&self, is_of_sequences: bool) -> Vec<String> {
        let details = match self.seed {
            Some(seed) => format!("with seed {seed}, up to size {}", self.largest_size),
            None => format!("({})", self.parts.join("; ")),
        };
        let line = format!("then {} {details}", self.counted(is_of_sequences));
        let line = (self.inputs > 0).then(|| line.trim_end_matches(" ()").to_owned());
        let set_aside = self.set_aside.inputs.iter();
        let set_aside = set_aside.map(|input| format!("set aside: {input}"));
        line.into_iter().chain(set_aside).collect()
    }
}
