//! Everything that a modeler should know before the load runs.

mod examples;
mod feed;
mod history;
mod loader;
mod stops;
mod unmodelled;
mod warnings;

use super::finding::{Finding, Severity};
use super::load::Plan;

pub(crate) use history::{gaps, needless_and_misnumbered};

pub(super) fn of(plan: &Plan) -> Vec<Finding> {
    let all = [
        stops::of(plan),
        warnings::of(plan),
        unmodelled::of(plan),
        feed::of(plan),
        loader::of(plan),
        Vec::from_iter(history::of(plan)),
    ];
    let reworded = all.into_iter().flatten().map(|finding| loader::reworded(plan, finding));
    let mut findings: Vec<Finding> = reworded.filter(|finding| finding.count > 0).collect();
    findings.sort_by_key(|finding| finding.severity != Severity::Error);
    findings
}
