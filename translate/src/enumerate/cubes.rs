//! Splitting a layer into parts that threads and machines can walk apart.

use super::Layer;
use crate::Interrupt;
use crate::error::Result;
use crate::sat::{Engine, Ladder, Lit};

/// A round stops splitting at this many times the cubes that are wanted.
const MAX_EXCESS: usize = 8;

/// The instances that agree with some first decisions. It may turn out to have none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cube(pub(super) Vec<Lit>);

impl Cube {
    /// Its literals as numbers, to send to another process that has the same layer.
    pub fn to_codes(&self) -> Vec<usize> {
        self.0.iter().map(|lit| lit.index()).collect()
    }

    pub fn from_codes(codes: &[usize]) -> Self {
        let lit = |code: &usize| Lit::positive(code / 2).negated_if(code % 2 == 1);
        Self(codes.iter().map(lit).collect())
    }

    /// Makes the cube's literals the engine's decisions, one a level, where the first levels
    /// hold those of `assumed`. False if they conflict; `assumed` then has the ones that do not.
    pub(super) fn enter(&self, engine: &mut Engine, assumed: &mut Vec<Lit>) -> bool {
        let shared = assumed
            .iter()
            .zip(&self.0)
            .take(engine.level())
            .take_while(|(left, right)| left == right)
            .count();
        engine.backtrack(shared);
        assumed.truncate(shared);
        assumed.extend(
            self.0[shared..]
                .iter()
                .take_while(|&&lit| engine.assume(lit)),
        );
        assumed.len() == self.0.len()
    }
}

impl Layer {
    /// At least `wanted` cubes, if there are that many instances. Walking them in turn gives
    /// the same instances in the same order for any number, and they are the same everywhere.
    pub fn cubes(&self, wanted: usize, interrupt: &Interrupt) -> Result<Vec<Cube>> {
        let Some(start) = &self.start else {
            return Ok(Vec::new());
        };
        let mut cubes = vec![Cube::default()];
        if wanted <= 1 {
            return Ok(cubes);
        }
        let (mut engine, mut assumed) = (start.clone(), Vec::new());
        let mut may_split = true;
        while cubes.len() < wanted && std::mem::take(&mut may_split) {
            let mut parts = Vec::with_capacity(2 * cubes.len());
            for cube in cubes {
                interrupt.check()?;
                if parts.len() >= wanted.saturating_mul(MAX_EXCESS) {
                    parts.push(cube);
                } else {
                    may_split |= self.split(cube, &mut engine, &mut assumed, &mut parts);
                }
            }
            cubes = parts;
        }
        Ok(cubes)
    }

    /// What a walk through `cubes` has left once it has visited the instance with these
    /// [options](super::Solution::options), in at most two shares. Walking them in turn ends the walk.
    pub fn shares_after(&self, cubes: &[Cube], options: &[u32]) -> Vec<Vec<Cube>> {
        let ladders = self.open_cells.iter().map(|&cell| self.cnf.ladders[cell]);
        let taken: Vec<(Ladder, usize)> = ladders
            .zip(options.iter().map(|&own| own as usize))
            .collect();
        let holds = |lit: &Lit| {
            let later = taken.partition_point(|own| own.0.first_variable <= lit.variable());
            later.checked_sub(1).map_or(!lit.is_negative(), |cell| {
                let (ladder, option) = taken[cell];
                (lit.variable() - ladder.first_variable < option) != lit.is_negative()
            })
        };
        let current = (cubes.iter().position(|cube| cube.0.iter().all(holds)))
            .expect("the instance is in one of the cubes");
        let mut engine = self.start.clone().expect("the layer has an instance");
        // Instances come in the lexicographic order of their options. So each later one agrees
        // with this one up to some cell, and takes a later option there.
        let (mut rest, mut agreeing) = (Vec::new(), cubes[current].0.clone());
        cubes[current].enter(&mut engine, &mut Vec::new());
        for &(ladder, option) in &taken {
            let later = ladder.at_least(option + 1);
            if engine.assume(later) {
                engine.backtrack(engine.level() - 1);
                rest.push(Cube([&agreeing[..], &[later]].concat()));
            }
            for lit in ladder.exactly(option) {
                if !engine.is_true(lit) {
                    engine.assume(lit);
                    agreeing.push(lit);
                }
            }
        }
        rest.reverse();
        rest.extend_from_slice(&cubes[current + 1..]);
        // The last has the fewest decisions, and so is mostly larger than all the others together.
        let mut parts = Vec::new();
        if let Some(last) = rest.pop() {
            self.split(last, &mut engine, &mut Vec::new(), &mut parts);
        }
        rest.extend(parts.drain(..parts.len() / 2));
        let shares = [rest, parts].into_iter();
        shares.filter(|share| !share.is_empty()).collect()
    }

    /// Adds a part for each option of the cube's first open cell, and tells if it has one. Halving
    /// by one rung would leave all options but the first in one part.
    fn split(
        &self,
        mut rest: Cube,
        engine: &mut Engine,
        assumed: &mut Vec<Lit>,
        parts: &mut Vec<Cube>,
    ) -> bool {
        let open_rung =
            |cell: &Ladder, engine: &Engine| cell.rungs().find(|&rung| !engine.is_assigned(rung));
        let cells = &self.cnf.ladders[..self.bounds.cells.len()];
        let mut open_cell = None;
        while rest.enter(engine, assumed) {
            open_cell =
                open_cell.or_else(|| cells.iter().find(|cell| open_rung(cell, engine).is_some()));
            let Some(rung) = open_cell.and_then(|cell| open_rung(cell, engine)) else {
                parts.push(rest);
                break;
            };
            parts.push(Cube([&rest.0[..], &[!rung]].concat()));
            rest.0.push(rung);
        }
        open_cell.is_some()
    }
}
