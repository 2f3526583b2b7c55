//! Estimating the number of a layer's instances from random paths through its search tree.
//!
//! A path stands for the product of the choices that it had, or for none if it ends in a conflict
//! (Knuth, "Estimating the efficiency of backtrack programs", 1975).

use fastrand::Rng;

use super::Layer;
use crate::Interrupt;
use crate::error::Result;
use crate::sample::pick;
use crate::sat::{Engine, Ladder};

const MAX_PATHS: u32 = 256;
/// No path starts after this many assignments.
const MAX_ASSIGNMENTS: u64 = 400_000;

impl Layer {
    /// The order of magnitude of the number of instances, the same on every machine. It is too
    /// high where isomorphic copies remain in the clauses, and 0 if no path finds an instance.
    pub fn estimate(&self, interrupt: &Interrupt) -> Result<f64> {
        let Some(mut engine) = self.start.clone() else {
            return Ok(0.0);
        };
        let ladders = self.open_cells.iter().map(|&cell| self.cnf.ladders[cell]);
        let ladders: Vec<Ladder> = ladders.collect();
        let (constrained, free) = ladders.split_at(self.constrained_cells);
        let mut random = Rng::with_seed(0);
        let last = engine.undone + MAX_ASSIGNMENTS;
        let (mut paths, mut total) = (0, 0.0);
        while paths < MAX_PATHS && engine.undone < last {
            let mut weight = 1.0;
            for &ladder in constrained {
                interrupt.check()?;
                weight *= take_any_option(&mut engine, ladder, &mut random) as f64;
                if weight == 0.0 {
                    break;
                }
            }
            engine.backtrack(0);
            (paths, total) = (paths + 1, total + weight);
        }
        let fillings: f64 = free.iter().map(|ladder| ladder.options as f64).product();
        Ok(total / f64::from(paths) * fillings)
    }
}

/// Takes one of the options that propagation allows, and tells how many there are.
fn take_any_option(engine: &mut Engine, ladder: Ladder, random: &mut Rng) -> usize {
    let take = |engine: &mut Engine, option: usize| {
        let mut rungs = ladder.exactly(option).into_iter();
        rungs.all(|rung| engine.assume(rung))
    };
    let level = engine.level();
    let mut allowed: Vec<usize> = engine.open_options(ladder).collect();
    allowed.retain(|&option| {
        let holds = take(engine, option);
        engine.backtrack(level);
        holds
    });
    if let Some(last) = allowed.len().checked_sub(1) {
        take(engine, allowed[pick(random, 0..=last)]);
    }
    allowed.len()
}
