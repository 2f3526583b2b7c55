use alloy_lite::{IntOp, Integers};

use super::problem;
use crate::circuit::{Bits, Circuit, Gate};
use crate::{Dimacs, Interrupt, Problem, conflict, solve};

#[test]
fn adders_agree_with_plain_arithmetic() {
    use IntOp::*;
    let mut circuit = Circuit::new();
    for bit_width in 1..=5 {
        let integers = Integers::Wrapping { bit_width };
        let values = integers.values();
        for (&left, &right) in values
            .iter()
            .flat_map(|left| values.iter().map(move |right| (left, right)))
        {
            let [a, b] = [left, right].map(|value| {
                Bits::of_cases(&mut circuit, &[(value, Gate::TRUE)], bit_width as usize)
            });
            for op in [
                Add,
                Subtract,
                Multiply,
                Divide,
                Remainder,
                ShiftLeft,
                ShiftRight,
                ShiftRightUnsigned,
            ] {
                let cases = a.apply(&mut circuit, op, &b).cases(&mut circuit);
                let result = cases
                    .iter()
                    .find(|case| case.1 == Gate::TRUE)
                    .map(|case| case.0);
                assert_eq!(
                    result,
                    op.apply(left, right, &integers),
                    "{left} {op:?} {right} in {bit_width} bits"
                );
            }
            assert_eq!(
                a.less(&mut circuit, &b, false),
                Gate::constant(left < right)
            );
        }
    }
}

#[test]
fn exact_arithmetic_goes_past_the_integers_in_scope() {
    let spec = "one sig A { n: Int } run { plus[A.n, A.n] in plus[A.n, 3] + plus[A.n, 9] and mul[A.n, A.n] > 8 }";
    let mut problem: Problem = problem(spec);
    assert!(solve(&problem, &Interrupt::default()).unwrap().is_some());
    problem.scope.integers = Integers::Exact {
        values: vec![0, 1, 2, 3],
    };
    assert_eq!(super::listing(problem, 1).len(), 1);
}

#[test]
fn a_counterexample_names_its_witnesses() {
    let problem =
        problem("sig A { f: lone A } check { all x, y: A | x.f = y.f implies x = y } for 2");
    let solved = solve(&problem, &Interrupt::default()).unwrap().unwrap();
    let [(x, first), (y, second)] = &solved.witnesses[..] else {
        panic!("{:?}", solved.witnesses)
    };
    assert_eq!(
        [x, y].map(|&var| problem.model.var(var).name.as_str()),
        ["x", "y"]
    );
    assert_ne!(first, second);
}

#[test]
fn a_conflict_holds_only_what_it_needs() {
    let problem = problem(
        "sig N { f: set N } fact { lone N  all n: N | some n.f } run { some N  no iden & ^f  f in f.f }",
    );
    let spans = conflict(&problem, &Interrupt::default()).unwrap().unwrap();
    let texts: Vec<&str> = spans
        .iter()
        .map(|&span| problem.model.sources.text(span))
        .filter(|text| !text.contains("set N") && *text != "f")
        .collect();
    assert!(
        texts.ends_with(&["all n: N | some n.f", "some N", "no iden & ^f"]),
        "{texts:?}"
    );
}

#[test]
fn dimacs_has_as_many_clauses_as_its_header_says() {
    let mut output = Vec::new();
    let problem = problem("sig N { f: lone N } run { some f } for 3");
    Dimacs::for_listing(&problem)
        .unwrap()
        .write(&mut output)
        .unwrap();
    let text = String::from_utf8(output).unwrap();
    let mut lines = text.lines().skip_while(|line| line.starts_with("c "));
    let declared: usize = lines
        .next()
        .unwrap()
        .rsplit(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(lines.count(), declared);
    assert!(text.contains(" $0->$1 in N.f\n"), "{text}");
}

#[test]
fn running_a_function_demands_its_results_multiplicities() {
    for (result, body, has_instance) in [
        ("A", "A", true),
        ("A", "none", false),
        ("lone A", "none", true),
        ("some a.f", "a.f - a.f", false),
        ("set a.f", "a.f - a.f", true),
        ("A -> one A", "f - a -> A", false),
        ("A -> lone A", "f - a -> A", true),
    ] {
        let spec = format!("sig A {{ f: set A }} fun g[a: A]: {result} {{ {body} }} run g");
        let solved = solve(&problem(&spec), &Interrupt::default()).unwrap();
        assert_eq!(solved.is_some(), has_instance, "{spec}");
    }
}

#[test]
fn a_search_that_symmetry_breaking_slows_has_one_valid_answer() {
    let uneven = problem(
        "sig A {} sig B { f: set A }
         fact { all disj x, y: B | #x.f != #y.f } fact { all disj x, y: A | #f.x != #f.y }
         run {} for exactly 10 A, exactly 10 B, 5 Int",
    );
    let find = || {
        solve(&uneven, &Interrupt::default())
            .unwrap()
            .unwrap()
            .instance
    };
    let instance = find();
    let broken = alloy_lite::violation(&uneven.model, &uneven.scope, &instance, &[]);
    assert_eq!(broken, Ok(None));
    assert_eq!(find(), instance);
}
