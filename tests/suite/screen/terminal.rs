//! The real binary in a pseudo-terminal.

use super::customers;
use super::pty::Terminal;
use crate::project::Project;

#[test]
fn open_flip_undo_save_and_quit() {
    let project = customers("");
    let mut terminal = Terminal::start(&project, "model.yaml", &[]);
    terminal
        .shows("Oslo → Riga")
        .press("j\x1b[B ")
        .shows("1 → 0 expired")
        .shows("past value would be erased");
    terminal.press("u").shows("Undid").press("0s").shows("Saved").press("q").ends_with(0);
    assert!(project.read("model.yaml").contains("{name: city, change: type0}"));
}

#[test]
fn the_editor_gets_the_terminal_and_its_edit_is_loaded() {
    let project = customers("");
    project.write("edit.sh", "echo Ready; read word; sed \"s/type2/$word/\" \"$1\" > new && mv new \"$1\"\n");
    let mut terminal = Terminal::start(&project, "model.yaml", &[("VISUAL", "sh edit.sh")]);
    terminal
        .shows("Oslo → Riga")
        .press("E")
        .shows("Ready")
        .press("type0\n")
        .shows("Type 0")
        .press("q")
        .ends_with(0);
}

#[test]
fn a_change_on_disk_shows_with_no_key() {
    let project = customers("");
    let mut terminal = Terminal::start(&project, "model.yaml", &[]);
    terminal.shows("Oslo → Riga");
    project.write("source.csv", "code,name,city\nK1,Ada,Lisbon\n");
    terminal.shows("Oslo → Lisbon").press("q").ends_with(0);
}

#[test]
fn copies_through_the_terminal_and_writes_no_colour_if_asked() {
    let project = customers("");
    let mut terminal = Terminal::start(&project, "model.yaml", &[("NO_COLOR", "1")]);
    terminal.shows("Expire").press("y").shows("clipboard").press("q").ends_with(0);
    let written = String::from_utf8_lossy(&terminal.written);
    assert!(written.contains("\x1b]52;c;LS0g") && written.contains("\x1b[7m") && !written.contains("38;5;"));
}

#[test]
fn a_snapshot_opens_as_a_draft_and_replaces_no_model() {
    let project = Project::empty();
    project.write("shop.csv", "shop_id,city\n1,Oslo\n2,Oslo\n");
    project.write("shop.yaml", "mine");
    let mut terminal = Terminal::start(&project, "shop.csv", &[]);
    terminal
        .shows("unsaved draft")
        .shows("+ 2 new")
        .press("s")
        .shows("Saved shop-2.yaml")
        .press("q")
        .ends_with(0);
    project.run("plan shop-2.yaml").expect(0, &["insert 2 rows"]);
    assert_eq!(project.read("shop.yaml"), "mine");
}

#[test]
fn the_demo_needs_no_files_and_leaves_none() {
    let project = Project::empty();
    let mut terminal = Terminal::start(&project, "demo", &[("TMPDIR", project.path("").to_str().unwrap())]);
    terminal.shows("7 expired").press("\x03").ends_with(130);
    assert_eq!(project.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn a_mistake_in_the_model_is_shown_without_taking_the_terminal() {
    let project = customers("rules: {missing: clse}");
    Terminal::start(&project, "model.yaml", &[]).ends_with(2).shows("did you mean `close`?");
}
