//! `Int` in a condition is every integer, or the condition is refused.

use smallscope::{Check, Contract};

use crate::support::{Testing, assert_says, sequences};

const PRIME: &str =
    "pred post[result: Int] { no d: Int | 1 < d and d < result and rem[result, d] = 0 }";

fn contract(parameters: &[&str], spec: &str) -> Contract {
    Contract::new("test", parameters).spec_text("spec.als", spec)
}

/// Whether `claim` holds of `v`, or else why it cannot be judged.
fn holds(v: &[i64], claim: &str) -> Result<bool, String> {
    let contract = contract(&["v"], &format!("pred pre[v: seq Int] {{ {claim} }}")).pre("pre");
    let outcome = contract.try_assert(&v.to_vec());
    outcome
        .map(|own| own.is_ok())
        .map_err(|why| why.to_string())
}

#[test]
fn a_guard_gives_every_integer_between_its_ends() {
    let prime = contract(&["n"], PRIME).post("post");
    for number in 2..60u32 {
        let is_accepted = prime.try_call((0u32,), |_| number).unwrap().is_ok();
        assert_eq!(
            is_accepted,
            (2..number).all(|d| number % d != 0),
            "{number}"
        );
    }
    let giving = |number: u8| Check::new("prime", &["n"], move |_: u8| number).with(PRIME);
    assert_eq!(giving(251).passes(2), 2);
    assert_eq!(giving(25).fails(2), ["post"]);
    // The solver reads a precondition in the same way.
    let primes = PRIME.replace("post[result", "pre[n").replace("result", "n");
    let check = Check::new("test", &["n"], |_: u8| {}).values("n", [25, 29, 49, 53]);
    assert_eq!(check.with(&primes).passes(1), 2);
}

#[test]
fn computed_integers_are_in_int() {
    for claim in [
        "some i: Int | mul[i, i] <= v[1] and mul[i, 7] = -49",
        "some i: Int | v[1] = plus[mul[2, i], 1]",
        "some i: univ | i = plus[v[0], 1]",
        "#(nexts[v[0]] & { i: Int | -99 < i and i < 50 }) = 56",
        "v[1].next = 50 and v[0].prev.prev = -9 and next.(v[0]) = -8",
        "(sum i: Int | 0 < i and i <= v[1] => i else 0) = 1225",
        "plus[v[1], 1] in Int and 1000 in seq/Int and -1 !in seq/Int",
        "(v + 99 -> 1000).inds = 0 + 1 + 99 and 1000 in 1000.*v and 1000 -> 1000 in iden",
        "some n, m: Int | m = plus[n, 2] and n = plus[v[0], 50] and m = 45",
        "all i: Int | v.rest[i] = (i >= 0 => v[plus[i, 1]] else none)",
        "#v.append[v].append[v].add[0] = 7 and v.insert[1, 5].delete[0] = 0 -> 5 + 1 -> 49",
    ] {
        assert_eq!(holds(&[-7, 49], claim), Ok(true), "{claim}");
    }
}

#[test]
fn what_only_the_states_decide_needs_no_other_integers() {
    for v in [[i64::MIN, 5, i64::MAX], [i64::MAX, 5, i64::MIN]] {
        for claim in [
            "all i: Int | 0 <= i and i < #v => v[i] <= v.last",
            "no i: Int | i > 0 and #v > i and v[i] < v[minus[i, 1]]",
            "all disj i, j: Int | i in v.inds and j in v.inds => (i < j => v[i] < v[j])",
            "all k: Int | k in v.elems => k >= v.first",
            "all k: Int | k in v.last <=> k in v.elems and k > 5",
            "{ k: Int | k in v.elems and k > 5 } = v.last",
            "all i: v.inds - v.lastIdx | v[i] < v[i.next]",
            "all i, j: Int | 0 <= i and i < j and j < #v => v[i] <= v[j]",
            "all i, j: Int | 0 <= i and i < j and some v[j] => v[i] <= v[j]",
            "all i: Int | all j: Int | 0 <= i and i < j and j < #v => v[i] <= v[j]",
            "all i: Int, j: v.inds | 0 <= i and i < j => v[i] <= v[j]",
            "no i, j, k: Int | 0 <= i and i <= j and j < k and k < #v and v[j] > v[k]",
            "(all i: Int | #v.i = #(i & v.elems)) and v in Int -> lone (Int - 0) and v[0] < 0",
        ] {
            assert_eq!(holds(&v, claim), Ok(v.is_sorted()), "{claim}");
        }
    }
}

#[test]
fn what_nothing_bounds_is_refused() {
    for (claim, refusal) in [
        ("some i: Int | i > v[0]", "nothing bounds"),
        ("all i: Int | i < #v => v[i] > 0", "nothing bounds"),
        ("some k: Int | v[1] = mul[k, v[0]]", "rem[a, b] = 0"),
        ("all i: seq/Int | some v[i]", "nothing bounds"),
        ("some s: set Int | s = v.elems", "nothing bounds"),
        ("some s: String | s != \"a\"", "nothing bounds"),
        (
            "min[{ i: Int | i >= 0 and i !in v.elems }] = 0",
            "may be infinite",
        ),
        ("some Int - v.elems", "may be infinite"),
        ("#Int > 3", "may be infinite"),
        ("v.inds = seq/Int", "may be infinite"),
        ("3 in v[0].^next", "may be infinite"),
        ("v[0] < max", "no least or greatest"),
        (
            "no d: Int | 1 < d and d < v[1] and rem[v[1], d] = 0",
            "too many integers",
        ),
        ("no d: Int | 0 <= d and d < v[2] and d = 7", "can be empty"),
    ] {
        let why = holds(&[1, i64::MAX], claim).expect_err(claim);
        assert_says(why, &[refusal, "spec.als:1:"]);
    }
}

/// Where a claim is not refused, it must mean what it does over a listed set that is wide enough.
#[test]
fn a_bounded_quantifier_agrees_with_one_over_a_wide_set() {
    const ATOMS: [&str; 20] = [
        "0 <= i",
        "-2 < j",
        "i < j",
        "j < #v",
        "j <= plus[i, 2]",
        "mul[2, i] < plus[#v, 5]",
        "minus[3, i] <= 5",
        "mul[j, j] <= 9",
        "i = j",
        "j = plus[#v, 3]",
        "i in v.elems",
        "some v[j]",
        "v[i] = j",
        "no v[minus[i, 1]]",
        "i -> j in v",
        "#v.i = #v.j",
        "#(i & v.inds) < 1",
        "rem[i, 2] = 0",
        "j in seq/Int",
        "(some k: v.elems | i < k)",
    ];
    let mut seed = 1u64;
    let mut pick = |count: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % count
    };
    let wide = Vec::from_iter((-14..=14).map(|int| format!("({int})"))).join(" + ");
    let mut exact = 0;
    for _ in 0..100 {
        let mut body = ATOMS[pick(ATOMS.len())].to_owned();
        for _ in 0..5 {
            let connective = ["and", "and", "and", "and", "and not", "or", "<=>"][pick(7)];
            body = format!("({body}) {connective} {}", ATOMS[pick(ATOMS.len())]);
        }
        let form = [
            "{ i, j: SET | BODY } = { i, j: WIDE | BODY }",
            "{ i: SET | some j: SET | BODY } = { i: WIDE | some j: WIDE | BODY }",
            "(all j, i: SET | not (BODY)) <=> all j, i: WIDE | not (BODY)",
        ][pick(3)];
        let claim = form
            .replace("BODY", &body)
            .replace("SET", "Int")
            .replace("WIDE", "wide");
        let spec = format!("fun wide: set Int {{ {wide} }} pred pre[v: seq Int] {{ {claim} }}");
        let contract = contract(&["v"], &spec).pre("pre");
        for v in [vec![], vec![4, -3, 4], vec![1, 0, 6, 2]] {
            let Ok(outcome) = contract.try_assert(&v) else {
                break;
            };
            assert!(outcome.is_ok(), "{claim} of {v:?}");
            exact += 1;
        }
    }
    assert!(exact > 20, "{exact}");
}

#[test]
fn a_variable_over_int_takes_the_counts_that_it_is_compared_with() {
    let pushing = |limit: usize, claim: &str| {
        let push = move |v: &mut Vec<bool>| v.extend((v.len() < limit).then_some(true));
        Check::new("push", &["v"], push).with(&format!("pred post[v: seq Bool] {{ {claim} }}"))
    };
    for claim in [
        "all n: Int | n = #v => #v' = plus[n, 1]",
        "some n: Int | n = #v and #v' = n.next",
        "all m, n: Int | m = plus[n, 1] and n = #v => #v' = m",
        "all n: Int | minus[n, 2] = #v => #v' = minus[n, 1]",
        "all n: Int | n <= #v => n < #v'",
        "some n: Int | n > #v and n <= #v'",
        "no { n: Int | n = #v } & (#v')",
        "all n: Int | (after n = #v) => n > #v",
        "all i: seq/Int | v'[i] = (i = #v => True else v[i])",
        "v' = { i: seq/Int, b: Bool | i -> b in v or i = #v and b = True }",
        "some i: Int - v.inds | some v'[i]",
    ] {
        assert_eq!(pushing(9, claim).passes(3), sequences(2, 3), "{claim}");
        let faulty = pushing(3, claim).keep_going(true).report(3);
        assert_eq!(faulty.failed(), 8, "{claim}");
    }
}
