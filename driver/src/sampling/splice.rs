//! Growing inputs from the parts of those that met a precondition.
//!
//! A precondition in Rust, such as "is a search tree" or "is well typed", rejects nearly every large
//! random input. A valid input with one part exchanged is valid far more often, and is then the next
//! to change.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;
use smallscope_runtime::{Heap, SigId};

use super::graft::Graft;
use super::rarity::{Features, Rarity};
use super::{Generator, Growth, weight};
use crate::heaps::bytes_of;

/// Splicing begins if fewer than one in this many random inputs are valid.
const RARE: u64 = 4;
/// The most objects and items in the inputs that a chain starts from.
const LARGEST_SEED: usize = 6;
/// A phase gives up after this many draws for each candidate, as a small type runs out of new ones.
const DRAWS: u64 = 4;
/// The input to change is the worthiest of this many.
const RIVALS: usize = 32;
/// How many changes are tried on it.
const CHANGES: u64 = 4;

/// What a chain aims for, in turn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aim {
    /// Small random inputs, among which are valid ones that no single change leads to.
    Seeds,
    /// Small inputs with [rare features](super::rarity).
    Variety,
    Size,
}

/// The counts are for each of the random inputs that a chain begins with.
struct Phase {
    aim: Aim,
    candidates: u64,
    /// It ends early once this many were valid, as the function may be slow.
    valid: u64,
    /// The most objects and items in a candidate.
    heaviest: usize,
}

#[rustfmt::skip]
const PHASES: [Phase; 3] = [
    Phase { aim: Aim::Seeds, candidates: 16, valid: 16, heaviest: usize::MAX },
    Phase { aim: Aim::Variety, candidates: 96, valid: 32, heaviest: 32 },
    Phase { aim: Aim::Size, candidates: 64, valid: 8, heaviest: 200 },
];

/// Runs a candidate, and says whether it was valid.
pub(crate) type Try<'t> = &'t mut dyn FnMut(&Heap) -> ControlFlow<(), bool>;

struct Valid {
    input: Heap,
    features: Features,
    /// As it was when it was last picked.
    worth: f64,
}

pub(crate) struct Chain<'a> {
    growth: &'a Growth<'a>,
    generator: Generator<'a>,
    valid: Vec<Valid>,
    /// The weight and the position of each, lightest first.
    by_weight: Vec<(usize, usize)>,
    rarity: Rarity,
    tried: FxHashSet<Vec<u8>>,
}

impl<'a> Chain<'a> {
    pub fn new(growth: &'a Growth<'a>, generator: Generator<'a>) -> Self {
        Self {
            growth,
            generator,
            valid: Vec::new(),
            by_weight: Vec::new(),
            rarity: Rarity::default(),
            tried: FxHashSet::default(),
        }
    }

    /// Tries `count` random inputs of about `size`. If few of them are valid, it goes on to splice.
    pub fn run(&mut self, count: u64, size: usize, attempt: Try) -> ControlFlow<()> {
        let mut rejected = 0;
        for _ in 0..count {
            let input = self.generator.input(size).cloned();
            rejected += u64::from(self.offer(input, None, attempt)? == Some(false));
        }
        if RARE * (count - rejected) >= count {
            return ControlFlow::Continue(());
        }
        (PHASES.iter()).try_for_each(|phase| self.run_phase(phase, count, attempt))
    }

    fn run_phase(&mut self, phase: &Phase, count: u64, attempt: Try) -> ControlFlow<()> {
        // An array or a large record must not keep every candidate out.
        let lightest = self.by_weight.first().map_or(0, |&(weight, _)| weight);
        let heaviest = phase.heaviest.saturating_add(lightest);
        let (mut tried, mut valid, mut parents) = (0, 0, None);
        for draw in 0..DRAWS * phase.candidates * count {
            if tried == phase.candidates * count || valid == phase.valid * count {
                break;
            }
            if draw % CHANGES == 0 {
                parents = self.pick(phase.aim).zip(self.pick(phase.aim));
            }
            let candidate = self
                .candidate(phase.aim, parents)
                .filter(|own| weight(own) <= heaviest);
            if let Some(is_valid) = self.offer(candidate, parents.map(|own| own.0), attempt)? {
                (tried, valid) = (tried + 1, valid + u64::from(is_valid));
            }
        }
        ControlFlow::Continue(())
    }

    /// Whether it is valid, unless it was tried before or breaks a limit.
    fn offer(
        &mut self,
        candidate: Option<Heap>,
        host: Option<usize>,
        attempt: Try,
    ) -> ControlFlow<(), Option<bool>> {
        let is_new = |own: &Heap| self.tried.insert(bytes_of(own)) && self.growth.allows(own);
        let Some(input) = candidate.filter(is_new) else {
            return ControlFlow::Continue(None);
        };
        let is_valid = attempt(&input)?;
        let (features, none) = (
            self.rarity.features(self.growth.schema, &input),
            Features::default(),
        );
        let earlier = host.map_or(&none, |host| &self.valid[host].features);
        self.rarity.learn(&features, earlier, is_valid);
        if is_valid {
            let place = (weight(&input), self.valid.len());
            (self.by_weight).insert(self.by_weight.partition_point(|&own| own < place), place);
            let worth = self.rarity.worth(&features);
            self.valid.push(Valid {
                input,
                features,
                worth,
            });
        }
        ControlFlow::Continue(Some(is_valid))
    }

    /// The first of `parents` with a part of the second, or else a small random input.
    fn candidate(&mut self, aim: Aim, parents: Option<(usize, usize)>) -> Option<Heap> {
        // Small numbers are those that refer to other parts. A large input needs more that differ.
        let is_small = aim != Aim::Size && self.generator.below(4) > 0;
        self.generator.keep_numbers_small(is_small);
        let scale = match self.by_weight.last() {
            Some(&(heaviest, _)) if !is_small => heaviest,
            _ => [0, 0, 2][self.generator.below(3)],
        };
        let Some((host, donor)) = parents else {
            let size = self.generator.below(LARGEST_SEED + 1);
            return self.generator.part(SigId::CALL, size, scale).cloned();
        };
        let mut graft = Graft {
            growth: self.growth,
            generator: &mut self.generator,
            scale,
            host: &self.valid[host].input,
            donor: &self.valid[donor].input,
        };
        graft.candidate()
    }

    fn pick(&mut self, aim: Aim) -> Option<usize> {
        let count = self.valid.len();
        match aim {
            _ if count == 0 => None,
            Aim::Seeds => None,
            Aim::Variety => {
                let rivals = (0..RIVALS).map(|_| self.generator.below(count));
                let worth = |own: &usize| self.valid[*own].worth;
                let best = rivals.max_by(|left, right| worth(left).total_cmp(&worth(right)))?;
                self.valid[best].worth = self.rarity.worth(&self.valid[best].features);
                Some(best)
            }
            Aim::Size => {
                let among =
                    [count, count.min(4), count.min(4), count.min(4)][self.generator.below(4)];
                Some(self.by_weight[count - 1 - self.generator.below(among)].1)
            }
        }
    }
}
