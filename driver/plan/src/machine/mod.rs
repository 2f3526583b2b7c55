//! A spec as a state machine: a state of its own, `init`, and a predicate for each operation.
//!
//! The schema's parameter is one call, and its result is what that call returned. Their objects are
//! the same in both states; only the fields that no Rust type declares can change.

mod arguments;
mod operations;
mod refusals;
mod results;
mod slips;

use alloy_lite::{
    Child, Diagnostic, FactOrigin, FieldId, FileId, Formula, Model, Parent, SigId, Span, State,
};
use smallscope_runtime::EnumId;

pub use self::operations::{operation_names, operation_of};
use self::results::Results;
use super::bind::Binder;
use super::conjuncts::{Conjunct, excerpt, in_state};
use super::declare::{self, Spelling};
use super::reads::Reads;
use super::{
    Layout, Obligation, Plan, Ranging, UNREAD_RESULT, identity, mismatch, read, room, states,
};
use crate::Error;
use crate::settings::Settings;

const INIT: &str = "init";

pub struct Machine {
    /// The fields that make up a state.
    pub fields: Vec<FieldId>,
    /// With the facts, as read in the state after.
    pub init: Vec<Formula>,
    pub init_span: Span,
    /// In the order of [`operation_names`].
    pub operations: Vec<Operation>,
    pub purposes: Vec<Purpose>,
    /// Not the plan's, which would be applied to a call without its state.
    pub ranging: Ranging,
}

pub struct Operation {
    /// The predicate's.
    pub name: String,
    pub span: Span,
    /// The conjuncts that read neither the later state nor the result.
    pub guard: Vec<Formula>,
    /// The others, and then the facts.
    pub outcome: Vec<Obligation>,
    /// What `outcome` demands whatever the result is.
    pub effect: Vec<Formula>,
    /// Whether `effect` has all that `outcome` says of the later state.
    pub is_foreseeable: bool,
    pub reads_result: bool,
}

pub struct Purpose {
    pub name: String,
    pub span: Span,
    pub formula: Formula,
}

/// A machine with the model that its formulas are of.
pub struct Reading {
    machine: Machine,
    model: Model,
    layout: Layout,
}

struct Reader<'a> {
    binder: Binder<'a>,
    results: Results,
    facts: Vec<Conjunct>,
}

impl Machine {
    /// `plan` lists the calls and has no spec. It gets the values that this one needs, and its notes.
    pub fn read(
        plan: &mut Plan,
        settings: &Settings,
        purposes: &[String],
        interchangeable: &[EnumId],
    ) -> Result<Reading, Error> {
        let mut document = read(settings)?;
        let spelling = &Spelling::new(&plan.schema, &document);
        mismatch::field_names(spelling).map_err(|why| Error::at(why, document.sources()))?;
        let generated = FileId::new(document.sources().files().len());
        let declarations = spelling.missing_declarations(&document);
        document.append(declare::SIGNATURES_FILE, &declarations)?;
        let (model, layout) = super::laid_out(&document, spelling)?;
        let reader = Reader {
            binder: Binder {
                spelling,
                model: &model,
                layout: &layout,
            },
            results: Results::new(&plan.schema, &layout),
            facts: facts(&model, &layout, generated),
        };
        let machine = reader.machine(purposes, interchangeable);
        let refused = |why| Error::at(why, &model.sources);
        let mut machine = machine.map_err(refused)?;
        let reads = &Reads {
            schema: &plan.schema,
            model: &model,
            layout: &layout,
        };
        let mut slips = reader.slips(&machine);
        for formula in machine.formulas() {
            let formula = &states::unmarked(&model, formula);
            reads.refuse_mixing(formula).map_err(refused)?;
            slips.extend(identity::notes(reads, formula));
        }
        plan.notes.extend(slips);

        arguments::widen(plan, settings, &machine, &model, &layout)?;
        // An operation that does not read its result gets a note of its own.
        plan.notes.retain(|note| note != UNREAD_RESULT);
        let formulas = Vec::from_iter(machine.formulas().map(Child::Formula));
        plan.lengthens = formulas.iter().any(|&term| room::lengthens(&model, term));
        machine.ranging = Ranging::of(&model, formulas.into_iter());
        plan.notes.extend(machine.ranging.note_on_ends(&model));
        if let Some(span) = machine.ranging.needs_all {
            plan.notes.push(format!(
                "{}: `{}` depends on which integers `Int` holds, and it has only those of the scope, the state and the call, and those that a condition looks for",
                model.sources.location(span),
                excerpt(&model.sources, span)
            ));
        }
        Ok(Reading {
            machine,
            model,
            layout,
        })
    }

    /// The integers that the spec names.
    pub fn literals(&self) -> Vec<i128> {
        crate::usage::integer_literals(self.formulas())
    }

    fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let operations = self.operations.iter().flat_map(|operation| {
            let outcome = operation.outcome.iter().map(|part| &part.formula);
            operation.guard.iter().chain(outcome)
        });
        let purposes = self.purposes.iter().map(|purpose| &purpose.formula);
        self.init.iter().chain(operations).chain(purposes)
    }
}

impl Reading {
    /// Once the calls are listed, `plan` gets the spec's model, for evaluating and explaining.
    pub fn into_machine(self, plan: &mut Plan) -> Machine {
        plan.spec = Some(self.model.sources.files()[0].name.clone());
        (plan.model, plan.layout) = (self.model, self.layout);
        self.machine
    }
}

impl Reader<'_> {
    fn machine(
        &self,
        purposes: &[String],
        interchangeable: &[EnumId],
    ) -> Result<Machine, Diagnostic> {
        let Binder {
            spelling,
            model,
            layout,
        } = self.binder;
        mismatch::rust_types(spelling, model, layout)?;
        crate::opaque::refuse_misuse_in_facts(spelling.schema, model, layout)?;
        let is_state = |&field: &FieldId| layout.rust_field(model, field).is_none();
        let fields: Vec<FieldId> = model.field_ids().filter(is_state).collect();
        refusals::check_state(model, layout, &fields)?;
        for fact in &self.facts {
            refusals::check_one_state(&fact.formula, "a fact")?;
        }
        let (init, init_span) = self.init()?;
        let purposes = purposes.iter().map(|name| self.purpose(name));
        let machine = Machine {
            fields,
            init,
            init_span,
            operations: self.operations()?,
            purposes: purposes.collect::<Result<_, _>>()?,
            ranging: Ranging::default(),
        };
        for &id in interchangeable {
            refusals::check_alike(model, layout, id, machine.formulas())?;
        }
        Ok(machine)
    }

    fn init(&self) -> Result<(Vec<Formula>, Span), Diagnostic> {
        let explained = |why: Diagnostic| why.help("`pred init` gives the states of a new object");
        let (id, body) = self.binder.predicate(INIT).map_err(explained)?;
        let func = self.binder.model.func(id);
        if !func.params.is_empty() {
            let why = Diagnostic::error("`init` takes no parameters");
            return Err(why.label(func.span, "declared here"));
        }
        refusals::check_one_state(body, "`init`")?;
        let facts = self.facts.iter().map(|fact| &fact.formula);
        let formulas = [body].into_iter().chain(facts);
        let later = formulas.map(|formula| in_state(State::After, formula));
        Ok((later.collect(), func.span))
    }
}

/// What the user wrote or declared. The rest holds by construction, as does the `one` of a constant.
fn facts(model: &Model, layout: &Layout, generated: FileId) -> Vec<Conjunct> {
    let is_given = |origin| match origin {
        FactOrigin::Written => true,
        FactOrigin::Sig(sig) => {
            layout.rust_sig(sig).is_some() && model.sig(sig).span.file < generated
        }
        FactOrigin::Field(field) => model.field(field).span.file < generated,
    };
    let given = model.facts.iter().filter(|fact| is_given(fact.origin));
    given
        .map(|fact| Conjunct {
            name: fact.name.clone(),
            formula: fact.formula.clone(),
        })
        .collect()
}

/// Whether `sig` holds the same atoms in every state, those of `one` signatures.
fn is_fixed(model: &Model, layout: &Layout, id: SigId) -> bool {
    let sig = model.sig(id);
    layout.is_constant(model, id)
        && !matches!(sig.parent, Parent::Subset { .. })
        && (sig.is_one() || sig.is_abstract && model.children(id).next().is_some())
}
