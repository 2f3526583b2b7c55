//! A walk that is shared out at any instance, again and again, lists what an unbroken one does.

use std::ops::ControlFlow::{Break, Continue};

use fastrand::Rng;

use super::{listing, problem};
use crate::listing::{Listing, Sink};
use crate::{Cube, Enumeration, Interrupt, Layer, Solution, TupleId};

/// Trees, which the memo replays; free cells; and graphs, which need the test of canonicity.
const SPECS: [&str; 3] = [
    "one sig T { root: lone N } sig N { l, r: lone N }
     run { N = T.root.*(l + r) and no l & r and no iden & ^(l + r) and all n: N | lone (l + r).n } for 6",
    "one sig R { a, b, c, d: Int } run { R.a < R.b } for 2 Int",
    "sig V { e: set V } run { e = ~e and no e & iden } for 5",
];

#[test]
fn shares_hold_the_rest_of_a_walk_in_order() {
    let (never, mut rng) = (Interrupt::default(), Rng::with_seed(1));
    for (spec, chance) in SPECS.into_iter().flat_map(|spec| [(spec, 1), (spec, 7)]) {
        let enumeration = Enumeration::new(problem(spec)).unwrap();
        let mut listed: Vec<(usize, Vec<TupleId>)> = Vec::new();
        for size in enumeration.sizes() {
            let layer = enumeration.layer(size, &never).unwrap();
            let (mut walker, mut jobs) = (layer.walker(), vec![layer.cubes(3, &never).unwrap()]);
            while let Some(job) = jobs.pop() {
                let mut visit = |solution: &Solution| {
                    listed.push((size, solution.tuples().collect()));
                    if rng.usize(..chance) > 0 {
                        return Continue(());
                    }
                    jobs.extend(
                        layer
                            .shares_after(&job, solution.options())
                            .into_iter()
                            .rev(),
                    );
                    Break(())
                };
                let mut sent = job.iter().map(|cube| Cube::from_codes(&cube.to_codes()));
                let _ = sent.try_for_each(|cube| walker.walk(&cube, &never, &mut visit).unwrap());
            }
        }
        assert!(
            listed.len() > 50 && listed == listing(problem(spec), 1),
            "{spec}"
        );
    }
}

struct Tuples;

impl Sink for Tuples {
    type Batch = Vec<(usize, Vec<TupleId>)>;

    fn adder(&self, _: &Layer, size: usize) -> impl FnMut(&Solution, &mut Self::Batch) -> bool {
        move |solution, batch| {
            batch.push((size, solution.tuples().collect()));
            batch.len() == 2
        }
    }
}

#[test]
fn threads_that_share_cubes_and_translate_ahead_list_the_same() {
    for spec in SPECS {
        let threads = Listing {
            threads: 5,
            shard: None,
            on_progress: None,
            interrupt: &Interrupt::default(),
        };
        let mut listed = Vec::new();
        let tally = threads.stream(problem(spec), &Tuples, |batch| {
            listed.extend(batch);
            Continue(())
        });
        assert!(
            tally.unwrap().is_complete && listed == listing(problem(spec), 1),
            "{spec}"
        );
        let counted = threads.count(problem(spec)).unwrap();
        assert_eq!(counted.total(), listed.len() as u64, "{spec}");
    }
}
