//! The readings that find nothing for some outcomes only, and so may pass those unseen.
//!
//! Each becomes a formula that the run watches. A part counts as read if the guards around it hold,
//! and the operands of `and` or `or` before it leave the answer open.

use alloy_lite::{
    BinaryOp, Child, Decl, Expr, ExprKind, Formula, FormulaKind, IntKind, Multiplicity, Quantifier,
    Span, State, TermId,
};
use smallscope_runtime::Form;

use super::Obligation;
use super::forms::{as_field, as_join, in_any_state};
use super::presence::Presences;
use super::reads::{Reads, decls};
use crate::{Guard, Layer, Role, somewhere};

/// Calls can unfold to a huge tree, so the search of a conjunct ends after this many terms.
const MAX_VISITS: usize = 10_000;

const NEW_OBJECT: &str = "read a field before the call of an object that did not exist then, and found nothing; prime the whole path";
const LOST_OBJECT: &str = "read a field after the call of an object that was gone, or was an inline value, and found nothing; reach the object anew in the later state";
const NO_NUMBER: &str =
    "read a `None` as the number 0; to rule that out, demand `some` of it first";

pub(crate) fn watches(reads: &Reads, obligations: &[Obligation]) -> Vec<Guard> {
    let mut finder = Finder {
        reads,
        presences: Presences::new(reads),
        watches: Vec::new(),
        parameters: Vec::new(),
        layers: Vec::new(),
        obligation: 0,
        visits: 0,
    };
    for (index, Obligation { formula, .. }) in obligations.iter().enumerate() {
        (finder.obligation, finder.visits) = (index, 0);
        finder.visit(Child::Formula(formula), State::Before, formula.span());
    }
    finder.watches
}

struct Finder<'a> {
    reads: &'a Reads<'a>,
    presences: Presences<'a>,
    watches: Vec<Guard>,
    /// Those that are watched already. A frame reads each field of one, and a watch slows the run.
    parameters: Vec<TermId>,
    layers: Vec<Layer<'a>>,
    obligation: usize,
    visits: usize,
}

impl<'a> Finder<'a> {
    /// `place` is the nearest text that the user wrote.
    fn visit(&mut self, term: Child<'a>, state: State, mut place: Span) {
        self.visits += 1;
        let decls = decls(term);
        if self.visits > MAX_VISITS || !decls.iter().all(Decl::is_first_order) {
            return;
        }
        if let Some(owners) = self.asks_what_exists(term) {
            return self.visit(Child::Expr(owners), state, place);
        }
        if !self.reads.model.sources.file(term.span().file).is_library {
            place = term.span();
        }
        self.presences.enter(term, state);
        if let Some((blank, complaint)) = self.blank(term, state) {
            self.watches.push(Guard {
                formula: somewhere(&self.layers, blank),
                role: Role::Blank(self.obligation, complaint),
                span: place,
            });
        }
        let (outer, mut earlier) = (self.layers.len(), Vec::new());
        term.for_each_child(&mut |child| {
            self.layers.extend(term.state().map(Layer::Reads));
            self.layers
                .extend(match &decls[..earlier.len().min(decls.len())] {
                    [] => assumed(term, &earlier),
                    bound => vec![Layer::Binds(bound)],
                });
            self.visit(child, term.state().unwrap_or(state), place);
            self.layers.truncate(outer);
            earlier.push(child);
        });
    }

    /// The `x` of `some x.f` or `no x.f`, where every object has an `f`.
    fn asks_what_exists(&self, term: Child<'a>) -> Option<&'a Expr> {
        let Child::Formula(formula) = term else {
            return None;
        };
        let FormulaKind::Count(Quantifier::Some | Quantifier::No, counted) = formula.kind() else {
            return None;
        };
        let (owners, field) = as_join(counted)?;
        let field = self.reads.model.field(as_field(in_any_state(field))?);
        (field.columns.len() == 1 && field.multiplicity == Multiplicity::One).then_some(owners)
    }

    /// The formula that says that `term` misses something, and what that means.
    fn blank(&mut self, term: Child, state: State) -> Option<(Formula, &'static str)> {
        match term {
            Child::Expr(expr) => {
                let (owners, field) = as_join(expr).filter(|(_, field)| field.arity() > 1)?;
                let read = self.presences.first(field, state)?.state;
                if self.presences.last(owners, state)?.state == read {
                    return None;
                }
                if self.parameters.contains(&owners.id()) {
                    return None;
                }
                let is_always_read =
                    (self.layers.iter()).all(|layer| matches!(layer, Layer::Reads(_)));
                if is_always_read && self.presences.argument(owners).is_some() {
                    self.parameters.push(owners.id());
                }
                let complaint = match read {
                    State::Before => NEW_OBJECT,
                    State::After => LOST_OBJECT,
                };
                Some((some_is_absent(owners, read), complaint))
            }
            Child::Int(int) => {
                let IntKind::SumOf(set) = int.kind() else {
                    return None;
                };
                let is_optional = self.presences.argument_or_result(set)?.1.form == Form::Lone;
                let is_none = FormulaKind::Count(Quantifier::No, set.clone());
                is_optional.then(|| (Formula::new(is_none, int.span()), NO_NUMBER))
            }
            Child::Formula(_) => None,
        }
    }
}

/// What must hold for the child of `term` after the `earlier` ones to matter.
fn assumed<'a>(term: Child, earlier: &[Child]) -> Vec<Layer<'a>> {
    let tests = earlier.iter().filter_map(|child| match *child {
        Child::Formula(test) => Some(test),
        _ => None,
    });
    let is_choice = match term {
        Child::Formula(formula) => match formula.kind() {
            FormulaKind::And(_) | FormulaKind::Implies(..) => {
                return tests.cloned().map(Layer::Assumes).collect();
            }
            FormulaKind::Or(_) => return tests.map(Layer::denying).collect(),
            kind => matches!(kind, FormulaKind::IfElse(..)),
        },
        Child::Expr(expr) => matches!(expr.kind(), ExprKind::IfElse(..)),
        Child::Int(int) => matches!(int.kind(), IntKind::IfElse(..)),
    };
    let branch = |test: &Formula| match earlier.len() {
        1 => Layer::Assumes(test.clone()),
        _ => Layer::denying(test),
    };
    tests.take(is_choice.into()).map(branch).collect()
}

/// Whether the last column of `objects` has one that does not exist in `state`.
fn some_is_absent(objects: &Expr, state: State) -> Formula {
    let span = objects.span();
    let expr = |kind| Expr::new(kind, span);
    let all = expr(ExprKind::At(state, expr(ExprKind::Univ)));
    let present = expr(ExprKind::Binary(
        BinaryOp::RangeRestriction,
        objects.clone(),
        all,
    ));
    let are_present = Formula::new(FormulaKind::In(objects.clone(), present), span);
    Formula::new(FormulaKind::Not(are_present), span)
}
