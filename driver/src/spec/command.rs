//! One command of a spec, and the settings that it is run with.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use alloy_lite::{CommandKind, Diagnostic, Model};
use smallscope_translate::{Interrupt, Problem};

use crate::Error;

/// A `run` or `check` command. The instances of a `check` are its counterexamples.
#[derive(Clone)]
pub struct Command {
    pub(super) model: Arc<Model>,
    index: usize,
    pub(super) threads: usize,
    timeout: Option<Duration>,
}

impl Command {
    pub(super) fn new(model: Arc<Model>, index: usize) -> Self {
        Self {
            model,
            index,
            threads: 0,
            timeout: None,
        }
    }

    /// Its place among the spec's commands, from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its own label, or else the name of its predicate or assertion.
    pub fn label(&self) -> &str {
        &self.declared().label
    }

    /// Whether it is a `check` rather than a `run`.
    pub fn is_check(&self) -> bool {
        self.declared().kind == CommandKind::Check
    }

    /// Whether it should have an instance: what its `expect` says, or else false for a `check`.
    pub fn expects_instance(&self) -> Option<bool> {
        self.declared().expect.or(self.is_check().then_some(false))
    }

    /// Lists instances on this many threads. The default, 0, is one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Gives up after this long, with an unknown verdict or an incomplete count.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    pub(super) fn declared(&self) -> &alloy_lite::Command {
        &self.model.commands[self.index]
    }

    pub(super) fn start_clock(&self) -> Interrupt {
        self.timeout.map(Interrupt::after).unwrap_or_default()
    }
}

/// For the command line, which drives the engine itself.
#[doc(hidden)]
impl Command {
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn problem(&self) -> Result<Problem, Error> {
        match &self.declared().refusal {
            Some(why) => Err(self.error(why.clone())),
            None => Ok(Problem::of_command(&self.model, self.declared())),
        }
    }

    pub fn error(&self, why: Diagnostic) -> Error {
        Error::at(why, &self.model.sources)
    }
}

/// Such as `run upTo4`.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_check() { "check" } else { "run" };
        write!(f, "{kind} {}", self.label())
    }
}

impl fmt::Debug for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
