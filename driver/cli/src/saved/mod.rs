//! Reading what other commands saved: instances, the results of checks, and regression files.

mod instance;
mod objects;
mod regressions;

use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use self::regressions::{SavedInput, saved_inputs};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use smallscope::Report;
use smallscope::internal::regression_files;
use smallscope_report::counterexample::VERSION as COUNTEREXAMPLE_VERSION;
use smallscope_report::{Record, Summary};

pub use self::instance::{Instance, Tuples};
use crate::exit::Failure;
use crate::files;
use crate::terminal::{self, counted};

#[derive(clap::Args)]
pub struct Source {
    /// The JSON of `gen`, `run`, `check` or `demo`, or a regression file or folder; `-` is standard input
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
    /// Take only the Nth instance or counterexample, counted from 1
    #[arg(long, value_name = "N")]
    pub nth: Option<NonZeroUsize>,
}

/// One JSON value of a file.
pub enum Saved {
    Instance(Box<Instance>),
    Report(Report),
    Counterexample(Box<Record>),
    Regressions(Vec<SavedInput>),
    /// A line that holds no state, such as a count or the verdict `unsat`.
    Verdict {
        is_complete: bool,
    },
}

/// One thing to draw or to evaluate on.
#[derive(Clone, Copy)]
pub enum Item<'s> {
    Instance(&'s Instance),
    /// With its report, if that was saved.
    Counterexample(&'s Record, Option<&'s Summary>),
    /// Of a regression file, which has no outputs.
    Input(&'s SavedInput),
}

pub type Flow = Result<ControlFlow<()>, Failure>;

impl Source {
    pub fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    /// Streams the file, so that its length costs no memory.
    pub fn each_value(&self, mut visit: impl FnMut(Saved) -> Flow) -> Result<(), Failure> {
        if self.is_stdin() {
            return each_value(&self.name(), files::decoded(io::stdin()), visit);
        }
        let mut flow = ControlFlow::Continue(());
        for path in regression_files(&self.path)? {
            each_value(&path.display().to_string(), files::open(&path)?, |saved| {
                flow = visit(saved)?;
                Ok(flow)
            })?;
            if flow.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Visits those that `--nth` selects, with their numbers. There is at least one.
    pub fn each_item(&self, mut visit: impl FnMut(usize, Item) -> Flow) -> Result<(), Failure> {
        let (mut seen, wanted) = (0, self.nth.map(usize::from));
        self.each_value(|saved| {
            if saved.is_cut_short() {
                terminal::note("note: the file is of a run that was cut short");
            }
            for item in saved.items() {
                seen += 1;
                if wanted.is_none_or(|wanted| wanted == seen)
                    && (visit(seen, item)?.is_break() || wanted.is_some())
                {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        match wanted {
            _ if seen == 0 => Err(self.has_nothing()),
            Some(wanted) if wanted > seen => Err(self.refuse(format!(
                "has only {}, so `--nth {wanted}` is past its end",
                counted(seen as u64, "item")
            ))),
            _ => Ok(()),
        }
    }

    pub fn has_nothing(&self) -> Failure {
        self.refuse("has no instance and no counterexample".to_owned())
    }

    fn refuse(&self, problem: String) -> Failure {
        Failure::new(format!("{} {problem}", self.name()))
    }

    fn name(&self) -> String {
        match self.is_stdin() {
            true => "standard input".to_owned(),
            false => self.path.display().to_string(),
        }
    }
}

/// `name` is the file's.
pub fn each_value(
    name: &str,
    reader: impl Read,
    mut visit: impl FnMut(Saved) -> Flow,
) -> Result<(), Failure> {
    let not_json = |error| Failure::new(format!("{name} cannot be read as JSON: {error}"));
    let values = serde_json::Deserializer::from_reader(reader).into_iter::<Box<RawValue>>();
    for (number, text) in (1_u64..).zip(values) {
        let text = text.map_err(not_json)?;
        let value: Value = serde_json::from_str(text.get()).map_err(not_json)?;
        let is_bad = |why| Failure::new(format!("{name} has a bad value, number {number}: {why}"));
        let saved = match value["inputs"].is_array() {
            true => Saved::Regressions(saved_inputs(name, text.get())?),
            false => Saved::read(&value, text.get()).map_err(is_bad)?,
        };
        if visit(saved)?.is_break() {
            break;
        }
    }
    Ok(())
}

impl Saved {
    fn read(value: &Value, text: &str) -> Result<Self, String> {
        let has = |key| value.get(key).is_some();
        Ok(if has("instance") || has("sigs") {
            Self::Instance(Box::new(Instance::read(value, text)?))
        } else if has("counterexamples") {
            Self::Report(Report::from_json(value)?)
        } else if has("before") {
            Self::Counterexample(Box::new(record(value)?))
        } else if has("command") && has("complete") {
            Self::Verdict {
                is_complete: value["complete"] != false,
            }
        } else {
            return Err("it is no instance, counterexample or result of a check".to_owned());
        })
    }

    fn is_cut_short(&self) -> bool {
        match self {
            Self::Verdict { is_complete } => !is_complete,
            Self::Report(report) => !report.is_complete(),
            _ => false,
        }
    }

    pub fn items(&self) -> Vec<Item<'_>> {
        match self {
            Self::Instance(instance) => vec![Item::Instance(instance)],
            Self::Counterexample(record) => vec![Item::Counterexample(record, None)],
            Self::Regressions(inputs) => inputs.iter().map(Item::Input).collect(),
            Self::Verdict { .. } => Vec::new(),
            Self::Report(report) => {
                let summary = report.summary();
                let item = |record| Item::Counterexample(record, Some(summary));
                records(summary).into_iter().map(item).collect()
            }
        }
    }
}

fn record(value: &Value) -> Result<Record, String> {
    if value["version"] != COUNTEREXAMPLE_VERSION {
        return Err(format!(
            "it has version {}, but only version {COUNTEREXAMPLE_VERSION} can be read",
            value["version"]
        ));
    }
    Record::deserialize(value).map_err(|error| error.to_string())
}

/// The smallest counterexamples, then the smallest of each cause that they miss.
fn records(summary: &Summary) -> Vec<&Record> {
    let mut records: Vec<&Record> = summary
        .counterexamples
        .iter()
        .map(|kept| kept.record())
        .collect();
    for example in summary
        .causes
        .iter()
        .filter_map(|cause| cause.example.as_ref())
    {
        if !records.contains(&example.record()) {
            records.push(example.record());
        }
    }
    records
}

impl Item<'_> {
    pub fn title(self, number: usize) -> String {
        match self {
            Item::Instance(instance) => instance.title(number),
            Item::Input(SavedInput { failure, record }) if failure.is_empty() => {
                format!("{}: saved input {number}", record.name)
            }
            Item::Input(SavedInput { failure, record }) => {
                format!("{}: saved input {number} ({failure})", record.name)
            }
            Item::Counterexample(record, _) => format!(
                "{}: counterexample {number} (size {})",
                record.name, record.size
            ),
        }
    }
}
