//! Floats, wide integers and the standard library's types, from a check to its saved input.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{BinaryHeap, VecDeque};
use std::error::Error;
use std::num::NonZero;
use std::ops::{Bound, Range};
use std::sync::Arc;
use std::time::Duration;

use smallscope::{Check, Contract, Inputs, Relational, Report, ValidPointers};

use crate::support::{Testing, assert_says};

fn inputs<T: Relational + Send>(scope: usize) -> Vec<T> {
    Inputs::<T>::new()
        .scope(scope)
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn each_type_has_its_values_within_the_scope() {
    assert_eq!(inputs::<f32>(4), [0.0, 0.5, 1.0, 1.5]);
    assert_eq!(
        inputs::<NonZero<i8>>(2),
        [1, 2].map(|own| NonZero::new(own).unwrap())
    );
    assert_eq!(
        inputs::<Range<u8>>(2),
        [0..0, 0..1, Range { start: 1, end: 0 }, 1..1]
    );
    assert_eq!(inputs::<Bound<bool>>(2).len(), 5);
    assert_eq!(inputs::<Duration>(2).last(), Some(&Duration::new(1, 1)));
    assert_eq!(inputs::<Arc<[bool]>>(2).len(), 7);
    assert_eq!(inputs::<Cow<str>>(3), ["", "a", "b"]);
}

#[test]
fn values_may_be_floats_or_above_the_greatest_i128() {
    let is_number = Check::new("number", &["x"], |x: f32| assert!(x < 9.0));
    assert_says(
        is_number.values("x", [0.25, f64::NAN]).report(2),
        &["x: NaN"],
    );
    let is_low = Check::new("low", &["x"], |x: u128| assert!(x < 9));
    assert_says(
        is_low.values("x", [1, u128::MAX]).report(2),
        &[&format!("x: {}", u128::MAX)],
    );
    Check::new("low", &["x"], |_: u128| ())
        .values("x", [-1])
        .refuses(&["cannot hold"]);
}

#[derive(Relational)]
struct Mask {
    bits: u128,
    uses: u8,
}

#[test]
fn only_a_condition_that_reads_a_great_u128_is_refused() {
    let check = |claim: &str| {
        let invert = |mask: &mut Mask| mask.bits = !mask.bits;
        let spec = format!("sig Mask {{ bits: Int, uses: Int }} pred post[m: Mask] {{ {claim} }}");
        Check::new("invert", &["m"], invert).with(&spec)
    };
    check("m.uses' = m.uses").passes(2);
    check("m.bits' < 0")
        .refuses(&["cannot read the `u128` 340282366920938463463374607431768211455"]);
}

#[test]
fn the_later_stages_try_floats_and_representations() {
    let found = |check: Check| check.run().unwrap().counterexamples()[0].to_string();
    let is_number = |x: f64| assert!(!x.is_nan());
    assert_says(found(Check::new("nan", &["x"], is_number)), &["x: NaN"]);
    assert_says(
        found(Check::new("wrap", &["a"], rejects_a_wrap)),
        &["wraps around"],
    );
    let differ = |a: &Counter, b: &Counter| assert!(!std::ptr::eq(a, b));
    assert_says(
        found(Check::new("same", &["a", "b"], differ)),
        &["refer to one value"],
    );
}

#[test]
fn an_error_reads_as_its_message() {
    let parse = |text: &str| -> Result<u8, Box<dyn Error>> { Ok(text.parse()?) };
    let report = Check::new("parse", &["text"], parse)
        .with("pred post[result: Result] { result in Ok' }")
        .report(1);
    assert_says(report, &["cannot parse integer from empty string"]);
}

fn reverse() -> Check {
    Check::new("reverse", &["v"], |v: &mut Vec<f64>| v.reverse())
}

#[test]
fn a_spec_tests_floats_for_being_the_same() {
    reverse()
        .with("pred post[v: seq Int] { v'.elems = v.elems and v'.first = v.last }")
        .passes(3);
    let report = reverse()
        .with("pred post[v: seq Int] { v'.first = v.first }")
        .report(2);
    assert_says(report, &["v: [0.0, 0.5]", "v'.first = 0.5"]);
}

#[test]
fn a_spec_cannot_use_a_float_as_a_number() {
    for claim in [
        "all x: v.elems | x >= 0",
        "0 not in v.elems",
        "v[0].plus[1] != 0",
        "no v.elems & v.inds",
        "some i: Int | i = v[0]",
    ] {
        let spec = format!("pred post[v: seq Int] {{ {claim} }}");
        reverse().with(&spec).refuses(&["`v` is an `f64`"]);
    }
}

#[test]
fn a_spec_sees_a_binary_heap_as_a_multiset() {
    let push = |claim: &str| {
        let check = Check::new("push", &["h", "x"], |h: &mut BinaryHeap<u8>, x: u8| {
            h.push(x)
        });
        check.with(&format!("pred post[h: seq Int, x: Int] {{ {claim} }}"))
    };
    push("h'.elems = h.elems + x and #h'.indsOf[x] = plus[#h.indsOf[x], 1]").passes(3);
    for claim in [
        "h' = h.add[x]",
        "h'.first >= x",
        "h in h'",
        "all i: h.inds | h[i] = h'[i]",
    ] {
        push(claim).refuses(&["`h` is a `BinaryHeap`"]);
    }
}

/// Replays one saved input, which must fail, and writes it as a test.
fn replayed(check: Check, members: &str) -> Report {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.json");
    let input = format!(r#"{{"check": "saved", "scope": 1, {members}}}"#);
    std::fs::write(&path, format!(r#"{{"version": 1, "inputs": [{input}]}}"#)).unwrap();
    let report = check
        .regressions(&path)
        .emit_test(true)
        .home("library::types")
        .report(0);
    assert!(!report.is_pass(), "{report}");
    report
}

/// The test that is written also stands in this file, and fails.
#[track_caller]
fn assert_emits(report: &Report) {
    let test = report.counterexamples()[0].test().unwrap();
    let dense = |text: &str| String::from_iter(text.split_whitespace());
    let (_, body) = test.split_once("_regression()").unwrap();
    assert!(
        dense(include_str!("types.rs")).contains(&dense(body)),
        "{test}"
    );
}

type Mixed = (
    f32,
    u128,
    Duration,
    std::ops::RangeInclusive<i8>,
    Bound<f64>,
    Arc<[u8]>,
);

fn rejects_one_nan(mixed: Mixed, heap: BinaryHeap<std::cmp::Reverse<u8>>) {
    assert!(
        mixed.0.to_bits() != 0xffc0_0123 || mixed.1 != 1 << 127 || heap.len() != 2,
        "found"
    );
}

#[test]
fn a_saved_input_and_its_test_are_exact() {
    let report = replayed(
        Check::new("saved", &["mixed", "heap"], rejects_one_nan),
        r#""arguments": {"mixed": "TUPLE$0", "heap": [2, 1]}, "objects": {
            "TUPLE$0": {"f0": {"f32": "NaN(0xffc00123)"}, "f1": {"int": "170141183460469231731687303715884105728"},
                "f2": "Duration$0", "f3": "RangeInclusive$0", "f4": "Excluded$0", "f5": [1]},
            "Duration$0": {"secs": 1, "nanos": 999999999}, "RangeInclusive$0": {"start": -1, "end": 1},
            "Excluded$0": {"f0": {"f64": "-0.0"}}}"#
            .replace("TUPLE", "Tuple_f32_u128_Duration_RangeInclusive_i8_Bound_f64_Arc_Array_u8").as_str(),
    );
    assert_says(
        report.counterexamples()[0].to_json(),
        &[r#"{"f32":"NaN(0xffc00123)"}"#, r#"{"f64":"-0.0"}"#],
    );
    assert_emits(&report);
}

#[test]
#[should_panic = "found"]
#[rustfmt::skip]
#[expect(clippy::type_complexity, reason = "an emitted test spells its types out")]
fn exact_regression() {
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;
    use std::ops::{Bound, RangeInclusive};
    use std::sync::Arc;
    use std::time::Duration;

    let mixed: (f32, u128, Duration, RangeInclusive<i8>, Bound<f64>, Arc<[u8]>) = (
        f32::from_bits(0xffc00123) /* NaN */,
        170141183460469231731687303715884105728,
        Duration::new(1, 999999999),
        RangeInclusive::new(-1, 1),
        Bound::Excluded(-0.0),
        Arc::from([1]),
    );
    let heap: BinaryHeap<Reverse<u8>> = BinaryHeap::from([Reverse(2), Reverse(1)]);
    // When this test was written: panicked in the call: found
    rejects_one_nan(mixed, heap);
}

fn rejects_a_wrap(items: &VecDeque<u8>) {
    assert!(items.as_slices().1.is_empty(), "found");
}

fn rejects_spare_room(words: Vec<String>) {
    assert!(
        words.capacity() == words.len() || words[0].capacity() == 1,
        "found"
    );
}

fn rejects_a_borrow(text: Cow<'static, str>) {
    assert!(matches!(text, Cow::Owned(_)), "found");
}

#[test]
fn a_representation_is_replayed_shown_and_written() {
    let cases = [
        (
            Check::new("saved", &["a"], rejects_a_wrap),
            "[1, 2]",
            "wrapped",
            "wraps around",
        ),
        (
            Check::new("saved", &["a"], rejects_spare_room),
            r#"[{"string": "x"}]"#,
            "spare_capacity",
            "spare capacity",
        ),
        (
            Check::new("saved", &["a"], rejects_a_borrow),
            r#"{"string": "x"}"#,
            "borrowed",
            "is borrowed",
        ),
    ];
    for (check, value, stored, shown) in cases {
        let members = format!(
            r#""arguments": {{"a": {value}}}, "objects": {{}}, "representation": "{stored}""#
        );
        let report = replayed(check, &members);
        assert_says(&report, &[shown]);
        assert_emits(&report);
    }
}

#[test]
#[should_panic = "found"]
#[rustfmt::skip]
fn wrapped_regression() {
    use std::collections::VecDeque;

    let a: VecDeque<u8> = {
        let mut items = VecDeque::from([1, 2]);
        let half = items.len() / 2;
        items.make_contiguous().rotate_left(half);
        items.rotate_right(half);
        items
    };
    // When this test was written: panicked in the call: found
    rejects_a_wrap(&a);
}

#[test]
#[should_panic = "found"]
#[rustfmt::skip]
fn spare_regression() {
    let a: Vec<String> = {
        let mut items = vec![
            {
                let mut items = String::from("x");
                items.reserve_exact(3);
                items
            },
        ];
        items.reserve_exact(3);
        items
    };
    // When this test was written: panicked in the call: found
    rejects_spare_room(a);
}

#[test]
#[should_panic = "found"]
#[rustfmt::skip]
fn borrowed_regression() {
    use std::borrow::Cow;

    let a: Cow<'_, str> = Cow::Borrowed(&*String::from("x").leak());
    // When this test was written: panicked in the call: found
    rejects_a_borrow(a);
}

#[derive(Relational)]
struct Counter(Cell<u8>);

fn bump(a: &Counter, _b: &Counter) {
    a.0.set(1);
}

#[test]
fn a_spec_sees_two_aliased_parameters_as_one_object() {
    let check =
        Check::new("saved", &["a", "b"], bump).with("pred post[b: Counter] { b.f0' = b.f0 }");
    let report = replayed(
        check,
        r#""arguments": {"a": "Counter$0", "b": "Counter$0"},
        "objects": {"Counter$0": {"f0": 0}}, "representation": {"aliased": ["a", "b"]}"#,
    );
    assert_says(&report, &["`a` and `b` refer to one value"]);
    assert_emits(&report);
}

#[test]
#[should_panic = "refer to one value"]
#[rustfmt::skip]
fn aliased_regression() {
    use std::cell::Cell;

    let a = Counter(Cell::new(0));
    // When this test was written: failed 1 of 1 postcondition: post
    smallscope::Check::new("saved", &["a", "b"], bump)
        .spec_text("spec.als", r#"pred post[b: Counter] { b.f0' = b.f0 }"#)
        .post("post")
        .scope(1)
        .assert_on(smallscope::Representation::Aliased(0, 1).of((a, ())));
}

#[derive(Relational)]
struct Chain(Option<Box<Chain>>);

fn rejects_a_long_input(pairs: &[(u8, bool)], text: &str, _: &Chain) {
    assert!(pairs.len() + text.len() < 40_000, "found");
}

#[test]
fn a_long_input_is_abbreviated_and_saved_whole() {
    let pairs = Vec::from_iter((0..20_000).map(|number| format!(r#""Tuple_u8_bool${number}""#)));
    let objects = pairs
        .iter()
        .map(|name| format!(r#"{name}: {{"f0": 0, "f1": true}}"#));
    let links =
        (0..13).map(|number| format!(r#""Chain${number}": {{"f0": "Chain${}"}}"#, number + 1));
    let members = format!(
        r#""arguments": {{"pairs": [{}], "text": {{"string": "{}"}}, "chain": "Chain$0"}},
        "objects": {{{}, "Chain$13": {{"f0": null}}}}"#,
        pairs.join(","),
        "a".repeat(20_000),
        Vec::from_iter(objects.chain(links)).join(",")
    );
    let report = replayed(
        Check::new("saved", &["pairs", "text", "chain"], rejects_a_long_input),
        &members,
    );
    let example = &report.counterexamples()[0];
    assert_says(example, &["20,000 items", r#""a" × 20,000"#]);
    assert!(example.to_string().len() < 4000, "{example}");
    assert!(example.to_json().contains(&"a".repeat(20_000)));
    assert_emits(&report);
}

#[test]
#[should_panic = "found"]
#[rustfmt::skip]
fn long_regression() {
    let pairs: Vec<(u8, bool)> = Vec::from_iter((0..20000).map(|_| (0, true)));
    let text: String = String::from([&*"a".repeat(20000)].concat().as_str());
    let part1 = Chain(Some(Box::new(Chain(None))));
    let chain = Chain(Some(Box::new(Chain(Some(Box::new(Chain(Some(Box::new(Chain(Some(Box::new(
        Chain(Some(Box::new(Chain(Some(Box::new(Chain(Some(Box::new(Chain(Some(Box::new(
        Chain(Some(Box::new(Chain(Some(Box::new(Chain(Some(Box::new(Chain(Some(Box::new(
        part1))))))))))))))))))))))))))))))))))));
    // When this test was written: panicked in the call: found
    rejects_a_long_input(&pairs, &text, &chain);
}

#[derive(Relational)]
struct Unchecked(*const Target);

#[derive(Relational)]
#[relational(unsafe(valid_pointers))]
struct Promised(*const Target);

#[derive(Relational)]
struct Target(u8);

#[test]
fn a_raw_pointer_of_the_users_is_followed_only_by_promise() {
    let contract = || {
        Contract::new("test", &["a"])
            .spec_text("spec.als", "pred seven { all t: Target | t.f0 = 7 }")
            .invariant("seven")
    };
    let dangling = Unchecked(std::ptr::without_provenance(1 << 20));
    assert_says(
        contract().try_assert(&dangling).unwrap_err(),
        &["unsafe(valid_pointers)"],
    );
    let targets = [Target(7), Target(8)];
    let verdicts = targets
        .each_ref()
        .map(|own| contract().try_assert(&Promised(own)).unwrap().is_ok());
    assert_eq!(verdicts, [true, false]);

    let check = || Check::new("test", &["a"], |_: &Unchecked| ());
    assert!(std::panic::catch_unwind(|| check().assert_on((dangling,))).is_err());
    // SAFETY: the target outlives the call.
    check().assert_on(unsafe { ValidPointers::new((Unchecked(&targets[0]),)) });
}
