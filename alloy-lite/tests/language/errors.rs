//! What is refused, and how it is explained.

use alloy_lite::{Document, load};

use crate::support::rejects;

const NODE: &str = "sig Node { link: lone Node, size: Int }";

#[track_caller]
fn rejects_fact(fact: &str, message: &str, place: &str) {
    rejects(
        &format!("{NODE} pred same[a, b: Node] {{ a = b }} fact {{ {fact} }}"),
        message,
        place,
    );
}

#[test]
fn ill_typed_terms() {
    rejects_fact("Node = link", "`=` have different arities", "Node");
    rejects_fact("some Node + link", "`+` have different arities", "Node");
    rejects_fact("some ^Node", "needs a binary relation", "Node");
    rejects_fact("some Node.Node", "cannot join two sets", "Node");
    rejects_fact("some link <: link", "must be a set", "link");
    rejects_fact("Node.link", "expected a formula", "Node.link");
    rejects_fact("#(no Node) = 1", "expected an expression", "no Node");
    rejects_fact("Node < 1", "expected an integer", "Node");
    rejects_fact("some (no Node => Node else link)", "branches", "Node");
    rejects_fact(
        "some Node -> one Node",
        "multiplicity is not allowed",
        "Node -> one Node",
    );
    rejects_fact("some { s: set Node | some s }", "single atoms", "s");
    rejects(
        "sig A {} fun f: A { A -> A }",
        "different arities",
        "A -> A",
    );
}

#[test]
fn bad_calls() {
    rejects_fact("same[Node]", "takes 2 arguments", "same[Node]");
    rejects_fact(
        "same[Node, Node, Node]",
        "given 3",
        "same[Node, Node, Node]",
    );
    rejects_fact("same[Node, 1]", "expected `Node`, found `Int`", "1");
    rejects_fact("some max[Node]", "no meaning of `max`", "max[Node]");
    rejects("pred p { q } pred q { p }", "recursion", "p");
    rejects("let m[a] = a fact { some m }", "takes 1 argument", "m");
}

#[test]
fn bad_names() {
    rejects_fact("some lnik", "did you mean `link`?", "lnik");
    rejects_fact("some this", "no `this`", "this");
    rejects(
        "sig A { f: A } sig B { f: B } fact { some f }",
        "`f` is ambiguous",
        "f",
    );
    rejects(
        "sig A { f: A } { some this.f }",
        "the whole field is `@f`",
        "this",
    );
    rejects(
        "open util/ordring[A] sig A {}",
        "did you mean `util/ordering`?",
        "util/ordring",
    );
    rejects("open util/ordering", "takes 1 argument", "util/ordering");
    rejects("pred p {} check p", "check { p }", "p");
}

#[test]
fn bad_declarations() {
    rejects("sig A {} sig A {}", "declared twice", "A");
    rejects(
        "sig A { f: A } sig B extends A { f: A }",
        "declared twice",
        "f",
    );
    rejects(
        "sig A extends B {} sig B extends A {}",
        "its own ancestor",
        "A",
    );
    rejects(
        "sig A {} sig B in A {} sig C extends B {}",
        "cannot extend a subset",
        "B",
    );
    rejects("sig A { f: f }", "in terms of itself", "f");
    rejects("sig univ {}", "reserved", "univ");
    rejects("one lone sig A {}", "not allowed", "lone");
}

#[test]
fn bad_syntax() {
    rejects("sig A { f: A\nfact {}", "still open", "fact");
    rejects("sig A {} /* and", "unclosed comment", "/*");
    rejects("sig A { set: A }", "`set` is a reserved word", ":");
    rejects("sig A { else: A }", "`else` is a reserved word", "else");
    rejects("pred p[s, s': univ] {}", "a prime is an operator", "'");
    rejects("fact { 1 == 1 }", "equality is written `=`", "=");
    rejects("fact { 1 = 1x }", "invalid number", "1x");
    rejects("{ }", "expected a paragraph", "{");
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for word in ["always", "eventually", "once", "historically", "before"] {
        rejects_fact(
            &format!("{word} no link"),
            &format!("temporal operator `{word}`"),
            word,
        );
    }
    for word in ["until", "since", "releases", "triggered", ";"] {
        rejects_fact(
            &format!("no link {word} no link"),
            &format!("temporal operator `{word}`"),
            word,
        );
    }
    rejects_fact("some link''", "double prime", "link''");
    rejects_fact("after some link'", "double prime", "after some link'");
    rejects(
        "sig A {} pred p[a: A] { some a' } fact { p[A'] }",
        "double prime",
        "p[A']",
    );
    rejects_fact("some Node$", "meta signatures", "Node$");
    rejects("run {} for 3 but 5 steps", "`steps`", "steps");
    rejects("run {} for 1..5 steps", "`steps`", "..");
}

#[test]
fn one_run_reports_several_errors() {
    let count = |spec| {
        load("spec.als", spec)
            .map(drop)
            .unwrap_err()
            .diagnostics
            .len()
    };
    assert_eq!(
        count("sig A { f: B } pred p { some x  y in z } run p fact { some f }"),
        4
    );
    assert_eq!(count("sig A { f A } fact { some } pred p {} sig {}"), 3);
}

#[test]
fn an_error_shows_both_types() {
    let error = load("spec.als", &format!("{NODE}\nfact {{ Node.size = link }}"))
        .map(drop)
        .unwrap_err();
    insta::assert_snapshot!(error, @r"
    error: the operands of `=` have different arities
     --> spec.als:2:8
      |
    2 | fact { Node.size = link }
      |        ^^^^^^^^^   ---- this has type `Node -> Node`
      |        |
      |        this has type `Int`
    ");
}

#[test]
fn likely_mistakes_are_warnings() {
    let warnings = |fact| {
        let model = load("spec.als", &format!("{NODE} fact {{ {fact} }}")).unwrap();
        model
            .warnings
            .into_iter()
            .map(|warning| warning.message)
            .collect::<Vec<_>>()
    };
    assert_eq!(warnings("no Node.size.link"), ["this join is always empty"]);
    assert_eq!(
        warnings("all a, b: Node | let c = a | no a"),
        ["unused variable `b`", "unused variable `c`"]
    );
    assert!(warnings("all _a: Node | some { n: Node } + none.link").is_empty());
}

#[test]
fn habits_from_other_languages_get_a_hint() {
    rejects_fact("same(Node, Node)", "square brackets", ",");
    rejects(
        "sig A {} pred p[a: A] {} run { p(A) }",
        "square brackets",
        "p",
    );
    rejects_fact(
        "if no Node then no link else some link",
        "`F implies G else H`",
        "else",
    );
    rejects_fact("no link; no size", "nothing between them", ";");
    rejects_fact("2 = 1 * 2", "`mul[a, b]`", "2");
    rejects("sig A { s: A -> seq A }", "write `(seq …)`", "seq");
    rejects("sig A { once: A }", "cannot be a name", "once");
    rejects("run {} => run {}", "chained commands", "=>");
}

#[test]
fn what_alloy_rejects_in_declarations_is_rejected() {
    rejects(
        "enum E { X } sig S extends E {}",
        "only a `one` signature",
        "S",
    );
    rejects(
        "enum E { X } one sig S extends X {}",
        "a value of an enum",
        "S",
    );
    rejects("let m[x, x] = x", "declared twice", "x");
    rejects("run {} for exactly 3 Int", "cannot have `exactly`", "3 Int");
}

#[test]
fn pasted_characters_are_named_with_what_to_type() {
    for (fact, place, hint) in [
        ("some “a”", "“", "typographic quote: type `\"`"),
        ("some ‘a’", "‘", "typographic quote"),
        ("no Node – Node", "–", "typographic dash: type `-`"),
        ("no link — never", "—", "`--` to start a comment"),
        ("link in Node → Node", "→", "typographic arrow: type `->`"),
        ("no link ⇒ no size", "⇒", "type `=>`"),
        ("Node.size ≤ 3", "≤", "type `<=`"),
        ("no li\u{200b}nk", "\u{200b}", "zero-width space"),
        ("no\u{2009}link", "\u{2009}", "typographic space"),
    ] {
        rejects_fact(fact, hint, place);
    }
}

#[test]
fn a_hash_comment_is_recognised_wherever_it_fails() {
    let hint = "start a comment with `--`";
    rejects("#comment\nsig A {}", hint, "#");
    rejects("sig A { f: A # why\n}", hint, "#");
    rejects("# is it so?\nsig A {}", hint, "?");
    rejects_fact("\n  # acyclic\n no link", hint, "acyclic");
    rejects_fact("no link # never linked\n", hint, "never");
    let error = load("spec.als", "sig A {} fact { # A = b }").map(drop);
    assert!(!error.unwrap_err().to_string().contains(hint));
}

#[test]
fn a_keyword_in_the_wrong_case_is_named() {
    rejects("Sig A {}", "write `sig`, not `Sig`", "Sig");
    rejects("one SIG A {}", "write `sig`", "SIG");
    rejects("run {} for 3 Sig A {}", "write `sig`", "A");
    rejects("sig A {} sig B Extends A {}", "write `extends`", "Extends");
    rejects("sig A { f: Lone A }", "write `lone`", "A");
    rejects_fact("All n: Node | no n", "write `all`", ":");
    rejects_fact("no link AND no size", "write `and`", "AND");
}

#[test]
fn leftovers_of_other_tools_are_named() {
    rejects("sig A {};", "stray `;`", ";");
    let merged = "sig A {}\n<<<<<<< HEAD\nsig B {}\n=======\nsig C {}\n>>>>>>> fix/it?\n";
    rejects(merged, "merge conflict", "<<<<<<<");
    rejects("sig A {}\n=======\n", "merge conflict", "=======");
}

#[test]
fn a_spec_with_no_paragraph_has_no_command_to_run() {
    for text in ["", " \n", "module m -- to do"] {
        let document = Document::parse("spec.als", text).unwrap();
        let error = document.resolve_commands().map(drop).unwrap_err();
        assert!(error.to_string().contains("spec.als is empty"), "{error}");
    }
}

#[test]
fn a_literal_that_wraps_is_a_warning_for_commands_alone() {
    let warnings = |spec: &str| {
        let document = Document::parse("spec.als", &format!("sig A {{}} {spec}")).unwrap();
        assert!(document.resolve().unwrap().warnings.is_empty());
        let model = document.resolve_commands().unwrap();
        let rendered = |warning: &alloy_lite::Diagnostic| warning.render(&model.sources, false);
        Vec::from_iter(model.warnings.iter().map(rendered)).join("\n")
    };
    insta::assert_snapshot!(warnings("few: run { #A < 10 }"), @r"
    warning: 10 does not fit the bit width of 4
     --> spec.als:1:26
      |
    1 | sig A {} few: run { #A < 10 }
      |                          ^^ `few` reads this as -6
      |
      = help: a bit width of 5 would do: add `5 Int` to the scope, as in `for 3 but 5 Int`
    ");
    assert!(warnings("fact { #A > -17 } run {} for 3 but 6 Int run {}").contains("`6 Int`"));
    assert!(warnings("fun big: Int { 16 } run { #A < big }").contains("`6 Int`"));
    assert_eq!(
        warnings("pred unused { #A = 99 } run { #A < 7 and #A > -8 }"),
        ""
    );
    assert_eq!(warnings("run { #A < 15 } for 3 but 5 Int"), "");
}
