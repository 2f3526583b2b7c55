//! How much a pass is worth: the parts of a spec that said nothing at this scope.

mod guards;
mod idle;
mod outputs;
mod search;

use alloy_lite::Span;
use smallscope_plan::{GuardSet, Mode, Plan};
use smallscope_report::{Weakness, WeaknessKind};
use smallscope_translate::Interrupt;

fn weakness(
    plan: &Plan,
    kind: WeaknessKind,
    conjunct: &str,
    span: Span,
    message: String,
) -> Weakness {
    Weakness {
        kind,
        conjunct: conjunct.to_owned(),
        location: plan.model.sources.location(span),
        message,
    }
}

/// For a run in which every input passed. `met` has the guards that some input made true, and
/// `is_filtered` says that some inputs were left out.
pub(crate) fn weaknesses(
    plan: &Plan,
    met: GuardSet,
    is_filtered: bool,
    interrupt: &Interrupt,
) -> Vec<Weakness> {
    if plan.mode == Mode::Compare {
        return Vec::new();
    }
    // An input that was left out may have made any guard true.
    let mut found = if is_filtered {
        Vec::new()
    } else {
        guards::never_true(plan, met)
    };
    found.extend(outputs::always_true(plan, interrupt));
    found.extend(idle::ruling_nothing_out(plan, interrupt));
    found
}
