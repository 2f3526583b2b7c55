//! Running the `#[smallscope::test]`s of a Cargo package, one after another, into one table.

use std::time::{Duration, Instant};

use alloy_lite::words::{columns, grouped};
use serde_json::json;
use smallscope::Report;
use smallscope::internal::{Launched, Overrides, launch, with_profile_advice};
use smallscope_translate::Interrupt;

use super::built;
use super::cargo::{self, Test};
use super::coverage::{Meter, ScopeTable};
use crate::checking;
use crate::exit::{Exit, Failure, Outcome};
use crate::judged::{self, Judged};
use crate::progress::Progress;
use crate::terminal;

const HEADER: [&str; 7] = [
    "test", "scope", "inputs", "passed", "failed", "seconds", "outcome",
];
/// Of what a test that did not pass wrote, this much of the end is shown.
const SHOWN_LINES: usize = 40;
/// Of a `#[should_panic]` test. Only `merge` can tell that no shard failed.
const NONE_IN_SHARD: &str = "no failure in this shard";

#[derive(clap::Args)]
#[group(id = "package")]
#[command(next_help_heading = "In a Cargo package")]
pub struct Args {
    /// Run only the tests whose names contain this
    filter: Option<String>,
    /// The filter is a whole name
    #[arg(long, requires = "filter")]
    exact: bool,
    /// Leave out the tests whose names contain this
    #[arg(long, value_name = "FILTER")]
    skip: Vec<String>,
    /// Run `#[ignore]`d tests too
    #[arg(long)]
    include_ignored: bool,
    /// Passed to `cargo test`, such as `-- --release --workspace`
    #[arg(last = true, value_name = "CARGO_ARGUMENTS")]
    cargo: Vec<String>,
}

/// What came of one test.
struct Row {
    /// Unique among the rows.
    name: String,
    report: Option<Report>,
    /// Why it could not be checked.
    error: Option<String>,
    exit: Exit,
    outcome: &'static str,
    elapsed: Duration,
    coverage: Option<ScopeTable>,
}

pub fn execute(args: &super::Args, mut meter: Option<Meter>) -> Outcome {
    let build = cargo::build(&args.package.cargo, meter.as_mut())?;
    let tests = args.package.select(&build.tests)?;
    let code = match args.reporting.shard {
        Some(_) => built::fingerprint_of(&build.artifacts)?,
        None => String::new(),
    };
    let interrupt = args.reporting.common.interrupt();
    let is_unoptimised = (build.artifacts.iter())
        .any(|own| own.target.name == "smallscope" && own.profile.opt_level == "0");
    let mut rows = Vec::new();
    for &test in &tests {
        let name = unique_name(test, &build.tests);
        let mut row = with_profile_advice(is_unoptimised, || {
            run(args, test, name, &interrupt, meter.as_ref())
        })?;
        row.report = row.report.map(|report| report.of_code(&code));
        print(&row, args, tests.len())?;
        rows.push(row);
    }
    if !args.reporting.common.json {
        let mut table = vec![HEADER.map(str::to_owned).to_vec()];
        table.extend(rows.iter().map(Row::cells));
        let is_number = |column| (1..HEADER.len() - 1).contains(&column);
        terminal::print(columns(&table, is_number).join("\n"))?;
    }
    let judged = |row: &Row| {
        Judged::new(
            row.report_or_missing(args),
            row.exit,
            row.outcome,
            row.elapsed,
        )
    };
    args.reporting
        .files
        .write_judged(&Vec::from_iter(rows.iter().map(judged)))?;
    let tables = rows.iter().filter_map(|row| row.coverage.as_ref());
    let measured = meter.map_or(Ok(Exit::Held), |meter| {
        meter.finish(tables, args.reporting.common.json)
    })?;
    Ok(rows.iter().map(|row| row.exit).fold(measured, Exit::max))
}

impl Args {
    fn select<'t>(&self, all: &'t [Test]) -> Result<Vec<&'t Test>, Failure> {
        let is_wanted = |Test { name, .. }: &&Test| {
            let matches = |filter: &String| name == filter || !self.exact && name.contains(filter);
            self.filter.iter().all(matches) && !self.skip.iter().any(|skip| name.contains(skip))
        };
        let wanted: Vec<&Test> = all.iter().filter(is_wanted).collect();
        let names = String::from_iter(all.iter().map(|test| format!("\n  {}", test.name)));
        match (all, &wanted[..]) {
            ([], _) => Err(Failure::new("this package has no `#[smallscope::test]`")),
            (_, []) => Err(Failure::new(format!(
                "no test matches the filter; there are:{names}"
            ))),
            _ => Ok(wanted),
        }
    }
}

fn unique_name(test: &Test, all: &[Test]) -> String {
    let namesakes = Vec::from_iter(all.iter().filter(|other| other.name == test.name));
    let position = namesakes
        .iter()
        .position(|&other| std::ptr::eq(other, test));
    let (name, target) = (&test.name, &test.target);
    match namesakes
        .iter()
        .filter(|other| other.target == *target)
        .count()
    {
        _ if namesakes.len() == 1 => name.clone(),
        1 => format!("{name} ({target})"),
        _ => format!("{name} ({target}, {})", position.unwrap_or(0) + 1),
    }
}

fn run(
    args: &super::Args,
    test: &Test,
    name: String,
    interrupt: &Interrupt,
    meter: Option<&Meter>,
) -> Result<Row, Failure> {
    let mut row = Row {
        name,
        report: None,
        error: None,
        exit: Exit::Incomplete,
        outcome: "NOT RUN",
        elapsed: Duration::ZERO,
        coverage: None,
    };
    if test.is_ignored && !args.package.include_ignored {
        let advice = "`--include-ignored` runs it, and `--skip` leaves it out";
        terminal::note(format!("{} is ignored; {advice}", row.name));
        row.outcome = "IGNORED";
    } else if !interrupt.is_raised() {
        let (progress, started) = (Progress::start(&row.name), Instant::now());
        let mut overrides = args.overrides();
        overrides.replay = Some(replay(args, test));
        // The test runs in its package's root.
        overrides.regressions = overrides.regressions.map(std::path::absolute).transpose()?;
        meter.map_or(Ok(()), Meter::reset)?;
        let launched = start(test, &overrides, interrupt)?;
        drop(progress);
        row.elapsed = started.elapsed();
        (row.exit, row.outcome) = judge(&launched, interrupt);
        row.take(launched);
        if let Some((meter, verdict)) = meter.zip(row.report.as_ref()) {
            let again = |overrides: &Overrides| {
                let _progress = Progress::start(&format!("coverage of {}", row.name));
                let Launched { result, status, .. } = start(test, overrides, interrupt)?;
                let lost = || Failure::new(format!("it ended with no result ({status})"));
                Ok(result.ok_or_else(lost)??)
            };
            row.coverage = Some(meter.measure_each_scope(
                verdict,
                &test.executable,
                interrupt,
                overrides,
                again,
            )?);
        }
    }
    Ok(row)
}

fn start(test: &Test, overrides: &Overrides, interrupt: &Interrupt) -> Result<Launched, Failure> {
    let mut command = test.command();
    command.arg("--include-ignored");
    launch(command, &test.name, overrides.to_json(), interrupt)
        .map_err(|error| Failure::new(format!("cannot run {}: {error}", test.name)))
}

fn replay(args: &super::Args, test: &Test) -> String {
    let flags = args.replay_words();
    let mut words = vec!["smallscope", "check", "--exact", &test.name];
    words.extend(flags.iter().map(String::as_str));
    words.extend(test.is_ignored.then_some("--include-ignored"));
    words.extend((!args.package.cargo.is_empty()).then_some("--"));
    crate::shell::shell_line(
        words
            .into_iter()
            .chain(args.package.cargo.iter().map(String::as_str)),
    )
}

/// The harness disagrees with the report if the test is `#[should_panic]`.
fn judge(launched: &Launched, interrupt: &Interrupt) -> (Exit, &'static str) {
    let report = match &launched.result {
        Some(Ok(report)) => report,
        Some(Err(_)) => return (Exit::BadInput, "ERROR"),
        None if interrupt.is_raised() => return (Exit::Incomplete, "INCOMPLETE"),
        None if launched.has_begun || !launched.status.success() => {
            return (Exit::Failed, "CRASHED");
        }
        None => return (Exit::Incomplete, "NOT RUN"),
    };
    match (report.failed() > 0, launched.status.success()) {
        (true, false) => (Exit::Failed, "FAILED"),
        _ if !report.is_complete() => (Exit::Incomplete, "INCOMPLETE"),
        (true, true) => (Exit::Held, judged::AS_EXPECTED),
        (false, true) if report.skipped() > 0 => (Exit::Held, "known failures skipped"),
        (false, true) => (Exit::Held, "passed"),
        (false, false) if interrupt.is_raised() => (Exit::Incomplete, "INCOMPLETE"),
        (false, false) if report.summary().shard.is_some() => (Exit::Held, NONE_IN_SHARD),
        (false, false) => (Exit::Failed, judged::NOT_AS_EXPECTED),
    }
}

impl Row {
    fn take(&mut self, launched: Launched) {
        let (name, lines) = (&self.name, Vec::from_iter(launched.output.lines()));
        if self.exit != Exit::Held && !lines.is_empty() {
            let shown = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
            terminal::note(format!("the end of what {name} wrote:\n{shown}\n"));
        }
        match launched.result {
            Some(Ok(report)) => self.report = Some(report.renamed(name)),
            Some(Err(error)) => {
                terminal::note(format!("{name} could not be checked:\n{error}\n"));
                self.error = Some(error.to_string());
            }
            None => terminal::note(format!("{name} ended with no result ({})", launched.status)),
        }
    }

    fn report_or_missing(&self, args: &super::Args) -> Report {
        let outcome = self.outcome.to_lowercase();
        let reason = format!("no result: {}", self.error.as_ref().unwrap_or(&outcome));
        let missing = || Report::missing(&self.name, args.scope.unwrap_or(0), &reason);
        self.report.clone().unwrap_or_else(missing)
    }

    fn cells(&self) -> Vec<String> {
        let counts = self.report.as_ref().map(|report| {
            let scope = report.summary().scope as u64;
            [scope, report.inputs(), report.passed(), report.failed()].map(grouped)
        });
        let mut cells = vec![self.name.clone()];
        cells.extend(counts.unwrap_or(["-"; 4].map(str::to_owned)));
        cells.push(format!("{:.2}", self.elapsed.as_secs_f64()));
        cells.push(self.outcome.to_owned());
        cells
    }
}

/// What is shown as soon as a test ends. `tests` is how many there are.
fn print(row: &Row, args: &super::Args, tests: usize) -> std::io::Result<()> {
    if args.reporting.common.json {
        let mut object = json!(row.report_or_missing(args).summary());
        object["outcome"] = row.outcome.to_lowercase().into();
        if let Some(coverage) = &row.coverage {
            object["coverage"] = coverage.json();
        }
        if let Some(shard) = object.get_mut("shard") {
            shard["jobs"] = tests.into();
            shard["should_panic"] = [judged::AS_EXPECTED, NONE_IN_SHARD]
                .contains(&row.outcome)
                .into();
        }
        terminal::print(object)?;
    }
    let Some(report) = &row.report else {
        return Ok(());
    };
    checking::explain_incomplete(report);
    if row.exit == Exit::Failed && !args.reporting.common.json {
        return terminal::print(report.render(terminal::color_on_stdout()) + "\n");
    }
    if !report.summary().kept.caveats().is_empty() {
        terminal::note(format!("note: {}", report.summary().verdict(false)));
    }
    for note in report.summary().all_notes() {
        terminal::note(format!("note: {}: {note}", row.name));
    }
    for warning in report.warnings() {
        terminal::note(format!("warning: {}: {warning}", row.name));
    }
    Ok(())
}
