//! The values of variables, and stepping through those that declarations allow.

use rustc_hash::FxHashMap;

use super::narrow::Sought;
use super::{Evaluator, Outcome, Rel};
use crate::{Atom, Decl, Diagnostic, Multiplicity, VarId};

/// One evaluation lists at most `2^SUBSET_BITS` subsets.
const SUBSET_BITS: usize = 20;

/// When a variable was bound. Bindings nest, so the latest among some variables tells the values
/// of them all.
pub(super) type Stamp = u64;

#[derive(Default)]
pub(super) struct Bindings {
    values: Vec<Option<(Rel, Stamp)>>,
    clock: Stamp,
    suggestions: FxHashMap<VarId, Vec<Rel>>,
    subsets_listed: usize,
}

impl Bindings {
    /// Returns the binding that this one hides.
    pub fn bind(&mut self, var: VarId, value: Rel) -> Option<(Rel, Stamp)> {
        if self.values.len() <= var.index() {
            self.values.resize(var.index() + 1, None);
        }
        self.clock += 1;
        self.values[var.index()].replace((value, self.clock))
    }

    pub fn suggest(&mut self, var: VarId, value: Rel) {
        self.suggestions.entry(var).or_default().push(value);
    }

    /// How many bindings were made so far.
    pub fn clock(&self) -> Stamp {
        self.clock
    }

    pub fn renew_budget(&mut self) {
        self.subsets_listed = 0;
    }

    pub fn value(&self, var: VarId) -> Option<&Rel> {
        Some(&self.values.get(var.index())?.as_ref()?.0)
    }

    fn stamp(&self, var: VarId) -> Stamp {
        match self.values.get(var.index()) {
            Some(Some((_, stamp))) => *stamp,
            _ => 0,
        }
    }

    pub fn latest(&self, vars: impl IntoIterator<Item = VarId>) -> Stamp {
        let stamps = vars.into_iter().map(|var| self.stamp(var));
        stamps.max().unwrap_or(0)
    }

    /// The variable that was bound last, if its value is one atom.
    pub fn innermost(&self, vars: &[VarId]) -> Option<(VarId, Atom)> {
        let var = vars.iter().copied().max_by_key(|&var| self.stamp(var))?;
        match self.value(var)?.atoms() {
            &[atom] => Some((var, atom)),
            _ => None,
        }
    }
}

/// Called under each binding. It returns true to end the search.
pub(super) type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Evaluator<'a>) -> Outcome<bool>;

impl<'a> Evaluator<'a> {
    /// Visits each binding once, and tells whether a visit ended the search.
    pub(super) fn search(&mut self, decls: &[Decl], visit: Visit<'_, 'a>) -> Outcome<bool> {
        self.search_among(decls, false, visit)
    }

    /// Like [`Self::seek`], but suggested values come first, and so may come twice.
    pub(super) fn find(
        &mut self,
        decls: &[Decl],
        sought: Sought,
        visit: Visit<'_, 'a>,
    ) -> Outcome<bool> {
        let suggestions = &self.bindings.suggestions;
        let is_suggested = decls.iter().any(|decl| suggestions.contains_key(&decl.var));
        if is_suggested && matches!(self.search_among(decls, true, visit), Ok(true)) {
            return Ok(true);
        }
        self.seek(decls, sought, visit)
    }

    fn search_among(
        &mut self,
        decls: &[Decl],
        only_suggested: bool,
        visit: Visit<'_, 'a>,
    ) -> Outcome<bool> {
        let Some((decl, rest)) = decls.split_first() else {
            return visit(self);
        };
        let bound = self.rel(&decl.bound)?;
        self.spend_on_bindings(decl, bound.len())?;
        let mut values = match self.bindings.suggestions.get(&decl.var) {
            Some(values) if only_suggested => allowed(values, decl, &bound),
            _ => self.values_of(decl, &bound)?,
        };
        if rest.is_empty() {
            return self.visit_each(decl.var, &mut values, visit);
        }
        self.visit_each(decl.var, &mut values, &mut |this| {
            this.search_among(rest, only_suggested, visit)
        })
    }

    pub(super) fn visit_each(
        &mut self,
        var: VarId,
        values: &mut dyn Iterator<Item = Rel>,
        visit: Visit<'_, 'a>,
    ) -> Outcome<bool> {
        for value in values {
            let hidden = self.bindings.bind(var, value);
            let is_done = visit(self);
            self.bindings.values[var.index()] = hidden;
            if is_done? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn values_of<'r>(&mut self, decl: &Decl, bound: &'r Rel) -> Outcome<Values<'r>> {
        let singles = bound.tuples().map(Rel::single);
        let first_subset = match decl.multiplicity {
            Multiplicity::One => return Ok(Box::new(singles)),
            Multiplicity::Lone => return Ok(Box::new(singles.chain([Rel::empty(bound.arity())]))),
            Multiplicity::Some => 1,
            Multiplicity::Set => 0,
        };
        let subsets: usize = 1 << bound.len().min(SUBSET_BITS + 1);
        if self.bindings.subsets_listed + subsets > 1 << SUBSET_BITS {
            return Err(self.too_costly(too_many_subsets(decl, bound)));
        }
        self.bindings.subsets_listed += subsets;
        Ok(Box::new(
            (first_subset..subsets).map(|members| subset(bound, members)),
        ))
    }
}

type Values<'r> = Box<dyn Iterator<Item = Rel> + 'r>;

fn allowed(values: &[Rel], decl: &Decl, bound: &Rel) -> Values<'static> {
    let fits = |value: &&Rel| {
        let has_multiplicity = match decl.multiplicity {
            Multiplicity::One => value.len() == 1,
            Multiplicity::Lone => value.len() <= 1,
            Multiplicity::Some => !value.is_empty(),
            Multiplicity::Set => true,
        };
        let has_arity = value.is_empty() || value.arity() == bound.arity();
        has_multiplicity && has_arity && value.is_subset(bound)
    };
    let values: Vec<Rel> = values.iter().filter(fits).cloned().collect();
    Box::new(values.into_iter())
}

fn subset(bound: &Rel, mut members: usize) -> Rel {
    bound.filter(|_| {
        let is_member = members & 1 == 1;
        members >>= 1;
        is_member
    })
}

fn too_many_subsets(decl: &Decl, bound: &Rel) -> Diagnostic {
    Diagnostic::error("too many subsets to evaluate this quantifier")
        .label(decl.bound.span(), format!("has {} tuples", bound.len()))
        .help(format!(
            "one evaluation lists at most 2^{SUBSET_BITS} subsets"
        ))
}
