//! Fault injection, on specs and functions for which the counts are known.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::{Value, json};
use smallscope::{Check, Report};

use crate::support::{List, Testing, assert_says};

/// The faults in one field: all, noticed by the spec, noticed by the code, and crashes.
fn counts(report: &Report, side: &str, field: &str) -> Value {
    let json: Value = serde_json::from_str(&report.to_json()).unwrap();
    let mut rows = json["injection"]["fields"].as_array().unwrap().iter();
    let row = rows.find(|row| row["side"] == side && row["field"] == field);
    let row = row.unwrap_or_else(|| panic!("no {side} {field} in {report}"));
    json!(["faults", "by_spec", "by_code", "crashes"].map(|count| &row[count]))
}

const EVEN: &str = "pred inv[x: Int] { rem[x, 2] = 0 }";
const EVENS: [(u8,); 3] = [(4,), (10,), (70,)];

fn adds_two(meets_odd: fn()) -> Check {
    let add = move |x: &mut u8| {
        if *x % 2 == 1 {
            meets_odd();
        }
        *x += 2;
    };
    Check::new("test", &["x"], add).with(EVEN)
}

#[test]
fn an_assertion_notices_but_a_crash_or_a_hang_does_not() {
    let reactions: [(fn(), _); 4] = [
        (|| {}, [3, 3, 0, 0]),
        (|| panic!("odd"), [3, 3, 3, 0]),
        (|| std::process::abort(), [3, 3, 0, 3]),
        (|| std::thread::sleep(Duration::MAX), [3, 3, 0, 3]),
    ];
    for (reaction, expected) in reactions {
        let check = adds_two(reaction).hang_after(Duration::from_millis(100));
        let report = check.inject_faults(EVENS).unwrap();
        assert!(report.is_pass() && report.inputs() == 3, "{report}");
        for side in ["input", "output"] {
            assert_eq!(counts(&report, side, "x"), json!(expected), "{report}");
        }
    }
}

#[test]
fn without_a_child_the_code_never_meets_a_corrupt_state() {
    let check = adds_two(|| std::process::abort()).in_process(true);
    let report = check.inject_faults(EVENS).unwrap();
    assert_eq!(report.faults_noticed(), Some((6, 6)));
    assert_says(report, &["6 of 6 faults (100%)", "were not tried"]);
}

fn lists() -> impl Iterator<Item = (List,)> {
    (1..=3).map(|length| {
        let mut list = List { header: None };
        (0..length).for_each(|elem| list.push(10 * elem));
        (list,)
    })
}

#[test]
fn a_weak_spec_is_shown_what_it_misses() {
    let inject = |post: &str| {
        let spec = format!("pred post[list: List] {{ {post} }}");
        let check = Check::new("test", &["list"], List::reverse).with(&spec);
        check.inject_faults(lists()).unwrap()
    };
    let weak = inject("#Node' = #Node");
    assert_eq!(counts(&weak, "output", "Node.elem"), json!([3, 0, 0, 0]));
    assert_eq!(counts(&weak, "output", "Node.next"), json!([2, 2, 0, 0]));
    assert_eq!(counts(&weak, "input", "List.header"), json!([3, 0, 0, 0]));
    assert_says(
        &weak,
        &[
            "output Node$0.elem: 0 → ",
            "input  List$0.header: Node$0 → none, in call 1",
        ],
    );
    assert_eq!(weak, inject("#Node' = #Node"));
    let strong = inject("elem' = elem and next' = ~next");
    assert_eq!(counts(&strong, "output", "Node.elem"), json!([3, 3, 0, 0]));
}

#[test]
fn every_kind_of_value_gets_each_fault_that_its_type_allows() {
    type All = (
        Vec<u8>,
        [char; 2],
        BTreeSet<i8>,
        BTreeMap<u8, String>,
        Option<bool>,
    );
    let spec = "pred post[x: univ] { (x.f0)' = x.f0 and (x.f1)' = x.f1 and (x.f2)' = x.f2 and (x.f3)' = x.f3 and (x.f4)' = x.f4 }";
    let check = Check::new("test", &["x"], |_: &mut All| {})
        .with(spec)
        .in_process(true);
    let all: All = (
        vec![1, 5, 9],
        ['a', 'z'],
        [1, 2].into(),
        [(1, "é".into())].into(),
        Some(true),
    );
    let report = check.inject_faults([(all,)]).unwrap();
    // Each output is noticed, and each input is another valid one.
    let each = 4 + 2 + 2 + 2 + 2;
    assert_eq!(report.faults_noticed(), Some((each, 2 * each)), "{report}");
}

#[test]
fn a_real_call_that_fails_is_a_counterexample_and_gets_no_faults() {
    let check = Check::new("test", &["x"], |x: &mut u8| *x /= 2).with(EVEN);
    let report = check.inject_faults(EVENS).unwrap();
    assert_eq!((report.inputs(), report.failed()), (3, 2));
    assert_eq!(report.faults_noticed(), Some((2, 2)));
}

#[test]
fn a_corrupted_input_that_is_valid_and_fails_is_a_counterexample() {
    let check = Check::new("test", &["x"], |x: u8| if x == 4 { 4 } else { 0_u8 });
    let check = check.with("pred post[x, result: Int] { result = x }");
    let report = check.inject_faults([(4_u8,)]).unwrap();
    assert_eq!((report.passed(), report.failed()), (1, 1));
    assert_eq!(report.faults_noticed(), Some((1, 1)));
}

#[test]
fn inputs_that_cannot_be_used_are_refused() {
    let check = adds_two(|| {});
    let refusals = [
        (
            check.inject_faults([(2_u8,), (3,)]),
            "real input 2 does not meet",
        ),
        (
            check.inject_faults(EVENS.into_iter().take(0)),
            "no real input",
        ),
        (
            check.inject_faults([(true,)]),
            "does not hold the function's arguments",
        ),
        (
            check.clone().pre_fn(|_: &u8| true).inject_faults(EVENS),
            "no Rust precondition",
        ),
    ];
    for (outcome, reason) in refusals {
        assert_says(outcome.unwrap_err(), &[reason]);
    }
}
