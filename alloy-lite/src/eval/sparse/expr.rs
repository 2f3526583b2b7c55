//! The tuples of relational expressions.

use super::narrow::Sought;
use super::wide::Direction;
use super::{Evaluator, Outcome, Rel};
use crate::{
    AtomValue, BinaryOp, Decl, Diagnostic, Expr, ExprKind, Formula, Relation, State, UnaryOp, VarId,
};

impl Evaluator<'_> {
    pub(super) fn rel(&mut self, expr: &Expr) -> Outcome<Rel> {
        match expr.kind() {
            ExprKind::Var { var, .. } => self.variable(*var, expr),
            _ => self.cached(
                expr,
                |cache| &mut cache.exprs,
                |this| {
                    let value = this.compute(expr)?;
                    this.spend(value.len(), expr.span())?;
                    Ok(value)
                },
            ),
        }
    }

    fn compute(&mut self, expr: &Expr) -> Outcome<Rel> {
        use ExprKind as E;
        match expr.kind() {
            E::Relation { relation, arity } => Ok(self.relation(*relation, *arity)),
            E::Var { var, .. } => self.variable(*var, expr),
            E::None { arity } => Ok(Rel::empty(*arity)),
            E::Univ => Ok(self.univ().clone()),
            E::Iden => Ok(self.iden()),
            E::Ints => Ok(self.ints.clone()),
            E::SeqIndices => Ok(self.seq_indices()),
            E::Strings => Ok(self.strings.clone()),
            E::IntNext => Ok(self.int_next()),
            E::Str(text) => Ok(self.literal(AtomValue::Str(text.clone()))),
            E::Int(int) => {
                let value = self.number(int)?;
                Ok(self.literal(AtomValue::Int(value)))
            }
            E::Unary(UnaryOp::Transpose, operand) => Ok(self.rel(operand)?.rotated().clone()),
            E::Unary(..) => self.row_by_row(expr),
            E::Binary(op, left, right) => self.binary(expr, *op, left, right),
            E::IfElse(test, then, otherwise) => {
                let branch = self.choose(test, then, otherwise)?;
                self.rel(branch)
            }
            E::Comprehension(decls, body) => self.comprehension(expr.arity(), decls, body),
            E::At(state, operand) => self.in_state(*state, |this| this.rel(operand)),
            E::Interval(low, high) => {
                let (low, high) = (self.number(low)?, self.number(high)?);
                self.interval(low, high, expr.span())
            }
            E::IntegersIn(operand) => {
                let atoms = Rel::new(1, self.rel(operand)?.atoms().to_vec());
                Ok(atoms.filter(|tuple| self.int_of(tuple[0]).is_some()))
            }
            E::FirstInRows(pairs) => {
                let mut row = None;
                Ok(self
                    .rel(pairs)?
                    .filter(|pair| row.replace(pair[0]) != Some(pair[0])))
            }
        }
    }

    fn binary(&mut self, whole: &Expr, op: BinaryOp, left: &Expr, right: &Expr) -> Outcome<Rel> {
        use BinaryOp as B;
        match (op, self.is_wide(left), self.is_wide(right)) {
            (B::Join, _, true) if (left.arity(), right.arity()) == (1, 2) => {
                let from = self.rel(left)?;
                self.image(&from, right, Direction::Forward)
            }
            (B::Join, true, _) if (left.arity(), right.arity()) == (2, 1) => {
                let from = self.rel(right)?;
                self.image(&from, left, Direction::Backward)
            }
            (B::Intersection, false, true) => self.sift(left, right, true),
            (B::Intersection, true, false) => self.sift(right, left, true),
            (B::Difference, false, true) => self.sift(left, right, false),
            _ if op != B::Product && self.has_rows(whole) => self.row_by_row(whole),
            _ => Ok(combine(op, &self.rel(left)?, &self.rel(right)?)),
        }
    }

    /// The tuples of `listed` that are in `wide`, or those that are not.
    fn sift(&mut self, listed: &Expr, wide: &Expr, is_inside: bool) -> Outcome<Rel> {
        let mut atoms = Vec::new();
        for tuple in self.rel(listed)?.tuples() {
            if self.contains(wide, tuple)? == is_inside {
                atoms.extend(tuple);
            }
        }
        Ok(Rel::sorted(listed.arity(), atoms))
    }

    fn comprehension(&mut self, arity: usize, decls: &[Decl], body: &Formula) -> Outcome<Rel> {
        let mut atoms = Vec::new();
        self.seek(decls, Sought::in_any_order(body, true), &mut |this| {
            if this.holds(body)? {
                let values = decls.iter().filter_map(|d| this.bindings.value(d.var));
                atoms.extend(values.flat_map(Rel::atoms));
            }
            Ok(false)
        })?;
        Ok(Rel::new(arity, atoms))
    }

    fn variable(&self, var: VarId, expr: &Expr) -> Outcome<Rel> {
        match self.bindings.value(var) {
            // An empty `TupleSet` does not tell its arity.
            Some(value) if value.is_empty() => Ok(Rel::empty(expr.arity())),
            Some(value) => Ok(value.clone()),
            None => {
                let message = format!("`{}` has no value", self.model.var(var).name);
                let error = Diagnostic::error(message).label(expr.span(), "used here");
                Err(Box::new(error))
            }
        }
    }

    fn relation(&mut self, relation: Relation, arity: usize) -> Rel {
        let instance = match (self.state, self.after) {
            (State::After, Some(after)) => after,
            _ => self.before,
        };
        let atoms = instance.tuples(relation).iter().flatten().copied();
        self.relations
            .entry((self.state, relation))
            .or_insert_with(|| Rel::sorted(arity, atoms.collect()))
            .clone()
    }

    fn literal(&mut self, value: AtomValue) -> Rel {
        Rel::single(&[self.universe.add(value)])
    }

    fn iden(&self) -> Rel {
        let pairs = self.univ().atoms().iter().flat_map(|&atom| [atom, atom]);
        Rel::sorted(2, pairs.collect())
    }

    fn seq_indices(&self) -> Rel {
        let indices = 0..self.max_seq as i128;
        self.ints
            .filter(|tuple| self.int_of(tuple[0]).is_some_and(|i| indices.contains(&i)))
    }

    fn int_next(&self) -> Rel {
        let pairs = self.ints.atoms().iter().filter_map(|&atom| {
            let next = AtomValue::Int(self.int_of(atom)?.checked_add(1)?);
            let next = self.universe.find(&next)?;
            self.ints.contains(&[next]).then_some([atom, next])
        });
        Rel::sorted(2, pairs.flatten().collect())
    }
}

pub(super) fn combine(op: BinaryOp, left: &Rel, right: &Rel) -> Rel {
    match op {
        BinaryOp::Union => left.union(right),
        BinaryOp::Intersection => left.intersection(right),
        BinaryOp::Difference => left.difference(right),
        BinaryOp::Override => left.overridden_by(right),
        BinaryOp::Join => left.join(right),
        BinaryOp::Product => left.product(right),
        BinaryOp::DomainRestriction => right.filter(|tuple| left.contains(&tuple[..1])),
        BinaryOp::RangeRestriction => {
            left.filter(|tuple| right.contains(&tuple[tuple.len() - 1..]))
        }
    }
}
