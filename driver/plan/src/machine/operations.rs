//! Binding each operation's predicate to the fields of a call, and splitting it into guard and outcome.

use alloy_lite::{
    BinaryOp, Decl, Diagnostic, Expr, ExprKind, Formula, FormulaKind, FuncId, Relation, Span,
    is_keyword,
};
use smallscope_runtime::{Form, Heap, ObjectId, Schema, Shape, SigId, SigKind, Target, Value};

use super::super::bind::Argument;
use super::super::conjuncts::{self, Conjunct};
use super::super::exact::timing;
use super::super::{Obligation, states, unknown};
use super::{Operation, Purpose, Reader, refusals};

/// The position of the call among the schema's parameters.
const CALL: usize = 0;

fn call_shape(schema: &Schema) -> &Shape {
    &schema.sig(SigId::CALL).fields[CALL].shape
}

/// Each operation's Rust name, with its signature unless it is a value of an enum without data.
fn variants(schema: &Schema) -> Vec<(&str, Option<SigId>)> {
    match call_shape(schema).target {
        Target::Enum(id) => {
            let values = &schema.enums[id.index()].rust_values;
            values.iter().map(|name| (name.as_str(), None)).collect()
        }
        Target::Sig(call) => {
            let is_variant = |&sig: &SigId| schema.sig(sig).kind == SigKind::Variant { of: call };
            let sigs = schema.sig_ids().filter(is_variant);
            sigs.map(|sig| (schema.sig(sig).rust_name.as_str(), Some(sig)))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The variants of the calls' enum. There are none if their type is no enum.
pub fn operation_names(schema: &Schema) -> Vec<&str> {
    let is_enum = !schema.parameters.is_empty() && call_shape(schema).form == Form::One;
    let variants = is_enum.then(|| variants(schema)).into_iter().flatten();
    variants.map(|(name, _)| name).collect()
}

/// A call's position in [`operation_names`].
pub fn operation_of(schema: &Schema, call: &Heap) -> usize {
    match call.get(ObjectId::ROOT, CALL) {
        Value::Object(object) => {
            let variant = call.sig(object);
            variant.index() - schema.top_level(variant).index() - 1
        }
        Value::Int(value) => value as usize,
        _ => unreachable!("a call is a value of an enum"),
    }
}

/// `GotJoin` has the predicate `gotJoin`, and `Set` has `set_`.
fn predicate_name(variant: &str) -> String {
    let mut letters = variant.chars();
    let first = letters.next().into_iter().flat_map(char::to_lowercase);
    let name: String = first.chain(letters).collect();
    if is_keyword(&name) { name + "_" } else { name }
}

impl Reader<'_> {
    pub(super) fn has_init_or_an_operation(&self) -> bool {
        let variants = variants(self.binder.spelling.schema).into_iter();
        let mut names = variants
            .map(|(variant, _)| predicate_name(variant))
            .chain([super::INIT.to_owned()]);
        let funcs = || self.binder.model.funcs.iter();
        let users =
            || funcs().filter(|func| !self.binder.model.sources.file(func.span.file).is_library);
        names.any(|name| users().any(|func| crate::unqualified(&func.name) == name))
    }

    /// Unless they `are_written`, each allows all that a check with no spec does.
    pub(super) fn operations(&self, are_written: bool) -> Result<Vec<Operation>, Diagnostic> {
        let operation = |(variant, sig)| match are_written {
            true => self.operation(variant, sig),
            false => Ok(Operation {
                name: predicate_name(variant),
                span: Span::default(),
                guard: Vec::new(),
                outcome: (self
                    .later_facts()
                    .chain(self.binder.returns_ok().filter(|_| self.is_test)))
                .collect(),
                effect: Vec::new(),
                can_look_ahead: true,
                reads_result: false,
            }),
        };
        variants(self.binder.spelling.schema)
            .into_iter()
            .map(operation)
            .collect()
    }

    fn operation(&self, variant: &str, sig: Option<SigId>) -> Result<Operation, Diagnostic> {
        let (model, name) = (self.binder.model, predicate_name(variant));
        let explained =
            |why: Diagnostic| why.help(format!("the operation `{variant}` needs `pred {name}`"));
        let (func, body) = self.binder.predicate(&name).map_err(explained)?;
        let parameters = Vec::from_iter(model.func(func).params.iter().map(|decl| decl.var));
        timing::check(&self.reads, model.func(func), &parameters)?;
        let body = states::as_postcondition(model, model.func(func), body);
        let is_outcome = |part: &Conjunct| {
            part.formula.names_a_state() || self.results.are_read_by(&part.formula)
        };
        let (outcome, guard): (Vec<_>, Vec<_>) = (self.applied(func, &body, sig)?)
            .into_iter()
            .partition(is_outcome);
        let reads_result = (outcome.iter()).any(|part| self.results.are_read_by(&part.formula));

        let own = outcome.into_iter().map(|part| match part.name == name {
            true => Obligation::new(part.name, part.formula),
            false => Obligation::new(format!("{name}: {}", part.name), part.formula),
        });
        let mut outcome: Vec<Obligation> = own.chain(self.later_facts()).collect();
        conjuncts::make_distinct(outcome.iter_mut().map(|part| &mut part.name));
        let mut can_look_ahead = true;
        let mut relax = |part: &Obligation| Obligation {
            formula: self.results.ignored(&part.formula, &mut can_look_ahead),
            ..part.clone()
        };
        let effect = outcome.iter().map(&mut relax).collect();
        let returns_ok = self
            .binder
            .returns_ok()
            .filter(|_| self.is_test && !reads_result);
        let reads_result = reads_result || returns_ok.is_some();
        outcome.extend(returns_ok);
        Ok(Operation {
            effect,
            span: model.func(func).span,
            guard: guard
                .into_iter()
                .map(|part| Obligation::new(part.name, part.formula))
                .collect(),
            name,
            outcome,
            can_look_ahead,
            reads_result,
        })
    }

    pub(super) fn purpose(&self, name: &str, role: &str) -> Result<Purpose, Diagnostic> {
        let (func, body) = self.binder.predicate(name)?;
        refusals::check_one_state(body, role)?;
        let span = self.binder.model.func(func).span;
        let parts = self.applied(func, body, None)?.into_iter();
        let parts = parts.map(|part| part.formula).collect();
        let formula = Formula::new(FormulaKind::And(parts), span);
        if self.results.are_read_by(&formula) {
            return Err(Diagnostic::error(format!("{role} cannot read a result"))
                .label(span, "it selects a call before that is made"));
        }
        Ok(Purpose {
            name: name.to_owned(),
            span,
            condition: Obligation::new(name.to_owned(), formula),
        })
    }

    /// What the parameters' declarations say beyond the Rust types, and then the body's conjuncts.
    fn applied(
        &self,
        func: FuncId,
        body: &Formula,
        variant: Option<SigId>,
    ) -> Result<Vec<Conjunct>, Diagnostic> {
        let model = self.binder.model;
        let params = model.func(func).params.iter();
        let arguments = params.map(|decl| self.argument(decl, variant));
        let arguments: Vec<Argument> = arguments.collect::<Result<_, _>>()?;
        let (bounds, body) = self.binder.substitute(model.func(func), &arguments, body)?;
        let bounds = bounds.into_iter().map(|formula| Conjunct {
            name: conjuncts::excerpt(&model.sources, formula.span()),
            formula,
        });
        Ok(bounds.chain(conjuncts::split(model, func, &body)).collect())
    }

    /// A field of the variant, or else `call` or `result`.
    fn argument(&self, decl: &Decl, variant: Option<SigId>) -> Result<Argument<'_>, Diagnostic> {
        let (schema, var) = (self.binder.spelling.schema, self.binder.model.var(decl.var));
        let owners = variant.into_iter().chain([SigId::CALL]);
        let mut fields = owners.flat_map(|owner| {
            let fields = schema.sig(owner).fields.iter().enumerate();
            fields.map(move |(index, field)| (owner, index, field))
        });
        let names = fields.clone().map(|(.., field)| field.name.clone());
        let (owner, index, field) = fields
            .find(|(.., field)| field.name == var.name || field.rust_name == var.name)
            .ok_or_else(|| {
                unknown("argument", &var.name, names)
                    .label(var.span, "a predicate's parameters bind by name")
            })?;
        let root = self.relation(Relation::Sig(self.binder.layout.sig(SigId::CALL)), var.span);
        let holder = match owner {
            SigId::CALL => root,
            _ => self.joined(root, SigId::CALL, CALL),
        };
        Ok(Argument {
            value: self.joined(holder, owner, index),
            shape: &field.shape,
            is_later: false,
        })
    }

    fn joined(&self, holder: Expr, owner: SigId, index: usize) -> Expr {
        let (field, span) = (self.binder.layout.field(owner, index), holder.span());
        let field = self.relation(Relation::Field(field), span);
        Expr::new(ExprKind::Binary(BinaryOp::Join, holder, field), span)
    }

    fn relation(&self, relation: Relation, span: Span) -> Expr {
        let arity = self.binder.model.arity(relation);
        Expr::new(ExprKind::Relation { relation, arity }, span)
    }
}
