//! The proposed spec as text.

mod command;
mod report;

use crate::inquiry::Setup;
use alloy_lite::words::count;
use smallscope_plan::Error;

use crate::candidate::Tier;
use crate::recording::Point;
use crate::words::Words;
use crate::{Conjunct, Finding, Options, Phase, Role};

const OPENING: &str = "\
-- Proposed by `smallscope infer`. Each line of a predicate held in every recorded state or call.
-- Weak tests make some lines true by chance, and a check skips the inputs that such a line
-- rules out: read them all, and delete those that you do not mean.
";
/// Two lines, as a comment of one would name the conjunct below it.
const INCIDENTAL: &str = concat!(
    "  -- The rest are ranges and comparisons,\n",
    "  -- which most often hold only of the tests' values.\n",
);
const NO_COMMAND: &str = "-- No type has a command, so this one only tries the declarations.\ndeclarations: run {} for 1\n";

pub fn spec(
    points: &[Point],
    findings: &[Finding],
    options: &Options,
    words: &mut Words,
    notes: &mut Vec<String>,
) -> Result<String, Error> {
    let (mut predicates, mut commands) = (Vec::new(), Vec::new());
    for finding in findings {
        let is_its = |point: &&Point| {
            point.name == finding.subject
                && point.of_type.is_some() == (finding.role == Role::Invariant)
        };
        let point = points.iter().find(is_its).expect("a finding is of a point");
        let text = predicate(point, finding);
        if finding.role == Role::Invariant {
            let commander = command::Commander {
                point,
                points,
                finding,
                options,
            };
            commands.extend(commander.command(text.as_deref(), words, notes)?);
        }
        predicates.extend(text);
    }
    if commands.is_empty() {
        commands.push(NO_COMMAND.to_owned());
    }
    let paragraphs = [predicates, commands].concat().join("\n");
    let declarations = Setup::declarations(&points[0].schema)?;
    let has_bools = points
        .iter()
        .flat_map(|point| point.schema.shapes())
        .any(|shape| shape.target == smallscope_runtime::Target::Bool);
    let is_needed = |line: &&str| has_bools || !line.ends_with(" Bool {}");
    let declarations = String::from_iter(
        declarations
            .lines()
            .filter(is_needed)
            .map(|line| format!("{line}\n")),
    );
    let parts = [
        OPENING,
        &declarations,
        &words.definitions(&paragraphs),
        &paragraphs,
    ];
    Ok(Vec::from_iter(parts.into_iter().filter(|part| !part.trim().is_empty())).join("\n"))
}

/// None if it would say nothing.
fn predicate(point: &Point, finding: &Finding) -> Option<String> {
    let (phase, noun, subject) = match finding.role {
        Role::Invariant => (Phase::Input, "different value", "An invariant"),
        Role::Pre => (Phase::Input, "different call", "A precondition"),
        Role::Post => (
            Phase::Outcome,
            "different call",
            "A postcondition, where ' and `after` read the state after the call",
        ),
    };
    let line = |own: &Conjunct| {
        let meaning = own
            .meaning
            .iter()
            .map(|meaning| format!("  -- {meaning}\n"));
        format!("{}  {}\n", String::from_iter(meaning), own.formula)
    };
    let is_incidental = |own: &&Conjunct| own.kind.tier() == Tier::Incidental;
    let mut body = String::from_iter(finding.invariants.iter().map(|own| format!("  {own}\n")));
    body.extend(
        finding
            .proposed()
            .filter(|own| !is_incidental(own))
            .map(line),
    );
    let incidental = String::from_iter(finding.proposed().filter(is_incidental).map(line));
    if !incidental.is_empty() {
        body += &format!(
            "{}{INCIDENTAL}{incidental}",
            if body.is_empty() { "" } else { "\n" }
        );
    }
    let (samples, heading) = (
        count(finding.samples as u64, noun),
        point.heading(&finding.predicate, phase),
    );
    (!body.is_empty()).then(|| format!("-- {subject}. From {samples}.\n{heading} {{\n{body}}}\n"))
}
