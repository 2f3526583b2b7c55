//! Reading the results in a shard's output.

use std::fmt::Display;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::exit::Failure;
use crate::files::{self, unreadable};
use crate::shard::{self, Header};

/// One job's result in one shard.
pub struct ShardResult {
    pub path: PathBuf,
    pub header: Header,
    pub object: Value,
    /// How many lines come before it and after the previous result: the instances of `gen`.
    pub lines_before: u64,
    /// The index of the first of those lines, among the lines that are not blank.
    first_line: usize,
}

/// Only `shard` is kept, since millions of lines may be instances.
#[derive(Deserialize)]
struct Line {
    shard: Option<Value>,
}

impl ShardResult {
    pub fn is_complete(&self) -> bool {
        self.object["complete"] == true
    }

    /// Whether the test harness expected a failure of this check, and just the one that it had, if any.
    pub fn should_panic(&self) -> bool {
        self.object["shard"]["should_panic"] == true
    }

    pub fn refuse(&self, problem: impl Display) -> Failure {
        let Header { shard, job, .. } = &self.header;
        let path = self.path.display();
        Failure::new(format!("{path}: shard {shard} of {job} {problem}"))
    }

    /// Reads the file again, from the first of the lines before this result.
    pub fn reopen(&self) -> Result<impl Iterator<Item = io::Result<Vec<u8>>>, Failure> {
        if !self.path.is_file() {
            let error = io::Error::other("it is read twice, so it must be a regular file");
            return Err(unreadable(&self.path, &error));
        }
        let lines = lines(&self.path)?.skip(self.first_line);
        Ok(lines.map(|(_, line)| line))
    }
}

/// The lines that are not blank, each with its number.
fn lines(path: &Path) -> Result<impl Iterator<Item = (u64, io::Result<Vec<u8>>)>, Failure> {
    let all = (1..).zip(files::open(path)?.split(b'\n'));
    Ok(all.filter(|(_, line)| !line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty())))
}

pub fn results(path: &Path) -> Result<Vec<ShardResult>, Failure> {
    let (mut results, mut first_line, mut lines_before) = (Vec::new(), 0, 0);
    for (index, (number, line)) in lines(path)?.enumerate() {
        let line = line.map_err(|error| unreadable(path, &error))?;
        let at_fault = |problem| Failure::new(format!("{}:{number}: {problem}", path.display()));
        match parse(&line).map_err(at_fault)? {
            None => lines_before += 1,
            Some((header, object)) => results.push(ShardResult {
                path: path.to_owned(),
                header,
                object,
                lines_before: std::mem::take(&mut lines_before),
                first_line: std::mem::replace(&mut first_line, index + 1),
            }),
        }
    }
    if results.is_empty() || lines_before > 0 {
        return Err(Failure::new(format!(
            "{} does not end with a shard's result: it was cut short, or made without `--shard`",
            path.display()
        )));
    }
    Ok(results)
}

fn parse(line: &[u8]) -> Result<Option<(Header, Value)>, String> {
    let not_json = |error: serde_json::Error| {
        let column = error.column();
        format!(
            "not one JSON object, at column {column}: the shard was cut short, edited, or made without `--json`"
        )
    };
    let Some(shard) = serde_json::from_slice::<Line>(line)
        .map_err(not_json)?
        .shard
    else {
        return Ok(None);
    };
    if shard["format"] != shard::FORMAT {
        let (found, known) = (&shard["format"], shard::FORMAT);
        return Err(format!(
            "the shard has format {found}, but this version reads format {known}"
        ));
    }
    let header =
        Header::deserialize(shard).map_err(|why| format!("the shard is damaged: {why}"))?;
    if !header.shard.is_valid() {
        return Err(format!("there is no shard {}", header.shard));
    }
    Ok(Some((
        header,
        serde_json::from_slice(line).map_err(not_json)?,
    )))
}
