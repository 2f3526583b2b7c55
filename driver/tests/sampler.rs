//! The solver's samples of a check's plan, as heaps, meet its types and its precondition.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use smallscope::Relational;
use smallscope_plan::settings::{Settings, SpecSource};
use smallscope_plan::{EdgeValues, Meanings, Mode, Plan, samples};
use smallscope_runtime::{Function, Subject};
use smallscope_translate::{Interrupt, Sampler, Work};

const DRAWS: usize = 8;

fn assert_sampled<M>(size: usize, pre: &str, function: impl Subject<M>) {
    let function = Function::new(&["x"], function).unwrap();
    let (name, text) = ("spec.als".to_owned(), pre.to_owned());
    let settings = Settings {
        spec: Some(SpecSource::Text { name, text }),
        pres: vec!["pre".to_owned()],
        scope: 3,
        ..Settings::default()
    };
    let scope_plan = Plan::new(function.schema(), &settings, Mode::Call).unwrap();
    let values = EdgeValues::new(&scope_plan, &settings, &[]).unwrap();
    let plan = samples::plan(&scope_plan, &settings, &values, size, 1).unwrap();
    let mut work = Work(2 * Work::SECOND.0);
    let sampler = Sampler::new(&plan.problem, size, 1, &mut work, &Interrupt::default());
    let mut sampler = sampler.expect(pre);
    let mut seen = BTreeSet::new();
    for _ in 0..DRAWS {
        let sample = sampler.draw(&mut work).expect(pre);
        let heap = Meanings::heap_of(&plan, &sample.universe, &sample.tuples);
        assert_eq!(plan.objection(&heap).unwrap(), None, "{pre}");
        seen.insert(format!("{heap:?}"));
    }
    assert!(seen.len() > DRAWS / 2, "{pre}");
}

#[test]
fn linked_structures_are_sampled() {
    #[derive(Relational)]
    struct Node {
        key: u8,
        left: Option<Box<Node>>,
        right: Option<Box<Node>>,
    }
    let ordered = "pred pre[x: lone Node] { all n: x.*(left + right) {
        all m: n.left.*(left + right) | m.key < n.key
        all m: n.right.*(left + right) | m.key > n.key } }";
    assert_sampled(24, ordered, |_: Option<Box<Node>>| {});

    #[derive(Relational)]
    struct Link {
        key: i32,
        next: Option<Rc<Link>>,
    }
    let sorted = "pred pre[x: lone Link] { all n: x.*next | some n.next => n.key <= n.next.key }";
    assert_sampled(80, sorted, |_: Option<Rc<Link>>| {});
}

#[test]
fn variants_are_sampled() {
    #[derive(Relational)]
    enum Term {
        Zero,
        Number { value: u8 },
        Sum { left: Box<Term>, right: Box<Term> },
    }
    assert_sampled(12, "pred pre { no Sum.left & Zero }", |_: Box<Term>| {});
}

#[test]
fn collections_are_sampled() {
    let sorted = "pred pre[x: seq Int] { all i: x.inds - 0 | x[minus[i, 1]] <= x[i] }";
    assert_sampled(100, sorted, |_: Vec<i32>| {});
    assert_sampled(20, "pred pre[x: set Int] { 3 !in x }", |_: BTreeSet<u8>| {});
    assert_sampled(
        20,
        "pred pre[x: Int -> lone Int] { no x & iden }",
        |_: BTreeMap<u8, u8>| {},
    );

    #[derive(Relational)]
    struct Row {
        cells: Vec<bool>,
    }
    assert_sampled(
        16,
        "pred pre { all r: Row | some r.cells }",
        |_: Vec<Row>| {},
    );
}
