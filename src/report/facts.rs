//! How a change restates past reports, in words and figures that the screen shares.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::document::{Block, Section};
use crate::model::{Change, FactTable, Model};
use crate::review::{ColumnReport, Diff, Ledger, Ledgers, Restatement, Shift, Total};
use crate::value::Amount;
use crate::words::{bar, cell, count, grouped};

const BAR_WIDTH: usize = 12;

/// One measure by the values of one column.
pub struct Chart {
    /// Such as `Amount by Segment`.
    pub title: String,
    pub rows: Vec<ChartRow>,
}

pub struct ChartRow {
    pub label: String,
    /// Before and after the change: the sum, and its share of the largest in the chart.
    pub bars: [(String, f64); 2],
    /// With its sign. Empty if there is none.
    pub change: String,
}

/// `212 sales`, where a table's name is taken for a plural.
pub fn facts_in_words(ledger: &Ledger, rows: usize) -> String {
    format!("{}{} {}", grouped(rows), if rows == 1 { " row of" } else { "" }, ledger.facts.name)
}

pub fn headline(restatement: &Restatement) -> String {
    match restatement.restated.rows() {
        0 => format!("No past report on {} changes", restatement.ledger.facts.name),
        rows => format!("{} would be restated", facts_in_words(&restatement.ledger, rows)),
    }
}

/// `41,200 of Amount moves from Retail to Online, in 212 sales.`
fn moves(ledger: &Ledger, total: &Total, whither: &str) -> String {
    let sums = ledger.measures.iter().zip(total.measures());
    let sums = sums.map(|(it, sum)| format!("{} of {}", sum.grouped(it.decimals), it.name)).collect_vec();
    let facts = facts_in_words(ledger, total.rows());
    match &sums[..] {
        [] => format!("{facts} {} {whither}.", if total.rows() == 1 { "moves" } else { "move" }),
        [only] => format!("{only} moves {whither}, in {facts}."),
        [others @ .., last] => format!("{} and {last} move {whither}, in {facts}.", others.join(", ")),
    }
}

/// A sentence for each of the largest shifts, and one for the rest.
pub fn shifts(ledger: &Ledger, report: &ColumnReport) -> Vec<String> {
    let value = |value: &Option<String>| super::document::shortened(&cell(value.as_deref()), 60);
    let sentence =
        |it: &Shift| moves(ledger, &it.total, &format!("from {} to {}", value(&it.from), value(&it.to)));
    let rest = report.shifts.iter().fold(report.restated.clone(), |rest, shift| rest.without(&shift.total));
    let between = format!("between {} of values", count(report.more_shifts, "other pair"));
    report
        .shifts
        .iter()
        .map(sentence)
        .chain((report.more_shifts > 0).then(|| moves(ledger, &rest, &between)))
        .collect()
}

/// One for each measure, or else one of the number of facts.
pub fn charts(model: &Model, ledger: &Ledger, report: &ColumnReport) -> Vec<Chart> {
    let values = report.values.iter().map(|it| (cell(it.value.as_deref()), &it.totals));
    let rows = values.chain(report.other_values.iter().map(|totals| ("all other values".to_owned(), totals)));
    let chart = |at: usize, name: &str, decimals: usize| {
        let sums = |totals: &[Total; 2]| totals.each_ref().map(|total| total.sums()[at]);
        // The rest can dwarf every single value, so it does not set the scale.
        let scale =
            report.values.iter().flat_map(|it| sums(&it.totals)).map(Amount::abs).max().unwrap_or_default();
        let row = |(label, totals)| {
            let both @ [before, after] = sums(totals);
            let sign = if after > before { "+" } else { "" };
            ChartRow {
                label,
                bars: both.map(|sum| (sum.grouped(decimals), sum.share_of(scale))),
                change: if after == before {
                    String::new()
                } else {
                    format!("{sign}{}", (after - before).grouped(decimals))
                },
            }
        };
        Chart {
            title: format!("{name} by {}", model.columns[report.column].name),
            rows: rows.clone().map(row).collect(),
        }
    };
    match &ledger.measures[..] {
        [] => vec![chart(0, &ledger.facts.name, 0)],
        measures => (1..).zip(measures).map(|(at, it)| chart(at, &it.name, it.decimals)).collect(),
    }
}

/// What the column's new change type means for reports from now on.
pub fn outlook(diff: &Diff, report: &ColumnReport) -> String {
    let column = report.column;
    let (model, new) = (&diff.proposed.model, &diff.proposed.model.columns[column]);
    let base = diff.base.as_ref().map_or(model, |base| &base.model);
    let (name, old) = (&new.name, base.counterpart(model, column).unwrap_or(new));
    let sentence = match new.change {
        _ if (old.change, base.overwrites_history(old)) == (new.change, model.overwrites_history(new)) => {
            return format!("{name} keeps its change type, but the load now writes it to other rows.");
        }
        _ if model.overwrites_history(new) => {
            format!("Each later change of {name} restates all of its member's facts.")
        }
        Change::Type1 | Change::Type3 => {
            format!(
                "Each later change of {name} restates the facts of the current version, and no older ones."
            )
        }
        Change::Type6 => format!(
            "Facts keep the {name} that their version has now, and {} will report them by today's value.",
            new.current_column
        ),
        Change::Type2 => {
            format!("Facts keep the {name} that their version has now. Overwritten values do not return.")
        }
        Change::Audit => {
            format!("{name} changes whenever a row is overwritten, so it is no basis for reports.")
        }
        _ => {
            format!("Facts keep the {name} that their version has now, and no later change reaches reports.")
        }
    };
    let spares = report.restated.rows() > 0 && old.change.overwrites() && !new.change.overwrites();
    let spared = spares.then_some("It is the load without this change that would overwrite these values. ");
    let stale = old.second_column().filter(|_| old.change != new.change);
    let stale = stale.map(|it| format!(" {it} is no longer kept up, so reports by it go stale."));
    [spared.unwrap_or_default(), &sentence, &stale.unwrap_or_default()].concat()
}

/// What the figures leave out or assume.
pub fn caveats(diff: &Diff, restatement: &Restatement) -> Vec<String> {
    let (ledger, plans) = (&restatement.ledger, diff.base.iter().chain([&diff.proposed]));
    let some = |rows: usize| (rows > 0).then(|| facts_in_words(ledger, rows));
    let notes = [
        (restatement.restated.rows() > 0).then(|| {
            "Before and after are the reports as the next load leaves them, without and with the change."
                .to_owned()
        }),
        some(restatement.rows_waiting).map(|it| {
            format!(
                "Members that this load lacks have another {it} that would be restated when they next arrive."
            )
        }),
        some(ledger.rows_without_version()).map(|it| match diff.proposed.sample() {
            Some(share) => {
                format!("The figures are those of a sample of {share} of the members, and leave out {it}.")
            }
            None => format!("The figures leave out {it} that no version joins to."),
        }),
        (!diff.proposed.comparison.spec.has_source).then(|| {
            "There is no source, so every current member is taken to arrive as it is stored.".to_owned()
        }),
        (plans.clone().any(|plan| plan.stops())).then(|| {
            "A load would stop. These figures leave the stopped members as they are stored.".to_owned()
        }),
        (plans.clone().any(|plan| !plan.model.overrides.is_empty()))
            .then(|| "These figures are the generated load's, and not the override's.".to_owned()),
    ];
    let rounded = ledger.measures.iter().filter(|measure| measure.is_rounded());
    let rounded =
        rounded.map(|it| format!("The values of {} are rounded to {} decimals.", it.name, Amount::DECIMALS));
    notes.into_iter().flatten().chain(rounded).collect()
}

/// For each fact table that has no figures, a sentence that says why.
pub fn unread(ledgers: &Ledgers) -> impl Iterator<Item = String> {
    ledgers.0.iter().filter_map(|(facts, ledger)| {
        Some(
            format!("There are no figures for {}: {}.", facts.name, ledger.as_ref().err()?)
                .replace("?.", "?"),
        )
    })
}

pub(super) fn sections(diff: &Diff, ledgers: &Ledgers, restatements: &[Restatement]) -> Vec<Section> {
    let table = |chart: Chart| {
        let rows = chart.rows.into_iter().map(|ChartRow { label, bars: [before, after], change }| {
            let [old_bar, new_bar] =
                [before.1, after.1].map(|share| bar(share, BAR_WIDTH).trim_end().to_owned());
            vec![label, before.0, after.0, change, old_bar, new_bar]
        });
        Block::table(&[&chart.title, "before", "after", "change", "before", "after"], 1..4, rows)
    };
    let section = |restatement: &Restatement| {
        let columns = restatement.columns.iter().flat_map(|report| {
            let charts = charts(&diff.proposed.model, &restatement.ledger, report).into_iter().map(table);
            let words =
                [Block::list(shifts(&restatement.ledger, report)), Block::Line(outlook(diff, report))];
            charts.filter(|_| report.restated.rows() > 0).chain(words)
        });
        let caveats = caveats(diff, restatement).into_iter().filter(|_| !restatement.columns.is_empty());
        Section::new(headline(restatement), columns.chain(caveats.map(Block::Line)))
    };
    restatements
        .iter()
        .map(section)
        .chain([Section::new("Facts", unread(ledgers).map(Block::Line))])
        .collect()
}

/// A number wherever one holds the sum exactly, and else its digits as a string.
fn exact(sum: Amount) -> Value {
    let text = sum.text(0);
    let float = text.parse::<f64>().ok().filter(|float| float.to_string() == text);
    text.parse::<i64>().ok().map(Value::from).or(float.map(Value::from)).unwrap_or_else(|| text.into())
}

fn measures(facts: &FactTable, total: &Total) -> Map<String, Value> {
    facts.measures.iter().cloned().zip(total.measures().iter().copied().map(exact)).collect()
}

pub(super) fn json(model: &Model, ledgers: &Ledgers, restatements: &[Restatement]) -> Value {
    let table = |(facts, ledger): &(FactTable, Result<_, _>)| {
        let restatement = restatements.iter().find(|it| it.ledger.facts == *facts);
        let total = |total: &Total| json!({ "rows": total.rows(), "measures": measures(facts, total) });
        let both = |[before, after]: &[Total; 2]| json!({ "before": total(before), "after": total(after) });
        let column = |report: &ColumnReport| {
            let shifts = report
                .shifts
                .iter()
                .map(|it| with(json!({ "from": it.from, "to": it.to }), total(&it.total)));
            let values = report.values.iter().map(|it| with(json!({ "value": it.value }), both(&it.totals)));
            json!({
                "column": model.columns[report.column].name,
                "rows_restated": report.restated.rows(),
                "moves": shifts.collect_vec(),
                "more_moves": report.more_shifts,
                "values": values.collect_vec(),
                "other_values": report.other_values.as_ref().map(both),
            })
        };
        json!({
            "name": facts.name,
            "rows_restated": restatement.map(|it| it.restated.rows()),
            "measures_restated": restatement.map(|it| measures(facts, &it.restated)),
            "rows_restated_later": restatement.map(|it| it.rows_waiting),
            "rows_without_version": restatement.map(|it| it.ledger.rows_without_version()),
            "columns": restatement.iter().flat_map(|it| &it.columns).map(column).collect_vec(),
            "error": ledger.as_ref().err().map(ToString::to_string),
        })
    };
    ledgers.0.iter().map(table).collect()
}

fn with(mut object: Value, more: Value) -> Value {
    super::json::extend(&mut object, more);
    object
}
