//! What is remembered about a kernel between its launches.

use std::any::TypeId;
use std::sync::OnceLock;

use amp_compiler::{Lowered, Messages, Plan, Planner};
use amp_core::description::Description;
use parking_lot::Mutex;

use super::host::ItemCost;
use super::plans::PlanCache;
use super::programs::Programs;
use crate::accelerator::device_count;
use crate::error::{Error, ErrorKind, Result, Stage};
use crate::opencl::Device;

/// One `parallel_for_each!` in the source. Its generic instantiations share it, as a list that
/// only grows and so needs no lock to read.
#[derive(Default)]
pub struct Site(OnceLock<Box<Node>>);

struct Node {
    key: TypeId,
    instance: OnceLock<Result<Instance>>,
    rest: Site,
}

impl Site {
    /// A site that has not been launched.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub(super) fn instance(
        &self,
        key: TypeId,
        describe: &dyn Fn() -> Description,
    ) -> Result<&Instance> {
        let mut site = self;
        loop {
            let node = site.0.get_or_init(|| {
                Box::new(Node {
                    key,
                    instance: OnceLock::new(),
                    rest: Self::new(),
                })
            });
            if node.key == key {
                let instance = node.instance.get_or_init(|| Instance::new(&describe()));
                return instance.as_ref().map_err(Error::clone);
            }
            site = &node.rest;
        }
    }
}

/// One instantiation of a kernel.
pub(super) struct Instance {
    pub(super) planner: Planner,
    pub(super) messages: Messages,
    pub(super) host_plans: Mutex<PlanCache<Plan>>,
    pub(super) host_cost: ItemCost,
    /// By the devices' ordinals. It is made late, because counting devices loads their drivers.
    programs: OnceLock<Box<[Mutex<Programs>]>>,
}

impl Instance {
    fn new(description: &Description) -> Result<Self> {
        let Lowered { kernel, messages } = amp_compiler::lower(description).map_err(|error| {
            Error::new(ErrorKind::Untranslatable, error.message)
                .at(&error.location)
                .during(Stage::Translating)
        })?;
        Ok(Self {
            planner: Planner::new(kernel)?,
            messages,
            host_plans: Mutex::default(),
            host_cost: ItemCost::default(),
            programs: OnceLock::new(),
        })
    }

    pub(super) fn programs(&self, device: &Device) -> &Mutex<Programs> {
        &self
            .programs
            .get_or_init(|| (0..device_count()).map(|_| Mutex::default()).collect())[device.ordinal]
    }

    /// Names this kernel in `error`.
    pub(super) fn blame(&self, error: Error) -> Error {
        let kernel = self.planner.kernel();
        error.in_kernel(&kernel.name, &kernel.location)
    }
}
