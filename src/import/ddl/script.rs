//! Finds a script's tables, and what its later statements add to them.

use anyhow::{Context, Result, anyhow, ensure};
use hashbrown::HashMap;
use sqlparser::dialect::{self, Dialect};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Tokenizer};

use super::column::{collation_ignores_case, column, filler};
use super::tokens::{after, column_list, is_among, list, name, rest_of_statement, spelled};
use crate::model::{DeclaredColumn, DeclaredTable, DialectName, TableName};
use crate::words::{grouped, same_name, visible};

/// What may stand between `CREATE` and `TABLE` or `INDEX`.
const MODIFIERS: &str = "or replace transient temporary temp local global unlogged external hybrid iceberg \
                         streaming clustered nonclustered";

/// As many as any of the warehouses allows.
const MAX_COLUMNS: usize = 10_000;

pub fn tables(text: &str, dialect: DialectName) -> Result<Vec<DeclaredTable>> {
    let grammar = grammar(dialect);
    let tokens = Tokenizer::new(grammar, text).tokenize_with_location();
    let tokens = tokens
        .map_err(|error| anyhow!("{}; give only the schema, without rows", visible(&error.to_string())))?;
    let mut script = Script {
        parser: Parser::new(grammar).with_tokens_with_locations(tokens),
        dialect,
        tables: Vec::new(),
        positions: HashMap::new(),
        loose_collations: Vec::new(),
        // A script does not show the database's collation, and this is what SQL Server is installed with.
        ignores_case: dialect == DialectName::SqlServer,
    };
    loop {
        match script.parser.next_token().token {
            Token::EOF => break,
            token if is_among(&token, "create") => script.create()?,
            token if is_among(&token, "alter") => _ = script.alter(),
            _ => {}
        }
    }
    ensure!(!script.tables.is_empty(), "it has no CREATE TABLE with a list of columns");
    Ok(script.tables)
}

fn grammar(dialect: DialectName) -> &'static dyn Dialect {
    match dialect {
        DialectName::Sqlite => &dialect::SQLiteDialect {},
        DialectName::SqlServer | DialectName::Fabric => &dialect::MsSqlDialect {},
        DialectName::Postgres => &dialect::PostgreSqlDialect {},
        DialectName::DuckDb => &dialect::DuckDbDialect {},
        DialectName::Snowflake => &dialect::SnowflakeDialect {},
        DialectName::Databricks => &dialect::DatabricksDialect {},
        DialectName::BigQuery => &dialect::BigQueryDialect {},
    }
}

struct Script {
    parser: Parser<'static>,
    dialect: DialectName,
    tables: Vec<DeclaredTable>,
    /// Of each table, by its name in lower case.
    positions: HashMap<String, usize>,
    /// The script's own collations that ignore case.
    loose_collations: Vec<String>,
    ignores_case: bool,
}

impl Script {
    fn create(&mut self) -> Result<()> {
        let is_unique = self.parser.parse_keyword(Keyword::UNIQUE);
        while is_among(&self.parser.peek_token_ref().token, MODIFIERS) {
            self.parser.advance_token();
        }
        let kinds = [Keyword::TABLE, Keyword::INDEX, Keyword::DATABASE, Keyword::COLLATION];
        match self.parser.parse_one_of_keywords(&kinds) {
            Some(Keyword::TABLE) => self.create_table()?,
            Some(Keyword::INDEX) if is_unique => _ = self.create_unique_index(),
            Some(Keyword::DATABASE) => {
                let options = rest_of_statement(&mut self.parser);
                self.ignores_case = collation_ignores_case(&options).unwrap_or(self.ignores_case);
            }
            Some(Keyword::COLLATION) => {
                let name = self.object_name().map(|name| name.to_string());
                let options = spelled(&rest_of_statement(&mut self.parser));
                let is_loose = ["ks-level1", "ks-level2", "=primary", "=secondary"]
                    .iter()
                    .any(|it| options.contains(it));
                self.loose_collations.extend(name.filter(|_| is_loose));
            }
            _ => {}
        }
        Ok(())
    }

    fn create_table(&mut self) -> Result<()> {
        let line = self.parser.peek_token_ref().span.start.line;
        let _ = self.parser.parse_keywords(&[Keyword::IF, Keyword::NOT, Keyword::EXISTS]);
        let name_start = self.parser.index();
        let Some(name) = self.object_name() else { return Ok(()) };
        let needs_quotes =
            (name_start..self.parser.index()).any(|at| self.needs_quotes(&self.parser.token_at(at).token));
        // GET_DDL prints the clustering key before the columns.
        if self.parser.parse_keywords(&[Keyword::CLUSTER, Keyword::BY]) {
            if is_among(&self.parser.peek_token_ref().token, "linear") {
                self.parser.advance_token();
            }
            list(&mut self.parser);
        }
        if self.parser.peek_token_ref().token != Token::LParen {
            return Ok(());
        }
        let items = list(&mut self.parser);
        let items = items.with_context(|| {
            format!("line {line}: the columns of {} have no closing bracket", visible(&name.to_string()))
        })?;
        ensure!(
            items.len() <= MAX_COLUMNS,
            "line {line}: a table has at most {} columns",
            grouped(MAX_COLUMNS)
        );
        let ignores_case =
            collation_ignores_case(&rest_of_statement(&mut self.parser)).unwrap_or(self.ignores_case);
        let mut table = DeclaredTable {
            name,
            dialect: self.dialect,
            columns: Vec::new(),
            unique: Vec::new(),
            needs_quotes,
        };
        for item in items {
            if self.is_constraint(&item) {
                add_constraint(&mut table, &item, column_list);
                continue;
            }
            let column = self.column(&item, ignores_case);
            let column = column.with_context(|| {
                format!("line {line}: cannot read the column `{}`", visible(&spelled(&item)))
            })?;
            let own_name = vec![column.name.clone()];
            table.needs_quotes |= self.needs_quotes(&item[0]);
            table.columns.push(column);
            add_constraint(&mut table, &item, |_| own_name);
        }
        if table.columns.is_empty() {
            return Ok(());
        }
        self.positions.insert(table.name.to_string().to_lowercase(), self.tables.len());
        self.tables.push(table);
        Ok(())
    }

    fn column(&self, definition: &[Token], ignores_case: bool) -> Result<DeclaredColumn> {
        let mut column = column(definition, self.dialect, ignores_case)?;
        let collation = after(definition, &[Keyword::COLLATE]).map(spelled).unwrap_or_default();
        column.ignores_case |= self.loose_collations.iter().any(|loose| collation.starts_with(loose));
        if definition.first().is_some_and(|token| !is_quoted(token)) {
            column.name = self.dialect.folded(&column.name);
        }
        Ok(column)
    }

    /// `index` and `period` may also be the names of columns.
    fn is_constraint(&self, item: &[Token]) -> bool {
        let is_t_sql = matches!(self.dialect, DialectName::SqlServer | DialectName::Fabric);
        match item {
            [first, ..] if is_among(first, "constraint primary unique foreign check like") => true,
            [first, ..] if is_among(first, "index") => is_t_sql,
            [first, second, ..] => is_among(first, "period exclude") && is_among(second, "for using"),
            _ => false,
        }
    }

    fn create_unique_index(&mut self) -> Option<()> {
        while !self.parser.parse_keyword(Keyword::ON) {
            name(&self.parser.next_token().token)?;
        }
        let at = self.known_table()?;
        self.tables[at].unique.push(column_list(&rest_of_statement(&mut self.parser)));
        Some(())
    }

    /// SSMS and pg_dump add defaults, identities and keys in statements of their own.
    fn alter(&mut self) -> Option<()> {
        self.parser.parse_keyword(Keyword::TABLE).then_some(())?;
        let _ = self.parser.parse_keywords(&[Keyword::IF, Keyword::EXISTS]);
        let at = self.known_table()?;
        let alters_column = self.parser.parse_keyword(Keyword::ALTER);
        let _ = self.parser.parse_keyword(Keyword::COLUMN);
        let action = rest_of_statement(&mut self.parser);
        let table = &mut self.tables[at];
        add_constraint(table, &action, column_list);
        let subject = if alters_column { &action } else { after(&action, &[Keyword::FOR])? };
        let subject = name(subject.first()?)?;
        let column = table.columns.iter_mut().find(|column| same_name(&column.name, subject))?;
        column.not_null |= after(&action, &[Keyword::SET, Keyword::NOT, Keyword::NULL]).is_some();
        column.filler = filler(&action[1..]).or(column.filler.take());
        Some(())
    }

    fn known_table(&mut self) -> Option<usize> {
        let _ = self.parser.parse_keyword(Keyword::ONLY);
        let name = self.object_name()?;
        self.positions.get(&name.to_string().to_lowercase()).copied()
    }

    fn object_name(&mut self) -> Option<TableName> {
        let parts = self.parser.parse_object_name(true).ok()?.0;
        let parts = parts.iter().filter_map(|part| part.as_ident());
        let spelled = parts.map(|it| {
            if it.quote_style.is_some() { it.value.clone() } else { self.dialect.folded(&it.value) }
        });
        Some(TableName(spelled.collect()))
    }

    fn needs_quotes(&self, token: &Token) -> bool {
        is_quoted(token) && name(token).is_some_and(|name| self.dialect.would_fold(name))
    }
}

fn is_quoted(token: &Token) -> bool {
    matches!(token, Token::Word(word) if word.quote_style.is_some())
}

/// Takes note of a primary key or a unique constraint in `tokens`. `columns` is given what follows its keyword.
fn add_constraint(
    table: &mut DeclaredTable,
    tokens: &[Token],
    columns: impl FnOnce(&[Token]) -> Vec<String>,
) {
    let primary = after(tokens, &[Keyword::PRIMARY, Keyword::KEY]);
    let Some(names) = primary.or_else(|| after(tokens, &[Keyword::UNIQUE])).map(columns) else { return };
    if let (Some(_), [only]) = (primary, &names[..]) {
        table.columns.iter_mut().for_each(|column| column.is_primary_key = same_name(&column.name, only));
    }
    table.unique.push(names);
}
