//! Words for what the lexer and the parser reject.

use super::hints;
use super::token::{Fault, Lexeme, Token, is_keyword};
use crate::{Diagnostic, Span};

pub const CALL_BRACKETS: &str = "the arguments of a call go in square brackets, as in `p[a, b]`";

pub fn lexical(fault: Fault, written: &str, span: Span) -> Diagnostic {
    let opening = |length| Span {
        end: span.start + length,
        ..span
    };
    match fault {
        Fault::Stray => {
            let error =
                Diagnostic::error(format!("unexpected character `{}`", written.escape_debug()));
            let error = error.label(span, "not part of the language");
            let hint = written.chars().next().and_then(hints::stray_character);
            hint.into_iter().fold(error, Diagnostic::help)
        }
        Fault::Semicolon => Diagnostic::error("stray `;`")
            .label(span, "remove this")
            .help("paragraphs and the formulas of a block need nothing between them, and fields need a `,`")
            .help("Alloy's temporal operator `;` is not supported"),
        Fault::ConflictMarker => Diagnostic::error("this file has an unresolved merge conflict")
            .label(span, "one of git's conflict markers")
            .help("keep the lines that you want, and delete those that start with `<<<<<<<`, `|||||||`, `=======` and `>>>>>>>`"),
        Fault::OpenComment => {
            Diagnostic::error("unclosed comment").label(opening(2), "no `*/` follows")
        }
        Fault::OpenString => {
            Diagnostic::error("unclosed string").label(opening(1), "no `\"` follows on this line")
        }
        Fault::Temporal => Diagnostic::error(format!(
            "the temporal operator `{written}` is not supported"
        ))
        .label(span, "this speaks of a trace")
        .help("a spec has at most two states: `e'` and `after F` read the later one")
        .help(reserved(written)),
Fault::Meta => Diagnostic::error("`$` meta signatures are not supported")
            .label(span, "a name cannot contain `$`"),
        Fault::Range => Diagnostic::error("ranges with `..` are not supported")
            .label(span, "a scope is one number, and there are no `steps`"),
    }
}

/// The error for `lexemes[at]`, or for the end of the file if there is none.
pub fn unexpected(lexemes: &[Lexeme], at: usize, expected: &[String], text: &str) -> Diagnostic {
    let found = lexemes.get(at);
    let end = lexemes.last().map_or(Span::default(), |last| Span {
        start: last.span.end,
        ..last.span
    });
    let span = found.map_or(end, |lexeme| lexeme.span);
    let written = &text[span.start as usize..span.end as usize];
    let shown = match written {
        "" => "the end of the text".to_owned(),
        _ => format!("`{written}`"),
    };
    let expects = |terminal: &str| {
        expected
            .iter()
            .any(|name| name.trim_matches('"') == terminal)
    };
    let message = format!("expected {}, found {shown}", describe(&expects));
    let mut error = Diagnostic::error(message).label(span, "unexpected here");
    if found.is_none_or(|lexeme| starts_paragraph(lexeme.token) || closes(lexeme.token))
        && let Some(open) = unclosed(&lexemes[..at])
    {
        error = error.label(open, "this is still open");
    }
    let previous = lexemes[..at].last().map(|lexeme| lexeme.token);
    let next = lexemes.get(at + 1).map(|lexeme| lexeme.token);
    let starts_operand = matches!(next, Some(Token::Name | Token::OpenParen));
    let preceding = lexemes[..at].last().map_or("", |lexeme| {
        &text[lexeme.span.start as usize..lexeme.span.end as usize]
    });
    if let Some(hint) = miscased_keyword(lexemes, at, text) {
        return error.help(hint);
    }
    match found.map(|lexeme| lexeme.token) {
        Some(Token::Module) if expects("fact") => {
            error.help("`module` comes once, and only an `open` may come before it")
        }
        Some(Token::Prime) if written != "'" && expects("@") => error.help(
            "this is a typographic quote: a string is written in straight ones, as `\"text\"`",
        ),
        Some(Token::Prime) if previous == Some(Token::Name) => error
            .help("a prime is an operator, not part of a name; a name may end in `\"` or a digit"),
        Some(Token::Test(_)) if written == "=" && previous == found.map(|lexeme| lexeme.token) => {
            error.help("equality is written `=`")
        }
        Some(Token::All) => error.help("a quantifier is written `all x: Set | formula`"),
        Some(Token::Colon | Token::Comma | Token::Dot)
            if is_keyword(preceding) && previous != Some(Token::Name) =>
        {
            error.help(reserved(preceding))
        }
        Some(Token::Comma) if expects(")") => error.help(CALL_BRACKETS),
        Some(Token::Else) if expects("}") && expects("@") => {
            error.help("a conditional is written `F implies G else H`, with no `if` or `then`")
        }
        Some(Token::Implies) if matches!(next, Some(Token::Command(_))) => {
            error.help("chained commands are not supported: write each on its own")
        }
        Some(Token::Multiplicity(_) | Token::No | Token::Not | Token::Seq)
            if expects("@") && starts_operand && previous != Some(Token::Dot) =>
        {
            error.help(format!(
                "`{written}` binds more loosely than `{preceding}`: write `({written} …)`"
            ))
        }
        Some(token) if expects("name") && is_keyword(written) && !starts_paragraph(token) => {
            error.help(reserved(written))
        }
        _ => error,
    }
}

/// `Sig A` fails at `Sig`, but `for 3 Sig A` at `A`, and `All x: A` only at the colon.
fn miscased_keyword(lexemes: &[Lexeme], at: usize, text: &str) -> Option<String> {
    (at.saturating_sub(2)..=at).rev().find_map(|index| {
        let Lexeme { token, span } = lexemes.get(index)?;
        let next = lexemes.get(index + 1).map(|next| next.token);
        let is_suspect = index == at || matches!(next, Some(Token::Name | Token::OpenBrace));
        let is_declared = lexemes[..index]
            .last()
            .is_some_and(|last| starts_paragraph(last.token));
        (*token == Token::Name && is_suspect && !is_declared)
            .then(|| hints::miscased_keyword(&text[span.start as usize..span.end as usize]))?
    })
}

fn reserved(word: &str) -> String {
    format!("`{word}` is a reserved word, and cannot be a name")
}

/// Sums up the terminals that could have come next.
fn describe(expects: &dyn Fn(&str) -> bool) -> String {
    const MARKS: [&str; 15] = [
        ":", "=", ",", "|", "{", "[", "}", "]", ")", "extends", "in", "sig", "for", "but", "as",
    ];
    let (operand, operator, paragraph) = (
        expects("@"),
        expects("&") || expects("and"),
        expects("fact"),
    );
    let kinds = [
        (operand, "an expression"),
        (operator, "an operator"),
        (
            paragraph,
            "a paragraph such as `sig`, `fact`, `pred` or `run`",
        ),
        (!operand && expects("name"), "a name"),
        (!operand && expects("number"), "a number"),
    ];
    let is_covered = |mark: &str| match mark {
        "{" => operand || paragraph,
        "=" | "in" | "[" => operator,
        "sig" => paragraph,
        _ => false,
    };
    let marks = MARKS
        .iter()
        .filter(|mark| expects(mark) && !is_covered(mark));
    let kinds = kinds.iter().filter(|(is_expected, _)| *is_expected);
    let mut choices: Vec<String> = marks
        .map(|mark| format!("`{mark}`"))
        .chain(kinds.map(|(_, kind)| (*kind).to_owned()))
        .collect();
    let last = choices
        .pop()
        .unwrap_or_else(|| "the end of the text".to_owned());
    if choices.is_empty() {
        last
    } else {
        format!("{} or {last}", choices.join(", "))
    }
}

/// Whether `token` can occur only at the top level of a file.
pub fn starts_paragraph(token: Token) -> bool {
    use Token as T;
    matches!(
        token,
        T::Sig | T::Enum | T::Fact | T::Assert | T::Pred | T::Fun | T::Command(_) | T::Label
    )
}

fn closes(token: Token) -> bool {
    matches!(
        token,
        Token::CloseBrace | Token::CloseBracket | Token::CloseParen
    )
}

fn unclosed(lexemes: &[Lexeme]) -> Option<Span> {
    let mut open = Vec::new();
    for lexeme in lexemes {
        if matches!(
            lexeme.token,
            Token::OpenBrace | Token::OpenBracket | Token::OpenParen
        ) {
            open.push(lexeme.span);
        } else if closes(lexeme.token) {
            open.pop();
        }
    }
    open.pop()
}
