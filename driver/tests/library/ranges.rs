//! Scopes and the values of fields.

use std::collections::BTreeMap;

use smallscope::{Check, Relational};

use crate::support::{Node, Testing, assert_says, on_list, sequences};

#[derive(Relational)]
struct Counted {
    header: Option<Box<Node>>,
    len: i32,
}

#[derive(Relational)]
struct Tree {
    left: Option<Box<Tree>>,
    right: Option<Box<Tree>>,
    tag: i32,
}

/// The binary trees of 1 to 4 nodes.
const TREES: u64 = 1 + 2 + 5 + 14;

fn counted(condition: &str) -> Check {
    Check::new("test", &["c"], |_: &Counted| {})
        .with(&format!("pred pre[c: Counted] {{ {condition} }}"))
}

fn tagged(definition: &str) -> Check {
    Check::new("test", &["t"], |_: &Tree| {}).with(&format!(
        "pred pre[t: Tree] {{ all n: Tree | {definition} }}"
    ))
}

#[test]
fn a_length_field_does_not_rule_out_the_longest_lists() {
    for tie in [
        "c.len = #Node",
        "#c.header.*next = c.len",
        "plus[c.len, 1] = #Node",
        "c.len = mul[#Node, 2]",
        "let n = #Node | not c.len != n",
    ] {
        assert_eq!(counted(tie).passes(3), sequences(3, 3), "{tie}");
    }
}

#[test]
fn a_capacity_reaches_past_the_count() {
    let report = counted("c.len > #Node").report(2);
    // Each list of n nodes has the capacities n + 1 to 3.
    assert_eq!(
        report.inputs_by_size().collect::<Vec<_>>(),
        [(0, 3), (1, 2 * 2), (2, 4)]
    );
}

#[test]
fn heights_sizes_and_balances_take_the_ranges_that_they_need() {
    for definition in [
        "n.tag = plus[1, max[0 + n.(left + right).tag]]",
        "n.tag = plus[1, plus[n.left.tag, n.right.tag]]",
        "n.tag = minus[#n.left.*(left + right), #n.right.*(left + right)]",
        "n.tag = #n.*~(left + right)",
    ] {
        assert_eq!(tagged(definition).passes(4), TREES, "{definition}");
    }
}

#[test]
fn an_index_may_be_one_past_the_end() {
    let insert = Check::new("insert", &["v", "i"], |v: &mut Vec<bool>, i: usize| {
        v.insert(i, true)
    });
    assert_eq!(
        insert
            .with("pred pre[v: seq Bool, i: Int] { i <= #v }")
            .passes(2),
        1 + 2 * 2 + 4 * 3
    );
}

#[test]
fn a_quantified_integer_may_be_a_count() {
    assert_eq!(
        on_list()
            .with("pred pre[list: List] { some n: Int | n = #Node }")
            .passes(3),
        sequences(3, 3)
    );
}

#[test]
fn values_that_are_only_compared_keep_their_range() {
    let report =
        counted("c.len = #Node and all n: Node | n.elem != #Node and n.elem < 3").report(3);
    assert_says(&report, &["Node.elem in 0..=2", "Counted.len in 0..=3"]);
    assert_eq!(report.notes().count(), 0);
}

#[test]
fn a_size_with_no_input_is_flagged() {
    let report = on_list()
        .with("pred pre[list: List] { #Node != 1 }")
        .report(2);
    assert_says(report, &["1       0       0  <- no input has this size"]);
}

#[test]
fn values_are_set_by_field_or_by_type() {
    let check = || {
        Check::new("test", &["c"], |c: &Counted| {
            assert!(c.len.checked_abs().is_some())
        })
    };
    assert_eq!(
        check()
            .values("i32", [-1, 7, i32::MAX])
            .values("Counted.len", [-5])
            .passes(2),
        sequences(3, 2)
    );
    assert_says(
        check().values("Counted.len", [0, i32::MIN]).report(1),
        &["len: -2147483648"],
    );
}

#[test]
fn the_values_of_enums_chars_and_strings_can_be_set() {
    #[derive(Relational)]
    enum Suit {
        Clubs,
        Hearts,
        Spades,
    }
    let check = || {
        Check::new(
            "test",
            &["suit", "flag", "letter", "word"],
            |_: Suit, _: bool, _: char, _: &str| {},
        )
    };
    assert_eq!(check().passes(2), 3 * 2 * 2 * 2);
    let check = check()
        .values("suit", ["Clubs", "Spades"])
        .values("bool", [true])
        .values("letter", ['é', 'x', '\0'])
        .values("word", ["only"]);
    assert_eq!(check.passes(2), 2 * 3);
}

#[test]
fn scopes_are_set_by_type_or_by_collection() {
    assert_eq!(on_list().scope_of("Node", 4).passes(2), sequences(2, 4));
    let pair = Check::new("test", &["a", "b"], |_: Vec<u8>, _: Vec<u8>| {});
    assert_eq!(
        pair.scope_of("a", 3).scope_of("b", 1).passes(2),
        sequences(2, 3) * sequences(2, 1)
    );
}

#[test]
fn inline_parts_never_limit_their_holders() {
    #[derive(Relational)]
    struct Point(bool);
    #[derive(Relational)]
    struct Segment(Point, Point);
    assert_eq!(
        Check::new("test", &["path"], |_: Vec<Segment>| {}).passes(2),
        sequences(4, 2)
    );
    assert_eq!(
        Check::new("test", &["a", "b"], |_: &Point, _: &Point| {}).passes(1),
        4
    );
    assert_eq!(
        Check::new("test", &["row"], |_: [Point; 3]| {}).passes(1),
        8
    );
}

#[test]
fn a_rust_precondition_that_rules_out_the_largest_size_is_reported() {
    let is_counted = |c: &Counted| {
        c.len as usize
            == std::iter::successors(c.header.as_deref(), |node| node.next.as_deref()).count()
    };
    let check = || Check::new("test", &["c"], |_: &Counted| {}).pre_fn(is_counted);
    assert_says(
        check().report(2),
        &["note: no input has the largest size, 2"],
    );
    assert_eq!(
        check()
            .values("Counted.len", 0..=2)
            .report(2)
            .notes()
            .count(),
        0
    );
}

#[test]
fn an_argument_follows_the_field_that_it_must_equal() {
    let check =
        Check::new("test", &["c", "x"], |_: &Counted, _: i32| {}).values("Node.elem", [-7, 1000]);
    assert_eq!(
        check
            .with("pred pre[c: Counted, x: Int] { c.len = 0 and x in c.header.elem }")
            .passes(1),
        2
    );
}

#[test]
fn a_report_lists_characters_as_characters() {
    let check = Check::new("test", &["a", "b"], |_: char, _: char| {}).values("b", ['\n', 'x']);
    assert_says(check.report(3), &[r"a in 'a'..='c'; b in '\n', 'x'"]);
}

#[derive(Relational)]
struct Rose {
    keys: Vec<bool>,
    children: Vec<Rose>,
}

#[test]
fn sizes_after_a_gap_are_run_and_the_empty_ones_share_a_row() {
    let spec = "pred pre[r: Rose] { all n: Rose | #n.keys = 3 and False !in elems[n.keys] }";
    let report = Check::new("test", &["r"], |_: &Rose| {})
        .with(spec)
        .report(3);
    let filled = report.inputs_by_size().filter(|&(_, inputs)| inputs > 0);
    assert_eq!(filled.collect::<Vec<_>>(), [(4, 1), (8, 1), (12, 2)]);
    assert_says(
        report,
        &["9..=11       0       0  <- no input has these sizes"],
    );
}

#[test]
fn a_tied_field_takes_no_more_than_it_may_need() {
    assert_says(
        tagged("n.tag = plus[1, max[0 + n.(left + right).tag]]").report(3),
        &["Tree.tag in 0..=3"],
    );
    assert_says(
        tagged("n.tag = minus[#n.left.*left, #n.right.*right]").report(3),
        &["Tree.tag in -3..=3"],
    );
}

#[test]
fn a_bound_on_the_indices_does_not_rule_out_the_longest_sequences() {
    let check = Check::new("test", &["v", "end"], |_: &[bool], _: usize| {})
        .with("pred pre[v: seq Bool, end: Int] { all i: v.inds | i < end }");
    // A sequence of n items has the ends n to 3.
    assert_eq!(check.passes(3), 4 + 2 * 3 + 4 * 2 + 8);
}

#[test]
fn parameters_share_the_objects_of_a_type() {
    type Pair = (bool, bool);
    let push = Check::new("push", &["v", "pair"], |_: &[Pair], _: Pair| {});
    assert_eq!(push.clone().passes(3), sequences(4, 2) * 4);
    let roomy = push.scope_of("Tuple_bool_bool", 4);
    assert_eq!(roomy.passes(3), sequences(4, 3) * 4);
}

#[test]
fn a_set_or_a_map_has_a_key_for_each_item() {
    let set = Check::new("test", &["s"], |_: &std::collections::BTreeSet<u8>| {});
    assert_eq!(set.scope_of("s", 4).passes(2), 1 << 4);
    let map = Check::new("test", &["m"], |_: &BTreeMap<u8, bool>| {});
    assert_eq!(map.scope_of("m", 3).passes(2), 3 * 3 * 3);
}

fn by_size(check: Check, scope: usize) -> Vec<(usize, u64)> {
    Vec::from_iter(check.report(scope).inputs_by_size())
}

#[test]
fn variants_without_data_are_free() {
    #[derive(Relational)]
    enum Binary {
        Leaf,
        Fork(Box<Binary>, Box<Binary>),
    }
    let binary = Check::new("test", &["t"], |_: &Binary| {});
    let catalan = [(0, 1), (1, 1), (2, 2), (3, 5), (4, 14), (5, 42)];
    assert_eq!(by_size(binary.clone(), 5), catalan);
    assert_eq!(
        by_size(binary.clone().scope_of("Binary", 2), 5),
        catalan[..3]
    );
    let spec = "pred pre[t: Binary] { #Leaf = 4 }";
    assert_eq!(binary.with(spec).passes(4), 5);

    #[derive(Relational)]
    enum Formula {
        Yes,
        No,
        Not(Box<Formula>),
        And(Box<Formula>, Box<Formula>),
    }
    let mut formulas = vec![2];
    for size in 0..3 {
        let conjunctions: u64 = (0..=size).map(|n| formulas[n] * formulas[size - n]).sum();
        formulas.push(formulas[size] + conjunctions);
    }
    let check = Check::new("test", &["f"], |_: &Formula| {});
    assert_eq!(by_size(check, 3), Vec::from_iter((0..).zip(formulas)));

    #[derive(Relational)]
    enum Link {
        Empty,
        More(Box<Pair>),
    }
    #[derive(Relational)]
    struct Pair(Link, Link);
    let check = Check::new("test", &["link"], |_: &Link| {});
    assert_eq!(check.passes(4), 1 + TREES);
}

#[test]
fn a_variant_without_data_is_still_an_item_of_its_collection() {
    #[derive(Relational)]
    enum Op {
        Pop,
        Push(bool),
    }
    let one = Check::new("test", &["ops"], |_: &[Op]| {});
    assert_eq!(by_size(one, 2), [(0, 1), (1, 3), (2, 9)]);
    // Two lists of up to two items, with at most two pushes between them.
    let two = Check::new("test", &["a", "b"], |_: &[Op], _: &[Op]| {});
    let with_pushes = [3, 2 + 4, 4];
    let pairs = (0..3).flat_map(|a| (0..3 - a).map(move |b| with_pushes[a] * with_pushes[b]));
    assert_eq!(two.passes(2), pairs.sum::<u64>());
}

#[derive(Relational)]
enum Choice {
    Leaf(bool),
    Not(Box<Choice>),
    If(Box<Choice>, Box<Choice>, Box<Choice>),
}

#[test]
fn a_variant_that_cannot_fit_the_scope_is_noted() {
    let check = Check::new("test", &["choice"], |_: &Choice| {});
    let crowded = check.clone().report(3);
    assert_eq!((crowded.inputs(), crowded.notes().count()), (3 * 2, 1));
    assert_says(crowded, &["the variant `If`, which takes 4 of `Choice`"]);
    let roomy = check.report(4);
    assert_eq!((roomy.inputs(), roomy.notes().count()), (4 * 2 + 8, 0));
}

#[derive(Relational, PartialEq, Eq, PartialOrd, Ord)]
struct Id(u8);

#[test]
fn a_size_that_the_types_rule_out_is_not_listed() {
    let sizes = |check: Check| Vec::from_iter(check.report(2).inputs_by_size());
    let push = Check::new("test", &["v", "id"], |_: &[Id], _: Id| {});
    assert_eq!(sizes(push), [(1, 2), (2, 2 * 2)]);
    let tree = Check::new("test", &["t"], |_: &Tree| {});
    assert_eq!(sizes(tree), [(1, 2), (2, 2 * 4)]);
    let shared = Check::new("test", &["id"], |_: std::rc::Rc<Id>| {});
    assert_eq!(sizes(shared), [(1, 2)]);
}
