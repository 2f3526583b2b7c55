//! The ways to list a workload, and the process that runs each.

use std::process::Command;
use std::time::Duration;

use crate::measure::{Usage, read_text, run_capped};
use crate::workloads::Workload;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Smallscope,
    Korat,
    Blocking,
    Exhaustigen,
    Generator,
}

impl Column {
    pub const ALL: [Self; 5] = [
        Self::Smallscope,
        Self::Korat,
        Self::Blocking,
        Self::Exhaustigen,
        Self::Generator,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Smallscope => "smallscope",
            Self::Korat => "Korat",
            Self::Blocking => "Blocking",
            Self::Exhaustigen => "exhaustigen",
            Self::Generator => "Generator",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        (Self::ALL.into_iter()).find(|column| column.name().eq_ignore_ascii_case(name))
    }

    /// If this process was started by [`run`](Self::run), does its work, prints the count and exits.
    /// A profiler can start it so too: `--here ROW COLUMN SIZE`.
    pub fn serve() {
        let args: Vec<String> = std::env::args().skip(1).collect();
        if let [here, row, column, size] = &args[..]
            && here == "--here"
        {
            let column = Self::named(column).expect("it names a column");
            let count = column.count_here(Workload::named(row), size.parse().expect("a size"));
            println!("{}", count.expect("Korat is another program"));
            std::process::exit(0);
        }
    }

    /// Korat lacks some workloads, and needs `KORAT` in the environment.
    pub fn has(self, workload: &Workload) -> bool {
        self.command(workload, workload.size).is_some()
    }

    /// Lists a workload in a process of its own, and gives the count. `None` if it reaches `cap`.
    pub fn run(self, workload: &Workload, size: usize, cap: Duration) -> Option<(Usage, u64)> {
        let mut command = self.command(workload, size).expect("it has the workload");
        let (usage, output) = run_capped(&mut command, cap, read_text)?;
        let count = self.count_in(&output).filter(|_| usage.status.success());
        Some((
            usage,
            count.unwrap_or_else(|| panic!("{command:?} failed:\n{output}")),
        ))
    }

    fn count_here(self, workload: &Workload, size: usize) -> Option<u64> {
        match self {
            Self::Smallscope => Some(workload.by_smallscope(size)),
            Self::Korat => None,
            Self::Blocking => Some(workload.by_blocking(size)),
            Self::Exhaustigen => Some(workload.by_filter(size)),
            Self::Generator => Some(workload.by_generator(size)),
        }
    }

    fn command(self, workload: &Workload, size: usize) -> Option<Command> {
        if self == Self::Korat {
            return korat(workload, size);
        }
        let mut command = Command::new(std::env::current_exe().expect("a program has a path"));
        command.args(["--here", workload.name, self.name(), &size.to_string()]);
        Some(command)
    }

    fn count_in(self, output: &str) -> Option<u64> {
        let count = match self {
            Self::Korat => output.split_once("New found:")?.1.lines().next()?,
            _ => output,
        };
        count.trim().parse().ok()
    }
}

fn korat(workload: &Workload, size: usize) -> Option<Command> {
    let (example, line) = (workload.korat.as_ref()?, std::env::var("KORAT").ok()?);
    let bounds: Vec<String> = ((example.bounds)(size).iter().map(usize::to_string)).collect();
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next()?);
    command.args(words);
    command.args(["--class", &format!("korat.examples.{}", example.class)]);
    command.args(["--args", &bounds.join(",")]);
    Some(command)
}
