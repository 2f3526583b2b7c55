//! Following the integers of `Int` through the terms of a condition.

use alloy_lite::{
    BinaryOp, Child, Decl, Expr, ExprKind, Formula, FormulaKind, IntExpr, IntKind, Model,
    Quantifier, Span, TermId, UnaryOp, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Ranging;
use super::flow::{Flow, Source};
use super::reach::{Marks, Reach};
use super::solve::{Pins, Solver};
use crate::confinement::Guards;
use crate::forms::{as_join, as_step, in_any_state, is_only_a_key};

/// Also gives the variables over `Int`.
pub(super) fn trace<'t>(
    model: &Model,
    terms: impl Iterator<Item = Child<'t>> + Clone,
) -> (Ranging, Marks, FxHashSet<VarId>) {
    let mut tracer = Tracer {
        model,
        found: Ranging::default(),
        marks: Marks::default(),
        vars: FxHashMap::default(),
        pins: FxHashMap::default(),
        singles: Vec::new(),
        has_grown: false,
        seen: FxHashSet::default(),
        searched: FxHashSet::default(),
        flows: FxHashMap::default(),
    };
    // Calls share their variables, so one may gain a source after it was read.
    loop {
        for term in terms.clone() {
            tracer.term(term);
            for place in [&mut tracer.found.needs_all, &mut tracer.found.names_an_end] {
                if place.is_some_and(|span| model.sources.file(span.file).is_library) {
                    *place = Some(term.span());
                }
            }
        }
        if !std::mem::take(&mut tracer.has_grown) {
            let listed = tracer.vars.iter().filter(|(_, flow)| flow.is_listed());
            let listed = listed.map(|(&var, _)| var).collect();
            return (tracer.found, tracer.marks, listed);
        }
        tracer.seen.clear();
        tracer.searched.clear();
        tracer.flows.clear();
        tracer.marks.clear();
    }
}

struct Tracer<'m> {
    model: &'m Model,
    found: Ranging,
    marks: Marks,
    vars: FxHashMap<VarId, Flow>,
    pins: Pins,
    /// The variables that hold one tuple.
    singles: Vec<VarId>,
    has_grown: bool,
    seen: FxHashSet<TermId>,
    /// For computed integers.
    searched: FxHashSet<TermId>,
    flows: FxHashMap<(TermId, bool), Flow>,
}

impl Tracer<'_> {
    fn term(&mut self, term: Child) {
        if !self.seen.insert(term.id()) {
            return;
        }
        let is_listed = |var: &&VarId| self.vars.get(var).is_some_and(Flow::is_listed);
        let nesting = term.free_vars().iter().filter(is_listed).count();
        self.found.nesting = self.found.nesting.max(nesting);
        match term {
            Child::Formula(formula) => self.formula(formula),
            Child::Int(int) => self.int(int),
            Child::Expr(expr) => _ = self.flow(expr, false),
        }
    }

    fn formula(&mut self, formula: &Formula) {
        match formula.kind() {
            FormulaKind::In(left, right) | FormulaKind::Equal(left, right) => {
                let first = self.flow(left, false);
                let is_subset = matches!(formula.kind(), FormulaKind::In(..));
                let second = self.flow(right, is_subset && first.is_of_the_states());
                self.meet(
                    &first.columns,
                    &second.columns,
                    [left, right],
                    formula.span(),
                );
                for (own, other) in [(left, right), (right, left)] {
                    if let ExprKind::Int(own) = own.kind() {
                        let reaches = self.solver().among(own, other);
                        self.mark(formula.id(), reaches);
                        self.pin(other, own);
                    }
                }
                for (flow, other) in [(first, right), (second, left)] {
                    if let (true, ExprKind::Int(int)) = (flow.is_listed(), other.kind()) {
                        self.limit(int);
                    }
                }
            }
            FormulaKind::Compare(comparison, left, right) => {
                for (own, other) in [(left, right), (right, left)] {
                    self.term(Child::Int(own));
                    let is_listed = matches!(own.kind(), IntKind::SumOf(set) if self.flow(set, false).is_listed());
                    if is_listed {
                        self.limit(other);
                    }
                    let reach = self.solver().past(*comparison, own, is_listed, other);
                    self.mark(formula.id(), reach);
                }
                let reaches = self.solver().compare(*comparison, left, right);
                self.mark(formula.id(), reaches);
            }
            FormulaKind::Quantified(quantifier, decls, body) => {
                // Past the last index, such a variable would find nothing anyway.
                let are_keys = |decl: &Decl| {
                    matches!(decl.bound.kind(), ExprKind::SeqIndices)
                        && is_only_a_key(decl.var, body)
                };
                let end = self.found.names_an_end;
                self.bind(decls, false, &Guards::of(*quantifier, decls, body));
                if decls.iter().all(are_keys) {
                    self.found.names_an_end = end;
                }
                self.term(Child::Formula(body));
            }
            _ => Child::Formula(formula).for_each_child(&mut |child| self.term(child)),
        }
    }

    fn int(&mut self, int: &IntExpr) {
        match int.kind() {
            IntKind::SumOf(set) | IntKind::Cardinality(set) => {
                if self.flow(set, false).is_listed() {
                    self.needs_all(int.span());
                }
            }
            IntKind::Min | IntKind::Max => {
                self.found.lists = true;
                self.found.names_an_end.get_or_insert(int.span());
            }
            IntKind::Sum(decls, body) => {
                if self.bind(decls, false, &Guards::NONE).is_listed() {
                    self.needs_all(int.span());
                }
                self.term(Child::Int(body));
            }
            _ => Child::Int(int).for_each_child(&mut |child| self.term(child)),
        }
    }

    /// The columns of all the variables.
    fn bind(&mut self, decls: &[Decl], is_probed: bool, guards: &Guards) -> Flow {
        let mut all = Flow::default();
        for decl in decls {
            let is_probed = is_probed || self.is_confined(decl, guards);
            let flow = self.flow(&decl.bound, is_probed);
            if decl.is_first_order() && !self.singles.contains(&decl.var) {
                self.singles.push(decl.var);
            }
            if flow.is_listed() && !decl.is_first_order() {
                self.needs_all(decl.bound.span());
            }
            let known = self.vars.entry(decl.var).or_insert_with(|| flow.clone());
            let joined = known.or(&flow);
            self.has_grown |= joined.columns != known.columns;
            *known = joined;
            all.columns.extend(flow.columns);
        }
        all
    }

    /// Whether the variable matters only where it is an integer of the states.
    fn is_confined(&mut self, decl: &Decl, guards: &Guards) -> bool {
        let mut sets = guards.sets_around(decl.var);
        decl.is_first_order()
            && matches!(decl.bound.kind(), ExprKind::Ints)
            && (guards.make_an_index(decl.var, self.model, &self.singles)
                || sets.any(|set| self.flow(set, false).is_of_the_states()))
    }

    /// `is_probed` if it is only asked whether it holds values of the states, which `Int` has.
    fn flow(&mut self, expr: &Expr, is_probed: bool) -> Flow {
        if let Some(known) = self.flows.get(&(expr.id(), is_probed)) {
            return known.clone();
        }
        let plain = Flow::of(Source::default(), expr.arity());
        let flow = match expr.kind() {
            ExprKind::Ints | ExprKind::Univ if !is_probed => {
                self.found.lists = true;
                Flow::of(Source::LISTED, 1)
            }
            ExprKind::SeqIndices => {
                // The library's own get room, and a `seq` in a declaration stands for one too.
                let (sources, span) = (&self.model.sources, expr.span());
                if !sources.file(span.file).is_library && sources.text(span) == "seq/Int" {
                    self.found.names_an_end.get_or_insert(span);
                }
                plain
            }
            ExprKind::IntNext => {
                self.needs_all(expr.span());
                plain
            }
            ExprKind::Iden => Flow {
                has_iden: true,
                ..plain
            },
            ExprKind::Var { var, .. } => self.vars.get(var).cloned().unwrap_or(plain),
            ExprKind::Int(int) => {
                self.term(Child::Int(int));
                Flow::of(Source::COMPUTED, 1)
            }
            ExprKind::At(_, operand) => self.flow(operand, is_probed),
            ExprKind::Unary(op, operand) => {
                let mut flow = self.flow(operand, false);
                flow.has_iden |= *op == UnaryOp::ReflexiveClosure;
                if *op == UnaryOp::Transpose {
                    flow.columns.reverse();
                }
                flow
            }
            ExprKind::Binary(BinaryOp::Join, left, right) => {
                self.mark(expr.id(), Reach::of_neighbours(left, right));
                self.join(left, right, expr.span())
            }
            ExprKind::Binary(op, left, right) => {
                let flow = self.binary(*op, [left, right], is_probed, expr.span());
                // `Int - s` is empty once `s` has the few integers of `Int`.
                if *op == BinaryOp::Difference
                    && matches!(left.kind(), ExprKind::Ints)
                    && flow.is_listed()
                    && !self.flow(right, false).is_listed()
                {
                    self.found.names_an_end.get_or_insert(expr.span());
                }
                flow
            }
            ExprKind::IfElse(test, then, otherwise) => {
                self.term(Child::Formula(test));
                (self.flow(then, is_probed)).or(&self.flow(otherwise, is_probed))
            }
            ExprKind::Comprehension(decls, body) => {
                let guards = Guards::of(Quantifier::Some, decls, body);
                let flow = self.bind(decls, is_probed, &guards);
                // As for `Int - s`.
                if flow.is_listed() && matches!(&decls[..], [decl] if guards.avoid_a_set(decl.var))
                {
                    self.found.names_an_end.get_or_insert(expr.span());
                }
                self.term(Child::Formula(body));
                flow
            }
            _ => plain,
        };
        self.flows.insert((expr.id(), is_probed), flow.clone());
        flow
    }

    fn join(&mut self, left: &Expr, right: &Expr, span: Span) -> Flow {
        if self.looks_up_a_neighbour(left, right) {
            return Flow::of(Source::default(), right.arity() - 1);
        }
        // A join with the whole of `univ` or `Int` only drops a column.
        let drops = |own: &Expr, other: &Expr| {
            matches!(own.kind(), ExprKind::Univ | ExprKind::Ints)
                && !matches!(other.kind(), ExprKind::Iden | ExprKind::Unary(..))
        };
        let first = self.flow(left, drops(left, right));
        let is_probed = right.arity() == 1 && first.is_of_the_states() && !first.has_iden;
        let second = self.flow(right, is_probed || drops(right, left));
        let (front, last) = first.columns.split_at(left.arity() - 1);
        let (head, back) = second.columns.split_at(1);
        self.meet(last, head, [left, right], span);
        let mut flow = Flow {
            columns: [front, back].concat(),
            has_iden: first.has_iden && second.has_iden,
        };
        for (passed, other) in [(&first, &second), (&second, &first)] {
            if other.has_iden && passed.columns.len() == flow.columns.len() {
                flow.columns = flow.or(passed).columns;
            }
        }
        flow
    }

    /// As `v[i.next]` does: where `Int` lacks the neighbour, so does `v`.
    fn looks_up_a_neighbour(&mut self, key: &Expr, table: &Expr) -> bool {
        let Some((start, step)) = as_join(in_any_state(key)) else {
            return false;
        };
        as_step(step).is_some()
            && as_step(table).is_none()
            && key.arity() == 1
            && [start, table].into_iter().all(|expr| {
                let flow = self.flow(expr, false);
                flow.is_of_the_states() && !flow.has_iden
            })
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        [left, right]: [&Expr; 2],
        is_probed: bool,
        span: Span,
    ) -> Flow {
        let mut first = self.flow(left, is_probed);
        let sifts = matches!(
            op,
            BinaryOp::Intersection | BinaryOp::Difference | BinaryOp::RangeRestriction
        );
        let mut second = self.flow(right, is_probed || sifts && first.is_of_the_states());
        match op {
            BinaryOp::Product => first.columns.extend(second.columns),
            BinaryOp::DomainRestriction => {
                self.meet(&first.columns, &second.columns, [left, right], span);
                if second.has_iden {
                    second = second.or(&Flow::of(first.columns[0], right.arity()));
                }
                return second;
            }
            BinaryOp::RangeRestriction => {
                self.meet(
                    &first.columns[left.arity() - 1..],
                    &second.columns,
                    [left, right],
                    span,
                );
            }
            BinaryOp::Intersection => {
                self.meet(&first.columns, &second.columns, [left, right], span);
                for (own, other) in first.columns.iter_mut().zip(second.columns) {
                    own.listed &= other.listed;
                }
            }
            BinaryOp::Difference => self.meet(&first.columns, &second.columns, [left, right], span),
            _ => {
                self.meet(&first.columns, &second.columns, [left, right], span);
                return first.or(&second);
            }
        }
        first
    }

    /// A computed integer may be any one of the missing ones.
    fn meet(&mut self, left: &[Source], right: &[Source], sides: [&Expr; 2], span: Span) {
        let singles_out = |(left, right): (&Source, &Source)| {
            left.listed && right.computed || left.computed && right.listed
        };
        if left.iter().zip(right).any(singles_out) {
            self.needs_all(span);
            sides.into_iter().for_each(|side| self.mark_computed(side));
        }
    }

    fn mark_computed(&mut self, expr: &Expr) {
        let flow = self.flows.get(&(expr.id(), false));
        let flow = flow.or(self.flows.get(&(expr.id(), true)));
        let is_computed = flow.is_some_and(|flow| flow.columns.iter().any(|own| own.computed));
        if !is_computed || !self.searched.insert(expr.id()) {
            return;
        }
        if matches!(
            expr.kind(),
            ExprKind::Int(_) | ExprKind::Var { arity: 1, .. }
        ) {
            return self.mark(expr.id(), [Reach::of(expr.clone())]);
        }
        Child::Expr(expr).for_each_child(&mut |child| {
            if let Child::Expr(part) = child {
                self.mark_computed(part);
            }
        });
    }

    fn mark(&mut self, term: TermId, reaches: impl IntoIterator<Item = Reach>) {
        for reach in reaches {
            self.marks.entry(term).or_default().push(reach);
        }
    }

    /// A comparison that was read before the equation is solved again.
    fn pin(&mut self, variable: &Expr, value: &IntExpr) {
        let ExprKind::Var { var, .. } = *variable.kind() else {
            return;
        };
        if self.vars.get(&var).is_some_and(Flow::is_listed) && !self.solver().varies(value) {
            let known = self.pins.entry(var).or_default();
            if known.iter().all(|own| own.id() != value.id()) {
                known.push(value.clone());
                self.has_grown = true;
            }
        }
    }

    fn solver(&self) -> Solver<'_> {
        Solver {
            vars: &self.vars,
            pins: &self.pins,
        }
    }

    fn limit(&mut self, int: &IntExpr) {
        if let IntKind::Constant(value) = *int.kind() {
            self.found.limits.insert(value);
        }
    }

    fn needs_all(&mut self, span: Span) {
        self.found.lists = true;
        self.found.needs_all.get_or_insert(span);
    }
}
