//! Filling the two states of one input, and running a program on them.

use super::atoms::Atoms;
use super::compare::Sides;
use super::execute::Execution;
use super::schedule::{EVERYTHING, Placed, WORDS_PER_PLACE};
use super::table::words;
use super::{DoesNotFit, Program};
use crate::{Atom, AtomValue, Instance, State};

/// One relation in one state, from [`Program::slot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// Its first word in memory.
    at: usize,
    /// Its bit among the inputs that an instruction reads.
    bit: u64,
}

impl Slot {
    pub(super) const UNREAD: Slot = Slot { at: 0, bit: 0 };

    pub(super) fn new(placed: Placed) -> Self {
        Self {
            at: placed.at * WORDS_PER_PLACE,
            bit: placed.reads & !EVERYTHING,
        }
    }

    /// If no formula reads the relation, its tuples need not be inserted.
    #[inline(always)]
    pub fn is_read(self) -> bool {
        self.at != 0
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
    /// Each with its first word in the last run. Those of the state after come first.
    inputs: Box<[(Slot, u64)]>,
    inputs_after: usize,
    memory: Box<[u64]>,
    atoms: Atoms,
    sides: Sides,
    /// The inputs that differ from the last run in more than their first words.
    changed: u64,
}

impl Machine {
    pub(super) fn new(program: Program) -> Self {
        let mut memory = vec![0; program.code.places * WORDS_PER_PLACE];
        for &(at, value) in &program.code.constants {
            memory[at * WORDS_PER_PLACE] = value;
        }
        let inputs_of = |state: State| {
            let own = program.inputs.iter().filter(move |(key, _)| key.0 == state);
            own.map(|(_, &slot)| (slot, 0))
        };
        Self {
            inputs: inputs_of(State::After)
                .chain(inputs_of(State::Before))
                .collect(),
            inputs_after: inputs_of(State::After).count(),
            sides: Sides::new(),
            changed: EVERYTHING,
            memory: memory.into(),
            atoms: program.atoms.clone(),
            program,
        }
    }

    /// Empties both states.
    #[inline]
    pub fn reset(&mut self) {
        self.empty(self.inputs.len());
    }

    /// Empties the state after, and forgets all literals but the scope's. The state before may
    /// stay only if it has [no other](Self::has_only_literals_in_scope).
    #[inline]
    pub fn reset_after(&mut self) {
        self.empty(self.inputs_after);
    }

    #[inline(always)]
    fn empty(&mut self, mut inputs: usize) {
        self.atoms.census = self.program.atoms.census;
        while inputs > 0 {
            inputs -= 1;
            self.memory[self.inputs[inputs].0.at] = 0;
        }
    }

    #[inline(always)]
    pub fn has_only_literals_in_scope(&self) -> bool {
        self.atoms.has_same_literals(&self.program.atoms)
    }

    /// Objects are numbered from 0, across all signatures and both states. The atom of each is its
    /// number, so it is enough to name the last.
    #[inline(always)]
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
        if tuple.len() > 1 {
            self.changed |= slot.bit;
        }
        let (mut at, mut rest) = (slot.at, tuple);
        while let [atom, later @ ..] = rest {
            let (atom, heads) = (atom.index() & 63, self.memory[at]);
            self.memory[at] = heads | 1 << atom;
            if let [_, ..] = later {
                at += 1 + atom * words(later.len());
                if heads >> atom & 1 == 0 {
                    self.memory[at] = 0;
                }
            }
            rest = later;
        }
    }

    /// Adds an object to a set.
    #[inline(always)]
    pub fn insert_object(&mut self, slot: Slot, object: usize) {
        self.memory[slot.at] |= 1 << (object & 63);
    }

    /// Makes `datum` all that a relation of two columns relates `object` to.
    #[inline(always)]
    pub fn set_row(&mut self, slot: Slot, object: usize, datum: Datum) {
        let object = object & 63;
        let atom = match datum {
            Datum::Object(target) => target,
            Datum::Int(value) => self.atoms.int(value),
            Datum::String(text) => self.atoms.string(text),
            Datum::None => {
                self.memory[slot.at] &= !(1 << object);
                return;
            }
        };
        self.memory[slot.at] |= 1 << object;
        // Emptying a relation leaves its rows, so this one is still that of the last run.
        let (row, new) = (&mut self.memory[slot.at + 1 + object], 1 << (atom & 63));
        self.changed |= if *row == new { 0 } else { slot.bit };
        *row = new;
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
        if !self.atoms.fit() {
            return Err(DoesNotFit);
        }
        let (mut changed, mut inputs) = (self.changed, &mut self.inputs[..]);
        while let [(slot, heads), rest @ ..] = inputs {
            changed |= if *heads == self.memory[slot.at] {
                0
            } else {
                slot.bit
            };
            (*heads, inputs) = (self.memory[slot.at], rest);
        }
        // The bits of other literals than the scope's stand for other values in each run.
        if !self.has_only_literals_in_scope() {
            changed = EVERYTHING;
        }
        let mut execution = Execution {
            program: &self.program,
            atoms: &mut self.atoms,
            sides: &mut self.sides,
        };
        let memory = self.memory.as_chunks_mut().0;
        execution.run(&self.program.code.instructions, memory, changed);
        self.changed = if self.has_only_literals_in_scope() {
            0
        } else {
            EVERYTHING
        };
        if self.atoms.fit() {
            Ok(())
        } else {
            Err(DoesNotFit)
        }
    }

    /// The value of a formula, by its position in the program, after a run that fitted.
    #[inline(always)]
    pub fn holds(&self, formula: usize) -> bool {
        self.memory[self.program.results[formula] * WORDS_PER_PLACE] != 0
    }
}
