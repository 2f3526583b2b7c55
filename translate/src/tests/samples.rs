//! Samples are instances by the evaluator's judgement, and are spread over all that there are.

use std::collections::BTreeMap;

use alloy_lite::{AtomValue, Column, Evaluator, Integers, Relation, violation};

use super::{listing, problem};
use crate::{Domain, Enumeration, Interrupt, NoSample, Problem, Sample, Sampler, Work};

const SORTED_LIST: &str = "one sig List { head: lone Node } sig Node { key: Int, next: lone Node }
    fact { no n: Node | n in n.^next }
    fact { all n: Node | some n.next => n.key <= n.next.key }";
const TREE: &str = "one sig Tree { root: lone Node } sig Node { left, right: lone Node }
    fun below[top: set Node]: set Node { top.*(left + right) }
    fact { all n: Node | lone (left + right).n and no n.left & n.right }
    fact { no (left + right).(Tree.root) }";
const ORDERED: &str = "fact { all n: Node, m: below[n.left] | m.key < n.key }
    fact { all n: Node, m: below[n.right] | m.key > n.key }";
const BALANCED: &str = "enum Color { Red, Black }
    fun depth[n: Node]: Int { #(*(left + right).n & color.Black) }
    fact { no color.Red.(left + right) & color.Red }
    fact { all a, b: Node - (left.Node & right.Node) | depth[a] = depth[b] }";
const HEAP: &str = "one sig Heap { items: seq Int }
    fact { all i: Heap.items.inds - 0 | Heap.items[i] <= Heap.items[div[minus[i, 1], 2]] }";

fn tree_with(fields: &str, facts: &[&str]) -> String {
    TREE.replace("sig Node {", &format!("sig Node {{ {fields},")) + &facts.concat()
}

/// The problem as a check poses it, with the integers `0..values`.
fn inputs(spec: &str, scope: usize, values: usize) -> Problem {
    let mut problem = problem(&format!("{spec} run {{}} for {scope} but 9 Int"));
    let values = 0..values as i128;
    problem.only_reachable = true;
    problem.scope.max_seq = scope;
    problem.scope.integers = Integers::Exact {
        values: values.clone().collect(),
    };
    for id in problem.model.field_ids() {
        let field = problem.model.field(id);
        problem
            .measure
            .extend(field.is_seq.then_some(Relation::Field(id)));
        if field.columns.last() == Some(&vec![Column::Int]) {
            problem.domains.push(Domain {
                field: id,
                column: field.columns.len(),
                values: values.clone().map(AtomValue::Int).collect(),
            });
        }
    }
    problem
}

fn sampler(problem: &Problem, size: usize, seed: u64, work: u64) -> Result<Sampler, NoSample> {
    Sampler::new(problem, size, seed, &mut Work(work), &Interrupt::default())
}

fn samples(problem: &Problem, size: usize, seed: u64, count: usize) -> Vec<Sample> {
    let mut sampler = sampler(problem, size, seed, 10 * Work::SECOND.0).unwrap();
    let draw = |_| sampler.draw(&mut Work(10 * Work::SECOND.0)).unwrap();
    (0..count).map(draw).collect()
}

fn assert_valid(problem: &Problem, size: usize, sample: &Sample) {
    let (Problem { model, scope, .. }, instance) = (problem, sample.instance());
    assert_eq!(violation(model, scope, &instance, &[]), Ok(None));
    let mut evaluator = Evaluator::new(model, &scope.integers, scope.max_seq, &instance, None);
    assert_eq!(evaluator.formula(&problem.goals[0]), Ok(true));
    let measured = problem.measure.iter().map(|&id| instance.tuples(id).len());
    assert_eq!(measured.sum::<usize>(), size);
}

/// How often each instance was drawn, in ascending order.
fn frequencies(samples: &[Sample]) -> Vec<usize> {
    let mut counts = BTreeMap::new();
    for sample in samples {
        let tuples = sample.tuples.iter();
        let tuples: Vec<_> = tuples.map(|tuple| (tuple.relation, &tuple.atoms)).collect();
        *counts.entry(tuples).or_default() += 1;
    }
    let mut counts: Vec<usize> = counts.into_values().collect();
    counts.sort_unstable();
    counts
}

#[test]
fn large_samples_are_valid_and_differ() {
    let rose_tree = "one sig Tree { root: Node } sig Node { kids: seq Node }
        fact { all n: Node | lone kids.n } fact { no kids.(Tree.root) }";
    let graph = "one sig Graph { nodes: set Node } sig Node { edges: set Node }
        fact { edges = ~edges and some n: Node | no n.edges }";
    for (spec, size) in [
        (SORTED_LIST.to_owned(), 70),
        (HEAP.to_owned(), 70),
        (tree_with("key: Int", &[ORDERED]), 20),
        (
            tree_with("key: Int, color: Color", &[ORDERED, BALANCED]),
            12,
        ),
        (graph.to_owned(), 12),
        (rose_tree.to_owned(), 15),
    ] {
        let problem = inputs(&spec, size, size + 4);
        let samples = samples(&problem, size, 1, 10);
        samples
            .iter()
            .for_each(|sample| assert_valid(&problem, size, sample));
        assert!(frequencies(&samples).len() >= 8, "{spec}");
    }
}

#[test]
fn every_small_instance_is_drawn_and_none_dominates() {
    // The fifth Catalan number, and the multisets of four of four values.
    for (spec, size, instances) in [(TREE, 5, 42), (SORTED_LIST, 4, 35)] {
        let counts = frequencies(&samples(
            &inputs(spec, size, size),
            size,
            1,
            100 * instances,
        ));
        assert_eq!(counts.len(), instances);
        assert!(
            counts[0] >= 10 && counts[instances - 1] <= 1000,
            "{counts:?}"
        );
    }
}

#[test]
fn narrowing_keeps_the_pointers_that_small_instances_use() {
    // A list of 12 ends in nothing, or in a loop back to any of its nodes.
    let lasso = "one sig List { head: lone Node } sig Node { next: lone Node }";
    assert_eq!(
        frequencies(&samples(&inputs(lasso, 12, 1), 12, 1, 600)).len(),
        13
    );
}

#[test]
fn a_narrowing_that_leaves_nothing_is_taken_back() {
    let distinct = SORTED_LIST.replace("<=", "<");
    let late_loop = "one sig List { head: lone Node } sig Node { next: lone Node }
        fact { #Node > 8 <=> List.head in Node.next }";
    for spec in [&distinct, late_loop] {
        let problem = inputs(spec, 40, 40);
        assert_valid(&problem, 40, &samples(&problem, 40, 1, 1)[0]);
    }
}

#[test]
fn a_seed_always_gives_the_same_samples() {
    let problem = inputs(SORTED_LIST, 12, 12);
    let keys = |seed| -> Vec<i128> {
        let sample = samples(&problem, 12, seed, 2).remove(1);
        let last = sample.tuples.iter().filter_map(|tuple| tuple.atoms.last());
        let int = |&atom| match sample.universe.value(atom) {
            AtomValue::Int(value) => Some(*value),
            _ => None,
        };
        last.filter_map(int).collect()
    };
    assert_eq!(keys(1), [2, 6, 6, 6, 6, 6, 6, 6, 7, 7, 10, 10]);
    assert_ne!(keys(1), keys(2));
}

#[test]
fn no_sample_names_its_cause() {
    let cause = |problem: &Problem, size, work| sampler(problem, size, 1, work).err();
    let tree = tree_with("key: Int", &[ORDERED]);
    let second = Work::SECOND.0;
    assert_eq!(
        cause(&inputs(&tree, 4, 3), 4, second),
        Some(NoSample::Impossible)
    );
    assert_eq!(
        cause(&inputs(&tree, 200, 200), 200, second),
        Some(NoSample::TooLarge)
    );
    let pigeons = format!(
        "{} fact {{ all disj a, b: Node | a.key != b.key }}",
        tree_with("key: Int", &[])
    );
    assert_eq!(
        cause(&inputs(&pigeons, 14, 13), 14, second),
        Some(NoSample::GaveUp)
    );
    let stopped = Interrupt::after(std::time::Duration::ZERO);
    let sampler = Sampler::new(&inputs(TREE, 5, 1), 5, 1, &mut Work(second), &stopped);
    assert_eq!(sampler.err(), Some(NoSample::Interrupted));
}

#[test]
fn an_estimate_is_near_the_count() {
    let never = Interrupt::default();
    for spec in [SORTED_LIST, HEAP, &tree_with("key: Int", &[])] {
        let problem = inputs(spec, 4, 5);
        let count = listing(problem.clone(), 1)
            .iter()
            .filter(|(size, _)| *size == 4)
            .count();
        let layer = Enumeration::new(problem).unwrap().layer(4, &never).unwrap();
        let ratio = layer.estimate(&never).unwrap() / count as f64;
        assert!((0.7..1.4).contains(&ratio), "{spec}: {ratio}");
    }
}
