//! The values that a precondition needs, against a count of its inputs by brute force.

use std::collections::BTreeMap;

use smallscope::{Check, Relational};

use crate::support::{Testing, assert_says, sequences};

fn on_two(claim: &str) -> Check {
    Check::new(
        "test",
        &["v", "a", "b"],
        |_: &[bool], _: usize, _: usize| {},
    )
    .with(&format!("pred pre[v: seq Bool, a, b: Int] {{ {claim} }}"))
}

type Claim = fn(u64, u64, u64) -> bool;

/// At scope 3, if `a` and `b` take every value up to these.
fn brute_force([most_a, most_b]: [u64; 2], claim: Claim) -> u64 {
    let pairs = (0..=most_a).flat_map(|a| (0..=most_b).map(move |b| (a, b)));
    let of_length = |n| (pairs.clone().filter(|&(a, b)| claim(n, a, b)).count() as u64) << n;
    (0..=3).map(of_length).sum()
}

#[test]
fn a_precondition_with_few_solutions_has_them_all() {
    let claims: [(&str, Claim); 18] = [
        ("a <= b and b <= #v", |n, a, b| a <= b && b <= n),
        ("minus[b, a] >= 0 and minus[#v, b] >= 0", |n, a, b| {
            a <= b && b <= n
        }),
        ("plus[a, b] <= #v", |n, a, b| a + b <= n),
        ("minus[a, #v] = 0 and minus[a, b] = 0", |n, a, b| {
            a == n && b == n
        }),
        ("minus[a, #v] = 2 and b < a", |n, a, b| a == n + 2 && b < a),
        ("plus[a, #v] = 5 and b = 0", |n, a, b| a + n == 5 && b == 0),
        ("mul[a, b] = #v and a > 0 and b > 0", |n, a, b| {
            a * b == n && n > 0
        }),
        ("mul[a, #v] = 6 and b = 0", |n, a, b| a * n == 6 && b == 0),
        ("larger[a, b] = #v", |n, a, b| a.max(b) == n),
        ("b = 0 and some i: Int | i = #v and a = i", |n, a, b| {
            a == n && b == 0
        }),
        ("b = 0 and some i: Int | i = #v and a <= i", |n, a, b| {
            a <= n && b == 0
        }),
        ("b = 0 and all i: Int | i = #v => a = i", |n, a, b| {
            a == n && b == 0
        }),
        ("a = #v and b = a.next", |n, a, b| a == n && b == n + 1),
        ("a <= #v and a.next > b", |n, a, b| a <= n && b <= a),
        (
            "b = 0 and all i: Int | 0 <= i and i < a => some v[i]",
            |n, a, b| a <= n && b == 0,
        ),
        (
            "b = 0 and all i: Int | 0 <= i and i < a => i in v.inds",
            |n, a, b| a <= n && b == 0,
        ),
        (
            "b = 0 and all i: Int | 0 <= i and i < a => i < #v",
            |n, a, b| a <= n && b == 0,
        ),
        (
            "b = 0 and no i: Int | 0 <= i and i < a and no v[i]",
            |n, a, b| a <= n && b == 0,
        ),
    ];
    for (text, claim) in claims {
        let report = on_two(text).report(3);
        assert_eq!(
            report.inputs(),
            brute_force([9, 9], claim),
            "{text}\n{report}"
        );
        assert_eq!(report.notes().count(), 0, "{text}\n{report}");
    }
}

#[test]
fn a_precondition_with_endless_solutions_has_some_for_every_length() {
    let claims: [(&str, [u64; 2], Claim); 6] = [
        ("a = #v and minus[b, a] >= 0", [3, 3], |n, a, b| {
            a == n && b >= a
        }),
        ("mul[a, b] = #v", [3, 3], |n, a, b| a * b == n),
        ("no v[a]", [3, 2], |n, a, _| a >= n),
        ("a !in v.inds", [3, 2], |n, a, _| a >= n),
        ("a <= #v and (a < b or b < a)", [3, 4], |n, a, b| {
            a <= n && a != b
        }),
        ("a.next > 0", [2, 2], |_, _, _| true),
    ];
    for (text, most, claim) in claims {
        let report = on_two(text).report(3);
        assert_eq!(
            report.inputs(),
            brute_force(most, claim),
            "{text}\n{report}"
        );
        assert_eq!(report.notes().count(), 0, "{text}\n{report}");
    }
}

#[test]
fn the_solver_finds_the_bounds_that_arithmetic_or_another_field_hides() {
    let claims: [(&str, Claim); 8] = [
        ("#v > 0 and div[a, #v] = 1 and b = 0", |n, a, b| {
            n > 0 && a / n == 1 && b == 0
        }),
        (
            "#v > 0 and a > 0 and rem[#v, a] = 0 and b = 0",
            |n, a, b| n > 0 && a > 0 && n % a == 0 && b == 0,
        ),
        ("a.prev = #v and b = 0", |n, a, b| a == n + 1 && b == 0),
        ("plus[a, 1] <= 8 and b = 0", |_, a, b| a < 8 && b == 0),
        ("mul[a, 3] < 40 and b = 0", |_, a, b| a * 3 < 40 && b == 0),
        ("plus[a, b] <= 6", |_, a, b| a + b <= 6),
        ("a = 8 and b <= a", |_, a, b| a == 8 && b <= a),
        ("a < b and b <= 12", |_, a, b| a < b && b <= 12),
    ];
    for (text, claim) in claims {
        assert_eq!(
            on_two(text).passes(3),
            brute_force([20, 20], claim),
            "{text}"
        );
    }
}

/// The values of `n` in the inputs at scope 5.
fn accepted(claim: &str) -> Vec<i32> {
    let inputs = smallscope::Inputs::<i32>::new().scope(5);
    let spec = format!("pred pre[n: Int] {{ {claim} }}");
    let inputs = inputs.spec_text("spec.als", &spec).pre("pre");
    inputs.into_iter().map(Result::unwrap).collect()
}

#[test]
fn a_field_takes_its_bounds_and_the_values_between_if_they_are_few() {
    for (claim, values) in [
        ("1 <= n and n <= 12", Vec::from_iter(1..=12)),
        ("not n > 12", Vec::from_iter(0..=12)),
        ("n >= -1", Vec::from_iter(-1..5)),
        ("n > -3 and n < 2", Vec::from_iter(-2..2)),
        ("n >= 0", Vec::from_iter(0..5)),
        ("n < 3", Vec::from_iter(0..3)),
        ("n < 1000", vec![0, 1, 2, 3, 4, 999]),
        ("n > 3", Vec::from_iter(4..9)),
        ("n < 0", Vec::from_iter(-5..0)),
        ("n < 0 or n = 2", vec![-1, 2]),
        (
            "n >= 1900 and n <= 2100",
            vec![1900, 1901, 1902, 1903, 1904, 2100],
        ),
        ("n = -1 or n >= 0 and n < 8", Vec::from_iter(-1..8)),
    ] {
        assert_eq!(accepted(claim), values, "{claim}");
    }
}

#[test]
fn items_take_only_the_bounds() {
    let items = |claim: &str| {
        Check::new("test", &["v"], |_: &[i8]| {}).with(&format!(
            "pred pre[v: seq Int] {{ all i: v.inds | {claim} }}"
        ))
    };
    assert_eq!(items("v[i] >= -1 and v[i] <= 9").passes(3), sequences(5, 3));
    assert_eq!(items("v[i] > 100").passes(3), sequences(3, 3));
    // The forests in which each node comes after its parent.
    assert_eq!(items("v[i] < i").passes(4), 1 + 1 + 2 + 6 + 24);
}

#[test]
fn a_bound_by_a_count_may_be_negative() {
    let index = |claim: &str| {
        Check::new("test", &["v", "i"], |_: &[bool], _: isize| {})
            .with(&format!("pred pre[v: seq Bool, i: Int] {{ {claim} }}"))
    };
    let from_either_end = index("negate[#v] <= i and i < #v");
    assert_eq!(from_either_end.passes(3), 2 * 2 + 4 * 4 + 8 * 6);
    assert_eq!(index("i < #v").passes(3), 2 + 4 * 2 + 8 * 3);
}

#[test]
fn a_sum_follows_the_bounds_of_its_terms() {
    let claim = "a <= 9 and b = plus[a, 10]";
    assert_eq!(on_two(claim).passes(1), 3 * 10);
}

#[test]
fn a_key_reaches_every_row_that_it_may_look_up() {
    let index = |claim: &str| {
        Check::new("test", &["v", "i"], |_: &[bool; 8], _: usize| {})
            .with(&format!("pred pre[v: seq Bool, i: Int] {{ {claim} }}"))
    };
    assert_eq!(index("some v[i]").passes(5), 256 * 8);
    assert_eq!(index("v[plus[i, 1]] = True").passes(5), 128 * 7);
    let get = Check::new("test", &["m", "k"], |_: &BTreeMap<u8, bool>, _: u8| {})
        .with("pred pre[m: Int -> lone Bool, k: Int] { some m[k] }");
    assert_eq!(get.values("m.keys", [7, 9]).passes(1), 2 * 2);
}

#[test]
fn a_total_takes_every_sum() {
    let check = |claim: &str| {
        Check::new("test", &["v", "n"], |_: &[u8], _: u8| {})
            .with(&format!("pred pre[v: seq Int, n: Int] {{ {claim} }}"))
    };
    let totals = check("minus[n, (sum i: v.inds | v[i])] = 0");
    assert_eq!(totals.passes(3), sequences(3, 3));
    // The ways to write n as a sum of n terms.
    let parts = check("n = 0 and (sum i: v.inds | v[i]) = #v");
    assert_eq!(parts.passes(3), 1 + 1 + 3 + 10);
    for claim in ["n = sum[v.elems]", "sum[v.elems] = n", "n = int[v.first]"] {
        let report = check(claim).report(3);
        assert_eq!(report.inputs(), sequences(3, 3), "{claim}\n{report}");
        assert_eq!(report.notes().count(), 0, "{claim}\n{report}");
    }
}

#[test]
fn a_length_reaches_the_end_of_its_array() {
    let push = Check::new("push", &["s"], |s: &mut ([bool; 3], usize)| s.0[s.1] = true);
    let spec = "pred pre[s: univ] { all i: Int | 0 <= i and i < s.f1 => s.f0[i] = True }";
    assert_says(push.with(spec).report(3), &["FAILED", "f1: 3"]);
}

#[test]
fn a_depth_grows_from_its_start_however_the_step_is_written() {
    #[derive(Relational)]
    struct Link {
        depth: u8,
        below: Option<Box<Link>>,
    }
    for step in [
        "n.below.depth = plus[n.depth, 1]",
        "n.depth = minus[n.below.depth, 1]",
        "minus[n.below.depth, n.depth] = 1",
        "minus[n.depth, n.below.depth] = -1",
    ] {
        for start in [1, 2, 10] {
            let spec = format!(
                "pred pre[top: Link] {{ top.depth = {start} and all n: Link | some n.below => {step} }}"
            );
            let check = Check::new("test", &["top"], |_: &Link| {}).with(&spec);
            assert_eq!(check.passes(4), 4, "{spec}");
        }
    }
}

#[test]
fn items_that_are_only_looked_up_or_compared_keep_their_range() {
    for claim in [
        "n = #v and all i: v.inds | v[i] <= v.last",
        "n = #v and all i: Int | lone v.i",
        "n = #v and all i: Int | 0 <= i and i < #v => v[i] >= i",
        "n = #v and all i: v.inds - v.lastIdx | v[i] < v[i.next]",
        "n = #v and all i, j: Int | i in v.inds and j in v.inds and i < j => v[i] < v[j]",
        "n = #v and not v.add[1].hasDups",
        "n = #v and v.elems in 2 + v.rest.elems",
        "n = #v and not v.hasDups and v in Int -> univ",
    ] {
        let report = Check::new("test", &["v", "n"], |_: &[i8], _: u8| {})
            .with(&format!("pred pre[v: seq Int, n: Int] {{ {claim} }}"))
            .report(3);
        assert_says(&report, &["v in 0..=2; n in 0..=3"]);
        assert_eq!(report.notes().count(), 0, "{report}");
    }
}

#[test]
fn an_invariant_over_int_means_the_same_before_and_after() {
    for claim in [
        "all i: Int | i = #v => n = i",
        "n = #v and n.next > n",
        "n = #v and all i: Int | i = plus[n, 1] => i > #v",
        "n = #v and all i: Int | 0 <= i and i < minus[#v, 1] => some v[plus[i, 1]] and some v[i]",
    ] {
        let check = Check::new("test", &["s"], |_: &mut (Vec<bool>, u8)| {}).with(&format!(
            "pred inv[s: univ] {{ let v = s.f0, n = s.f1 {{ {claim} }} }}"
        ));
        assert_eq!(check.passes(3), sequences(2, 3), "{claim}");
    }
}

#[test]
fn items_and_sizes_that_build_on_their_like_have_room_inside_arithmetic() {
    for claim in [
        "all i: v.inds | i > 0 => minus[v[i], v[minus[i, 1]]] = 2",
        "all i: v.butlast.inds | minus[v[plus[i, 1]], v[i]] = 2",
        "all i, j: v.inds | j = plus[i, 1] => minus[v[j], v[i]] = 2",
        "all i: v.inds | i > 0 => some n: Int | n = v[minus[i, 1]] and minus[v[i], n] = 2",
    ] {
        let short = Check::new("test", &["v"], |v: &[u8]| assert!(v.len() < 3));
        let spec = format!("pred pre[v: seq Int] {{ {claim} }}");
        assert_says(short.with(&spec).report(3), &["FAILED", "[0, 2, 4]"]);
    }
    #[derive(Relational)]
    struct Tree {
        size: usize,
        left: Option<Box<Tree>>,
        right: Option<Box<Tree>>,
    }
    let spec = "pred pre[t: Tree] { all n: Tree | minus[n.size, 1] = sum[n.(left + right).size] }";
    let check = Check::new("test", &["t"], |_: &Tree| {}).with(spec);
    assert_eq!(check.passes(4), 1 + 2 + 5 + 14);
}
