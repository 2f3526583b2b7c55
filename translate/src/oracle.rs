//! Many questions about one problem, which is translated once.

use std::sync::Arc;

use alloy_lite::Universe;

use crate::bounds::{Bounds, Tuple};
use crate::encode::{Encoding, Purpose};
use crate::error::{Error, Result};
use crate::sat::{Answer, Cnf, Lit, Solver};
use crate::symmetry::Plan;
use crate::{Interrupt, Problem};

/// Finds instances of a problem's facts in which any mix of its goals is true and false.
pub struct Oracle {
    solver: Solver,
    bounds: Bounds,
    goals: Vec<Lit>,
    size_at_least: Vec<Lit>,
    tuples: Vec<Lit>,
    is_leader: Lit,
    interrupt: Interrupt,
    budget: usize,
}

/// Something that is true or false of each instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim(Lit);

/// An instance that an [`Oracle`] found.
pub struct Example(Vec<bool>);

impl Oracle {
    pub fn new(problem: &Problem, interrupt: &Interrupt) -> Result<Self> {
        let bounds = Bounds::new(problem, Plan::for_verdict(problem)?)?;
        let mut encoding = Encoding::new(problem, &bounds, Purpose::Questions, interrupt)?;
        let is_leader = encoding.circuit.all(encoding.lex_leader);
        let outputs: Vec<_> = (encoding.conjuncts.iter().map(|&(_, gate)| gate))
            .chain(encoding.size_at_least.iter().copied())
            .chain([is_leader])
            .chain(encoding.variables.tuples)
            .collect();
        let (cnf, lits) = Cnf::with_outputs(&encoding.circuit, &encoding.structure, &outputs);
        let (goals, rest) = lits.split_at(problem.goals.len());
        let (size_at_least, rest) = rest.split_at(encoding.size_at_least.len());
        Ok(Self {
            solver: Solver::new(&cnf, interrupt),
            bounds,
            goals: goals.to_vec(),
            size_at_least: size_at_least.to_vec(),
            is_leader: rest[0],
            tuples: rest[1..].to_vec(),
            interrupt: interrupt.clone(),
            budget: usize::MAX,
        })
    }

    /// Limits each search to `budget` conflicts. Spending it gives [`Error::Interrupted`].
    pub fn limit(&mut self, budget: usize) {
        self.budget = budget;
    }

    /// That the problem's goal at `index` holds.
    pub fn goal(&self, index: usize) -> Claim {
        Claim(self.goals[index])
    }

    pub fn size_at_least(&self, size: usize) -> Claim {
        Claim(self.size_at_least.get(size).copied().unwrap_or(Lit::FALSE))
    }

    pub fn size_of(&self, example: &Example) -> usize {
        let reached = self.size_at_least.iter().skip(1);
        reached.filter(|&&lit| example.holds(Claim(lit))).count()
    }

    /// Each tuple that an instance may hold, with the claim that it does.
    pub fn tuples(&self) -> impl Iterator<Item = (&Tuple, Claim)> {
        let claims = self.tuples.iter().map(|&lit| Claim(lit));
        self.bounds.table.tuples.iter().zip(claims)
    }

    pub fn universe(&self) -> &Arc<Universe> {
        &self.bounds.universe
    }

    /// Demands one of `claims` of a search. It must not be negated, nor read in an example.
    pub fn any(&mut self, claims: impl IntoIterator<Item = Claim>) -> Claim {
        let mut clause: Vec<Lit> = claims.into_iter().map(|claim| claim.0).collect();
        if clause.contains(&Lit::TRUE) {
            return Claim(Lit::TRUE);
        }
        let switch = self.solver.fresh();
        clause.retain(|&lit| lit != Lit::FALSE);
        clause.push(!switch);
        self.solver.add(&clause);
        Claim(switch)
    }

    /// An instance of which all `claims` are true. Renaming its objects must not change them.
    pub fn find(&mut self, claims: &[Claim]) -> Result<Option<Example>> {
        self.find_labelled(&[&[Claim(self.is_leader)], claims].concat())
    }

    /// The same for claims about particular objects. It breaks fewer symmetries, so it is slower.
    pub fn find_labelled(&mut self, claims: &[Claim]) -> Result<Option<Example>> {
        self.interrupt.check()?;
        let assumptions: Vec<Lit> = claims.iter().map(|claim| claim.0).collect();
        match self.solver.solve_within(&assumptions, self.budget) {
            Answer::Stopped => Err(Error::Interrupted),
            Answer::Unsatisfiable => Ok(None),
            Answer::Satisfiable => Ok(Some(Example(self.solver.model().to_vec()))),
        }
    }
}

impl Example {
    pub fn holds(&self, claim: Claim) -> bool {
        self.0[claim.0.variable()] != claim.0.is_negative()
    }
}

impl std::ops::Not for Claim {
    type Output = Claim;

    fn not(self) -> Claim {
        Claim(!self.0)
    }
}
