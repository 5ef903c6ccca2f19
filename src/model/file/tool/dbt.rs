//! What the settings of a dbt snapshot mean.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;

use super::layer::{ADAPTER, Layer, QUERY, Setting, Syntax, USE_MANIFEST};
use super::outline::{self, Outline};
use super::project::Project;
use super::tokens::{column_name, concatenated_columns, one_column};
use crate::model::file::mistake::choices;
use crate::model::file::tree::Node;
use crate::model::loader::{DBT_IS_DELETED, DBT_UPDATED_AT};
use crate::model::{LoaderName, Missing, Strategy};
use crate::value::parse_moment;

pub const HARD_DELETES: [(&str, Missing); 3] =
    [("ignore", Missing::Keep), ("invalidate", Missing::Close), ("new_record", Missing::Tombstone)];

/// Where a dbt snapshot and its source are, as far as the project's files say it without Jinja.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DbtSnapshot {
    /// The folder of `dbt_project.yml`.
    pub project: Option<PathBuf>,
    pub profile: Option<String>,
    pub database: Option<String>,
    /// The whole name of the schema: `target_schema`, or what a manifest says.
    pub schema: Option<String>,
    /// The setting `schema`, which dbt adds to the profile's schema with an underscore.
    pub custom_schema: Option<String>,
    /// The table's own name.
    pub alias: String,
    pub source: Option<DbtSource>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DbtSource {
    Ref(String),
    /// The names of a source and of its table.
    Source(String, String),
    /// Any other query, with its Jinja.
    Query(String),
}

/// The settings of all the files that speak of one snapshot.
pub struct Settings<'a> {
    /// The strongest first.
    pub layers: Vec<&'a Layer>,
    pub project: Option<&'a Project>,
}

impl Settings<'_> {
    fn all(&self, key: &str) -> impl Iterator<Item = &Setting> {
        let own = self.layers.iter().flat_map(|layer| layer.settings.iter().rev());
        let inherited = self.project.iter().flat_map(|project| project.settings.iter().rev());
        own.chain(inherited).filter(move |setting| setting.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Setting> {
        self.all(key).next().filter(|setting| !setting.value.is_null())
    }

    fn required(&self, key: &str) -> Result<&Setting> {
        self.get(key).ok_or_else(|| {
            let own = self.layers[0];
            let place = if own.syntax == Syntax::Block { "in its `config()`" } else { "under its `config`" };
            let help = format!("set it {place} or in dbt_project.yml; if a macro sets it, {USE_MANIFEST}");
            own.mistake(&format!("the snapshot {} has no `{key}`", own.name), &help)
        })
    }

    pub fn outline(&self) -> Result<Outline> {
        let (strategy, missing, place) = (self.strategy()?, self.missing()?, self.place());
        let stamp = match strategy {
            Strategy::Timestamp => Some(self.required("updated_at")?),
            Strategy::Check => self.get("updated_at"),
        };
        let [start, end] = LoaderName::Dbt.interval();
        let own = [("valid_from", start), ("valid_to", end)]
            .into_iter()
            .chain(LoaderName::Dbt.row_id().map(|row_id| ("surrogate_key", row_id)))
            .chain((missing == Missing::Tombstone).then_some(("deleted", DBT_IS_DELETED)));
        let extras = self.all("meta").find_map(|meta| Some(outline::extras(meta, meta.value.get("scdtui")?)));
        let table = place.schema.map(|schema| place.database.into_iter().chain([schema]));
        let table = table.into_iter().flatten().chain([place.alias]).collect_vec();
        let stage = match place.source {
            Some(DbtSource::Ref(model)) => vec![model],
            Some(DbtSource::Source(source, table)) => vec![source, table],
            _ => Vec::new(),
        };
        let adapter = self.get(ADAPTER).and_then(Setting::plain_text);
        Ok(Outline {
            loader: LoaderName::Dbt,
            name: self.layers[0].name.clone(),
            stage: if stage == table { Vec::new() } else { stage },
            table,
            dialect: adapter.or(self.project.and_then(|it| it.adapter.as_deref())).and_then(outline::dialect),
            strategy,
            key: self.required("unique_key")?.columns(concatenated_columns)?,
            tracked: if strategy == Strategy::Check { self.checked()? } else { None },
            stamp: stamp.map(Setting::column).transpose()?,
            missing,
            housekeeping: own
                .map(|(purpose, usual)| self.own_name(usual).map(|name| (purpose, name)))
                .try_collect()?,
            time_type: None,
            start_again: Some(self.own_name(DBT_UPDATED_AT)?),
            open_end: self.get("dbt_valid_to_current").map(open_end).transpose()?,
            first_start: None,
            types: self.types(),
            extras: extras.transpose()?.unwrap_or_default(),
        })
    }

    pub fn place(&self) -> DbtSnapshot {
        let text = |key| self.get(key).and_then(Setting::plain_text).map(str::to_owned);
        let relation = self
            .get("relation")
            .and_then(|it| it.value.text())
            .map(|it| format!("select * from {{{{ {it} }}}}"));
        DbtSnapshot {
            project: self.project.map(|project| project.folder.clone()),
            profile: self.project.and_then(|project| project.profile.clone()),
            database: text("target_database").or_else(|| text("database")),
            schema: text("target_schema"),
            custom_schema: text("schema"),
            alias: text("alias").unwrap_or_else(|| self.layers[0].name.clone()),
            source: relation.as_deref().or_else(|| self.get(QUERY)?.value.text()).map(source),
        }
    }

    fn strategy(&self) -> Result<Strategy> {
        let setting = self.required("strategy")?;
        let word = setting.text()?;
        word.parse().map_err(|_| {
            let problem =
                format!("the strategy `{word}` is a macro of the project's, which a preview cannot follow");
            setting.mistake(&problem, &choices(word, ["check", "timestamp"]))
        })
    }

    fn checked(&self) -> Result<Option<Vec<String>>> {
        let setting = self.required("check_cols")?;
        match (&setting.value, setting.texts()?) {
            (Node::List(_), _) => setting.columns(one_column).map(Some),
            (_, texts) if texts == ["all"] => Ok(None),
            (_, texts) => Err(setting
                .mistake("`check_cols` is a list, or the word all", &format!("write ['{}']", texts[0]))),
        }
    }

    fn missing(&self) -> Result<Missing> {
        match (self.get("hard_deletes"), self.get("invalidate_hard_deletes")) {
            (Some(_), Some(older)) => Err(older
                .mistake("dbt refuses `invalidate_hard_deletes` beside `hard_deletes`", "remove this one")),
            (Some(setting), None) => {
                let word = setting.text()?;
                let known = HARD_DELETES.into_iter().find(|(known, _)| *known == word);
                known.map(|(_, missing)| missing).ok_or_else(|| {
                    let help = choices(word, HARD_DELETES.map(|(known, _)| known));
                    setting.mistake(&format!("`hard_deletes` cannot be `{word}`"), &help)
                })
            }
            (None, Some(older)) if older.flag()? => Ok(Missing::Close),
            (None, _) => Ok(Missing::Keep),
        }
    }

    fn own_name(&self, usual: &str) -> Result<String> {
        let Some(names) = self.get("snapshot_meta_column_names") else { return Ok(usual.to_owned()) };
        if names.value.entries().is_none() {
            names.text()?;
            return Err(
                names.mistake("this names no columns", "write pairs such as `dbt_valid_from: starts_at`")
            );
        }
        let given = names.value.get(usual).filter(|name| !name.is_null());
        let sql = given.map_or(Ok(usual), |name| names.text_of(name))?;
        column_name(sql).ok_or_else(|| names.is_an_expression(sql))
    }

    fn types(&self) -> Vec<(String, String)> {
        let columns = self.get("columns").and_then(|columns| columns.value.items()).unwrap_or_default();
        let text = |column: &Node, key| Some(column.get(key)?.text()?.to_owned());
        columns.iter().filter_map(|column| text(column, "name").zip(text(column, "data_type"))).collect()
    }
}

/// dbt takes any SQL there, such as `to_date('9999-12-31')`.
fn open_end(setting: &Setting) -> Result<String> {
    let mut literals = setting.text()?.split('\'').skip(1).step_by(2);
    literals.find(|literal| parse_moment(literal).is_ok()).map(str::to_owned).ok_or_else(|| {
        setting.mistake(
            "no date stands in `dbt_valid_to_current`",
            "write one in quotes, as in cast('9999-12-31' as date)",
        )
    })
}

fn source(query: &str) -> DbtSource {
    let dense: String = query.split_whitespace().collect();
    let (head, call) = dense.split_once("{{").unwrap_or_default();
    let call = call
        .strip_suffix(")}}")
        .filter(|call| head.eq_ignore_ascii_case("select*from") && !call.contains(['{', '=']));
    let (function, arguments) = call.and_then(|call| call.split_once('(')).unwrap_or_default();
    let names = arguments.split(['\'', '"']).skip(1).step_by(2).map(str::to_owned).collect_vec();
    match (function, names.as_slice()) {
        ("ref", [.., model]) if !arguments.contains('(') => DbtSource::Ref(model.clone()),
        ("source", [source, table]) if !arguments.contains('(') => {
            DbtSource::Source(source.clone(), table.clone())
        }
        _ => DbtSource::Query(query.to_owned()),
    }
}
