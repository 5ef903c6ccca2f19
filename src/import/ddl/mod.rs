//! What a `CREATE TABLE` declares, as the warehouses' own tools print it.
//!
//! Such scripts are full of storage clauses that no one grammar accepts, so `script` follows the statements that
//! matter and `column` the words that matter, and both step over the rest.

mod column;
mod script;
mod tokens;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use itertools::Itertools;

use crate::model::{DeclaredTable, DialectName, TableName};
use crate::table::NameIndex;
use crate::words::{same_name, visible};

const MAX_BYTES: usize = 16 << 20;

/// The tables of one script. There is at least one.
pub struct Ddl(Vec<DeclaredTable>);

impl Ddl {
    pub fn open(path: &Path, dialect: DialectName) -> Result<Self> {
        let tables = read(path).and_then(|text| script::tables(&text, dialect));
        Ok(Self(tables.with_context(|| format!("cannot read {} as SQL for {dialect}", path.display()))?))
    }

    /// Takes out the dimension: the table that is `named`, or else the one with the most of an export's `columns`.
    pub fn take_dimension(&mut self, named: Option<&TableName>, columns: &[&str]) -> Result<DeclaredTable> {
        let found = match named {
            Some(named) => self.0.iter().positions(|table| is_called(table, named)).collect_vec(),
            None => (0..self.0.len()).max_set_by_key(|&at| shared_columns(&self.0[at], columns)),
        };
        let list = |among: &[usize]| {
            visible(&among.iter().take(20).map(|&at| &self.0[at].name).join(", ")).into_owned()
        };
        match found[..] {
            [only] => Ok(self.0.remove(only)),
            [] => bail!("the DDL has no such table; it has {}", list(&(0..self.0.len()).collect_vec())),
            _ => bail!("which of {} is the dimension? Name it with --table", list(&found)),
        }
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.0.iter().any(|table| shared_columns(table, &[name]) > 0)
    }

    /// The only table that has just these columns.
    pub fn table_with(&self, columns: &[&str]) -> Option<&DeclaredTable> {
        let fits = |table: &&DeclaredTable| {
            table.columns.len() == columns.len() && shared_columns(table, columns) == columns.len()
        };
        self.0.iter().filter(fits).exactly_one().ok()
    }

    /// The only table with this many columns.
    pub fn table_of_width(&self, width: usize) -> Option<&DeclaredTable> {
        self.0.iter().filter(|table| table.columns.len() == width).exactly_one().ok()
    }
}

fn shared_columns(table: &DeclaredTable, columns: &[&str]) -> usize {
    let declared = NameIndex::new(table.columns.iter().map(|column| column.name.as_str()));
    columns.iter().filter(|name| declared.position(name).is_some()).count()
}

/// Either name may leave out qualifiers.
fn is_called(table: &DeclaredTable, name: &TableName) -> bool {
    table.name.0.iter().rev().zip(name.0.iter().rev()).all(|(a, b)| same_name(a, b))
}

/// SSMS saves a script as UTF-16.
fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_BYTES, "it is larger than {} MB; script only the table", MAX_BYTES >> 20);
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    Ok(text.context("it is neither UTF-8 nor UTF-16 text; save it as UTF-8")?.into_owned())
}
