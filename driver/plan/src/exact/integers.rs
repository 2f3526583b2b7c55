//! Rewriting a condition so that `Int` means every integer, though only a few can be listed.
//!
//! A variable over `Int` gets the finite range in which it matters (see [`super::regions`]). An
//! infinite set that is only probed, as in `x in Int` or `r.univ`, is cut down to the values that
//! probe it. Any other use of one is refused. `seq/Int`, `String`, `univ` and `next` go the same way.

use alloy_lite::{
    BinaryOp, Child, Comparison, Decl, Diagnostic, Expr, ExprKind, Formula, FormulaKind, IntExpr,
    IntKind, IntOp, Quantifier, Rewriter, Span, State, UnaryOp,
};
use rustc_hash::FxHashMap;

use super::regions::{self, Claim};
use super::terms::{arithmetic, children, constant, helper, set_of};
use super::typing::{Exists, Extent, Key, Typing};
use crate::excerpt;
use crate::forms::in_any_state;

pub(super) struct Bounder<'t, 'a> {
    typing: &'t mut Typing<'a>,
    /// Each entry holds the term that it was made from, so that no other term can take its id.
    formulas: FxHashMap<Key, [Formula; 2]>,
    exprs: FxHashMap<Key, [Expr; 2]>,
    ints: FxHashMap<Key, [IntExpr; 2]>,
    refusal: Option<Diagnostic>,
}

/// The atoms that an infinite set is asked about.
#[derive(Clone)]
struct Probe {
    /// The integers, unless the states hold them all.
    ints: Option<Expr>,
    /// Whether it has objects that may exist only in the other state.
    crosses_states: bool,
}

impl Probe {
    /// Whether `univ` has all of its atoms, as the evaluators list it.
    fn is_plain(&self) -> bool {
        self.ints.is_none() && !self.crosses_states
    }
}

impl<'t, 'a> Bounder<'t, 'a> {
    /// `rewrite` is given the rewriter, and applies it to one term.
    pub fn run<T>(
        typing: &'t mut Typing<'a>,
        rewrite: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, Diagnostic> {
        let mut bounder = Self {
            typing,
            formulas: FxHashMap::default(),
            exprs: FxHashMap::default(),
            ints: FxHashMap::default(),
            refusal: None,
        };
        let term = rewrite(&mut bounder);
        bounder.refusal.map_or(Ok(term), Err)
    }

    fn extent(&mut self, expr: &Expr) -> Extent {
        self.typing.of(expr).extent
    }

    /// Refuses `expr` if it has endlessly many tuples.
    pub fn must_be_finite(&mut self, expr: &Expr) {
        if self.extent(expr) == Extent::Infinite {
            self.refuse_as_infinite(expr);
        }
    }

    fn refuse_as_infinite(&mut self, expr: &Expr) {
        self.refusal.get_or_insert_with(|| {
            Diagnostic::error("this set may be infinite, so it cannot be listed")
                .label(expr.span(), "in a check, `Int` is every integer, and `String` every string")
                .help("bound it at both ends, as in `{ i: Int | 0 <= i and i <= #s and i !in s }`, or use a set that the states hold, such as `v.inds`")
        });
    }

    fn refuse_as_unbounded(&mut self, decl: &Decl) {
        let model = self.typing.model;
        let (name, bound) = (&model.var(decl.var).name, decl.bound.span());
        let text = excerpt(&model.sources, bound);
        self.refusal.get_or_insert_with(|| {
            Diagnostic::error(format!("nothing bounds the values of `{text}` that matter here"))
                .label(bound, "there are endlessly many, and only some could be tried")
                .help(format!("bound the variable at both ends, as in `all {name}: Int | 0 <= {name} and {name} < end => …`, or range over a set such as `v.inds`"))
                .help("to say that `a` is a multiple of `b`, write `rem[a, b] = 0`")
        });
    }

    /// Rewrites `decls`, and then the body within their scope.
    fn scoped<T>(&mut self, decls: &[Decl], body: impl FnOnce(&mut Self) -> T) -> (Vec<Decl>, T) {
        let (depth, mut rewritten) = (self.typing.depth(), Vec::new());
        for decl in decls {
            let bound = self.expr(&decl.bound);
            rewritten.push(Decl { bound, ..*decl });
            self.typing.bind(&rewritten[rewritten.len() - 1]);
        }
        let body = body(self);
        self.typing.unbind(depth);
        (rewritten, body)
    }

    /// Gives each infinite bound the finite part outside which `claim` cannot hold. Returns the
    /// position of the first that has none.
    fn bound(&mut self, decls: &mut [Decl], claim: Claim) -> Option<usize> {
        let (depth, mut unbounded) = (self.typing.depth(), None);
        for position in 0..decls.len() {
            if self.extent(&decls[position].bound) == Extent::Infinite {
                match regions::range(self.typing, &decls[position..], claim) {
                    Some(range) => {
                        let probe = Probe {
                            ints: Some(range),
                            crosses_states: false,
                        };
                        let bound = self.restricted(&decls[position].bound, &probe);
                        decls[position].bound = self.typing.as_finite(&bound);
                    }
                    None => unbounded = unbounded.or(Some(position)),
                }
            }
            self.typing.bind(&decls[position]);
        }
        self.typing.unbind(depth);
        unbounded
    }

    /// As [`Self::bound`], where the order of the variables is free and each must have a bound.
    fn bound_all(&mut self, decls: &mut [Decl], claim: Claim) {
        // In `all i: Int, n: Node | i < n.len => …`, only `n` first gives `i` a bound.
        let read = Vec::from_iter(
            decls
                .iter()
                .flat_map(|decl| decl.bound.free_vars().to_vec()),
        );
        decls.sort_by_key(|decl| {
            matches!(decl.bound.kind(), ExprKind::Ints) && !read.contains(&decl.var)
        });
        if let Some(position) = self.bound(decls, claim) {
            self.refuse_as_unbounded(&decls[position]);
        }
    }

    fn probe(&mut self, finite: &Expr, columns: std::ops::Range<usize>) -> Probe {
        let found = self.typing.of(finite);
        let is_here = |exists| exists == Exists::Always || exists == self.typing.here();
        let ints = || Expr::new(ExprKind::IntegersIn(finite.clone()), finite.span());
        let has_other_state = finite.names_a_state() || !finite.free_vars().is_empty();
        let mut columns = found.columns[columns].iter();
        Probe {
            ints: found.is_computed.then(ints),
            crosses_states: columns.any(|atoms| match atoms.exists {
                Exists::Unknown => has_other_state && !self.typing.has_one_heap,
                exists => !is_here(exists),
            }),
        }
    }

    /// `open` as far as these columns of `other` can tell, if that is finite.
    fn probed(&mut self, open: &Expr, other: &Expr, columns: std::ops::Range<usize>) -> Expr {
        if self.extent(open) == Extent::Finite || self.extent(other) == Extent::Infinite {
            return open.clone();
        }
        let probe = self.probe(other, columns);
        self.restricted(open, &probe)
    }

    /// An expression that the evaluators can list, and that agrees with `expr` on every tuple of
    /// the probe's atoms. For `next` and `iden`, one such atom in a pair is enough.
    fn restricted(&mut self, expr: &Expr, probe: &Probe) -> Expr {
        use ExprKind as E;
        if self.extent(expr) == Extent::Finite {
            return expr.clone();
        }
        let (span, [x, y]) = (expr.span(), helper(self.typing.model));
        let make = |kind| Expr::new(kind, span);
        let union = |left: &Expr, right: &Expr| Expr::binary(BinaryOp::Union, left, right, span);
        let in_both_states = |leaf: Expr| match probe.crosses_states {
            true => union(&leaf.at(State::Before), &leaf.at(State::After)),
            false => leaf,
        };
        let ints = match &probe.ints {
            Some(ints) => make(ints.kind().clone()),
            None => make(E::Ints),
        };
        let each = Decl::one(x, self.typing.as_finite(&ints));
        let number = each.variable(span).summed(span);
        let shifted_by = |distance| {
            let image = arithmetic(IntOp::Add, &number, &constant(distance, span));
            let decls = vec![each.clone(), Decl::one(y, set_of(image))];
            make(E::Comprehension(
                decls,
                Formula::new(FormulaKind::Constant(true), span),
            ))
        };

        let kind = match expr.kind() {
            E::Ints if probe.ints.is_some() => return each.bound,
            E::Ints | E::Strings => return expr.clone(),
            E::Univ | E::Iden | E::Unary(UnaryOp::ReflexiveClosure, _) if probe.is_plain() => {
                return expr.clone();
            }
            E::Univ if probe.ints.is_none() => return in_both_states(expr.clone()),
            E::Univ => return union(&in_both_states(expr.clone()), &each.bound),
            E::Iden if probe.ints.is_none() => return in_both_states(expr.clone()),
            E::Iden => return union(&in_both_states(expr.clone()), &shifted_by(0)),
            E::SeqIndices => {
                let is_index = FormulaKind::Compare(
                    Comparison::LessOrEqual,
                    constant(0, span),
                    number.clone(),
                );
                E::Comprehension(vec![each.clone()], Formula::new(is_index, span))
            }
            E::IntNext => {
                return union(
                    &shifted_by(1),
                    &make(E::Unary(UnaryOp::Transpose, shifted_by(-1))),
                );
            }
            E::Unary(UnaryOp::ReflexiveClosure, step) => {
                let paths = make(E::Unary(UnaryOp::Closure, step.clone()));
                return union(&paths, &self.restricted(&make(E::Iden), probe));
            }
            E::Unary(op, operand) => E::Unary(*op, self.restricted(operand, probe)),
            E::At(state, operand) => {
                let outer = std::mem::replace(&mut self.typing.state, *state);
                let probe = Probe {
                    ints: probe.ints.as_ref().map(|ints| ints.at(outer)),
                    crosses_states: probe.crosses_states || outer != *state,
                };
                let operand = self.restricted(operand, &probe);
                self.typing.state = outer;
                E::At(*state, operand)
            }
            E::IfElse(test, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|own| self.restricted(own, probe));
                E::IfElse(test.clone(), then, otherwise)
            }
            E::Comprehension(decls, body) => {
                let (depth, mut decls) = (self.typing.depth(), decls.clone());
                for decl in &mut decls {
                    decl.bound = self.restricted(&decl.bound, probe);
                    self.typing.bind(decl);
                }
                self.typing.unbind(depth);
                E::Comprehension(decls, body.clone())
            }
            E::Binary(BinaryOp::Join, ..) if self.extent(expr) == Extent::Infinite => {
                self.refuse_as_infinite(expr);
                return expr.clone();
            }
            E::Binary(op, left, right) => {
                let [left, right] = [left, right].map(|own| self.restricted(own, probe));
                E::Binary(*op, left, right)
            }
            _ => return expr.clone(),
        };
        make(kind)
    }

    /// Whether one atom of a tuple leaves finitely many choices for the others.
    fn is_finite_from_each_atom(&mut self, expr: &Expr) -> bool {
        match in_any_state(expr).kind() {
            _ if expr.arity() == 1 || self.extent(expr) < Extent::Infinite => true,
            ExprKind::IntNext => true,
            ExprKind::Unary(UnaryOp::Transpose, pairs) => self.is_finite_from_each_atom(pairs),
            ExprKind::Binary(BinaryOp::Union, left, right) => {
                self.is_finite_from_each_atom(left) && self.is_finite_from_each_atom(right)
            }
            _ => false,
        }
    }

    /// `open` where one of its end columns meets the `column` of `other`.
    fn met(&mut self, open: &Expr, other: &Expr, column: usize) -> Expr {
        if self.extent(other) != Extent::Finite || !self.is_finite_from_each_atom(open) {
            return open.clone();
        }
        let probed = self.probed(open, other, column..column + 1);
        match self.extent(&probed) {
            Extent::Infinite if open.arity() > 1 => self.typing.as_finite(&probed),
            _ => probed,
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, span: Span) -> ExprKind {
        let (columns, last) = (0..left.arity(), left.arity() - 1);
        // `x.*r` is `x + x.^r`, which needs no `iden` and so keeps an `x` that `univ` lacks.
        if let (BinaryOp::Join, 0, ExprKind::Unary(UnaryOp::ReflexiveClosure, step)) =
            (op, last, right.kind())
            && self.extent(left) == Extent::Finite
            && !self.probe(left, 0..1).is_plain()
        {
            let paths = Expr::new(
                ExprKind::Unary(UnaryOp::Closure, step.clone()),
                right.span(),
            );
            return ExprKind::Binary(
                BinaryOp::Union,
                left.clone(),
                Expr::binary(op, left, &paths, span),
            );
        }
        let (left, right) = match op {
            BinaryOp::Join | BinaryOp::DomainRestriction | BinaryOp::RangeRestriction => {
                (self.met(left, right, 0), self.met(right, left, last))
            }
            BinaryOp::Intersection if self.extent(left) > self.extent(right) => {
                (self.probed(left, right, columns), right.clone())
            }
            BinaryOp::Intersection | BinaryOp::Difference => {
                (left.clone(), self.probed(right, left, columns))
            }
            _ => (left.clone(), right.clone()),
        };
        ExprKind::Binary(op, left, right)
    }

    fn new_formula(&mut self, formula: &Formula) -> Formula {
        use FormulaKind as F;
        if let F::Quantified(quantifier, decls, body) = formula.kind() {
            let (mut decls, body) = self.scoped(decls, |this| this.formula(body));
            self.bound_all(&mut decls, Claim::Is(&body, *quantifier != Quantifier::All));
            return Formula::new(F::Quantified(*quantifier, decls, body), formula.span());
        }
        let formula = formula.map_children(self);
        match formula.kind() {
            F::In(left, right) => {
                self.must_be_finite(left);
                let right = self.probed(right, left, 0..left.arity());
                return Formula::subset(left, &right, formula.span());
            }
            F::Equal(left, right) => [left, right]
                .into_iter()
                .for_each(|own| self.must_be_finite(own)),
            // As it is listed, `univ` already has several atoms.
            F::Count(_, set) if !matches!(set.kind(), ExprKind::Univ) => self.must_be_finite(set),
            _ => {}
        }
        formula
    }

    fn new_expr(&mut self, expr: &Expr) -> Expr {
        if let ExprKind::Comprehension(decls, body) = expr.kind() {
            let (mut decls, body) = self.scoped(decls, |this| this.formula(body));
            // One that stays infinite may yet be probed.
            self.bound(&mut decls, Claim::Is(&body, true));
            return Expr::new(ExprKind::Comprehension(decls, body), expr.span());
        }
        let expr = expr.map_children(self);
        match expr.kind() {
            ExprKind::Binary(op, left, right) => {
                Expr::new(self.binary(*op, left, right, expr.span()), expr.span())
            }
            ExprKind::Unary(UnaryOp::Closure | UnaryOp::ReflexiveClosure, step) => {
                self.must_be_finite(step);
                expr
            }
            _ => expr,
        }
    }

    fn new_int(&mut self, int: &IntExpr) -> IntExpr {
        if let IntKind::Sum(decls, body) = int.kind() {
            let (mut decls, body) = self.scoped(decls, |this| this.int(body));
            self.bound_all(&mut decls, Claim::IsNonZero(&body));
            return IntExpr::new(IntKind::Sum(decls, body), int.span());
        }
        let int = int.map_children(self);
        match int.kind() {
            IntKind::Cardinality(set) | IntKind::SumOf(set) => self.must_be_finite(set),
            IntKind::Min | IntKind::Max => {
                _ = self.refusal.get_or_insert_with(|| no_end(int.span()))
            }
            _ => {}
        }
        int
    }
}

fn no_end(span: Span) -> Diagnostic {
    Diagnostic::error("the integers have no least or greatest in a check")
        .label(
            span,
            "in Alloy this is an end of the bit width, not of a Rust type",
        )
        .help("write the number that is meant, such as `255` for `u8::MAX`")
}

/// Rewrites a shared term once for each meaning, and keeps one in which nothing changes.
macro_rules! once {
    ($self:ident.$made:ident, $sort:path, $term:ident, $make:ident) => {{
        let key = $self.typing.key($sort($term));
        if let Some([_, made]) = $self.$made.get(&key) {
            return made.clone();
        }
        let outer = $self.typing.state;
        $self.typing.state = $sort($term).state().unwrap_or(outer);
        let made = $self.$make($term);
        $self.typing.state = outer;
        let ids = |term| children(term).into_iter().map(Child::id);
        let is_unchanged = ids($sort(&made)).eq(ids($sort($term)));
        let made = if is_unchanged { $term.clone() } else { made };
        $self.$made.insert(key, [$term.clone(), made.clone()]);
        made
    }};
}

impl Rewriter for Bounder<'_, '_> {
    fn formula(&mut self, formula: &Formula) -> Formula {
        once!(self.formulas, Child::Formula, formula, new_formula)
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        once!(self.exprs, Child::Expr, expr, new_expr)
    }

    fn int(&mut self, int: &IntExpr) -> IntExpr {
        once!(self.ints, Child::Int, int, new_int)
    }
}
