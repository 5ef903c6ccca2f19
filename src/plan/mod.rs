//! One load: every member's route, the counts, the findings and the rows. Knows no screen and no format.

mod capacity;
mod damage;
mod feed;
mod feed_router;
mod finding;
mod findings;
mod hashes;
mod load;
mod member;
mod observed;
mod override_run;
mod overwrites;
mod page;
mod planning;
mod previewer;
mod routed;
mod router;
mod run;
mod snapshots;
mod summary;

pub use damage::Damage;
pub use feed::{Displaced, Event, EventFate};
pub(crate) use finding::EXAMPLES;
pub use finding::{Example, Finding, Severity};
pub(crate) use findings::gaps;
pub use load::{Fill, Inputs, Plan};
pub use member::{Cause, PastValue};
pub use observed::{migrated_target, observe};
pub use override_run::{Disagreement, OverrideRun};
pub use page::{MemberRows, Page, PageColumn, Record, RowChange};
pub(crate) use planning::{with_hashes_checked, without_hash_check};
pub use previewer::{Previewer, SourceEdit};
pub use routed::Effect;
pub use run::Run;
pub(crate) use snapshots::source_fields;
pub use summary::Summary;
