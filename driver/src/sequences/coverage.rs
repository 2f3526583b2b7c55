//! Refusing a pass that never made some kind of call, or never met a purpose.

use alloy_lite::Diagnostic;
use alloy_lite::words::count;
use smallscope_plan::operation_names;

use smallscope_report::Sequences;

use super::oracle::{Lookahead, Oracle};
use crate::stop::Stop;

const HELP: &str =
    "a check that leaves it out is no pass: loosen it, or raise the depth or the scope";

/// A shard has met only its own share, so it leaves the refusal to the merging.
pub(super) fn check(
    oracle: &mut Oracle,
    account: &mut Sequences,
    is_shard: bool,
) -> Result<(), Stop> {
    let (names, mut lookahead) = (operation_names(&oracle.plan.schema), Lookahead::default());
    let (depth, is_pruned) = (account.depth, !account.purposes.is_empty());
    let within = format!("in sequences of up to {}", count(depth as u64, "call"));
    for (operation, name) in names.into_iter().enumerate() {
        let Some(position) = account.never_called.iter().position(|own| own == name) else {
            continue;
        };
        if is_pruned && lookahead.may_enable(oracle, operation, depth)? {
            account.never_called.remove(position);
        } else if !is_shard {
            let why = format!("the operation `{name}` is never enabled {within}");
            let machine = oracle.machine().into_iter();
            let guards = machine.flat_map(|own| &own.operations[operation].guard);
            let why = guards.fold(Diagnostic::error(why), |why, guard| {
                why.label(guard.formula.span(), "it needs this")
            });
            return Err(oracle.error(why.help(HELP)));
        }
    }
    let purposes = oracle.machine().into_iter().flat_map(|own| &own.purposes);
    let mut purposes = purposes.zip(&account.purposes);
    match purposes.find(|(_, (_, met))| *met == 0 && !is_shard) {
        None => Ok(()),
        Some((purpose, _)) => {
            let why = format!("the purpose `{}` selects nothing {within}", purpose.name);
            let why = Diagnostic::error(why).label(purpose.span, "no call meets this");
            Err(oracle.error(why.help(HELP)))
        }
    }
}
