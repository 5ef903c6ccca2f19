//! The tabs, the list of commands, and pasted text.

use crossterm::event::Event;

use super::{Driver, customers};

#[test]
fn tab_goes_through_four_questions_and_back_to_the_columns() {
    let mut app = Driver::sample(80, 24);
    app.press("j j space tab").shows(&["[Rows]", "Load · Flip diff · Findings"]);
    app.press("tab").shows(&["[History]", "Erased · Member · Replay", "C-1028"]);
    app.press("tab").shows(&["[Reports]", "Facts and growth · As of · Query"]);
    app.press("tab").shows(&["[SQL]", "Statement"]);
    app.press("tab j").shows(&["[Rows]", "▸City"]);
}

#[test]
fn a_command_is_found_by_its_words_and_run() {
    let mut app = Driver::sample(80, 24);
    app.press("? next space dialect").shows(&["Outside this list, press d."]).lacks("Save the model");
    app.press("enter").shows(&["Statement: fabric script"]);
    app.press("? dialect down enter").shows(&["Statement: sqlserver script"]);
    app.run("replay").shows(&["[History]", "after 8 loads"]);
    app.run("no such thing").shows(&["No command has those words."]).press("esc").lacks("Commands");
}

#[test]
fn a_command_of_another_pane_goes_there_first() {
    Driver::sample(80, 24).run("explain why").shows(&["C-1040 + new", "its first version is inserted"]);
}

#[test]
fn letters_in_the_list_of_commands_are_no_keys() {
    let mut app = Driver::on(&customers(""));
    app.press("G ? space s q").lacks("unsaved").shows(&["Search: sq"]);
    assert!(app.demands.is_empty());
}

#[test]
fn a_query_that_is_pasted_outside_a_prompt_changes_nothing() {
    let project = customers("");
    let (model, mut app) = (project.read("model.yaml"), Driver::on(&project));
    app.press("G").send(&Event::Paste("select 1 from source\n".into()));
    app.shows(&["Pasted text is ignored here", "city Type 2"]).lacks("unsaved");
    assert_eq!(project.read("model.yaml"), model);
}
