//! The changed lines of the statement, under a list of members.

use super::{Driver, customers};

const MOVES: &str = "Segment moves from RowHashType2 to RowHashType1";

impl Driver {
    /// The lines of the strip, from the left edge of its box.
    fn strip(&self) -> Vec<String> {
        let screen = self.screen();
        let below = screen.lines().skip_while(|line| !line.contains("Statement: ")).skip(1);
        below
            .filter_map(|line| Some(line.rsplit_once("││").or(line.rsplit_once("┤│"))?.1.to_owned()))
            .collect()
    }
}

#[test]
fn a_flip_leads_with_its_comparison_and_folds_the_hashes_in_every_dialect() {
    for (width, height) in [(80, 24), (160, 50)] {
        let mut app = Driver::sample(width, height);
        app.press("j j space");
        for _ in 0..8 {
            let strip = app.press("d").shows(&[MOVES]).strip();
            let first = strip.iter().find(|line| line.starts_with(['+', '-'])).unwrap();
            assert!(first.contains("CUR.") && first.contains("Segment"), "{strip:#?}");
            assert!(
                !strip.iter().any(|line| line.contains("'~'") || line.contains("039ae68a")),
                "{strip:#?}"
            );
        }
    }
}

#[test]
fn the_whole_statement_keeps_the_lines_of_the_hashes() {
    let mut app = Driver::sample(160, 50);
    app.press("j j space y");
    assert!(app.demands[0].contains("a613cfd9"));
    app.press("n").press("/").answer("039ae68a").shows(&["039ae68a'", "a613cfd9"]).lacks(MOVES);
}

#[test]
fn columns_that_join_or_leave_a_hash_are_named() {
    let mut app = Driver::sample(160, 50);
    app.press("j j 0 j 0").shows(&["Segment, City leave RowHashType2"]);
    app.press("u u G 1").shows(&["LoadBatch joins RowHashType1"]);
}

#[test]
fn a_statement_without_hashes_says_nothing_of_them() {
    Driver::on(&customers("")).press("G space").lacks("moves from RowHash").lacks("leaves");
    Driver::sample(160, 50).press("j j 3 p").shows(&["sqlserver create, +"]).lacks("moves from RowHash");
}
