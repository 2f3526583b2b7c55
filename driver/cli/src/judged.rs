//! A report with what its command made of it.

use std::time::Duration;

use smallscope::Report;
use smallscope_report::Summary;

use crate::exit::Exit;

/// The outcomes of a `#[should_panic]` test.
pub const AS_EXPECTED: &str = "fails as expected";
pub const NOT_AS_EXPECTED: &str = "EXPECTED TO FAIL";

pub struct Judged {
    pub report: Report,
    pub exit: Exit,
    /// The outcome in words, where the report alone would suggest another `exit`, as for a test
    /// that is meant to fail.
    pub ruling: Option<String>,
    pub elapsed: Option<Duration>,
}

/// False for a check that was not run, or that gave no result. Only its notes say anything.
pub fn has_begun(summary: &Summary) -> bool {
    summary.complete || summary.inputs > 0 || !summary.sizes.is_empty() || summary.details.is_some()
}

impl Judged {
    pub fn new(report: Report, exit: Exit, outcome: &str, elapsed: Duration) -> Self {
        Self {
            ruling: (exit != Exit::of_report(&report)).then(|| outcome.to_lowercase()),
            report,
            exit,
            elapsed: Some(elapsed),
        }
    }

    /// For the complete report of a `#[should_panic]` test.
    pub fn meant_to_fail(report: Report) -> Self {
        let (exit, outcome) = match report.failed() {
            0 => (Exit::Failed, NOT_AS_EXPECTED),
            _ => (Exit::Held, AS_EXPECTED),
        };
        Self {
            exit,
            ruling: Some(outcome.to_lowercase()),
            ..report.into()
        }
    }
}

impl From<Report> for Judged {
    fn from(report: Report) -> Self {
        Self {
            exit: Exit::of_report(&report),
            report,
            ruling: None,
            elapsed: None,
        }
    }
}
