//! The one factory of gates, which shares equal gates and folds constants.

mod bits;
mod choice;
mod count;
mod nodes;
mod simplify;
mod unary;

pub use bits::Bits;
pub use choice::Choice;
pub use unary::Unary;

use rustc_hash::FxHashMap;

use crate::literals::{Literal, distinct};
use choice::{Subset, Subsets};
use nodes::Nodes;

/// An input or an AND gate, possibly negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gate(u32);

impl Gate {
    pub const TRUE: Gate = Gate(0);
    pub const FALSE: Gate = Gate(1);

    pub fn constant(value: bool) -> Gate {
        if value { Gate::TRUE } else { Gate::FALSE }
    }

    #[inline(always)]
    pub fn of_node(node: usize) -> Gate {
        Gate((node as u32) << 1)
    }

    #[inline(always)]
    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline(always)]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline(always)]
    pub fn negated_if(self, negate: bool) -> Gate {
        Gate(self.0 ^ u32::from(negate))
    }
}

impl std::ops::Not for Gate {
    type Output = Gate;

    #[inline(always)]
    fn not(self) -> Gate {
        Gate(self.0 ^ 1)
    }
}

impl Literal for Gate {
    #[inline(always)]
    fn code(self) -> u32 {
        self.0
    }
}

/// Node 0 is the constant, and a node comes after its operands.
#[derive(Clone)]
pub struct Circuit {
    nodes: Nodes,
    choices: Vec<Choice>,
    /// For a node that reads one choice alone: the options under which it is true.
    subsets: Subsets,
    subset_gates: FxHashMap<Subset, Gate>,
    /// The buffers of [`Circuit::all`].
    spare: (Vec<Gate>, Vec<(Subset, Gate)>),
}

impl Circuit {
    pub fn new() -> Self {
        Self {
            nodes: Nodes::new(),
            choices: Vec::new(),
            subsets: Subsets::default(),
            subset_gates: FxHashMap::default(),
            spare: Default::default(),
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The number of gates, where a wide one counts as several.
    pub fn size(&self) -> usize {
        self.node_count().max(self.nodes.operand_count() / 4)
    }

    #[inline(always)]
    pub fn operands(&self, node: usize) -> &[Gate] {
        self.nodes.operands(node)
    }

    /// The value of each node, given the option taken in each choice.
    pub fn values(&self, options: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut values = vec![false; self.node_count()];
        for (choice, option) in self.choices.iter().zip(options) {
            (0..=option).for_each(|rung| values[choice.at_least(rung).node()] = true);
        }
        values[0] = true;
        for node in (1..self.node_count()).filter(|&node| !self.operands(node).is_empty()) {
            values[node] = self
                .operands(node)
                .iter()
                .all(|operand| values[operand.node()] != operand.is_negated());
        }
        values
    }

    pub fn and(&mut self, left: Gate, right: Gate) -> Gate {
        if let Some(left) = self.subset(left)
            && let Some(right) = self.subset(right)
            && left.choice == right.choice
        {
            return self.subset_gate(left.intersection(right));
        }
        self.plain_and(left, right)
    }

    fn plain_and(&mut self, left: Gate, right: Gate) -> Gate {
        let (low, high) = if left.0 < right.0 {
            (left, right)
        } else {
            (right, left)
        };
        match low {
            Gate::TRUE => high,
            Gate::FALSE => Gate::FALSE,
            _ if low.0 == high.0 => high,
            _ if low.0 == high.0 ^ 1 => Gate::FALSE,
            _ => self.nodes.conjunction(&[low, high]),
        }
    }

    pub fn all(&mut self, gates: impl IntoIterator<Item = Gate>) -> Gate {
        let (mut others, mut subsets) = std::mem::take(&mut self.spare);
        let conjunction = 'made: {
            for gate in gates {
                match (gate, self.subset(gate)) {
                    (_, Some(subset)) => subsets.push((subset, gate)),
                    (Gate::FALSE, _) => break 'made Gate::FALSE,
                    (Gate::TRUE, _) => {}
                    _ => others.push(gate),
                }
            }
            subsets.sort_unstable_by_key(|(subset, _)| subset.choice);
            let mut rest = subsets.as_slice();
            while let &[(mut subset, gate), ref later @ ..] = rest {
                rest = later;
                while let [(next, _), later @ ..] = rest
                    && next.choice == subset.choice
                {
                    (subset, rest) = (subset.intersection(*next), later);
                }
                let is_alone = rest.len() == later.len();
                others.push(if is_alone {
                    gate
                } else {
                    self.subset_gate(subset)
                });
            }
            self.plain_all(&mut others)
        };
        others.clear();
        subsets.clear();
        self.spare = (others, subsets);
        conjunction
    }

    /// As [`Circuit::all`], and quicker for the short lists that most are.
    pub fn all_of(&mut self, gates: &[Gate]) -> Gate {
        match *gates {
            [] => Gate::TRUE,
            [only] => only,
            [left, right] => self.and(left, right),
            _ => self.all(gates.iter().copied()),
        }
    }

    fn plain_all(&mut self, gates: &mut [Gate]) -> Gate {
        let gates = match distinct(gates) {
            None | Some([Gate::FALSE, ..]) => return Gate::FALSE,
            Some([Gate::TRUE, others @ ..] | others) => others,
        };
        match *gates {
            [] => Gate::TRUE,
            [only] => only,
            _ => self.nodes.conjunction(gates),
        }
    }

    pub fn or(&mut self, left: Gate, right: Gate) -> Gate {
        !self.and(!left, !right)
    }

    pub fn any(&mut self, gates: impl IntoIterator<Item = Gate>) -> Gate {
        !self.all(gates.into_iter().map(|gate| !gate))
    }

    pub fn implies(&mut self, premise: Gate, conclusion: Gate) -> Gate {
        self.or(!premise, conclusion)
    }

    pub fn iff(&mut self, left: Gate, right: Gate) -> Gate {
        let (forward, backward) = (self.implies(left, right), self.implies(right, left));
        self.and(forward, backward)
    }

    pub fn xor(&mut self, left: Gate, right: Gate) -> Gate {
        !self.iff(left, right)
    }

    pub fn if_else(&mut self, test: Gate, then: Gate, otherwise: Gate) -> Gate {
        if then == otherwise {
            return then;
        }
        let (taken, not_taken) = (self.implies(test, then), self.or(test, otherwise));
        self.and(taken, not_taken)
    }
}
