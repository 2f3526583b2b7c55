//! `#[relational(unsafe(live = …))]`: which of a field's `MaybeUninit` slots hold a value.

use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Ident, Member, Result, Token, parenthesized};

const FORMS: &str =
    "expected `prefix(length)`, `ring(start, length)`, `each(|this, slot| …)` or `when(|this| …)`";

pub(crate) enum Live {
    /// As many as one field says, from the first slot or from the one that another field names.
    Run {
        start: Option<Member>,
        length: Member,
    },
    /// Those for which a `fn(&Self, usize) -> bool` holds.
    Each(Expr),
    /// The only one, if a `fn(&Self) -> bool` holds.
    When(Expr),
}

impl Parse for Live {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let span = input.span();
        let form = input.parse::<Ident>().map(|form| form.to_string());
        let form = form.ok().filter(|_| input.peek(syn::token::Paren));
        let form = form.ok_or_else(|| Error::new(span, FORMS))?;
        let arguments;
        parenthesized!(arguments in input);
        let live = match &*form {
            "prefix" => Live::Run {
                start: None,
                length: arguments.parse()?,
            },
            "ring" => {
                let (start, _): (_, Token![,]) = (arguments.parse()?, arguments.parse()?);
                Live::Run {
                    start: Some(start),
                    length: arguments.parse()?,
                }
            }
            "each" => Live::Each(arguments.parse()?),
            "when" => Live::When(arguments.parse()?),
            _ => return Err(Error::new(span, FORMS)),
        };
        arguments.parse::<Option<Token![,]>>()?;
        Ok(live)
    }
}

impl Live {
    pub fn start(&self) -> Option<&Member> {
        match self {
            Live::Run { start, .. } => start.as_ref(),
            _ => None,
        }
    }

    pub fn length(&self) -> Option<&Member> {
        match self {
            Live::Run { length, .. } => Some(length),
            _ => None,
        }
    }
}
