//! What was found for one predicate. These are also the JSON forms.

use serde::Serialize;
use smallscope_report::Record;

use crate::Kind;
use crate::candidate::Bound;

#[derive(Serialize)]
pub struct Finding {
    /// Its name in the proposed spec, which leaves it out if it says nothing.
    pub predicate: String,
    pub role: Role,
    /// The type or the call.
    pub subject: String,
    /// How many different states or calls were recorded.
    pub samples: usize,
    /// How many candidates they all satisfy.
    pub candidates: usize,
    /// The formulas that apply the types' invariants to a call's arguments.
    pub invariants: Vec<String>,
    /// The candidates that no others imply.
    pub conjuncts: Vec<Conjunct>,
    /// None unless the spec has a condition here.
    #[serde(flatten)]
    pub judgement: Option<Judgement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Invariant,
    Pre,
    Post,
}

#[derive(Serialize)]
pub struct Conjunct {
    pub formula: String,
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meaning: Option<String>,
    #[serde(flatten)]
    pub verdict: Option<Verdict>,
    #[serde(skip)]
    pub(crate) bound: Option<Bound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", rename_all = "lowercase")]
pub enum Verdict {
    /// The spec implies it within the scope.
    Correct,
    /// Whatever the spec allows on the judgement's input at this position refutes it.
    Incorrect { input: usize },
    /// The spec allows an output that breaks it, but on the inputs that were tried, also one that keeps it.
    Unspecified,
}

#[derive(Default, Serialize)]
pub struct Judgement {
    pub scope: usize,
    /// Each scalar field with the values that it took.
    pub ranges: Vec<(String, String)>,
    /// For a postcondition, the outputs that were considered, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outputs: Option<String>,
    /// The spec's conjuncts that the candidates do not imply, leaving out the incorrect ones.
    pub missing: Vec<Quoted>,
    /// The spec's conjuncts that a sample makes false.
    pub broken: Vec<Quoted>,
    /// Together they refute every incorrect candidate, also those that others imply.
    pub inputs: Vec<Input>,
}

/// A conjunct of the spec.
#[derive(Serialize)]
pub struct Quoted {
    pub name: String,
    /// `file:line:column`.
    pub at: String,
    /// `file:line` of the recording that breaks it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<String>,
}

#[derive(Serialize)]
pub struct Input {
    /// The first candidate that it refutes.
    pub refutes: String,
    #[serde(flatten)]
    pub record: Record,
}

impl Conjunct {
    pub fn is_incorrect(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Incorrect { .. }))
    }
}

impl Finding {
    /// Whether the spec shows that the tests are weak, or that the code is wrong.
    pub fn has_counterexample(&self) -> bool {
        let is_failed = |own: &Judgement| !own.inputs.is_empty() || !own.broken.is_empty();
        self.judgement.as_ref().is_some_and(is_failed)
    }

    /// Those that go into the proposed spec.
    pub(crate) fn proposed(&self) -> impl Iterator<Item = &Conjunct> {
        self.conjuncts.iter().filter(|own| !own.is_incorrect())
    }
}
