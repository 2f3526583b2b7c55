//! Two builds of the binary on the same demos, on one thread.

use smallscope_tests::measure::{megabytes, print_header, print_row, read_text, time};
use smallscope_tests::program::{Program, instances_in};

use crate::in_turns;

const SMALL: [&str; 4] = [
    "list::merge_sort --scope 5",
    "list::merge_sort --scope 6",
    "rbtree::remove --scope 5",
    "rbtree::remove --scope 6",
];
/// Boxes, raw pointers, a `Vec` and `Rc`s.
const LARGE: [&str; 5] = [
    "list::merge_sort --scope 7",
    "rbtree::remove --scope 10",
    "dlist::insert --scope 5",
    "heap::pop --scope 8",
    "rctree::append --scope 6",
];

pub fn print_unoptimised(release: &Program, runs: u8) {
    let unoptimised = Program::unoptimised();
    print(
        ["Unoptimised", "Release"],
        [&unoptimised, release],
        &SMALL,
        runs,
    );
}

pub fn print_baseline(release: &Program, baseline: &Program, runs: u8) {
    print(
        ["This build", "Baseline"],
        [release, baseline],
        &LARGE,
        runs,
    );
}

fn print(names: [&str; 2], programs: [&Program; 2], demos: &[&str], runs: u8) {
    print_header(&["Demo", names[0], names[1], "Ratio", "Peak"]);
    for demo in demos {
        let line = format!("demo {demo} --threads 1 --json");
        let [first, second] = in_turns(runs, || {
            let [first, second] = programs.map(|program| program.run(&line, read_text));
            let inputs = [&first.1, &second.1].map(|json| instances_in(json));
            assert_eq!(inputs[0], inputs[1], "`{demo}` has other inputs");
            [first.0, second.0]
        });
        print_row(&[
            format!("`{demo}`"),
            time(first.time),
            time(second.time),
            format!("{:.2}", first.over(second)),
            megabytes(first.peak_bytes),
        ]);
    }
}
