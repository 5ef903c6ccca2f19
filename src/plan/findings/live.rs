//! Findings about live tables and samples, and those that a warehouse has counted.

use super::examples::file_name;
use super::stops::{TOO_MANY_MISSING, stop};
use super::warnings::warning;
use crate::plan::counted::{Counted, Offenders};
use crate::plan::finding::{Example, Finding, Severity};
use crate::plan::load::Plan;
use crate::rules::Stop;
use crate::sql::Drift;
use crate::table::Table;
use crate::words::{count, visible};

/// The code of a difference with which a load could fail. A check does not pass it.
pub const TABLE_MISFIT: &str = "table-misfit";
pub const SAMPLE: &str = "sample";

pub fn of(plan: &Plan) -> Vec<Finding> {
    let (harmful, harmless): (Vec<_>, Vec<_>) = plan.drift.iter().partition(|drift| drift.is_harmful);
    let differs = |code, drifts: Vec<&Drift>, what: &str| {
        let words: Vec<_> = drifts.iter().map(|drift| &*drift.words).collect();
        let message = format!("{} {what}: {}", file_name(&plan.inputs.target), words.join("; "));
        let remedy = "Make the model describe the table as it is, or change the table; `scdtui sql --part migrate` changes its types.";
        warning(code, words.len(), &message, remedy)
    };
    let sample = plan.sample().map(|share| {
        let message = format!("only {share} of the members were read, and every count is of those");
        warning(
            SAMPLE,
            1,
            &message,
            "For exact counts, read every row, or pass --in-warehouse with a connection.",
        )
    });
    let drifts = [
        differs(TABLE_MISFIT, harmful, "cannot take the load as the model describes it"),
        differs("table-differs", harmless, "is not quite as the model describes it"),
    ];
    sample.into_iter().chain(drifts).collect()
}

/// `findings` come from no rows at all, and so lack their counts but have their remedies.
pub fn add_counted(plan: &Plan, counted: &Counted, findings: &mut Vec<Finding>) {
    let (stage, dimension) =
        (plan.inputs.source.as_deref().unwrap_or(&plan.inputs.target), &*plan.inputs.target);
    let found = |stopped: Stop, offenders: &Offenders, table: &Table, message: String| {
        let known = findings.iter().find(|it| it.code == stopped.code() && it.severity == Severity::Error);
        let remedy = match (stopped, known) {
            (Stop::TooManyMissing, _) => TOO_MANY_MISSING,
            (_, Some(known)) => &known.remedy,
            (_, None) => "Correct the cells, or make the model describe the table as it is.",
        };
        stop(stopped, offenders.count, &message, remedy).with(examples(table, offenders))
    };
    let bad_values = counted.bad_values.iter().map(|(cells, offenders)| {
        let table = if cells.is_in_stage { stage } else { dimension };
        let (column, number) = (&cells.column, count(offenders.count, "cell"));
        let message = format!(
            "column {column} of {} has {number} that the load cannot use: {}",
            file_name(table),
            cells.why
        );
        found(Stop::BadValue, offenders, table, message)
    });
    let stops = counted.stops.iter().map(|(stopped, offenders)| {
        let (table, noun) = match stopped {
            Stop::NullKey => (stage, "row"),
            Stop::TwoCurrent | Stop::OpenButNotCurrent | Stop::TooManyMissing | Stop::UndatedHistory => {
                (dimension, "member")
            }
            _ => (stage, "member"),
        };
        found(*stopped, offenders, table, format!("{} ({})", stopped.cause(), count(offenders.count, noun)))
    });
    let (members, columns) = &counted.lost_values;
    let message = format!(
        "the model lacks the target's {}, so the new version of {} would have NULL in place of a value",
        columns.join(", "),
        count(members.count, "member")
    );
    let added: Vec<_> = bad_values
        .chain(stops)
        .chain([found(Stop::UnmodelledColumns, members, dimension, message)])
        .collect();
    for finding in findings.iter_mut().filter(|finding| finding.code == "history-erased") {
        finding.examples = examples(dimension, &counted.at_risk).collect();
    }
    findings.extend(added);
}

fn examples<'a>(table: &'a Table, offenders: &'a Offenders) -> impl Iterator<Item = Example> + use<'a> {
    let example = |key: &String| Example {
        file: file_name(table),
        line: 0,
        key: visible(key).into(),
        detail: String::new(),
    };
    offenders.keys.iter().map(example)
}
