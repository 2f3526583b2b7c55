//! What would let a check of sequences pass without testing what it seems to.

use std::collections::VecDeque;

use smallscope::Relational;

use super::{Call, QUEUE, queue, queue_with, sequences};
use crate::support::{Testing, on_list};

#[track_caller]
fn refuses_with(old: &str, new: &str, fragments: &[&str]) {
    assert!(QUEUE.contains(old));
    let check = queue_with(VecDeque::pop_front);
    check
        .spec_text("queue.als", &QUEUE.replace(old, new))
        .refuses(fragments);
}

#[test]
fn a_spec_needs_an_initial_state() {
    refuses_with("pred init", "pred start", &["no predicate is named `init`"]);
    refuses_with(
        "init { no",
        "init { some Queue.items and no",
        &["no initial state", "queue.als:3"],
    );
    refuses_with(
        "init { no Queue.items",
        "init { no Queue.items'",
        &["`init` cannot read a later state"],
    );
    refuses_with("init {", "init[x: Int] {", &["takes no parameters"]);
}

#[test]
fn each_operation_needs_a_predicate_that_fits() {
    refuses_with(
        "pred pop[",
        "pred take[",
        &["the operation `Pop` needs `pred pop`"],
    );
    refuses_with(
        "push[item: Int,",
        "push[item, other: Int,",
        &["no argument is named `other`"],
    );
    refuses_with(
        "pop[result: lone Int]",
        "pop[result: Int]",
        &["in Rust this is `result: lone Int`"],
    );
}

#[test]
fn an_operation_must_be_enabled_somewhere() {
    let message = "`Pop` is never enabled in sequences of up to 2 calls";
    refuses_with(
        "  some Queue.items",
        "  #Queue.items > 1",
        &[message, "queue.als:9"],
    );
    queue_with(VecDeque::pop_front)
        .depth(0)
        .refuses(&["`Push` is never enabled"]);
}

#[test]
fn a_purpose_must_select_something() {
    let check = || queue(VecDeque::pop_front);
    check()
        .purpose("popsOfThree")
        .depth(3)
        .refuses(&["`popsOfThree` selects nothing", "queue.als:13"]);
    check()
        .purpose("pop")
        .refuses(&["a purpose cannot read a later state"]);
    queue_with(VecDeque::pop_front)
        .purpose("any")
        .refuses(&["no spec is given"]);
}

#[test]
fn a_state_has_only_atoms_that_last() {
    refuses_with(
        "one sig Queue",
        "sig Queue",
        &["nothing says what the signature `Queue` holds"],
    );
    refuses_with(
        "seq Int }",
        "seq Int, latest: lone Call }",
        &["`latest` could hold an object of a call"],
    );
}

#[test]
fn a_state_that_is_left_open_is_refused() {
    refuses_with(
        "seq Int }",
        "seq Int, n: Int }",
        &["`init` says nothing of `Queue.n`"],
    );
    let add = "Queue.items' = Queue.items.add[item]";
    refuses_with(
        add,
        &format!("item = 0 => {add}"),
        &["`push` says nothing of `Queue.items'`", "item = 1"],
    );
    for unbounded in [
        "Queue.items'.butlast = Queue.items and some Queue.items'",
        "Queue.items'.elems = item",
    ] {
        refuses_with(add, unbounded, &["nothing bounds `Queue.items'`"]);
    }
}

#[derive(Relational)]
enum Side {
    Left,
    Right,
}

#[derive(Relational)]
enum Move {
    Turn { side: Side },
}

#[test]
fn interchangeable_values_must_be_alike() {
    let check = || sequences("turns", || (), |(): &mut (), _: Move| ()).interchangeable("Side");
    for spec in [
        "pred init {} pred turn[side: Side] { side = Left }",
        "enum Side { Left, Right } pred init {} pred turn[side: Side] { some side.next }",
    ] {
        check()
            .spec_text("turns.als", spec)
            .refuses(&["`Side` are not interchangeable", "turns.als:1"]);
    }
    check()
        .values("Turn.side", [0])
        .refuses(&["must take all of its values"]);
    check()
        .interchangeable("Move")
        .refuses(&["no enum without data is named `Move`"]);
    let operations = sequences("turns", || (), |(): &mut (), _: Side| ());
    operations
        .interchangeable("Side")
        .refuses(&["operations themselves"]);
}

#[test]
fn a_setting_that_does_not_apply_is_refused_by_name() {
    let check = || queue(VecDeque::pop_front);
    check().post("pop").refuses(&["`post` does not apply"]);
    check()
        .from_scope(1)
        .refuses(&["`from_scope` does not apply"]);
    check()
        .pre("pop")
        .refuses(&["has no precondition, but guards"]);

    check().depth(usize::MAX).refuses(&["the limit is 1024"]);
    on_list()
        .depth(2)
        .refuses(&["`depth` applies only to a check of call sequences"]);
}

#[test]
fn the_calls_are_an_enum() {
    sequences("bytes", || (), |(): &mut (), _: u8| ()).refuses(&["must be an enum"]);
    sequences("units", || (), |(): &mut (), (): ()| ()).refuses(&["must be an enum"]);
    sequences("units", || (), |(): &mut (), (): ()| Side::Left).refuses(&["must be an enum"]);
}

#[test]
fn a_mistake_in_the_primes_is_refused() {
    let with = |frame: &str| {
        let spec = format!(
            "one sig S {{ on: Bool, was: Bool }} fact {{ S.was = S.on }}
            pred init {{ S.on = True }} pred same[a, b: S] {{ a.on = b.on }}
            pred push[result: lone Int] {{ no result and {frame} }}
            pred pop[result: lone Int] {{ no result and S.on' = S.on }}"
        );
        sequences("test", || (), |_: &mut (), _: Call| None::<u8>).with(&spec)
    };
    for frame in ["S.on' = S.on", "S.on' in Bool"] {
        assert!(with(frame).passes(1) > 0, "{frame}");
    }
    for (frame, refusal) in [
        ("some S.on", "`push` says nothing of `S.on'`"),
        ("S'.on = S.on", "`push` says nothing of `S.on'`"),
        ("S' = S", "`push` says nothing of `S.on'`"),
        ("same[S, S']", "`push` says nothing of `S.on'`"),
        ("let old = S.on | after S.on = old", "keeps no value"),
        ("after S.on = S.on", "both sides in one state"),
    ] {
        with(frame).refuses(&[refusal]);
    }
}

#[test]
fn structs_are_not_compared_as_if_by_value() {
    #[derive(Relational)]
    struct Id(u8);
    #[derive(Relational)]
    enum Request {
        Fresh { taken: Id },
    }
    let step = |_: &mut (), Request::Fresh { taken }| taken;
    let with = |body: &str| {
        let spec = format!("pred init {{}} pred fresh[taken, result: Id] {{ {body} }}");
        sequences("test", || (), step).with(&spec)
    };
    with("result != taken").refuses(&["never the same atom"]);
    assert_eq!(with("result.f0 != taken.f0").fails(1), ["fresh"]);
}
