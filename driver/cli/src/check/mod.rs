//! `smallscope check`: the tests of a Cargo package, or one method of a source file.

mod built;
mod cargo;
mod coverage;
mod invocation;
mod package;
mod source;

use smallscope::internal::Overrides;

pub use self::coverage::instrument::act_as_rustc;
use crate::checking::Reporting;
use crate::exit::Outcome;
use crate::outputs::{Files, Kind};
use crate::shell::flag;

#[derive(clap::Args)]
pub struct Args {
    /// Allow up to N objects of each type, and the integers 0..N [default: the test's own, or
    /// the largest that has at most 20,000 inputs]
    #[arg(long, value_name = "N")]
    scope: Option<usize>,
    /// Run no edge cases after the scope
    #[arg(long)]
    no_edges: bool,
    /// Run N random samples or walks beyond the scope, or 0 for none
    #[arg(long, value_name = "N")]
    samples: Option<u64>,
    /// Choose other samples or walks [default: the test's own, or 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Run the remaining inputs after the first counterexample
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    coverage: coverage::Args,
    #[command(flatten)]
    package: package::Args,
    #[command(flatten)]
    source: source::Args,
}

pub fn execute(args: &Args) -> Outcome {
    // SAFETY: no thread has been started yet.
    let meter = unsafe { coverage::Meter::start(&args.coverage) }?;
    match &args.source.source {
        Some(path) => source::execute(args, path, meter),
        None => package::execute(args, meter),
    }
}

impl Args {
    pub fn files(&self) -> Files<'_> {
        let files = self
            .reporting
            .files()
            .reads(&self.source.source)
            .reads(&self.source.spec);
        files.writes("--lcov", &self.coverage.lcov, Kind::Lcov)
    }

    fn overrides(&self) -> Overrides {
        Overrides {
            scope: self.scope,
            edges: self.no_edges.then_some(false),
            samples: self.samples,
            seed: self.seed,
            keep_going: self.keep_going.then_some(true),
            ..self.reporting.overrides()
        }
    }

    fn replay_words(&self) -> Vec<String> {
        let no_edges = Vec::from_iter(self.no_edges.then(|| "--no-edges".to_owned()));
        [
            flag("--scope", self.scope),
            no_edges,
            flag("--samples", self.samples),
            flag("--seed", self.seed),
            self.reporting.replay_words(),
        ]
        .concat()
    }
}
