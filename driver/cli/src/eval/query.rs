//! Resolving a query, which may use names that the spec lacks: variables, and objects such as `Node$0`.

use std::collections::BTreeSet;

use alloy_lite::{Body, Diagnostic, Model, SourceFile, Sources, Span};
use smallscope::Error;
use smallscope_plan::with_all_integers;

use super::world::World;

const FILE: &str = "<expression>";

pub struct Query<'t> {
    text: &'t str,
    /// The length of the `let` that was put before the text.
    offset: usize,
    pub model: Model,
    pub body: Body,
    /// The signatures that were added, each with its object.
    pub aliases: Vec<(String, String)>,
}

impl<'t> Query<'t> {
    pub fn new(world: &World, text: &'t str) -> Result<Self, Error> {
        let used: BTreeSet<&str> = pieces(text).into_iter().collect();
        let variables = world
            .variables
            .iter()
            .filter(|(name, _)| used.contains(&**name));
        let bindings: Vec<String> = variables
            .map(|(name, value)| format!("{name} = {value}"))
            .collect();
        let opening = if bindings.is_empty() {
            String::new()
        } else {
            format!("let {} | ", bindings.join(", "))
        };
        let (mut spelled, mut objects) = (String::new(), BTreeSet::new());
        let whole = format!("{opening}{text}");
        for piece in pieces(&whole) {
            match world.sig_of(piece) {
                Some(sig) => {
                    objects.insert((piece, sig));
                    spelled += &alias(piece);
                }
                None if piece.starts_with(is_in_name) && piece.contains('$') => {
                    return Err(Error::new(format!("no object is named `{piece}`")));
                }
                None => spelled += piece,
            }
        }
        let declarations: String = objects
            .iter()
            .map(|(object, sig)| format!("sig {} in {sig} {{}}\n", alias(object)))
            .collect();
        let mut spec = world.spec.clone();
        spec.append("<the objects>", &declarations)?;
        let (mut model, body) = spec
            .resolve_with_term(FILE, &spelled)
            .map_err(|error| as_typed(error.diagnostics, &error.sources, text, opening.len()))?;
        // What a check would refuse, such as `Int` alone, is read on the integers that were saved.
        let exact = world
            .is_call
            .then(|| with_all_integers(&mut model, &body).ok());
        let body = exact.flatten().unwrap_or(body);
        Ok(Self {
            text,
            offset: opening.len(),
            model,
            body,
            aliases: objects
                .iter()
                .map(|&(object, _)| (alias(object), object.to_owned()))
                .collect(),
        })
    }

    pub fn error(&self, diagnostic: Diagnostic) -> Error {
        as_typed(
            vec![diagnostic],
            &self.model.sources,
            self.text,
            self.offset,
        )
    }

    /// The place of `span`, if it is in the spec.
    pub fn location(&self, span: Span) -> Option<String> {
        let sources = &self.model.sources;
        (sources.file(span.file).name != FILE).then(|| sources.location(span))
    }
}

/// Alloy keeps `$` for itself. This is as long as the name, so places stay where they were.
fn alias(object: &str) -> String {
    object.replace(['$', '/'], "\"")
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$' | '/' | '"')
}

/// Cuts `text` into names, string literals and single other characters.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let mut is_escaped = true;
        let mut closes = |letter| {
            let was_escaped = is_escaped;
            is_escaped = letter == '\\' && !was_escaped;
            letter == '"' && !was_escaped
        };
        let end = match first {
            '"' => text.find(&mut closes).map(|quote| quote + 1),
            _ if is_in_name(first) => text.find(|letter| !is_in_name(letter)),
            _ => Some(first.len_utf8()),
        };
        let (piece, rest) = text.split_at(end.unwrap_or(text.len()));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

/// The diagnostics, pointing into the text as the user typed it.
fn as_typed(
    mut diagnostics: Vec<Diagnostic>,
    sources: &Sources,
    text: &str,
    offset: usize,
) -> Error {
    let mut typed = Sources::default();
    for file in sources.files() {
        let text = if file.name == FILE { text } else { &file.text };
        typed.add(SourceFile {
            text: text.to_owned(),
            ..file.clone()
        });
    }
    let spans = diagnostics
        .iter_mut()
        .flat_map(|diagnostic| &mut diagnostic.labels)
        .map(|label| &mut label.span);
    for span in spans.filter(|span| sources.file(span.file).name == FILE) {
        let moved =
            |place: u32| text.floor_char_boundary((place as usize).saturating_sub(offset)) as u32;
        (span.start, span.end) = (moved(span.start), moved(span.end));
    }
    Error::all(diagnostics, typed)
}
