//! Which state a condition reads, and which Rust values.

use std::collections::HashSet;

use alloy_lite::{
    Child, Decl, Diagnostic, Expr, ExprKind, FieldId, Formula, Kind, Model, Relation, SigId, Span,
    State,
};
use smallscope_runtime::Schema;

use super::layout::Layout;
use super::mismatch::no_rust_type;

pub(crate) struct Reads<'a> {
    pub schema: &'a Schema,
    pub model: &'a Model,
    pub layout: &'a Layout,
}

/// Visits each term with the state in which it is read, parents first.
pub fn walk<'f>(formula: &'f Formula, mut visit: impl FnMut(Child<'f>, State)) {
    let mut seen = HashSet::new();
    let mut pending = vec![(Child::Formula(formula), State::Before)];
    while let Some((term, state)) = pending.pop() {
        if seen.insert((term.id(), state)) {
            visit(term, state);
            let first_child = pending.len();
            term.for_each_child(&mut |child| pending.push((child, term.state().unwrap_or(state))));
            pending[first_child..].reverse();
        }
    }
}

/// The first prime or `after`.
pub(crate) fn mention_of_after(formula: &Formula) -> Option<Span> {
    let mut found = None;
    walk(formula, |term, _| {
        found = found.or((term.state() == Some(State::After)).then(|| term.span()))
    });
    found
}

pub(crate) fn decls(term: Child<'_>) -> &[Decl] {
    match term {
        Child::Formula(formula) => formula.kind().decls(),
        Child::Expr(expr) => expr.kind().decls(),
        Child::Int(int) => int.kind().decls(),
    }
}

impl Reads<'_> {
    pub fn depends_on_the_call(&self, formula: &Formula) -> bool {
        let mut depends = false;
        walk(formula, |term, state| {
            let Child::Expr(expr) = term else { return };
            depends |= state == State::After
                && match *expr.kind() {
                    ExprKind::Relation { relation, .. } => self.may_change(relation),
                    ExprKind::Univ | ExprKind::Iden => true,
                    _ => false,
                };
        });
        depends
    }

    /// Whether it holds Rust objects, or is a field of some.
    pub fn may_change(&self, relation: Relation) -> bool {
        !self.layout.is_constant(self.model, self.sig_of(relation))
    }

    /// Whether no Rust type declares it, as for the state in a spec of sequences.
    pub fn is_state(&self, field: FieldId) -> bool {
        self.layout.rust_field(self.model, field).is_none() && Some(field) != self.layout.by_value
    }

    /// The position of the function's parameter that `field` holds.
    pub fn parameter(&self, field: FieldId) -> Option<usize> {
        let (owner, index) = self.layout.rust_field(self.model, field)?;
        (owner == smallscope_runtime::SigId::CALL && index < self.schema.parameters.len())
            .then_some(index)
    }

    fn sig_of(&self, relation: Relation) -> SigId {
        match relation {
            Relation::Sig(sig) => sig,
            Relation::Field(field) => self.model.field(field).owner,
            Relation::Order(order) => self.model.order(order).sig,
        }
    }

    /// Refuses a signature that no Rust type stands for: it would be empty for every input.
    pub fn refuse_unknown_sigs(&self, formula: &Formula) -> Result<(), Diagnostic> {
        let mut unknown = None;
        walk(formula, |term, _| {
            if let (Child::Expr(expr), None) = (term, &unknown) {
                unknown = self.unknown_to_rust(expr);
            }
        });
        unknown.map_or(Ok(()), Err)
    }

    fn unknown_to_rust(&self, expr: &Expr) -> Option<Diagnostic> {
        let ExprKind::Relation { relation, .. } = *expr.kind() else {
            return None;
        };
        let sig = self.sig_of(relation);
        let holds_constants = self
            .layout
            .constants
            .iter()
            .any(|&one| self.model.ancestors(one).any(|ancestor| ancestor == sig));
        let is_enum = self.layout.all_values().any(|values| values.sig == sig);
        (self.layout.is_constant(self.model, sig) && !holds_constants && !is_enum).then(|| {
            no_rust_type(self.model, sig).label(expr.span(), "so this would always be empty")
        })
    }
}
