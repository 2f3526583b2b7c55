//! Writing a counterexample as a `#[test]`.

mod code;
mod collections;
mod input;
mod layouts;
mod names;
mod nodes;
mod place;
mod sharing;
mod values;

use smallscope_runtime::{
    Heap, Hold, Literal, ObjectId, Passing, Representation, Schema, Value, with_positions,
};

use self::code::Code;
use self::input::Bound;
use self::names::{Paths, Variables, comment, long_literal};
use self::values::Speller;
use smallscope_plan::settings::{Settings, SpecSource};
use smallscope_plan::{Mode, TEST_FILE};
use smallscope_report::Record;

/// The faults that only smallscope's reading of the state after, or its allocator, can see, and an
/// exit, which with code 0 would end the test's program as if it had passed.
const AUDITED: &[&str] = &[
    "double drop",
    "use after drop",
    "invalid item",
    "dangling",
    "shared box",
    "overfull",
    "unreadable",
    "double free",
    "use after free",
    "buffer overflow",
    "leak",
    "exit",
];

/// Spelling a value recurses along its links, to the depth that a saved input may have.
const STACK_BYTES: usize = 32 << 20;

/// Where a check was written.
#[derive(Clone, Default)]
pub(crate) struct Origin {
    /// The path of its module or crate. By default, the crate that this program is named after.
    pub home: Option<String>,
    /// The function's source, if nothing outside the check can call it.
    pub source: Option<String>,
    /// Of a check of sequences, whose one argument is then the calls: one for each `Element` type.
    pub starts: Vec<Start>,
}

/// What makes a new object.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    /// As `type_name` gives it.
    Function(&'static str),
    Source(&'static str),
}

pub(crate) struct Emitter<'a> {
    pub schema: &'a Schema,
    pub settings: &'a Settings,
    pub mode: Mode,
    pub origin: &'a Origin,
    /// The names of the function at the other `Element` types.
    pub elements: Vec<String>,
}

impl Emitter<'_> {
    /// `heap` is the record's input. `None` if Rust cannot spell it.
    pub fn test(&self, record: &Record, heap: &Heap) -> Option<String> {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let writer = thread
                .spawn_scoped(scope, || self.write(record, heap))
                .ok()?;
            writer
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn write(&self, record: &Record, heap: &Heap) -> Option<String> {
        let home = self.origin.home.clone().or_else(own_crate);
        let mut paths = Paths::new(&home.unwrap_or_default(), &self.schema.recipes.types);
        let mut variables = Variables::default();
        let (mut function, definition) = self.function(&record.name, &mut paths, &mut variables);
        let mut elements = Vec::new();
        if !self.elements.is_empty() {
            let name = function.split("::<").next().unwrap_or_default().to_owned();
            let instance = |full: &String| {
                format!(
                    "{name}::{}",
                    paths.of_type(&full[full.find('<').unwrap_or(full.len())..])
                )
            };
            let all = [&self.schema.recipes.function]
                .into_iter()
                .chain(&self.elements);
            elements.extend(all.map(instance));
            function = elements.remove(0);
        }
        let starts = self.origin.starts.iter().map(|start| match *start {
            Start::Source(source) => Some(source.to_owned()),
            Start::Function(name) => paths.of_function(name),
        });
        let starts = Vec::from_iter(starts);
        let remark = starts
            .contains(&None)
            .then(|| "// A closure made the object: `start` stands for it here.".to_owned());
        let starts = Vec::from_iter(
            starts
                .into_iter()
                .map(|own| own.unwrap_or_else(|| "start".to_owned())),
        );
        // Probes do their work only within a check.
        let is_plain = !self.schema.has_probes
            && record.preamble.is_none()
            && (record.fault.as_ref()).is_some_and(|fault| !AUDITED.contains(&&*fault.kind));
        let mut heap = with_positions(self.schema, heap)?;
        let representation = heap.representation();
        let mut alias = None;
        if let Representation::Aliased(first, second) = representation {
            heap.set(ObjectId::ROOT, second, Value::None);
            alias = self
                .schema
                .argument_of(first)
                .zip(self.schema.argument_of(second));
        }
        if !is_plain {
            // `assert_on` builds the input again, in the representation that it is told.
            heap.set_representation(Representation::Usual);
        }
        let mut speller = Speller::new(self.schema, &heap, &mut paths, &mut variables);
        let (mut body, arguments) = input::statements(&mut speller, is_plain, alias)?;
        let headline = record.headline();
        let headline = comment(headline.lines().next().unwrap_or_default());
        body.push(format!("// When this test was written: {headline}"));
        body.extend(remark);
        body.push(match (is_plain, starts.first()) {
(true, None) => self.call(&function, &arguments),
            (true, Some(start)) => {
                let [object, call] = ["object", "call"].map(|name| variables.claim(name));
                let calls = &arguments[0].variable;
let is_path = start.chars().all(|own| own.is_alphanumeric() || "_:".contains(own));
let start = if is_path { start.clone() } else { format!("({start})") };
                format!("let mut {object} = {start}();\n    for {call} in {calls} {{\n        let _ = {function}(&mut {object}, {call});\n    }}")
            }
            (false, _) => self.judged_call(record, &function, &elements, &starts, self.given(&arguments, representation)),
        });
        let sections = [paths.imports(), Vec::from_iter(definition), body];
        let sections = sections.iter().filter(|lines| !lines.is_empty());
        let sections: Vec<String> = sections.map(|lines| lines.join("\n    ")).collect();
        let name = Variables::default().claim(&format!("{} regression", record.name));
        Some(format!(
            "#[test]\nfn {name}() {{\n    {}\n}}\n",
            sections.join("\n\n    ")
        ))
    }

    /// How the test names the function, and what it must say of it first.
    fn function(
        &self,
        check: &str,
        paths: &mut Paths,
        variables: &mut Variables,
    ) -> (String, Option<String>) {
        if let Some(source) = &self.origin.source {
            let name = source.split_once("fn ").map_or("", |(_, rest)| rest);
            let name = name.split(['(', '<', ' ', '\n']).next().unwrap_or_default();
            variables.claim(name);
            return (name.to_owned(), Some(indented(source)));
        }
        if let Some(path) = paths.of_function(&self.schema.recipes.function) {
            variables.claim(&path);
            return (path, None);
        }
        let name = variables.claim(check);
        let remark = format!("// The check ran a closure: `{name}` stands for it here.");
        (name, Some(remark))
    }

    fn call(&self, function: &str, arguments: &[Bound]) -> String {
        let pass = |Bound { variable, passing }: &Bound| match passing {
            Passing::Value => Code::Text(variable.clone()),
            Passing::Shared => Code::Text(format!("&{variable}")),
            Passing::Mutable => Code::Text(format!("&mut {variable}")),
        };
        let call = Code::List(
            format!("{function}("),
            arguments.iter().map(pass).collect(),
            ")",
        );
        call.statement(
            if self.schema.result().is_some() {
                "let _ = "
            } else {
                ""
            },
            ";",
        )
    }

    /// The argument of `assert_on`.
    fn given(&self, arguments: &[Bound], representation: Representation) -> Code {
        let variables = arguments
            .iter()
            .map(|bound| Code::Text(bound.variable.clone()));
        let mut code = Code::tuple(variables.collect());
        if self.schema.shapes().any(|shape| shape.hold == Hold::Raw) {
            let open = "unsafe { smallscope::ValidPointers::new(".to_owned();
            code = Code::Around(open, Box::new(code), ") }".to_owned());
        }
        match representation {
            Representation::Usual => code,
            other => Code::call(format!("smallscope::Representation::{other:?}.of"), code),
        }
    }

    /// The spec is the only statement of what is right, so the test has it judge the one call.
    fn judged_call(
        &self,
        record: &Record,
        function: &str,
        elements: &[String],
        starts: &[String],
        given: Code,
    ) -> String {
        let settings = self.settings;
        let names = self
            .schema
            .recipes
            .arguments
            .iter()
            .map(|argument| &argument.name);
        let name = &record.name;
        let sequences =
            |(start, step)| format!("smallscope::Check::sequences({name:?}, {start}, {step})");
        let mut calls = Vec::new();
        if let [start, others @ ..] = starts {
            calls.push(sequences((start, function)));
            let others = Vec::from_iter(
                others
                    .iter()
                    .zip(elements.iter().map(String::as_str))
                    .map(sequences),
            );
            calls.extend(
                (!others.is_empty()).then(|| format!(".sequence_elements({})", others.join(", "))),
            );
        } else {
            let constructor = if self.mode == Mode::Compare {
                "compare"
            } else {
                "new"
            };
            let names = Vec::from_iter(names);
            calls.push(format!(
                "smallscope::Check::{constructor}({name:?}, &{names:?}, {function})"
            ));
            calls.extend(
                (!elements.is_empty()).then(|| format!(".elements({})", elements.join(", "))),
            );
        }
        calls.extend(settings.spec.as_ref().map(|spec| match spec {
            SpecSource::File(path) => format!(".spec({:?})", path.to_string_lossy()),
            SpecSource::Text { name, text } => {
                format!(".spec_text({name:?}, {})", long_literal(text))
            }
        }));
        for (role, predicates) in [
            ("invariant", &settings.invariants),
            ("pre", &settings.pres),
            ("post", &settings.posts),
        ] {
            calls.extend(predicates.iter().map(|name| format!(".{role}({name:?})")));
        }
        calls.extend(
            settings
                .allows_leaks
                .then(|| ".allow_leaks(true)".to_owned()),
        );
        let is_of_the_result = record
            .failures
            .iter()
            .any(|own| own.conjunct.file == TEST_FILE);
        calls.extend(is_of_the_result.then(|| ".fail_on_err(true)".to_owned()));
        calls.push(format!(".scope({})", record.scope));
        // They decide what `Int`, `seq/Int` and `String` hold.
        if settings.spec.is_some() {
            let scopes = settings.scopes.iter();
            calls.extend(scopes.map(|(name, scope)| format!(".scope_of({name:?}, {scope})")));
            calls.extend(settings.values.iter().map(|(name, values)| {
                list_of(values).statement(&format!(".values({name:?}, "), ")")
            }));
        }
        calls.push(given.statement(".assert_on(", ");"));
        calls.join("\n        ")
    }
}

/// An argument for `Check::values`.
fn list_of(values: &[Literal]) -> Code {
    let is_wide = |own: &Literal| matches!(*own, Literal::Int(int) if i32::try_from(int).is_err());
    let suffix = if values.iter().any(is_wide) {
        "_i128"
    } else {
        ""
    };
    let follows = |pair: &[Literal]| matches!(*pair, [Literal::Int(a), Literal::Int(b)] if a < b && a + 1 == b);
    let item = |value: &Literal| match value {
        Literal::Int(int) => format!("{int}{suffix}"),
        Literal::Text(text) => format!("{text:?}"),
    };
    match values {
        [] => Code::Text("0..0".to_owned()),
        [first, _, .., last] if values.windows(2).all(follows) => {
            Code::Text(format!("{}..={}", item(first), item(last)))
        }
        _ => {
            let items = values.iter().map(item).map(Code::Text);
            Code::List("[".to_owned(), items.collect(), "]")
        }
    }
}

/// Cargo names a test's program after its crate, and adds a hash.
fn own_crate() -> Option<String> {
    let program = std::env::current_exe().ok()?;
    let name = program.file_stem()?.to_str()?;
    Some(
        name.rsplit_once('-')
            .map_or(name, |(name, _)| name)
            .replace('-', "_"),
    )
}

/// Moves a function one level into the test, unless that would change a string of several lines.
fn indented(source: &str) -> String {
    let has_open_string = |line: &str| {
        line.matches('"').count() % 2 == 1
            || line.contains("\\\"")
            || line.contains("#\"")
            || line.contains("'\"'")
    };
    if source.lines().any(has_open_string) {
        return source.to_owned();
    }
    let last = source.lines().last().unwrap_or_default();
    let margin = &last[..last.len() - last.trim_start().len()];
    let moved = |line: &str| {
        format!("    {}", line.strip_prefix(margin).unwrap_or(line))
            .trim_end()
            .to_owned()
    };
    let lines: Vec<String> = source.lines().map(moved).collect();
    lines.join("\n").trim_start().to_owned()
}
