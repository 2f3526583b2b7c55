//! Transitive closure.

use alloy_lite::Atom;

use super::matrix::{Key, Matrix};
use crate::circuit::{Circuit, Gate};
use crate::limits::MAX_TUPLES;

/// `None` if it would pass the limit on tuples or gates.
pub fn closure(circuit: &mut Circuit, relation: &Matrix, max_gates: usize) -> Option<Matrix> {
    let graph = Graph::of(relation);
    let count = graph.atoms.len();
    if count * count > MAX_TUPLES * 2 {
        return None;
    }
    let paths = match graph.topological_order() {
        Some(order) if count * relation.len() / 8 <= max_gates => {
            graph.paths_in_one_pass(circuit, &order, max_gates)?
        }
        None if graph.warshall_cost() <= max_gates => {
            graph.paths_by_warshall(circuit, max_gates)?
        }
        _ => return None,
    };
    let keys = graph
        .atoms
        .iter()
        .flat_map(|&from| graph.atoms.iter().map(move |&to| Key::of(&[from, to])));
    Some(Matrix::new(2, keys.zip(paths)))
}

/// The edges that a relation may have, between its atoms numbered from 0.
struct Graph {
    atoms: Vec<Atom>,
    /// For each target, its sources.
    incoming: Vec<Vec<(usize, Gate)>>,
}

impl Graph {
    fn of(relation: &Matrix) -> Self {
        let mut atoms: Vec<Atom> = relation
            .entries
            .iter()
            .flat_map(|(key, _)| [key.first(2), key.last()])
            .collect();
        atoms.sort_unstable();
        atoms.dedup();
        let number = |atom: Atom| atoms.partition_point(|&other| other < atom);
        let mut incoming = vec![Vec::new(); atoms.len()];
        for &(key, gate) in &relation.entries {
            incoming[number(key.last())].push((number(key.first(2)), gate));
        }
        Self { atoms, incoming }
    }

    fn out_degrees(&self) -> Vec<usize> {
        let mut degrees = vec![0; self.atoms.len()];
        self.incoming
            .iter()
            .flatten()
            .for_each(|&(from, _)| degrees[from] += 1);
        degrees
    }

    /// Sources first; `None` if the edges may form a cycle.
    fn topological_order(&self) -> Option<Vec<usize>> {
        let mut degrees = self.out_degrees();
        let mut ready: Vec<usize> = (0..self.atoms.len())
            .filter(|&atom| degrees[atom] == 0)
            .collect();
        let mut order = Vec::new();
        while let Some(atom) = ready.pop() {
            order.push(atom);
            for &(from, _) in &self.incoming[atom] {
                degrees[from] -= 1;
                ready.extend((degrees[from] == 0).then_some(from));
            }
        }
        order.reverse();
        (order.len() == self.atoms.len()).then_some(order)
    }

    /// A path is a shorter path and a last edge, so what one atom reaches needs no other row.
    fn paths_in_one_pass(
        &self,
        circuit: &mut Circuit,
        order: &[usize],
        max_gates: usize,
    ) -> Option<Vec<Gate>> {
        let count = self.atoms.len();
        let mut paths = vec![Gate::FALSE; count * count];
        for (from, row) in paths.chunks_mut(count.max(1)).enumerate() {
            for &to in order {
                let ways: Vec<Gate> = self.incoming[to]
                    .iter()
                    .map(|&(via, edge)| {
                        if via == from {
                            edge
                        } else {
                            circuit.and(row[via], edge)
                        }
                    })
                    .collect();
                row[to] = circuit.any(ways);
            }
            if circuit.size() > max_gates {
                return None;
            }
        }
        Some(paths)
    }

    /// A lower bound, to refuse a dense relation before any work is done.
    fn warshall_cost(&self) -> usize {
        self.out_degrees()
            .iter()
            .zip(&self.incoming)
            .map(|(outgoing, incoming)| outgoing * incoming.len())
            .sum()
    }

    fn paths_by_warshall(&self, circuit: &mut Circuit, max_gates: usize) -> Option<Vec<Gate>> {
        let count = self.atoms.len();
        let mut paths = vec![Gate::FALSE; count * count];
        for (to, sources) in self.incoming.iter().enumerate() {
            sources
                .iter()
                .for_each(|&(from, edge)| paths[from * count + to] = edge);
        }
        for via in 0..count {
            for from in (0..count).filter(|&from| from != via) {
                let first_leg = paths[from * count + via];
                for to in (0..count).filter(|&to| to != via && first_leg != Gate::FALSE) {
                    let through = circuit.and(first_leg, paths[via * count + to]);
                    paths[from * count + to] = circuit.or(paths[from * count + to], through);
                }
            }
            if circuit.size() > max_gates {
                return None;
            }
        }
        Some(paths)
    }
}
