//! What a pass says of a spec that tested less than it seems to.

use smallscope::{Check, Report};

use crate::support::{List, Testing, assert_says, on_list};

fn weaknesses(report: &Report) -> Vec<String> {
    assert!(report.is_pass(), "{report}");
    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    let found = json["weaknesses"].as_array().unwrap().iter();
    found
        .map(|weakness| format!("{} {}", weakness["kind"], weakness["conjunct"]).replace('"', ""))
        .collect()
}

#[track_caller]
fn check(check: Check, spec: &str, scope: usize, expected: &[&str]) {
    assert_eq!(weaknesses(&check.with(spec).report(scope)), expected);
}

fn length() -> Check {
    Check::new("length", &["list"], |list: &List| list.elems().len() as u8)
}

#[test]
fn a_guard_that_the_scope_is_too_small_for_is_named() {
    let spec = "pred post[list: List] { #Node > 2 => list.header' = list.header }";
    let report = on_list().with(spec).report(2);
    assert_says(
        &report,
        &["warning: spec.als:1:25: in `post`, `#Node > 2` was never true"],
    );
    check(on_list(), spec, 3, &[]);
}

#[test]
fn a_guard_on_the_result_is_watched_during_the_run() {
    let spec = "pred post[result: Int] { result = 3 => #Node = 3 }";
    check(length(), spec, 2, &["guard_never_true post"]);
    check(length(), spec, 3, &[]);
}

#[test]
fn a_quantifier_over_nothing_is_a_guard() {
    let spec = "pred post[list: List] { all n: Node' - Node | n.elem' = 0 }";
    check(on_list(), spec, 2, &["guard_never_true post"]);
    check(
        Check::new("push", &["list"], |list: &mut List| list.push(0)),
        spec,
        2,
        &[],
    );
}

#[test]
fn a_postcondition_that_no_output_breaks_is_named() {
    let always = ["holds_for_every_output post"];
    check(
        length(),
        "pred post[result: Int] { result >= 0 }",
        2,
        &always,
    );
    check(
        on_list(),
        "pred post[list: List] { after lone list.header }",
        2,
        &always,
    );
    check(
        on_list(),
        "pred post[list: List] { list.header.elem' = list.header.elem' }",
        2,
        &always,
    );
}

#[test]
fn outputs_beyond_the_scope_count_as_possible() {
    check(length(), "pred post[result: Int] { result < 100 }", 2, &[]);
    check(length(), "pred post[result: Int] { result != 77 }", 2, &[]);
    check(on_list(), "pred post[list: List] { Node' in Node }", 2, &[]);
    check(on_list(), "pred post[list: List] { #Node' <= 2 }", 2, &[]);
}

#[test]
fn a_precondition_that_excludes_no_input_is_named() {
    let spec = "pred acyclic { no iden & ^next } pred short { #Node < 4 } pred full { some Node }
        pred pre[list: List] { acyclic short full }";
    check(
        on_list(),
        spec,
        3,
        &["rules_nothing_out acyclic", "rules_nothing_out short"],
    );
    check(on_list(), spec, 4, &["rules_nothing_out acyclic"]);
}

#[test]
fn merged_shards_warn_only_of_what_no_shard_met() {
    let spec = "pred post[result: Int] { Node.elem = 2 => result > 0  result = 9 => no Node }";
    let shards: Vec<Report> = (1..=8)
        .map(|index| length().with(spec).shard(index, 8).report(3))
        .collect();
    let whole = length().with(spec).report(3);
    assert_eq!(
        weaknesses(&whole),
        ["guard_never_true result = 9 => no Node"]
    );
    assert_eq!(
        weaknesses(&Report::merge(&shards).unwrap()),
        weaknesses(&whole)
    );
}

#[test]
fn a_type_that_only_the_result_has_can_occur_twice() {
    let spec = "pred post[result: seq Tuple_u8_bool] {
        after all disj a, b: elems[result] | a.f0 != b.f0
    }";
    let numbered = |_: bool| vec![(0_u8, true), (1, true)];
    check(Check::new("numbered", &["x"], numbered), spec, 2, &[]);
}
