//! Has a warehouse count the load of a plan that holds only its tables' columns.

use anyhow::Result;
use itertools::Itertools;

use super::counted::Counter;
use super::findings;
use super::load::Plan;
use crate::model::{Change, Role};
use crate::progress::Progress;
use crate::sql;
use crate::warehouse::Warehouse;

pub fn count(mut plan: Plan, warehouse: &mut Warehouse, progress: &Progress) -> Result<Plan> {
    let declared = plan.comparison.target.origin.declared.as_deref();
    // A table that lacks the key has stopped the plan already.
    let counted = match declared {
        None => Default::default(),
        Some(dimension) => {
            let stage = plan.comparison.source.origin.declared.as_deref();
            let mut model = plan.loadable.held_to(dimension);
            for (at, column) in model.columns.iter_mut().enumerate() {
                // The migration fills a new column, so the load finds no difference there.
                if plan.migration.adds(Role::Modelled(at)) && plan.fills_new_columns() {
                    column.change = Change::Type0;
                }
            }
            let counting = sql::counting(&model, plan.inputs.load_time, stage, dimension)?;
            let watched = findings::columns_not_to_lose(&plan).into_iter().cloned().collect_vec();
            Counter { warehouse, key_columns: model.keys().count(), progress }.count(
                counting,
                stage.is_some(),
                &watched,
            )?
        }
    };
    plan = plan.with_counted(counted);
    plan.findings = findings::of(&plan);
    Ok(plan)
}
