//! The conditions that range over an `Int` which lacked some of the integers within it.

use super::{Weakness, WeaknessKind};
use smallscope_plan::{GuardSet, Role};
use smallscope_plan::{Plan, excerpt};

pub(super) fn skipping_integers(plan: &Plan, met: GuardSet) -> Option<Weakness> {
    let span = plan.ranging.needs_all?;
    let mut values = plan.problem.scope.integers.values();
    values.sort_unstable();
    values.dedup();
    let is_in_scope = values.windows(2).any(|pair| pair[0] + 1 < pair[1]);
    let is_in_output = plan
        .guards
        .first()
        .is_some_and(|own| own.role == Role::Gaps)
        && met & 1 == 1;
    let text = excerpt(&plan.model.sources, span);
    let message = format!(
        "`{text}` depends on which integers `Int` holds, and those between the scope's and the states' values were never tried"
    );
    (is_in_scope || is_in_output)
        .then(|| super::weakness(plan, WeaknessKind::SkipsIntegers, &text, span, message))
}
