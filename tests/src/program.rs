//! A build of the binary.

use std::path::PathBuf;
use std::process::{ChildStdout, Command};
use std::time::Duration;

use serde_json::Value;

use crate::measure::{Usage, median, read_text, run_capped};

pub struct Program(pub PathBuf);

impl Program {
    pub fn release() -> Self {
        Self::build(&["--release"])
    }

    /// With no crate optimised, as in a user's `cargo test`.
    pub fn unoptimised() -> Self {
        Self::build(&[
            "--profile=unoptimised",
            "--config=profile.unoptimised.inherits='dev'",
            "--config=profile.unoptimised.package.smallscope-translate.opt-level=0",
        ])
    }

    fn build(profile: &[&str]) -> Self {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "-p", "smallscope-cli"]).args(profile);
        cargo.arg("--message-format=json-render-diagnostics");
        let (usage, output) = run_capped(&mut cargo, Duration::MAX, read_text).expect("no cap");
        assert!(usage.status.success(), "the binary does not build");
        let executable = |line: &str| {
            let message: Value = serde_json::from_str(line).ok()?;
            Some(PathBuf::from(message["executable"].as_str()?))
        };
        let path = output.lines().rev().find_map(executable);
        Self(path.expect("Cargo names the binary"))
    }

    /// One run in `tests/specs`, which may find a counterexample.
    pub fn run<T: Send>(
        &self,
        line: &str,
        read: impl FnOnce(ChildStdout) -> T + Send,
    ) -> (Usage, T) {
        self.run_capped(line, Duration::MAX, read).expect("no cap")
    }

    /// `None` if it was killed at `cap`.
    pub fn run_capped<T: Send>(
        &self,
        line: &str,
        cap: Duration,
        read: impl FnOnce(ChildStdout) -> T + Send,
    ) -> Option<(Usage, T)> {
        let mut command = Command::new(&self.0);
        command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/specs"));
        command.args(line.split_whitespace());
        let (usage, output) = run_capped(&mut command, cap, read)?;
        let status = usage.status;
        assert!(matches!(status.code(), Some(0 | 1)), "`{line}`: {status}");
        Some((usage, output))
    }

    /// The median time of a `count` or a `demo`, and the number of its instances.
    pub fn counted(&self, line: &str, runs: u8) -> (Duration, u64) {
        let line = format!("{line} --json");
        let runs: Vec<_> = (0..runs).map(|_| self.run(&line, read_text)).collect();
        let time = median(runs.iter().map(|(usage, _)| usage.wall));
        (time, instances_in(&runs[0].1))
    }
}

pub fn instances_in(json: &str) -> u64 {
    let result: Value = serde_json::from_str(json).expect("it prints one object");
    assert_eq!(result["complete"], true);
    let count = result["count"].as_u64().or(result["inputs"].as_u64());
    count.expect("it has a count")
}
