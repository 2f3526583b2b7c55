//! What is left of a formula once some cells are decided. Equal residues have equal models.

use crate::sat::{Cnf, Engine, Ladder, Lit};

/// A bit for each open variable and for each unsatisfied long clause, then the least option that
/// each remaining cell can take. After propagation, a clause of two literals is unsatisfied just
/// if both are open, so it needs no bit.
pub type Residue = Vec<u64>;

pub struct Residues {
    /// Long clause `c` is `lits[starts[c]..starts[c + 1]]`.
    lits: Box<[Lit]>,
    starts: Box<[usize]>,
    variable_words: usize,
    /// The bits before any decision.
    whole: Residue,
}

impl Residues {
    pub fn new(cnf: &Cnf) -> Self {
        let (mut lits, mut starts) = (Vec::new(), vec![0]);
        for clause in cnf.clauses().filter(|clause| clause.len() > 2) {
            lits.extend_from_slice(clause);
            starts.push(lits.len());
        }
        let mut whole: Residue = ones(cnf.variables + 1).collect();
        let variable_words = whole.len();
        whole.extend(ones(starts.len() - 1));
        Self {
            lits: lits.into(),
            starts: starts.into(),
            variable_words,
            whole,
        }
    }

    /// The most steps that [`Self::narrow`] takes.
    pub fn steps(&self) -> usize {
        64 * self.whole.len()
    }

    /// Writes the engine's residue, and gives the steps that this took. Only what is left in
    /// `wider`, a residue from when fewer literals were true, needs a look.
    pub fn narrow(
        &self,
        wider: Option<&Residue>,
        engine: &Engine,
        remaining: &[Ladder],
        residue: &mut Residue,
    ) -> usize {
        residue.clear();
        residue.extend_from_slice(&wider.unwrap_or(&self.whole)[..self.whole.len()]);
        let (variables, clauses) = residue.split_at_mut(self.variable_words);
        let steps = retain(variables, |index| !engine.is_assigned(Lit::positive(index)))
            + retain(clauses, |clause| !self.is_satisfied(clause, engine));
        residue.extend(remaining.iter().map(|&cell| engine.chosen(cell) as u64));
        steps + residue.len()
    }

    #[inline(always)]
    fn is_satisfied(&self, clause: usize, engine: &Engine) -> bool {
        let (mut at, end) = (self.starts[clause], self.starts[clause + 1]);
        while at < end && !engine.is_true(self.lits[at]) {
            at += 1;
        }
        at < end
    }
}

fn ones(count: usize) -> impl Iterator<Item = u64> {
    let word = move |first: usize| u64::MAX >> (first + 64).saturating_sub(count);
    (0..count).step_by(64).map(word)
}

/// Gives the number of bits that were asked about.
fn retain(words: &mut [u64], keep: impl Fn(usize) -> bool) -> usize {
    let mut asked = 0;
    for (index, word) in words.iter_mut().enumerate() {
        let mut left = *word;
        while left != 0 {
            let bit = left.trailing_zeros();
            *word ^= u64::from(!keep(64 * index + bit as usize)) << bit;
            left &= left - 1;
            asked += 1;
        }
    }
    asked
}
