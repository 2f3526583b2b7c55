//! The further runs of one input: at the other `Element` types, and with a callback that panics.

use smallscope_runtime::Fault;
use smallscope_runtime::probe::run::Injection;

use super::Incident;
use crate::supervise::wire_struct;

/// How a report names each `Element` type. `Item` needs no name.
const ELEMENTS: [Option<&str>; 3] = [None, Some("zero-sized"), Some("large, over-aligned")];
/// Tells the step of a variation from any other that a beacon may hold.
const MARK: u64 = 1 << 63;

/// The default is the plain run.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Variation {
    /// A position in `ELEMENTS`.
    pub element: usize,
    pub injection: Option<Injection>,
}

wire_struct! { Variation { element, injection } }

impl Variation {
    /// For the beacon, so that a crash can be put down to it. No injection has the number 0.
    pub fn step(self) -> u64 {
        MARK | (self.element as u64) << Injection::BITS | self.injection.map_or(0, |own| own.0)
    }

    pub fn of_step(step: u64) -> Self {
        let step = step.saturating_sub(MARK);
        let injection = step & ((1 << Injection::BITS) - 1);
        Self {
            element: (step >> Injection::BITS) as usize,
            injection: (injection > 0).then_some(Injection(injection)),
        }
    }

    /// What a report says before the failure, which is `incident` or else a false condition. For
    /// example, "failed: the 2nd `drop` panicked; then".
    pub fn preamble(self, incident: Option<&Incident>) -> Option<String> {
        let element = ELEMENTS.get(self.element).copied().flatten();
        let mut words = vec!["failed:".to_owned()];
        words.extend(element.map(|name| format!("with {name} items,")));
        words.extend(self.injection.map(|own| format!("{own}; then")));
        // Only the message of an item's fault has a subject of its own.
        match incident.map(|own| &own.fault) {
            Some(Fault::Item { .. }) => {}
            _ if self == Self::default() => return None,
            _ => words.push("it".to_owned()),
        }
        Some(words.join(" "))
    }
}
