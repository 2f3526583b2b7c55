//! `smallscope demo`: checks of the built-in subjects.

mod catalog;
mod contracts;
mod inference;
mod variants;

use std::time::{Duration, Instant};

use alloy_lite::words::{columns, grouped};
use smallscope::Report;
use smallscope_subjects::Expected;
use smallscope_translate::Interrupt;

use self::catalog::{Demo, Request};
use crate::checking::{self, Reporting};
use crate::exit::{Exit, Failure, Outcome};
use crate::judged::Judged;
use crate::shell::{flag, shell_line};
use crate::terminal;

const HEADER: [&str; 10] = [
    "demo",
    "scope",
    "inputs",
    "passed",
    "failed",
    "seconds",
    "outcome",
    "paper: tests",
    "passed",
    "seconds",
];
const OUTCOME_COLUMN: usize = 6;

#[derive(clap::Args)]
pub struct Args {
    /// Such as `list::merge_sort`
    name: Option<String>,
    /// Allow up to N objects of each type, and the integers 0..N [default: the paper's]
    #[arg(long, value_name = "N")]
    scope: Option<usize>,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn execute(args: &Args) -> Outcome {
    let interrupt = args.reporting.common.interrupt();
    let shard = args.reporting.shard.map(|_| "--shard");
    let for_one = shard.or(args.reporting.regressions.flag_for_one_check());
    match (&args.name, for_one) {
        (Some(name), _) => {
            let report = args.run(&find(name)?, &interrupt)?;
            let outcome = checking::print(&report, args.reporting.common.json);
            args.reporting.files.write(&[report])?;
            outcome
        }
        (None, None) => table(args, &interrupt),
        (None, Some(flag)) => Err(Failure::new(format!("`{flag}` needs the name of one demo"))),
    }
}

fn find(name: &str) -> Result<Demo, Failure> {
    let demos = catalog::all();
    let names = String::from_iter(demos.iter().map(|demo| format!("\n  {}", demo.name)));
    let found = demos.into_iter().find(|demo| demo.name == name);
    found.ok_or_else(|| Failure::new(format!("no demo is named `{name}`; there are:{names}")))
}

impl Args {
    fn run(&self, demo: &Demo, interrupt: &Interrupt) -> Result<Report, Failure> {
        let (name, scope) = (demo.name, self.scope.unwrap_or(demo.scope));
        let fixed_scope = self.reporting.regressions.budget.is_none().then_some(scope);
        let flags = [flag("--scope", fixed_scope), self.reporting.replay_words()].concat();
        let flags = flags.iter().map(String::as_str);
        let replay = shell_line(["smallscope", "demo", name].into_iter().chain(flags));
        let mut overrides = self.reporting.overrides();
        overrides.replay = Some(replay);
        demo.run(&Request {
            name,
            scope,
            overrides,
            interrupt: interrupt.clone(),
        })
    }
}

fn table(args: &Args, interrupt: &Interrupt) -> Outcome {
    let as_json = args.reporting.common.json;
    let mut rows = vec![HEADER.map(str::to_owned).to_vec()];
    let (mut exit, mut reports) = (Exit::Held, Vec::new());
    for demo in &catalog::all() {
        let started = Instant::now();
        let report = match demo.refusal(&args.reporting.overrides()) {
            Some(refusal) => {
                terminal::note(format!("note: {refusal}, which was not run"));
                Report::missing(demo.name, demo.scope, &refusal)
            }
            None => args.run(demo, interrupt)?,
        };
        let (own_exit, outcome) = judge(demo.expected, &report);
        exit = exit.max(own_exit);
        rows.push(row(demo, &report, started.elapsed(), outcome));
        if as_json {
            terminal::print(report.to_json())?;
        }
        checking::explain_incomplete(&report);
        reports.push(Judged::new(report, own_exit, outcome, started.elapsed()));
    }
    if !as_json {
        terminal::print(
            columns(&rows, |column| ![0, OUTCOME_COLUMN].contains(&column)).join("\n"),
        )?;
        terminal::print(
            "\nThe last three columns are Table 1 of the TestEra paper, whose specs admit other inputs.",
        )?;
        terminal::print(
            "`smallscope demo NAME` shows one report, with its smallest counterexample.",
        )?;
    }
    args.reporting.files.write_judged(&reports)?;
    Ok(exit)
}

fn judge(expected: Expected, report: &Report) -> (Exit, &'static str) {
    match (expected, report.failed() > 0) {
        (Expected::Pass, true) => (Exit::Failed, "FAILS UNEXPECTEDLY"),
        _ if !report.is_complete() => (Exit::Incomplete, "INCOMPLETE"),
        (Expected::Pass, false) => (Exit::Held, "passes"),
        (Expected::Fail, true) => (Exit::Held, "fault found"),
        (Expected::Fail, false) => (Exit::Failed, "FAULT NOT FOUND"),
    }
}

fn row(demo: &Demo, report: &Report, elapsed: Duration, outcome: &str) -> Vec<String> {
    let mut cells = vec![demo.name.to_owned(), report.summary().scope.to_string()];
    cells.extend([report.inputs(), report.passed(), report.failed()].map(grouped));
    cells.extend([format!("{:.2}", elapsed.as_secs_f64()), outcome.to_owned()]);
    cells.extend(
        demo.paper
            .iter()
            .flat_map(|paper| [paper.tests, paper.passed, paper.seconds].map(grouped)),
    );
    cells
}
