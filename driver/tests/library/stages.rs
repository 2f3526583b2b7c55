//! The stages beyond the scope, and the size of a check with no settings.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hint::black_box;
use std::ops::Range;
use std::sync::Once;
use std::time::Duration;

use serde_json::{Value, json};
use smallscope::{Check, Relational, Report, assume};

use crate::support::{List, Testing, assert_says, sequences};

/// With few samples, so that a pass is quick.
fn run(check: Check) -> Report {
    check.samples(300).run().unwrap()
}

fn json(report: &Report) -> Value {
    serde_json::from_str(&report.to_json()).unwrap()
}

/// The arguments of the first counterexample.
fn arguments(report: &Report) -> Value {
    assert!(report.failed() > 0, "{report}");
    json(report)["counterexamples"][0]["before"]["arguments"].clone()
}

fn of_bytes(function: fn(Vec<u8>)) -> Check {
    Check::new("f", &["v"], function).scope(2)
}

#[test]
fn a_pass_says_what_was_exhausted_and_what_was_sampled() {
    let report = run(of_bytes(drop));
    assert_eq!(report.inputs(), sequences(2, 2));
    assert!(report.edge_cases() > 0 && report.samples() > 250);
    let words = [
        "f: passed at scope 2: 7 inputs exhaustively, then",
        "random samples beyond it",
    ];
    assert_says(&report, &words);
    let stages = json(&report)["stages"].clone();
    let names = Vec::from_iter(
        stages
            .as_array()
            .unwrap()
            .iter()
            .map(|own| own["name"].clone()),
    );
    assert_eq!(names, ["scope", "edges", "samples"]);
    assert_eq!(stages[0]["inputs"], 7);
    assert!(stages[2]["largest_size"].as_u64().unwrap() > 10_000);
}

#[test]
fn an_edge_case_is_added_to_the_inputs_and_is_not_called_the_smallest() {
    let report = run(Check::new("mid", &["a", "b"], |a: u8, b: u8| (a + b) / 2).scope(3));
    assert_eq!(
        (report.inputs(), report.passed(), report.failed()),
        (10, 9, 1)
    );
    assert_eq!(arguments(&report), json!({"a": 1, "b": 255}));
    assert_says(
        &report,
        &["mid: FAILED beyond scope 3", "an edge-case counterexample"],
    );
    assert!(!report.to_string().contains("smallest"), "{report}");
}

#[test]
fn a_sample_is_shrunk_to_what_the_fault_needs() {
    let long = run(of_bytes(|v| assert!(v.len() < 40)));
    assert_eq!(arguments(&long), json!({ "v": vec![0; 40] }));
    assert_says(long, &["a shrunk counterexample (size 40)"]);

    let value = run(of_bytes(|v| {
        assert!(!v.iter().any(|x| (77..200).contains(x)))
    }));
    assert_eq!(arguments(&value), json!({ "v": [77] }));

    let text = |s: String| assert!(s.matches('a').count() < 9);
    let text = run(Check::new("f", &["s"], text).scope(2));
    assert_eq!(arguments(&text), json!({ "s": {"string": "aaaaaaaaa"} }));

    let list = |list: &List| assert!(list.elems().len() < 30);
    let list = run(Check::new("f", &["list"], list).scope(2));
    assert_eq!(list.counterexamples()[0].size(), 30);

    let set = |set: BTreeSet<i64>| assert!(set.len() < 9);
    assert_eq!(
        run(Check::new("f", &["s"], set).scope(2)).counterexamples()[0].size(),
        9
    );
}

#[test]
fn a_shrunk_sample_is_saved_and_replayed() {
    let folder = tempfile::tempdir().unwrap();
    let check = of_bytes(|v| assert!(v.len() < 40)).regressions(folder.path().join("saved.json"));
    assert_says(run(check.clone()), &["saved 1 counterexample"]);
    assert_says(run(check), &["the saved counterexample (size 40)"]);
}

#[test]
fn samples_and_their_shrinking_keep_to_the_spec() {
    let spec = "pred pre[v: seq Int] { all i, j: v.inds | i < j => v[i] < v[j] }";
    let check = |function| of_bytes(function).with(spec);
    let sorted = run(check(|v| assert!(v.is_sorted_by(|a, b| a < b))));
    assert!(sorted.is_pass() && sorted.samples() > 50, "{sorted}");
    let long = run(check(|v| assert!(v.len() < 7)));
    assert_eq!(arguments(&long), json!({ "v": [0, 1, 2, 3, 4, 5, 6] }));
}

#[derive(Relational)]
enum Tree {
    Leaf,
    Fork(Box<Tree>, i8, Box<Tree>),
}

impl Tree {
    fn forks(&self) -> usize {
        match self {
            Tree::Leaf => 0,
            Tree::Fork(left, _, right) => left.forks() + 1 + right.forks(),
        }
    }
}

#[test]
fn what_the_user_has_set_holds_in_every_stage() {
    let function = |tree: &Tree, map: BTreeMap<u8, String>, n: u32| {
        assert!(tree.forks() <= 3 && map.len() <= 1 && [4, 9].contains(&n));
        assert!(map.values().all(|text| text == "x"));
    };
    let check = Check::new("f", &["tree", "map", "n"], function).scope(2);
    let check = check.scope_of("Tree", 3).scope_of("map", 1);
    let report = run(check.values("n", [4, 9]).values("map", ["x"]));
    assert!(report.is_pass() && report.samples() > 100, "{report}");

    let function = |tree: &Tree| assert!(tree.forks() < 12);
    let report = run(Check::new("f", &["tree"], function).scope(2));
    assert_eq!(report.counterexamples()[0].size(), 12);
}

#[test]
fn threads_and_shards_give_the_single_runs_report_and_a_seed_another() {
    let functions: [fn(Vec<u8>); 3] = [
        drop,
        |v| assert!(!v.contains(&255)),
        |v| assert!(v.len() < 20),
    ];
    for function in functions {
        let single = run(of_bytes(function).threads(1));
        assert_eq!(run(of_bytes(function).threads(3)), single);
        let shards = [1, 2, 3].map(|index| run(of_bytes(function).shard(index, 3)));
        assert_eq!(Report::merge(&shards).unwrap(), single);
    }
    let counts =
        (1..=4).map(|seed| run(of_bytes(|v| assert!(!v.contains(&100))).seed(seed)).samples());
    assert!(BTreeSet::from_iter(counts).len() > 1);
}

#[test]
fn known_failures_are_left_out_of_every_stage() {
    let check = of_bytes(|v| assert!(v.len() < 5));
    let report = run(check
        .spec_text("k.als", "pred long[v: seq Int] { #v >= 5 }")
        .known("long"));
    assert!(report.failed() == 0 && report.skipped() > 0, "{report}");
}

#[test]
fn a_cost_that_follows_the_input_is_set_aside() {
    fn fibonacci(n: u8) -> u64 {
        if n < 2 {
            1
        } else {
            fibonacci(n - 1) + fibonacci(n - 2)
        }
    }
    let allocates = |bytes: u64| _ = black_box(vec![0_u8; bytes as usize]);
    for check in [
        Check::new("f", &["n"], allocates),
        Check::new("f", &["n"], fibonacci),
    ] {
        let report = run(check.scope(3));
        assert!(report.is_pass(), "{report}");
        assert_says(report, &["set aside as too costly", "set aside: n = "]);
    }
}

#[test]
fn a_costly_parameter_leaves_the_others_their_edges() {
    let function = |a: i64, n: u32| (black_box(vec![0_u8; n as usize]).len(), a + 1);
    let report = run(Check::new("f", &["a", "n"], function).scope(2));
    assert_eq!(arguments(&report), json!({ "a": i64::MAX, "n": 0 }));
}

#[test]
fn a_large_set_of_structs_has_no_two_alike() {
    let function = |set: BTreeSet<(bool, bool, u8)>| assert!(set.len() < 150);
    assert!(run(Check::new("f", &["set"], function).scope(1)).failed() > 0);
}

#[test]
fn a_cost_that_every_input_has_sets_nothing_aside() {
    static STARTED: Once = Once::new();
    let costs: [fn(); 2] = [
        || STARTED.call_once(|| std::thread::sleep(Duration::from_millis(300))),
        || _ = black_box(Vec::<u8>::with_capacity(64 << 20)),
    ];
    for cost in costs {
        let function = move |n: u8| {
            cost();
            assert!(n < 255)
        };
        let report = run(Check::new("f", &["n"], function).scope(2));
        assert_eq!(arguments(&report), json!({ "n": 255 }));
    }
}

#[test]
fn samples_grow_from_the_parts_of_those_that_met_a_rust_precondition() {
    fn is_ordered(tree: &Tree, keys: Range<i32>) -> bool {
        let Tree::Fork(left, key, right) = tree else {
            return true;
        };
        let key = i32::from(*key);
        keys.contains(&key)
            && is_ordered(left, keys.start..key)
            && is_ordered(right, key + 1..keys.end)
    }
    let is_search_tree = |tree: &Tree| is_ordered(tree, -999..999);
    let filtered = Check::new("f", &["tree"], |tree: &Tree| assert!(tree.forks() < 12));
    let assumed = Check::new("f", &["tree"], move |tree: &Tree| {
        assume!(is_search_tree(tree));
        if tree.forks() >= 12 {
            std::process::abort();
        }
    });
    for check in [filtered.pre_fn(is_search_tree), assumed] {
        let report = check.scope(3).run().unwrap();
        assert_eq!(
            report.counterexamples().first().map(|own| own.size()),
            Some(12),
            "{report}"
        );
    }
}

#[test]
fn a_hang_on_a_small_input_beyond_the_scope_is_a_failure() {
    let check = of_bytes(|v| while black_box(v.len() >= 9) {});
    let report = run(check.hang_after(Duration::from_millis(100)));
    assert_eq!(arguments(&report), json!({ "v": vec![0; 9] }));
    assert_says(report, &["hung in the call"]);
}

#[test]
fn with_no_scope_the_size_follows_the_number_of_inputs() {
    let scope_and_inputs = |check: Check| {
        let report = check.edges(false).samples(0).run().unwrap();
        (report.summary().scope, report.inputs())
    };
    let three = Check::new(
        "f",
        &["a", "b", "c"],
        |_: Vec<u8>, _: Vec<u8>, _: Vec<u8>| (),
    );
    assert_eq!(scope_and_inputs(three), (2, sequences(2, 2).pow(3)));
    assert_eq!(
        scope_and_inputs(Check::new("f", &["v"], drop::<Vec<u8>>)),
        (5, sequences(5, 5))
    );
    assert_eq!(
        scope_and_inputs(Check::new("f", &["v"], drop::<Vec<bool>>)),
        (8, sequences(2, 8))
    );
}

#[test]
fn a_type_too_large_for_any_scope_is_only_sampled_and_says_so() {
    let check = Check::new("f", &["bits"], drop::<[bool; 40]>);
    assert_says(
        run(check.clone()),
        &["f: passed", "too many inputs to exhaust"],
    );
    assert_says(
        check.edges(false).samples(0).run().unwrap_err(),
        &["set a `scope`"],
    );
}

#[test]
fn an_assumption_rules_inputs_out_and_is_counted() {
    let even = Check::new("f", &["n"], |n: u8| assume!(n.is_multiple_of(2))).report(5);
    assert_eq!((even.is_pass(), even.inputs()), (true, 3));
    assert_says(even, &["2 ruled out by `assume!`"]);
    let large = run(Check::new("f", &["n"], |n: u8| assume!(n > 200)));
    assert_says(large, &["f: passed", "no input of the scope is left"]);
    let none = Check::new("f", &["n"], |n: u8| assume!(n.count_ones() > 8));
    assert_says(none.run().unwrap_err(), &["no input", "`assume!`"]);
}

#[derive(Relational)]
enum Call {
    Push(i32),
    Pop,
}

fn queue(check: fn(&VecDeque<i32>)) -> Check {
    let step = move |queue: &mut VecDeque<i32>, call| {
        match call {
            Call::Push(item) => queue.push_back(item),
            Call::Pop => assume!(queue.pop_front().is_some()),
        }
        check(queue);
    };
    Check::sequences("queue", VecDeque::new, step).scope(2)
}

#[test]
fn sequences_have_edges_and_walks_too() {
    let calls =
        |report: &Report| Vec::from_iter(report.counterexamples()[0].calls().map(str::to_owned));
    let negative = run(queue(|queue| assert!(!queue.contains(&-1))));
    assert_eq!(calls(&negative), ["Push(-1)"]);
    let long = run(queue(|queue| assert!(queue.len() < 30)));
    assert_eq!(calls(&long), ["Push(0)"; 30]);
    assert_says(long, &["a shrunk counterexample (size 30)"]);

    // Of the sequences of up to two calls, `Pop` alone is ruled out, and so is never extended.
    let report = run(queue(|_| ()));
    assert_eq!(
        (report.is_pass(), report.inputs(), report.samples()),
        (true, 1 + 2 + 6, 300)
    );
}

#[test]
fn a_call_whose_cost_follows_its_argument_is_set_aside() {
    let report = run(queue(|queue| {
        let bytes = queue.back().map_or(0, |item| item.unsigned_abs() as usize);
        black_box(Vec::<[u8; 1 << 40]>::with_capacity(bytes >> 20));
    }));
    assert!(report.is_pass(), "{report}");
    assert_says(report, &["set aside as too costly"]);
}
