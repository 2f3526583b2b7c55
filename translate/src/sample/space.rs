//! The instances within some bounds, translated and ready to search.

use std::sync::Arc;

use fastrand::Rng;

use super::guide::{Bias, Guide, Turns};
use super::{NoSample, Sample, Work};
use crate::bounds::Bounds;
use crate::encode::{Encoding, Purpose};
use crate::sat::{Answer, Cnf, Engine, Ladder, Lit};
use crate::symmetry::Plan;
use crate::{Error, Interrupt, Problem};

/// The work of a tuple of the bounds, counted in assignments of the search.
const TUPLE_WORK: u64 = 4;
/// The same for a gate, from its making to its clauses.
const GATE_WORK: u64 = 12;
/// The same for a random choice, and for reading it back.
const CELL_WORK: u64 = 8;

/// What an attempt may assign beyond each variable once, so that small searches seldom restart.
const SPARE_ASSIGNMENTS: u64 = 4096;

pub struct Space {
    pub bounds: Bounds,
    /// The cells', and then the witnesses'.
    pub ladders: Vec<Ladder>,
    turns: Turns,
    /// It keeps its learnt clauses from one search to the next.
    engine: Engine,
    is_refuted: bool,
    /// The assignments that the shortest attempt may make.
    attempt_work: u64,
    /// The biases that led to the last model.
    proven: Option<Vec<Bias>>,
}

impl From<Error> for NoSample {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(_) => NoSample::TooLarge,
            Error::Interrupted => NoSample::Interrupted,
        }
    }
}

/// The bounds without the objects that an instance of `size` has no room for.
pub fn bounds(problem: &Problem, size: usize, work: &mut Work) -> Result<Bounds, NoSample> {
    let plan = Plan::new(problem)?.for_size(problem, size);
    let bounds = Bounds::within(problem, plan, affordable(*work, TUPLE_WORK))?;
    work.spend(bounds.table.tuples.len() as u64 * TUPLE_WORK);
    Ok(bounds)
}

fn affordable(work: Work, each: u64) -> usize {
    (work.0 / each).min(u32::MAX.into()) as usize
}

impl Space {
    /// With no `size`, instances may have any.
    pub fn new(
        problem: &Problem,
        bounds: Bounds,
        size: Option<usize>,
        work: &mut Work,
        interrupt: &Interrupt,
    ) -> Result<Self, NoSample> {
        // A quarter is kept for the search.
        let gates = affordable(*work, GATE_WORK) / 4 * 3;
        let purpose = Purpose::Sampling { size, gates };
        let encoding = Encoding::new(problem, &bounds, purpose, interrupt)
            .inspect_err(|_| work.spend(work.0 / 2))?;
        work.spend(encoding.cost as u64 * GATE_WORK);
        let (cnf, _) = Cnf::with_outputs(&encoding.circuit, &encoding.constraints(), &[]);
        let engine = Engine::new(&cnf).ok_or(NoSample::Impossible)?;
        Ok(Self {
            turns: Turns::new(&bounds, &cnf.ladders),
            bounds,
            attempt_work: cnf.variables as u64 + SPARE_ASSIGNMENTS,
            ladders: cnf.ladders,
            engine,
            is_refuted: false,
            proven: None,
        })
    }

    pub fn draw(
        &mut self,
        random: &mut Rng,
        work: &mut Work,
        interrupt: &Interrupt,
    ) -> Result<Sample, NoSample> {
        let options = self.search(&[], random, work, interrupt)?;
        let cells = self.bounds.cells.iter().zip(options);
        let held = cells.flat_map(|(cell, option)| &cell.options[option]);
        Ok(Sample {
            universe: Arc::clone(&self.bounds.universe),
            tuples: held
                .map(|&id| self.bounds.table.tuple(id).clone())
                .collect(),
        })
    }

    /// The option of each cell in a random model of the assumptions.
    ///
    /// Some biases lead into a long dead end, as those for thin trees do if trees must be balanced.
    /// So attempts are short, in the ratios 1, 2, 1, 4, 1, 2, 1, 8, and every other one takes the
    /// biases that last worked.
    pub fn search(
        &mut self,
        assumptions: &[Lit],
        random: &mut Rng,
        work: &mut Work,
        interrupt: &Interrupt,
    ) -> Result<Vec<usize>, NoSample> {
        let mut attempt = 0_u64;
        while work.0 > 0 {
            interrupt.check()?;
            attempt += 1;
            let biases = match &self.proven {
                Some(proven) if attempt.is_multiple_of(2) => proven.clone(),
                _ => self.turns.biases(random),
            };
            let guide = Guide::new(&self.turns, biases.clone(), random);
            let budget = work.0.min(self.attempt_work << attempt.trailing_zeros());
            let start = self.engine.assignments();
            let answer = self.follow(guide, assumptions, start + budget);
            work.spend(self.engine.assignments() - start);
            work.spend((self.ladders.len() as u64 + 1) * CELL_WORK);
            match answer {
                Answer::Satisfiable => {
                    self.proven = Some(biases);
                    let chosen = |&ladder| *self.engine.open_options(ladder).start();
                    return Ok(self.ladders.iter().map(chosen).collect());
                }
                Answer::Unsatisfiable => return Err(NoSample::Impossible),
                Answer::Stopped => {}
            }
        }
        Err(NoSample::GaveUp)
    }

    /// Makes the guide's decisions and learns from their conflicts, until the engine holds a model
    /// or its count of assignments passes `limit`.
    fn follow(&mut self, mut guide: Guide, assumptions: &[Lit], limit: u64) -> Answer {
        let engine = &mut self.engine;
        engine.backtrack(0);
        while !self.is_refuted {
            if let Some(conflict) = engine.propagate() {
                self.is_refuted = engine.level() == 0;
                if !self.is_refuted {
                    let level = engine.analyze(conflict);
                    engine.backtrack(level);
                    engine.learn();
                    guide.rewind();
                }
                continue;
            }
            let assumption = assumptions.iter().find(|&&lit| !engine.is_true(lit));
            match assumption.copied().or_else(|| guide.next(engine)) {
                None => return Answer::Satisfiable,
                Some(lit) if engine.is_true(!lit) => break,
                Some(_) if engine.assignments() > limit => return Answer::Stopped,
                Some(lit) => engine.decide(lit),
            }
        }
        Answer::Unsatisfiable
    }
}
