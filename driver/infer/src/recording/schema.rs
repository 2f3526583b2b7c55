//! From a recording's header to the schema that a check of the same function would have.

use smallscope_report::{Datum, Form as StoredForm};
use smallscope_runtime::{
    Enum, EnumId, Field, Form, Hold, IntKind, Literal, Passing, Precision, Schema, Shape, Sig,
    SigId, SigKind, Target,
};

use super::header::{self, Header, Items, Kind, Signature, Types};

/// It has `all` the recordings' types, so that each has one number in every schema.
pub fn schema(header: &Header, all: &Types) -> Result<Schema, String> {
    let call = header.parameters.iter().chain(&header.result);
    let mut sigs = vec![Sig {
        name: "Call".to_owned(),
        rust_name: "Call".to_owned(),
        kind: SigKind::Call,
        fields: call.map(|own| field(own, all)).collect::<Result<_, _>>()?,
        has_drop: false,
    }];
    for (index, known) in all.signatures.iter().enumerate() {
        let own = (header.types.signatures.iter()).find(|own| own.name == known.name);
        let fields = own.unwrap_or(known).fields.iter();
        sigs.push(Sig {
            name: known.name.clone(),
            rust_name: known.rust.clone(),
            kind: kind(&all.signatures, index)?,
            fields: fields
                .map(|own| field(own, all))
                .collect::<Result<_, _>>()?,
            has_drop: false,
        });
    }
    let passing = |own: &header::Field| match own.passing {
        Some(header::Passing::Value) => Ok(Passing::Value),
        Some(header::Passing::Shared) => Ok(Passing::Shared),
        Some(header::Passing::Mutable) => Ok(Passing::Mutable),
        None => Err(format!("the parameter `{}` has no `passing`", own.name)),
    };
    let plain = |own: &header::Enum| Enum {
        name: own.name.clone(),
        rust_name: own.rust.clone(),
        values: own.values.clone(),
        rust_values: own.rust_values.clone(),
    };
    let schema = Schema {
        has_probes: false,
        sigs,
        enums: all.enums.iter().map(plain).collect(),
        parameters: header
            .parameters
            .iter()
            .map(passing)
            .collect::<Result<_, _>>()?,
        ..Schema::default()
    };
    match part_of_itself(&schema) {
        Some(sig) => Err(format!("`{}` is a part of itself", schema.sig(sig).name)),
        None => Ok(schema),
    }
}

fn kind(signatures: &[Signature], index: usize) -> Result<SigKind, String> {
    let is_variant = |sig: &Signature| sig.kind == Kind::Variant;
    let Signature { name, fields, .. } = &signatures[index];
    Ok(match signatures[index].kind {
        Kind::Struct => SigKind::Struct,
        Kind::Tuple => SigKind::Tuple,
        Kind::Wrapper => SigKind::Wrapper,
        Kind::Enum if !fields.is_empty() => return Err(format!("the enum `{name}` has fields")),
        Kind::Enum => {
            let variants = signatures[index + 1..]
                .iter()
                .take_while(|sig| is_variant(sig));
            let variants = variants.count() as u32;
            SigKind::Enum { variants }
        }
        Kind::Variant => {
            let of = signatures[..index].iter().rposition(|sig| !is_variant(sig));
            let of = of.filter(|&of| signatures[of].kind == Kind::Enum);
            let of = of.ok_or_else(|| format!("the variant `{name}` follows no enum"))?;
            SigKind::Variant { of: numbered(of) }
        }
    })
}

fn numbered(position: usize) -> SigId {
    SigId(position as u32 + 1)
}

fn field(own: &header::Field, all: &Types) -> Result<Field, String> {
    let shaped =
        |items| shape(items, all).ok_or_else(|| format!("`{}` has no valid type", own.name));
    let form = match (own.form, &own.key) {
        (StoredForm::One, _) => Form::One,
        (StoredForm::Lone, _) => Form::Lone,
        (StoredForm::Set, _) => Form::Set,
        (StoredForm::Seq, _) => Form::Seq { length: own.length },
        (StoredForm::Map, None) => return Err(format!("the map `{}` has no `key`", own.name)),
        (StoredForm::Map, Some(key)) => Form::Map {
            key: Box::new(shaped(key)?),
        },
    };
    Ok(Field {
        name: own.name.clone(),
        rust_name: own.name.clone(),
        shape: Shape {
            form,
            ..shaped(&own.items)?
        },
    })
}

fn shape(items: &Items, all: &Types) -> Option<Shape> {
    let is_it = |sig: &Signature| sig.name == items.target && sig.kind != Kind::Variant;
    let target = match (items.target.as_str(), &items.range) {
        ("Int", _) if items.char => Target::Char,
        ("Int", &Some([Datum::Int(min), Datum::Int(max)])) if min <= max => {
            let is_u128 = min >= 0 && max == i128::MAX;
            let kind = if is_u128 {
                IntKind::U128
            } else {
                IntKind::Plain
            };
            Target::Int {
                min,
                max,
                kind,
                is_non_zero: items.non_zero || min == 1,
            }
        }
        ("f32", _) => Target::Float(Precision::Single),
        ("f64", _) => Target::Float(Precision::Double),
        ("Bool", _) => Target::Bool,
        ("String", _) => Target::String,
        (name, _) => match all.enums.iter().position(|own| own.name == name) {
            Some(position) => Target::Enum(EnumId(position as u32)),
            None => Target::Sig(numbered(all.signatures.iter().position(is_it)?)),
        },
    };
    let hold = match matches!(target, Target::Sig(_)).then_some(items.hold) {
        None => Hold::Inline,
        Some(hold) => match hold? {
            header::Hold::Inline => Hold::Inline,
            header::Hold::Box => Hold::Box,
            header::Hold::Rc => Hold::Rc,
            header::Hold::Weak => Hold::Weak,
            header::Hold::Raw => Hold::Raw,
            header::Hold::Arena => Hold::Arena,
            header::Hold::Index => Hold::Index {
                none: None,
                base: 0,
                is_non_zero: false,
            },
            header::Hold::Borrow => Hold::Borrow,
        },
    };
    let literal = |datum: &Datum| match datum {
        Datum::Int(int) => Some(Literal::Int(*int)),
        Datum::Text(text) => Some(Literal::Text(text.clone())),
        _ => None,
    };
    let values = match &items.values {
        Some(values) => Some(values.iter().map(literal).collect::<Option<_>>()?),
        None => None,
    };
    Some(Shape {
        hold,
        storage: items.storage,
        through_cell: items.cell,
        capacity: None,
        values,
        ..Shape::one(target)
    })
}

/// No Rust type is, and no scope would be large enough for one.
fn part_of_itself(schema: &Schema) -> Option<SigId> {
    let parts = |whole: SigId| {
        let sigs = schema
            .sig_ids()
            .filter(move |&sig| schema.top_level(sig) == whole);
        let shapes = sigs
            .flat_map(|sig| &schema.sig(sig).fields)
            .map(|own| &own.shape);
        let is_bounded = |shape: &&Shape| {
            matches!(
                shape.form,
                Form::One | Form::Lone | Form::Seq { length: Some(_) }
            )
        };
        let inline = shapes
            .filter(is_bounded)
            .filter(|shape| shape.hold == Hold::Inline);
        inline.filter_map(Shape::sig).collect::<Vec<_>>()
    };
    let mut open: Vec<_> = schema.sig_ids().map(|sig| (sig, parts(sig))).collect();
    while let Some(position) = open.iter().position(|(_, parts)| parts.is_empty()) {
        let (finite, _) = open.remove(position);
        for (_, parts) in &mut open {
            parts.retain(|&part| part != finite);
        }
    }
    open.last().map(|&(sig, _)| sig)
}
