//! The change feeds of the usual tools, known by the columns that each adds to a row.

use hashbrown::HashMap;
use itertools::Itertools;

use super::columns::stored_as;
use super::export::Export;
use super::types::type_name;
use crate::import::draft::{Draft, DraftColumn, DraftFeed, Supply};
use crate::import::names;
use crate::model::HousekeepingColumn::{ChangedAt, UpdatedAt, ValidFrom, ValidTo};
use crate::model::{Change, Deletes};
use crate::table::{Row, Table};
use crate::value::ValueType;
use crate::words::same_name;

struct Connector {
    title: &'static str,
    operation: &'static str,
    /// As a model file spells them. Empty if every value but NULL is a delete.
    delete: &'static [&'static str],
    skip: &'static [&'static str],
    /// The first of these that holds times dates an event.
    times: &'static [&'static str],
    /// What to do about an export that has none of them.
    how_to_date: &'static str,
    order_by: &'static [&'static str],
    /// How the names of its other columns start.
    prefixes: &'static [&'static str],
}

const DEBEZIUM: Connector = Connector {
    title: "Debezium",
    operation: "__op",
    delete: &["d"],
    skip: &[],
    times: &["__source_ts_ms", "__ts_ms"],
    how_to_date: "List source.ts_ms under `add.fields` in the connector",
    order_by: &["__lsn", "__source_lsn"],
    prefixes: &["__"],
};

const CONNECTORS: [Connector; 7] = [
    Connector {
        title: "SQL Server CDC",
        operation: "__$operation",
        delete: &["1"],
        skip: &["3"],
        times: &["tran_end_time"],
        how_to_date: "Select `sys.fn_cdc_map_lsn_to_time(__$start_lsn) AS tran_end_time` too",
        // An update of a key is a delete and an insert with one sequence value.
        order_by: &["__$start_lsn", "__$command_id", "__$seqval", "__$operation"],
        prefixes: &["__$"],
    },
    Connector {
        title: "Delta's change data feed",
        operation: "_change_type",
        delete: &["delete"],
        skip: &["update_preimage"],
        times: &["_commit_timestamp"],
        how_to_date: "Export _commit_timestamp too",
        order_by: &["_commit_version"],
        prefixes: &[],
    },
    DEBEZIUM,
    Connector { operation: "__deleted", delete: &["true"], ..DEBEZIUM },
    Connector {
        title: "Airbyte",
        operation: "_ab_cdc_deleted_at",
        delete: &[],
        skip: &[],
        times: &["_ab_cdc_updated_at"],
        how_to_date: "Export _ab_cdc_updated_at too",
        order_by: &["_ab_cdc_lsn", "_ab_cdc_log_file", "_ab_cdc_log_pos", "_ab_cdc_cursor"],
        prefixes: &["_ab_", "_airbyte_"],
    },
    Connector {
        title: "Fivetran",
        operation: "_fivetran_deleted",
        delete: &["true"],
        skip: &[],
        times: &["_fivetran_synced"],
        how_to_date: "Export _fivetran_synced too",
        order_by: &[],
        prefixes: &["_fivetran_"],
    },
    Connector {
        title: "AWS DMS",
        operation: "Op",
        delete: &["D"],
        skip: &[],
        times: &["AR_H_COMMIT_TIMESTAMP", "AR_H_TIMESTAMP", "dms_timestamp"],
        how_to_date: "Set the endpoint's TimestampColumnName to dms_timestamp",
        order_by: &["AR_H_CHANGE_SEQ"],
        prefixes: &["AR_H_"],
    },
];

/// A source that one of them wrote.
pub struct Feed {
    connector: &'static Connector,
    operation: usize,
    time: Option<usize>,
    /// With the columns that the tool added.
    source: Export,
}

impl Feed {
    /// Returns the source as it was if it is no feed.
    pub fn recognise(source: Export) -> Result<Self, Box<Export>> {
        let position = |name: &str| source.names().position(|own| same_name(own, name));
        let found = CONNECTORS.iter().find_map(|connector| {
            let at = position(connector.operation)?;
            // `Op` could be anyone's column, unless it holds what DMS writes.
            let is_operation = |row: Row| matches!(row.text(at), None | Some("I" | "U" | "D"));
            (connector.operation.starts_with('_') || source.table.rows().all(is_operation))
                .then_some((connector, at))
        });
        let Some((connector, operation)) = found else { return Err(source.into()) };
        let times = || {
            (0..source.columns.len())
                .filter(|&at| at != operation && source.columns[at].value_type == ValueType::Timestamp)
        };
        let is_time = |name: &str, at: usize| match source.columns[at].value_type {
            ValueType::Integer => name.ends_with("_ms"),
            other => other == ValueType::Timestamp,
        };
        let own = connector.times.iter().find_map(|name| position(name).filter(|&at| is_time(name, at)));
        let is_stamp = |&at: &usize| {
            names::suggests(source.name(at), UpdatedAt)
                || source.name(at).to_lowercase().contains("timestamp")
        };
        let time = own.or_else(|| times().find(is_stamp));
        Ok(Self { connector, operation, time, source })
    }

    fn is_added(&self, name: &str) -> bool {
        let Connector { operation, times, order_by, prefixes, .. } = self.connector;
        let has_prefix = |prefix: &&str| name.to_lowercase().starts_with(&prefix.to_lowercase());
        prefixes.iter().any(has_prefix)
            || times.iter().chain(*order_by).chain([operation]).any(|own| same_name(own, name))
    }

    fn has_values(&self, row: Row) -> bool {
        let Connector { delete, skip, .. } = self.connector;
        row.text(self.operation).is_none_or(|text| {
            !delete.is_empty() && !delete.iter().chain(*skip).any(|it| it.eq_ignore_ascii_case(text))
        })
    }

    /// A delete has its key too, so that is a column with a value in every row.
    fn likely_key(&self) -> Option<usize> {
        let is_full = |&at: &usize| {
            !self.is_added(self.source.name(at)) && self.source.columns[at].filled == self.source.table.len()
        };
        let full = || (0..self.source.columns.len()).filter(is_full);
        full().find(|&at| names::suggests_business_key(self.source.name(at))).or_else(|| full().next())
    }

    /// The last values of each member, without the tool's columns: what a snapshot of the same source would hold.
    pub fn snapshot(&self, key: &[usize]) -> Table {
        let table = &self.source.table;
        let key = if key.is_empty() { Vec::from_iter(self.likely_key()) } else { key.to_vec() };
        let rows = table.rows().enumerate().filter(|&(_, row)| self.has_values(row));
        let last: HashMap<_, _> =
            rows.map(|(at, row)| (key.iter().map(|&part| row.cell(part)).collect_vec(), at)).collect();
        let is_kept = table.fields.iter().map(|field| !self.is_added(&field.name)).collect_vec();
        let fields = table.fields.iter().zip(&is_kept).filter(|(_, is_kept)| **is_kept);
        let mut snapshot = Table::new(fields.map(|(field, _)| field.clone()).collect());
        snapshot.origin.path.clone_from(&table.origin.path);
        for at in last.into_values().sorted() {
            let cells = table.row(at).cells().zip(&is_kept).filter(|(_, is_kept)| **is_kept);
            snapshot.push(table.line(at), cells.map(|(cell, _)| cell));
        }
        snapshot
    }

    pub fn source(&self) -> &Export {
        &self.source
    }

    /// Makes a draft of the snapshot one of the feed.
    pub fn add_to(&self, draft: &mut Draft) {
        let Connector { title, delete, skip, order_by, .. } = self.connector;
        let Some(time) = self.time else {
            let how = self.connector.how_to_date;
            draft.questions.push(format!(
                "The source is a feed from {title}, but no column of it holds the time of each change. {how}, and run init again."
            ));
            return;
        };
        let column = |name: &str| self.source.columns.iter().find(|column| same_name(&column.name, name));
        for stored in draft.columns.iter_mut().filter(|it| self.is_added(&it.name)) {
            if let Some(incoming) = column(&stored.name) {
                stored.supply = Supply::Source { column: incoming.name.clone(), change: Change::Audit };
                stored.reason = format!("added by {title}");
            }
        }
        // A position in the log looks like a surrogate key, but the source supplies it.
        let supplied = draft.housekeeping.extract_if(.., |purpose, it| {
            ![ValidFrom, ValidTo].contains(purpose) && self.is_added(&it.name) && column(&it.name).is_some()
        });
        for incoming in supplied.filter_map(|(_, it)| column(&it.name)).collect_vec() {
            let supply = Supply::Source { column: incoming.name.clone(), change: Change::Audit };
            draft.columns.push(DraftColumn {
                reason: format!("added by {title}"),
                ..stored_as(incoming, None, supply)
            });
        }
        let spelled = |values: &[&str]| values.iter().map(|&value| value.to_owned()).collect_vec();
        draft.feed = Some(DraftFeed {
            reason: format!("the columns of {title}"),
            order_by: order_by
                .iter()
                .filter_map(|name| column(name))
                .map(|it| (it.name.clone(), type_name(it, None)))
                .collect(),
            operation: self.source.name(self.operation).to_owned(),
            delete: if delete.is_empty() { Deletes::NotNull } else { Deletes::Among(spelled(delete)) },
            skip: spelled(skip),
            epoch_ms: self.source.columns[time].value_type == ValueType::Integer,
        });
        draft.timeline.change_time = Some(self.source.name(time).to_owned());
        draft.rules.missing = None;
        for purpose in [ValidFrom, ValidTo, ChangedAt] {
            if !draft.housekeeping.contains_key(&purpose) {
                draft.add_housekeeping(purpose, "a feed needs it");
            }
        }
        draft.questions.push(
            "Is the key right? A member may have several rows in a feed, so its rows cannot prove one."
                .to_owned(),
        );
    }
}
