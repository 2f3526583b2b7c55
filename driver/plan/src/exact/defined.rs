//! The condition under which a formula means what a Rust programmer takes it to mean.
//!
//! Alloy gives every reading a value: an empty set counts as 0, and so does `div[0, 0]`. Each such
//! reading gets a requirement, such as `one e` for `e < 5`, under the guards around it. The result
//! is an ordinary formula, so either evaluator and the solver can look for an input that breaks it.

use alloy_lite::{
    BinaryOp, Body, Child, Column, Comparison, Decl, Diagnostic, Expr, ExprKind, Formula,
    FormulaKind, FuncId, IntExpr, IntKind, IntOp, Multiplicity, Quantifier, Relation, Span, State,
    TermId, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::terms::{all_of, children, constant, implies, set_of};
use super::typing::{Exists, Extent, Key, Origin, Typing};
use super::{Requirements, identity, operators};
use crate::excerpt;
use crate::forms::{as_field, as_join, in_any_state};
use crate::reads::decls;

/// None where a term is defined for every input.
type Defined = Result<Option<Formula>, Diagnostic>;

pub(super) struct Definedness<'t, 'a> {
    typing: &'t mut Typing<'a>,
    requirements: &'t mut Requirements,
    known: FxHashMap<(Key, bool), Option<Formula>>,
    /// The nearest text that the user wrote.
    place: Span,
    /// The quantifiers around the term at hand.
    binders: Vec<Formula>,
}

impl<'t, 'a> Definedness<'t, 'a> {
    /// It also refuses what is wrong for every input.
    pub fn of(
        typing: &'t mut Typing<'a>,
        requirements: &'t mut Requirements,
        formula: &Formula,
    ) -> Defined {
        let mut this = Self {
            typing,
            requirements,
            known: FxHashMap::default(),
            place: formula.span(),
            binders: Vec::new(),
        };
        this.term(Child::Formula(formula), true)
    }

    /// `is_top` holds for the conjuncts of the whole condition.
    fn term(&mut self, term: Child, is_top: bool) -> Defined {
        let key = (self.typing.key(term), is_top);
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let (place, state, depth) = (self.place, self.typing.state, self.typing.depth());
        if self.typing.is_written(term.span()) {
            self.place = term.span();
        }
        self.typing.state = term.state().unwrap_or(state);
        let mut defined = match decls(term) {
            [] => self.plain(term, is_top)?,
            decls => self.binder(term, decls)?,
        };
        if let Some(state) = term.state() {
            defined = defined.map(|own| Formula::new(FormulaKind::At(state, own), term.span()));
        }
        (self.place, self.typing.state) = (place, state);
        self.typing.unbind(depth);
        self.known.insert(key, defined.clone());
        Ok(defined)
    }

    fn plain(&mut self, term: Child, is_top: bool) -> Defined {
        use FormulaKind as F;
        identity::check(self.typing, term, self.place, &self.binders)?;
        let mut parts = Vec::new();
        for (requirement, refusal) in operators::check(self.typing, term)? {
            parts.push(self.requirements.add(requirement, refusal));
        }
        match term {
            Child::Formula(formula) => match formula.kind() {
                F::And(all) if is_top => return self.conjuncts(all),
                F::And(all) => return self.in_turn(all, true),
                F::Or(all) => return self.in_turn(all, false),
                F::Implies(guard, claim) => {
                    return self.in_turn(&[guard.clone(), claim.clone()], true);
                }
                F::IfElse(test, ..) => return self.branches(test, term),
                F::At(_, body) => return self.term(Child::Formula(body), is_top),
                F::Call(func, body) => {
                    parts.extend(self.arguments(*func, body));
                    parts.extend(self.term(Child::Formula(body), is_top)?);
                    return Ok(all_of(parts));
                }
                F::Count(Quantifier::Some | Quantifier::No, set) => {
                    if let Some(owners) = self.asks_what_exists(set) {
                        return self.term(Child::Expr(owners), false);
                    }
                }
                _ => {}
            },
            Child::Expr(expr) => match expr.kind() {
                ExprKind::IfElse(test, ..) => return self.branches(test, term),
                // These hold copies of terms that the condition reads elsewhere, under their guards.
                ExprKind::Interval(..) | ExprKind::IntegersIn(_) => return Ok(None),
                _ => {}
            },
            Child::Int(int) => match int.kind() {
                // `larger`, `smaller` and `signum` are arithmetic, though they compare.
                IntKind::IfElse(test, ..) if !self.typing.is_written(test.span()) => {
                    let operands = children(Child::Formula(test)).into_iter();
                    let operands = operands.map(|operand| self.term(operand, false));
                    return Ok(all_of(
                        operands
                            .collect::<Result<Vec<_>, _>>()?
                            .into_iter()
                            .flatten(),
                    ));
                }
                IntKind::IfElse(test, ..) => return self.branches(test, term),
                _ => {}
            },
        }
        for child in children(term) {
            parts.extend(self.term(child, false)?);
        }
        parts.extend(self.requirement(term));
        Ok(all_of(parts))
    }

    fn conjuncts(&mut self, conjuncts: &[Formula]) -> Defined {
        let mut pairs = Vec::new();
        for conjunct in conjuncts {
            pairs.push((conjunct, self.term(Child::Formula(conjunct), true)?));
        }
        Ok(together(
            pairs.iter().map(|(own, defined)| (*own, defined.as_ref())),
        ))
    }

    /// Each operand is read only if those before it all have the value `open`.
    fn in_turn(&mut self, operands: &[Formula], open: bool) -> Defined {
        let (mut earlier, mut parts) = (Vec::new(), Vec::new());
        for operand in operands {
            if let Some(defined) = self.term(Child::Formula(operand), false)? {
                let is_read = all_of(earlier.iter().cloned());
                parts.push(is_read.map_or(defined.clone(), |is_read| implies(&is_read, &defined)));
            }
            earlier.push(having(operand, open));
        }
        Ok(all_of(parts))
    }

    fn branches(&mut self, test: &Formula, whole: Child) -> Defined {
        let mut parts = Vec::from_iter(self.term(Child::Formula(test), false)?);
        for (branch, value) in children(whole).into_iter().skip(1).zip([true, false]) {
            let defined = self.term(branch, false)?;
            parts.extend(defined.map(|defined| implies(&having(test, value), &defined)));
        }
        Ok(all_of(parts))
    }

    fn binder(&mut self, whole: Child, decls: &[Decl]) -> Defined {
        let span = whole.span();
        let quantified = |quantifier, decls: &[Decl], body| match decls {
            [] => body,
            _ => {
                let decls = decls.iter().map(with_its_ends).collect();
                Formula::new(FormulaKind::Quantified(quantifier, decls, body), span)
            }
        };
        let mut parts = Vec::new();
        for (position, decl) in decls.iter().enumerate() {
            let defined = self.term(Child::Expr(&decl.bound), false)?;
            parts.extend(defined.map(|own| quantified(Quantifier::All, &decls[..position], own)));
            self.typing.bind(decl);
        }
        let outer = self.binders.len();
        let body = children(whole)[decls.len()];
        if let Child::Formula(body) = body {
            self.binders.push(body.clone());
        }
        let defined = self.term(body, false)?;
        self.binders.truncate(outer);
        if let Some(defined) = defined {
            let everywhere = quantified(Quantifier::All, decls, defined.clone());
            parts.push(match deciding_value(whole) {
                // One binding that decides the quantifier leaves the others unread.
                Some((body, value)) => {
                    let decides = Formula::conjunction(vec![defined, having(body, value)], span);
                    implies(&quantified(Quantifier::No, decls, decides), &everywhere)
                }
                None => everywhere,
            });
        }
        Ok(all_of(parts))
    }

    /// What a term requires of its operands.
    fn requirement(&mut self, term: Child) -> Option<Formula> {
        match term {
            Child::Formula(formula) => match formula.kind() {
                FormulaKind::Compare(Comparison::Less | Comparison::LessOrEqual, left, right) => {
                    all_of(
                        [left, right]
                            .into_iter()
                            .filter_map(|side| self.is_compared(side)),
                    )
                }
                FormulaKind::In(sought, table) => self.looks_up(sought, table),
                _ => None,
            },
            Child::Int(int) => match int.kind() {
                IntKind::SumOf(set) => self.is_a_number(set),
                IntKind::Binary(IntOp::Divide | IntOp::Remainder, _, divisor) => {
                    self.divides(divisor)
                }
                _ => None,
            },
            Child::Expr(expr) => match expr.kind() {
                ExprKind::Binary(BinaryOp::Join, owners, field) => self.reads_field(owners, field),
                ExprKind::Binary(BinaryOp::Difference, sought, table) => {
                    self.looks_up(sought, table)
                }
                ExprKind::Binary(BinaryOp::Intersection, left, right) => self
                    .looks_up(left, right)
                    .or_else(|| self.looks_up(right, left)),
                _ => None,
            },
        }
    }

    fn text(&self, span: Span) -> String {
        excerpt(&self.typing.model.sources, span)
    }

    fn is_compared(&mut self, side: &IntExpr) -> Option<Formula> {
        let IntKind::SumOf(set) = side.kind() else {
            return None;
        };
        (!self.typing.of(set).is_some).then_some(())?;
        let text = self.text(set.span());
        let refusal = Diagnostic::error(format!("`{text}` is compared as a number, but it can be empty"))
            .label(self.place, "in Alloy, an empty set counts as 0 here")
            .help(format!("say what holds where there is none: put `some {text} =>` or `some {text} and` before the comparison"))
            .help(format!("to compare each of any number of values, write `all x: {text} | …`; to count none as 0, write `sum[{text}]`"));
        let is_some = Formula::count(Quantifier::Some, set, self.place);
        Some(self.requirements.add(is_some, refusal))
    }

    fn is_a_number(&mut self, set: &Expr) -> Option<Formula> {
        (!self.typing.of(set).is_lone()).then_some(())?;
        let text = self.text(set.span());
        let refusal = Diagnostic::error(format!(
            "`{text}` is used as a number, but it can hold several"
        ))
        .label(
            self.place,
            "in Alloy, a set of integers stands for their sum here",
        )
        .help(format!(
            "to say it of each, write `all x: {text} | …`; for their sum, write `sum[{text}]`"
        ));
        let is_lone = Formula::count(Quantifier::Lone, set, self.place);
        Some(self.requirements.add(is_lone, refusal))
    }

    fn divides(&mut self, divisor: &IntExpr) -> Option<Formula> {
        let span = match divisor.kind() {
            &IntKind::Constant(value) if value != 0 => return None,
            IntKind::SumOf(set) => set.span(),
            _ => divisor.span(),
        };
        let text = self.text(span);
        let refusal = Diagnostic::error("this can divide by zero")
            .label(
                self.place,
                "Alloy gives that a value, where Rust would panic",
            )
            .help(format!(
                "say what holds then, as in `{text} = 0 => … else …`"
            ));
        let is_zero = FormulaKind::Compare(Comparison::Equal, divisor.clone(), constant(0, span));
        let is_zero = self
            .requirements
            .add(Formula::new(is_zero, self.place), refusal);
        Some(is_zero.negated(self.place))
    }

    /// `nodes & elem.0` and `n -> 0 in elem` read a field of each object that they look for.
    fn looks_up(&mut self, sought: &Expr, table: &Expr) -> Option<Formula> {
        let owners = match sought.kind() {
            ExprKind::Binary(BinaryOp::Product, owners, _) => owners,
            _ => sought,
        };
        // A signature beside a field asks which objects the call kept.
        let is_reached = self.typing.of(owners).first().origin != Origin::Signature;
        (owners.arity() == 1 && is_reached).then_some(())?;
        let field = as_join(table).map_or(table, |(field, _)| field);
        as_field(in_any_state(field))?;
        self.reads_field(owners, field)
    }

    fn reads_field(&mut self, owners: &Expr, field: &Expr) -> Option<Formula> {
        let (held, read) = (self.typing.of(owners), self.typing.of(field));
        let (atoms, Exists::In(state)) = (held.last(), read.first().exists) else {
            return None;
        };
        let is_present = [Exists::Always, Exists::In(state)].contains(&atoms.exists);
        let is_field = field.arity() > 1 && read.first().origin == Origin::Signature;
        let is_listed = held.extent == Extent::Finite && !held.is_empty;
        (is_field && is_listed && !is_present && !self.typing.has_one_heap).then_some(())?;
        let (model, span) = (self.typing.model, owners.span());
        let all = match atoms.sort {
            Some(Column::Sig(sig)) => {
                let top = model.ancestors(sig).last().unwrap_or(sig);
                Expr::relation(model, Relation::Sig(top), span)
            }
            _ => Expr::new(ExprKind::Univ, span),
        };
        let present = match owners.arity() {
            1 => all.at(state),
            _ => Expr::binary(BinaryOp::RangeRestriction, owners, &all.at(state), span),
        };
        let (text, whole) = (self.text(span), self.text(self.place).replace('\'', ""));
        let refusal = match state {
            State::Before => Diagnostic::error("this reads a field before the call, of an object that exists only after it")
                .label(self.place, format!("`{text}` has no fields then, so Alloy finds nothing"))
                .help(format!("prime the whole path, as in `({whole})'`, or put `after` before the formula")),
            State::After => Diagnostic::error("this reads a field after the call, of an object that exists only before it")
                .label(self.place, format!("`{text}` has no fields then, so Alloy finds nothing"))
                .help("an inline value has no identity across the call; an object that the call freed is gone, and so is an argument that it consumed, even an `Rc`: pass a reference")
                .help("reach it anew in the later state, as in `after all n: list.head.*next | …`, or demand that it is kept, as in `n in Node' and …`"),
        };
        Some(
            self.requirements
                .add(Formula::subset(owners, &present, self.place), refusal),
        )
    }

    /// The `x` of `some x.f` or `no x.f`, where every object has an `f`.
    fn asks_what_exists<'e>(&self, set: &'e Expr) -> Option<&'e Expr> {
        let (owners, field) = as_join(set)?;
        let field = self.typing.model.field(as_field(in_any_state(field))?);
        (field.arity() == 2 && field.multiplicity == Multiplicity::One).then_some(owners)
    }

    /// That the arguments of a predicate have the multiplicities that it declares.
    fn arguments(&mut self, func: FuncId, unfolded: &Formula) -> Vec<Formula> {
        let model = self.typing.model;
        let func = model.func(func);
        let (Body::Formula(written), true) = (&func.body, self.typing.is_written(func.span)) else {
            return Vec::new();
        };
        let (passed, mut parts) = (passed(written, unfolded), Vec::new());
        for decl in &func.params {
            let Some((argument, quantifier)) =
                passed.get(&decl.var).zip(decl.multiplicity.quantifier())
            else {
                continue;
            };
            let found = self.typing.of(argument);
            let is_within = (found.is_some || quantifier == Quantifier::Lone)
                && (found.is_lone() || quantifier == Quantifier::Some);
            if is_within || found.extent != Extent::Finite {
                continue;
            }
            let (var, bound) = (model.var(decl.var), self.text(decl.bound.span()));
            let wanted = match quantifier {
                Quantifier::One => "exactly one",
                Quantifier::Lone => "at most one",
                _ => "at least one",
            };
            let wider = if found.is_lone() { "lone" } else { "set" };
            let (name, text) = (&var.name, self.text(argument.span()));
            let refusal = Diagnostic::error(format!(
                "`{}` takes {wanted} value for `{name}`, and `{text}` need not be that",
                func.name
            ))
            .label(self.place, "Alloy does not enforce a declaration at a call")
            .label(var.span, "declared here")
            .help(format!(
                "demand it first, as in `{} {text} and …`, or declare `{name}: {wider} {bound}`",
                format!("{quantifier:?}").to_lowercase()
            ));
            parts.push(
                self.requirements
                    .add(Formula::count(quantifier, argument, self.place), refusal),
            );
        }
        parts
    }
}

/// That a conjunction is defined: all of its conjuncts are, or one is defined and false.
pub(crate) fn together<'f>(
    conjuncts: impl Iterator<Item = (&'f Formula, Option<&'f Formula>)> + Clone,
) -> Option<Formula> {
    let all_are_defined = all_of(
        conjuncts
            .clone()
            .filter_map(|(_, defined)| defined.cloned()),
    )?;
    if conjuncts.clone().count() == 1 {
        return Some(all_are_defined);
    }
    let none_is_false = all_of(conjuncts.map(|(own, defined)| unless_undefined(own, defined)))?;
    Some(implies(&none_is_false, &all_are_defined))
}

/// False only where `formula` is plainly false.
pub(crate) fn unless_undefined(formula: &Formula, defined: Option<&Formula>) -> Formula {
    defined.map_or_else(|| formula.clone(), |defined| implies(defined, formula))
}

fn having(formula: &Formula, value: bool) -> Formula {
    match value {
        true => formula.clone(),
        false => formula.clone().negated(formula.span()),
    }
}

/// The body of a quantifier that one binding can decide, with the value that does so.
fn deciding_value(term: Child<'_>) -> Option<(&Formula, bool)> {
    let Child::Formula(formula) = term else {
        return None;
    };
    match formula.kind() {
        FormulaKind::Quantified(Quantifier::All, _, body) => Some((body, false)),
        FormulaKind::Quantified(Quantifier::Some | Quantifier::No, _, body) => Some((body, true)),
        _ => None,
    }
}

/// An end that has no value, as in `i < result` for a `None`, can leave an interval empty. The
/// guard that reads that end must still be read once.
fn with_its_ends(decl: &Decl) -> Decl {
    let ExprKind::Interval(low, high) = decl.bound.kind() else {
        return decl.clone();
    };
    let span = decl.bound.span();
    let add =
        |set: Expr, end: &IntExpr| Expr::binary(BinaryOp::Union, &set, &set_of(end.clone()), span);
    Decl::one(
        decl.var,
        [low, high].into_iter().fold(decl.bound.clone(), add),
    )
}

/// What stands in `unfolded` where `written` has its parameters. It may be only one conjunct of it.
fn passed(written: &Formula, mut unfolded: &Formula) -> FxHashMap<VarId, Expr> {
    while let FormulaKind::At(_, body) = unfolded.kind() {
        unfolded = body;
    }
    let (mut found, mut seen, mut pending) = (
        FxHashMap::default(),
        FxHashSet::<TermId>::default(),
        Vec::new(),
    );
    Child::Formula(written).for_each_descendant(&mut |own| {
        if matches!(own, Child::Formula(_))
            && own.state().is_none()
            && own.span() == unfolded.span()
            && pending.is_empty()
        {
            pending.push((own, Child::Formula(unfolded)));
        }
    });
    while let Some((own, other)) = pending.pop() {
        let (ours, theirs) = (children(own), children(other));
        if let (Child::Expr(own), Child::Expr(argument)) = (own, other)
            && let ExprKind::Var { var, .. } = *own.kind()
            && own.arity() == argument.arity()
        {
            found.insert(var, argument.clone());
        // Where a number was passed, or `Int` was bounded, the unfolded term has another shape.
        } else if own.span() == other.span() && ours.len() == theirs.len() && seen.insert(own.id())
        {
            pending.extend(ours.into_iter().zip(theirs));
        }
    }
    found
}
