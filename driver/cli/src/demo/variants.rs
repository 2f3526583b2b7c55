//! The demo that checks each variant of the conference entity, until it first fails.

use alloy_lite::words::count;
use smallscope::{Counterexample, Error, Report};
use smallscope_report::{Cause, Summary};
use smallscope_subjects::conference::{VARIANTS, Variant, checks};

use super::catalog::Request;

/// In its report, each variant counts as one input.
pub fn run(request: &Request) -> Result<Report, Error> {
    let run = |variant| {
        let check = request.set_up(checks::of_variant(variant).scope(request.scope));
        check.max_counterexamples(1).run()
    };
    let reports: Vec<Report> = VARIANTS.iter().map(run).collect::<Result<_, _>>()?;
    let caught = reports.iter().flat_map(|own| own.counterexamples().first());
    let mut counterexamples = Vec::from_iter(caught.cloned());
    counterexamples.sort_by_key(Counterexample::size);
    let mut causes: Vec<Cause> = Vec::new();
    for cause in reports.iter().flat_map(|report| &report.summary().causes) {
        match causes.iter_mut().find(|known| known.name == cause.name) {
            Some(known) => known.failed += 1,
            None => causes.push(cause.clone()),
        }
    }
    let is_judged = |report: &&Report| report.is_complete() || report.failed() > 0;
    let accounts = Vec::from_iter(VARIANTS.iter().zip(&reports).map(account));
    Ok(request.report(Summary {
        inputs: reports.iter().filter(is_judged).count() as u64,
        failed: counterexamples.len() as u64,
        complete: reports.iter().all(Report::is_complete),
        counterexamples,
        causes,
        context: reports.iter().find_map(|own| own.summary().context.clone()),
        details: Some(accounts.join("\n")),
        ..Summary::default()
    }))
}

fn account((variant, report): (&Variant, &Report)) -> String {
    let title = format!("{:?} dropped ({})", variant.kind, variant.purpose);
    let Some(example) = report.counterexamples().first() else {
        return match variant.excuse {
            _ if !report.is_complete() => format!("{title}: NOT FINISHED"),
            Some(excuse) => format!("{title}: conforms, as {excuse}"),
            None => format!("{title}: NOT CAUGHT"),
        };
    };
    let remark = match example.size() > report.summary().scope + 1 {
        true => " from a shortened walk",
        false => ", a shortest trace",
    };
    let calls: String = example.calls().map(|call| format!("\n  {call}")).collect();
    format!(
        "{title}: caught in {}{remark}{calls}",
        count(example.size() as u64, "call")
    )
}
