//! Every demo, with the flags that it takes.

use smallscope::internal::Overrides;
use smallscope::{Check, Report};
use smallscope_report::Summary;
use smallscope_subjects::Expected::{self, Fail, Pass};
use smallscope_subjects::inference::{date, matrix, polynomial, structures};
use smallscope_subjects::{DEMOS, PaperRow, contracts};
use smallscope_translate::Interrupt;

use super::contracts::{inject, on_trees};
use super::inference::{recover, strengthen};
use super::variants;
use crate::checking;
use crate::exit::Failure;

/// Each sets an upper bound, which a run on one thread that forks nothing and saves nothing meets.
const HONOURED_BY_ALL: [&str; 4] = [
    "--threads",
    "--max-counterexamples",
    "--in-process",
    "--no-save",
];
const OF_INJECTION: &[&str] = &["--hang-after", "--memory-limit"];

type Run = Box<dyn Fn(&Request) -> Result<Report, Failure>>;

pub struct Demo {
    pub name: &'static str,
    pub scope: usize,
    pub expected: Expected,
    pub paper: Option<PaperRow>,
    /// The flags that it takes beside [`HONOURED_BY_ALL`]. `None` if it takes every flag.
    flags: Option<&'static [&'static str]>,
    run: Run,
}

/// What the command line asks of a demo.
pub struct Request {
    pub name: &'static str,
    pub scope: usize,
    /// The other flags, and the command that replays the run.
    pub overrides: Overrides,
    /// `--timeout` and Ctrl-C raise it. The demo then stops, with an incomplete report.
    pub interrupt: Interrupt,
}

/// In the order of the table.
#[rustfmt::skip]
pub fn all() -> Vec<Demo> {
    let others = [
        other("conference::variants", 3, Fail, &[], variants::run),
        other("contracts::rbtree_invariant", 300, Pass, &[], |request| on_trees(request, &contracts::INVARIANT)),
        other("contracts::rbtree_insert", 120, Pass, &[], |request| on_trees(request, &contracts::INSERTION)),
        other("contracts::rbtree_remove_swapped_colors", 120, Fail, &[], |request| on_trees(request, &contracts::FAULTY_REMOVAL)),
        other("contracts::inject_rbtree_insert", 6, Pass, OF_INJECTION, |request| inject(request, contracts::inject_rbtree_insert)),
        other("contracts::inject_heap_pop", 8, Pass, OF_INJECTION, |request| inject(request, contracts::inject_heap_pop)),
        other("infer::dlist", 4, Pass, &[], |request| recover(request, &structures::LINKED_LIST)),
        other("infer::bst", 4, Pass, &[], |request| recover(request, &structures::SEARCH_TREE)),
        other("infer::date", 4, Pass, &[], |request| strengthen(request, &date::DATE)),
        other("infer::matrix", 4, Pass, &[], |request| strengthen(request, &matrix::MATRIX)),
        other("infer::polynomial", 3, Pass, &[], |request| strengthen(request, &polynomial::POLYNOMIAL)),
    ];
    DEMOS.iter().map(of_check).chain(others).collect()
}

fn of_check(demo: &'static smallscope_subjects::Demo) -> Demo {
    let run = |request: &Request| {
        let check = demo.check(request.scope).home("smallscope_subjects");
        checking::run(demo.name, request.set_up(check), &request.interrupt)
    };
    Demo {
        name: demo.name,
        scope: demo.scope,
        expected: demo.expected,
        paper: demo.paper,
        flags: None,
        run: Box::new(run),
    }
}

/// A demo that is no single check, and so makes its own report.
fn other(
    name: &'static str,
    scope: usize,
    expected: Expected,
    flags: &'static [&'static str],
    run: fn(&Request) -> Result<Report, smallscope::Error>,
) -> Demo {
    Demo {
        name,
        scope,
        expected,
        paper: None,
        flags: Some(flags),
        run: Box::new(move |request| Ok(run(request)?)),
    }
}

impl Demo {
    /// Why the demo cannot be run with these flags.
    pub fn refusal(&self, overrides: &Overrides) -> Option<String> {
        let own = self.flags?;
        let is_honoured = |flag: &str| HONOURED_BY_ALL.contains(&flag) || own.contains(&flag);
        let mut given = overrides.flags().into_iter();
        let flag = given.find(|flag| !is_honoured(flag))?;
        Some(format!("`{flag}` does not apply to the demo {}", self.name))
    }

    pub fn run(&self, request: &Request) -> Result<Report, Failure> {
        match self.refusal(&request.overrides) {
            Some(refusal) => Err(Failure::new(refusal)),
            None => (self.run)(request),
        }
    }
}

impl Request {
    /// Applies the flags and the interrupt.
    pub fn set_up(&self, check: Check) -> Check {
        // A demo lists its own scope, whatever the environment says.
        let check = self.overrides.apply(check.ignoring_environment());
        check.interrupt(self.interrupt.clone())
    }

    /// The report of a demo that is no single check, from its counts and details.
    pub fn report(&self, mut summary: Summary) -> Report {
        let max_counterexamples = self.overrides.max_counterexamples.unwrap_or(10);
        summary.counterexamples.truncate(max_counterexamples);
        Report::from_summary(Summary {
            name: self.name.to_owned(),
            scope: self.scope,
            keep_going: true,
            max_counterexamples,
            replay: self.overrides.replay.clone(),
            ..summary
        })
    }
}
