//! What one check reached, scope by scope.

use alloy_lite::words::{columns, grouped};
use serde::Serialize;
use serde_json::{Value, json};
use smallscope::Report;

use super::counts::{Amount, Counts};
use super::unreached;
use crate::exit::Exit;
use crate::terminal::counted;

const HEADER: [&str; 6] = ["scope", "inputs", "regions", "share", "new", "lines"];

pub struct ScopeTable {
    name: String,
    /// The scope of the check's verdict, and whether that is a failure.
    top: usize,
    fails: bool,
    rows: Vec<Row>,
    /// The edges and samples of the verdict, together with all the scopes.
    beyond: Option<Row>,
    has_stopped: bool,
    counts: Counts,
}

#[derive(Serialize)]
struct Row {
    scope: usize,
    inputs: u64,
    failed: u64,
    /// Whether every input was run.
    complete: bool,
    /// At this scope or a smaller one.
    #[serde(flatten)]
    reached: Amount,
}

impl ScopeTable {
    pub(super) fn new(verdict: &Report) -> Self {
        Self {
            name: verdict.summary().name.clone(),
            top: verdict.summary().scope,
            fails: verdict.failed() > 0,
            rows: Vec::new(),
            beyond: None,
            has_stopped: false,
            counts: Counts::default(),
        }
    }

    pub(super) fn add(&mut self, report: &Report, counts: Counts) {
        let summary = report.summary();
        self.counts.merge(&counts, u64::max);
        self.has_stopped = summary.failed > 0 && !summary.keep_going;
        self.rows.push(Row {
            scope: summary.scope,
            inputs: summary.inputs,
            failed: summary.failed,
            complete: summary.complete && !self.has_stopped,
            reached: self.counts.reached(),
        });
    }

    pub(super) fn add_later_stages(&mut self, verdict: &Report, counts: Counts) {
        let stages = || verdict.summary().later_stages();
        self.counts.merge(&counts, u64::max);
        self.beyond = Some(Row {
            scope: self.top,
            inputs: stages().map(|stage| stage.inputs).sum(),
            failed: stages().map(|stage| stage.failed).sum(),
            complete: stages().all(|stage| stage.complete),
            reached: self.counts.reached(),
        });
    }

    /// At a counterexample, as every larger scope would.
    pub(super) fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    pub(super) fn counts(&self) -> &Counts {
        &self.counts
    }

    pub(super) fn exit(&self) -> Exit {
        if self.has_failures() && !self.fails {
            Exit::Failed
        } else if self.is_complete() || self.has_stopped {
            Exit::Held
        } else {
            Exit::Incomplete
        }
    }

    fn is_complete(&self) -> bool {
        self.rows.len() == self.top.max(1) && self.rows.iter().all(|row| row.complete)
    }

    fn has_failures(&self) -> bool {
        self.rows.iter().any(|row| row.failed > 0)
    }

    pub fn json(&self) -> Value {
        let Amount { regions, lines } = self.counts.entered();
        json!({
            "complete": self.is_complete(),
            "regions": regions,
            "lines": lines,
            "scopes": self.rows,
            "beyond": self.beyond,
            "unreached": unreached::json(&self.counts),
        })
    }

    pub(super) fn text(&self) -> String {
        if self.rows.is_empty() {
            return format!("coverage of {}: no scope was measured", self.name);
        }
        let all = self.counts.entered();
        let mut lines = vec![format!(
            "coverage of {}: the functions that it entered have {} on {}",
            self.name,
            counted(all.regions as u64, "region"),
            counted(all.lines as u64, "line")
        )];
        let (mut table, mut earlier) = (vec![HEADER.map(str::to_owned).to_vec()], 0);
        let labelled = self.rows.iter().map(|row| (row.scope.to_string(), row));
        for (label, row) in labelled.chain(self.beyond.iter().map(|row| ("beyond".to_owned(), row)))
        {
            let regions = row.reached.regions;
            // Rounded down, so that 100% means all.
            let share = (100 * regions).checked_div(all.regions);
            let remark = match (row.failed, row.complete) {
                (0, true) => String::new(),
                (0, false) => "incomplete".to_owned(),
                (failed, true) => format!("{} failed", grouped(failed)),
                (_, false) => "stopped after a counterexample".to_owned(),
            };
            table.push(vec![
                label,
                grouped(row.inputs),
                grouped(regions as u64),
                share.map_or("-".to_owned(), |share| format!("{share}%")),
                grouped((regions - earlier) as u64),
                grouped(row.reached.lines as u64),
                remark,
            ]);
            earlier = regions;
        }
        lines.extend(columns(&table, |column| column < HEADER.len()));
        lines.extend(self.conclusion(all));
        lines.join("\n  ")
    }

    fn conclusion(&self, all: Amount) -> Option<String> {
        if self.has_failures() || self.beyond.as_ref().is_some_and(|row| row.failed > 0) {
            return Some(
                "a call that panics or crashes may count for code that it did not reach".to_owned(),
            );
        }
        if !self.is_complete() {
            return Some(format!(
                "incomplete: not every scope up to {} was run to its end",
                self.top
            ));
        }
        let most = self.counts.reached().regions;
        if self.rows.iter().all(|row| row.reached.regions < most) {
            return Some(format!(
                "the edges and samples reach code that scope {} does not",
                self.top
            ));
        }
        let least = self
            .rows
            .iter()
            .find(|row| most > 0 && row.reached.regions == most)?
            .scope;
        Some(if most == all.regions {
            format!("scope {least} is the least that reaches every region")
        } else if least == self.top {
            format!("scope {least} still reached more, so a larger one may too")
        } else {
            format!(
                "scope {least} is the least that reaches as much as scope {}",
                self.top
            )
        })
    }
}
