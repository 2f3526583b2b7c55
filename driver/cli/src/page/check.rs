//! One check on the page: its verdict, its sizes, and its failures by cause.

use alloy_lite::words::{count, grouped};
use smallscope::{Counterexample, Report};
use smallscope_report::{Cause, Failure, Record, Size, StageName, Summary};

use super::slide::Call;
use super::{Page, remarks_html};
use crate::exit::Exit;
use crate::judged::{Judged, has_begun};
use crate::markup::escape;

/// With these, a million failures make a page no larger than a hundred do.
const MAX_SLIDES_OF_CAUSE: usize = 25;
const MAX_SLIDES_OF_CHECK: usize = 200;

pub(super) struct Section {
    pub title: String,
    pub has_held: bool,
    /// Its link in the list of checks.
    pub tab: String,
    pub html: String,
}

impl Page {
    pub(super) fn section(&mut self, check: &Judged) -> Section {
        let (report, summary) = (&check.report, check.report.summary());
        let (first, name) = (self.next_id(), escape(&summary.name));
        let (causes, mut slides) = self.causes(summary);
        if let Some(details) = &summary.details {
            slides += &self.slide(&format!("<pre>{}</pre>", escape(details)));
        }
        if self.next_id() == first {
            slides = self.slide(&without_counterexample(report));
        }
        let (word, counts) = summary.outcome();
        let word = check.ruling.clone().unwrap_or_else(|| word.to_lowercase());
        let warnings = report.warnings().count() as u64;
        let (class, text) = match check.exit {
            Exit::Held if warnings > 0 => {
                ("unsure", format!("{word}, {}", count(warnings, "warning")))
            }
            Exit::Held if report.skipped() == 0 => ("passed", word),
            Exit::Held | Exit::Incomplete => ("unsure", word),
            Exit::Failed | Exit::BadInput => ("failed", word),
        };
        let badge = format!("<span class=\"badge {class}\">{}</span>", escape(&text));
        let shard = summary
            .shard
            .as_ref()
            .map(|shard| format!(", shard {}/{}", shard.index, shard.count));
        let extent = match has_begun(summary) {
            true => format!(
                "{}{}: {}",
                capitalised(&summary.place()),
                shard.unwrap_or_default(),
                escape(&counts)
            ),
            false => String::new(),
        };
        let remarks =
            remarks_html("warning", report.warnings()) + &remarks_html("note", summary.all_notes());
        Section {
            title: format!("{}: {text}", summary.name),
            has_held: check.exit == Exit::Held,
            tab: format!("<a href=\"#{first}\">{badge} {name}</a>"),
            html: format!(
                "<section class=\"group check\" data-verdict=\"{class}\">\n<header><h1>{badge} {name}</h1><p>{extent}</p>{remarks}</header>\n<aside>{causes}{}</aside>\n<div class=\"slides\">{slides}</div>\n</section>\n",
                coverage(summary)
            ),
        }
    }

    /// For a run that does not count its failures by cause.
    fn ungrouped(&mut self, summary: &Summary) -> String {
        let slide = |(number, kept): (usize, &Counterexample)| {
            self.call_slide(&Call {
                place: &format!("Counterexample {number} of {}", grouped(summary.failed)),
                record: kept.record(),
                failure: kept.record().failures.first(),
                summary: Some(summary),
            })
        };
        (1..=MAX_SLIDES_OF_CAUSE)
            .zip(&summary.counterexamples)
            .map(slide)
            .collect()
    }

    /// The list of causes, and the slides that it links to.
    fn causes(&mut self, summary: &Summary) -> (String, String) {
        if summary.causes.is_empty() {
            return (String::new(), self.ungrouped(summary));
        }
        let (mut links, mut slides) = (String::new(), String::new());

        let room = (MAX_SLIDES_OF_CHECK / summary.causes.len()).clamp(1, MAX_SLIDES_OF_CAUSE);
        for cause in &summary.causes {
            let (id, count) = (self.next_id(), grouped(cause.failed));
            links += &format!(
                "<a href=\"#{id}\"><span>{}</span><b>{count}</b></a>",
                escape(&cause.name)
            );
            let smallest = summary
                .counterexamples
                .iter()
                .filter_map(|kept| blame(cause, kept));
            let mut members: Vec<_> = smallest.take(room).collect();
            if members.is_empty() {
                members.extend(
                    cause
                        .example
                        .iter()
                        .filter_map(|example| blame(cause, example)),
                );
            }
            slides += "<div class=\"cause\">";
            for (number, (record, failure)) in (1..).zip(members) {
                let (size, stage) = (record.size, summary.failed_stage_beyond_the_scope());
                let origin = stage.map_or("", |stage| match stage.name {
                    StageName::Samples => " · a sample, shrunk",
                    _ => " · an edge case",
                });
                slides += &self.call_slide(&Call {
                    place: &format!(
                        "Counterexample {number} of {count} with this cause · size {size}{origin}"
                    ),
                    record,
                    failure,
                    summary: Some(summary),
                });
            }
            slides += "</div>";
        }
        (
            format!("<h3>Failures by cause</h3><nav class=\"causes\">{links}</nav>"),
            slides,
        )
    }
}

/// If it has this cause: its record, and its failed conjunct or None for a fault.
fn blame<'r>(cause: &Cause, kept: &'r Counterexample) -> Option<(&'r Record, Option<&'r Failure>)> {
    let record = kept.record();
    let failure = record
        .failures
        .iter()
        .find(|failure| failure.name == cause.name);
    let is_its_fault = record.fault.iter().any(|fault| fault.cause() == cause.name);
    (failure.is_some() || is_its_fault).then_some((record, failure))
}

/// `at scope 3` becomes `Scope 3`.
fn capitalised(place: &str) -> String {
    let (first, rest) = place.trim_start_matches("at ").split_at(1);
    first.to_uppercase() + rest
}

fn without_counterexample(report: &Report) -> String {
    let summary = report.summary();
    let is_partial = summary.shard.is_some()
        || summary.kept.is_replay
        || summary.first_size_left_out.is_some()
        || summary.kept.leaves_inputs_out()
        || summary
            .sequences
            .as_ref()
            .is_some_and(|own| !own.purposes.is_empty());
    let heading = match (summary.failed, summary.complete) {
        (0, true) if is_partial => "No input that was run fails, but some were left out".to_owned(),
        (0, true) => format!("No input within scope {} fails", summary.scope),
        (0, false) if !has_begun(summary) => "Not a pass: no input was run".to_owned(),
        (0, false) => format!(
            "Not a pass: the run was cut short; {}",
            summary.finished_sizes()
        ),
        _ => "No counterexample was kept".to_owned(),
    };
    format!("<h2>{heading}</h2>")
}

fn coverage(summary: &Summary) -> String {
    let rows: String = summary
        .sizes
        .iter()
        .map(|size| row(size, summary))
        .collect();
    let list = |title: &str, items: Vec<String>| {
        let items: String = items
            .iter()
            .map(|item| format!("<li>{}</li>", escape(item)))
            .collect();
        if items.is_empty() {
            items
        } else {
            format!("<h3>{title}</h3><ul>{items}</ul>")
        }
    };
    let sequences = summary.sequences.iter().flat_map(|own| own.lines());
    let ranges = summary
        .ranges
        .iter()
        .map(|(name, values)| format!("{name} in {values}"));
    let checked = match summary.postconditions.is_empty() {
        true if summary.details.is_none() && has_begun(summary) => {
            vec!["only that the function returns".to_owned()]
        }
        _ => summary.postconditions.clone(),
    };
    let table = (!rows.is_empty()).then(|| format!("<h3>Inputs by size</h3><table><tr><th>size</th><th>inputs</th><th>failed</th></tr>{rows}</table>"));
    format!(
        "{}{}{}{}",
        table.unwrap_or_default(),
        list("Beyond the scope", summary.lines_beyond_the_scope()),
        list("Checked", checked),
        list("Values", sequences.chain(ranges).collect())
    )
}

fn row(size: &Size, summary: &Summary) -> String {
    let remark = match size {
        Size {
            complete: false, ..
        } => "<small>not finished</small> ",
        Size { inputs: 0, .. } if summary.shard.is_none() && !summary.kept.leaves_inputs_out() => {
            "<small>no input has this size</small> "
        }
        _ => "",
    };
    let class = if size.failed > 0 {
        " class=\"failed\""
    } else {
        ""
    };
    let (inputs, failed) = (grouped(size.inputs), grouped(size.failed));
    format!(
        "<tr><td>{}</td><td>{remark}{inputs}</td><td{class}>{failed}</td></tr>",
        size.size
    )
}
