//! What to point at when a formula fails, besides the atoms that its variables are bound to.

use std::collections::BTreeSet;

use alloy_lite::{
    Atom, BinaryOp, Child, Evaluator, Explanation, Expr, ExprKind, Formula, FormulaKind, IntKind,
    Model, Quantifier, Relation, State, TupleSet,
};

use smallscope_plan::{PARAMETER_SUFFIX, walk};

/// The names of the fields that `culprit` reads.
pub(super) fn fields(model: &Model, culprit: &Formula) -> Vec<String> {
    let mut names = BTreeSet::new();
    walk(culprit, |term, _| {
        if let Child::Expr(expr) = term
            && let ExprKind::Relation {
                relation: Relation::Field(field),
                ..
            } = *expr.kind()
        {
            let name = &model.field(field).name;
            names.insert(
                name.strip_suffix(PARAMETER_SUFFIX)
                    .unwrap_or(name)
                    .to_owned(),
            );
        }
    });
    names.into_iter().collect()
}

/// The atoms of the tuples that one side of the culprit has and should not.
pub(super) fn atoms(evaluator: &mut Evaluator, explanation: &Explanation) -> BTreeSet<Atom> {
    for (var, tuples) in &explanation.bindings {
        evaluator.bind(*var, tuples);
    }
    let mut reader = Reader {
        evaluator,
        state: explanation.state,
    };
    let sides = match explanation.culprit.kind() {
        // Both holders of `a.key < b.key` are to blame.
        FormulaKind::Compare(_, left, right) => {
            let reads = [left, right]
                .into_iter()
                .filter_map(|side| match side.kind() {
                    IntKind::SumOf(read) if owners_and_field(read).is_some() => Some((read, None)),
                    _ => None,
                });
            reads.collect()
        }
        _ if explanation.is_true => Vec::new(),
        FormulaKind::In(left, right) => vec![(left, Some(right))],
        FormulaKind::Equal(left, right) => vec![(left, Some(right)), (right, Some(left))],
        FormulaKind::Count(Quantifier::No | Quantifier::Lone | Quantifier::One, operand) => {
            vec![(operand, None)]
        }
        _ => Vec::new(),
    };
    // An operand that was too wide to list has no atoms to point at.
    let is_listed = |side: &Expr| {
        let mut operands = explanation.operands.iter();
        operands.any(|operand| operand.span == side.span())
    };
    let blamed = sides
        .into_iter()
        .filter(|&(side, allowed)| is_listed(side) && allowed.is_none_or(is_listed))
        .filter_map(|(side, allowed)| reader.excess(side, allowed));
    blamed.flatten().collect()
}

/// Of `x.f`.
fn owners_and_field(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match expr.kind() {
        ExprKind::Binary(BinaryOp::Join, owners, field)
            if owners.arity() == 1 && matches!(field.kind(), ExprKind::Relation { .. }) =>
        {
            Some((owners, field))
        }
        _ => None,
    }
}

struct Reader<'r, 'm> {
    evaluator: &'r mut Evaluator<'m>,
    state: State,
}

impl Reader<'_, '_> {
    /// For `x.f`, these are the members of `x` whose `f` is wrong, not the wrong values.
    fn excess(&mut self, side: &Expr, allowed: Option<&Expr>) -> Option<Vec<Atom>> {
        let allowed = allowed.map_or(Some(TupleSet::new()), |allowed| self.value(allowed))?;
        Some(match owners_and_field(side) {
            Some((owners, field)) => {
                let (owners, tuples) = (self.value(owners)?, self.value(field)?);
                let is_wrong = |tuple: &&Vec<Atom>| {
                    owners.contains(&tuple[..1]) && !allowed.contains(&tuple[1..])
                };
                tuples
                    .iter()
                    .filter(is_wrong)
                    .map(|tuple| tuple[0])
                    .collect()
            }
            None => self
                .value(side)?
                .difference(&allowed)
                .flatten()
                .copied()
                .collect(),
        })
    }

    fn value(&mut self, expr: &Expr) -> Option<TupleSet> {
        let in_state = Expr::new(ExprKind::At(self.state, expr.clone()), expr.span());
        self.evaluator.expr(&in_state).ok()
    }
}
