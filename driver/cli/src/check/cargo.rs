//! Building a package's tests, and finding the `#[smallscope::test]`s among them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_metadata::{Artifact, Message};
use smallscope::internal::Binary;

use super::coverage::{Meter, instrument};
use super::invocation::Invocation;
use super::source::folder_of;
use crate::exit::Failure;
use crate::terminal;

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
    invocation: Invocation,
    package_root: PathBuf,
}

pub struct Build {
    pub tests: Vec<Test>,
    /// All that Cargo built, dependencies included.
    pub artifacts: Vec<Artifact>,
}

/// Cargo's own messages go to standard error.
pub fn build(arguments: &[String], meter: Option<&mut Meter>) -> Result<Build, Failure> {
    let is_instrumented = meter.is_some();
    let cargo = || {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        if is_instrumented {
            instrument::wrap(&mut cargo)?;
        }
        Ok::<_, Failure>(cargo)
    };
    let built = cargo()?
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
    let unlisted = |path: &Path, error| {
        Failure::new(format!(
            "cannot list the tests of {}: {error}",
            path.display()
        ))
    };
    let (mut binaries, mut marks) = (Vec::new(), Vec::new());
    for artifact in artifacts.iter().filter(|artifact| artifact.profile.test) {
        let Some(path) = artifact.executable.as_deref().map(|own| own.as_std_path()) else {
            continue;
        };
        let marked = marked(&std::fs::read(path).map_err(|error| unlisted(path, error))?);
        if !marked.is_empty() {
            binaries.push(artifact);
            marks.push((path, marked));
        }
    }
    let invocations = Invocation::of_each(cargo()?, arguments, &binaries)?;
    let (mut tests, mut orphans) = (Vec::new(), BTreeSet::new());
    for ((artifact, (path, marked)), invocation) in binaries.iter().zip(marks).zip(invocations) {
        let package_root = folder_of(artifact.manifest_path.as_ref());
        let list = |flags: &[&str]| {
            listed(invocation.command(package_root).args(flags))
                .map_err(|error| unlisted(path, error))
        };
        let (all, ignored) = (list(&["--list"])?, list(&["--list", "--ignored"])?);
        let kinds = Vec::from_iter(artifact.target.kind.iter().map(ToString::to_string)).join(",");
        let is_marked = |name: &&String| marked.contains(&name.replace("r#", ""));
        tests.extend(all.iter().filter(is_marked).map(|name| Test {
            name: name.clone(),
            target: format!("{kinds} {}", artifact.target.name),
            is_ignored: ignored.contains(name),
            executable: path.to_owned(),
            invocation: invocation.clone(),
            package_root: package_root.to_owned(),
        }));
        let binary = Binary {
            root: package_root,
            crate_name: &artifact.target.name.replace('-', "_"),
            tests: &|| Some(Vec::from_iter(all.clone())),
        };
        orphans.extend(binary.notes());
    }
    orphans
        .iter()
        .for_each(|note| terminal::note(format!("note: {note}")));
    tests.sort_by(|a, b| (&a.package_root, &a.target).cmp(&(&b.package_root, &b.target)));
    Ok(Build { tests, artifacts })
}

/// Whether its package lies on this disk, and not in a registry or a git repository.
pub fn is_local(artifact: &Artifact) -> bool {
    artifact.package_id.repr.starts_with("path+")
}

impl Test {
    pub fn command(&self) -> Command {
        self.invocation.command(&self.package_root)
    }
}

/// The paths of the marked tests, without their crate and any `r#`.
fn marked(binary: &[u8]) -> BTreeSet<String> {
    let path = |start: usize| {
        let rest = &binary[start + MARK.len()..];
        let path = str::from_utf8(&rest[..memchr::memchr(b';', rest)?]).ok()?;
        Some(path.split_once("::")?.1.replace("r#", ""))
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
