//! Reading and writing files, and the reports that a run of checks writes beside its output.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use smallscope::{Error, Report};
use tempfile::TempDir;

use crate::exit::Failure;
use crate::judged::Judged;
use crate::junit;
use crate::outputs::{self, Files, Kind};
use crate::page::Page;

#[derive(clap::Args)]
pub struct ReportFiles {
    /// Also write the results as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl ReportFiles {
    pub fn files(&self) -> Files<'_> {
        let files = Files::default().writes("--report", &self.report, Kind::Page);
        files.writes("--junit", &self.junit, Kind::Junit)
    }

    pub fn are_wanted(&self) -> bool {
        self.report.is_some() || self.junit.is_some()
    }

    /// Call it once, with the reports of all the checks that were run.
    pub fn write(&self, reports: &[Report]) -> Result<(), Failure> {
        self.write_judged(&Vec::from_iter(reports.iter().cloned().map(Judged::from)))
    }

    /// The same, where some of the checks may be meant to fail.
    pub fn write_judged(&self, checks: &[Judged]) -> Result<(), Failure> {
        let page = self
            .report
            .as_deref()
            .map(|path| outputs::write(path, Kind::Page, &Page::of_checks(checks).html()));
        let junit = self
            .junit
            .as_deref()
            .map(|path| outputs::write(path, Kind::Junit, &junit::xml(checks)?));
        page.into_iter().chain(junit).collect()
    }
}

/// For a file in a temporary folder. It makes the file's own folder too.
pub fn write_scratch(path: &Path, text: &str) -> Result<(), Failure> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder
        .and_then(|()| std::fs::write(path, text))
        .map_err(|error| Failure::new(format!("cannot write {}: {error}", path.display())))
}

/// The bytes as UTF-8. A byte order mark tells their encoding, and is dropped.
pub fn decoded<R: Read>(bytes: R) -> impl BufRead + use<R> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    BufReader::new(decoder.utf8_passthru(true).strip_bom(true).build(bytes))
}

/// Streams a text file, so that its length costs no memory.
pub fn open(path: &Path) -> Result<impl BufRead + use<>, Failure> {
    let file = File::open(path).map_err(|error| unreadable(path, &error))?;
    Ok(decoded(file))
}

pub fn read(path: &Path) -> Result<String, Failure> {
    let bytes = std::fs::read(path).map_err(|error| unreadable(path, &error))?;
    let text = alloy_lite::decode(&bytes).map_err(|error| unreadable(path, &error))?;
    Ok(text.into_owned())
}

pub fn unreadable(path: &Path, error: &dyn Display) -> Failure {
    Failure::new(format!("cannot read {}: {error}", path.display()))
}

/// It is removed when it is dropped.
pub fn temporary_folder() -> Result<TempDir, Error> {
    TempDir::with_prefix("smallscope-")
        .map_err(|error| Error::new(format!("cannot make a temporary folder: {error}")))
}

/// The path as it is, if it does not exist.
pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
