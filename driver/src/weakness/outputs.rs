//! The conjuncts of a postcondition that no function could break.

use smallscope_translate::Interrupt;

use super::search::{Finding, find};
use super::{Weakness, WeaknessKind};
use smallscope_plan::TwoStates;
use smallscope_plan::{Obligation, Plan};

pub(super) fn always_true(plan: &Plan, interrupt: &Interrupt) -> Vec<Weakness> {
    let states = TwoStates::new(plan);
    let judged = |Obligation { name, formula, .. }: &Obligation| {
        let mut problem = states.breaking(formula);
        let extent = match find(&problem, interrupt) {
            Finding::NoInstance => "near the scope's size".to_owned(),
            Finding::NoneUpTo(atoms) => format!("with up to {atoms} objects of each type"),
            Finding::Instance | Finding::Undecided => return None,
        };
        // The wider `Int` can make a precondition fail, and then nothing has been shown.
        problem.goals.pop();
        (find(&problem, interrupt) == Finding::Instance).then_some(())?;
        let message = format!(
            "`{name}` holds for every possible output {extent}, so it says nothing of the function"
        );
        Some(super::weakness(
            plan,
            WeaknessKind::HoldsForEveryOutput,
            name,
            formula.span(),
            message,
        ))
    };
    plan.obligations
        .iter()
        .filter(|obligation| !obligation.is_fact)
        .filter_map(judged)
        .collect()
}
