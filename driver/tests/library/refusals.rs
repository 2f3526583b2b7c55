//! Specs and settings that would make a pass mean nothing.

use std::ptr::NonNull;
use std::rc::Rc;

use smallscope::Check;

use crate::support::{List, Node, Testing, on_list};

#[test]
fn a_typo_is_shown_in_its_line() {
    on_list()
        .with("\npred pre[list: List] { some list.haeder }")
        .refuses(&["spec.als:2:34", "some list.haeder", "^^^^^^"]);
}

#[test]
fn an_empty_precondition_names_only_the_conjuncts_that_conflict() {
    let spec =
        "pred pre[list: List] {\n some list.header\n\n\n\n lone list.header\n\n\n\n no Node\n}";
    let error = on_list().with(spec).scope(2).run().unwrap_err().to_string();
    assert!(
        error.contains("no input within scope 2")
            && error.contains("some list.header")
            && error.contains("no Node"),
        "{error}"
    );
    assert!(!error.contains("lone list.header"), "{error}");
}

#[test]
fn a_precondition_may_conflict_with_ownership_or_the_scope() {
    on_list()
        .with("pred pre[list: List] { some n: Node | n.next = n }")
        .refuses(&["no input"]);
    on_list()
        .with("pred pre[list: List] { some list.header and list.header.elem > 7 and list.header.elem < 2 }")
        .values("Node.elem", [0, 1])
        .refuses(&["no input", "`Node.elem` takes 0, 1"]);
}

#[test]
fn a_postcondition_must_read_the_outcome() {
    let push = || Check::new("push", &["list", "x"], List::push);
    push()
        .with("pred post[list: List] { some Node' and lone list.header }")
        .refuses(&["cannot affect the postcondition `lone list.header`"]);
    push()
        .with("pred post[x: Int] { after (x >= 0 and some True) }")
        .refuses(&["cannot affect"]);
    push().with("pred post[list: List] {}").refuses(&["`post`"]);
}

#[test]
fn a_precondition_cannot_read_the_outcome() {
    on_list()
        .with("pred pre[list: List] { some list.header' }")
        .refuses(&["cannot read the state after"]);
    let len = Check::new("len", &["list"], |list: &List| list.elems().len());
    len.with("pred inv[result: Int] { result > 0 }")
        .refuses(&["cannot read `result`"]);
}

#[test]
fn a_value_cannot_be_read_in_a_state_that_lacks_it() {
    let identity = || Check::new("identity", &["list"], |list: List| list);
    identity()
        .with("pred post[result: List] { no result.header }")
        .refuses(&["exists only after"]);
    identity()
        .with("pred post[list: List] { after no list.header }")
        .refuses(&["exists only before"]);
    Check::new("drop", &["list"], |_: List| {})
        .with("pred inv[list: List] { no list.header }")
        .refuses(&["consumes this argument"]);
    assert_eq!(
        identity()
            .with("pred post[list, result: List] { result.header' = list.header }")
            .passes(2),
        7
    );
}

#[test]
fn a_node_that_nothing_holds_after_the_call_has_no_fields_then() {
    let spec = "pred post[node: Node] { node.elem' in node.elem }";
    Check::new("test", &["node"], |_: Rc<Node>| {})
        .with(spec)
        .refuses(&["exists only before", "pass a reference"]);
    let kept = [
        Check::new("test", &["node"], |_: &Rc<Node>| {}),
        Check::new("test", &["node"], |node: Box<Node>| node),
        Check::new("test", &["node"], |_: NonNull<Node>| {}),
    ];
    for check in kept {
        assert_eq!(check.with(spec).passes(1), 1);
    }
}

#[test]
fn a_declared_signature_must_match_its_type() {
    let declared = |node: &str| on_list().with(&format!("sig Node {{ {node} }}"));
    let rust_side = "sig Node { elem: Int, next: lone Node }";
    declared("elem: Int").refuses(&["the field `next` is missing", rust_side]);
    declared("elem: Int, next, prev: lone Node").refuses(&["no field `prev`", rust_side]);
    declared("elem: Int, next: set Node").refuses(&["next: set Node", rust_side]);
    declared("elem: lone Int, next: lone Node").refuses(&["in Rust this is `elem: Int`"]);
    declared("elem: Node, next: lone Node").refuses(&["in Rust this is `elem: Int`"]);
}

#[test]
fn a_signature_that_rust_lacks_cannot_take_part() {
    assert_eq!(
        on_list()
            .with("sig Other { link: set Other } pred pre[] {}")
            .passes(2),
        7
    );
    on_list()
        .with("sig Other {} pred pre[list: List] { no Other }")
        .refuses(&["nothing named `Other`"]);
    on_list()
        .with("sig Marked in Node {}")
        .refuses(&["nothing named `Marked`"]);
    on_list()
        .with("open util/ordering[Node]")
        .refuses(&["have no order"]);
}

#[test]
fn a_parameter_must_match_the_functions() {
    on_list()
        .with("pred pre[lst: List] {}")
        .refuses(&["`lst`", "there are `list`"]);
    on_list()
        .with("pred pre[list: Node] {}")
        .refuses(&["in Rust this is `list: List`"]);
    on_list()
        .with("pred post[result: Int] { some result }")
        .refuses(&["returns nothing"]);
    let optional = Check::new("f", &["x"], |_: Option<u8>| {});
    optional
        .with("pred pre[x: Int] {}")
        .refuses(&["in Rust this is `x: lone Int`"]);
}

#[test]
fn a_setting_must_name_something() {
    on_list().pre("sorted").refuses(&["no spec is given"]);
    on_list()
        .with("pred sorted[list: List] {}")
        .pre("sortd")
        .refuses(&["`sortd`", "there are `sorted`"]);
    on_list()
        .spec("no/such.als")
        .refuses(&["cannot read no/such.als"]);
    on_list().scope_of("Nod", 1).refuses(&["`Nod`", "`Node`"]);
    on_list()
        .values("Node.key", [1])
        .refuses(&["`Node.key`", "`Node.elem`"]);
}

#[test]
fn values_must_fit_their_field() {
    on_list()
        .values("Node.elem", [i64::MAX])
        .refuses(&["cannot hold"]);
    on_list()
        .values("Node.elem", ["one"])
        .refuses(&["cannot hold"]);
    on_list().values("Node.elem", 0..0).refuses(&["no values"]);
    on_list()
        .values("Node.elem", 0..)
        .refuses(&["more than 1024 values"]);
    on_list()
        .scope_of("Node", usize::MAX)
        .refuses(&["too large"]);
}
