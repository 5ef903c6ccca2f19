//! Row hashes: which columns each one covers, and its value.
//!
//! The payload is a digest of the column list and then one token for each column, joined by `|`.
//! `sql::load::hash` writes the same payload as an expression; the tests hold the two equal.

use sha2::{Digest, Sha256};

use crate::model::{Change, Column, HousekeepingColumn, Model};
use crate::value::{ValueType, trim_spaces, without_case};

/// Lower-case hexadecimal SHA-256.
pub type HexHash = [u8; 64];

#[derive(Clone, Debug, PartialEq)]
pub struct RowHash {
    /// Positions in `Model::columns`.
    pub columns: Vec<usize>,
    /// Differs between column lists, so that a hash made under other change types never matches.
    pub digest: String,
}

impl RowHash {
    pub fn of(model: &Model, purpose: HousekeepingColumn) -> Self {
        let covered = model.columns.iter().enumerate().filter(|(_, column)| covers(purpose, column));
        let mut described = Vec::new();
        for (_, column) in covered.clone() {
            let (name, of) = (column.name.to_lowercase(), hashed_type(column.value_type));
            let description = format!(
                "{name} {of} {}{}",
                column.trim,
                if column.ignores_case() { " ignore_case" } else { "" }
            );
            push_token(&mut described, ValueType::TEXT, Some(description.as_bytes()));
        }
        let digest = String::from_utf8_lossy(&sha256(&described)[..8]).into_owned();
        Self { columns: covered.map(|(at, _)| at).collect(), digest }
    }

    /// The hash of a row whose canonical cells are in the order of `Model::columns`.
    pub fn value(&self, model: &Model, cells: &[Option<&[u8]>], payload: &mut Vec<u8>) -> HexHash {
        payload.clear();
        payload.extend_from_slice(self.digest.as_bytes());
        for &at in &self.columns {
            let column = &model.columns[at];
            payload.push(b'|');
            let cell = if column.trim { cells[at].map(trim_spaces) } else { cells[at] };
            let lower: Option<String> =
                cell.filter(|_| column.ignores_case()).map(|text| without_case(text).collect());
            push_token(
                payload,
                hashed_type(column.value_type),
                lower.as_ref().map(String::as_bytes).or(cell),
            );
        }
        sha256(payload)
    }
}

/// A type that engines do not print alike is left out, and always compared by its value.
pub fn covers(purpose: HousekeepingColumn, column: &Column) -> bool {
    let marked = match purpose {
        HousekeepingColumn::KeyHash => column.change == Change::Key,
        HousekeepingColumn::Type1Hash => column.change.overwrites(),
        HousekeepingColumn::Type2Hash => column.change.makes_version(),
        _ => false,
    };
    marked && column.value_type.is_hashable()
}

/// A UUID is hashed as its text.
pub fn hashed_type(value_type: ValueType) -> ValueType {
    if value_type == ValueType::Uuid { ValueType::Text(Some(36)) } else { value_type }
}

/// Text carries its length, so the payload needs no escapes.
pub fn push_token(payload: &mut Vec<u8>, value_type: ValueType, canonical: Option<&[u8]>) {
    match (canonical, value_type) {
        (None, _) => payload.push(b'~'),
        (Some(text), ValueType::Text(_)) => {
            payload.extend_from_slice(itoa::Buffer::new().format(text.len()).as_bytes());
            payload.push(b':');
            payload.extend_from_slice(text);
        }
        (Some(text), ValueType::Boolean) => payload.push(if text == b"true" { b'1' } else { b'0' }),
        (Some(text), _) => payload.extend_from_slice(text),
    }
}

pub fn sha256(payload: &[u8]) -> HexHash {
    let mut hex = [0; 64];
    // It fails only for a slice of another length.
    let _ = hex::encode_to_slice(Sha256::digest(payload), &mut hex);
    hex
}
