//! The options of the command line and of the environment, which win over those of a check.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Check;
use crate::Error;

const SCOPE_VARIABLE: &str = "SMALLSCOPE_SCOPE";
const SAMPLES_VARIABLE: &str = "SMALLSCOPE_SAMPLES";
pub(super) const VARIABLES: [&str; 2] = [SCOPE_VARIABLE, SAMPLES_VARIABLE];

/// A new option is a field here, a line in [`apply`](Self::apply), and a flag that sets it.
/// Only those that are set reach a test, and one built with an older library refuses a newer one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Overrides {
    pub scope: Option<usize>,
    pub edges: Option<bool>,
    pub samples: Option<u64>,
    pub seed: Option<u64>,
    pub threads: Option<usize>,
    pub keep_going: Option<bool>,
    pub max_counterexamples: Option<usize>,
    pub shard: Option<(usize, usize)>,
    pub replay: Option<String>,
    pub in_process: Option<bool>,
    pub hang_after: Option<Duration>,
    pub memory_limit: Option<usize>,
    pub allow_leaks: Option<bool>,
    pub regressions: Option<PathBuf>,
    pub save: Option<bool>,
    pub skip_known: Option<bool>,
    pub known: Option<Vec<String>>,
    pub emit_test: Option<bool>,
    pub from_scope: Option<usize>,
    pub budget: Option<Duration>,
    /// For coverage: runs the scope's own inputs, which may be none, and replays and saves nothing.
    pub search_only: Option<bool>,
}

impl Overrides {
    pub fn apply(&self, mut check: Check) -> Check {
        fn set<T: Clone>(check: Check, value: &Option<T>, with: fn(Check, T) -> Check) -> Check {
            value.iter().cloned().fold(check, with)
        }
        // A flag wins over a variable. One that cannot be read stays unapplied, for `run` to report.
        check = check.with_environment().unwrap_or(check);
        check = set(check, &self.scope, Check::scope);
        check = set(check, &self.edges, Check::edges);
        check = set(check, &self.samples, Check::samples);
        check = set(check, &self.seed, Check::seed);
        // A scope that is asked for is the one to run.
        check.options.budget = self
            .budget
            .or(check.options.budget)
            .filter(|_| self.scope.is_none());
        check = set(check, &self.regressions, Check::regressions);
        check = set(check, &self.save, Check::save);
        check = set(check, &self.skip_known, Check::skip_known);
        for predicate in self.known.iter().flatten() {
            if !check.options.known.contains(predicate) {
                check.options.known.push(predicate.clone());
            }
        }
        check = set(check, &self.emit_test, Check::emit_test);
        check = set(check, &self.from_scope, Check::from_scope);
        if self.search_only == Some(true) {
            let options = &mut check.options;
            options.regressions.take_if(|_| !options.skips_saved);
            (options.is_read_only, options.from_scope) = (true, None);
            (options.has_edges, options.samples) = (false, Some(0));
            options.allows_no_inputs = true;
        }
        // A check that asks for one thread may depend on it.
        let threads = self.threads.filter(|_| check.options.threads != 1);
        check = set(check, &threads, Check::threads);
        check = set(check, &self.keep_going, Check::keep_going);
        check = set(check, &self.max_counterexamples, Check::max_counterexamples);
        check = set(check, &self.shard, |check, (k, n)| check.shard(k, n));
        check = set(check, &self.replay, Check::replay_command);
        check = set(check, &self.in_process, Check::in_process);
        check = set(check, &self.hang_after, Check::hang_after);
        check = set(check, &self.allow_leaks, Check::allow_leaks);
        set(check, &self.memory_limit, Check::memory_limit)
    }

    /// The flags that set these, such as `--no-save`.
    pub fn flags(&self) -> Vec<String> {
        let json = self.to_json();
        let fields = json
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.keys());
        let flag = |field: &String| match field.as_str() {
            "replay" => None,
            "save" | "edges" => Some(format!("--no-{field}")),
            field => Some(format!("--{}", field.replace('_', "-"))),
        };
        fields.filter_map(flag).collect()
    }

    pub fn to_json(&self) -> serde_json::Value {
        let mut json = serde_json::to_value(self).expect("every key is a string");
        if let Some(fields) = json.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        json
    }
}

impl Check {
    /// With the variables by which a nightly job goes deeper. Samples that are off stay off.
    pub(super) fn with_environment(&self) -> Result<Self, Error> {
        let mut check = self.clone();
        if !std::mem::replace(&mut check.has_read_environment, true) {
            if let Some(scope) = variable(SCOPE_VARIABLE)? {
                check.options.budget = None;
                check = check.scope(scope);
            }
            if check.options.samples != Some(0) {
                check.options.samples = variable(SAMPLES_VARIABLE)?.or(check.options.samples);
            }
        }
        Ok(check)
    }
}

/// `None` if it is unset or empty.
fn variable<T: std::str::FromStr>(name: &str) -> Result<Option<T>, Error> {
    let value = std::env::var_os(name).unwrap_or_default();
    let text = value.to_string_lossy();
    let unreadable = |_| {
        Error::new(format!(
            "the variable {name} is {text:?}, which is no whole number"
        ))
    };
    let given = Some(text.trim()).filter(|text| !text.is_empty());
    given
        .map(|text| text.parse().map_err(unreadable))
        .transpose()
}
