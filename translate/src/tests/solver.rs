//! The solver against varisat, on random clauses and on pigeonholes.

use fastrand::Rng;
use varisat::ExtendFormula;

use crate::Interrupt;
use crate::enumerate::blocking::for_varisat;
use crate::sat::{Answer, Cnf, Lit, Solver};

fn random_lits(rng: &mut Rng, variables: usize, count: usize) -> Vec<Lit> {
    let random = |_| Lit::positive(rng.usize(1..=variables)).negated_if(rng.bool());
    (0..count).map(random).collect()
}

/// The formulas start below the density at which models cease, and grow past it between questions.
#[test]
fn answers_under_assumptions_are_those_of_varisat() {
    let mut answers = [0; 2];
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let mut variables = rng.usize(3..130);
        let mut cnf = Cnf::with_variables(variables);
        let random_clause = |rng: &mut Rng, variables| {
            let length = match rng.u8(..) {
                0 => 1,
                1..12 => 2,
                12..30 => rng.usize(4..9),
                _ => 3,
            };
            random_lits(rng, variables, length)
        };
        (0..variables * 7 / 2).for_each(|_| cnf.add(&mut random_clause(rng, variables)));
        let mut clauses: Vec<Vec<Lit>> = cnf.clauses().map(<[Lit]>::to_vec).collect();
        let (mut ours, mut theirs) = (
            Solver::new(&cnf, &Interrupt::default()),
            varisat::Solver::new(),
        );
        (clauses.iter()).for_each(|clause| theirs.add_clause(&for_varisat(clause)));
        for _ in 0..20 {
            let count = rng.usize(0..4);
            let assumptions = random_lits(rng, variables, count);
            let budget = rng.usize(0..100);
            let mut answer = Answer::Stopped;
            while answer == Answer::Stopped {
                answer = ours.solve_within(&assumptions, budget);
            }
            theirs.assume(&for_varisat(&assumptions));
            let has_model = theirs.solve().unwrap();
            assert_eq!(answer == Answer::Satisfiable, has_model, "seed {seed}");
            let holds = |lit: &Lit| ours.is_true(*lit);
            let is_model =
                assumptions.iter().all(holds) && clauses.iter().all(|own| own.iter().any(holds));
            assert!(is_model || !has_model, "seed {seed}");
            answers[usize::from(has_model)] += 1;
            variables = ours.fresh().variable();
            for _ in 0..6 {
                let clause = random_clause(rng, variables);
                ours.add(&clause);
                theirs.add_clause(&for_varisat(&clause));
                clauses.push(clause);
            }
        }
    }
    assert!(answers.iter().all(|&count| count > 1000), "{answers:?}");
}

fn pigeonhole(holes: usize) -> Cnf {
    let mut cnf = Cnf::with_variables(holes * (holes + 1));
    let sits = |pigeon: usize, hole: usize| Lit::positive(1 + pigeon * holes + hole);
    for pigeon in 0..=holes {
        cnf.add(&mut Vec::from_iter(
            (0..holes).map(|hole| sits(pigeon, hole)),
        ));
        for (other, hole) in (0..pigeon).flat_map(|own| (0..holes).map(move |hole| (own, hole))) {
            cnf.add(&mut [!sits(pigeon, hole), !sits(other, hole)]);
        }
    }
    cnf
}

#[test]
fn a_search_that_has_spent_its_budget_can_go_on() {
    let mut solver = Solver::new(&pigeonhole(7), &Interrupt::default());
    assert_eq!(solver.solve_within(&[], 100), Answer::Stopped);
    assert_eq!(solver.solve(&[]), Answer::Unsatisfiable);
}

#[test]
fn an_interrupt_stops_a_search() {
    let interrupt = Interrupt::after(std::time::Duration::from_millis(10));
    let mut solver = Solver::new(&pigeonhole(20), &interrupt);
    assert_eq!(solver.solve(&[]), Answer::Stopped);
}
