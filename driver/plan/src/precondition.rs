//! Putting the precondition to the solver, and looking for an input on which it has no meaning.
//!
//! The search for inputs would go by Alloy's value there, and so leave out or run that input
//! unseen. Each conjunct guards the others: an input that one plainly rules out does not count.

use std::ops::ControlFlow;
use std::sync::Arc;

use alloy_lite::{FactOrigin, Rewriter};
use smallscope_runtime::Heap;
use smallscope_translate::{self as translate, Enumeration, Interrupt, Problem, solve};

use crate::exact::terms::all_of;
use crate::exact::unless_undefined;
use crate::reads::Reads;
use crate::{Error, Meanings, Mode, Obligation, Plan, by_value};

/// Gives `problem` the exact forms of the precondition's conjuncts, and of the written facts.
pub(crate) fn assume(problem: &mut Problem, assumptions: &[Obligation], reads: &Reads) {
    let mut solver = by_value::for_the_solver(reads, &problem.scope);
    let (facts, conjuncts): (Vec<_>, Vec<_>) = assumptions.iter().partition(|own| own.is_fact);
    problem.goals.extend(
        conjuncts
            .into_iter()
            .map(|own| solver.formula(&own.formula)),
    );
    let all = Arc::make_mut(&mut problem.model).facts.iter_mut();
    let mut exact = facts.into_iter().peekable();
    for fact in all {
        let own = exact.next_if(|own| own.formula.span() == fact.formula.span());
        if let (Some(own), FactOrigin::Written) = (own, fact.origin) {
            fact.formula = solver.formula(&own.formula);
        }
    }
}

impl Plan {
    /// Refuses a precondition that is undefined for some input within the scope, and shows a
    /// smallest one. It asks the solver only if a reading is in doubt, and is `Ok` if interrupted.
    pub fn check_precondition(&self, interrupt: &Interrupt) -> Result<(), Error> {
        let Some(problem) = self.where_undefined().filter(|_| self.mode == Mode::Call) else {
            return Ok(());
        };
        // One question settles the usual case. Each size alone is a smaller one.
        if let Ok(None) = solve(&problem, interrupt) {
            return Ok(());
        }
        match self.smallest(problem, interrupt) {
            Ok(Some(input)) => self.admits(&input, None).map(drop),
            Ok(None) | Err(translate::Error::Interrupted) => Ok(()),
            Err(translate::Error::Refused(why)) => {
                Err(Error::at(why, &self.model.sources).of_the_scope())
            }
        }
    }

    fn where_undefined(&self) -> Option<Problem> {
        let doubtful = || self.assumptions.iter().filter(|own| own.defined.is_some());
        let all_are_defined = all_of(doubtful().filter_map(|own| own.defined.clone()))?;
        let (mut problem, span) = (self.problem.clone(), all_are_defined.span());
        let is_doubtful = |span| doubtful().any(|own| own.formula.span() == span);
        problem.goals.retain(|goal| !is_doubtful(goal.span()));
        let facts = &mut Arc::make_mut(&mut problem.model).facts;
        facts
            .retain(|fact| fact.origin != FactOrigin::Written || !is_doubtful(fact.formula.span()));
        let mut solver = by_value::for_the_solver(&self.reads(), &problem.scope);
        let relaxed = (self
            .assumptions
            .iter()
            .filter(|own| is_doubtful(own.formula.span())))
        .map(|own| unless_undefined(&own.formula, own.defined.as_ref()));
        let goals = Vec::from_iter(relaxed.chain([all_are_defined.negated(span)]));
        problem
            .goals
            .extend(goals.iter().map(|goal| solver.formula(goal)));
        Some(problem)
    }

    fn smallest(
        &self,
        problem: Problem,
        interrupt: &Interrupt,
    ) -> Result<Option<Heap>, translate::Error> {
        let (enumeration, mut found) = (Enumeration::new(problem)?, None);
        for size in enumeration.sizes() {
            let layer = enumeration.layer(size, interrupt)?;
            for cube in layer.cubes(1, interrupt)? {
                let _ = layer.walker().walk(&cube, interrupt, |solution| {
                    let tuples = Vec::from_iter(
                        solution
                            .tuples()
                            .map(|id| layer.tuples()[id.index()].clone()),
                    );
                    found = Some(Meanings::heap_of(self, layer.universe(), &tuples));
                    ControlFlow::Break(())
                })?;
                if found.is_some() {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }
}
