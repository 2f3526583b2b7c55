//! Which formulas read what a call returned, and what they say without it.

use std::collections::{BTreeSet, HashSet};

use alloy_lite::{BinaryOp, Child, Expr, ExprKind, Formula, FormulaKind, Relation, State, TermId};
use smallscope_runtime::{Schema, SigId};

use super::super::Layout;

pub(super) struct Results {
    /// `result` itself. None if the calls return nothing.
    field: Option<Relation>,
    /// The signatures that a result may add objects to, and their fields.
    parts: BTreeSet<Relation>,
}

impl Results {
    pub fn new(schema: &Schema, layout: &Layout) -> Self {
        let result = schema.result();
        let shape = result.map(|index| &schema.sig(SigId::CALL).fields[index].shape);
        let (mut pending, mut parts) = (Vec::from_iter(shape), BTreeSet::new());
        while let Some(shape) = pending.pop() {
            pending.extend(shape.key());
            let is_held = |&sig: &SigId| Some(schema.top_level(sig)) == shape.sig();
            for sig in schema.sig_ids().filter(is_held) {
                if parts.insert(Relation::Sig(layout.sig(sig))) {
                    let fields = &schema.sig(sig).fields;
                    parts
                        .extend((0..fields.len()).map(|at| Relation::Field(layout.field(sig, at))));
                    pending.extend(fields.iter().map(|field| &field.shape));
                }
            }
        }
        Self {
            field: result.map(|index| Relation::Field(layout.field(SigId::CALL, index))),
            parts,
        }
    }

    /// Arguments may have the same types as results. In `x in Sig` and `x.field`, it is `x` that tells.
    pub fn are_read_by(&self, formula: &Formula) -> bool {
        let (mut filters, mut mentions) = (HashSet::new(), Vec::new());
        Child::Formula(formula).for_each_descendant(&mut |term| match term {
            Child::Formula(formula) => {
                if let FormulaKind::In(_, filter) = formula.kind() {
                    add_filter(filter, &mut filters);
                }
            }
            Child::Expr(expr) => match expr.kind() {
                ExprKind::Binary(BinaryOp::Join, _, filter) => add_filter(filter, &mut filters),
                &ExprKind::Relation { relation, .. } => mentions.push((relation, expr.id())),
                _ => {}
            },
            Child::Int(_) => {}
        });
        mentions.into_iter().any(|(relation, id)| {
            Some(relation) == self.field || self.parts.contains(&relation) && !filters.contains(&id)
        })
    }

    /// What `formula` implies for any result: the parts that read it become true. Clears
    /// `can_look_ahead` if one of those also reads the later state.
    pub fn ignored(&self, formula: &Formula, can_look_ahead: &mut bool) -> Formula {
        use FormulaKind as F;
        if !self.are_read_by(formula) {
            return formula.clone();
        }
        let mut relax = |part: &Formula| self.ignored(part, can_look_ahead);
        let kind = match formula.kind() {
            F::And(parts) => F::And(parts.iter().map(relax).collect()),
            F::Or(parts) => F::Or(parts.iter().map(relax).collect()),
            F::Call(func, body) => F::Call(*func, relax(body)),
            F::At(State::Before, body) => return relax(body),
            F::Implies(test, then) if !self.are_read_by(test) => {
                F::Implies(test.clone(), relax(then))
            }
            F::IfElse(test, then, otherwise) if !self.are_read_by(test) => {
                F::IfElse(test.clone(), relax(then), relax(otherwise))
            }
            F::IfElse(_, then, otherwise) => F::Or(vec![relax(then), relax(otherwise)]),
            _ => {
                *can_look_ahead &= !formula.names_a_state();
                F::Constant(true)
            }
        };
        Formula::new(kind, formula.span())
    }
}

fn add_filter(filter: &Expr, filters: &mut HashSet<TermId>) {
    if filters.insert(filter.id())
        && let ExprKind::Binary(BinaryOp::Union, left, right) = filter.kind()
    {
        add_filter(left, filters);
        add_filter(right, filters);
    }
}
