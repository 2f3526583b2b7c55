//! Writing a command for the user to run.

use std::fmt::Display;

/// The flag before each of its values.
pub fn flag(name: &str, values: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    let pair = |value| [name.to_owned(), format!("{value}")];
    values.into_iter().flat_map(pair).collect()
}

/// A command line that a POSIX shell reads back as these words.
pub fn shell_line<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    shlex::try_join(words).expect("no argument of a process holds a NUL")
}
