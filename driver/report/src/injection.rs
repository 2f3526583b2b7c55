//! What fault injection counted, and how it reads.

use serde::{Deserialize, Serialize};

use crate::Report;
use crate::Summary;
use alloy_lite::words::{columns, count, grouped};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Input,
    Output,
}

/// What the function did when it met a fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reaction {
    None,
    Panic,
    /// Or it hung.
    Crash,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Injection {
    #[serde(flatten)]
    all: Counts,
    /// If not, the function never met a fault that breaks its precondition.
    is_compared: bool,
    /// The real calls whose outputs the function could not be given again.
    pub unrepeated_calls: u64,
    fields: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Row {
    side: Side,
    field: String,
    #[serde(flatten)]
    counts: Counts,
    /// The first fault that the spec did not notice.
    missed: Option<String>,
}

/// Of faults, by who noticed them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Counts {
    faults: u64,
    by_spec: u64,
    by_code: u64,
    by_both: u64,
    crashes: u64,
}

impl Counts {
    fn add(&mut self, by_spec: bool, reaction: Reaction) {
        let by_code = reaction == Reaction::Panic;
        self.faults += 1;
        self.by_spec += u64::from(by_spec);
        self.by_code += u64::from(by_code);
        self.by_both += u64::from(by_spec && by_code);
        self.crashes += u64::from(reaction == Reaction::Crash);
    }

    fn cells(&self, is_compared: bool) -> Vec<String> {
        let (spec_only, code_only) = (self.by_spec - self.by_both, self.by_code - self.by_both);
        let neither = self.faults - self.by_spec - code_only;
        let counts = match is_compared {
            true => vec![self.faults, spec_only, self.by_both, code_only, neither],
            false => vec![self.faults, self.by_spec, self.faults - self.by_spec],
        };
        counts.into_iter().map(grouped).collect()
    }

    /// Rounded down, so that 100% means all.
    fn share(&self, noticed: u64) -> String {
        let percent = (100 * noticed).checked_div(self.faults).unwrap_or(0);
        format!(
            "{} of {} ({percent}%)",
            grouped(noticed),
            count(self.faults, "fault")
        )
    }
}

impl Injection {
    pub fn new(is_compared: bool) -> Self {
        Self {
            is_compared,
            ..Self::default()
        }
    }

    pub fn count(
        &mut self,
        side: Side,
        field: String,
        by_spec: bool,
        reaction: Reaction,
        example: impl FnOnce() -> String,
    ) {
        let reaction = if self.is_compared {
            reaction
        } else {
            Reaction::None
        };
        let found =
            (self.fields).binary_search_by(|row| (row.side, &row.field).cmp(&(side, &field)));
        let position = found.unwrap_or_else(|position| {
            let (counts, missed) = (Counts::default(), None);
            self.fields.insert(
                position,
                Row {
                    side,
                    field,
                    counts,
                    missed,
                },
            );
            position
        });
        let row = &mut self.fields[position];
        row.counts.add(by_spec, reaction);
        self.all.add(by_spec, reaction);
        if !by_spec {
            row.missed.get_or_insert_with(example);
        }
    }

    pub fn add_to(self, summary: &mut Summary) {
        summary.notes.extend(self.notes());
        let parts = [self.shares(), self.table(), self.misses()];
        summary.details = Some(parts.join("\n\n").trim_end().to_owned());
        summary.injection = Some(self);
    }

    fn shares(&self) -> String {
        let all = &self.all;
        let mut text = format!("the spec noticed {}", all.share(all.by_spec));
        if self.is_compared {
            text += &format!(
                "\nthe code's own assertions noticed {}",
                all.share(all.by_code)
            );
        }
        if all.crashes > 0 {
            text += &format!("; {} more made it crash or hang", grouped(all.crashes));
        }
        text
    }

    fn table(&self) -> String {
        let header: &[&str] = match self.is_compared {
            true => &[
                "corrupted",
                "faults",
                "spec only",
                "both",
                "code only",
                "neither",
            ],
            false => &["corrupted", "faults", "noticed", "missed"],
        };
        let rows = self
            .fields
            .iter()
            .map(|row| (row.title(&row.field), &row.counts));
        let rows = (rows.chain([("all".to_owned(), &self.all)]))
            .map(|(title, counts)| [vec![title], counts.cells(self.is_compared)].concat());
        let header = header.iter().map(|&title| title.to_owned()).collect();
        let rows: Vec<Vec<String>> = [header].into_iter().chain(rows).collect();
        format!("  {}", columns(&rows, |column| column > 0).join("\n  "))
    }

    fn misses(&self) -> String {
        let example = |row: &Row| Some(format!("\n  {}", row.title(row.missed.as_ref()?)));
        match String::from_iter(self.fields.iter().filter_map(example)) {
            none if none.is_empty() => none,
            examples => format!("the first fault that the spec missed in each field:{examples}"),
        }
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.is_compared {
            notes.push("the code's own assertions were not tried, as only a child process can be given a corrupt state".to_owned());
        } else if !cfg!(debug_assertions) {
            notes.push("this is a release build, so a `debug_assert!` counts only where its package keeps it on".to_owned());
        }
        if self.unrepeated_calls > 0 {
            notes.push(format!(
                "the code's own assertions never saw the outputs of {}, as the same call cannot be made again",
                count(self.unrepeated_calls, "call")
            ));
        }
        notes
    }
}

impl Row {
    fn title(&self, text: &str) -> String {
        match self.side {
            Side::Input => format!("input  {text}"),
            Side::Output => format!("output {text}"),
        }
    }
}

impl Report {
    /// After `Check::inject_faults`: how many faults the spec
    /// noticed, and how many there were.
    pub fn faults_noticed(&self) -> Option<(u64, u64)> {
        let all = &self.summary().injection.as_ref()?.all;
        Some((all.by_spec, all.faults))
    }
}
