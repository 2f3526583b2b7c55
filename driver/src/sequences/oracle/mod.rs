//! Tracking the states of the spec that fit the calls and outputs so far. Each question is put to
//! the spec once.

mod assignments;
mod lookahead;
mod rejection;
mod solver;
mod thresholds;
mod world;

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use alloy_lite::{Diagnostic, Instance, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallscope_runtime::Heap;
use smallscope_translate::Interrupt;

use self::assignments::{Assigned, Constraint};
pub(super) use self::lookahead::Lookahead;
use self::solver::Solver;
use self::world::{State, World};
use super::calls::{Call, Calls, Output, Outputs, with_output};
use crate::Error;
use crate::stop::Stop;
use smallscope_plan::{
    Machine, Obligation, Operation, Plan, Snapshot, left_open, ok_variant, operation_of,
};

/// The most states that may fit one sequence.
const MAX_STATES: usize = 4096;
/// An oracle is full at this weight. A unit is an answer, a tuple of a state, or about 100 bytes.
const CAPACITY: usize = 150_000;
/// It may always hold this many times what its first use left in it. Looking ahead for a purpose
/// can fill it at once, and a new one would only do the same.
const LEAST_USES: usize = 4;
/// Of a call, an output, or the evaluator's form of the two.
const WEIGHT_OF_A_HEAP: usize = 10;

alloy_lite::index_type!(StateId);
alloy_lite::index_type!(
    /// The states that fit a sequence. There are none once the spec has nothing more to say of it.
    pub(in super::super) Belief
);

/// With no spec, every call is enabled, and every output allowed but for a test's `Err`.
pub(super) struct Oracle<'m> {
    pub plan: &'m Plan,
    pub calls: Calls,
    pub outputs: Outputs,
    rules: Option<&'m Rules>,
    /// Whether there is no spec, and a call of a test may return an `Err`.
    forbids_errors: bool,
    solver: Solver,
    states: Numbered<State>,
    /// Of all the states together.
    tuples: usize,
    capacity: Option<usize>,
    beliefs: Numbered<[StateId]>,
    initial: Option<Belief>,
    instances: FxHashMap<(Call, Option<Output>), Rc<Instance>>,
    guards: FxHashMap<(StateId, Call), bool>,
    known: FxHashMap<(Belief, Call), Option<usize>>,
    successors: FxHashMap<(StateId, Call, Output), Rc<[StateId]>>,
    next: FxHashMap<(Belief, Call, Output), Option<Belief>>,
}

pub(super) struct Rules {
    pub machine: Machine,
    /// By operation.
    outcomes: Vec<Constraint>,
    effects: Vec<Constraint>,
}

struct Numbered<T: ?Sized> {
    items: Vec<Rc<T>>,
    numbers: FxHashMap<Rc<T>, usize>,
}

impl<T: ?Sized + Eq + Hash> Numbered<T> {
    fn new() -> Self {
        Self {
            items: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }

    fn number(&mut self, item: Rc<T>) -> usize {
        *self.numbers.entry(Rc::clone(&item)).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

impl Rules {
    pub fn new(plan: &Plan, machine: Machine) -> Self {
        let constraint = |conditions| Constraint::new(&plan.model, &machine.fields, conditions);
        let outcome = |operation: &Operation| constraint(operation.outcome.clone());
        let effect = |operation: &Operation| constraint(operation.effect.clone());
        Self {
            outcomes: machine.operations.iter().map(outcome).collect(),
            effects: machine.operations.iter().map(effect).collect(),
            machine,
        }
    }
}

impl<'m> Oracle<'m> {
    pub fn new(
        plan: &'m Plan,
        rules: Option<&'m Rules>,
        calls: Calls,
        interrupt: Interrupt,
    ) -> Self {
        Self {
            forbids_errors: ok_variant(&plan.schema).is_some() && !plan.obligations.is_empty(),
            rules,
            plan,
            calls,
            outputs: Outputs::default(),
            solver: Solver::new(interrupt),
            states: Numbered::new(),
            tuples: 0,
            capacity: None,
            beliefs: Numbered::new(),
            initial: None,
            instances: FxHashMap::default(),
            guards: FxHashMap::default(),
            known: FxHashMap::default(),
            successors: FxHashMap::default(),
            next: FxHashMap::default(),
        }
    }

    pub fn machine(&self) -> Option<&'m Machine> {
        self.rules.map(|rules| &rules.machine)
    }

    /// Whether any output can be wrong.
    pub fn reads_outputs(&self) -> bool {
        self.rules.is_some() || self.forbids_errors
    }

    /// Whether it remembers so much that a new one should take its place. It is asked between uses.
    pub fn is_full(&mut self) -> bool {
        let heaps = self.calls.added() + self.outputs.len() + self.instances.len();
        let answers = self.guards.len() + self.successors.len() + self.next.len();
        let weight = WEIGHT_OF_A_HEAP * heaps + answers + self.known.len() + self.tuples;
        if answers > 0 {
            self.capacity
                .get_or_insert(CAPACITY.max(LEAST_USES * weight));
        }
        weight > self.capacity.unwrap_or(CAPACITY)
    }

    pub fn operation_of(&self, call: Call) -> usize {
        operation_of(&self.plan.schema, self.calls.heap(call))
    }

    pub fn error(&self, diagnostic: Diagnostic) -> Stop {
        Error::at(diagnostic, &self.plan.model.sources).into()
    }

    pub fn initial(&mut self) -> Result<Belief, Stop> {
        let (None, Some(rules)) = (self.initial, self.rules) else {
            return Ok(self.initial.unwrap_or_default());
        };
        let Machine {
            fields,
            init,
            init_span,
            ..
        } = &rules.machine;
        let no_call = world::instance(self.plan, &Heap::new(&self.plan.schema));
        let constraint = Constraint::new(&self.plan.model, fields, init.clone());
        let states = self.later_states(
            &constraint,
            Some(("init", *init_span)),
            &no_call,
            &State::new(),
        )?;
        let states = states.ok_or_else(|| self.too_many(*init_span))?;
        self.initial = self.belief(states.to_vec());
        self.initial.ok_or_else(|| {
            let why = Diagnostic::error("the spec has no initial state")
                .label(*init_span, "no state satisfies this and the facts");
            self.error(why)
        })
    }

    /// The position of the first predicate by which `call` is a known failure, in some state.
    pub fn known_as(&mut self, belief: Belief, call: Call) -> Result<Option<usize>, Stop> {
        let Some(machine) = self.machine().filter(|own| !own.known.is_empty()) else {
            return Ok(None);
        };
        if let Some(&answer) = self.known.get(&(belief, call)) {
            return Ok(answer);
        }
        let mut answer = None;
        for state in self.enabling(belief, call)? {
            for (position, known) in machine.known.iter().enumerate() {
                if self.all_hold(std::slice::from_ref(&known.condition), state, call)? {
                    answer = Some(answer.unwrap_or(position).min(position));
                }
            }
        }
        self.known.insert((belief, call), answer);
        Ok(answer)
    }

    pub fn enables(&mut self, belief: Belief, call: Call) -> Result<bool, Stop> {
        Ok(self.rules.is_none() || !self.enabling(belief, call)?.is_empty())
    }

    /// Whether every state of `belief` enables `call`. Only then can what the call does be a failure.
    pub fn surely_enables(&mut self, belief: Belief, call: Call) -> Result<bool, Stop> {
        if self.rules.is_none() {
            return Ok(true);
        }
        let enabling = self.enabling(belief, call)?.len();
        Ok(enabling > 0 && enabling == self.beliefs.items[belief.index()].len())
    }

    /// `None` if no state allows the output, or none enables the call. If the object may have been
    /// in a state that does not, any output is allowed, and the belief then enables nothing.
    pub fn next(
        &mut self,
        belief: Belief,
        call: Call,
        output: Output,
    ) -> Result<Option<Belief>, Stop> {
        if let Some(&known) = self.next.get(&(belief, call, output)) {
            return Ok(known);
        }
        if self.rules.is_none() {
            let heap = self.heap(call, Some(output));
            let broken = Snapshot::new(self.plan, &heap, &heap.unchanged())
                .broken(0..self.plan.obligations.len())?;
            return Ok(*self
                .next
                .entry((belief, call, output))
                .or_insert(broken.is_empty().then_some(belief)));
        }
        let mut states = Vec::new();
        for state in self.enabling(belief, call)? {
            states.extend_from_slice(&self.successors(state, call, output)?);
        }
        let mut next = self.belief(states);
        if next.is_none() && self.enables(belief, call)? && !self.surely_enables(belief, call)? {
            next = Some(Belief::new(self.beliefs.number([].into())));
        }
        if next.is_some_and(|next| self.beliefs.items[next.index()].len() > MAX_STATES) {
            return Err(
                self.too_many(self.rules().machine.operations[self.operation_of(call)].span)
            );
        }
        self.next.insert((belief, call, output), next);
        Ok(next)
    }

    /// How many tuples its states have together, which is what judging the next call costs.
    pub fn weight(&self, belief: Belief) -> usize {
        self.states_of(belief).map(|state| 1 + state.len()).sum()
    }

    /// The same for the same states, in any oracle.
    pub fn hash(&self, belief: Belief) -> u64 {
        let hashes = self
            .states_of(belief)
            .map(|state| FxBuildHasher.hash_one(state));
        hashes.fold(0, u64::wrapping_add)
    }

    fn states_of(&self, belief: Belief) -> impl Iterator<Item = &State> {
        let states = self.beliefs.items.get(belief.index()).into_iter();
        (states.flat_map(|states| states.iter())).map(|state| &*self.states.items[state.index()])
    }

    fn rules(&self) -> &'m Rules {
        self.rules.expect("only a spec has states")
    }

    fn belief(&mut self, mut states: Vec<StateId>) -> Option<Belief> {
        states.sort_unstable();
        states.dedup();
        (!states.is_empty()).then(|| Belief::new(self.beliefs.number(states.into())))
    }

    fn state(&self, id: StateId) -> Rc<State> {
        Rc::clone(&self.states.items[id.index()])
    }

    fn enabling(&mut self, belief: Belief, call: Call) -> Result<Vec<StateId>, Stop> {
        let mut states = Vec::new();
        for &state in Rc::clone(&self.beliefs.items[belief.index()]).iter() {
            states.extend(self.guard_holds(state, call)?.then_some(state));
        }
        Ok(states)
    }

    fn guard_holds(&mut self, state: StateId, call: Call) -> Result<bool, Stop> {
        if let Some(&known) = self.guards.get(&(state, call)) {
            return Ok(known);
        }
        let rules = self.rules();
        let guard = &rules.machine.operations[self.operation_of(call)].guard;
        let holds = guard.is_empty() || self.all_hold(guard, state, call)?;
        self.guards.insert((state, call), holds);
        Ok(holds)
    }

    /// Before the call.
    fn all_hold(
        &mut self,
        conditions: &[Obligation],
        state: StateId,
        call: Call,
    ) -> Result<bool, Stop> {
        self.solver.check_interrupt()?;
        self.refuse_wide(conditions, call, None)?;
        let instance = self.instance(call, None);
        Ok(World::new(self.plan, &instance, &self.state(state)).satisfies(None, conditions)?)
    }

    fn successors(
        &mut self,
        state: StateId,
        call: Call,
        output: Output,
    ) -> Result<Rc<[StateId]>, Stop> {
        if let Some(known) = self.successors.get(&(state, call, output)) {
            return Ok(Rc::clone(known));
        }
        let (rules, operation) = (self.rules(), self.operation_of(call));
        self.refuse_wide(
            &rules.machine.operations[operation].outcome,
            call,
            Some(output),
        )?;
        let instance = self.instance(call, Some(output));
        let Operation { name, span, .. } = &rules.machine.operations[operation];
        let states = self.later_states(
            &rules.outcomes[operation],
            Some((name, *span)),
            &instance,
            &self.state(state),
        )?;
        let states = states.ok_or_else(|| self.too_many(*span))?;
        self.successors
            .insert((state, call, output), Rc::clone(&states));
        Ok(states)
    }

    /// `None` if there are too many. If the constraint is the whole of a `predicate`, with this name
    /// and place, it must say something of each field.
    fn later_states(
        &mut self,
        constraint: &Constraint,
        predicate: Option<(&str, Span)>,
        call: &Instance,
        state: &State,
    ) -> Result<Option<Rc<[StateId]>>, Stop> {
        self.solver.check_interrupt()?;
        let rules = self.rules();
        let world = World::new(self.plan, call, state);
        let fields = &rules.machine.fields;
        let states = match constraint.assigned_states(&world, fields)? {
            Assigned::All(states) => states,
            Assigned::Partly { settled, open } => {
                let field = rules
                    .machine
                    .framed
                    .iter()
                    .find(|field| open.contains(field));
                if let (Some((name, span)), Some(&field)) = (predicate, field) {
                    let mut why = left_open(&self.plan.model, name, span, field);
                    why.notes.push(format!(
                        "that happens for this call and state:{}",
                        self.plan.draw(&world.evaluator(None))
                    ));
                    return Err(self.error(why));
                }
                let states = (self.solver).states(
                    &world,
                    &constraint.conditions,
                    &settled,
                    MAX_STATES + 1,
                )?;
                let may_be_undefined = constraint
                    .conditions
                    .iter()
                    .any(|own| own.defined.is_some());
                for state in states.iter().filter(|_| may_be_undefined) {
                    world.satisfies(Some(state), &constraint.conditions)?;
                }
                states
            }
        };
        let is_within_limit = states.len() <= MAX_STATES;
        let number = |state: State| {
            let (known, weight) = (self.states.items.len(), 1 + state.len());
            let number = self.states.number(Rc::new(state));
            self.tuples += weight * usize::from(number == known);
            StateId::new(number)
        };
        Ok(is_within_limit.then(|| states.into_iter().map(number).collect()))
    }

    fn heap(&self, call: Call, output: Option<Output>) -> Heap {
        let output = output.map(|output| self.outputs.heap(output));
        with_output(&self.plan.schema, self.calls.heap(call), output)
    }

    fn refuse_wide(
        &self,
        conditions: &[Obligation],
        call: Call,
        output: Option<Output>,
    ) -> Result<(), Error> {
        if !self.plan.has_u128() {
            return Ok(());
        }
        let values = self.plan.wide_values(&self.heap(call, output));
        (self.plan).refuse_wide(&values, conditions.iter().map(|own| &own.formula))
    }

    fn instance(&mut self, call: Call, output: Option<Output>) -> Rc<Instance> {
        if !self.instances.contains_key(&(call, output)) {
            let instance = world::instance(self.plan, &self.heap(call, output));
            self.instances.insert((call, output), Rc::new(instance));
        }
        Rc::clone(&self.instances[&(call, output)])
    }

    fn too_many(&self, span: Span) -> Stop {
        let why = format!("more than {MAX_STATES} states of the spec fit one sequence");
        self.error(
            Diagnostic::error(why)
                .label(span, "after this")
                .help("leave fewer choices open, or have a result tell which was made"),
        )
    }
}
