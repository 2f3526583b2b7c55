//! Listing and counting the instances of a command.

use std::ops::ControlFlow;

use alloy_lite::Diagnostic;
use smallscope_translate::listing::{Listing, Sink, Tally};
use smallscope_translate::{Layer, Problem, Solution, Solved};

use super::{Command, Instance};
use crate::Error;

/// Some hundred batches may wait for a slow reader, and each wakes the reader once.
const BATCH_INSTANCES: usize = 12;

/// The number of isomorphism classes that were listed, by size.
///
/// An instance's size is the number of its atoms in top-level signatures whose scope is not exact.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Count(Tally);

impl Count {
    /// All that were listed. It is only a lower bound unless the count is complete.
    pub fn total(&self) -> u64 {
        self.0.total()
    }

    /// Each size that was finished, in ascending order, with its count.
    pub fn by_size(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0.by_size()
    }

    /// False if the listing ran out of time, or was told to stop.
    pub fn is_complete(&self) -> bool {
        self.0.is_complete
    }
}

struct Instances;

impl Sink for Instances {
    type Batch = Vec<alloy_lite::Instance>;

    fn adder(&self, _: &Layer, _: usize) -> impl FnMut(&Solution, &mut Self::Batch) -> bool {
        |solution, batch| {
            batch.push(solution.instance());
            batch.len() == BATCH_INSTANCES
        }
    }
}

impl Command {
    /// Counts the instances, up to isomorphism.
    ///
    /// # Errors
    /// If the command has an impossible scope, is past a limit, or needs a feature that cannot be translated.
    pub fn count(&self) -> Result<Count, Error> {
        self.list(|listing, problem| listing.count(problem))
    }

    /// Visits one instance of each isomorphism class, smallest first, until `visit` breaks. The
    /// order is the same for any number of threads, and memory does not grow with the count.
    ///
    /// # Errors
    /// As for [`count`](Self::count).
    pub fn for_each(
        &self,
        mut visit: impl FnMut(Instance) -> ControlFlow<()>,
    ) -> Result<Count, Error> {
        let mut visited = 0;
        let receive = |batch: Vec<alloy_lite::Instance>| {
            batch.into_iter().try_for_each(|instance| {
                visited += 1;
                let witnesses = Vec::new();
                visit(Instance {
                    command: self.clone(),
                    solved: Solved {
                        instance,
                        witnesses,
                    },
                    is_verified: false,
                })
            })
        };
        let mut count =
            self.list(|listing, problem| listing.stream(problem, &Instances, receive))?;
        count.0.partial -= count.total() - visited;
        Ok(count)
    }

    fn list(
        &self,
        list: impl FnOnce(&Listing, Problem) -> Result<Tally, Diagnostic>,
    ) -> Result<Count, Error> {
        let listing = Listing {
            threads: match self.threads {
                0 => std::thread::available_parallelism().map_or(1, usize::from),
                threads => threads,
            },
            shard: None,
            on_progress: None,
            interrupt: &self.start_clock(),
        };
        let tally = list(&listing, self.problem()?);
        tally.map(Count).map_err(|why| self.error(why))
    }
}
