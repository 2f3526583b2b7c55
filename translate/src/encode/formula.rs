//! Translating formulas.

use alloy_lite::{BinaryOp, Child, Comparison, Expr, ExprKind, Formula, FormulaKind, Quantifier};
use smallvec::SmallVec;

use super::matrix::{Key, Matrix};
use super::translator::{STEPS_PER_TERM, Translator, needs_two_states};
use crate::circuit::Gate;
use crate::error::Result;

/// Where a formula stands, which decides whether its quantifiers may be given witnesses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Context {
    /// The truth value that can only help the whole to hold; `None` if either may.
    pub wanted: Option<bool>,
    /// Whether the whole holds only if this has the wanted value.
    pub is_required: bool,
    /// Whether a first-order existential gets a witness, rather than one case for each atom.
    pub names_witnesses: bool,
}

impl Context {
    pub const NEUTRAL: Context = Context {
        wanted: None,
        is_required: false,
        names_witnesses: false,
    };

    pub fn asserted(names_witnesses: bool) -> Self {
        Self {
            wanted: Some(true),
            is_required: true,
            names_witnesses,
        }
    }

    pub fn negated(self) -> Self {
        Self {
            wanted: self.wanted.map(|wanted| !wanted),
            ..self
        }
    }

    /// For an operand of a connective that has the value `unanimous` only if all operands do.
    fn operand(self, unanimous: bool) -> Self {
        Self {
            is_required: self.is_required && self.wanted == Some(unanimous),
            ..self
        }
    }

    fn optional(self) -> Self {
        Self {
            is_required: false,
            ..self
        }
    }

    /// For the body of a quantifier that is unrolled.
    pub fn repeated(self) -> Self {
        Self {
            wanted: self.wanted,
            ..Self::NEUTRAL
        }
    }
}

impl Translator<'_> {
    pub fn formula(&mut self, formula: &Formula, context: Context) -> Result<Gate> {
        let key = self
            .instantiation(Child::Formula(formula))
            .map(|key| (key, context));
        if let Some(&gate) = key.as_ref().and_then(|key| self.cache.formulas.get(key)) {
            return Ok(gate);
        }
        let gate = self.new_formula(formula, context)?;
        self.steps += STEPS_PER_TERM;
        self.reserve(0, formula.span())?;
        if let Some(key) = key {
            self.cache.formulas.insert(key, gate);
        }
        Ok(gate)
    }

    fn new_formula(&mut self, formula: &Formula, context: Context) -> Result<Gate> {
        Ok(match formula.kind() {
            FormulaKind::Constant(value) => Gate::constant(*value),
            FormulaKind::Not(body) => !self.formula(body, context.negated())?,
            FormulaKind::And(parts) => self.connective(parts, true, context)?,
            FormulaKind::Or(parts) => self.connective(parts, false, context)?,
            FormulaKind::Implies(premise, conclusion) => {
                let context = context.operand(false);
                match self.formula(premise, context.negated())? {
                    Gate::FALSE => Gate::TRUE,
                    premise => {
                        let conclusion = self.formula(conclusion, context)?;
                        self.circuit.implies(premise, conclusion)
                    }
                }
            }
            FormulaKind::Iff(left, right) => {
                let (left, right) = (
                    self.formula(left, Context::NEUTRAL)?,
                    self.formula(right, Context::NEUTRAL)?,
                );
                self.circuit.iff(left, right)
            }
            FormulaKind::IfElse(test, then, otherwise) => {
                let test = self.formula(test, Context::NEUTRAL)?;
                let (then, otherwise) = (
                    self.formula(then, context.optional())?,
                    self.formula(otherwise, context.optional())?,
                );
                self.circuit.if_else(test, then, otherwise)
            }
            FormulaKind::In(part, whole) => self.is_subset(part, whole)?,
            FormulaKind::Equal(left, right) => self.are_equal(left, right)?,
            FormulaKind::Count(quantifier, set) => {
                let set = self.expr(set)?;
                self.has_count(*quantifier, &set)
            }
            FormulaKind::Compare(op, left, right) => self.compare(*op, left, right)?,
            FormulaKind::Quantified(quantifier, decls, body) => {
                self.quantified(*quantifier, decls, body, context)?
            }
            FormulaKind::Call(_, body) => self.formula(body, context)?,
            FormulaKind::At(..) => return Err(needs_two_states(formula.span())),
        })
    }

    /// A conjunction if `unanimous` is true, else a disjunction.
    fn connective(&mut self, parts: &[Formula], unanimous: bool, context: Context) -> Result<Gate> {
        let context = if parts.len() == 1 {
            context
        } else {
            context.operand(unanimous)
        };
        let mut undecided: SmallVec<[Gate; 8]> = SmallVec::new();
        for part in parts {
            match self.formula(part, context)?.negated_if(!unanimous) {
                Gate::FALSE => return Ok(Gate::constant(!unanimous)),
                Gate::TRUE => {}
                agrees => undecided.push(agrees),
            }
        }
        Ok(self.circuit.all_of(&undecided).negated_if(!unanimous))
    }

    fn is_subset(&mut self, part: &Expr, whole: &Expr) -> Result<Gate> {
        let part = self.expr(part)?;
        let whole = match whole.kind() {
            ExprKind::Binary(BinaryOp::Product, ..) => self.product_within(&part, whole)?.into(),
            _ => self.expr(whole)?,
        };
        Ok(part.is_subset(&mut self.circuit, &whole))
    }

    /// The tuples of a product that `part` may hold. The whole product can be far larger.
    fn product_within(&mut self, part: &Matrix, product: &Expr) -> Result<Matrix> {
        let (mut pending, mut factors) = (vec![product], Vec::new());
        while let Some(factor) = pending.pop() {
            match factor.kind() {
                ExprKind::Binary(BinaryOp::Product, left, right) => pending.extend([right, left]),
                _ => factors.push(self.expr(factor)?),
            }
        }
        let entries = part.entries.iter().map(|&(key, _)| {
            let atoms = key.atoms(part.arity);
            let mut rest = &atoms[..];
            let gates = factors.iter().map(|factor| {
                factor.get(Key::of(rest.split_off(..factor.arity).unwrap_or_default()))
            });
            (key, self.circuit.all(gates))
        });
        Ok(Matrix::new(part.arity, entries))
    }

    fn are_equal(&mut self, left: &Expr, right: &Expr) -> Result<Gate> {
        if let (ExprKind::Int(left), ExprKind::Int(right)) = (left.kind(), right.kind()) {
            return self.compare(Comparison::Equal, left, right);
        }
        let (left, right) = (self.expr(left)?, self.expr(right)?);
        let (within, covers) = (
            left.is_subset(&mut self.circuit, &right),
            right.is_subset(&mut self.circuit, &left),
        );
        Ok(self.circuit.and(within, covers))
    }

    pub fn has_count(&mut self, quantifier: Quantifier, set: &Matrix) -> Gate {
        let circuit = &mut self.circuit;
        match quantifier {
            Quantifier::All => circuit.all(set.gates()),
            Quantifier::Some => circuit.any(set.gates()),
            Quantifier::No => !circuit.any(set.gates()),
            Quantifier::Lone => set.has_at_most_one(circuit),
            Quantifier::One => {
                let (some, lone) = (circuit.any(set.gates()), set.has_at_most_one(circuit));
                circuit.and(some, lone)
            }
        }
    }
}
