//! The columns and types that the snapshots show, for a tool's file that lists none.

use std::sync::Arc;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::model::{SeenColumn, SnapshotFile};
use crate::progress::Progress;
use crate::snapshot::{self, Guess, Remembered, guess_types, is_json, is_uuid};
use crate::value::ValueType;

/// Each column's name, and its type if it has a value.
type Guesses = Arc<[(String, Option<ValueType>)]>;

/// The screen asks at every flip, and a replay has a file for each day.
static KNOWN: Remembered<(), Guesses> = Remembered::keeping(1_024);

/// Those of the sources, and then those that only the target has. Without a source, the target stands for it.
pub fn seen_in(sources: &[SnapshotFile], target: Option<&SnapshotFile>) -> Result<Vec<SeenColumn>> {
    let mut columns = IndexMap::<String, (String, Option<ValueType>, bool)>::new();
    let files = sources.iter().map(|file| (file, true)).chain(target.map(|file| (file, sources.is_empty())));
    for (file, is_source) in files {
        for (name, guess) in KNOWN.get(file, (), || guesses(file))?.iter() {
            let (_, known, _) = columns.entry(name.to_lowercase()).or_insert((name.clone(), None, is_source));
            *known = known.iter().chain(guess).copied().reduce(common);
        }
    }
    let column = |(name, guess, is_in_source): (_, Option<_>, _)| SeenColumn {
        name,
        value_type: guess.unwrap_or(ValueType::TEXT),
        is_in_source,
    };
    Ok(columns.into_values().map(column).collect_vec())
}

fn guesses(file: &SnapshotFile) -> Result<Guesses> {
    ensure!(
        file.path.metadata().map_or(true, |found| found.is_file() || found.is_dir()),
        "{} is a pipe, and a tool's file needs to read its snapshots twice; save it as a file",
        file.path.display()
    );
    let guesses = guess_types(&snapshot::read(file, &[], &Progress::default())?).into_iter();
    Ok(guesses.map(|guess| (guess.field.name.clone(), value_type(&guess))).collect())
}

fn value_type(Guess { field, column, .. }: &Guess) -> Option<ValueType> {
    let all = |fits: fn(&str) -> bool| column.values().all(|cell| str::from_utf8(cell).is_ok_and(fits));
    column.values().next().map(|_| match field.value_type {
        // A scale that today's values happen to have would round tomorrow's.
        ValueType::Decimal { .. } => ValueType::Numeric,
        ValueType::Text(_) if all(is_uuid) => ValueType::Uuid,
        ValueType::Text(_) if all(is_json) => ValueType::Json,
        guessed => guessed,
    })
}

fn common(a: ValueType, b: ValueType) -> ValueType {
    use ValueType::{Date, Float, Integer, Numeric, Timestamp};
    let widenings: [&[ValueType]; 2] = [&[Integer, Numeric, Float], &[Date, Timestamp]];
    let wider = widenings.into_iter().find(|types| types.contains(&a) && types.contains(&b));
    let wider = wider.and_then(|types| types.iter().copied().rfind(|it| [a, b].contains(it)));
    wider.unwrap_or(if a == b { a } else { ValueType::TEXT })
}
