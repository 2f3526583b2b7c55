//! Asking about a part of a conjunct, just where the conjunct reads that part.

use alloy_lite::{Decl, Formula, FormulaKind, Quantifier, State};

/// What stands between a conjunct and one of its parts.
#[derive(Clone)]
pub enum Layer<'f> {
    Binds(&'f [Decl]),
    Assumes(Formula),
    Reads(State),
}

impl Layer<'_> {
    pub fn denying(test: &Formula) -> Self {
        Self::Assumes(Formula::new(FormulaKind::Not(test.clone()), test.span()))
    }
}

/// Whether `inner` holds anywhere under `layers`, of which the outermost comes first.
pub fn somewhere(layers: &[Layer], inner: Formula) -> Formula {
    let span = inner.span();
    let enclosed = |inner: Formula, layer: &Layer| {
        let kind = match layer {
            Layer::Binds(decls) => FormulaKind::Quantified(Quantifier::Some, decls.to_vec(), inner),
            Layer::Assumes(test) => FormulaKind::And(vec![test.clone(), inner]),
            Layer::Reads(state) => FormulaKind::At(*state, inner),
        };
        Formula::new(kind, span)
    };
    layers.iter().rev().fold(inner, enclosed)
}
