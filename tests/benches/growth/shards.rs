//! How evenly 16 shards share the work.

use smallscope_tests::measure::{print_header, print_row, read_text};
use smallscope_tests::program::{Program, instances_in};

const SHARDS: usize = 16;
const LINES: [&str; 4] = [
    "demo list::merge_sort --scope 7",
    "demo rbtree::remove --scope 11",
    "count binary_tree.als --command exactly15",
    "count graph.als --command exactly8",
];

pub fn print(program: &Program) {
    print_header(&[
        "Largest of 16 shards, over the mean",
        "Instances",
        "CPU time",
    ]);
    for line in LINES {
        let shard = |index| {
            let line = format!("{line} --json --threads 1 --shard {index}/{SHARDS}");
            let (usage, json) = program.run(&line, read_text);
            (instances_in(&json) as f64, usage.cpu.as_secs_f64())
        };
        let (counts, times): (Vec<f64>, Vec<f64>) = (1..=SHARDS).map(shard).unzip();
        let [by_count, by_time] = [counts, times].map(|loads| imbalance(&loads));
        print_row(&[
            format!("`{line}`"),
            format!("{by_count:.2}"),
            format!("{by_time:.2}"),
        ]);
    }
}

fn imbalance(loads: &[f64]) -> f64 {
    let largest = loads.iter().copied().fold(0.0, f64::max);
    largest * loads.len() as f64 / loads.iter().sum::<f64>()
}
