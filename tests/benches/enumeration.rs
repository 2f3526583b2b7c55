//! The walker against varisat with blocking clauses: the same CNF, one thread, one run.

use std::hint::black_box;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use smallscope_tests::engine::layers;
use smallscope_translate::{Cube, Interrupt, Layer};

/// Each spec with its command.
const CASES: [(&str, &str); 4] = [
    ("binary_tree", "exactly10"),
    ("list", "upTo6"),
    ("search_tree", "exactly9"),
    ("red_black_tree", "exactly12"),
];
const RUNS: usize = 3;

fn by_walking(layer: &Layer) -> usize {
    let (mut count, mut tuples) = (0, Vec::new());
    let walk = layer
        .walker()
        .walk(&Cube::default(), &Interrupt::default(), |solution| {
            tuples.clear();
            solution.tuples().for_each(|tuple| tuples.push(tuple));
            black_box(&tuples);
            count += 1;
            ControlFlow::Continue(())
        });
    assert_eq!(walk, Ok(ControlFlow::Continue(())));
    count
}

fn by_blocking(layer: &Layer) -> usize {
    let mut count = 0;
    layer.for_each_tuples_by_blocking(|tuples| {
        black_box(tuples);
        count += 1;
        ControlFlow::Continue(())
    });
    count
}

fn median_time<T>(work: impl Fn() -> T) -> (T, Duration) {
    let timed = |_| {
        let start = Instant::now();
        (work(), start.elapsed())
    };
    let mut runs: Vec<(T, Duration)> = (0..RUNS).map(timed).collect();
    runs.sort_by_key(|run| run.1);
    runs.swap_remove(RUNS / 2)
}

fn main() {
    println!(
        "| Work | Instances | Translation | Walker | Blocking clauses | Ratio | With translation |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (spec, command) in CASES {
        let (layers, translation) = median_time(|| layers(spec, command));
        let (walked, walking) = median_time(|| layers.iter().map(by_walking).sum::<usize>());
        let (blocked, blocking) = median_time(|| layers.iter().map(by_blocking).sum::<usize>());
        assert_eq!(
            walked, blocked,
            "the two methods disagree on {spec} {command}"
        );
        let ratio = blocking.div_duration_f64(walking);
        let overall = (blocking + translation).div_duration_f64(walking + translation);
        println!(
            "| {spec} {command} | {walked} | {translation:.1?} | {walking:.1?} | {blocking:.1?} | {ratio:.1} | {overall:.1} |"
        );
    }
}
