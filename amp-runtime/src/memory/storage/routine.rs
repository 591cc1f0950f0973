//! A launch's use of a storage, which costs almost nothing when it repeats an earlier one.

use std::ops::Range;
use std::sync::Arc;

use super::ledger::State;
use super::{Locked, Storage, Usage};
use crate::cl::Buffer;
use crate::error::Result;
use crate::memory::ranges::overlap;
use crate::memory::replica::Replica;
use crate::memory::{Region, Timing, Window};
use crate::opencl::{Queue, Ticket};

const MOST_ROUTINES: usize = 16;

/// A launch that can be repeated with no change to what is current where.
struct Routine {
    queue: Arc<Queue>,
    region: Region,
    reach: Range<usize>,
    usage: Usage,
}

#[derive(Default)]
pub(super) struct Routines(Vec<Routine>);

impl Routines {
    /// Forgets those that work on `span` may upset. A `launch` upsets none that use the same queue
    /// and replica, since it only makes more current there.
    pub(super) fn forget(
        &mut self,
        span: &Range<usize>,
        launch: Option<(&Arc<Queue>, &Range<usize>)>,
    ) {
        self.0.retain(|routine| {
            overlap(&routine.region.span, span).is_empty()
                || launch.is_some_and(|(queue, reach)| {
                    Arc::ptr_eq(&routine.queue, queue) && routine.reach == *reach
                })
        });
    }
}

impl State {
    /// The replica that is ready for this launch, if it is a routine.
    #[inline]
    fn repeating(
        &mut self,
        window: &Window,
        queue: &Arc<Queue>,
        usage: &Usage,
    ) -> Option<&mut Replica> {
        let is_same = |routine: &Routine| {
            Arc::ptr_eq(&routine.queue, queue)
                && routine.usage == *usage
                && routine.region == window.region
                && routine.reach == window.reach
        };
        if !self.routines.0.iter().any(is_same) || queue.has_failures() {
            return None;
        }
        let index = self.replica_at(queue, &window.reach)?;
        Some(&mut self.replicas[index])
    }
}

impl Locked<'_> {
    fn make_routine(&mut self, window: &Window, queue: &Arc<Queue>, usage: &Usage) {
        let state = &mut *self.state;
        let is_ready = |index: usize| {
            state.replicas[index]
                .current
                .covers(&window.region.within(&usage.needed))
        };
        if state.poison.is_empty() && state.replica_at(queue, &window.reach).is_some_and(is_ready) {
            state.routines.0.truncate(MOST_ROUTINES - 1);
            let routine = Routine {
                queue: Arc::clone(queue),
                region: window.region.clone(),
                reach: window.reach.clone(),
                usage: usage.clone(),
            };
            state.routines.0.insert(0, routine);
        }
    }
}

impl Storage {
    fn lock_for_launch(&self, window: &Window, queue: &Arc<Queue>) -> Locked<'_> {
        let mut storage = self.lock_keeping_routines(&window.region.span);
        storage
            .state
            .routines
            .forget(&window.region.span, Some((queue, &window.reach)));
        storage
    }

    /// The buffer in which `usage` can be done on `queue`, unless it needs poisoned elements.
    #[inline]
    pub(crate) fn ready_for(
        &self,
        window: &Window,
        queue: &Arc<Queue>,
        usage: &Usage,
    ) -> Result<Arc<Buffer>> {
        if let Some(replica) = self.state.lock().repeating(window, queue, usage) {
            return Ok(Arc::clone(replica.buffer()));
        }
        self.make_ready_for(window, queue, usage)
    }

    fn make_ready_for(
        &self,
        window: &Window,
        queue: &Arc<Queue>,
        usage: &Usage,
    ) -> Result<Arc<Buffer>> {
        let mut storage = self.lock_for_launch(window, queue);
        let (lodging, _) = storage.send(window, queue, usage, Timing::Blocking)?;
        storage.check(&window.region.within(&usage.needed))?;
        if usage.written.is_empty() {
            storage.make_routine(window, queue, usage);
        }
        Ok(lodging.buffer)
    }

    /// Notes a queued write to the buffer that [`Self::ready_for`] returned, which is still held.
    #[inline]
    pub(crate) fn wrote_on(
        &self,
        window: &Window,
        queue: &Arc<Queue>,
        usage: &Usage,
        ticket: Ticket,
    ) {
        if let Some(replica) = self.state.lock().repeating(window, queue, usage) {
            return replica.wrote(queue, ticket);
        }
        self.first_wrote_on(window, queue, usage, ticket);
    }

    fn first_wrote_on(&self, window: &Window, queue: &Arc<Queue>, usage: &Usage, ticket: Ticket) {
        let mut storage = self.lock_for_launch(window, queue);
        let index = storage
            .state
            .replica_at(queue, &window.reach)
            .expect("its buffer is held");
        storage.state.replicas[index].wrote(queue, ticket);
        storage.supersede(&window.region, usage, Some(index));
        let all = self.all();
        storage
            .state
            .replicas
            .retain(|replica| replica.reach == all || !replica.is_vacant());
        storage.make_routine(window, queue, usage);
    }
}
