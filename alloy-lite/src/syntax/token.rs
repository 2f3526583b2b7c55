//! The words and symbols of the language.

use logos::{FilterResult, Lexer, Logos};

use super::ast::{Binder, Test};
use crate::limits::{MAX_ERRORS, MAX_TOKENS};
use crate::{CommandKind, Diagnostic, FileId, IntOp, Multiplicity, Span, UnaryOp};

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fault {
    #[default]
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
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(error = Fault)]
#[logos(skip r"[ \t\n\r\x0c\u{a0}\u{feff}]+")]
#[logos(skip(r"(//|--)[^\n]*", allow_greedy = true))]
pub enum Token {
    /// Matches the first character. The callback checks that it is a letter, and takes the rest.
    #[regex(r#"[a-zA-Z_$\u{a1}-\u{fefe}\u{ff00}-\u{10ffff}]"#, rest_of_name)]
    Name,
    #[regex(r"[0-9][0-9a-zA-Z_]*")] Number,
    #[token("\"", rest_of_string)] Str,

    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token("::")] DoubleColon,
    #[token("|")] Bar,
    #[token("@")] At,
    #[token(".")] Dot,
    #[token("'")] #[token("‘", priority = 9)] #[token("’", priority = 9)] Prime,
    #[token("#")] Hash,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("++")] Override,
    #[token("&")] Ampersand,
    #[token("<:")] Domain,
    #[token(":>")] Range,
    #[token("||")] Or,
    #[token("&&")] And,
    #[token("<=>")] Iff,
    #[token("=>")] Implies,
    #[token("!")] Not,
    #[token("->", plain_arrow)]
    Arrow((Multiplicity, Multiplicity)),
    #[token("=", |_| Test::Equal)]
    #[token("<", |_| Test::Less)]
    #[token(">", |_| Test::Greater)]
    #[token("<=", |_| Test::AtMost)]
    #[token("=<", |_| Test::AtMost)]
    #[token(">=", |_| Test::AtLeast)]
    Test(Test),
    #[token("<<", |_| IntOp::ShiftLeft)]
    #[token(">>", |_| IntOp::ShiftRight)]
    #[token(">>>", |_| IntOp::ShiftRightUnsigned)]
    Shift(IntOp),
    #[token("~", |_| UnaryOp::Transpose)]
    #[token("^", |_| UnaryOp::Closure)]
    #[token("*", |_| UnaryOp::ReflexiveClosure)]
    Unary(UnaryOp),

    // Neither of these reaches the parser.
    #[token("/*", rest_of_comment)] Comment,
    #[token(";", |_| Fault::Semicolon)]
    #[regex(r"<{7}|={7}|>{7}", |_| Fault::ConflictMarker)]
    #[token("..", |_| Fault::Range)]
    Refused(Fault),

    // The keywords that are not spellings of the symbols above.
    Abstract, After, All, As, Assert, But, Command(CommandKind), Disj, Else, Enum, Exactly, Expect,
    Extends, Fact, For, Fun, Let, Module, Multiplicity(Multiplicity), No, Open, Pred, Private, Seq,
    Sig, Int, Sum, Var, Additive(IntOp), Multiplicative(IntOp),

    // What the filter makes.
    Label, NegatedTest(Test), Binder(Binder),
}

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

fn plain_arrow(_: &mut Lexer<Token>) -> (Multiplicity, Multiplicity) {
    (Multiplicity::Set, Multiplicity::Set)
}

fn starts_name(letter: char) -> bool {
    letter.is_alphabetic() || matches!(letter, '_' | '$')
}

/// Takes the whole of a name such as `util/ordering` or `s"`.
fn rest_of_name(lexer: &mut Lexer<Token>) -> Result<(), Fault> {
    if !lexer.slice().starts_with(starts_name) {
        return Err(Fault::Stray);
    }
    let rest = lexer.remainder();
    let end = rest.char_indices().find(|&(at, letter)| match letter {
        '/' => !rest[at + 1..].starts_with(starts_name),
        _ => !(starts_name(letter) || letter.is_numeric() || letter == '"'),
    });
    lexer.bump(end.map_or(rest.len(), |(at, _)| at));
    Ok(())
}

fn rest_of_string(lexer: &mut Lexer<Token>) -> Result<(), Fault> {
    let line = lexer.remainder().char_indices();
    let mut is_escaped = false;
    let mut length = 0;
    for (at, letter) in line.take_while(|&(_, letter)| letter != '\n') {
        length = at + letter.len_utf8();
        if letter == '"' && !is_escaped {
            lexer.bump(length);
            return Ok(());
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    lexer.bump(length);
    Err(Fault::OpenString)
}

fn rest_of_comment(lexer: &mut Lexer<Token>) -> FilterResult<(), Fault> {
    let rest = lexer.remainder();
    let end = rest.find("*/");
    lexer.bump(end.map_or(rest.len(), |at| at + 2));
    match end {
        Some(_) => FilterResult::Skip,
        None => FilterResult::Error(Fault::OpenComment),
    }
}

/// The tokens of `text`, or what is wrong with its first few bad ones.
pub fn lex(file: FileId, text: &str) -> Result<Vec<Lexeme>, Vec<Diagnostic>> {
    let mut lexemes = Vec::new();
    let mut errors = Vec::new();
    for (token, range) in Token::lexer(text).spanned() {
        let span = Span {
            file,
            start: range.start as u32,
            end: range.end as u32,
        };
        let written = &text[range];
        let token = match token {
            Ok(Token::Name) => keyword(written).unwrap_or(token),
            Ok(Token::Refused(fault)) => Err(fault),
            _ => token,
        };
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
