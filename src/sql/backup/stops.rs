//! Guards for a client that carries on after an error, outside the transaction that the error has ended.
//!
//! There a script notes its reasons to stop as it goes, and rolls back only when nothing is left to run.

use crate::sql::context::{BARE, SqlContext};
use crate::sql::dialect::{Failure, Guard};
use crate::sql::script::{Action, Query, Step};
use crate::sql::syntax::{Expr, Select, Sql, all, exists, not, sql};

const STOPS: &str = "scd_stops";
const UNFINISHED: Failure = Failure { code: "not-restored", cause: "the table differs from its backup" };

/// `writes` and then `last`, unless a guard trips or `leftovers` finds a row in between.
pub fn at_the_end(
    cx: &SqlContext,
    guards: &[Guard],
    writes: Vec<Step>,
    leftovers: Vec<Sql>,
    last: Vec<Step>,
) -> Vec<Step> {
    let (stops, code) = (cx.temporary(STOPS), |failure: Failure| Expr::atom(format!("'{}'", failure.code)));
    let is_noted = |failure| Expr::column(BARE, "code").equals(code(failure));
    let select = Select::new([code(UNFINISHED).named("code")]);
    let query = Query { with: Vec::new(), select, columns: Vec::new() };
    let mut steps = vec![Step::temporary(cx, "Note each reason to stop", STOPS, query)];
    steps.extend(guards.iter().map(|guard| {
        let found = Select::new([code(guard.failure)]).filter([exists(&guard.offenders)]);
        Step::new("", Action::Write(sql!["INSERT INTO ", &stops, " ", found.compact()], None))
    }));
    steps.extend(writes);
    let is_done = all([is_noted(UNFINISHED)].into_iter().chain(leftovers.iter().map(|it| not(exists(it)))));
    let done = sql!["DELETE FROM ", &stops, " WHERE ", Sql::from(is_done).nest()];
    steps.push(Step::new("Check the result", Action::Write(done, None)));
    steps.extend(last);
    let noted = |failure| Guard::new(failure, Select::one().from(&stops, "STOP").filter([is_noted(failure)]));
    let failures = guards.iter().map(|guard| guard.failure).chain([UNFINISHED]);
    steps.push(Step::new(
        "Undo all of it if there was a reason to stop",
        Action::Guards(failures.map(noted).collect()),
    ));
    steps
}
