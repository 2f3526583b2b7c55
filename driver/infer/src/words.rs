//! The names in generated Alloy text.
//!
//! Formulas are built with an `@` before each field, which [`plain`] keeps only where a parameter
//! would hide that field.

use std::collections::BTreeSet;

use crate::inquiry::Setup;
use smallscope_runtime::{Field, spelling};

use crate::Phase;
use crate::recording::Point;

/// Hands out names that clash with none of the types', the parameters' or the spec's.
pub struct Words {
    users: BTreeSet<String>,
    given: BTreeSet<String>,
    /// The types' and their fields', which no variable may hide.
    of_types: BTreeSet<String>,
    /// Each function's name, after what it is for, with its definition.
    functions: Vec<(String, String, String)>,
    /// For objects, a value, and indices.
    pub n: String,
    pub m: String,
    pub x: String,
    pub i: String,
    pub j: String,
}

impl Words {
    pub fn new(points: &[Point], declared: Vec<String>) -> Self {
        let (mut users, mut of_types) = (BTreeSet::from_iter(declared), BTreeSet::new());
        for schema in points.iter().map(|point| &point.schema) {
            let name = |field: &Field| field.name.clone();
            users.extend(schema.sigs[0].fields.iter().map(name));
            of_types.extend(
                schema.sigs[1..]
                    .iter()
                    .flat_map(|sig| &sig.fields)
                    .map(name),
            );
            of_types.extend(schema.sigs.iter().map(|sig| sig.name.clone()));
            for own in &schema.enums {
                of_types.extend(own.values.iter().chain([&own.name]).cloned());
            }
        }
        users.extend(of_types.iter().cloned());
        let [n, m, x, i, j] = ["n", "m", "x", "i", "j"].map(|wish| unused(wish, &users));
        Self {
            given: [&n, &m, &x, &i, &j].map(String::clone).into(),
            users,
            of_types,
            functions: Vec::new(),
            n,
            m,
            x,
            i,
            j,
        }
    }

    /// A name for a paragraph. Unless `is_beside_the_spec`, it only has to be new in the output.
    pub fn claim(&mut self, wish: &str, is_beside_the_spec: bool) -> String {
        let mut name = spelling(wish);
        while is_beside_the_spec && self.users.contains(&name) || !self.given.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    /// The name of the function for `purpose`. `rest` follows that name in its definition.
    pub fn function(&mut self, purpose: &str, wish: &str, rest: &str) -> String {
        if let Some((_, name, _)) = self.functions.iter().find(|own| own.0 == purpose) {
            return name.clone();
        }
        let name = self.claim(wish, true);
        let definition = format!("fun {name}{rest}\n");
        self.functions
            .push((purpose.to_owned(), name.clone(), definition));
        name
    }

    /// Those of the functions that `text` needs.
    pub fn definitions(&self, text: &str) -> String {
        let mut used: BTreeSet<&str> = names(text).collect();
        let mut needed = Vec::new();
        // A function is added after those that it calls.
        for (_, name, definition) in self.functions.iter().rev() {
            if used.contains(name.as_str()) {
                used.extend(names(definition));
                needed.push(definition.as_str());
            }
        }
        needed.into_iter().rev().collect()
    }

    /// A function of `util/integer`, such as `plus`.
    pub fn arithmetic(&self, name: &str) -> String {
        let module = if self.users.contains(name) {
            "integer/"
        } else {
            ""
        };
        format!("{module}{name}")
    }

    /// The items of a sequence.
    pub fn items(&self, sequence: &str) -> String {
        let rest = if self.users.contains("elems") {
            "[univ]"
        } else {
            ".elems"
        };
        format!("{sequence}{rest}")
    }

    pub fn indices(&self, sequence: &str) -> String {
        let rest = if self.users.contains("inds") {
            "univ"
        } else {
            "inds"
        };
        format!("{sequence}.{rest}")
    }

    /// A variable for a value of this type, such as `list`.
    pub fn variable_for(&self, sig: &str) -> String {
        unused(&camel_case(sig), &(&self.given | &self.of_types))
    }
}

fn unused(wish: &str, taken: &BTreeSet<String>) -> String {
    let mut name = spelling(wish);
    while taken.contains(&name) {
        name.push('_');
    }
    name
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_name(letter))
}

/// `splitOff` for `split_off` or `SplitOff`.
pub fn camel_case(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    let mut text = String::new();
    for word in words.filter(|word| !word.is_empty()) {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        text += &if text.is_empty() {
            first.to_lowercase()
        } else {
            first.to_uppercase()
        };
        text += rest;
    }
    if text.starts_with(char::is_alphabetic) {
        text
    } else {
        format!("call{text}")
    }
}

/// `text` with `variable` for each `this`.
pub fn about(text: &str, variable: &str) -> String {
    let piece = |piece: &str| match piece.strip_prefix("this") {
        Some(rest) if !rest.starts_with(is_in_name) => format!("{variable}{rest}"),
        _ => piece.to_owned(),
    };
    text.split_inclusive(|letter| !is_in_name(letter))
        .map(piece)
        .collect()
}

/// `text` as it is written among these variables.
pub fn plain(text: &str, variables: &[&str]) -> String {
    let mut pieces = text.split('@');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if names(piece)
            .next()
            .is_some_and(|name| variables.contains(&name))
        {
            plain.push('@');
        }
        plain += piece;
    }
    plain
}

/// The value of `expr` after the call.
pub fn primed(expr: &str) -> String {
    match expr {
        "result" => expr.to_owned(),
        _ if expr.chars().all(is_in_name) => format!("{expr}'"),
        _ => format!("({expr})'"),
    }
}

pub fn union(parts: &[String]) -> String {
    match parts {
        [] => "none".to_owned(),
        [only] => only.clone(),
        _ => format!("({})", parts.join(" + ")),
    }
}

impl Point {
    /// What a predicate of this point starts with.
    pub fn heading(&self, name: &str, phase: Phase) -> String {
        if self.of_type.is_some() {
            return format!("pred {}.{name}", self.name);
        }
        let fields = match phase {
            Phase::Input => self.inputs(),
            Phase::Outcome => self.fields(),
        };
        let declare =
            |own: &Field| format!("{}: {}", own.name, Setup::bound(&self.schema, &own.shape));
        match Vec::from_iter(fields.iter().map(declare)).join(", ") {
            parameters if parameters.is_empty() => format!("pred {name}"),
            parameters => format!("pred {name}[{parameters}]"),
        }
    }

    /// `formula` as it is written in one of this point's predicates.
    pub fn plain(&self, formula: &str) -> String {
        let variables = self.fields().iter().map(|field| self.variable(field));
        plain(formula, &Vec::from_iter(variables))
    }
}
