//! The time for each instance as their number grows, and the wait for the first.

use std::io::{BufRead, BufReader};
use std::time::Instant;

use alloy_lite::words::grouped;
use smallscope_tests::measure::{figure, median, print_header, print_row, time};
use smallscope_tests::program::Program;

/// A command, and two endings of which the second has at least ten times the instances.
const STEPS: [(&str, [&str; 2]); 3] = [
    ("demo list::merge_sort --scope", ["6", "7"]),
    ("demo rbtree::remove --scope", ["9", "12"]),
    (
        "count binary_tree.als --command",
        ["exactly13", "exactly15"],
    ),
];
const STREAMS: [&str; 2] = [
    "gen list.als --command upTo4",
    "gen list.als --command upTo30",
];

pub fn print(program: &Program, runs: u8) {
    print_header(&[
        "Time for each instance",
        "Instances",
        "Each",
        "Instances",
        "Each",
    ]);
    for (line, endings) in STEPS {
        let [(few, before), (many, after)] = endings.map(|ending| {
            let (taken, count) = program.counted(&format!("{line} {ending} --threads 1"), runs);
            (count, taken.as_secs_f64() * 1e6 / count as f64)
        });
        assert!(many >= 10 * few, "`{line}` grows less than tenfold");
        print_row(&[
            format!("`{line}` {}", endings.join(", ")),
            grouped(few),
            format!("{} µs", figure(before)),
            grouped(many),
            format!("{} µs", figure(after)),
        ]);
    }

    print_header(&["First instance", "Arrives after"]);
    for line in STREAMS {
        let wait = |_| {
            let started = Instant::now();
            let (_, wait) = program.run(line, |output| {
                let first = BufReader::new(output).lines().next();
                assert!(matches!(first, Some(Ok(_))), "`{line}` prints nothing");
                started.elapsed()
            });
            wait
        };
        let wait = median((0..runs).map(wait));
        print_row(&[format!("`{line}`"), time(wait)]);
    }
}
