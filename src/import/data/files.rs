//! What the user has at hand, and the way from there to a draft.

use std::path::Path;

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::connector::Feed;
use super::explanation::Explanation;
use super::export::{Export, null_word, take_as_null};
use super::key::{self, KeyPart};
use super::profile::Shape;
use super::{columns, dlt, header};
use crate::import::ddl::Ddl;
use crate::import::draft::{Draft, Supply};
use crate::import::input::Input;
use crate::import::names;
use crate::model::{Compare, ConnectionName, DeclaredTable, DialectName, HousekeepingColumn, TableName};
use crate::progress::Progress;
use crate::table::Table;
use crate::words::visible;

/// There is a source, a DDL, or both.
#[derive(Default)]
pub struct Files {
    pub source: Option<Input>,
    pub target: Option<Input>,
    pub ddl: Option<Ddl>,
    pub dialect: Option<DialectName>,
    pub table: Option<TableName>,
    pub stage: Option<TableName>,
    pub connection: Option<ConnectionName>,
    /// Empty asks for a proposal.
    pub key: Vec<KeyPart>,
}

impl Files {
    /// For a model that is to be saved in `folder`. Adds to the inputs any option that their files need.
    pub fn draft(&mut self, folder: &Path, progress: &Progress) -> Result<Draft> {
        let mut draft = Draft {
            table: self.table.clone(),
            stage: self.stage.clone(),
            dialect: self.dialect,
            ..Draft::default()
        };
        let (source, target, declared) = self.read(&mut draft, progress)?;
        let (source, feed) = self.as_snapshot(source)?;
        let from_table = draft.table.as_ref().and_then(|table| names::telling_words(table.bare()));
        draft.name =
            from_table.or(self.source.as_ref().map(Input::model_name)).unwrap_or(names::UNNAMED.to_owned());
        match &target {
            Some(target) => {
                let unique = declared.as_ref().map_or(&[][..], |table| &table.unique);
                let (explanation, question) = key::explain(&source, target, unique, &self.key)?;
                draft.questions.extend(question);
                adopt(explanation, &mut draft)?;
                dlt::recognise(&mut draft, &source);
            }
            None => {
                let (key, is_unique) = key::of_source(&source, &self.key)?;
                draft.columns = columns::of_first_load(&source, &key, is_unique);
                draft.add_usual_housekeeping();
            }
        }
        feed.inspect(|feed| feed.add_to(&mut draft));
        set_comparison(&mut draft, declared.as_ref());
        if let Some(input) = self
            .source
            .as_mut()
            .filter(|input| input.is_headerless() && input.header.is_empty() && target.is_some())
        {
            input.header = name_after_target(&source, &mut draft);
        }
        let snapshot = |input: &Option<Input>| {
            input
                .as_ref()
                .filter(|input| !input.is_connected())
                .map(|input| input.snapshot(folder))
                .transpose()
        };
        (draft.source, draft.target) = (snapshot(&self.source)?, snapshot(&self.target)?);
        // A model's connection would stand for both of its tables.
        let is_connected = |input: &Option<Input>| input.as_ref().is_some_and(Input::is_connected);
        draft.connection =
            self.connection.clone().filter(|_| is_connected(&self.source) && is_connected(&self.target));
        Ok(draft)
    }

    /// A feed is drafted from the snapshot that its events would leave.
    fn as_snapshot(&self, source: Export) -> Result<(Export, Option<Feed>)> {
        let Some(input) = &self.source else { return Ok((source, None)) };
        let feed = match Feed::recognise(source) {
            Ok(feed) => feed,
            Err(source) => return Ok((*source, None)),
        };
        let key = if self.key.is_empty() { Vec::new() } else { key::of_source(feed.source(), &self.key)?.0 };
        Ok((Export::new(input, feed.snapshot(&key), None)?, Some(feed)))
    }

    /// The source, the target and its declaration. The DDL stands in for a file that is not there.
    fn read(
        &mut self,
        draft: &mut Draft,
        progress: &Progress,
    ) -> Result<(Export, Option<Export>, Option<DeclaredTable>)> {
        let read_target = |input: &mut Input| match &self.ddl {
            Some(ddl) => header::read_with_or_without(input, ddl, progress),
            None => input.read(progress),
        };
        let (source, target) = rayon::join(
            || self.source.as_ref().map(|input| input.read(progress)).transpose(),
            || self.target.as_mut().map(read_target).transpose(),
        );
        let [staged, mut declared] =
            [&self.source, &self.target].map(|input| input.as_ref()?.declared().cloned());
        for (table, name) in [(&staged, &mut draft.stage), (&declared, &mut draft.table)] {
            let Some(table) = table else { continue };
            (*name, draft.dialect) = (Some(table.name.clone()), Some(table.dialect));
            draft.quote_names |= table.needs_quotes;
        }
        // Without a source, the rows of a dimension explain nothing.
        let target = target.map(|rows| rows.filter(|_| self.source.is_some()));
        let (mut source, mut target) = (self.source.as_mut().zip(source?), self.target.as_mut().zip(target?));
        if let Some(ddl) = &mut self.ddl {
            let columns = target.as_ref().map(|(_, table)| field_names(table)).unwrap_or_default();
            let dimension = ddl.take_dimension(self.table.as_ref(), &columns)?;
            if let Some((input, table)) = &mut target {
                header::supply(input, table, &dimension, progress)?;
            }
            if let Some((input, table)) = &mut source {
                if let Some(stage) = ddl.table_of_width(table.fields.len()).filter(|_| input.is_headerless())
                {
                    header::supply(input, table, stage, progress)?;
                }
                let stage = ddl.table_with(&field_names(table)).map(|stage| stage.name.clone());
                draft.stage = draft.stage.take().or(stage);
            }
            (draft.table, draft.quote_names) = (Some(dimension.name.clone()), dimension.needs_quotes);
            declared = Some(dimension);
        }
        if let Some(word) =
            target.as_ref().filter(|(it, _)| it.declared().is_none()).and_then(|(_, table)| null_word(table))
        {
            for (input, table) in source.iter_mut().chain(&mut target) {
                take_as_null(word, input, table, progress)?;
            }
        }
        let examine = |file: Option<(&mut Input, Table)>, declared| {
            file.map(|(input, table)| Export::new(input, table, declared)).transpose()
        };
        // One after the other, since each holds its file a second time, column by column.
        let (source, target) = (examine(source, staged.as_ref()), examine(target, declared.as_ref()));
        let source = source?.or_else(|| Some(Export::without_rows(&likely_source(declared.as_ref()?))));
        let target = target?.or_else(|| declared.as_ref().map(Export::without_rows));
        Ok((source.context("name a source file, or a CREATE TABLE with --ddl")?, target, declared))
    }
}

fn field_names(table: &Table) -> Vec<&str> {
    table.fields.iter().map(|field| field.name.as_str()).collect()
}

/// The declared columns that neither the table nor a load seems to fill.
fn likely_source(declared: &DeclaredTable) -> DeclaredTable {
    let columns = &declared.columns;
    let keeps_history = columns.iter().any(|it| {
        [HousekeepingColumn::ValidTo, HousekeepingColumn::Current]
            .iter()
            .any(|&purpose| names::suggests(&it.name, purpose))
    });
    let all: hashbrown::HashSet<_> = columns.iter().map(|column| names::letters(&column.name)).collect();
    let from_source = columns.iter().enumerate().filter(|&(at, column)| {
        let is_surrogate =
            keeps_history && (column.is_primary_key || (at == 0 && names::is_surrogate_name(&column.name)));
        let is_second = names::first_columns(&column.name).iter().any(|(first, _)| all.contains(first));
        let is_loads_own = names::suggests_housekeeping(&column.name)
            || names::suggests_hash(&column.name)
            || names::suggests_batch(&column.name);
        !(column.is_generated() || is_surrogate || is_second || is_loads_own)
    });
    DeclaredTable { columns: from_source.map(|(_, column)| column.clone()).collect(), ..declared.clone() }
}

fn adopt(mut explanation: Explanation, draft: &mut Draft) -> Result<()> {
    refuse_unreadable_interval(&explanation)?;
    draft.timeline = explanation.timeline();
    explanation.add_source_columns(draft);
    explanation.add_filled_columns(draft);
    explanation.add_housekeeping(draft);
    explanation.add_rules(draft);
    let change_time = explanation.change_time();
    let left_out = explanation.unlinked_sources().into_iter().filter(|&at| Some(at) != change_time);
    draft.left_out = left_out.map(|at| explanation.source().name(at).to_owned()).collect();
    let housekeeping = &explanation.housekeeping;
    if !housekeeping.keeps_history() && housekeeping.spare.len() > 1 {
        let question = "Does the table keep history? No column was found that ends a version or marks the current one, so every change overwrites.";
        draft.questions.push(question.to_owned());
    }
    Ok(())
}

/// Going on without the interval would draft a table that has no history.
fn refuse_unreadable_interval(explanation: &Explanation) -> Result<()> {
    let (target, housekeeping) = (explanation.target(), &explanation.housekeeping);
    for purpose in [HousekeepingColumn::ValidFrom, HousekeepingColumn::ValidTo]
        .into_iter()
        .filter(|&it| !housekeeping.has(it))
    {
        let Some(&at) = housekeeping
            .spare
            .iter()
            .find(|&&at| names::suggests(target.name(at), purpose) && !target.columns[at].is_time())
        else {
            continue;
        };
        let is_bad = |cell: &str| !cell.is_empty() && crate::value::parse_moment(cell).is_err();
        let Some((row, cell)) = target
            .table
            .rows()
            .enumerate()
            .find_map(|(row, cells)| Some((row, cells.text(at).filter(|it| is_bad(it))?)))
        else {
            continue;
        };
        let help = match target.columns[at].shape {
            Shape::UnclearDate => {
                "; say how its dates are written, as in --target-option date_format=%d/%m/%Y"
            }
            _ => ", which is no date or time",
        };
        let (file, line) = (target.table.origin.path.display(), target.table.line(row));
        bail!(
            "{file}:{line}: `{}` seems to date the versions, but holds `{}`{help}",
            visible(target.name(at)),
            visible(cell)
        );
    }
    Ok(())
}

/// What most of the text columns do goes under `rules`, and the exceptions stand with their columns.
fn set_comparison(draft: &mut Draft, declared: Option<&DeclaredTable>) {
    let compare = |ignores_case| if ignores_case { Compare::IgnoreCase } else { Compare::Exact };
    let Some(declared) = declared else {
        draft.rules.compare = (draft.dialect == Some(DialectName::SqlServer)).then_some(Compare::IgnoreCase);
        return;
    };
    let texts = declared.columns.iter().filter(|column| column.value_type.is_some_and(|it| it.is_text()));
    let ignores_case: hashbrown::HashMap<_, _> =
        texts.map(|column| (column.name.as_str(), column.ignores_case)).collect();
    let mostly = ignores_case.values().filter(|&&it| it).count() * 2 > ignores_case.len();
    draft.rules.compare = mostly.then_some(Compare::IgnoreCase);
    for column in draft.columns.iter_mut().filter(|column| matches!(column.supply, Supply::Source { .. })) {
        column.compare =
            ignores_case.get(column.name.as_str()).filter(|&&own| own != mostly).map(|&own| compare(own));
    }
}

/// Gives the numbered columns of a source with no header the names of those that they feed.
fn name_after_target(source: &Export, draft: &mut Draft) -> Vec<String> {
    let mut names: hashbrown::HashMap<_, _> = hashbrown::HashMap::new();
    for column in &mut draft.columns {
        if let Supply::Source { column: numbered, .. } = &mut column.supply {
            names.insert(std::mem::replace(numbered, column.name.clone()), column.name.clone());
        }
    }
    let renamed = |name: &str| names.get(name).map_or(name, String::as_str).to_owned();
    draft.timeline.change_time = draft.timeline.change_time.as_deref().map(renamed);
    source.names().map(renamed).collect_vec()
}
