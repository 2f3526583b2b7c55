//! Conditions that compare structs as if by value.

use std::collections::BTreeMap;

use smallscope::{Check, Relational};

use crate::support::{Testing, sequences};

#[derive(Relational, PartialEq, Eq, PartialOrd, Ord)]
struct Id(u8);

#[derive(Relational)]
struct User {
    id: Id,
}

#[test]
fn values_with_two_owners_are_not_compared() {
    let check = Check::new(
        "test",
        &["m", "v", "k", "a", "b"],
        |_: &BTreeMap<Id, u8>, _: &[Id], _: Id, _: &Id, _: &Id| {},
    );
    for body in [
        "no m[k]",
        "no m[a]",
        "k !in v.elems",
        "no v.idxOf[k]",
        "a != b",
        "a != k",
    ] {
        let parameters = "m: Id -> lone Int, v: seq Id, k, a, b: Id";
        let spec = format!("pred pre[{parameters}] {{ {body} }}");
        check.clone().with(&spec).refuses(&["never the same atom"]);
    }
}

#[test]
fn a_borrowed_result_may_be_an_item() {
    fn first(v: &[Id]) -> Option<&Id> {
        v.first()
    }
    fn all(v: &[Id]) -> &[Id] {
        v
    }
    let first = Check::new("first", &["v"], first)
        .with("pred post[v: seq Id, result: lone Id] { result = v'[0] }");
    assert_eq!(first.passes(2), sequences(2, 2));
    let all = Check::new("all", &["v"], all).with("pred post[v, result: seq Id] { result = v' }");
    assert_eq!(all.passes(2), sequences(2, 2));
}

#[test]
fn items_are_not_compared_as_if_by_value() {
    let check = Check::new("test", &["users"], |_: &mut Vec<User>| {});
    let with = |body| {
        check
            .clone()
            .with(&format!("pred inv[users: seq User] {{ {body} }}"))
    };
    for body in [
        "all disj a, b: users.elems | a.id@ != b.id@",
        "all disj a, b: users.elems | no a.id@ & b.id@",
        "all disj i, j: users.inds | users[i]@ != users[j]@",
        "all a: users.elems | #users@.indsOf[a@] = 1",
        "not users@.hasDups",
        "#users.elems@ = #users",
        "#users.elems.id@ = #users",
    ] {
        with(body.replace('@', "")).refuses(&["spec.als:1:", ".byValue"]);
        // The sequences of different items, of up to 3 values.
        assert_eq!(
            with(body.replace('@', ".byValue")).passes(3),
            1 + 3 + 6 + 6,
            "{body}"
        );
    }
    for body in [
        "all disj a, b: users.elems | a.id.f0 != b.id.f0",
        "all a, b: users.elems | a.id.f0 = b.id.f0 => a = b",
        "all a: users.elems, b: users.elems - a | a.id.f0 != b.id.f0",
        "#users.elems.id.f0 = #users",
    ] {
        assert_eq!(with(body.to_owned()).passes(3), 16, "{body}");
    }
    let all_but_first = "all a: users.elems | a = users.first or a.id.f0 > 0";
    assert_eq!(with(all_but_first.to_owned()).passes(2), 1 + 2 + 2);
}

#[test]
fn by_value_agrees_with_a_derived_partial_eq() {
    #[derive(Relational, PartialEq)]
    enum Shape {
        Dot,
        Pair(Box<Shape>, Option<(bool, String)>),
    }
    fn agrees<T: Relational + PartialEq + 'static>(sig: &str, scope: usize) {
        let with = |conditions: &str, function: fn(&T, &T) -> bool| {
            let spec = conditions
                .replace("ARGS", &format!("a, b: {sig}"))
                .replace("SAME", "a.byValue = b.byValue");
            Check::new("eq", &["a", "b"], function)
                .with(&spec)
                .passes(scope)
        };
        // The evaluators judge every pair, and the solver must sort them alike.
        let all = with(
            "pred post[ARGS, result: Bool] { result = True <=> SAME }",
            T::eq,
        );
        let equal = with(
            "pred pre[ARGS] { SAME } pred post[result: Bool] { result = True }",
            T::eq,
        );
        let unequal = with(
            "pred pre[ARGS] { not SAME } pred post[result: Bool] { result = True }",
            T::ne,
        );
        assert_eq!(equal + unequal, all, "{sig}");
    }
    #[derive(Relational, PartialEq)]
    struct Table {
        rows: Vec<Vec<bool>>,
        names: BTreeMap<Id, bool>,
    }
    agrees::<Shape>("Shape", 3);
    agrees::<Table>("Table", 2);
}

#[test]
fn by_value_compares_across_the_call() {
    let with = |function: fn(&mut Vec<Id>, Id)| {
        let spec = "pred post[v: seq Id, x: Id] { (v.byValue)' = v.byValue.add[x.byValue] }";
        Check::new("push", &["v", "x"], function).with(spec)
    };
    assert!(with(Vec::push).passes(3) > 0);
    assert_eq!(with(|v, x| v.insert(0, x)).fails(3), ["post"]);
}

#[test]
fn boxes_of_two_parameters_are_not_compared() {
    #[allow(clippy::vec_box)]
    fn remove(v: &mut Vec<Box<Id>>, x: &Id) {
        v.retain(|item| **item != *x);
    }
    let with = |body| {
        Check::new("remove", &["v", "x"], remove)
            .with(&format!("pred post[v: seq Id, x: Id] {{ {body} }}"))
    };
    with("x !in v'.elems").refuses(&["never the same atom", "`x.byValue`"]);
    assert!(with("after x.byValue !in v.elems.byValue").passes(3) > 0);
    let append = |a: &mut Vec<Box<Id>>, b: &mut Vec<Box<Id>>| a.append(b);
    let moved = "pred post[a, b: seq Id] { a'.elems = a.elems + b.elems }";
    assert!(
        Check::new("append", &["a", "b"], append)
            .with(moved)
            .passes(2)
            > 0
    );
}
