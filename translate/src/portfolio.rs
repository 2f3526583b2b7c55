//! Searching for one model both with and without symmetry breaking.
//!
//! Lex-leader constraints shorten a proof that there is no instance, but can make the few instances
//! that they leave far harder to find. So a long search with them pauses now and then for some short
//! ones without. All are measured in bytes of proof, so the same one wins on every run.

use std::cell::OnceCell;
use std::rc::Rc;

use fastrand::Rng;

use crate::Interrupt;
use crate::encode::Encoding;
use crate::error::{Error, Result};
use crate::sample::shuffle;
use crate::sat::{Answer, Cnf, Ladder, Solver};

/// The bytes of proof before the first pause, and of the shortest attempt in a pause.
const UNIT: usize = 1 << 20;
/// Each pause comes this many times later than the last.
const PAUSE_SPACING: usize = 6;
/// Each is this many times longer, so pauses take an ever smaller share of a long search.
const PAUSE_GROWTH: usize = 4;
/// Loading a clause takes as long as writing this many bytes of proof.
const CLAUSE_BYTES: usize = 4;

/// The option of each choice in a model, or `None` if there is no model.
type Found = Option<Vec<usize>>;

pub fn find_model(encoding: &Rc<Encoding>, interrupt: &Interrupt) -> Result<Found> {
    let found_in_pause: Rc<OnceCell<Found>> = Rc::default();
    let watcher = {
        let (encoding, interrupt) = (Rc::clone(encoding), interrupt.clone());
        let found = Rc::clone(&found_in_pause);
        let (mut written, mut next_pause, mut length) = (0_usize, UNIT, UNIT);
        let mut plain = None;
        move |bytes| {
            written = written.saturating_add(bytes);
            if written > next_pause && !encoding.lex_leader.is_empty() && found.get().is_none() {
                let plain = plain.get_or_insert_with(|| PlainSearch::new(&encoding));
                if let Some(answer) = plain.go_on(length, &interrupt) {
                    _ = found.set(answer);
                }
                next_pause = next_pause.saturating_mul(PAUSE_SPACING);
                length = length.saturating_mul(PAUSE_GROWTH);
            }
            found.get().is_none() && !interrupt.is_raised()
        }
    };
    let cnf = Cnf::simplified(encoding.circuit.clone(), encoding.constraints());
    let solver = Solver::watched(&cnf, Some(Box::new(watcher)));
    let found = search(solver, &cnf, usize::MAX).or_else(|| found_in_pause.get().cloned());
    found.ok_or(Error::Interrupted)
}

/// `None` if it was stopped.
fn search(mut solver: Solver, cnf: &Cnf, budget: usize) -> Option<Found> {
    let answer = solver.solve_within(&[], budget);
    let chosen = |ladder: &Ladder| ladder.chosen(|rung| solver.is_true(rung));
    match answer {
        Answer::Satisfiable => Some(Some(cnf.ladders.iter().map(chosen).collect())),
        Answer::Unsatisfiable => Some(None),
        Answer::Stopped => None,
    }
}

/// Attempts without lex-leader constraints. How long one takes is largely luck, so each has the
/// clauses in another order, and their lengths go 1, 2, 1, 4, 1, 2, 1, 8.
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

    /// Starts attempts until they have spent `bytes`.
    fn go_on(&mut self, mut bytes: usize, interrupt: &Interrupt) -> Option<Found> {
        while bytes > 0 && !interrupt.is_raised() {
            self.attempts += 1;
            let mut clauses: Vec<_> = self.cnf.clauses().collect();
            if self.attempts > 1 {
                shuffle(&mut Rng::with_seed(self.attempts), &mut clauses);
            }
            let mut solver = Solver::new(&Cnf::with_variables(self.cnf.variables), Some(interrupt));
            clauses.iter().for_each(|clause| solver.add(clause));
            let budget = UNIT << self.attempts.trailing_zeros();
            if let Some(found) = search(solver, &self.cnf, budget) {
                return Some(found);
            }
            bytes = bytes.saturating_sub(budget + clauses.len() * CLAUSE_BYTES);
        }
        None
    }
}
