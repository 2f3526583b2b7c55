//! A failing input with its outcome, in a form that needs neither the spec nor the Rust types.

mod draw;
mod text;
mod trace;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::draw::Changes;
pub use self::trace::{Spelled, Step, Trace};
use crate::{Content, Datum, FieldType, Object, Signature, State};

/// The version of the stored form.
pub const VERSION: u32 = 1;

/// An input on which the function failed. It prints as it does in a report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample(Record);

/// All that is known of a counterexample. This is its JSON form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    /// The check's.
    pub name: String,
    pub spec: Option<String>,
    pub scope: usize,
    pub size: usize,
    /// The function's parameters, and then its result if it has one.
    pub parameters: Vec<FieldType>,
    pub signatures: Vec<Signature>,
    pub before: State,
    /// None if the call did not return, or if the input itself failed a contract.
    pub after: Option<State>,
    pub fault: Option<Fault>,
    /// How many were checked, facts aside.
    pub postconditions: usize,
    pub failures: Vec<Failure>,
    /// What the function printed on this input, shortened and escaped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The source of a `#[test]`, if one was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// Of a sequence of calls, which `before` holds as the argument `calls`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    /// What the probes did that led to the failure, such as "failed: the 2nd `drop` panicked; then".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preamble: Option<String>,
}

/// A failure that is no formula's, such as a panic or a leak.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// One word, such as `panic`.
    pub kind: String,
    pub message: String,
    /// `file:line:column` in the Rust source.
    pub site: Option<String>,
}

/// A conjunct of a postcondition, or a fact, that does not hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub name: String,
    pub is_fact: bool,
    pub conjunct: Quote,
    /// The part of the conjunct that has the wrong value.
    pub falsified: Quote,
    /// That value: true if it stands under a negation.
    pub is_true: bool,
    /// Whether it is read in the state after the call, primes aside.
    pub is_after: bool,
    /// The quantified variables for which it has.
    pub bindings: Vec<Binding>,
    /// The values of its operands, named by their text.
    pub operands: Vec<Binding>,
    /// Other atoms that are to blame, such as those on only one side of an equation.
    #[serde(default)]
    pub atoms: Vec<Datum>,
    /// The fields and parameters that the falsified part reads, also through its calls.
    #[serde(default)]
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub name: String,
    /// Its tuples.
    pub value: Vec<Vec<Datum>>,
}

/// Some text of a spec, with the rest of its lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub file: String,
    /// Of the text's start, counted from 1.
    pub line: usize,
    pub column: usize,
    pub leading: String,
    pub text: String,
    pub trailing: String,
}

impl Counterexample {
    /// The number of objects and items in the input, besides those that every input has.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// The names of the postconditions and facts that do not hold.
    pub fn failed_conditions(&self) -> impl Iterator<Item = &str> {
        self.0.failures.iter().map(|failure| failure.name.as_str())
    }

    /// What went wrong if it was no condition, such as the message of a panic.
    pub fn fault(&self) -> Option<&str> {
        self.0.fault.as_ref().map(|fault| fault.message.as_str())
    }

    /// The source of a `#[test]` that builds this input and fails as the check did. It is there
    /// only after `Check::emit_test`.
    pub fn test(&self) -> Option<&str> {
        self.0.test.as_deref()
    }

    /// One line of JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }

    #[doc(hidden)]
    pub fn into_record(self) -> Record {
        self.0
    }

    #[doc(hidden)]
    pub fn record(&self) -> &Record {
        &self.0
    }
}

#[doc(hidden)]
impl Serialize for Counterexample {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

#[doc(hidden)]
impl<'de> Deserialize<'de> for Counterexample {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Record::deserialize(deserializer).map(Self)
    }
}

#[doc(hidden)]
impl From<Record> for Counterexample {
    fn from(record: Record) -> Self {
        Self(record)
    }
}
