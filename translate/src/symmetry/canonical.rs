//! Whether an instance has the greatest word of its class. It remembers no other instance.

use std::cmp::Ordering;

use super::Ranking;
use crate::Interrupt;
use crate::bounds::TupleId;
use crate::error::Result;

pub struct CanonicityTest {
    holds: Vec<bool>,
    /// For the atom of each rank so far, the atom that is tried in its place.
    renaming: Vec<usize>,
    is_taken: Vec<bool>,
}

impl CanonicityTest {
    pub fn new(ranking: &Ranking, tuple_count: usize) -> Self {
        let atoms = ranking
            .ranks
            .iter()
            .map(|rank| rank.pool.end)
            .max()
            .unwrap_or(0);
        Self {
            holds: vec![false; tuple_count],
            renaming: vec![0; atoms],
            is_taken: vec![false; atoms],
        }
    }

    pub fn accepts(
        &mut self,
        ranking: &Ranking,
        tuples: &[TupleId],
        interrupt: &Interrupt,
    ) -> Result<bool> {
        tuples
            .iter()
            .for_each(|tuple| self.holds[tuple.index()] = true);
        let is_greatest = self.is_greatest(ranking, interrupt);
        tuples
            .iter()
            .for_each(|tuple| self.holds[tuple.index()] = false);
        is_greatest
    }

    /// Searches the renamings depth-first, from the identity, for as long as their words tie.
    fn is_greatest(&mut self, ranking: &Ranking, interrupt: &Interrupt) -> Result<bool> {
        let ranks = &ranking.ranks;
        self.is_taken.fill(true);
        ranks
            .iter()
            .for_each(|rank| self.renaming[rank.atom] = rank.atom);
        for first_moved in (0..ranks.len()).rev() {
            let rank = &ranks[first_moved];
            for candidate in rank.atom + 1..rank.pool.end {
                ranks[first_moved..]
                    .iter()
                    .for_each(|rank| self.is_taken[rank.atom] = false);
                if self.best_with(ranking, first_moved, candidate, interrupt)? == Ordering::Greater
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// How the instance's word is matched once `candidate` takes rank `first`.
    ///
    /// A full tie is an automorphism. It maps all that is left of this search onto renamings
    /// that keep rank `first`, which were searched before, so the first tie ends it.
    fn best_with(
        &mut self,
        ranking: &Ranking,
        first: usize,
        mut candidate: usize,
        interrupt: &Interrupt,
    ) -> Result<Ordering> {
        let ranks = &ranking.ranks;
        let mut depth = first;
        loop {
            if candidate == ranks[depth].pool.end {
                interrupt.check()?;
                depth -= 1;
                candidate = self.renaming[ranks[depth].atom];
                self.is_taken[candidate] = false;
            } else if !self.is_taken[candidate] {
                self.renaming[ranks[depth].atom] = candidate;
                match self.compare(ranking, depth) {
                    Ordering::Less => {}
                    Ordering::Equal if depth + 1 < ranks.len() => {
                        self.is_taken[candidate] = true;
                        depth += 1;
                        candidate = ranks[depth].pool.start;
                        continue;
                    }
                    outcome => return Ok(outcome),
                }
            }
            if depth == first {
                return Ok(Ordering::Less);
            }
            candidate += 1;
        }
    }

    /// The renamed letters of one rank against the instance's own.
    #[inline]
    fn compare(&self, ranking: &Ranking, rank: usize) -> Ordering {
        for letter in &ranking.ranks[rank].letters {
            let renamed = self.holds[letter.renamed(|atom| self.renaming[atom])];
            let own = self.holds[letter.tuple.index()];
            if renamed != own {
                return renamed.cmp(&own);
            }
        }
        Ordering::Equal
    }
}
