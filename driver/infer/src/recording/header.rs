//! A recording's first line, and the types that several recordings share.

use std::collections::BTreeSet;

use serde::Deserialize;
use smallscope_report::Datum;
use smallscope_runtime as runtime;

const MAX_TYPES: usize = 1000;
const MAX_ARRAY: usize = 1024;

#[derive(Clone, PartialEq, Deserialize)]
pub struct Header {
    pub name: String,
    pub parameters: Vec<Field>,
    pub result: Option<Field>,
    #[serde(flatten)]
    pub types: Types,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
pub struct Types {
    /// An enum's variants follow it.
    pub signatures: Vec<Signature>,
    pub enums: Vec<Enum>,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Signature {
    pub name: String,
    pub rust: String,
    pub kind: Kind,
    pub fields: Vec<Field>,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Enum {
    pub name: String,
    pub rust: String,
    pub values: Vec<String>,
    pub rust_values: Vec<String>,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Field {
    pub name: String,
    pub form: smallscope_report::Form,
    pub length: Option<usize>,
    pub key: Option<Items>,
    pub passing: Option<Passing>,
    #[serde(flatten)]
    pub items: Items,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Items {
    pub target: String,
    pub range: Option<[Datum; 2]>,
    #[serde(default)]
    pub char: bool,
    #[serde(default)]
    pub non_zero: bool,
    pub hold: Option<Hold>,
    #[serde(default)]
    pub storage: u32,
    #[serde(default)]
    pub cell: bool,
    pub values: Option<Vec<Datum>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Struct,
    Enum,
    Variant,
    Tuple,
    Wrapper,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Passing {
    Value,
    Shared,
    Mutable,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hold {
    Inline,
    Box,
    Rc,
    Weak,
    Raw,
    Arena,
    Index,
    Borrow,
}

impl Header {
    /// Its names become Alloy text, so each must be one name there.
    pub fn validate(&self) -> Result<(), String> {
        let Types { signatures, enums } = &self.types;
        if signatures.len() + enums.len() > MAX_TYPES {
            return Err(format!("it has more than {MAX_TYPES} types"));
        }
        let built_in = ["Bool", "True", "False"].map(String::from);
        are_distinct_names(self.types.names().chain(&built_in))?;
        let call = Vec::from_iter(self.parameters.iter().chain(&self.result).cloned());
        for fields in signatures.iter().map(|sig| &sig.fields).chain([&call]) {
            are_distinct_names(fields.iter().map(|field| &field.name))?;
            if let Some(field) = fields.iter().find(|own| own.length > Some(MAX_ARRAY)) {
                let name = &field.name;
                return Err(format!("`{name}` has more than {MAX_ARRAY} items"));
            }
        }
        if self.result.as_ref().is_some_and(|own| own.name != "result") {
            return Err("its result is not named `result`".to_owned());
        }
        match enums
            .iter()
            .find(|own| own.values.len() != own.rust_values.len())
        {
            Some(own) => Err(format!("`{}` lacks a value's Rust name", own.name)),
            None => Ok(()),
        }
    }
}

fn are_distinct_names<'n>(names: impl Iterator<Item = &'n String>) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    for name in names {
        let is_word = name.chars().all(crate::words::is_in_name) && !name.is_empty();
        if !is_word || runtime::spelling(name) != *name {
            return Err(format!("{name:?} cannot be a name in a spec"));
        }
        if !seen.insert(name) {
            return Err(format!("the name `{name}` is taken"));
        }
    }
    Ok(())
}

impl Types {
    fn names(&self) -> impl Iterator<Item = &String> {
        let enums = self.enums.iter();
        let enums = enums.flat_map(|own| own.values.iter().chain([&own.name]));
        self.signatures.iter().map(|sig| &sig.name).chain(enums)
    }

    /// Each struct, and each enum with its variants.
    fn families(&self) -> impl Iterator<Item = &[Signature]> {
        (self.signatures).chunk_by(|_, next| next.kind == Kind::Variant)
    }

    /// Adds the types that are new. Fails with a name that would then stand for two.
    pub fn merge(&mut self, other: &Types) -> Result<(), String> {
        let taken: BTreeSet<String> = self.names().cloned().collect();
        let mut new = Types::default();
        for family in other.families() {
            if !self.families().any(|known| is_same_family(known, family)) {
                new.signatures.extend_from_slice(family);
            }
        }
        let enums = other.enums.iter().filter(|own| !self.enums.contains(own));
        new.enums.extend(enums.cloned());
        if let Some(name) = new.names().find(|name| taken.contains(*name)) {
            return Err(name.clone());
        }
        self.signatures.append(&mut new.signatures);
        self.enums.append(&mut new.enums);
        Ok(())
    }
}

/// How objects are held is left out, as that depends on which other types a call has.
fn is_same_family(first: &[Signature], second: &[Signature]) -> bool {
    let outline = |family: &[Signature]| {
        let mut family = family.to_vec();
        for field in family.iter_mut().flat_map(|sig| &mut sig.fields) {
            for items in field.key.iter_mut().chain([&mut field.items]) {
                (items.hold, items.storage) = (None, 0);
            }
        }
        family
    };
    first[0].name == second[0].name && outline(first) == outline(second)
}
