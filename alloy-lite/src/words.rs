//! Numbers and tables in text.

/// `960,800`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 input`, `341 inputs`.
pub fn count(number: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(number),
        if number == 1 { "" } else { "s" }
    )
}

/// `text`, or its first `characters` and `…`.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `1, 2, 3`. Of more than 100 items, only the first few and their number.
pub fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    const MAX_WHOLE: usize = 100;
    const SHOWN: usize = 12;
    match items.len() {
        ..=MAX_WHOLE => Vec::from_iter(items).join(", "),
        all => {
            let first = Vec::from_iter(items.take(SHOWN)).join(", ");
            format!("{first}, … {} in all", grouped(all as u64))
        }
    }
}

/// The rows as lines, with their cells aligned.
pub fn columns(rows: &[Vec<String>], is_right_aligned: impl Fn(usize) -> bool) -> Vec<String> {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0))
        .map(width)
        .collect();
    let cell = |(column, (cell, &width)): (usize, (&String, &usize))| match is_right_aligned(column)
    {
        true => format!("{cell:>width$}"),
        false => format!("{cell:<width$}"),
    };
    let line = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .enumerate()
            .map(cell)
            .collect::<Vec<_>>()
            .join("  ")
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect()
}
