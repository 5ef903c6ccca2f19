//! dbt's `{% snapshot %}` blocks, as far as they can be read without running Jinja.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::layer::{Layer, Opening, QUERY, Setting, Source, Syntax, USE_MANIFEST, text};
use super::tokens::{self, Kind, Language, Scanner, Token};
use crate::model::file::tree::{self, Node};

/// A statement in `{% %}`, or an expression in `{{ }}`.
struct Tag<'a> {
    is_statement: bool,
    word: &'a str,
    /// What follows that word.
    rest: Range<usize>,
    span: Range<usize>,
}

fn tags(text: &str) -> Vec<Tag<'_>> {
    let (mut tags, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].find('{').map(|found| at + found) {
        let closer = match text.as_bytes().get(start + 1) {
            Some(b'%') => "%}",
            Some(b'{') => "}}",
            Some(b'#') => "#}",
            _ => {
                at = start + 1;
                continue;
            }
        };
        let Some(close) = text[start + 2..].find(closer).map(|found| start + 2 + found) else { break };
        let inside = text[start + 2..close].trim_start_matches(['-', '+']).trim_start();
        let word = inside.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        let rest = close - inside.len() + word.len()..close;
        at = close + 2;
        tags.extend((closer != "#}").then_some(Tag {
            is_statement: closer == "%}",
            word,
            rest,
            span: start..at,
        }));
    }
    tags
}

fn block_name<'a>(text: &'a str, tag: &Tag) -> Option<&'a str> {
    (tag.is_statement && tag.word == "snapshot")
        .then(|| text[tag.rest.clone()].trim_end_matches(['-', '+']).trim())
}

pub fn names(text: &str) -> Vec<String> {
    tags(text).iter().filter_map(|tag| block_name(text, tag)).map(str::to_owned).collect()
}

pub fn layer(source: &Arc<Source>, name: &str) -> Result<Option<Layer>> {
    let tags = tags(&source.text);
    let Some(first) = tags.iter().position(|tag| block_name(&source.text, tag) == Some(name)) else {
        return Ok(None);
    };
    let start = &tags[first];
    let mut layer = Layer {
        source: Arc::clone(source),
        syntax: Syntax::Block,
        name: name.to_owned(),
        name_span: start.span.clone(),
        settings: Vec::new(),
        opening: Opening::NewCall(start.span.end),
    };
    let (mut branches, mut query, mut from) = (0_usize, String::new(), start.span.end);
    for tag in &tags[first + 1..] {
        match (tag.is_statement, tag.word) {
            // It stands in a text among the settings.
            _ if tag.span.start < from => {}
            (true, "if" | "for") => branches += 1,
            (true, "endif" | "endfor") => branches = branches.saturating_sub(1),
            (true, "endsnapshot") => {
                query += &source.text[from..tag.span.start];
                let (value, span) = (text(query.trim()), from..tag.span.start);
                let source = Arc::clone(source);
                layer.settings.push(Setting {
                    key: QUERY.to_owned(),
                    value,
                    source,
                    span,
                    items: Vec::new(),
                });
                return Ok(Some(layer));
            }
            (_, "config") if branches > 0 => {
                let problem = "Jinja decides whether this `config()` counts, and only dbt can run it";
                return Err(source.mistake(tag.span.clone(), problem, USE_MANIFEST));
            }
            (_, "config") => {
                query += &source.text[from..tag.span.start];
                from = read_config(&mut layer, tag)?;
            }
            _ => {}
        }
    }
    Err(layer.mistake("this block does not end", "add {% endsnapshot %}"))
}

/// Returns where the tag ends, which a `}}` within a dictionary may have hidden.
fn read_config(layer: &mut Layer, tag: &Tag) -> Result<usize> {
    let source = &layer.source;
    let mut scanner = Scanner { text: &source.text, at: tag.rest.start, language: Language::Jinja };
    let call = scanner.token().map_err(|at| source.mistake(at..at + 1, "nothing closes this", ""))?;
    for argument in tokens::items(call.as_ref().and_then(Token::inside).unwrap_or_default()) {
        let (key, value) = match argument {
            [key, equals, value @ ..] if equals.is_mark('=') && !value.is_empty() => (key, value),
            _ => {
                let problem = "these settings come from Jinja, which only dbt can run";
                return Err(source.mistake(tokens::span(argument), problem, USE_MANIFEST));
            }
        };
        layer.settings.push(Setting {
            key: source.text[key.span.clone()].to_owned(),
            value: literal(&source.text, value),
            source: Arc::clone(source),
            span: tokens::span(value),
            items: tokens::items(value[0].inside().unwrap_or_default()).map(tokens::span).collect(),
        });
        layer.opening = Opening::After(tokens::span(argument));
    }
    Ok(source.text[scanner.at..].find("}}").map_or(scanner.at, |found| scanner.at + found + 2))
}

fn literal(file: &str, value: &[Token]) -> Node {
    let written = &file[tokens::span(value)];
    let entry = |item: &[Token]| match item {
        [Token { kind: Kind::Quoted(key), .. }, colon, value @ ..] if colon.is_mark(':') => {
            Some((key.clone(), literal(file, value)))
        }
        _ => None,
    };
    let known = match value {
        [Token { kind: Kind::Quoted(string), .. }] => Some(text(string)),
        [Token { kind: Kind::Brackets(inside), .. }] if written.starts_with('{') => {
            tokens::items(inside).map(entry).collect::<Option<_>>().map(Node::Map)
        }
        [Token { kind: Kind::Brackets(inside), .. }] => {
            Some(Node::List(tokens::items(inside).map(|item| literal(file, item)).collect()))
        }
        _ => match written {
            "True" | "true" | "False" | "false" => {
                Some(Node::Scalar(written.to_lowercase(), tree::Kind::Boolean))
            }
            "None" | "none" => Some(Node::Scalar(String::new(), tree::Kind::Null)),
            _ => written.parse::<i64>().ok().map(|_| Node::Scalar(written.to_owned(), tree::Kind::Number)),
        },
    };
    known.unwrap_or_else(|| text(format!("{{{{ {written} }}}}")))
}
