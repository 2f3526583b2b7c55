//! Sequences as numbers: each is an earlier one, its parent, with one call more.

use std::ops::Range;

use crate::supervise::wire_struct;

/// A call after some others: its position among the listed calls, and which of its placements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Choice(u32);

/// The parent's node in the high half, and the last [`Choice`] in the low. So the order of the
/// numbers is that of the search, and a number serves as an input's position in its batch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sequence {
    pub code: u64,
}

/// Those that are to be extended, by node. Node 0 stands for the parent of the empty sequence.
pub(super) struct Tree {
    nodes: Vec<Sequence>,
    /// How many calls are listed.
    calls: u64,
}

/// The extensions of one sequence by some of the listed calls.
pub(super) struct Extensions {
    pub node: u64,
    /// `None` if the one extension is the empty sequence.
    pub prefix: Option<Vec<Choice>>,
    pub first_call: usize,
    pub end_call: usize,
}

wire_struct! {
    Sequence { code }
    Extensions { node, prefix, first_call, end_call }
}

impl smallscope_runtime::Wire for Choice {
    fn encode(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(&self.0.to_le_bytes());
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        Some(Self(u32::from_le_bytes(
            bytes.split_off(..4)?.try_into().ok()?,
        )))
    }
}

impl Choice {
    pub fn new(call: usize, placement: usize) -> Option<Self> {
        let (call, placement) = (u16::try_from(call).ok()?, u16::try_from(placement).ok()?);
        Some(Self(u32::from(call) << 16 | u32::from(placement)))
    }

    pub fn call(self) -> usize {
        (self.0 >> 16) as usize
    }

    pub fn placement(self) -> usize {
        usize::from(self.0 as u16)
    }
}

impl Sequence {
    pub const EMPTY: Self = Self { code: 0 };

    pub fn new(parent: u64, last: Choice) -> Self {
        let code = parent << 32 | u64::from(last.0);
        Self { code }
    }
}

/// A *slot* is a node with one listed call, counted through all the nodes. Node 0 has one slot.
impl Tree {
    pub const FIRST_SLOTS: Range<u64> = 0..1;

    pub fn new(calls: usize) -> Self {
        Self {
            nodes: vec![Sequence::EMPTY],
            calls: calls as u64,
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn extend(&mut self, sequences: impl Iterator<Item = Sequence>) {
        self.nodes.extend(sequences);
    }

    pub fn truncate(&mut self, nodes: usize) {
        self.nodes.truncate(nodes);
    }

    /// Those of the nodes from `first` on.
    pub fn slots_from(&self, first: usize) -> Range<u64> {
        first as u64 * self.calls..self.len() as u64 * self.calls
    }

    pub fn choices(&self, mut sequence: Sequence) -> Vec<Choice> {
        let mut choices = Vec::new();
        while sequence != Sequence::EMPTY {
            choices.push(Choice(sequence.code as u32));
            sequence = self.nodes[(sequence.code >> 32) as usize];
        }
        choices.reverse();
        choices
    }

    pub fn extensions(&self, slots: &Range<u64>) -> Vec<Extensions> {
        let calls = self.calls.max(1);
        let of_node = |node: u64| Extensions {
            node,
            prefix: (node > 0).then(|| self.choices(self.nodes[node as usize])),
            first_call: slots.start.saturating_sub(node * calls) as usize,
            end_call: (slots.end - node * calls).min(calls) as usize,
        };
        Vec::from_iter((slots.start / calls..slots.end.div_ceil(calls)).map(of_node))
    }
}
