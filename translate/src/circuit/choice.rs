//! The circuit's inputs: choices of one option among several.
//!
//! A choice is a ladder of inputs, where rung `i` says "option `i` or a later one". Any gate
//! that reads a single choice is known by its set of options, so `key = 3 or key = 4 or …`
//! becomes one rung, and comparisons propagate as bounds.

use super::{Circuit, Gate};

/// A choice with more options than this gets no such folding.
const MASK_BITS: usize = u64::BITS as usize;

#[derive(Clone, Copy, Debug)]
pub struct Choice {
    id: u32,
    first_node: u32,
    options: u32,
}

impl Choice {
    pub fn options(self) -> usize {
        self.options as usize
    }

    /// True if `option` or a later one is chosen.
    pub fn at_least(self, option: usize) -> Gate {
        match option {
            _ if option >= self.options() => Gate::FALSE,
            0 => Gate::TRUE,
            _ => Gate::of_node(self.first_node as usize + option - 1),
        }
    }

    fn every_option(self) -> u64 {
        u64::MAX >> (MASK_BITS - self.options())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Subset {
    pub choice: u32,
    options: u64,
}

impl Subset {
    pub fn intersection(self, other: Subset) -> Subset {
        Subset {
            options: self.options & other.options,
            ..self
        }
    }
}

/// A subset for each of the few nodes that have one.
#[derive(Clone, Default)]
pub(super) struct Subsets {
    /// By node, up to the last that has one: its place in `subsets`, counted from 1, or else 0.
    places: Vec<u32>,
    subsets: Vec<Subset>,
}

impl Subsets {
    #[inline(always)]
    fn get(&self, node: usize) -> Option<Subset> {
        let places = self.places.as_slice();
        match node < places.len() && places[node] > 0 {
            true => Some(self.subsets.as_slice()[places[node] as usize - 1]),
            false => None,
        }
    }

    fn set(&mut self, node: usize, subset: Subset) {
        self.places.resize(self.places.len().max(node + 1), 0);
        self.subsets.push(subset);
        self.places[node] = self.subsets.len() as u32;
    }
}

impl Circuit {
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    pub fn choice(&mut self, options: usize) -> Choice {
        let choice = self.unfolded_choice(options);
        if options <= MASK_BITS {
            for rung in 1..options {
                let subset = Subset {
                    choice: choice.id,
                    options: choice.every_option() >> rung << rung,
                };
                self.subsets.set(choice.at_least(rung).node(), subset);
            }
        }
        choice
    }

    pub(super) fn unfolded_choice(&mut self, options: usize) -> Choice {
        let choice = Choice {
            id: self.choices.len() as u32,
            first_node: self.node_count() as u32,
            options: options as u32,
        };
        self.choices.push(choice);
        for _ in 1..options {
            self.nodes.input();
        }
        choice
    }

    /// True if `option` is the one chosen.
    pub fn option(&mut self, choice: Choice, option: usize) -> Gate {
        self.and(choice.at_least(option), !choice.at_least(option + 1))
    }

    /// Whether both gates read one and the same choice, and `premise` implies `conclusion`.
    pub fn is_narrower(&self, premise: Gate, conclusion: Gate) -> bool {
        match (self.subset(premise), self.subset(conclusion)) {
            (Some(premise), Some(conclusion)) => {
                premise.choice == conclusion.choice && premise.options & !conclusion.options == 0
            }
            _ => premise == Gate::FALSE,
        }
    }

    /// Whether the gates, constants aside, all read one and the same choice.
    pub fn read_one_choice(&self, gates: impl IntoIterator<Item = Gate>) -> bool {
        let mut choices = gates
            .into_iter()
            .filter(|gate| gate.node() != 0)
            .map(|gate| self.subsets.get(gate.node()).map(|subset| subset.choice));
        choices
            .next()
            .flatten()
            .is_some_and(|first| choices.all(|choice| choice == Some(first)))
    }

    #[inline]
    pub(super) fn subset(&self, gate: Gate) -> Option<Subset> {
        match self.subsets.get(gate.node()) {
            Some(subset) if gate.is_negated() => Some(self.complement(subset)),
            other => other,
        }
    }

    fn complement(&self, subset: Subset) -> Subset {
        let every_option = self.choices[subset.choice as usize].every_option();
        Subset {
            options: every_option & !subset.options,
            ..subset
        }
    }

    pub(super) fn subset_gate(&mut self, subset: Subset) -> Gate {
        // A set and its complement share a node, which is found by the one without option 0.
        if subset.options & 1 == 1 {
            return !self.subset_gate(self.complement(subset));
        }
        if subset.options == 0 {
            return Gate::FALSE;
        }
        if let Some(&gate) = self.subset_gates.get(&subset) {
            return gate;
        }
        let gate = self.union_of_runs(subset);
        let of_node = if gate.is_negated() {
            self.complement(subset)
        } else {
            subset
        };
        self.subsets.set(gate.node(), of_node);
        self.subset_gates.insert(subset, gate);
        gate
    }

    fn union_of_runs(&mut self, subset: Subset) -> Gate {
        let choice = self.choices[subset.choice as usize];
        let mut outside_runs = Vec::new();
        let mut rest = subset.options;
        while rest != 0 {
            let start = rest.trailing_zeros();
            let end = start + (rest >> start).trailing_ones();
            outside_runs.push(!self.plain_and(
                choice.at_least(start as usize),
                !choice.at_least(end as usize),
            ));
            rest &= u64::MAX.checked_shl(end).unwrap_or(0);
        }
        !self.plain_all(&mut outside_runs)
    }
}
