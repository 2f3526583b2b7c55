//! How the time and memory of a runtime contract grow with the structure that it judges.
//!
//! Each figure is that of a process that builds the structure and judges it, less that of one that
//! judges only an empty structure. So it leaves out building, and reading the spec.

use std::process::Command;
use std::time::Duration;

use alloy_lite::words::grouped;
use smallscope::Contract;
use smallscope_specs::LIST;
use smallscope_subjects::contracts::{red_black, scattered, tree_of};
use smallscope_subjects::list::List;
use smallscope_tests::measure::{
    figure, median, megabytes, print_header, print_row, read_text, run_capped, time,
};

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
const RUNS: usize = 5;
const CAP: Duration = Duration::from_secs(600);

/// Builds a structure of so many nodes, and judges it if told to.
type Work = fn(usize, bool);

const WORKS: [(&str, Work); 3] = [
    ("Red-black invariant", invariant),
    (
        "The same around `insert`, with its postcondition",
        insertion,
    ),
    ("A list is acyclic and sorted", chain),
];

fn invariant(nodes: usize, judges: bool) {
    let (contract, tree) = (red_black("tree", &["tree"]), tree_of(scattered(nodes, 0)));
    contract.assert(&tree_of(scattered(0, 0)));
    if judges {
        contract.assert(&tree);
    }
}

fn insertion(nodes: usize, judges: bool) {
    let contract = red_black("insert", &["tree", "k"]).post("insertPost");
    let mut trees = [0, nodes].map(|nodes| tree_of(scattered(nodes, 0)));
    for tree in &mut trees[..=usize::from(judges)] {
        assert!(contract.call((tree, 1), |(tree, key)| tree.insert(key)));
    }
}

fn chain(nodes: usize, judges: bool) {
    let contract = Contract::new("list", &["list"]).spec_text(LIST.name, LIST.text);
    let (contract, mut list) = (contract.pre("repOk").pre("sorted"), List::default());
    contract.assert(&list);
    (0..nodes as i32).for_each(|elem| list.push_front(-elem));
    if judges {
        contract.assert(&list);
    }
    // Its own `Drop` recurses.
    std::mem::forget(list);
}

/// The medians of CPU time and of peak memory.
fn measure(work: usize, nodes: usize, judges: bool) -> (Duration, u64) {
    let run = |_| {
        let mut command = Command::new(std::env::current_exe().expect("this program's path"));
        command.args([work, nodes, judges.into()].map(|number| number.to_string()));
        let (usage, _) = run_capped(&mut command, CAP, read_text).expect("it ends in time");
        assert!(usage.status.success(), "{command:?} failed");
        usage
    };
    let runs = Vec::from_iter((0..RUNS).map(run));
    (
        median(runs.iter().map(|run| run.cpu)),
        median(runs.iter().map(|run| run.peak_bytes)),
    )
}

fn main() {
    let numbers = std::env::args().filter_map(|argument| argument.parse::<usize>().ok());
    if let [work, nodes, judges] = Vec::from_iter(numbers)[..] {
        return WORKS[work].1(nodes, judges == 1);
    }
    print_header(&[
        "Contract",
        "Nodes",
        "CPU time",
        "Growth",
        "Peak memory",
        "Growth",
    ]);
    for (work, (title, _)) in WORKS.iter().enumerate() {
        let mut smaller: Option<(Duration, u64)> = None;
        for nodes in SIZES {
            let [idle, busy] = [false, true].map(|judges| measure(work, nodes, judges));
            let (cpu, bytes) = (busy.0.saturating_sub(idle.0), busy.1.saturating_sub(idle.1));
            let ratios =
                smaller.map(|last| [cpu.div_duration_f64(last.0), bytes as f64 / last.1 as f64]);
            let [slower, larger] = ratios.map_or_else(Default::default, |ratios| {
                ratios.map(|ratio| format!("{}×", figure(ratio)))
            });
            let title = if smaller.is_none() { title } else { "" };
            print_row(&[
                title.to_owned(),
                grouped(nodes as u64),
                time(cpu),
                slower,
                megabytes(bytes),
                larger,
            ]);
            smaller = Some((cpu, bytes));
        }
    }
}
