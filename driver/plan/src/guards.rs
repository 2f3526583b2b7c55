//! The conditions under which a postcondition says anything at all.
//!
//! In `all n: nodes | some n.next => F`, the claim `F` is judged only if there is a node, and one
//! has a successor. Each such guard becomes a formula that the run watches until it is true once.

use alloy_lite::{Decl, Formula, FormulaKind, Model, Quantifier, Span, State};

use crate::Obligation;

/// A bit for each of a plan's guards.
pub type GuardSet = u64;

/// Calls can unfold to a huge tree, so the search for guards ends after this many formulas.
const MAX_VISITS: usize = 10_000;

pub struct Guard {
    /// True of the two states if the guarded claim was judged.
    pub formula: Formula,
    /// The position of its obligation.
    pub obligation: usize,
    /// What it means that it was never true, such as "never had an element".
    pub complaint: &'static str,
    pub span: Span,
}

/// What stands between a conjunct and one of its parts.
enum Layer<'f> {
    Binds(&'f [Decl]),
    Assumes(Formula),
    Reads(State),
}

struct Finder<'f> {
    model: &'f Model,
    guards: Vec<Guard>,
    obligation: usize,
    layers: Vec<Layer<'f>>,
    visits: usize,
}

/// The outermost come first, and there are no more than a [`GuardSet`] holds.
pub fn guards_of(model: &Model, obligations: &[Obligation]) -> Vec<Guard> {
    let mut finder = Finder {
        model,
        guards: Vec::new(),
        obligation: 0,
        layers: Vec::new(),
        visits: 0,
    };
    for (index, obligation) in obligations.iter().enumerate().filter(|(_, obligation)| {
        !obligation.is_fact && !obligation.name.ends_with(crate::returned::OF_THE_RESULT)
    }) {
        finder.obligation = index;
        finder.visit(&obligation.formula);
    }
    finder.guards
}

/// Whether some binding gets through `layers`, of which the outermost comes first.
fn is_reached(layers: &[Layer], span: Span) -> Formula {
    let enclosed = |inner: Formula, layer: &Layer| {
        let kind = match layer {
            Layer::Binds(decls) => FormulaKind::Quantified(Quantifier::Some, decls.to_vec(), inner),
            Layer::Assumes(test) => FormulaKind::And(vec![test.clone(), inner]),
            Layer::Reads(state) => FormulaKind::At(*state, inner),
        };
        Formula::new(kind, span)
    };
    layers
        .iter()
        .rfold(Formula::new(FormulaKind::Constant(true), span), enclosed)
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
                    Layer::Assumes(test.clone().negated(test.span())),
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
        self.guards.push(Guard {
            formula: is_reached(&self.layers, span),
            obligation: self.obligation,
            complaint,
            span,
        });
        if let Some(claim) = claim {
            self.visit(claim);
        }
        self.layers.pop();
    }
}
