//! The instances of one size, translated and ready to walk.

use std::sync::Arc;

use alloy_lite::Universe;

use super::tighten::tightened;
use super::walker::Walker;
use crate::bounds::{Bounds, Cell, Tuple, TupleId};
use crate::error::Result;
use crate::sat::{Cnf, Engine};
use crate::{Interrupt, Problem};

pub struct Layer {
    pub(super) bounds: Bounds,
    pub(super) cnf: Cnf,
    /// The state before any decision; `None` if there is plainly no instance.
    pub(super) start: Option<Engine>,
    /// The cells that have more than one option.
    pub(super) open_cells: Vec<usize>,
    /// Those of the other cells, which every instance holds.
    pub(super) fixed_tuples: Vec<TupleId>,
    /// No constraint reads the open cells after the first this many.
    pub(super) constrained_cells: usize,
}

/// The size of a CNF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stats {
    pub variables: usize,
    pub clauses: usize,
}

impl Layer {
    pub(super) fn new(
        problem: &Problem,
        mut bounds: Bounds,
        size: usize,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let (cnf, start) = tightened(problem, &mut bounds, size, interrupt)?;
        let cells = &cnf.ladders[..bounds.cells.len()];
        let cell_variables = cells
            .last()
            .map_or(0, |last| last.first_variable + last.options - 1);
        let variables = cnf
            .clauses()
            .skip(cnf.ladder_clauses)
            .flatten()
            .map(|lit| lit.variable());
        let last_read = variables
            .filter(|&variable| variable < cell_variables)
            .max()
            .unwrap_or(0);
        let open_cells: Vec<usize> = (0..cells.len())
            .filter(|&cell| cells[cell].options > 1)
            .collect();
        let constrained_cells =
            open_cells.partition_point(|&cell| cells[cell].first_variable <= last_read);
        let fixed = bounds.cells.iter().filter(|cell| cell.options.len() == 1);
        Ok(Self {
            fixed_tuples: fixed.flat_map(|cell| cell.options[0].clone()).collect(),
            bounds,
            cnf,
            start,
            open_cells,
            constrained_cells,
        })
    }

    /// The objects come first.
    pub fn universe(&self) -> &Arc<Universe> {
        &self.bounds.universe
    }

    /// Every tuple that an instance may hold, by [`TupleId`](crate::TupleId).
    pub fn tuples(&self) -> &[Tuple] {
        &self.bounds.table.tuples
    }

    /// The choices in which instances differ, in the order in which they are made.
    #[inline]
    pub fn open_cells(&self) -> impl Iterator<Item = &Cell> {
        self.open_cells.iter().map(|&cell| &self.bounds.cells[cell])
    }

    /// The tuples of the instance that takes these options in the open cells.
    #[inline]
    pub(super) fn tuples_of<'a>(&'a self, options: &'a [u32]) -> impl Iterator<Item = TupleId> {
        let cells = self.open_cells().zip(options);
        let chosen = cells.flat_map(|(cell, &option)| &cell.options[option as usize]);
        self.fixed_tuples.iter().chain(chosen).copied()
    }

    /// Each thread needs its own.
    pub fn walker(&self) -> Walker<'_> {
        Walker::new(self)
    }

    pub fn stats(&self) -> Stats {
        Stats {
            variables: self.cnf.variables,
            clauses: self.cnf.clauses().len(),
        }
    }
}
