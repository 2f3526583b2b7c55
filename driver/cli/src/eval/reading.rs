//! What a query came to, as text and as JSON.

use std::fmt;

use serde_json::{Value, json};
use smallscope_report::Binding;

pub struct Answer {
    pub reading: Reading,
    /// The reading in the state after the call, if there is one and it differs.
    pub after: Option<Reading>,
}

#[derive(PartialEq, Eq)]
pub enum Reading {
    Relation(Binding),
    True,
    /// With the part of the spec and the atoms that make it so.
    False {
        at: Option<String>,
        bindings: Vec<Binding>,
    },
}

impl Answer {
    pub fn json(&self, expression: &str) -> Value {
        let mut object = self.reading.json();
        object["expression"] = expression.into();
        object["complete"] = true.into();
        if let Some(after) = &self.after {
            object["after"] = after.json();
        }
        object
    }
}

impl Reading {
    fn json(&self) -> Value {
        match self {
            Self::Relation(relation) => json!({ "value": relation.value }),
            Self::True => json!({ "value": true }),
            Self::False { at, bindings } => {
                json!({ "value": false, "at": at, "bindings": bindings })
            }
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.after {
            Some(after) => write!(f, "before: {}\nafter:  {after}", self.reading),
            None => self.reading.fmt(f),
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Relation(relation) => f.write_str(&relation.value_text()),
            Self::True => f.write_str("true"),
            Self::False { at, bindings } => {
                f.write_str("false")?;
                if let Some(at) = at {
                    write!(f, " at {at}")?;
                }
                for (position, binding) in bindings.iter().enumerate() {
                    write!(f, "{} {binding}", if position == 0 { " for" } else { "," })?;
                }
                Ok(())
            }
        }
    }
}
