//! The expression for each value of a heap, by its type's recipe.

use smallscope_runtime::{
    Constructor, Float, Heap, Recipe, Representation, RustType, RustTypeId, Schema, Value,
};

use super::code::Code;
use super::names::{Paths, Variables, bare};
use super::nodes::Node;
use super::place::Place;
use super::sharing::{Placement, placements};

/// A struct that lies within this many others gets a statement of its own.
const DEEPEST: usize = 12;

pub(super) struct Speller<'a> {
    pub schema: &'a Schema,
    /// With positions for its indices.
    pub heap: &'a Heap,
    pub paths: &'a mut Paths,
    pub variables: &'a mut Variables,
    pub placements: Vec<Placement>,
    /// The objects that have a name, in the order in which they were met.
    pub nodes: Vec<Node>,
    /// Whether building a key or a model may follow a pointer to a node.
    pub observes_nodes: bool,
    /// By object: its position in `nodes`, and its rank among the objects of its signature.
    pub node_positions: Vec<Option<usize>>,
    pub ranks: Vec<usize>,
    /// How many structs enclose the current expression, unless a closure does.
    pub depth: Option<usize>,
    hoisted: usize,
}

impl<'a> Speller<'a> {
    pub fn new(
        schema: &'a Schema,
        heap: &'a Heap,
        paths: &'a mut Paths,
        variables: &'a mut Variables,
    ) -> Self {
        let mut counts = vec![0; schema.sigs.len()];
        let rank = |object| {
            counts[heap.sig(object).index()] += 1;
            counts[heap.sig(object).index()] - 1
        };
        Self {
            schema,
            heap,
            paths,
            variables,
            placements: placements(schema, heap),
            nodes: Vec::new(),
            observes_nodes: false,
            node_positions: vec![None; heap.object_count()],
            ranks: heap.objects().map(rank).collect(),
            depth: Some(0),
            hoisted: 0,
        }
    }

    pub fn rust_type(&self, id: RustTypeId) -> &'a RustType {
        &self.schema.recipes.types[id]
    }

    pub fn value(&mut self, id: RustTypeId, value: Value, place: &Place) -> Code {
        let RustType { name, recipe } = self.rust_type(id);
        match recipe {
            Recipe::Scalar => {
                let code = Code::Text(self.scalar(name, value));
                self.represented(bare(name), code)
            }
            Recipe::New(parts) => {
                let members = parts.iter().map(|&part| (Place::NOWHERE.clone(), part));
                let arguments = self.members(members, self.slots(value));
                Code::List(self.paths.of_constructor(name) + "::new(", arguments, ")")
            }
            &Recipe::Cow { owned, can_borrow } => {
                let (path, content) = (
                    self.paths.of_constructor(name),
                    self.value(owned, value, Place::NOWHERE),
                );
                match can_borrow && self.heap.representation() == Representation::Borrowed {
                    true => Code::Around(
                        path + "::Borrowed(&*",
                        Box::new(content),
                        ".leak())".to_owned(),
                    ),
                    false => Code::call(path + "::Owned", content),
                }
            }
            Recipe::Unit => Code::Text(self.paths.of_constructor(name)),
            Recipe::Skipped(source) if source == "Default::default()" => Code::Text(self.default()),
            Recipe::Skipped(source) => Code::Text(source.clone()),
            Recipe::Wrapper(inner) => {
                let content = self.slots(value).first().copied();
                self.value(*inner, content.unwrap_or(Value::None), place)
            }
            Recipe::Option(_) if value == Value::None => Code::Text(self.paths.of_prelude("None")),
            Recipe::Option(inner) => {
                place.patchable(self.some(*inner, value), || self.paths.of_prelude("None"))
            }
            Recipe::Tuple(parts) => {
                let members = parts.iter().enumerate();
                let members = members.map(|(index, &part)| (place.field(&index.to_string()), part));
                Code::tuple(self.members(members, self.slots(value)))
            }
            Recipe::Items(item) => self.collection(name, &[*item], value, place),
            Recipe::Map(key, item) => self.collection(name, &[*key, *item], value, place),
            Recipe::Cell(inner) => {
                let content = self.value(*inner, value, &place.inside(bare(name)));
                let function = if bare(name) == "Pin" {
                    "::from"
                } else {
                    "::new"
                };
                Code::call(self.paths.of_constructor(name) + function, content)
            }
            Recipe::Box(inner) => self.boxed(*inner, value),
            Recipe::Counted(inner) => self.counted(name, *inner, value),
            Recipe::Weak(inner) => self.weak(name, *inner, value, place),
            Recipe::Raw(inner) => self.raw(name, *inner, value, place),
            Recipe::Pinned(inner) => self.value(*inner, value, place),
            Recipe::Single(item) => self.single(*item, value),
            Recipe::Buffer { .. } => unreachable!("a buffer is written with the fields beside it"),
            Recipe::Via(model) => {
                let via = self.paths.of_type(name).replacen('<', "::<", 1);
                Code::call(via, self.real(*model, value))
            }
            Recipe::Real(model) => self.real(*model, value),
            Recipe::Struct(constructor) => {
                let path = self.paths.of_constructor(name);
                self.record(path, constructor, self.slots(value), place)
            }
            Recipe::Transparent(constructor) => {
                let path = self.paths.of_constructor(name);
                self.record(path, constructor, &[value], place)
            }
            Recipe::Enum(variants) => self.variant(name, variants, value),
        }
    }

    pub fn default(&self) -> String {
        self.paths.of_prelude("Default") + "::default()"
    }

    fn slots(&self, value: Value) -> &'a [Value] {
        match value {
            Value::Object(object) => self.heap.slots(object),
            _ => &[],
        }
    }

    fn scalar(&mut self, name: &str, value: Value) -> String {
        match (value, bare(name)) {
            (Value::Text(text), _) => {
                let text = super::collections::text(self.heap.text(text));
                format!("{}::from({text})", self.paths.of_constructor(name))
            }
            (Value::Int(key), "Item") => format!("{}::new({key})", self.paths.of_constructor(name)),
            (Value::Int(int), "bool") => (int != 0).to_string(),
            (Value::Int(int), "char") => {
                format!("{:?}", char::from_u32(int as u32).unwrap_or_default())
            }
            (Value::Int(code), "f32" | "f64") => {
                float(Float::of_code(code).expect("the heap fits its schema"))
            }
            (Value::Int(int), "NonZero") => {
                let int = integer(
                    name.trim_end_matches('>')
                        .rsplit('<')
                        .next()
                        .unwrap_or(name),
                    int,
                );
                format!("{}::new({int}).unwrap()", self.paths.of_constructor(name))
            }
            (Value::Int(int), "Key" | "Token") => {
                format!("{}::new({int})", self.paths.of_constructor(name))
            }
            (Value::Int(index), "Ordering") => {
                let variant = ["Less", "Equal", "Greater"][index as usize];
                format!("{}::{variant}", self.paths.of_constructor(name))
            }
            (Value::Int(int), _) => integer(name, int),
            _ => unreachable!("a scalar is an integer or a text"),
        }
    }

    /// The members that take a slot take the next one each.
    pub fn members(
        &mut self,
        members: impl Iterator<Item = (Place, RustTypeId)>,
        slots: &[Value],
    ) -> Vec<Code> {
        let mut slots = slots.iter().copied();
        let member = |(place, id)| {
            let value = self.has_slot(id).then(|| slots.next()).flatten();
            self.value(id, value.unwrap_or(Value::None), &place)
        };
        members.map(member).collect()
    }

    pub fn has_slot(&self, id: RustTypeId) -> bool {
        match &self.rust_type(id).recipe {
            Recipe::Unit | Recipe::Skipped(_) => false,
            Recipe::Cell(inner)
            | Recipe::Box(inner)
            | Recipe::Via(inner)
            | Recipe::Real(inner)
            | Recipe::Cow { owned: inner, .. } => self.has_slot(*inner),
            Recipe::Transparent(constructor) => {
                (constructor.members.iter()).any(|member| self.has_slot(member.rust_type))
            }
            _ => true,
        }
    }

    fn record(
        &mut self,
        path: String,
        record: &Constructor,
        slots: &[Value],
        place: &Place,
    ) -> Code {
        let members = record.members.iter();
        let outer = self.depth;
        self.depth = outer.map(|depth| depth % DEEPEST + 1);
        let values = self.fields(record, slots, place);
        self.depth = outer;
        let code = match record.members.first() {
            None if record.is_bare => Code::Text(path),
            None => Code::Text(path + " {}"),
            Some(first) if first.name == "0" => Code::List(path + "(", values, ")"),
            Some(_) => {
                let labels = members.map(|member| format!("{}: ", member.name));
                let fields = labels
                    .zip(values)
                    .map(|(label, value)| Code::after(label, value));
                Code::List(path + " {", fields.collect(), "}")
            }
        };
        if outer != Some(DEEPEST) || matches!(code, Code::Text(_)) {
            return code;
        }
        self.hoisted += 1;
        let variable = self.variables.claim(&format!("part{}", self.hoisted));
        Code::Hoisted(variable, Box::new(code))
    }

    fn variant(&mut self, name: &str, variants: &[Constructor], value: Value) -> Code {
        let variant = &variants[match value {
            Value::Int(index) => index as usize,
            Value::Object(object) => {
                let sig = self.heap.sig(object);
                sig.index() - self.schema.top_level(sig).index() - 1
            }
            _ => unreachable!("an enum is an index or an object"),
        }];
        let path = match name.starts_with("core::result::Result<") {
            true => self.paths.of_prelude(&variant.name),
            false => format!("{}::{}", self.paths.of_constructor(name), variant.name),
        };
        self.record(path, variant, self.slots(value), Place::NOWHERE)
    }

    fn real(&mut self, model: RustTypeId, value: Value) -> Code {
        let model = self.value(model, value, Place::NOWHERE);
        self.observes_nodes |= model.uses(&|_| true);
        Code::call("smallscope::Model::into_real", model)
    }
}

/// The ends of a wide type's range go by their names.
fn integer(type_name: &str, int: i128) -> String {
    if type_name == "u128" {
        return match int as u128 {
            u128::MAX => "u128::MAX".to_owned(),
            int => int.to_string(),
        };
    }
    let bits = type_name[1..].parse().unwrap_or(usize::BITS);
    let magnitude = bits - u32::from(type_name.starts_with('i'));
    let max = i128::MAX.checked_shr(127_u32.wrapping_sub(magnitude));
    match max.filter(|_| bits > 8) {
        Some(max) if int == max => format!("{type_name}::MAX"),
        Some(max) if int == -max - 1 => format!("{type_name}::MIN"),
        _ => int.to_string(),
    }
}

/// `f64::NAN` promises no particular bits, so a NaN is always written by its own.
fn float(float: Float) -> String {
    let name = float.precision().name();
    match float.value() {
        f64::INFINITY => format!("{name}::INFINITY"),
        f64::NEG_INFINITY => format!("{name}::NEG_INFINITY"),
        value if value.is_nan() => format!("{name}::from_bits({:#x}) /* NaN */", float.bits()),
        _ => float.to_string(),
    }
}
