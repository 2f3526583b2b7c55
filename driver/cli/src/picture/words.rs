//! Fitting text of any length into a picture.

const MAX_CHARS: usize = 48;

pub fn shortened(text: &str) -> String {
    alloy_lite::words::shortened(text, MAX_CHARS)
}

/// Lines of about `width` characters, broken at spaces where there are any. The last of
/// `max_lines` ends in `…` if there was more.
pub fn wrapped(text: &str, width: usize, max_lines: usize) -> Vec<String> {
    let (mut lines, mut rest, mut indent) = (Vec::new(), text, "");
    while let Some((limit, _)) = rest.char_indices().nth(width) {
        let space = rest[..limit].rfind(' ').filter(|&at| at > limit / 2);
        let (line, after) = rest.split_at(space.map_or(limit, |at| at + 1));
        if lines.len() + 1 == max_lines {
            lines.push(format!("{indent}{line}…"));
            return lines;
        }
        lines.push(format!("{indent}{}", line.trim_end()));
        (rest, indent) = (after, "  ");
    }
    lines.push(format!("{indent}{rest}"));
    lines
}
