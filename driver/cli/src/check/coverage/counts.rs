//! How often each region of the code under test ran.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::code::Code;
use super::llvm::Exported;
use crate::files::canonical;

/// LLVM derives most counts by subtraction, so a call that is cut short can leave one below zero.
const NEGATIVE: u64 = 1 << 62;
const CODE_REGION: u64 = 0;

/// Lines and columns count from 1, columns in bytes. The end is exclusive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Span {
    pub start: (usize, usize),
    pub end: (usize, usize),
}

/// The copies of a generic function count as one.
#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub calls: u64,
    regions: BTreeMap<Span, u64>,
}

/// A file's functions, by their extent.
#[derive(Default)]
pub struct File(pub BTreeMap<Span, Function>);

#[derive(Default)]
pub struct Counts(BTreeMap<PathBuf, File>);

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Amount {
    pub regions: usize,
    pub lines: usize,
}

impl Counts {
    pub fn of(exported: Vec<Exported>, code: &Code) -> Self {
        let (mut counts, mut paths) = (Self::default(), BTreeMap::new());
        for copy in &exported {
            let function = Function::of(copy);
            let Some((extent, path)) = function.extent().zip(copy.filenames.first()) else {
                continue;
            };
            let path = paths.entry(path).or_insert_with(|| canonical(path));
            if code.has(path, extent.start.0) {
                let file = counts.0.entry(path.clone()).or_default();
                file.merge(extent, &function, u64::saturating_add);
            }
        }
        counts
    }

    /// `join` gets the count here, or 0, and the other's.
    pub fn merge(&mut self, other: &Self, join: fn(u64, u64) -> u64) {
        for (path, functions) in &other.0 {
            let file = self.0.entry(path.clone()).or_default();
            for (&extent, function) in &functions.0 {
                file.merge(extent, function, join);
            }
        }
    }

    pub fn files(&self) -> impl Iterator<Item = (&Path, &File)> {
        self.0.iter().map(|(path, file)| (path.as_path(), file))
    }

    pub fn reached(&self) -> Amount {
        self.amount(|count| count > 0)
    }

    /// All that the functions which were entered hold.
    pub fn entered(&self) -> Amount {
        self.amount(|_| true)
    }

    fn amount(&self, counts: fn(u64) -> bool) -> Amount {
        let mut amount = Amount::default();
        for file in self.0.values() {
            let regions = regions(file.functions(true));
            amount.regions += regions.values().filter(|&&count| counts(count)).count();
            amount.lines += lines(&regions)
                .values()
                .filter(|&&count| counts(count))
                .count();
        }
        amount
    }
}

impl File {
    /// Those that were entered, or the others. A closure goes with the function that it is in.
    pub fn functions(&self, are_entered: bool) -> impl Iterator<Item = (&Span, &Function)> {
        let mut entered_until = (0, 0);
        self.0.iter().filter(move |(extent, function)| {
            if function.calls > 0 {
                entered_until = entered_until.max(extent.end);
            }
            (extent.start < entered_until) == are_entered
        })
    }

    fn merge(&mut self, extent: Span, other: &Function, join: fn(u64, u64) -> u64) {
        let own = self.0.entry(extent).or_insert_with(|| Function {
            name: other.name.clone(),
            calls: 0,
            regions: BTreeMap::new(),
        });
        own.calls = join(own.calls, other.calls);
        for (&span, &count) in &other.regions {
            let own = own.regions.entry(span).or_default();
            *own = join(*own, count);
        }
    }
}

impl Function {
    fn of(copy: &Exported) -> Self {
        let mut regions = BTreeMap::new();
        for &[line, column, end_line, end_column, count, file, _, kind] in &copy.regions {
            if file == 0 && kind == CODE_REGION {
                let span = Span {
                    start: (line as usize, column as usize),
                    end: (end_line as usize, end_column as usize),
                };
                regions.insert(span, if count < NEGATIVE { count } else { 0 });
            }
        }
        Self {
            name: copy.name.clone(),
            calls: copy.count,
            regions,
        }
    }

    fn extent(&self) -> Option<Span> {
        Some(Span {
            start: self.regions.keys().next()?.start,
            end: self.regions.keys().map(|span| span.end).max()?,
        })
    }
}

pub fn regions<'f>(
    functions: impl Iterator<Item = (&'f Span, &'f Function)>,
) -> BTreeMap<Span, u64> {
    let mut regions = BTreeMap::new();
    for (&span, &count) in functions.flat_map(|(_, function)| &function.regions) {
        let own = regions.entry(span).or_default();
        *own = count.max(*own);
    }
    regions
}

/// A line ran as often as the busiest region on it.
pub fn lines(regions: &BTreeMap<Span, u64>) -> BTreeMap<usize, u64> {
    let mut lines = BTreeMap::new();
    for (span, &count) in regions {
        for line in span.start.0..=span.end.0 {
            let own = lines.entry(line).or_default();
            *own = count.max(*own);
        }
    }
    lines
}
