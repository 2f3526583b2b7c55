//! The plain way to list a CNF's models: solve, forbid the model, and solve again.
//!
//! It does not scale. Tests use it as an oracle, and benchmarks as a baseline, so its solver is
//! varisat, which shares no code with ours.

use std::ops::ControlFlow;

use alloy_lite::Instance;
use varisat::ExtendFormula;

use super::Layer;
use crate::sat::{Ladder, Lit};
use crate::symmetry::CanonicityTest;
use crate::{Interrupt, TupleId};

impl Layer {
    /// Visits the same instances as a [`Walker`](super::Walker), in no promised order.
    pub fn for_each_by_blocking(&self, mut visit: impl FnMut(Instance) -> ControlFlow<()>) {
        self.for_each_tuples_by_blocking(|tuples| {
            visit(self.bounds.instance(tuples.iter().copied()))
        });
    }

    /// The same, without the cost of making each [`Instance`].
    pub fn for_each_tuples_by_blocking(
        &self,
        mut visit: impl FnMut(&[TupleId]) -> ControlFlow<()>,
    ) {
        let bounds = &self.bounds;
        let never = Interrupt::default();
        let mut canonicity = bounds
            .ranking
            .as_ref()
            .map(|ranking| (ranking, CanonicityTest::new(ranking, self.tuples().len())));
        let mut solver = varisat::Solver::new();
        (self.cnf.clauses()).for_each(|clause| solver.add_clause(&for_varisat(clause)));
        let ladders = &self.cnf.ladders[..bounds.cells.len()];
        while solver.solve().unwrap_or(false) {
            let mut model = vec![false; self.cnf.variables + 1];
            for lit in solver.model().unwrap_or_default() {
                model[lit.var().to_dimacs() as usize] = lit.is_positive();
            }
            let chosen = |ladder: &Ladder| ladder.chosen(|rung| model[rung.variable()]);
            let tuples: Vec<TupleId> = (bounds.cells.iter().zip(ladders))
                .flat_map(|(cell, ladder)| cell.options[chosen(ladder)].iter().copied())
                .collect();
            let is_canonical = canonicity
                .as_mut()
                .is_none_or(|(ranking, test)| test.accepts(ranking, &tuples, &never) == Ok(true));
            if is_canonical && visit(&tuples).is_break() {
                return;
            }
            let blocking: Vec<Lit> = (ladders.iter())
                .flat_map(|ladder| ladder.exactly(chosen(ladder)))
                .filter(|&lit| lit != Lit::TRUE)
                .map(|lit| !lit)
                .collect();
            solver.add_clause(&for_varisat(&blocking));
        }
    }
}

pub(crate) fn for_varisat(lits: &[Lit]) -> Vec<varisat::Lit> {
    let convert = |lit: &Lit| varisat::Lit::from_dimacs(lit.to_dimacs());
    lits.iter().map(convert).collect()
}
