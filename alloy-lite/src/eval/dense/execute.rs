//! Runs a program's instructions.

use std::cell::Cell;

use super::Program;
use super::atoms::Atoms;
use super::compare::{Measured, Sides};
use super::op::{Fold, Measure, Op, Orderings};
use super::schedule::Instruction;
use super::table::{Pairs, Table, bits, filter, is_many};

pub(super) struct Execution<'m> {
    pub program: &'m Program,
    pub memory: &'m [Cell<u64>],
    pub atoms: &'m mut Atoms,
    pub sides: &'m mut Sides,
}

#[inline(always)]
fn truth(value: bool) -> u64 {
    u64::from(value).wrapping_neg()
}

impl<'m> Execution<'m> {
    #[inline(always)]
    fn table(&self, at: u32, arity: u8) -> Table<'m> {
        Table {
            memory: self.memory,
            at: at as usize,
            arity: arity.into(),
        }
    }

    #[inline(always)]
    fn pairs(&self, at: u32) -> Pairs<'m> {
        self.table(at, 2).pairs()
    }

    #[inline(always)]
    fn word(&self, at: u32) -> u64 {
        self.memory[at as usize].get()
    }

    #[inline(always)]
    fn int(&self, at: u32) -> i64 {
        self.word(at).cast_signed()
    }

    pub fn run(&mut self, mut code: &[Instruction]) {
        while let [instruction, rest @ ..] = code {
            code = rest;
            let [a, b, c] = instruction.operands;
            let word = match instruction.op {
                Op::And => self.word(a) & self.word(b),
                Op::Or => self.word(a) | self.word(b),
                Op::AndNot => self.word(a) & !self.word(b),
                Op::Xor => self.word(a) ^ self.word(b),
                Op::IsSome => truth(self.word(a) != 0),
                Op::IsMany => truth(is_many(self.word(a))),
                Op::SubsetAnd => truth(self.word(a) & !self.word(b) == 0) & self.word(c),
                Op::Image => self.pairs(b).image(self.word(a)),
                Op::Preimage if self.word(b) & self.word(c) == 0 => 0,
                Op::Preimage => {
                    let set = self.word(b);
                    self.pairs(a).heads_where(|_, row| row & set != 0)
                }
                Op::Reach => self.pairs(b).reach(self.word(a)),
                Op::Loops => self.pairs(a).heads_where(|atom, row| row >> atom & 1 == 1),
                Op::Forks => self.pairs(a).heads_where(|_, row| is_many(row)),
                Op::Univ => self.word(a) | self.atoms.census.ints | self.atoms.census.strings,
                Op::Ints => self.atoms.census.ints,
                Op::Strings => self.atoms.census.strings,
                Op::Size if instruction.arities[1] == 1 => self.word(a).count_ones().into(),
                Op::Size => self.table(a, instruction.arities[1]).size(),
                Op::SumOf => self.atoms.sum(self.word(a)).cast_unsigned(),
                Op::Compare(how) => truth(how.hold(self.int(a), self.int(b))),
                Op::CompareRows(how, left, right) => {
                    self.compare_rows(how, [left, right], instruction.operands)
                }
                Op::ComparePairs(how, left, right) => {
                    self.compare_pairs(how, [left, right], instruction);
                    continue;
                }
                Op::Loop(fold, _) => {
                    let body;
                    (body, code) = rest.split_at(instruction.body as usize);
                    self.repeat(fold, instruction, body)
                }
                Op::IntegersIn => {
                    self.table(a, instruction.arities[1]).atoms() & self.atoms.census.numbers
                }
                Op::AtomOf
                | Op::Arithmetic(_)
                | Op::Interval
                | Op::SeqIndices
                | Op::Min
                | Op::Max => self.calculate(instruction),
                Op::Combine(logic) if instruction.arities[0] == 2 => {
                    (self.pairs(instruction.out)).combine(logic, self.pairs(a), self.pairs(b));
                    continue;
                }
                _ => {
                    self.write_table(instruction);
                    continue;
                }
            };
            self.memory[instruction.out as usize].set(word);
        }
    }

    #[inline(never)]
    fn calculate(&mut self, instruction: &Instruction) -> u64 {
        let [a, b, _] = instruction.operands.map(|at| self.int(at));
        let atoms = &mut *self.atoms;
        let members = bits(atoms.census.ints).map(|bit| atoms.value(bit));
        let int = match instruction.op {
            Op::Min => members.min().unwrap_or(0),
            Op::Max => members.max().unwrap_or(0),
            Op::AtomOf => return 1 << self.atoms.number(a),
            Op::Interval => return self.atoms.interval(a, b),
            Op::Arithmetic(op) => {
                let result = op.apply(a.into(), b.into(), &self.program.integers);
                self.atoms.narrow(result)
            }
            _ => {
                let is_index = |i| usize::try_from(i).is_ok_and(|i| i < self.program.max_seq);
                return atoms.ints_where(is_index);
            }
        };
        int.cast_unsigned()
    }

    #[inline(never)]
    fn write_table(&self, instruction: &Instruction) {
        let [a, b, _] = instruction.operands;
        let [arity, left_arity, right_arity] = instruction.arities;
        let out = self.table(instruction.out, arity);
        let (left, right) = (self.table(a, left_arity), self.table(b, right_arity));
        match instruction.op {
            Op::Diagonal => out.pairs().fill(left.heads(), |atom| 1 << atom),
            Op::Transpose => out.pairs().transpose(left.pairs(), !0),
            Op::TransposeWithin => out.pairs().transpose(left.pairs(), right.heads()),
            Op::Closure => out.pairs().close(left.pairs()),
            Op::Combine(logic) => out.combine(logic, left, right),
            Op::Join => out.join(left, right),
            Op::Product => out.product(left, right),
            Op::KeepHeads => out.keep_heads(left.heads(), right),
            Op::KeepTails => out.keep_tails(left, right.heads()),
            Op::IntNext => out.pairs().fill(self.atoms.census.ints, |atom| {
                let next = self.atoms.value(atom).checked_add(1);
                self.atoms.ints_where(|value| Some(value) == next)
            }),
            op => unreachable!("{op:?} writes no table"),
        }
    }

    /// Returns the result's first word.
    #[inline(never)]
    fn repeat(&mut self, fold: Fold, instruction: &Instruction, body: &[Instruction]) -> u64 {
        let [domain, value, var] = instruction.operands;
        let [arity, _, value_arity] = instruction.arities;
        let (out, value) = (
            self.table(instruction.out, arity),
            self.table(value, value_arity),
        );
        let (domain, var) = (self.word(domain), &self.memory[var as usize]);
        let run_for = |this: &mut Self, atom: usize| {
            var.set(1 << atom);
            this.run(body);
            value.heads()
        };
        match fold {
            Fold::Select => filter(domain, |atom| run_for(self, atom) != 0),
            Fold::Sum => {
                let sum = bits(domain).fold(0, |sum, atom| {
                    let term = run_for(self, atom).cast_signed();
                    self.atoms.add(sum, term)
                });
                sum.cast_unsigned()
            }
            Fold::Collect => {
                out.build(domain, |atom, tails| {
                    run_for(self, atom);
                    tails.copy(value);
                });
                out.heads()
            }
        }
    }

    #[inline(never)]
    fn compare_rows(&mut self, how: Orderings, by: [Measure; 2], operands: [u32; 3]) -> u64 {
        let [domain, left, right] = operands;
        let test = (self.measured(by[0], left), how, self.measured(by[1], right));
        self.sides.filter_set(self.word(domain), test, self.atoms)
    }

    #[inline(never)]
    fn compare_pairs(&mut self, how: Orderings, by: [Measure; 2], instruction: &Instruction) {
        let [pairs, left, right] = instruction.operands;
        let test = (self.measured(by[0], left), how, self.measured(by[1], right));
        let (pairs, out) = (self.pairs(pairs), self.pairs(instruction.out));
        self.sides.filter_pairs(pairs, test, self.atoms, out);
    }

    #[inline(always)]
    fn measured(&self, measure: Measure, at: u32) -> Measured<'m> {
        match measure {
            Measure::Fixed => Measured::Fixed(self.int(at)),
            Measure::RowSize => Measured::RowSize(self.pairs(at)),
            Measure::RowSum => Measured::RowSum(self.pairs(at)),
        }
    }
}
