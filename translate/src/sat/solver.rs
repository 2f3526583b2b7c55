//! varisat, made to stop on request.
//!
//! It has no timeout of its own. But it gives up when it cannot write its proof, so it writes
//! one to a sink that fails once the budget is spent or the interrupt is raised.

use std::cell::Cell;
use std::io;
use std::rc::Rc;

use varisat::{ExtendFormula, ProofFormat};

use super::{Cnf, Lit};
use crate::Interrupt;
use crate::bounds::{Bounds, TupleId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Satisfiable,
    Unsatisfiable,
    /// The solver is of no further use.
    Stopped,
}

/// It is told how many more bytes of proof were written, and says whether the search may go on.
pub type Watcher = Box<dyn FnMut(usize) -> bool>;

pub struct Solver {
    solver: varisat::Solver<'static>,
    bytes_left: Rc<Cell<usize>>,
    model: Vec<bool>,
}

fn to_varisat(lits: &[Lit]) -> Vec<varisat::Lit> {
    lits.iter()
        .filter(|&&lit| lit != Lit::TRUE)
        .map(|lit| varisat::Lit::from_dimacs(lit.to_dimacs()))
        .collect()
}

impl Solver {
    /// Without an interrupt it writes no proof, and no budget applies.
    pub fn new(cnf: &Cnf, interrupt: Option<&Interrupt>) -> Self {
        let may_go_on = |interrupt: Interrupt| Box::new(move |_| !interrupt.is_raised()) as Watcher;
        Self::watched(cnf, interrupt.cloned().map(may_go_on))
    }

    pub fn watched(cnf: &Cnf, watcher: Option<Watcher>) -> Self {
        let mut solver = varisat::Solver::new();
        let bytes_left = Rc::new(Cell::new(usize::MAX));
        if let Some(watcher) = watcher {
            let bytes_left = Rc::clone(&bytes_left);
            solver.write_proof(
                Sink {
                    bytes_left,
                    watcher,
                },
                ProofFormat::Varisat,
            );
        }
        let mut this = Self {
            solver,
            bytes_left,
            model: vec![false; cnf.variables + 1],
        };
        cnf.clauses().for_each(|clause| this.add(clause));
        this
    }

    pub fn add(&mut self, clause: &[Lit]) {
        self.solver.add_clause(&to_varisat(clause));
    }

    /// A variable that no clause has yet.
    pub fn fresh(&mut self) -> Lit {
        self.model.push(false);
        Lit::positive(self.model.len() - 1)
    }

    pub fn solve(&mut self, assumptions: &[Lit]) -> Answer {
        self.solve_within(assumptions, usize::MAX)
    }

    /// The budget is in bytes of proof, so it is the same on every machine.
    pub fn solve_within(&mut self, assumptions: &[Lit], budget: usize) -> Answer {
        if assumptions.contains(&Lit::FALSE) {
            return Answer::Unsatisfiable;
        }
        self.bytes_left.set(budget);
        self.solver.assume(&to_varisat(assumptions));
        match self.solver.solve() {
            Ok(true) => {
                self.model.fill(false);
                self.model[0] = true;
                for lit in self.solver.model().unwrap_or_default() {
                    self.model[lit.var().to_dimacs() as usize] = lit.is_positive();
                }
                Answer::Satisfiable
            }
            Ok(false) => Answer::Unsatisfiable,
            Err(_) => Answer::Stopped,
        }
    }

    /// In the last model found.
    pub fn is_true(&self, lit: Lit) -> bool {
        self.model[lit.variable()] != lit.is_negative()
    }

    /// The last model found, by variable.
    pub fn model(&self) -> &[bool] {
        &self.model
    }

    /// What the last model's instance holds.
    pub fn tuples(&self, cnf: &Cnf, bounds: &Bounds) -> Vec<TupleId> {
        let cells = bounds.cells.iter().zip(&cnf.ladders);
        cells
            .flat_map(|(cell, ladder)| {
                cell.options[ladder.chosen(|rung| self.is_true(rung))]
                    .iter()
                    .copied()
            })
            .collect()
    }
}

struct Sink {
    bytes_left: Rc<Cell<usize>>,
    watcher: Watcher,
}

impl io::Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let left = self
            .bytes_left
            .get()
            .checked_sub(bytes.len())
            .filter(|_| (self.watcher)(bytes.len()));
        self.bytes_left.set(left.ok_or(io::ErrorKind::TimedOut)?);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
