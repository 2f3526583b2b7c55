//! What the declarations of parameters, fields and signatures add to a check.

use std::collections::BTreeMap;

use smallscope::{Check, Relational};

use crate::support::{List, Testing, on_list, sequences};

#[test]
fn the_arrow_multiplicities_of_a_result_are_checked() {
    let shifted = |step: u8| {
        let make = move |n: u8| BTreeMap::from_iter((0..n).map(|key| (key, key * step)));
        Check::new("map", &["n"], make)
            .with("pred post[n: Int, result: Int lone -> lone Int] { #result = n }")
    };
    assert_eq!(shifted(7).passes(3), 3);
    assert_eq!(shifted(0).fails(3), ["result: Int lone -> lone Int"]);
}

#[test]
fn a_result_is_declared_over_the_objects_after_the_call() {
    use std::rc::Rc;
    #[derive(Relational)]
    struct Tag {}
    let tags = |shares: bool| {
        let make = move |n: u8| {
            let first = Rc::new(Tag {});
            let tag = || {
                if shares {
                    Rc::clone(&first)
                } else {
                    Rc::new(Tag {})
                }
            };
            BTreeMap::from_iter((0..n).map(|key| (key, tag())))
        };
        Check::new("tags", &["n"], make)
            .with("pred post[n: Int, result: Int lone -> lone Tag] { #result = n }")
    };
    assert_eq!(tags(false).passes(3), 3);
    assert_eq!(tags(true).fails(3), ["result: Int lone -> lone Tag"]);
}

#[test]
fn the_declarations_of_arguments_narrow_the_inputs() {
    let maps = |bound: &str| {
        let check = Check::new("map", &["m"], |_: &BTreeMap<bool, u8>| {});
        check.with(&format!("pred pre[m: {bound}] {{}}")).passes(3)
    };
    assert_eq!(maps("Bool -> lone Int"), 4 * 4);
    assert_eq!(maps("Bool -> one Int"), 3 * 3);
    assert_eq!(maps("Bool lone -> one Int"), 3 * 2);
    let pair = Check::new("pair", &["a", "b"], |_: u8, _: u8| {});
    assert_eq!(pair.with("pred pre[disj a, b: Int] {}").passes(3), 3 * 2);
    let dense = Check::new("map", &["m"], |_: &BTreeMap<u8, u8>| {});
    assert_eq!(
        dense.with("pred pre[m: seq Int] {}").passes(2),
        sequences(2, 2)
    );
}

#[test]
fn an_invariant_keeps_its_declarations_and_a_result_its_disj() {
    let clear = Check::new("clear", &["m"], |m: &mut BTreeMap<bool, u8>| m.clear());
    let total = "pred inv[m: Bool -> one Int] {}";
    assert_eq!(clear.with(total).fails(2), ["m: Bool -> one Int"]);
    let double = Check::new("double", &["a"], |a: u8| 2 * a);
    let other = "pred post[disj a, result: Int] { result >= a }";
    assert_eq!(double.with(other).fails(2), ["a, result: Int"]);
}

#[test]
fn what_the_rust_types_imply_is_no_condition() {
    let copy = Check::new("copy", &["m", "v"], |m: &BTreeMap<u8, u8>, _: &[u8]| {
        m.clone()
    });
    let spec = "pred post[m, result: Int -> lone Int, v: seq Int] { result = m }";
    let report = copy.with(spec).report(2);
    assert!(
        report.is_pass() && !report.to_string().contains("note"),
        "{report}"
    );
    assert_eq!(report.warnings().count(), 0);
}

#[test]
fn a_sequences_declaration_is_compared() {
    #[derive(Relational)]
    struct Stack {
        items: Vec<u8>,
        flags: Vec<bool>,
    }
    let spec = "sig Stack { items: seq (Int - 0), flags: seq True } fact { one Stack }";
    let compare = |is_valid: fn(&Stack) -> bool| {
        let check = Check::compare("valid", &["stack"], is_valid);
        check.with(spec).values("u8", [0, 1])
    };
    let exact = compare(|stack| !stack.items.contains(&0) && !stack.flags.contains(&false));
    assert_eq!(exact.passes(3), sequences(2, 3).pow(2));
    assert_eq!(
        compare(|stack| !stack.items.contains(&0)).fails(3),
        ["Rust accepts what `the declaration of Stack.flags` rejects"]
    );
}

#[test]
fn a_signatures_multiplicity_is_compared() {
    let lengths = [("one", 1..=1), ("lone", 0..=1), ("some", 1..=3)];
    for (multiplicity, lengths) in lengths {
        let spec = format!(
            "one sig List {{ header: lone Node }}
             {multiplicity} sig Node {{ elem: Int, next: lone Node }}
             pred pre[list: List] {{ no n: Node | n in n.^next }}"
        );
        let is_valid = move |list: &List| lengths.contains(&list.elems().len());
        let exact = Check::compare("valid", &["list"], is_valid).with(&spec);
        assert_eq!(exact.passes(3), sequences(3, 3), "{multiplicity}");
        let lax = Check::compare("valid", &["list"], |_: &List| true).with(&spec);
        assert_eq!(
            lax.fails(3),
            ["Rust accepts what `the declaration of Node` rejects"]
        );
    }
}

#[test]
fn a_fact_can_lengthen_a_sequence() {
    #[derive(Relational)]
    struct Stack {
        items: Vec<u8>,
    }
    let spec = "fact { all s: Stack | not s.items.add[0].hasDups }";
    let check = Check::new("test", &["stack"], |_: &Stack| {}).with(spec);
    assert_eq!(check.passes(3), 1 + 2 + 2);
}

#[test]
fn a_macro_or_function_named_as_a_field_changes_no_input() {
    for rival in [
        "let next = none -> none",
        "let header[list] = none",
        "let Node = none",
        "fun next: Node -> Node { iden }",
    ] {
        let check = on_list().with(&format!("{rival} pred pre[] {{}}"));
        assert_eq!(check.passes(3), sequences(3, 3), "{rival}");
    }
}

#[test]
fn a_fact_on_a_misnamed_signature_is_refused() {
    let with = |sig: &str| on_list().with(&format!("{sig} {{ elem < 2 }} pred pre[] {{}}"));
    with("sig Nod { elem: Int }").refuses(&["did you mean `Node`?"]);
    with("sig Entry { elem: Int, link: lone Entry }").refuses(&["did you mean `Node`?"]);
    assert_eq!(with("sig Cursor { at, end, elem: Int }").passes(2), 7);
}

#[test]
fn a_result_may_be_declared_by_its_variants() {
    let check = Check::new("test", &["x"], |x: u8| Ok::<u8, u8>(x));
    let declared = |bound| {
        let spec = format!("pred post[result: {bound}] {{ some result }}");
        check.clone().with(&spec)
    };
    assert_eq!(declared("Ok + Err").passes(2), 2);
    assert_eq!(declared("Result - Err").passes(2), 2);
    assert_eq!(declared("Result - Ok").fails(2).len(), 1);
}
