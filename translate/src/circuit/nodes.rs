//! Storing AND gates so that each list of operands has one node.
//!
//! One table of all gates would miss the processor's cache at every step. So a gate is filed
//! under its newest operand, which is most often a node that was just made.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Gate;

/// How many neighbouring nodes share a table of readers.
const BLOCK: usize = 32;

/// Tests keep fewer bits of a fingerprint, so that collisions are tested.
const FINGERPRINT_MASK: u32 = if cfg!(test) { 0xfffff } else { u32::MAX };

/// Node 0 is the constant, and a node comes after its operands.
#[derive(Clone)]
pub struct Nodes {
    /// Node `n` has the operands `ends[n]..ends[n + 1]`. An input has none.
    ends: Vec<u32>,
    operands: Vec<Gate>,
    /// By node: the first gate whose newest operand it is, or [`Gate::TRUE`]. Most have no other.
    first_readers: Vec<Gate>,
    /// By block: the other such gates, by a fingerprint of their operands or the next free number.
    later_readers: Vec<FxHashMap<u32, Gate>>,
}

impl Nodes {
    pub fn new() -> Self {
        let mut nodes = Self {
            ends: vec![0],
            operands: Vec::new(),
            first_readers: Vec::new(),
            later_readers: Vec::new(),
        };
        nodes.push(&[]);
        nodes
    }

    pub fn len(&self) -> usize {
        self.first_readers.len()
    }

    pub fn operand_count(&self) -> usize {
        self.operands.len()
    }

    pub fn operands(&self, node: usize) -> &[Gate] {
        let ends = self.ends.as_slice();
        &self.operands.as_slice()[ends[node] as usize..ends[node + 1] as usize]
    }

    #[inline]
    fn has_operands(&self, gate: Gate, operands: &[Gate]) -> bool {
        let (mut own, mut given) = (self.operands(gate.node()), operands);
        while let ([first, rest @ ..], [same, others @ ..]) = (own, given)
            && first.0 == same.0
        {
            (own, given) = (rest, others);
        }
        matches!((own, given), ([], []))
    }

    pub fn input(&mut self) -> Gate {
        self.push(&[])
    }

    /// There must be two operands or more, in ascending order.
    #[inline]
    pub fn conjunction(&mut self, operands: &[Gate]) -> Gate {
        let (newest, fresh) = (
            operands[operands.len() - 1].node(),
            Gate::of_node(self.len()),
        );
        let reader = &mut self.first_readers.as_mut_slice()[newest];
        let first = *reader;
        if let Gate::TRUE = first {
            *reader = fresh;
            return self.push(operands);
        }
        if self.has_operands(first, operands) {
            return first;
        }
        let mut key = fingerprint(operands);
        loop {
            let known = match self.later_readers[newest / BLOCK].entry(key) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(free) => {
                    free.insert(fresh);
                    return self.push(operands);
                }
            };
            if self.has_operands(known, operands) {
                return known;
            }
            key = key.wrapping_add(1);
        }
    }

    #[inline]
    fn push(&mut self, operands: &[Gate]) -> Gate {
        let node = self.len();
        if node.is_multiple_of(BLOCK) {
            self.later_readers.push(FxHashMap::default());
        }
        self.operands.extend_from_slice(operands);
        self.ends.push(self.operands.len() as u32);
        self.first_readers.push(Gate::TRUE);
        Gate::of_node(node)
    }
}

#[inline]
fn fingerprint(mut operands: &[Gate]) -> u32 {
    let mut hash = 0_u64;
    while let [gate, rest @ ..] = operands {
        hash = hash
            .wrapping_add(gate.0 as u64)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        operands = rest;
    }
    (hash >> 32) as u32 & FINGERPRINT_MASK
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn gates_are_shared_just_if_their_operands_are_equal() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut nodes, mut known) = (Nodes::new(), BTreeMap::new());
        (0..40).for_each(|_| _ = nodes.input());
        for _ in 0..50_000 {
            // Few nodes, so that lists recur and fingerprints collide; or any, so that blocks differ.
            let range = 1..if random.bool() { 40 } else { nodes.len() };
            let count = random.usize(2..4);
            let mut operands: Vec<Gate> = (0..count)
                .map(|_| Gate::of_node(random.usize(range.clone())).negated_if(random.bool()))
                .collect();
            operands.sort_unstable();
            let fresh = Gate::of_node(nodes.len());
            let gate = nodes.conjunction(&operands);
            assert_eq!(nodes.operands(gate.node()), operands);
            assert_eq!(gate, *known.entry(operands).or_insert(fresh));
        }
    }
}
