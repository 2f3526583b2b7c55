//! Explaining why a problem has no instance.

use alloy_lite::Span;

use crate::bounds::Bounds;
use crate::circuit::Gate;
use crate::encode::{Encoding, Purpose};
use crate::error::{Error, Result};
use crate::sat::{Answer, Cnf, Lit, Solver};
use crate::symmetry::Plan;
use crate::{Interrupt, Problem};

/// Top-level conjuncts of the facts and goals that cannot all hold in the scope, though they can
/// once any one is left out. `None` if the problem has an instance.
pub fn conflict(problem: &Problem, interrupt: &Interrupt) -> Result<Option<Vec<Span>>> {
    let bounds = Bounds::new(problem, Plan::for_verdict(problem)?)?;
    let encoding = Encoding::new(problem, &bounds, Purpose::Conflict, interrupt)?;
    let (spans, gates): (Vec<Span>, Vec<Gate>) = encoding.conjuncts.iter().copied().unzip();
    let (cnf, lits) = Cnf::with_outputs(&encoding.circuit, &encoding.structure, &gates);
    let mut solver = Solver::new(&cnf, interrupt);
    let mut is_conflict = |suspects: &[Span]| {
        let assumed: Vec<Lit> = spans
            .iter()
            .zip(&lits)
            .filter(|(span, _)| suspects.contains(span))
            .map(|(_, &lit)| lit)
            .collect();
        match solver.solve(&assumed) {
            Answer::Stopped => Err(Error::Interrupted),
            answer => Ok(answer == Answer::Unsatisfiable),
        }
    };

    // A declaration gives several conjuncts, which stand or fall together.
    let mut suspects = spans.clone();
    suspects.sort_unstable();
    suspects.dedup();
    if !is_conflict(&suspects)? {
        return Ok(None);
    }
    for index in (0..suspects.len()).rev() {
        let span = suspects.remove(index);
        if !is_conflict(&suspects)? {
            suspects.insert(index, span);
        }
    }
    Ok(Some(suspects))
}
