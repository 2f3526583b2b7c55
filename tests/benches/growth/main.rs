//! How the binary's time and memory grow with instances and shards.

mod instances;
mod memory;

mod shards;

use clap::{Parser, ValueEnum};

use smallscope_tests::program::Program;

#[derive(Parser)]
struct Args {
    /// [default: all]
    tables: Vec<Table>,
    /// Take the median of this many runs
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Table {
    Instances,
    Memory,
    Shards,
}

fn main() {
    let args = Args::parse();
    let program = Program::release();
    let is_chosen = |table: &&Table| args.tables.is_empty() || args.tables.contains(table);
    for table in Table::value_variants().iter().filter(is_chosen) {
        match table {
            Table::Instances => instances::print(&program, args.runs),
            Table::Memory => memory::print(&program),
            Table::Shards => shards::print(&program),
        }
    }
}
