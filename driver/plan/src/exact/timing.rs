//! Refusing text that seems to be read in one state, and is read in the other.
//!
//! A `let` and a call are already substituted, so they show only in where a term's text stands.

use alloy_lite::{
    Body, Child, Diagnostic, ExprKind, FormulaKind, Func, Relation, Span, State, VarId,
};
use rustc_hash::FxHashSet;

use super::terms::children;
use crate::excerpt;
use crate::reads::Reads;

const CONNECTIVES: [&str; 8] = ["=>", "implies", "<=>", "iff", "or", "||", "and", "&&"];

struct Checker<'a> {
    reads: &'a Reads<'a>,
    /// The parameters whose objects and values no call changes.
    fixed: &'a [VarId],
    /// The others.
    changing: Vec<VarId>,
    /// The calls around the term at hand.
    calls: Vec<Span>,
    seen: FxHashSet<alloy_lite::TermId>,
}

/// Checks a postcondition or an operation, before its parameters are bound.
pub(crate) fn check(reads: &Reads, func: &Func, fixed: &[VarId]) -> Result<(), Diagnostic> {
    let Body::Formula(body) = &func.body else {
        return Ok(());
    };
    let parameters = func.params.iter().map(|decl| decl.var);
    let mut checker = Checker {
        reads,
        fixed,
        changing: parameters.filter(|var| !fixed.contains(var)).collect(),
        calls: Vec::new(),
        seen: FxHashSet::default(),
    };
    checker.visit(Child::Formula(body))
}

impl Checker<'_> {
    fn visit(&mut self, term: Child) -> Result<(), Diagnostic> {
        if !term.names_a_state() || !self.seen.insert(term.id()) {
            return Ok(());
        }
        let (outer, parts) = (self.calls.len(), children(term));
        if term.state() == Some(State::After) {
            self.check_old_values(term)?;
        }
        for pair in parts.windows(2) {
            self.check_brackets(pair[0], pair[1], term)?;
        }
        if let Child::Formula(formula) = term
            && let FormulaKind::Call(callee, _) = formula.kind()
        {
            // Its own `let`s of parameters leave no trace once arguments are in their place.
            let callee = self.reads.model.func(*callee);
            let is_number = |decl: &&alloy_lite::Decl| matches!(decl.bound.kind(), ExprKind::Ints);
            if let (Body::Formula(body), false) = (&callee.body, callee.is_paper_dialect) {
                let own = Vec::from_iter(
                    callee
                        .params
                        .iter()
                        .filter(|decl| !is_number(decl))
                        .map(|decl| decl.var),
                );
                self.check_aliases(Child::Formula(body), &own)?;
            }
            self.calls.push(term.span());
        }
        parts.into_iter().try_for_each(|part| self.visit(part))?;
        self.calls.truncate(outer);
        Ok(())
    }

    fn text(&self, span: Span) -> String {
        excerpt(&self.reads.model.sources, span)
    }

    /// `after A => B` is `(after A) => B`.
    fn check_brackets(&self, left: Child, right: Child, whole: Child) -> Result<(), Diagnostic> {
        let (sources, mut last) = (&self.reads.model.sources, left);
        while last.state().is_none()
            && let Some(part) = children(last)
                .pop()
                .filter(|part| part.span().end == left.span().end)
        {
            last = part;
        }
        let (after, rest) = (last.span(), right.span());
        let is_after = matches!(last, Child::Formula(_))
            && last.state().is_some()
            && sources.text(after).starts_with("after");
        if !is_after || after.file != rest.file || after.end > rest.start || right.names_a_state() {
            return Ok(());
        }
        let between =
            sources.file(after.file).text[after.end as usize..rest.start as usize].trim_start();
        let connective = CONNECTIVES
            .into_iter()
            .find(|word| between.starts_with(word));
        let (Some(connective), true) = (connective, self.follows_the_call(right)) else {
            return Ok(());
        };
        let (first, mut second) = (self.text(children(last)[0].span()), self.text(rest));
        if let Child::Formula(formula) = whole
            && let FormulaKind::IfElse(_, _, otherwise) = formula.kind()
        {
            second += &format!(" else {}", self.text(otherwise.span()));
        }
        Err(Diagnostic::error(format!("`after` ends before this `{connective}`"))
            .label(rest, "so Alloy reads this before the call")
            .label(after, "and only this after it")
            .help(format!("write `after ({first} {connective} {second})`, or `(after {first}) {connective} {second}` if that is meant")))
    }

    /// Whether the call may change what `term` reads.
    fn follows_the_call(&self, term: Child) -> bool {
        let vars = term.free_vars();
        let mut follows = vars.iter().any(|var| self.changing.contains(var));
        let is_of_fixed = !vars.is_empty() && vars.iter().all(|var| self.fixed.contains(var));
        term.for_each_descendant(&mut |part| {
            if let Child::Expr(expr) = part
                && let ExprKind::Relation { relation, .. } = *expr.kind()
            {
                follows |= match relation {
                    // The state of a spec of sequences.
                    Relation::Field(field) if self.reads.is_state(field) => true,
                    _ => !is_of_fixed && self.reads.may_change(relation),
                };
            }
        });
        follows
    }

    /// Whether the text at `span` is put under `after` from outside: by a `let`, or as an argument.
    fn is_brought_in(&self, span: Span, after: Span) -> bool {
        let is_within = |whole: Span| {
            span.file == whole.file && whole.start <= span.start && span.end <= whole.end
        };
        let up_to = |place: Span| {
            let names = self.reads.model.funcs.iter().map(|func| func.span);
            let earlier = names.filter(|name| name.file == place.file && name.end <= place.start);
            Span {
                start: earlier.map(|name| name.end).max().unwrap_or_default(),
                ..place
            }
        };
        !is_within(after)
            && self
                .calls
                .iter()
                .chain([&after])
                .any(|&place| is_within(up_to(place)))
    }

    /// The largest parts of `after` that were brought in, and the leaves of the rest.
    fn parts_of<'t>(&self, after: Child<'t>) -> (Vec<Child<'t>>, Vec<Child<'t>>) {
        let (mut pending, mut seen) = (children(after), FxHashSet::default());
        let (mut brought, mut leaves) = (Vec::new(), Vec::new());
        while let Some(part) = pending.pop() {
            match children(part) {
                _ if !seen.insert(part.id()) => {}
                _ if self.is_brought_in(part.span(), after.span()) => brought.push(part),
                parts if parts.is_empty() => leaves.push(part),
                parts => pending.extend(parts),
            }
        }
        (brought, leaves)
    }

    fn check_old_values(&self, after: Child) -> Result<(), Diagnostic> {
        let (brought, leaves) = self.parts_of(after);
        let model = self.reads.model;
        for &value in brought
            .iter()
            .filter(|&&value| self.follows_the_call(value))
        {
            let mut others =
                (brought.iter().chain(&leaves)).filter(|other| other.span() != value.span());
            let is_old = match as_var(value) {
                // A parameter that is passed on is a reference, and so is a `let` of an object.
                Some(var) => {
                    let is_object = |decl: &alloy_lite::Decl| {
                        decl.var == var
                            && decl.bound.arity() == 1
                            && !matches!(decl.bound.kind(), ExprKind::Ints | ExprKind::Strings)
                    };
                    let is_reference = !self.calls.is_empty()
                        || model
                            .funcs
                            .iter()
                            .flat_map(|func| &func.params)
                            .any(is_object);
                    others.any(|&other| {
                        as_var(other) == Some(var) || !is_reference && self.follows_the_call(other)
                    })
                }
                // If nothing else could change, `after` was written for its sake.
                None => others.any(|&other| self.follows_the_call(other)),
            };
            if is_old {
                return Err(self.not_an_old_value(value, after));
            }
        }
        Ok(())
    }

    /// Refuses `let old = v | after v = old`, where `v` is one of `parameters`.
    fn check_aliases(&self, body: Child, parameters: &[VarId]) -> Result<(), Diagnostic> {
        let mut found = None;
        body.for_each_descendant(&mut |after| {
            if after.state() == Some(State::After) && found.is_none() {
                let (brought, leaves) = self.parts_of(after);
                let is_alias = |value: &Child| {
                    let var = as_var(*value).filter(|var| parameters.contains(var));
                    var.is_some() && leaves.iter().any(|&leaf| as_var(leaf) == var)
                };
                found = brought
                    .into_iter()
                    .find(is_alias)
                    .map(|value| self.not_an_old_value(value, after));
            }
        });
        found.map_or(Ok(()), Err)
    }

    fn not_an_old_value(&self, value: Child, after: Child) -> Diagnostic {
        let text = self.text(value.span());
        Diagnostic::error(format!(
            "`{text}` looks like a value from before the call, and is read after it"
        ))
        .label(
            value.span(),
            "in Alloy, a `let` or an argument names an expression, and keeps no value",
        )
        .label(after.span(), "so here it is read after the call")
        .help("for its value before, prime only what is read after the call, as in `s.len' > old`")
        .help("for its value after, put the `let` or the call under `after` too")
    }
}

fn as_var(term: Child) -> Option<VarId> {
    match term {
        Child::Expr(expr) => match *expr.kind() {
            ExprKind::Var { var, .. } => Some(var),
            _ => None,
        },
        _ => None,
    }
}
