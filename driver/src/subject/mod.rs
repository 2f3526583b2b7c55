//! The code under test, with its types erased. These are the only places that call it.

pub(crate) mod forward;
mod function;
mod object;
mod variation;

use smallscope_runtime::{Fault, SetupError, claim_process, require_allocator_for_leaks};

pub(crate) use self::function::{Caller, Execution, FunctionUnderTest};
pub(crate) use self::object::{Called, IN_STATES, IN_THE_GUARD, Object, ObjectUnderTest};
pub(crate) use self::variation::Variation;
use crate::output::shortened;
use crate::supervise::{Beacon, panics, wire_struct};

/// Called by each worker before its first input.
pub(crate) fn prepare_audit(allows_leaks: bool) -> Result<(), SetupError> {
    if Beacon::of_this_child().is_some() {
        claim_process();
    }
    match allows_leaks {
        true => Ok(()),
        false => require_allocator_for_leaks(),
    }
}

/// A failure that is no formula's.
#[derive(Clone)]
pub(crate) struct Incident {
    pub fault: Fault,
    /// `file:line:column` of a panic.
    pub site: Option<String>,
}

wire_struct! { Incident { fault, site } }

impl Incident {
    /// Of a fault that this thread has just met.
    pub fn new(mut fault: Fault) -> Self {
        let mut site = None;
        if let Fault::Panic { message, .. } = &mut fault {
            site = panics::take_site(message);
            *message = shortened(message);
        }
        Self { fault, site }
    }

    pub fn kind(&self) -> &str {
        match &self.fault {
            Fault::Crash { kind, .. } | Fault::Item { kind, .. } => kind,
            Fault::Panic { .. } => "panic",
            Fault::Dangling(_) => "dangling",
            Fault::SharedBox(_) => "shared box",
            Fault::Overfull { .. } => "overfull",
            Fault::Unreadable { .. } => "unreadable",
            Fault::DoubleFree { .. } => "double free",
            Fault::UseAfterFree { .. } => "use after free",
            Fault::Overflow { .. } => "buffer overflow",
            Fault::Leak { .. } => "leak",
        }
    }

    /// The same for failures that belong together, so there are few.
    pub fn cause(&self) -> String {
        smallscope_report::Fault::cause_of(self.kind(), self.site.as_deref())
    }
}
