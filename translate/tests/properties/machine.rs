//! The bit-set machine gives the evaluator's answers, on two states that keep no declaration.

use std::sync::Arc;

use alloy_lite::{
    Atom, AtomValue, Datum, Evaluator, Formula, Instance, Integers, Model, Program, Relation,
    Scope, State, Universe,
};
use fastrand::Rng;

use crate::formulas::Formulas;
use crate::{load, seeds, signatures};

const SIGS: &str = "sig A { f, g: set univ, t: univ -> univ } sig B { h: set univ } sig C in A {}";
const FORMULAS: usize = 12;
const INPUTS: usize = 8;

fn random_universe(rng: &mut Rng, integers: &Integers) -> Arc<Universe> {
    let mut universe = Universe::default();
    for _ in 0..rng.usize(1..7) {
        universe.add(AtomValue::Object);
    }
    let novel = matches!(integers, Integers::Exact { .. }).then(|| rng.i128(-9..70));
    for value in integers.values().into_iter().chain(novel) {
        universe.add(AtomValue::Int(value));
    }
    if rng.bool() {
        universe.add(AtomValue::Str(rng.alphabetic().to_string().into()));
    }
    Arc::new(universe)
}

fn random_state(rng: &mut Rng, model: &Model, universe: &Arc<Universe>) -> Instance {
    let mut instance = Instance::new(universe.clone());
    let is_object = |atom: &Atom| *universe.value(*atom) == AtomValue::Object;
    let objects: Vec<Atom> = universe.atoms().filter(is_object).collect();
    for &atom in &objects {
        let sigs: [&[&str]; 5] = [&[], &["B"], &["A"], &["A"], &["A", "C"]];
        for name in sigs[rng.usize(..sigs.len())] {
            instance.insert(Relation::Sig(model.sig_named(name).unwrap()), vec![atom]);
        }
    }
    for field in model.field_ids().map(Relation::Field) {
        let limit = [objects.len(), universe.len()][rng.usize(..2)];
        for _ in 0..rng.usize(..2 * objects.len() + 1) {
            let owner = objects[rng.usize(..objects.len())];
            let rest = (1..model.arity(field)).map(|_| Atom::new(rng.usize(..limit)));
            instance.insert(field, std::iter::once(owner).chain(rest).collect());
        }
    }
    instance
}

/// Two nested quantifiers that compare a number of each one's atom, which the machine does at once.
fn nested_comparison(rng: &mut Rng) -> String {
    let mut pick = |options: &[&'static str]| options[rng.usize(..options.len())];
    let mut sides = ["x", "y"].map(|var| {
        let measure = pick(&[
            "#@.f",
            "#@.*g",
            "#(f.@ & A)",
            "#(@.h)'",
            "int @.g",
            "int @.f",
            "1",
        ]);
        format!("({})", measure.replace('@', var))
    });
    if pick(&["as is", "swapped"]) == "swapped" {
        sides.reverse();
    }
    let [outer, inner] = [(); 2].map(|()| pick(&["all", "some", "no"]));
    let among = pick(&["A", "x.f", "x.*g", "x.^f - B", "univ - x"]);
    let op = pick(&["<", "=<", ">", ">=", "=", "!="]);
    format!(
        "{outer} x: A | {inner} y: {among} | {} {op} {}",
        sides[0], sides[1]
    )
}

fn compare_random(seed: u64) -> [usize; 2] {
    let mut formulas = Formulas::new(seed, signatures::names(&load(SIGS)));
    (formulas.has_primes, formulas.wraps) = (true, seed.is_multiple_of(3));
    let texts: Vec<String> = (0..FORMULAS).map(|i| formulas.formula(1 + i % 3)).collect();
    compare(seed, &texts, formulas.wraps)
}

fn compare_nested(seed: u64) -> [usize; 2] {
    let mut rng = Rng::with_seed(!seed);
    let texts = [(); FORMULAS].map(|()| nested_comparison(&mut rng));
    compare(seed, &texts, false)
}

/// Returns how many verdicts were true, and how many false.
fn compare(seed: u64, texts: &[String], wraps: bool) -> [usize; 2] {
    let mut rng = Rng::with_seed(seed);
    let commands = texts
        .iter()
        .map(|text| format!("\nrun {{ {text} }} for 2 but 2 Int"));
    let model = load(&format!("{SIGS}{}", commands.collect::<String>()));
    let goals: Vec<Formula> = model.commands.iter().map(|c| c.goal.clone()).collect();
    let mut scope: Scope = model.commands[0].scope.clone();
    if !wraps {
        let values = vec![0, 1, 2];
        scope.integers = Integers::Exact { values };
    }

    let mut machine = Program::compile(&model, &scope, &goals).unwrap().machine();
    let mut verdicts = [0, 0];
    for _ in 0..INPUTS {
        let universe = random_universe(&mut rng, &scope.integers);
        let [before, after] = [(); 2].map(|()| random_state(&mut rng, &model, &universe));
        machine.reset();
        machine.insert_instance(State::Before, &before);
        machine.insert_instance(State::After, &after);
        if machine.run().is_err() {
            continue;
        }
        let mut evaluator = Evaluator::new(
            &model,
            &scope.integers,
            scope.max_seq,
            &before,
            Some(&after),
        );
        for (index, goal) in goals.iter().enumerate() {
            let holds = evaluator.explain(goal).unwrap().is_none();
            let text = &texts[index];
            assert_eq!(
                machine.holds(index),
                holds,
                "seed {seed}: {text}\n{before:?}\n{after:?}"
            );
            verdicts[usize::from(holds)] += 1;
        }
    }
    verdicts
}

/// Inputs that differ in one or two rows, as those of a walk do, so that most instructions are skipped.
fn compare_similar(seed: u64) -> [usize; 2] {
    const OBJECTS: usize = 4;
    let mut rng = Rng::with_seed(seed);
    let mut formulas = Formulas::new(seed, signatures::names(&load(SIGS)));
    (formulas.has_primes, formulas.wraps) = (true, false);
    let texts: Vec<String> = (0..FORMULAS).map(|i| formulas.formula(1 + i % 3)).collect();
    let mut verdicts = [0, 0];
    for text in texts {
        let model = load(&format!("{SIGS} run {{ {text} }} for 2 but 2 Int"));
        let (goal, mut scope) = (&model.commands[0].goal, model.commands[0].scope.clone());
        scope.integers = Integers::Exact {
            values: vec![0, 1, 2],
        };
        let program = Program::compile(&model, &scope, std::slice::from_ref(goal)).unwrap();
        let mut machine = program.machine();
        let fields = model.field_ids().map(Relation::Field);
        let fields: Vec<Relation> = fields.filter(|&own| model.arity(own) == 2).collect();
        let sigs = ["A", "B"].map(|name| Relation::Sig(model.sig_named(name).unwrap()));
        // By state and object: its signature, and where each of its fields leads.
        let mut states = [[(0, [Datum::None; 3]); OBJECTS]; 2];
        for _ in 0..4 * INPUTS {
            let (sig, targets) = &mut states[rng.usize(..2)][rng.usize(..OBJECTS)];
            match rng.usize(..12) {
                0 => *sig = 1 - *sig,
                1 => targets[rng.usize(..3)] = Datum::None,
                2..=4 => targets[rng.usize(..3)] = Datum::Int(rng.i128(0..5)),
                _ => targets[rng.usize(..3)] = Datum::Object(rng.usize(..OBJECTS)),
            }
            let mut universe = Universe::default();
            (0..OBJECTS).for_each(|_| _ = universe.add(AtomValue::Object));
            (0..3).for_each(|value| _ = universe.add(AtomValue::Int(value)));
            let mut tuples = Vec::new();
            machine.reset();
            machine.object(OBJECTS - 1);
            for state in [State::Before, State::After] {
                for (object, &(sig, targets)) in states[state as usize].iter().enumerate() {
                    let slots = [
                        Some(program.slot(state, sigs[sig])),
                        program.slot_of_objects(state),
                    ];
                    (slots.into_iter().flatten())
                        .for_each(|slot| machine.insert_object(slot, object));
                    tuples.push((state, sigs[sig], vec![Atom::new(object)]));
                    for (&field, datum) in fields.iter().zip(targets) {
                        machine.set_row(program.slot(state, field), object, datum);
                        let target = match datum {
                            Datum::Object(target) => Atom::new(target),
                            Datum::Int(value) => universe.add(AtomValue::Int(value)),
                            _ => continue,
                        };
                        tuples.push((state, field, vec![Atom::new(object), target]));
                    }
                }
            }
            let universe = Arc::new(universe);
            let mut instances = [(); 2].map(|()| Instance::new(Arc::clone(&universe)));
            for (state, relation, tuple) in tuples {
                instances[state as usize].insert(relation, tuple);
            }
            let [before, after] = &instances;
            let mut evaluator =
                Evaluator::new(&model, &scope.integers, scope.max_seq, before, Some(after));
            if machine.run().is_ok() {
                let holds = evaluator.formula(goal).unwrap();
                assert_eq!(
                    machine.holds(0),
                    holds,
                    "seed {seed}: {text}\n{instances:?}"
                );
                verdicts[usize::from(holds)] += 1;
            }
        }
    }
    verdicts
}

#[test]
fn they_agree_on_inputs_that_differ_little() {
    agree(compare_similar);
}

#[test]
fn the_machine_agrees_with_the_evaluator() {
    agree(compare_random);
}

#[test]
fn they_agree_on_nested_comparisons() {
    agree(compare_nested);
}

fn agree(compare: fn(u64) -> [usize; 2]) {
    let seeds = seeds(0..60);
    let total = |sum: [usize; 2], more: [usize; 2]| [sum[0] + more[0], sum[1] + more[1]];
    let verdicts = seeds.clone().map(compare).fold([0, 0], total);
    let least = seeds.count() * FORMULAS * INPUTS / 3;
    assert!(verdicts.iter().all(|&count| count > least), "{verdicts:?}");
}
