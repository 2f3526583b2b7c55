//! One counterexample or instance on the page.

use smallscope::Counterexample;
use smallscope_report::{Failure, Record, Summary};

use super::Page;
use crate::markup::escape;
use crate::picture::{Picture, TooLarge, svg};

pub(super) struct Call<'a> {
    /// Which one it is.
    pub place: &'a str,
    pub record: &'a Record,
    /// The one of its failures that the slide explains.
    pub failure: Option<&'a Failure>,
    pub summary: Option<&'a Summary>,
}

impl Page {
    pub(super) fn instance_slide(&mut self, title: &str, record: &Record) -> String {
        let states = states(Picture::of_instance(record), title, || {
            record.input_lines().join("\n")
        });
        self.slide(&format!("<h2>{}</h2>\n{states}", escape(title)))
    }

    pub(super) fn call_slide(&mut self, call: &Call) -> String {
        let Call {
            record, failure, ..
        } = *call;
        let mut body = format!("<p class=\"place\">{}</p>\n", escape(call.place));
        body += &failure.map_or_else(|| fault(record), |failure| finding(failure, record));
        body += &match &record.trace {
            Some(trace) => format!("<pre>{}</pre>\n", escape(&trace.text())),
            None => states(
                Picture::of_call(record, failure),
                &record.headline(),
                || Counterexample::from(record.clone()).to_string(),
            ),
        };
        if let Some(failure) = failure {
            let context = call.summary.and_then(|summary| summary.context.as_ref());
            body += &self.listings.placeholder(failure, context);
        }
        if let Some(output) = &record.output {
            body += &format!("<h3>Printed</h3><pre>{}</pre>\n", escape(output));
        }
        if let Some(replay) = call.summary.and_then(|summary| summary.replay.as_ref()) {
            body += &format!(
                "<h3>Replay</h3><pre class=\"replay\">{}</pre>\n",
                escape(replay)
            );
        }
        self.slide(&body)
    }
}

fn finding(failure: &Failure, record: &Record) -> String {
    let code = |text: &str| format!("<code>{}</code>", escape(text));
    let operands: String = failure
        .operands
        .iter()
        .map(|operand| format!("<li>{}</li>", code(&operand.to_string())))
        .collect();
    let others: Vec<String> = record
        .failures
        .iter()
        .filter(|other| *other != failure)
        .map(|other| code(&other.name))
        .collect();
    let also = (!others.is_empty()).then(|| {
        format!(
            "<p class=\"place\">It also fails {}.</p>",
            others.join(", ")
        )
    });
    format!(
        "<h2>{} does not hold</h2>\n<div class=\"finding\"><p><mark>{}</mark> is {}</p><ul>{operands}</ul></div>{}\n",
        code(&failure.name),
        code(&failure.falsified.text),
        escape(&failure.finding()),
        also.unwrap_or_default()
    )
}

fn fault(record: &Record) -> String {
    let Some(fault) = &record.fault else {
        return String::new();
    };
    let site = fault
        .site
        .as_ref()
        .map(|site| format!(" at <code>{}</code>", escape(site)));
    format!(
        "<h2>{}{}</h2>\n<pre class=\"finding\">{}</pre>\n",
        escape(&fault.kind),
        site.unwrap_or_default(),
        escape(&fault.message)
    )
}

fn states(
    picture: Result<Picture, TooLarge>,
    description: &str,
    as_text: impl Fn() -> String,
) -> String {
    let Ok(picture) = picture else {
        return format!("<pre>{}</pre>\n", escape(&as_text()));
    };
    let figures = picture.panels.iter().map(|panel| {
        let drawing = svg::inline(panel, &format!("{} {description}", panel.title));
        format!(
            "<figure><figcaption>{}</figcaption>{drawing}</figure>",
            panel.title
        )
    });
    let keys = picture
        .legend()
        .into_iter()
        .map(|(class, meaning)| format!("<span class=\"{class}\">{}</span>", escape(&meaning)));
    format!(
        "<div class=\"states\">{}</div>\n<p class=\"legend\">{}</p>\n",
        figures.collect::<String>(),
        keys.collect::<String>()
    )
}
