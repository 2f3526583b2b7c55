//! The headline figures. Each ratio is of whole processes that take turns in this one run, and a
//! check runs its scope alone.

mod builds;
mod generators;
mod reach;
mod threads;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, ValueEnum};
use smallscope_tests::column::Column;
use smallscope_tests::measure::{Usage, median};
use smallscope_tests::program::Program;

/// A pair that takes this long is not run again.
const SLOW: Duration = Duration::from_secs(5);

#[derive(Parser)]
#[command(after_help = "KORAT in the environment gives the command that starts Korat.")]
struct Args {
    /// [default: all]
    tables: Vec<Table>,
    /// Take the median of this many runs
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Another release build of the binary, to compare this one with
    #[arg(long, value_name = "PATH")]
    baseline: Option<PathBuf>,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Table {
    Reach,
    Loops,
    Korat,
    Threads,
    Unoptimised,
    Baseline,
}

/// The median time of some runs, and their highest peak of memory.
#[derive(Clone, Copy)]
struct Cost {
    time: Duration,
    peak_bytes: u64,
}

fn main() {
    Column::serve();
    reach::serve();
    let args = Args::parse();
    let (release, runs) = (Program::release, args.runs);
    let is_chosen = |table: &&Table| args.tables.is_empty() || args.tables.contains(table);
    for table in Table::value_variants().iter().filter(is_chosen) {
        match (table, &args.baseline) {
            (Table::Reach, _) => reach::print(&release(), runs),
            (Table::Loops, _) => generators::print_loops(runs),
            (Table::Korat, _) => generators::print_korat(runs),
            (Table::Threads, _) => threads::print(&release(), runs),
            (Table::Unoptimised, _) => builds::print_unoptimised(&release(), runs),
            (Table::Baseline, None) => println!("\nNo `--baseline` was given."),
            (Table::Baseline, Some(path)) => {
                builds::print_baseline(&release(), &Program(path.clone()), runs);
            }
        }
    }
}

/// Taking turns spreads a change in the machine's speed over both sides.
fn in_turns(runs: u8, mut run_both: impl FnMut() -> [Usage; 2]) -> [Cost; 2] {
    let mut pairs = vec![run_both()];
    if pairs[0][0].wall + pairs[0][1].wall < SLOW {
        pairs.extend((1..runs).map(|_| run_both()));
    }
    [0, 1].map(|side| Cost::of(&Vec::from_iter(pairs.iter().map(|pair| pair[side]))))
}

impl Cost {
    fn of(runs: &[Usage]) -> Self {
        Self {
            time: median(runs.iter().map(|usage| usage.wall)),
            peak_bytes: runs.iter().map(|usage| usage.peak_bytes).max().unwrap_or(0),
        }
    }

    fn over(self, other: Self) -> f64 {
        self.time.div_duration_f64(other.time)
    }
}
