//! What preconditions, postconditions, invariants and facts mean.

use std::collections::{BTreeMap, BTreeSet};

use smallscope::{Check, Relational};

use crate::support::{List, Node, Testing, assert_says, on_list, sequences};

const SORTED: &str =
    "pred inv[list: List] { all n: list.header.*next | some n.next => n.elem <= n.next.elem }";

fn reverse() -> Check {
    Check::new("reverse", &["list"], List::reverse)
}

fn push() -> Check {
    Check::new("push", &["list", "x"], List::push)
}

#[test]
fn with_no_spec_the_types_give_the_inputs() {
    assert_eq!(on_list().passes(3), sequences(3, 3));
    assert_eq!(on_list().passes(0), 1);
}

#[test]
fn an_invariant_is_assumed_and_then_checked() {
    // The multisets of up to 3 of 3 values.
    assert_eq!(on_list().with(SORTED).passes(3), 20);
    assert_eq!(reverse().with(SORTED).fails(3), ["inv"]);
}

#[test]
fn objects_keep_their_identity_across_the_call() {
    let spec = "pred post[list: List] { next' = ~next and elem' = elem and Node' = Node }";
    assert_eq!(reverse().with(spec).passes(3), 40);
    assert_eq!(on_list().with(spec).fails(3), ["next' = ~next"]);
}

#[test]
fn the_state_after_may_exceed_the_scope() {
    let spec = "pred post[list: List, x: Int] {
        list.header' !in Node
        #Node' = plus[#Node, 1]
        some i: Int | i = (list.header.elem)' and i = plus[x, 100]
    }";
    let check = Check::new("push", &["list", "x"], |list: &mut List, x: i32| {
        list.push(x + 100)
    });
    assert_eq!(check.with(spec).passes(2), 7 * 2);
}

#[test]
fn a_node_at_a_freed_address_is_a_new_one() {
    let renew = |list: &mut List| {
        let Node { elem, next } = *list.header.take().unwrap();
        list.header = Some(Box::new(Node { elem, next }));
    };
    let spec = "pred pre[list: List] { some list.header } pred post[list: List] { list.header' != list.header }";
    assert_eq!(
        Check::new("renew", &["list"], renew).with(spec).passes(2),
        6
    );
}

#[test]
fn arithmetic_never_wraps() {
    let add = || {
        Check::new("add", &["a", "b"], i64::wrapping_add)
            .with("pred post[a, b, result: Int] { result = plus[a, b] }")
    };
    assert_eq!(add().values("i64", [-1, 0, i64::MAX / 2]).passes(1), 9);
    assert_eq!(add().values("i64", [1, i64::MAX]).fails(1), ["post"]);
}

#[test]
fn conjuncts_are_named_by_predicate_comment_or_text() {
    let spec = "
        pred sameHead[list: List] { list.header' = list.header }
        pred post[list: List] {
            sameHead[list]
            -- no node is added
            Node' = Node
            elem' = elem
            after some Node
        }";
    let report = push().with(spec).report(1);
    assert_says(
        report,
        &["failed 3 of 4 postconditions: sameHead, no node is added, elem' = elem"],
    );
}

#[test]
fn facts_and_declarations_hold_afterwards_too() {
    assert_eq!(
        push().with("fact Short { #Node < 2 }").fails(3),
        ["fact Short"]
    );
    let declared = "sig List { header: one Node } sig Node { elem: Int, next: lone Node }";
    assert_eq!(on_list().with(declared).passes(2), 6);
    let clear = Check::new("clear", &["list"], |list: &mut List| list.header = None);
    assert_says(clear.with(declared).report(2), &["broke", "List.header"]);
}

#[test]
fn a_mutable_parameter_takes_a_prime() {
    let push = Check::new("push", &["v", "x"], |v: &mut Vec<u8>, x: u8| v.push(x));
    let spec = "pred post[v: seq Int, x: Int] { v' = v.add[x] or #v = 3 \n (v')[#v] = x \n after v in seq/Int -> Int }";
    assert_eq!(push.with(spec).passes(3), sequences(3, 3) * 3);
}

#[test]
fn sets_maps_and_strings_reach_the_spec() {
    let insert = Check::new("insert", &["s", "x"], |s: &mut BTreeSet<u8>, x: u8| {
        s.insert(x)
    });
    let spec = "open util/boolean pred post[s: set Int, x: Int, result: Bool] { s' = s + x and (isTrue[result] <=> x !in s) }";
    assert_eq!(insert.with(spec).passes(3), 8 * 3);

    let put = Check::new(
        "put",
        &["m", "k", "v"],
        |m: &mut BTreeMap<String, bool>, k: String, v: bool| m.insert(k, v),
    );
    let spec = "pred post[m: String -> Bool, k: String, v: Bool, result: lone Bool] { m' = m ++ k -> v and result = m[k] }";
    assert_eq!(put.with(spec).passes(2), 9 * 2 * 2);
}

#[test]
fn a_spec_may_declare_an_enum_to_order_it() {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Relational)]
    enum Level {
        Low,
        Mid,
        High,
    }
    let spec =
        "enum Level { Low, Mid, High } pred post[a, b, result: Level] { result = larger[a, b] }";
    assert_eq!(
        Check::new("max", &["a", "b"], Level::max)
            .with(spec)
            .passes(1),
        9
    );
    assert_eq!(
        Check::new("min", &["a", "b"], Level::min)
            .with(spec)
            .fails(1),
        ["post"]
    );
}

#[test]
fn a_receiver_binds_to_this_or_the_first_parameter() {
    let check = || {
        Check::new("reverse", &["self"], List::reverse).spec_text(
            "spec.als",
            "pred List.a { some this.header } pred b[l: List] { no l.header }",
        )
    };
    assert_eq!(check().pre("a").passes(2), 6);
    assert_eq!(check().pre("b").passes(2), 1);
}

#[test]
fn the_bound_of_a_parameter_is_honoured() {
    assert_eq!(
        push()
            .with("pred pre[list: List, x: list.header.elem] {}")
            .passes(2),
        6
    );
    let head = |offset| {
        Check::new("head", &["list"], move |list: &List| {
            list.header.as_ref().map(|node| node.elem + offset)
        })
    };
    let spec = "pred post[list: List, result: lone list.header.elem] { lone result }";
    assert_eq!(head(0).with(spec).passes(2), 7);
    assert_eq!(
        head(1).with(spec).fails(2),
        ["result: lone list.header.elem"]
    );
}

#[test]
fn in_the_papers_dialect_a_prime_marks_the_state_before() {
    let spec = "
        sig List { header: option Node }
        sig Node { elem: Int, next: option Node }
        fun List::Pushed() { header.next = header' }
        pred viaAlloy6[list: List] { list.Pushed }";
    assert_eq!(
        push().spec_text("spec.als", spec).post("Pushed").passes(2),
        14
    );
    assert_eq!(
        push()
            .spec_text("spec.als", spec)
            .post("viaAlloy6")
            .passes(2),
        14
    );
    assert_eq!(
        on_list()
            .spec_text("spec.als", spec)
            .post("Pushed")
            .fails(2),
        ["Pushed"]
    );
}

#[test]
fn a_state_too_large_for_bit_sets_is_judged_all_the_same() {
    let grow = |extra| {
        Check::new("grow", &["list"], move |list: &mut List| {
            (0..extra).for_each(|elem| list.push(elem))
        })
    };
    let spec = "pred post[list: List] { #(list.header.*next)' = plus[#Node, 100] }";
    assert_eq!(grow(100).with(spec).passes(1), 2);
    assert_eq!(grow(101).with(spec).fails(1), ["post"]);
}

#[test]
fn a_precondition_may_be_a_rust_function() {
    assert_eq!(
        on_list()
            .pre_fn(|list: &List| list.elems().is_sorted())
            .passes(3),
        20
    );
    on_list()
        .pre_fn(|_: &List| false)
        .refuses(&["rejects them all"]);
}

#[test]
fn a_validity_function_is_compared_with_the_spec() {
    let compare = |in_order: fn(&i32, &i32) -> bool| {
        Check::compare("valid", &["list"], move |list: &List| {
            list.elems().is_sorted_by(in_order)
        })
        .with(SORTED)
    };
    assert_eq!(compare(i32::le).passes(3), sequences(3, 3));
    assert_says(
        compare(i32::lt).report(3),
        &["Rust rejects what the spec accepts", "[0, 0]"],
    );
    assert_says(
        compare(|_, _| true).report(3),
        &["Rust accepts what `inv` rejects", "[1, 0]"],
    );
}

#[test]
fn a_narrower_declaration_is_compared_too() {
    let declared = format!("sig List {{ header: one Node }} {SORTED}");
    let compare = |may_be_empty: bool| {
        let is_valid =
            move |list: &List| list.elems().is_sorted() && (may_be_empty || list.header.is_some());
        Check::compare("valid", &["list"], is_valid).with(&declared)
    };
    assert_eq!(compare(false).passes(3), sequences(3, 3));
    assert_eq!(
        compare(true).fails(3),
        ["Rust accepts what `the declaration of List.header` rejects"]
    );

    #[derive(Relational)]
    struct Pool {
        free: BTreeSet<u8>,
        next: u8,
        names: BTreeMap<bool, bool>,
    }
    let is_valid = |pool: &Pool| pool.free.len() <= 1 && pool.next > 0 && pool.names.len() == 2;
    let spec =
        "sig Pool { free: lone Int, next: Int - 0, names: Bool -> one Bool } fact { one Pool }";
    let pools = Check::compare("valid", &["pool"], is_valid).with(spec);
    assert_eq!(pools.passes(2), 4 * 2 * 9);
}

#[test]
fn a_condition_can_lengthen_the_longest_sequence() {
    type Join = fn(&[u8], &[u8]) -> Vec<u8>;
    let forms: [(&str, Join); 4] = [
        ("a.add[1]", |a, _| [a, &[1]].concat()),
        ("a.insert[0, 1]", |a, _| [&[1], a].concat()),
        ("a.append[b]", |a, b| [a, b].concat()),
        ("a.append[b].append[a]", |a, b| [a, b, a].concat()),
    ];
    for (form, join) in forms {
        let cut_to = |length: usize| {
            let cut = move |a: &[u8], b: &[u8]| Vec::from_iter(join(a, b).into_iter().take(length));
            let spec = format!("pred post[a, b, result: seq Int] {{ result = {form} }}");
            Check::new("join", &["a", "b"], cut).with(&spec)
        };
        let longest = join(&[0; 2], &[0; 2]).len();
        assert_eq!(cut_to(longest).passes(2), 7 * 7, "{form}");
        assert_eq!(cut_to(longest - 1).fails(2), ["post"], "{form}");
    }

    let slide = Check::new("slide", &["v", "x"], |v: &mut Vec<u8>, x: u8| {
        v.push(x);
        v.remove(0);
    });
    let slid = "pred post[v: seq Int, x: Int] { v' = v.add[x].rest }";
    assert_eq!(slide.clone().with(slid).passes(3), sequences(3, 3) * 3);
    // Only the sequences of up to 2 of the other two values.
    let fresh = "pred pre[v: seq Int, x: Int] { not v.add[x].hasDups }";
    assert_eq!(slide.with(fresh).passes(3), (1 + 2 + 2) * 3);
}

#[smallscope::test(scope = 3, threads = 1)]
fn the_attribute_runs_a_check(list: &mut List) {
    let mut expected = list.elems();
    expected.reverse();
    list.reverse();
    assert_eq!(list.elems(), expected);
}
