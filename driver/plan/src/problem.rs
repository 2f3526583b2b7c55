//! The scope, domains and measure of the problem whose instances are the inputs.

use std::collections::BTreeSet;
use std::sync::Arc;

use alloy_lite::{
    AtomValue, Child, ExprKind, Formula, Integers, Model, Multiplicity, Relation, Scope, SigScope,
};
use smallscope_runtime::{Form, Literal, Schema, SigId, Target};
use smallscope_translate::{Domain, Patterns, Problem, Unmeasured};

use super::extent::{self, Extent};
use super::layout::Layout;
use super::ranges::Range;

pub(crate) struct ProblemBuilder<'a> {
    pub schema: &'a Schema,
    pub model: &'a Model,
    pub layout: &'a Layout,
    pub extent: &'a Extent,
}

impl ProblemBuilder<'_> {
    /// `Int` starts as `0..scope` and the indices of sequences.
    pub fn scope(&self, scope: usize, ranges: &[Range], literals: BTreeSet<Arc<str>>) -> Scope {
        let max_seq = self.extent.max_seq(self.schema, scope);
        let texts = ranges
            .iter()
            .flat_map(|range| &range.values)
            .filter_map(|value| match value {
                Literal::Text(text) => Some(Arc::from(text.as_str())),
                Literal::Int(_) => None,
            });
        Scope {
            sigs: self
                .model
                .sig_ids()
                .map(|sig| self.sig_scope(sig))
                .collect(),
            integers: Integers::Exact {
                values: (0..max_seq as i128).collect(),
            },
            max_seq,
            strings: texts
                .chain(literals)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect(),
        }
    }

    fn sig_scope(&self, id: alloy_lite::SigId) -> SigScope {
        match self.layout.rust_sig(id) {
            Some(_) if self.model.sig(id).is_one() => SigScope {
                atoms: 1,
                is_exact: true,
            },
            Some(sig) => SigScope {
                atoms: self.extent.atoms(self.schema, sig),
                is_exact: extent::is_always_full(self.schema, self.extent, sig),
            },
            None => {
                let is_within = |&&one: &&alloy_lite::SigId| {
                    self.model.ancestors(one).any(|ancestor| ancestor == id)
                };
                SigScope {
                    atoms: self.layout.constants.iter().filter(is_within).count(),
                    is_exact: true,
                }
            }
        }
    }

    pub fn problem(&self, scope: Scope, goals: Vec<Formula>, ranges: &[Range]) -> Problem {
        let mut model = self.model.clone();
        // A field that is empty in every input, such as `result`, is declared `lone`. A set of objects
        // would otherwise rule out breadth-first numbering, the faster way to break symmetries.
        for owner in self.schema.sig_ids() {
            for index in 0..self.schema.sig(owner).fields.len() {
                let is_result = owner == SigId::CALL && Some(index) == self.schema.result();
                let field = &mut model.fields[self.layout.field(owner, index).index()];
                if !field.is_functional()
                    && (is_result || self.extent.objects(self.schema, owner) == 0)
                {
                    field.multiplicity = Multiplicity::Lone;
                }
            }
        }
        Problem {
            model: Arc::new(model),
            scope,
            goals,
            domains: self.domains(ranges),
            only_reachable: true,
            measure: self.measure(),
            unmeasured: self.unmeasured(),
            owned: self.owned(),
            patterns: self.patterns(ranges),
        }
    }

    fn patterns(&self, ranges: &[Range]) -> Patterns {
        let field = |range: &Range| self.layout.field_of(&range.slot);
        let ranked = ranges.iter().filter(|range| range.is_ranked);
        let tokens = (ranges.iter()).filter(|range| range.slot.shape.target.is_token());
        Patterns {
            ranked: Vec::from_iter(ranked.map(|range| (field(range), range.slot.column()))),
            distinct: tokens.map(field).collect(),
        }
    }

    fn domains(&self, ranges: &[Range]) -> Vec<Domain> {
        let values = ranges
            .iter()
            .filter(|range| !range.is_enumerated())
            .map(|range| Domain {
                field: self.layout.field_of(&range.slot),
                column: range.slot.column(),
                values: match range.slot.shape.target.is_token() {
                    true => vec![AtomValue::Int(0)],
                    false => range.values.iter().map(atom_value).collect(),
                },
            });
        let sequences = self
            .extent
            .used_slots(self.schema)
            .filter(|slot| matches!(slot.form(), Form::Seq { .. }));
        let indices = sequences.map(|slot| Domain {
            field: self.layout.field_of(&slot),
            column: 1,
            values: (0..self.extent.items(&slot) as i128)
                .map(AtomValue::Int)
                .collect(),
        });
        values.chain(indices).collect()
    }

    /// The types whose objects have one owner, and no pointer beside it.
    fn owned(&self) -> Vec<alloy_lite::SigId> {
        let is_owned = |&sig: &SigId| {
            let slots = self.extent.used_slots(self.schema);
            let mut links = slots.filter(|slot| slot.shape.sig() == Some(sig));
            links.all(|slot| slot.shape.hold.is_sole_owner())
        };
        let owned = extent::scoped_types(self.schema).filter(is_owned);
        owned.map(|sig| self.layout.sig(sig)).collect()
    }

    /// How many values of variants without data an input of each size has at most: one for each
    /// place that holds the enum, but for the places that its variants with data fill.
    fn unmeasured(&self) -> Vec<Unmeasured> {
        let (schema, extent) = (self.schema, self.extent);
        let measured = |sig| extent::measured_sigs(schema, extent, sig);
        let bound = |sig: SigId| {
            let (mut fixed, mut per_size) = (0_usize, 0);
            for owner in [SigId::CALL]
                .into_iter()
                .chain(extent::scoped_types(schema))
            {
                let places = extent.places_in(schema, owner, sig);
                if measured(owner).is_empty() {
                    fixed =
                        fixed.saturating_add(places.saturating_mul(extent.objects(schema, owner)));
                } else {
                    per_size = per_size.max(places.saturating_sub(usize::from(owner == sig)));
                }
            }
            Unmeasured {
                sig: self.layout.sig(sig),
                measured: extent.objects(schema, sig),
                fixed,
                per_size,
            }
        };
        let is_partly_measured =
            |&sig: &SigId| measured(sig).first().is_some_and(|&first| first != sig);
        extent::scoped_types(schema)
            .filter(is_partly_measured)
            .map(bound)
            .collect()
    }

    /// The relations whose tuples the size of an input counts.
    fn measure(&self) -> Vec<Relation> {
        let sigs = extent::scoped_types(self.schema)
            .flat_map(|sig| extent::measured_sigs(self.schema, self.extent, sig));
        let collections = self
            .extent
            .used_slots(self.schema)
            .filter(extent::items_add_to_size);
        (sigs.map(|sig| Relation::Sig(self.layout.sig(sig))))
            .chain(collections.map(|slot| Relation::Field(self.layout.field_of(&slot))))
            .collect()
    }
}

fn atom_value(literal: &Literal) -> AtomValue {
    match literal {
        Literal::Int(int) => AtomValue::Int(*int),
        Literal::Text(text) => AtomValue::Str(text.as_str().into()),
    }
}

pub(crate) fn string_literals<'f>(
    formulas: impl IntoIterator<Item = &'f Formula>,
) -> BTreeSet<Arc<str>> {
    let mut literals = BTreeSet::new();
    for formula in formulas {
        Child::Formula(formula).for_each_descendant(&mut |term| {
            if let Child::Expr(expr) = term
                && let ExprKind::Str(text) = expr.kind()
            {
                literals.insert(Arc::clone(text));
            }
        });
    }
    literals
}

/// A string that the precondition names is one that an input may need.
pub(crate) fn add_strings(ranges: &mut [Range], literals: &BTreeSet<Arc<str>>) {
    for range in ranges
        .iter_mut()
        .filter(|range| range.slot.shape.target == Target::String && !range.is_chosen)
    {
        range
            .values
            .extend(literals.iter().map(|text| Literal::Text(text.to_string())));
    }
}
