//! The members that a snapshot lacks, when its rows are loaded as events.

use super::terms::FeedContext;
use crate::model::HousekeepingColumn::ValidFrom;
use crate::sql::context::CUR;
use crate::sql::load::classify::missing_members;
use crate::sql::syntax::{Expr, Select, choose};

/// 1 for a missing member (`CUR`) that the load closes. One that has only just begun stays open.
pub fn is_closed(cx: &FeedContext) -> Expr {
    let start = cx.housekeeping(CUR, ValidFrom).filter(|_| cx.closes_missing());
    start.map_or("0".into(), |start| choose(start.is(">=", cx.as_stored(cx.load_start())), "0", "1"))
}

/// `select` from those that it closes.
pub fn closed(cx: &FeedContext, select: Select) -> Option<Select> {
    cx.closes_missing().then(|| missing_members(cx, select).filter([is_closed(cx).equals("1")]))
}
