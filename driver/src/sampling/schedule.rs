//! How many samples of which size.

use std::ops::{Range, RangeInclusive};

use fastrand::Rng;

/// Some samples of about one size.
#[derive(Clone)]
pub(crate) struct Round {
    pub sizes: RangeInclusive<usize>,
    /// The samples' numbers.
    pub samples: Range<u64>,
}

/// Shares `count` samples out over the sizes above `scope` up to `largest`. Each round is half as
/// large again as the last and has three quarters of its samples, so most samples are small.
pub(crate) fn rounds(scope: usize, largest: usize, count: u64) -> Vec<Round> {
    let mut sizes = Vec::new();
    let mut top = scope;
    while sizes.is_empty() || top < largest {
        let next = (top + 2).max(top * 3 / 2).min(largest.max(top + 1));
        sizes.push(top + 1..=next);
        top = next;
    }

    let weights = std::iter::successors(Some(1_u128 << 40), |weight| Some(weight * 3 / 4));
    let weights: Vec<u128> = weights.take(sizes.len()).collect();
    let least = (count / sizes.len() as u64 / 8).min(3);
    let spare = u128::from(count - least * sizes.len() as u64);
    let (total, mut weight_so_far, mut start) = (weights.iter().sum::<u128>(), 0, 0);
    let round = |((sizes, weight), number): ((_, &u128), u64)| {
        weight_so_far += weight;
        let end = (spare * weight_so_far).div_ceil(total) as u64 + least * number;
        let samples = std::mem::replace(&mut start, end)..end;
        Round { sizes, samples }
    };
    let rounds = sizes.into_iter().zip(&weights).zip(1..).map(round);
    rounds.filter(|round| !round.samples.is_empty()).collect()
}

/// Each sample has a generator of its own, so it is the same whichever worker or shard draws it.
pub(crate) fn random_for(seed: u64, sample: u64) -> Rng {
    let of_seed = Rng::with_seed(seed).u64(..);
    Rng::with_seed(Rng::with_seed(of_seed ^ sample).u64(..))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rounds_have_each_sample_once_and_reach_the_largest_size() {
        for (scope, largest, count) in [(5, 20_000, 2000), (3, 2, 7), (0, 300, 1), (8, 24, 300)] {
            let rounds = rounds(scope, largest, count);
            let numbers = rounds.iter().flat_map(|round| round.samples.clone());
            assert!(numbers.eq(0..count));
            assert_eq!(*rounds[0].sizes.start(), scope + 1);
            if count > 100 {
                assert_eq!(*rounds[rounds.len() - 1].sizes.end(), largest);
            }
        }
    }

    /// A seed must give the same inputs in every release, whatever becomes of the dependency.
    #[test]
    fn the_generator_is_pinned() {
        let mut random = random_for(1, 2);
        assert_eq!(
            (random.u64(..), random.u32(..1000)),
            (6_768_960_580_068_861_196, 559)
        );
    }
}
