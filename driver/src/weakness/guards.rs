//! What the watched guards of a postcondition say about a pass.

use smallscope_plan::{Guard, GuardSet, Plan, Role, excerpt};
use smallscope_report::{Weakness, WeaknessKind};

/// The claims whose guards were never true, and the blanks that occurred.
pub(super) fn findings(plan: &Plan, met: GuardSet, is_filtered: bool) -> Vec<Weakness> {
    let mut found = Vec::new();
    for (index, Guard { role, span, .. }) in plan.guards.iter().enumerate() {
        let (kind, obligation, complaint) = match (role, met >> index & 1 == 1) {
            // An input that was left out may have made it true.
            (&Role::Claim(obligation, complaint), false) if !is_filtered => (
                WeaknessKind::GuardNeverTrue,
                obligation,
                format!("{complaint}, so what it guards was never checked"),
            ),
            (&Role::Blank(obligation, complaint), true) => {
                (WeaknessKind::FindsNothing, obligation, complaint.to_owned())
            }
            _ => continue,
        };
        let name = &plan.obligations[obligation].name;
        let text = excerpt(&plan.model.sources, *span);
        let message = format!("in `{name}`, `{text}` {complaint}");
        let weakness = super::weakness(plan, kind, name, *span, message);
        if !found.contains(&weakness) {
            found.push(weakness);
        }
    }
    found
}
