//! Whether an input lies within a plan's scope.

use alloy_lite::AtomValue;
use smallscope_plan::Plan;
use smallscope_runtime::{Form, Heap, ObjectId, SigId, Value};
use smallscope_translate::Domain;

/// How many objects a plan allows, and which integers, strings and indices.
pub(super) struct Bounds<'p> {
    plan: &'p Plan,
    /// By signature, with the field's position.
    domains: Vec<Vec<(usize, &'p Domain)>>,
    /// By signature, for the input at hand.
    counts: Vec<usize>,
}

impl<'p> Bounds<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let mut domains = vec![Vec::new(); plan.schema.sigs.len()];
        let problem = &plan.problem;
        let is_of_tokens = |domain: &Domain| {
            problem.patterns.distinct.contains(&domain.field)
                && domain.column == problem.model.field(domain.field).columns.len()
        };
        for domain in problem.domains.iter().filter(|own| !is_of_tokens(own)) {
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

    pub fn admit(&mut self, heap: &Heap) -> bool {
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
