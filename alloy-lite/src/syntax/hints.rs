//! What to type instead, for text that was pasted from elsewhere or written in another language.

use super::is_keyword;
use crate::{Diagnostic, Span};

const HASH_COMMENT: &str = "`#` is the size of a set: start a comment with `--` or `//`";

/// For a character that is not part of the language.
pub fn stray_character(letter: char) -> Option<String> {
    let (kind, ascii) = match letter {
        '/' | '%' => {
            return Some("integer division is `div[a, b]`, and the remainder `rem[a, b]`".into());
        }
        '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}' => {
            return Some(
                "this is a zero-width space or joiner, which is invisible: delete it".into(),
            );
        }
        '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            return Some("this is an invisible mark of the text's direction: delete it".into());
        }
        _ if letter.is_whitespace() => {
            return Some("this is a typographic space: type an ordinary one".into());
        }
        '“' | '”' | '„' | '«' | '»' | '″' => ("typographic quote", "`\"`"),
        '′' | '´' => ("typographic prime", "`'`"),
        '\u{2010}'..='\u{2015}' | '−' => (
            "typographic dash",
            "`-`, or `->` for a product, or `--` to start a comment",
        ),
        '→' | '⟶' | '↦' | '➔' => {
            ("typographic arrow", "`->` for a product, or `=>` to imply")
        }
        '⇒' | '⟹' => ("typographic arrow", "`=>`"),
        '⇔' | '⟺' | '↔' => ("typographic arrow", "`<=>`"),
        _ => ("mathematical symbol", mathematical_symbol(letter)?),
    };
    Some(format!("this is a {kind}: type {ascii}"))
}

fn mathematical_symbol(letter: char) -> Option<&'static str> {
    Some(match letter {
        '≤' => "`<=`",
        '≥' => "`>=`",
        '≠' => "`!=`",
        '∧' => "`and`",
        '∨' => "`or`",
        '¬' => "`not`",
        '∈' | '⊆' => "`in`",
        '∉' => "`not in`",
        '∀' => "`all`",
        '∃' => "`some`",
        '∪' => "`+`",
        '∩' => "`&`",
        '∅' => "`none`",
        '×' => "`->` for a product of sets, or `mul[a, b]`",
        _ => return None,
    })
}

/// For a name such as `Sig`, which is a keyword but for its case.
pub fn miscased_keyword(name: &str) -> Option<String> {
    let lower = name.to_ascii_lowercase();
    (!is_keyword(name) && is_keyword(&lower))
        .then(|| format!("keywords are in lower case: write `{lower}`, not `{name}`"))
}

/// Adds a hint if the error lies in what looks like `# a comment`. That may well parse, as the
/// size of `a`, so its error can come from any stage.
pub fn note_hash_comment(error: &mut Diagnostic, text: &str) {
    let Some(Span { start, end, .. }) = error.labels.first().map(|label| label.span) else {
        return;
    };
    let (Some(before), Some(from)) = (text.get(..start as usize), text.get(start as usize..))
    else {
        return;
    };
    let line_start = before.rfind('\n').map_or(0, |at| at + 1);
    let line = &text[line_start..before.len() + from.find('\n').unwrap_or(from.len())];
    let starts_comment = |(at, _): (usize, &str)| {
        let rest = line[at..].trim_start_matches('#');
        let is_word = |word: &&str| word.chars().all(char::is_alphabetic);
        let words = rest.split_whitespace().take(2).take_while(is_word).count();
        let starts_line = line[..at].trim().is_empty();
        let is_refused = line_start + at == start as usize && end == start + 1;
        is_refused || rest.starts_with(' ') && words >= if starts_line { 1 } else { 2 }
    };
    let hashes = line.match_indices('#');
    let mut earlier = hashes.take_while(|(at, _)| line_start + at <= start as usize);
    if earlier.any(starts_comment) {
        error.help.insert(0, HASH_COMMENT.to_owned());
    }
}
