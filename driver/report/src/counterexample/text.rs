//! A counterexample as a person reads it.

use std::fmt;

use alloy_lite::{Diagnostic, SourceFile, Sources, Span};

use super::{Binding, Counterexample, Datum, Failure, Fault, Quote, Record, Trace, draw};
use alloy_lite::words::{count, listed};

impl Counterexample {
    /// The text that `Display` gives, with ANSI colours if `color` is true.
    pub fn render(&self, color: bool) -> String {
        let record = self.record();
        let drawing = (record.trace.as_ref()).map_or_else(|| draw::states(record), Trace::text);
        let mut parts = vec![record.headline(), drawing];
        parts.extend(record.failures.iter().map(|failure| failure.render(color)));
        let printed = |output: &String| format!("it printed:\n  {}", output.replace('\n', "\n  "));
        parts.extend(record.output.iter().map(printed));
        parts.join("\n\n")
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl Record {
    /// Such as `failed 1 of 3 postconditions: sorted`.
    pub fn headline(&self) -> String {
        let names = |is_fact| {
            let failures = self
                .failures
                .iter()
                .filter(|failure| failure.is_fact == is_fact);
            failures
                .map(|failure| failure.name.as_str())
                .collect::<Vec<_>>()
        };
        let (postconditions, facts) = (names(false), names(true));
        let mut lines = Vec::from_iter(self.trace.iter().filter_map(|trace| trace.verdict.clone()));
        if let Some(fault) = &self.fault {
            lines.push(fault.message.clone());
            lines.extend(fault.site.iter().map(|site| format!("  at {site}")));
        }
        if !postconditions.is_empty() {
            // With no state after, it is the input that failed a contract.
            let noun = self.after.as_ref().map_or("condition", |_| "postcondition");
            let all = count(self.postconditions as u64, noun);
            lines.push(format!(
                "failed {} of {all}: {}",
                postconditions.len(),
                postconditions.join(", ")
            ));
        }
        if !facts.is_empty() {
            lines.push(format!("broke {}", facts.join(", ")));
        }
        lines.extend(
            self.before
                .representation
                .iter()
                .map(|own| format!("in the input, {own}")),
        );
        match &self.preamble {
            Some(preamble) => format!("{preamble} {}", lines.join("\n")),
            None => lines.join("\n"),
        }
    }
}

impl Fault {
    /// The name under which a report counts it.
    pub fn cause(&self) -> String {
        Self::cause_of(&self.kind, self.site.as_deref())
    }

    pub fn cause_of(kind: &str, site: Option<&str>) -> String {
        site.map_or_else(|| kind.to_owned(), |site| format!("{kind} at {site}"))
    }
}

impl Failure {
    /// What is wrong with the falsified part, such as `false in the output for n = Node$0`.
    pub fn finding(&self) -> String {
        let bindings: Vec<String> = self.bindings.iter().map(Binding::to_string).collect();
        let mut label = if self.is_true {
            "wrongly true"
        } else {
            "false"
        }
        .to_owned();
        if self.is_after {
            label += " in the output";
        }
        if !bindings.is_empty() {
            label += &format!(" for {}", bindings.join(", "));
        }
        label
    }

    fn render(&self, color: bool) -> String {
        let mut sources = Sources::default();
        let span = self.falsified.add_to(&mut sources);
        let diagnostic =
            Diagnostic::error(format!("`{}` does not hold", self.name)).label(span, self.finding());
        let operands = self.operands.iter().map(|operand| format!("\n  {operand}"));
        diagnostic.render(&sources, color) + &operands.collect::<String>()
    }
}

impl Quote {
    pub fn new(sources: &Sources, span: Span) -> Self {
        let file = sources.file(span.file);
        let (line, column) = sources.position(span);
        let line_of = |text: Option<&str>| text.unwrap_or_default().to_owned();
        Self {
            file: file.name.clone(),
            line,
            column,
            leading: line_of(file.text[..span.start as usize].rsplit('\n').next()),
            text: sources.text(span).to_owned(),
            trailing: line_of(file.text[span.end as usize..].split('\n').next()),
        }
    }

    /// Adds a file that has only the quoted lines, in their places.
    fn add_to(&self, sources: &mut Sources) -> Span {
        let blank_lines = self
            .line
            .saturating_sub(1)
            .min(alloy_lite::limits::MAX_SOURCE_BYTES);
        let before = "\n".repeat(blank_lines) + &self.leading;
        let text = format!("{before}{}{}", self.text, self.trailing);
        let file = sources.add(SourceFile {
            name: self.file.clone(),
            text,
            is_library: false,
        });
        Span {
            file,
            start: before.len() as u32,
            end: (before.len() + self.text.len()) as u32,
        }
    }
}

impl Binding {
    pub fn value_text(&self) -> String {
        let tuple = |tuple: &Vec<Datum>| {
            tuple
                .iter()
                .map(Datum::to_string)
                .collect::<Vec<_>>()
                .join("->")
        };
        match &self.value[..] {
            [] => "none".to_owned(),
            [only] => tuple(only),
            tuples => format!("{{{}}}", listed(tuples.iter().map(tuple))),
        }
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.value_text())
    }
}
