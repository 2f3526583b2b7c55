//! Internal to smallscope: from Rust types, a spec and settings to a [`Plan`], or to a refusal.
//!
//! A plan has a problem whose instances are the inputs, and the formulas that judge each outcome.
//! Nothing here runs the user's code. Its interface may change in any release.

mod admission;
pub mod bind;
pub mod by_value;
mod comparison;
mod conditions;
mod conjuncts;
pub mod declare;
mod edge_values;
pub mod edges;
mod error;
mod exact;
pub mod extent;
mod forms;
mod guards;
mod heaps;
mod layout;
pub mod leaves;
mod machine;
mod minimum;
mod mismatch;
mod opaque;
pub mod ownership;
pub mod patterns;
mod precondition;
mod problem;
pub mod ranges;
mod reads;
mod returned;
pub mod samples;
pub mod settings;
mod slots;
mod snapshot;
pub mod states;

pub mod tuples;
mod two_states;
mod unsatisfiable;
mod usage;
mod verdict;
mod wide;
mod widening;

use alloy_lite::{Diagnostic, Document, FactOrigin, FileId, Formula, Integers, Model, Rewriter};
use smallscope_runtime::Schema;
use smallscope_translate::Problem;

pub use self::conditions::Obligation;
pub use self::conjuncts::excerpt;
pub use self::declare::PARAMETER_SUFFIX;
pub use self::declare::unqualified;
pub use self::edge_values::{EdgeValues, SlotValues};
pub use self::error::Error;
pub use self::exact::with_all_integers;
pub use self::guards::{Guard, GuardSet};
pub use self::heaps::{Heaps, Meanings, Revision};
pub use self::layout::Layout;
pub use self::machine::{
    Machine, Operation, later_fields, left_open, operation_names, operation_of,
};
pub use self::reads::walk;
pub use self::returned::{TEST_FILE, ok_variant};
pub use self::snapshot::Snapshot;
pub use self::states::reading_the_dialect;
pub use self::two_states::TwoStates;

use self::bind::Binder;
use self::conditions::Gatherer;
use self::declare::Spelling;
use self::exact::{Exact, Requirements};
use self::extent::Extent;
use self::guards::guards_of;
use self::leaves::Leaves;
use self::problem::ProblemBuilder;
use self::ranges::Range;
use self::reads::Reads;
use self::widening::Widener;
use crate::settings::{Settings, SpecSource};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Call the function on what the precondition allows.
    Call,
    /// Ask a validity function about all that the types allow.
    Compare,
}

pub struct Plan {
    pub scope: usize,
    /// The name of the spec's main file.
    pub spec: Option<String>,
    pub schema: Schema,
    pub model: Model,
    pub layout: Layout,
    pub problem: Problem,
    pub obligations: Vec<Obligation>,
    /// What an input must satisfy: the conjuncts of the precondition, and the user's facts.
    pub assumptions: Vec<Obligation>,
    requirements: Requirements,
    pub guards: Vec<Guard>,
    /// Of the problem's first goals.
    pub precondition_names: Vec<String>,
    pub mode: Mode,
    /// Each scalar field with the values that it takes, in words.
    pub ranges: Vec<(String, String)>,
    /// Why a pass may say less than the user expects.
    pub notes: Vec<String>,
    /// What may explain a failure, for a report that has one.
    pub notes_on_failure: Vec<String>,
    /// The refusal of a spec that adds nothing to the Rust types.
    unused_spec: Option<Diagnostic>,
    pub has_rust_precondition: bool,
}

impl Plan {
    pub fn new(schema: &Schema, settings: &Settings, mode: Mode) -> Result<Self, Error> {
        Self::of_document(schema, settings, mode, read(settings)?)
    }

    /// `document` takes the place of the settings' spec, and is one that [`read`] gave.
    pub fn of_document(
        schema: &Schema,
        settings: &Settings,
        mode: Mode,
        document: Document,
    ) -> Result<Self, Error> {
        let extent = &Extent::new(schema, settings)?;
        let mut ranges = ranges::initial(schema, extent, settings)?;
        let spelling = &Spelling::new(schema, &document);
        let (mut model, layout) = resolve(document, spelling, extent, &ranges)?;
        if settings.is_test {
            returned::add_test_file(&mut model);
        }
        let (model, sources) = (&model, &model.sources);

        let first_generated = sources
            .files()
            .iter()
            .position(|file| file.name == declare::SIGNATURES_FILE);
        let gatherer = Gatherer {
            binder: Binder {
                spelling,
                model,
                layout: &layout,
            },
            reads: Reads {
                schema,
                model,
                layout: &layout,
            },
            first_generated: FileId::new(first_generated.unwrap_or(sources.files().len())),
        };
        let conditions = match mode {
            Mode::Call => gatherer.for_call(settings),
            Mode::Compare => gatherer.for_comparison(settings),
        };
        let refused = |diagnostic| Error::at(diagnostic, sources);
        let mut conditions = conditions.map_err(refused)?;
        let mut assumptions = gatherer.assumptions(&conditions);
        let in_one_state = |assumptions: &[Obligation]| {
            let mut solver = Leaves::in_one_state(|_, _| None);
            Vec::from_iter(assumptions.iter().map(|own| solver.formula(&own.formula)))
        };
        let precondition = in_one_state(&assumptions);
        problem::add_strings(&mut ranges, &problem::string_literals(&precondition));
        let mut exact = Exact::of_a_call(&gatherer.reads);
        conditions
            .make_exact(&mut assumptions, mode, &mut exact)
            .map_err(refused)?;
        let demanded = conditions.obligations.iter().map(|own| &own.formula);
        let assumed = match mode {
            Mode::Call => model.clone(),
            Mode::Compare => gatherer.model_of_the_types(),
        };
        let builder = ProblemBuilder {
            schema,
            model: &assumed,
            layout: &layout,
            extent,
        };
        let mut scope = builder.scope(
            settings.scope,
            &ranges,
            problem::string_literals(demanded.chain(&precondition)),
        );
        let ints = Widener {
            schema,
            model,
            layout: &layout,
            extent,
            scope: &scope,
            precondition: &precondition,
            exact: &in_one_state(&assumptions),
        }
        .widen(&mut ranges);
        scope.integers = Integers::Exact { values: ints };

        let mut problem = builder.problem(scope, Vec::new(), &ranges);
        if mode == Mode::Call {
            precondition::assume(&mut problem, &assumptions, &gatherer.reads);
        }
        if let Some(field) = layout.by_value {
            by_value::remove_from(&mut problem, field);
        }

        Ok(Self {
            scope: settings.scope,
            spec: settings
                .spec
                .as_ref()
                .map(|_| sources.files()[0].name.clone()),
            schema: schema.clone(),
            problem,
            model: model.clone(),
            assumptions,
            requirements: exact.requirements,
            unused_spec: gatherer.unused_spec(settings),
            guards: guards_of(model, &conditions.obligations),
            precondition_names: conditions
                .assumed
                .into_iter()
                .map(|conjunct| conjunct.name)
                .collect(),
            mode,
            obligations: conditions.obligations,
            ranges: ranges
                .iter()
                .filter(|range| !range.is_enumerated())
                .map(|range| (range.slot.name(schema), range.describe()))
                .collect(),
            notes_on_failure: conditions.notes_on_failure,
            notes: conditions
                .notes
                .into_iter()
                .chain(minimum::notes_on_absent_variants(schema, extent))
                .collect(),
            has_rust_precondition: !settings.rust_pres.is_empty(),

            layout,
        })
    }

    /// Refuses a spec that names no condition, and has no fact on the Rust types.
    pub fn require_a_condition(&self) -> Result<(), Error> {
        let refusal = self.unused_spec.clone();
        refusal.map_or(Ok(()), |why| Err(Error::at(why, &self.model.sources)))
    }

    /// A formula of the plan's model, with `Int` as all the integers, as a condition has it.
    pub fn with_all_integers(&self, formula: &Formula) -> Result<Formula, Diagnostic> {
        Exact::of_a_call(&self.reads()).bounded(formula)
    }

    fn reads(&self) -> Reads<'_> {
        Reads {
            schema: &self.schema,
            model: &self.model,
            layout: &self.layout,
        }
    }

    /// The files of the spec that the user wrote.
    pub fn written_files(&self) -> impl Iterator<Item = &alloy_lite::SourceFile> {
        let files = self.model.sources.files().iter();
        let given = files.take_while(|file| file.name != declare::SIGNATURES_FILE);
        given.filter(|file| self.spec.is_some() && !file.is_library)
    }

    /// Whether the user's files say more than their declarations do.
    pub fn has_written_fact(&self) -> bool {
        let mut facts = self.model.facts.iter();
        facts.any(|fact| {
            let file = self.model.sources.file(fact.formula.span().file);
            fact.origin == FactOrigin::Written
                && self.written_files().any(|own| own.name == file.name)
        })
    }

    /// Equal for two plans only if they have the same inputs and judge them alike. It leaves out
    /// the files' names, which differ from machine to machine.
    pub fn fingerprint_text(&self) -> String {
        let Problem {
            scope,
            domains,
            goals,
            ..
        } = &self.problem;
        let texts: Vec<&String> = self
            .model
            .sources
            .files()
            .iter()
            .map(|file| &file.text)
            .collect();
        let obligations = self
            .obligations
            .iter()
            .map(|obligation| &obligation.formula);
        let conditions: Vec<_> = goals.iter().chain(obligations).map(Formula::span).collect();
        format!(
            "{:?}",
            (env!("CARGO_PKG_VERSION"), texts, scope, domains, conditions)
        )
    }
}

/// The spec that `settings` name, parsed.
pub fn read(settings: &Settings) -> Result<Document, Error> {
    let mut conditions = settings
        .invariants
        .iter()
        .chain(&settings.pres)
        .chain(&settings.posts);
    let document = match (&settings.spec, conditions.next()) {
        (Some(SpecSource::File(path)), _) => Document::read(path)?,
        (Some(SpecSource::Text { name, text }), _) => Document::parse(name, text)?,
        (None, None) => Document::parse("<no spec>", "")?,
        (None, Some(name)) => {
            return Err(Error::new(format!(
                "`{name}` names a predicate, but no spec is given"
            )));
        }
    };
    Ok(document.for_code())
}

/// Resolves twice, as the generated facts only make sense once the signatures match the types.
fn resolve(
    mut document: Document,
    spelling: &Spelling,
    extent: &Extent,
    ranges: &[Range],
) -> Result<(Model, Layout), Error> {
    mismatch::field_names(spelling)
        .map_err(|diagnostic| Error::at(diagnostic, document.sources()))?;

    document.append(
        declare::SIGNATURES_FILE,
        &spelling.missing_declarations(&document),
    )?;
    let (model, layout) = laid_out(&document, spelling)?;
    mismatch::declarations(spelling, &model, &layout)
        .and_then(|()| opaque::refuse_misuse_in_facts(spelling.schema, &model, &layout))
        .map_err(|diagnostic| Error::at(diagnostic, &model.sources))?;
    document.append(
        ownership::FACTS_FILE,
        &ownership::facts(spelling, extent, ranges),
    )?;
    laid_out(&document, spelling)
}

fn laid_out(document: &Document, spelling: &Spelling) -> Result<(Model, Layout), Error> {
    let mut model = document.resolve()?;
    exact::terms::add_helpers(&mut model);
    let layout = Layout::new(spelling, &model).map_err(|name| {
        Error::new(format!(
            "the spec lacks `{name}`, which the Rust types need"
        ))
    })?;
    // The plan computes that field, so its declaration says nothing.
    model.facts.retain(|fact| {
        layout
            .by_value
            .is_none_or(|field| fact.origin != FactOrigin::Field(field))
    });
    Ok((model, layout))
}

fn unknown(kind: &str, name: &str, known: impl Iterator<Item = String>) -> Diagnostic {
    let known: Vec<String> = known.map(|name| format!("`{name}`")).collect();
    let help = if known.is_empty() {
        "there are none".to_owned()
    } else {
        format!("there are {}", known.join(", "))
    };
    Diagnostic::error(format!("no {kind} is named `{name}`")).help(help)
}

pub fn unknown_name(kind: &str, name: &str, known: impl Iterator<Item = String>) -> Error {
    Error::at(unknown(kind, name, known), &alloy_lite::Sources::default())
}
