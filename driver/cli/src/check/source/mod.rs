//! `smallscope check --source`: checks a method in a file that has no annotations.
//!
//! A copy of the file, with the derive's code added, is compiled into a library and loaded.

mod cfg;
mod errors;
mod generate;
mod generics;
mod items;
mod load;
mod method;
mod resolve;
mod rustc;

use std::path::{Path, PathBuf};

use serde_json::json;
use smallscope::internal::Overrides;
use smallscope::{Check, Report};
use smallscope_report::fingerprint;
use smallscope_translate::Interrupt;

use self::items::Program;
pub(super) use self::items::{folder_of, path_attribute};
use self::rustc::Compiler;
pub(super) use self::rustc::program as compiler;
use super::coverage::Meter;
use crate::assignments::{assignment, literals};
use crate::checking;
use crate::exit::{Exit, Failure, Outcome};
use crate::progress::Progress;
use crate::shell::{flag, shell_line};
use crate::terminal;

/// The parser recurses on long chains of operators, too.
const STACK_BYTES: usize = 256 << 20;

#[derive(clap::Args)]
#[group(id = "file", conflicts_with = "package", requires = "source")]
#[command(next_help_heading = "In a source file")]
pub struct Args {
    /// A Rust file that uses only the standard library
    #[arg(long, value_name = "F.rs", requires = "method")]
    pub source: Option<PathBuf>,
    /// Such as `List::sort`, or the name of a free function
    #[arg(long, value_name = "Type::m")]
    method: Option<String>,
    /// The Alloy file [default: none, so the Rust types alone give the inputs]
    #[arg(long, value_name = "S.als")]
    pub spec: Option<String>,
    /// A predicate that is assumed before the call and checked after it
    #[arg(long, value_name = "I", requires = "spec")]
    invariant: Vec<String>,
    /// A predicate that every input satisfies
    #[arg(long, value_name = "P", requires = "spec")]
    pre: Vec<String>,
    /// A predicate that is checked on the states before and after the call
    #[arg(long, value_name = "Q", requires = "spec")]
    post: Vec<String>,
    /// What a generic parameter stands for, such as `T=u8`, `N=3`, or `T=Item` from
    /// smallscope::probe [default: as its type declares, or else i32]
    #[arg(long, value_name = "NAME=TYPE", value_parser = assignment::<String>)]
    generic: Vec<(String, String)>,
    /// The derive's options for a type or a field, as if the file had them, such as
    /// `ArrayVec.xs=unsafe(live = prefix(len))` or `Cache.hits=skip`
    #[arg(long, value_name = "NAME=OPTIONS", value_parser = assignment::<String>)]
    relational: Vec<(String, String)>,
    /// The scope of one type or collection, such as `Node=3`
    #[arg(long, value_name = "NAME=N", value_parser = assignment::<usize>)]
    scope_of: Vec<(String, usize)>,
    /// The integers or strings that a field or parameter takes, such as `Node.elem=-1,0,7..=9`
    #[arg(long, value_name = "NAME=A,B", value_parser = assignment::<String>)]
    values: Vec<(String, String)>,
    /// The file's Rust edition [default: its package's, or else 2024 or 2021, whichever compiles]
    #[arg(long, value_parser = rustc::EDITIONS)]
    edition: Option<String>,
    /// Passed to rustc, such as `feature="std"`
    #[arg(long, value_name = "OPTION")]
    cfg: Vec<String>,
}

pub fn execute(all: &super::Args, path: &Path, mut meter: Option<Meter>) -> Outcome {
    let (args, reporting) = (&all.source, &all.reporting);
    let name = args.method.as_deref().unwrap_or_default();
    let interrupt = reporting.common.interrupt();
    let report = match on_large_stack(|| args.compile(path, name, &interrupt, meter.as_mut())) {
        Ok((check, code)) => {
            let check = args
                .configure(check)
                .home(rustc::CRATE)
                .replay_command(replay(all, path));
            let check = all.overrides().apply(check);
            load::with_output_as_errors(|| checking::run(name, check, &interrupt))?.of_code(&code)
        }
        Err(_) if interrupt.is_raised() => {
            Report::missing(name, all.scope.unwrap_or(0), "stopped while compiling")
        }
        Err(failure) => return Err(failure),
    };
    let outcome = match &meter {
        Some(meter) => print_with_coverage(all, &report, meter, &interrupt),
        None => checking::print(&report, reporting.common.json),
    };
    reporting.files.write(&[report])?;
    outcome
}

fn print_with_coverage(
    all: &super::Args,
    verdict: &Report,
    meter: &Meter,
    interrupt: &Interrupt,
) -> Outcome {
    let (name, is_json) = (&verdict.summary().name, all.reporting.common.json);
    if !is_json {
        checking::print(verdict, false)?;
    }
    let again = |overrides: &Overrides| {
        let _progress = Progress::start(&format!("coverage of {name}"));
        let check = all
            .source
            .configure(load::check(name, &meter.copy_of_library()?)?);
        let check = overrides.apply(check).interrupt(interrupt.clone());
        Ok(load::with_output_as_errors(|| check.run())?)
    };
    let coverage =
        meter.measure_each_scope(verdict, &meter.library(), interrupt, all.overrides(), again)?;
    if is_json {
        let mut object = json!(verdict.summary());
        object["coverage"] = coverage.json();
        terminal::print(object)?;
        checking::explain_incomplete(verdict);
    }
    Ok(meter
        .finish([&coverage], is_json)?
        .max(Exit::of_report(verdict)))
}

pub(super) fn on_large_stack<T: Send>(
    work: impl FnOnce() -> Result<T, Failure> + Send,
) -> Result<T, Failure> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work);
        let thread =
            thread.map_err(|error| Failure::new(format!("cannot start a thread: {error}")))?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl Args {
    /// With the fingerprint of the code.
    fn compile(
        &self,
        path: &Path,
        name: &str,
        interrupt: &Interrupt,
        meter: Option<&mut Meter>,
    ) -> Result<(Check, String), Failure> {
        let folder = crate::files::temporary_folder()?;
        let compiler = Compiler {
            folder: folder.path(),
            options: &self.cfg,
            is_instrumented: meter.is_some(),
            interrupt,
        };
        let program = Program::read(path, compiler.cfg()?)?;
        let method = method::find(&program, name, &self.generic)?;
        let copy = generate::copy(&program, &method, &self.relational, folder.path())?;
        let _progress = Progress::start("compiling");
        let edition = self.edition.as_deref().or_else(|| rustc::edition_of(path));
        let library = compiler.compile(&copy, edition)?;
        if let Some(meter) = meter {
            meter.measure_library(&library, program.files.iter().map(|file| &*file.path))?;
        }
        let texts = program.files.iter().map(|file| file.text.as_str());
        let flags = format!("{:?}", (&self.generic, &self.relational, &self.cfg));
        let code = fingerprint(texts.chain(edition).chain([&*flags]));
        Ok((load::check(name, &library)?, code))
    }

    fn configure(&self, mut check: Check) -> Check {
        check = self.spec.iter().fold(check, Check::spec);
        check = self
            .invariant
            .iter()
            .map(String::as_str)
            .fold(check, Check::invariant);
        check = self.pre.iter().map(String::as_str).fold(check, Check::pre);
        check = self
            .post
            .iter()
            .map(String::as_str)
            .fold(check, Check::post);
        for (name, scope) in &self.scope_of {
            check = check.scope_of(name, *scope);
        }
        for (name, values) in &self.values {
            check = check.values(name, literals(values));
        }
        check
    }
}

/// It has only what decides the verdict, so it is the same for every shard.
fn replay(all: &super::Args, path: &Path) -> String {
    fn assignments(pairs: &[(String, impl std::fmt::Display)]) -> Vec<String> {
        Vec::from_iter(pairs.iter().map(|(name, value)| format!("{name}={value}")))
    }
    let args = &all.source;
    let flags = [
        ("--source", vec![path.display().to_string()]),
        ("--method", Vec::from_iter(args.method.clone())),
        ("--spec", Vec::from_iter(args.spec.clone())),
        ("--invariant", args.invariant.clone()),
        ("--pre", args.pre.clone()),
        ("--post", args.post.clone()),
        ("--generic", assignments(&args.generic)),
        ("--relational", assignments(&args.relational)),
        ("--scope-of", assignments(&args.scope_of)),
        ("--values", assignments(&args.values)),
        ("--edition", Vec::from_iter(args.edition.clone())),
        ("--cfg", args.cfg.clone()),
    ];
    let mut words = Vec::from_iter(flags.iter().flat_map(|(name, values)| flag(name, values)));
    words.extend(all.replay_words());
    let words = words.iter().map(String::as_str);
    shell_line(["smallscope", "check"].into_iter().chain(words))
}
