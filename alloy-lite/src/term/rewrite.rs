//! Making a term from another, subterm by subterm.

use rustc_hash::FxHashMap;

use super::{Decl, Expr, ExprKind, Formula, FormulaKind, IntExpr, IntKind, TermId, VarId};

/// Maps each sort of term. An implementation handles the nodes that it cares for, and passes
/// the others to their `map_children`.
pub trait Rewriter {
    fn formula(&mut self, formula: &Formula) -> Formula;
    fn expr(&mut self, expr: &Expr) -> Expr;
    fn int(&mut self, int: &IntExpr) -> IntExpr;
}

fn map_decls(decls: &[Decl], with: &mut dyn Rewriter) -> Vec<Decl> {
    decls
        .iter()
        .map(|decl| Decl {
            bound: with.expr(&decl.bound),
            ..*decl
        })
        .collect()
}

impl Formula {
    #[must_use]
    pub fn map_children(&self, with: &mut dyn Rewriter) -> Formula {
        use FormulaKind as F;
        let kind = match self.kind() {
            F::Constant(_) => return self.clone(),
            F::Not(body) => F::Not(with.formula(body)),
            F::And(parts) => F::And(parts.iter().map(|part| with.formula(part)).collect()),
            F::Or(parts) => F::Or(parts.iter().map(|part| with.formula(part)).collect()),
            F::Implies(left, right) => F::Implies(with.formula(left), with.formula(right)),
            F::Iff(left, right) => F::Iff(with.formula(left), with.formula(right)),
            F::IfElse(test, then, otherwise) => F::IfElse(
                with.formula(test),
                with.formula(then),
                with.formula(otherwise),
            ),
            F::In(left, right) => F::In(with.expr(left), with.expr(right)),
            F::Equal(left, right) => {
                return Formula::equal(with.expr(left), with.expr(right), self.span());
            }
            F::Count(quantifier, set) => F::Count(*quantifier, with.expr(set)),
            F::Compare(op, left, right) => F::Compare(*op, with.int(left), with.int(right)),
            F::Quantified(quantifier, decls, body) => {
                F::Quantified(*quantifier, map_decls(decls, with), with.formula(body))
            }
            F::Call(func, body) => F::Call(*func, with.formula(body)),
            F::At(state, body) => F::At(*state, with.formula(body)),
        };
        Formula::new(kind, self.span())
    }
}

impl Expr {
    #[must_use]
    pub fn map_children(&self, with: &mut dyn Rewriter) -> Expr {
        use ExprKind as E;
        let kind = match self.kind() {
            E::Int(value) => E::Int(with.int(value)),
            E::Unary(op, operand) => E::Unary(*op, with.expr(operand)),
            E::Binary(op, left, right) => E::Binary(*op, with.expr(left), with.expr(right)),
            E::IfElse(test, then, otherwise) => {
                E::IfElse(with.formula(test), with.expr(then), with.expr(otherwise))
            }
            E::Comprehension(decls, body) => {
                E::Comprehension(map_decls(decls, with), with.formula(body))
            }
            E::At(state, operand) => E::At(*state, with.expr(operand)),
            E::Interval(low, high) => E::Interval(with.int(low), with.int(high)),
            E::IntegersIn(operand) => E::IntegersIn(with.expr(operand)),
            E::FirstInRows(operand) => E::FirstInRows(with.expr(operand)),
            E::Relation { .. }
            | E::Var { .. }
            | E::None { .. }
            | E::Univ
            | E::Iden
            | E::Ints
            | E::SeqIndices
            | E::Strings
            | E::IntNext
            | E::Str(_) => return self.clone(),
        };
        Expr::new(kind, self.span())
    }
}

impl IntExpr {
    #[must_use]
    pub fn map_children(&self, with: &mut dyn Rewriter) -> IntExpr {
        use IntKind as I;
        let kind = match self.kind() {
            I::Constant(_) | I::Min | I::Max => return self.clone(),
            I::Cardinality(set) => I::Cardinality(with.expr(set)),
            I::SumOf(set) => return with.expr(set).summed(self.span()),
            I::Sum(decls, body) => I::Sum(map_decls(decls, with), with.int(body)),
            I::Binary(op, left, right) => I::Binary(*op, with.int(left), with.int(right)),
            I::IfElse(test, then, otherwise) => {
                I::IfElse(with.formula(test), with.int(then), with.int(otherwise))
            }
        };
        IntExpr::new(kind, self.span())
    }
}

/// Puts arguments in the place of parameters. What was shared stays shared.
///
/// The terms that it rewrites must outlive it.
#[derive(Default)]
pub struct Substitution {
    arguments: FxHashMap<VarId, Expr>,
    formulas: FxHashMap<TermId, Formula>,
    exprs: FxHashMap<TermId, Expr>,
    ints: FxHashMap<TermId, IntExpr>,
}

impl Substitution {
    pub fn new(arguments: impl IntoIterator<Item = (VarId, Expr)>) -> Self {
        Self {
            arguments: arguments.into_iter().collect(),
            ..Self::default()
        }
    }

    /// How many terms it has made.
    pub fn terms_made(&self) -> usize {
        self.formulas.len() + self.exprs.len() + self.ints.len()
    }
}

macro_rules! substitute {
    ($self:ident, $term:ident, $made:ident) => {{
        if !$term
            .free_vars()
            .iter()
            .any(|var| $self.arguments.contains_key(var))
        {
            return $term.clone();
        }
        if let Some(made) = $self.$made.get(&$term.id()) {
            return made.clone();
        }
        let made = $term.map_children($self);
        $self.$made.insert($term.id(), made.clone());
        made
    }};
}

impl Rewriter for Substitution {
    fn formula(&mut self, formula: &Formula) -> Formula {
        substitute!(self, formula, formulas)
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        if let ExprKind::Var { var, .. } = expr.kind() {
            return self.arguments.get(var).unwrap_or(expr).clone();
        }
        substitute!(self, expr, exprs)
    }

    fn int(&mut self, int: &IntExpr) -> IntExpr {
        substitute!(self, int, ints)
    }
}
