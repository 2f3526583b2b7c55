//! Integers of which only the [pattern](crate::Patterns) matters.

use std::rc::Rc;

use alloy_lite::{AtomValue, Relation};

use super::matrix::{Key, Matrix};
use super::translator::Translator;
use crate::circuit::Gate;
use crate::error::Result;

impl Translator<'_> {
    /// Gives each tuple of the distinct fields an integer of its own. Symmetry breaking reads the
    /// tuples as the bounds have them, in which no object stands out by its integer.
    pub fn tell_distinct_apart(&mut self) {
        let mut ints = self.bounds.universe.ints();
        for &field in &self.problem.patterns.distinct {
            let alike = Rc::clone(&self.relations[&Relation::Field(field)]);
            let entries = (alike.entries.iter().zip(&mut ints)).map(|(&(key, gate), (_, int))| {
                (key.without_last(1).followed_by(Key::of(&[int]), 1), gate)
            });
            let apart = Matrix::new(alike.arity, entries).functional_if(true);
            self.relations.insert(Relation::Field(field), apart.into());
        }
    }

    /// Whether the ranked columns hold just the integers below some number.
    pub fn ranks_have_no_gap(&mut self) -> Result<Gate> {
        // By rank, the tuples that hold it; and whether each place for a rank is filled.
        let (mut holders, mut places) = (Vec::<Vec<Gate>>::new(), Vec::new());
        for &(field, column) in &self.problem.patterns.ranked {
            let matrix = Rc::clone(&self.relations[&Relation::Field(field)]);
            for &(key, gate) in &matrix.entries {
                let atom = key.without_last(matrix.arity - 1 - column).last();
                if let &AtomValue::Int(rank) = self.universe.value(atom) {
                    holders.resize(holders.len().max(rank as usize + 1), Vec::new());
                    holders[rank as usize].push(gate);
                }
            }
            places.extend(matrix.rows(&mut self.circuit));
        }
        let gates = places.len().saturating_mul(holders.len());
        self.reserve(gates, self.problem.span())?;

        // That n keys have no rank above n - 1 follows from the rest, but only as the pigeonhole
        // principle does, which takes a search exponential time.
        let circuit = &mut self.circuit;
        let filled = circuit.thresholds(&places, holders.len());
        let (mut rules, mut is_lower_used) = (Vec::new(), Gate::TRUE);
        for (rank, holders) in holders.iter().enumerate() {
            let is_used = circuit.any(holders.iter().copied());
            rules.push(circuit.implies(is_used, is_lower_used));
            rules.push(circuit.implies(is_used, filled[rank + 1]));
            is_lower_used = is_used;
        }
        Ok(circuit.all(rules))
    }
}
