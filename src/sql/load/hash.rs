//! Row hashes as expressions. `crate::hash` defines the payload.

use itertools::Itertools;

use super::work;
use crate::hash::{RowHash, covers, hashed_type, push_token, sha256};
use crate::model::{Column, HousekeepingColumn};
use crate::sql::context::{SqlContext, WRK};
use crate::sql::dialect::{Failure, Guard};
use crate::sql::syntax::{Expr, Select, Sql, bracketed, call, indented, sql};
use crate::value::ValueType;

/// Engines limit how deep an expression nests, and a chain of concatenations is as deep as it is long.
const TOKENS_IN_A_CHAIN: usize = 50;

/// Text whose length differs in characters, in UTF-16 and in UTF-8.
const PROBE: &str = "\u{e9}\u{6771}";

const HASH_CHECK: Failure =
    Failure { code: "hash-check", cause: "this engine hashes a known row unlike the preview" };

/// The row of texts that `encoding` adds.
const UTF8: &str = "UTF8";

/// The hash of a row whose comparable values `value` gives. Its statement must join `encoding`.
pub fn expression(cx: &SqlContext, purpose: HousekeepingColumn, value: impl Fn(&Column) -> Expr) -> Expr {
    let RowHash { columns, digest } = RowHash::of(cx.model, purpose);
    let token =
        |column: &Column| match cx.dialect.hash.encode.filter(|_| hashed_type(column.value_type).is_text()) {
            Some(_) => token(cx, cx.column(UTF8, &column.name), hashed_type(column.value_type)),
            None => token(cx, hashed_value(cx, value(column), column), hashed_type(column.value_type)),
        };
    // The chains are cut by position in the model, so that a flip moves no other column to the next one.
    let chains = columns.into_iter().chunk_by(|at| at / TOKENS_IN_A_CHAIN);
    let chains =
        chains.into_iter().map(|(_, chain)| chain.map(|at| token(&cx.model.columns[at])).collect_vec());
    let links = match cx.model.columns.len() {
        ..=TOKENS_IN_A_CHAIN => chains.flatten().collect_vec(),
        _ => chains.map(|tokens| chain(cx, "", tokens).enclosed()).collect(),
    };
    fitted(cx, purpose, hashed(cx, &digest, links)).in_hash()
}

/// A new version's key: a hash of its member's key, and of its time where a member can have several.
pub fn surrogate_key(cx: &SqlContext) -> Expr {
    let time = match cx.dates_changes() {
        true => (work::change_time(cx), cx.model.timeline.grain.value_type()),
        false => (cx.load_time(), ValueType::Timestamp),
    };
    let key = cx
        .keys
        .iter()
        .map(|key| (hashed_value(cx, cx.column(WRK, &key.name), key), hashed_type(key.value_type)));
    // Under a loader, a member can return with the time of an earlier version.
    let has_own_times = cx.model.loader.is_some() && cx.model.timeline.change_time.is_some();
    let load_time = has_own_times.then(|| (cx.load_time(), ValueType::Timestamp));
    let tokens = key.chain(cx.keeps_history().then_some(time)).chain(load_time).map(|(value, of)| {
        let encode = cx.dialect.hash.encode.filter(|_| of.is_text());
        token(cx, encode.into_iter().fold(value, |text, encode| encode(text)), of)
    });
    fitted(cx, HousekeepingColumn::SurrogateKey, hashed(cx, "version", tokens.collect()))
}

/// A value as its token spells it. A text's length, too, is that of its lower case.
fn hashed_value(cx: &SqlContext, value: Expr, column: &Column) -> Expr {
    match column.value_type {
        ValueType::Uuid => (cx.dialect.hash.uuid_text)(value),
        _ if column.ignores_case() => cx.key_part(value, column),
        _ => cx.unzoned(value, &column.declared),
    }
}

/// As much of the hexadecimal hash as its column holds, in that column's type.
fn fitted(cx: &SqlContext, purpose: HousekeepingColumn, hash: Expr) -> Expr {
    let digits = cx.model.housekeeping.hash_digits(purpose);
    let hash = if digits < 64 { call!("SUBSTRING", hash, "1", digits) } else { hash };
    if cx.model.housekeeping_type(purpose) == ValueType::Binary {
        (cx.dialect.hash.unhex)(hash)
    } else {
        hash
    }
}

/// The join that gives each hashed text as UTF-8, on an engine that stores it otherwise.
pub fn encoding(cx: &SqlContext, value: impl Fn(&Column) -> Expr) -> Option<Sql> {
    let encode = cx.dialect.hash.encode?;
    let is_hashed = |column: &&Column| {
        hashed_type(column.value_type).is_text() && cx.hashes().any(|(it, _)| covers(it, column))
    };
    let columns = cx.model.columns.iter().filter(is_hashed);
    let texts = columns
        .map(|column| {
            encode(hashed_value(cx, value(column), column)).in_hash().named(&cx.quoted(&column.name))
        })
        .collect_vec();
    (!texts.is_empty()).then(|| sql!["CROSS APPLY ", bracketed(Select::stacked(texts)), " AS ", UTF8])
}

/// Hashes a value of each of the model's types, so that a first run tests what no test could.
pub fn check(cx: &SqlContext) -> Option<Guard> {
    let probe = cx.dialect.hash.probe.filter(|_| cx.hashes().next().is_some())?;
    let probe = cx.dialect.hash.encode.into_iter().fold(Expr::from(probe), |text, encode| encode(text));
    let samples =
        cx.model.columns.iter().filter_map(|column| sample(hashed_type(column.value_type))).unique();
    let mut payload = b"check".to_vec();
    let (mut values, mut tokens) = (Vec::new(), Vec::new());
    for (at, (value_type, text)) in samples.enumerate() {
        payload.push(b'|');
        push_token(&mut payload, value_type, Some(text.as_bytes()));
        let value = if value_type.is_text() { probe.clone() } else { cx.literal(value_type, Some(&text)) };
        values.push(value.named(&format!("v{at}")));
        tokens.push(token(cx, Expr::column("KNOWN", &format!("v{at}")), value_type));
    }
    let expected = Expr::atom(format!("'{}'", String::from_utf8_lossy(&sha256(&payload))));
    let known = (!values.is_empty()).then(|| Select::one().from(bracketed(Select::new(values)), "KNOWN"))?;
    Some(Guard::new(HASH_CHECK, known.filter([hashed(cx, "check", tokens).is("<>", expected)])))
}

/// A canonical text of this type that engines are apt to print differently.
fn sample(value_type: ValueType) -> Option<(ValueType, String)> {
    Some(match value_type {
        ValueType::Text(_) => (ValueType::TEXT, PROBE.into()),
        ValueType::Integer => (value_type, "-42".into()),
        ValueType::Decimal { scale, .. } => {
            (ValueType::Decimal { precision: scale.max(1), scale }, format!("{:.*}", usize::from(scale), 0.0))
        }
        ValueType::Boolean => (value_type, "true".into()),
        ValueType::Date => (value_type, "2024-02-09".into()),
        ValueType::Timestamp => (value_type, "2024-02-09 13:05:09.120000".into()),
        _ => return None,
    })
}

fn token(cx: &SqlContext, value: Expr, value_type: ValueType) -> Expr {
    let syntax = &cx.dialect.hash;
    Expr::from("'|'")
        .infix(syntax.concatenate, call!(syntax.coalesce, (syntax.token)(value, value_type), "'~'"))
}

fn chain(cx: &SqlContext, digest: &str, links: Vec<Expr>) -> Expr {
    let (syntax, digest) = (&cx.dialect.hash, Expr::atom(format!("'{digest}'")));
    match syntax.start {
        Some(start) => Expr::chain(start(), syntax.concatenate, [digest].into_iter().chain(links)),
        None => Expr::chain(digest, syntax.concatenate, links),
    }
}

fn hashed(cx: &SqlContext, digest: &str, links: Vec<Expr>) -> Expr {
    let [open, close] = cx.dialect.hash.sha256;
    Expr::atom(sql![open, indented(chain(cx, digest, links)), Sql::newline(), close])
}
