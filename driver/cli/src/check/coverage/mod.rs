//! `smallscope check --coverage`: how much of the code under test each scope reaches.
//!
//! The counters are a mapped file, which forked children share. So nothing has to be written at
//! exit, and a child that crashes or is killed loses no count.

mod by_scope;
mod code;
mod counts;
pub mod instrument;
mod lcov;
mod llvm;
mod unreached;

use std::path::{Path, PathBuf};
use std::{fs, io};

use cargo_metadata::Artifact;
use smallscope::Report;
use smallscope::internal::Overrides;
use smallscope_report::Kept;
use smallscope_translate::Interrupt;
use tempfile::TempDir;

pub use self::by_scope::ScopeTable;
use self::code::Code;
use self::counts::Counts;
use self::llvm::Tools;
use super::cargo::is_local;
use super::source::on_large_stack;
use crate::exit::{Exit, Failure, Outcome};
use crate::outputs::{self, Kind};
use crate::{files, terminal};

#[derive(clap::Args)]
#[group(id = "measuring", conflicts_with_all = ["shard", "from_scope"])]
#[command(next_help_heading = "Coverage")]
pub struct Args {
    /// Also show how much code each scope reaches, and the lines that none does
    #[arg(long)]
    coverage: bool,
    /// The same, and write the counts of the largest scope as LCOV
    #[arg(long, value_name = "FILE")]
    pub lcov: Option<PathBuf>,
}

/// Collects the counters of instrumented code.
pub struct Meter {
    tools: Tools,
    scratch: TempDir,
    lcov: Option<PathBuf>,
    code: Code,
    /// Every program that Cargo built.
    binaries: Vec<PathBuf>,
}

impl Meter {
    /// `None` unless the flags ask for coverage.
    ///
    /// # Safety
    /// The process has only one thread.
    pub unsafe fn start(args: &Args) -> Result<Option<Self>, Failure> {
        if !args.coverage && args.lcov.is_none() {
            return Ok(None);
        }

        let meter = Self {
            tools: Tools::find()?,
            scratch: files::temporary_folder()?,
            lcov: args.lcov.clone(),
            code: Code::default(),
            binaries: Vec::new(),
        };
        // `%m` gives each binary one file, and `%c` maps it. A loaded library reads this too.
        let pattern = meter.profiles().join("%m%c.profraw");
        // SAFETY: the caller's promise.
        unsafe { std::env::set_var("LLVM_PROFILE_FILE", pattern) };
        Ok(Some(meter))
    }

    /// Takes the local libraries and binaries among `artifacts` for the code under test.
    pub fn measure_build(&mut self, artifacts: &[Artifact]) -> Result<(), Failure> {
        let is_the_users =
            |own: &&Artifact| is_local(own) && !instrument::is_engine(&own.target.name);
        let mut roots = Vec::new();
        for Artifact {
            target, executable, ..
        } in artifacts.iter().filter(is_the_users)
        {
            let mut kinds = target.kind.iter().map(ToString::to_string);
            if kinds.any(|kind| kind == "bin" || kind.ends_with("lib")) {
                roots.push(PathBuf::from(&target.src_path));
            }
            self.binaries.extend(executable.iter().map(PathBuf::from));
        }
        self.code = on_large_stack(|| Ok(Code::of_crates(&roots)))?;
        Ok(())
    }

    /// Takes `sources` for the code under test, and keeps the library that was compiled of them.
    pub fn measure_library<'p>(
        &mut self,
        library: &Path,
        sources: impl Iterator<Item = &'p Path>,
    ) -> Result<(), Failure> {
        self.code = Code::of_files(sources);
        fs::copy(library, self.library())
            .map(drop)
            .map_err(scratch_failure)
    }

    pub fn library(&self) -> PathBuf {
        self.scratch
            .path()
            .join(libloading::library_filename("kept"))
    }

    /// A file is loaded only once, so counters that start from zero take a new one.
    pub fn copy_of_library(&self) -> Result<PathBuf, Failure> {
        let folder = TempDir::new_in(&self.scratch)
            .map_err(scratch_failure)?
            .keep();
        let copy = folder.join(libloading::library_filename("copy"));
        fs::copy(self.library(), &copy)
            .map(|_| copy)
            .map_err(scratch_failure)
    }

    /// What starts or is loaded after this counts from zero.
    pub fn reset(&self) -> Result<(), Failure> {
        match fs::remove_dir_all(self.profiles()) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(scratch_failure(error)),
            // LLVM makes the folder only once in a process.
            _ => fs::create_dir(self.profiles()).map_err(scratch_failure),
        }
    }

    /// Runs a check at each scope up to that of `verdict`, which is the only run since the last
    /// [`reset`](Self::reset). `run` starts or loads `binary` anew.
    pub fn measure_each_scope(
        &self,
        verdict: &Report,
        binary: &Path,
        interrupt: &Interrupt,
        overrides: Overrides,
        run: impl Fn(&Overrides) -> Result<Report, Failure>,
    ) -> Result<ScopeTable, Failure> {
        let summary = verdict.summary();
        let went_beyond = summary.later_stages().any(|stage| stage.inputs > 0);
        let ran_only_its_scope =
            verdict.is_pass() && summary.kept == Kept::default() && !went_beyond;
        let mut top = ran_only_its_scope.then(|| self.read(binary)).transpose()?;
        let beyond = went_beyond.then(|| self.read(binary)).transpose()?;
        let mut coverage = ScopeTable::new(verdict);
        for scope in 1.min(summary.scope)..=summary.scope {
            if let Some(counts) = top.take_if(|_| scope == summary.scope) {
                coverage.add(verdict, counts);
                break;
            }
            if interrupt.is_raised() {
                break;
            }
            self.reset()?;
            let outcome = run(&Overrides {
                scope: Some(scope),
                search_only: Some(true),
                ..overrides.clone()
            });
            let report = match outcome {
                Ok(report) => report,
                Err(Failure::Input(error)) => {
                    let name = &summary.name;
                    terminal::note(format!(
                        "note: {name} has no coverage at scope {scope}:\n{error}"
                    ));
                    continue;
                }
                Err(other) => return Err(other),
            };
            coverage.add(&report, self.read(binary)?);
            if report.failed() > 0 && verdict.failed() == 0 {
                terminal::note(report.render(terminal::color_on_stderr()));
            }
            if coverage.has_stopped() {
                break;
            }
        }
        if let Some(counts) = beyond {
            coverage.add_later_stages(verdict, counts);
        }
        Ok(coverage)
    }

    /// Prints the tables, unless the output is JSON, and writes the LCOV file.
    pub fn finish<'l>(
        &self,
        tables: impl IntoIterator<Item = &'l ScopeTable>,
        is_json: bool,
    ) -> Outcome {
        let (mut total, mut exit, mut parts) = (Counts::default(), Exit::Held, Vec::new());
        for coverage in tables {
            total.merge(coverage.counts(), u64::saturating_add);
            exit = exit.max(coverage.exit());
            parts.push(coverage.text());
        }
        if self.binaries.len() > 1 && self.merged().exists() {
            // The linker leaves out of a test what it does not need.
            let linked = self.tools.export(&self.merged(), &self.binaries)?;
            total.merge(&Counts::of(linked, &self.code), |own, _| own);
        }
        parts.extend(unreached::text(&total));
        if !is_json {
            parts
                .iter()
                .try_for_each(|part| terminal::print(format!("\n{part}")))?;
        }
        if exit == Exit::Incomplete {
            terminal::note("the coverage is incomplete");
        } else if !parts.is_empty() && total.reached().regions == 0 {
            terminal::note(
                "note: no code under test was reached; that of tests and dependencies does not count",
            );
        }
        if let Some(path) = &self.lcov {
            outputs::write(path, Kind::Lcov, &lcov::text(&total))?;
        }
        Ok(exit)
    }

    fn read(&self, binary: &Path) -> Result<Counts, Failure> {
        let entries = fs::read_dir(self.profiles())
            .into_iter()
            .flatten()
            .flatten();
        let profiles = Vec::from_iter(entries.map(|entry| entry.path()));
        if profiles.is_empty() {
            return Err(Failure::new(format!(
                "{} wrote no counters; only the members of the workspace are instrumented",
                binary.display()
            )));
        }
        self.tools.merge(&profiles, &self.merged())?;
        let functions = self.tools.export(&self.merged(), &[binary.to_owned()])?;
        Ok(Counts::of(functions, &self.code))
    }

    fn profiles(&self) -> PathBuf {
        let folder = self.scratch.path().join("profiles");
        std::path::absolute(&folder).unwrap_or(folder)
    }

    fn merged(&self) -> PathBuf {
        self.scratch.path().join("merged.profdata")
    }
}

fn scratch_failure(error: io::Error) -> Failure {
    Failure::new(format!(
        "cannot prepare a temporary folder for the counters: {error}"
    ))
}
