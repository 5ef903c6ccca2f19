//! Which stored cells a snapshot's load writes, told from the routes alone. The property tests hold this to
//! what the script does.

use super::load::Plan;
use crate::compare::MemberId;
use crate::model::Change;
use crate::rules::Route;

impl Plan {
    /// Whether `overwrites` knows of every write. It does not follow a feed's events, or a stale hash.
    pub(crate) fn routes_tell_overwrites(&self) -> bool {
        !self.comparison.spec.has_source || (self.model.feed.is_none() && !self.has_exceptions())
    }

    /// Whether a version of this member takes the incoming value of a column that is not an audit column.
    /// Without a source, every live member is taken to arrive as it is stored.
    pub(crate) fn overwrites(&self, member: MemberId, is_current: bool, column: usize) -> bool {
        let (model, profile, route) = (&self.loadable, self.comparison.profile(member), self.route(member));
        let column = &model.columns[column];
        let is_inherited =
            matches!(column.change, Change::Type0 | Change::Fixed) && !profile.latest_is_inferred;
        let in_place = match route {
            Route::Type1 => column.change.overwrites(),
            _ => route.rewrites() && !is_inherited,
        };
        (model.overwrites_history(column) && self.is_loaded(member)) || (is_current && in_place)
    }

    /// Whether the member's values arrive in this load.
    pub(crate) fn is_loaded(&self, member: MemberId) -> bool {
        match self.comparison.spec.has_source {
            true => self.route(member).is_loaded(),
            false => self.comparison.profile(member).is_live,
        }
    }

    /// Whether the load may end a stored version of this member, or start one later.
    pub(crate) fn may_shorten_a_version(&self, member: MemberId) -> bool {
        let routed = self.routed(member);
        routed.rows_expired > 0 || (self.model.feed.is_some() && routed.route.is_loaded())
    }
}
