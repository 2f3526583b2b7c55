//! Dropping from a learnt clause each literal that the others imply through any chain of reasons
//! (Sörensson and Biere, "Minimizing learned clauses", 2009).

use super::Lit;
use super::propagation::{Engine, Reason};

/// Longer chains are not followed, which bounds the recursion.
const MAX_DEPTH: usize = 200;

#[derive(Default)]
pub(super) struct Minimizer {
    /// By variable: whether the clause's literals imply its value, if that is known.
    is_implied: Vec<Option<bool>>,
    known: Vec<usize>,
    /// The levels of the clause's literals, modulo 64. A chain that leaves them ends in a decision.
    levels: u64,
}

impl Minimizer {
    /// Every literal of `clause` is false. The first stays.
    pub fn minimize(&mut self, engine: &Engine, clause: &mut Vec<Lit>) {
        self.is_implied.resize(engine.causes.len(), None);
        self.levels = 0;
        for &lit in &clause[1..] {
            self.levels |= 1 << (engine.level_of(lit) % 64);
            self.note(lit, true);
        }
        let first = clause[0];
        clause.retain(|&lit| lit == first || !self.follows(engine, lit, 0));
        for variable in self.known.drain(..) {
            self.is_implied[variable] = None;
        }
    }

    fn note(&mut self, lit: Lit, is_implied: bool) {
        self.is_implied[lit.variable()] = Some(is_implied);
        self.known.push(lit.variable());
    }

    /// Whether `lit` has a reason, whose other literals are all implied.
    fn follows(&mut self, engine: &Engine, lit: Lit, depth: usize) -> bool {
        let reason = &engine.causes[lit.variable()].1;
        if matches!(reason, Reason::Decision) || depth > MAX_DEPTH {
            return engine.level_of(lit) == 0;
        }
        for &cause in engine.lits_of(reason) {
            let level = engine.level_of(cause);
            if level == 0 || cause.variable() == lit.variable() {
                continue;
            }
            let is_implied = self.is_implied[cause.variable()].unwrap_or_else(|| {
                let found =
                    self.levels >> (level % 64) & 1 == 1 && self.follows(engine, cause, depth + 1);
                self.note(cause, found);
                found
            });
            if !is_implied {
                return false;
            }
        }
        true
    }
}
