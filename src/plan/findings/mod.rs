//! Everything that a modeler should know before the load runs.

mod examples;
mod feed;
mod history;
mod live;
mod loader;
mod stops;
mod unmodelled;
mod warnings;

use super::finding::{Finding, Severity};
use super::load::Plan;

pub(crate) use history::{gaps, needless_and_misnumbered};
pub(crate) use live::{SAMPLE, TABLE_MISFIT};
pub(super) use unmodelled::columns_not_to_lose;

pub(super) fn of(plan: &Plan) -> Vec<Finding> {
    let all = [
        stops::of(plan),
        live::of(plan),
        warnings::of(plan),
        unmodelled::of(plan),
        feed::of(plan),
        loader::of(plan),
        Vec::from_iter(history::of(plan)),
    ];
    let mut findings: Vec<Finding> = all.into_iter().flatten().collect();
    plan.counted.iter().for_each(|counted| live::add_counted(plan, counted, &mut findings));
    let reworded = findings.into_iter().map(|finding| loader::reworded(plan, finding));
    let mut findings: Vec<Finding> = reworded.filter(|finding| finding.count > 0).collect();
    findings.sort_by_key(|finding| finding.severity != Severity::Error);
    findings
}
