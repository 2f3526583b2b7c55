//! Running the commands of an Alloy spec, with no Rust code under test.
//!
//! ```
//! use smallscope::Spec;
//!
//! let spec = Spec::parse("graphs.als", "sig V { edge: set V } digraphs: run {} for exactly 3 V")?;
//! assert_eq!(spec.command("digraphs")?.count()?.total(), 104);
//! # Ok::<(), smallscope::Error>(())
//! ```

mod command;
mod count;
mod instance;
mod json;

#[cfg(test)]
mod tests;
mod verdict;

pub use command::Command;
pub use count::Count;

pub use instance::{Atom, Instance};
#[doc(hidden)]
pub use json::JsonWriter;
pub use verdict::Verdict;

use std::path::Path;
use std::sync::Arc;

use alloy_lite::{Diagnostic, Document, LoadError, Model};

use crate::Error;

/// An Alloy spec, read and type-checked.
#[derive(Clone)]
pub struct Spec {
    model: Arc<Model>,
}

impl Spec {
    /// Reads a spec from a file, with the modules that it opens.
    ///
    /// # Errors
    /// If a file cannot be read, or is not valid Alloy.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::resolve(Document::read(path.as_ref()))
    }

    /// Takes a spec's text. Messages call it `name`.
    ///
    /// # Errors
    /// If it is not valid Alloy.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::resolve(Document::parse(name, text))
    }

    fn resolve(document: Result<Document, LoadError>) -> Result<Self, Error> {
        match document.and_then(|document| document.resolve_commands()) {
            Ok(model) => Ok(Self {
                model: Arc::new(model),
            }),
            Err(error) => Err(Error::all(error.diagnostics, error.sources)),
        }
    }

    /// Its warnings, each rendered as [`Error::render`] would.
    pub fn warnings(&self, color: bool) -> impl Iterator<Item = String> {
        let warnings = self.model.warnings.iter();
        warnings.map(move |warning| warning.render(&self.model.sources, color))
    }

    /// Its `run` and `check` commands, in order.
    pub fn commands(&self) -> impl Iterator<Item = Command> {
        (0..self.model.commands.len()).map(|index| Command::new(Arc::clone(&self.model), index))
    }

    /// The command with this label, or at this 0-based index.
    ///
    /// # Errors
    /// If there is none, or if several have the label.
    pub fn command(&self, name: &str) -> Result<Command, Error> {
        let index = name.parse::<usize>().ok();
        let is_named =
            |command: &Command| command.label() == name || Some(command.index()) == index;
        let mut named: Vec<Command> = self.commands().filter(is_named).collect();
        let (message, candidates) = match named.len() {
            1 => return Ok(named.remove(0)),
            0 => ("the spec has no command", self.commands().collect()),
            _ => ("several commands have the label", named),
        };
        let listed = candidates
            .iter()
            .map(|command| format!("{} ({})", command.index(), command.label()));
        let help = match listed.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => "add one, such as `run {} for 3`".to_owned(),
            listed => format!("choose one of {listed}"),
        };
        let error = Diagnostic::error(format!("{message} `{name}`")).help(help);
        Err(Error::at(error, &self.model.sources))
    }
}
