//! One state as named objects, and the signatures that describe them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use smallscope_runtime::{Float, Precision};

use crate::abbreviate;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    pub name: String,
    /// The enum of which it is a variant or a value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extends: Option<String>,
    /// In the order of their declarations.
    pub fields: Vec<FieldType>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FieldType {
    pub name: String,
    pub form: Form,
    /// A signature, `Int`, `f32`, `f64`, `Bool`, `Char` or `String`.
    pub target: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Whether it holds its objects by value. Those have other names after the call.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_inline: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    One,
    Lone,
    Seq,
    Set,
    Map,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    /// Before the call, every parameter. After it, those that it did not consume, and `result`.
    pub arguments: BTreeMap<String, Content>,
    pub objects: Vec<Object>,
    /// How an input is laid out, unless in the usual way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub representation: Option<StoredRepresentation>,
}

/// A [`Representation`](smallscope_runtime::Representation) that names its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredRepresentation {
    SpareCapacity,
    Wrapped,
    Borrowed,
    Aliased(String, String),
}

impl fmt::Display for StoredRepresentation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SpareCapacity => {
                f.write_str("each collection or string that can grow has spare capacity")
            }
            Self::Wrapped => f.write_str("each `VecDeque` wraps around the end of its buffer"),
            Self::Borrowed => f.write_str("each `Cow` is borrowed"),
            Self::Aliased(first, second) => {
                write!(f, "`{first}` and `{second}` refer to one value")
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Object {
    /// Such as `Node$0`. An object that outlives the call has one name in both states.
    pub name: String,
    pub sig: String,
    pub fields: BTreeMap<String, Content>,
}

/// What a field holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Content {
    Nothing,
    One(Datum),
    /// A sequence, a set, or any empty collection.
    Items(Vec<Datum>),
    Entries(Vec<(Datum, Datum)>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "Value", try_from = "Value")]
pub enum Datum {
    Int(i128),
    /// A `u128` above `i128::MAX`.
    Huge(u128),
    Float(Float),
    Bool(bool),
    Char(char),
    Text(String),
    /// An object, or a value of an enum without data.
    Name(String),
}

impl FieldType {
    /// Whether it is no collection.
    pub fn is_single(&self) -> bool {
        matches!(self.form, Form::One | Form::Lone)
    }
}

impl State {
    pub fn object(&self, datum: &Datum) -> Option<&Object> {
        let Datum::Name(name) = datum else {
            return None;
        };
        self.objects.iter().find(|object| object.name == *name)
    }
}

impl Datum {
    /// An integer of a spec, which may stand for a float.
    pub fn of_int(int: i128) -> Self {
        Float::of_code(int).map_or(Datum::Int(int), Datum::Float)
    }
}

impl Content {
    /// A map's keys and values alternate.
    pub fn data(&self) -> Vec<&Datum> {
        match self {
            Content::Nothing => Vec::new(),
            Content::One(datum) => vec![datum],
            Content::Items(items) => items.iter().collect(),
            Content::Entries(entries) => entries
                .iter()
                .flat_map(|(key, value)| [key, value])
                .collect(),
        }
    }
}

impl From<Datum> for Value {
    fn from(datum: Datum) -> Value {
        match datum {
            // Most readers of JSON would round a wider integer.
            Datum::Int(int) => {
                i64::try_from(int).map_or_else(|_| json!({ "int": int.to_string() }), Value::from)
            }
            Datum::Huge(int) => json!({ "int": int.to_string() }),
            Datum::Float(float) => json!({ float.precision().name(): float.to_string() }),
            Datum::Bool(truth) => truth.into(),
            Datum::Char(letter) => json!({ "char": letter }),
            Datum::Text(text) => json!({ "string": text }),
            Datum::Name(name) => name.into(),
        }
    }
}

impl TryFrom<Value> for Datum {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let tagged = |tag| value.get(tag).and_then(Value::as_str);
        let float = |precision: Precision| precision.parse(tagged(precision.name())?);
        (value.as_i64().map(|int| Datum::Int(int.into())))
            .or_else(|| value.as_bool().map(Datum::Bool))
            .or_else(|| value.as_str().map(|name| Datum::Name(name.to_owned())))
            .or_else(|| tagged("int")?.parse().ok().map(Datum::Int))
            .or_else(|| tagged("int")?.parse().ok().map(Datum::Huge))
            .or_else(|| {
                float(Precision::Single)
                    .or(float(Precision::Double))
                    .map(Datum::Float)
            })
            .or_else(|| tagged("char")?.parse().ok().map(Datum::Char))
            .or_else(|| tagged("string").map(|text| Datum::Text(text.to_owned())))
            .ok_or_else(|| format!("{value} is no value of a field"))
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Datum::Int(int) => write!(f, "{int}"),
            Datum::Huge(int) => write!(f, "{int}"),
            Datum::Float(float) => write!(f, "{float}"),
            Datum::Bool(truth) => write!(f, "{truth}"),
            Datum::Char(letter) => write!(f, "{letter:?}"),
            Datum::Text(text) => f.write_str(&abbreviate::text(text)),
            Datum::Name(name) => f.write_str(name),
        }
    }
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Content::Nothing => f.write_str("none"),
            Content::One(datum) => datum.fmt(f),
            Content::Items(items) => write!(f, "[{}]", abbreviate::items(items, Datum::to_string)),
            Content::Entries(entries) => {
                let entry = |(key, value): &(Datum, Datum)| format!("{key}: {value}");
                write!(f, "{{{}}}", abbreviate::items(entries, entry))
            }
        }
    }
}
