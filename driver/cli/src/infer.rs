//! `smallscope infer`: a spec from recorded tests, and how much of a given spec they cover.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use smallscope::internal::save_inputs;
use smallscope_infer::{Condition, Finding, Inference, Options, infer};
use smallscope_plan::settings::SpecSource;

use crate::args::Common;
use crate::assignments::{assignment, literals};
use crate::exit::{Exit, Failure, Outcome};
use crate::outputs::{self, Files, Kind};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The folder that SMALLSCOPE_RECORD named, or some of its files
    #[arg(value_name = "RECORDINGS", required = true)]
    recordings: Vec<PathBuf>,
    /// Write the proposed spec to this file [default: standard output, if there is no --spec]
    #[arg(long, short, value_name = "FILE.als")]
    output: Option<PathBuf>,
    /// Replace the file of --output if it has an earlier proposal, with any edits to it
    #[arg(long, requires = "output")]
    force: bool,
    /// Sort the candidates into correct, incorrect and missing by this spec
    #[arg(long, value_name = "SPEC")]
    spec: Option<PathBuf>,
    /// A predicate of the spec that every value of its parameter's type satisfies
    #[arg(long, value_name = "I", requires = "spec")]
    invariant: Vec<String>,
    /// A precondition in the spec; name its call if several are recorded
    #[arg(long, value_name = "[CALL=]P", requires = "spec")]
    pre: Vec<Condition>,
    /// A postcondition in the spec; name its call if several are recorded
    #[arg(long, value_name = "[CALL=]Q", requires = "spec")]
    post: Vec<Condition>,
    /// Add the inputs that refute the incorrect candidates to this regression file
    #[arg(long, value_name = "FILE.json", requires = "spec")]
    inputs: Option<PathBuf>,
    /// Reason about up to N objects of each type, and the integers 0..N
    #[arg(long, value_name = "N", default_value_t = 4)]
    scope: usize,
    /// The scope of one type or collection, such as `Node=3`
    #[arg(long, value_name = "NAME=N", value_parser = assignment::<usize>)]
    scope_of: Vec<(String, usize)>,
    /// The integers or strings that a field or parameter takes, such as `Node.elem=-1,0,7..=9`
    #[arg(long, value_name = "NAME=A,B", value_parser = assignment::<String>)]
    values: Vec<(String, String)>,
    #[command(flatten)]
    common: Common,
}

pub fn execute(args: &Args) -> Outcome {
    let options = Options {
        scope: args.scope,
        spec: args.spec.clone().map(SpecSource::File),
        invariants: args.invariant.clone(),
        pres: args.pre.clone(),
        posts: args.post.clone(),
        scopes: args.scope_of.clone(),
        values: args
            .values
            .iter()
            .map(|(name, list)| (name.clone(), literals(list)))
            .collect(),
        interrupt: args.common.interrupt(),
    };
    let inference = infer(&args.recordings, &options)?;
    if let (Some(path), Some(alloy)) = (&args.output, &inference.alloy) {
        outputs::write(path, args.kind(), alloy)?;
    }
    if let Some(path) = &args.inputs {
        save(path, &inference.findings)?;
    }
    args.print(&inference)?;
    for note in &inference.notes {
        terminal::note(format!("note: {note}"));
    }
    if inference.alloy.is_none() {
        let finished = Vec::from_iter(inference.findings.iter().map(|own| own.predicate.as_str()));
        let finished = if finished.is_empty() {
            "none".to_owned()
        } else {
            finished.join(", ")
        };
        terminal::note(format!(
            "incomplete, so no spec was written; predicates finished: {finished}"
        ));
    }
    Ok(match inference.alloy {
        _ if inference.findings.iter().any(Finding::has_counterexample) => Exit::Failed,
        Some(_) => Exit::Held,
        None => Exit::Incomplete,
    })
}

impl Args {
    pub fn files(&self) -> Files<'_> {
        let files = Files::default().reads(&self.recordings).reads(&self.spec);
        let files = files.writes("--output", &self.output, self.kind());
        files.writes("--inputs", &self.inputs, Kind::Regressions)
    }

    fn kind(&self) -> Kind {
        Kind::Spec {
            may_replace: self.force,
        }
    }

    fn print(&self, inference: &Inference) -> Result<(), Failure> {
        let Inference {
            findings,
            alloy,
            notes,
        } = inference;
        if self.common.json {
            for finding in findings {
                let mut object = json!(finding);
                object["complete"] = Value::Bool(true);
                terminal::print(object)?;
            }
            terminal::print(
                json!({ "alloy": alloy, "notes": notes, "complete": alloy.is_some() }),
            )?;
        } else if self.spec.is_some() {
            terminal::print(report(findings))?;
        } else if self.output.is_some() {
            findings.iter().try_for_each(terminal::print)?;
        } else if let Some(alloy) = alloy {
            terminal::print(alloy.trim_end())?;
        }
        Ok(())
    }
}

pub fn report(findings: &[Finding]) -> String {
    Vec::from_iter(findings.iter().map(Finding::to_string)).join("\n\n")
}

/// Adds the findings' inputs to a regression file, and returns how many they are.
pub fn save(path: &Path, findings: &[Finding]) -> Result<usize, smallscope::Error> {
    let inputs = findings
        .iter()
        .flat_map(|own| &own.judgement)
        .flat_map(|own| &own.inputs);
    let inputs = Vec::from_iter(inputs.map(|own| {
        (
            &own.record,
            format!("none yet; it refutes `{}`", own.refutes),
        )
    }));
    save_inputs(path, &inputs).map(|()| inputs.len())
}
