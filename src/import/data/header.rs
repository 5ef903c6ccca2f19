//! Files whose first row is data, which would otherwise name the columns and lose a member.

use anyhow::{Result, bail, ensure};

use crate::import::ddl::Ddl;
use crate::import::input::Input;
use crate::model::DeclaredTable;
use crate::progress::Progress;
use crate::snapshot::Guess;
use crate::table::Table;
use crate::value::canonical;
use crate::words::visible;

/// A first row of data is refused as a header if it has one value twice. That is no fault where a DDL has the names.
pub fn read_with_or_without(input: &mut Input, ddl: &Ddl, progress: &Progress) -> Result<Table> {
    input.read(progress).or_else(|error| {
        if input.has_option("header") {
            return Err(error);
        }
        input.options.push(("header".to_owned(), "false".to_owned()));
        let is_data = |table: &Table| {
            table.rows().take(1).all(|row| !row.texts().flatten().any(|it| ddl.has_column(it)))
        };
        input.read(progress).ok().filter(is_data).ok_or(error)
    })
}

/// Reads the file again under the declared names, if its first row has hardly any of them.
pub fn supply(
    input: &mut Input,
    table: &mut Table,
    declared: &DeclaredTable,
    progress: &Progress,
) -> Result<()> {
    let in_file = table.name_index();
    let named = declared.columns.iter().filter(|column| in_file.position(&column.name).is_some()).count();
    if !input.is_headerless() && (input.has_option("header") || named * 2 >= table.fields.len()) {
        return Ok(());
    }
    let is_whole = table.fields.len() == declared.columns.len();
    let columns: Vec<_> =
        if is_whole { declared.columns.iter().collect() } else { declared.stored_columns().collect() };
    ensure!(
        table.fields.len() == columns.len(),
        "{} does not name the columns of {}, and has {} where the DDL has {}",
        input.path.display(),
        visible(&declared.name.to_string()),
        table.fields.len(),
        declared.columns.len()
    );
    input.header = columns.iter().map(|column| column.name.clone()).collect();
    *table = input.read(progress)?;
    Ok(())
}

pub fn check(input: &Input, columns: &[Guess]) -> Result<()> {
    let has_plain_name = |guess: &Guess| !guess.field.value_type.is_text() && !fits_its_type(guess);
    if input.has_option("header") || columns.iter().any(has_plain_name) {
        return Ok(());
    }
    // Years head the columns of many a table.
    let is_year = |name: &str| name.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    let is_value = |guess: &&Guess| {
        let name = &guess.field.name;
        name.contains(|c: char| c.is_ascii_digit())
            && !is_year(name)
            && (fits_its_type(guess) || is_like_its_codes(guess))
    };
    let Some(guess) = columns.iter().find(is_value) else { return Ok(()) };
    bail!(
        "the first row of {} looks like data, since `{}` is like the values below it; add --{side}-option \
         header=false if the file has no header, or --{side}-option header=true if this is one",
        input.path.display(),
        visible(&guess.field.name),
        side = input.side
    )
}

fn fits_its_type(guess: &Guess) -> bool {
    let field = &guess.field;
    !field.value_type.is_text() && canonical(field.value_type, &field.name).is_ok()
}

/// Whether the name differs from every cell only in its digits, as `K1` does from `K2` and `K10`.
fn is_like_its_codes(guess: &Guess) -> bool {
    fn letters(text: &[u8]) -> impl Iterator<Item = &u8> {
        text.iter().filter(|byte| !byte.is_ascii_digit())
    }
    let mut codes = guess.column.values().peekable();
    codes.peek().is_some() && codes.all(|code| letters(code).eq(letters(guess.field.name.as_bytes())))
}
