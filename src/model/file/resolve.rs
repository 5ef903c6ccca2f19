//! From what a file says to a `Model`: defaults are filled in, and texts become types, times and paths.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use encoding_rs::Encoding;
use strum::VariantArray;

use super::mistake::{Mistakes, choices};
use super::spec::{
    FileSpec, HeaderSpec, ModelSpec, RulesSpec, SnapshotSpec, SnapshotsSpec, Texts, UnknownMemberSpec,
    UnknownRowSpec,
};
use crate::model::{
    Column, DialectName, FileOptions, Housekeeping, Model, Rules, SnapshotFile, Snapshots, TableName,
    UnknownMember,
};
use crate::value::{Moment, canonical, parse_moment};
use crate::words::same_name;

pub struct Resolver<'a> {
    /// Where relative paths start.
    pub folder: &'a Path,
    pub dialect: DialectName,
    pub mistakes: &'a mut Mistakes,
}

impl Resolver<'_> {
    pub fn model(&mut self, spec: ModelSpec) -> Model {
        let name = spec.name.trim().to_owned();
        let (mut rules, mut timeline) = (spec.rules.unwrap_or_default(), spec.timeline.unwrap_or_default());
        let loader = self.loader(spec.loader, spec.strategy, &mut rules, &mut timeline);
        let (mut columns, filled) = self.columns(spec.columns, rules.compare);
        loader.inspect(|loader| loader.retype(&mut columns));
        let mut rules = self.rules(rules, &columns);
        let housekeeping = match (spec.housekeeping.map(|it| self.housekeeping(it)), loader) {
            (given, Some(loader)) => loader.housekeeping(given.unwrap_or_default(), rules.missing),
            (given, None) => given.unwrap_or_else(|| Housekeeping::default_for(&name)),
        };
        let losses = spec.accept_loss.unwrap_or_default().into_iter();
        let trimmed = |text: Option<String>| text.unwrap_or_default().trim().to_owned();
        Model {
            table: self.table(&["table"], spec.table, format!("dim_{name}")),
            stage: self.table(&["stage"], spec.stage, format!("stg_{name}")),
            dialect: self.dialect,
            quote_names: spec.quote_names == Some(true),
            connection: spec.connection.and_then(|name| self.mistakes.check(&["connection"], name.parse())),
            snapshots: self.snapshots(spec.snapshots.unwrap_or_default()),
            timeline: self.timeline(timeline, &columns, &housekeeping),
            feed: self.feed(spec.feed, &mut rules, &columns),
            rules,
            facts: self.facts(spec.facts.unwrap_or_default(), &housekeeping),
            overrides: self.overrides(spec.overrides.unwrap_or_default()),
            accept_loss: losses.map(|(column, reason)| (trimmed(Some(column)), trimmed(reason))).collect(),
            name,
            columns,
            filled,
            housekeeping,
            loader,
            definition: None,
        }
        .with_loaders_fill()
    }

    pub(super) fn table(&mut self, place: &[&str], written: Option<String>, default: String) -> TableName {
        let parsed = written.and_then(|name| self.mistakes.check(place, name.parse()));
        parsed.unwrap_or(TableName(vec![default]))
    }

    fn overrides(&mut self, written: BTreeMap<String, String>) -> BTreeMap<DialectName, PathBuf> {
        let mut overrides = BTreeMap::new();
        for (key, path) in written {
            if let Ok(dialect) = key.parse() {
                overrides.insert(dialect, self.path(&path));
            } else {
                let dialects: Vec<String> = DialectName::VARIANTS.iter().map(ToString::to_string).collect();
                let help = choices(&key, dialects.iter().map(String::as_str));
                self.mistakes.at_key(&["override", &key], format!("unknown key `{key}`"), help);
            }
        }
        overrides
    }

    /// A model that was written on Windows finds its files on other systems too.
    fn path(&self, written: &str) -> PathBuf {
        let written = if cfg!(windows) { written.to_owned() } else { written.replace('\\', "/") };
        // Messages read better without `models/../`, but out of a linked folder `..` leads elsewhere.
        let is_plain_folder = || self.folder.file_name().is_some() && !self.folder.is_symlink();
        match (Path::new(&written).strip_prefix(".."), self.folder.parent()) {
            (Ok(rest), Some(parent)) if !rest.as_os_str().is_empty() && is_plain_folder() => {
                parent.join(rest)
            }
            _ => self.folder.join(written),
        }
    }

    pub(super) fn moment(&mut self, place: &[&str], written: Option<String>) -> Option<Moment> {
        self.mistakes.check(place, parse_moment(&written?))
    }

    fn snapshots(&mut self, spec: SnapshotsSpec) -> Snapshots {
        Snapshots {
            source: spec.source.map(|file| self.snapshot(&["snapshots", "source"], file)),
            target: spec.target.map(|file| self.snapshot(&["snapshots", "target"], file)),
            load_time: self.moment(&["snapshots", "load_time"], spec.load_time),
            history: spec
                .history
                .into_iter()
                .flat_map(Texts::into_vec)
                .map(|path| self.path(&path))
                .collect(),
            ..Snapshots::default()
        }
    }

    pub(super) fn snapshot(&mut self, place: &[&str], spec: SnapshotSpec) -> SnapshotFile {
        let spec = match spec {
            SnapshotSpec::Text(path) => FileSpec { path, ..FileSpec::default() },
            SnapshotSpec::Map(spec) => spec,
        };
        let place = |key| [place, &[key]].concat();
        let options = FileOptions {
            delimiter: spec
                .delimiter
                .and_then(|text| self.mistakes.check(&place("delimiter"), delimiter(&text))),
            encoding: spec
                .encoding
                .and_then(|label| self.mistakes.check(&place("encoding"), encoding(&label))),
            null_text: spec.null_text.map(Texts::into_vec),
            headerless: !matches!(spec.header, None | Some(HeaderSpec::Boolean(true))),
            names: if let Some(HeaderSpec::List(names)) = spec.header { names } else { Vec::new() },
            skip_footer: spec.skip_footer.unwrap_or(0) as usize,
            date_format: spec.date_format,
            decimal_mark: spec.decimal_mark.map(|mark| mark as u8),
            sheet: spec.sheet,
            table: spec.table,
        };
        SnapshotFile::new(self.path(&spec.path), options)
    }

    fn rules(&mut self, spec: RulesSpec, columns: &[Column]) -> Rules {
        let share =
            spec.max_missing.and_then(|text| self.mistakes.check(&["rules", "max_missing"], text.parse()));
        let unknown_row = match spec.unknown_member {
            None | Some(UnknownMemberSpec::Boolean(false)) => None,
            Some(UnknownMemberSpec::Boolean(true)) => Some(UnknownRowSpec::default()),
            Some(UnknownMemberSpec::Map(row)) => Some(row),
        };
        Rules {
            overwrite: spec.overwrite.unwrap_or_default(),
            compare: spec.compare,
            missing: spec.missing,
            late: spec.late.unwrap_or_default(),
            max_missing: share.unwrap_or_default(),
            dedupe_by: spec.dedupe_by.map(|it| self.ranking(it, columns)).unwrap_or_default(),
            surrogate_keys: spec.surrogate_keys,
            other_columns: spec.other_columns,
            unknown_member: unknown_row.map(|row| self.unknown_member(row, columns)),
        }
    }

    fn unknown_member(&mut self, spec: UnknownRowSpec, columns: &[Column]) -> UnknownMember {
        let mut values = BTreeMap::new();
        for (name, literal) in spec.values.unwrap_or_default() {
            let place = ["rules", "unknown_member", "values", &name];
            let Some(column) = columns.iter().find(|column| same_name(&column.name, &name)) else {
                let help = choices(&name, columns.iter().map(|column| column.name.as_str()));
                self.mistakes.at_key(&place, format!("the model has no column `{name}`"), help);
                continue;
            };
            let value = literal.0.map(|text| canonical(column.value_type, &text)).transpose();
            values.insert(column.name.clone(), self.mistakes.check(&place, value).flatten());
        }
        UnknownMember { key: spec.key.unwrap_or(-1), values }
    }
}

/// A column may be named as the source or as the dimension spells it.
pub(super) fn source_name(name: &str, columns: &[Column]) -> String {
    let by_source = columns.iter().find(|column| same_name(&column.source_name, name));
    let column = by_source.or_else(|| columns.iter().find(|column| same_name(&column.name, name)));
    column.map_or(name.trim(), |column| &column.source_name).to_owned()
}

fn delimiter(text: &str) -> Result<u8> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !matches!(byte, b'"' | b'\r' | b'\n') => Ok(byte),
        _ => bail!("a delimiter is one ASCII character, and no quote; write it as '|' or ',', or write tab"),
    }
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    // Python's names: latin-1, utf_16, utf-8-sig.
    let bare = label.trim_end_matches("-sig");
    let spellings = [bare.to_owned(), bare.replace('_', "-"), bare.replace(['-', '_'], "")];
    let known = spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    known
        .with_context(|| format!("unknown encoding `{label}`; write utf-8, utf-16, windows-1252 or the like"))
}
