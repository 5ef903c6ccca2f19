//! The tokens between a pair of brackets in SQL or Jinja, each with its place in the file.

use std::ops::Range;

const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Sql,
    Jinja,
}

pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

pub enum Kind {
    Word,
    /// What stands between the quotes.
    Quoted(String),
    Mark(char),
    Brackets(Vec<Token>),
}

impl Token {
    pub fn inside(&self) -> Option<&[Self]> {
        if let Kind::Brackets(tokens) = &self.kind { Some(tokens) } else { None }
    }

    pub fn is_mark(&self, mark: char) -> bool {
        matches!(self.kind, Kind::Mark(own) if own == mark)
    }
}

/// The runs of tokens between commas.
pub fn items(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split(|token| token.is_mark(',')).filter(|item| !item.is_empty())
}

pub fn span(tokens: &[Token]) -> Range<usize> {
    tokens.first().zip(tokens.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end)
}

pub struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    pub language: Language,
}

impl Scanner<'_> {
    /// `None` at the end. The error is the place of a bracket or quote that nothing closes.
    pub fn token(&mut self) -> Result<Option<Token>, usize> {
        self.nested_token(0)
    }

    fn nested_token(&mut self, depth: usize) -> Result<Option<Token>, usize> {
        self.skip_blanks();
        let (start, rest) = (self.at, &self.text[self.at..]);
        let Some(first) = rest.chars().next() else { return Ok(None) };
        self.at += first.len_utf8();
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        let kind = match first {
            '\'' | '"' | '`' => Kind::Quoted(self.quoted(first).ok_or(start)?),
            '(' | '[' | '{' if depth == MAX_DEPTH => return Err(start),
            '(' | '[' | '{' => {
                let mut inside = Vec::new();
                loop {
                    match self.nested_token(depth + 1)?.ok_or(start)? {
                        Token { kind: Kind::Mark(last @ (')' | ']' | '}')), .. } => {
                            let is_pair = matches!((first, last), ('(', ')') | ('[', ']') | ('{', '}'));
                            break is_pair.then_some(Kind::Brackets(inside)).ok_or(start)?;
                        }
                        token => inside.push(token),
                    }
                }
            }
            _ if is_word(first) => {
                self.at = start + rest.find(|c| !is_word(c)).unwrap_or(rest.len());
                Kind::Word
            }
            _ => Kind::Mark(first),
        };
        Ok(Some(Token { kind, span: start..self.at }))
    }

    fn skip_blanks(&mut self) {
        loop {
            let rest = self.text[self.at..].trim_start();
            self.at = self.text.len() - rest.len();
            let comments =
                [("--", "\n"), ("/*", "*/")].into_iter().filter(|_| self.language == Language::Sql);
            let Some((_, end)) = { comments }.find(|(start, _)| rest.starts_with(start)) else { return };
            self.at += rest.find(end).map_or(rest.len(), |at| at + end.len());
        }
    }

    fn quoted(&mut self, quote: char) -> Option<String> {
        let (mut value, mut chars) = (String::new(), self.text[self.at..].chars());
        loop {
            match (chars.next()?, self.language) {
                ('\\', Language::Jinja) => value.push(chars.next()?),
                (c, Language::Sql) if c == quote && chars.as_str().starts_with(quote) => {
                    value.push(chars.next()?)
                }
                (c, _) if c == quote => break,
                (c, _) => value.push(c),
            }
        }
        self.at = self.text.len() - chars.as_str().len();
        Some(value)
    }
}

/// The column that a piece of SQL names, if it is no more than a name.
pub fn column_name(sql: &str) -> Option<String> {
    let mut scanner = Scanner { text: sql, at: 0, language: Language::Sql };
    let (token, None) = (scanner.token().ok()??, scanner.token().ok()?) else { return None };
    let written = &sql[token.span];
    match token.kind {
        Kind::Word => Some(written.to_owned()),
        Kind::Quoted(name) if !written.starts_with('\'') => Some(name),
        Kind::Brackets(_) => Some(written.strip_prefix('[')?.strip_suffix(']')?.to_owned()),
        _ => None,
    }
}

/// The columns of a key such as `id || '-' || region` or `concat(id, '-', region)`.
pub fn concatenated_columns(sql: &str) -> Option<Vec<String>> {
    let wrapped = format!("({sql}\n)");
    let token = Scanner { text: &wrapped, at: 0, language: Language::Sql }.token().ok()??;
    let is_concat =
        |word: &Token| ["concat", "concat_ws"].contains(&&*wrapped[word.span.clone()].to_lowercase());
    let parts = match token.inside()? {
        [name, arguments] if is_concat(name) => arguments.inside()?,
        parts => parts,
    };
    let parts = parts.split(|token| token.is_mark('|') || token.is_mark(',')).filter(|part| !part.is_empty());
    let parts = parts.map(|part| &wrapped[span(part)]).filter(|part| !part.starts_with('\''));
    parts.map(column_name).collect::<Option<Vec<_>>>().filter(|names| !names.is_empty())
}

/// A column's name as SQL.
pub fn identifier(name: &str, quote: char) -> String {
    let is_plain =
        column_name(name).as_deref() == Some(name) && !name.starts_with(|c: char| c.is_ascii_digit());
    if is_plain {
        name.to_owned()
    } else {
        format!("{quote}{}{quote}", name.replace(quote, &format!("{quote}{quote}")))
    }
}

pub fn one_column(sql: &str) -> Option<Vec<String>> {
    column_name(sql).map(|name| vec![name])
}
