//! What each pane looks like.

use insta::assert_snapshot;
use ratatui::style::{Color, Modifier};
use scdtui::tui::{Launch, Start};

use super::{Driver, launch};
use crate::project::Project;

#[test]
fn every_pane_at_the_smallest_size() {
    let scenes = [
        ("first_frame", ""),
        ("flip", "j j space"),
        ("flip_with_migration", "j j 3"),
        ("erased", "j j space tab tab"),
        ("record", "j j space tab j j j enter"),
        ("member", "/ C-1017 enter v"),
        ("sql", "j j space tab tab tab tab"),
        ("findings", "j j space !"),
        ("replay", "j j j j j space ] ] ] ]"),
        ("as_of", "@ ctrl-u 2025-08-15 enter"),
        ("column_menu", "j t"),
        ("rules_menu", "r"),
        ("commands", "?"),
        ("quit", "j space q"),
    ];
    for (name, keys) in scenes {
        assert_snapshot!(name, Driver::sample(80, 24).press(keys).screen());
    }
}

#[test]
fn a_wide_screen_has_advice_beside_each_column() {
    assert_snapshot!("wide", Driver::sample(160, 50).press("j j j j j space").screen());
}

#[test]
fn a_flip_shows_everything_at_the_smallest_size_with_no_further_key() {
    Driver::sample(80, 24).press("j j space").shows(&[
        "- 7 → 4 expired",
        "Segment Type 2→1",
        "C-1012 - expired ~ Type 1 NULL → Retail",
        "Press A to keep them",
        "2 past values would be erased",
        "C-1020 2025-07-01 Retail, now Online",
        "+ [Segment] = SRC.[Segment],",
        "run on SQLite",
    ]);
}

#[test]
fn the_query_pane() {
    let query = "SELECT Segment, count(*) AS versions FROM after GROUP BY 1 ORDER BY 1";
    assert_snapshot!("query", Driver::sample(80, 24).press(":").answer(query).screen());
}

#[test]
fn a_folder_lists_its_models() {
    assert_snapshot!("models", Driver::new(Launch::new(Start::Folder("models".into())), 80, 24).screen());
}

#[test]
fn a_small_window_gets_a_message_and_still_takes_keys() {
    let mut app = Driver::sample(60, 20);
    app.shows(&["This window is 60x20", "80x24"]).press("q");
    assert_eq!(app.demands, ["Quit"]);
}

#[test]
fn awkward_text_is_shown_and_never_obeyed() {
    let long = "x".repeat(100_000);
    let source = format!("K1,\u{1b}[2J,東京都\nK2,\"\",👩‍👩‍👧\nK3,\"Cy \",\"a\nb\"\nK4,{long}b,\n");
    let stored = [("Ada", "Oslo"), ("", "Oslo"), ("Cy", "Oslo"), (&format!("{long}a"), "\"NULL\"")];
    let row =
        |(at, (name, city)): (u32, (&str, &str))| format!("{at},K{at},{name},{city},2026-01-01,,true\n");
    let project = Project::of_customers("", &source, &(1..).zip(stored).map(row).collect::<String>());
    let mut app = Driver::on(&project);
    app.shows(&[
        "Ada → \\u{1b}[2J",
        "Oslo → 東京都",
        "NULL → \"\"",
        "Cy → \"Cy \"",
        "a\\nb",
        "xa → …",
        "\"NULL\" → NULL",
    ]);
    assert!(
        app.press("tab enter").buffer().content.iter().all(|cell| !cell.symbol().contains(char::is_control))
    );
}

#[test]
fn without_colour_the_selection_is_still_marked() {
    let mut app = Driver::sample(80, 24);
    app.session.has_colour = false;
    let cells = &app.press("j j space").buffer().content;
    assert!(cells.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    let selected = cells.iter().filter(|cell| cell.modifier.contains(Modifier::REVERSED));
    assert!(selected.map(|cell| cell.symbol()).collect::<String>().starts_with("▸Segment"));
}

#[test]
fn a_stop_leaves_the_other_members_in_view() {
    let project = Project::of_customers("", "K1,Ada,Riga\nK1,Ada,Bern\nK2,Bo,Rome\n", "");
    let mut app = Driver::new(launch(project.path("model.yaml")), 80, 24);
    app.shows(&[
        "the load would stop: duplicate-key",
        "x 1 stopping the load",
        "K1 duplicate-key",
        "K2 Bo Rome",
    ]);
    app.press("!").shows(&["error duplicate-key", "source.csv line 2, key K1"]);
}
