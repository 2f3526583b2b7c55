//! The Alloy declarations of the Rust types.

use alloy_lite::{DeclaredSig, Document, SourceFile};
use smallscope_runtime::{Form, Schema, Shape, Sig, SigId, SigKind, Target};

use crate::by_value;

pub const PARAMETER_SUFFIX: &str = "_of_call";

/// What messages call the generated text.
pub const SIGNATURES_FILE: &str = "<the Rust types>";
pub const BOOL_VALUES: [&str; 2] = ["False", "True"];

/// How the schema is spelled in one spec.
pub struct Spelling<'s> {
    pub schema: &'s Schema,
    declared: Vec<DeclaredSig>,
    /// The `one` signature whose fields are the arguments and the result.
    call: String,
    /// Whether `call` is a variable that stands for the only argument itself.
    is_rooted: bool,
    /// Whether the spec uses `byValue`, and does not define it.
    has_by_value: bool,
}

impl<'s> Spelling<'s> {
    pub fn new(schema: &'s Schema, document: &Document) -> Self {
        let declared = document.declared_sigs();
        let types = schema.sigs.iter().skip(1).map(|sig| &sig.name);
        let enums = schema
            .enums
            .iter()
            .flat_map(|item| item.values.iter().chain([&item.name]));
        let funcs = document.declared_funcs();
        let taken: Vec<&String> = types
            .chain(enums)
            .chain(&funcs)
            .chain(declared.iter().map(|sig| &sig.name))
            .collect();
        let mut call = String::from("Call");
        while taken.contains(&&call) {
            call.push('_');
        }
        let mut rust_fields = schema.sigs.iter().flat_map(|sig| &sig.fields);
        let has_by_value = schema.sigs.len() > 1
            && by_value::is_used(document)
            && rust_fields.all(|field| field.name != by_value::NAME);
        Self {
            schema,
            declared,
            call,
            is_rooted: false,
            has_by_value,
        }
    }

    /// For a spec that has no signature for the call, and calls its only argument `variable`.
    pub fn rooted(schema: &'s Schema, variable: &str) -> Self {
        Self {
            schema,
            declared: Vec::new(),
            call: variable.to_owned(),
            is_rooted: true,
            has_by_value: false,
        }
    }

    /// `name`, with underscores added until no signature or field of the schema has it.
    pub fn unused(&self, name: &str) -> String {
        let has_it = |sig: &Sig| sig.name == name || sig.fields.iter().any(|f| f.name == name);
        match self.schema.sigs.iter().any(has_it) {
            true => self.unused(&format!("{name}_")),
            false => name.to_owned(),
        }
    }

    pub fn declared(&self, name: &str) -> Option<&DeclaredSig> {
        self.declared
            .iter()
            .find(|sig| unqualified(&sig.name) == name)
    }

    pub fn sig(&self, sig: SigId) -> &str {
        match sig {
            SigId::CALL => &self.call,
            _ => &self.schema.sig(sig).name,
        }
    }

    /// A parameter's field has a suffix, so that it never makes one of the user's names ambiguous.
    pub fn field(&self, owner: SigId, index: usize) -> String {
        if owner == SigId::CALL && self.is_rooted {
            return "iden".to_owned();
        }
        let suffix = if owner == SigId::CALL {
            PARAMETER_SUFFIX
        } else {
            ""
        };
        format!("{}{suffix}", self.schema.sig(owner).fields[index].name)
    }

    pub fn target(&self, target: Target) -> &str {
        match target {
            Target::Int { .. } | Target::Float(_) | Target::Char => "Int",
            Target::Bool => "Bool",
            Target::String => "String",
            Target::Enum(id) => &self.schema.enums[id.index()].name,
            Target::Sig(sig) => self.sig(sig),
        }
    }

    /// What follows the colon of a field's declaration.
    pub fn bound(&self, shape: &Shape) -> String {
        let target = self.target(shape.target);
        match &shape.form {
            Form::One => target.to_owned(),
            Form::Lone => format!("lone {target}"),
            Form::Seq { .. } => format!("seq {target}"),
            Form::Set => format!("set {target}"),
            Form::Map { key } => format!("{} -> lone {target}", self.target(key.target)),
        }
    }

    pub fn declaration(&self, id: SigId) -> String {
        let (sig, name) = (self.schema.sig(id), self.sig(id));
        let head = match sig.kind {
            SigKind::Call => format!("one sig {name}"),
            SigKind::Enum { .. } => format!("abstract sig {name}"),
            SigKind::Variant { of } => format!("sig {name} extends {}", self.sig(of)),
            SigKind::Struct | SigKind::Tuple | SigKind::Wrapper => format!("sig {name}"),
        };
        let fields = sig.fields.iter().enumerate().map(|(index, field)| {
            let mut shape = field.shape.clone();
            if id == SigId::CALL && Some(index) == self.schema.result() && shape.form == Form::One {
                // There is none before the call.
                shape.form = Form::Lone;
            }
            format!(" {}: {}", self.field(id, index), self.bound(&shape))
        });
        let mut fields: Vec<String> = fields.collect();
        let Some(field) = self.by_value_field().filter(|_| id == SigId::CALL) else {
            return format!("{head} {{{} }}", fields.join(","));
        };
        let types = crate::extent::scoped_types(self.schema).map(|sig| self.sig(sig));
        let contents = format!("({}) -> lone String", Vec::from_iter(types).join(" + "));
        fields.push(format!(" {field}: {contents}"));
        format!(
            "{head} {{{} }} fun {}: {contents} {{ {name}.{field} }}",
            fields.join(","),
            by_value::NAME
        )
    }

    /// The field of the call's signature that holds `byValue`, if the spec uses that.
    pub fn by_value_field(&self) -> Option<String> {
        self.has_by_value
            .then(|| format!("{}{PARAMETER_SUFFIX}", by_value::NAME))
    }

    /// The signatures that the spec leaves out, one a line.
    pub fn missing_declarations(&self, document: &Document) -> String {
        let sigs = self
            .schema
            .sig_ids()
            .filter(|&sig| self.declared(self.sig(sig)).is_none());
        let mut lines: Vec<String> = sigs.map(|sig| self.declaration(sig)).collect();
        for item in &self.schema.enums {
            lines.extend(self.missing_enum(&item.name, item.values.iter().map(String::as_str)));
        }
        let is_boolean = |file: &SourceFile| file.is_library && file.name == "util/boolean.als";
        let has_bool = document.sources().files().iter().any(is_boolean)
            || BOOL_VALUES
                .iter()
                .any(|value| self.declared(value).is_some());
        if !has_bool {
            lines.extend(self.missing_enum("Bool", BOOL_VALUES.into_iter()));
        }
        lines.join("\n") + "\n"
    }

    /// Not an `enum` paragraph, whose ordering would bring a second `next` into scope.
    fn missing_enum<'v>(&self, name: &str, values: impl Iterator<Item = &'v str>) -> Vec<String> {
        if self.declared(name).is_some() {
            return Vec::new();
        }
        let values = values.filter(|value| self.declared(value).is_none());
        let values = values.map(|value| format!("one sig {value} extends {name} {{}}"));
        [format!("abstract sig {name} {{}}")]
            .into_iter()
            .chain(values)
            .collect()
    }
}

pub fn unqualified(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}
