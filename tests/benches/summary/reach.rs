//! What order patterns and named states put within reach, on one thread.

use std::hint::black_box;
use std::process::Command;
use std::time::Duration;

use alloy_lite::words::grouped;
use smallscope_subjects::sort::{assert_sorts, quicksort};
use smallscope_tests::measure::{
    figure, megabytes, print_header, print_row, read_text, run_capped, time,
};
use smallscope_tests::program::{Program, instances_in};

use crate::{Cost, in_turns};

const KEYS: usize = 8;
const LOOPS_FLAG: &str = "--sort-in-nested-loops";
const TREE_DEMOS: [&str; 2] = ["rbtree::insert_any_key", "rbtree::remove_any_key"];
const FIRST_TREE_SCOPE: usize = 14;
const TREE_TIME: Duration = Duration::from_secs(10);

/// If this process was started to run the nested loops, does so, prints their count and exits.
pub fn serve() {
    fn extend(items: &mut Vec<usize>) -> u64 {
        assert_sorts(black_box(quicksort), items);
        let mut count = 1;
        if items.len() < KEYS {
            for item in 0..KEYS {
                items.push(item);
                count += extend(items);
                items.pop();
            }
        }
        count
    }
    if std::env::args().any(|arg| arg == LOOPS_FLAG) {
        println!("{}", extend(&mut Vec::new()));
        std::process::exit(0);
    }
}

fn demo(name: &str, scope: usize) -> String {
    format!("demo {name} --scope {scope} --threads 1 --json")
}

pub fn print(program: &Program, runs: u8) {
    print_sort(program, runs);
    print_header(&["Demo", "Inputs", "Time", "Peak"]);
    let row = |title, inputs, cost: Cost| {
        print_row(&[
            title,
            grouped(inputs),
            time(cost.time),
            megabytes(cost.peak_bytes),
        ]);
    };
    for name in TREE_DEMOS {
        let finished = (FIRST_TREE_SCOPE..).map_while(|scope| {
            let (usage, json) = program.run_capped(&demo(name, scope), TREE_TIME, read_text)?;
            Some((scope, usage, json))
        });
        let (scope, usage, json) = finished.last().expect("the first scope is in reach");
        let title = format!("`{name} --scope {scope}`, the largest in {TREE_TIME:?}");
        row(title, instances_in(&json), Cost::of(&[usage]));
    }
    let name = "ordered_map::every_state";
    let (usages, jsons): (Vec<_>, Vec<_>) = (0..runs)
        .map(|_| program.run(&demo(name, KEYS), read_text))
        .unzip();
    row(
        format!("`{name} --scope {KEYS}`"),
        instances_in(&jsons[0]),
        Cost::of(&usages),
    );
}

fn print_sort(program: &Program, runs: u8) {
    print_header(&[
        "Sorting",
        "Inputs",
        "With `Key`",
        "Inputs",
        "Nested loops",
        "Theirs over ours",
        "Peak",
    ]);
    let mut loops = Command::new(std::env::current_exe().expect("a program has a path"));
    loops.arg(LOOPS_FLAG);
    let mut inputs = [0; 2];
    let [ours, loops] = in_turns(runs, || {
        let (ours, json) = program.run(&demo("sort::quicksort", KEYS), read_text);
        let (loops, count) = run_capped(&mut loops, Duration::MAX, read_text).expect("no cap");
        inputs = [
            instances_in(&json),
            count.trim().parse().expect("it prints a count"),
        ];
        [ours, loops]
    });
    print_row(&[
        format!("Up to {KEYS} keys"),
        grouped(inputs[0]),
        time(ours.time),
        grouped(inputs[1]),
        time(loops.time),
        figure(loops.over(ours)),
        megabytes(ours.peak_bytes),
    ]);
}
