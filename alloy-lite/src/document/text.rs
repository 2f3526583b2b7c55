//! From the bytes of a file to the text that the lexer reads.

use std::borrow::Cow;
use std::fmt;

/// Where the bytes of a file stop being text. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MalformedText {
    pub line: usize,
    pub column: usize,
    pub encoding: &'static str,
}

impl fmt::Display for MalformedText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "line {}, column {} is not {} text; save the file as UTF-8",
            self.line, self.column, self.encoding
        )
    }
}

impl std::error::Error for MalformedText {}

/// Decodes UTF-8, or the UTF-16 that a byte order mark announces, and drops the mark.
///
/// NUL counts as malformed, since binary files and unmarked UTF-16 can be valid UTF-8.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, MalformedText> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = bytes.chunks(2).map(|pair| pair.try_into().map_or(0, unit));
        Cow::Owned(
            char::decode_utf16(units)
                .map(|own| own.unwrap_or('\0'))
                .collect(),
        )
    };
    // What is malformed becomes NUL.
    let (text, encoding) = match bytes {
        [0xff, 0xfe, rest @ ..] => (utf16(rest, u16::from_le_bytes), "UTF-16LE"),
        [0xfe, 0xff, rest @ ..] => (utf16(rest, u16::from_be_bytes), "UTF-16BE"),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match rest.utf8_chunks().next() {
            Some(chunk) if !chunk.invalid().is_empty() => {
                (format!("{}\0", chunk.valid()).into(), "UTF-8")
            }
            whole => (whole.map_or("", |chunk| chunk.valid()).into(), "UTF-8"),
        },
    };
    let Some(offset) = text.find('\0') else {
        return Ok(text);
    };
    let before = &text[..offset];
    Err(MalformedText {
        line: before.matches('\n').count() + 1,
        column: before.chars().rev().take_while(|&c| c != '\n').count() + 1,
        encoding,
    })
}

/// Ends every line with `\n`.
pub fn normalize(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The Alloy in a file. Prose becomes spaces, so that every byte keeps its place.
/// `None` for Markdown that has no `alloy` block.
pub fn code<'t>(name: &str, text: &'t str) -> Option<Cow<'t, str>> {
    let extension = name
        .rsplit_once('.')
        .map(|(_, extension)| extension.to_ascii_lowercase());
    if matches!(extension.as_deref(), Some("md" | "markdown")) {
        return fenced_blocks(text).map(Cow::Owned);
    }
    // Front matter marks Markdown under any name, but `---` also starts a comment.
    let blocks = text
        .starts_with("---\n")
        .then(|| fenced_blocks(text))
        .flatten();
    Some(blocks.map_or(Cow::Borrowed(text), Cow::Owned))
}

fn fenced_blocks(text: &str) -> Option<String> {
    let mut code = String::with_capacity(text.len());
    let mut open: Option<(&str, bool)> = None;
    let mut has_alloy = false;
    for line in text.split_inclusive('\n') {
        match (open, fence(line)) {
            (None, Some((marks, info))) => {
                let is_alloy = info
                    .split_whitespace()
                    .next()
                    .is_some_and(|word| word.eq_ignore_ascii_case("alloy"));
                has_alloy |= is_alloy;
                open = Some((marks, is_alloy));
            }
            (Some((opening, _)), Some((marks, ""))) if marks.starts_with(opening) => open = None,
            (Some((_, true)), _) => {
                code.push_str(line);
                continue;
            }
            _ => {}
        }
        code.extend(
            line.bytes()
                .map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
        );
    }
    has_alloy.then_some(code)
}

/// The marks of a code fence, and what follows them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let mark = line
        .chars()
        .next()
        .filter(|mark| matches!(mark, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    let marks = &line[..line.len() - info.len()];
    (marks.len() >= 3 && !info.contains('`')).then_some((marks, info.trim()))
}
