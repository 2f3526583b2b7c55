//! Peak memory on the lists of scope 8, in the largest of a run's processes.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use alloy_lite::words::grouped;
use smallscope_tests::measure::{Usage, megabytes, print_header, print_row, read_text, time};
use smallscope_tests::program::{Program, instances_in};

/// Long enough for `gen` to make hundreds of megabytes, if nothing held it back.
const STALL: Duration = Duration::from_secs(3);

pub fn print(program: &Program) {
    print_header(&["Memory", "Instances", "Time", "Peak"]);
    for name in ["merge_sort", "merge_sort_reversed"] {
        let line = format!("demo list::{name} --scope 8");
        let (usage, json) = program.run(&format!("{line} --json"), read_text);
        row(format!("`{line}`"), instances_in(&json), usage);
    }
    let line = "gen list.als --command upTo8";
    let (usage, lines) = program.run(line, |output| {
        std::thread::sleep(STALL);
        BufReader::new(output).split(b'\n').count()
    });
    let title = format!("`{line}`, to a reader that first waits {STALL:?}");
    row(title, lines as u64, usage);
}

fn row(title: String, instances: u64, usage: Usage) {
    print_row(&[
        title,
        grouped(instances),
        time(usage.wall),
        megabytes(usage.peak_bytes),
    ]);
}
