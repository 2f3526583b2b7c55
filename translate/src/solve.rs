//! Finding one instance.

use alloy_lite::{Instance, TupleSet, VarId};

use crate::bounds::Bounds;
use crate::circuit::Gate;
use crate::encode::{Encoding, Purpose, Witness};
use crate::error::{Error, Result};
use crate::portfolio::find_model;
use crate::sat::{Answer, Cnf, Solver};
use crate::symmetry::Plan;
use crate::{Interrupt, Problem};

#[derive(Clone, Debug)]
pub struct Solved {
    pub instance: Instance,
    /// The values that make the outermost existential quantifiers true.
    pub witnesses: Vec<(VarId, TupleSet)>,
}

/// `None` if the problem has no instance.
pub fn solve(problem: &Problem, interrupt: &Interrupt) -> Result<Option<Solved>> {
    let bounds = Bounds::new(problem, Plan::for_verdict(problem)?)?;
    let mut encoding = Encoding::new(problem, &bounds, Purpose::Verdict, interrupt)?;
    let witnesses = std::mem::take(&mut encoding.witnesses);

    let Some(options) = find_model(&encoding, interrupt)? else {
        return Ok(None);
    };
    let values = encoding.circuit.values(options.iter().copied());
    let is_true = |gate: Gate| values[gate.node()] != gate.is_negated();
    let is_in_universe = |atoms: &Vec<alloy_lite::Atom>| {
        atoms
            .iter()
            .all(|atom| atom.index() < bounds.universe.len())
    };
    let value_of = |witness: Witness| {
        let tuples: TupleSet = witness
            .tuples
            .into_iter()
            .filter(|tuple| is_true(tuple.1))
            .map(|tuple| tuple.0)
            .collect();
        tuples
            .iter()
            .all(is_in_universe)
            .then_some((witness.var, tuples))
    };
    let cells = bounds.cells.iter().zip(options);
    let tuples = cells.flat_map(|(cell, option)| &cell.options[option]);
    Ok(Some(Solved {
        instance: bounds.instance(tuples.copied()),
        witnesses: witnesses.into_iter().filter_map(value_of).collect(),
    }))
}

/// Whether the problem has an instance. The budget is in the solver's conflicts, so it ends
/// at the same point on every machine; spending it gives [`Error::Interrupted`].
pub fn is_satisfiable_within(
    problem: &Problem,
    budget: usize,
    interrupt: &Interrupt,
) -> Result<bool> {
    let bounds = Bounds::new(problem, Plan::for_verdict(problem)?)?;
    let encoding = Encoding::new(problem, &bounds, Purpose::Verdict, interrupt)?;
    let constraints = encoding.constraints();
    let cnf = Cnf::simplified(encoding.circuit, constraints);
    match Solver::new(&cnf, interrupt).solve_within(&[], budget) {
        Answer::Stopped => Err(Error::Interrupted),
        answer => Ok(answer == Answer::Satisfiable),
    }
}
