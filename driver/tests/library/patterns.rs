//! Keys and tokens: one input for each order, and for each shape.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use serde_json::{Value, json};
use smallscope::probe::{Key, Token};
use smallscope::{Check, Inputs, Relational, Report};

use crate::support::{Testing, assert_says};

/// The ordered Bell numbers: the ways to order so many keys, with ties.
const ORDERS: [u64; 10] = [1, 1, 3, 13, 75, 541, 4683, 47_293, 545_835, 7_087_261];

#[derive(Debug, Relational)]
enum Tree<T> {
    Leaf,
    Two(Box<Tree<T>>, T, Box<Tree<T>>),
    Pair(T, Option<T>),
}

#[derive(Debug, Relational)]
struct Chain<T> {
    item: T,
    next: Option<Box<Chain<T>>>,
}

fn listed<T: Relational + Debug>(scope: usize) -> Vec<String> {
    let inputs = Inputs::<T>::new().scope(scope).into_iter();
    let texts = Vec::from_iter(inputs.map(|input| format!("{:?}", input.unwrap())));
    assert_eq!(BTreeSet::from_iter(&texts).len(), texts.len(), "{texts:?}");
    texts
}

/// The numbers that follow `name` in a value's text.
fn numbers(text: &str, name: &str) -> Vec<usize> {
    let number = |rest: &str| rest[1..rest.find(')').unwrap()].parse().unwrap();
    text.split(name).skip(1).map(number).collect()
}

/// One type with tokens, with keys, and with an integer that has one value, which gives its shapes.
#[track_caller]
fn has_each_shape_and_order<Tokens, Keys, Bytes>(scope: usize)
where
    Tokens: Relational + Debug,
    Keys: Relational + Debug,
    Bytes: Relational,
{
    let shapes = Inputs::<Bytes>::new().scope(scope).values("u8", [0]);
    let (tokens, keys) = (listed::<Tokens>(scope), listed::<Keys>(scope));
    assert_eq!(tokens.len(), shapes.into_iter().count());
    let mut orders = 0;
    for text in &tokens {
        let own = numbers(text, "Token");
        assert!(own.iter().copied().eq(0..own.len()), "{text}");
        orders += ORDERS[own.len()];
    }
    assert_eq!(keys.len() as u64, orders);
    for text in &keys {
        let ranks = BTreeSet::from_iter(numbers(text, "Key"));
        assert!(ranks.iter().copied().eq(0..ranks.len()), "{text}");
    }
}

#[test]
fn each_shape_comes_once_with_tokens_and_once_for_each_order_with_keys() {
    macro_rules! check {
        ($($scope:literal: $type:ty,)*) => {$({
            type Of<T> = $type;
            has_each_shape_and_order::<Of<Token>, Of<Key>, Of<u8>>($scope);
        })*};
    }
    check! {
        6: Vec<T>,
        1: [T; 4],
        2: (Vec<T>, Option<T>, Vec<T>),
        2: Vec<Vec<T>>,
        4: (Chain<T>, T),
        2: Tree<T>,
        3: BTreeMap<bool, T>,
        2: (BTreeSet<(bool, bool)>, Vec<(T, bool)>),
    }
}

#[test]
fn keys_in_sets_and_maps_are_ordered_with_all_others() {
    // The Delannoy numbers count the ways to merge two sorted lists, with ties.
    let delannoy = [[1, 1, 1, 1], [1, 3, 5, 7], [1, 5, 13, 25], [1, 7, 25, 63]];
    let merges: usize = delannoy.as_flattened().iter().sum();
    assert_eq!(listed::<(BTreeSet<Key>, BTreeSet<Key>)>(3).len(), merges);
    // A key is one of the n in the map, or lies in one of the n + 1 gaps.
    assert_eq!(listed::<(BTreeMap<Key, Token>, Key)>(9).len(), 100);
    // Of the orders of two keys and two values, half of those without a tie of the keys.
    let of_two = (ORDERS[4] - ORDERS[3]) / 2;
    assert_eq!(listed::<BTreeMap<Key, Key>>(2).len() as u64, 1 + 3 + of_two);
}

#[test]
fn a_set_of_pairs_of_keys_is_an_ordered_graph_with_no_lone_vertex() {
    let pairs = Vec::from_iter((0..4).flat_map(|from| (0..4).map(move |to| [from, to])));
    let mut graphs = BTreeSet::from([BTreeSet::new()]);
    for (first, second) in (pairs.iter()).flat_map(|a| pairs.iter().map(move |b| (a, b))) {
        let vertices = BTreeSet::from_iter(first.iter().chain(second).copied());
        if vertices.iter().copied().eq(0..vertices.len()) {
            graphs.insert(BTreeSet::from([first, second]));
        }
    }
    assert_eq!(listed::<BTreeSet<(Key, Key)>>(2).len(), graphs.len());
}

fn arguments(report: &Report) -> Value {
    assert!(report.failed() > 0, "{report}");
    let json: Value = serde_json::from_str(&report.to_json()).unwrap();
    json["counterexamples"][0]["before"]["arguments"].clone()
}

fn searching() -> Check {
    let search = |v: &[Key], k: Key| v.binary_search(&k).is_ok();
    Check::new("search", &["v", "k"], search)
}

const SORTED: &str = "
pred pre[v: seq Int] { all i, j: v.inds | i < j => v[i] < v[j] }
pred post[v: seq Int, k: Int, result: Bool] { result = True <=> k in v.elems }";

#[test]
fn a_spec_orders_keys_in_every_stage() {
    assert_eq!(searching().with(SORTED).passes(9), 100);
    let report = searching().with(SORTED).scope(3).run().unwrap();
    assert!(report.is_pass() && report.samples() > 100, "{report}");
    assert_says(report, &["v in every order"]);
}

#[test]
fn a_spec_counts_keys_by_ranging_over_all_integers() {
    let spec = "pred post[v: seq Int] {
      all x: Int | #v.x = #v'.x
      some v => v'.last = max[v.elems]
    }";
    let sorts = Check::new("sort", &["v"], |v: &mut Vec<Key>| v.sort());
    assert_eq!(sorts.with(spec).passes(3), 18);
    let spreads = |v: &mut Vec<Key>| {
        let greatest = v.iter().copied().max();
        v.iter_mut().for_each(|key| *key = greatest.unwrap());
    };
    assert_eq!(
        Check::new("sort", &["v"], spreads)
            .with(spec)
            .fails(3)
            .len(),
        1
    );
}

#[test]
fn a_spec_that_takes_a_key_for_a_number_is_refused() {
    for misuse in [
        "k > 0",
        "k = 3",
        "k != #v",
        "k in v.inds",
        "some v[k]",
        "all x: v.elems | plus[x, 1] != k",
        "all x: v.elems | minus[x, k] != 0",
        "all x: v.elems | x.next != k",
        "sum[v.elems] < k",
        "k <= larger[v[0], k]",
        "all x: v.elems | some y: Int | x < y and y < k",
        "all x: v.elems | some y: Int - v.elems | x < y and y < k",
        "some y: Int | y = k and y < 2",
        "#prevs[k] < 2",
    ] {
        for role in ["pre", "post"] {
            let spec = format!("pred {role}[v: seq Int, k: Int, result: Bool] {{ {misuse} }}");
            let spec = if role == "pre" {
                spec.replace(", result: Bool", "")
            } else {
                spec
            };
            let error = searching().with(&spec).scope(2).run().expect_err(misuse);
            assert_says(error, &["no number", "spec.als"]);
        }
    }
    searching()
        .with("pred pre[k: 0 + 1] {}")
        .refuses(&["no number"]);
    let of_chain = Check::new("f", &["c"], |_: &Chain<Key>| {});
    let narrow = "sig Chain { item: 0 + 1, next: lone Chain } pred pre[c: Chain] {}";
    of_chain.with(narrow).refuses(&["`item` holds a `Key`"]);
    searching()
        .values("k", [1])
        .refuses(&["cannot be given values"]);
}

#[test]
fn values_for_an_integer_type_leave_keys_alone() {
    let check = Check::new("f", &["keys", "n"], |_: [Key; 3], _: u64| {});
    assert_eq!(check.values("u64", [7]).passes(1), 13);
}

fn reversing() -> Check {
    Check::new("reverse", &["v", "t"], |v: &mut Vec<Token>, _: Token| {
        v.reverse()
    })
}

#[test]
fn a_precondition_sees_the_tokens_differ() {
    let distinct =
        "pred pre[v: seq Int, t: Int] { not v.hasDups and t !in v.elems and #v.elems > 1 }
      pred post[v: seq Int] { v'.elems = v.elems and v'.first = v.last and v'.first != v.first }";
    assert_eq!(reversing().with(distinct).passes(6), 5);
    let report = reversing().with(distinct).scope(3).run().unwrap();
    assert!(report.is_pass() && report.samples() > 0, "{report}");

    let counted = Check::new("f", &["v", "n"], |v: &[Token], n: usize| {
        assert_eq!(v.len(), n)
    });
    let spec = "pred pre[v: seq Int, n: Int] { n = #v.elems }";
    assert_eq!(counted.with(spec).passes(4), 5);
    for misuse in ["t = 0", "all x: v.elems | x < t"] {
        let spec = format!("pred pre[v: seq Int, t: Int] {{ {misuse} }}");
        reversing().with(&spec).refuses(&["holds a `Token`"]);
    }
}

#[test]
fn an_edge_case_has_awkward_numbers_beside_every_order() {
    let check = Check::new(
        "f",
        &["a", "b", "t", "n"],
        |a: Key, b: Key, t: [Token; 2], n: u8| assert!(t[0] != t[1] && (n < u8::MAX || a <= b)),
    );
    let report = check.scope(2).run().unwrap();
    assert_eq!(
        arguments(&report),
        json!({"a": 1, "b": 0, "t": [0, 1], "n": 255})
    );
}

#[test]
fn a_sample_has_distinct_tokens_and_shrinks_to_the_fewest_ranks() {
    let long = Check::new("f", &["v"], |v: Vec<Token>| {
        assert!(v.len() > 50 || (0..v.len()).all(|at| !v[..at].contains(&v[at])));
        assert!(v.len() < 60)
    });
    let expected = Vec::from_iter(0..60);
    assert_eq!(arguments(&long.run().unwrap()), json!({ "v": expected }));

    let varied = |v: Vec<Key>| assert!(BTreeSet::from_iter(v).len() < 12);
    let report = Check::new("f", &["v"], varied).scope(2).run().unwrap();
    let mut ranks: Vec<u64> = serde_json::from_value(arguments(&report)["v"].take()).unwrap();
    ranks.sort_unstable();
    assert!(ranks.into_iter().eq(0..12), "{report}");
}

fn ascends(v: Vec<(Key, Token)>) {
    assert!(v.is_sorted_by_key(|pair| pair.0), "a descent");
}

#[test]
fn a_counterexample_is_saved_replayed_and_written_as_a_test() {
    let folder = tempfile::TempDir::new().unwrap();
    let check = || Check::new("f", &["v"], ascends).regressions(folder.path().join("saved.json"));
    let found = check().emit_test(true).home("library::patterns").report(3);
    let test = found.counterexamples()[0].test().unwrap();
    let parts = [
        "use smallscope::probe::{Key, Token};",
        "(Key::new(1), Token::new(0))",
    ];
    assert_says(test, &parts);
    assert_eq!(check().report(3).replayed(), 1);
    assert_says(check().skip_known(true).report(2), &["no new failure"]);
}

#[test]
fn a_larger_scope_adds_just_the_inputs_that_the_smaller_lacks() {
    let check = Check::new("f", &["v"], |_: Vec<(Key, Token)>| {});
    assert_eq!(check.from_scope(2).passes(4), ORDERS[3] + ORDERS[4]);
}

#[test]
fn a_key_is_made_by_hand_only_outside_a_check() {
    let given = vec![(Key::new(5), Token::new(0)), (Key::new(7), Token::new(1))];
    Check::new("f", &["v"], ascends).assert_on((given,));
    let constant = Check::new("f", &["k"], |k: Key| k < Key::new(1));
    assert_says(constant.report(2), &["FAILED", "cannot make a `Key`"]);
}
