//! A formula in conjunctive normal form.

use crate::literals::{Literal, distinct};

/// A variable or its negation. Variable 0 is always true, and occurs in no clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lit(pub(super) u32);

impl Lit {
    pub const TRUE: Lit = Lit(0);
    pub const FALSE: Lit = Lit(1);

    #[inline(always)]
    pub fn positive(variable: usize) -> Lit {
        Lit((variable as u32) << 1)
    }

    #[inline(always)]
    pub fn variable(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Its place in a table that has an entry for each literal.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_negative(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, negate: bool) -> Lit {
        Lit(self.0 ^ u32::from(negate))
    }

    pub fn to_dimacs(self) -> isize {
        if self.is_negative() {
            -(self.variable() as isize)
        } else {
            self.variable() as isize
        }
    }
}

impl Literal for Lit {
    #[inline(always)]
    fn code(self) -> u32 {
        self.0
    }
}

impl std::ops::Not for Lit {
    type Output = Lit;

    #[inline(always)]
    fn not(self) -> Lit {
        Lit(self.0 ^ 1)
    }
}

/// The variables of one choice. As many of them are true as the number of the chosen option.
#[derive(Clone, Copy, Debug)]
pub struct Ladder {
    pub first_variable: usize,
    pub options: usize,
}

impl Ladder {
    /// True if `option` or a later one is chosen.
    pub fn at_least(self, option: usize) -> Lit {
        match option {
            0 => Lit::TRUE,
            _ if option >= self.options => Lit::FALSE,
            _ => Lit::positive(self.first_variable + option - 1),
        }
    }

    /// Both are true just if `option` is chosen.
    pub fn exactly(self, option: usize) -> [Lit; 2] {
        [self.at_least(option), !self.at_least(option + 1)]
    }

    pub fn rungs(self) -> impl Iterator<Item = Lit> {
        (self.first_variable..self.first_variable + self.options - 1).map(Lit::positive)
    }

    /// The option that the true rungs lead up to.
    #[inline]
    pub fn chosen(self, is_true: impl Fn(Lit) -> bool) -> usize {
        self.rungs().take_while(|&rung| is_true(rung)).count()
    }
}

/// The ladders' variables come first, in order, and decide all the others.
#[derive(Default)]
pub struct Cnf {
    /// Variable 0 is not counted.
    pub variables: usize,
    pub ladders: Vec<Ladder>,
    /// How many of the first clauses only keep the ladders' rungs in order.
    pub ladder_clauses: usize,
    lits: Vec<Lit>,
    ends: Vec<usize>,
}

impl Cnf {
    /// It has no clauses yet.
    #[cfg(test)]
    pub fn with_variables(variables: usize) -> Self {
        Self {
            variables,
            ..Self::default()
        }
    }

    /// Drops false and repeated literals, and a clause that always holds.
    pub fn add(&mut self, clause: &mut [Lit]) {
        match distinct(clause) {
            None | Some([Lit::TRUE, ..]) => {}
            Some([Lit::FALSE, lits @ ..] | lits) => {
                self.lits.extend_from_slice(lits);
                self.ends.push(self.lits.len());
            }
        }
    }

    pub fn clauses(&self) -> impl ExactSizeIterator<Item = &[Lit]> {
        let (lits, mut start) = (self.lits.as_slice(), 0);
        (self.ends.iter()).map(move |&end| {
            let clause = &lits[start..end];
            start = end;
            clause
        })
    }
}
