//! Paths, types, identifiers and text as the source of a test spells them.

use std::collections::{BTreeMap, BTreeSet};

use smallscope_runtime::{Recipe, RustType};

const KEYWORDS: &str = "\
    _ abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self \
    Self static struct super trait true try type typeof unsafe unsized use virtual where while yield";
/// Each name, and its module in `std`.
const PRELUDE: [(&str, &str); 10] = [
    ("Box", "boxed"),
    ("Default", "default"),
    ("Err", "result::Result"),
    ("None", "option::Option"),
    ("Ok", "result::Result"),
    ("Option", "option"),
    ("Result", "result"),
    ("Some", "option::Option"),
    ("String", "string"),
    ("Vec", "vec"),
];

/// Shortens paths, and keeps the `use` lines that this takes.
pub(super) struct Paths {
    /// The module that the test is meant for, or only its crate.
    home: String,
    /// By the name that each brings in, its module.
    imports: BTreeMap<String, String>,
    /// The names of the user's types and variants, which that module may have in scope.
    taken: BTreeSet<String>,
}

impl Paths {
    pub fn new(home: &str, types: &[RustType]) -> Self {
        let mut taken = BTreeSet::new();
        let is_of_std =
            |name: &str| matches!(name.split("::").next(), Some("std" | "core" | "alloc"));
        for RustType { name, recipe } in types.iter().filter(|own| !is_of_std(&own.name)) {
            if let Recipe::Struct(_) | Recipe::Transparent(_) | Recipe::Enum(_) = recipe {
                taken.insert(bare(name).to_owned());
            }
            if let Recipe::Enum(variants) = recipe {
                taken.extend(variants.iter().map(|variant| variant.name.clone()));
            }
        }
        Self {
            home: home.to_owned(),
            imports: BTreeMap::new(),
            taken,
        }
    }

    /// A name of the prelude, in full if it may be shadowed.
    pub fn of_prelude(&self, name: &str) -> String {
        match prelude_module(name).filter(|_| self.taken.contains(name)) {
            Some(module) => format!("std::{module}::{name}"),
            None => name.to_owned(),
        }
    }

    /// A type as `type_name` gives it, with short paths.
    pub fn of_type(&mut self, name: &str) -> String {
        let is_in_path = |c: char| c.is_alphanumeric() || "_:#{}".contains(c);
        let mut spelled = String::new();
        for piece in name.split_inclusive(|c| !is_in_path(c)) {
            let path = piece.trim_end_matches(|c| !is_in_path(c));
            spelled += &self.of_item(path);
            spelled += &piece[path.len()..];
        }
        spelled
    }

    /// A type without its generic arguments.
    pub fn of_constructor(&mut self, name: &str) -> String {
        self.of_item(name.split('<').next().unwrap_or(name))
    }

    /// `None` for a closure or a function pointer.
    pub fn of_function(&mut self, name: &str) -> Option<String> {
        if name.contains('{') || name.contains("fn(") || name.contains("dyn ") {
            return None;
        }
        let (owner, last) = split_last(name).unwrap_or(("", name));
        let innermost = split_last(owner).map_or(owner, |(_, innermost)| innermost);
        // An `impl` outside its type's module reads `module::<impl Trait for Type>`.
        let owner = match innermost.strip_prefix("<impl ") {
            Some(block) => {
                let block = block.strip_suffix('>')?;
                match block.split_once(" for ") {
                    Some((name, of)) => self.of_type(&format!("<{of} as {name}>")),
                    None => self.of_type(&format!("<{block}>")),
                }
            }
            None if innermost.starts_with('<') => self.of_type(owner),
            None if innermost.starts_with(char::is_uppercase) || innermost.ends_with('>') => {
                self.of_type(owner).replacen('<', "::<", 1)
            }
            None => return Some(self.of_type(name).replacen('<', "::<", 1)),
        };
        let method = escaped(&self.of_type(last).replacen('<', "::<", 1));
        Some(format!("{owner}::{method}"))
    }

    pub fn of_item(&mut self, path: &str) -> String {
        let Some((module, name)) = path.rsplit_once("::") else {
            return path.to_owned();
        };
        let (module, name) = (self.public(module), &*escaped(name));
        // Many modules have a `Result` of their own.
        let is_in_prelude = prelude_module(name).is_some();
        if is_in_prelude && module.starts_with("std::") && name != "Result" {
            return self.of_prelude(name);
        }
        if is_in_prelude
            || *self
                .imports
                .entry(name.to_owned())
                .or_insert(module.clone())
                != module
        {
            return format!("{module}::{name}");
        }
        name.to_owned()
    }

    /// `type_name` gives the module that defines a type, which in `std` may be private.
    fn public(&self, module: &str) -> String {
        let mut segments = module.split("::");
        match segments.next().unwrap_or(module) {
            "std" | "core" | "alloc" => format!("std::{}", segments.next().unwrap_or_default()),
            "smallscope_runtime" if segments.next() == Some("probe") => {
                "smallscope::probe".to_owned()
            }
            "smallscope_runtime" => "smallscope".to_owned(),
            own if Some(own) == self.home.split("::").next() => {
                format!("crate{}", escaped(&module[own.len()..]))
            }
            _ => escaped(module),
        }
    }

    pub fn imports(&self) -> Vec<String> {
        let mut by_module: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (name, module) in &self.imports {
            // What is declared in a closure has no path, so the test must stand beside it.
            if *module != self.public(&self.home) && !module.contains('{') {
                by_module.entry(module).or_default().push(name);
            }
        }
        let line = |(module, names): (&str, Vec<&str>)| match names[..] {
            [only] => format!("use {module}::{only};"),
            _ => format!("use {module}::{{{}}};", names.join(", ")),
        };
        by_module.into_iter().map(line).collect()
    }
}

fn prelude_module(name: &str) -> Option<&'static str> {
    let found = PRELUDE.iter().find(|(own, _)| *own == name);
    found.map(|&(_, module)| module)
}

/// A path without its last segment, and that segment with its generic arguments.
fn split_last(path: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    let (end, _) = path.char_indices().rev().find(|&(at, letter)| {
        depth += i32::from(letter == '>') - i32::from(letter == '<');
        depth == 0 && path[at..].starts_with("::")
    })?;
    Some((&path[..end], &path[end + 2..]))
}

/// `type_name` drops the `r#` of a raw identifier.
pub(super) fn escaped(path: &str) -> String {
    let segment = |name: &str| match is_keyword(name) && name != "crate" {
        true => format!("r#{name}"),
        false => name.to_owned(),
    };
    Vec::from_iter(path.split("::").map(segment)).join("::")
}

fn is_keyword(name: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// The last segment of a type's path, such as `Vec`.
pub(super) fn bare(type_name: &str) -> &str {
    let path = type_name.split('<').next().unwrap_or(type_name);
    path.rsplit("::").next().unwrap_or(path)
}

/// The names of a test's variables.
#[derive(Default)]
pub(super) struct Variables(BTreeSet<String>);

impl Variables {
    /// An identifier that is like `wish`, and that was not given out before.
    pub fn claim(&mut self, wish: &str) -> String {
        let mut name = snake_case(wish);
        while is_keyword(&name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

fn snake_case(text: &str) -> String {
    let mut name = String::new();
    for letter in text.chars() {
        let is_in_word = letter.is_ascii_alphanumeric();
        let starts_word = letter.is_ascii_uppercase() && name.ends_with(char::is_lowercase);
        if starts_word || !is_in_word && !name.ends_with('_') {
            name.push('_');
        }
        if is_in_word {
            name.push(letter.to_ascii_lowercase());
        }
    }
    if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        name.insert(0, '_');
    }
    name
}

/// Whether a character may stand as it is in a comment or a raw string.
fn is_plain(letter: char) -> bool {
    "\"'\\".contains(letter) || letter.escape_debug().len() == 1
}

/// One line that can follow `//`.
pub(super) fn comment(text: &str) -> String {
    let escape = |letter: char| match is_plain(letter) {
        true => letter.to_string(),
        false => letter.escape_debug().to_string(),
    };
    text.chars().map(escape).collect()
}

/// A string literal that keeps the lines of `text`, if that is safe.
pub(super) fn long_literal(text: &str) -> String {
    if !text.chars().all(|c| is_plain(c) || c == '\n') || text.contains("\"#") {
        return format!("{text:?}");
    }
    format!("r#\"{text}\"#")
}
