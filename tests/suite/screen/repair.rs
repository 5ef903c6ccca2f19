//! The Repair pane.

use super::{Driver, SOURCE, customers, launch};
use crate::project::Project;

const DAMAGED: &str = "1,K1,Ada,Oslo,2025-01-01,,true\n2,K1,Ada,Riga,2025-03-01,,true\n\
                       3,K2,Bo,Bern,2025-01-01,2025-06-01,false\n4,K2,Bo,Bern,2025-06-01,,true\n\
                       5,K3,Cy,Rome,2025-01-01,,true\n6,K3,Cy,Lima,2025-01-01,,true\n";

#[test]
fn a_damaged_member_has_a_timeline_before_and_after_its_repair() {
    let project = Project::of_customers("", SOURCE, DAMAGED);
    let mut app = Driver::new(launch(project.path("model.yaml")), 80, 24);
    app.press("F").shows(&[
        "K1 overlap",
        "Before from until",
        "2025-03-01 overlap",
        "After",
        "2025-01-01 2025-03-01 1 Oslo",
    ]);
    app.press("j").shows(&["▸K3 left: two versions with one start", "neither"]).lacks("After");
}

#[test]
fn a_fix_on_request_changes_the_preview_and_the_script() {
    let project = Project::of_customers("", SOURCE, DAMAGED);
    let mut app = Driver::on(&project);
    app.press("v")
        .shows(&["Repair"])
        .press("F")
        .shows(&["--merge-identical would remove 1 version"])
        .lacks("K2 identical");
    app.press("enter m j").shows(&[
        "and removes 1",
        "K2 identical versions",
        "key 4 is identical to the version before it",
    ]);
    app.press("p").shows(&["sqlite repair", "Adjacent versions that agree"]);
}

#[test]
fn a_sound_table_has_no_tab_for_it() {
    Driver::on(&customers("")).press("v").lacks("Repair").press("F").shows(&["There is nothing to repair."]);
}
