//! The load of a change feed: the events and the stored versions go on one timeline, which is cut into versions.
//! No step loops over events. `crate::compare::story` follows the same steps to count what they do.

mod events;
mod guards;
mod missing;
mod points;
mod preview;
mod stored;
mod terms;
mod times;
mod values;
mod versions;
mod work;
mod writes;

pub use preview::tally;

use super::guards::case_check;
use super::{hash, header};
use crate::model::Feed;
use crate::sql::context::SqlContext;
use crate::sql::script::{self, Action, Step};
use crate::sql::syntax::Sql;
use terms::{FeedContext, Table};

pub fn script(cx: &SqlContext, feed: &Feed) -> Sql {
    let cx = &FeedContext { cx, feed };
    let temporary = |(why, name, query): Table| Step::temporary(cx, why, name, query);
    let guards = hash::check(cx).into_iter().chain(case_check(cx)).chain(guards::all(cx)).collect();
    let mut steps = Vec::from([events::table(cx), stored::table(cx), points::table(cx)].map(temporary));
    steps.push(Step::new("Stop before any write if the data is wrong", Action::Guards(guards)));
    steps.push(temporary(work::table(cx)));
    steps.extend(writes::steps(cx));
    let scratch = "It makes and drops four tables beside the dimension, so run only one such load at a time.";
    let notes = header::notes(cx, cx.scratch().map(|_| scratch.to_owned()));
    script::with_header(cx, &header::title(cx), notes, script::in_shell(cx, cx.clock(), &steps))
}
