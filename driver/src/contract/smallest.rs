//! Saving the smallest input on which a contract has failed.

use std::path::PathBuf;

use smallscope_report::Record;
use smallscope_report::regressions::Saved;

use smallscope_report::restore::MAX_OBJECTS;

use crate::store;

/// It keeps one input of each run, as a tool that shrinks a failure meets dozens on its way.
pub(super) struct SmallestFailure {
    path: PathBuf,
    /// The size of the smallest failure so far, and its input unless the file already had that.
    smallest: Option<(usize, Option<Saved>)>,
}

impl SmallestFailure {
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
        if record.before.objects.len() > MAX_OBJECTS {
            let shown = self.path.display();
            return Some(format!(
                "nothing was saved in {shown}, as a contract saves an input of at most {MAX_OBJECTS} objects"
            ));
        }
        let earlier = self.smallest.as_ref().and_then(|(_, input)| input.as_ref());
        let receipt = store::save(&self.path, &[record], earlier);
        if let Some(added) = receipt.added {
            self.smallest = Some((record.size, (added > 0).then(|| Saved::of(record))));
        }
        Some(receipt.note)
    }
}
