//! What every kind of connection can do.

use anyhow::Result;

use crate::progress::Progress;
use crate::table::{Cell, Field, Table};
use crate::value::ValueType;

pub trait Driver: Send {
    /// Runs SQL to its end, and returns its rows, if it has any, as the text that the engine prints.
    fn run(&mut self, sql: &str, progress: &Progress) -> Result<Table>;

    /// The same for one query with many rows, whose columns have these names.
    fn download(&mut self, query: &str, names: &[&str], progress: &Progress) -> Result<Table> {
        let mut table = self.run(query, progress)?;
        table.fields.iter_mut().zip(names).for_each(|(field, &name)| name.clone_into(&mut field.name));
        Ok(table)
    }
}

/// A result on its way in. Each row is one unit of progress.
pub struct Rows<'a> {
    table: Table,
    progress: &'a Progress,
}

const ROWS_IN_A_STEP: usize = 1_024;

impl<'a> Rows<'a> {
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>, progress: &'a Progress) -> Self {
        let fields = names.into_iter().map(|name| Field::new(name, ValueType::TEXT));
        Self { table: Table::new(fields.collect()), progress }
    }

    pub fn width(&self) -> usize {
        self.table.fields.len()
    }

    #[inline]
    pub fn push<'c>(&mut self, cells: impl IntoIterator<Item = Cell<'c>>) -> Result<()> {
        self.table.push(self.table.len() as u32 + 1, cells);
        match self.table.len() % ROWS_IN_A_STEP {
            0 => self.progress.advance(ROWS_IN_A_STEP as u64),
            _ => Ok(()),
        }
    }

    pub fn finish(self) -> Table {
        self.table
    }
}

/// An engine's message, with the way out for its SQLSTATE.
pub fn failure(state: &str, message: &str) -> anyhow::Error {
    let way_out = match state {
        "42P01" | "42S02" | "3F000" => ". Check the model's `table`, `stage` and `quote_names`",
        "42501" => ". The role needs the right to use the schema and to SELECT every row of the table",
        "IM002" | "IM003" | "01000" => ". Install that ODBC driver, or correct its name in the address",
        _ if state.starts_with("28") => ". The login was refused, so check the user and the password",
        _ if state.starts_with("08") || state.starts_with("57P") => NO_CONNECTION,
        _ => "",
    };
    anyhow::anyhow!("{}{way_out}", message.trim().trim_end_matches('.'))
}

const NO_CONNECTION: &str =
    ". The connection failed or was lost, so check the address and the server, and try again";
