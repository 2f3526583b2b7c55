//! The words and symbols of the language.

use super::ast::{Binder, Test};
use crate::limits::{MAX_ERRORS, MAX_TOKENS};
use crate::{CommandKind, Diagnostic, FileId, IntOp, Multiplicity, Span, UnaryOp};

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Stray,
    OpenComment,
    OpenString,
    Temporal,
    Semicolon,
    ConflictMarker,
    Meta,
    Range,
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Name, Number, Str,

    // The symbols.
    OpenBrace, CloseBrace, OpenBracket, CloseBracket, OpenParen, CloseParen, Comma, Colon,
    DoubleColon, Bar, At, Dot, Prime, Hash, Plus, Minus, Override, Ampersand, Domain, Range, Or, And,
    Iff, Implies, Not, Arrow((Multiplicity, Multiplicity)), Test(Test), Shift(IntOp), Unary(UnaryOp),

    // The keywords that are not spellings of the symbols above.
    Abstract, After, All, As, Assert, But, Command(CommandKind), Disj, Else, Enum, Exactly, Expect,
    Extends, Fact, For, Fun, Let, Module, Multiplicity(Multiplicity), No, Open, Pred, Private, Seq,
    Sig, Int, Sum, Var, Additive(IntOp), Multiplicative(IntOp),

    // What the filter makes.
    Label, NegatedTest(Test), Binder(Binder),
}

/// A symbol comes before those that it starts with.
const SYMBOLS: &[(&str, Result<Token, Fault>)] = &[
    ("..", Err(Fault::Range)),
    (".", Ok(Token::Dot)),
    ("{", Ok(Token::OpenBrace)),
    ("}", Ok(Token::CloseBrace)),
    ("[", Ok(Token::OpenBracket)),
    ("]", Ok(Token::CloseBracket)),
    ("(", Ok(Token::OpenParen)),
    (")", Ok(Token::CloseParen)),
    (",", Ok(Token::Comma)),
    ("::", Ok(Token::DoubleColon)),
    (":>", Ok(Token::Range)),
    (":", Ok(Token::Colon)),
    ("||", Ok(Token::Or)),
    ("|", Ok(Token::Bar)),
    ("&&", Ok(Token::And)),
    ("&", Ok(Token::Ampersand)),
    ("++", Ok(Token::Override)),
    ("+", Ok(Token::Plus)),
    (
        "->",
        Ok(Token::Arrow((Multiplicity::Set, Multiplicity::Set))),
    ),
    ("-", Ok(Token::Minus)),
    ("=======", Err(Fault::ConflictMarker)),
    ("=>", Ok(Token::Implies)),
    ("=<", Ok(Token::Test(Test::AtMost))),
    ("=", Ok(Token::Test(Test::Equal))),
    ("<<<<<<<", Err(Fault::ConflictMarker)),
    ("<=>", Ok(Token::Iff)),
    ("<=", Ok(Token::Test(Test::AtMost))),
    ("<:", Ok(Token::Domain)),
    ("<<", Ok(Token::Shift(IntOp::ShiftLeft))),
    ("<", Ok(Token::Test(Test::Less))),
    (">>>>>>>", Err(Fault::ConflictMarker)),
    (">>>", Ok(Token::Shift(IntOp::ShiftRightUnsigned))),
    (">>", Ok(Token::Shift(IntOp::ShiftRight))),
    (">=", Ok(Token::Test(Test::AtLeast))),
    (">", Ok(Token::Test(Test::Greater))),
    ("!", Ok(Token::Not)),
    ("#", Ok(Token::Hash)),
    ("@", Ok(Token::At)),
    ("'", Ok(Token::Prime)),
    ("‘", Ok(Token::Prime)),
    ("’", Ok(Token::Prime)),
    ("~", Ok(Token::Unary(UnaryOp::Transpose))),
    ("^", Ok(Token::Unary(UnaryOp::Closure))),
    ("*", Ok(Token::Unary(UnaryOp::ReflexiveClosure))),
    (";", Err(Fault::Semicolon)),
];

fn keyword(word: &str) -> Option<Result<Token, Fault>> {
    Some(Ok(match word {
        "abstract" => Token::Abstract,
        "after" => Token::After,
        "all" => Token::All,
        "and" => Token::And,
        "as" => Token::As,
        "assert" => Token::Assert,
        "but" => Token::But,
        "check" => Token::Command(CommandKind::Check),
        "disj" => Token::Disj,
        "else" => Token::Else,
        "enum" => Token::Enum,
        "exactly" => Token::Exactly,
        "expect" => Token::Expect,
        "extends" => Token::Extends,
        "fact" => Token::Fact,
        "for" => Token::For,
        "fun" => Token::Fun,
        "fun/add" => Token::Additive(IntOp::Add),
        "fun/div" => Token::Multiplicative(IntOp::Divide),
        "fun/mul" => Token::Multiplicative(IntOp::Multiply),
        "fun/rem" => Token::Multiplicative(IntOp::Remainder),
        "fun/sub" => Token::Additive(IntOp::Subtract),
        "iff" => Token::Iff,
        "implies" => Token::Implies,
        "in" => Token::Test(Test::In),
        "int" => Token::Int,
        "let" => Token::Let,
        "lone" => Token::Multiplicity(Multiplicity::Lone),
        "module" => Token::Module,
        "no" => Token::No,
        "not" => Token::Not,
        "one" => Token::Multiplicity(Multiplicity::One),
        "open" => Token::Open,
        "or" => Token::Or,
        "pred" => Token::Pred,
        "private" => Token::Private,
        "run" => Token::Command(CommandKind::Run),
        "seq" => Token::Seq,
        "set" => Token::Multiplicity(Multiplicity::Set),
        "sig" => Token::Sig,
        "some" => Token::Multiplicity(Multiplicity::Some),
        "sum" => Token::Sum,
        "var" => Token::Var,
        "always" | "before" | "eventually" | "historically" | "once" | "releases" | "since"
        | "triggered" | "until" => return Some(Err(Fault::Temporal)),
        _ if word.contains('$') => return Some(Err(Fault::Meta)),
        _ => return None,
    }))
}

/// Whether `name` is reserved, and so cannot be declared.
pub fn is_keyword(name: &str) -> bool {
    keyword(name).is_some() || matches!(name, "Int" | "iden" | "none" | "this" | "univ")
}

fn starts_name(letter: char) -> bool {
    letter.is_alphabetic() || matches!(letter, '_' | '$')
}

/// The length of a name such as `util/ordering` or `s"`.
fn name_length(text: &str) -> usize {
    let end = text.char_indices().find(|&(at, letter)| match letter {
        '/' => !text[at + 1..].starts_with(starts_name),
        _ => !(starts_name(letter) || letter.is_numeric() || letter == '"'),
    });
    end.map_or(text.len(), |(at, _)| at)
}

/// The length of the string that starts `text`, or of its line if it has no end.
fn string_length(text: &str) -> Result<usize, usize> {
    let mut is_escaped = false;
    for (at, letter) in text.char_indices().skip(1) {
        match letter {
            '\n' => return Err(at),
            '"' if !is_escaped => return Ok(at + 1),
            _ => is_escaped = letter == '\\' && !is_escaped,
        }
    }
    Err(text.len())
}

/// The length of what starts `text`, and its token. A space or a comment has none.
fn scan(text: &str, first: char) -> (usize, Option<Result<Token, Fault>>) {
    let until = |end: Option<usize>| end.unwrap_or(text.len());
    match first {
        ' ' | '\t' | '\n' | '\r' | '\x0c' | '\u{a0}' | '\u{feff}' => (first.len_utf8(), None),
        '/' | '-' if text[1..].starts_with(first) => (until(text.find('\n')), None),
        '/' if text[1..].starts_with('*') => match text[2..].find("*/") {
            Some(inner) => (inner + 4, None),
            None => (text.len(), Some(Err(Fault::OpenComment))),
        },
        '"' => match string_length(text) {
            Ok(length) => (length, Some(Ok(Token::Str))),
            Err(length) => (length, Some(Err(Fault::OpenString))),
        },
        '0'..='9' => {
            let end = text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            (until(end), Some(Ok(Token::Number)))
        }
        _ if starts_name(first) => {
            let name = &text[..name_length(text)];
            (name.len(), keyword(name).or(Some(Ok(Token::Name))))
        }
        _ => match SYMBOLS.iter().find(|(symbol, _)| text.starts_with(symbol)) {
            Some(&(symbol, token)) => (symbol.len(), Some(token)),
            None => (first.len_utf8(), Some(Err(Fault::Stray))),
        },
    }
}

/// The tokens of `text`, or what is wrong with its first few bad ones.
pub fn lex(file: FileId, text: &str) -> Result<Vec<Lexeme>, Vec<Diagnostic>> {
    let mut lexemes = Vec::new();
    let mut errors = Vec::new();
    let mut end = 0;
    while let Some(first) = text[end..].chars().next() {
        let start = end;
        let (length, token) = scan(&text[start..], first);
        end += length;
        let Some(token) = token else { continue };
        let span = Span {
            file,
            start: start as u32,
            end: end as u32,
        };
        let written = &text[start..end];
        match token {
            Ok(_) if lexemes.len() == MAX_TOKENS => {
                let error = Diagnostic::error(format!(
                    "the file has more than the limit of {MAX_TOKENS} tokens"
                ));
                return Err(vec![error.label(span, "reached here")]);
            }
            Ok(token) => lexemes.push(Lexeme { token, span }),
            // Any other error may be an echo of the conflict.
            Err(fault @ Fault::ConflictMarker) => {
                return Err(vec![super::errors::lexical(fault, written, span)]);
            }
            Err(_) if errors.len() == MAX_ERRORS => break,
            Err(fault) => errors.push(super::errors::lexical(fault, written, span)),
        }
    }
    if errors.is_empty() {
        Ok(lexemes)
    } else {
        Err(errors)
    }
}
