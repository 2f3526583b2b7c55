//! Finding an input on which a claim must be false.

use std::collections::BTreeSet;

use crate::inquiry::Inquiry;
use alloy_lite::{Atom, Relation, SigId};
use smallscope_plan::TwoStates;
use smallscope_translate::{Claim, Error, Example, Oracle, Tuple};

/// How many inputs are tried for a claim that the spec lets an output keep or break.
const ATTEMPTS: usize = 4;

/// Tells the input's part of an instance that has two states.
pub(super) struct Fixing {
    existing: SigId,
    sigs: usize,
    fields: usize,
}

pub(super) struct Refuter<'a> {
    pub oracle: &'a mut Oracle,
    /// The spec's conjuncts.
    pub spec: Vec<Claim>,
    pub fixing: Option<&'a Fixing>,
}

pub(super) enum Refutation {
    /// The spec implies the claim.
    Impossible,
    /// Every output that the spec allows on this example's input breaks it.
    Forced(Example),
    Loose,
}

impl Fixing {
    pub fn new(inquiry: &Inquiry, states: &TwoStates) -> Self {
        Self {
            existing: states.existing_before(),
            sigs: inquiry.model().sigs.len(),
            fields: inquiry.model().fields.len(),
        }
    }

    /// The claims that pin `example`'s input and leave its output open.
    fn input(&self, oracle: &Oracle, example: &Example) -> Vec<Claim> {
        let is_existing = |tuple: &Tuple| tuple.relation == Relation::Sig(self.existing);
        let existing = oracle
            .tuples()
            .filter(|&(tuple, claim)| is_existing(tuple) && example.holds(claim));
        let existing: BTreeSet<Atom> = existing.map(|(tuple, _)| tuple.atoms[0]).collect();
        let is_pinned = |tuple: &Tuple| match tuple.relation {
            Relation::Sig(sig) if sig.index() < self.sigs => existing.contains(&tuple.atoms[0]),
            _ => is_existing(tuple) || self.is_of_one_state(tuple),
        };
        let pinned = oracle.tuples().filter(|(tuple, _)| is_pinned(tuple));
        pinned
            .map(|(_, claim)| if example.holds(claim) { claim } else { !claim })
            .collect()
    }

    pub fn is_of_one_state(&self, tuple: &Tuple) -> bool {
        match tuple.relation {
            Relation::Sig(sig) => sig.index() < self.sigs,
            Relation::Field(field) => field.index() < self.fields,
            Relation::Order(_) => false,
        }
    }
}

impl Refuter<'_> {
    /// An instance of the spec of which `claims` are true.
    pub fn find(&mut self, claims: &[Claim]) -> Result<Option<Example>, Error> {
        self.oracle.find(&[&self.spec, claims].concat())
    }

    /// It tries the smallest input first.
    pub fn refute(&mut self, claim: Claim) -> Result<Refutation, Error> {
        let mut wanted = vec![!claim];
        let Some(mut example) = self.find(&wanted)? else {
            return Ok(Refutation::Impossible);
        };
        while let Some(smaller) = self.find(&[
            !claim,
            !self.oracle.size_at_least(self.oracle.size_of(&example)),
        ])? {
            example = smaller;
        }
        for _ in 0..ATTEMPTS {
            if !self.forced(&example, vec![claim])?.is_empty() {
                return Ok(Refutation::Forced(example));
            }
            let others = self.input(&example).into_iter().map(|own| !own);
            wanted.push(self.oracle.any(others));
            match self.find(&wanted)? {
                Some(other) => example = other,
                None => break,
            }
        }
        Ok(Refutation::Loose)
    }

    /// Those of `claims` that are false whatever the spec allows on the example's input.
    pub fn forced(
        &mut self,
        example: &Example,
        mut claims: Vec<Claim>,
    ) -> Result<Vec<Claim>, Error> {
        claims.retain(|&claim| !example.holds(claim));
        if self.fixing.is_none() {
            return Ok(claims);
        }
        let given = [self.input(example), self.spec.clone()].concat();
        loop {
            let one_holds = self.oracle.any(claims.iter().copied());
            match self
                .oracle
                .find_labelled(&[&given[..], &[one_holds]].concat())?
            {
                Some(other) => claims.retain(|&claim| !other.holds(claim)),
                None => return Ok(claims),
            }
        }
    }

    /// Whether the spec allows some output on the example's input.
    pub fn has_output(&mut self, example: &Example) -> Result<bool, Error> {
        let given = [self.input(example), self.spec.clone()].concat();
        Ok(self.oracle.find_labelled(&given)?.is_some())
    }

    fn input(&self, example: &Example) -> Vec<Claim> {
        self.fixing
            .map_or_else(Vec::new, |own| own.input(self.oracle, example))
    }

    /// Some may be of objects that exist only after the call.
    pub fn tuples(&self, example: &Example) -> Vec<Tuple> {
        let is_input = |tuple| self.fixing.is_none_or(|own| own.is_of_one_state(tuple));
        let held = self
            .oracle
            .tuples()
            .filter(|&(tuple, claim)| example.holds(claim) && is_input(tuple));
        held.map(|(tuple, _)| tuple.clone()).collect()
    }
}
