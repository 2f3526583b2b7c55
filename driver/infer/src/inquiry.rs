//! A plan that inference can put its own formulas to.

use alloy_lite::{
    Diagnostic, Document, Evaluator, FactOrigin, FieldId, Formula, Func, Model, Universe,
};
use smallscope_runtime::{Heap, Passing, Schema, Shape, SigId};
use smallscope_translate::{Interrupt, Problem, Tuple};

use smallscope_plan::bind::Binder;
use smallscope_plan::declare::{SIGNATURES_FILE, Spelling};
use smallscope_plan::extent::Extent;
use smallscope_plan::ownership::{self, OF_THE_SCOPE, Rule};
use smallscope_plan::settings::Settings;
use smallscope_plan::{
    Error, Meanings, Mode, Plan, Snapshot, TwoStates, input_settings, ranges, states,
};
use smallscope_report::Record;
use smallscope_report::describe::{input_state, unjudged};
use smallscope_report::restore::restore_call;

const APPENDED_FILE: &str = "<the inferred candidates>";

/// The settings of a check that has no function.
#[derive(Clone)]
pub struct Setup {
    settings: Settings,
}

/// A check's plan, whose problem has only what the types and the scope demand.
pub struct Inquiry {
    plan: Plan,
    document: Document,
    /// The spec's facts, and then the conjuncts of its preconditions, each after its name.
    assumed: Vec<(String, Formula)>,
}

/// Its spec is empty, as the conditions may all be in an inquiry's own text.
impl Default for Setup {
    fn default() -> Self {
        let settings = Settings::default();
        Self { settings }.spec_text("<no spec>", "")
    }
}

impl Setup {
    input_settings!();

    #[must_use]
    pub fn post(mut self, predicate: &str) -> Self {
        self.settings.posts.push(predicate.to_owned());
        self
    }

    /// The names of the spec's signatures, predicates and functions.
    pub fn declared_names(&self) -> Result<Vec<String>, Error> {
        let document = smallscope_plan::read(&self.settings)?;
        let sigs = document.declared_sigs().into_iter().map(|sig| sig.name);
        Ok(sigs.chain(document.declared_funcs()).collect())
    }

    /// `text` has further predicates and functions. The settings may name them.
    pub fn inquiry(&self, schema: &Schema, text: &str) -> Result<Inquiry, Error> {
        let (mut plan, document) = self.plan(schema, text)?;
        let mut model = Model::clone(&plan.problem.model);
        let files = plan.model.sources.files();
        let generated = files.iter().position(|file| file.name == SIGNATURES_FILE);
        let facts = model.facts.extract_if(.., |fact| {
            let file = fact.formula.span().file.index();
            fact.origin == FactOrigin::Written && Some(file) < generated && !files[file].is_library
        });
        let mut assumed: Vec<_> = facts.map(|fact| (fact.name, fact.formula)).collect();
        let goals = std::mem::take(&mut plan.problem.goals);
        assumed.extend(plan.precondition_names.iter().cloned().zip(goals));
        plan.problem.model = model.into();
        Ok(Inquiry {
            plan,
            document,
            assumed,
        })
    }

    /// The error for conditions that no input satisfies.
    pub fn no_inputs(&self, schema: &Schema, text: &str, interrupt: &Interrupt) -> Error {
        let planned = self.plan(schema, text);
        planned.map_or_else(|error| error, |(plan, _)| plan.no_inputs(false, interrupt))
    }

    fn plan(&self, schema: &Schema, text: &str) -> Result<(Plan, Document), Error> {
        let mut document = smallscope_plan::read(&self.settings)?;
        document.append(APPENDED_FILE, text)?;
        let plan = Plan::of_document(schema, &self.settings, Mode::Call, document.clone())?;
        Ok((plan, document))
    }

    /// What the types and the scope allow of the schema's only argument, which is `variable`.
    pub fn rules_of_a_value(&self, schema: &Schema, variable: &str) -> Result<Vec<Rule>, Error> {
        let extent = &Extent::new(schema, &self.settings)?;
        let ranges = ranges::initial(schema, extent, &self.settings)?;
        let spelling = Spelling::rooted(schema, variable);
        Ok(ownership::rules(&spelling, extent, &ranges))
    }

    /// What the types allow of the state after a call, whatever the scope.
    pub fn rules_of_an_output(&self, schema: &Schema) -> Result<Vec<Rule>, Error> {
        let mut left = schema.clone();
        let mut passing = schema.parameters.iter();
        let fields = &mut left.sigs[SigId::CALL.index()].fields;
        fields.retain(|_| passing.next() != Some(&Passing::Value));
        left.parameters = vec![Passing::Mutable; fields.len()];
        let spelling = Spelling::new(&left, &smallscope_plan::read(&self.settings)?);
        let extent = Extent::new(&left, &Settings::default())?;
        let mut rules = ownership::rules(&spelling, &extent, &[]);
        rules.retain(|(reason, _)| !OF_THE_SCOPE.contains(reason));
        Ok(rules)
    }

    /// What follows the colon in the declaration of a field or a parameter.
    pub fn bound(schema: &Schema, shape: &Shape) -> String {
        Spelling::rooted(schema, "").bound(shape)
    }

    /// The signatures of the schema's types, one a line.
    pub fn declarations(schema: &Schema) -> Result<String, Error> {
        let document = Document::parse("", "")?;
        let all = Spelling::new(schema, &document).missing_declarations(&document);
        let but_the_call = all.split_once('\n').map_or("", |(_, rest)| rest);
        Ok(but_the_call.to_owned())
    }
}

impl Inquiry {
    pub fn model(&self) -> &Model {
        &self.plan.model
    }

    pub fn problem(&self) -> &Problem {
        &self.plan.problem
    }

    pub fn two_states(&self) -> TwoStates<'_> {
        TwoStates::new(&self.plan)
    }

    pub fn assumed(&self) -> &[(String, Formula)] {
        &self.assumed
    }

    /// What the spec demands after the call: each name, its formula, and whether that is a fact.
    pub fn demanded(&self) -> impl Iterator<Item = (&str, &Formula, bool)> {
        let obligations = self.plan.obligations.iter();
        obligations.map(|own| (own.name.as_str(), &own.formula, own.is_fact))
    }

    /// Each scalar field with the values that it takes, in words.
    pub fn ranges(&self) -> &[(String, String)] {
        &self.plan.ranges
    }

    pub fn notes(&self) -> &[String] {
        &self.plan.notes
    }

    /// Those of the Rust types that have a scope of their own: neither the call nor a variant.
    pub fn top_level_sigs(&self) -> impl Iterator<Item = SigId> {
        let schema = &self.plan.schema;
        (schema.sig_ids().skip(1)).filter(|&sig| schema.top_level(sig) == sig)
    }

    pub fn sig(&self, sig: SigId) -> alloy_lite::SigId {
        self.plan.layout.sig(sig)
    }

    pub fn field(&self, owner: SigId, index: usize) -> FieldId {
        self.plan.layout.field(owner, index)
    }

    pub fn predicate(&self, name: &str) -> Result<&Func, Error> {
        let func = self.with_binder(|binder| Ok(binder.predicate(name)?.0))?;
        Ok(self.plan.model.func(func))
    }

    /// The bodies of these predicates, with their parameters bound to the call's.
    pub fn bound(&self, predicates: &[String]) -> Result<Vec<Formula>, Error> {
        self.with_binder(|binder| {
            let bound = |name: &String| {
                let (func, body) = binder.predicate(name)?;
                self.plan.with_all_integers(&binder.apply(func, body)?.body)
            };
            predicates.iter().map(bound).collect()
        })
    }

    fn with_binder<T>(
        &self,
        work: impl FnOnce(&Binder) -> Result<T, Diagnostic>,
    ) -> Result<T, Error> {
        let binder = Binder {
            spelling: &Spelling::new(&self.plan.schema, &self.document),
            model: &self.plan.model,
            layout: &self.plan.layout,
        };
        work(&binder).map_err(|diagnostic| Error::at(diagnostic, &self.plan.model.sources))
    }

    /// A formula that reads only the state before, for a problem with one state.
    pub fn in_one_state(&self, formula: &Formula) -> Formula {
        states::unmarked(&self.plan.model, formula)
    }

    pub fn evaluate<T>(&self, states: &[Heap; 2], work: impl FnOnce(&mut Evaluator) -> T) -> T {
        work(&mut Snapshot::new(&self.plan, &states[0], &states[1]).evaluator())
    }

    /// The input that holds these tuples, without the objects that its arguments do not reach.
    pub fn input(
        &self,
        name: &str,
        universe: &Universe,
        tuples: &[Tuple],
    ) -> Result<Record, Error> {
        let Plan { schema, spec, .. } = &self.plan;
        let heap = Meanings::heap_of(&self.plan, universe, tuples);
        let [heap, _] =
            restore_call(schema, &input_state(schema, &heap), None).map_err(|fault| {
                Error::new(format!(
                    "the solver gave no input of the types, as {fault}; this is a bug in smallscope"
                ))
            })?;
        Ok(Record {
            name: name.to_owned(),
            spec: spec.clone(),
            scope: self.plan.scope,
            size: self.plan.size_of(&heap),
            ..unjudged(schema, &heap, None)
        })
    }
}
