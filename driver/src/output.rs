//! Text that the code under test wrote, kept within a limit and made safe for a terminal.

use std::io;

/// Of a long text, this much of the start and as much of the end are kept.
const KEPT_BYTES: usize = 1024;
/// More of the end is searched than is shown, as a backtrace may follow the words that are sought.
const SEARCHED_BYTES: usize = 64 << 10;

/// The start and the end of all that is written to it.
#[derive(Clone, Default)]
pub(crate) struct Output {
    head: Vec<u8>,
    /// The latest bytes after the head.
    tail: Vec<u8>,
    /// How many bytes were written.
    length: usize,
}

impl Output {
    pub fn push(&mut self, bytes: &[u8]) {
        let (first, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend_from_slice(first);
        self.tail.extend_from_slice(rest);
        if self.tail.len() > 2 * SEARCHED_BYTES {
            self.tail.drain(..self.tail.len() - SEARCHED_BYTES);
        }
        self.length = self.length.saturating_add(bytes.len());
    }

    pub fn append(&mut self, later: &Self) {
        let length = self.length.saturating_add(later.length);
        self.push(&later.head);
        self.push(&later.tail);
        self.length = length;
    }

    /// All that is kept, with a mark in the place of the rest.
    pub fn excerpt(&self) -> String {
        match self.length.saturating_sub(2 * KEPT_BYTES) {
            0 => escaped(&[&self.head[..], &self.tail].concat()),
            omitted => format!(
                "{} … [{omitted} bytes left out] … {}",
                escaped(&self.head),
                escaped(&self.tail[self.tail.len() - KEPT_BYTES..])
            ),
        }
    }
}

#[cfg_attr(miri, allow(dead_code))]
impl Output {
    /// The start alone, which does not depend on when the writer was stopped.
    pub fn opening(&self) -> String {
        escaped(&self.head) + if self.tail.is_empty() { "" } else { " …" }
    }

    /// All that can be searched.
    pub fn kept(&self) -> String {
        String::from_utf8_lossy(&[&self.head[..], &self.tail].concat()).into_owned()
    }

    pub fn last_line(&self) -> String {
        self.excerpt().lines().last().unwrap_or_default().to_owned()
    }
}

impl io::Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A message of any length, as a report shows it.
pub(crate) fn shortened(message: &str) -> String {
    let mut output = Output::default();
    output.push(message.as_bytes());
    output.excerpt()
}

/// Control characters, and those that reverse the direction of text, become Rust escapes.
fn escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    for character in String::from_utf8_lossy(bytes).trim_end().chars() {
        let is_directional = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if is_directional || character.is_control() && !matches!(character, '\n' | '\t') {
            text.extend(character.escape_default());
        } else {
            text.push(character);
        }
    }
    text
}

/// As one word of a POSIX shell.
pub(crate) fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-./:".contains(letter);
    match word.chars().all(is_plain) && !word.is_empty() {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
