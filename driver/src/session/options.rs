//! How a check is run, as opposed to what its inputs are.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use smallscope_plan::{Error, Plan};
use smallscope_report::{self as report, ShardTally, Summary};
use smallscope_translate::Interrupt;

use super::Progress;
use crate::supervise::Limits;

const DEFAULT_MAX_COUNTEREXAMPLES: usize = 10;
const MAX_SAMPLES: u64 = 100_000_000;

type ShowProgress = Arc<dyn Fn(&Progress) + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Options {
    /// 0 is one for each core.
    pub threads: usize,
    pub timeout: Option<Duration>,
    pub interrupt: Option<Interrupt>,
    pub limits: Limits,
    pub keep_going: bool,
    /// Whether a scope that has no input gives a report, and not an error.
    pub allows_no_inputs: bool,
    pub max_counterexamples: usize,
    pub shard: Option<Shard>,
    /// The command that runs this check again.
    pub replay: Option<String>,
    pub on_progress: Option<ShowProgress>,
    pub has_edges: bool,
    /// `None` leaves the number to the kind of check.
    pub samples: Option<u64>,
    pub seed: u64,
    pub regressions: Option<PathBuf>,
    pub is_read_only: bool,
    /// Whether the saved inputs are known failures, to be left out.
    pub skips_saved: bool,
    /// The predicates that hold of inputs that are known to fail.
    pub known: Vec<String>,
    pub from_scope: Option<usize>,
    pub budget: Option<Duration>,
    pub emits_tests: bool,
    pub injects_panics: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            threads: 0,
            timeout: None,
            interrupt: None,
            limits: Limits::default(),
            keep_going: false,
            allows_no_inputs: false,
            max_counterexamples: DEFAULT_MAX_COUNTEREXAMPLES,
            shard: None,
            replay: None,
            on_progress: None,
            has_edges: true,
            samples: None,
            seed: 0,
            regressions: None,
            is_read_only: false,
            skips_saved: false,
            known: Vec::new(),
            from_scope: None,
            budget: None,
            emits_tests: false,
            injects_panics: true,
        }
    }
}

impl Options {
    pub fn thread_count(&self) -> usize {
        match self.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        }
    }

    /// For how many callbacks of its probes an input is run again, where a stage allows `most`.
    pub fn most_injections(&self, most: u64) -> u64 {
        if self.injects_panics { most } else { 0 }
    }

    pub fn start_clock(&self) -> Interrupt {
        let timed = || (self.timeout).map_or_else(Interrupt::default, Interrupt::after);
        self.interrupt.clone().unwrap_or_else(timed)
    }

    /// Whether the batch with this number is for this run, and not for another shard.
    pub fn has_batch(&self, number: usize) -> bool {
        (self.shard).is_none_or(|shard| number % shard.count + 1 == shard.index)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let samples = self.samples.unwrap_or(0);
        let fault = match self.shard {
            Some(Shard { index, count }) if !(1..=count).contains(&index) => {
                format!("there is no shard {index}/{count}: shards count from 1")
            }
            Some(_) if self.budget.is_some() => {
                "a check with a budget cannot be split into shards, as they would finish different scopes".to_owned()
            }
            _ if samples > MAX_SAMPLES => {
                format!("{samples} samples are too many: the limit is {MAX_SAMPLES}")
            }
            _ if self.skips_saved && self.regressions.is_none() => {
                "there is no regression file whose inputs could be skipped".to_owned()
            }
            _ => return Ok(()),
        };
        Err(Error::new(fault))
    }

    /// The summary of a run of `plan` that has counted nothing yet.
    pub fn summary(&self, name: &str, plan: &Plan) -> Summary {
        let postconditions = plan.obligations.iter().map(|own| own.name.clone());
        let stages = format!("{:?}", (self.has_edges, self.samples, self.seed));
        Summary {
            name: name.to_owned(),
            scope: plan.scope,
            keep_going: self.keep_going,
            max_counterexamples: self.max_counterexamples,
            postconditions: postconditions.collect(),
            ranges: plan.ranges.clone(),
            notes: plan.notes.clone(),
            notes_on_failure: plan.notes_on_failure.clone(),
            has_rust_precondition: plan.has_rust_precondition,
            replay: self.replay.clone(),
            context: Some(context(plan)),
            shard: self.shard.map(|Shard { index, count }| ShardTally {
                format: report::VERSION,
                kind: "check".to_owned(),
                job: name.to_owned(),
                index,
                count,
                fingerprint: report::fingerprint([plan.fingerprint_text(), stages]),
                cubes: Vec::new(),
            }),
            ..Summary::default()
        }
    }
}

fn context(plan: &Plan) -> report::Context {
    let scope = &plan.problem.scope;
    let files = plan.written_files().map(|file| report::SpecFile {
        name: file.name.clone(),
        text: file.text.clone(),
    });
    report::Context {
        files: files.collect(),
        // As text, since most readers of JSON would round a wide integer.
        integers: (scope.integers.values().iter().map(i128::to_string)).collect(),
        strings: scope.strings.iter().map(|text| text.to_string()).collect(),
        max_seq: scope.max_seq,
    }
}
