//! Reading arguments that were built by hand as an input of a function.

use smallscope_runtime::{Converter, Heap, Readable, Schema, SigId, SigKind};

use crate::Error;
use smallscope_report::Content;
use smallscope_report::describe::{input_state, representation};
use smallscope_report::restore::restore;

/// `arguments` is a tuple with the value of each parameter.
pub(crate) fn read<A: Readable>(schema: &Schema, arguments: &A) -> Result<Heap, Error> {
    let unfit = |fault: String| {
        Error::new(format!(
            "the tuple does not hold the function's arguments, each by value: {fault}"
        ))
    };
    let (mut converter, mut heap) = (Converter::<A>::for_given("arguments")?, Heap::default());
    converter
        .read(arguments, &mut heap)
        .map_err(|fault| unfit(format!("building it {fault}")))?;
    let state = input_state(&named_as(converter.schema(), schema), &heap);
    let mut saved = state.clone();
    saved.representation = representation(schema, heap.representation());
    let tuple = match saved.arguments.remove("arguments") {
        Some(Content::One(datum)) => state.object(&datum),
        _ => None,
    };
    for (member, content) in tuple.iter().flat_map(|tuple| &tuple.fields) {
        let position = member
            .strip_prefix('f')
            .and_then(|digits| digits.parse::<usize>().ok());
        let argument = position.and_then(|position| schema.recipes.arguments.get(position));
        let mut parameters = schema.sig(SigId::CALL).fields.iter();
        let parameter =
            argument.and_then(|argument| parameters.find(|field| field.rust_name == argument.name));
        let parameter = parameter.ok_or_else(|| unfit(format!("no parameter takes {content}")))?;
        saved
            .arguments
            .insert(parameter.name.clone(), content.clone());
    }
    restore(schema, &saved).map_err(unfit)
}

/// A type's name in a spec depends on which other types are there.
fn named_as(own: &Schema, other: &Schema) -> Schema {
    let identity = |schema: &Schema, sig: SigId| {
        let [name, top_level] =
            [sig, schema.top_level(sig)].map(|sig| schema.sig(sig).rust_name.clone());
        (name, top_level, schema.sig(sig).kind == SigKind::Wrapper)
    };
    let mut renamed = own.clone();
    for sig in own.sig_ids() {
        if let Some(twin) = other
            .sig_ids()
            .find(|&twin| identity(other, twin) == identity(own, sig))
        {
            renamed.sigs[sig.index()].name = other.sig(twin).name.clone();
        }
    }
    for item in &mut renamed.enums {
        if let Some(twin) = other
            .enums
            .iter()
            .find(|twin| twin.rust_name == item.rust_name)
        {
            *item = twin.clone();
        }
    }
    renamed
}
