//! Runs the closure that rustc compiled.

mod interpreted;
mod items;
mod reference;
mod stacks;
mod threads;
mod tiles;
mod totals;

use std::sync::Arc;

use amp_compiler::{FaultKind, Likeness, Plan};
use amp_core::Location;
use amp_core::bindings::Access;
use amp_core::domain::Chunk;
use corosensei::on_stack;

use super::captures::{usage_of, window_of};
use super::panic::{self, Caught};
use super::{Launch, explain};
use crate::build::check_for_host;
use crate::error::{Error, Result};
use crate::profile::{Stopwatch, Waste, blame};
use items::Shortcuts;
use stacks::Stacks;
pub(super) use threads::ItemCost;

/// The bytes of local arrays for which any thread has room, with the copies that rustc makes of them.
const MOST_ON_A_THREAD: usize = 32 << 10;

pub(super) type Body<'a> = &'a (dyn Fn(&Chunk) + Sync);

/// Whether a panic was raised inside the standard library, by a method that does not name its caller.
fn is_in_std(location: &Location) -> bool {
    let path = location.file.replace('\\', "/");
    ["library/core/src/", "library/std/src/"]
        .iter()
        .any(|part| path.contains(part))
}

impl Launch<'_> {
    pub(super) fn on_host(&self, body: Body<'_>) -> Result<()> {
        let plan = self.host_plan()?;
        for (index, (binding, planned)) in self.buffers.iter().zip(&plan.buffers).enumerate() {
            if let Some(window) = window_of(binding) {
                let _blame = blame(|| self.instance.capture(index));
                let mut usage = usage_of(binding, planned);
                if self.may_stray() && !self.is_interpreted(&plan) {
                    let may_write = binding.access == Access::Write;
                    window.use_all_on_host(may_write)?;
                    // It could read any element, so none may be poisoned.
                    if !may_write || planned.needs_contents {
                        usage.needed = window.region.span.clone();
                    }
                }
                window.use_on_host(&usage)?;
            }
        }
        let shortcuts =
            (self.instance.planner.kernel().tile_rank == 0).then(|| self.shortcuts(&plan));
        if explain::is_wanted() {
            let mut method = self.method_on_host(&plan).to_owned();
            for step in shortcuts.iter().flat_map(Shortcuts::descriptions) {
                method += &format!("; {step}");
            }
            self.explain("host".into(), method, &plan, None);
        }
        let stacks = self.stacks_for_arrays()?;
        let on_own_stack = stacks.as_ref().map(|stacks| {
            move |chunk: &Chunk| stacks.with_set(|set| on_stack(&mut set[0].0, || body(chunk)))
        });
        let body = on_own_stack.as_ref().map_or(body, |body| body as Body<'_>);
        panic::install_hook();
        let stopwatch = Stopwatch::start();
        let outcome = match &shortcuts {
            Some(shortcuts) => self.items_on_host(shortcuts, body),
            None => self.tiles_on_host(&plan, body)?,
        };
        stopwatch.stop(|| {
            let mut activity = self.kernel_activity(&plan, &self.method_on_host(&plan), &"host");
            let is_alone = self.one_thread || !plan.independent;
            activity.waste = (is_alone && self.items > 1).then_some(Waste::OneThread);
            activity
        });
        outcome.map_err(|(item, caught)| self.panic_error(item, caught))
    }

    /// A stack for each thread, if an item's arrays might overflow the thread's own. Items that meet
    /// have one each already.
    fn stacks_for_arrays(&self) -> Result<Option<Stacks>> {
        let traits = self.instance.planner.traits();
        (traits.private_bytes > MOST_ON_A_THREAD && !traits.meets)
            .then(|| self.stacks(rayon::current_num_threads(), 1))
            .transpose()
    }

    fn panic_error(&self, item: usize, Caught { message, location }: Caught) -> Error {
        let location = location
            .as_ref()
            .filter(|location| !is_in_std(location))
            .map(|location| self.instance.messages.as_checks_name(location))
            .or_else(|| self.instance.messages.location_of(&message));
        self.fault(FaultKind::of_message(&message), message, location, item)
    }

    fn method_on_host(&self, plan: &Plan) -> &'static str {
        if self.is_interpreted(plan) && self.may_stray() {
            "interpreted, because it has tiles and a call that may be hidden"
        } else if self.is_interpreted(plan) {
            "interpreted, because a reference could last while another item uses its element"
        } else if self.one_thread {
            "on one thread, because it borrows a whole writable container or has a call that may be hidden"
        } else if plan.independent {
            "on all threads"
        } else {
            "on one thread, because its items are not proved to write different elements"
        }
    }

    /// Whether the closure may call what the compiler has not seen, and so leave its plan.
    pub(super) fn may_stray(&self) -> bool {
        self.instance.likeness != Likeness::Exact
    }

    /// A closure that holds a whole `&mut` container would hold it once for each waiting item, and
    /// one that strays could hold any reference into tile memory.
    fn is_interpreted(&self, plan: &Plan) -> bool {
        let planner = &self.instance.planner;
        plan.references_clash
            || (self.one_thread && planner.traits().meets)
            || (self.may_stray() && planner.kernel().tile_rank > 0)
    }

    pub(super) fn host_plan(&self) -> Result<Arc<Plan>> {
        let plans = &self.instance.host_plans;
        if let Some(plan) = plans.lock().get(self, true) {
            return Ok(plan);
        }
        let plan = self.plan(None)?;
        check_for_host(self.instance.planner.kernel(), &plan)?;
        Ok(plans.lock().insert(self, true, plan))
    }
}
