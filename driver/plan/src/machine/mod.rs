//! A spec as a state machine: a state of its own, `init`, and a predicate for each operation.
//!
//! The schema's parameter is one call, and its result is what that call returned. Their objects are
//! the same in both states; only the fields that no Rust type declares can change.

mod arguments;
mod frames;
mod operations;
mod refusals;
mod results;

use alloy_lite::{
    Diagnostic, FactOrigin, FieldId, FileId, Formula, Model, Parent, SigId, Span, State,
};
use smallscope_runtime::EnumId;

pub use self::frames::{later_fields, left_open};
pub use self::operations::{operation_names, operation_of};
use self::results::Results;
use super::bind::Binder;
use super::conjuncts::{Conjunct, in_state};
use super::declare::{self, Spelling};
use super::exact::{Exact, Requirements};
use super::reads::Reads;
use super::{Layout, Obligation, Plan, mismatch, read, returned};
use crate::Error;
use crate::settings::Settings;

const INIT: &str = "init";

#[derive(Clone)]
pub struct Machine {
    /// The fields that make up a state.
    pub fields: Vec<FieldId>,
    /// Those that each predicate must say something of. A fact derives the others.
    pub framed: Vec<FieldId>,
    /// With the facts, as read in the state after.
    pub init: Vec<Obligation>,
    pub init_span: Span,
    /// In the order of [`operation_names`].
    pub operations: Vec<Operation>,
    pub purposes: Vec<Purpose>,
    /// The predicates that tell calls which are known to fail.
    pub known: Vec<Purpose>,
    /// False for a spec that is there only for those. Its operations allow everything.
    pub has_operations: bool,
}

#[derive(Clone)]
pub struct Operation {
    /// The predicate's.
    pub name: String,
    pub span: Span,
    /// The conjuncts that read neither the later state nor the result.
    pub guard: Vec<Obligation>,
    /// The others, and then the facts.
    pub outcome: Vec<Obligation>,
    /// What `outcome` demands whatever the result is.
    pub effect: Vec<Obligation>,
    /// Whether `effect` has all that `outcome` says of the later state.
    pub can_look_ahead: bool,
    pub reads_result: bool,
}

#[derive(Clone)]
pub struct Purpose {
    pub name: String,
    pub span: Span,
    pub condition: Obligation,
}

/// A machine with the model that its formulas are of.
pub struct Reading {
    machine: Machine,
    model: Model,
    layout: Layout,
    requirements: Requirements,
}

struct Reader<'a> {
    binder: Binder<'a>,
    reads: Reads<'a>,
    is_test: bool,
    results: Results,
    facts: Vec<Conjunct>,
}

impl Machine {
    /// `plan` lists the calls and has no spec. It gets the values that this one needs.
    pub fn read(
        plan: &mut Plan,
        settings: &Settings,
        purposes: &[String],
        known: &[String],
        interchangeable: &[EnumId],
    ) -> Result<Reading, Error> {
        let mut document = read(settings)?;
        let spelling = &Spelling::new(&plan.schema, &document);
        mismatch::field_names(spelling).map_err(|why| Error::at(why, document.sources()))?;
        let generated = FileId::new(document.sources().files().len());
        let declarations = spelling.missing_declarations(&document);
        document.append(declare::SIGNATURES_FILE, &declarations)?;
        let (mut model, layout) = super::laid_out(&document, spelling)?;
        returned::add_test_file(&mut model);
        let reader = Reader {
            binder: Binder {
                spelling,
                model: &model,
                layout: &layout,
            },
            reads: Reads {
                schema: &plan.schema,
                model: &model,
                layout: &layout,
            },
            is_test: settings.is_test,
            results: Results::new(&plan.schema, &layout),
            facts: facts(&model, &layout, generated),
        };
        let machine = reader.machine(purposes, known, interchangeable);
        let refused = |why| Error::at(why, &model.sources);
        let written = machine.map_err(refused)?;
        reader.check_frames(&written).map_err(refused)?;
        let mut exact = Exact::of_a_step(&reader.reads);
        let mut machine = written.clone();
        machine.make_exact(&mut exact).map_err(refused)?;
        let requirements = exact.requirements;
        arguments::widen(plan, settings, &written, &model, &layout)?;
        // An operation that does not read its result gets a note of its own.
        plan.notes.retain(|note| note != returned::UNREAD_RESULT);
        Ok(Reading {
            machine,
            model,
            layout,
            requirements,
        })
    }

    fn make_exact(&mut self, exact: &mut Exact) -> Result<(), Diagnostic> {
        let purposes = self
            .purposes
            .iter_mut()
            .chain(&mut self.known)
            .map(|purpose| &mut purpose.condition);
        self.init
            .iter_mut()
            .chain(purposes)
            .try_for_each(|own| exact.read(own))?;
        for operation in &mut self.operations {
            (operation.guard.iter_mut().chain(&mut operation.outcome))
                .try_for_each(|own| exact.read(own))?;
            // A part that the result guards may be undefined without it.
            for effect in &mut operation.effect {
                effect.formula = exact.bounded(&effect.formula)?;
            }
        }
        Ok(())
    }

    /// The integers that the spec names.
    pub fn literals(&self) -> Vec<i128> {
        crate::usage::integer_literals(self.formulas())
    }

    fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let operations = self
            .operations
            .iter()
            .flat_map(|own| own.guard.iter().chain(&own.outcome));
        let purposes = (self.purposes.iter().chain(&self.known)).map(|purpose| &purpose.condition);
        self.init
            .iter()
            .chain(operations)
            .chain(purposes)
            .map(|own| &own.formula)
    }
}

impl Reading {
    /// Once the calls are listed, `plan` gets the spec's model, for evaluating and explaining.
    pub fn into_machine(self, plan: &mut Plan) -> Machine {
        plan.spec = Some(self.model.sources.files()[0].name.clone());
        (plan.model, plan.layout, plan.requirements) = (self.model, self.layout, self.requirements);
        plan.obligations.clear();
        self.machine
    }
}

impl Reader<'_> {
    fn machine(
        &self,
        purposes: &[String],
        known: &[String],
        interchangeable: &[EnumId],
    ) -> Result<Machine, Diagnostic> {
        let Binder {
            spelling,
            model,
            layout,
        } = self.binder;
        mismatch::rust_types(spelling, model, layout)?;
        crate::opaque::refuse_misuse_in_facts(spelling.schema, model, layout)?;
        let is_state = |&field: &FieldId| self.reads.is_state(field);
        let fields: Vec<FieldId> = model.field_ids().filter(is_state).collect();
        refusals::check_state(model, layout, &fields)?;
        for fact in &self.facts {
            refusals::check_one_state(&fact.formula, "a fact")?;
        }
        let has_operations =
            known.is_empty() || !fields.is_empty() || self.has_init_or_an_operation();
        let (init, init_span) = match has_operations {
            true => self.init()?,
            false => Default::default(),
        };
        let read = |names: &[String], role| {
            let purposes = names.iter().map(|name| self.purpose(name, role));
            purposes.collect::<Result<Vec<_>, _>>()
        };
        let machine = Machine {
            framed: self.framed_fields(&fields),
            fields,
            init,
            init_span,
            operations: self.operations(has_operations)?,
            purposes: read(purposes, "a purpose")?,
            known: read(known, "a known failure")?,
            has_operations,
        };
        // One operation may store a key that another uses as a number.
        if crate::patterns::has_patterns(spelling.schema) {
            crate::opaque::refuse_misuse(spelling.schema, model, layout, machine.formulas())?;
        }
        for &id in interchangeable {
            refusals::check_alike(model, layout, id, machine.formulas())?;
        }
        Ok(machine)
    }

    fn init(&self) -> Result<(Vec<Obligation>, Span), Diagnostic> {
        let explained = |why: Diagnostic| why.help("`pred init` gives the states of a new object");
        let (id, body) = self.binder.predicate(INIT).map_err(explained)?;
        let func = self.binder.model.func(id);
        if !func.params.is_empty() {
            let why = Diagnostic::error("`init` takes no parameters");
            return Err(why.label(func.span, "declared here"));
        }
        refusals::check_one_state(body, "`init`")?;
        let own = Obligation::new(INIT.to_owned(), in_state(State::After, body));
        Ok((
            [own].into_iter().chain(self.later_facts()).collect(),
            func.span,
        ))
    }

    fn later_facts(&self) -> impl Iterator<Item = Obligation> {
        (self.facts.iter())
            .map(|fact| Obligation::of_fact(&fact.name, in_state(State::After, &fact.formula)))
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
