//! One column's definition.

use anyhow::{Context, Result};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::tokens::{Depth, after, is_among, name, spelled};
use crate::model::{DeclaredColumn, DialectName, Filler};

/// The words that end a type or a default.
const OPTIONS: &str = "not null default constraint primary unique check references foreign collate identity \
                       autoincrement auto_increment generated as comment options sparse rowguidcol masked mask \
                       encrypted filestream index compression storage with for";

/// `ignores_case` holds unless the column has a collation of its own.
pub fn column(definition: &[Token], dialect: DialectName, ignores_case: bool) -> Result<DeclaredColumn> {
    let (first, rest) = definition.split_first().context("it is empty")?;
    let (type_tokens, options) = split_at_option(rest);
    let written = spelled(&without_descriptions(type_tokens));
    let lower = written.to_lowercase();
    let is_serial = ["serial", "bigserial", "smallserial"].contains(&&*lower);
    let is_primary = after(options, &[Keyword::PRIMARY, Keyword::KEY]).is_some();
    let is_row_id = dialect == DialectName::Sqlite && is_primary && lower == "integer";
    let name = name(first).context("it does not start with a name")?;
    let typed = DeclaredColumn::typed(name, &written, dialect)?;
    Ok(DeclaredColumn {
        not_null: is_primary || after(options, &[Keyword::NOT, Keyword::NULL]).is_some(),
        filler: typed
            .filler
            .clone()
            .or((is_serial || is_row_id).then_some(Filler::Identity))
            .or(filler(options)),
        ignores_case: typed.ignores_case || collation_ignores_case(options).unwrap_or(ignores_case),
        ..typed
    })
}

/// A field of a nested type may have a description, which is no part of the type.
fn without_descriptions(mut tokens: &[Token]) -> Vec<Token> {
    let mut kept = Vec::new();
    loop {
        tokens = match tokens {
            [] => return kept,
            [word, Token::SingleQuotedString(_), rest @ ..] if is_among(word, "comment") => rest,
            [word, Token::LParen, rest @ ..] if is_among(word, "options") => {
                rest.splitn(2, |token| *token == Token::RParen).nth(1).unwrap_or_default()
            }
            [token, rest @ ..] => {
                kept.push(token.clone());
                rest
            }
        };
    }
}

fn split_at_option(tokens: &[Token]) -> (&[Token], &[Token]) {
    let mut depth = Depth::default();
    let is_zone = |at: usize| tokens.get(at + 1).is_some_and(|next| is_among(next, "time local"));
    let starts_option =
        |&at: &usize| depth.is_outside(&tokens[at]) && is_among(&tokens[at], OPTIONS) && !is_zone(at);
    tokens.split_at((0..tokens.len()).find(starts_option).unwrap_or(tokens.len()))
}

pub fn filler(options: &[Token]) -> Option<Filler> {
    let has = |keyword| after(options, &[keyword]).is_some();
    if [Keyword::IDENTITY, Keyword::AUTOINCREMENT, Keyword::AUTO_INCREMENT].into_iter().any(has) {
        return Some(Filler::Identity);
    }
    let Some(rest) = after(options, &[Keyword::DEFAULT]) else {
        return has(Keyword::AS).then_some(Filler::Computed);
    };
    let is_sequence = rest.iter().any(|token| is_among(token, "nextval next"));
    let expression = spelled(split_at_option(rest).0);
    match expression.trim_matches(['(', ')']).to_lowercase().as_str() {
        _ if is_sequence => Some(Filler::Identity),
        "" | "null" => None,
        _ => Some(Filler::Default(expression)),
    }
}

/// `None` if the tokens name no collation.
pub fn collation_ignores_case(tokens: &[Token]) -> Option<bool> {
    let rest = after(tokens, &[Keyword::COLLATE]).or_else(|| after(tokens, &[Keyword::COLLATION]))?;
    Some(DeclaredColumn::ignores_case_under(&spelled(split_at_option(rest).0)))
}
