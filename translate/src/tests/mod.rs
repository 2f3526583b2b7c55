//! These run inside the crate, where few learnt clauses are kept and the memo is small, so that
//! forgetting is tested.

mod counts;
mod listed;
mod refusals;
mod replays;
mod samples;
mod shares;
mod solver;
mod verdicts;

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::{Enumeration, Interrupt, Problem, TupleId};

fn problem(spec: &str) -> Problem {
    let model =
        Arc::new(alloy_lite::load("test.als", spec).unwrap_or_else(|error| panic!("{error}")));
    Problem::of_command(&model, &model.commands[0])
}

/// Each instance's size and tuples, in order.
fn listing(problem: Problem, cubes: usize) -> Vec<(usize, Vec<TupleId>)> {
    let never = Interrupt::default();
    let enumeration = Enumeration::new(problem).unwrap();
    let mut listing: Vec<(usize, Vec<TupleId>)> = Vec::new();
    for size in enumeration.sizes() {
        let layer = enumeration.layer(size, &never).unwrap();
        let (mut walker, mut previous) = (layer.walker(), Vec::new());
        for cube in layer.cubes(cubes, &never).unwrap() {
            let flow = walker.walk(&cube, &never, |solution| {
                let kept = solution.first_changed().unwrap_or(0);
                assert_eq!(previous[..kept], solution.options()[..kept]);
                previous = solution.options().to_vec();
                listing.push((size, solution.tuples().collect()));
                ControlFlow::Continue(())
            });
            assert_eq!(flow, Ok(ControlFlow::Continue(())));
        }
    }
    listing
}
