//! Translating integer expressions.

use alloy_lite::{AtomValue, Child, Comparison, Expr, ExprKind, IntExpr, IntKind, IntOp, Span};

use super::formula::Context;
use super::matrix::Matrix;
use super::number::{Arithmetic, Number};
use super::translator::Translator;
use crate::circuit::{Gate, Unary};
use crate::error::{Error, Result};

impl Translator<'_> {
    pub fn arithmetic(&mut self) -> Arithmetic<'_> {
        Arithmetic {
            circuit: &mut self.circuit,
            integers: &self.problem.scope.integers,
        }
    }

    pub fn compare(&mut self, op: Comparison, left: &IntExpr, right: &IntExpr) -> Result<Gate> {
        let (left, right) = (self.int(left)?, self.int(right)?);
        Ok(self.arithmetic().compare(op, &left, &right))
    }

    /// The set that holds just the atom of an integer.
    pub fn int_atom(&mut self, int: &IntExpr) -> Result<Matrix> {
        let number = self.int(int)?;
        let cases = self.arithmetic().cases(&number).into_iter();
        let entries = cases
            .map(|(value, gate)| Ok((self.literal_key(AtomValue::Int(value), int.span())?, gate)));
        let entries = entries.collect::<Result<_>>()?;
        Ok(Matrix::gathered(&mut self.circuit, 1, entries).functional_if(true))
    }

    pub fn int(&mut self, int: &IntExpr) -> Result<Number> {
        let key = self.instantiation(Child::Int(int));
        if let Some(number) = key.as_ref().and_then(|key| self.cache.ints.get(key)) {
            return Ok(number.clone());
        }
        let number = self.new_int(int)?;
        if let Some(key) = key {
            self.cache.ints.insert(key, number.clone());
        }
        Ok(number)
    }

    fn new_int(&mut self, int: &IntExpr) -> Result<Number> {
        let span = int.span();
        let constant = |value: i128| Ok(Number::constant(self.problem.scope.integers.wrap(value)));
        match int.kind() {
            IntKind::Constant(value) => constant(*value),
            IntKind::Min => constant(
                self.bounds
                    .universe
                    .ints()
                    .next()
                    .map_or(0, |(value, _)| value),
            ),
            IntKind::Max => constant(
                self.bounds
                    .universe
                    .ints()
                    .last()
                    .map_or(0, |(value, _)| value),
            ),
            IntKind::Cardinality(set) => {
                let set = self.expr(set)?;
                self.cardinality(&set, span)
            }
            IntKind::SumOf(set) => self.sum_of(set, span),
            IntKind::Sum(decls, body) => {
                let mut terms = Vec::new();
                self.for_each_binding(
                    decls,
                    Child::Int(body),
                    &mut |translator, _, is_in_bounds| {
                        let term = translator.int(body)?;
                        terms.push(translator.arithmetic().if_else(
                            is_in_bounds,
                            &term,
                            &Number::constant(0),
                        ));
                        translator.reserve(0, span)
                    },
                )?;
                self.total(&terms, span)
            }
            IntKind::Binary(op, left, right) => {
                let (left, right) = (self.int(left)?, self.int(right)?);
                self.apply(*op, &left, &right, span)
            }
            IntKind::IfElse(test, then, otherwise) => {
                let test = self.formula(test, Context::NEUTRAL)?;
                let (then, otherwise) = (self.int(then)?, self.int(otherwise)?);
                Ok(self.arithmetic().if_else(test, &then, &otherwise))
            }
        }
    }

    fn apply(&mut self, op: IntOp, left: &Number, right: &Number, span: Span) -> Result<Number> {
        let cost = self.arithmetic().cost(left, right);
        self.reserve(cost, span)?;
        self.arithmetic().apply(op, left, right).ok_or_else(|| {
            let help =
                "integers never wrap when code is checked: narrow the ranges of the operands";
            Error::refused(
                "this arithmetic has no exact result in 128 bits",
                span,
                "for some values in scope",
                help,
            )
        })
    }

    fn total(&mut self, terms: &[Number], span: Span) -> Result<Number> {
        match terms {
            [] => Ok(Number::constant(0)),
            [only] => Ok(only.clone()),
            _ => {
                let (left, right) = terms.split_at(terms.len() / 2);
                let (left, right) = (self.total(left, span)?, self.total(right, span)?);
                self.apply(IntOp::Add, &left, &right, span)
            }
        }
    }

    fn cardinality(&mut self, set: &Matrix, span: Span) -> Result<Number> {
        let is_lone = set.arity == 1 && set.is_functional;
        let gates: Vec<Gate> = if is_lone {
            vec![self.circuit.any(set.gates())]
        } else {
            set.gates().collect()
        };
        self.reserve(gates.len() * 32, span)?;
        let counts = self.arithmetic().partial_counts(&gates);
        self.total(&counts, span)
    }

    fn sum_of(&mut self, set: &Expr, span: Span) -> Result<Number> {
        if let ExprKind::Int(int) = set.kind() {
            return self.int(int);
        }
        let set = self.expr(set)?;
        let members =
            set.entries
                .iter()
                .filter_map(|&(key, gate)| match self.universe.value(key.last()) {
                    AtomValue::Int(value) => Some((*value, gate)),
                    _ => None,
                });
        let mut members: Vec<(i128, Gate)> = members.collect();
        let circuit = &mut self.circuit;
        if set.is_functional {
            members.push((0, !circuit.any(members.iter().map(|member| member.1))));
            return Ok(Number::Unary(Unary::of_cases(circuit, members)));
        }
        let term = |(value, gate): (i128, Gate)| {
            Number::Unary(Unary::of_cases(circuit, vec![(value, gate), (0, !gate)]))
        };
        let terms: Vec<Number> = members.into_iter().map(term).collect();
        self.total(&terms, span)
    }
}
