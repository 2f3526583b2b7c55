//! The spec, with a failed conjunct and its falsified part marked.

use std::ops::Range;

use smallscope_report::{Context, Failure, Quote};

use crate::markup::escape;

/// Lines further than this from every mark are left out.
const NEARBY_LINES: usize = 80;
/// Lines further than this are folded away.
const SHOWN_LINES: usize = 2;

/// Many slides mark the same places, so each listing stands once, as a template.
#[derive(Default)]
pub(super) struct Listings(Vec<String>);

/// Some whole lines of a file.
struct Excerpt<'a> {
    file: &'a str,
    first_line: usize,
    text: String,
    /// Byte ranges with their classes. A later one lies over an earlier one.
    marks: Vec<(Range<usize>, &'static str)>,
}

impl Listings {
    /// The element that the page's script fills with the listing.
    pub fn placeholder(&mut self, failure: &Failure, context: Option<&Context>) -> String {
        let listing = listing(failure, context);
        let index = self
            .0
            .iter()
            .position(|known| *known == listing)
            .unwrap_or_else(|| {
                self.0.push(listing);
                self.0.len() - 1
            });
        format!("<div data-listing=\"listing{index}\"></div>\n")
    }

    pub fn html(&self) -> String {
        let template =
            |(index, listing)| format!("<template id=\"listing{index}\">{listing}</template>\n");
        self.0.iter().enumerate().map(template).collect()
    }
}

fn listing(failure: &Failure, context: Option<&Context>) -> String {
    let mut excerpts: Vec<Excerpt> = Vec::new();
    for (quote, class) in [
        (&failure.conjunct, "conjunct"),
        (&failure.falsified, "falsified"),
    ] {
        if !excerpts
            .iter_mut()
            .any(|excerpt| excerpt.mark(quote, class))
        {
            let mut candidates = Excerpt::whole_file(quote, context)
                .into_iter()
                .chain([Excerpt::of(quote)]);
            excerpts.extend(
                candidates.find_map(|mut excerpt| excerpt.mark(quote, class).then_some(excerpt)),
            );
        }
    }
    excerpts.iter().map(Excerpt::html).collect()
}

impl<'a> Excerpt<'a> {
    fn whole_file(quote: &'a Quote, context: Option<&Context>) -> Option<Self> {
        let file = context?.files.iter().find(|file| file.name == quote.file)?;
        Some(Self {
            file: &quote.file,
            first_line: 1,
            text: file.text.clone(),
            marks: Vec::new(),
        })
    }

    fn of(quote: &'a Quote) -> Self {
        let text = format!("{}{}{}", quote.leading, quote.text, quote.trailing);
        Self {
            file: &quote.file,
            first_line: quote.line,
            text,
            marks: Vec::new(),
        }
    }

    /// False if it does not hold the quote.
    fn mark(&mut self, quote: &Quote, class: &'static str) -> bool {
        let Some(lines_above) = quote.line.checked_sub(self.first_line) else {
            return false;
        };
        let above: usize = self
            .text
            .split_inclusive('\n')
            .take(lines_above)
            .map(str::len)
            .sum();
        let start = above + quote.leading.len();
        let range = start..start + quote.text.len();
        let is_held = quote.file == self.file && self.text.get(range.clone()) == Some(&quote.text);
        self.marks.extend(is_held.then_some((range, class)));
        is_held
    }

    fn html(&self) -> String {
        let line_of = |offset: usize| self.text[..offset].matches('\n').count();
        let marked_lines = self
            .marks
            .iter()
            .map(|(range, _)| (line_of(range.start), line_of(range.end)));
        let marked_lines: Vec<(usize, usize)> = marked_lines.collect();
        let is_within = |index: usize, lines: usize| {
            marked_lines
                .iter()
                .any(|&(first, last)| first <= index + lines && index <= last + lines)
        };
        let (mut lines, mut start) = (String::new(), 0);
        for (index, line) in self.text.split_inclusive('\n').enumerate() {
            if is_within(index, NEARBY_LINES) {
                let class = if is_within(index, SHOWN_LINES) {
                    "near"
                } else {
                    "far"
                };
                let (number, text) = (
                    self.first_line.saturating_add(index),
                    line.trim_end_matches('\n'),
                );
                lines += &format!(
                    "<span class=\"{class}\" data-line=\"{number}\">{}</span>",
                    self.marked(start..start + text.len())
                );
            }
            start += line.len();
        }
        let unfold = match lines.contains("class=\"far\"") {
            true => "<details><summary>More lines</summary></details>",
            false => "",
        };
        format!(
            "<h3>Spec <code>{}</code></h3>{unfold}<pre class=\"spec\">{lines}</pre>",
            escape(self.file)
        )
    }

    fn marked(&self, line: Range<usize>) -> String {
        let edges = self
            .marks
            .iter()
            .flat_map(|(range, _)| [range.start, range.end]);
        let mut cuts: Vec<usize> = edges
            .filter(|edge| line.contains(edge))
            .chain([line.start, line.end])
            .collect();
        cuts.sort_unstable();
        cuts.dedup();
        let piece = |&[start, end]: &[usize; 2]| {
            let text = escape(&self.text[start..end]);
            match self.marks.iter().rfind(|(range, _)| range.contains(&start)) {
                Some((_, class)) => format!("<mark class=\"{class}\">{text}</mark>"),
                None => text,
            }
        };
        cuts.array_windows().map(piece).collect()
    }
}
