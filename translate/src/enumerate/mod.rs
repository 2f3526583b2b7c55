//! Listing each isomorphism class once, size by size.

#[cfg(feature = "blocking")]
pub(crate) mod blocking;
mod ceiling;
mod cubes;
mod diagram;
mod estimate;
mod layer;
mod lookahead;
mod memo;
mod models;
mod residue;
mod search;
mod tighten;
mod walker;

pub use cubes::Cube;
pub use layer::{Layer, Stats};
pub use lookahead::Lookahead;
pub use walker::{Cursor, Solution, Walker};

use std::ops::RangeInclusive;

use crate::bounds::{Bounds, Cell};
use crate::error::Result;
use crate::stack::on_large_stack;
use crate::symmetry::Plan;
use crate::{Interrupt, Problem};

pub struct Enumeration {
    problem: Problem,
    plan: Plan,
    sizes: RangeInclusive<usize>,
}

impl Enumeration {
    pub fn new(problem: Problem) -> Result<Self> {
        let plan = Plan::new(&problem)?;
        let bounds = Bounds::new(&problem, plan.clone())?;
        let sizes_of = |cell: &Cell| -> Vec<usize> {
            let is_measured = |tuple: &&_| {
                problem
                    .measure
                    .contains(&bounds.table.tuple(**tuple).relation)
            };
            cell.options
                .iter()
                .map(|option| option.iter().filter(is_measured).count())
                .collect()
        };
        let (mut least, mut most) = (0, 0);
        for sizes in bounds.cells.iter().map(sizes_of) {
            least += sizes.iter().min().unwrap_or(&0);
            most += sizes.iter().max().unwrap_or(&0);
        }
        for bound in &problem.unmeasured {
            let atoms = problem.scope.sigs[bound.sig.index()].atoms;
            most = most.saturating_sub(atoms.saturating_sub(bound.measured));
        }
        Ok(Self {
            problem,
            plan,
            sizes: least..=most,
        })
    }

    /// No instance has another size, though some of these may have none.
    pub fn sizes(&self) -> RangeInclusive<usize> {
        self.sizes.clone()
    }

    /// Translates the instances of one size.
    pub fn layer(&self, size: usize, interrupt: &Interrupt) -> Result<Layer> {
        on_large_stack(&|| {
            let bounds = Bounds::new(&self.problem, self.plan.for_size(&self.problem, size))?;
            Layer::new(&self.problem, bounds, size, interrupt)
        })
    }
}
