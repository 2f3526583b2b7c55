//! Why work ends before its last input.

use smallscope_plan::{Error, Plan};

pub(crate) enum Stop {
    /// By a timeout or a signal. The report is then incomplete.
    Interrupted,
    Error(Error),
}

impl Stop {
    /// Of an error in listing the inputs of `plan`.
    pub fn of(plan: &Plan, error: smallscope_translate::Error) -> Self {
        match error {
            smallscope_translate::Error::Interrupted => Self::Interrupted,
            smallscope_translate::Error::Refused(diagnostic) => {
                Self::Error(Error::at(diagnostic, &plan.model.sources).of_the_scope())
            }
        }
    }

    /// Whether the work that gave `outcome` was completed.
    pub fn is_complete(outcome: Result<(), Self>) -> Result<bool, Error> {
        match outcome {
            Ok(()) => Ok(true),
            Err(Self::Interrupted) => Ok(false),
            Err(Self::Error(error)) => Err(error),
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
