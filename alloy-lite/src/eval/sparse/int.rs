//! The values of integer expressions.

use super::{Evaluator, Outcome};
use crate::{Diagnostic, IntExpr, IntKind, IntOp, Span};

impl Evaluator<'_> {
    pub(super) fn number(&mut self, int: &IntExpr) -> Outcome<i128> {
        self.tabulated(int, |this| this.calculate(int))
    }

    fn calculate(&mut self, int: &IntExpr) -> Outcome<i128> {
        let members = self.ints.atoms().iter();
        let members = members.filter_map(|&atom| self.int_of(atom));
        let span = int.span();
        match int.kind() {
            IntKind::Constant(value) => Ok(self.integers.wrap(*value)),
            IntKind::Min => Ok(members.min().unwrap_or(0)),
            IntKind::Max => Ok(members.max().unwrap_or(0)),
            IntKind::Cardinality(set) => {
                let size = self.size(set, usize::MAX)?;
                Ok(self.integers.wrap(size as i128))
            }
            IntKind::SumOf(set) => {
                let set = self.rel(set)?;
                set.atoms().iter().try_fold(0, |sum, &atom| {
                    self.apply(IntOp::Add, sum, self.int_of(atom).unwrap_or(0), span)
                })
            }
            IntKind::Sum(decls, body) => {
                let mut sum = 0;
                self.search(decls, &mut |this| {
                    let value = this.number(body)?;
                    sum = this.apply(IntOp::Add, sum, value, span)?;
                    Ok(false)
                })?;
                Ok(sum)
            }
            IntKind::Binary(op, left, right) => {
                let (left, right) = (self.number(left)?, self.number(right)?);
                self.apply(*op, left, right, span)
            }
            IntKind::IfElse(test, then, otherwise) => {
                let branch = self.choose(test, then, otherwise)?;
                self.number(branch)
            }
        }
    }

    fn apply(&mut self, op: IntOp, left: i128, right: i128, span: Span) -> Outcome<i128> {
        op.apply(left, right, &self.integers).ok_or_else(|| {
            let error = Diagnostic::error("this arithmetic has no exact result")
                .label(span, format!("its operands are {left} and {right}"))
                .help(
                    "a result must fit in an `i128`, a shift's distance cannot be negative, \
                     and `>>>` cannot shift a negative value",
                );
            let is_shift = matches!(
                op,
                IntOp::ShiftLeft | IntOp::ShiftRight | IntOp::ShiftRightUnsigned
            );
            let is_overflow = !is_shift || op == IntOp::ShiftLeft && right >= 0;
            if is_overflow {
                self.too_costly(error)
            } else {
                Box::new(error)
            }
        })
    }
}
