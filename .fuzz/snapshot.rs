//! Reads arbitrary bytes as a snapshot. Whatever is read must be canonical, and must survive being written.
//!
//! `EXTENSION` names the file, and so picks the reader for text; binary formats are told by their first bytes,
//! so seed the corpus with files of that format.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use scdtui::model::{FileOptions, SnapshotFile};
use scdtui::progress::Progress;
use scdtui::snapshot::{self};
use scdtui::table::{Field, Table};
use scdtui::value::{ValueType, canonical};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static EXTENSION: LazyLock<String> = LazyLock::new(|| std::env::var("EXTENSION").unwrap_or("csv".into()));

const COLUMNS: [(&str, ValueType); 8] = [
    ("code", ValueType::TEXT),
    ("name", ValueType::Text(Some(8))),
    ("price", ValueType::Decimal { precision: 9, scale: 2 }),
    ("since", ValueType::Date),
    ("units", ValueType::Integer),
    ("single", ValueType::Float),
    ("flag", ValueType::Boolean),
    ("moment", ValueType::Timestamp),
];

libfuzzer_sys::fuzz_target!(init: set_up(), |bytes: &[u8]| {
    let path = FOLDER.path().join("in").with_extension(&*EXTENSION);
    std::fs::write(&path, bytes).unwrap();
    let typed = COLUMNS.map(|(name, value_type)| Field::new(name, value_type));
    if let Ok(table) = read(&path, &typed, options(bytes.len())) {
        check_cells(&table);
        check_round_trip(&table);
    }
    if let Ok(table) = read(&path, &[], FileOptions::default()) {
        check_guesses(&path, table);
    }
});

fn set_up() {
    // SAFETY: nothing has used SQLite yet.
    unsafe { scdtui::sandbox::meter_sqlite() };
    // Coverage is only repeatable on one thread.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
}

fn read(path: &Path, wanted: &[Field], options: FileOptions) -> Result<Table, String> {
    let file = SnapshotFile::new(path, options);
    snapshot::read(&file, wanted, &Progress::default()).map_err(|error| format!("{error:#}"))
}

fn options(choice: usize) -> FileOptions {
    let plain = FileOptions::default();
    match choice % 8 {
        0 => FileOptions { headerless: true, ..plain },
        1 => FileOptions { skip_footer: 2, null_text: Some(vec!["NA".into()]), ..plain },
        2 => FileOptions { decimal_mark: Some(b','), date_format: Some("DD/MM/YY".into()), ..plain },
        _ => plain,
    }
}

fn check_cells(table: &Table) {
    for (at, row) in (0..).zip(table.rows()) {
        assert_eq!(row.cells().count(), table.fields.len());
        for ((cell, field), flaws) in row.cells().zip(&table.fields).zip(&table.flaws) {
            let Some(text) = cell.map(|cell| str::from_utf8(cell).unwrap()) else { continue };
            let is_canonical = canonical(field.value_type, text).is_ok_and(|again| again == text);
            assert!(is_canonical || flaws.bad.contains(&at), "{text:?} as {}", field.value_type);
        }
    }
}

fn check_round_trip(table: &Table) {
    let odd_name = table.fields.iter().any(|field| field.name.contains('\0'));
    if table.fields.is_empty() || odd_name || table.flaws.iter().any(|flaws| !flaws.bad.is_empty()) {
        return;
    }
    let path = FOLDER.path().join("out.csv");
    snapshot::write(&path, table, "out").unwrap();
    let back = read(&path, &table.fields, FileOptions::default()).unwrap();
    assert_eq!(back.fields, table.fields);
    assert!(back.rows().eq(table.rows()));
}

fn check_guesses(path: &Path, table: Table) {
    let fields: Vec<_> = snapshot::guess_types(&table).into_iter().map(|guess| guess.field).collect();
    let typed = match read(path, &fields, FileOptions::default()) {
        Ok(typed) => typed,
        Err(refusal) => {
            // Names alone can show another row to be the header, or two sheets to be alike. Types may add no cause.
            let as_text = |field: &Field| Field { value_type: ValueType::TEXT, ..field.clone() };
            let names: Vec<_> = fields.iter().map(as_text).collect();
            return assert!(read(path, &names, FileOptions::default()).is_err(), "{refusal}");
        }
    };
    let mut columns = typed.fields.iter().zip(&typed.flaws).filter(|(field, _)| !field.value_type.is_text());
    assert!(columns.all(|(_, flaws)| flaws.bad.is_empty() && flaws.rounded.is_empty()));
}
