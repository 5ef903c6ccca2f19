//! What `loader` implies for the rest of a model, and what that tool cannot do.

use super::mistake::Mistakes;
use super::resolve::Resolver;
use super::spec::{RulesSpec, TimelineSpec};
use crate::model::HousekeepingColumn::{self, Deleted, InsertedAt, SurrogateKey, ValidFrom, ValidTo};
use crate::model::loader::{DBT_IS_DELETED, DBT_UPDATED_AT, DLT_LOAD_ID, NO_DLT_LOAD};
use crate::model::{
    Change, Column, Compare, Declared, End, Fill, FilledColumn, FlagValues, Housekeeping, Late, Loader,
    LoaderName, Missing, Model, Strategy,
};
use crate::value::ValueType;
use crate::words::same_name;

/// Where SQLMesh starts a first version.
const EPOCH: &str = "1970-01-01";
/// As long as dbt's own, which is an MD5.
const ROW_ID: ValueType = ValueType::Text(Some(32));

impl Resolver<'_> {
    /// Also gives `rules` and `timeline` the tool's defaults. None of the tools has our guards.
    pub(super) fn loader(
        &mut self,
        name: Option<LoaderName>,
        strategy: Option<Strategy>,
        rules: &mut RulesSpec,
        timeline: &mut TimelineSpec,
    ) -> Option<Loader> {
        if name.is_none() && strategy.is_some() {
            self.mistakes.at_key(
                &["strategy"],
                "only a `loader` has a strategy",
                "add `loader: dbt`, or remove it",
            );
        }
        let name = name?;
        rules.compare.get_or_insert(Compare::Exact);
        rules.max_missing.get_or_insert("100%".to_owned());
        rules.missing.get_or_insert(if name == LoaderName::Dlt { Missing::Close } else { Missing::Keep });
        if name == LoaderName::SqlMesh {
            timeline.first_start.get_or_insert(EPOCH.to_owned());
        }
        let usual = if timeline.change_time.is_some() { Strategy::Timestamp } else { Strategy::Check };
        Some(Loader { name, strategy: strategy.unwrap_or(usual), meets_new_column: false })
    }
}

impl Loader {
    /// dbt and SQLMesh compare with `!=`, to which only such types as `jsonb` and `variant` are more than their text.
    pub(super) fn retype(self, columns: &mut [Column]) {
        let is_plain_json =
            |it: &&mut Column| it.value_type == ValueType::Json && it.declared.spelling.is_none();
        for column in columns.iter_mut().filter(is_plain_json).filter(|_| self.name != LoaderName::Dlt) {
            (column.value_type, column.declared.spelling) = (ValueType::Other, Some("json".to_owned()));
        }
    }

    /// The columns that `housekeeping` names, and the tool's own for each purpose that it leaves out.
    pub(super) fn housekeeping(self, mut given: Housekeeping, missing: Option<Missing>) -> Housekeeping {
        for (purpose, usual) in [ValidFrom, ValidTo].into_iter().zip(self.name.interval()) {
            given.names.entry(purpose).or_insert(usual.to_owned());
        }
        if let Some(row_id) = self.name.row_id() {
            given.names.entry(SurrogateKey).or_insert(row_id.to_owned());
            given.types.entry(SurrogateKey).or_insert((ROW_ID, Declared::default()));
        }
        if missing == Some(Missing::Tombstone) {
            given.names.entry(Deleted).or_insert(DBT_IS_DELETED.to_owned());
        }
        if !given.types.contains_key(&Deleted) && given.deleted_values == FlagValues::default() {
            given.deleted_values = FlagValues {
                value_type: ValueType::Text(Some(5)),
                yes: "True".into(),
                no: Some("False".into()),
            };
        }
        // dbt writes it once, and not the load time but the version's start.
        given.names.retain(|&purpose, column| purpose != InsertedAt || !same_name(column, DBT_UPDATED_AT));
        given
    }
}

impl Model {
    /// With the tool's own column that is no housekeeping, unless the model fills it already.
    pub(super) fn with_loaders_fill(mut self) -> Self {
        let (name, value_type, fill) = match self.loader.map(|loader| loader.name) {
            Some(LoaderName::Dbt) if !self.fills_with(&Fill::ChangeTime) => {
                (DBT_UPDATED_AT, ValueType::Timestamp, Fill::ChangeTime)
            }
            Some(LoaderName::Dlt) => {
                (DLT_LOAD_ID, ValueType::TEXT, Fill::Constant(Some(NO_DLT_LOAD.to_owned())))
            }
            _ => return self,
        };
        if self.layout().iter().all(|column| !same_name(&column.name, name)) {
            let (name, declared) = (name.to_owned(), Declared::default());
            self.filled.push(FilledColumn {
                name,
                value_type,
                declared,
                fill,
                is_audit: false,
                position: None,
            });
        }
        self
    }
}

pub fn check(model: &Model, mistakes: &mut Mistakes) {
    let Some(loader) = model.loader else { return };
    let tool = loader.name.title();
    let way_out = match loader.name {
        LoaderName::Dbt => {
            "draft a model with `scdtui init`, and let dbt run its load with `scdtui export --to dbt`"
        }
        _ => "draft a model without `loader` with `scdtui init`, and deploy its load with `scdtui sql`",
    };
    let stamp = model.timeline.change_time.as_deref();
    for (at, column) in model.columns.iter().enumerate() {
        let place = ["columns", &model.position_in_file(at).to_string(), "change"];
        match (column.change, stamp) {
            (Change::InsertOnly, Some(stamp)) if loader.strategy == Strategy::Timestamp => {
                let problem =
                    format!("{tool} compares no columns here, since only a newer `{stamp}` makes a version");
                let help = match loader.name {
                    LoaderName::SqlMesh => {
                        "to choose columns, use the kind SCD_TYPE_2_BY_COLUMN, or `strategy: check`"
                    }
                    _ => "to choose columns, write `strategy: check`",
                };
                mistakes.add(&place, problem, help);
            }
            (change, _) if change.suits_a_loader() => {}
            (change, _) => mistakes.add(
                &place,
                format!(
                    "{tool} has no {} column, so `{}` is either tracked (type2) or not (insert_only)",
                    change.label(),
                    column.name
                ),
                format!("to have one, {way_out}"),
            ),
        }
    }
    let (rules, is_dlt) = (&model.rules, loader.name == LoaderName::Dlt);
    let lacking: [(&[&str], bool, &str); 6] = [
        (&["feed"], model.feed.is_some(), "load a feed"),
        (&["rules", "late"], rules.late != Late::Stop, "tell that a row is late"),
        (&["rules", "unknown_member"], rules.unknown_member.is_some(), "add an unknown member"),
        (
            &["rules", "missing"],
            rules.missing == Some(Missing::Tombstone) && loader.name != LoaderName::Dbt,
            "write a tombstone",
        ),
        (&["timeline", "end"], model.timeline.end == End::Inclusive, "write an inclusive end"),
        (&["timeline", "change_time"], is_dlt && stamp.is_some(), "date a version by a column"),
    ];
    for (place, _, what) in lacking.into_iter().filter(|(_, is_asked, _)| *is_asked) {
        mistakes.add(place, format!("{tool} cannot {what}"), format!("for that, {way_out}"));
    }
    let is_kept = |purpose: &HousekeepingColumn| match purpose {
        ValidFrom | ValidTo => true,
        SurrogateKey => loader.name.row_id().is_some(),
        Deleted => loader.name == LoaderName::Dbt || rules.missing == Some(Missing::Tombstone),
        _ => false,
    };
    for purpose in model.housekeeping.names.keys().filter(|purpose| !is_kept(purpose)) {
        let place = ["housekeeping", &purpose.to_string()];
        mistakes.at_key(
            &place,
            format!("{tool} writes no `{purpose}` column"),
            format!("for that, {way_out}"),
        );
    }
    if loader.strategy == Strategy::Timestamp && stamp.is_none() {
        let help = "name its column in `timeline.change_time`";
        mistakes.add(&["strategy"], "the timestamp strategy needs a timestamp", help);
    }
    if let Some(stamp) = stamp.filter(|_| loader.compares_stored_stamp() && model.stamp_column().is_none()) {
        let problem = format!("{tool} compares `{stamp}` with its stored value");
        mistakes.add(&["timeline", "change_time"], problem, "add it to `columns`, as a timestamp");
    }
}
