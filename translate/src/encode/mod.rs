//! From a problem and its bounds to a circuit.

mod closure;
mod exact;
mod expr;
mod formula;
mod int;
mod listed;
mod matrix;
mod number;
mod patterns;
mod quantifier;
mod structure;
mod translator;
mod variables;

pub use quantifier::Witness;
pub use variables::Variables;

use alloy_lite::Span;

use crate::bounds::Bounds;
use crate::circuit::{Circuit, Gate};
use crate::error::Result;
use crate::stack::on_large_stack;
use crate::symmetry::breadth_first;
use crate::symmetry::lex_leader::{self, Effort};
use crate::{Interrupt, Problem};
use formula::Context;
use translator::Translator;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Finding one instance: existential quantifiers get witnesses.
    Verdict,
    /// As for a verdict, but each conjunct must keep its meaning when others are left out.
    Conflict,
    /// Listing the instances of one size, or of every size.
    Enumeration { size: Option<usize> },
    /// Drawing instances of one size, or of any, if that costs no more than making so many gates.
    /// Isomorphic instances may remain.
    Sampling { size: Option<usize>, gates: usize },
    /// Asking how large an instance can be.
    Sizes,
    /// Asking about the goals, each of which may be true or false. Only the facts must hold.
    Questions,
}

/// The circuit's first choices are the bounds' cells, in order; the rest choose witnesses.
pub struct Encoding {
    pub circuit: Circuit,
    pub variables: Variables,
    /// What the scope, the hierarchy of signatures and symmetry breaking demand.
    pub structure: Vec<Gate>,
    /// The top-level conjuncts of the facts and goals.
    pub conjuncts: Vec<(Span, Gate)>,
    pub witnesses: Vec<Witness>,
    /// For [`Purpose::Questions`] and [`Purpose::Verdict`], the lex-leader constraints, which are then
    /// not in `structure`.
    pub lex_leader: Vec<Gate>,
    /// For [`Purpose::Sizes`] and [`Purpose::Questions`], by size: whether the instance is at least that large.
    pub size_at_least: Vec<Gate>,
    /// What the translation took, counted in gates.
    pub cost: usize,
}

impl Encoding {
    pub fn new(
        problem: &Problem,
        bounds: &Bounds,
        purpose: Purpose,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        on_large_stack(&|| Self::on_this_stack(problem, bounds, purpose, interrupt))
    }

    fn on_this_stack(
        problem: &Problem,
        bounds: &Bounds,
        purpose: Purpose,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let mut circuit = Circuit::new();
        let variables = Variables::new(&mut circuit, bounds);
        let is_sampling = matches!(purpose, Purpose::Sampling { .. });
        let seeks_one = is_sampling || matches!(purpose, Purpose::Verdict | Purpose::Conflict);
        let effort = if seeks_one || purpose == Purpose::Questions {
            Effort::VERDICT
        } else {
            Effort::ENUMERATION
        };
        let mut structure = match &bounds.ranking {
            Some(_) if is_sampling => Vec::new(),
            Some(ranking) => {
                lex_leader::constraints(&mut circuit, ranking, &variables.tuples, effort)
            }
            None => breadth_first::constraints(&mut circuit, bounds, &variables),
        };
        let lex_leader = match (purpose, &bounds.ranking) {
            (Purpose::Questions | Purpose::Verdict, Some(_)) => std::mem::take(&mut structure),
            _ => Vec::new(),
        };
        structure.push(variables.is_possible);

        let mut translator = Translator::new(problem, bounds, circuit, &variables, interrupt);
        if let Purpose::Sampling { gates, .. } = purpose {
            translator.max_cost = gates;
        }
        translator.tell_distinct_apart();
        structure.extend(translator.structure(&variables)?);
        if let Purpose::Enumeration { size: Some(size) }
        | Purpose::Sampling {
            size: Some(size), ..
        } = purpose
        {
            structure.push(translator.has_size(size)?);
        }
        let size_at_least = match purpose {
            Purpose::Sizes | Purpose::Questions => translator.size_at_least()?,
            _ => Vec::new(),
        };
        let (formulas, context) = if purpose == Purpose::Questions {
            for fact in &problem.model.facts {
                structure.push(translator.formula(&fact.formula, Context::asserted(false))?);
            }
            (problem.goals.iter().collect(), Context::NEUTRAL)
        } else {
            (problem.conjuncts(), Context::asserted(seeks_one))
        };
        let gates = match purpose {
            Purpose::Verdict => translator.all_asserted(&formulas, context)?,
            _ => (formulas.iter())
                .map(|formula| translator.formula(formula, context))
                .collect::<Result<_>>()?,
        };
        let conjuncts = formulas
            .iter()
            .map(|formula| formula.span())
            .zip(gates)
            .collect();
        Ok(Self {
            cost: translator.cost(),
            circuit: translator.circuit,
            variables,
            structure,
            conjuncts,
            witnesses: translator.witnesses,
            lex_leader,
            size_at_least,
        })
    }

    /// The lex-leader constraints come first.
    pub fn constraints(&self) -> Vec<Gate> {
        self.lex_leader
            .iter()
            .chain(&self.structure)
            .copied()
            .chain(self.conjuncts.iter().map(|&(_, gate)| gate))
            .collect()
    }
}
