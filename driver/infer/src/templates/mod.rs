//! The formulas that may hold at a point. They follow from its types alone.

mod changes;
mod data;
mod fields;
mod graph;
mod places;
mod populations;
mod setting;
mod shapes;

use smallscope_runtime::Field;

use self::graph::Graph;
use crate::Phase;
use crate::candidate::{Candidate, Gauge, Kind};
use crate::recording::Point;
use crate::words::Words;

#[derive(Default)]
pub struct Proposals {
    pub candidates: Vec<Candidate>,
    /// The integers among which to look for relations.
    pub gauges: Vec<Gauge>,
}

/// Writes formulas about one point.
pub struct Writer<'a> {
    point: &'a Point,
    graph: Graph<'a>,
    words: &'a mut Words,
    made: Proposals,
}

impl<'a> Writer<'a> {
    pub fn new(point: &'a Point, words: &'a mut Words) -> Self {
        Self {
            point,
            graph: Graph::new(&point.schema),
            words,
            made: Proposals::default(),
        }
    }

    pub fn proposals(mut self, phase: Phase) -> Proposals {
        let inputs = Vec::from_iter(self.point.inputs());
        match phase {
            Phase::Input => {
                self.one_state(&inputs);
                self.arguments_in_sets(&inputs);
                let columns = self.columns(&self.arguments(&inputs).members);
                self.made.gauges.push(Gauge::new("", columns));
            }
            Phase::Outcome => {
                let outputs = self.point.outputs();
                self.one_state(&outputs);
                self.made
                    .candidates
                    .iter_mut()
                    .for_each(Candidate::move_after);
                (self.made.gauges.iter_mut()).for_each(|gauge| gauge.is_after = true);
                self.changes(&inputs, &outputs);
            }
        }
        let has_own_column = |gauge: &Gauge| gauge.columns.iter().any(|column| !column.is_outer);
        self.made.gauges.retain(has_own_column);
        self.made
    }

    fn one_state(&mut self, roots: &[&'a Field]) {
        for &root in roots {
            for population in self.populations(root) {
                self.shapes(root, &population);
            }
        }
        self.apart(roots);
        let arguments = self.arguments(roots);
        self.fields(&arguments);
        let counts = self.counts_by_case(&arguments.members);
        let numbers = arguments
            .members
            .iter()
            .filter(|own| own.is_number() && own.owner.is_some());
        for (number, count) in numbers.flat_map(|own| counts.iter().map(move |count| (own, count)))
        {
            self.propose(Kind::Size, format!("{} = {count}", number.expr))
                .tested_if(format!("{count} > 0"));
        }
    }
}
