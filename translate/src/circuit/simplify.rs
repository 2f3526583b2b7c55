//! Using what the constraints assert to fold the rest of the circuit.

use super::{Circuit, Gate};

const MAX_PASSES: usize = 4;

impl Circuit {
    /// An equivalent circuit and constraints over the same choices. Wherever an asserted gate
    /// was an operand, its value stands instead.
    pub fn simplified(mut self, mut constraints: Vec<Gate>) -> (Circuit, Vec<Gate>) {
        for _ in 0..MAX_PASSES {
            let Some(values) = self.asserted_values(&constraints) else {
                return (self, vec![Gate::FALSE]);
            };
            let uses = self.uses(&constraints);
            let is_foldable = |node: usize| {
                uses[node] > 0
                    && values[node] != Some(true)
                    && self
                        .operands(node)
                        .iter()
                        .any(|operand| values[operand.node()].is_some())
            };
            if !(1..self.node_count()).any(is_foldable) {
                break;
            }
            (self, constraints) = self.rebuilt(&values, &uses);
        }
        (self, constraints)
    }

    /// How often each node is a constraint, or an operand of a node that a constraint reads.
    pub fn uses(&self, constraints: &[Gate]) -> Vec<u32> {
        let mut uses = vec![0; self.node_count()];
        for gate in constraints {
            uses[gate.node()] += 1;
        }
        let (counts, mut node) = (uses.as_mut_slice(), self.node_count());
        while node > 1 {
            node -= 1;
            let mut operands = if counts[node] > 0 {
                self.operands(node)
            } else {
                &[]
            };
            while let [operand, rest @ ..] = operands {
                counts[operand.node()] += 1;
                operands = rest;
            }
        }
        uses
    }

    /// `None` if the constraints contradict each other outright.
    fn asserted_values(&self, constraints: &[Gate]) -> Option<Vec<Option<bool>>> {
        let mut values = vec![None; self.node_count()];
        values[0] = Some(true);
        let mut pending = constraints.to_vec();
        while let Some(gate) = pending.pop() {
            match values[gate.node()].replace(!gate.is_negated()) {
                Some(earlier) if earlier == gate.is_negated() => return None,
                None if !gate.is_negated() => pending.extend(self.operands(gate.node())),
                _ => {}
            }
        }
        Some(values)
    }

    fn rebuilt(&self, values: &[Option<bool>], uses: &[u32]) -> (Circuit, Vec<Gate>) {
        let mut circuit = Circuit::new();
        let mut images = vec![Gate::TRUE; self.node_count()];
        for &old in &self.choices {
            let new = circuit.unfolded_choice(old.options());
            for rung in 1..old.options() {
                images[old.at_least(rung).node()] = new.at_least(rung);
            }
        }
        let (mut constraints, mut operands) = (Vec::new(), Vec::new());
        let (images, mut node) = (images.as_mut_slice(), 0);
        while node + 1 < uses.len() {
            node += 1;
            if uses[node] == 0 {
                continue;
            }
            if let old @ [_, ..] = self.operands(node) {
                operands.clear();
                operands.extend_from_slice(old);
                let mut unmapped = operands.as_mut_slice();
                while let [operand, rest @ ..] = unmapped {
                    *operand = images[operand.node()].negated_if(operand.is_negated());
                    unmapped = rest;
                }
                images[node] = circuit.plain_all(&mut operands);
            }
            if let Some(value) = values[node] {
                constraints.push(images[node].negated_if(!value));
                images[node] = Gate::constant(value);
            }
        }
        constraints.retain(|&gate| gate != Gate::TRUE);
        (circuit, constraints)
    }
}
