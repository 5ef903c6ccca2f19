//! The columns and types that the snapshots show, for a tool's file that lists none.

use std::sync::Arc;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::model::{SeenColumn, SnapshotFile};
use crate::progress::Progress;
use crate::snapshot::{self, Guess, Remembered, guess_types, is_json, is_uuid};
use crate::value::{ValueType, canonical};

/// What one file's values say of a column.
#[derive(Clone, Copy)]
struct Evidence {
    value_type: ValueType,
    /// One export may write a boolean as `t` or `1`.
    holds_truths: bool,
}

/// Each column's name, and its evidence if it has a value.
type Guesses = Arc<[(String, Option<Evidence>)]>;

/// The screen asks at every flip, and a replay has a file for each day.
static KNOWN: Remembered<(), Guesses> = Remembered::keeping(1_024);

/// Those of the sources, and then those that only the target has. Without a source, the target stands for it.
pub fn seen_in(sources: &[SnapshotFile], target: Option<&SnapshotFile>) -> Result<Vec<SeenColumn>> {
    let mut columns = IndexMap::<String, (String, Vec<Evidence>, bool)>::new();
    let files = sources.iter().map(|file| (file, true)).chain(target.map(|file| (file, sources.is_empty())));
    for (file, is_source) in files {
        for (name, guess) in KNOWN.get(file, (), || guesses(file))?.iter() {
            let (_, known, _) =
                columns.entry(name.to_lowercase()).or_insert((name.clone(), Vec::new(), is_source));
            known.extend(guess);
        }
    }
    let column = |(name, evidence, is_in_source): (_, Vec<_>, _)| SeenColumn {
        name,
        value_type: fitting(&evidence),
        is_in_source,
    };
    Ok(columns.into_values().map(column).collect_vec())
}

fn guesses(file: &SnapshotFile) -> Result<Guesses> {
    if let Some(table) = snapshot::table_of(file)? {
        let columns = snapshot::declaration(&table, &Progress::default())?.columns.into_iter();
        let declared = |of| {
            (of != ValueType::Other)
                .then_some(Evidence { value_type: of, holds_truths: of == ValueType::Boolean })
        };
        return Ok(columns.map(|column| (column.name, column.value_type.and_then(declared))).collect());
    }
    ensure!(
        file.path.metadata().map_or(true, |found| found.is_file() || found.is_dir()),
        "{} is a pipe, and a tool's file needs to read its snapshots twice; save it as a file",
        file.path.display()
    );
    let guesses = guess_types(&snapshot::read(file, &[], &Progress::default())?).into_iter();
    Ok(guesses.map(|guess| (guess.field.name.clone(), evidence(&guess))).collect())
}

fn evidence(Guess { field, column, .. }: &Guess) -> Option<Evidence> {
    let all = |fits: fn(&str) -> bool| column.values().all(|cell| str::from_utf8(cell).is_ok_and(fits));
    column.values().next()?;
    let value_type = match field.value_type {
        // A scale that today's values happen to have would round tomorrow's.
        ValueType::Decimal { .. } => ValueType::Numeric,
        ValueType::Text(_) if all(is_uuid) => ValueType::Uuid,
        ValueType::Text(_) if all(is_json) => ValueType::Json,
        guessed => guessed,
    };
    Some(Evidence { value_type, holds_truths: all(|cell| canonical(ValueType::Boolean, cell).is_ok()) })
}

fn fitting(files: &[Evidence]) -> ValueType {
    let types = || files.iter().map(|file| file.value_type);
    match types().contains(&ValueType::Boolean) && files.iter().all(|file| file.holds_truths) {
        true => ValueType::Boolean,
        false => types().reduce(common).unwrap_or(ValueType::TEXT),
    }
}

fn common(a: ValueType, b: ValueType) -> ValueType {
    use ValueType::{Date, Float, Integer, Numeric, Timestamp};
    let widenings: [&[ValueType]; 2] = [&[Integer, Numeric, Float], &[Date, Timestamp]];
    let wider = widenings.into_iter().find(|types| types.contains(&a) && types.contains(&b));
    let wider = wider.and_then(|types| types.iter().copied().rfind(|it| [a, b].contains(it)));
    wider.unwrap_or(if a == b { a } else { ValueType::TEXT })
}
