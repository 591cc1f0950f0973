//! The variants of one kernel that one device has loaded.

use std::collections::HashMap;
use std::sync::Arc;

use amp_compiler::{Fallback, Plan, Target, Variant};

use super::Launch;
use super::plans::PlanCache;
use crate::build::{Loaded, Order, Remedy, target_of};
use crate::cl::WorkSize;
use crate::error::{Error, ErrorKind, Result};
use crate::opencl::Device;

/// Beyond this, launches that would need a new variant share the general one.
const MOST_VARIANTS: usize = 8;

/// All that a launch needs, other than its arguments.
pub(super) struct Prepared {
    pub(super) plan: Plan,
    pub(super) loaded: Arc<Loaded>,
    pub(super) size: WorkSize,
}

#[derive(Default)]
pub(super) struct Programs {
    plans: PlanCache<Prepared>,
    variants: HashMap<(Variant, Target), Arc<Loaded>>,
    /// Once the driver has failed on one variant, it is not troubled with others.
    remedied: Option<(Remedy, Arc<Loaded>)>,
}

impl Programs {
    pub(super) fn prepare(
        &mut self,
        launch: &Launch<'_>,
        device: &'static Device,
        aligned: bool,
    ) -> Result<Arc<Prepared>> {
        if let Some(prepared) = self.plans.get(launch, aligned) {
            return Ok(prepared);
        }
        let target = target_of(device, aligned);
        let mut plan = launch.plan(Some(&target));
        let loaded = self.load(launch, device, target, &mut plan)?;
        let local = plan.launch.group_size.min(loaded.max_group_size).max(1);
        let global = plan
            .launch
            .work_items
            .checked_next_multiple_of(local)
            .ok_or_else(|| {
                let message = format!("{} items are more than a device can count", launch.items);
                Error::new(ErrorKind::InvalidExtent, message)
            })?;
        Ok(self.plans.insert(
            launch,
            aligned,
            Prepared {
                plan,
                loaded,
                size: WorkSize { global, local },
            },
        ))
    }

    /// Finds or builds the code for `plan`, changing its launch if other code has to serve.
    fn load(
        &mut self,
        launch: &Launch<'_>,
        device: &'static Device,
        target: Target,
        plan: &mut Plan,
    ) -> Result<Arc<Loaded>> {
        let planner = &launch.instance.planner;
        if self.variants.len() >= MOST_VARIANTS
            && !self
                .variants
                .contains_key(&(plan.launch.variant.clone(), target))
        {
            plan.launch = planner.fallback(launch.grid, Fallback::General);
        }
        let key = (plan.launch.variant.clone(), target);
        if let Some(loaded) = self.variants.get(&key) {
            return Ok(Arc::clone(loaded));
        }
        let (remedy, loaded) = match &self.remedied {
            Some(remedied) => remedied.clone(),
            None => match (Order {
                device,
                planner,
                grid: launch.grid,
                variant: &key.0,
                group_size: plan.launch.group_size,
                target,
            })
            .fulfil()?
            {
                (None, loaded) => {
                    return Ok(Arc::clone(
                        self.variants.entry(key).or_insert(loaded.into()),
                    ));
                }
                (Some(remedy), loaded) => self.remedied.insert((remedy, loaded.into())).clone(),
            },
        };
        plan.launch = planner.fallback(launch.grid, remedy.fallback());
        Ok(loaded)
    }
}
