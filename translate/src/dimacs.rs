//! Writing a problem's CNF for other solvers.

use std::io::{self, Write};

use alloy_lite::{AtomValue, Model};

use crate::bounds::{Bounds, TupleId};
use crate::encode::{Encoding, Purpose, Variables};
use crate::error::Result;
use crate::sat::{Cnf, Lit};
use crate::symmetry::Plan;
use crate::{Interrupt, Problem};

/// A problem as clauses, with the literal that is true just if the instance holds each tuple.
pub struct Dimacs<'p> {
    model: &'p Model,
    bounds: Bounds,
    cnf: Cnf,
    tuples: Vec<Lit>,
    has_witnesses: bool,
}

impl<'p> Dimacs<'p> {
    /// The clauses from which instances are listed.
    pub fn for_listing(problem: &'p Problem) -> Result<Self> {
        let purpose = Purpose::Enumeration { size: None };
        Self::new(problem, Plan::new(problem)?, purpose)
    }

    /// Those from which one instance is found. They can be far fewer, as an existential
    /// quantifier gets a witness and is not unrolled.
    pub fn for_verdict(problem: &'p Problem) -> Result<Self> {
        Self::new(problem, Plan::for_verdict(problem)?, Purpose::Verdict)
    }

    fn new(problem: &'p Problem, plan: Plan, purpose: Purpose) -> Result<Self> {
        let bounds = Bounds::new(problem, plan)?;
        let encoding = Encoding::new(problem, &bounds, purpose, &Interrupt::default())?;
        let Variables { tuples, .. } = &encoding.variables;
        let (cnf, tuples) = Cnf::with_outputs(&encoding.circuit, &encoding.constraints(), tuples);
        Ok(Self {
            model: &problem.model,
            has_witnesses: cnf.ladders.len() > bounds.cells.len(),
            bounds,
            cnf,
            tuples,
        })
    }

    /// The comments give each tuple's literal.
    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        if self.has_witnesses {
            writeln!(
                output,
                "c an instance has one model for each choice of its quantifiers' witnesses"
            )?;
        }
        write_meanings(self.model, &self.bounds, &self.tuples, output)?;
        write_clauses(&self.cnf, output)
    }
}

fn write_meanings(
    model: &Model,
    bounds: &Bounds,
    lits: &[Lit],
    output: &mut dyn Write,
) -> io::Result<()> {
    let symmetry = match bounds.ranking {
        None => "objects are numbered breadth-first, so no two instances are isomorphic",
        Some(_) => "lex-leader constraints remove most isomorphic instances, but not all",
    };
    writeln!(output, "c {symmetry}")?;
    writeln!(
        output,
        "c each line below gives a literal, and the tuple that an instance holds if it is true"
    )?;
    for (index, &lit) in lits
        .iter()
        .enumerate()
        .filter(|(_, lit)| **lit != Lit::FALSE)
    {
        let tuple = bounds.table.tuple(TupleId::new(index));
        let atoms = tuple
            .atoms
            .iter()
            .map(|&atom| match bounds.universe.value(atom) {
                AtomValue::Object => format!("${}", atom.index()),
                AtomValue::Int(value) => value.to_string(),
                AtomValue::Str(text) => format!("{text:?}"),
            });
        let literal = if lit == Lit::TRUE {
            "always".to_owned()
        } else {
            lit.to_dimacs().to_string()
        };
        writeln!(
            output,
            "c {literal} {} in {}",
            atoms.collect::<Vec<_>>().join("->"),
            model.relation_name(tuple.relation)
        )?;
    }
    Ok(())
}

fn write_clauses(cnf: &Cnf, output: &mut dyn Write) -> io::Result<()> {
    writeln!(output, "p cnf {} {}", cnf.variables, cnf.clauses().len())?;
    for clause in cnf.clauses() {
        clause
            .iter()
            .try_for_each(|lit| write!(output, "{} ", lit.to_dimacs()))?;
        writeln!(output, "0")?;
    }
    Ok(())
}
