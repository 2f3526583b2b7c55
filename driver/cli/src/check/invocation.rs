//! How Cargo starts each test binary: with which variables, and through which runner.
//!
//! Cargo offers this as no JSON. `cargo test -vv` prints each whole command, though, so it is asked
//! to list the tests, and the commands are read from its messages.

use std::path::Path;
use std::process::{Command, Stdio};

use cargo_metadata::Artifact;

use crate::exit::Failure;

/// The flags of `cargo test` that choose targets or shape its messages, and whether each has a value.
const REPLACED: [(&str, bool); 14] = [
    ("--lib", false),
    ("--bins", false),
    ("--tests", false),
    ("--examples", false),
    ("--benches", false),
    ("--all-targets", false),
    ("--no-run", false),
    ("--quiet", false),
    ("-q", false),
    ("--bin", true),
    ("--test", true),
    ("--example", true),
    ("--bench", true),
    ("--color", true),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    variables: Vec<(String, String)>,
    /// The runner and its arguments, if there is one, and then the binary.
    words: Vec<String>,
}

impl Invocation {
    /// One for each of `binaries`, which `cargo test` has built with `arguments`. No other target is
    /// asked for, as one without a harness would run its tests instead of listing them.
    pub fn of_each(
        mut cargo: Command,
        arguments: &[String],
        binaries: &[&Artifact],
    ) -> Result<Vec<Self>, Failure> {
        if binaries.is_empty() {
            return Ok(Vec::new());
        }
        let targets =
            std::collections::BTreeSet::from_iter(binaries.iter().map(|own| target_flag(own)));
        let output = cargo
            .args(["test", "-vv", "--color=never"])
            .args(without_replaced(arguments))
            .args(targets)
            .args(["--", "--list"])
            .stdin(Stdio::null())
            .output()
            .map_err(|error| Failure::new(format!("cannot run cargo: {error}")))?;
        let messages = String::from_utf8_lossy(&output.stderr);
        let lines = messages
            .split(" Running `")
            .filter_map(|rest| rest.split_once(" --list`"));
        let all = Vec::from_iter(lines.filter_map(|(line, _)| Self::parse(line, cfg!(windows))));
        let find = |binary: &&Artifact| {
            let path = binary.executable.as_deref().unwrap_or("".into());
            let found = all
                .iter()
                .find(|own| own.words.last().is_some_and(|last| path == last));
            found
                .filter(|_| output.status.success())
                .cloned()
                .ok_or_else(|| {
                    let last = messages.rsplit(" Running `").next().unwrap_or_default();
                    let last = last.split_once(" --list`").map_or(last, |(_, rest)| rest);
                    Failure::new(format!(
                        "cargo cannot list the tests of {path}:\n{}",
                        last.trim()
                    ))
                })
        };
        binaries.iter().map(find).collect()
    }

    /// `A=1 runner binary` for a POSIX shell, and `set A=1&& runner binary` on Windows.
    fn parse(line: &str, is_windows: bool) -> Option<Self> {
        let mut words = match is_windows {
            true => windows_words(line),
            false => shlex::split(line)?,
        };
        let is_variable = |word: &String| {
            (word.split_once('=')).is_some_and(|(name, _)| !name.contains(['/', '\\']))
        };
        let command = words.split_off(words.iter().position(|word| !is_variable(word))?);
        let pairs = words.iter().filter_map(|word| word.split_once('='));
        Some(Self {
            variables: pairs
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .collect(),
            words: command,
        })
    }

    pub fn command(&self, package_root: &Path) -> Command {
        let mut command = Command::new(&self.words[0]);
        // rustup sets this one for Cargo, whose tests inherit it.
        if std::env::var_os("CARGO_HOME").is_none() {
            command.envs(std::env::home_dir().map(|home| ("CARGO_HOME", home.join(".cargo"))));
        }
        command
            .args(&self.words[1..])
            .envs(self.variables.clone())
            .current_dir(package_root);
        command
    }
}

fn target_flag(Artifact { target, .. }: &Artifact) -> String {
    let mut kinds = target.kind.iter().map(ToString::to_string);
    match kinds.find(|kind| ["bin", "test", "example", "bench"].contains(&kind.as_str())) {
        Some(kind) => format!("--{kind}={}", target.name),
        None => "--lib".to_owned(),
    }
}

fn without_replaced(arguments: &[String]) -> Vec<&String> {
    let (mut kept, mut words) = (
        Vec::new(),
        arguments.iter().take_while(|word| *word != "--"),
    );
    while let Some(word) = words.next() {
        let name = word.split('=').next().unwrap_or_default();
        match REPLACED.iter().find(|(flag, _)| *flag == name) {
            Some((flag, true)) if flag == word => _ = words.next(),
            Some(_) => {}
            None => kept.push(word),
        }
    }
    kept
}

/// Splits as the C runtime does, and leaves out each `set` and `&&`. Under MSYS, Cargo quotes the
/// values as for a POSIX shell.
fn windows_words(line: &str) -> Vec<String> {
    let is_msys = std::env::var_os("MSYSTEM").is_some();
    let (mut words, mut is_quoted) = (vec![String::new()], false);
    let mut backslashes = 0_usize;
    for letter in line.chars() {
        let word = words.last_mut().expect("it starts with one");
        let before = std::mem::replace(&mut backslashes, 0);
        match letter {
            '"' => {
                word.truncate(word.len() - before.div_ceil(2));
                match before % 2 {
                    0 => is_quoted = !is_quoted,
                    _ => word.push('"'),
                }
            }
            ' ' if !is_quoted => words.push(String::new()),
            _ => {
                word.push(letter);
                backslashes = if letter == '\\' { before + 1 } else { 0 };
            }
        }
    }
    let words = is_msys
        .then(|| shlex::split(line))
        .flatten()
        .unwrap_or(words);
    let words = words.iter().filter(|word| *word != "set");
    words
        .map(|word| word.strip_suffix("&&").unwrap_or(word).to_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_read_in_the_spelling_of_either_platform() {
        let expected = Some(Invocation {
            variables: [("A", r#"it's "x" \"#), ("B", "")]
                .map(|(a, b)| (a.into(), b.into()))
                .into(),
            words: ["env", "C=1 2", r"a\b.exe"].map(String::from).into(),
        });
        let posix = r#"A='it'\''s "x" \' B='' env 'C=1 2' 'a\b.exe'"#;
        assert_eq!(Invocation::parse(posix, false), expected);
        let windows = r#"set A="it's \"x\" \\"&& set B=""&& env "C=1 2" a\b.exe"#;
        assert_eq!(Invocation::parse(windows, true), expected);
    }
}
