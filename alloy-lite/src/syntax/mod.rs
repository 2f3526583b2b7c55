//! Text to a syntax tree: a lexer, a token filter and an LR(1) parser.

pub mod ast;
mod errors;
mod filter;
#[rustfmt::skip]
#[allow(clippy::all, unused, reason = "lalrpop generates it from grammar.lalrpop")]
mod grammar;
pub(crate) mod hints;
mod paragraphs;
mod token;
mod tree;

pub(crate) use errors::CALL_BRACKETS;
pub use token::is_keyword;

use lalrpop_util::ParseError;

use crate::limits::MAX_ERRORS;
use crate::{Diagnostic, FileId, Span};
use token::{Lexeme, Token};
use tree::Tree;

pub fn parse_file(file: FileId, text: &str) -> Result<ast::File, Vec<Diagnostic>> {
    parse_paragraphs(file, text).map_err(|mut errors| {
        for error in &mut errors {
            hints::note_hash_comment(error, text);
        }
        errors
    })
}

fn parse_paragraphs(file: FileId, text: &str) -> Result<ast::File, Vec<Diagnostic>> {
    let lexemes = filter::filter(&token::lex(file, text)?, text);
    let mut tree = Tree::new(text);
    let mut rest = lexemes.as_slice();
    if let Some(first) = rest.first().filter(|first| first.token == Token::OpenBrace) {
        tree.error(
            "expected a paragraph, found `{`",
            first.span,
            "write `fact` before a block",
        );
    }
    // The grammar has `module` first, so any `open`s before it are parsed as a file of their own.
    let ends_opens = |lexeme: &Lexeme| {
        matches!(lexeme.token, Token::Module | Token::Let | Token::OpenBrace)
            || errors::starts_paragraph(lexeme.token)
    };
    if let Some(at) = rest.iter().position(ends_opens)
        && rest[at].token == Token::Module
    {
        _ = parse(&mut tree, &rest[..at], text);
        rest = &rest[at..];
    }
    // After an error, go on from the next paragraph.
    while let Err(at) = parse(&mut tree, rest, text) {
        let next = (at + 1..rest.len()).find(|&next| errors::starts_paragraph(rest[next].token));
        match next {
            Some(next) if tree.errors.len() < MAX_ERRORS => rest = &rest[next..],
            _ => break,
        }
    }
    if let Some(span) = tree.first_seq {
        tree.imply_open(
            crate::document::library::SEQUENCES,
            Vec::new(),
            Some("seq"),
            span,
        );
    }
    if tree.errors.is_empty() {
        Ok(tree.file)
    } else {
        Err(tree.errors)
    }
}

/// Parses a formula or an expression, as the only content of a block.
pub fn parse_term(file: FileId, text: &str) -> Result<ast::Expr, Vec<Diagnostic>> {
    let mark = |token, at: usize| Lexeme {
        token,
        span: Span {
            file,
            start: at as u32,
            end: at as u32,
        },
    };
    let mut lexemes = filter::filter(&token::lex(file, text)?, text);
    lexemes.insert(0, mark(Token::OpenBrace, 0));
    lexemes.push(mark(Token::CloseBrace, text.len()));
    let mut tree = Tree::new(text);
    match parse(&mut tree, &lexemes, text) {
        Ok(Some(term)) if tree.errors.is_empty() => Ok(term),
        _ => Err(tree.errors),
    }
}

/// On an error, records it in `tree` and gives the index of the lexeme.
fn parse(tree: &mut Tree<'_>, lexemes: &[Lexeme], text: &str) -> Result<Option<ast::Expr>, usize> {
    let numbered = lexemes
        .iter()
        .zip(0..)
        .map(|(&lexeme, at)| (at, lexeme, at + 1));
    let (at, expected) = match grammar::FileParser::new().parse(tree, numbered) {
        Ok(term) => return Ok(term),
        Err(ParseError::UnrecognizedToken {
            token: (at, ..),
            expected,
        }) => (at as usize, expected),
        Err(ParseError::ExtraToken { token: (at, ..) }) => (at as usize, Vec::new()),
        Err(ParseError::UnrecognizedEof { expected, .. }) => (lexemes.len(), expected),
        Err(ParseError::InvalidToken { .. } | ParseError::User { .. }) => {
            unreachable!("the lexer has already run, and no action fails")
        }
    };
    tree.errors
        .push(errors::unexpected(lexemes, at, &expected, text));
    Err(at)
}
