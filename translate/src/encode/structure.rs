//! The constraints that no fact states: scopes, subset signatures, orders, reachability, size.

use std::rc::Rc;

use alloy_lite::{Column, OrderId, Parent, Relation, SigId};

use super::Variables;
use super::expr::constant_set;
use super::matrix::{Key, Matrix};
use super::translator::Translator;
use crate::circuit::Gate;
use crate::error::Result;

impl Translator<'_> {
    pub fn structure(&mut self, variables: &Variables) -> Result<Vec<Gate>> {
        let model = &*self.problem.model;
        let mut constraints = Vec::new();
        for sig in model.sig_ids() {
            constraints.push(match &model.sig(sig).parent {
                Parent::Subset { of, is_exact } => self.fits_parents(sig, of, *is_exact),
                _ => self.fits_scope(sig)?,
            });
        }
        for order in model.order_ids() {
            constraints.push(self.is_total_order(order)?);
        }
        constraints.push(self.ranks_have_no_gap()?);
        if self.problem.only_reachable && self.bounds.ranking.is_some() {
            constraints.push(self.is_all_reached(variables)?);
        }
        Ok(constraints)
    }

    pub fn has_size(&mut self, size: usize) -> Result<Gate> {
        let gates = self.measured();
        self.count_within(gates, size, size)
    }

    pub fn size_at_least(&mut self) -> Result<Vec<Gate>> {
        let gates = self.measured();
        self.reserve(gates.len().saturating_pow(2), self.problem.span())?;
        Ok(self.circuit.thresholds(&gates, gates.len()))
    }

    /// The size is the number of these that are true.
    fn measured(&mut self) -> Vec<Gate> {
        let measure = self.problem.measure.iter();
        let rows = measure.flat_map(|relation| self.relations[relation].rows(&mut self.circuit));
        rows.collect()
    }

    fn count_within(&mut self, mut gates: Vec<Gate>, least: usize, most: usize) -> Result<Gate> {
        let certain = gates.extract_if(.., |gate| *gate == Gate::TRUE).count();
        let Some(most) = most.checked_sub(certain) else {
            return Ok(Gate::FALSE);
        };
        if least > certain || gates.len() > most {
            self.reserve(gates.len().saturating_mul(most), self.problem.span())?;
        }
        Ok(self
            .circuit
            .count_within(&gates, least.saturating_sub(certain), most))
    }

    fn fits_scope(&mut self, sig: SigId) -> Result<Gate> {
        let scope = self.problem.scope.sigs[sig.index()];
        let gates = self.relations[&Relation::Sig(sig)].gates().collect();
        self.count_within(
            gates,
            if scope.is_exact { scope.atoms } else { 0 },
            scope.atoms,
        )
    }

    fn fits_parents(&mut self, sig: SigId, parents: &[Column], is_exact: bool) -> Gate {
        let universe = &self.bounds.universe;
        let mut union = Matrix::new(1, []);
        for parent in parents {
            let atoms = match *parent {
                Column::Univ => Rc::clone(&self.univ),
                Column::Int => constant_set(universe.ints().map(|(_, atom)| atom)).into(),
                Column::SeqIndex => self.seq_indices().into(),
                Column::String => constant_set(universe.strings().map(|(_, atom)| atom)).into(),
                Column::Sig(parent) => Rc::clone(&self.relations[&Relation::Sig(parent)]),
            };
            union = union.union(&mut self.circuit, &atoms);
        }
        let own = &self.relations[&Relation::Sig(sig)];
        let within = own.is_subset(&mut self.circuit, &union);
        let covers = if is_exact {
            union.is_subset(&mut self.circuit, own)
        } else {
            Gate::TRUE
        };
        self.circuit.and(within, covers)
    }

    /// One chain through all atoms of the signature. The cells already allow one successor each.
    fn is_total_order(&mut self, order: OrderId) -> Result<Gate> {
        let sig = self.problem.model.order(order).sig;
        let atoms = Rc::clone(&self.relations[&Relation::Sig(sig)]);
        let next = Rc::clone(&self.relations[&Relation::Order(order)]);
        if next.len() + 1 == atoms.len()
            && next
                .gates()
                .chain(atoms.gates())
                .all(|gate| gate == Gate::TRUE)
        {
            return Ok(Gate::TRUE);
        }
        let later = self.closure(Rc::clone(&next), self.problem.model.sig(sig).span)?;
        let circuit = &mut self.circuit;
        let pairs = atoms.product(circuit, &atoms);
        let mut parts = vec![next.is_subset(circuit, &pairs)];
        for &(pair, both_exist) in &pairs.entries {
            let reverse = Key::of(&[pair.last(), pair.first(2)]);
            parts.push(if pair == reverse {
                !later.get(pair)
            } else {
                circuit.any([!both_exist, later.get(pair), later.get(reverse)])
            });
        }
        Ok(circuit.all(parts))
    }

    /// An object leads to every atom in its tuples, in whichever column.
    fn is_all_reached(&mut self, variables: &Variables) -> Result<Gate> {
        let bounds = self.bounds;
        let mut links = Vec::new();
        for (tuple, &is_held) in bounds.table.tuples.iter().zip(&variables.tuples) {
            let targets = tuple.atoms[1..].iter().filter(|&&atom| {
                bounds.is_movable(atom) && matches!(tuple.relation, Relation::Field(_))
            });
            links.extend(targets.map(|&target| (Key::of(&[tuple.atoms[0], target]), is_held)));
        }
        let links = Matrix::gathered(&mut self.circuit, 2, links);
        let paths = self.closure(links.into(), self.problem.span())?;
        let circuit = &mut self.circuit;
        let roots = constant_set(
            bounds
                .universe
                .atoms()
                .filter(|&atom| !bounds.is_movable(atom)),
        );
        let movable = self.univ.filtered(circuit, |key| !roots.get(key));
        let reached = roots.join(circuit, &paths);
        Ok(movable.is_subset(circuit, &reached))
    }
}
