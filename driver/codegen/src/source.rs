//! The user's code as text, for the tests that are written from counterexamples.

use proc_macro2::Span;
use quote::ToTokens;
use syn::parse::Parse;
use syn::{Block, Signature};

/// The function as its author laid it out, where the compiler still knows that.
pub(crate) fn function(signature: &Signature, body: &Block) -> String {
    let written = written::<Block>(body.brace_token.span.join());
    let body = written.unwrap_or_else(|| body.to_token_stream().to_string());
    format!("{} {body}", tidy(signature))
}

/// Text with a macro's `$name` in it does not parse, and is not what was compiled.
fn written<T: Parse>(span: Span) -> Option<String> {
    let text = span.source_text()?;
    syn::parse_str::<T>(&text).is_ok().then_some(text)
}

/// The tokens, without the spaces that nobody writes.
pub(crate) fn tidy(tokens: &impl ToTokens) -> String {
    const JOINS: [(&str, &str); 10] = [
        ("| | ", "|| "),
        ("::< ", "::<"),
        (" :: ", "::"),
        (" : ", ": "),
        (" < ", "<"),
        (" >", ">"),
        (" ,", ","),
        ("& ", "&"),
        ("* mut ", "*mut "),
        ("* const ", "*const "),
    ];
    let spaced = tokens.to_token_stream().to_string();
    // A space inside a literal is part of its value, and one between operators may part two tokens.
    let is_delicate = |text| spaced.contains(text);
    if ["\"", "' ", " - ", "= >", "> =", "& &"]
        .into_iter()
        .any(is_delicate)
    {
        return spaced;
    }
    let join = |text: String, (wide, narrow)| text.replace(wide, narrow);
    JOINS.into_iter().fold(spaced, join)
}
