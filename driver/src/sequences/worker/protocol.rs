//! What the search asks of a worker, and what it answers.

use smallscope_runtime::{Heap, Wire};

use super::super::tree::{Choice, Extensions, Sequence};
use crate::sampling::Ceilings;
use crate::subject::{Incident, Variation};
use crate::supervise::{Outcomes, is_exhaustion, wire_struct};

/// How many of the sequences that were too costly to judge a batch describes.
pub(super) const DESCRIBED: usize = 3;

/// What goes before a [`Batch`].
pub struct Header {
    pub keep_going: bool,
    pub ceilings: Ceilings,
}

pub enum Batch {
    /// Runs each sequence. With the flag, it lists those that pass.
    Run(Vec<Extensions>, bool),
    /// Only counts the sequences whose last call is enabled.
    Count(Vec<Extensions>),
    /// Tells whether two sequences end in the same state. Pairs with the same first are adjacent.
    Compare(Vec<Pair>),
    Walk(Walks),
    /// Runs one sequence. With the flag, it passes over a call that is not enabled, and else ends there.
    Follow(Vec<Heap>, bool),
}

pub struct Pair {
    pub first: Vec<Choice>,
    pub second: Vec<Choice>,
}

pub struct Walks {
    pub first: u64,
    pub end: u64,
    pub length: usize,
}

#[derive(Default)]
pub struct Results {
    /// The sequences whose last call was enabled, whatever came of it.
    pub tried: u64,
    /// Those that count as inputs and passed, with the calls in all of them and in the longest.
    pub passed: u64,
    pub calls: u64,
    pub longest: usize,
    pub failures: Vec<Failed>,
    pub assumed: u64,
    pub skipped: u64,
    /// Those that were too costly to judge, and the first few in words.
    pub unjudged: u64,
    pub first_unjudged: Vec<String>,
    /// Whether a sequence that had passed could not be run again.
    pub has_strayed: bool,
    /// By purpose, how many last calls met it.
    pub purposes: Vec<u64>,
    /// By operation, how often it was found enabled.
    pub operations: Vec<u64>,
    /// Those that may be extended.
    pub reached: Vec<Reached>,
    /// The positions of the pairs that end in the same state.
    pub same: Vec<usize>,
    /// Why the sequence to follow was left.
    pub left: Option<Left>,
    /// A failure that needs a closer look before it is counted. The batch was left there.
    pub unsettled: Option<Failed>,
    pub is_final: bool,
}

#[derive(Clone, Copy)]
pub struct Reached {
    pub sequence: Sequence,
    /// With `states`: of the object's state, and the spec's.
    pub hash: u32,
}

pub struct Left {
    /// The number of the call that was not made, from 1.
    pub call: usize,
    /// The position of the predicate that knows it to fail.
    pub known: Option<usize>,
}

/// A sequence up to the call that failed.
pub struct Failed {
    /// In its batch.
    pub position: u64,
    pub calls: Vec<Heap>,
    /// One for each call that returned.
    pub outputs: Vec<Heap>,
    /// With none, the last output is not allowed.
    pub incident: Option<Incident>,
    /// The run of the sequence that this is.
    pub variation: Variation,
    /// Whether it must be run again without the calls that were passed over. One that `assume!` ruled
    /// out may have changed the object, and the items of any have taken up numbers.
    pub is_doubtful: bool,
}

wire_struct! {
    Header { keep_going, ceilings }
    Pair { first, second }
    Walks { first, end, length }
    Results {
        tried, passed, calls, longest, failures, assumed, skipped, unjudged, first_unjudged,
        has_strayed, purposes, operations, reached, same, left, unsettled, is_final
    }
    Reached { sequence, hash }
    Left { call, known }
    Failed { position, calls, outputs, incident, variation, is_doubtful }
}

impl Wire for Batch {
    fn encode(&self, bytes: &mut Vec<u8>) {
        fn tagged(tag: u8, bytes: &mut Vec<u8>) -> &mut Vec<u8> {
            bytes.push(tag);
            bytes
        }
        match self {
            Self::Run(extensions, _) => extensions.encode(tagged(0, bytes)),
            Self::Count(extensions) => extensions.encode(tagged(1, bytes)),
            Self::Compare(pairs) => pairs.encode(tagged(2, bytes)),
            Self::Walk(walks) => walks.encode(tagged(3, bytes)),
            Self::Follow(calls, _) => calls.encode(tagged(4, bytes)),
        }
        if let Self::Run(_, flag) | Self::Follow(_, flag) = self {
            flag.encode(bytes);
        }
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        Some(match bytes.split_off_first()? {
            0 => Self::Run(Wire::decode(bytes)?, Wire::decode(bytes)?),
            1 => Self::Count(Wire::decode(bytes)?),
            2 => Self::Compare(Wire::decode(bytes)?),
            3 => Self::Walk(Wire::decode(bytes)?),
            4 => Self::Follow(Wire::decode(bytes)?, Wire::decode(bytes)?),
            _ => return None,
        })
    }
}

impl Failed {
    /// The fault, if it is only that the calls used too much time, memory or stack.
    pub fn exhaustion(&self) -> Option<&Incident> {
        (self.incident.as_ref()).filter(|incident| is_exhaustion(&incident.fault))
    }
}

pub(super) fn add_at(counts: &mut Vec<u64>, position: usize, count: u64) {
    if counts.len() <= position {
        counts.resize(position + 1, 0);
    }
    counts[position] += count;
}

impl Outcomes for Results {
    fn append(&mut self, later: Self) {
        self.tried += later.tried;
        self.passed += later.passed;
        self.calls += later.calls;
        self.longest = self.longest.max(later.longest);
        self.failures.extend(later.failures);
        self.assumed += later.assumed;
        self.skipped += later.skipped;
        self.unjudged += later.unjudged;
        self.first_unjudged.extend(later.first_unjudged);
        self.has_strayed |= later.has_strayed;
        for (own, later) in [
            (&mut self.purposes, later.purposes),
            (&mut self.operations, later.operations),
        ] {
            (later.into_iter().enumerate()).for_each(|(at, count)| add_at(own, at, count));
        }
        self.reached.extend(later.reached);
        self.same.extend(later.same);
        (self.left, self.unsettled, self.is_final) = (later.left, later.unsettled, later.is_final);
    }

    fn has_failure(&self) -> bool {
        !self.failures.is_empty() || self.unsettled.is_some()
    }

    fn is_final(&self) -> bool {
        self.is_final
    }
}
