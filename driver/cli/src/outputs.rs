//! The files that a command writes. None may be one of its inputs, or replace anything but an
//! earlier output of its own kind.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use smallscope::internal::guard;

use crate::exit::Failure;

/// Of a file that is there already, this much is read to tell its kind.
const START_BYTES: usize = 1 << 20;
const LCOV_KEYS: [&str; 8] = ["SF", "FN", "FNDA", "FNF", "FNH", "DA", "LF", "LH"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Page,
    Junit,
    Lcov,
    Text,
    Dot,
    Svg,
    /// Users edit it, so an earlier one is replaced only if they ask.
    Spec {
        may_replace: bool,
    },
    /// The library adds to it, and refuses any other file.
    Regressions,
}

/// What one command reads and writes.
#[derive(Default)]
pub struct Files<'a> {
    inputs: Vec<&'a Path>,
    outputs: Vec<(&'static str, &'a Path, Kind)>,
}

impl<'a> Files<'a> {
    pub fn reads<P: AsRef<Path> + 'a + ?Sized>(
        mut self,
        paths: impl IntoIterator<Item = &'a P>,
    ) -> Self {
        self.inputs.extend(paths.into_iter().map(AsRef::as_ref));
        self
    }

    pub fn writes(mut self, flag: &'static str, path: &'a Option<PathBuf>, kind: Kind) -> Self {
        self.outputs
            .extend(path.as_deref().map(|path| (flag, path, kind)));
        self
    }

    /// Call it before the work, so that no run ends with results that it cannot write.
    pub fn check(&self) -> Result<(), Failure> {
        if let Some(input) = self
            .inputs
            .iter()
            .find(|own| is_open_as(own, Handle::stdout()))
        {
            let input = input.display();
            return Err(Failure::new(format!(
                "standard output goes to {input}, which is an input"
            )));
        }
        for (position, &(flag, path, kind)) in self.outputs.iter().enumerate() {
            let refuse = |why: String| Err(Failure::new(format!("`{flag}` {why}")));
            if let Some(input) = self.inputs.iter().find(|input| are_same(input, path)) {
                return refuse(format!(
                    "would overwrite {}, which is an input",
                    input.display()
                ));
            }
            if is_stream(path) && kind == Kind::Regressions {
                return refuse(format!(
                    "needs a regular file or a folder, not {}",
                    path.display()
                ));
            } else if is_stream(path) {
                continue;
            }
            let mut earlier = self.outputs[..position].iter();
            if let Some((other, ..)) = earlier.find(|(_, other, _)| are_same(other, path)) {
                return refuse(format!("and `{other}` both name {}", path.display()));
            }
            if kind != Kind::Regressions {
                kind.check(path).map_err(|error| unwritable(path, &error))?;
            }
        }
        Ok(())
    }
}

pub fn write(path: &Path, kind: Kind, text: &str) -> Result<(), Failure> {
    let written = if is_open_as(path, Handle::stdout()) {
        io::stdout().write_all(text.as_bytes())
    } else if is_open_as(path, Handle::stderr()) {
        io::stderr().write_all(text.as_bytes())
    } else if is_stream(path) {
        let stream = File::options().append(true).open(path);
        stream.and_then(|mut stream| stream.write_all(text.as_bytes()))
    } else {
        // The file may have appeared during the run.
        kind.check(path)
            .and_then(|()| guard::write_whole(path, text))
    };
    written.map_err(|error| unwritable(path, &error))
}

impl Kind {
    fn check(self, path: &Path) -> io::Result<()> {
        let name = match self {
            Self::Page => "an HTML page",
            Self::Junit => "a JUnit report",
            Self::Lcov => "an LCOV file",
            Self::Text => "a text picture",
            Self::Dot => "a DOT picture",
            Self::Svg => "an SVG picture",
            Self::Spec { .. } => "a proposed spec",
            Self::Regressions => "a regression file",
        };
        let real = guard::resolved(path)?;
        guard::check_replaceable(&real, name, START_BYTES, &|start| self.is_start(start))?;
        let Ok(old) = fs::metadata(&real) else {
            return Ok(());
        };
        // An empty file has nothing to lose, unless it is a module of a program or of a spec.
        let is_code = real
            .extension()
            .is_some_and(|own| own == "rs" || own == "als");
        match self {
            Self::Spec { may_replace: false } if old.len() > 0 => Err(io::Error::other(
                "it has an earlier proposal, which may have been edited; `--force` replaces it",
            )),
            _ if is_code && old.len() == 0 && !matches!(self, Self::Spec { .. }) => Err(
                io::Error::other("it is a source file, so it was left as it is"),
            ),
            _ => Ok(()),
        }
    }

    /// Whether an output of this kind starts so, in any release since 0.1.0.
    fn is_start(self, text: &str) -> bool {
        let is = |opening, mark| text.starts_with(opening) && text.contains(mark);
        match self {
            Self::Page => is(
                "<!doctype html>",
                r#"<span class="brand">smallscope</span>"#,
            ),
            Self::Junit => is("<?xml", r#"<testsuites name="smallscope""#),
            Self::Dot => is("digraph {\n  graph [label=", "labelloc=t, ordering=out"),
            Self::Svg => is("<svg ", r#"class="picture" role="img""#),
            Self::Spec { .. } => text.starts_with("-- Proposed by `smallscope infer`"),
            Self::Lcov => {
                let is_record = |line: &str| {
                    line == "end_of_record"
                        || (line.split_once(':')).is_some_and(|(key, _)| LCOV_KEYS.contains(&key))
                };
                // The last line may be cut short.
                let (whole, _) = text.rsplit_once('\n').unwrap_or_default();
                text.starts_with("SF:") && whole.split('\n').all(is_record)
            }
            Self::Text => {
                let mut lines = text.lines();
                let title = format!(": {}", lines.next().unwrap_or_default());
                let is_numbered = |noun: &&str| {
                    let rest = title.split_once(noun).map_or("", |(_, rest)| rest);
                    let after = rest.trim_start_matches(|own: char| own.is_ascii_digit());
                    after != rest && (after.is_empty() || after.starts_with(" ("))
                };
                let nouns = [": instance ", ": counterexample ", ": saved input "];
                nouns.iter().any(is_numbered) && lines.any(|line| line.starts_with("  "))
            }
            Self::Regressions => false,
        }
    }
}

/// A terminal, a pipe, a device, or a file that a standard stream goes to. It is added to, as the
/// shell has done any truncating.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|own| !own.is_file() && !own.is_dir())
        || is_open_as(path, Handle::stdout())
        || is_open_as(path, Handle::stderr())
}

fn is_open_as(path: &Path, stream: io::Result<Handle>) -> bool {
    handle(path).is_some_and(|own| stream.is_ok_and(|stream| stream == own))
}

/// Only of a regular file, as opening a named pipe waits for its other end.
fn handle(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// Whether they lead to one file through any kind of link, or would if it were made.
fn are_same(first: &Path, second: &Path) -> bool {
    match (handle(first), handle(second)) {
        (None, None) if !first.exists() => {
            guard::resolved(first).is_ok_and(|own| guard::resolved(second).ok() == Some(own))
        }
        (first, second) => first.is_some() && first == second,
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::new(format!("cannot write {}: {error}", path.display()))
}
