//! Compiling the runtime and the copied program with plain `rustc`.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, io};

use smallscope_runtime::SOURCES;
use smallscope_translate::Interrupt;

use super::cfg::Cfg;
use super::errors;
use super::generate::Copy;
use super::items::folder_of;
use crate::check::coverage::instrument;
use crate::exit::Failure;
use crate::files;

/// The name of the crate that the program is compiled as.
pub const CRATE: &str = "subject";
/// The runtime's is the first.
pub const EDITIONS: [&str; 3] = ["2024", "2021", "2018"];
const TICK: Duration = Duration::from_millis(5);

pub struct Compiler<'a> {
    /// For all that it writes.
    pub folder: &'a Path,
    /// Each is given to `--cfg`.
    pub options: &'a [String],
    pub is_instrumented: bool,
    pub interrupt: &'a Interrupt,
}

impl Compiler<'_> {
    pub fn cfg(&self) -> Result<Cfg, Failure> {
        let printed = self.run(self.for_program(EDITIONS[0]).args(["--print", "cfg"]))?;
        Ok(Cfg::new(&printed.map_err(refusal)?))
    }

    /// Returns the path of the library. With no `edition`, it is the latest that compiles.
    pub fn compile(&self, copy: &Copy, edition: Option<&str>) -> Result<PathBuf, Failure> {
        let runtime = self.runtime()?;
        let library = self.folder.join(libloading::library_filename(CRATE));
        let mut attempts = Vec::new();
        for edition in edition
            .as_ref()
            .map_or(&EDITIONS[..2], std::slice::from_ref)
        {
            let mut command = self.for_program(edition);
            command
                .args(["--error-format=json", "--extern"])
                .arg(joined("smallscope_runtime", &runtime))
                // For `smallscope::assume!`.
                .arg("--extern")
                .arg(joined("smallscope", &runtime));
            for (copied, original) in &copy.folders {
                command
                    .arg("--remap-path-prefix")
                    .arg(joined(copied, original));
            }
            match self.run(command.arg(&copy.root).arg("-o").arg(&library))? {
                Ok(_) => return Ok(library),
                Err(output) => attempts.push(errors::explain(&output, &copy.additions)),
            }
        }
        let fewest = attempts
            .into_iter()
            .min_by_key(Vec::len)
            .unwrap_or_default();
        Err(Failure::Input(smallscope::Error::rendered(
            fewest.join("\n\n"),
        )))
    }

    fn for_program(&self, edition: &str) -> Command {
        let mut command = rustc(CRATE, "cdylib", edition);
        // As under `cargo test`; this checks for overflow too.
        command.arg("-Cdebug-assertions=on");
        if self.is_instrumented {
            command.args(instrument::FLAGS);
        }
        command.args(self.options.iter().flat_map(|option| ["--cfg", option]));
        command
    }

    /// The compiled runtime, which is kept between runs if there is a place for it.
    fn runtime(&self) -> Result<PathBuf, Failure> {
        let mut command = rustc("smallscope_runtime", "rlib", EDITIONS[0]);
        let version = self.run(program().arg("-vV"))?.map_err(refusal)?;
        let mut hasher = DefaultHasher::new();
        (&version, Vec::from_iter(command.get_args()), SOURCES).hash(&mut hasher);
        let name = format!("libsmallscope_runtime-{:016x}.rlib", hasher.finish());
        let cached = cache().map(|cache| cache.join(&name));
        if let Some(cached) = cached.as_ref().filter(|path| path.is_file()) {
            return Ok(cached.clone());
        }
        let (sources, built) = (self.folder.join("runtime"), self.folder.join(name));
        for (path, text) in SOURCES {
            files::write_scratch(&sources.join(path), text)?;
        }
        command
            .arg("--remap-path-prefix")
            .arg(joined(&sources, "smallscope-runtime"));
        self.run(command.arg(sources.join("lib.rs")).arg("-o").arg(&built))?
            .map_err(refusal)?;
        // Without the cache, the next run is only slower.
        let _ = cached.map(|cached| store(&built, &cached));
        Ok(built)
    }

    /// Its output if it succeeded, and else its errors.
    fn run(&self, command: &mut Command) -> Result<Result<String, String>, Failure> {
        let [output, errors] = ["output", "errors"].map(|name| self.folder.join(name));
        let read = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let mut run = || {
            command
                .stdin(Stdio::null())
                .stdout(fs::File::create(&output)?)
                .stderr(fs::File::create(&errors)?);
            let mut child = command.spawn()?;
            while child.try_wait()?.is_none() {
                if self.interrupt.is_raised() {
                    child.kill()?;
                }
                std::thread::sleep(TICK);
            }
            match child.wait()?.success() {
                true => read(&output).map(Ok),
                false => read(&errors).map(Err),
            }
        };
        run().map_err(|error| {
            Failure::new(format!("cannot run rustc, which `--source` needs: {error}"))
        })
    }
}

/// That of the nearest manifest above `source` that names one, which may be a workspace's.
pub fn edition_of(source: &Path) -> Option<&'static str> {
    let named = |line: &str| {
        let value = line
            .trim_start()
            .strip_prefix("edition")?
            .trim_start()
            .strip_prefix('=')?;
        EDITIONS.into_iter().find(|edition| {
            value
                .trim_start_matches([' ', '"', '\''])
                .starts_with(edition)
        })
    };
    let source = source.canonicalize().ok()?;
    let mut manifests = source
        .ancestors()
        .flat_map(|folder| fs::read_to_string(folder.join("Cargo.toml")));
    manifests.find_map(|manifest| manifest.lines().find_map(named))
}

fn refusal(errors: String) -> Failure {
    let needed = env!("CARGO_PKG_RUST_VERSION");
    Failure::new(format!(
        "rustc, which must be {needed} or later, failed:\n{}",
        errors.trim_end()
    ))
}

fn cache() -> Option<PathBuf> {
    let folder = |name| {
        env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let own = folder("XDG_CACHE_HOME").or_else(|| folder("LOCALAPPDATA"));
    Some(
        own.or_else(|| Some(folder("HOME")?.join(".cache")))?
            .join("smallscope"),
    )
}

/// Another run sees the whole file or none.
fn store(built: &Path, cached: &Path) -> io::Result<()> {
    let folder = folder_of(cached);
    fs::create_dir_all(folder)?;
    let partial = tempfile::NamedTempFile::new_in(folder)?;
    fs::copy(built, &partial)?;
    partial.as_file().sync_all()?;
    Ok(partial.into_temp_path().persist(cached)?)
}

pub fn program() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
}

fn rustc(name: &str, kind: &str, edition: &str) -> Command {
    let mut command = program();
    command.args([
        "--crate-name",
        name,
        "--crate-type",
        kind,
        "--edition",
        edition,
    ]);
    command.args(["-Copt-level=1", "--cap-lints=allow"]);
    command
}

fn joined(left: impl Into<OsString>, right: impl Into<OsString>) -> OsString {
    OsString::from_iter([left.into(), "=".into(), right.into()])
}
