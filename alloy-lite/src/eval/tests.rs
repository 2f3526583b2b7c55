//! What random formulas do not reach: explanations, limits and broken instances.

use std::sync::Arc;

use crate::*;

const SPEC: &str = "
open util/ordering[K]
sig K {}
abstract sig N { link: lone N, key: Int }
sig L, M extends N {}
sig S in L {}
pred sorted { all n: N | some n.link => n.key < n.link.key }
";

struct Case {
    model: Model,
    scope: Scope,
    instance: Instance,
}

impl Case {
    /// A list of `L` atoms with these keys.
    fn new(formula: &str, keys: &[i128]) -> Self {
        let text = format!("{SPEC} run {{ {formula} }} for 3 but 1 K");
        let model = load("test.als", &text).unwrap_or_else(|error| panic!("{error}"));
        let mut scope = model.commands[0].scope.clone();
        let mut values = keys.to_vec();
        values.sort_unstable();
        scope.integers = Integers::Exact { values };
        let mut universe = Universe::default();
        (0..keys.len() + 2).for_each(|_| _ = universe.add(AtomValue::Object));
        let ints = keys
            .iter()
            .map(|&key| universe.add(AtomValue::Int(key)).index());
        let ints: Vec<usize> = ints.collect();
        let instance = Instance::new(Arc::new(universe));
        let mut case = Self {
            model,
            scope,
            instance,
        };
        case.add("K", &[keys.len()]);
        for (node, int) in ints.into_iter().enumerate() {
            case.add("N", &[node]);
            case.add("L", &[node]);
            case.add("N.key", &[node, int]);
        }
        (1..keys.len()).for_each(|node| case.add("N.link", &[node - 1, node]));
        case
    }

    fn add(&mut self, name: &str, tuple: &[usize]) {
        let model = &self.model;
        let relation = (model.sig_ids().map(Relation::Sig))
            .chain(model.field_ids().map(Relation::Field))
            .chain(model.order_ids().map(Relation::Order))
            .find(|&relation| model.relation_name(relation) == name);
        let tuple = tuple.iter().copied().map(Atom::new).collect();
        self.instance.insert(relation.unwrap(), tuple);
    }

    fn goal(&self) -> &Formula {
        &self.model.commands[0].goal
    }

    fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(&self.model, &self.scope.integers, 0, &self.instance, None)
    }

    fn on_evaluator(&self) -> Result<bool, String> {
        let verdict = self.evaluator().formula(self.goal());
        verdict.map_err(|error| self.model.sources.text(error.labels[0].span).to_owned())
    }

    fn on_machine(&self) -> Result<bool, DoesNotFit> {
        let mut scope = self.scope.clone();
        scope.integers = Integers::Exact { values: vec![] };
        let program = Program::compile(&self.model, &scope, &[self.goal().clone()])?;
        let mut machine = program.machine();
        machine.insert_instance(State::Before, &self.instance);
        machine.run().map(|()| machine.holds(0))
    }
}

#[test]
fn an_explanation_has_the_innermost_culprit_its_bindings_and_its_operands() {
    let case = Case::new("some N and sorted", &[1, 5, 4]);
    let why = case.evaluator().explain(case.goal()).unwrap().unwrap();
    assert_eq!(
        case.model.sources.text(why.culprit.span()),
        "n.key < n.link.key"
    );
    assert_eq!(why.calls, [case.model.func_named("sorted").unwrap()]);
    assert_eq!(why.bindings[0].1, TupleSet::from([vec![Atom::new(1)]]));
    let values: Vec<Value> = why.operands.into_iter().map(|part| part.value).collect();
    assert_eq!(values, [Value::Int(5), Value::Int(4)]);
}

#[test]
fn an_explanation_follows_negations() {
    let case = Case::new("no n: N | no L or n in N.link", &[1, 2]);
    let why = case.evaluator().explain(case.goal()).unwrap().unwrap();
    assert_eq!(case.model.sources.text(why.culprit.span()), "n in N.link");
    assert!(why.is_true);
}

#[test]
fn a_computed_integer_is_an_atom_outside_int() {
    let case = Case::new(
        "let x = plus[N.key, 1] | one x and x = plus[3, 1] and x !in univ",
        &[3],
    );
    assert_eq!(
        (case.on_evaluator(), case.on_machine()),
        (Ok(true), Ok(true))
    );
}

#[test]
fn exact_arithmetic_never_wraps() {
    let formula = "all n: N | mul[n.key, n.key] > 0";
    let past_i64 = Case::new(formula, &[1 << 32]);
    assert_eq!(past_i64.on_machine(), Err(DoesNotFit));
    assert_eq!(past_i64.on_evaluator(), Ok(true));
    let past_i128 = Case::new(formula, &[1 << 64]);
    assert_eq!(past_i128.on_machine(), Err(DoesNotFit));
    assert_eq!(
        past_i128.on_evaluator(),
        Err("mul[n.key, n.key]".to_owned())
    );
    let sum = Case::new("sum N.key > 0", &[i64::MAX.into(), 1]);
    assert_eq!(sum.on_machine(), Err(DoesNotFit));
}

#[test]
fn the_machine_takes_64_atoms_and_no_more() {
    let keys: Vec<i128> = (0..31).collect();
    assert_eq!(Case::new("sorted", &keys).on_machine(), Ok(true));
    let one_more = Case::new("sorted and #N !in N.key", &keys);
    assert_eq!(one_more.on_machine(), Err(DoesNotFit));
    assert_eq!(one_more.on_evaluator(), Ok(true));
}

#[test]
fn subsets_are_listed_up_to_a_limit_past_which_a_witness_serves() {
    let formula = "some s: set N | s = N";
    assert_eq!(Case::new(formula, &[0; 5]).on_evaluator(), Ok(true));
    let case = Case::new(formula, &[0; 30]);
    assert_eq!(case.on_machine(), Err(DoesNotFit));
    assert_eq!(case.on_evaluator(), Err("N".to_owned()));
    let mut evaluator = case.evaluator();
    let var = case
        .model
        .vars
        .iter()
        .position(|var| var.name == "s")
        .unwrap();
    evaluator.suggest(
        VarId::new(var),
        &(0..30).map(|n| vec![Atom::new(n)]).collect(),
    );
    assert_eq!(evaluator.formula(case.goal()), Ok(true));
}

/// Listing `N -> N` or `^link` would take gigabytes.
#[test]
fn products_and_closures_are_read_without_being_listed() {
    let formula = "link in N -> N and link -> (N - N.link).key in N -> N -> Int
        and (N - N.link).*link = N and no (N - N.link) & N.^link and some ^link";
    assert_eq!(Case::new(formula, &[0; 15_000]).on_evaluator(), Ok(true));
}

#[test]
fn each_broken_rule_is_named() {
    type Extra<'a> = &'a [(&'a str, &'a [usize])];
    let violation_with = |tuples: Extra| {
        let mut case = Case::new("", &[0, 1]);
        tuples
            .iter()
            .for_each(|(name, tuple)| case.add(name, tuple));
        violation(&case.model, &case.scope, &case.instance, &[]).unwrap()
    };
    assert_eq!(violation_with(&[("S", &[0])]), None);
    let broken: [(Extra, &str); 8] = [
        (&[("M", &[0])], "`L` and `M` share an atom"),
        (&[("K", &[0])], "`K` and `N` share an atom"),
        (&[("M", &[3])], "`M` is not in its parent"),
        (&[("N", &[3])], "`N` is abstract"),
        (&[("S", &[2])], "`S` does not agree"),
        (&[("K", &[3])], "`K` has 2 atoms"),
        (&[("K/next", &[2, 2])], "`K/next` is not the order"),
        (&[("N.link", &[0, 0])], "N.link"),
    ];
    for (tuples, expected) in broken {
        let found = violation_with(tuples).unwrap_or_default();
        assert!(found.contains(expected), "{found:?} for {tuples:?}");
    }
}

#[test]
fn an_indexed_quantifier_counts_what_a_plain_loop_does() {
    let keys = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5];
    type Holds = fn(i128, i128) -> bool;
    type Admits = fn(usize) -> bool;
    let comparisons: [(&str, Holds); 8] = [
        ("a.key < b.key", |a, b| a < b),
        ("b.key <= a.key", |a, b| b <= a),
        ("not a.key <= minus[b.key, 2]", |a, b| a > b - 2),
        ("a.key = b.key", |a, b| a == b),
        ("a.key != b.key", |a, b| a != b),
        ("plus[a.key, 1] != plus[b.key, 0]", |a, b| a + 1 != b),
        ("a.key < b.key and b.key < 6", |a, b| a < b && b < 6),
        ("a.key < b.key => b.key = 9", |a, b| a >= b || b == 9),
    ];
    let quantifiers: [(&str, Admits); 4] = [
        ("all", |count| count == 11),
        ("some", |count| count > 0),
        ("one", |count| count == 1),
        ("no", |count| count == 0),
    ];
    for (comparison, holds) in comparisons {
        let partners = keys.map(|a| keys.iter().filter(|&&b| holds(a, b)).count());
        let pairs = format!(
            "#{{ a, b: N | {comparison} }} = {}",
            partners.iter().sum::<usize>()
        );
        let counts = quantifiers.map(|(quantifier, admits)| {
            let count = partners.iter().filter(|&&count| admits(count)).count();
            format!("#{{ a: N | {quantifier} b: N | {comparison} }} = {count}")
        });
        for formula in counts.iter().chain([&pairs]) {
            assert_eq!(
                Case::new(formula, &keys).on_evaluator(),
                Ok(true),
                "{formula}"
            );
        }
    }
}

#[test]
fn only_the_atoms_of_a_cycle_reach_themselves() {
    // A chain of 8 with one or two links back, and the number of atoms on cycles.
    let cases: [(&[[usize; 2]], usize); 5] = [
        (&[], 0),
        (&[[3, 3]], 1),
        (&[[7, 0]], 8),
        (&[[2, 1], [6, 4]], 5),
        (&[[4, 1], [5, 3], [0, 7]], 5),
    ];
    for (links, count) in cases {
        let formula = format!("#{{ n: N | n in n.^link }} = {count} and #(^link & iden) = {count}");
        let mut case = Case::new(&formula, &[0; 8]);
        links.iter().for_each(|link| case.add("N.link", link));
        assert_eq!(case.on_evaluator(), Ok(true), "{links:?}");
        assert_eq!(case.on_machine(), Ok(true), "{links:?}");
    }
}
