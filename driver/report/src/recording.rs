//! The first line of a recording: all that inference must know of the Rust types.

use serde_json::{Value, json};
use smallscope_runtime::{
    Field, Form, Hold, Literal, Passing, Schema, Shape, Sig, SigId, SigKind, Target,
};

use crate::Datum;

/// The version of the stored form.
pub const VERSION: u32 = 1;

pub fn header(name: &str, schema: &Schema) -> String {
    let fields = &schema.sig(SigId::CALL).fields;
    let parameter = |(own, passing): (&Field, &Passing)| {
        let mut json = field(schema, own);
        json["passing"] = json!(match passing {
            Passing::Value => "value",
            Passing::Shared => "shared",
            Passing::Mutable => "mutable",
        });
        json
    };
    let signatures = schema.sigs[1..].iter().map(|sig| signature(schema, sig));
    let enums = schema.enums.iter().map(|own| {
        json!({
            "name": own.name, "rust": own.rust_name,
            "values": own.values, "rust_values": own.rust_values,
        })
    });
    json!({
        "version": VERSION,
        "name": name,
        "parameters": Vec::from_iter(fields.iter().zip(&schema.parameters).map(parameter)),
        "result": schema.result().map(|index| field(schema, &fields[index])),
        "signatures": Vec::from_iter(signatures),
        "enums": Vec::from_iter(enums),
    })
    .to_string()
}

fn signature(schema: &Schema, sig: &Sig) -> Value {
    let kind = match sig.kind {
        SigKind::Call | SigKind::Struct => "struct",
        SigKind::Enum { .. } => "enum",
        SigKind::Variant { .. } => "variant",
        SigKind::Tuple => "tuple",
        SigKind::Wrapper => "wrapper",
    };
    let fields = Vec::from_iter(sig.fields.iter().map(|own| field(schema, own)));
    json!({ "name": sig.name, "rust": sig.rust_name, "kind": kind, "fields": fields })
}

fn field(schema: &Schema, field: &Field) -> Value {
    let mut json = items(schema, &field.shape);
    json["name"] = json!(field.name);
    json["form"] = json!(match &field.shape.form {
        Form::One => "one",
        Form::Lone => "lone",
        Form::Set => "set",
        Form::Seq { length } => {
            if let Some(length) = length {
                json["length"] = json!(length);
            }
            "seq"
        }
        Form::Map { key } => {
            json["key"] = items(schema, key);
            "map"
        }
    });
    json
}

fn items(schema: &Schema, shape: &Shape) -> Value {
    let mut json = match shape.target {
        Target::Int {
            min,
            max,
            is_non_zero,
            ..
        } => {
            let mut json = json!({ "target": "Int", "range": [Datum::Int(min), Datum::Int(max)] });
            if is_non_zero && min < 0 {
                json["non_zero"] = json!(true);
            }
            json
        }
        Target::Float(precision) => json!({ "target": precision.name() }),
        Target::Bool => json!({ "target": "Bool" }),
        Target::Char => json!({ "target": "Int", "char": true }),
        Target::String => json!({ "target": "String" }),
        Target::Enum(id) => json!({ "target": schema.enums[id.index()].name }),
        Target::Sig(sig) => json!({
            "target": schema.sig(sig).name, "hold": hold(shape.hold),
            "storage": shape.storage,
        }),
    };
    if shape.through_cell {
        json["cell"] = json!(true);
    }
    let literal = |value: &Literal| match value {
        Literal::Int(int) => Datum::Int(*int),
        Literal::Text(text) => Datum::Text(text.clone()),
    };
    if let Some(values) = &shape.values {
        json["values"] = json!(Vec::from_iter(values.iter().map(literal)));
    }
    json
}

fn hold(hold: Hold) -> &'static str {
    match hold {
        Hold::Inline => "inline",
        Hold::Box | Hold::Pinned => "box",
        Hold::Rc => "rc",
        Hold::Weak => "weak",
        Hold::Raw => "raw",
        Hold::Arena => "arena",
        Hold::Index { .. } => "index",
        Hold::Borrow => "borrow",
    }
}
