//! Searching for one model both with and without symmetry breaking.
//!
//! Lex-leader constraints shorten a proof that there is no instance, but can make the few instances
//! that they leave far harder to find. So a long search with them pauses now and then for some short
//! ones without. All are measured in conflicts, so the same one wins on every run.

use fastrand::Rng;

use crate::Interrupt;
use crate::encode::Encoding;
use crate::error::Result;
use crate::sample::shuffle;
use crate::sat::{Answer, Cnf, Ladder, Solver};

/// The conflicts before the first pause, and of the shortest attempt in a pause.
const UNIT: usize = 3000;
/// Each pause comes this many times later than the last.
const PAUSE_SPACING: usize = 6;
/// Each is this many times longer, so pauses take an ever smaller share of a long search.
const PAUSE_GROWTH: usize = 4;
/// Loading this many clauses takes as long as a conflict.
const CLAUSES_PER_CONFLICT: usize = 100;

/// The option of each choice in a model, or `None` if there is no model.
type Found = Option<Vec<usize>>;

pub fn find_model(encoding: &Encoding, interrupt: &Interrupt) -> Result<Found> {
    let cnf = Cnf::simplified(encoding.circuit.clone(), encoding.constraints());
    let mut solver = Solver::new(&cnf, interrupt);
    let (mut budget, mut pause, mut plain) = (UNIT, UNIT, None);
    loop {
        if let Some(found) = search(&mut solver, &cnf, budget) {
            return Ok(found);
        }
        interrupt.check()?;
        if !encoding.lex_leader.is_empty() {
            let plain = plain.get_or_insert_with(|| PlainSearch::new(encoding));
            if let Some(found) = plain.go_on(pause, interrupt) {
                return Ok(found);
            }
        }
        budget = budget.saturating_mul(PAUSE_SPACING);
        pause = pause.saturating_mul(PAUSE_GROWTH);
    }
}

/// `None` if it was stopped.
fn search(solver: &mut Solver, cnf: &Cnf, budget: usize) -> Option<Found> {
    let answer = solver.solve_within(&[], budget);
    let chosen = |ladder: &Ladder| ladder.chosen(|rung| solver.is_true(rung));
    match answer {
        Answer::Satisfiable => Some(Some(cnf.ladders.iter().map(chosen).collect())),
        Answer::Unsatisfiable => Some(None),
        Answer::Stopped => None,
    }
}

/// Attempts without lex-leader constraints. How long one takes is largely luck, so each starts
/// with the variables in another order, and their lengths go 1, 2, 1, 4, 1, 2, 1, 8.
struct PlainSearch {
    cnf: Cnf,
    attempts: u64,
}

impl PlainSearch {
    fn new(encoding: &Encoding) -> Self {
        let constraints = encoding.constraints().split_off(encoding.lex_leader.len());
        Self {
            cnf: Cnf::simplified(encoding.circuit.clone(), constraints),
            attempts: 0,
        }
    }

    /// Starts attempts until they have spent `conflicts`.
    fn go_on(&mut self, mut conflicts: usize, interrupt: &Interrupt) -> Option<Found> {
        while conflicts > 0 && !interrupt.is_raised() {
            self.attempts += 1;
            let mut solver = Solver::new(&self.cnf, interrupt);
            if self.attempts > 1 {
                let mut variables: Vec<usize> = (1..=self.cnf.variables).collect();
                shuffle(&mut Rng::with_seed(self.attempts), &mut variables);
                solver.prefer(&variables);
            }
            let budget = UNIT << self.attempts.trailing_zeros();
            if let Some(found) = search(&mut solver, &self.cnf, budget) {
                return Some(found);
            }
            let loading = self.cnf.clauses().len() / CLAUSES_PER_CONFLICT;
            conflicts = conflicts.saturating_sub(budget + loading);
        }
        None
    }
}
