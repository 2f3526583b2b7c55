//! Standard output and standard error. `println!` panics on a closed pipe, so nothing uses it.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

pub use alloy_lite::words::count as counted;

pub fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{line}")
}

/// Writes to standard error, where a failure to write has nowhere to be reported.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}

pub fn color_on_stdout() -> bool {
    allows_color() && io::stdout().is_terminal()
}

pub fn color_on_stderr() -> bool {
    allows_color() && io::stderr().is_terminal()
}

fn allows_color() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// In bold red, if standard output takes colour.
pub fn alarming(text: &str) -> String {
    if color_on_stdout() {
        format!("\x1b[1;31m{text}\x1b[0m")
    } else {
        text.to_owned()
    }
}
