//! Ruling an input out from within the function.

use crate::Fault;

const RULED_OUT: &str = "`smallscope::assume!` ruled this input out";

/// Ends the call unless the condition holds. The input is then neither a pass nor a failure, and
/// the report counts it. If no input of the scope is left, the check is an error.
///
/// It works by unwinding, so outside a check it is an ordinary panic.
#[macro_export]
macro_rules! assume {
    ($condition:expr $(,)?) => {
        if !$condition {
            $crate::rule_out()
        }
    };
}

#[doc(hidden)]
#[track_caller]
pub fn rule_out() -> ! {
    std::panic::panic_any(RULED_OUT)
}

impl Fault {
    /// Whether it is no fault, but the work of [`assume!`].
    pub fn is_assumption(&self) -> bool {
        matches!(self, Fault::Panic { message, .. } if message == RULED_OUT)
    }
}
