//! Refusing a pass that never made some kind of call, or never met a purpose.

use alloy_lite::Diagnostic;
use alloy_lite::words::count;
use smallscope_plan::operation_names;

use super::Model;
use crate::stop::Stop;

const HELP: &str =
    "a check that leaves it out is no pass: loosen it, or raise the depth or the scope";

impl Model {
    pub(super) fn check_coverage(&mut self) -> Result<(), Stop> {
        let (oracle, depth) = (&mut self.oracle, self.account.depth);
        let within = format!("in sequences of up to {}", count(depth as u64, "call"));
        let is_pruned = !self.account.purposes.is_empty();
        for (operation, &was_enabled) in self.was_enabled.iter().enumerate() {
            if was_enabled || is_pruned && self.lookahead.may_enable(oracle, operation, depth)? {
                continue;
            }
            let name = operation_names(&oracle.plan.schema)[operation];
            let why =
                Diagnostic::error(format!("the operation `{name}` is never enabled {within}"));
            let guards = oracle
                .machine()
                .into_iter()
                .flat_map(|own| &own.operations[operation].guard);
            let why = guards.fold(why, |why, guard| {
                why.label(guard.formula.span(), "it needs this")
            });
            return Err(oracle.error(why.help(HELP)));
        }
        let purposes = oracle.machine().into_iter().flat_map(|own| &own.purposes);
        match purposes
            .zip(&self.account.purposes)
            .find(|(_, (_, met))| *met == 0)
        {
            None => Ok(()),
            Some((purpose, _)) => {
                let why = format!("the purpose `{}` selects nothing {within}", purpose.name);
                let why = Diagnostic::error(why).label(purpose.span, "no call meets this");
                Err(oracle.error(why.help(HELP)))
            }
        }
    }
}
