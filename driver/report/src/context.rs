//! What a saved result needs beside its counterexamples, to show and to evaluate them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context {
    /// The user's own, the main one first.
    pub files: Vec<SpecFile>,
    /// The members of `Int`, besides the integers of a counterexample's states.
    pub integers: Vec<String>,
    /// Likewise, of `String`.
    pub strings: Vec<String>,
    pub max_seq: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpecFile {
    pub name: String,
    pub text: String,
}
