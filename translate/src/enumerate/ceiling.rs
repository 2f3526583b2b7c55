//! Proving at one stroke that the last sizes have no instance.
//!
//! The bounds let every node's collection be full, which the instances of a tree come nowhere
//! near, so most of its sizes would each be translated only to be found empty.

use super::Enumeration;
use crate::Interrupt;
use crate::bounds::Bounds;
use crate::encode::{Encoding, Purpose};
use crate::sat::{Answer, Cnf, Solver};
use crate::symmetry::Plan;

/// The conflicts that one question may take.
const BUDGET: usize = 16_000;
/// Fewer sizes are as quick to try one by one.
const FEWEST_SAVED: usize = 3;

impl Enumeration {
    /// A size, `reached` or more, that no instance exceeds. `None` while asking would cost more
    /// than it can save: a layer with fewer atoms is much cheaper than the whole problem.
    pub fn ceiling(&self, reached: usize, interrupt: &Interrupt) -> Option<usize> {
        let atoms = |plan: &Plan| plan.pools.iter().map(|pool| pool.atoms).sum::<usize>();
        let last = *self.sizes.end();
        let has_every_atom =
            atoms(&self.plan.for_size(&self.problem, reached)) == atoms(&self.plan);
        (has_every_atom && reached + FEWEST_SAVED <= last)
            .then(|| self.proved_ceiling(reached, interrupt).unwrap_or(last))
    }

    fn proved_ceiling(&self, mut reached: usize, interrupt: &Interrupt) -> Option<usize> {
        let bounds = Bounds::new(&self.problem, self.plan.clone()).ok()?;
        let encoding = Encoding::new(&self.problem, &bounds, Purpose::Sizes, interrupt).ok()?;
        let (cnf, at_least) = Cnf::with_outputs(
            &encoding.circuit,
            &encoding.constraints(),
            &encoding.size_at_least,
        );
        let mut solver = Solver::new(&cnf, interrupt);
        while let Some(&is_larger) = at_least.get(reached + 1) {
            match solver.solve_within(&[is_larger], BUDGET) {
                Answer::Satisfiable => reached += 1,
                Answer::Unsatisfiable => break,
                Answer::Stopped => return None,
            }
        }
        Some(reached)
    }
}
