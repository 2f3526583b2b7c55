//! Formulas about which values an input holds, and how many objects.
//!
//! They name only signatures and fields, so they mean the same in every plan of one check.

use std::collections::BTreeSet;

use alloy_lite::{
    BinaryOp, Comparison, Expr, ExprKind, Formula, FormulaKind, IntExpr, IntKind, IntOp,
    Quantifier, Relation, Span,
};
use smallscope_runtime::{Literal, SigId};

use crate::Plan;
use crate::extent::counted_sigs;
use crate::leaves::combined;
use crate::ranges::Range;
use crate::slots::Slot;

/// Some of a slot's values: at least one.
pub(super) type SlotSet<'s> = (Slot<'s>, BTreeSet<Literal>);

pub(super) struct Goals<'p> {
    plan: &'p Plan,
    span: Span,
}

impl<'p> Goals<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let span = plan.model.sig(plan.layout.sig(SigId::CALL)).span;
        Self { plan, span }
    }

    pub fn all(&self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        self.formula(FormulaKind::And(parts.into_iter().collect()))
    }

    pub fn not(&self, formula: Formula) -> Formula {
        self.formula(FormulaKind::Not(formula))
    }

    pub fn holds_any(&self, sets: &[SlotSet]) -> Formula {
        let holds = |set| self.formula(FormulaKind::Count(Quantifier::Some, self.places(set)));
        self.formula(FormulaKind::Or(sets.iter().map(holds).collect()))
    }

    /// A set or a map's keys count once, however many of the values they have.
    pub fn holds_at_most(&self, count: usize, sets: &[SlotSet]) -> Formula {
        self.at_most(sets.iter().map(|set| self.places(set)), count)
    }

    pub fn holds_only(&self, ranges: &[Range]) -> Formula {
        let limited = (ranges.iter()).filter(|range| !range.slot.shape.target.is_relative());
        self.all(limited.map(|range| {
            let allowed = self.values(&range.slot, &range.values);
            let others = self.binary(BinaryOp::Difference, self.expr(ExprKind::Univ), allowed);
            let places = self.binary(BinaryOp::Join, self.column(&range.slot), others);
            self.formula(FormulaKind::Count(Quantifier::No, places))
        }))
    }

    pub fn size_at_most(&self, size: usize) -> Formula {
        let measured = self.plan.problem.measure.iter().map(|&relation| {
            let tuples = self.relation(relation);
            match tuples.arity() {
                // Counting the indices of a sequence takes fewer gates than counting its tuples.
                3 => self.binary(BinaryOp::Join, tuples, self.expr(ExprKind::Univ)),
                _ => tuples,
            }
        });
        self.at_most(measured, size)
    }

    /// Whether one of the types has more objects than its number.
    pub fn exceeds_any(&self, limits: &[(SigId, usize)]) -> Formula {
        self.not(self.all(limits.iter().map(|&(sig, limit)| {
            let sigs = counted_sigs(&self.plan.schema, sig).into_iter();
            let objects = sigs.map(|sig| self.relation(Relation::Sig(self.plan.layout.sig(sig))));
            self.at_most(objects, limit)
        })))
    }

    /// Whether the sets have at most `limit` tuples in all.
    fn at_most(&self, sets: impl Iterator<Item = Expr>, limit: usize) -> Formula {
        let counts = sets.map(|set| self.int(IntKind::Cardinality(set)));
        let total = counts.fold(self.int(IntKind::Constant(0)), |total, count| {
            self.int(IntKind::Binary(IntOp::Add, total, count))
        });
        let limit = self.int(IntKind::Constant(limit as i128));
        self.formula(FormulaKind::Compare(Comparison::LessOrEqual, total, limit))
    }

    /// The objects, with an index or a key if the field has one, that hold one of the values.
    fn places(&self, (slot, values): &SlotSet) -> Expr {
        self.binary(BinaryOp::Join, self.column(slot), self.values(slot, values))
    }

    /// The field, without the columns after the slot's.
    fn column(&self, slot: &Slot) -> Expr {
        let field = self.relation(Relation::Field(self.plan.layout.field_of(slot)));
        match slot.is_key {
            true => self.binary(BinaryOp::Join, field, self.expr(ExprKind::Univ)),
            false => field,
        }
    }

    fn values(&self, slot: &Slot, values: &BTreeSet<Literal>) -> Expr {
        let enumerated = self.plan.layout.values(slot.shape.target);
        let atom = |value: &Literal| match (value, enumerated) {
            (&Literal::Int(index), Some(all)) => {
                self.relation(Relation::Sig(all.values[index as usize]))
            }
            (&Literal::Int(int), None) => {
                self.expr(ExprKind::Int(self.int(IntKind::Constant(int))))
            }
            (Literal::Text(text), _) => self.expr(ExprKind::Str(text.as_str().into())),
        };
        let none = self.expr(ExprKind::None { arity: 1 });
        let atoms = Vec::from_iter(values.iter().map(atom).chain([none]));
        combined(BinaryOp::Union, &atoms)
    }

    fn relation(&self, relation: Relation) -> Expr {
        let arity = self.plan.model.arity(relation);
        self.expr(ExprKind::Relation { relation, arity })
    }

    fn binary(&self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        self.expr(ExprKind::Binary(op, left, right))
    }

    fn formula(&self, kind: FormulaKind) -> Formula {
        Formula::new(kind, self.span)
    }

    fn expr(&self, kind: ExprKind) -> Expr {
        Expr::new(kind, self.span)
    }

    fn int(&self, kind: IntKind) -> IntExpr {
        IntExpr::new(kind, self.span)
    }
}
