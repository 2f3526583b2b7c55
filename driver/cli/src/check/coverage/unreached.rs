//! Listing the code that no input reached.

use std::collections::BTreeMap;
use std::path::Path;

use alloy_lite::words::columns;
use serde_json::{Value, json};

use super::counts::{self, Counts, File, Span};
use crate::files::canonical;
use crate::terminal::counted;

const QUOTED_CHARACTERS: usize = 100;

/// The regions that were not reached, in the functions that were entered.
pub fn json(counts: &Counts) -> Vec<Value> {
    let mut all = Vec::new();
    for (path, file) in counts.files() {
        let (path, regions) = (shown(path), counts::regions(file.functions(true)));
        let unreached = regions.iter().filter(|&(_, &count)| count == 0);
        all.extend(
            unreached.map(|(span, _)| json!({"file": path, "start": span.start, "end": span.end})),
        );
    }
    all
}

/// A paragraph for each kind of code that was not reached.
pub fn text(counts: &Counts) -> Vec<String> {
    let (mut lines, mut functions, mut untouched) = (Vec::new(), Vec::new(), 0);
    for (path, file) in counts.files() {
        if file.functions(true).next().is_none() {
            untouched += 1;
            continue;
        }
        let quoter = Quoter::new(path);
        lines.extend(quoter.unreached(&counts::regions(file.functions(true))));
        functions.extend(never_entered(file).map(|line| quoter.row(line, None)));
    }
    let paragraph = |title: &str, rows: Vec<Vec<String>>| {
        (!rows.is_empty()).then(|| format!("{title}\n  {}", columns(&rows, |_| false).join("\n  ")))
    };
    let paragraphs = [
        paragraph("never reached, in the functions that were entered:", lines),
        paragraph("never entered, in the same files:", functions),
        (untouched > 0).then(|| {
            format!(
                "nothing was entered in {}",
                counted(untouched, "other file")
            )
        }),
    ];
    paragraphs.into_iter().flatten().collect()
}

/// Their first lines, without those of their closures.
fn never_entered(file: &File) -> impl Iterator<Item = usize> {
    let mut until = (0, 0);
    file.functions(false).filter_map(move |(extent, _)| {
        let is_outermost = extent.start >= until;
        until = until.max(extent.end);
        is_outermost.then_some(extent.start.0)
    })
}

struct Quoter {
    path: String,
    lines: Vec<String>,
}

impl Quoter {
    fn new(path: &Path) -> Self {
        let text = crate::files::read(path).unwrap_or_default();
        Self {
            path: shown(path),
            lines: text.lines().map(str::to_owned).collect(),
        }
    }

    /// A line that ran in part has the column at which the rest starts.
    fn unreached(&self, regions: &BTreeMap<Span, u64>) -> Vec<Vec<String>> {
        let lines = counts::lines(regions);
        let whole = lines.iter().filter(|&(_, &count)| count == 0);
        let mut places = BTreeMap::from_iter(whole.map(|(&line, _)| (line, None)));
        for (span, _) in regions.iter().filter(|&(_, &count)| count == 0) {
            let (line, column) = span.start;
            // The brace that opens a block says nothing that the block's lines do not.
            if self.line(line).get(column - 1..).map(str::trim) != Some("{") {
                places.entry(line).or_insert(Some(column));
            }
        }
        Vec::from_iter(
            places
                .into_iter()
                .map(|(line, column)| self.row(line, column)),
        )
    }

    fn row(&self, line: usize, column: Option<usize>) -> Vec<String> {
        let text = self.line(line);
        let before = column.and_then(|column| text.get(..column - 1));
        let column = before.map_or(String::new(), |before| {
            format!(":{}", before.chars().count() + 1)
        });
        let printable = text
            .trim()
            .chars()
            .map(|c| if c.is_control() { ' ' } else { c });
        vec![
            format!("{}:{line}{column}", self.path),
            printable.take(QUOTED_CHARACTERS).collect(),
        ]
    }

    fn line(&self, number: usize) -> &str {
        self.lines.get(number - 1).map_or("", String::as_str)
    }
}

/// Relative, if it is below the current folder.
fn shown(path: &Path) -> String {
    let here = canonical(Path::new("."));
    path.strip_prefix(here)
        .unwrap_or(path)
        .display()
        .to_string()
}
