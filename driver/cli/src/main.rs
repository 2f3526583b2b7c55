//! The `smallscope` command: arguments in, library calls, output out.

mod args;
mod assignments;
mod check;
mod checking;
mod cnf;
mod count;
mod demo;
mod eval;
mod exit;
mod files;
mod generate;
mod infer;
mod judged;
mod junit;
mod markup;
mod merge;
mod outputs;
mod page;
mod picture;
mod progress;
mod regression_flags;
mod run;
mod saved;
mod shard;
mod shell;
mod show;
mod summary;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

/// Checks Rust code against Alloy specs, on every input within a scope.
#[derive(Parser)]
#[command(name = "smallscope", version, after_help = exit::HELP)]
enum Cli {
    /// Runs the `#[smallscope::test]`s of the Cargo package here, or checks a method of a file
    Check(Box<check::Args>),
    /// Checks the built-in subjects; with no name, prints the paper's table beside ours
    Demo(demo::Args),
    /// Finds an instance or counterexample for each command of a spec
    Run(run::Args),
    /// Counts the isomorphism classes of each command of a spec
    Count(args::Listing),
    /// Streams one instance of each isomorphism class, as JSON Lines
    Gen(generate::Args),
    /// Writes a command as DIMACS, with the variables' meanings as comments
    Cnf(cnf::Args),
    /// Draws saved instances or counterexamples as text, DOT, SVG or HTML
    Show(show::Args),
    /// Evaluates expressions on a saved instance or counterexample
    Eval(eval::Args),
    /// Proposes a spec from recorded tests, or says what they leave untested of a given one
    Infer(Box<infer::Args>),
    /// Merges the results of shards into the result of a single run
    Merge(merge::Args),
}

fn main() -> ExitCode {
    if let Some(exit) = check::act_as_rustc() {
        return exit;
    }
    let cli = Cli::parse();
    let outcome = cli.files().check().and_then(|()| cli.execute());
    outcome.unwrap_or_else(exit::Failure::report).into()
}

impl Cli {
    fn files(&self) -> outputs::Files<'_> {
        match self {
            Cli::Check(args) => args.files(),
            Cli::Demo(args) => args.reporting.files(),
            Cli::Run(args) => args.commands.files(),
            Cli::Count(args) => args.commands.files(),
            Cli::Gen(args) => args.files(),
            Cli::Cnf(args) => args.commands.files(),
            Cli::Show(args) => args.files(),
            Cli::Eval(args) => args.files(),
            Cli::Infer(args) => args.files(),
            Cli::Merge(args) => args.files(),
        }
    }

    fn execute(&self) -> exit::Outcome {
        match self {
            Cli::Check(args) => check::execute(args),
            Cli::Demo(args) => demo::execute(args),
            Cli::Run(args) => run::execute(args),
            Cli::Count(args) => count::execute(args),
            Cli::Gen(args) => generate::execute(args),
            Cli::Cnf(args) => cnf::execute(args),
            Cli::Show(args) => show::execute(args),
            Cli::Eval(args) => eval::execute(args),
            Cli::Infer(args) => infer::execute(args),
            Cli::Merge(args) => merge::execute(args),
        }
    }
}
