//! `argument.target` and `target[argument]`: a join, or one more argument of a call or a macro.

use std::rc::Rc;

use super::env::Env;
use super::funcs::{FuncIndex, Signature};
use super::modules::ModuleId;
use super::node::{Meaning, Node, NodeKind, Typed};
use super::types::Type;
use super::{Resolver, Result, too_deep};
use crate::limits::MAX_DEPTH;
use crate::syntax::ast;
use crate::{BinaryOp, Body, Decl, Expr, ExprKind, IntExpr, IntKind, Relation, Span, VarId};

impl<'d> Resolver<'d> {
    pub(super) fn apply(
        &mut self,
        argument: &Rc<Node<'d>>,
        target: &Rc<Node<'d>>,
        span: Span,
    ) -> Result<Rc<Node<'d>>> {
        if argument.depth.max(target.depth) > MAX_DEPTH {
            return self.halt(too_deep(span));
        }
        if let NodeKind::Macro(syntax, module, args) = &target.kind {
            return self.expand(syntax, *module, extended(args, argument), span);
        }
        self.require_relation(argument)?;
        self.charge(argument, target)?;
        match &target.kind {
            NodeKind::Sum => {
                let sum = self
                    .finish_expr(argument, &Type::int())
                    .and_then(|set| self.as_int(set, argument.span))?;
                let sum = self.written_sum(&sum, span);
                Ok(Node::done(
                    Typed::expr(Expr::new(ExprKind::Int(sum), span), Type::int()),
                    span,
                ))
            }
            // `Int[i]` is the old cast from a number to its atom.
            NodeKind::Done(Body::Expr(expr))
                if matches!(expr.kind(), ExprKind::Ints) && self.is_only_int(&argument.ty) =>
            {
                Ok(Rc::clone(argument))
            }
            NodeKind::Choice(name, meanings) => {
                self.spend(meanings.len() * (1 + argument.ty.products.len() / 8), span)?;
                let applied = meanings.iter().map(|meaning| Meaning {
                    node: self.apply_one(argument, &meaning.node, span),
                    ..*meaning
                });
                Ok(self.choice(name, applied.collect(), span))
            }
            _ => Ok(self.apply_one(argument, target, span)),
        }
    }

    /// `sum[set]` or `int[set]`; see [`Document::for_code`](crate::Document::for_code).
    fn written_sum(&mut self, sum: &IntExpr, span: Span) -> IntExpr {
        let is_library = self.model.sources.file(span.file).is_library;
        let kind = match sum.kind() {
            IntKind::SumOf(set) if self.document.is_for_code && !is_library => {
                let term = Decl::one(self.new_var("term", span), set.clone());
                let value = term.variable(span).summed(span);
                IntKind::Sum(vec![term], value)
            }
            kind => kind.clone(),
        };
        IntExpr::new(kind, span)
    }

    fn is_only_int(&self, ty: &Type) -> bool {
        ty.products.iter().all(|product| product.len() == 1)
            && self.types().overlap(ty, &Type::int())
    }

    fn apply_one(
        &self,
        argument: &Rc<Node<'d>>,
        target: &Rc<Node<'d>>,
        span: Span,
    ) -> Rc<Node<'d>> {
        match &target.kind {
            // A predicate keeps a spare argument too, so that the error can count them.
            NodeKind::Call(func, signature, args)
                if args.len() < signature.params.len() || signature.returns.is_none() =>
            {
                self.call_node(
                    *func,
                    signature,
                    extended(args, argument),
                    span,
                    target.own_weight(args),
                )
            }
            _ if !target.ty.is_valid() => Rc::clone(target),
            _ => self.binary_node(BinaryOp::Join, Rc::clone(argument), Rc::clone(target), span),
        }
    }

    pub(super) fn binary_node(
        &self,
        op: BinaryOp,
        left: Rc<Node<'d>>,
        right: Rc<Node<'d>>,
        span: Span,
    ) -> Rc<Node<'d>> {
        let ty = self.types().binary(op, &left.ty, &right.ty);
        Node::new(NodeKind::Binary(op, left, right), ty, span)
    }

    /// Counts the work of pairing the types of two operands.
    pub(super) fn charge(&mut self, left: &Node<'d>, right: &Node<'d>) -> Result<()> {
        self.spend(
            left.ty.products.len() * right.ty.products.len() / 4,
            right.span,
        )
    }

    pub(super) fn call_node(
        &self,
        func: FuncIndex,
        signature: &Rc<Signature<'d>>,
        args: Vec<Rc<Node<'d>>>,
        span: Span,
        weight: u32,
    ) -> Rc<Node<'d>> {
        let fits = args.len() == signature.params.len()
            && args
                .iter()
                .zip(&signature.params)
                .all(|(arg, param)| self.fits(&arg.ty, &param.ty));
        let ty = if fits {
            self.result_type(signature, args.iter().map(|arg| &arg.ty))
        } else {
            Type::default()
        };
        Node::weighted(
            NodeKind::Call(func, Rc::clone(signature), args),
            ty,
            span,
            weight,
        )
    }

    /// An argument needs its parameter's arity, and must be able to share a tuple with it.
    pub(super) fn fits(&self, argument: &Type, param: &Type) -> bool {
        argument.shares_arity(param)
            && (!argument.has_tuples()
                || !param.has_tuples()
                || self.types().overlap(argument, param))
    }

    /// The declared type, narrowed by the arguments that it mentions.
    pub(super) fn result_type<'t>(
        &self,
        signature: &Signature<'d>,
        args: impl Iterator<Item = &'t Type>,
    ) -> Type {
        match &signature.returns {
            None => Type::FORMULA,
            Some((bound, ty)) if bound.free_vars().is_empty() => ty.clone(),
            Some((bound, ty)) => {
                let narrow = |(param, arg): (&super::binders::Variable, &Type)| {
                    (
                        param.decl.var,
                        arg.with_arity(|arity| arity == param.decl.bound.arity()),
                    )
                };
                let vars: Vec<_> = signature.params.iter().zip(args).map(narrow).collect();
                self.deduce(bound, &vars)
                    .filter(Type::is_relation)
                    .unwrap_or_else(|| ty.clone())
            }
        }
    }

    /// The type of a plain relational expression, given those of its variables.
    fn deduce(&self, expr: &Expr, vars: &[(VarId, Type)]) -> Option<Type> {
        use crate::Column as C;
        const MAX_SIZE: usize = 64;
        Some(match expr.kind() {
            _ if expr.size() > MAX_SIZE => return None,
            ExprKind::Var { var, .. } => vars.iter().find(|(known, _)| known == var)?.1.clone(),
            ExprKind::Relation {
                relation: Relation::Sig(sig),
                ..
            } => self.type_of_sig(C::Sig(*sig)),
            ExprKind::Relation {
                relation: Relation::Field(field),
                ..
            } => self.known_field_type(*field)?,
            ExprKind::Univ => Type::of(&[C::Univ]),
            ExprKind::Ints => Type::int(),
            ExprKind::SeqIndices => Type::of(&[C::SeqIndex]),
            ExprKind::Unary(op, operand) => self.types().unary(*op, &self.deduce(operand, vars)?),
            ExprKind::Binary(op, left, right) => {
                self.types()
                    .binary(*op, &self.deduce(left, vars)?, &self.deduce(right, vars)?)
            }
            _ => return None,
        })
    }

    /// A macro's body, in its own module, once it has all its arguments.
    pub(super) fn expand(
        &mut self,
        syntax: &'d ast::Macro,
        module: ModuleId,
        args: Vec<Rc<Node<'d>>>,
        span: Span,
    ) -> Result<Rc<Node<'d>>> {
        if args.len() < syntax.params.len() {
            self.spend(args.len(), span)?;
            return Ok(Node::new(
                NodeKind::Macro(syntax, module, args),
                Type::default(),
                span,
            ));
        }
        let mut env = Env::new(module);
        syntax
            .params
            .iter()
            .zip(args)
            .for_each(|(param, arg)| env.bind(&param.text, param.span, arg));
        self.check(&mut env, &syntax.body).map_err(|mut failure| {
            // Only the nearest uses help, and a runaway macro has thousands.
            failure.0 = failure.0.map(|error| match error.labels.len() {
                ..4 => Box::new(error.label(span, "in this use of the macro")),
                _ => error,
            });
            failure
        })
    }
}

fn extended<'d>(args: &[Rc<Node<'d>>], last: &Rc<Node<'d>>) -> Vec<Rc<Node<'d>>> {
    args.iter().chain([last]).cloned().collect()
}
