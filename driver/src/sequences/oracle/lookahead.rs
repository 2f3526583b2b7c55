//! Looking ahead in the spec, before any output is known, for the calls that lead to a purpose.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::super::calls::Call;
use super::{Belief, Oracle, StateId};
use crate::stop::Stop;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    AnyPurpose,
    /// A call of this operation.
    Operation(usize),
}

/// Where it cannot tell, it takes a goal to be within reach.
#[derive(Default)]
pub(in super::super) struct Lookahead {
    purposes: FxHashMap<(StateId, Call), Vec<usize>>,
    /// None if they are not known.
    later: FxHashMap<(StateId, Call), Option<Rc<[StateId]>>>,
    reaches: FxHashMap<(Goal, StateId, usize), bool>,
}

impl Lookahead {
    /// The positions of the purposes that `call` meets in some state of `belief`.
    pub fn purposes_met(
        &mut self,
        oracle: &mut Oracle,
        belief: Belief,
        call: Call,
    ) -> Result<Vec<usize>, Stop> {
        let mut met = Vec::new();
        for state in oracle.enabling(belief, call)? {
            met.extend_from_slice(self.purposes(oracle, state, call)?);
        }
        met.sort_unstable();
        met.dedup();
        Ok(met)
    }

    /// Whether `call`, or one of the `further` calls after it, can meet a purpose.
    pub fn leads_to_a_purpose(
        &mut self,
        oracle: &mut Oracle,
        belief: Belief,
        call: Call,
        further: usize,
    ) -> Result<bool, Stop> {
        for state in oracle.enabling(belief, call)? {
            if self.leads(oracle, Goal::AnyPurpose, state, call, further)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether some sequence of up to `depth` calls can have one of this operation.
    pub fn may_enable(
        &mut self,
        oracle: &mut Oracle,
        operation: usize,
        depth: usize,
    ) -> Result<bool, Stop> {
        let initial = oracle.initial()?;
        let states = Rc::clone(&oracle.beliefs.items[initial.index()]);
        self.any_reaches(oracle, Goal::Operation(operation), &states, depth)
    }

    fn purposes(
        &mut self,
        oracle: &mut Oracle,
        state: StateId,
        call: Call,
    ) -> Result<&[usize], Stop> {
        if let Entry::Vacant(entry) = self.purposes.entry((state, call)) {
            let mut met = Vec::new();
            for (position, purpose) in oracle.rules().machine.purposes.iter().enumerate() {
                let formula = std::slice::from_ref(&purpose.condition);
                met.extend(oracle.all_hold(formula, state, call)?.then_some(position));
            }
            entry.insert(met);
        }
        Ok(&self.purposes[&(state, call)])
    }

    /// `state` enables `call`.
    fn leads(
        &mut self,
        oracle: &mut Oracle,
        goal: Goal,
        state: StateId,
        call: Call,
        further: usize,
    ) -> Result<bool, Stop> {
        let is_met = match goal {
            Goal::AnyPurpose => !self.purposes(oracle, state, call)?.is_empty(),
            Goal::Operation(operation) => oracle.operation_of(call) == operation,
        };
        if is_met || further == 0 {
            return Ok(is_met);
        }
        match self.later(oracle, state, call)? {
            Some(states) => self.any_reaches(oracle, goal, &states, further),
            None => Ok(true),
        }
    }

    fn any_reaches(
        &mut self,
        oracle: &mut Oracle,
        goal: Goal,
        states: &[StateId],
        calls: usize,
    ) -> Result<bool, Stop> {
        for &state in states.iter().filter(|_| calls > 0) {
            if !self.reaches.contains_key(&(goal, state, calls)) {
                let mut reaches = false;
                for call in oracle.calls.in_scope() {
                    reaches = reaches
                        || oracle.guard_holds(state, call)?
                            && self.leads(oracle, goal, state, call, calls - 1)?;
                }
                self.reaches.insert((goal, state, calls), reaches);
            }
            if self.reaches[&(goal, state, calls)] {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// With no later state at all, the call must be made, so that the fault in the spec shows.
    fn later(
        &mut self,
        oracle: &mut Oracle,
        state: StateId,
        call: Call,
    ) -> Result<Option<Rc<[StateId]>>, Stop> {
        if let Entry::Vacant(entry) = self.later.entry((state, call)) {
            let (rules, operation) = (oracle.rules(), oracle.operation_of(call));
            let mut states = None;
            if rules.machine.operations[operation].can_look_ahead {
                let (instance, before) = (oracle.instance(call, None), oracle.state(state));
                states =
                    oracle.later_states(&rules.effects[operation], None, &instance, &before)?;
            }
            entry.insert(states.filter(|states| !states.is_empty()));
        }
        Ok(self.later[&(state, call)].clone())
    }
}
