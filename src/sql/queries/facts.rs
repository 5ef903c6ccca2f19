//! Has a warehouse sum a fact table by surrogate key, so that no single fact is downloaded.

use itertools::Itertools;

use crate::model::HousekeepingColumn::SurrogateKey;
use crate::model::{DeclaredColumn, DialectName, Model};
use crate::sql::context::{Alias, SqlContext};
use crate::sql::request::{Part, Request};
use crate::sql::syntax::{Expr, Select, Sql, call, case};
use crate::value::ValueType;

const FACT: Alias = "FACT";
/// A sum of floats depends on their order, so they are added as decimals.
const DECIMALS_OF_A_FLOAT: u8 = 9;
/// The first day of the year 1, as `YYYYMMDD`. A lower date key stands for an unknown time.
const FIRST_DAY: &str = "10101";

/// A fact table as its warehouse declares it.
#[derive(Clone, Debug)]
pub struct LiveFacts {
    pub dialect: DialectName,
    /// Quoted.
    pub table: String,
    pub key: DeclaredColumn,
    pub time: Option<DeclaredColumn>,
    pub measures: Vec<DeclaredColumn>,
}

/// A query, and the name and the type of each of its columns.
pub type TypedQuery = (String, Vec<(String, ValueType)>);

impl LiveFacts {
    /// For each key: itself, the number of facts, their first and last time if they have one, and the sum of each measure.
    pub fn sums(&self, model: &Model) -> TypedQuery {
        let cx = &self.context(model);
        let extremes =
            self.time(cx).map(|time| ["MIN", "MAX"].map(|it| (call!(it, &time), self.time_type())));
        let sum = |measure| (exact_sum(cx, measure), ValueType::Numeric);
        let others = extremes.into_iter().flatten().chain(self.measures.iter().map(sum)).collect();
        self.grouped(cx, Vec::new(), None, others)
    }

    /// For each time of each of these keys: the key, the number of facts, and that time.
    pub fn times_of(&self, model: &Model, keys: &[&str]) -> Option<TypedQuery> {
        let cx = &self.context(model);
        let (raw, time) = (column(cx, self.time.as_ref()?), self.time(cx)?);
        let keys = keys.iter().map(|key| cx.housekeeping_literal(SurrogateKey, Some(key))).collect();
        let filter = vec![column(cx, &self.key).is_among(keys), raw.clone().is_not_null()];
        Some(self.grouped(cx, filter, Some(raw), vec![(call!("MIN", time), self.time_type())]))
    }

    pub fn time_type(&self) -> ValueType {
        let declared = self.time.as_ref().and_then(|time| time.value_type);
        declared
            .filter(|it| matches!(it, ValueType::Date | ValueType::Integer))
            .unwrap_or(ValueType::Timestamp)
    }

    fn context<'a>(&self, model: &'a Model) -> SqlContext<'a> {
        SqlContext::new(model, &Request { dialect: self.dialect, part: Part::Lookup, ..Request::default() })
    }

    fn time(&self, cx: &SqlContext) -> Option<Expr> {
        let declared = self.time.as_ref()?;
        let time = column(cx, declared);
        Some(match self.time_type() {
            ValueType::Integer => case([(time.clone().is(">=", FIRST_DAY), time)], None),
            _ if declared.is_zoned => cx.staged(time, ValueType::Timestamp),
            _ => time,
        })
    }

    fn grouped(
        &self,
        cx: &SqlContext,
        filter: Vec<Expr>,
        also_by: Option<Expr>,
        others: Vec<(Expr, ValueType)>,
    ) -> TypedQuery {
        let key = column(cx, &self.key);
        // Another loader's hashes have any length.
        let key_type = Some(cx.model.housekeeping_type(SurrogateKey)).filter(|it| !it.is_text());
        let first =
            [(key.clone(), key_type.unwrap_or(ValueType::TEXT)), ("COUNT(*)".into(), ValueType::Integer)];
        let columns =
            first.into_iter().chain(others).enumerate().map(|(at, it)| (format!("c{at}"), it)).collect_vec();
        let select = Select::new(columns.iter().map(|(name, (value, _))| value.clone().named(name)))
            .from(&self.table, FACT)
            .filter(filter)
            .group_by([key].into_iter().chain(also_by).collect());
        (Sql::from(select).to_string(), columns.into_iter().map(|(name, (_, of))| (name, of)).collect())
    }
}

fn exact_sum(cx: &SqlContext, measure: &DeclaredColumn) -> Expr {
    let decimals = match measure.value_type {
        None | Some(ValueType::Numeric) => return call!("SUM", column(cx, measure)),
        Some(ValueType::Integer) => 0,
        Some(ValueType::Decimal { scale, .. }) => scale,
        Some(_) => DECIMALS_OF_A_FLOAT,
    };
    // SQL Server sums an integer in its own type, which soon overflows, and SQLite sums a decimal as a float.
    let sum = call!("SUM", (cx.dialect.values.round)(column(cx, measure), 38, decimals));
    if decimals == 0 { sum } else { call!("ROUND", sum, usize::from(decimals)) }
}

fn column(cx: &SqlContext, declared: &DeclaredColumn) -> Expr {
    Expr::column(FACT, &cx.dialect.quoted(&declared.name, true))
}
