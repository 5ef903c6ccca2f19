//! Runs a draft on the files that it came from.

use anyhow::Result;
use itertools::Itertools;

use super::input::Input;
use crate::model::{Extent, ModelFile};
use crate::plan::{Plan, Previewer, Severity};
use crate::progress::Progress;
use crate::project::Adjustments;
use crate::words::{count, grouped};

/// What the load would do, in a few lines.
pub fn prove(
    file: &ModelFile,
    source: &Input,
    target: Option<&Input>,
    progress: &Progress,
) -> Result<String> {
    let mut model =
        Adjustments { extent: Extent::SampleIfLarge, ..Adjustments::default() }.model(file, &[])?;
    let snapshots = [&mut model.snapshots.source, &mut model.snapshots.target];
    for (snapshot, input) in snapshots.into_iter().zip([Some(source), target]) {
        *snapshot = input.and_then(Input::live_file).or(snapshot.take());
    }
    let spools = [source.spool()?, target.map(Input::spool).transpose()?.flatten()];
    for (snapshot, spool) in
        [&mut model.snapshots.source, &mut model.snapshots.target].into_iter().zip(&spools)
    {
        if let (Some(snapshot), Some(spool)) = (snapshot, spool) {
            spool.path().clone_into(&mut snapshot.path);
        }
    }
    Ok(match Previewer::default().without_hash_check(&model, &[], progress) {
        Ok(plan) => [outcome(&plan)].into_iter().chain(findings(&plan)).join("\n"),
        Err(error) => format!("The draft does not run on these files: {error:#}"),
    })
}

fn outcome(plan: &Plan) -> String {
    let on = match (plan.sample(), plan.inputs.target.origin.declared.is_some()) {
        (Some(share), _) => format!("On a sample of {share} of the members"),
        (None, true) => "On these tables".to_owned(),
        (None, false) => "On these files".to_owned(),
    };
    if plan.stops() {
        return format!("{on} the draft's load would stop and write nothing.");
    }
    let summary = plan.summary;
    if plan.model.snapshots.target.is_none() {
        return format!("The draft's first load would insert {}.", count(summary.new, "member"));
    }
    let changed = [
        (summary.new, "new"),
        (summary.returned, "returned"),
        (summary.corrected, "corrected"),
        (summary.type2, "Type 2"),
        (summary.type1, "Type 1"),
        (summary.deleted, "deleted"),
    ];
    let members = summary.unchanged + changed.iter().map(|(members, _)| members).sum::<usize>();
    let others = changed.into_iter().chain([(summary.missing, "missing from the source")]);
    let others = others
        .filter(|&(members, _)| members > 0)
        .map(|(members, what)| format!("{} {what}", grouped(members)));
    let others = Some(others.collect_vec().join(", ")).filter(|it| !it.is_empty());
    format!(
        "{on} the draft leaves {} of {} unchanged{}.",
        grouped(summary.unchanged),
        count(members, "member"),
        others.map(|others| format!(" ({others})")).unwrap_or_default()
    )
}

fn findings(plan: &Plan) -> impl Iterator<Item = String> {
    plan.findings.iter().flat_map(|finding| {
        let shown = if finding.severity == Severity::Error { 3 } else { 0 };
        let examples = finding.examples.iter().take(shown).map(|example| format!("    {example}"));
        let remedy = (shown > 0).then(|| format!("    {}", finding.remedy));
        [format!("  {} {}: {}", finding.severity, finding.code, finding.message)]
            .into_iter()
            .chain(examples)
            .chain(remedy)
    })
}
