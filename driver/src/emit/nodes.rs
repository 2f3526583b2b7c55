//! Pointers, and the variables for the objects that more than one of them leads to.

use smallscope_runtime::{ObjectId, Recipe, RustTypeId, Value};

use super::code::Code;
use super::names::bare;
use super::place::Place;
use super::sharing::Placement;
use super::values::Speller;

/// An object with a name.
#[derive(Clone)]
pub(super) struct Node {
    pub object: ObjectId,
    pub variable: String,
    pub rust_type: RustTypeId,
    /// `Rc` or `Arc`, as it is spelled. Without one, the variable is a `*mut` from a `Box`.
    pub counted: Option<String>,
}

impl Speller<'_> {
    pub fn boxed(&mut self, inner: RustTypeId, value: Value) -> Code {
        match self.aliased_box(inner, value) {
            Some(code) => code,
            None => Code::call(
                self.paths.of_prelude("Box") + "::new",
                self.value(inner, value, Place::NOWHERE),
            ),
        }
    }

    /// The box, if raw pointers lead into it.
    pub fn aliased_box(&mut self, inner: RustTypeId, value: Value) -> Option<Code> {
        let Value::Object(object) = value else {
            return None;
        };
        if self.placements[object.index()] != Placement::Variable || !self.is_object(inner) {
            return None;
        }
        let variable = self.node(object, inner, None);
        let boxed = self.paths.of_prelude("Box");
        let text = format!("unsafe {{ {boxed}::from_raw({variable}) }}");
        Some(Code::Link(text, object))
    }

    /// If not, a box around it is not the pointer that leads to the object.
    fn is_object(&self, id: RustTypeId) -> bool {
        match &self.rust_type(id).recipe {
            Recipe::Struct(_) | Recipe::Enum(_) | Recipe::Tuple(_) | Recipe::New(_) => true,
            Recipe::Cell(inner)
            | Recipe::Via(inner)
            | Recipe::Real(inner)
            | Recipe::Cow { owned: inner, .. } => self.is_object(*inner),
            Recipe::Transparent(constructor) => {
                (constructor.members.iter()).any(|member| self.is_object(member.rust_type))
            }
            _ => false,
        }
    }

    pub fn counted(&mut self, name: &str, inner: RustTypeId, value: Value) -> Code {
        let (object, path) = (target(value), self.paths.of_constructor(name));
        let placement = self.placements[object.index()];
        if placement == Placement::Inline {
            return Code::call(path + "::new", self.value(inner, value, Place::NOWHERE));
        }
        let variable = self.node(object, inner, Some(path.clone()));
        if placement == Placement::Variable {
            return Code::Link(format!("{path}::clone(&{variable})"), object);
        }
        let depth = self.depth.take();
        let content = self.value(inner, value, Place::NOWHERE);
        self.depth = depth;
        Code::call(
            path + "::new_cyclic",
            Code::after(format!("|{variable}| "), content),
        )
    }

    pub fn weak(&mut self, name: &str, inner: RustTypeId, value: Value, place: &Place) -> Code {
        let Value::Object(object) = value else {
            return Code::Text(self.paths.of_constructor(name) + "::new()");
        };
        let strong = match name.starts_with("alloc::sync") {
            true => self.paths.of_item("std::sync::Arc"),
            false => self.paths.of_item("std::rc::Rc"),
        };
        let variable = self.node(object, inner, Some(strong.clone()));
        if self.placements[object.index()] == Placement::Cyclic {
            return Code::Text(format!("{variable}.clone()"));
        }
        let link = Code::Link(format!("{strong}::downgrade(&{variable})"), object);
        place.patchable(link, || self.default())
    }

    pub fn raw(&mut self, name: &str, inner: RustTypeId, value: Value, place: &Place) -> Code {
        let null = match name.split(' ').next() {
            Some("*const") => Some("std::ptr::null()"),
            Some("*mut") => Some("std::ptr::null_mut()"),
            _ => None,
        };
        let (link, empty) = match (null, value) {
            (Some(null), Value::None) => return Code::Text(null.to_owned()),
            (Some(null), _) => {
                let cast = if name.starts_with("*const") {
                    ".cast_const()"
                } else {
                    ""
                };
                let (address, node) = self.address(target(value), inner);
                (Code::Link(address + cast, node), null.to_owned())
            }
            (None, _) => (
                self.non_null(name, inner, value, ".unwrap()"),
                self.paths.of_constructor(name) + "::dangling()",
            ),
        };
        place.patchable(link, || empty)
    }

    pub fn some(&mut self, inner: RustTypeId, value: Value) -> Code {
        let rust_type = self.rust_type(inner);
        match rust_type.recipe {
            Recipe::Raw(node) if bare(&rust_type.name) == "NonNull" => {
                self.non_null(&rust_type.name, node, value, "")
            }
            _ => Code::call(
                self.paths.of_prelude("Some"),
                self.value(inner, value, Place::NOWHERE),
            ),
        }
    }

    fn non_null(&mut self, name: &str, inner: RustTypeId, value: Value, suffix: &str) -> Code {
        let (address, node) = self.address(target(value), inner);
        let path = self.paths.of_constructor(name);
        Code::Link(format!("{path}::new({address}){suffix}"), node)
    }

    /// The object's variable, which is named at the first request.
    pub fn node(
        &mut self,
        object: ObjectId,
        rust_type: RustTypeId,
        counted: Option<String>,
    ) -> String {
        if let Some(known) = self.node_positions[object.index()] {
            return self.nodes[known].variable.clone();
        }
        self.node_positions[object.index()] = Some(self.nodes.len());
        let (sig, rank) = (self.heap.sig(object), self.ranks[object.index()]);
        let variable = self
            .variables
            .claim(&format!("{}{rank}", self.schema.sig(sig).name));
        self.nodes.push(Node {
            object,
            variable: variable.clone(),
            rust_type,
            counted,
        });
        variable
    }

    /// Each node that needs a statement of its own, with its content, in the heap's order.
    pub fn contents(&mut self) -> Vec<(Node, Code)> {
        let mut contents = Vec::new();
        let mut next = 0;
        while let Some(node) = self.nodes.get(next).cloned() {
            next += 1;
            if self.placements[node.object.index()] == Placement::Variable {
                let place = match node.counted {
                    Some(_) => Place::behind_counted(&node.variable),
                    None => Place::behind_raw(&node.variable),
                };
                let content = self.value(node.rust_type, Value::Object(node.object), &place);
                contents.push((node, content));
            }
        }
        contents.sort_by_key(|(node, _)| node.object);
        contents
    }
}

fn target(value: Value) -> ObjectId {
    match value {
        Value::Object(object) => object,
        _ => unreachable!("a pointer that cannot be null leads to an object"),
    }
}
