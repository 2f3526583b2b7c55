//! From syntax trees to a [`Model`]: names, types, and the substitution of calls.
//!
//! An expression takes two passes, as in Alloy. `check` goes up, and gives each [`node::Node`]
//! a type that bounds all its possible meanings; `finish` goes down with the type that the
//! context can use, picks one meaning, and makes the term. Library code is resolved only when
//! something calls it.

mod apply;
mod binders;
mod bounds;
mod check;
mod choose;
mod commands;
mod compare;
mod derivation;
mod env;
mod fields;
mod finish;
mod funcs;
mod hierarchy;
mod literals;
mod modules;
mod names;
mod node;
mod orders;
mod recursion;
mod relevance;
mod scope;
mod sigs;
mod sorts;
mod types;
mod visibility;

use rustc_hash::FxHashSet;

use crate::limits::{MAX_DEPTH, MAX_ERRORS, MAX_TERM_SIZE, MAX_TERMS};
use crate::syntax::{ast, hints};
use crate::{
    Body, Child, Diagnostic, Document, LoadError, Model, SourceFile, Sources, Span, Var, VarId,
};
use env::Env;
use hierarchy::Hierarchy;
use modules::{Module, ModuleId};
use types::Type;

/// How deep the resolver recurses on the caller's stack. A deeper spec starts again on a thread.
const SHALLOW_RECURSION: usize = 48;
/// How deep the resolver may recurse, through the bodies of calls and macros too.
const MAX_RECURSION: usize = 2_000;
/// Room for that much recursion in a debug build. Pages that are not used cost nothing.
const STACK_BYTES: usize = 64 << 20;

/// An error, or `None` if it has been reported already.
struct Failure(Option<Box<Diagnostic>>);
type Result<T, E = Failure> = std::result::Result<T, E>;

impl Failure {
    const REPORTED: Failure = Failure(None);
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self(Some(Box::new(error)))
    }
}

fn fail<T>(message: impl Into<String>, span: Span, label: impl Into<String>) -> Result<T> {
    Err(Diagnostic::error(message).label(span, label).into())
}

/// Something that is resolved when it is first needed.
#[derive(Clone)]
enum Lazy<T> {
    Waiting,
    Running,
    Done(T),
    Failed,
}

struct Resolver<'d> {
    document: &'d Document,
    model: Model,
    modules: Vec<Module<'d>>,
    sigs: Vec<sigs::SigEntry<'d>>,
    fields: Vec<fields::FieldEntry<'d>>,
    funcs: Vec<funcs::FuncEntry<'d>>,
    /// The type of `iden`.
    identity: Type,
    errors: Vec<Diagnostic>,
    warned: FxHashSet<Span>,
    steps: usize,
    levels_left: usize,
    ran_out_of_stack: bool,
    is_halted: bool,
    /// Whether a fault that only some commands reach becomes their [`crate::Command::refusal`].
    defers: bool,
    /// A recursive call that the work in hand has reached.
    cycle: Option<Diagnostic>,
}

/// The model, and the meaning of `term` in the main module.
pub fn resolve(
    document: &Document,
    sources: Sources,
    term: Option<&ast::Expr>,
    defers: bool,
) -> Result<(Model, Option<Body>), LoadError> {
    if defers && document.unit(document.main).syntax.is_empty() {
        let error = empty_file(&sources.files()[0]);
        return Err(LoadError::new(sources, vec![error]));
    }
    let mut resolver = Resolver::new(document, sources, SHALLOW_RECURSION, defers);
    let body = resolver.run(term);
    if !resolver.ran_out_of_stack {
        return resolver.conclude(body);
    }
    let sources = resolver.model.sources;
    let work = move || {
        let mut resolver = Resolver::new(document, sources, MAX_RECURSION, defers);
        let body = resolver.run(term);
        resolver.conclude(body)
    };
    std::thread::scope(|scope| {
        match std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)
        {
            Ok(thread) => thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(cause) => {
                let error =
                    Diagnostic::error(format!("cannot start a thread to read the spec: {cause}"));
                Err(LoadError::new(Sources::default(), vec![error]))
            }
        }
    })
}

impl<'d> Resolver<'d> {
    fn new(document: &'d Document, sources: Sources, levels_left: usize, defers: bool) -> Self {
        Self {
            document,
            model: Model {
                sources,
                ..Model::default()
            },
            modules: Vec::new(),
            sigs: Vec::new(),
            fields: Vec::new(),
            funcs: Vec::new(),
            identity: Type::default(),
            errors: Vec::new(),
            warned: FxHashSet::default(),
            steps: 0,
            levels_left,
            ran_out_of_stack: false,
            is_halted: false,
            defers,
            cycle: None,
        }
    }

    fn run(&mut self, term: Option<&'d ast::Expr>) -> Option<Body> {
        // Without the modules and the hierarchy, later errors would only be echoes.
        for stage in [Self::open_modules, Self::resolve_hierarchy] {
            let outcome = stage(self);
            self.report(outcome).filter(|()| self.errors.is_empty())?;
        }
        self.resolve_fields();
        self.constrain_order_fields();
        self.resolve_sig_facts();
        self.resolve_funcs();
        self.resolve_facts();
        if let Some(cycle) = self.cycle.take() {
            self.report::<()>(Err(cycle.into()));
        }
        self.resolve_commands();
        // Integers wrap only in commands, and only their caller defers faults.
        if self.defers {
            self.warn_of_wrapping_literals();
        }
        let typed = self.value(&mut Env::new(ModuleId::MAIN), term?);
        self.report(typed).map(|typed| typed.body)
    }

    fn conclude(mut self, body: Option<Body>) -> Result<(Model, Option<Body>), LoadError> {
        self.model
            .warnings
            .sort_by_key(|warning| warning.labels[0].span);
        for error in &mut self.errors {
            if let Some(file) = error.labels.first().map(|label| label.span.file) {
                hints::note_hash_comment(error, &self.model.sources.file(file).text);
            }
        }
        match self.errors.is_empty() {
            true => Ok((self.model, body)),
            false => Err(LoadError::new(self.model.sources, self.errors)),
        }
    }

    fn types(&self) -> Hierarchy<'_> {
        Hierarchy {
            sigs: &self.model.sigs,
            identity: &self.identity,
        }
    }

    /// Records a failure, so that the work can go on and find more.
    fn report<T>(&mut self, outcome: Result<T>) -> Option<T> {
        let error = match outcome {
            Ok(value) => return Some(value),
            Err(Failure(error)) => *error?,
        };
        // A macro or a module with parameters repeats its errors at each use.
        let place = |error: &Diagnostic| error.labels.first().map(|label| label.span);
        if !self.is_halted
            && self
                .errors
                .iter()
                .all(|earlier| place(earlier) != place(&error))
        {
            self.errors.push(error);
            self.is_halted = self.errors.len() >= MAX_ERRORS;
        }
        None
    }

    /// Applies `each` to all of `items`, even past one that fails.
    fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut each: impl FnMut(&mut Self, I) -> Result<T>,
    ) -> Result<Vec<T>> {
        let outcomes = items.into_iter().map(|item| {
            let outcome = each(self, item);
            self.report(outcome)
        });
        let outcomes: Vec<Option<T>> = outcomes.collect();
        outcomes
            .into_iter()
            .collect::<Option<_>>()
            .ok_or(Failure::REPORTED)
    }

    fn warn(&mut self, warning: Diagnostic) {
        let span = warning.labels[0].span;
        if !self.model.sources.file(span.file).is_library && self.warned.insert(span) {
            self.model.warnings.push(warning);
        }
    }

    fn new_var(&mut self, name: &str, span: Span) -> VarId {
        self.model.vars.push(Var {
            name: name.to_owned(),
            span,
        });
        VarId::new(self.model.vars.len() - 1)
    }

    /// Reports a limit, and ends all further work.
    fn halt<T>(&mut self, error: Diagnostic) -> Result<T> {
        self.report::<()>(Err(error.into()));
        self.is_halted = true;
        Err(Failure::REPORTED)
    }

    fn spend(&mut self, steps: usize, span: Span) -> Result<()> {
        self.steps += steps;
        if self.steps > MAX_TERMS {
            let error = Diagnostic::error(format!(
                "the spec expands to more than the limit of {MAX_TERMS} terms"
            ));
            return self.halt(error.label(span, "reached here, with calls and macros substituted"));
        }
        if self.is_halted {
            Err(Failure::REPORTED)
        } else {
            Ok(())
        }
    }

    /// Does one level of recursive work.
    fn descend<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1, span)?;
        if self.levels_left == 0 {
            self.ran_out_of_stack = true;
            return self.halt(too_deep(span).help("a macro cannot use itself"));
        }
        self.levels_left -= 1;
        let outcome = work(self);
        self.levels_left += 1;
        outcome
    }

    /// Refuses a term that later stages could not walk safely.
    fn admit(&mut self, term: Child<'_>) -> Result<()> {
        if term.depth() > MAX_DEPTH {
            return self.halt(too_deep(term.span()));
        }
        if term.size() > MAX_TERM_SIZE {
            let error = Diagnostic::error(format!(
                "this expands to more than the limit of {MAX_TERM_SIZE} nodes"
            ));
            return self.halt(error.label(term.span(), "with calls and `let` substituted"));
        }
        Ok(())
    }
}

fn empty_file(file: &SourceFile) -> Diagnostic {
    let detail = match file.text.trim() {
        "" => "",
        _ => ": it has no signature, fact or command",
    };
    Diagnostic::error(format!("{} is empty{detail}", file.name))
        .help("a small spec is `sig Node { next: lone Node } run {} for 3`")
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(format!(
        "the nesting is deeper than the limit of {MAX_DEPTH} levels"
    ))
    .label(span, "with calls, macros and `let` substituted")
}

fn as_child(body: &Body) -> Child<'_> {
    match body {
        Body::Formula(formula) => Child::Formula(formula),
        Body::Expr(expr) => Child::Expr(expr),
    }
}
