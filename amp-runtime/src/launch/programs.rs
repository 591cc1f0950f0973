//! The variants of one kernel that one device has loaded.

use std::collections::HashMap;
use std::sync::Arc;

use amp_compiler::{Fallback, Plan, Target, Variant};

use super::Launch;
use super::captures::mirror_of;
use super::plans::PlanCache;
use crate::build::{Loaded, Order, Remedy, target_of};
use crate::cl::WorkSize;
use crate::error::{Error, ErrorKind, Result, Stage};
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
    remedy: Option<Remedy>,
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
        let mut mirrors = launch.buffers.iter().filter_map(mirror_of);
        let target = Target {
            images: mirrors.all(|mirror| mirror.fits(device)),
            ..target_of(device, aligned)
        };
        let mut plan = launch.plan(Some(&target))?;
        let loaded = self.load(launch, device, target, &mut plan)?;
        let local = plan.launch.group_size.min(loaded.max_group_size).max(1);
        if local < plan.launch.group_size && launch.instance.planner.kernel().tile_rank > 0 {
            let message = format!(
                "the kernel needs {} items in a tile, and with the registers that it takes the device allows {local}",
                plan.launch.group_size
            );
            return Err(Error::new(ErrorKind::Unsupported, message).during(Stage::Checking));
        }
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
        let fall_back = |plan: &mut Plan, fallback| {
            plan.launch = planner.fallback(&plan.launch.variant, launch.grid, fallback);
        };
        let key = |plan: &Plan| (plan.launch.variant.clone(), target);
        if !self.variants.contains_key(&key(plan)) {
            match self.remedy {
                Some(remedy) => fall_back(plan, remedy.fallback()),
                None if self.variants.len() >= MOST_VARIANTS => fall_back(plan, Fallback::General),
                None => {}
            }
        }
        if let Some(loaded) = self.variants.get(&key(plan)) {
            return Ok(Arc::clone(loaded));
        }
        let order = Order {
            device,
            planner,
            grid: launch.grid,
            variant: &plan.launch.variant,
            group_size: plan.launch.group_size,
            target,
        };
        let (remedy, loaded) = order.fulfil(self.remedy)?;
        if let Some(remedy) = remedy {
            self.remedy = Some(remedy);
            fall_back(plan, remedy.fallback());
        }
        Ok(Arc::clone(
            self.variants.entry(key(plan)).or_insert(loaded.into()),
        ))
    }
}
