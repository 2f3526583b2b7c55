//! The demos of inference.

use alloy_lite::words::{columns, count, grouped};
use smallscope::{Error, Recorder, Report, Spec};
use smallscope_infer::{Condition, Finding, Options, infer};
use smallscope_plan::settings::SpecSource;
use smallscope_report::Summary;
use smallscope_subjects::inference::{Thorough, Weak};
use smallscope_translate::listing::Listing;
use tempfile::TempDir;

use super::catalog::Request;

/// After this many, the demo gives up and fails.
const MAX_ROUNDS: usize = 10;

/// Passes if `count` finds as many values under the proposed invariant as the spec allows.
pub fn recover(request: &Request, subject: &Thorough) -> Result<Report, Error> {
    let folder = recorded(subject.tests)?;
    let Some(alloy) = infer(&[folder.path().to_owned()], &options(request))?.alloy else {
        return Ok(report(request, 0, None, String::new()));
    };
    let command = Spec::parse("the proposed spec", &alloy)?.command("0")?;
    let listing = Listing {
        threads: 1,
        shard: None,
        on_progress: None,
        interrupt: &request.interrupt,
    };
    let counted = listing
        .count(command.problem()?)
        .map_err(|why| command.error(why))?;
    if !counted.is_complete {
        return Ok(report(request, 0, None, alloy));
    }
    let (proposed, specified) = (
        counted.total(),
        (subject.values)(subject.spec, request.scope)?,
    );
    let details = format!(
        "{alloy}\n`count` finds {} under this invariant, and {} allows {}.",
        count(proposed, "value"),
        subject.spec.name,
        grouped(specified)
    );
    Ok(report(
        request,
        proposed.max(specified),
        Some(proposed.abs_diff(specified)),
        details,
    ))
}

/// Adds the proposed inputs to the tests, round after round. Passes once no candidate is incorrect.
pub fn strengthen(request: &Request, subject: &Weak) -> Result<Report, Error> {
    let condition = |predicate: &str| Condition {
        call: None,
        predicate: predicate.to_owned(),
    };
    let (name, text) = (subject.spec.name.to_owned(), subject.spec.text.to_owned());
    let options = Options {
        spec: Some(SpecSource::Text { name, text }),
        invariants: vec![subject.invariant.to_owned()],
        pres: subject.pre.into_iter().map(condition).collect(),
        posts: vec![condition(subject.post)],
        ..options(request)
    };
    let folder = recorded(subject.tests)?;
    let header = ["round", "correct", "incorrect", "missing", "inputs added"];
    let (mut rows, mut added) = (vec![Vec::from(header.map(str::to_owned))], 0);
    loop {
        let inference = infer(&[folder.path().to_owned()], &options)?;
        if inference.alloy.is_none() {
            return Ok(report(
                request,
                added,
                None,
                columns(&rows, |_| true).join("\n"),
            ));
        }
        let (findings, round) = (&inference.findings, rows.len());
        let file = folder.path().join(format!("round-{round}.json"));
        let proposed = crate::infer::save(&file, findings)? as u64;
        let ran = (subject.more_tests)(&Recorder::to(folder.path()), &file);
        let total = |of: fn(&Finding) -> usize| findings.iter().map(of).sum::<usize>();
        let missing = total(|own| own.judgement.as_ref().map_or(0, |own| own.missing.len()));
        let cells = [
            round,
            total(|own| own.tally()[0]),
            total(|own| own.tally()[1]),
            missing,
            ran,
        ];
        rows.push(cells.map(|cell| cell.to_string()).into());
        added += ran as u64;
        if proposed == 0 || round == MAX_ROUNDS {
            let failed = total(|own| usize::from(own.has_counterexample())) as u64;
            let notes = String::from_iter(
                inference
                    .notes
                    .iter()
                    .map(|note| format!("\n\nnote: {note}")),
            );
            let table = columns(&rows, |_| true).join("\n");
            let details = format!(
                "{table}\n\nIn the last round:\n\n{}{notes}",
                crate::infer::report(findings)
            );
            return Ok(report(request, added.max(failed), Some(failed), details));
        }
    }
}

fn recorded(tests: fn(&Recorder)) -> Result<TempDir, Error> {
    let folder = crate::files::temporary_folder()?;
    tests(&Recorder::to(folder.path()));
    Ok(folder)
}

fn options(request: &Request) -> Options {
    Options {
        scope: request.scope,
        interrupt: request.interrupt.clone(),
        ..Options::default()
    }
}

/// `failed` is None if the demo was cut short.
fn report(request: &Request, inputs: u64, failed: Option<u64>, details: String) -> Report {
    request.report(Summary {
        inputs,
        failed: failed.unwrap_or(0),
        complete: failed.is_some(),

        details: Some(details),

        ..Summary::default()
    })
}
