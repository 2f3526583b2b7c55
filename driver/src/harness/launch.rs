//! Running one test in a process of its own, and getting a check's report back.
//!
//! A variable names a folder, through whose files the two processes talk.

use std::io::{BufRead, BufReader, PipeReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use smallscope_plan::Error;
use smallscope_report::Report;
use smallscope_translate::Interrupt;

use crate::output::Output;
use crate::session::PROGRESS_PREFIX;
use crate::temporary::Folder;

const VERSION: u32 = 1;
const VARIABLE: &str = "SMALLSCOPE_REQUEST";
const ANSWER: &str = "answer.json";
const STOP: &str = "stop";
/// This line stands before and after what the check writes; the rest is the test harness's.
const BOUNDARY: &str = "---- smallscope ----\n";
/// How long a test that is told to stop has to say how far it came.
const GRACE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
/// How long to wait for the end of a test's output. A process that it started may hold the pipe open.
const LAST_OUTPUT: Duration = Duration::from_millis(500);
const LONGEST_LINE: u64 = 1 << 16;

/// The value of the variable.
#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    version: u32,
    pub(super) test: String,
    /// Which of the test's builders is to answer. With none, the test is the attribute's.
    #[serde(default)]
    pub(super) run: Option<usize>,
    folder: PathBuf,
    overrides: Value,
    launcher: u32,
    /// When the request was read. It is not the launcher if Cargo's configuration has a runner.
    #[cfg(unix)]
    #[serde(skip, default = "std::os::unix::process::parent_id")]
    parent: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Answer {
    report: Result<Value, String>,
}

/// How a test's process ended.
pub struct Launched {
    /// None if the test did not run, or did not end.
    pub result: Option<Result<Report, Error>>,
    pub has_begun: bool,
    /// The test harness's verdict, which takes `#[should_panic]` into account.
    pub status: ExitStatus,
    /// What the check wrote to both streams, shortened; all that the process did, if there is no result.
    pub output: String,
}

#[derive(Default)]
struct Transcript {
    all: Output,
    of_the_check: Output,
    boundaries: usize,
}

/// `command` starts a test binary, of which the `#[smallscope::test]` named `test` is run with
/// the JSON of some `Overrides`.
pub fn launch(
    command: Command,
    test: &str,
    overrides: Value,
    interrupt: &Interrupt,
) -> io::Result<Launched> {
    launch_for(command, test, None, overrides, interrupt)
}

pub(super) fn launch_for(
    mut command: Command,
    test: &str,
    run: Option<usize>,
    overrides: Value,
    interrupt: &Interrupt,
) -> io::Result<Launched> {
    let folder = Folder::new_in(&std::env::temp_dir())?;
    let request = Request {
        version: VERSION,
        test: test.to_owned(),
        run,
        folder: folder.path().to_owned(),
        overrides,
        launcher: std::process::id(),
        #[cfg(unix)]
        parent: 0,
    };
    let (reader, writer) = io::pipe()?;
    alone(&mut command, test)
        .env(VARIABLE, serde_json::to_string(&request)?)
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    let (transcript, (reading, read)) = (Arc::<Mutex<Transcript>>::default(), channel::<()>());
    let shared = Arc::clone(&transcript);
    std::thread::Builder::new().spawn(move || {
        transcribe(reader, &shared);
        drop(reading);
    })?;
    let child = command.spawn()?;
    drop(command);
    let status = wait(child, folder.path(), interrupt)?;
    let _ = read.recv_timeout(LAST_OUTPUT);
    let answer = fs::read(folder.path().join(ANSWER)).unwrap_or_default();
    let result = serde_json::from_slice(&answer).ok().map(Answer::result);
    let transcript = transcript.lock().unwrap_or_else(PoisonError::into_inner);
    let output = if result.is_some() {
        &transcript.of_the_check
    } else {
        &transcript.all
    };
    Ok(Launched {
        has_begun: transcript.boundaries > 0 || result.is_some(),
        output: output.excerpt(),
        result,
        status,
    })
}

/// Has a test binary run only `test`, as if nobody had launched it.
pub(super) fn alone<'c>(command: &'c mut Command, test: &str) -> &'c mut Command {
    (command.args(["--exact", test, "--nocapture", "--test-threads=1"])).env_remove(VARIABLE)
}

/// Lines of progress are passed on at once.
fn transcribe(output: PipeReader, transcript: &Mutex<Transcript>) {
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    while (&mut output)
        .take(LONGEST_LINE)
        .read_until(b'\n', &mut line)
        .is_ok_and(|length| length > 0)
    {
        let mut transcript = transcript.lock().unwrap_or_else(PoisonError::into_inner);
        if line == BOUNDARY.as_bytes() {
            transcript.boundaries += 1;
        } else if line.starts_with(PROGRESS_PREFIX.as_bytes()) {
            let _ = io::stderr().write_all(&line);
        } else {
            transcript.all.push(&line);
            if transcript.boundaries == 1 {
                transcript.of_the_check.push(&line);
            }
        }
        line.clear();
    }
}

fn wait(
    mut child: std::process::Child,
    folder: &Path,
    interrupt: &Interrupt,
) -> io::Result<ExitStatus> {
    let (started, mut told_at) = (Instant::now(), None);
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if interrupt.is_raised() {
            let is_told = fs::write(folder.join(STOP), "").is_ok();
            if !is_told || told_at.get_or_insert_with(Instant::now).elapsed() > GRACE {
                child.kill()?;
            }
        }
        std::thread::sleep((started.elapsed() / 8).min(LONGEST_PAUSE));
    }
}

impl Answer {
    pub fn of(result: &Result<Report, Error>) -> Self {
        let report = match result {
            Ok(report) => serde_json::to_value(report.summary()).map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        Self { report }
    }

    pub fn result(self) -> Result<Report, Error> {
        Report::from_json(&self.report.map_err(Error::rendered)?).map_err(Error::new)
    }
}

impl Request {
    /// If this process, or one that started it, was launched to run a test.
    pub(super) fn inherited() -> Option<Self> {
        serde_json::from_str(&std::env::var(VARIABLE).ok()?).ok()
    }

    pub(crate) fn is_inherited() -> bool {
        std::env::var_os(VARIABLE).is_some()
    }

    pub(super) fn begin(&self) {
        eprint!("\n{BOUNDARY}");
    }

    /// Fails if the launcher speaks another version.
    pub fn overrides(&self) -> Result<&Value, String> {
        match self.version {
            VERSION => Ok(&self.overrides),
            other => Err(format!("request of version {other}")),
        }
    }

    /// Ends the process if its launcher is gone.
    pub(super) fn must_stop(&self) -> bool {
        #[cfg(unix)]
        if std::os::unix::process::parent_id() != self.parent {
            let _ = fs::remove_dir_all(&self.folder);
            std::process::exit(1);
        }
        self.folder.join(STOP).exists()
    }

    /// If this fails, the launcher finds no answer, which is no pass.
    pub(super) fn answer(&self, result: &Result<Report, Error>) {
        let answer = serde_json::to_vec(&Answer::of(result)).unwrap_or_default();
        let _ = fs::write(self.folder.join(ANSWER), answer);
        let _ = write!(io::stderr(), "\n{BOUNDARY}");
    }
}
