//! Building a package's tests, and finding the `#[smallscope::test]`s among them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_metadata::{Artifact, Message};

use super::coverage::{Meter, instrument};
use super::source::folder_of;
use crate::exit::Failure;

/// The attribute leaves this, the test's path and a `;` in the binary.
const MARK: &str = "smallscope-test:";

#[derive(Clone)]
pub struct Test {
    /// As the test harness knows it.
    pub name: String,
    /// The library, binary or integration test that it is part of.
    pub target: String,
    pub is_ignored: bool,
    pub executable: PathBuf,
    package_root: PathBuf,
}

pub struct Build {
    pub tests: Vec<Test>,
    /// All that Cargo built, dependencies included.
    pub artifacts: Vec<Artifact>,
}

/// Cargo's own messages go to standard error.
pub fn build(arguments: &[String], meter: Option<&mut Meter>) -> Result<Build, Failure> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    if meter.is_some() {
        instrument::wrap(&mut cargo)?;
    }
    let built = cargo
        .args([
            "test",
            "--no-run",
            "--message-format=json-render-diagnostics",
        ])
        .args(arguments)
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| Failure::new(format!("cannot run cargo: {error}")))?;
    if !built.status.success() {
        return Err(Failure::new(
            "the tests were not built, so nothing was checked",
        ));
    }
    let artifact = |message| match message {
        Ok(Message::CompilerArtifact(artifact)) => Some(artifact),
        _ => None,
    };
    let artifacts = Vec::from_iter(Message::parse_stream(&*built.stdout).filter_map(artifact));
    if let Some(meter) = meter {
        meter.measure_build(&artifacts)?;
    }
    let mut tests = Vec::new();
    for artifact in artifacts.iter().filter(|artifact| artifact.profile.test) {
        let Some(path) = &artifact.executable else {
            continue;
        };
        let failed = |error| Failure::new(format!("cannot list the tests of {path}: {error}"));
        tests.extend(tests_of(artifact, path.as_ref()).map_err(failed)?);
    }
    tests.sort_by(|a, b| (&a.package_root, &a.target).cmp(&(&b.package_root, &b.target)));
    Ok(Build { tests, artifacts })
}

/// Whether its package lies on this disk, and not in a registry or a git repository.
pub fn is_local(artifact: &Artifact) -> bool {
    artifact.package_id.repr.starts_with("path+")
}

fn tests_of(artifact: &Artifact, executable: &Path) -> std::io::Result<Vec<Test>> {
    let marked = marked(&std::fs::read(executable)?);
    if marked.is_empty() {
        return Ok(Vec::new());
    }
    let package_root = folder_of(artifact.manifest_path.as_ref());
    let [all, ignored] = [&["--list"][..], &["--list", "--ignored"]]
        .map(|flags| listed(command(executable, package_root).args(flags)));
    let (all, ignored) = (all?, ignored?);
    let kinds = Vec::from_iter(artifact.target.kind.iter().map(ToString::to_string)).join(",");
    let test = |name: &String| Test {
        name: name.clone(),
        target: format!("{kinds} {}", artifact.target.name),
        is_ignored: ignored.contains(name),
        executable: executable.to_owned(),
        package_root: package_root.to_owned(),
    };
    Ok(all.intersection(&marked).map(test).collect())
}

impl Test {
    pub fn command(&self) -> Command {
        command(&self.executable, &self.package_root)
    }
}

fn command(executable: &Path, package_root: &Path) -> Command {
    let mut command = Command::new(executable);
    command
        .current_dir(package_root)
        .env("CARGO_MANIFEST_DIR", package_root);
    command
}

/// The paths of the marked tests, without their crate.
fn marked(binary: &[u8]) -> BTreeSet<String> {
    let path = |start: usize| {
        let rest = &binary[start + MARK.len()..];
        let path = str::from_utf8(&rest[..memchr::memchr(b';', rest)?]).ok()?;
        Some(path.split_once("::")?.1.to_owned())
    };
    memchr::memmem::find_iter(binary, MARK)
        .filter_map(path)
        .collect()
}

fn listed(command: &mut Command) -> std::io::Result<BTreeSet<String>> {
    let output = command.output()?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(std::io::Error::other(format!(
            "{}\n{errors}",
            output.status
        )));
    }
    let text = String::from_utf8_lossy(&output.stdout);
    let names = text.lines().filter_map(|line| line.strip_suffix(": test"));
    Ok(names.map(str::to_owned).collect())
}
