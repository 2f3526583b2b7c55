//! Leaving inputs out: those of a smaller scope, and those that are known to fail.

use alloy_lite::AtomValue;
use smallscope_runtime::{Form, Heap, ObjectId, SigId, Value};
use smallscope_translate::Domain;

use super::is_same_input;
use crate::Error;
use crate::judge::Judge;
use alloy_lite::words::count;
use smallscope_plan::Plan;
use smallscope_report::Kept;

pub(crate) struct Sieve {
    /// It demands all that its scope asks of an input, bounds aside.
    earlier: Option<Plan>,
    /// Each demands one predicate.
    known: Vec<(String, Plan)>,
    saved: Vec<Heap>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sifted {
    Run,
    /// The smaller scope had it.
    Earlier,
    Known,
}

impl Sieve {
    /// Each of `known` assumes only its predicate. `None` if nothing is left out.
    pub fn new(
        plan: &Plan,
        earlier: Option<Plan>,
        known: Vec<(String, Plan)>,
        saved: &[Heap],
    ) -> Option<Box<Self>> {
        let in_scope = |(name, mut own): (String, Plan)| {
            own.problem.scope = plan.problem.scope.clone();
            (name, own.demanding_its_precondition(false))
        };
        let as_searched = |mut own: Plan| {
            own.ranging.keep_to_the_scope();
            own.demanding_its_precondition(true)
        };
        (earlier.is_some() || !known.is_empty() || !saved.is_empty()).then(|| {
            Box::new(Self {
                earlier: earlier.map(as_searched),
                known: known.into_iter().map(in_scope).collect(),
                saved: saved.to_vec(),
            })
        })
    }

    pub fn description(&self) -> Kept {
        let predicates = self.known.iter().map(|(name, _)| format!("`{name}`"));
        let saved = (!self.saved.is_empty()).then(|| count(self.saved.len() as u64, "saved input"));
        Kept {
            known: predicates.chain(saved).collect(),
            from_scope: self.earlier.as_ref().map(|plan| plan.scope),
            ..Kept::default()
        }
    }
}

/// One for each thread.
pub(super) struct Sifter<'p> {
    plan: &'p Plan,
    saved: &'p [Heap],
    earlier: Option<(Bounds<'p>, Judge<'p>)>,
    known: Vec<Judge<'p>>,
    /// It stands for the state after, which no precondition reads.
    empty: Heap,
}

impl<'p> Sifter<'p> {
    pub fn new(plan: &'p Plan, sieve: Option<&'p Sieve>) -> Option<Box<Self>> {
        let sieve = sieve?;
        Some(Box::new(Self {
            plan,
            saved: &sieve.saved,
            earlier: (sieve.earlier.as_ref()).map(|plan| (Bounds::new(plan), Judge::new(plan))),
            known: sieve
                .known
                .iter()
                .map(|(_, plan)| Judge::new(plan))
                .collect(),
            empty: Heap::new(&plan.schema),
        }))
    }

    pub fn sift(&mut self, input: &Heap) -> Result<Sifted, Error> {
        // Fitting the bounds is not enough: a precondition that reads `Int` changes with the scope.
        if let Some((bounds, judge)) = &mut self.earlier
            && bounds.admit(input)
            && judge.broken(input, &self.empty)?.is_empty()
        {
            return Ok(Sifted::Earlier);
        }
        for judge in &mut self.known {
            if judge.broken(input, &self.empty)?.is_empty() {
                return Ok(Sifted::Known);
            }
        }
        let is_saved = self
            .saved
            .iter()
            .any(|saved| is_same_input(&self.plan.schema, saved, input));
        Ok(if is_saved { Sifted::Known } else { Sifted::Run })
    }
}

/// How many objects a plan allows, and which integers, strings and indices.
struct Bounds<'p> {
    plan: &'p Plan,
    /// By signature, with the field's position.
    domains: Vec<Vec<(usize, &'p Domain)>>,
    /// By signature, for the input at hand.
    counts: Vec<usize>,
}

impl<'p> Bounds<'p> {
    fn new(plan: &'p Plan) -> Self {
        let mut domains = vec![Vec::new(); plan.schema.sigs.len()];
        for domain in &plan.problem.domains {
            if let Some((owner, field)) = plan.layout.rust_field(&plan.model, domain.field) {
                domains[owner.index()].push((field, domain));
            }
        }
        let counts = vec![0; domains.len()];
        Self {
            plan,
            domains,
            counts,
        }
    }

    fn admit(&mut self, heap: &Heap) -> bool {
        self.counts.fill(0);
        heap.objects().all(|object| {
            let sig = heap.sig(object);
            let mut domains = self.domains[sig.index()].iter();
            domains.all(|&(field, domain)| self.allows(heap, object, field, domain))
                && self.has_room_for(sig)
        })
    }

    fn has_room_for(&mut self, sig: SigId) -> bool {
        let top_level = self.plan.schema.top_level(sig);
        if smallscope_plan::extent::is_empty_variant(&self.plan.schema, sig) {
            return true;
        }
        self.counts[top_level.index()] += 1;
        self.counts[top_level.index()]
            <= self.plan.problem.scope.sigs[self.plan.layout.sig(sig).index()].atoms
    }

    fn allows(&self, heap: &Heap, object: ObjectId, field: usize, domain: &Domain) -> bool {
        let items = heap.items(object, field);
        let is_allowed = |item: &Value| {
            domain.values.iter().any(|allowed| match (item, allowed) {
                (Value::Int(int), AtomValue::Int(allowed)) => int == allowed,
                (Value::Text(text), AtomValue::Str(allowed)) => heap.text(*text) == &**allowed,
                _ => false,
            })
        };
        match (
            &self.plan.schema.sig(heap.sig(object)).fields[field]
                .shape
                .form,
            domain.column,
        ) {
            (Form::Seq { .. }, 1) => items.len() <= domain.values.len(),
            (Form::Map { .. }, column) => items.iter().skip(column - 1).step_by(2).all(is_allowed),
            _ => items.iter().all(is_allowed),
        }
    }
}
