//! Saving the inputs on which a contract fails.

use std::path::PathBuf;

use super::file::{self, Saved};
use super::replay::not_under_ci;
use smallscope_report::Record;
use smallscope_report::restore::MAX_OBJECTS;

/// It keeps one input of each run, as a tool that shrinks a failure meets dozens on its way.
pub(crate) struct Keeper {
    path: PathBuf,
    /// The size of the smallest failure so far, and its input unless the file already had that.
    smallest: Option<(usize, Option<Saved>)>,
}

impl Keeper {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            smallest: None,
        }
    }

    /// Says what became of the input, unless a smaller one was kept.
    pub fn keep(&mut self, record: &Record) -> Option<String> {
        if (self.smallest.as_ref()).is_some_and(|(size, _)| *size < record.size) {
            return None;
        }
        let shown = self.path.display();
        if record.before.objects.len() > MAX_OBJECTS {
            return Some(format!(
                "nothing was saved in {shown}, as a saved input has at most {MAX_OBJECTS} objects"
            ));
        }
        if let Some(refusal) = not_under_ci(&self.path, "the input") {
            return Some(refusal);
        }
        let (input, earlier) = (Saved::of(record), self.smallest.as_ref());
        let earlier = earlier.and_then(|(_, input)| input.as_ref());
        Some(
            match file::add(&self.path, vec![(input.clone(), record)], earlier) {
                Ok(added) => {
                    self.smallest = Some((record.size, Some(input).filter(|_| added > 0)));
                    format!(
                        "saved the input in {shown}; a check named `{}` replays it from there",
                        record.name
                    )
                }
                Err(reason) => format!("could not save the input in {shown}: {reason}"),
            },
        )
    }
}
