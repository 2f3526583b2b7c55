//! Running one `#[smallscope::test]` in a process of its own, and getting its report back.
//!
//! A variable names a folder, through whose files the two processes talk.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use smallscope_translate::Interrupt;

use super::Overrides;
use crate::{Error, Report, temporary};

const VERSION: u32 = 1;
const VARIABLE: &str = "SMALLSCOPE_REQUEST";
const ANSWER: &str = "answer.json";
const STOP: &str = "stop";
const OUTPUT: &str = "output";
/// It stands before and after what the check writes; the rest is the test harness's.
const BOUNDARY: &str = "\n---- smallscope ----\n";
/// How long a test that is told to stop has to say how far it came.
const GRACE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// The value of the variable.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    version: u32,
    test: String,
    folder: PathBuf,
    overrides: Value,
    launcher: u32,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    report: Result<Value, String>,
}

/// How a test's process ended.
pub struct Launched {
    /// None if the test did not run, or did not end.
    pub result: Option<Result<Report, Error>>,
    pub has_begun: bool,
    /// The test harness's verdict, which takes `#[should_panic]` into account.
    pub status: ExitStatus,
    /// What the check wrote to both streams; all that the process did, if there is no result.
    pub output: String,
}

/// `command` starts a test binary, of which `test` is run.
pub fn launch(
    mut command: Command,
    test: &str,
    overrides: &Overrides,
    interrupt: &Interrupt,
) -> io::Result<Launched> {
    let folder = Folder::new()?;
    let request = Request {
        version: VERSION,
        test: test.to_owned(),
        folder: folder.0.clone(),
        overrides: overrides.to_json(),
        launcher: std::process::id(),
    };
    let output = fs::File::create(folder.0.join(OUTPUT))?;
    command
        .args(["--exact", test, "--nocapture", "--test-threads=1"])
        .env(VARIABLE, serde_json::to_string(&request)?)
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output);
    let status = wait(command.spawn()?, &folder.0, interrupt)?;
    let answer = fs::read(folder.0.join(ANSWER)).unwrap_or_default();
    let result = serde_json::from_slice(&answer).ok().map(Answer::result);
    let output = fs::read(folder.0.join(OUTPUT))?;
    let output = String::from_utf8_lossy(&output);
    let own = output.split(BOUNDARY).nth(1);
    Ok(Launched {
        has_begun: own.is_some(),
        output: own
            .filter(|_| result.is_some())
            .unwrap_or(&output)
            .to_owned(),
        result,
        status,
    })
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
    fn result(self) -> Result<Report, Error> {
        Report::from_json(&self.report.map_err(Error::rendered)?).map_err(Error::new)
    }
}

impl Request {
    /// If this process was launched to run `test`.
    pub fn begin(test: &str) -> Option<Self> {
        let request: Self = serde_json::from_str(&std::env::var(VARIABLE).ok()?).ok()?;
        let request = Some(request).filter(|request| request.test == test)?;
        eprint!("{BOUNDARY}");
        Some(request)
    }

    pub fn is_inherited() -> bool {
        std::env::var_os(VARIABLE).is_some()
    }

    pub fn overrides(&self) -> Result<Overrides, Error> {
        let problem = match Overrides::deserialize(&self.overrides) {
            Ok(overrides) if self.version == VERSION => return Ok(overrides),
            Ok(_) => format!("request of version {}", self.version),
            Err(error) => error.to_string(),
        };
        Err(Error::new(format!(
            "this test's smallscope library, {}, does not match the command; update one ({problem})",
            env!("CARGO_PKG_VERSION")
        )))
    }

    /// Ends the process if its launcher is gone.
    pub fn must_stop(&self) -> bool {
        #[cfg(unix)]
        if std::os::unix::process::parent_id() != self.launcher {
            let _ = fs::remove_dir_all(&self.folder);
            std::process::exit(1);
        }
        self.folder.join(STOP).exists()
    }

    /// If this fails, the launcher finds no answer, which is no pass.
    pub fn answer(&self, result: &Result<Report, Error>) {
        eprint!("{BOUNDARY}");
        let report = match result {
            Ok(report) => serde_json::to_value(report.summary()).map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        let answer = serde_json::to_vec(&Answer { report }).unwrap_or_default();
        let _ = fs::write(self.folder.join(ANSWER), answer);
    }
}

/// A new, private folder, which is removed when dropped.
struct Folder(PathBuf);

impl Folder {
    fn new() -> io::Result<Self> {
        let path = temporary::unused_path()?;
        temporary::create_private(&path).map(|()| Self(path))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
