//! Translating relational expressions.

use std::rc::Rc;

use alloy_lite::{Atom, AtomValue, BinaryOp, Child, Decl, Expr, ExprKind, Formula, Span, UnaryOp};

use super::closure::closure;
use super::formula::Context;
use super::matrix::{Key, Matrix};
use super::translator::{STEPS_PER_TERM, Translator, needs_two_states};
use crate::circuit::Gate;
use crate::error::{Error, Result};
use crate::limits::{MAX_ARITY, MAX_GATES, MAX_TUPLES};

pub fn constant_set(atoms: impl IntoIterator<Item = Atom>) -> Matrix {
    let mut entries: Vec<_> = atoms
        .into_iter()
        .map(|atom| (Key::of(&[atom]), Gate::TRUE))
        .collect();
    entries.sort_unstable();
    Matrix::new(1, entries)
}

impl Translator<'_> {
    pub fn expr(&mut self, expr: &Expr) -> Result<Rc<Matrix>> {
        self.steps += STEPS_PER_TERM;
        let key = self.instantiation(Child::Expr(expr));
        if let Some(matrix) = key.as_ref().and_then(|key| self.cache.exprs.get(key)) {
            return Ok(Rc::clone(matrix));
        }
        if expr.arity() > MAX_ARITY {
            return Err(Error::too_large(MAX_ARITY, "columns", expr.span()));
        }
        let matrix = self.new_expr(expr)?;

        self.reserve(0, expr.span())?;
        if let Some(key) = key {
            self.cache.exprs.insert(key, Rc::clone(&matrix));
        }
        Ok(matrix)
    }

    fn new_expr(&mut self, expr: &Expr) -> Result<Rc<Matrix>> {
        let span = expr.span();
        let universe = &*self.bounds.universe;
        Ok(Rc::new(match expr.kind() {
            ExprKind::Relation { relation, .. } => return Ok(Rc::clone(&self.relations[relation])),
            ExprKind::Var { var, .. } => {
                let unbound = || {
                    Error::refused(
                        "this parameter has no value",
                        span,
                        "it is read here",
                        "pass it an argument",
                    )
                };
                return self
                    .binding(*var)
                    .map(|binding| Rc::clone(&binding.value))
                    .ok_or_else(unbound);
            }
            ExprKind::None { arity } => Matrix::new(*arity, []),
            ExprKind::Univ => return Ok(Rc::clone(&self.univ)),
            ExprKind::Iden => self.iden(),
            ExprKind::Ints => constant_set(universe.ints().map(|(_, atom)| atom)),
            ExprKind::SeqIndices => self.seq_indices(),
            ExprKind::Strings => constant_set(universe.strings().map(|(_, atom)| atom)),
            ExprKind::IntNext => {
                let successor = |(value, atom): (i128, Atom)| {
                    Some([atom, universe.find(&AtomValue::Int(value.checked_add(1)?))?])
                };
                Matrix::new(
                    2,
                    universe
                        .ints()
                        .filter_map(successor)
                        .map(|pair| (Key::of(&pair), Gate::TRUE)),
                )
                .functional_if(true)
            }
            ExprKind::Str(text) => Matrix::new(
                1,
                [(
                    self.literal_key(AtomValue::Str(text.clone()), span)?,
                    Gate::TRUE,
                )],
            ),
            ExprKind::Int(value) => self.int_atom(value)?,
            ExprKind::Unary(op, operand) => {
                let operand = self.expr(operand)?;
                match op {
                    UnaryOp::Transpose => operand.transposed(),
                    UnaryOp::Closure => return self.closure(operand, span),
                    UnaryOp::ReflexiveClosure => {
                        let iden = self.iden();
                        self.closure(operand, span)?.union(&mut self.circuit, &iden)
                    }
                }
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, span)?,
            ExprKind::IfElse(test, then, otherwise) => {
                let test = self.formula(test, Context::NEUTRAL)?;
                let (then, otherwise) = (self.expr(then)?, self.expr(otherwise)?);
                Matrix::if_else(&mut self.circuit, test, &then, &otherwise)
            }
            ExprKind::Comprehension(decls, body) => {
                self.comprehension(decls, body, expr.arity())?
            }
            ExprKind::At(..) => return Err(needs_two_states(span)),
            ExprKind::Interval(low, high) => self.interval(low, high, span)?,
            ExprKind::IntegersIn(relation) => self.integers_in(relation)?,
            ExprKind::FirstInRows(pairs) => self.first_in_rows(pairs)?,
        }))
    }

    pub fn seq_indices(&self) -> Matrix {
        let indices = 0..self.problem.scope.max_seq as i128;
        constant_set(
            self.bounds
                .universe
                .ints()
                .filter(|(value, _)| indices.contains(value))
                .map(|(_, atom)| atom),
        )
    }

    fn iden(&self) -> Matrix {
        Matrix::new(
            2,
            self.univ
                .entries
                .iter()
                .map(|&(key, gate)| (key.followed_by(key, 1), gate)),
        )
        .functional_if(true)
    }

    pub fn closure(&mut self, relation: Rc<Matrix>, span: Span) -> Result<Rc<Matrix>> {
        if let Some(known) = self.cache.closures.get(&relation) {
            return Ok(Rc::clone(known));
        }
        let max_gates = self.max_gates();
        let paths = Rc::new(
            closure(&mut self.circuit, &relation, max_gates)
                .ok_or_else(|| Error::too_large(MAX_GATES, "gates", span))?,
        );
        self.steps += paths.len();
        self.cache.closures.insert(relation, Rc::clone(&paths));
        Ok(paths)
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, span: Span) -> Result<Matrix> {
        if let (BinaryOp::Join, 1, ExprKind::Unary(UnaryOp::ReflexiveClosure, step)) =
            (op, left.arity(), right.kind())
        {
            return self.reached(left, step, span);
        }
        let (left, right) = (self.expr(left)?, self.expr(right)?);
        self.steps += left.len() + if op == BinaryOp::Join { 0 } else { right.len() };
        match op {
            BinaryOp::Join => self.reserve(left.join_cost(&right), span)?,
            BinaryOp::Product if left.len() * right.len() > MAX_TUPLES => {
                return Err(Error::too_large(MAX_TUPLES, "tuples", span));
            }
            _ => {}
        }
        let circuit = &mut self.circuit;
        Ok(match op {
            BinaryOp::Union => left.union(circuit, &right),
            BinaryOp::Intersection => left.intersection(circuit, &right),
            BinaryOp::Difference => left.filtered(circuit, |key| !right.get(key)),
            BinaryOp::Override => left.overridden(circuit, &right),
            BinaryOp::Join => left.join(circuit, &right),
            BinaryOp::Product => left.product(circuit, &right),
            BinaryOp::DomainRestriction => {
                right.filtered(circuit, |key| left.get(Key::of(&[key.first(right.arity)])))
            }
            BinaryOp::RangeRestriction => {
                left.filtered(circuit, |key| right.get(Key::of(&[key.last()])))
            }
        })
    }

    /// `start.*step`, without `iden`: an atom that a set holds exists, so it needs no gate to say so.
    fn reached(&mut self, start: &Expr, step: &Expr, span: Span) -> Result<Matrix> {
        let (start, step) = (self.expr(start)?, self.expr(step)?);
        self.steps += step.len();
        let paths = self.closure(step, span)?;
        self.reserve(start.join_cost(&paths), span)?;
        let in_univ = |key: Key| Gate::constant(key.last().index() < self.bounds.universe.len());
        let unmoved = start.filtered(&mut self.circuit, in_univ);
        Ok(start
            .join(&mut self.circuit, &paths)
            .union(&mut self.circuit, &unmoved))
    }

    fn comprehension(&mut self, decls: &[Decl], body: &Formula, arity: usize) -> Result<Matrix> {
        let mut entries = Vec::new();
        self.for_each_binding(
            decls,
            Child::Formula(body),
            &mut |translator, tuple, is_in_bounds| {
                let holds = translator.formula(body, Context::NEUTRAL)?;
                entries.extend(
                    (holds != Gate::FALSE)
                        .then(|| (tuple, translator.circuit.and(is_in_bounds, holds))),
                );
                if entries.len() > MAX_TUPLES {
                    Err(Error::too_large(MAX_TUPLES, "tuples", body.span()))
                } else {
                    Ok(())
                }
            },
        )?;
        Ok(Matrix::new(arity, entries))
    }
}
