//! `smallscope show`.

use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;

use clap::ValueEnum;
use smallscope::Counterexample;
use smallscope_report::Record;

use crate::exit::{Exit, Failure, Outcome, allow_closed_pipe};
use crate::outputs::{self, Files, Kind};
use crate::page::Page;
use crate::picture::{Picture, dot, svg};
use crate::saved::{Item, Source};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// [default: as the extension of --output says, or else text]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    /// One Graphviz graph for each item
    #[value(alias = "gv")]
    Dot,
    /// One picture: of the first item, or the Nth
    Svg,
    /// One page that steps through the items
    #[value(alias = "htm")]
    Html,
}

pub fn execute(args: &Args) -> Outcome {
    let mut collected = String::new();
    let shown = args.show(&mut |text| {
        match args.output {
            Some(_) => collected += text,
            None => terminal::print(text.strip_suffix('\n').unwrap_or(text))?,
        }
        Ok(())
    });
    if let (Ok(()), Some(path)) = (&shown, &args.output) {
        outputs::write(path, args.kind(), &collected)?;
    }
    allow_closed_pipe(shown.map(|()| Exit::Held))
}

impl Args {
    pub fn files(&self) -> Files<'_> {
        let files = Files::default().reads([&self.source.path]);
        files.writes("--output", &self.output, self.kind())
    }

    fn kind(&self) -> Kind {
        match self.format() {
            Format::Text => Kind::Text,
            Format::Dot => Kind::Dot,
            Format::Svg => Kind::Svg,
            Format::Html => Kind::Page,
        }
    }

    fn format(&self) -> Format {
        let by_extension =
            || Format::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        self.format.or_else(by_extension).unwrap_or(Format::Text)
    }

    fn show(&self, emit: &mut dyn FnMut(&str) -> Result<(), Failure>) -> Result<(), Failure> {
        let format = self.format();
        if format == Format::Html {
            return emit(&self.page()?.html());
        }
        let color = self.output.is_none() && terminal::color_on_stdout();
        let mut separator = "";
        self.source.each_item(|number, item| {
            let drawn = match format {
                Format::Dot => dot::document(&picture(item)?, &caption(item, number)),
                Format::Svg => svg::document(&picture(item)?, &caption(item, number)),
                _ => text(item, number, color),
            };
            emit(&format!(
                "{}{drawn}",
                std::mem::replace(&mut separator, "\n")
            ))?;
            Ok(if format == Format::Svg {
                Break(())
            } else {
                Continue(())
            })
        })
    }

    fn page(&self) -> Result<Page, Failure> {
        let mut page = Page::default();
        if self.source.nth.is_some() {
            self.source
                .each_item(|number, item| Ok(page.add_item(number, item)))?;
            return Ok(page);
        }
        self.source.each_value(|saved| Ok(page.add(saved)))?;
        if page.is_empty() {
            Err(self.source.has_nothing())
        } else {
            Ok(page)
        }
    }
}

fn text(item: Item, number: usize, color: bool) -> String {
    let title = item.title(number);
    let one_state = |record: &Record| match record.input_lines() {
        none if none.is_empty() => format!("{title}\n  no objects\n"),
        lines => format!("{title}\n  {}\n", lines.join("\n  ")),
    };
    match item {
        Item::Instance(instance) => one_state(&instance.as_record()),
        Item::Input(input) => one_state(&input.record),
        Item::Counterexample(record, _) => format!(
            "{title} {}\n",
            Counterexample::from(record.clone()).render(color)
        ),
    }
}

fn picture(item: Item) -> Result<Picture, Failure> {
    let picture = match item {
        Item::Instance(instance) => Picture::of_instance(&instance.as_record()),
        Item::Input(input) => Picture::of_instance(&input.record),
        Item::Counterexample(record, _) => Picture::of_call(record, record.failures.first()),
    };
    picture.map_err(|limit| Failure::new(format!("{limit}; `--format text` has no limit")))
}

fn caption(item: Item, number: usize) -> Vec<String> {
    let mut lines = vec![item.title(number)];
    if let Item::Counterexample(record, _) = item {
        lines.push(record.headline());
        if let Some(failure) = record.failures.first() {
            let formula: Vec<&str> = failure.falsified.text.split_whitespace().collect();
            lines.push(format!("`{}` is {}", formula.join(" "), failure.finding()));
            lines.extend(
                failure
                    .operands
                    .iter()
                    .map(|operand| format!("  {operand}")),
            );
        }
    }
    lines
}
