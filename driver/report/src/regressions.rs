//! The text of a regression file: JSON with one object a line, so that it reads and merges well.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Content, FieldType, Object, Record, Signature, State, StoredRepresentation};

const VERSION: u64 = 1;
const ABOUT: &str =
    "Inputs on which a check once failed. smallscope replays them first. Commit this file.";
/// A saved input keeps this many characters of its counterexample's headline.
const HEADLINE_CHARACTERS: usize = 200;

type Fields = BTreeMap<String, Content>;

#[derive(Deserialize)]
struct Header {
    version: u64,
}

/// The contents of a file. An unknown field is refused, as writing the file again would lose it.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Regressions {
    #[serde(rename = "version")]
    _version: u64,
    #[serde(rename = "about", default)]
    _about: String,
    pub inputs: Vec<Saved>,
    /// By the name of a check.
    #[serde(default)]
    pub types: BTreeMap<String, Types>,
}

/// The types of a check's inputs, for showing them without the Rust code. Replaying ignores them.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Types {
    pub spec: Option<String>,
    pub parameters: Vec<FieldType>,
    pub signatures: Vec<Signature>,
}

/// One saved input.
#[derive(Clone, Deserialize)]
#[serde(from = "Entry")]
pub struct Saved {
    pub check: String,
    pub scope: usize,
    /// How it failed. It is only for the reader.
    pub failure: String,
    /// Its objects are sorted by name.
    pub state: State,
}

/// A saved input as the file spells it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    check: String,
    scope: usize,
    #[serde(default)]
    failure: String,
    arguments: Fields,
    /// By name, such as `Node$0`, which starts with the signature's.
    objects: BTreeMap<String, Fields>,
    #[serde(default)]
    representation: Option<StoredRepresentation>,
}

impl From<Entry> for Saved {
    fn from(entry: Entry) -> Self {
        let object = |(name, fields): (String, Fields)| Object {
            sig: name.rsplit_once('$').unwrap_or_default().0.to_owned(),
            name,
            fields,
        };
        Self {
            check: entry.check,
            scope: entry.scope,
            failure: entry.failure,
            state: State {
                arguments: entry.arguments,
                objects: entry.objects.into_iter().map(object).collect(),
                representation: entry.representation,
            },
        }
    }
}

impl Saved {
    /// The input of a counterexample.
    pub fn of(record: &Record) -> Self {
        let headline = record.headline();
        let failure = headline.lines().next().unwrap_or_default();
        let mut state = record.before.clone();
        state.objects.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            check: record.name.clone(),
            scope: record.scope,
            failure: failure.chars().take(HEADLINE_CHARACTERS).collect(),
            state,
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.check == other.check && self.state == other.state
    }

    fn text(&self) -> String {
        let object = |own: &Object| format!("{}: {}", json(&own.name), line(&own.fields));
        let objects: Vec<String> = self.state.objects.iter().map(object).collect();
        let mut members = vec![
            format!("\"check\": {}", json(&self.check)),
            format!("\"scope\": {}", self.scope),
            format!("\"failure\": {}", json(&self.failure)),
            format!("\"arguments\": {}", line(&self.state.arguments)),
            format!("\"objects\": {{{}}}", lines(&objects, 3)),
        ];
        let representation = self.state.representation.iter();
        members.extend(representation.map(|own| format!("\"representation\": {}", json(own))));
        format!("{{{}}}", lines(&members, 2))
    }
}

impl Regressions {
    /// `name` is the file's, for the message that says what is wrong with it.
    pub fn parse(name: &str, text: &str) -> Result<Self, String> {
        let damaged = |error: serde_json::Error| {
            let (line, column, message) = (error.line(), error.column().max(1), error.to_string());
            let message = message
                .rsplit_once(" at line ")
                .map_or(&*message, |parts| parts.0);
            format!(
                "{name}:{line}:{column}: the regression file is damaged: {message}\n\
                 The file was left as it is. Repair it, restore it from git, or delete it."
            )
        };
        let Header { version } = serde_json::from_str(text).map_err(damaged)?;
        if version != VERSION {
            return Err(format!(
                "{name}: the regression file has version {version}, but this smallscope reads only \
                 version {VERSION}\nThe file was left as it is. Upgrade smallscope."
            ));
        }
        serde_json::from_str(text).map_err(damaged)
    }

    /// Adds `input`, whose types `record` has, unless it is there already. Says whether it did.
    pub fn add(&mut self, input: Saved, record: &Record) -> bool {
        let types = Types {
            spec: record.spec.clone(),
            parameters: record.parameters.clone(),
            signatures: record.signatures.clone(),
        };
        self.types.insert(input.check.clone(), types);
        let is_new = !self.inputs.iter().any(|known| known.is_same(&input));
        self.inputs.extend(is_new.then_some(input));
        is_new
    }

    pub fn text(&self) -> String {
        let inputs: Vec<String> = self.inputs.iter().map(Saved::text).collect();
        let types = |(check, own)| format!("{}: {}", json(check), json(own));
        let types: Vec<String> = self.types.iter().map(types).collect();
        let members = [
            format!("\"version\": {VERSION}"),
            format!("\"about\": {}", json(&ABOUT)),
            format!("\"inputs\": [{}]", lines(&inputs, 1)),
            format!("\"types\": {{{}}}", lines(&types, 1)),
        ];
        format!("{{{}}}\n", lines(&members, 0))
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

fn line(fields: &Fields) -> String {
    let field = |(name, content)| format!("{}: {}", json(name), json(content));
    format!(
        "{{{}}}",
        fields.iter().map(field).collect::<Vec<_>>().join(", ")
    )
}

/// What goes between two brackets that stand `depth` levels in.
fn lines(items: &[String], depth: usize) -> String {
    if items.is_empty() {
        return String::new();
    }
    let margin = "  ".repeat(depth);
    format!(
        "\n  {margin}{}\n{margin}",
        items.join(&format!(",\n  {margin}"))
    )
}
