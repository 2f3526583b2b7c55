//! The integers of a model that stand for no number: floats, and positions in a `BinaryHeap`.
//!
//! A spec sees both in `Int` columns. A float may only be tested for being the same as another,
//! and a position may only be used to look its item up. Any other use is refused.

use alloy_lite::{
    BinaryOp, Child, Diagnostic, Expr, ExprKind, FactOrigin, FieldId, Formula, FormulaKind,
    IntKind, Model, Relation, Span, State, TermId, UnaryOp, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_runtime::{Container, Precision, Schema, Shape, Target};

use super::declare::PARAMETER_SUFFIX;
use super::layout::Layout;
use super::ownership::FACTS_FILE;

/// What a column of an expression holds.
#[derive(Clone, Copy, PartialEq)]
enum Column {
    /// No integers, or all of them: it takes the meaning of whatever it meets.
    Any,
    Number,
    Float(Precision, FieldId),
    Position(FieldId, State),
}

struct Checker<'a> {
    schema: &'a Schema,
    model: &'a Model,
    layout: &'a Layout,
    variables: FxHashMap<VarId, Vec<Column>>,
    /// A shared term is checked once for each meaning of its variables.
    exprs: FxHashMap<(TermId, State, usize), Vec<Column>>,
    checked: FxHashSet<(TermId, State, usize)>,
    /// Counts the times that a variable changed its meaning.
    epoch: usize,
    state: State,
}

/// Checks the facts that the user wrote.
pub(crate) fn refuse_misuse_in_facts(
    schema: &Schema,
    model: &Model,
    layout: &Layout,
) -> Result<(), Diagnostic> {
    let written = model
        .facts
        .iter()
        .filter(|fact| fact.origin == FactOrigin::Written)
        .map(|fact| &fact.formula);
    let is_own = |formula: &&Formula| model.sources.file(formula.span().file).name != FACTS_FILE;
    refuse_misuse(schema, model, layout, written.filter(is_own))
}

pub(crate) fn refuse_misuse<'f>(
    schema: &Schema,
    model: &Model,
    layout: &Layout,
    formulas: impl IntoIterator<Item = &'f Formula>,
) -> Result<(), Diagnostic> {
    let is_opaque = |shape: &Shape| {
        matches!(shape.target, Target::Float(_)) || shape.container == Container::Heap
    };
    if !schema.shapes().any(is_opaque) {
        return Ok(());
    }
    let mut checker = Checker {
        schema,
        model,
        layout,
        variables: FxHashMap::default(),
        exprs: FxHashMap::default(),
        checked: FxHashSet::default(),
        epoch: 0,
        state: State::Before,
    };
    (formulas.into_iter()).try_for_each(|formula| checker.term(Child::Formula(formula)))
}

impl Checker<'_> {
    fn term(&mut self, term: Child) -> Result<(), Diagnostic> {
        if let Child::Expr(expr) = term {
            return self.columns(expr).map(drop);
        }
        if !self.checked.insert((term.id(), self.state, self.epoch)) {
            return Ok(());
        }
        self.children(term)?;
        match term {
            Child::Formula(formula) => match formula.kind() {
                FormulaKind::In(left, right) | FormulaKind::Equal(left, right) => {
                    self.common(left, right, term.span()).map(drop)
                }
                _ => Ok(()),
            },
            Child::Int(int) => match int.kind() {
                IntKind::SumOf(set) => {
                    let column = self.columns(set)?[0];
                    self.meet(column, Column::Number, set.span()).map(drop)
                }
                _ => Ok(()),
            },
            Child::Expr(_) => Ok(()),
        }
    }

    /// Binds the term's variables, and checks its subterms.
    fn children(&mut self, term: Child) -> Result<(), Diagnostic> {
        for decl in crate::reads::decls(term) {
            let mut columns = self.columns(&decl.bound)?;
            // Each use of a variable must agree, so one over all integers is a number.
            if is_all_integers(&decl.bound) {
                columns = vec![Column::Number];
            }
            let old = self.variables.insert(decl.var, columns.clone());
            self.epoch += usize::from(old.is_some_and(|old| old != columns));
        }
        let mut children = Vec::new();
        term.for_each_child(&mut |child| children.push(child));
        self.at(term.state(), |this| {
            children.into_iter().try_for_each(|child| this.term(child))
        })
    }

    fn at<T>(&mut self, state: Option<State>, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.state;
        self.state = state.unwrap_or(outer);
        let checked = check(self);
        self.state = outer;
        checked
    }

    fn columns(&mut self, expr: &Expr) -> Result<Vec<Column>, Diagnostic> {
        if let Some(known) = self.exprs.get(&(expr.id(), self.state, self.epoch)) {
            return Ok(known.clone());
        }
        self.children(Child::Expr(expr))?;
        let span = expr.span();
        let any = || vec![Column::Any; expr.arity()];
        let columns = match expr.kind() {
            &ExprKind::Relation {
                relation: Relation::Field(field),
                ..
            } => self.of_field(field),
            ExprKind::Var { var, .. } => self.variables.get(var).cloned().unwrap_or_else(any),
            ExprKind::Int(_) | ExprKind::IntNext => vec![Column::Number; expr.arity()],
            ExprKind::Unary(UnaryOp::Transpose, operand) => {
                self.columns(operand)?.into_iter().rev().collect()
            }
            ExprKind::Unary(_, operand) => {
                let ends = self.columns(operand)?;
                self.meet(ends[0], ends[1], span)?;
                ends
            }
            ExprKind::At(state, operand) => self.at(Some(*state), |this| this.columns(operand))?,
            ExprKind::IfElse(_, left, right) => self.common(left, right, span)?,
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, span)?,
            ExprKind::Comprehension(decls, _) => (decls
                .iter()
                .flat_map(|decl| &self.variables[&decl.var])
                .copied())
            .collect(),
            _ => any(),
        };
        self.exprs
            .insert((expr.id(), self.state, self.epoch), columns.clone());
        Ok(columns)
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) -> Result<Vec<Column>, Diagnostic> {
        let (mut first, mut second) = (self.columns(left)?, self.columns(right)?);
        let last = first.len() - 1;
        Ok(match op {
            BinaryOp::Product => [first, second].concat(),
            BinaryOp::Join => {
                let met = self.meet(first[last], second[0], span)?;
                // `iden` passes on what it is joined with.
                match (left.kind(), right.kind()) {
                    (ExprKind::Iden, _) => first[0] = met,
                    (_, ExprKind::Iden) => second[1] = met,
                    _ => {}
                }
                [&first[..last], &second[1..]].concat()
            }
            BinaryOp::DomainRestriction => {
                second[0] = self.meet(first[0], second[0], span)?;
                second
            }
            BinaryOp::RangeRestriction => {
                first[last] = self.meet(first[last], second[0], span)?;
                first
            }
            _ => self.common(left, right, span)?,
        })
    }

    /// The columns of two expressions whose tuples are compared with each other.
    fn common(&mut self, left: &Expr, right: &Expr, span: Span) -> Result<Vec<Column>, Diagnostic> {
        let (first, second) = (self.columns(left)?, self.columns(right)?);
        // Two heaps of one field may hold the same items in different orders.
        let is_position = |column: &&Column| matches!(column, Column::Position(..));
        if let [Some(&position), Some(_)] =
            [&first, &second].map(|own| own.iter().find(is_position))
            && first.len() > 1
        {
            return Err(self.refusal(position, span));
        }
        let pairs = first.into_iter().zip(second);
        pairs
            .map(|(left, right)| self.meet(left, right, span))
            .collect()
    }

    fn meet(&self, left: Column, right: Column, span: Span) -> Result<Column, Diagnostic> {
        match (left, right) {
            (Column::Any, other) | (other, Column::Any) => Ok(other),
            (Column::Float(first, _), Column::Float(second, _)) if first == second => Ok(left),
            _ if left == right => Ok(left),
            (Column::Number, other) | (other, _) => Err(self.refusal(other, span)),
        }
    }

    fn of_field(&self, field: FieldId) -> Vec<Column> {
        let Some((owner, index)) = self.layout.rust_field(self.model, field) else {
            // The state of a sequence's spec holds numbers.
            return vec![Column::Number; 1 + self.model.field(field).columns.len()];
        };
        let shape = &self.schema.sig(owner).fields[index].shape;
        let items = |shape: &Shape| match shape.target {
            Target::Float(precision) => Column::Float(precision, field),
            Target::Int { .. } | Target::Char => Column::Number,
            _ => Column::Any,
        };
        let middle = match shape.form {
            _ if shape.container == Container::Heap => Some(Column::Position(field, self.state)),
            smallscope_runtime::Form::Seq { .. } => Some(Column::Number),
            _ => shape.key().map(items),
        };
        Vec::from_iter(
            [Column::Any]
                .into_iter()
                .chain(middle)
                .chain([items(shape)]),
        )
    }

    fn refusal(&self, column: Column, span: Span) -> Diagnostic {
        let name = |field| {
            self.model
                .field(field)
                .name
                .trim_end_matches(PARAMETER_SUFFIX)
        };
        let (message, label, help) = match column {
            Column::Float(precision, field) => (
                format!(
                    "`{}` is an `{}`, which a spec cannot use as a number",
                    name(field),
                    precision.name()
                ),
                "this needs an integer, or a float of another type",
                "a spec can only test two floats for being the same, bit for bit; assert anything else in Rust",
            ),
            Column::Position(field, _) => (
                format!(
                    "`{}` is a `BinaryHeap`, whose items have no order",
                    name(field)
                ),
                "this depends on their positions",
                "write `elems[h]` for the items, `#h` for their number, and `#indsOf[h, x]` for how often `x` occurs",
            ),
            Column::Any | Column::Number => unreachable!("these meet each other"),
        };
        Diagnostic::error(message).label(span, label).help(help)
    }
}

fn is_all_integers(bound: &Expr) -> bool {
    matches!(
        bound.kind(),
        ExprKind::Ints | ExprKind::SeqIndices | ExprKind::Univ
    )
}
