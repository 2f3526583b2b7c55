use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// `small` has 1 + 3 + 9 + 27 instances, and `endless` more than any test waits for.
pub const LISTS: &str = "
open util/ordering[Value]
sig Value {}
one sig List { header: lone Node }
sig Node { elem: Value, link: lone Node }
fact { Node = List.header.*link and no n: Node | n in n.^link }
small: run {} for 3
endless: run {} for 14
";

/// A folder that holds `spec.als`.
pub struct Folder(TempDir);

#[derive(Debug, PartialEq, Eq)]
pub struct Done {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with_spec(text: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("spec.als", text);
        folder
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    /// As Windows PowerShell's `>` does: UTF-16 with a byte order mark, and CRLF.
    pub fn write_as_powershell(&self, name: &str, text: &str) {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        std::fs::write(self.path().join(name), bytes).unwrap();
    }

    pub fn path(&self) -> &std::path::Path {
        self.0.path()
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// `line` holds the arguments, with spaces between them.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_smallscope"));
        command.args(line.split(' ')).current_dir(self.0.path());
        // Under CI no regression file is written.
        command.env_remove("CI");
        command
    }

    pub fn call(&self, line: &str) -> Done {
        self.command(line).output().unwrap().into()
    }
}

impl From<std::process::Output> for Done {
    fn from(output: std::process::Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Done {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "{}", self.stderr);
        self
    }

    pub fn objects(&self) -> Vec<Value> {
        let lines = self.stdout.lines();
        lines
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}
