//! Filling the two states of one input, and running a program on them.

use std::cell::Cell;

use super::atoms::Atoms;
use super::compare::Sides;
use super::execute::Execution;
use super::table::{Table, words};
use super::{DoesNotFit, Program};
use crate::{Atom, AtomValue, Instance, State};

/// One relation in one state, from [`Program::slot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(u32);

impl Slot {
    pub(super) const UNREAD: Slot = Slot(0);

    pub(super) fn new(at: u32) -> Self {
        Self(at)
    }

    /// If no formula reads the relation, its tuples need not be inserted.
    pub fn is_read(self) -> bool {
        self != Self::UNREAD
    }
}

/// What a functional field holds. An object is given by its number.
#[derive(Clone, Copy)]
pub enum Datum<'t> {
    None,
    Object(usize),
    Int(i128),
    String(&'t str),
}

/// Runs a [`Program`] on one input after another, without allocating.
///
/// For each input: [`reset`](Self::reset), [`insert`](Self::insert) the tuples of both states,
/// [`run`](Self::run), then ask what [`holds`](Self::holds). The atoms in the tuples come from
/// [`object`](Self::object), [`int`](Self::int) and [`string`](Self::string), and last until the
/// next reset. They never fail: `run` tells if there were too many.
pub struct Machine {
    program: Program,
    /// Of the state before, and of the state after.
    inputs: [Vec<Slot>; 2],
    memory: Vec<u64>,
    atoms: Atoms,
    sides: Sides,
    /// Takes the rows that nothing reads.
    unread: [u64; words(2)],
}

impl Machine {
    pub(super) fn new(program: Program) -> Self {
        let mut memory = vec![0; program.code.words];
        for &(at, value) in &program.code.constants {
            memory[at as usize] = value;
        }
        let inputs_of = |state: State| {
            let own = program.inputs.iter().filter(|(key, _)| key.0 == state);
            own.map(|(_, &slot)| slot).collect()
        };
        Self {
            inputs: [State::Before, State::After].map(inputs_of),
            sides: Sides::new(),
            unread: [0; _],
            memory,
            atoms: program.atoms.clone(),
            program,
        }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Empties both states.
    #[inline]
    pub fn reset(&mut self) {
        self.reset_after();
        for slot in &self.inputs[0] {
            self.memory[slot.0 as usize] = 0;
        }
    }

    /// Empties the state after, and forgets all literals but the scope's. The state before may
    /// stay only if it has [no other](Self::has_only_literals_in_scope).
    #[inline]
    pub fn reset_after(&mut self) {
        self.atoms.census = self.program.atoms.census;
        for slot in &self.inputs[1] {
            self.memory[slot.0 as usize] = 0;
        }
    }

    #[inline]
    pub fn has_only_literals_in_scope(&self) -> bool {
        self.atoms.has_same_literals(&self.program.atoms)
    }

    /// Objects are numbered from 0, across all signatures and both states. The atom of each is its
    /// number, so it is enough to name the last.
    #[inline]
    pub fn object(&mut self, index: usize) -> Atom {
        Atom::new(self.atoms.object(index))
    }

    /// Also makes the integer a member of `Int`.
    #[inline(always)]
    pub fn int(&mut self, value: i128) -> Atom {
        Atom::new(self.atoms.int(value))
    }

    /// Also makes the string a member of `String`.
    pub fn string(&mut self, text: &str) -> Atom {
        Atom::new(self.atoms.string(text))
    }

    /// The tuple must have the relation's arity. An atom of a subsignature must be inserted into
    /// each of its ancestors too, and into [`Program::slot_of_objects`].
    #[inline(always)]
    pub fn insert(&mut self, slot: Slot, tuple: &[Atom]) {
        if !slot.is_read() {
            return;
        }
        let table = Table {
            memory: Cell::from_mut(&mut self.memory[..]).as_slice_of_cells(),
            at: slot.0 as usize,
            arity: tuple.len(),
        };
        let bit = |atom: &Atom| atom.index() % 64;
        match tuple {
            [] => {}
            [atom] => table.set_heads(table.heads() | 1 << bit(atom)),
            [from, to] => table.pairs().insert(bit(from), bit(to)),
            [head, rest @ ..] => table.insert(bit(head), &mut rest.iter().map(bit)),
        }
    }

    /// Adds these objects to a set.
    #[inline(always)]
    pub fn insert_objects(&mut self, slot: Slot, objects: impl Iterator<Item = usize>) {
        if slot.is_read() {
            self.memory[slot.0 as usize] |= objects.fold(0, |set, object| set | 1 << (object % 64));
        }
    }

    /// Makes each datum all that a relation of two columns relates its object to.
    #[inline(always)]
    pub fn set_rows<'t>(&mut self, slot: Slot, rows: impl Iterator<Item = (usize, Datum<'t>)>) {
        let table = match slot.is_read() {
            true => self.memory[slot.0 as usize..].first_chunk_mut(),
            false => Some(&mut self.unread),
        };
        let table: &mut [u64; words(2)] = table.expect("a table lies within memory");
        let mut heads = table[0];
        for (object, datum) in rows {
            let atom = match datum {
                Datum::Object(target) => target,
                Datum::Int(value) => self.atoms.int(value),
                Datum::String(text) => self.atoms.string(text),
                Datum::None => {
                    heads &= !(1 << (object % 64));
                    continue;
                }
            };
            heads |= 1 << (object % 64);
            table[1 + object % 64] = 1 << (atom % 64);
        }
        table[0] = heads;
    }

    /// Inserts a whole state, the slow way. Objects must have the same order in both states'
    /// universes.
    pub fn insert_instance(&mut self, state: State, instance: &Instance) {
        let mut objects = 0;
        let universe = &instance.universe;
        let atoms = universe.atoms().map(|atom| match universe.value(atom) {
            AtomValue::Int(value) => self.int(*value),
            AtomValue::Str(text) => self.string(text),
            AtomValue::Object => {
                objects += 1;
                self.object(objects - 1)
            }
        });
        let atoms: Vec<Atom> = atoms.collect();
        for (relation, tuples) in instance.relations() {
            let slot = self.program.slot(state, relation);
            let is_top_level = self.program.top_level_sigs.contains(&relation);
            let objects = self.program.slot_of_objects(state).filter(|_| is_top_level);
            for tuple in tuples {
                let tuple: Vec<Atom> = tuple.iter().map(|atom| atoms[atom.index()]).collect();
                self.insert(slot, &tuple);
                self.insert(objects.unwrap_or(Slot::UNREAD), &tuple);
            }
        }
    }

    /// Evaluates every formula.
    pub fn run(&mut self) -> Result<(), DoesNotFit> {
        if self.atoms.fit() {
            let mut execution = Execution {
                program: &self.program,
                memory: Cell::from_mut(&mut self.memory[..]).as_slice_of_cells(),
                atoms: &mut self.atoms,
                sides: &mut self.sides,
            };
            execution.run(&self.program.code.instructions);
        }
        self.atoms.fit().then_some(()).ok_or(DoesNotFit)
    }

    /// The value of a formula, by its position in the program, after a run that fitted.
    #[inline]
    pub fn holds(&self, formula: usize) -> bool {
        self.memory[self.program.results[formula] as usize] != 0
    }
}
