//! A live table, and what the warehouse's catalog says about it.

use itertools::Itertools;

use crate::model::{DeclaredColumn, DeclaredTable, DialectName, Filler, TableName};
use crate::sql::dialect::Dialect;
use crate::table::{Row, Table};
use crate::words::same_name;

/// A table that is there and may be read.
#[derive(Clone, Debug)]
pub struct Located {
    /// A column that the catalog does not list has no type.
    pub declared: DeclaredTable,
    /// The parts of its name, as the warehouse reads them.
    pub(super) quoted: Vec<String>,
}

impl Located {
    /// With no columns as yet.
    pub(super) fn named(name: TableName, quote_names: bool, dialect: DialectName) -> Self {
        let quoted = name.0.iter().map(|part| Dialect::named(dialect).quoted(part, quote_names)).collect();
        let needs_quotes = quote_names && name.0.iter().any(|part| dialect.would_fold(part));
        Self {
            declared: DeclaredTable { name, dialect, columns: Vec::new(), unique: Vec::new(), needs_quotes },
            quoted,
        }
    }

    /// Its name in a query.
    pub fn in_sql(&self) -> String {
        self.quoted.join(".")
    }

    /// One of an `Engine`'s queries, about this table.
    pub(super) fn fill(&self, query: &str) -> String {
        let (name, dialect) = (&self.declared.name, Dialect::named(self.declared.dialect));
        let prefix = |parts: usize| self.quoted[..parts].iter().map(|part| format!("{part}.")).join("");
        let value = |word: &str| match word {
            "table" => self.in_sql(),
            "qualifiers" => prefix(name.qualifiers().len()),
            "database" => prefix(name.qualifiers().len().saturating_sub(1)),
            "full" => dialect.text(&self.in_sql()),
            "name" => dialect.text(name.bare()),
            _ => name.qualifiers().last().map_or("NULL".to_owned(), |schema| dialect.text(schema)),
        };
        // In one pass, since a name may hold braces too.
        let pieces = query.split(['{', '}']).enumerate();
        pieces.map(|(at, piece)| if at % 2 == 1 { value(piece) } else { piece.to_owned() }).collect()
    }

    /// `header` is the result of `SELECT *`; the others are those of `Engine::columns` and `Engine::unique`.
    pub(super) fn describe(&mut self, header: &Table, columns: &Table, keys: &Table) {
        let table = &mut self.declared;
        let listed = columns.rows().filter_map(|row| Some((row.text(0)?, row))).collect_vec();
        for name in header.fields.iter().map(|field| &field.name) {
            let row = listed.iter().find(|(listed, _)| listed == name);
            let row = row.or_else(|| listed.iter().find(|(listed, _)| same_name(listed, name)));
            let untyped = || DeclaredColumn { name: name.clone(), ..DeclaredColumn::default() };
            table.columns.push(row.and_then(|&(_, row)| column(row, table.dialect)).unwrap_or_else(untyped));
            table.needs_quotes |= table.dialect.would_fold(name);
        }
        for key in keys.rows().collect_vec().chunk_by(|a, b| a.cell(0) == b.cell(0)) {
            let names = key.iter().filter_map(|row| row.text(1)).map(String::from).collect_vec();
            if let ([only], Some("1")) = (&names[..], key[0].text(2)) {
                table.columns.iter_mut().for_each(|column| column.is_primary_key = column.name == *only);
            }
            table.unique.push(names);
        }
    }
}

fn column(row: Row, dialect: DialectName) -> Option<DeclaredColumn> {
    let written = row.text(1).unwrap_or_default();
    // Databricks lists a collation as part of the type.
    let written = written.split(" collate ").next().unwrap_or(written);
    let typed = DeclaredColumn::typed(row.text(0)?, written, dialect).unwrap_or_else(|_| DeclaredColumn {
        name: row.text(0).unwrap_or_default().to_owned(),
        ..DeclaredColumn::default()
    });
    let is_sequence =
        |default: &str| ["nextval", "next value for"].iter().any(|it| default.to_lowercase().contains(it));
    let filler = match (row.text(3), row.text(4)) {
        (Some("identity"), _) => Some(Filler::Identity),
        (Some(_), _) => Some(Filler::Computed),
        (_, Some(default)) if is_sequence(default) => Some(Filler::Identity),
        (_, Some(default)) if !default.starts_with("NULL") => Some(Filler::Default(default.to_owned())),
        _ => None,
    };
    Some(DeclaredColumn {
        not_null: row.text(2) == Some("NO"),
        filler: typed.filler.clone().or(filler),
        ignores_case: typed.ignores_case || row.text(5).is_some_and(DeclaredColumn::ignores_case_under),
        ..typed
    })
}
