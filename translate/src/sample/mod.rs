//! Drawing pseudo-random instances of a size that may be far too large to list.
//!
//! The size is translated once, within [narrower bounds](narrow) where those do. Each sample is
//! then one search whose decisions are [made at random](guide).

mod guide;
mod narrow;
mod space;

use std::sync::Arc;

use alloy_lite::{Instance, Universe};
use fastrand::Rng;

use crate::bounds::Tuple;
use crate::{Interrupt, Problem};
use narrow::Narrowing;
use space::Space;

pub(crate) use guide::{pick, shuffle};

/// An allowance of work. It counts steps, so it runs out at the same point on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Work(pub u64);

impl Work {
    /// About a second of an unoptimised build.
    pub const SECOND: Work = Work(2_000_000);

    fn spend(&mut self, steps: u64) {
        self.0 = self.0.saturating_sub(steps);
    }

    /// Lets `task` use one of `parts` equal shares.
    fn share<T>(&mut self, parts: u64, task: impl FnOnce(&mut Work) -> T) -> T {
        let mut share = Work(self.0 / parts);
        self.0 -= share.0;
        let result = task(&mut share);
        self.0 += share.0;
        result
    }
}

/// Why there is no sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoSample {
    /// No instance has this size, though a larger one may.
    Impossible,
    /// Translating this size takes more work than was allowed.
    TooLarge,
    /// The search used up the work.
    GaveUp,
    Interrupted,
}

/// One instance.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    pub universe: Arc<Universe>,
    /// All that it holds: signatures, their ancestors too, fields and orders.
    pub tuples: Vec<Tuple>,
}

impl Sample {
    pub fn instance(&self) -> Instance {
        let mut instance = Instance::new(Arc::clone(&self.universe));
        for tuple in &self.tuples {
            instance.insert(tuple.relation, tuple.atoms.clone());
        }
        instance
    }
}

/// Draws instances of one size. The same calls give the same samples, some of which may repeat.
pub struct Sampler {
    space: Space,
    random: Rng,
    interrupt: Interrupt,
    /// The sample that showed the space to have any.
    first: Option<Sample>,
}

impl Sampler {
    /// Translates the instances of `size`, and finds a first one. What it does is taken off `work`.
    pub fn new(
        problem: &Problem,
        size: usize,
        seed: u64,
        work: &mut Work,
        interrupt: &Interrupt,
    ) -> Result<Self, NoSample> {
        let mut random = Rng::with_seed(seed);
        let mut narrowing = Narrowing::guess(problem, size, &mut random, work, interrupt)?;
        loop {
            let started = narrowing
                .space(size, work, interrupt)
                .and_then(|mut space| {
                    // A narrowing may be impossible for a reason that is hard to prove.
                    let parts = if narrowing.is_none() { 1 } else { 2 };
                    let first =
                        work.share(parts, |work| space.draw(&mut random, work, interrupt))?;
                    Ok((space, first))
                });
            match started {
                Ok((space, first)) => {
                    return Ok(Self {
                        space,
                        random,
                        interrupt: interrupt.clone(),
                        first: Some(first),
                    });
                }
                Err(NoSample::Impossible | NoSample::GaveUp) if narrowing.widen() => {}
                Err(cause) => return Err(cause),
            }
        }
    }

    /// The next sample. After [`NoSample::GaveUp`] it may be asked again.
    pub fn draw(&mut self, work: &mut Work) -> Result<Sample, NoSample> {
        match self.first.take() {
            Some(first) => Ok(first),
            None => self.space.draw(&mut self.random, work, &self.interrupt),
        }
    }
}
