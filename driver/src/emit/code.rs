//! A Rust expression as a tree, and its layout.

use smallscope_runtime::ObjectId;

const WIDTH: usize = 100;
/// rustfmt breaks what is in brackets when it is longer than this.
const INNER_WIDTH: usize = 60;
const SHORT_ITEM: usize = 10;
const INDENT: usize = 4;

#[derive(Clone, PartialEq)]
pub(super) enum Code {
    Text(String),
    /// Text that uses the variable of a node.
    Link(String, ObjectId),
    /// Text before an expression, such as a field's name, and text after it.
    Around(String, Box<Code>, String),
    /// An expression that gets a variable and a statement of its own, so that none nests deeply.
    Hoisted(String, Box<Code>),
    /// A block that makes a value called `items`, changes it by these statements, and gives it.
    Changed(Box<Code>, Vec<String>),
    /// Items between an opening and a closing text.
    List(String, Vec<Code>, &'static str),
    Patchable(Box<Patch>),
}

/// A part of a node that can be left empty, and assigned once the nodes that it leads to exist.
#[derive(Clone, PartialEq)]
pub(super) struct Patch {
    pub value: Code,
    pub empty: String,
    /// The statement's text before and after the value.
    pub assignment: (String, &'static str),
}

impl Code {
    pub fn call(function: impl AsRef<str>, argument: Code) -> Self {
        Code::List(format!("{}(", function.as_ref()), vec![argument], ")")
    }

    pub fn after(text: String, code: Code) -> Self {
        Code::Around(text, Box::new(code), String::new())
    }

    pub fn tuple(items: Vec<Code>) -> Self {
        let close = if items.len() == 1 { ",)" } else { ")" };
        Code::List("(".to_owned(), items, close)
    }

    /// Whether it uses a node for which `is_it` holds.
    pub fn uses(&self, is_it: &impl Fn(ObjectId) -> bool) -> bool {
        match self {
            Code::Text(_) => false,
            Code::Link(_, node) => is_it(*node),
            Code::Around(_, code, _) | Code::Hoisted(_, code) | Code::Changed(code, _) => {
                code.uses(is_it)
            }
            Code::List(_, items, _) => items.iter().any(|item| item.uses(is_it)),
            Code::Patchable(patch) => patch.value.uses(is_it),
        }
    }

    /// A copy in which the parts that use a missing node are empty. They are added to `patches`.
    pub fn hollow(&self, is_missing: &impl Fn(ObjectId) -> bool, patches: &mut Vec<Patch>) -> Self {
        match self {
            Code::Patchable(patch) if patch.value.uses(is_missing) => {
                patches.push(Patch::clone(patch));
                Code::Text(patch.empty.clone())
            }
            Code::Around(before, code, after) => Code::Around(
                before.clone(),
                Box::new(code.hollow(is_missing, patches)),
                after.clone(),
            ),
            Code::Changed(code, statements) => Code::Changed(
                Box::new(code.hollow(is_missing, patches)),
                statements.clone(),
            ),
            Code::Hoisted(variable, code) => {
                Code::Hoisted(variable.clone(), Box::new(code.hollow(is_missing, patches)))
            }
            Code::List(open, items, close) => {
                let items = items.iter().map(|item| item.hollow(is_missing, patches));
                Code::List(open.clone(), items.collect(), close)
            }
            _ => self.clone(),
        }
    }

    /// A line of a test's body, with as many more as it needs.
    pub fn statement(&self, start: &str, end: &str) -> String {
        let text = self.laid_out(INDENT, INDENT + start.len() + end.len());
        let mut hoisted = String::new();
        self.hoist(&mut hoisted);
        format!("{hoisted}{start}{text}{end}")
    }

    fn hoist(&self, statements: &mut String) {
        match self {
            Code::Text(_) | Code::Link(..) => {}
            Code::Around(_, code, _) | Code::Changed(code, _) => code.hoist(statements),
            Code::List(_, items, _) => items.iter().for_each(|item| item.hoist(statements)),
            Code::Patchable(patch) => patch.value.hoist(statements),
            Code::Hoisted(variable, code) => {
                let statement = code.statement(&format!("let {variable} = "), ";");
                *statements += &format!("{statement}\n{:INDENT$}", "");
            }
        }
    }

    fn flat(&self) -> String {
        match self {
            Code::Text(text) | Code::Link(text, _) | Code::Hoisted(text, _) => text.clone(),
            Code::Around(before, code, after) => format!("{before}{}{after}", code.flat()),
            Code::List(open, items, close) => {
                let items: Vec<String> = items.iter().map(Code::flat).collect();
                let space = if *close == "}" { " " } else { "" };
                format!("{open}{space}{}{space}{close}", items.join(", "))
            }
            Code::Changed(code, statements) => format!(
                "{{ let mut items = {}; {} items }}",
                code.flat(),
                statements.join(" ")
            ),
            Code::Patchable(patch) => patch.value.flat(),
        }
    }

    /// `used` is how much of the line is taken.
    fn laid_out(&self, indent: usize, used: usize) -> String {
        let flat = self.flat();
        match self {
            Code::Around(before, code, after) => {
                format!(
                    "{before}{}{after}",
                    code.laid_out(indent, used + before.len())
                )
            }
            Code::Patchable(patch) => patch.value.laid_out(indent, used),
            Code::Changed(code, statements) => {
                let (inner, start) = (indent + INDENT, "let mut items = ");
                let first = format!("{start}{};", code.laid_out(inner, inner + start.len() + 1));
                let lines = [&first]
                    .into_iter()
                    .chain(statements)
                    .map(|line| format!("\n{:inner$}{line}", ""));
                format!(
                    "{{{}\n{:inner$}items\n{:indent$}}}",
                    String::from_iter(lines),
                    "",
                    ""
                )
            }
            Code::List(open, items, close)
                if used + flat.len() > WIDTH || flat.len() - open.len() > INNER_WIDTH =>
            {
                if let ([only], ")") = (&items[..], *close) {
                    return format!("{open}{})", only.laid_out(indent, used + open.len() + 1));
                }
                let inner = indent + INDENT;
                // Like rustfmt, it fills the lines with short items.
                let is_short =
                    |item: &Code| matches!(item, Code::Text(text) if text.len() <= SHORT_ITEM);
                let fills = close.starts_with(']') && items.iter().all(is_short);
                let (mut lines, mut width) = (String::new(), WIDTH);
                for item in items {
                    let item = item.laid_out(inner, inner + 1);
                    width += item.len() + 2;
                    if fills && width <= WIDTH {
                        lines += &format!(" {item},");
                    } else {
                        lines += &format!("\n{:inner$}{item},", "");
                        width = inner + item.len() + 1;
                    }
                }
                format!(
                    "{open}{lines}\n{:indent$}{}",
                    "",
                    close.trim_start_matches(',')
                )
            }
            _ => flat,
        }
    }
}
