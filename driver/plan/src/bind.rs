//! Binding a predicate's parameters to the function's, by name.

use alloy_lite::{
    BinaryOp, Body, Column, Decl, Diagnostic, Expr, ExprKind, Formula, FormulaKind, Func, FuncId,
    Model, Multiplicity, Quantifier, Relation, Rewriter, Span, State, Substitution,
};
use smallscope_runtime::{Form, Passing, Shape, SigId, Target};

use super::conjuncts::in_state;
use super::declare::{Spelling, unqualified};
use super::forms::{as_join, is_var};
use super::layout::Layout;
use super::mismatch::{column_of, is_within};

/// A predicate applied to the call's arguments.
pub struct Applied {
    pub func: FuncId,
    /// With no free variables.
    pub body: Formula,
    /// The call's field for each of the predicate's parameters.
    pub arguments: Vec<usize>,
    /// What the parameters' declarations say beyond the Rust types.
    pub bounds: Vec<Formula>,
}

/// What one parameter stands for.
pub struct Argument<'a> {
    pub value: Expr,
    pub shape: &'a Shape,
    /// Whether it exists only after the call.
    pub is_later: bool,
}

pub struct Binder<'a> {
    pub spelling: &'a Spelling<'a>,
    pub model: &'a Model,
    pub layout: &'a Layout,
}

impl Binder<'_> {
    pub fn predicate(&self, name: &str) -> Result<(FuncId, &Formula), Diagnostic> {
        let model = self.model;
        let users = || {
            (0..model.funcs.len())
                .map(FuncId::new)
                .filter(|&id| !model.sources.file(model.func(id).span.file).is_library)
        };
        let named = |spell: fn(&str) -> &str| {
            users()
                .filter(|&id| spell(&model.func(id).name) == name)
                .collect::<Vec<_>>()
        };
        let exact = named(|name| name);
        match *if exact.is_empty() {
            named(unqualified)
        } else {
            exact
        } {
            [id] => match &model.func(id).body {
                Body::Formula(body) => Ok((id, body)),
                Body::Expr(_) => Err(Diagnostic::error(format!(
                    "`{name}` is a function, but a condition is a predicate"
                ))
                .label(model.func(id).span, "declared here")),
            },
            [first, second, ..] => Err(Diagnostic::error(format!(
                "more than one predicate is named `{name}`"
            ))
            .label(model.func(first).span, "this one")
            .label(model.func(second).span, "and this one")),
            [] => {
                let predicates = users()
                    .map(|id| model.func(id))
                    .filter(|func| matches!(func.body, Body::Formula(_)));
                let file = &model.sources.files()[0].name;
                Err(
                    super::unknown("predicate", name, predicates.map(|func| func.name.clone()))
                        .help(format!("the spec is {file}")),
                )
            }
        }
    }

    /// `body` is the predicate's own, with its states already in their places.
    pub fn apply(&self, id: FuncId, body: &Formula) -> Result<Applied, Diagnostic> {
        let func = self.model.func(id);
        let arguments: Vec<usize> = (0..func.params.len())
            .map(|position| self.argument_for(func, position))
            .collect::<Result<_, _>>()?;
        let schema = self.spelling.schema;
        let given = func.params.iter().zip(&arguments);
        let given = given.map(|(decl, &field)| Argument {
            value: self.argument(field, self.model.var(decl.var).span),
            shape: &schema.sig(SigId::CALL).fields[field].shape,
            is_later: Some(field) == schema.result(),
        });
        let (bounds, body) = self.substitute(func, &Vec::from_iter(given), body)?;
        Ok(Applied {
            func: id,
            body,
            arguments,
            bounds,
        })
    }

    /// What the parameters' declarations say beyond the Rust types, and `body`, both of `arguments`.
    pub fn substitute(
        &self,
        func: &Func,
        arguments: &[Argument],
        body: &Formula,
    ) -> Result<(Vec<Formula>, Formula), Diagnostic> {
        let pairs = || func.params.iter().zip(arguments);
        let mut substitution =
            Substitution::new(pairs().map(|(decl, own)| (decl.var, own.value.clone())));
        let mut bounds = Vec::new();
        for (decl, argument) in pairs() {
            let Argument { value, shape, .. } = argument;
            let span = self.model.var(decl.var).span.to(decl.bound.span());
            // The result's type is one of the state after, which may hold new objects.
            let is_later = argument.is_later && is_a_type(&decl.bound);
            let count = self.count(decl, shape, span)?;
            let mut kinds =
                Vec::from_iter(count.map(|count| FormulaKind::Count(count, value.clone())));
            if !self.is_implied(decl, shape, value, span)? {
                let mut bound = substitution.expr(&decl.bound);
                if is_later {
                    bound = Expr::new(ExprKind::At(State::After, bound), span);
                }
                kinds.push(FormulaKind::In(value.clone(), bound));
            }
            bounds.extend(kinds.into_iter().map(|kind| Formula::new(kind, span)));
            // A guard belongs to the last parameter that it reads.
            for guard in &func.guards {
                let reads = |own: &&Decl| guard.free_vars().contains(&own.var);
                let owner = func.params.iter().rfind(reads).map(|own| own.var);
                if owner != Some(decl.var) || is_of_the_type(guard, decl, shape) {
                    continue;
                }
                let formula = substitution.formula(guard);
                bounds.push(match is_later && guard.free_vars().len() == 1 {
                    true => in_state(State::After, &formula),
                    false => formula,
                });
            }
        }
        let body = substitution.formula(body);
        crate::opaque::refuse_misuse(
            self.spelling.schema,
            self.model,
            self.layout,
            bounds.iter().chain([&body]),
        )?;
        Ok((bounds, body))
    }

    pub(crate) fn argument_for(&self, func: &Func, position: usize) -> Result<usize, Diagnostic> {
        let schema = self.spelling.schema;
        let fields = &schema.sig(SigId::CALL).fields;
        let find = |name: &str| {
            fields
                .iter()
                .position(|field| field.name == name || field.rust_name == name)
        };
        let var = self.model.var(func.params[position].var);
        let is_receiver = position == 0
            && var.name != "result"
            && !schema.parameters.is_empty()
            && (var.name == "this" || find("self").is_some());
        find(&var.name).or(is_receiver.then_some(0)).ok_or_else(|| {
            let names = fields.iter().map(|field| field.name.clone());
            let label = if var.name == "result" {
                "the function returns nothing"
            } else {
                "a predicate's parameters bind to the function's by name"
            };
            super::unknown("parameter of the function", &var.name, names).label(var.span, label)
        })
    }

    /// The value of one of the call's fields. The call consumes an argument that is passed by
    /// value, and only then is there a result, so each of those is read in its own state.
    pub fn argument(&self, field: usize, span: Span) -> Expr {
        let relation = |relation| {
            Expr::new(
                ExprKind::Relation {
                    relation,
                    arity: self.model.arity(relation),
                },
                span,
            )
        };
        let call = relation(Relation::Sig(self.layout.sig(SigId::CALL)));
        let field_relation = relation(Relation::Field(self.layout.field(SigId::CALL, field)));
        let value = Expr::new(ExprKind::Binary(BinaryOp::Join, call, field_relation), span);
        match self.spelling.schema.parameters.get(field) {
            Some(Passing::Shared | Passing::Mutable) => value,
            Some(Passing::Value) => Expr::new(ExprKind::At(State::Before, value), span),
            None => Expr::new(ExprKind::At(State::After, value), span),
        }
    }

    /// `one` is what a declaration says by default, so it must not quietly narrow the inputs.
    fn count(
        &self,
        decl: &Decl,
        shape: &Shape,
        span: Span,
    ) -> Result<Option<Quantifier>, Diagnostic> {
        Ok(match (decl.multiplicity, &shape.form) {
            (Multiplicity::Set, _) | (_, Form::One) | (Multiplicity::Lone, Form::Lone) => None,
            (Multiplicity::Lone, _) => Some(Quantifier::Lone),
            (Multiplicity::Some, _) => Some(Quantifier::Some),
            (Multiplicity::One, _) => return Err(self.differs(decl, shape, span)),
        })
    }

    /// Whether every value of the Rust type lies within the declared bound.
    fn is_implied(
        &self,
        decl: &Decl,
        shape: &Shape,
        value: &Expr,
        span: Span,
    ) -> Result<bool, Diagnostic> {
        if decl.bound.arity() != value.arity() {
            return Err(self.differs(decl, shape, span));
        }
        let Some(columns) = plain_columns(&decl.bound) else {
            return Ok(false);
        };
        let first = match &shape.form {
            Form::Seq { .. } => Some(Target::int(0, 0)),
            Form::Map { key } => Some(key.target),
            _ => None,
        };
        let mut is_implied = true;
        for (position, (column, target)) in columns
            .into_iter()
            .zip(first.into_iter().chain([shape.target]))
            .enumerate()
        {
            let is_index = position == 0 && matches!(shape.form, Form::Seq { .. });
            if column != Column::Univ && !is_within(self.model, self.layout, column, target) {
                return Err(self.differs(decl, shape, span));
            }
            is_implied &=
                is_index || column == Column::Univ || column == column_of(self.layout, target);
        }
        Ok(is_implied)
    }

    fn differs(&self, decl: &Decl, shape: &Shape, span: Span) -> Diagnostic {
        let name = &self.model.var(decl.var).name;
        Diagnostic::error(format!(
            "the parameter `{name}` does not match the function's"
        ))
        .label(
            span,
            format!("in Rust this is `{name}: {}`", self.spelling.bound(shape)),
        )
        .help("declare it so; a precondition can then narrow it")
    }
}

/// Whether `guard` only says that each key has at most one value, or that a sequence has no gaps.
fn is_of_the_type(guard: &Formula, decl: &Decl, shape: &Shape) -> bool {
    let FormulaKind::Quantified(_, _, claim) = guard.kind() else {
        return false;
    };
    match (claim.kind(), &shape.form) {
        (FormulaKind::Count(Quantifier::Lone, row), Form::Seq { .. } | Form::Map { .. }) => {
            as_join(row).is_some_and(|(_, right)| is_var(right, decl.var))
        }
        (FormulaKind::Or(_), Form::Seq { .. }) => true,
        _ => false,
    }
}

/// Whether a bound is made of signatures alone.
fn is_a_type(bound: &Expr) -> bool {
    match bound.kind() {
        ExprKind::Binary(_, left, right) => is_a_type(left) && is_a_type(right),
        _ => plain_columns(bound).is_some(),
    }
}

/// The columns of a bound that is only a product of signatures.
fn plain_columns(bound: &Expr) -> Option<Vec<Column>> {
    Some(match bound.kind() {
        ExprKind::Relation {
            relation: Relation::Sig(sig),
            ..
        } => vec![Column::Sig(*sig)],
        ExprKind::Univ => vec![Column::Univ],
        ExprKind::Ints => vec![Column::Int],
        ExprKind::SeqIndices => vec![Column::SeqIndex],
        ExprKind::Strings => vec![Column::String],
        ExprKind::Binary(BinaryOp::Product, left, right) => {
            [plain_columns(left)?, plain_columns(right)?].concat()
        }
        _ => return None,
    })
}
