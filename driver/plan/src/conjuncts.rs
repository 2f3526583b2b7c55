//! Splitting a predicate into its top-level conjuncts, and naming them.

use alloy_lite::{Formula, FormulaKind, FuncId, Model, Sources, Span, State};

const LONGEST_NAME: usize = 60;

#[derive(Clone)]
pub struct Conjunct {
    pub name: String,
    pub formula: Formula,
}

/// A call is named by its predicate. Anything else is named by the comment above it, or else by
/// its own text.
pub(crate) fn split(model: &Model, func: FuncId, body: &Formula) -> Vec<Conjunct> {
    let mut parts = Vec::new();
    flatten(body, State::Before, &mut parts);
    let callee = |formula: &Formula| match *formula.kind() {
        FormulaKind::Call(callee, _)
            if !model.sources.file(model.func(callee).span.file).is_library =>
        {
            Some(callee)
        }
        _ => None,
    };
    if let [(state, only)] = parts[..]
        && let (Some(callee), FormulaKind::Call(_, inner)) = (callee(only), only.kind())
    {
        // Each part stays within the call, whose arguments must fit their declarations.
        let called = |Conjunct { name, formula }| {
            let span = Formula::span(&formula);
            let formula = in_state(
                state,
                &Formula::new(FormulaKind::Call(callee, formula), span),
            );
            Conjunct { name, formula }
        };
        return split(model, callee, inner)
            .into_iter()
            .map(called)
            .collect();
    }
    let name = |formula: &Formula| match callee(formula).or((parts.len() == 1).then_some(func)) {
        Some(func) => model.func(func).name.clone(),
        None => comment_above(&model.sources, formula.span())
            .unwrap_or_else(|| excerpt(&model.sources, formula.span())),
    };
    parts
        .iter()
        .map(|&(state, formula)| Conjunct {
            name: name(formula),
            formula: in_state(state, formula),
        })
        .collect()
}

fn flatten<'f>(formula: &'f Formula, state: State, parts: &mut Vec<(State, &'f Formula)>) {
    match formula.kind() {
        FormulaKind::And(conjuncts) => conjuncts
            .iter()
            .for_each(|conjunct| flatten(conjunct, state, parts)),
        FormulaKind::At(state, body) => flatten(body, *state, parts),
        _ => parts.push((state, formula)),
    }
}

/// `formula`, read in `state` by a reader that starts in the state before.
pub(crate) fn in_state(state: State, formula: &Formula) -> Formula {
    match state {
        State::Before => formula.clone(),
        State::After => Formula::new(FormulaKind::At(state, formula.clone()), formula.span()),
    }
}

fn comment_above(sources: &Sources, span: Span) -> Option<String> {
    let before = &sources.file(span.file).text[..span.start as usize];
    let mut lines = before.rsplit('\n').map(str::trim);
    lines
        .next()
        .filter(|start| matches!(*start, "" | "after"))?;
    let comment = |line: &str| {
        Some(
            line.strip_prefix("--")
                .or(line.strip_prefix("//"))?
                .trim()
                .trim_end_matches('.')
                .to_owned(),
        )
    };
    let text = comment(lines.next()?)?;
    let is_whole = lines.next().and_then(comment).is_none();
    (is_whole && !text.is_empty() && text.len() <= LONGEST_NAME).then_some(text)
}

/// The text on one line, cut short if it is long.
pub fn excerpt(sources: &Sources, span: Span) -> String {
    let text = sources
        .text(span)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    match text.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// Numbers the later ones among conjuncts of one name.
pub(crate) fn make_distinct<'n>(names: impl Iterator<Item = &'n mut String>) {
    let mut seen = std::collections::HashMap::new();
    for name in names {
        let count = seen.entry(name.clone()).or_insert(0);
        *count += 1;
        if *count > 1 {
            *name = format!("{name} ({count})");
        }
    }
}
