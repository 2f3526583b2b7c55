//! Solving a linear inequality for a variable.
//!
//! A variable that has no value yet stands for its own limit, so in `i < j and j < #v`, `i` is at
//! most `#v - 2`.

use alloy_lite::{Child, ExprKind, IntExpr, IntKind, IntOp, Span, VarId};

use super::region::{Region, extreme};
use super::{Claim, Extent, Inner, Search};
use crate::exact::terms::{arithmetic, constant, set_of};
use crate::forms::{in_any_state, is_var};

/// The claim `slope * x + squares * x * x <= constant + terms`, each term with its factor.
#[derive(Default)]
struct Inequality {
    slope: i128,
    squares: i128,
    constant: i128,
    terms: Vec<(i128, IntExpr)>,
}

impl Search<'_, '_> {
    /// Where `less <= more + slack`.
    pub(super) fn at_most(&mut self, less: &IntExpr, more: &IntExpr, slack: i128) -> Region {
        let mut inequality = Inequality {
            constant: slack,
            ..Inequality::default()
        };
        let target = self.target();
        let reads_it = less.free_vars().contains(&target) || more.free_vars().contains(&target);
        let mut solved = || {
            reads_it.then_some(())?;
            self.add(more, 1, &mut inequality)?;
            self.add(less, -1, &mut inequality)?;
            inequality.solved(less.span())
        };
        solved().unwrap_or_default()
    }

    /// Where `number` lies between two integers that can be read where the range is.
    pub(super) fn within(&mut self, number: &IntExpr, low: IntExpr, high: IntExpr) -> Region {
        let sides = [(1, low), (-1, high)].map(|(sign, end)| {
            let mut inequality = Inequality {
                terms: vec![(-sign, end)],
                ..Inequality::default()
            };
            self.add(number, sign, &mut inequality)?;
            inequality.solved(number.span())
        });
        sides
            .into_iter()
            .flatten()
            .fold(Region::everywhere(), Region::and)
    }

    /// Adds `factor * int`, or something no less, to the greater side.
    fn add(&mut self, int: &IntExpr, factor: i128, to: &mut Inequality) -> Option<()> {
        let (span, target) = (int.span(), self.target());
        let is_target =
            |int: &IntExpr| matches!(int.kind(), IntKind::SumOf(set) if is_var(set, target));
        self.visits += 1;
        match int.kind() {
            _ if self.visits > super::MAX_VISITS => return None,
            IntKind::Constant(value) => {
                to.constant = to.constant.checked_add(value.checked_mul(factor)?)?
            }
            _ if self.is_known(Child::Int(int)) => {
                to.terms
                    .push((factor, self.at_home(&set_of(int.clone())).summed(span)));
            }
            IntKind::Binary(op @ (IntOp::Add | IntOp::Subtract), left, right) => {
                self.add(left, factor, to)?;
                self.add(
                    right,
                    if *op == IntOp::Add {
                        factor
                    } else {
                        factor.checked_neg()?
                    },
                    to,
                )?;
            }
            IntKind::Binary(IntOp::Multiply, left, right) => match (left.kind(), right.kind()) {
                (IntKind::Constant(scale), _) => {
                    self.add(right, factor.checked_mul(*scale)?, to)?
                }
                (_, IntKind::Constant(scale)) => self.add(left, factor.checked_mul(*scale)?, to)?,
                _ if is_target(left) && is_target(right) => {
                    to.squares = to.squares.checked_sub(factor)?
                }
                _ => return None,
            },
            IntKind::SumOf(set) => match (set.kind(), in_any_state(set).kind()) {
                (_, &ExprKind::Var { var, .. }) if var == target => {
                    to.slope = to.slope.checked_sub(factor)?
                }
                (_, &ExprKind::Var { var, .. }) => {
                    to.terms.push((factor, self.end_of(var, factor > 0)?))
                }
                (ExprKind::At(state, inner), _) => {
                    self.in_state(*state, |this| this.add(&inner.summed(span), factor, to))?
                }
                _ => return None,
            },
            _ => return None,
        }
        Some(())
    }

    /// The greatest value that an inner variable can have where it matters, or the least.
    fn end_of(&mut self, var: VarId, is_high: bool) -> Option<IntExpr> {
        (!self.targets.contains(&var)).then_some(())?;
        let inner = self.inner.iter().rfind(|inner| inner.decls[0].var == var)?;
        let Inner {
            decls,
            claim,
            state,
        } = inner.clone();
        let (bound, model) = (&decls[0].bound, self.typing.model);
        decls[0].is_first_order().then_some(())?;
        self.in_state(state, |this| {
            if this.is_known(Child::Expr(bound))
                && this.typing.of(bound).extent == Extent::Finite
                && !matches!(bound.kind(), ExprKind::Ints)
            {
                return Some(extreme(&this.at_home(bound), is_high, model));
            }
            let (body, value) = claim?;
            this.region_of(&decls, Claim::Is(&body, value))
                .end(is_high, model, bound.span())
        })
    }
}

impl Inequality {
    fn solved(&self, span: Span) -> Option<Region> {
        let scaled = |(factor, term): &(i128, IntExpr)| match factor {
            1 => term.clone(),
            _ => arithmetic(IntOp::Multiply, term, &constant(*factor, span)),
        };
        // Dividing by -1 is the usual case, and is done here, once.
        let sign = if self.slope < 0 { -1 } else { 1 };
        let terms = self
            .terms
            .iter()
            .map(|(factor, term)| Some((factor.checked_mul(sign)?, term.clone())));
        let terms: Vec<_> = terms.collect::<Option<_>>()?;
        let offset = (self.constant != 0 || terms.is_empty())
            .then_some(constant(self.constant.checked_mul(sign)?, span));
        let sum = (terms.iter().map(scaled).chain(offset))
            .reduce(|sum, term| arithmetic(IntOp::Add, &sum, &term))?;
        // Rounding toward zero can only add an integer to the region.
        let limit = match self.slope.checked_abs()? {
            0 | 1 => sum,
            slope => arithmetic(IntOp::Divide, &sum, &constant(slope, span)),
        };
        match (self.slope, self.squares) {
            (1.., 0) => Some(Region::between(None, Some(limit))),
            (..0, 0) => Some(Region::between(Some(limit), None)),
            // No integer is further from zero than its square.
            (0, 1..) => Some(Region::between(
                Some(scaled(&(-1, limit.clone()))),
                Some(limit),
            )),
            _ => None,
        }
    }
}
