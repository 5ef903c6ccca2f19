//! Finds the facts that point at no version, or at one that was not valid at their time.

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::ledger::{Dated, DatedFact, Ledger};
use super::ledgers::Ledgers;
use super::live;
use super::validity::{Interval, Validity};
use crate::compare::{MemberId, Micros, micros_of, moment};
use crate::listing::at_most;
use crate::model::HousekeepingColumn::{SurrogateKey, ValidFrom, ValidTo};
use crate::model::Role;
use crate::plan::{EXAMPLES, Example, Finding, Page, Plan, Record, Severity};
use crate::progress::Progress;
use crate::value::{moment_in_words, parse_moment};
use crate::words::{count, visible};

const NO_VERSION: &str = "facts-without-version";
const WRONG_VERSION: &str = "facts-on-wrong-version";
const OUTSIDE_HISTORY: &str = "facts-outside-history";
/// The findings that fail a check.
pub const WRONG_KEYS: [&str; 3] = [NO_VERSION, WRONG_VERSION, OUTSIDE_HISTORY];

const MEMBERS_IN_A_RUN: usize = 2_048;

/// One member's versions, the earliest first.
type History = Vec<Version>;

struct Version {
    key: String,
    interval: Interval,
    /// Its row of the target, unless the load inserts it.
    row: Option<u32>,
}

/// What is wrong against the target as it is. All are warnings, since none stops a load.
pub fn as_stored(plan: &Plan, ledgers: &Ledgers, progress: &Progress) -> Result<Vec<Finding>> {
    let mut found = Vec::new();
    for (facts, ledger) in &ledgers.0 {
        let ledger = match ledger {
            Ok(ledger) => ledger,
            Err(why) => {
                found.push(not_checked(&facts.name, &why.to_string()));
                continue;
            }
        };
        let [unmatched, keyless] = strays(ledger);
        // A sample lacks the versions of every other member.
        found.extend(plan.sample().is_none().then_some(unmatched).into_iter().chain([keyless]));
        let Some(validity) = validity(plan, ledger) else { continue };
        let is_in_doubt = |&row: &u32| {
            let span = ledger.spans[row as usize];
            span.is_some_and(|span| !validity.covers_all(stored(plan, row), span, ledger.has_only_dates))
        };
        let members =
            plan.comparison.members().filter(|&it| plan.comparison.target_rows(it).iter().any(is_in_doubt));
        let histories = members.map(|member| stored_history(plan, member)).collect_vec();
        found.extend(misplaced((plan, ledger, validity), &histories, |_, _| true, "", progress)?);
    }
    Ok(found.into_iter().filter(|finding| finding.count > 0).collect())
}

/// The facts that are right today, and whose version the load shortens.
pub fn after_the_load(plan: &Plan, ledgers: &Ledgers, progress: &Progress) -> Result<Vec<Finding>> {
    let (comparison, mut found) = (&plan.comparison, Vec::new());
    for ledger in ledgers.readable().filter(|_| !plan.stops()) {
        let Some(validity) = validity(plan, ledger) else { continue };
        let is_in_doubt = |&member: &MemberId| {
            let spans = comparison.target_rows(member).iter().filter_map(|&row| ledger.spans[row as usize]);
            spans.map(|[_, last]| last).max().is_some_and(|last| last >= comparison.untouched_until(member))
        };
        let members = comparison.members().filter(|&it| plan.may_shorten_a_version(it)).filter(is_in_doubt);
        let runs: Vec<Vec<History>> = (members.collect_vec().par_chunks(MEMBERS_IN_A_RUN))
            .map(|members| progress.advance(0).and_then(|()| loaded_histories(plan, members)))
            .collect::<Result<_>>()?;
        let histories = runs.into_iter().flatten().collect_vec();
        let was_right = |row, time| validity.covers(stored(plan, row), time);
        found.extend(misplaced(
            (plan, ledger, validity),
            &histories,
            was_right,
            "after the load: ",
            progress,
        )?);
    }
    Ok(found.into_iter().filter(|finding| finding.count > 0).collect())
}

/// The examples of such a finding are facts, and their keys are surrogate keys.
pub fn is_about_facts(finding: &Finding) -> bool {
    finding.code.starts_with("facts-")
}

fn warning(code: &'static str, rows: usize, message: &str, remedy: &str, examples: Vec<Example>) -> Finding {
    Finding { examples, ..Finding::new(Severity::Warning, code, rows, message, remedy) }
}

pub fn not_checked(facts: &str, why: &str) -> Finding {
    let message = format!("the keys of {facts} are not checked: {why}");
    let remedy = "Some of them may point at the wrong version. This does not affect the load.";
    warning("facts-not-checked", 1, &message, remedy, Vec::new())
}

/// `3 rows of sales with`
fn rows_with(ledger: &Ledger, rows: usize) -> String {
    format!("{} of {} with", count(rows, "row"), ledger.facts.name)
}

fn strays(ledger: &Ledger) -> [Finding; 2] {
    let (unmatched, keyless, key) = (&ledger.unmatched, &ledger.keyless, &ledger.facts.key);
    [
        warning(
            NO_VERSION,
            unmatched.total.rows(),
            &format!("{} a {key} that no version has", rows_with(ledger, unmatched.total.rows())),
            "A join leaves them out, and nothing says whose they are. Look their members up again from the \
             facts' source, or use a target that is no older than the facts.",
            unmatched.examples.clone(),
        ),
        warning(
            "facts-without-key",
            keyless.total.rows(),
            &format!("{} a {key} that is NULL", rows_with(ledger, keyless.total.rows())),
            "A join leaves them out. Point them at the unknown member to keep them in reports.",
            keyless.examples.clone(),
        ),
    ]
}

/// `None` if the facts have no time, or the stored versions no interval.
fn validity(plan: &Plan, ledger: &Ledger) -> Option<Validity> {
    let is_stored = |purpose| plan.comparison.target.position(plan.model.housekeeping.name(purpose)?);
    is_stored(ValidFrom)
        .and(is_stored(ValidTo))
        .filter(|_| ledger.versions() == plan.comparison.target.len())?;
    Some(Validity::new(&plan.model, ledger.facts.time.as_ref()?))
}

fn stored(plan: &Plan, row: u32) -> Interval {
    let version = &plan.comparison.versions[row as usize];
    [version.start, version.end]
}

fn stored_history(plan: &Plan, member: MemberId) -> History {
    let key = |row: u32| plan.stored(row as usize, SurrogateKey).unwrap_or_default();
    let rows = plan.comparison.target_rows(member).iter();
    rows.map(|&row| Version { key: key(row), interval: stored(plan, row), row: Some(row) }).collect()
}

fn loaded_histories(plan: &Plan, members: &[MemberId]) -> Result<Vec<History>> {
    let page = Page::of(plan, members)?;
    let [key, start, end] =
        [SurrogateKey, ValidFrom, ValidTo].map(|it| page.position(Role::Housekeeping(it)));
    let cell = |record: &Record, at: Option<usize>| record[at?].clone();
    let time = |record: &Record, at| Some(micros_of(parse_moment(&cell(record, at)?).ok()?));
    let histories = page.members.iter().map(|member| {
        let stored = stored_history(plan, member.member);
        let rows: HashMap<_, _> = stored.into_iter().map(|version| (version.key, version.row)).collect();
        let versions = member.rows.iter().map(|change| {
            let (after, key) = (&change.after, cell(&change.after, key).unwrap_or_default());
            Version {
                interval: [
                    time(after, start).unwrap_or(Micros::MIN),
                    time(after, end).unwrap_or(Micros::MAX),
                ],
                row: change.before.as_ref().and_then(|_| *rows.get(&key)?),
                key,
            }
        });
        versions.collect()
    });
    Ok(histories.collect())
}

/// Those of the `wanted` facts of these members that their own version does not cover.
fn misplaced(
    (plan, ledger, validity): (&Plan, &Ledger, Validity),
    histories: &[History],
    wanted: impl Fn(u32, Micros) -> bool,
    when: &str,
    progress: &Progress,
) -> Result<[Finding; 2]> {
    let versions = histories.iter().flat_map(|history| history.iter().map(move |version| (history, version)));
    let in_doubt = versions.filter_map(|(history, version)| {
        let (row, span) = version.row.and_then(|row| Some((row, ledger.spans[row as usize]?)))?;
        (!validity.covers_all(version.interval, span, ledger.has_only_dates))
            .then_some((row, (history, version)))
    });
    let in_doubt: HashMap<u32, _> = in_doubt.collect();
    let [mut wrong, mut outside] = [(); 2].map(|()| (0, Vec::new()));
    let mut judge = |DatedFact { row, line, time }, facts: usize| {
        let Some(&(history, own)) = in_doubt.get(&row) else { return };
        if validity.covers(own.interval, time) || !wanted(row, time) {
            return;
        }
        let right = history.iter().find(|version| validity.covers(version.interval, time));
        let (rows, examples) = if right.is_some() { &mut wrong } else { &mut outside };
        *rows += facts;
        if examples.len() < at_most(EXAMPLES) {
            let (file, key) = (ledger.origin.clone(), visible(&own.key).into());
            examples.push(Example { file, line, key, detail: dated_in_words(time, right) });
        }
    };
    match &ledger.dated {
        _ if in_doubt.is_empty() => {}
        Dated::Kept(facts) => facts.iter().for_each(|&fact| judge(fact, 1)),
        Dated::InWarehouse(connection, table) => {
            let rows: HashMap<&str, u32> = in_doubt.iter().map(|(&row, (_, it))| (&*it.key, row)).collect();
            let keys = rows.keys().copied().sorted().collect_vec();
            live::each_time(&plan.model, connection, table, &keys, progress, &mut |key, time, facts| {
                rows.get(key).inspect(|&&row| judge(DatedFact { row, line: 0, time }, facts));
            })?;
        }
    }
    Ok([
        warning(
            WRONG_VERSION,
            wrong.0,
            &format!(
                "{when}{} the key of a version that was not valid at their time",
                rows_with(ledger, wrong.0)
            ),
            "Reports give them another version's values. `scdtui sql --part rekey` points them at the right one.",
            wrong.1,
        ),
        warning(
            OUTSIDE_HISTORY,
            outside.0,
            &format!("{when}{} a time at which their member had no version", rows_with(ledger, outside.0)),
            "No key is right for them. Correct their time, or extend the member's history to cover it.",
            outside.1,
        ),
    ])
}

fn dated_in_words(time: Micros, valid: Option<&Version>) -> String {
    let valid = match valid {
        Some(Version { row: Some(_), key, .. }) => format!("the version with key {} was valid", visible(key)),
        Some(_) => "a version that the load inserts was valid".to_owned(),
        None => "its member had no version".to_owned(),
    };
    format!("it is dated {}, when {valid}", moment_in_words(moment(time)))
}
