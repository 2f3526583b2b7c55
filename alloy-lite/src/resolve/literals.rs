//! Warning of integer literals that wrap at a command's bit width, as 10 does to -6 at 4 bits.

use super::Resolver;
use crate::limits::MAX_BIT_WIDTH;
use crate::{Child, Diagnostic, Formula, IntKind, Integers, Span};

/// The fewest bits that hold `value` in two's complement.
fn bits_for(value: i128) -> u32 {
    i128::BITS + 1 - (value ^ value >> (i128::BITS - 1)).leading_zeros()
}

impl Resolver<'_> {
    /// A literal that several commands reach gets one warning, for the first that it does not fit.
    pub(super) fn warn_of_wrapping_literals(&mut self) {
        let facts = self.model.facts.iter().map(|fact| fact.formula.clone());
        let of_facts = self.literals(&Formula::conjunction(facts.collect(), Span::default()));
        let mut warnings = Vec::new();
        let mut widths_seen = Vec::new();
        for command in &self.model.commands {
            let integers = &command.scope.integers;
            let (&Integers::Wrapping { bit_width }, None) = (integers, &command.refusal) else {
                continue;
            };
            let mut literals = self.literals(&command.goal);
            let all = literals.iter().chain(&of_facts);
            let needed = all.map(|&(value, _)| bits_for(value)).max().unwrap_or(0);
            if !widths_seen.contains(&bit_width) {
                widths_seen.push(bit_width);
                literals.extend(&of_facts);
            }
            let help = match needed as usize <= MAX_BIT_WIDTH {
                true => format!(
                    "a bit width of {needed} would do: add `{needed} Int` to the scope, as in `for 3 but {needed} Int`"
                ),
                false => {
                    format!("this takes {needed} bits, and a scope has at most {MAX_BIT_WIDTH}")
                }
            };
            for (value, span) in literals {
                let wrapped = integers.wrap(value);
                if wrapped != value {
                    let message = format!("{value} does not fit the bit width of {bit_width}");
                    let label = format!("`{}` reads this as {wrapped}", command.label);
                    warnings.push(Diagnostic::warning(message).label(span, label).help(&help));
                }
            }
        }
        warnings.into_iter().for_each(|warning| self.warn(warning));
    }

    /// Those that the user wrote.
    fn literals(&self, formula: &Formula) -> Vec<(i128, Span)> {
        let sources = &self.model.sources;
        let mut literals = Vec::new();
        Child::Formula(formula).for_each_descendant(&mut |term| {
            if let Child::Int(int) = term
                && let IntKind::Constant(value) = int.kind()
                && !sources.file(int.span().file).is_library
            {
                literals.push((*value, int.span()));
            }
        });
        literals
    }
}
