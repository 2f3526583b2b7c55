//! A report as a person reads it.

use std::fmt;

use super::{Report, Sequences, Size, Stage, StageName, Summary};
use alloy_lite::words::{columns, count, grouped};

impl Report {
    /// The text that `Display` gives, with ANSI colours if `color` is true.
    pub fn render(&self, color: bool) -> String {
        let summary = self.summary();
        let mut parts = vec![summary.verdict(color)];
        let smallest = summary.counterexamples.first().or(summary
            .causes
            .first()
            .and_then(|cause| cause.example.as_ref()));
        if let Some(smallest) = smallest {
            let which = match summary
                .failed_stage_beyond_the_scope()
                .map(|stage| stage.name)
            {
                Some(StageName::Samples) => "a shrunk",
                Some(_) => "an edge-case",
                None if summary.kept.is_replay => "the saved",
                None if summary.shard.is_some() => "this shard's smallest",
                None => "the smallest",
            };
            parts.push(format!(
                "{which} counterexample (size {}) {}",
                smallest.size(),
                smallest.render(color)
            ));
        }
        if let Some(test) = smallest.and_then(|smallest| smallest.test()) {
            parts.push(format!("as a test:\n\n{}", test.trim_end()));
        }
        if summary.failed > 1 && !summary.causes.is_empty() {
            parts.push(summary.failures_by_cause());
        }
        parts.push(
            summary
                .details
                .clone()
                .unwrap_or_else(|| summary.coverage()),
        );
        parts.extend(summary.all_notes().map(|note| format!("note: {note}")));
        parts.extend(self.warnings().map(|warning| format!("warning: {warning}")));
        if let Some(replay) = summary.replay.as_ref().filter(|_| summary.failed > 0) {
            parts.push(format!("replay: {replay}"));
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// `unwrap_err` and `assert_eq!` print this form, so it is the readable one too.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl Summary {
    /// The verdict in a word or a few, and the counts behind it.
    pub fn outcome(&self) -> (&'static str, String) {
        let inputs = count(self.inputs, "input");
        let (word, counts) = match (
            self.failed,
            self.complete,
            self.failed_stage_beyond_the_scope(),
        ) {
            (failed, _, Some(stage)) => {
                let (passed, tried) = (
                    count(self.passed, "input"),
                    stage.counted(self.sequences.is_some()),
                );
                (
                    "FAILED",
                    format!(
                        "its {passed} passed, but {} of {tried} failed",
                        grouped(failed)
                    ),
                )
            }
            (0, true, _) if self.kept.skipped > 0 => ("no new failure", self.all_that_passed()),
            (1.., _, _) if self.kept.is_replay => (
                "FAILED",
                format!(
                    "replayed {}, {} failed",
                    count(self.inputs, "saved input"),
                    self.failed
                ),
            ),
            (0, true, _) => ("passed", self.all_that_passed()),
            (0, false, _) => ("INCOMPLETE", format!("stopped after {inputs}, none failed")),
            (_, true, _) if !self.keep_going => (
                "FAILED",
                format!("stopped at the first counterexample, after {inputs}"),
            ),
            (failed, complete, _) => {
                let start = if complete { "" } else { "cut short after " };
                (
                    "FAILED",
                    format!(
                        "{start}{inputs}, {} passed, {} failed",
                        grouped(self.passed),
                        grouped(failed)
                    ),
                )
            }
        };
        let selection = self
            .sequences
            .iter()
            .flat_map(|own| own.caveats(word == "passed"))
            .collect();
        (
            word,
            [vec![counts], selection, self.not_run(), self.kept.caveats()]
                .concat()
                .join("; "),
        )
    }

    /// What was exhausted, and then what was only tried.
    fn all_that_passed(&self) -> String {
        let inputs = count(self.inputs, "input");
        let later = self.later_stages().filter(|stage| stage.inputs > 0);
        let later: Vec<String> = later
            .map(|stage| stage.counted(self.sequences.is_some()))
            .collect();
        let later = later.join(" and ");
        match self.inputs {
            _ if later.is_empty() => format!("{inputs}, none failed"),
            0 if self.first_size_left_out.is_some() => {
                format!("too many inputs to exhaust any size, so only {later}")
            }
            0 if self.shard.is_none() => format!("no input of the scope is left, so only {later}"),
            _ => format!("{inputs} exhaustively, then {later} beyond it"),
        }
    }

    pub fn later_stages(&self) -> impl Iterator<Item = &Stage> {
        self.stages
            .iter()
            .filter(|stage| stage.name.is_beyond_the_scope())
    }

    /// What the edges and the samples ran.
    pub fn lines_beyond_the_scope(&self) -> Vec<String> {
        let stages = self.later_stages();
        stages
            .flat_map(|stage| stage.lines(self.sequences.is_some()))
            .collect()
    }

    /// Where the verdict holds, such as `at scope 3`.
    pub fn place(&self) -> String {
        match (
            self.failed_stage_beyond_the_scope(),
            self.first_size_left_out,
        ) {
            (Some(_), _) => format!("beyond scope {}", self.scope),
            (None, Some(size)) if self.inputs > 0 => {
                format!("at scope {} below size {size}", self.scope)
            }
            (None, _) => format!("at scope {}", self.scope),
        }
    }

    /// The inputs that were neither passes nor failures.
    fn not_run(&self) -> Vec<String> {
        let total = |of: fn(&Stage) -> u64| self.stages.iter().map(of).fold(0, u64::saturating_add);
        let totals = [
            (total(|stage| stage.assumed), "ruled out by `assume!`"),
            (
                total(|stage| stage.set_aside.count),
                "set aside as too costly",
            ),
        ];
        let totals = totals.into_iter().filter(|&(total, _)| total > 0);
        totals
            .map(|(total, what)| format!("{} {what}", grouped(total)))
            .collect()
    }

    /// The notes, and then the weaknesses that are no warnings.
    pub fn all_notes(&self) -> impl Iterator<Item = String> {
        let weaknesses = self.weaknesses.iter();
        let mild = weaknesses.filter(|weakness| weakness.kind.is_note());
        self.own_notes()
            .cloned()
            .chain(mild.map(ToString::to_string))
    }

    /// The first line of the report.
    pub fn verdict(&self, color: bool) -> String {
        let (word, counts) = self.outcome();
        let code = match self.failed {
            1.. => 31,
            0 if self.complete && self.kept.skipped == 0 => 32,
            0 => 33,
        };
        let word = if color {
            format!("\x1b[1;{code}m{word}\x1b[0m")
        } else {
            word.to_owned()
        };
        let shard = self
            .shard
            .as_ref()
            .map(|shard| format!(", shard {}/{}", shard.index, shard.count));
        let place = self.place();
        format!(
            "{}: {word} {place}{}: {counts}",
            self.name,
            shard.unwrap_or_default()
        )
    }

    fn failures_by_cause(&self) -> String {
        let rows: Vec<Vec<String>> = self
            .causes
            .iter()
            .map(|cause| vec![grouped(cause.failed), cause.name.clone()])
            .collect();
        format!(
            "failures by cause:\n  {}",
            columns(&rows, |column| column == 0).join("\n  ")
        )
    }

    /// What was run, and what was asked of it.
    fn coverage(&self) -> String {
        if self.failed > 0 && !self.keep_going || self.kept.is_replay {
            return String::new();
        }
        if self.sizes.is_empty() && !self.complete {
            return self.finished_sizes();
        }
        let header = ["size", "inputs", "failed"].map(str::to_owned).to_vec();
        let is_empty = |size: &Size| size.complete && size.inputs == 0;
        let runs = self.sizes.chunk_by(|a, b| is_empty(a) && is_empty(b));
        let rows: Vec<Vec<String>> = [header]
            .into_iter()
            .chain(runs.map(|sizes| self.row(sizes)))
            .collect();
        let mut lines: Vec<String> = columns(&rows, |column| column < 3)
            .iter()
            .map(|line| format!("  {line}"))
            .collect();
        lines.push(String::new());
        if !self.complete {
            lines.push(self.finished_sizes());
        }
        lines.extend(self.sequences.iter().flat_map(Sequences::lines));
        lines.extend(self.lines_beyond_the_scope());
        if self.kept.replayed > 0 {
            lines.push(format!(
                "replayed first: {}",
                count(self.kept.replayed, "saved input")
            ));
        }
        if !self.ranges.is_empty() {
            let ranges: Vec<String> = self
                .ranges
                .iter()
                .map(|(name, values)| format!("{name} in {values}"))
                .collect();
            lines.push(format!("values: {}", ranges.join("; ")));
        }
        lines.push(match self.postconditions.is_empty() {
            true => "checked: no postcondition, only that the function returns".to_owned(),
            false => format!("checked: {}", self.postconditions.join(", ")),
        });
        lines.join("\n")
    }

    pub fn finished_sizes(&self) -> String {
        match self.sizes.iter().rfind(|size| size.complete) {
            Some(last) => format!("finished: every size up to {}", last.size),
            None => "finished: no size".to_owned(),
        }
    }

    /// Of one size, or of several in a row that have no input.
    fn row(&self, sizes: &[Size]) -> Vec<String> {
        let size = &sizes[0];
        let (label, none) = match sizes {
            [_, .., last] => (
                format!("{}..={}", size.size, last.size),
                "<- no input has these sizes",
            ),
            _ => (size.size.to_string(), "<- no input has this size"),
        };
        let remark = match size {
            Size {
                complete: false, ..
            } => "<- not finished",
            Size { inputs: 0, .. } if self.shard.is_none() && !self.kept.leaves_inputs_out() => {
                none
            }
            _ => "",
        };
        vec![
            label,
            grouped(size.inputs),
            grouped(size.failed),
            remark.to_owned(),
        ]
    }
}
