//! The variants of one kernel that one device has loaded.

use std::collections::HashMap;
use std::sync::Arc;

use amp_compiler::{Argument, Fallback, Plan, Target, Variant};
use parking_lot::Mutex;

use super::Launch;
use super::captures::mirror_of;
use super::plans::PlanCache;
use super::tuner::Tuner;
use crate::build::{Loaded, Order, Remedy, target_of};
use crate::cl::{Buffer, CallResult, CommandQueue, Event, WorkSize};
use crate::error::{Error, ErrorKind, Result, Stage};
use crate::opencl::Device;
use crate::settings::{self, Tuning};

/// Beyond this, launches that would need a new variant share the general one.
const MOST_VARIANTS: usize = 8;

/// A kernel's first so many sizes of launch may each wait for a variant of their own, and so many
/// in all may get some in the background. A value that changes in every launch thus costs little.
const MOST_GUESSES: usize = 2;
const MOST_SEARCHES: usize = 8;

/// In operations. Holding a smaller launch back costs about what fusing it could save.
const LEAST_WORK_TO_FUSE: u64 = 1 << 20;

/// All that a launch needs, other than its arguments.
pub(super) struct Prepared {
    pub(super) plan: Plan,
    pub(super) loaded: Arc<Loaded>,
    size: WorkSize,
    /// Whether it may be held back for the sake of later launches, if its kernel allows.
    pub(super) may_wait: bool,
}

impl Prepared {
    pub(super) fn new(plan: Plan, loaded: Arc<Loaded>) -> Result<Self> {
        let wanted = plan.launch.group_size;
        let local = wanted.min(loaded.max_group_size).max(1);
        if local < wanted && loaded.needs_whole_groups {
            let message = format!(
                "the kernel needs {wanted} items in a tile, and with the registers that it takes the device allows {local}"
            );
            return Err(Error::new(ErrorKind::Unsupported, message).during(Stage::Checking));
        }
        let global = plan.launch.work_items.checked_next_multiple_of(local);
        let global = global.ok_or_else(|| {
            Error::new(
                ErrorKind::InvalidExtent,
                "there are more items than a device can count",
            )
        })?;
        let is_worth_fusing = match settings::tuning()? {
            Tuning::Auto => plan.work >= LEAST_WORK_TO_FUSE,
            tuning => tuning == Tuning::Eager,
        };
        Ok(Self {
            may_wait: is_worth_fusing
                && plan.independent
                && !plan.launch.can_fail
                && !plan.launch.prints,
            plan,
            loaded,
            size: WorkSize { global, local },
        })
    }

    /// Queues the kernel. `buffer_of` gives the arguments that are the launch's own.
    ///
    /// # Safety
    /// `words` must suit the plan, and each buffer reach as far as the plan touches.
    #[inline]
    #[expect(unsafe_code, reason = "queues a kernel")]
    pub(super) unsafe fn enqueue<'a>(
        &'a self,
        commands: &CommandQueue,
        words: &[u64],
        buffer_of: impl Fn(Argument) -> Option<&'a Buffer>,
        with_event: bool,
    ) -> CallResult<Option<Event>> {
        let (loaded, mut kernel) = (&self.loaded, self.loaded.kernel.lock());
        for (index, &argument) in loaded.arguments.iter().enumerate() {
            let buffer = match argument {
                Argument::Scalars => {
                    let bytes = self.plan.launch.pack(&loaded.scalars, words);
                    // SAFETY: the program declares this parameter as a struct of these scalars.
                    unsafe { kernel.set_bytes(index, &bytes) }?;
                    continue;
                }
                Argument::Tables => loaded.tables.as_ref(),
                own => buffer_of(own),
            };
            kernel.set_buffer(
                index,
                buffer.expect("a launch has every buffer that its program takes"),
            )?;
        }
        // SAFETY: the plan has proved, or the kernel checks, that it stays within what it touches.
        unsafe { commands.run(&kernel, &self.size, with_event) }
    }
}

/// How the launches of one plan are run.
pub(super) enum Choice {
    Only(Arc<Prepared>),
    Tuned(Box<Mutex<Tuner>>),
    /// The device has too little memory to run this plan in one piece.
    Streamed(Box<Plan>),
}

impl Choice {
    fn tuned(tuner: Tuner) -> Self {
        Self::Tuned(Box::new(tuner.into()))
    }
}

#[derive(Default)]
pub(super) struct Programs {
    plans: PlanCache<Choice>,
    variants: HashMap<(Variant, Target), Arc<Loaded>>,
    /// Once the driver has failed on one variant, it is not troubled with others.
    remedy: Option<Remedy>,
    guesses: usize,
    searches: usize,
}

impl Programs {
    pub(super) fn choice(
        &mut self,
        launch: &Launch<'_>,
        device: &'static Device,
        aligned: bool,
    ) -> Result<Arc<Choice>> {
        if let Some(choice) = self.plans.get(launch, aligned) {
            return Ok(choice);
        }
        let mirrors = launch.buffers.iter().filter_map(mirror_of);
        let target = Target {
            images: (mirrors.enumerate())
                .all(|(earlier, mirror)| earlier < device.id.most_images() && mirror.fits(device)),
            ..target_of(device, aligned)
        };
        let tuning = settings::tuning()?;
        let plan = launch.plan(Some(&target))?;
        if !launch.is_stage() && launch.is_better_streamed(device, &plan) {
            let choice = Choice::Streamed(plan.into());
            return Ok(self.plans.insert(launch, aligned, choice));
        }
        let mut tuner = Tuner::new(&plan, device, target, tuning)
            .filter(|_| self.remedy.is_none() && !launch.is_stage());
        if let Some(tuner) = &mut tuner
            && (self.guesses < MOST_GUESSES || tuning == Tuning::Eager)
        {
            self.guesses += usize::from(tuner.guess(launch));
        }
        let choice = match tuner {
            Some(tuner) if tuner.has_code() => Choice::tuned(tuner),
            Some(tuner) => {
                let prepared = self.for_any_size(launch, device, target, plan)?;
                match self.remedy {
                    Some(_) => Choice::Only(prepared),
                    None => Choice::tuned(tuner.starting_with(prepared)),
                }
            }
            None => Choice::Only(self.for_any_size(launch, device, target, plan)?),
        };
        Ok(self.plans.insert(launch, aligned, choice))
    }

    /// Says whether one more plan may have variants built for it, and counts it.
    pub(super) fn allow_search(&mut self) -> bool {
        self.searches += 1;
        self.searches <= MOST_SEARCHES
    }

    fn for_any_size(
        &mut self,
        launch: &Launch<'_>,
        device: &'static Device,
        target: Target,
        mut plan: Plan,
    ) -> Result<Arc<Prepared>> {
        let loaded = self.load(launch, device, target, &mut plan)?;
        Prepared::new(plan, loaded).map(Arc::new)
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
