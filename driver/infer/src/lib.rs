//! Internal to smallscope: proposes a specification from recorded states and calls.
//!
//! Templates turn the recorded types into candidates, and the samples refute most of them. The
//! solver drops those that others imply and, given a spec, sorts them by whether it implies them.
//!
//! Its interface may change in any release. Depend on `smallscope` instead.

mod candidate;
mod finding;
mod inquiry;
mod linear;
mod mine;
mod numbers;
mod options;
mod output;
mod recording;
mod solver;
mod study;
mod templates;
mod words;

use std::path::PathBuf;

use smallscope_plan::Error;
use smallscope_translate::Interrupt;

pub use self::candidate::Kind;
pub use self::finding::{Conjunct, Finding, Input, Judgement, Quoted, Role, Verdict};
pub use self::options::{Condition, Options};
use self::study::Study;
use self::words::Words;

pub struct Inference {
    /// Those that were finished.
    pub findings: Vec<Finding>,
    /// The proposed spec. None after an interrupt.
    pub alloy: Option<String>,
    pub notes: Vec<String>,
}

/// What a predicate is about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// One state: a value, or a call's arguments.
    Input,
    /// The states before and after a call.
    Outcome,
}

enum Stop {
    Failed(Error),
    Interrupted,
}

/// `paths` are recordings, or folders of them.
pub fn infer(paths: &[PathBuf], options: &Options) -> Result<Inference, Error> {
    let mut inference = Inference {
        findings: Vec::new(),
        alloy: None,
        notes: Vec::new(),
    };
    match inference.fill(paths, options) {
        Ok(()) | Err(Stop::Interrupted) => Ok(inference),
        Err(Stop::Failed(error)) => Err(error),
    }
}

impl Inference {
    fn fill(&mut self, paths: &[PathBuf], options: &Options) -> Result<(), Stop> {
        let points = recording::points(paths, &options.interrupt, &mut self.notes)?;
        let conditions = options.conditions(&points)?;
        let mut study = Study {
            words: Words::new(&points, options.setup().declared_names()?),
            points: &points,
            options,
            conditions: &conditions,
            inference: self,
            of_types: Vec::new(),
        };
        for point in &points {
            study.point(point)?;
        }
        let mut words = study.words;
        let alloy = output::spec(
            &points,
            &self.findings,
            options,
            &mut words,
            &mut self.notes,
        )?;
        self.alloy = Some(alloy);
        Ok(())
    }
}

impl Stop {
    fn if_raised(interrupt: &Interrupt) -> Result<(), Stop> {
        if interrupt.is_raised() {
            Err(Stop::Interrupted)
        } else {
            Ok(())
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Stop::Failed(error)
    }
}
