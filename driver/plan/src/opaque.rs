//! The integers of a model that stand for no number: floats, keys, tokens, and positions in a
//! `BinaryHeap`.
//!
//! A spec sees them all in `Int` columns. A float or a token may only be tested for being the same
//! as another, a key may also be ordered against another, and a position may only be used to look
//! its item up. Any other use is refused.

use alloy_lite::{
    BinaryOp, Child, Comparison, Decl, Diagnostic, Expr, ExprKind, FactOrigin, FieldId, Formula,
    FormulaKind, IntExpr, IntKind, Model, Relation, Span, State, TermId, UnaryOp, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_runtime::{Container, Precision, Schema, Shape, Target};

use super::declare::PARAMETER_SUFFIX;
use super::layout::Layout;
use super::ownership::FACTS_FILE;
use super::patterns::has_patterns;

/// What a column of an expression holds.
#[derive(Clone, Copy, PartialEq)]
enum Column {
    /// No integers: it takes the meaning of whatever it meets.
    Any,
    /// Every integer. Where it narrows another column, the meaning is that one's.
    All,
    /// Integers that may be keys or tokens, or may lie between those. Which ones lie there depends
    /// on the type of the keys, so they can only be tested for being the same.
    Unordered,
    Number,
    Float(Precision, FieldId),
    Key(FieldId),
    Token(FieldId),
    Position(FieldId, State),
    /// A column of the state in a spec of sequences. It holds numbers, unless it meets a key or a token.
    Stored(FieldId, usize),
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
    /// The innermost of the user's own terms, at which a misuse within the library is shown.
    place: Span,
    /// The columns of the spec's own state that hold keys or tokens.
    stored: FxHashMap<(FieldId, usize), Column>,
}

/// Checks the facts that the user wrote, and the bounds of fields.
pub(crate) fn refuse_misuse_in_facts(
    schema: &Schema,
    model: &Model,
    layout: &Layout,
) -> Result<(), Diagnostic> {
    let is_checked = |origin| match origin {
        FactOrigin::Written => true,
        FactOrigin::Field(field) => has_patterns(schema) && !is_heap(schema, model, layout, field),
        FactOrigin::Sig(_) => false,
    };
    let facts = model.facts.iter().filter(|fact| is_checked(fact.origin));
    let written = facts.map(|fact| &fact.formula);
    let is_own = |formula: &&Formula| model.sources.file(formula.span().file).name != FACTS_FILE;
    refuse_misuse(schema, model, layout, written.filter(is_own))
}

/// Its declaration as a `seq` says that its positions have no gaps.
fn is_heap(schema: &Schema, model: &Model, layout: &Layout, field: FieldId) -> bool {
    layout
        .rust_field(model, field)
        .is_some_and(|(owner, index)| {
            schema.sig(owner).fields[index].shape.container == Container::Heap
        })
}

pub(crate) fn refuse_misuse<'f>(
    schema: &Schema,
    model: &Model,
    layout: &Layout,
    formulas: impl IntoIterator<Item = &'f Formula>,
) -> Result<(), Diagnostic> {
    let is_opaque = |shape: &Shape| {
        matches!(shape.target, Target::Float(_))
            || shape.target.is_relative()
            || shape.container == Container::Heap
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
        place: Span::default(),
        stored: FxHashMap::default(),
    };
    // What a later formula stores in the state may make an earlier one a misuse.
    let formulas = Vec::from_iter(formulas);
    loop {
        let known = checker.stored.len();
        (formulas.iter()).try_for_each(|formula| checker.term(Child::Formula(formula)))?;
        if checker.stored.len() == known {
            return Ok(());
        }
        checker.epoch += 1;
    }
}

impl Checker<'_> {
    fn term(&mut self, term: Child) -> Result<(), Diagnostic> {
        if let Child::Expr(expr) = term {
            return self.columns(expr).map(drop);
        }
        if !self.checked.insert((term.id(), self.state, self.epoch)) {
            return Ok(());
        }
        let outer = self.place;
        if !self.is_in_library(term.span()) {
            self.place = term.span();
        }
        let checked = self.new_term(term);
        self.place = outer;
        checked
    }

    fn is_in_library(&self, span: Span) -> bool {
        self.model.sources.file(span.file).is_library
    }

    fn new_term(&mut self, term: Child) -> Result<(), Diagnostic> {
        match term {
            Child::Formula(formula) => match formula.kind() {
                FormulaKind::In(left, right) | FormulaKind::Equal(left, right) => {
                    self.common(left, right, term.span()).map(drop)
                }
                FormulaKind::Compare(Comparison::Less | Comparison::LessOrEqual, left, right) => {
                    self.ordered(left, right, term.span())
                }
                _ => self.children(term),
            },
            Child::Int(int) => match int.kind() {
                IntKind::SumOf(set) => {
                    let column = self.columns(set)?[0];
                    self.as_number(column, set.span())
                }
                _ => self.children(term),
            },
            Child::Expr(_) => Ok(()),
        }
    }

    fn as_number(&mut self, column: Column, span: Span) -> Result<(), Diagnostic> {
        match column {
            Column::Unordered => Err(self.refusal(column, span)),
            _ => self.meet(column, Column::Number, span).map(drop),
        }
    }

    /// The operands of `<` are two keys, or two numbers.
    fn ordered(&mut self, left: &IntExpr, right: &IntExpr, span: Span) -> Result<(), Diagnostic> {
        let mut column = |int: &IntExpr| match int.kind() {
            IntKind::SumOf(set) => Ok(self.columns(set)?[0]),
            _ => self.term(Child::Int(int)).map(|()| Column::Number),
        };
        match (column(left)?, column(right)?) {
            (key @ Column::Key(_), other @ (Column::Key(_) | Column::Stored(..)))
            | (other @ Column::Stored(..), key @ Column::Key(_)) => {
                self.meet(key, other, span).map(drop)
            }
            (first, second) => {
                let place = |column, int: &IntExpr| match column {
                    Column::Key(_) | Column::Token(_) => span,
                    _ => int.span(),
                };
                self.as_number(first, place(first, left))?;
                self.as_number(second, place(second, right))
            }
        }
    }

    /// Binds the term's variables, and checks its subterms.
    fn children(&mut self, term: Child) -> Result<(), Diagnostic> {
        self.children_under(term, crate::reads::decls(term))
    }

    fn children_under(&mut self, term: Child, decls: &[Decl]) -> Result<(), Diagnostic> {
        let Some((decl, rest)) = decls.split_first() else {
            let mut children = Vec::new();
            term.for_each_child(&mut |child| children.push(child));
            return self.at(term.state(), |this| {
                children.into_iter().try_for_each(|child| this.term(child))
            });
        };
        // Each use of a variable must agree, so one over all integers needs a meaning of its own.
        let bound = self.columns(&decl.bound)?;
        let mut check_as = |meaning: Column| {
            let own = |&column: &Column| {
                if column == Column::All {
                    meaning
                } else {
                    column
                }
            };
            let columns = Vec::from_iter(bound.iter().map(own));
            let old = self.variables.insert(decl.var, columns.clone());
            self.epoch += usize::from(old.is_some_and(|old| old != columns));
            let checked = self.children_under(term, rest);
            // A term that was refused must not pass for one that was checked.
            self.epoch += usize::from(checked.is_err());
            checked
        };
        match check_as(Column::Number) {
            Err(why) if bound.contains(&Column::All) => check_as(Column::Unordered).or(Err(why)),
            checked => checked,
        }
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
            ExprKind::Ints | ExprKind::SeqIndices | ExprKind::Univ => vec![Column::All],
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
            ExprKind::IfElse(_, left, right) => self.binary(BinaryOp::Union, left, right, span)?,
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
            BinaryOp::Intersection => self.common(left, right, span)?,
            // All the integers are more than the keys, also with some of those taken out.
            _ => {
                let mut common = self.common(left, right, span)?;
                for (at, column) in common.iter_mut().enumerate() {
                    let has_all = first[at] == Column::All
                        || second[at] == Column::All && op != BinaryOp::Difference;
                    if has_all && matches!(column, Column::Key(_) | Column::Token(_)) {
                        *column = Column::Unordered;
                    }
                }
                common
            }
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

    fn meet(&mut self, left: Column, right: Column, span: Span) -> Result<Column, Diagnostic> {
        use Column::{All, Any, Float, Key, Number, Stored, Token, Unordered};
        match (left, right) {
            (Any, other) | (other, Any) | (All, other) | (other, All) => Ok(other),
            (Float(first, _), Float(second, _)) if first == second => Ok(left),
            (Key(_), Key(_)) | (Token(_), Token(_)) | (Stored(..), Stored(..)) => Ok(left),
            (Unordered, Key(_) | Token(_) | Stored(..))
            | (Key(_) | Token(_) | Stored(..), Unordered) => Ok(Unordered),
            (Stored(field, at), held @ (Key(_) | Token(_)))
            | (held @ (Key(_) | Token(_)), Stored(field, at)) => {
                self.stored.entry((field, at)).or_insert(held);
                Ok(held)
            }
            (Stored(..), Number) | (Number, Stored(..)) => Ok(Number),
            _ if left == right => Ok(left),
            (Number | Stored(..), other) | (other, _) => Err(self.refusal(other, span)),
        }
    }

    fn of_field(&self, field: FieldId) -> Vec<Column> {
        let Some((owner, index)) = self.layout.rust_field(self.model, field) else {
            let stored =
                |at| *(self.stored.get(&(field, at))).unwrap_or(&Column::Stored(field, at));
            return (0..=self.model.field(field).columns.len())
                .map(stored)
                .collect();
        };
        let shape = &self.schema.sig(owner).fields[index].shape;
        let items = |shape: &Shape| match shape.target {
            Target::Float(precision) => Column::Float(precision, field),
            target if target.is_key() => Column::Key(field),
            target if target.is_token() => Column::Token(field),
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
            Column::Key(field) => (
                format!("`{}` holds a `Key`, which has no number", name(field)),
                "this needs a number, or meets something that is no key",
                "a spec can only compare keys with each other, as in `a < b`, `a in keys` and `max[a + b]`; a variable that is ordered must range over keys, and not over `Int`",
            ),
            Column::Token(field) => (
                format!("`{}` holds a `Token`, which has no number and no order", name(field)),
                "this needs a number, or meets something that is no token",
                "a spec can only test two tokens for being the same",
            ),
            Column::Unordered => (
                "these integers are compared with keys or tokens, so they have no number and no order".to_owned(),
                "this needs a number",
                "range over the keys themselves, and not over `Int`",
            ),
            Column::Any | Column::All | Column::Number | Column::Stored(..) => unreachable!("these meet each other"),
        };
        let span = if self.is_in_library(span) {
            self.place
        } else {
            span
        };
        Diagnostic::error(message).label(span, label).help(help)
    }
}
