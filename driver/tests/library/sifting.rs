//! Leaving inputs out, and growing the scope.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use smallscope::{Check, Report};

use crate::support::{List, Testing, assert_says, on_list, sequences};

/// The inputs of a function that panics with each.
fn inputs(check: Check, scope: usize) -> BTreeSet<String> {
    let report = check
        .keep_going(true)
        .max_counterexamples(usize::MAX)
        .report(scope);
    let faults = report
        .counterexamples()
        .iter()
        .map(|example| example.fault().unwrap().to_owned());
    let inputs = BTreeSet::from_iter(faults);
    assert_eq!(inputs.len() as u64, report.inputs());
    inputs
}

fn showing<T: smallscope::Relational + std::fmt::Debug>() -> Check {
    Check::new("test", &["x"], |x: T| -> () { panic!("{x:?}") })
}

#[test]
fn from_scope_runs_exactly_what_the_smaller_scope_lacked() {
    let checks = [
        showing::<List>(),
        showing::<Vec<bool>>(),
        showing::<BTreeSet<Option<bool>>>(),
        showing::<BTreeMap<String, char>>(),
        showing::<(Result<u8, bool>, [u8; 2])>(),
        showing::<Vec<u8>>().values("u8", [5, 9]),
        showing::<List>().scope_of("Node", 2),
        showing::<(Vec<bool>, u8)>().with("pred pre[x: univ] { x.f1 = #x.f0 }"),
    ];
    for check in checks {
        let expected = &inputs(check.clone(), 3) - &inputs(check.clone(), 2);
        assert_eq!(inputs(check.from_scope(2), 3), expected);
    }
}

#[test]
fn from_scope_says_what_it_left_out_and_never_passes_on_nothing() {
    let report = on_list().from_scope(3).report(4);
    assert_eq!(report.inputs(), sequences(4, 4) - sequences(3, 3));
    assert_says(report, &["the inputs of scope 3 were not run"]);
    on_list().from_scope(2).refuses(&["must be the smaller"]);
    Check::new("test", &["x"], |_: bool| {})
        .from_scope(1)
        .refuses(&["no input within scope 2 is left to run"]);
}

const KNOWN: &str = "
pred empty[list: List] { no list.header }
pred long[list: List] { some list.header.next }
pred any[list: List] { lone list.header }";

fn needs_one_node() -> Check {
    let check = Check::new("test", &["list"], |list: &List| {
        assert_eq!(list.elems().len(), 1)
    });
    check.spec_text("known.als", KNOWN)
}

#[test]
fn predicates_tell_known_failures() {
    let report = needs_one_node().known("empty").known("long").report(3);
    assert_eq!(
        (report.inputs(), report.failed(), report.skipped()),
        (3, 0, 37)
    );
    assert!(!report.is_pass() && !report.to_string().contains("passed"));
    assert_says(report.to_json(), &[r#""skipped":37"#]);
    assert_eq!(
        needs_one_node().known("empty").report(3).counterexamples()[0].size(),
        2
    );
    needs_one_node().known("any").refuses(&["is left to run"]);
    needs_one_node().known("typo").refuses(&["typo"]);
}

#[test]
fn a_known_predicate_is_refused_as_any_condition_is() {
    #[derive(smallscope::Relational)]
    struct Id(u8);
    let spec = "pred repeats[v: seq Id] { v.hasDups }";
    let check = Check::new("test", &["v"], |_: &[Id]| {}).spec_text("known.als", spec);
    check
        .known("repeats")
        .refuses(&["known.als:1:", "tells values apart"]);
}

#[test]
fn shards_add_up_what_they_skip() {
    let check = needs_one_node().known("long").from_scope(2);
    let shards = [1, 2, 3].map(|index| check.clone().shard(index, 3).report(3));
    let merged = Report::merge(&shards).unwrap();
    assert_eq!((merged.inputs(), merged.skipped()), (1, 32));
}

const AMPLE: Duration = Duration::from_secs(600);

#[test]
fn a_budget_stops_at_the_first_scope_that_fails() {
    let check = Check::new("test", &["list"], |list: &List| {
        assert!(list.elems().len() < 3)
    });
    let check = check.with("pred pre[list: List] { some list.header.next }");
    assert_says(check.budget(AMPLE).report(1), &["FAILED at scope 3"]);
}

#[test]
fn a_budget_hides_no_error_on_an_output() {
    let root = Check::new("root", &["a"], |a: u8| if a < 2 { 0 } else { u64::MAX });
    root.with("pred post[a, result: Int] { mul[result, result] <= a }")
        .budget(AMPLE)
        .refuses(&["no exact result"]);
}

#[test]
fn a_budget_reports_the_last_scope_that_it_finished() {
    let grows = |_: Vec<u8>| {};
    let mut budget = Duration::from_millis(250);
    // A busy machine may need longer for the first scope.
    let report = loop {
        let report = Check::new("test", &["x"], grows).budget(budget).report(1);
        if report.is_complete() {
            break report;
        }
        budget *= 2;
    };
    let scope = report.inputs_by_size().last().unwrap().0;
    assert_eq!(report.inputs(), sequences(scope as u64, scope as u32));
    assert!(report.is_pass());
    assert_says(
        report,
        &[
            &format!("passed at scope {scope}:"),
            &format!("time ran out in scope {}", scope + 1),
        ],
    );
}

#[test]
fn a_budget_that_finishes_no_scope_is_incomplete() {
    let report = on_list().budget(Duration::ZERO).report(1);
    assert!(!report.is_complete());
    assert_says(report, &["finished no scope"]);
    let cut_short = on_list()
        .budget(AMPLE)
        .timeout(Duration::from_millis(50))
        .report(1);
    assert!(!cut_short.is_complete());
}
