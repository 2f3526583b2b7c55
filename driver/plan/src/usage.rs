//! Which integers a condition names, which fields it reads, and which it does arithmetic on.

use std::collections::BTreeSet;

use alloy_lite::{
    Child, Expr, ExprKind, FactOrigin, FieldId, Formula, IntKind, IntOp, Model, Relation,
};

use crate::Plan;
use crate::forms::{as_field, as_join};
use crate::ownership::FACTS_FILE;

pub(crate) fn integer_literals<'f>(formulas: impl IntoIterator<Item = &'f Formula>) -> Vec<i128> {
    let mut literals = Vec::new();
    for formula in formulas {
        Child::Formula(formula).for_each_descendant(&mut |term| {
            let Child::Int(int) = term else { return };
            match int.kind() {
                IntKind::Constant(value) => literals.push(*value),
                // This is what `negate[n]` expands to.
                IntKind::Binary(IntOp::Subtract, left, right) => {
                    if let (IntKind::Constant(0), IntKind::Constant(value)) =
                        (left.kind(), right.kind())
                    {
                        literals.extend(value.checked_neg());
                    }
                }
                _ => {}
            }
        });
    }
    literals
}

/// How a precondition uses the fields of an input.
#[derive(Default)]
pub(crate) struct Usage {
    pub read: BTreeSet<FieldId>,
    /// The operands of arithmetic, and the ends of a quantifier's range. The circuit has a gate for
    /// each possible result, so it grows quickly when their values are far apart.
    pub computed: BTreeSet<FieldId>,
}

impl Usage {
    pub fn of_precondition(plan: &Plan) -> Self {
        let model = &*plan.problem.model;
        let facts = model.facts.iter().filter(|fact| {
            let file = model.sources.file(fact.formula.span().file);
            fact.origin == FactOrigin::Written && file.name != FACTS_FILE
        });
        let formulas = facts.map(|fact| &fact.formula).chain(&plan.problem.goals);
        Self::of(model, formulas)
    }

    pub fn of<'f>(model: &Model, formulas: impl IntoIterator<Item = &'f Formula>) -> Self {
        let mut usage = Self::default();
        for formula in formulas {
            Child::Formula(formula).for_each_descendant(&mut |term| match term {
                Child::Expr(expr) if matches!(expr.kind(), ExprKind::Interval(..)) => {
                    term.for_each_child(&mut |end| usage.add_operands(end));
                }
                Child::Expr(expr) => usage.read.extend(as_field(expr)),
                Child::Int(int) => match int.kind() {
                    IntKind::Binary(..) | IntKind::Sum(..) => usage.add_operands(term),
                    IntKind::SumOf(set) if !is_single(model, set) => usage.add_operands(term),
                    _ => {}
                },
                Child::Formula(_) => {}
            });
        }
        usage
    }

    /// The fields under a `#` are only counted.
    fn add_operands(&mut self, term: Child) {
        match term {
            Child::Int(int) if matches!(int.kind(), IntKind::Cardinality(_)) => {}
            Child::Int(_) => term.for_each_child(&mut |child| self.add_operands(child)),
            Child::Expr(expr) if matches!(expr.kind(), ExprKind::Int(_)) => {
                term.for_each_child(&mut |child| self.add_operands(child));
            }
            _ => term.for_each_descendant(&mut |part| {
                if let Child::Expr(expr) = part {
                    self.computed.extend(as_field(expr));
                }
            }),
        }
    }
}

/// Whether `expr` is a path such as `node.left.key` or `v[i]`, which leads to one integer at most.
fn is_single(model: &Model, expr: &Expr) -> bool {
    if let Some((left, right)) = as_join(expr) {
        return is_single(model, left) && is_single(model, right);
    }
    match *expr.kind() {
        ExprKind::Relation { relation, .. } => match relation {
            Relation::Field(field) => model.field(field).is_functional(),
            Relation::Sig(sig) => model.sig(sig).is_one(),
            Relation::Order(_) => true,
        },
        ExprKind::Var { .. } | ExprKind::Int(_) | ExprKind::IntNext => true,
        _ => false,
    }
}
