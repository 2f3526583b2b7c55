//! Finding the integers at which a predicate can change its mind about a later field.
//!
//! Between two such thresholds all values are alike, so a solver that has them misses none. Each
//! column of each term is followed as a [`Column`]. Where two are compared, what is known of one
//! gives the thresholds of the other, through the inverse of any arithmetic on the way. For
//! `plus[S.n', 1000] = 7` that is -993. Arithmetic with no such inverse is an [`Obstacle`].

use std::collections::BTreeSet;

use alloy_lite::{
    AtomValue, BinaryOp, Child, Decl, Expr, ExprKind, FieldId, Formula, FormulaKind, IntExpr,
    IntKind, IntOp, Quantifier, Relation, Span, State as When, TermId, UnaryOp, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_plan::{Obligation, later_fields};

use super::assignments::Settled;
use super::world::{Item, State, World};

/// A term with more values than this counts as having any.
const MOST_VALUES: usize = 4096;

type Ints = BTreeSet<i128>;

#[derive(Default)]
pub(super) struct Thresholds {
    pub ints: Ints,

    pub obstacles: Vec<Obstacle>,
    /// The formulas that have an obstacle in them.
    obstructed: FxHashSet<TermId>,
}

pub(super) struct Obstacle {
    pub span: Span,
    /// Knowing the values of these would remove it.
    pub fields: BTreeSet<FieldId>,
}

/// The integers that a column may have.
#[derive(Clone, Default)]
struct Column {
    known: Ints,
    /// Any that these later fields hold.
    open: BTreeSet<FieldId>,
    images: Vec<Image>,
    /// Whether a join may pass the other side's integers through it, as with `iden` and `next`.
    is_transparent: bool,
}

/// What some arithmetic makes of later fields.
#[derive(Clone)]
struct Image {
    span: Span,
    fields: BTreeSet<FieldId>,
    /// Innermost first. `None` if it has no inverse.
    steps: Option<Vec<Step>>,
}

#[derive(Clone)]
struct Step {
    op: IntOp,
    /// The values of the other operand, and whether that is the right one.
    others: Ints,
    is_other_right: bool,
}

struct Finder<'a> {
    world: &'a World<'a>,
    settled: &'a Settled,
    /// The fields that have no equation, and whose values are known all the same.
    bounded: &'a [(FieldId, State)],
    largest_count: i128,
    variables: FxHashMap<VarId, Vec<Column>>,
    /// How often `next` occurs, and so how far it can move a threshold.
    nexts: i128,
    found: Thresholds,
}

impl Thresholds {
    /// `bounded` has all the tuples that some fields may have. No later relation that is counted has
    /// more than `largest_count`.
    pub fn of(
        world: &World,
        conditions: &[Obligation],
        settled: &Settled,
        bounded: &[(FieldId, State)],
        largest_count: i128,
    ) -> Self {
        let mut finder = Finder {
            world,
            settled,
            bounded,
            largest_count,
            variables: FxHashMap::default(),
            nexts: 0,
            found: Self::default(),
        };
        (conditions.iter()).for_each(|own| finder.formula(&own.formula, When::Before));
        let Finder {
            mut found, nexts, ..
        } = finder;
        let near = |&int: &i128| int.saturating_sub(nexts)..=int.saturating_add(nexts);
        found.ints = found.ints.iter().flat_map(near).collect();
        found
    }

    /// A formula that follows from this one, has no obstacle, and reads none of the later fields `hidden`.
    pub fn weakened(&self, formula: &Formula, hidden: &BTreeSet<FieldId>) -> Formula {
        self.approximate(formula, When::Before, true, hidden)
    }

    /// Weaker if `is_weaker`, and else stronger.
    fn approximate(
        &self,
        formula: &Formula,
        when: When,
        is_weaker: bool,
        hidden: &BTreeSet<FieldId>,
    ) -> Formula {
        use FormulaKind as F;
        let span = formula.span();
        let is_hidden =
            |own: Formula| !later_fields(&Formula::new(F::At(when, own), span)).is_disjoint(hidden);
        let is_kept =
            |own: &Formula| !self.obstructed.contains(&own.id()) && !is_hidden(own.clone());
        let alike = |part| self.approximate(part, when, is_weaker, hidden);
        let opposite = |part| self.approximate(part, when, !is_weaker, hidden);
        let is_visible =
            |decl: &Decl| !is_hidden(Formula::count(Quantifier::Some, &decl.bound, span));
        let kind = match formula.kind() {
            _ if is_kept(formula) => return formula.clone(),
            F::Not(operand) => F::Not(opposite(operand)),
            F::And(parts) => F::And(parts.iter().map(alike).collect()),
            F::Or(parts) => F::Or(parts.iter().map(alike).collect()),
            F::Implies(test, then) => F::Implies(opposite(test), alike(then)),
            F::IfElse(test, then, otherwise) if is_kept(test) => {
                F::IfElse(test.clone(), alike(then), alike(otherwise))
            }
            F::Quantified(kind @ (Quantifier::All | Quantifier::Some), decls, body)
                if decls.iter().all(is_visible)
                    && self.obstructed.contains(&formula.id())
                        == self.obstructed.contains(&body.id()) =>
            {
                F::Quantified(*kind, decls.clone(), alike(body))
            }
            F::Call(_, body) => return alike(body),
            F::At(when, body) => F::At(*when, self.approximate(body, *when, is_weaker, hidden)),
            _ => F::Constant(is_weaker),
        };
        Formula::new(kind, span)
    }
}

impl Column {
    fn of(known: impl IntoIterator<Item = i128>) -> Self {
        Self {
            known: known.into_iter().collect(),
            ..Self::default()
        }
    }

    fn fields(&self) -> BTreeSet<FieldId> {
        let of_images = self.images.iter().flat_map(|image| &image.fields);
        self.open.iter().chain(of_images).copied().collect()
    }

    fn is_known(&self) -> bool {
        self.open.is_empty() && self.images.is_empty()
    }

    fn or(mut self, other: &Self) -> Self {
        self.known.extend(&other.known);
        self.open.extend(&other.open);
        self.images.extend_from_slice(&other.images);
        self.is_transparent |= other.is_transparent;
        self
    }

    /// Of arithmetic on `fields` that can be neither listed nor inverted.
    fn opaque(span: Span, fields: BTreeSet<FieldId>) -> Self {
        Self {
            images: vec![Image {
                span,
                fields,
                steps: None,
            }],
            ..Self::default()
        }
    }
}

impl Step {
    /// The operands for which the result comes near one of `results`. `None` if they cannot be listed.
    fn inverse(&self, results: &Ints) -> Option<Ints> {
        let mut operands = Ints::new();
        for (&result, &other) in pairs(results, &self.others)? {
            match (self.op, self.is_other_right) {
                (IntOp::Add, _) => operands.extend(result.checked_sub(other)),
                (IntOp::Subtract, true) => operands.extend(result.checked_add(other)),
                (IntOp::Subtract, false) => operands.extend(other.checked_sub(result)),
                (IntOp::Multiply, _) => operands.extend(result.checked_div(other)),
                (IntOp::Divide, true) => {
                    let near = [-1, 0, 1]
                        .into_iter()
                        .filter_map(|by| result.checked_add(by));
                    operands.extend(near.filter_map(|own| own.checked_mul(other)));
                }
                _ => return None,
            }
        }
        Some(operands)
    }
}

fn pairs<'i>(
    left: &'i Ints,
    right: &'i Ints,
) -> Option<impl Iterator<Item = (&'i i128, &'i i128)>> {
    let all = left
        .iter()
        .flat_map(move |own| right.iter().map(move |other| (own, other)));
    (left.len() * right.len() <= MOST_VALUES).then_some(all)
}

fn union(left: Vec<Column>, right: &[Column]) -> Vec<Column> {
    left.into_iter()
        .zip(right)
        .map(|(own, other)| own.or(other))
        .collect()
}

/// Whether it is `{ i: …, j: plus[i, 1] | true }` or the same with -1, as a check spells `next`.
fn is_next_or_prev(decls: &[Decl], body: &Formula) -> bool {
    if let ([first, second], FormulaKind::Constant(true)) = (decls, body.kind())
        && let ExprKind::Int(int) = second.bound.kind()
        && let IntKind::Binary(IntOp::Add, operand, distance) = int.kind()
        && let (IntKind::SumOf(operand), IntKind::Constant(1 | -1)) =
            (operand.kind(), distance.kind())
    {
        return matches!(*operand.kind(), ExprKind::Var { var, .. } if var == first.var);
    }
    false
}

impl Finder<'_> {
    fn formula(&mut self, formula: &Formula, when: When) {
        let obstacles = self.found.obstacles.len();
        match formula.kind() {
            FormulaKind::In(left, right) | FormulaKind::Equal(left, right) => {
                let (left, right) = (self.expr(left, when), self.expr(right, when));
                (left.iter().zip(&right)).for_each(|(own, other)| self.compare(own, other));
            }
            FormulaKind::Compare(_, left, right) => {
                let (left, right) = (self.int(left, when), self.int(right, when));
                self.compare(&left, &right);
            }
            FormulaKind::Quantified(_, decls, body) => {
                self.within(decls, when, |own| own.formula(body, when));
            }
            FormulaKind::At(when, body) => self.formula(body, *when),
            _ => Child::Formula(formula).for_each_child(&mut |child| match child {
                Child::Formula(part) => self.formula(part, when),
                Child::Expr(part) => drop(self.expr(part, when)),
                Child::Int(part) => drop(self.int(part, when)),
            }),
        }
        if self.found.obstacles.len() > obstacles {
            self.found.obstructed.insert(formula.id());
        }
    }

    /// Returns the columns of the variables, and what `work` makes of their scope.
    fn within<T>(
        &mut self,
        decls: &[Decl],
        when: When,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (Vec<Column>, T) {
        let (outer, mut all) = (self.variables.clone(), Vec::new());
        for decl in decls {
            let columns = self.expr(&decl.bound, when);
            all.extend_from_slice(&columns);
            self.variables.insert(decl.var, columns);
        }
        let made = work(self);
        self.variables = outer;
        (all, made)
    }

    fn compare(&mut self, left: &Column, right: &Column) {
        for (own, other) in [(left, right), (right, left)] {
            if !own.open.is_empty() {
                self.found.ints.extend(&other.known);
            }
            for image in &own.images {
                let fields = &image.fields | &other.fields();
                let steps = image.steps.as_ref().filter(|_| other.is_known());
                let inverse = |steps: &Vec<Step>| {
                    (steps.iter().rev())
                        .try_fold(other.known.clone(), |results, step| step.inverse(&results))
                };
                match steps.and_then(inverse) {
                    Some(ints) => self.found.ints.extend(ints),
                    None if fields.is_empty() => {}
                    None => self.found.obstacles.push(Obstacle {
                        span: image.span,
                        fields,
                    }),
                }
            }
        }
    }

    fn expr(&mut self, expr: &Expr, when: When) -> Vec<Column> {
        let transparent = Column {
            is_transparent: true,
            ..Column::default()
        };
        match expr.kind() {
            &ExprKind::Relation { relation, arity } => {
                Vec::from_iter((0..arity).map(|column| self.column(relation, column, when)))
            }
            ExprKind::Var { var, .. } if self.variables.contains_key(var) => {
                self.variables[var].clone()
            }
            ExprKind::SeqIndices => vec![Column::of(0..=self.largest_count)],
            ExprKind::Iden => vec![transparent; 2],
            ExprKind::Comprehension(decls, body) if is_next_or_prev(decls, body) => {
                self.nexts += 1;
                vec![transparent; 2]
            }
            ExprKind::Int(int) => vec![self.int(int, when)],
            ExprKind::At(when, operand) => self.expr(operand, *when),
            ExprKind::FirstInRows(operand) => self.expr(operand, when),
            ExprKind::Unary(op, operand) => {
                let mut columns = self.expr(operand, when);
                match op {
                    UnaryOp::Transpose => columns.reverse(),
                    _ => self.compare(&columns[0], &columns[1]),
                }
                (columns.iter_mut())
                    .for_each(|own| own.is_transparent |= *op == UnaryOp::ReflexiveClosure);
                columns
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.expr(left, when), self.expr(right, when));
                self.binary(*op, left, right)
            }
            ExprKind::IfElse(test, then, otherwise) => {
                self.formula(test, when);
                union(self.expr(then, when), &self.expr(otherwise, when))
            }
            ExprKind::Comprehension(decls, body) => {
                self.within(decls, when, |own| own.formula(body, when)).0
            }
            ExprKind::IntegersIn(operand) => {
                vec![
                    self.expr(operand, when)
                        .iter()
                        .fold(Column::default(), Column::or),
                ]
            }
            // It stands for `Int`, and its ends only say which of those can matter.
            ExprKind::Interval(low, high) => {
                let ends = self.int(low, when).or(&self.int(high, when));
                let (&low, &high) = (
                    ends.known.first().unwrap_or(&0),
                    ends.known.last().unwrap_or(&-1),
                );
                match low.abs_diff(high) < MOST_VALUES as u128 {
                    true => vec![Column {
                        open: ends.fields(),
                        ..Column::of(low..=high)
                    }],
                    false => vec![Column::opaque(expr.span(), ends.fields())],
                }
            }
            _ => vec![Column::default(); expr.arity()],
        }
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        mut left: Vec<Column>,
        mut right: Vec<Column>,
    ) -> Vec<Column> {
        match op {
            BinaryOp::Product => return [left, right].concat(),
            BinaryOp::Union => return union(left, &right),
            BinaryOp::Override | BinaryOp::DomainRestriction => self.compare(&left[0], &right[0]),
            BinaryOp::Join | BinaryOp::RangeRestriction => {
                self.compare(&left[left.len() - 1], &right[0])
            }
            BinaryOp::Intersection | BinaryOp::Difference => {
                (left.iter().zip(&right)).for_each(|(own, other)| self.compare(own, other));
            }
        }
        match op {
            BinaryOp::Override | BinaryOp::Intersection => union(left, &right),
            BinaryOp::DomainRestriction => {
                right[0] = left.remove(0).or(&right[0]);
                right
            }
            BinaryOp::Join => {
                let (last, first) = (left.remove(left.len() - 1), right.remove(0));
                for (joined, passed, outer) in [
                    (&first, &last, right.last_mut()),
                    (&last, &first, left.first_mut()),
                ] {
                    if let Some(outer) = outer.filter(|_| joined.is_transparent) {
                        *outer = passed.clone().or(outer);
                    }
                }
                [left, right].concat()
            }
            _ => left,
        }
    }

    fn column(&self, relation: Relation, column: usize, when: When) -> Column {
        let Relation::Field(field) = relation else {
            return Column::default();
        };
        let declared = self.world.plan.model.field(field);
        let bounded = self.bounded.iter().find(|own| own.0 == field);
        let states = match bounded {
            _ if when == When::Before || !self.settled.fields.contains(&field) => {
                let before = &self.world.before;
                let tuples = before.tuples(relation).iter();
                return Column::of(tuples.filter_map(|tuple| {
                    match before.universe.value(tuple[column]) {
                        AtomValue::Int(int) => Some(*int),
                        _ => None,
                    }
                }));
            }
            _ if !self.settled.unsettled.contains(&field) => &self.settled.parts[..],
            Some((_, tuples)) => std::slice::from_ref(tuples),
            None if declared.is_seq && column == 1 => return Column::of(0..=self.largest_count),
            None => {
                let types = column.checked_sub(1).map(|own| &declared.columns[own]);
                let has_ints = types.is_some_and(|types| types.contains(&alloy_lite::Column::Int));
                return Column {
                    open: BTreeSet::from_iter(has_ints.then_some(field)),
                    ..Column::default()
                };
            }
        };
        let tuples = states.iter().flatten().filter(|tuple| tuple.0 == field);
        Column::of(tuples.filter_map(|(_, items)| match items[column] {
            Item::Literal(AtomValue::Int(int)) => Some(int),
            _ => None,
        }))
    }

    fn int(&mut self, int: &IntExpr, when: When) -> Column {
        let span = int.span();
        let atom = Expr::new(ExprKind::Int(int.clone()), span).at(when);
        let read = later_fields(&Formula::count(Quantifier::Some, &atom, span));
        if int.free_vars().is_empty() && read.is_disjoint(&self.settled.unsettled) {
            let nothing = [State::new()];
            let parts = if read.is_empty() {
                &nothing
            } else {
                &self.settled.parts[..]
            };
            return Column::of(parts.iter().filter_map(|part| {
                let after = self.world.after(part);
                self.world
                    .evaluator(Some(&after))
                    .int(&atom.summed(span))
                    .ok()
            }));
        }
        match int.kind() {
            IntKind::Constant(_) | IntKind::Min | IntKind::Max => Column::default(),
            IntKind::Cardinality(set) => {
                self.expr(set, when);
                Column::of(0..=self.largest_count)
            }
            IntKind::SumOf(set) => self
                .expr(set, when)
                .iter()
                .fold(Column::of([0]), Column::or),
            IntKind::Sum(decls, term) => {
                let (_, term) = self.within(decls, when, |own| own.int(term, when));
                Column::opaque(span, term.fields())
            }
            IntKind::IfElse(test, then, otherwise) => {
                self.formula(test, when);
                self.int(then, when).or(&self.int(otherwise, when))
            }
            IntKind::Binary(op, left, right) => {
                let (left, right) = (self.int(left, when), self.int(right, when));
                self.arithmetic(*op, &left, &right, span)
            }
        }
    }

    fn arithmetic(&self, op: IntOp, left: &Column, right: &Column, span: Span) -> Column {
        let is_invertible = left.is_known() || right.is_known();
        let Some(known) = pairs(&left.known, &right.known).filter(|_| is_invertible) else {
            return Column::opaque(span, &left.fields() | &right.fields());
        };
        let integers = &self.world.plan.problem.scope.integers;
        let mut result =
            Column::of(known.filter_map(|(&left, &right)| op.apply(left, right, integers)));

        for (own, other, is_other_right) in [(left, right, true), (right, left, false)] {
            let step = Step {
                op,
                others: other.known.clone(),
                is_other_right,
            };
            let plain = Image {
                span,
                fields: own.open.clone(),
                steps: Some(Vec::new()),
            };
            let plain = Some(plain).filter(|_| !own.open.is_empty());
            for mut image in own.images.iter().cloned().chain(plain) {
                image
                    .steps
                    .iter_mut()
                    .for_each(|steps| steps.push(step.clone()));
                result.images.push(image);
            }
        }
        result
    }
}
