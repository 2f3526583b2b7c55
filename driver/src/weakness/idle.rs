//! The conjuncts of a precondition that exclude no input.

use alloy_lite::{Formula, FormulaKind};
use smallscope_translate::Interrupt;

use super::search::{Finding, find};
use super::{Weakness, WeaknessKind};
use smallscope_plan::Plan;

/// Each is judged with all the others in force, so two that say the same are both reported.
pub(super) fn ruling_nothing_out(plan: &Plan, interrupt: &Interrupt) -> Vec<Weakness> {
    let judged = |(index, name): (usize, &String)| {
        let mut problem = plan.problem.clone();
        let conjunct = problem.goals.get_mut(index)?;
        let span = conjunct.span();
        *conjunct = Formula::new(FormulaKind::Not(conjunct.clone()), span);
        let extent = match find(&problem, interrupt) {
            Finding::NoInstance => format!("at scope {}", plan.scope),
            Finding::NoneUpTo(atoms) => {
                format!("with up to {atoms} objects of each type, which is as far as was decided")
            }
            Finding::Instance | Finding::Undecided => return None,
        };
        let message = format!(
            "as a precondition, `{name}` rules nothing out {extent}: the types and the other conditions imply it"
        );
        Some(super::weakness(
            plan,
            WeaknessKind::RulesNothingOut,
            name,
            span,
            message,
        ))
    };
    plan.precondition_names
        .iter()
        .enumerate()
        .filter_map(judged)
        .collect()
}
