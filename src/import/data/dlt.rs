//! A table that dlt loads. Its settings are in Python, so only its columns tell.

use super::columns::stored_as;
use super::export::Export;
use crate::import::draft::{Draft, DraftColumn, DraftHousekeeping, DraftTimeline, Supply};
use crate::model::HousekeepingColumn::{ValidFrom, ValidTo};
use crate::model::{Change, DLT_LOAD_ID, LoaderName, Missing};
use crate::words::same_name;

/// Puts what dlt always does in place of what the rows only suggest.
pub fn recognise(draft: &mut Draft, source: &Export) {
    let has_load_id = draft.columns.iter().any(|column| same_name(&column.name, DLT_LOAD_ID));
    if !has_load_id
        || !draft.housekeeping.contains_key(&ValidFrom)
        || !draft.housekeeping.contains_key(&ValidTo)
    {
        return;
    }
    let is_dlts = |name: &str| {
        same_name(name, DLT_LOAD_ID) || LoaderName::Dlt.row_id().is_some_and(|id| same_name(name, id))
    };
    draft.loader = Some(LoaderName::Dlt);
    draft.columns.retain(|column| !is_dlts(&column.name));
    draft.questions.retain(|question| !question.contains("`_dlt_"));
    // dlt adds a column that is new in the source.
    let left_out = std::mem::take(&mut draft.left_out);
    let new = source.columns.iter().filter(|column| left_out.contains(&column.name));
    draft.columns.extend(
        new.map(|it| stored_as(it, None, Supply::Source { column: it.name.clone(), change: Change::Type2 })),
    );
    for column in &mut draft.columns {
        match &mut column.supply {
            Supply::Source { change: Change::Key, .. } => {}
            Supply::Source { change, .. } => (*change, column.reason) = (Change::Type2, String::new()),
            dropped => (*dropped, column.reason) = (Supply::Fill("null"), "not in the source".to_owned()),
        }
    }
    let others = draft.housekeeping.extract_if(.., |purpose, _| ![ValidFrom, ValidTo].contains(purpose));
    let others: Vec<DraftHousekeeping> = others.map(|(_, column)| column).collect();
    let dropped = others.iter().filter(|column| !is_dlts(&column.name));
    draft.columns.extend(
        dropped.map(|column| DraftColumn::new(&column.name, "text".to_owned(), Supply::Fill("null"))),
    );
    draft.timeline = DraftTimeline { open_end: draft.timeline.open_end, ..DraftTimeline::default() };
    draft.rules.missing = Some((Missing::Close, "write keep if the resource has a merge_key"));
    draft.rules.unknown_member = None;
}
