//! What a check assumes of an input, and what it demands of the outcome.

use alloy_lite::{
    Diagnostic, Expr, ExprKind, Fact, FactOrigin, FileId, Formula, FormulaKind, FuncId, Relation,
    State,
};
use smallscope_runtime::{Passing, SigId, Target};

use super::bind::{Applied, Binder};
use super::conjuncts::{self, Conjunct, in_state};
use super::exact::{Exact, timing, together};
use super::reads::{Reads, mention_of_after};
use super::{Mode, mismatch, returned, states};
use crate::settings::Settings;

/// A formula that must hold of the two states.
#[derive(Clone)]
pub struct Obligation {
    pub name: String,
    pub formula: Formula,
    /// Where this is false, the formula has no meaning. None if it always has one.
    pub defined: Option<Formula>,
    /// Whether it is one of the spec's facts or declarations, rather than a postcondition.
    pub is_fact: bool,
}

impl Obligation {
    pub(crate) fn new(name: String, formula: Formula) -> Self {
        Self {
            name,
            formula,
            defined: None,
            is_fact: false,
        }
    }

    pub(crate) fn of_fact(name: &str, formula: Formula) -> Self {
        Self {
            is_fact: true,
            ..Self::new(name.to_owned(), formula)
        }
    }
}

#[derive(Default)]
pub(crate) struct Conditions {
    /// Beside the facts.
    pub assumed: Vec<Conjunct>,
    pub obligations: Vec<Obligation>,
    pub notes: Vec<String>,
    pub notes_on_failure: Vec<String>,
    /// Whether a postcondition reads `result`.
    reads_result: bool,
}

impl Conditions {
    pub fn make_exact(
        &mut self,
        assumptions: &mut [Obligation],
        mode: Mode,
        exact: &mut Exact,
    ) -> Result<(), Diagnostic> {
        (assumptions.iter_mut().chain(&mut self.obligations))
            .try_for_each(|own| exact.read(own))?;
        // A comparison judges the precondition, whose conjuncts guard each other.
        if mode == Mode::Compare {
            let defined = together(
                assumptions
                    .iter()
                    .map(|own| (&own.formula, own.defined.as_ref())),
            );
            self.obligations
                .iter_mut()
                .for_each(|own| own.defined.clone_from(&defined));
        }
        Ok(())
    }
}

pub(crate) struct Gatherer<'a> {
    pub binder: Binder<'a>,
    pub reads: Reads<'a>,
    /// The files from this one on were generated.
    pub first_generated: FileId,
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
        let conjuncts = conjuncts.map(|own| Obligation::new(own.name.clone(), own.formula.clone()));
        let facts = self
            .facts()
            .map(|fact| Obligation::of_fact(&fact.name, fact.formula.clone()));
        let mut assumptions: Vec<Obligation> = conjuncts.chain(facts).collect();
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

            self.demand_after(&fact.name, &fact.formula, true, &mut conditions);
        }
        mismatch::misnamed_sigs(&self.binder, self.facts())?;
        if settings.is_test && !conditions.reads_result {
            let returns_true = || {
                self.binder
                    .returns_true()
                    .filter(|_| settings.spec.is_none())
            };
            conditions
                .obligations
                .extend(self.binder.returns_ok().or_else(returns_true));
        } else if !conditions.reads_result && returned::ok_variant(self.reads.schema).is_some() {
            conditions.notes.push(returned::UNREAD_RESULT.to_owned());
        }
        conjuncts::make_distinct(
            conditions
                .obligations
                .iter_mut()
                .map(|obligation| &mut obligation.name),
        );
        Ok(conditions)
    }

    /// The refusal of a spec that would leave the check just as it is without one.
    pub fn unused_spec(&self, settings: &Settings) -> Option<Diagnostic> {
        let model = self.binder.model;
        let names_a_condition = [&settings.invariants, &settings.pres, &settings.posts]
            .iter()
            .any(|names| !names.is_empty());
        let narrows = |fact: &Fact| match fact.origin {
            FactOrigin::Field(field) => mismatch::is_narrower(&self.binder, field),
            _ => self
                .reads
                .depends_on_the_call(&in_state(State::After, &fact.formula)),
        };
        (settings.spec.is_some() && !names_a_condition && !self.facts().any(narrows))
            .then_some(())?;
        let refusal = Diagnostic::error(format!(
            "nothing in {} is checked",
            model.sources.files()[0].name
        ));
        let is_predicate = |func: &&alloy_lite::Func| {
            func.span.file == FileId::new(0) && matches!(func.body, alloy_lite::Body::Formula(_))
        };
        Some(match model.funcs.iter().rfind(is_predicate) {
        Some(func) => refusal.label(func.span, "a predicate counts only if the check names it")
            .help(format!("name it as in `post = \"{}\"`, or as a `pre` or an `invariant`", func.name)),
        None => refusal.help("it has no predicate, and no fact on the function's types: add one, or leave the spec out"),
    })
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
        let obligation = |name, guard: &Formula, claim: &Formula| {
            Obligation::new(name, crate::exact::terms::implies(guard, claim))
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
            ..Conditions::default()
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
        self.reads.refuse_unknown_sigs(&applied.body)?;
        let bounds = applied.bounds.iter().map(|bound| self.bound(bound));
        Ok(bounds
            .chain(conjuncts::split(
                self.binder.model,
                applied.func,
                &applied.body,
            ))
            .collect())
    }

    fn bound(&self, formula: &Formula) -> Conjunct {
        Conjunct {
            name: conjuncts::excerpt(&self.binder.model.sources, formula.span()),
            formula: formula.clone(),
        }
    }

    fn invariant(&self, name: &str, conditions: &mut Conditions) -> Result<(), Diagnostic> {
        let (func, body) = self.binder.predicate(name)?;
        refuse_after(body, "a precondition or an invariant")?;
        self.reads.refuse_unknown_sigs(body)?;
        let mut of_result = returned::invariant_of_result(&self.binder, &self.reads, func, body);
        let (schema, is_of_result) = (self.reads.schema, !of_result.is_empty());
        // A constructor has no argument of the invariant's type.
        if is_of_result
            && self
                .binder
                .argument_for(self.binder.model.func(func), 0)
                .ok()
                .is_none_or(|field| Some(field) == schema.result())
        {
            conditions.obligations.append(&mut of_result);
            return Ok(());
        }
        let applied = self.precondition(name)?;
        let is_consumed = |&field: &usize| schema.parameters[field] == Passing::Value;
        let is_gone = !applied.arguments.is_empty() && applied.arguments.iter().all(is_consumed);
        if is_gone && !is_of_result {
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
        for conjunct in self.conjuncts(&applied)? {
            if !is_gone {
                self.demand_after(&conjunct.name, &conjunct.formula, false, conditions);
            }
            conditions.assumed.push(conjunct);
        }
        conditions.obligations.append(&mut of_result);
        conditions
            .notes_on_failure
            .extend(self.unbound_arguments(name, &applied.arguments));
        Ok(())
    }

    /// Points out each argument that has the type of one of an invariant's, and is not held to it.
    fn unbound_arguments(&self, invariant: &str, bound: &[usize]) -> Vec<String> {
        let schema = self.reads.schema;
        let fields = &schema.sig(SigId::CALL).fields[..schema.parameters.len()];
        let note = |index: usize| {
            let (name, sig) = (&fields[index].name, fields[index].shape.sig()?);
            let like = bound
                .iter()
                .find(|&&own| fields[own].shape.sig() == Some(sig))?;
            Some(format!(
                "the invariant `{invariant}` binds by name, so it is assumed of `{}` and not of `{name}`, which has a `{}` too; if it should be, name a predicate that says `{invariant}[{name}]`",
                fields[*like].name,
                schema.sig(sig).name
            ))
        };
        (0..fields.len())
            .filter(|index| !bound.contains(index))
            .filter_map(note)
            .collect()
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
                is_fact,
                ..Obligation::new(name.to_owned(), formula)
            });
        }
    }

    fn check_timing(&self, func: FuncId, arguments: &[usize]) -> Result<(), Diagnostic> {
        let (schema, func) = (self.reads.schema, self.binder.model.func(func));
        let has_cells = schema
            .shapes()
            .any(|shape| shape.through_cell || shape.hold == smallscope_runtime::Hold::Raw);
        let is_fixed = |&field: &usize| match schema.parameters.get(field) {
            Some(Passing::Mutable) => false,
            Some(Passing::Shared) => !has_cells,
            Some(Passing::Value) => schema.sig(SigId::CALL).fields[field].shape.sig().is_none(),
            None => true,
        };
        let fixed = func
            .params
            .iter()
            .zip(arguments)
            .filter(|(_, field)| is_fixed(field));
        timing::check(
            &self.reads,
            func,
            &Vec::from_iter(fixed.map(|(decl, _)| decl.var)),
        )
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
        self.check_timing(func, &applied.arguments)?;
        let mut parameters = model.func(func).params.iter().zip(&applied.arguments);
        conditions.reads_result |= !applied.bounds.is_empty()
            || parameters.any(|(decl, &field)| {
                Some(field) == self.reads.schema.result() && body.free_vars().contains(&decl.var)
            });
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
            conditions.obligations.push(Obligation::new(name, formula));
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
