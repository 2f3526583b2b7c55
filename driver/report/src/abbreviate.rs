//! Long collections and strings, shortened for a reader. Stored states keep them whole.

use alloy_lite::words::{count, grouped};

/// Up to this many items or characters are shown as they are.
const MAX_WHOLE: usize = 100;
/// Fewer equal items than this are written out.
const SHORTEST_RUN: usize = 8;
/// How many pieces are kept at the start and at the end of a value that is still too long.
const KEPT: [usize; 2] = [12, 4];

/// Each run of equal items as its first item and its length, and any other item with length 1.
fn pieces<T: PartialEq>(items: &[T]) -> Vec<(&T, usize)> {
    let mut pieces = Vec::new();
    for run in items.chunk_by(T::eq) {
        match run.len() {
            ..SHORTEST_RUN => pieces.extend(run.iter().map(|item| (item, 1))),
            length => pieces.push((&run[0], length)),
        }
    }
    pieces
}

/// The start and the end of `pieces`, or all of them if they are few.
fn ends<T>(pieces: &[T]) -> Vec<&[T]> {
    match pieces.len() > 2 * (KEPT[0] + KEPT[1]) {
        true => vec![&pieces[..KEPT[0]], &pieces[pieces.len() - KEPT[1]..]],
        false => vec![pieces],
    }
}

fn repeated(text: String, length: usize) -> String {
    match length {
        1 => text,
        _ => format!("{text} × {}", grouped(length as u64)),
    }
}

/// Such as `1, 0 × 19,998, 2; 20,000 items`.
pub fn items<T: PartialEq>(items: &[T], show: impl Fn(&T) -> String) -> String {
    if items.len() <= MAX_WHOLE {
        return Vec::from_iter(items.iter().map(show)).join(", ");
    }
    let part = |part: &[(&T, usize)]| {
        let shown = part
            .iter()
            .map(|&(item, length)| repeated(show(item), length));
        Vec::from_iter(shown).join(", ")
    };
    let parts = Vec::from_iter(ends(&pieces(items)).into_iter().map(part));
    format!(
        "{}; {}",
        parts.join(", …, "),
        count(items.len() as u64, "item")
    )
}

/// Such as `"ab" + "c" × 19,998 (20,000 characters)`.
pub fn text(text: &str) -> String {
    let letters = Vec::from_iter(text.chars());
    if letters.len() <= MAX_WHOLE {
        return format!("{text:?}");
    }
    let part = |part: &[(&char, usize)]| {
        let words = part
            .chunk_by(|left, right| left.1 == 1 && right.1 == 1)
            .map(|word| {
                let letters = String::from_iter(word.iter().map(|piece| piece.0));
                repeated(format!("{letters:?}"), word[0].1)
            });
        Vec::from_iter(words).join(" + ")
    };
    let parts = Vec::from_iter(ends(&pieces(&letters)).into_iter().map(part));
    format!(
        "{} ({})",
        parts.join(" + … + "),
        count(letters.len() as u64, "character")
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn runs_are_counted_and_noise_keeps_its_ends() {
        let show = |items: &[u32]| super::items(items, u32::to_string);
        assert_eq!(show(&[0; 9]), "0, 0, 0, 0, 0, 0, 0, 0, 0");
        assert_eq!(
            show(&[&[1, 1][..], &[0; 1000], &[2]].concat()),
            "1, 1, 0 × 1,000, 2; 1,003 items"
        );
        assert_eq!(
            show(&Vec::from_iter(0..200)),
            "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, …, 196, 197, 198, 199; 200 items"
        );
        assert_eq!(
            super::text(&format!("a\n{}", "é".repeat(200))),
            r#""a\n" + "é" × 200 (202 characters)"#
        );
        assert_eq!(
            super::text(&"ab".repeat(100)),
            r#""abababababab" + … + "abab" (200 characters)"#
        );
    }
}
