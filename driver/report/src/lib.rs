//! Internal to smallscope: counterexamples and reports as data, with their JSON and text.
//!
//! It knows nothing of how inputs are found or run. Its interface may change in any release.

mod abbreviate;
mod context;
pub mod counterexample;
pub mod describe;
mod fingerprint;
pub mod injection;
mod kept;
#[cfg(feature = "merge")]
mod merge;
pub mod recording;
pub mod regressions;
pub mod restore;
mod sequences;
mod stage;
mod state;
mod tally;
mod text;
mod weakness;

use serde::{Deserialize, Serialize};

pub use self::context::{Context, SpecFile};
pub use self::counterexample::{Binding, Changes, Counterexample, Failure, Fault, Quote, Record};
pub use self::fingerprint::fingerprint;
pub use self::kept::Kept;
pub use self::sequences::{Sequences, States};
pub use self::stage::{SetAside, Stage, StageName};
pub use self::state::{
    Content, Datum, FieldType, Form, Object, Signature, State, StoredRepresentation,
};
pub use self::tally::{CubeTally, Tally};
pub use self::weakness::{Weakness, WeaknessKind};

/// How a note begins that says why a counterexample has no test.
pub const NO_TEST: &str = "no test was written";

/// The version of the stored form.
pub const VERSION: u32 = 1;

/// The outcome of a `Check`. It prints as a report for people to read.
#[derive(Clone, PartialEq, Eq)]
#[must_use = "a report may hold counterexamples: look at `is_pass`"]
pub struct Report(Box<Summary>);

/// The JSON form of a report.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub name: String,
    pub scope: usize,
    pub inputs: u64,
    pub passed: u64,
    pub failed: u64,
    /// False after a timeout or an interrupt, but not for stopping at a counterexample.
    pub complete: bool,
    pub version: u32,
    pub keep_going: bool,
    pub max_counterexamples: usize,
    /// The names of the postconditions' conjuncts.
    pub postconditions: Vec<String>,
    /// Each scalar field with the values that it took.
    pub ranges: Vec<(String, String)>,
    pub notes: Vec<String>,
    /// Those that are shown only beside a counterexample.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes_on_failure: Vec<String>,
    /// Of a run that is no plain check: its own account, in place of the sizes and values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub injection: Option<injection::Injection>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sequences: Option<Sequences>,
    /// Of a pass. A shard lists the guards that none of its own inputs made true.
    #[serde(default)]
    pub weaknesses: Vec<Weakness>,
    pub has_rust_precondition: bool,
    pub replay: Option<String>,
    #[serde(flatten)]
    pub kept: Kept,
    /// Of the scope: those that were begun.
    pub sizes: Vec<Size>,
    /// With no scope set, the first size that had too many inputs to run, if even the least scope has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_size_left_out: Option<usize>,
    /// Those that were begun.
    #[serde(default)]
    pub stages: Vec<Stage>,
    pub causes: Vec<Cause>,
    pub counterexamples: Vec<Counterexample>,
    /// None if no input failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<Context>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardTally>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub size: usize,
    pub inputs: u64,
    pub failed: u64,
    /// Whether all of its inputs were run.
    pub complete: bool,
}

/// The failures of one conjunct, or the panics at one site.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub name: String,
    pub failed: u64,
    /// The smallest. A cube leaves it out if an earlier cube has one.
    pub example: Option<Counterexample>,
}

/// What merging needs of one shard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShardTally {
    pub format: u32,
    /// Always `check`.
    pub kind: String,
    /// The check's name.
    pub job: String,
    pub index: usize,
    pub count: usize,
    /// Of the spec, the code, the settings and this program's version.
    pub fingerprint: String,
    pub cubes: Vec<CubeTally>,
}

impl Summary {
    fn own_notes(&self) -> impl Iterator<Item = &String> {
        let on_failure = self.notes_on_failure.iter().filter(|_| self.failed > 0);
        on_failure.chain(&self.notes)
    }

    fn inputs_of(&self, name: StageName) -> u64 {
        let own = self.stages.iter().filter(|stage| stage.name == name);
        own.map(|stage| stage.inputs).sum()
    }

    /// The stage that found the counterexamples, if it lies beyond the scope.
    pub fn failed_stage_beyond_the_scope(&self) -> Option<&Stage> {
        let mut stages = self.stages.iter();
        stages.find(|stage| stage.failed > 0 && stage.name.is_beyond_the_scope())
    }
}

impl Report {
    /// Whether every input was run, and none failed. A run that [skipped](Self::skipped) any is no pass.
    pub fn is_pass(&self) -> bool {
        self.0.complete && self.0.failed == 0 && self.skipped() == 0
    }

    /// False if a timeout cut the run short. Stopping at a counterexample does not.
    pub fn is_complete(&self) -> bool {
        self.0.complete
    }

    /// How many inputs of the scope were run, together with any beyond it that failed.
    pub fn inputs(&self) -> u64 {
        self.0.inputs
    }

    /// How many of them passed.
    pub fn passed(&self) -> u64 {
        self.0.passed
    }

    /// How many of them failed.
    pub fn failed(&self) -> u64 {
        self.0.failed
    }

    /// How many inputs were run as edge cases, beyond the scope.
    pub fn edge_cases(&self) -> u64 {
        self.0.inputs_of(StageName::Edges)
    }

    /// How many random samples or walks were run, beyond the scope.
    pub fn samples(&self) -> u64 {
        self.0.inputs_of(StageName::Samples)
    }

    /// Each size that was begun, with how many inputs of it were run.
    pub fn inputs_by_size(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0.sizes.iter().map(|size| (size.size, size.inputs))
    }

    /// The smallest first.
    pub fn counterexamples(&self) -> &[Counterexample] {
        &self.0.counterexamples
    }

    /// Reasons why the inputs may be fewer than was meant.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.0.own_notes().map(String::as_str)
    }

    /// For a pass, the postconditions that said less than they seem to: a guard was never true, or
    /// no output could break them.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let weaknesses = self.0.weaknesses.iter().filter(|_| self.0.shard.is_none());
        weaknesses
            .filter(|weakness| !weakness.kind.is_note())
            .map(Weakness::to_string)
    }

    /// One line of JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&self.0).expect("every key is a string")
    }

    #[doc(hidden)]
    pub fn from_json(json: &serde_json::Value) -> Result<Self, String> {
        if json["version"] != VERSION {
            return Err(format!(
                "this result has version {}, but only version {VERSION} can be read",
                json["version"]
            ));
        }
        let summary = Summary::deserialize(json)
            .map_err(|error| format!("this is not the result of a check: {error}"))?;
        Ok(Self(Box::new(summary)))
    }

    /// An incomplete one, for a check that gave none.
    #[doc(hidden)]
    pub fn missing(name: &str, scope: usize, reason: &str) -> Self {
        let summary = Summary {
            name: name.to_owned(),
            scope,
            notes: vec![reason.to_owned()],
            ..Summary::default()
        };
        Tally::new(summary).finish(false)
    }

    /// Of a run that is no plain check. It fills in `version` and `passed`.
    #[doc(hidden)]
    pub fn from_summary(summary: Summary) -> Self {
        let complete = summary.complete;
        Tally::new(summary).finish(complete)
    }

    #[doc(hidden)]
    pub fn summary(&self) -> &Summary {
        &self.0
    }
}
