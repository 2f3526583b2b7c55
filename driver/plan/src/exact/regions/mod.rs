//! Finding the finite range outside which a variable over `Int` cannot matter.
//!
//! In `all i: Int | 0 <= i and i < n => F` that is the interval from 0 to `n - 1`. In
//! `all i: Int | #elem.i = #elem'.i` it is the integers of the states, since both counts are 0 for
//! any other. This is the range restriction of safe database queries, with linear inequalities.
//!
//! Each function gives a region that the variable must lie in for something to be so. A larger
//! region is always right, and `everywhere` says nothing.

mod linear;
mod region;

use alloy_lite::{
    BinaryOp, Child, Comparison, Decl, Expr, ExprKind, Formula, FormulaKind, IntExpr, IntKind,
    Integers, Quantifier, Rewriter, State, Substitution, UnaryOp, VarId,
};

use self::region::{Part, Region};
use super::terms::{constant, helper};
use super::typing::{Extent, Typing};
use crate::forms::{in_any_state, is_var};

/// Calls can unfold to a huge tree, so a search gives up after this many terms.
const MAX_VISITS: usize = 20_000;

/// What a binding must bring about to have any bearing on its quantifier.
#[derive(Clone, Copy)]
pub(super) enum Claim<'f> {
    Is(&'f Formula, bool),
    IsNonZero(&'f IntExpr),
}

/// A variable that has no value yet where the range is needed.
#[derive(Clone)]
struct Inner {
    /// Its own declaration, and those that follow it.
    decls: Vec<Decl>,
    /// What it was chosen to make true or false.
    claim: Option<(Formula, bool)>,
    state: State,
}

struct Search<'t, 'a> {
    typing: &'t mut Typing<'a>,
    /// The last is the variable at hand. Each earlier one waits for a limit on the next.
    targets: Vec<VarId>,
    inner: Vec<Inner>,
    /// The state in which the range is read.
    home: State,
    visits: usize,
}

/// The values of the first of `decls` for which the others can be chosen so that `claim` holds.
pub(super) fn range(typing: &mut Typing, decls: &[Decl], claim: Claim) -> Option<Expr> {
    let decl = &decls[0];
    (decl.is_first_order() && decl.bound.arity() == 1).then_some(())?;
    let mut search = Search {
        home: typing.state,
        typing,
        targets: Vec::new(),
        inner: Vec::new(),
        visits: 0,
    };
    search.region_of(decls, claim).listed(decl.bound.span())
}

impl Search<'_, '_> {
    fn region_of(&mut self, decls: &[Decl], claim: Claim) -> Region {
        let (decl, depth) = (&decls[0], self.typing.depth());
        self.targets.push(decl.var);
        self.typing.bind(decl);
        let declared = self.member(&decl.variable(decl.bound.span()), &decl.bound);
        let region = self.for_some(&decls[1..], claim).and(declared);
        self.typing.unbind(depth);
        self.targets.pop();
        region
    }

    fn target(&self) -> VarId {
        self.targets[self.targets.len() - 1]
    }

    /// Whether `term` reads the variable, and the search may go on.
    fn enters(&mut self, term: Child) -> bool {
        self.visits += 1;
        self.visits < MAX_VISITS && term.free_vars().contains(&self.target())
    }

    /// Whether `term` can be evaluated where the range is needed.
    fn is_known(&self, term: Child) -> bool {
        let is_inner = |var: &VarId| self.inner.iter().any(|inner| inner.decls[0].var == *var);
        (term.free_vars().iter()).all(|var| !self.targets.contains(var) && !is_inner(var))
    }

    /// `expr` as it is read here, for use where the range is.
    fn at_home(&self, expr: &Expr) -> Expr {
        match self.typing.state {
            state if state == self.home => expr.clone(),
            state => expr.at(state),
        }
    }

    fn in_state<T>(&mut self, state: State, search: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.typing.state, state);
        let found = search(self);
        self.typing.state = outer;
        found
    }

    /// Where some binding of `decls` makes `claim` hold.
    fn for_some(&mut self, decls: &[Decl], claim: Claim) -> Region {
        let (depth, outer, mut region) =
            (self.typing.depth(), self.inner.len(), Region::everywhere());
        for (position, decl) in decls.iter().enumerate() {
            if decl.is_first_order() {
                region = region.and(self.nonempty(&decl.bound));
            }
            self.typing.bind(decl);
            self.inner.push(Inner {
                decls: decls[position..].to_vec(),
                claim: match claim {
                    Claim::Is(body, value) => Some((body.clone(), value)),
                    Claim::IsNonZero(_) => None,
                },
                state: self.typing.state,
            });
        }
        let within = match claim {
            Claim::Is(body, value) => self.formula(body, value),
            Claim::IsNonZero(int) => match self.default_value(int) {
                Some((0, exceptions)) => exceptions,
                _ => Region::everywhere(),
            },
        };
        self.inner.truncate(outer);
        self.typing.unbind(depth);
        region.and(within)
    }

    /// Where `formula` may have `value`.
    fn formula(&mut self, formula: &Formula, value: bool) -> Region {
        use {FormulaKind as F, Quantifier as Q};
        if !self.enters(Child::Formula(formula)) {
            return Region::everywhere();
        }
        match (formula.kind(), value) {
            (F::Not(body), _) => self.formula(body, !value),
            (F::Call(_, body), _) => self.formula(body, value),
            (F::At(state, body), _) => self.in_state(*state, |this| this.formula(body, value)),
            (F::And(parts), true) | (F::Or(parts), false) => (parts.iter())
                .map(|part| self.formula(part, value))
                .fold(Region::everywhere(), Region::and),
            (F::And(parts) | F::Or(parts), _) => (parts.iter())
                .map(|part| self.formula(part, value))
                .fold(Region::nowhere(), Region::or),
            (F::Implies(guard, claim), false) => {
                self.formula(guard, true).and(self.formula(claim, false))
            }
            (F::Implies(guard, claim), true) => {
                self.formula(guard, false).or(self.formula(claim, true))
            }
            (F::Iff(left, right), _) => {
                let branches = [self.formula(right, value), self.formula(right, !value)];
                self.branches(left, branches)
            }
            (F::IfElse(test, then, otherwise), _) => {
                let branches = [then, otherwise].map(|branch| self.formula(branch, value));
                self.branches(test, branches)
            }
            (F::Count(Q::Some | Q::One, set), true) | (F::Count(Q::No | Q::Lone, set), false) => {
                self.nonempty(set)
            }
            (F::Quantified(Q::All, decls, body), false) => {
                self.for_some(decls, Claim::Is(body, false))
            }
            (F::Quantified(Q::Some | Q::One, decls, body), true)
            | (F::Quantified(Q::No | Q::Lone, decls, body), false) => {
                self.for_some(decls, Claim::Is(body, true))
            }
            (F::In(left, right), true) => self.subset(left, right),
            (F::In(left, _), false) => self.nonempty(left),
            (F::Equal(left, right), true) => self.subset(left, right).and(self.subset(right, left)),
            (F::Equal(left, right), false) if is_number(left) && is_number(right) => {
                let [left, right] = [left, right].map(|side| side.summed(side.span()));
                self.comparison(Comparison::Equal, &left, &right, false)
            }
            (F::Equal(left, right), false) => self.nonempty(left).or(self.nonempty(right)),
            (F::Compare(op, left, right), _) => self.comparison(*op, left, right, value),
            _ => Region::everywhere(),
        }
    }

    fn branches(&mut self, test: &Formula, [then, otherwise]: [Region; 2]) -> Region {
        (then.and(self.formula(test, true))).or(otherwise.and(self.formula(test, false)))
    }

    fn subset(&mut self, left: &Expr, right: &Expr) -> Region {
        match self.typing.of(left).is_some {
            true => self.overlap(left, right),
            false => Region::everywhere(),
        }
    }

    /// Where two expressions may share a tuple.
    fn overlap(&mut self, left: &Expr, right: &Expr) -> Region {
        let are_some = self.nonempty(left).and(self.nonempty(right));
        are_some
            .and(self.member(left, right))
            .and(self.member(right, left))
    }

    fn comparison(
        &mut self,
        op: Comparison,
        left: &IntExpr,
        right: &IntExpr,
        value: bool,
    ) -> Region {
        let by_order = match (op, value) {
            (Comparison::Equal, true) => self
                .at_most(left, right, 0)
                .and(self.at_most(right, left, 0)),
            (Comparison::Equal, false) => Region::everywhere(),
            (Comparison::Less, true) => self.at_most(left, right, -1),
            (Comparison::Less, false) => self.at_most(right, left, 0),
            (Comparison::LessOrEqual, true) => self.at_most(left, right, 0),
            (Comparison::LessOrEqual, false) => self.at_most(right, left, -1),
        };
        let (Some(left), Some(right)) = (self.default_value(left), self.default_value(right))
        else {
            return by_order;
        };
        let by_default = match op {
            Comparison::Equal => left.0 == right.0,
            Comparison::Less => left.0 < right.0,
            Comparison::LessOrEqual => left.0 <= right.0,
        };
        match by_default == value {
            true => by_order,
            false => by_order.and(left.1.or(right.1)),
        }
    }

    /// A value that `int` has outside a region, with that region.
    fn default_value(&mut self, int: &IntExpr) -> Option<(i128, Region)> {
        if let IntKind::Constant(value) = *int.kind() {
            return Some((value, Region::nowhere()));
        }
        self.enters(Child::Int(int)).then_some(())?;
        match int.kind() {
            IntKind::SumOf(set) => match set.kind() {
                ExprKind::At(state, inner) => {
                    self.in_state(*state, |this| this.default_value(&inner.summed(int.span())))
                }
                ExprKind::IfElse(test, then, otherwise) => {
                    let [then, otherwise] =
                        [then, otherwise].map(|branch| branch.summed(int.span()));
                    self.default_value(&IntExpr::new(
                        IntKind::IfElse(test.clone(), then, otherwise),
                        int.span(),
                    ))
                }
                _ => Some((0, self.nonempty(set))),
            },
            IntKind::Cardinality(set) => Some((0, self.nonempty(set))),
            IntKind::Sum(decls, body) => Some((0, self.for_some(decls, Claim::IsNonZero(body)))),
            IntKind::Binary(op, left, right) => {
                let (left, right) = (self.default_value(left)?, self.default_value(right)?);
                let value = op.apply(left.0, right.0, &Integers::Exact { values: Vec::new() })?;
                Some((value, left.1.or(right.1)))
            }
            IntKind::IfElse(test, then, otherwise) => [(otherwise, true), (then, false)]
                .into_iter()
                .find_map(|(usual, exception)| {
                    let (value, region) = self.default_value(usual)?;
                    let region = region.or(self.formula(test, exception));
                    region.listed(int.span()).map(|_| (value, region))
                }),
            _ => None,
        }
    }

    /// Where `expr` may have a tuple.
    fn nonempty(&mut self, expr: &Expr) -> Region {
        use {BinaryOp as B, ExprKind as E};
        if matches!(expr.kind(), E::None { .. }) {
            return Region::nowhere();
        }
        if !self.enters(Child::Expr(expr)) {
            return Region::everywhere();
        }
        match expr.kind() {
            E::At(state, operand) => self.in_state(*state, |this| this.nonempty(operand)),
            E::Unary(UnaryOp::Transpose | UnaryOp::Closure, operand)
            | E::IntegersIn(operand)
            | E::Binary(B::Difference, operand, _) => self.nonempty(operand),
            E::Binary(B::Union | B::Override, left, right) => {
                self.nonempty(left).or(self.nonempty(right))
            }
            E::Binary(B::Intersection, left, right) => self.overlap(left, right),
            E::Binary(op, left, right) => {
                let mut region = self.nonempty(left).and(self.nonempty(right));
                for (key, table, is_first) in [(left, right, true), (right, left, false)] {
                    if key.arity() == 1 && *op != B::Product {
                        region = region.and(self.lookup(key, table, is_first));
                    }
                }
                region
            }
            E::IfElse(test, then, otherwise) => {
                let branches = [then, otherwise].map(|branch| self.nonempty(branch));
                self.branches(test, branches)
            }
            E::Comprehension(decls, body) => self.for_some(decls, Claim::Is(body, true)),
            E::Interval(low, high) => self.at_most(low, high, 0),
            _ => Region::everywhere(),
        }
    }

    /// Where `key` may be in the first column of `table`, or in the last.
    fn lookup(&mut self, key: &Expr, table: &Expr, is_first: bool) -> Region {
        if table.arity() == 1 {
            return self.member(key, table);
        }
        let span = table.span();
        let ints = Expr::new(ExprKind::IntegersIn(table.clone()), span);
        let each = Decl::one(helper(self.typing.model)[0], ints);
        let row = match is_first {
            true => each.variable(span).join(table),
            false => table.join(&each.variable(span)),
        };
        let has_row = Formula::count(Quantifier::Some, &row, span);
        let keys = Expr::new(ExprKind::Comprehension(vec![each], has_row), span);
        self.among(key, &keys, table)
    }

    /// Where a tuple of `item` may be in `set`.
    fn member(&mut self, item: &Expr, set: &Expr) -> Region {
        use {BinaryOp as B, ExprKind as E};
        if !self.enters(Child::Expr(item)) {
            return Region::everywhere();
        }
        if item.arity() > 1 {
            let ints = Expr::new(E::IntegersIn(set.clone()), set.span());
            return self.among(item, &ints, set);
        }
        let number = || item.summed(item.span());
        let is_single = is_number(item) || is_var(item, self.target());
        let is_plain =
            self.is_known(Child::Expr(set)) && self.typing.of(set).extent == Extent::Finite;
        match set.kind() {
            _ if is_plain || !is_single => self.among(item, set, set),
            E::SeqIndices => self.at_most(&constant(0, set.span()), &number(), 0),
            E::Interval(low, high) => {
                self.at_most(low, &number(), 0)
                    .and(self.at_most(&number(), high, 0))
            }
            E::Binary(B::Difference, left, _) => self.member(item, left),
            E::Binary(B::Intersection, left, right) => {
                self.member(item, left).and(self.member(item, right))
            }
            E::Binary(B::Union, left, right) => {
                self.member(item, left).or(self.member(item, right))
            }
            E::Comprehension(decls, body) => {
                let body = Substitution::new([(decls[0].var, item.clone())]).formula(body);
                self.member(item, &decls[0].bound)
                    .and(self.formula(&body, true))
            }
            _ => {
                let region = self.among(item, set, set);
                let is_one = is_number(set)
                    || matches!(set.kind(), E::Var { .. }) && self.typing.of(set).is_lone();
                match is_one {
                    true => region.and(self.comparison(
                        Comparison::Equal,
                        &number(),
                        &set.summed(set.span()),
                        true,
                    )),
                    false => region,
                }
            }
        }
    }

    /// Where each atom of a tuple of `item` may be in `set`, which has only atoms of `source`.
    fn among(&mut self, item: &Expr, set: &Expr, source: &Expr) -> Region {
        let found = self.typing.of(source);
        if !self.enters(Child::Expr(item)) || found.extent != Extent::Finite {
            return Region::everywhere();
        }
        let known = self.is_known(Child::Expr(set)).then(|| self.at_home(set));
        let part = match (found.is_computed, known) {
            (false, known) => Part::Held(known),
            (true, Some(known)) => Part::Computed(known),
            (true, None) => return Region::everywhere(),
        };
        self.in_part(item, &Region::within(vec![part]))
    }

    fn in_part(&mut self, item: &Expr, part: &Region) -> Region {
        match item.kind() {
            _ if is_var(in_any_state(item), self.target()) => part.clone(),
            ExprKind::Binary(BinaryOp::Product, left, right) => {
                self.in_part(left, part).and(self.in_part(right, part))
            }
            ExprKind::Binary(BinaryOp::Union, left, right) => {
                self.in_part(left, part).or(self.in_part(right, part))
            }
            // As in `v[plus[i, 1]]`.
            ExprKind::Int(number) => {
                let end = |is_high| part.end(is_high, self.typing.model, item.span());
                let ends = end(false).zip(end(true));
                ends.map_or_else(Region::everywhere, |(low, high)| {
                    self.within(number, low, high)
                })
            }
            _ => Region::everywhere(),
        }
    }
}

/// Whether it is written as one integer: a literal, a count or arithmetic.
fn is_number(expr: &Expr) -> bool {
    matches!(in_any_state(expr).kind(), ExprKind::Int(_))
}
