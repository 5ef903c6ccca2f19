//! Facts on a dimension whose events arrive in any order.

use std::cell::Cell;

use scdtui::model::Change;
use scdtui::plan::Run;
use scdtui::progress::Progress;
use scdtui::snapshot::write_csv;

use super::dimension::Dimension;
use super::scenario::scenarios;
use crate::loads::facts::Sales;
use crate::loads::properties::for_random;
use crate::project::Project;

#[test]
fn late_rows_restate_and_misplace_the_facts_that_a_join_says() {
    let (restated, misplaced) = (Cell::new(0), Cell::new(0));
    for_random(scenarios(true), 25, |scenario| {
        let (dimension, folder) = (Dimension::new(&scenario.model("insert")), Project::empty());
        for load in 0..4 {
            let source = scenario.source(scenario.events.iter().filter(|event| event.load == load));
            let plan = dimension.plan(&source);
            if let Some(sales) = Sales::on(&plan, &folder.path("")) {
                let mut flipped = plan.model.clone();
                let column = &mut flipped.columns[1 + load];
                column.change = if column.change == Change::Type1 { Change::Type2 } else { Change::Type1 };
                restated.set(restated.get() + sales.assert_restated_as_by_a_join(&flipped).1);
                misplaced.set(misplaced.get() + sales.assert_misplaced_as_by_a_join());
            }
            let mut loaded = Vec::new();
            write_csv(&mut loaded, &Run::of(&plan).after(&Progress::default()).unwrap()).unwrap();
            dimension.store(str::from_utf8(&loaded).unwrap());
        }
    });
    assert!(restated.get() > 20 && misplaced.get() > 20, "{restated:?} restated, {misplaced:?} misplaced");
}
