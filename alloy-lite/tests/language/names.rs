//! Overloading, calls and macros.

use alloy_lite::Document;

use crate::support::{World, rejects};

#[test]
fn types_choose_among_fields() {
    World::new("one sig A { f: set B } one sig B { f: set A }")
        .with("A.f", "A -> B")
        .holds(
            "A.f = B and no B.f
         f.B = A
         some A <: f and no f :> A
         A -> B in f
         B.~f = A
         no A.f.f",
        );
}

#[test]
fn a_restriction_chooses_a_field_that_cannot_matter() {
    World::new("one sig A { f: set A } one sig B { f: set B }")
        .with("A.f", "A -> A")
        .holds(
            "A.(A <: f + B <: f) = A
             A.*(A <: f + f :> B) = A
             A.(A <: f + B <: (A <: f + B <: f)) = A",
        );
}

#[test]
fn types_choose_among_functions() {
    World::new(
        "one sig A, B {}
         fun other[a: A]: B { B }
         fun other[b: B]: A { A }
         fun other[a: A, b: B]: Int { 2 }
         pred A.likes[b: B] { this.other = b }",
    )
    .holds("other[A] = B and B.other = A and A.other[B] = 2 and A.likes[B] and likes[A, B]");
}

#[test]
fn the_users_next_wins_a_tie() {
    let spec =
        "enum Color { Red, Black } one sig A, B extends N {} abstract sig N { next: lone N }";
    World::new(spec).with("N.next", "A -> B").holds(
        "A.*next = N and next = A -> B and one next and one univ.next
         1.next = 2 and Red.next = Black",
    );
}

#[test]
fn a_result_type_follows_the_arguments() {
    World::new("open util/relation one sig A { f: B } one sig B { f: A }")
        .with("A.f", "A -> B")
        .holds("some dom[A -> B].f and no ran[A -> B].f");
}

#[test]
fn a_local_hides_a_declaration() {
    World::new("one sig A, B {} fun f: A { A }")
        .holds("(let f = B | f = B) and (all A: B | A = B) and f = A");
}

#[test]
fn a_function_may_be_nested_in_itself() {
    World::new(
        "enum N { A, B, C } fun step[s: set N]: set N { { n: N | n.prev in s and some n.prev } }",
    )
    .holds("step[step[A]] = C");
}

#[test]
fn a_macro_takes_anything() {
    World::new(
        "one sig A, B {}
         let pair[a, b] = a -> b
         let twice[g, x] = g[g[x]]
         let both[p, q] { p and q }
         let someOther[x] = some y: A + B | y != x
         fun increment[i: Int]: Int { i.plus[1] }",
    )
    .holds(
        "pair[A, B] = A -> B and A.pair[B] = A -> B
         twice[increment, 1] = 3 and twice[mul[2], 1] = 4
         both[some A, some B] and not both[some A, no B]
         all y: A + B | someOther[y]",
    );
}

#[test]
fn appended_text_shares_the_main_namespace() {
    let mut document = Document::parse(
        "spec.als",
        "open util/ordering[Key] private pred mine { some Key }",
    )
    .unwrap();
    assert!(document.resolve().is_err());
    document
        .append(
            "types",
            "abstract sig Key {} one sig K, L extends Key {} enum E { X, Y } pred theirs { mine }",
        )
        .unwrap();
    assert!(document.declared_sigs().is_empty());
    assert_eq!(document.declared_funcs(), ["mine"]);
    World::of(document).holds("theirs and K.next = L and X.next = Y");
}

#[test]
fn declared_signatures_list_their_fields() {
    let document = Document::parse(
        "spec.als",
        "open util/boolean sig A { f, g: A } enum E { X }",
    )
    .unwrap();
    let sigs: Vec<_> = document
        .declared_sigs()
        .into_iter()
        .map(|sig| format!("{}{:?}", sig.name, sig.fields))
        .collect();
    assert_eq!(sigs, [r#"A["f", "g"]"#, "E[]", "X[]"]);
}

#[test]
fn two_colons_are_a_dot_outside_the_papers_dialect() {
    let spec = "one sig A, B { } one sig C { f: A }
        pred C::isWhole { f = C -> A } fun C::whole: univ -> univ { f }";
    World::new(spec)
        .with("C.f", "C -> A")
        .holds("C::f = A and C::isWhole and C::whole = C -> A");
}

#[test]
fn disjoint_is_an_ordinary_name() {
    World::new("one sig A, B {} pred disjoint[a, b: univ] { a = b }")
        .holds("disjoint[A, A] and not disjoint[A, B]");
}

#[test]
fn a_qualified_name_is_never_a_field() {
    World::new("one sig Owner {} one sig Pet { Owner: lone this/Owner }")
        .holds("one this/Owner and no Pet.Owner");
    World::new("open util/boolean one sig Lamp { Bool: lone Lamp }")
        .holds("this/Bool = True + False");
    rejects(
        "sig A { f: A } fact { some this/f }",
        "never means a field",
        "this/f",
    );
}

#[test]
fn module_may_follow_an_open_and_nothing_else() {
    World::new("open util/boolean module m open util/ordering[A] one sig A {}")
        .holds("some True and first = A");
    rejects(
        "sig A {} module m",
        "only an `open` may come before",
        "module",
    );
    rejects(
        "open util/boolean module m module n",
        "comes once",
        "module",
    );
}
