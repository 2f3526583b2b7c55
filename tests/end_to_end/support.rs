//! Temporary folders and packages, and the commands that run in them.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

const HERE: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// Naming this test too selects the features of `cargo test --workspace`, which has built it then.
static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(
        "build --workspace --bin smallscope --test end_to_end --message-format=json".split(' '),
    );
    let messages = Done::from(cargo.output().unwrap()).exits(0).objects();
    let is_binary = |message: &&Value| message["target"]["kind"][0] == "bin";
    let binary = messages.iter().find(is_binary).unwrap();
    binary["executable"].as_str().unwrap().into()
});

pub struct Folder(TempDir);

pub struct Done {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn samples() -> PathBuf {
    Path::new(HERE).join("samples")
}

pub fn sample(name: &str) -> String {
    fs::read_to_string(samples().join(name)).unwrap()
}

impl Folder {
    pub fn with_samples(names: &[&str]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        names
            .iter()
            .for_each(|name| folder.write(name, &sample(name)));
        folder
    }

    /// All packages share a target directory, so each needs a name of its own.
    pub fn package(name: &str, library: &str, spec: &str) -> Self {
        let (folder, root) = (
            Self::with_samples(&[spec]),
            Path::new(HERE).parent().unwrap(),
        );
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2024\"\n\n\
             [dev-dependencies]\nsmallscope.path = {:?}\n\n[workspace]\n",
            root.join("driver")
        );
        folder.write("Cargo.toml", &manifest);
        folder.write("src/lib.rs", library);
        fs::copy(root.join("Cargo.lock"), folder.path("Cargo.lock")).unwrap();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// `line` starts with `cargo` or `smallscope`, and has spaces between its words.
    pub fn command(&self, line: &str) -> Command {
        let (program, arguments) = line.split_once(' ').unwrap();
        let mut command = self.program(match program {
            "cargo" => env!("CARGO").as_ref(),
            _ => &BINARY,
        });
        command.args(arguments.split_whitespace());
        command
    }

    /// Runs `script` in bash, where `smallscope` is the binary under test.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.program("bash".as_ref());
        let path = env::var_os("PATH").unwrap();
        let folders = BINARY.parent().map(Path::to_owned).into_iter();
        command.env(
            "PATH",
            env::join_paths(folders.chain(env::split_paths(&path))).unwrap(),
        );
        command.args(["-e", "-c", script]);
        command
    }

    pub fn run(&self, script: &str) -> Done {
        self.shell(script).output().unwrap().into()
    }

    fn program(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command.env("CARGO_TARGET_DIR", Path::new(SCRATCH).parent().unwrap());
        command
            .env("CARGO_NET_OFFLINE", "true")
            .env("XDG_CACHE_HOME", SCRATCH);
        for name in [
            "CI",
            "NEXTEST_EXECUTION_MODE",
            "SMALLSCOPE_IN_PROCESS",
            "RUST_BACKTRACE",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn call(&self, line: &str) -> Done {
        self.command(line).output().unwrap().into()
    }
}

impl From<Output> for Done {
    fn from(output: Output) -> Self {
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

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(all.contains(text), "no `{text}` in:\n{all}");
        self
    }

    /// The rest of each line that has `opening`, on either stream.
    pub fn after(&self, opening: &str) -> Vec<String> {
        let lines = self.stdout.lines().chain(self.stderr.lines());
        lines
            .filter_map(|line| Some(line.split_once(opening)?.1.to_owned()))
            .collect()
    }

    pub fn objects(&self) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("no JSON: {line}"));
        self.stdout.lines().map(parse).collect()
    }

    /// The only one.
    pub fn object(&self) -> Value {
        let [object] = self.objects().try_into().unwrap();
        object
    }
}
