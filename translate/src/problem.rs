//! What to solve or enumerate.

use std::sync::Arc;

use alloy_lite::{
    AtomValue, Command, FieldId, Formula, FormulaKind, Model, Parent, Relation, Scope, SigId, Span,
};

#[derive(Clone, Debug)]
pub struct Problem {
    pub model: Arc<Model>,
    pub scope: Scope,
    /// What must hold beside the model's facts.
    pub goals: Vec<Formula>,
    pub domains: Vec<Domain>,
    /// Whether an instance holds only the objects that fields reach from the atoms of `one`
    /// and ordered signatures.
    pub only_reachable: bool,
    /// The size of an instance is the number of tuples in these.
    pub measure: Vec<Relation>,
    pub unmeasured: Vec<Unmeasured>,
    /// Top-level signatures of which the facts let only one tuple hold each atom, as with a `Box`.
    /// Knowing so spares the solver a proof.
    pub owned: Vec<SigId>,
    pub patterns: Patterns,
}

/// Integers that the facts and goals only compare with each other, so that one instance stands for
/// all that differ from it only in which integers those are.
#[derive(Clone, Debug, Default)]
pub struct Patterns {
    /// Fields, each with a column, whose domains are `0..n`. Together they hold an integer only if
    /// they hold each smaller one, which leaves one instance for each way to order them.
    pub ranked: Vec<(FieldId, usize)>,
    /// Functional fields whose last column has a domain of one integer. An instance holds that one,
    /// but the facts and goals see a different integer in each tuple.
    pub distinct: Vec<FieldId>,
}

/// A top-level signature of which the measure has only some children. An instance of size `n` has at
/// most `fixed + per_size * n` atoms in the others, so a small size needs few atoms.
#[derive(Clone, Debug)]
pub struct Unmeasured {
    pub sig: SigId,
    /// The most atoms that the measured children have together.
    pub measured: usize,
    pub fixed: usize,
    pub per_size: usize,
}

/// The only integers and strings that one column of a field may hold.
#[derive(Clone, Debug)]
pub struct Domain {
    pub field: FieldId,
    /// Column 0 is the owner's.
    pub column: usize,
    pub values: Vec<AtomValue>,
}

impl Problem {
    /// It measures the top-level signatures whose scope is not exact.
    pub fn new(model: Arc<Model>, scope: Scope, goal: Formula) -> Self {
        let measure = model
            .sig_ids()
            .filter(|&sig| {
                model.sig(sig).parent == Parent::TopLevel && !scope.sigs[sig.index()].is_exact
            })
            .map(Relation::Sig)
            .collect();
        Self {
            model,
            scope,
            goals: vec![goal],
            domains: Vec::new(),
            only_reachable: false,
            measure,
            unmeasured: Vec::new(),
            owned: Vec::new(),
            patterns: Patterns::default(),
        }
    }

    pub fn of_command(model: &Arc<Model>, command: &Command) -> Self {
        Self::new(
            Arc::clone(model),
            command.scope.clone(),
            command.goal.clone(),
        )
    }

    /// The facts and the goals, split at their top-level conjunctions.
    pub(crate) fn conjuncts(&self) -> Vec<&Formula> {
        let facts = self.model.facts.iter().map(|fact| &fact.formula);
        let mut pending: Vec<&Formula> = facts.chain(&self.goals).rev().collect();
        let mut seen = rustc_hash::FxHashSet::default();
        let mut conjuncts = Vec::new();
        while let Some(formula) = pending.pop() {
            match formula.kind() {
                _ if !seen.insert(formula.id()) => {}
                FormulaKind::And(parts) => pending.extend(parts.iter().rev()),
                FormulaKind::Call(func, body) if !self.is_library(self.model.func(*func).span) => {
                    pending.push(body)
                }
                _ => conjuncts.push(formula),
            }
        }
        conjuncts
    }

    fn is_library(&self, span: Span) -> bool {
        self.model.sources.file(span.file).is_library
    }

    /// Where to point when the problem as a whole is at fault.
    pub(crate) fn span(&self) -> Span {
        self.goals.first().map(Formula::span).unwrap_or_default()
    }
}
