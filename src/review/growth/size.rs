//! How many bytes a number of rows would take, going by those of a table.

use crate::model::{Model, Role};
use crate::table::Table;

const SAMPLED_ROWS: usize = 1_000;
/// For a column that no row has yet.
const BYTES_OF_A_NEW_CELL: f64 = 8.0;

/// With the columns that `model` would add. Each cell takes its text, and a byte to end it.
pub fn of(table: &Table, model: Option<&Model>, rows: usize) -> u64 {
    let sampled = (0..table.len()).step_by(table.len().div_ceil(SAMPLED_ROWS).max(1));
    let width = |name: &str| {
        let field = table.position(name)?;
        let bytes: usize =
            sampled.clone().map(|row| 1 + table.row(row).cell(field).map_or(0, <[u8]>::len)).sum();
        Some(bytes as f64 / sampled.len().max(1) as f64)
    };
    let added = model.into_iter().flat_map(|model| {
        let lacking = model.layout().into_iter().filter(|column| table.position(&column.name).is_none());
        lacking.map(move |column| match column.role {
            Role::Previous(at) | Role::Today(at) => {
                width(&model.columns[at].name).unwrap_or(BYTES_OF_A_NEW_CELL)
            }
            _ => BYTES_OF_A_NEW_CELL,
        })
    });
    let stored = table.size() as f64 / table.len().max(1) as f64;
    ((stored + added.sum::<f64>()) * rows as f64).round() as u64
}
