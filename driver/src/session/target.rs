//! What a session needs of the thing that it checks: a function, or an object and its calls.

use smallscope_plan::Error;
use smallscope_report::regressions::Saved;
use smallscope_report::{Counterexample, Record, StageName, Summary, Tally};
use smallscope_runtime::Schema;
use smallscope_translate::Interrupt;

use super::Meter;
use crate::stop::Stop;

/// With no scope set, the scope stage has at most this many inputs.
pub(crate) const DEFAULT_INPUTS: u64 = 20_000;
/// An input with probes is run about this many times, as each of its callbacks panics in turn.
const RUNS_WITH_PROBES: u64 = 10;
/// With no scope set, the scope grows no further than this.
pub(crate) const LARGEST_DEFAULT_SCOPE: usize = 8;

/// How many inputs of these types make about [`DEFAULT_INPUTS`] runs.
pub(crate) fn default_inputs(schema: &Schema) -> u64 {
    DEFAULT_INPUTS
        / if schema.has_probes {
            RUNS_WITH_PROBES
        } else {
            1
        }
}

pub(crate) trait Target {
    /// A saved input that is ready to run.
    type Input;

    /// Fails with the reason why it is no input of this check any more.
    fn admit(&mut self, saved: &Saved) -> Result<Self::Input, String>;

    /// Whether the two differ only in the names of their objects.
    fn is_same(&self, first: &Self::Input, second: &Self::Input) -> bool;

    /// The predicate that marks it as a known failure, if one does.
    fn known_as(&mut self, input: &Self::Input) -> Result<Option<String>, Error>;

    /// Runs one input or more, as a batch. It may stop after the first that fails.
    fn replay(&mut self, inputs: &[&Self::Input], interrupt: &Interrupt) -> Result<Replay, Stop>;

    /// Plans a search that leaves out `skipped`. With no `scope`, it takes that of the settings or
    /// chooses one. Returns a summary that has counted nothing.
    fn prepare(
        &mut self,
        scope: Option<usize>,
        skipped: &[&Self::Input],
        interrupt: &Interrupt,
    ) -> Result<Summary, Stop>;

    /// Runs a stage of the search that was prepared last.
    fn run_stage(&mut self, stage: StageName, search: &mut Search) -> Result<(), Stop>;

    /// The error for a search that had nothing to run.
    fn no_inputs(&self, summary: &Summary, interrupt: &Interrupt) -> Error;

    /// After a search with no failure, refuses or qualifies a pass that says too little.
    fn review_pass(&mut self, search: &mut Search) -> Result<(), Stop>;

    /// The source of a `#[test]` that fails as `record` did, or why there is none.
    fn write_test(&self, record: &Record) -> Result<String, &'static str>;
}

/// A search under way.
pub(crate) struct Search<'a> {
    pub tally: Tally,
    pub meter: Meter<'a>,
    pub interrupt: &'a Interrupt,
}

pub(crate) struct Replay {
    /// It has counted nothing.
    pub summary: Summary,
    /// Of the first inputs, in order.
    pub outcomes: Vec<Replayed>,
    /// What the function printed.
    pub output: Option<String>,
}

pub(crate) enum Replayed {
    Passed,
    Failed(Box<Counterexample>),
    /// With the reason.
    NotRun(String),
}
