//! Reading recordings from the disk.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use smallscope_plan::Error;
use smallscope_report::State;
use smallscope_report::recording::VERSION as RECORDING_VERSION;
use smallscope_translate::Interrupt;

use super::header::Header;
use crate::Stop;

const EXTENSION: &str = "jsonl";
const MAX_LINE_BYTES: usize = 64 << 20;
/// The most objects and items of a state that is used.
pub const MAX_SIZE: usize = 1000;

pub struct Recording {
    pub path: String,
    pub header: Header,
    /// No two are the same.
    pub entries: Vec<Entry>,
    pub too_large: u64,
}

#[derive(Deserialize)]
pub struct Entry {
    pub before: State,
    pub after: Option<State>,
    /// `file:line`.
    #[serde(skip)]
    pub origin: String,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

/// A folder stands for its recordings, in the order of their names.
pub fn read_all(paths: &[PathBuf], interrupt: &Interrupt) -> Result<Vec<Recording>, Stop> {
    let mut recordings = Vec::new();
    for path in paths {
        let files = if path.is_dir() {
            listed(path)?
        } else {
            vec![path.clone()]
        };
        for file in files {
            recordings.push(read(&file, interrupt)?);
        }
    }
    Ok(recordings)
}

fn listed(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(folder).and_then(|entries| {
        let paths = entries.map(|entry| Ok(entry?.path()));
        paths.collect::<Result<Vec<_>, _>>()
    });
    let mut files = entries.map_err(|error| unreadable(folder, &error))?;
    files.retain(|file| file.extension().is_some_and(|own| own == EXTENSION));
    files.sort();
    if files.is_empty() {
        return Err(Error::new(format!(
            "{} holds no recording\nRecord with `smallscope::Recorder`, and run the tests with SMALLSCOPE_RECORD set to that folder.",
            folder.display()
        )));
    }
    Ok(files)
}

fn unreadable(path: &Path, error: &std::io::Error) -> Error {
    Error::new(format!("cannot read {}: {error}", path.display()))
}

pub fn damaged(place: &str, fault: &str) -> Error {
    Error::new(format!(
        "{place}: the recording is damaged: {fault}\nDelete it, and record again."
    ))
}

fn read(path: &Path, interrupt: &Interrupt) -> Result<Recording, Stop> {
    let file = File::open(path).map_err(|error| unreadable(path, &error))?;
    let mut lines = Lines {
        path,
        reader: BufReader::new(
            DecodeReaderBytesBuilder::new()
                .utf8_passthru(true)
                .strip_bom(true)
                .build(file),
        ),
        number: 0,
    };
    let Some(first) = lines.next()? else {
        return Err(damaged(&path.display().to_string(), "it is empty").into());
    };
    let Versioned { version } = lines.parse(&first)?;
    if version != u64::from(RECORDING_VERSION) {
        return Err(Stop::from(Error::new(format!(
            "{}: the recording has version {version}, but this smallscope reads only version {RECORDING_VERSION}",
            lines.place()
        ))));
    }
    let header: Header = lines.parse(&first)?;
    (header.validate()).map_err(|fault| damaged(&lines.place(), &fault))?;
    let (mut entries, mut seen, mut too_large) = (Vec::new(), BTreeSet::new(), 0);
    while let Some(line) = lines.next()? {
        Stop::if_raised(interrupt)?;
        if seen.contains(&line) {
            continue;
        }
        let entry: Entry = lines.parse(&line)?;
        if entry
            .after
            .iter()
            .chain([&entry.before])
            .any(|state| size(state) > MAX_SIZE)
        {
            too_large += 1;
            continue;
        }
        seen.insert(line);
        let origin = lines.place();
        entries.push(Entry { origin, ..entry });
    }
    Ok(Recording {
        path: path.display().to_string(),
        header,
        entries,
        too_large,
    })
}

/// The objects, and the items of each collection but its first.
fn size(state: &State) -> usize {
    let fields = state
        .objects
        .iter()
        .flat_map(|object| object.fields.values());
    let contents = fields.chain(state.arguments.values());
    let items = contents.map(|content| content.data().len().saturating_sub(1));
    state.objects.len() + items.sum::<usize>()
}

struct Lines<'p> {
    path: &'p Path,
    reader: BufReader<DecodeReaderBytes<File, Vec<u8>>>,
    number: usize,
}

impl Lines<'_> {
    fn place(&self) -> String {
        format!("{}:{}", self.path.display(), self.number)
    }

    /// The next that is not blank.
    fn next(&mut self) -> Result<Option<Vec<u8>>, Error> {
        loop {
            let mut line = Vec::new();
            let mut limited = (&mut self.reader).take(MAX_LINE_BYTES as u64 + 1);
            let read = limited.read_until(b'\n', &mut line);
            self.number += 1;
            match read.map_err(|error| unreadable(self.path, &error))? {
                0 => return Ok(None),
                length if length > MAX_LINE_BYTES => {
                    let (place, limit) = (self.place(), MAX_LINE_BYTES >> 20);
                    return Err(Error::new(format!(
                        "{place}: a line of a recording has at most {limit} MiB"
                    )));
                }
                _ => {}
            }
            if !line.trim_ascii().is_empty() {
                return Ok(Some(line.trim_ascii_end().to_vec()));
            }
        }
    }

    fn parse<T: DeserializeOwned>(&self, line: &[u8]) -> Result<T, Error> {
        serde_json::from_slice(line).map_err(|error| {
            let (place, text) = (self.place(), error.to_string());
            let fault = text
                .rsplit_once(" at line ")
                .map_or(&*text, |(fault, _)| fault);
            damaged(&format!("{place}:{}", error.column().max(1)), fault)
        })
    }
}
