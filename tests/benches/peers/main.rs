//! smallscope against its peers. Each measurement is a whole process on one thread.

mod tables;

use std::time::Duration;

use clap::Parser;
use smallscope_tests::column::Column;
use smallscope_tests::measure::{median, time};
use smallscope_tests::workloads::{WORKLOADS, Workload};

/// A peer that takes this long is not run again.
const SLOW: Duration = Duration::from_secs(2);

#[derive(Parser)]
#[command(after_help = "KORAT in the environment gives the command that starts Korat.")]
struct Args {
    /// Rows, by part of their name, and columns [default: all]
    filters: Vec<String>,
    /// Take the median of this many runs
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Stop varisat and exhaustigen after this many seconds
    #[arg(long, default_value_t = 5)]
    cap: u64,
    /// Use this size in every row
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..16))]
    size: Option<u8>,
    /// Report CPU time, which a busy machine disturbs less
    #[arg(long)]
    cpu: bool,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy)]
enum Cell {
    Skipped,
    Over(Duration),
    Done {
        count: u64,
        time: Duration,
        peak_bytes: u64,
    },
}

struct Row {
    workload: &'static Workload,
    size: usize,
    count: Option<u64>,
    /// By column.
    cells: [Cell; Column::ALL.len()],
}

fn main() {
    Column::serve();
    let args = Args::parse();
    let (workloads, columns) = args.selection();
    let row = |workload| args.row(workload, &columns);
    tables::print(&workloads.into_iter().map(row).collect::<Vec<Row>>());
}

impl Args {
    fn selection(&self) -> (Vec<&'static Workload>, Vec<Column>) {
        let (mut parts, mut columns) = (Vec::new(), Vec::new());
        for filter in &self.filters {
            match Column::named(filter) {
                Some(column) => columns.push(column),
                None if WORKLOADS.iter().any(|row| row.name.contains(filter)) => {
                    parts.push(filter);
                }
                None => {
                    let rows = WORKLOADS.map(|row| row.name).join(" ");
                    let columns = Column::ALL.map(Column::name).join(" ");
                    eprintln!("`{filter}` matches nothing\nrows: {rows}\ncolumns: {columns}");
                    std::process::exit(2);
                }
            }
        }
        if columns.is_empty() {
            columns.extend(Column::ALL);
        }
        let is_chosen =
            |row: &&Workload| parts.is_empty() || parts.iter().any(|part| row.name.contains(*part));
        (WORKLOADS.iter().filter(is_chosen).collect(), columns)
    }

    fn size_of(&self, workload: &Workload) -> usize {
        self.size.map_or(workload.size, usize::from)
    }

    fn row(&self, workload: &'static Workload, columns: &[Column]) -> Row {
        let mut row = Row {
            workload,
            size: self.size_of(workload),
            count: None,
            cells: [Cell::Skipped; _],
        };
        for &column in columns {
            let cell = self.cell(workload, column);
            if let Cell::Done { count, time: t, .. } = cell {
                let place = format!("{} {}", workload.name, column.name());
                eprintln!("{place}: {count} in {}", time(t));
                let first = *row.count.get_or_insert(count);
                assert_eq!(count, first, "{place} differs from the columns before it");
            }
            row.cells[column as usize] = cell;
        }
        row
    }

    fn cell(&self, workload: &Workload, column: Column) -> Cell {
        if !column.has(workload) {
            return Cell::Skipped;
        }
        let cap = match column {
            Column::Blocking | Column::Exhaustigen => Duration::from_secs(self.cap),
            _ => Duration::MAX,
        };
        let (mut usages, mut counts) = (Vec::new(), Vec::new());
        for _ in 0..self.runs {
            let Some((usage, count)) = column.run(workload, self.size_of(workload), cap) else {
                return Cell::Over(cap);
            };
            counts.push(count);
            usages.push(usage);
            if usage.wall > SLOW && column != Column::Smallscope {
                break;
            }
        }
        counts.dedup();
        assert_eq!(
            counts.len(),
            1,
            "{} gave the counts {counts:?}",
            column.name()
        );
        let times = usages.iter().map(|usage| match self.cpu {
            true => usage.cpu,
            false => usage.wall,
        });
        Cell::Done {
            count: counts[0],
            time: median(times),
            peak_bytes: median(usages.iter().map(|usage| usage.peak_bytes)),
        }
    }
}
