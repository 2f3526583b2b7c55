//! The guards of a postcondition that no input made true.

use smallscope_plan::{GuardSet, Plan, excerpt};
use smallscope_report::{Weakness, WeaknessKind};

pub(super) fn never_true(plan: &Plan, met: GuardSet) -> Vec<Weakness> {
    let mut found = Vec::new();
    for (_, guard) in plan
        .guards
        .iter()
        .enumerate()
        .filter(|(index, _)| met >> index & 1 == 0)
    {
        let (name, text) = (
            &plan.obligations[guard.obligation].name,
            excerpt(&plan.model.sources, guard.span),
        );
        let message = format!(
            "in `{name}`, `{text}` {}, so what it guards was never checked",
            guard.complaint
        );
        let weakness = super::weakness(
            plan,
            WeaknessKind::GuardNeverTrue,
            name,
            guard.span,
            message,
        );
        if !found.contains(&weakness) {
            found.push(weakness);
        }
    }
    found
}
