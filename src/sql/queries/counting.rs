//! The queries with which a warehouse counts a load by itself. None returns more than a few rows.

use itertools::Itertools;

use super::misfits::{self, Misfit};
use super::{as_migrated, preview};
use crate::migration::Migration;
use crate::model::{DeclaredTable, Model, TableName};
use crate::rules::Stop;
use crate::sql::context::{Alias, SRC, STG, SqlContext, TGT};
use crate::sql::load::feed;
use crate::sql::request::Request;
use crate::sql::syntax::{
    Cte, Expr, Select, Sql, any, any_column, bracketed, call, case, choose, sql, union_all, window, with,
};
use crate::sql::tally::{Tally, keys_of};

const LATEST: Alias = "LATEST";
const BAD: Alias = "BAD";
/// How many members stand for a finding.
const EXAMPLES: usize = 5;

pub struct Counting<'a> {
    /// Its tables are the live ones, or named queries over them.
    model: Model,
    request: Request,
    stage: Option<&'a DeclaredTable>,
    dimension: &'a DeclaredTable,
    /// Those named queries.
    tables: Vec<Cte>,
}

/// One row of counts, and the keys of the first members behind each, should it not be 0.
pub struct Counts<T> {
    pub query: String,
    pub columns: Vec<(T, Option<String>)>,
}

/// A kind of cell that does not fit the model.
pub struct BadCells {
    pub is_in_stage: bool,
    pub column: String,
    pub why: String,
}

impl<'a> Counting<'a> {
    pub(in crate::sql) fn new(
        model: &Model,
        request: Request,
        stage: Option<&'a DeclaredTable>,
        dimension: &'a DeclaredTable,
    ) -> Self {
        let mut model = Model { table: dimension.name.clone(), ..model.clone() };
        stage.inspect(|stage| model.stage = stage.name.clone());
        let mut counting = Self { model, request, stage, dimension, tables: Vec::new() };
        let cx = &counting.context();
        let reshaped =
            [stage.and_then(|stage| as_migrated::stage(cx, stage)), as_migrated::dimension(cx, dimension)];
        counting.read_through("migrated", reshaped);
        counting
    }

    fn context(&self) -> SqlContext<'_> {
        SqlContext::new(&self.model, &self.request)
    }

    /// Puts queries in place of the stage table and the dimension.
    fn read_through(&mut self, suffix: &str, [stage, dimension]: [Option<Select>; 2]) {
        for (side, query) in [("stage", stage), ("dimension", dimension)] {
            let Some(query) = query else { continue };
            let name = self.context().own(format!("scd_{side}_{suffix}"));
            self.tables.push(Cte::new(self.context().quoted(&name), "", query));
            *if side == "stage" { &mut self.model.stage } else { &mut self.model.table } =
                TableName(vec![name]);
        }
    }

    fn text(&self, queries: &[Cte], statement: impl Into<Sql>) -> String {
        with(&[&self.tables, queries].concat(), statement).to_string()
    }

    /// The first few keys among `rows`.
    fn examples(&self, cx: &SqlContext, queries: &[Cte], rows: Sql) -> String {
        let place = window("ROW_NUMBER()", Vec::new(), cx.key_order(cx.key(SRC)));
        let numbered = Select::new([Sql::from("SRC.*"), place.named(&cx.own("scd_place"))]);
        let place = cx.own_column(SRC, "scd_place");
        let first = Select::new(cx.key(SRC))
            .from(bracketed(numbered.from(bracketed(members(cx, rows)), SRC)), SRC)
            .filter([place.clone().is("<=", EXAMPLES)]);
        self.text(queries, first.order_by(vec![place]))
    }

    fn member_count(&self, cx: &SqlContext, queries: &[Cte], rows: Sql) -> String {
        self.text(queries, Select::new(["COUNT(*)"]).from(bracketed(members(cx, rows)), SRC))
    }

    fn misfits(&self, cx: &SqlContext) -> [Vec<Misfit>; 2] {
        [
            self.stage.map(|stage| misfits::in_stage(cx, stage)).unwrap_or_default(),
            misfits::in_dimension(cx, self.dimension),
        ]
    }

    /// A query for each table that could have some.
    pub fn bad_values(&self) -> Vec<Counts<BadCells>> {
        let cx = &self.context();
        let of_table = |(misfits, table): (Vec<Misfit>, &TableName)| {
            let counts = Select::stacked(misfits.iter().map(|it| count_if(it.condition.clone())));
            let query = self.text(&[], counts.from(cx.table_name(table), misfits.first()?.alias));
            let column = |misfit: Misfit| {
                let (rows, key) = misfit.rows(cx);
                let cells =
                    BadCells { is_in_stage: misfit.alias == STG, column: misfit.column, why: misfit.why };
                (cells, Some(self.examples(cx, &[], keys_of(cx, rows, key))))
            };
            Some(Counts { query, columns: misfits.into_iter().map(column).collect() })
        };
        self.misfits(cx)
            .into_iter()
            .zip([&self.model.stage, &self.model.table])
            .filter_map(of_table)
            .collect()
    }

    /// From here on no count has the members with a bad value. Returns the query for their number.
    pub fn set_bad_members_aside(&mut self) -> String {
        let cx = &self.context();
        let keys = self
            .misfits(cx)
            .into_iter()
            .flatten()
            .map(|it| it.rows(cx))
            .map(|(rows, key)| keys_of(cx, rows, key));
        let keys: Sql = keys.reduce(union_all).into();
        let (name, count) = (cx.own("scd_bad"), self.member_count(cx, &[], keys.clone()));
        let sound = |table: &TableName, alias: Alias, key| {
            let is_absent = cx.key(BAD).into_iter().map(Expr::is_null);
            let rows = Select::new([sql![alias, ".*"]]).from(cx.table_name(table), alias);
            rows.join("LEFT JOIN", &name, BAD, cx.same_member(cx.key(BAD), key)).filter(is_absent)
        };
        let stage = self.stage.map(|_| sound(&self.model.stage, STG, misfits::staged_key(cx)));
        let dimension = sound(&self.model.table, TGT, cx.stored_key(TGT));
        let bad = Cte::new(name.clone(), "", members(cx, keys));
        self.tables.push(bad);
        self.read_through("sound", [stage, Some(dimension)]);
        count
    }

    fn tally(&self, cx: &SqlContext) -> Tally {
        self.model.feed.as_ref().map_or_else(|| preview::tally(cx), |it| feed::tally(cx, it))
    }

    /// The preview query. Its columns are named after the fields of a summary, and after the stops.
    pub fn summary(&self) -> Counts<String> {
        let cx = &self.context();
        let mut tally = self.tally(cx);
        if self.model.feed.is_none() {
            // Each such row counts, also one that equals another.
            let has_no_key = any(misfits::staged_key(cx).into_iter().map(Expr::is_null));
            let rows =
                Select::new(["COUNT(*)"]).from(cx.table_name(&self.model.stage), STG).filter([has_no_key]);
            let null_key = tally.counts.iter_mut().filter(|(name, _)| *name == Stop::NullKey.column());
            null_key.for_each(|(_, count)| *count = Expr::atom(bracketed(rows.clone())));
        }
        let column = |(name, _): &(String, Expr)| {
            let rows = tally
                .offenders
                .iter()
                .filter(|(stop, _)| stop.column() == *name)
                .map(|(_, rows)| rows.clone());
            (name.clone(), rows.reduce(union_all).map(|rows| self.examples(cx, &tally.queries, rows)))
        };
        let columns = tally.counts.iter().map(column).collect();
        tally.queries.splice(..0, self.tables.iter().cloned());
        Counts { query: tally.statement(cx).to_string(), columns }
    }

    /// How many members a stop of their own keeps from being loaded.
    pub fn stopped(&self) -> String {
        let cx = &self.context();
        let Tally { queries, offenders, .. } = self.tally(cx);
        let is_of_a_member = |stop| ![Stop::NullKey, Stop::SimilarKeys, Stop::TooManyMissing].contains(&stop);
        let rows = offenders.into_iter().filter(|&(stop, _)| is_of_a_member(stop)).map(|(_, rows)| rows);
        let with_key = Select::new(["*"]).from(bracketed(Sql::from(rows.reduce(union_all))), SRC);
        self.member_count(
            cx,
            &queries,
            with_key.filter(cx.key(SRC).into_iter().map(Expr::is_not_null)).into(),
        )
    }

    /// The expired rows that hold a past value of an overwritten column, and then those of each such column.
    pub fn history_at_risk(&self) -> Option<Counts<Option<usize>>> {
        let cx = &self.context();
        let overwritten = self
            .model
            .columns
            .iter()
            .enumerate()
            .filter(|(_, it)| self.model.overwrites_history(it))
            .collect_vec();
        let differences = overwritten.iter().map(|(_, column)| cx.column_differs(TGT, LATEST, column));
        let differs = any_column(differences.clone())?;
        let values = overwritten
            .iter()
            .map(|(_, it)| cx.comparable(cx.stored(TGT, it), it.value_type).named(&cx.quoted(&it.name)));
        let latest = [latest(cx, values.collect())];
        let rows = Select::one()
            .from(cx.dimension(), TGT)
            .join("JOIN", &latest[0].name, LATEST, cx.versions_of(TGT, cx.key(LATEST), [cx.is_expired(TGT)?]))
            .filter([cx.own_column(LATEST, "recency").equals("1"), differs]);
        let examples = self.examples(cx, &latest, keys_of(cx, rows.clone(), cx.key(LATEST)));
        let query = self
            .text(&latest, rows.stacking(["COUNT(*)".into()].into_iter().chain(differences.map(count_if))));
        let columns =
            [(None, Some(examples))].into_iter().chain(overwritten.iter().map(|&(at, _)| (Some(at), None)));
        Some(Counts { query, columns: columns.collect() })
    }

    /// The members whose next row would lack a value that their last has in these stored columns, and then
    /// those of each column.
    pub fn lost_values(&self, names: &[String]) -> Option<Counts<Option<String>>> {
        let cx = &self.context();
        let Tally { mut queries, inserting, .. } =
            Some(names).filter(|it| !it.is_empty()).map(|_| self.tally(cx))?;
        let has_value = || names.iter().map(|name| cx.column(LATEST, name).is_not_null());
        let latest = latest(cx, names.iter().map(|name| cx.column(TGT, name).into()).collect());
        let rows = Select::one()
            .from(bracketed(members(cx, inserting?)), SRC)
            .join("JOIN", &latest.name, LATEST, cx.same_member(cx.key(LATEST), cx.key(SRC)))
            .filter([cx.own_column(LATEST, "recency").equals("1"), any(has_value())]);
        queries.push(latest);
        let examples = self.examples(cx, &queries, keys_of(cx, rows.clone(), cx.key(SRC)));
        let query = self
            .text(&queries, rows.stacking(["COUNT(*)".into()].into_iter().chain(has_value().map(count_if))));
        let columns =
            [(None, Some(examples))].into_iter().chain(names.iter().map(|name| (Some(name.clone()), None)));
        Some(Counts { query, columns: columns.collect() })
    }

    /// The members with expired rows, where a migration would have to date those.
    pub fn undated_history(&self) -> Option<Counts<Stop>> {
        let cx = &self.context();
        let stored = self.dimension.columns.iter().map(|column| &*column.name).collect_vec();
        let is_expired = cx
            .is_expired(TGT)
            .filter(|_| Migration::from_names(cx.model, &stored).dates_history(cx.model))?;
        let rows = Select::one().from(cx.dimension(), TGT).filter(cx.is_member(TGT)).filter([is_expired]);
        let keys = keys_of(cx, rows, cx.stored_key(TGT));
        let columns = vec![(Stop::UndatedHistory, Some(self.examples(cx, &[], keys.clone())))];
        Some(Counts { query: self.member_count(cx, &[], keys), columns })
    }

    /// How many rows have the unknown member's key, if the model has one.
    pub fn unknown_members(&self) -> Option<String> {
        let cx = &self.context();
        let key =
            Expr::column(TGT, &cx.numbered_key().filter(|_| self.model.rules.unknown_member.is_some())?);
        let rows = Select::new(["COUNT(*)"]).from(cx.dimension(), TGT);
        Some(self.text(&[], rows.filter([key.equals(Expr::atom(cx.unknown_key().to_string()))])))
    }
}

fn count_if(condition: Expr) -> Expr {
    call!("COUNT", case([(condition, "1".into())], None))
}

/// Each key among `rows` once.
fn members(cx: &SqlContext, rows: Sql) -> Sql {
    let groups = Select::one().from(bracketed(rows), SRC).group_by(cx.by_member(cx.key(SRC)));
    keys_of(cx, groups, cx.grouped(cx.key(SRC)))
}

/// Every version with its key and these values. A member's latest has the `recency` 1.
fn latest(cx: &SqlContext, values: Vec<Sql>) -> Cte {
    let current_first = cx.is_current(TGT).map(|is_current| sql![choose(is_current, "1", "0"), " DESC"]);
    let recency = window(
        "ROW_NUMBER()",
        cx.by_stored_member(TGT),
        current_first.into_iter().chain(cx.latest_first(TGT)),
    );
    let key = cx.parts(cx.stored_key(TGT)).map(|(key, part)| part.named(&cx.key_name(key)));
    let columns = key.chain(values).chain([recency.named(&cx.own("recency"))]);
    Cte::new(
        cx.own("scd_latest"),
        "",
        Select::stacked(columns).from(cx.dimension(), TGT).filter(cx.is_member(TGT)),
    )
}
