//! What a check assumes of an input, and what it demands of the outcome.

use std::collections::BTreeSet;

use alloy_lite::{
    Diagnostic, Expr, ExprKind, Fact, FactOrigin, FileId, Formula, FormulaKind, Relation, State,
};
use smallscope_runtime::{Passing, Target};

use super::bind::{Applied, Binder};
use super::conjuncts::{self, Conjunct, in_state};
use super::reads::{Reads, mention_of_after};
use super::{identity, lets, mismatch, room, states};
use crate::settings::Settings;

/// A formula that must hold of the two states.
pub struct Obligation {
    pub name: String,
    pub formula: Formula,
    /// Whether it is one of the spec's facts or declarations, rather than a postcondition.
    pub is_fact: bool,
}

#[derive(Default)]
pub(crate) struct Conditions {
    /// Beside the facts.
    pub assumed: Vec<Conjunct>,
    pub obligations: Vec<Obligation>,
    /// On what may not mean what it seems to.
    pub notes: Vec<String>,
}

pub(crate) struct Gatherer<'a> {
    pub binder: Binder<'a>,
    pub reads: Reads<'a>,
    /// The files from this one on were generated.
    pub first_generated: FileId,
    /// The most items of a sequence in an input.
    pub max_seq: usize,
}

impl Gatherer<'_> {
    /// The facts that the user wrote or declared.
    pub fn facts(&self) -> impl Iterator<Item = &Fact> {
        let model = self.binder.model;
        model.facts.iter().filter(|fact| {
            let span = match fact.origin {
                FactOrigin::Written => fact.formula.span(),
                FactOrigin::Sig(sig) => model.sig(sig).span,
                FactOrigin::Field(field) => model.field(field).span,
            };
            span.file < self.first_generated || model.sources.file(span.file).is_library
        })
    }

    pub fn assumptions(&self, conditions: &Conditions) -> Vec<Obligation> {
        let conjuncts = conditions.assumed.iter();
        let conjuncts = conjuncts.map(|conjunct| (&conjunct.name, &conjunct.formula, false));
        let facts = self.facts().map(|fact| (&fact.name, &fact.formula, true));
        let assumption = |(name, formula, is_fact): (&String, &Formula, bool)| Obligation {
            name: name.clone(),
            formula: formula.clone(),
            is_fact,
        };
        let mut assumptions: Vec<Obligation> = conjuncts.chain(facts).map(assumption).collect();
        conjuncts::make_distinct(
            assumptions
                .iter_mut()
                .map(|assumption| &mut assumption.name),
        );
        assumptions
    }

    pub fn for_call(&self, settings: &Settings) -> Result<Conditions, Diagnostic> {
        let mut conditions = Conditions::default();
        for name in &settings.invariants {
            self.invariant(name, &mut conditions)?;
        }
        for name in &settings.pres {
            conditions
                .assumed
                .extend(self.conjuncts(&self.precondition(name)?)?);
        }
        for name in &settings.posts {
            self.postcondition(name, &mut conditions)?;
        }
        for fact in self.facts() {
            refuse_after(&fact.formula, "a fact")?;
            self.reads.refuse_mixing(&fact.formula)?;
            self.demand_after(&fact.name, &fact.formula, true, &mut conditions);
        }
        conditions.notes.extend(self.doubts(&conditions));
        conjuncts::make_distinct(
            conditions
                .obligations
                .iter_mut()
                .map(|obligation| &mut obligation.name),
        );
        Ok(conditions)
    }

    fn doubts(&self, conditions: &Conditions) -> BTreeSet<String> {
        let assumed = conditions.assumed.iter().map(|conjunct| &conjunct.formula);
        let demanded = conditions.obligations.iter().map(|own| &own.formula);
        let of_formula = |formula| identity::notes(&self.reads, formula);
        let Binder {
            spelling,
            model,
            layout,
        } = self.binder;
        let misnamed = mismatch::misnamed_sigs(spelling, model, layout);
        assumed
            .chain(demanded)
            .flat_map(of_formula)
            .chain(misnamed)
            .collect()
    }

    /// The result must be true just where the facts and the preconditions all hold.
    pub fn for_comparison(&self, settings: &Settings) -> Result<Conditions, Diagnostic> {
        let (written, declared): (Vec<_>, Vec<_>) =
            (self.compared_facts()).partition(|fact| fact.origin == FactOrigin::Written);
        let mut assumed: Vec<Conjunct> = written.chunks(1).map(as_one).collect();
        for name in settings.invariants.iter().chain(&settings.pres) {
            assumed.extend(self.conjuncts(&self.precondition(name)?)?);
        }
        let (Some(first), true) = (assumed.first(), settings.posts.is_empty()) else {
            return Err(Diagnostic::error(
                "a comparison needs an invariant, a precondition or a fact, and takes no postcondition",
            ));
        };
        let span = first
            .formula
            .span()
            .to(assumed[assumed.len() - 1].formula.span());
        assumed.extend(declared.chunk_by(|a, b| a.origin == b.origin).map(as_one));
        let accepted = self.result_is_true(span)?;
        let obligation = |name, guard: &Formula, claim: &Formula| Obligation {
            name,
            formula: Formula::new(
                FormulaKind::Implies(guard.clone(), claim.clone()),
                claim.span(),
            ),
            is_fact: false,
        };
        let too_lax = |conjunct: &Conjunct| {
            obligation(
                format!("Rust accepts what `{}` rejects", conjunct.name),
                &accepted,
                &conjunct.formula,
            )
        };
        let mut obligations: Vec<Obligation> = assumed.iter().map(too_lax).collect();
        let all = Formula::new(
            FormulaKind::And(
                assumed
                    .iter()
                    .map(|conjunct| conjunct.formula.clone())
                    .collect(),
            ),
            span,
        );
        obligations.push(obligation(
            "Rust rejects what the spec accepts".to_owned(),
            &all,
            &accepted,
        ));
        conjuncts::make_distinct(
            obligations
                .iter_mut()
                .map(|obligation| &mut obligation.name),
        );
        Ok(Conditions {
            assumed,
            obligations,
            notes: Vec::new(),
        })
    }

    fn result_is_true(&self, span: alloy_lite::Span) -> Result<Formula, Diagnostic> {
        let (Some(result), Some(bools)) = (
            self.reads.schema.result(),
            self.binder.layout.values(Target::Bool),
        ) else {
            return Err(Diagnostic::error("a validity function returns `bool`"));
        };
        let truth = Expr::new(
            ExprKind::Relation {
                relation: Relation::Sig(bools.values[1]),
                arity: 1,
            },
            span,
        );
        Ok(Formula::new(
            FormulaKind::Equal(self.binder.argument(result, span), truth),
            span,
        ))
    }

    fn precondition(&self, name: &str) -> Result<Applied, Diagnostic> {
        let (func, body) = self.binder.predicate(name)?;
        refuse_after(body, "a precondition or an invariant")?;
        let applied = self.binder.apply(func, body)?;
        match applied
            .arguments
            .iter()
            .position(|&field| Some(field) == self.reads.schema.result())
        {
            Some(position) => Err(Diagnostic::error(
                "a precondition or an invariant cannot read `result`",
            )
            .label(
                self.parameter_span(&applied, position),
                "there is no result before the call",
            )
            .help(format!("make `{name}` a postcondition"))),
            None => Ok(applied),
        }
    }

    fn parameter_span(&self, applied: &Applied, position: usize) -> alloy_lite::Span {
        let model = self.binder.model;
        model
            .var(model.func(applied.func).params[position].var)
            .span
    }

    fn conjuncts(&self, applied: &Applied) -> Result<Vec<Conjunct>, Diagnostic> {
        self.reads.refuse_empty_readings(&applied.body)?;
        let bounds = applied.bounds.iter().map(|bound| self.bound(bound));
        let model = self.binder.model;
        let parts = conjuncts::split(model, applied.func, &applied.body).into_iter();
        let with_room = |Conjunct { name, formula }| Conjunct {
            formula: room::for_longer_sequences(model, &formula, self.max_seq),
            name,
        };
        Ok(bounds.chain(parts.map(with_room)).collect())
    }

    fn bound(&self, formula: &Formula) -> Conjunct {
        let model = self.binder.model;
        Conjunct {
            name: conjuncts::excerpt(&model.sources, formula.span()),
            formula: room::for_longer_sequences(model, formula, self.max_seq),
        }
    }

    fn invariant(&self, name: &str, conditions: &mut Conditions) -> Result<(), Diagnostic> {
        let applied = self.precondition(name)?;
        let schema = self.reads.schema;
        let is_consumed = |&field: &usize| schema.parameters[field] == Passing::Value;
        if !applied.arguments.is_empty() && applied.arguments.iter().all(is_consumed) {
            return Err(Diagnostic::error(format!(
                "the invariant `{name}` cannot be checked after the call"
            ))
            .label(
                self.parameter_span(&applied, 0),
                "the call consumes this argument",
            )
            .help(format!(
                "make it a precondition, and write `after {name}[result]` in a postcondition"
            )));
        }
        self.reads
            .refuse_empty_readings(&in_state(State::After, &applied.body))?;
        for conjunct in self.conjuncts(&applied)? {
            self.demand_after(&conjunct.name, &conjunct.formula, false, conditions);
            conditions.assumed.push(conjunct);
        }
        Ok(())
    }

    fn demand_after(
        &self,
        name: &str,
        formula: &Formula,
        is_fact: bool,
        conditions: &mut Conditions,
    ) {
        let formula = in_state(State::After, formula);
        if self.reads.depends_on_the_call(&formula) {
            conditions.obligations.push(Obligation {
                name: name.to_owned(),
                formula,
                is_fact,
            });
        }
    }

    fn lets_read_later(&self, applied: &Applied, body: &Formula) -> BTreeSet<String> {
        let model = self.binder.model;
        let parameters = model.func(applied.func).params.iter().map(|decl| decl.var);
        let argument = |(var, &field)| (var, self.binder.argument(field, model.var(var).span));
        let arguments = parameters.zip(&applied.arguments).map(argument);
        lets::notes(model, body, arguments, |part| {
            (self.reads).depends_on_the_call(&in_state(State::After, part))
        })
    }

    fn postcondition(&self, name: &str, conditions: &mut Conditions) -> Result<(), Diagnostic> {
        let model = self.binder.model;
        let (func, body) = self.binder.predicate(name)?;
        let body = &states::as_postcondition(model, model.func(func), body);
        let mut applied = self.binder.apply(func, body)?;
        // The declaration of an argument narrows the inputs; that of the result is checked.
        let (of_result, of_arguments) = applied
            .bounds
            .drain(..)
            .partition::<Vec<_>, _>(|bound| mention_of_after(bound).is_some());
        conditions
            .assumed
            .extend(of_arguments.iter().map(|bound| self.bound(bound)));
        applied.bounds = of_result;
        let conjuncts = self.conjuncts(&applied)?;
        conditions
            .notes
            .extend(self.lets_read_later(&applied, body));
        if conjuncts.is_empty() {
            return Err(
                Diagnostic::error(format!("the postcondition `{name}` is empty"))
                    .label(model.func(func).span, "it says nothing"),
            );
        }
        for Conjunct { name, formula } in conjuncts {
            if !self.reads.depends_on_the_call(&formula) {
                return Err(Diagnostic::error(format!("the function cannot affect the postcondition `{name}`"))
                    .label(formula.span(), "this reads neither the state after the call nor `result`")
                    .help("in a postcondition, `e` is the value before the call: write `e'` for the value after it, or put `after` before the formula"));
            }
            conditions.obligations.push(Obligation {
                name,
                formula,
                is_fact: false,
            });
        }
        Ok(())
    }
}

/// One fact, or those of one declaration.
fn as_one(facts: &[&Fact]) -> Conjunct {
    let parts = facts.iter().map(|fact| fact.formula.clone()).collect();
    Conjunct {
        name: facts[0].name.clone(),
        formula: Formula::new(FormulaKind::And(parts), facts[0].formula.span()),
    }
}

fn refuse_after(formula: &Formula, what: &str) -> Result<(), Diagnostic> {
    mention_of_after(formula).map_or(Ok(()), |span| {
        Err(
            Diagnostic::error(format!("{what} cannot read the state after the call"))
                .label(span, "this names a second state")
                .help("only a postcondition relates the two states"),
        )
    })
}
