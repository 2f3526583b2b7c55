//! The conditions under which a postcondition says anything at all.
//!
//! In `all n: nodes | some n.next => F`, the claim `F` is judged only if there is a node, and one
//! has a successor. Each such guard becomes a formula that the run watches until it is true once.

use alloy_lite::{Decl, Formula, FormulaKind, Model, Quantifier, Span};

use super::layers::{Layer, somewhere};

use crate::{Obligation, has_gaps};

/// A bit for each of a plan's guards.
pub type GuardSet = u64;

/// Calls can unfold to a huge tree, so the search for guards ends after this many formulas.
const MAX_VISITS: usize = 10_000;

pub struct Guard {
    /// True of the two states if the guarded claim was judged, or what its role watches for occurred.
    pub formula: Formula,
    pub role: Role,
    pub span: Span,
}

#[derive(PartialEq, Eq)]
pub enum Role {
    /// It watches for gaps in `Int`.
    Gaps,
    /// Its obligation, and what it means that it was never true.
    Claim(usize, &'static str),
    /// Its obligation, and what that did if it was ever true.
    Blank(usize, &'static str),
}

struct Finder<'f> {
    model: &'f Model,
    guards: Vec<Guard>,
    obligation: usize,
    layers: Vec<Layer<'f>>,
    visits: usize,
}

/// The outermost come first, and there are no more than a [`GuardSet`] holds. Before them
/// is one that watches for gaps in `Int`, if the term at `needs_all` depends on those. The `blanks`
/// come last.
pub fn guards_of<'f>(
    model: &'f Model,
    obligations: &'f [Obligation],
    needs_all: Option<Span>,
    blanks: Vec<Guard>,
) -> Vec<Guard> {
    let of_gaps = needs_all.map(|span| Guard {
        formula: has_gaps(span),
        role: Role::Gaps,
        span,
    });
    let mut finder = Finder {
        model,
        guards: Vec::from_iter(of_gaps),
        obligation: 0,
        layers: Vec::new(),
        visits: 0,
    };
    for (index, obligation) in obligations
        .iter()
        .enumerate()
        .filter(|(_, obligation)| !obligation.is_fact)
    {
        finder.obligation = index;
        finder.visit(&obligation.formula);
    }
    let all = finder.guards.into_iter().chain(blanks);
    all.take(GuardSet::BITS as usize).collect()
}

impl<'f> Finder<'f> {
    fn visit(&mut self, formula: &'f Formula) {
        self.visits += 1;
        if self.visits > MAX_VISITS || self.model.sources.file(formula.span().file).is_library {
            return;
        }
        match formula.kind() {
            FormulaKind::And(parts) => parts.iter().for_each(|part| self.visit(part)),
            FormulaKind::Call(_, body) => self.visit(body),
            FormulaKind::At(state, body) => {
                self.layers.push(Layer::Reads(*state));
                self.visit(body);
                self.layers.pop();
            }
            FormulaKind::Quantified(
                quantifier @ (Quantifier::All | Quantifier::No),
                decls,
                body,
            ) if decls.iter().all(Decl::is_first_order) => {
                let span = decls
                    .iter()
                    .map(|decl| decl.bound.span())
                    .reduce(Span::to)
                    .unwrap_or(formula.span());
                let claim = (*quantifier == Quantifier::All).then_some(body);
                self.guarded(Layer::Binds(decls), span, "never had an element", claim);
            }
            FormulaKind::Implies(test, then) => self.guarded(
                Layer::Assumes(test.clone()),
                test.span(),
                "was never true",
                Some(then),
            ),
            FormulaKind::IfElse(test, then, otherwise) => {
                self.guarded(
                    Layer::Assumes(test.clone()),
                    test.span(),
                    "was never true",
                    Some(then),
                );
                self.guarded(
                    Layer::denying(test),
                    test.span(),
                    "was never false",
                    Some(otherwise),
                );
            }
            _ => {}
        }
    }

    fn guarded(
        &mut self,
        layer: Layer<'f>,
        span: Span,
        complaint: &'static str,
        claim: Option<&'f Formula>,
    ) {
        if self.guards.len() == GuardSet::BITS as usize {
            return;
        }
        self.layers.push(layer);
        let is_reached = Formula::new(FormulaKind::Constant(true), span);
        self.guards.push(Guard {
            formula: somewhere(&self.layers, is_reached),
            role: Role::Claim(self.obligation, complaint),
            span,
        });
        if let Some(claim) = claim {
            self.visit(claim);
        }
        self.layers.pop();
    }
}
