//! The values that propagation added to each source, and which other sources they were derived from.

use std::collections::{BTreeMap, BTreeSet};

use super::numbers::{Numbers, Source};

pub(super) type Ranges = BTreeMap<Source, Numbers>;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Additions {
    pub initial: Ranges,
    /// By the source that takes them, and those that they came through.
    added: BTreeMap<(Source, BTreeSet<Source>), Numbers>,
}

impl Additions {
    pub fn new(initial: Ranges) -> Self {
        Self {
            initial,
            added: BTreeMap::new(),
        }
    }

    pub fn ranges(&self) -> Ranges {
        let mut ranges = self.initial.clone();
        for ((source, _), numbers) in &self.added {
            let own = ranges.entry(*source).or_default();
            *own = own.union(numbers);
        }
        ranges
    }

    /// The sources that some added values were derived from.
    pub fn origins(&self) -> BTreeSet<Source> {
        let origins = self.added.keys().flat_map(|(_, through)| through);
        origins.copied().collect()
    }

    /// As if nothing had come through `origin`.
    pub fn without(&self, origin: Source) -> Self {
        let mut rest = self.clone();
        (rest.added).retain(|(_, through), _| !through.contains(&origin));
        rest
    }

    /// `reads`, and the sources that their values came through.
    pub fn behind(&self, reads: &BTreeSet<Source>) -> BTreeSet<Source> {
        let read = self.added.keys().filter(|(own, _)| reads.contains(own));
        let behind = read.flat_map(|(_, through)| through);
        behind.chain(reads).copied().collect()
    }

    pub fn add(&mut self, source: Source, through: BTreeSet<Source>, numbers: &Numbers) {
        let own = self.added.entry((source, through)).or_default();
        *own = own.union(numbers);
    }
}
