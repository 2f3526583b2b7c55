//! Runs a program's instructions.

use super::Program;
use super::atoms::Atoms;
use super::bits::{filter, for_each, is_many};
use super::compare::Sides;
use super::op::{Fold, Op};
use super::pairs::{self, Pairs, fill};
use super::schedule::{EVERYTHING, Instruction};
use super::table::{Table, TableMut};

pub(super) struct Execution<'m> {
    pub program: &'m Program,
    pub atoms: &'m mut Atoms,
    pub sides: &'m mut Sides,
}

macro_rules! truth {
    ($test:expr) => {
        (-(($test) as i64)) as u64
    };
}

impl Execution<'_> {
    /// Skips each instruction that reads none of the `changed` inputs, and so has its result.
    pub fn run(&mut self, code: &[Instruction], memory: &mut [Pairs], changed: u64) {
        let (mut next, end) = (0, code.len());
        while next < end {
            let instruction = &code[next];
            next += 1 + instruction.body;
            if instruction.reads & changed == 0 {
                continue;
            }
            let [a, b, c] = instruction.operands;
            let (first, second) = (&memory[a], &memory[b]);
            memory[instruction.out][0] = match instruction.op {
                Op::And => first[0] & second[0],
                Op::Or => first[0] | second[0],
                Op::AndNot => first[0] & !second[0],
                Op::Xor => first[0] ^ second[0],
                Op::IsSome => truth!(first[0] != 0),
                Op::IsMany => truth!(is_many(first[0])),
                Op::SubsetAnd => truth!(first[0] & !second[0] == 0) & memory[c][0],
                Op::Image => pairs::image(second, first[0]),
                Op::Preimage if second[0] & memory[c][0] == 0 => 0,
                Op::Preimage => pairs::preimage(first, second[0]),
                Op::Reach => pairs::reach(second, first[0]),
                Op::Loops => pairs::loops(first),
                Op::Cycles => pairs::cycles(first),
                Op::Forks => filter!(at, first[0], is_many(first[1 + at])),
                Op::Univ => first[0] | self.atoms.census.ints | self.atoms.census.strings,
                Op::Ints => self.atoms.census.ints,
                Op::Strings => self.atoms.census.strings,
                Op::Size if instruction.arities[1] == 1 => first[0].count_ones() as u64,
                Op::Size => table(memory, a, instruction.arities[1]).size(),
                Op::SumOf => self.atoms.sum(first[0]) as u64,
                Op::Compare(how) => truth!(how.hold(first[0] as i64, second[0] as i64)),
                Op::CompareRows(how, left, right) => {
                    let test = ((left, second), how, (right, &memory[c]));
                    self.sides.filter_set(first[0], test, self.atoms)
                }
                Op::Loop(fold, _) => self.repeat(
                    fold,
                    instruction,
                    &code[next - instruction.body..next],
                    memory,
                ),
                Op::IntegersIn => {
                    table(memory, a, instruction.arities[1]).atoms() & self.atoms.census.numbers
                }
                Op::AtomOf
                | Op::Arithmetic(_)
                | Op::Interval
                | Op::SeqIndices
                | Op::Min
                | Op::Max => self.calculate(instruction.op, first[0] as i64, second[0] as i64),
                _ if matches!(instruction.arities, [2, ..=2, ..=2]) => {
                    self.write_pairs(instruction, memory);
                    continue;
                }
                _ => {
                    write_table(instruction, memory);
                    continue;
                }
            };
        }
    }

    #[inline(never)]
    fn calculate(&mut self, op: Op, a: i64, b: i64) -> u64 {
        let atoms = &mut *self.atoms;
        let int = match op {
            Op::Min => atoms.ints().min().unwrap_or(0),
            Op::Max => atoms.ints().max().unwrap_or(0),
            Op::AtomOf => return 1 << atoms.number(a),
            Op::Interval => return atoms.interval(a, b),
            Op::Arithmetic(op) => {
                atoms.narrow(op.apply(a.into(), b.into(), &self.program.integers))
            }
            _ => {
                let is_index = |i| usize::try_from(i).is_ok_and(|i| i < self.program.max_seq);
                return atoms.ints_where(is_index);
            }
        };
        int as u64
    }

    #[inline(never)]
    fn write_pairs(&mut self, instruction: &Instruction, memory: &mut [Pairs]) {
        let [a, b, c] = instruction.operands;
        let (operands, rest) = memory.split_at_mut(instruction.out);
        let (out, left, right) = (&mut rest[0], &operands[a], &operands[b]);
        match instruction.op {
            Op::Diagonal => fill!(out, atom, left[0], 1 << atom),
            Op::Transpose => pairs::transpose(out, left, !0),
            Op::TransposeWithin => pairs::transpose(out, left, right[0]),
            Op::Closure => pairs::close(out, left),
            Op::Combine(logic) => pairs::combine(out, logic, left, right),
            Op::Join => pairs::join(out, left, right),
            Op::Product => fill!(out, atom, left[0], right[0]),
            Op::KeepHeads => pairs::restrict(out, left[0], right, !0),
            Op::KeepTails => pairs::restrict(out, !0, left, right[0]),
            Op::ComparePairs(how, first, second) => {
                let test = ((first, right), how, (second, &operands[c]));
                self.sides.filter_pairs(out, left, test, self.atoms);
            }
            Op::IntNext => fill!(out, atom, self.atoms.census.ints, {
                let next = self.atoms.value(atom).checked_add(1);
                self.atoms.ints_where(|value| Some(value) == next)
            }),
            op => unreachable!("{op:?} writes no pairs"),
        }
    }

    /// Returns the result's first word.
    #[inline(never)]
    fn repeat(
        &mut self,
        fold: Fold,
        instruction: &Instruction,
        body: &[Instruction],
        memory: &mut [Pairs],
    ) -> u64 {
        let ([domain, value, var], out) = (instruction.operands, instruction.out);
        let [arity, _, value_arity] = instruction.arities;
        memory[out][0] = 0;
        for_each!(atom, memory[domain][0], {
            memory[var][0] = 1 << atom;
            self.run(body, memory, EVERYTHING);
            let word = memory[value][0];
            match fold {
                Fold::Select => memory[out][0] |= ((word != 0) as u64) << atom,
                Fold::Sum => {
                    memory[out][0] = self.atoms.add(memory[out][0] as i64, word as i64) as u64
                }
                Fold::Collect if word == 0 => {}
                Fold::Collect => {
                    let (operands, mut out) = split(memory, out, arity);
                    (out.tails_to_extend(atom)).add(table(operands, value, value_arity));
                }
            }
        });
        memory[out][0]
    }
}

#[inline(never)]
fn write_table(instruction: &Instruction, memory: &mut [Pairs]) {
    let [a, b, _] = instruction.operands;
    let [arity, left_arity, right_arity] = instruction.arities;
    let (operands, mut out) = split(memory, instruction.out, arity);
    let (left, right) = (
        table(operands, a, left_arity),
        table(operands, b, right_arity),
    );
    match instruction.op {
        Op::Combine(logic) => out.combine(logic, left, right),
        Op::Join => out.join(left, right),
        Op::Product => out.product(left, right),
        Op::KeepHeads => out.restrict(left.heads(), right, !0),
        Op::KeepTails => out.restrict(!0, left, right.heads()),
        op => unreachable!("{op:?} writes no table"),
    }
}

#[inline(always)]
fn table(memory: &[Pairs], at: usize, arity: u8) -> Table<'_> {
    Table {
        words: memory[at..].as_flattened(),
        arity: arity as usize,
    }
}

/// The places of an instruction's operands, and that of its result.
#[inline(always)]
fn split(memory: &mut [Pairs], out: usize, arity: u8) -> (&[Pairs], TableMut<'_>) {
    let (operands, rest) = memory.split_at_mut(out);
    let (words, arity) = (rest.as_flattened_mut(), arity as usize);
    (operands, TableMut { words, arity })
}
