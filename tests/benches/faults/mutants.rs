//! Running cargo-mutants on one subject, and reading what the judge said of each mutant.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use serde_json::Value;

/// These are the demos' faulty variants, which fail their checks as they stand.
const FAULTY: &str = "merge_sort_reversed|remove_swapped_colors";
/// The judge ends hangs itself, by CPU time.
const TIMEOUT_SECONDS: &str = "3600";

pub struct Subject {
    pub name: &'static str,
    pub largest_scope: u64,
    pub viable: Vec<Mutant>,
    pub unviable: usize,
}

pub struct Mutant {
    pub name: String,
    /// The least at which a check fails.
    pub scope: Option<u64>,
    /// The check that fails there, and why.
    pub failure: Option<String>,
}

pub fn is_installed() -> bool {
    let answer = cargo_mutants().arg("--version").output();
    answer.is_ok_and(|answer| answer.status.success())
}

fn cargo_mutants() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.arg("mutants").env_remove("CARGO_TARGET_DIR");
    command
}

/// Leaves the logs and outcomes in `package`, in a folder named after the subject.
pub fn run(package: &Path, subject: &str) -> io::Result<()> {
    let mut command = cargo_mutants();
    command.args(["--in-place", "--no-shuffle", "--timeout", TIMEOUT_SECONDS]);
    command.args([
        "--file",
        &format!("src/{subject}/*.rs"),
        "--exclude-re",
        FAULTY,
    ]);
    command.args(["--output", subject, "--", "--", subject]);
    let status = command.current_dir(package).stdout(io::stderr()).status()?;
    // It exits with 2 if a mutant survives.
    match status.code() {
        Some(0 | 2) => Ok(()),
        _ => Err(io::Error::other(format!(
            "cargo-mutants ended with {status}"
        ))),
    }
}

pub fn read(package: &Path, name: &'static str) -> io::Result<Subject> {
    let folder = package.join(name).join("mutants.out");
    let all: Value = serde_json::from_slice(&fs::read(folder.join("outcomes.json"))?)?;
    let mut subject = Subject {
        name,
        largest_scope: 0,
        viable: Vec::new(),
        unviable: 0,
    };
    for outcome in all["outcomes"].as_array().into_iter().flatten() {
        if outcome["summary"] == "Unviable" {
            subject.unviable += 1;
            continue;
        }
        let log = folder.join(outcome["log_path"].as_str().unwrap_or_default());
        let verdict = verdict(&log)?;
        let mutant = Mutant {
            name: outcome["scenario"]["Mutant"]["name"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            scope: verdict["scope"].as_u64(),
            failure: verdict["failure"].as_str().map(str::to_owned),
        };
        if outcome["scenario"] != "Baseline" {
            subject.viable.push(mutant);
        } else if mutant.scope.is_some() {
            return Err(io::Error::other(format!(
                "{name} fails with no mutation: see {}",
                log.display()
            )));
        }
        subject.largest_scope = verdict["largest_scope"].as_u64().unwrap_or_default();
    }
    Ok(subject)
}

/// A judge that broke down has caught nothing, though its test failed.
fn verdict(log: &Path) -> io::Result<Value> {
    let text = String::from_utf8_lossy(&fs::read(log)?).into_owned();
    let line = text.lines().find_map(|line| line.strip_prefix("verdict: "));
    let missing = || io::Error::other(format!("{} has no verdict", log.display()));
    Ok(serde_json::from_str(line.ok_or_else(missing)?)?)
}
