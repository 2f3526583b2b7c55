//! Two threads, against two separate processes at once, which show what the machine allows.

use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader};
use std::process::ChildStdout;

use smallscope_tests::measure::{Usage, megabytes, print_header, print_row, time};
use smallscope_tests::program::Program;

use crate::in_turns;

const LINES: [&str; 7] = [
    "demo list::merge_sort --scope 7",
    "demo rbtree::remove --scope 12",
    "count binary_tree.als --command exactly15",
    "count binary_tree.als --command exactly17",
    "count graph.als --command exactly8",
    "count graph.als --command exactly9",
    "gen binary_tree.als --command exactly13",
];

pub fn print(program: &Program, runs: u8) {
    print_header(&[
        "Two cores",
        "Two threads",
        "Two whole runs at once",
        "Our rate over theirs",
        "Peak",
    ]);
    for line in LINES {
        let run = |threads| program.run(&format!("{line} --threads {threads}"), digest);
        let [threads, processes] = in_turns(runs, || {
            let (threads, text) = run(2);
            let [first, second] = std::thread::scope(|scope| {
                let other = scope.spawn(|| run(1));
                [run(1), other.join().expect("it ran")]
            });
            assert_eq!([first.1, second.1], [text; 2], "`{line}` prints other text");
            let wall = (first.0.wall + second.0.wall) / 2;
            [threads, Usage { wall, ..first.0 }]
        });
        print_row(&[
            format!("`{line}`"),
            time(threads.time),
            time(processes.time),
            format!("{:.2}", processes.over(threads) / 2.0),
            megabytes(threads.peak_bytes),
        ]);
    }
}

/// The hasher's result does not depend on how the pipe cuts the bytes up.
fn digest(output: ChildStdout) -> u64 {
    let mut output = BufReader::with_capacity(1 << 16, output);
    let mut hasher = DefaultHasher::new();
    while let bytes @ [_, ..] = output.fill_buf().expect("the pipe is readable") {
        hasher.write(bytes);
        let length = bytes.len();
        output.consume(length);
    }
    hasher.finish()
}
