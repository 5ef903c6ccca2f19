//! A file's rows as text, with a profile of each column.

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::header;
use super::profile::Profile;
use crate::import::input::Input;
use crate::import::names::suggests;
use crate::model::{DeclaredTable, FileOptions, HousekeepingColumn};
use crate::progress::Progress;
use crate::snapshot::guess_types;
use crate::table::{Field, NameIndex, Table};
use crate::value::{ValueType, canonical};
use crate::words::{nearest, visible};

/// How exports spell NULL, besides the words that every read knows.
const NULL_WORDS: [&str; 5] = ["null", "(null)", "[NULL]", "None", "NaT"];

/// How many rows are searched for such a word.
const HEAD: usize = 2_000;

pub struct Export {
    pub table: Table,
    /// One for each field. A declared column that the file lacks comes after those, and is NULL.
    pub columns: Vec<Profile>,
}

impl Export {
    pub fn new(input: &Input, table: Table, declared: Option<&DeclaredTable>) -> Result<Self> {
        ensure!(!table.fields.is_empty(), "{} has no columns", input.path.display());
        let guesses = guess_types(&table);
        if declared.is_none() {
            header::check(input, &guesses)?;
        }
        let options = input.file()?.options;
        let Some(declared) = declared else {
            let columns = guesses.into_par_iter().map(|guess| Profile::new(guess, None, &options)).collect();
            return Ok(Self { table, columns });
        };
        let index = NameIndex::new(declared.columns.iter().map(|column| column.name.as_str()));
        let in_file = table.name_index();
        if let Some(field) = table.fields.iter().find(|field| index.position(&field.name).is_none()) {
            let problem = format!(
                "{} has the column `{}`, which {} lacks in the DDL; script the table that was exported",
                input.path.display(),
                field.name,
                declared.name
            );
            anyhow::bail!("{}", visible(&problem));
        }
        let absent = declared.stored_columns().filter(|column| in_file.position(&column.name).is_none());
        let absent = guess_types(&empty_table(absent.map(|column| column.name.as_str())));
        let profile = |mut guess: crate::snapshot::Guess| {
            let column = index.position(&guess.field.name).map(|at| declared.columns[at].clone());
            column.iter().for_each(|column| guess.field.name.clone_from(&column.name));
            Profile::new(guess, column, &options)
        };
        Ok(Self { table, columns: guesses.into_par_iter().chain(absent).map(profile).collect() })
    }

    /// Of a table whose rows are not at hand.
    pub fn without_rows(declared: &DeclaredTable) -> Self {
        let table = empty_table(declared.columns.iter().map(|column| column.name.as_str()));
        let columns = guess_types(&table).into_iter().zip(&declared.columns);
        let profile =
            |(guess, column)| Profile::new(guess, Some(Clone::clone(column)), &FileOptions::default());
        Self { columns: columns.map(profile).collect(), table }
    }

    pub fn name(&self, at: usize) -> &str {
        &self.columns[at].name
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// Of a column that the user named.
    pub fn position(&self, name: &str) -> Result<usize> {
        NameIndex::new(self.names()).position(name).ok_or_else(|| {
            let help = match nearest(name, self.names()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("it has {}", self.names().take(20).join(", ")),
            };
            let file = Some(self.table.origin.path.display().to_string()).filter(|it| !it.is_empty());
            anyhow::anyhow!(
                "{}",
                visible(&format!(
                    "{} has no column `{name}`; {help}",
                    file.as_deref().unwrap_or("the table")
                ))
            )
        })
    }
}

fn empty_table<'a>(names: impl Iterator<Item = &'a str>) -> Table {
    Table::new(names.map(|name| Field::new(name, ValueType::TEXT)).collect())
}

/// A word that can only mean NULL, since it stands among times or for a version's end, as in a Databricks download.
pub fn null_word(target: &Table) -> Option<&'static str> {
    let mut words = vec![None; target.fields.len()];
    let mut has_times =
        target.fields.iter().map(|it| suggests(&it.name, HousekeepingColumn::ValidTo)).collect_vec();
    let rows = || target.rows().step_by(target.len().div_ceil(HEAD).max(1));
    for (at, cell) in rows().flat_map(|row| row.texts().enumerate()) {
        words[at] = words[at].or_else(|| NULL_WORDS.into_iter().find(|&word| cell == Some(word)));
    }
    for (at, cell) in rows().flat_map(|row| row.texts().enumerate()).filter(|&(at, _)| words[at].is_some()) {
        has_times[at] |= cell.is_some_and(|cell| canonical(ValueType::Timestamp, cell).is_ok());
    }
    words.into_iter().zip(has_times).find_map(|(word, has_times)| word.filter(|_| has_times))
}

/// Reads the file again with `word` as NULL, if it has that word and no option of its own for it.
pub fn take_as_null(word: &str, input: &mut Input, table: &mut Table, progress: &Progress) -> Result<()> {
    let has_word = table.par_rows().any(|row| row.cells().contains(&Some(word.as_bytes())));
    if has_word && !input.has_option("null_text") {
        input.options.push(("null_text".to_owned(), word.to_owned()));
        *table = input.read(progress)?;
    }
    Ok(())
}
