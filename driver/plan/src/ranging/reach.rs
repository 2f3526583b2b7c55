//! The integers that a condition looks for in `Int`, though neither state need hold them.
//!
//! Without `#v` in `Int`, `all n: Int | n = #v => F` would say nothing of the longest sequences.

use std::collections::BTreeSet;
use std::rc::Rc;

use alloy_lite::{
    AtomValue, BinaryOp, Child, Comparison, Decl, Evaluator, Expr, ExprKind, Formula, FormulaKind,
    IntExpr, IntKind, Quantifier, Span, State, TermId, TupleSet, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::order::Feeds;
use crate::forms::as_neighbours;
use crate::reads::decls;

/// By the term that looks for them. Their variables are still free.
pub(super) type Marks = FxHashMap<TermId, Vec<Reach>>;

/// The integers in `ints` for each binding of `decls`, and their neighbours by `step`.
#[derive(Clone)]
pub(super) struct Reach {
    decls: Vec<Decl>,
    ints: Expr,
    /// 1 for `next`, -1 for `prev`, or 0.
    step: i128,
}

impl Reach {
    pub fn of(ints: Expr) -> Self {
        Self {
            decls: Vec::new(),
            ints,
            step: 0,
        }
    }

    /// Of a join that follows `next` or `prev`.
    pub fn of_neighbours(left: &Expr, right: &Expr) -> Option<Self> {
        as_neighbours(left, right).map(|(start, step)| Self {
            step,
            ..Self::of(start.clone())
        })
    }

    pub fn span(&self) -> Span {
        self.ints.span()
    }

    /// True where `Int` lacks one of them.
    pub fn is_missed(&self) -> Formula {
        let span = self.ints.span();
        let (expr, formula) = (
            |kind| Expr::new(kind, span),
            |kind| Formula::new(kind, span),
        );
        let (ints, next) = (self.ints.clone(), expr(ExprKind::IntNext));
        let count = |set| IntExpr::new(IntKind::Cardinality(set), span);
        let is_fewer = |left, right| {
            let found = expr(ExprKind::Binary(BinaryOp::Join, left, right));
            FormulaKind::Compare(Comparison::Less, count(found), count(self.ints.clone()))
        };
        let body = formula(match self.step {
            0 => FormulaKind::Not(formula(FormulaKind::In(ints, expr(ExprKind::Ints)))),
            1 => is_fewer(ints, next),
            _ => is_fewer(next, ints),
        });
        self.decls.iter().rfold(body, |body, decl| {
            formula(FormulaKind::Quantified(
                Quantifier::Some,
                vec![decl.clone()],
                body,
            ))
        })
    }

    pub fn values(&self, evaluator: &mut Evaluator) -> BTreeSet<i128> {
        let mut values = BTreeSet::new();
        self.gather(&self.decls, evaluator, &mut values);
        values
    }

    /// What cannot be evaluated is an error only if the condition itself gets there.
    fn gather(&self, decls: &[Decl], evaluator: &mut Evaluator, values: &mut BTreeSet<i128>) {
        if let Some((decl, inner)) = decls.split_first() {
            for tuple in evaluator.expr(&decl.bound).unwrap_or_default() {
                evaluator.bind(decl.var, &TupleSet::from([tuple]));
                self.gather(inner, evaluator, values);
            }
            return;
        }
        for tuple in evaluator.expr(&self.ints).unwrap_or_default() {
            if let AtomValue::Int(value) = *evaluator.universe().value(tuple[0]) {
                values.extend([value, value.saturating_add(self.step)]);
            }
        }
    }

    /// It stays the same as declarations are added.
    pub fn id(&self) -> TermId {
        self.ints.id()
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let bounds = self.decls.iter().map(|decl| &decl.bound);
        bounds.chain([&self.ints])
    }

    /// Those that no declaration of its own binds.
    pub fn free_vars(&self) -> impl Iterator<Item = VarId> {
        let read = self.exprs().flat_map(Expr::free_vars);
        (read.copied()).filter(|&var| self.decls.iter().all(|decl| decl.var != var))
    }
}

/// The marks within `terms`, each with its state and the declarations of its variables.
pub(super) fn closed<'t>(
    marks: &Marks,
    listed: &FxHashSet<VarId>,
    terms: impl Iterator<Item = Child<'t>>,
) -> Vec<Reach> {
    if marks.is_empty() {
        return Vec::new();
    }
    let mut closer = Closer {
        marks,
        feeds: Feeds::new(listed),
        known: FxHashMap::default(),
    };
    let found = terms.flat_map(|term| closer.within(term, State::Before));
    let is_closed = |reach: &&Rc<Reach>| reach.free_vars().next().is_none();
    let found = distinct(found.collect());
    let found = found.iter().filter(is_closed).map(Rc::as_ref);
    closer.feeds.ordered(&Vec::from_iter(found))
}

struct Closer<'m> {
    marks: &'m Marks,
    feeds: Feeds<'m>,
    known: FxHashMap<(TermId, State), Vec<Rc<Reach>>>,
}

impl Closer<'_> {
    /// A term's parts come before it, as `a.next` must be in `Int` before `a.next.next` is sought.
    fn within(&mut self, term: Child, outer: State) -> Vec<Rc<Reach>> {
        if let Some(known) = self.known.get(&(term.id(), outer)) {
            return known.clone();
        }
        let state = term.state().unwrap_or(outer);
        let at = |expr: &Expr| Expr::new(ExprKind::At(state, expr.clone()), expr.span());
        let mut found = Vec::new();
        term.for_each_child(&mut |child| found.extend(self.within(child, state)));
        let mut found = distinct(found);
        // A variable over sets stays free, and so drops what reads it.
        for decl in decls(term)
            .iter()
            .rev()
            .filter(|decl| decl.is_first_order())
        {
            let reads_it = |reach: &&mut Rc<Reach>| reach.free_vars().any(|var| var == decl.var);
            for reach in found.iter_mut().filter(reads_it) {
                let bound = at(&decl.bound);
                let mut outer = Reach::clone(reach);
                outer.decls.insert(0, Decl { bound, ..*decl });
                *reach = Rc::new(outer);
            }
        }
        let own = self.marks.get(&term.id()).into_iter().flatten();
        found.extend(own.map(|reach| {
            let ints = at(&reach.ints);
            Rc::new(Reach {
                ints,
                ..reach.clone()
            })
        }));
        self.feeds.record(term, found.iter().map(Rc::as_ref));
        self.known.insert((term.id(), outer), found.clone());
        found
    }
}

fn distinct(mut reaches: Vec<Rc<Reach>>) -> Vec<Rc<Reach>> {
    let mut seen = FxHashSet::default();
    reaches.retain(|reach| seen.insert(Rc::as_ptr(reach)));
    reaches
}
