//! The expressions for sequences, sets and maps, in the input's representation.

use smallscope_runtime::{Representation, RustTypeId, Value};

use super::code::Code;
use super::names::bare;
use super::place::Place;
use super::values::Speller;

/// A longer collection is made from an iterator, as an array would lie on the stack.
const LONGEST_ARRAY: usize = 64;
const SHORTEST_RUN: usize = 16;
/// Each part nests the iterator's type one level deeper.
const MOST_PARTS: usize = 24;

const WRAP: [&str; 3] = [
    "let half = items.len() / 2;",
    "items.make_contiguous().rotate_left(half);",
    "items.rotate_right(half);",
];

impl Speller<'_> {
    /// `columns` are the type of the items, or those of the keys and the values.
    pub fn collection(
        &mut self,
        name: &str,
        columns: &[RustTypeId],
        value: Value,
        place: &Place,
    ) -> Code {
        let values = match value {
            Value::List(list) => self.heap.list(list),
            _ => &[],
        };
        let kind = bare(name);
        let is_keyed = ["Set", "Map", "Heap"].iter().any(|end| kind.ends_with(end));
        let item = |row: &[Value]| {
            let cell = |(&id, &value)| self.value(id, value, Place::NOWHERE);
            let mut cells: Vec<Code> = columns.iter().zip(row).map(cell).collect();
            self.observes_nodes |= is_keyed && cells[0].uses(&|_| true);
            if cells.len() == 1 {
                cells.remove(0)
            } else {
                Code::tuple(cells)
            }
        };
        let items: Vec<Code> = values.chunks(columns.len()).map(item).collect();
        if name.starts_with('[') {
            return Code::List("[".to_owned(), items, "]");
        }
        let path = self.paths.of_constructor(name);
        let (empty, open, close) = match kind {
            "Vec" => ("vec![]".to_owned(), "vec![".to_owned(), "]"),
            // Unlike `new` and `from`, these suit every hasher.
            "HashSet" | "HashMap" => (
                format!("{path}::default()"),
                format!("{path}::from_iter(["),
                "])",
            ),
            "Box" => (format!("{path}::default()"), format!("{path}::new(["), "])"),
            "Rc" | "Arc" => (
                format!("{path}::default()"),
                format!("{path}::from(["),
                "])",
            ),
            _ => (format!("{path}::new()"), format!("{path}::from(["), "])"),
        };
        let code = match items.len() {
            0 => return self.represented(kind, Code::Text(empty)),
            1..=LONGEST_ARRAY => Code::List(open, items, close),
            _ => Code::call(path + "::from_iter", iterator(items)),
        };
        place.patchable(self.represented(kind, code), || empty)
    }

    /// Lays a collection or a string out as a2j does. `kind` is its type's bare name.
    pub fn represented(&self, kind: &str, code: Code) -> Code {
        let statements = match (self.heap.representation(), kind) {
            (Representation::SpareCapacity, "Vec" | "VecDeque" | "BinaryHeap" | "String") => {
                vec![format!("items.reserve_exact({});", Representation::SPARE)]
            }
            (Representation::Wrapped, "VecDeque") => WRAP.map(str::to_owned).into(),
            _ => return code,
        };
        Code::Changed(Box::new(code), statements)
    }
}

/// A `&str`, in which each long run of one character is written once.
pub(super) fn text(text: &str) -> String {
    let letters = Vec::from_iter(text.chars());
    let runs = Vec::from_iter(letters.chunk_by(char::eq));
    let is_short = |run: &[char]| run.len() <= LONGEST_ARRAY;
    if runs.iter().all(|run| is_short(run)) {
        return format!("{text:?}");
    }
    let parts = runs
        .chunk_by(|left, right| is_short(left) && is_short(right))
        .map(|part| match is_short(part[0]) {
            true => format!("{:?}", String::from_iter(part.concat())),
            false => format!("&*{:?}.repeat({})", part[0][0].to_string(), part[0].len()),
        });
    format!("[{}].concat().as_str()", Vec::from_iter(parts).join(", "))
}

/// An iterator over the items, in which each long run of equal ones is written once.
fn iterator(items: Vec<Code>) -> Code {
    let listed = |items: Vec<Code>| Code::List("vec![".to_owned(), items, "]");
    let (mut parts, mut others) = (Vec::new(), Vec::new());
    for run in items.chunk_by(Code::eq) {
        if run.len() < SHORTEST_RUN || parts.len() > MOST_PARTS {
            others.extend_from_slice(run);
            continue;
        }
        if !others.is_empty() {
            parts.push(listed(std::mem::take(&mut others)));
        }
        let open = format!("(0..{}).map(|_| ", run.len());
        parts.push(Code::Around(open, Box::new(run[0].clone()), ")".to_owned()));
    }
    if !others.is_empty() {
        parts.push(listed(others));
    }
    let chain =
        |first, second| Code::List("std::iter::chain(".to_owned(), vec![first, second], ")");
    parts
        .into_iter()
        .reduce(chain)
        .unwrap_or_else(|| listed(Vec::new()))
}
