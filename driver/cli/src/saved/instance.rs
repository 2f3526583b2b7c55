//! An instance in the JSON form of `gen` and `run`.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use smallscope_report::Datum;

const FORMAT: u32 = 1;

pub type Tuples = Vec<Vec<Datum>>;

#[derive(Deserialize)]
pub struct Instance {
    #[serde(skip)]
    pub command: Option<String>,
    #[serde(skip)]
    size: Option<u64>,
    pub bit_width: Option<u32>,
    #[serde(default)]
    pub integers: Vec<i128>,
    pub max_seq: usize,
    pub strings: Vec<String>,
    pub sigs: BTreeMap<String, Vec<Datum>>,
    /// By `Sig.field`, in the order of their declarations.
    #[serde(deserialize_with = "in_order")]
    pub fields: Vec<(String, Tuples)>,
    /// The signatures that are declared with `in` or `=`.
    #[serde(default)]
    pub subsets: Vec<String>,
    pub orders: Vec<Order>,
    #[serde(default)]
    pub witnesses: Vec<Witness>,
}

#[derive(Deserialize)]
pub struct Order {
    pub sig: String,
    pub next: Tuples,
}

#[derive(Deserialize)]
pub struct Witness {
    pub name: String,
    pub tuples: Tuples,
}

#[derive(Deserialize)]
struct Line {
    instance: Instance,
}

impl Instance {
    /// `line` is one of `gen` or `run`, or only its `instance`.
    pub(super) fn read(line: &Value, text: &str) -> Result<Self, String> {
        let own = line.get("instance").unwrap_or(line);
        if own["format"] != FORMAT {
            return Err(format!(
                "it has format {}, but only format {FORMAT} can be read",
                own["format"]
            ));
        }
        let instance = match line.get("instance") {
            Some(_) => serde_json::from_str(text).map(|line: Line| line.instance),
            None => serde_json::from_str(text),
        };
        let instance: Self = instance.map_err(|error| error.to_string())?;
        let orders = instance
            .orders
            .iter()
            .map(|order| (&order.sig, &order.next));
        let mut relations = instance
            .fields
            .iter()
            .map(|(name, tuples)| (name, tuples))
            .chain(orders);
        let is_ragged = |tuples: &Tuples| {
            tuples
                .iter()
                .any(|tuple| tuple.len() < 2 || tuple.len() != tuples[0].len())
        };
        if let Some((name, _)) = relations.find(|(_, tuples)| is_ragged(tuples)) {
            return Err(format!("a tuple of `{name}` has the wrong length"));
        }
        Ok(Self {
            command: line["command"].as_str().map(str::to_owned),
            size: line["size"].as_u64(),
            ..instance
        })
    }

    pub fn title(&self, number: usize) -> String {
        let command = self.command.as_ref().map(|command| format!("{command}: "));
        // Where every scope is exact, every size is 0.
        let size = self
            .size
            .filter(|&size| size > 0)
            .map(|size| format!(" (size {size})"));
        format!(
            "{}instance {number}{}",
            command.unwrap_or_default(),
            size.unwrap_or_default()
        )
    }
}

/// A JSON object is usually read into a sorted map, which would swap `low` and `high`.
fn in_order<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<(String, Tuples)>, D::Error> {
    struct Entries;

    impl<'de> Visitor<'de> for Entries {
        type Value = Vec<(String, Tuples)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object of fields")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }

    from.deserialize_map(Entries)
}
