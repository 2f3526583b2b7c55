//! What a report says of a check of call sequences, whose sizes are their lengths.

use serde::{Deserialize, Serialize};

use alloy_lite::words::count;

use crate::{CubeTally, StageName};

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
    /// Of a search with `states`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub states: Option<States>,
    /// Of a shard that passed: the operations that it never found enabled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub never_called: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct States {
    /// Those that the finished lengths reach.
    pub count: u64,
    /// Whether no longer sequence reaches another.
    #[serde(rename = "closed")]
    pub is_closed: bool,
    /// Whether the search stopped, as there was no room for more.
    #[serde(rename = "full")]
    pub is_full: bool,
}

impl Sequences {
    /// What a verdict must add to its counts.
    pub fn caveats(&self, is_pass: bool) -> Vec<String> {
        let names: Vec<&str> = self.purposes.iter().map(|(name, _)| &**name).collect();
        let purposes = (!names.is_empty())
            .then(|| format!("only those that can lead to {}", names.join(" or ")));
        let states = self.states.and_then(|own| {
            let (states, depth) = (count(own.count, "state"), self.depth);
            match (own.is_full, own.is_closed) {
                (true, _) => Some(format!("there is no room for more than {states}")),
                _ if !is_pass => None,
                (_, true) => Some(format!(
                    "the search closed at {states}, so the pass holds at every depth"
                )),
                (_, false) => Some(format!(
                    "the search had not closed at {states}, so the pass holds up to depth {depth}"
                )),
            }
        });
        purposes.into_iter().chain(states).collect()
    }

    /// With nothing counted.
    #[cfg(feature = "merge")]
    pub(crate) fn uncounted(&self) -> Self {
        Self {
            purposes: Vec::from_iter(self.purposes.iter().map(|(name, _)| (name.clone(), 0))),
            walks: 0,
            calls_in_walks: 0,
            ..self.clone()
        }
    }

    pub(crate) fn add(&mut self, cube: &CubeTally) {
        for ((_, met), more) in self.purposes.iter_mut().zip(&cube.purposes) {
            *met = met.saturating_add(*more);
        }
        if cube.stage == StageName::Samples {
            self.walks = self.walks.saturating_add(cube.inputs);
            self.calls_in_walks = self.calls_in_walks.saturating_add(cube.calls_in_walks);
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let calls = count(self.depth as u64, "call");
        let mut lines = vec![format!("inputs: sequences of up to {calls}")];
        if !self.interchangeable.is_empty() {
            lines[0] += &format!(", up to renaming {}", self.interchangeable.join(", "));
        }
        if self.states.is_some() {
            lines[0] += ", extending only the first to reach each state";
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
