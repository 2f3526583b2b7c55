//! A condition means what a Rust programmer takes it to mean, or is refused.

use smallscope::{Check, Contract, Relational};

use crate::support::{List, Testing, assert_says, on_list, sequences};

/// Each body is refused with its fragment, or passes if that is empty.
#[track_caller]
fn judges(check: &Check, head: &str, bodies: &[(&str, &str)]) {
    for (body, refusal) in bodies {
        let check = check.clone().with(&format!("{head} {{ {body} }}"));
        match check.scope_alone(2).run() {
            Ok(report) => assert!(report.is_pass() && refusal.is_empty(), "{body}: {report}"),
            Err(why) => assert!(
                !refusal.is_empty() && why.to_string().contains(refusal),
                "{why}"
            ),
        }
    }
}

#[test]
fn the_solver_shows_the_smallest_input_on_which_a_precondition_has_no_meaning() {
    let sorted = "pred pre[list: List] { all n: list.header.*next | n.elem <= n.next.elem }";
    on_list().with(sorted).refuses(&[
        "`n.next.elem` is compared as a number",
        "spec.als:1:51",
        "Node$0: elem = 0, next = none",
        "where n = Node$0",
        "`some n.next.elem =>`",
    ]);
    let fact = "fact { all n: Node | n.elem <= n.next.elem }";
    on_list().with(fact).refuses(&["can be empty"]);
}

#[test]
fn the_conjuncts_of_a_precondition_guard_each_other() {
    let check = Check::new("test", &["v", "i"], |_: &[u8], _: usize| {});
    judges(
        &check,
        "pred pre[v: seq Int, i: Int]",
        &[
            ("v[i] > 0", "can be empty"),
            ("v[i] > 0 and i < #v", ""),
            ("i < #v => v[i] > 0", ""),
            ("v[i] > 0 or i >= #v", "can be empty"),
            (
                "sum[v[i]] < 1 and plus[v[i], 1] > 0 and larger[v[i], 0] = 0",
                "",
            ),
            ("some v and lt[v[i], 1]", "can be empty"),
            ("some v and v.elems < 5", "can hold several"),
            ("plus[v.elems, 1] > 0", "can hold several"),
            ("sum[v.elems] < 5", ""),
            ("div[2, i] = 2", "divide by zero"),
            ("rem[2, i] = 0 and i != 0", ""),
            ("max[v.elems] > 0", "can be empty"),
        ],
    );
}

#[test]
fn a_postcondition_is_refused_where_it_reads_nothing() {
    let least = Check::new("least", &["v"], |v: &[u8]| v.iter().min().copied());
    judges(
        &least,
        "pred isItem[v: seq Int, x: Int] { x in v.elems } pred post[v: seq Int, result: lone Int]",
        &[
            ("result < 5", "v = [], result = none"),
            ("no result or result < 5", ""),
            ("all x: v.elems | result <= x", ""),
            (
                "no v or some i: v.inds | result >= v[minus[i, 1]] or i = 0 and lone v",
                "can be empty",
            ),
            ("#v < 2 or some i: v.inds | result <= v[minus[i, 1]]", ""),
            ("isItem[v, result]", "declare `x: lone Int`"),
            ("some v => isItem[v, result]", ""),
        ],
    );
    let push = Check::new("push", &["list"], |list: &mut List| list.push(9));
    judges(
        &push,
        "pred post[list: List]",
        &[
            ("list.header'.elem < 5", "exists only after"),
            ("Node'.elem in Node.elem", "exists only after"),
            ("all n: Node' | n in Node => n.elem < 5", ""),
            ("all n: Node', e: (n in Node => n.elem else 0) | e < 5", ""),
            ("all n: Node' | some n.elem => n.elem' = n.elem", ""),
            ("all n: Node | n.elem' = n.elem", ""),
        ],
    );
    let clear = Check::new("clear", &["list"], |list: &mut List| list.header = None);
    judges(
        &clear,
        "pred post[list: List]",
        &[
            ("all n: Node | after n.elem < 5", "exists only before"),
            ("all n: Node & Node' | n.elem' = n.elem", ""),
        ],
    );
}

#[test]
fn a_conjunct_that_is_plainly_false_makes_a_counterexample() {
    let nothing = Check::new("least", &["v"], |_: &[u8]| None::<u8>);
    let spec = "pred post[result: lone Int] { result < 5 and some result }";
    assert_eq!(nothing.with(spec).fails(2), ["some result"]);
}

#[test]
fn the_indices_of_new_objects_are_found() {
    let fill = Check::new("fill", &["v"], |v: &mut Vec<(bool, bool)>| {
        v.push((true, false))
    });
    let spec = "pred post[v: seq Tuple_bool_bool] { all i: v'.inds | after v[i].f0 = False }";
    assert_eq!(fill.with(spec).fails(1), ["post"]);
}

#[test]
fn operators_on_sets_are_not_taken_for_arithmetic() {
    let push = Check::new(
        "push",
        &["v", "x", "s"],
        |v: &mut Vec<u8>, x: u8, _: &str| v.push(x),
    );
    judges(
        &push,
        "pred post[v: seq Int, x: Int, s: String]",
        &[
            ("#v' = #v + 1", "write `plus[#v, 1]`"),
            ("#v <= #v' - 1", "write `minus[#v', 1]`"),
            ("v'.last = v'[0] + x", "write `plus["),
            ("all i: v.inds | some v'[i + 1]", "write `plus[i, 1]`"),
            ("all i: v'.inds - (#v' - 1) | some v[i]", "write `minus["),
            ("x + 1 in v'.elems", "write `plus[x, 1]`"),
            ("all i: v.inds | i + #v in v'.inds", ""),
            ("all i: v.inds | x - i in v'.inds", "write `minus[x, i]`"),
            ("all i: v.inds | x + i = #v + #v'", "write `plus[x, i]`"),
            ("x + #v' in #v' + x", ""),
            (
                "v'.elems = v.elems + x and v'.last in x + 1 and #v' >= max[#v + 1]",
                "",
            ),
            ("all i: v'.inds - 0 | i > 0", ""),
            ("#v' > #s", "a string is one atom"),
            ("no s or some v'", "a string is one atom"),
            ("s = \"\" or some v'", ""),
        ],
    );
    let rows = Check::new("test", &["rows"], |_: &[Vec<bool>]| {});
    judges(
        &rows,
        "pred pre[rows: seq Vec_bool]",
        &[
            (
                "all row: rows.elems | #row = 1",
                "its items are `row.value`",
            ),
            ("all row: rows.elems | #row.value = 1", ""),
        ],
    );
}

#[test]
fn a_new_object_is_not_looked_up_in_an_earlier_field() {
    #[derive(Relational)]
    struct Cell {
        elem: u8,
    }
    #[derive(Relational)]
    struct Holder {
        cell: Option<Box<Cell>>,
    }
    let fill = Check::new("fill", &["h"], |h: &mut Holder| {
        h.cell.get_or_insert(Box::new(Cell { elem: 0 }));
    });
    let refusal = "an object that exists only after it";
    judges(
        &fill,
        "pred post[h: Holder]",
        &[
            ("no h.cell => no h.cell' & elem.0", refusal),
            ("no h.cell => no elem.0 & h.cell'", refusal),
            ("no h.cell => some h.cell' - elem.0", refusal),
            ("no h.cell => h.cell' -> 0 not in elem", refusal),
            ("no h.cell => h.cell' in elem'.0", ""),
            ("some h.cell => h.cell' in elem.(h.cell.elem)", ""),
            ("Cell & elem'.0 in elem.0", ""),
        ],
    );
}

#[test]
fn the_brackets_that_are_offered_hold_the_else_too() {
    let push = Check::new("push", &["v"], |v: &mut Vec<u8>| v.push(0));
    judges(
        &push,
        "pred post[v: seq Int]",
        &[
            (
                "after some v => #v > 0 else no v",
                "`after (some v => #v > 0 else no v)`",
            ),
            ("after (some v => #v > 0 else no v)", ""),
        ],
    );
}

#[test]
fn what_seems_to_be_read_in_the_other_state_is_refused() {
    let push = Check::new("push", &["v", "x"], |v: &mut Vec<u8>, x: u8| v.push(x));
    let head =
        "pred longer[v: seq Int, n: Int] { after #v > n } pred filled[v: seq Int] { after some v }
        pred differ[v, old: seq Int] { after v != old } pred post[v: seq Int, x: Int]";
    judges(
        &push,
        head,
        &[
            ("after #v > 1 => some v", "write `after (#v > 1 => some v)`"),
            ("after no v or some v", "`after` ends before this `or`"),
            ("after (#v > 1 => some v)", ""),
            ("(after #v > 1) => some v", ""),
            ("after #v > 1 => x >= 0", ""),
            (
                "longer[v, #v]",
                "`#v` looks like a value from before the call",
            ),
            ("differ[v, v]", "looks like a value from before the call"),
            ("longer[v, 0] and filled[v]", ""),
        ],
    );
}

#[test]
fn a_declaration_does_not_rule_out_none_by_default() {
    let declared = |header| on_list().with(&format!("sig List {{ header: {header} }}"));
    declared("Node").refuses(&["write `header: lone Node`"]);
    assert_eq!(declared("one Node").passes(2), 6);
    declared("lone Node").refuses(&["nothing in spec.als is checked"]);
    let unnamed = on_list().spec_text("spec.als", "pred empty[list: List] { no list.header }");
    unnamed.refuses(&["nothing in spec.als is checked", "`post = \"empty\"`"]);
}

#[derive(Relational)]
struct Bag {
    items: Vec<bool>,
    len: usize,
}

const COUNTED: &str = "pred inv[bag: Bag] { bag.len = #bag.items }";

#[test]
fn an_invariant_holds_of_each_value_that_the_result_owns() {
    fn copy(bag: &Bag, error: usize) -> Bag {
        Bag {
            items: bag.items.clone(),
            len: bag.len + error,
        }
    }
    let checks = |error: usize| {
        [
            Check::new("test", &["bag"], move |bag: &Bag| copy(bag, error)),
            Check::new("test", &["bag"], move |bag: Bag| {
                Some(Box::new(copy(&bag, error)))
            }),
            Check::new("test", &["bag"], move |bag: &Bag| {
                Ok::<_, bool>(vec![(0u8, copy(bag, 0)), (1, copy(bag, error))])
            }),
            Check::new("test", &["items"], move |items: Vec<bool>| Bag {
                len: items.len() + error,
                items,
            }),
        ]
    };
    for (sound, faulty) in checks(0).into_iter().zip(checks(1)) {
        assert_eq!(sound.with(COUNTED).passes(2), sequences(2, 2));
        assert_eq!(faulty.with(COUNTED).fails(2), ["inv of the result"]);
    }
    let contract = Contract::new("copy", &["bag"])
        .spec_text("spec.als", COUNTED)
        .invariant("inv");
    let empty = Bag {
        items: Vec::new(),
        len: 0,
    };
    assert!(
        contract
            .try_call(&empty, |bag: &Bag| copy(bag, 1))
            .unwrap()
            .is_err()
    );
}

#[test]
fn a_failure_points_out_an_argument_that_the_invariant_skips() {
    let merge = |bag: &mut Bag, other: &Bag| {
        bag.items.extend(&other.items);
        bag.len += other.len;
    };
    let report = Check::new("merge", &["bag", "other"], merge)
        .with(COUNTED)
        .report(2);
    assert_says(report, &["FAILED", "assumed of `bag` and not of `other`"]);
}

#[smallscope::test(scope = 2)]
#[should_panic(expected = "returns Ok")]
fn a_test_that_returns_err_fails(x: u8) -> Result<(), u8> {
    if x == 0 { Ok(()) } else { Err(x) }
}

#[smallscope::test(scope = 2)]
#[should_panic(expected = "returns true")]
fn a_test_that_returns_false_fails(x: u8) -> bool {
    x == 0
}

#[smallscope::test(
    spec_text("spec.als", "pred post[result: Result] { result in Err' }"),
    post = "post",
    scope = 2
)]
fn an_err_that_a_condition_reads_is_a_result(x: u8) -> Result<(), u8> {
    Err(x)
}

#[derive(Relational)]
enum Call {
    Push,
}

#[smallscope::test(start = || 0, depth = 3)]
#[should_panic(expected = "returns Ok")]
fn a_sequence_that_returns_err_fails(len: &mut u8, _call: Call) -> Result<u8, bool> {
    *len += 1;
    if *len < 3 { Ok(*len) } else { Err(true) }
}

#[smallscope::test(start = || (), spec_text("spec.als", "pred init {} pred push {}"), depth = 1)]
#[should_panic(expected = "returns Ok")]
fn an_operation_that_does_not_read_its_err_fails(_unit: &mut (), _call: Call) -> Result<u8, bool> {
    Err(true)
}
