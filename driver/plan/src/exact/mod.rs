//! Making a condition exact, or refusing it.
//!
//! Alloy's text has a value for every input, but not always the one that a Rust programmer expects.
//! Three passes, which share what [`typing`] knows of each expression, close that gap:
//!
//! 1. [`integers`] gives each use of `Int` the meaning of all the integers.
//! 2. [`identity`], [`operators`] and [`timing`] refuse what is wrong for every input.
//! 3. [`defined`] writes, as a formula, the inputs for which the rest means what it seems to.

mod defined;
mod identity;
mod integers;
mod operators;
mod regions;
pub(crate) mod terms;
pub(crate) mod timing;
mod typing;

use alloy_lite::{Body, Diagnostic, Formula, Model, Rewriter, TermId};
use rustc_hash::FxHashMap;

use self::defined::Definedness;
pub(crate) use self::defined::{together, unless_undefined};
use self::integers::Bounder;
use self::typing::Typing;
use crate::Obligation;
use crate::reads::Reads;

/// The refusal for each requirement in a plan's formulas of definedness.
#[derive(Clone, Default)]
pub struct Requirements(FxHashMap<TermId, (Formula, Diagnostic)>);

impl Requirements {
    fn add(&mut self, requirement: Formula, refusal: Diagnostic) -> Formula {
        self.0
            .insert(requirement.id(), (requirement.clone(), refusal));
        requirement
    }

    pub(crate) fn refusal(&self, requirement: &Formula) -> Option<&Diagnostic> {
        self.0.get(&requirement.id()).map(|(_, refusal)| refusal)
    }
}

/// Reads the conditions of one plan.
pub(crate) struct Exact<'a> {
    typing: Typing<'a>,
    pub requirements: Requirements,
}

impl<'a> Exact<'a> {
    /// For the two states around a call.
    pub fn of_a_call(reads: &'a Reads<'a>) -> Self {
        Self {
            typing: Typing::new(reads.model, Some(reads)),
            requirements: Requirements::default(),
        }
    }

    /// For a step of a sequence, in which only the spec's own fields change.
    pub fn of_a_step(reads: &'a Reads<'a>) -> Self {
        let mut exact = Self::of_a_call(reads);
        exact.typing.has_one_heap = true;
        exact
    }

    /// `formula`, with `Int` as all the integers.
    pub fn bounded(&mut self, formula: &Formula) -> Result<Formula, Diagnostic> {
        Bounder::run(&mut self.typing, |bounder| bounder.formula(formula))
    }

    /// Makes the obligation's formula exact, and says where it is defined.
    pub fn read(&mut self, obligation: &mut Obligation) -> Result<(), Diagnostic> {
        obligation.formula = self.bounded(&obligation.formula)?;
        obligation.defined = Definedness::of(
            &mut self.typing,
            &mut self.requirements,
            &obligation.formula,
        )?;
        Ok(())
    }
}

/// A formula or an expression as a check evaluates it. It is an error if a check would refuse its
/// use of `Int`. `model` must be of a document [for code](alloy_lite::Document::for_code).
pub fn with_all_integers(model: &mut Model, body: &Body) -> Result<Body, Diagnostic> {
    terms::add_helpers(model);
    Bounder::run(&mut Typing::new(model, None), |bounder| match body {
        Body::Formula(formula) => Body::Formula(bounder.formula(formula)),
        Body::Expr(expr) => {
            let expr = bounder.expr(expr);
            bounder.must_be_finite(&expr);
            Body::Expr(expr)
        }
    })
}
