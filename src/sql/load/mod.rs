//! The one shape of a load: read the stage, classify each member, guard, and write.
//! A model leaves out the steps that it does not need.

pub mod classify;
pub mod conditions;
pub mod feed;
pub mod fills;
pub mod guards;
pub(super) mod hash;
mod header;
mod merge;
pub mod source;
pub mod statements;
pub mod work;
mod writes;

use super::context::SqlContext;
use super::script::{self, Action, Step};
use super::syntax::Sql;
use writes::Writes;

pub fn script(cx: &SqlContext) -> Sql {
    let obstacles = cx.merge.and_then(|shape| merge::obstacles(cx, shape));
    let guards = obstacles
        .into_iter()
        .chain(hash::check(cx))
        .chain(guards::case_check(cx))
        .chain(guards::on_data(cx))
        .collect();
    let mut steps = vec![
        source::step(cx, true),
        classify::step(cx),
        Step::new("Stop before any write if the data is wrong", Action::Guards(guards)),
    ];
    let writes = Writes::of(cx);
    match cx.merge {
        Some(shape) => steps.extend(merge::steps(cx, shape, &writes)),
        None => {
            steps.extend(writes.updates().map(|update| statements::update(cx, update)));
            steps.push(statements::insert(cx, &writes.insert));
        }
    }
    let notes = header::notes(cx, cx.merge.and_then(|shape| merge::note(cx, shape)));
    script::with_header(cx, &header::title(cx), notes, script::in_shell(cx, cx.clock(), &steps))
}
