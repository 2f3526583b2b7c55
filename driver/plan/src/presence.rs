//! What is certain of the objects in each column of an expression: in which state they exist, and
//! what owns them.

use std::collections::HashMap;

use alloy_lite::{BinaryOp, Child, Expr, ExprKind, FieldId, Relation, State, UnaryOp, VarId};
use smallscope_runtime::{Form, Hold, Passing, Shape, SigId, SigKind};

use super::extent::{is_in_inputs, leads_to, may_outlive_the_call};
use super::forms::{as_field, as_join, in_any_state};
use super::reads::{Reads, decls};

/// Calls can unfold to a huge tree, which is not followed.
const LARGEST_EXPR: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Presence {
    /// They all exist in this state.
    pub state: State,
    pub is_inline: bool,
    /// Whether none exists in the other state.
    pub is_confined: bool,
    /// Whether it only names variants of an enum, as a test of a value's variant does.
    pub is_variant: bool,
    /// The one place that holds them all, if no other place can own one of them.
    pub owner: Option<Owner>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Owner {
    field: FieldId,
    is_key: bool,
    /// Whether it is a parameter that is passed by reference.
    pub is_reference: bool,
}

type Columns = Vec<Option<Presence>>;

pub(crate) struct Presences<'a> {
    reads: &'a Reads<'a>,
    vars: HashMap<VarId, Columns>,
}

impl<'a> Presences<'a> {
    pub fn new(reads: &'a Reads<'a>) -> Self {
        Self {
            reads,
            vars: HashMap::new(),
        }
    }

    /// It must be shown each term before that term's parts.
    pub fn enter(&mut self, term: Child, state: State) {
        for decl in decls(term) {
            let columns = self.of_a_part(&decl.bound, state);
            self.vars.insert(decl.var, columns);
        }
    }

    pub fn first(&self, expr: &Expr, state: State) -> Option<Presence> {
        self.columns(expr, state)[0]
    }

    pub fn last(&self, expr: &Expr, state: State) -> Option<Presence> {
        self.columns(expr, state).pop().flatten()
    }

    pub fn columns(&self, expr: &Expr, state: State) -> Columns {
        let known = (expr.size() <= LARGEST_EXPR).then(|| self.known_columns(expr, state));
        known.flatten().unwrap_or_else(|| vec![None; expr.arity()])
    }

    /// How the function takes `expr` and its shape, if it is an argument in some state.
    pub fn argument(&self, expr: &Expr) -> Option<(Passing, &'a Shape)> {
        let (index, shape) = self.argument_or_result(expr)?;
        Some((*self.reads.schema.parameters.get(index)?, shape))
    }

    /// Its position among the fields of the call, and its shape.
    pub fn argument_or_result(&self, expr: &Expr) -> Option<(usize, &'a Shape)> {
        let field = as_field(as_join(in_any_state(expr))?.1)?;
        let (owner, index) = self.reads.layout.rust_field(self.reads.model, field)?;
        (owner == SigId::CALL).then(|| (index, &self.reads.schema.sig(owner).fields[index].shape))
    }

    fn of_a_part(&self, whole: &Expr, state: State) -> Columns {
        let of_a_part = |own: Presence| Presence {
            is_variant: false,
            ..own
        };
        let columns = self.columns(whole, state).into_iter();
        columns.map(|own| own.map(of_a_part)).collect()
    }

    fn known_columns(&self, expr: &Expr, state: State) -> Option<Columns> {
        let part = |whole| self.of_a_part(whole, state);
        let either = |left: &Expr, right: &Expr| {
            let is_none = |side: &Expr| matches!(side.kind(), ExprKind::None { .. });
            if is_none(left) || is_none(right) {
                return self.columns(if is_none(left) { right } else { left }, state);
            }
            let pairs = (self.columns(left, state).into_iter()).zip(self.columns(right, state));
            pairs.map(|(left, right)| left?.with(right?)).collect()
        };
        Some(match expr.kind() {
            ExprKind::At(state, operand) => self.columns(operand, *state),
            ExprKind::Var { var, .. } => self.vars.get(var)?.clone(),
            ExprKind::IfElse(_, left, right) => either(left, right),
            ExprKind::Comprehension(decls, _) => {
                // The comprehension has not been entered, so its own variables are unknown.
                let is_own = |var: &VarId| decls.iter().any(|decl| decl.var == *var);
                let bounds = decls.iter().map(|decl| &decl.bound);
                let columns = bounds.flat_map(|bound| match bound.free_vars().iter().any(is_own) {
                    true => vec![None; bound.arity()],
                    false => part(bound),
                });
                columns.collect()
            }
            ExprKind::Unary(UnaryOp::Transpose, pairs) => part(pairs).into_iter().rev().collect(),
            // `root !in root.^children` is a sound invariant, even where ownership implies it.
            ExprKind::Unary(UnaryOp::Closure, steps) => unowned(part(steps)),
            ExprKind::Unary(UnaryOp::ReflexiveClosure, steps) => {
                let of_any_type = |own: Presence| Presence {
                    is_inline: false,
                    is_confined: false,
                    ..own
                };
                vec![unowned(part(steps))[0].map(of_any_type), None]
            }
            ExprKind::Binary(op, left, right) => match op {
                BinaryOp::Join => {
                    let (mut columns, mut rest) = (part(left), part(right));
                    let start = columns.pop()?;
                    if let ExprKind::Unary(UnaryOp::ReflexiveClosure, steps) = right.kind() {
                        let reached = start.zip(part(steps)[1]);
                        rest = unowned(vec![None, reached.and_then(|(a, b)| a.with(b))]);
                    }
                    [&columns, &rest[1..]].concat()
                }
                BinaryOp::Product => [part(left), part(right)].concat(),
                BinaryOp::DomainRestriction => part(right),
                BinaryOp::Intersection | BinaryOp::Difference | BinaryOp::RangeRestriction => {
                    part(left)
                }
                BinaryOp::Union | BinaryOp::Override => either(left, right),
            },
            &ExprKind::Relation { relation, .. } => self.of_relation(relation, state)?,
            _ => return None,
        })
    }

    fn of_relation(&self, relation: Relation, state: State) -> Option<Columns> {
        let Reads {
            schema,
            model,
            layout,
        } = *self.reads;
        let of_sig = |sig| {
            (sig != SigId::CALL).then(|| self.of_type(schema.top_level(sig), Hold::Borrow, state))
        };
        match relation {
            Relation::Sig(sig) => {
                let sig = layout.rust_sig(sig)?;
                Some(vec![Some(Presence {
                    is_variant: matches!(schema.sig(sig).kind, SigKind::Variant { .. }),
                    ..of_sig(sig)?
                })])
            }
            Relation::Field(field) => {
                let (sig, index) = layout.rust_field(model, field)?;
                let shape = &schema.sig(sig).fields[index].shape;
                let passing = schema.parameters.get(index).filter(|_| sig == SigId::CALL);
                let is_view = state == State::After && self.may_be_a_view(sig, index);
                let held = |shape: &Shape, is_key| {
                    let owner = Owner {
                        field,
                        is_key,
                        is_reference: passing.is_some_and(|&own| own != Passing::Value)
                            && shape.form == Form::One,
                    };
                    Some(Presence {
                        owner: (shape.hold.is_sole_owner() && !is_view).then_some(owner),
                        ..self.of_type(shape.sig()?, shape.hold, state)
                    })
                };
                let mut columns = vec![of_sig(sig)];
                match &shape.form {
                    Form::Seq { .. } => columns.push(None),
                    Form::Map { key } => columns.push(held(key, true)),
                    _ => {}
                }
                columns.push(held(shape, false));
                Some(columns)
            }
            Relation::Order(_) => None,
        }
    }

    /// Whether the field may only borrow its items, as a returned slice does.
    fn may_be_a_view(&self, sig: SigId, index: usize) -> bool {
        let schema = self.reads.schema;
        let (owner, fields) = (schema.sig(sig), &schema.sig(SigId::CALL).fields);
        let returned = schema.result().and_then(|at| fields[at].shape.sig());
        let is_returned = match sig {
            SigId::CALL => Some(index) == schema.result(),
            _ => returned.is_some_and(|start| leads_to(schema, start, schema.top_level(sig))),
        };
        owner.kind == SigKind::Wrapper
            || is_returned && matches!(owner.fields[index].shape.form, Form::Seq { .. })
    }

    /// A borrow may lead to any object of its type.
    fn of_type(&self, sig: SigId, hold: Hold, state: State) -> Presence {
        let schema = self.reads.schema;
        let holds =
            || (schema.shapes().filter(|shape| shape.sig() == Some(sig))).map(|own| own.hold);
        let is_always_inline = holds().any(|hold| hold == Hold::Inline)
            && holds().all(|hold| matches!(hold, Hold::Inline | Hold::Borrow));
        let is_inline = hold == Hold::Inline || hold == Hold::Borrow && is_always_inline;
        Presence {
            state,
            is_inline,
            is_confined: is_inline
                || match state {
                    State::Before => !may_outlive_the_call(schema, sig),
                    State::After => !is_in_inputs(schema, sig),
                },
            is_variant: false,
            owner: None,
        }
    }
}

impl Presence {
    fn with(self, other: Self) -> Option<Self> {
        (self.state == other.state).then_some(Self {
            state: self.state,
            is_inline: self.is_inline && other.is_inline,
            is_confined: self.is_confined && other.is_confined,
            is_variant: self.is_variant && other.is_variant,
            owner: self.owner.filter(|_| self.owner == other.owner),
        })
    }
}

fn unowned(mut columns: Columns) -> Columns {
    for presence in columns.iter_mut().flatten() {
        presence.owner = None;
    }
    columns
}
