//! One self-contained HTML page of checks, counterexamples and instances.
//!
//! All of it is rendered here. Its script only chooses the slide that is in view.

mod check;
mod slide;
mod spec;

use std::ops::ControlFlow;

use alloy_lite::words::grouped;

use self::spec::Listings;
use crate::judged::Judged;
use crate::markup::escape;
use crate::picture;
use crate::saved::{Item, Saved};
use crate::terminal;

const CSS: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// Keeps the page quick to open, however long the file is.
pub const MAX_LOOSE_ITEMS: usize = 500;

#[derive(Default)]
pub struct Page {
    checks: Vec<check::Section>,
    /// The slides of instances, and of counterexamples that came without their report.
    loose: Vec<String>,
    is_cut: bool,
    /// Whether the run that listed the loose items was cut short.
    pub is_of_unfinished_run: bool,
    /// Those in reports included, so that the numbers are those of `--nth`.
    item_count: usize,
    slide_count: usize,
    listings: Listings,
}

impl Page {
    pub fn of_checks(checks: &[Judged]) -> Self {
        let mut page = Self::default();
        checks.iter().for_each(|check| page.add_check(check));
        page
    }

    pub fn is_empty(&self) -> bool {
        self.slide_count == 0
    }

    /// Breaks when the page is full.
    pub fn add(&mut self, saved: Saved) -> ControlFlow<()> {
        let earlier = self.item_count;
        self.item_count += saved.items().len();
        match saved {
            Saved::Report(report) => self.add_check(&report.into()),
            Saved::Verdict { is_complete } => self.is_of_unfinished_run |= !is_complete,
            _ => {
                for (number, item) in (earlier + 1..).zip(saved.items()) {
                    self.add_item(number, item)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn add_check(&mut self, check: &Judged) {
        let section = self.section(check);
        self.checks.push(section);
    }

    /// Breaks when the page is full.
    pub fn add_item(&mut self, number: usize, item: Item) -> ControlFlow<()> {
        if self.loose.len() == MAX_LOOSE_ITEMS {
            terminal::note(format!(
                "note: a page holds only the first {MAX_LOOSE_ITEMS} items; `show --nth` takes a later one"
            ));
            self.is_cut = true;
            return ControlFlow::Break(());
        }
        let title = item.title(number);
        let slide = match item {
            Item::Instance(instance) => self.instance_slide(&title, &instance.as_record()),
            Item::Input(input) => self.instance_slide(&title, &input.record),
            Item::Counterexample(record, summary) => self.call_slide(&slide::Call {
                place: &title,
                record,
                failure: record.failures.first(),
                summary,
            }),
        };
        self.loose.push(slide);
        ControlFlow::Continue(())
    }

    pub fn html(&self) -> String {
        let tabs: String = self
            .checks
            .iter()
            .filter(|_| self.checks.len() > 1)
            .map(|check| &*check.tab)
            .collect();
        let sections: String = self.checks.iter().map(|check| &*check.html).collect();
        format!(
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title>
<style>
{CSS}{picture_css}</style>
</head>
<body>
<header class="bar"><span class="brand">smallscope</span>
<div class="stepper" hidden><button id="previous" aria-label="Previous" title="Left arrow key">←</button><output id="position"></output><button id="next" aria-label="Next" title="Right arrow key">→</button></div>
</header>
<nav class="tabs" aria-label="Checks">{tabs}</nav>
<main>
{sections}{loose}</main>
{listings}<script type="module">
{SCRIPT}</script>
</body>
</html>
"#,
            title = escape(&self.title()),
            picture_css = picture::CSS,
            loose = self.loose_section(),
            listings = self.listings.html(),
        )
    }

    fn title(&self) -> String {
        let held = self.checks.iter().filter(|check| check.has_held).count();
        match &self.checks[..] {
            [] => "smallscope".to_owned(),
            [only] => only.title.clone(),
            all => format!("smallscope: {held} of {} checks held", all.len()),
        }
    }

    fn loose_section(&self) -> String {
        if self.loose.is_empty() && !self.checks.is_empty() {
            return String::new();
        }
        let count = grouped(self.loose.len() as u64);
        let remarks = [
            self.is_cut
                .then(|| format!("There are more than these {count}.")),
            self.is_of_unfinished_run
                .then(|| "The run was cut short.".to_owned()),
            self.loose
                .is_empty()
                .then(|| "No instance was found.".to_owned()),
        ];
        format!(
            "<section class=\"group\">{}{}</section>\n",
            remarks_html("note", remarks.into_iter().flatten()),
            self.loose.concat()
        )
    }

    /// The `id` that the next slide will have.
    fn next_id(&self) -> String {
        format!("s{}", self.slide_count + 1)
    }

    fn slide(&mut self, body: &str) -> String {
        let id = self.next_id();
        self.slide_count += 1;
        format!("<article class=\"slide\" id=\"{id}\">\n{body}</article>\n")
    }
}

/// `kind` is `note` or `warning`.
fn remarks_html(kind: &str, remarks: impl Iterator<Item = String>) -> String {
    let paragraph = |remark: String| {
        format!(
            "<p class=\"remark {kind}\"><b>{kind}:</b> {}</p>",
            escape(&remark)
        )
    };
    remarks.map(paragraph).collect()
}
