//! A place in a device's queue, and the host memory that the commands before it use.

use std::mem;
use std::ops::RangeInclusive;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{CompletionFuture, Timestamps};
use crate::cl::{CommandQueue, Event};
use crate::error::{Result, Stage};
use crate::memory::HostMemory;
use crate::opencl::{Queue, Ticket};

/// Memory that a device may be using. Unless it is known to be done with, it is leaked.
#[derive(Default)]
struct InUse(Vec<HostMemory>);

impl Drop for InUse {
    fn drop(&mut self) {
        self.0.drain(..).for_each(mem::forget);
    }
}

pub(super) struct Marker {
    pub(super) queue: Arc<Queue>,
    commands: RangeInclusive<Ticket>,
    begin: Option<Event>,
    end: Event,
    /// Markers of the same device that it follows.
    others: Mutex<Vec<CompletionFuture>>,
    in_use: Mutex<InUse>,
}

impl Marker {
    pub(super) fn has_ended(&self) -> bool {
        self.end.is_complete().unwrap_or(true)
    }

    pub(super) fn wait(&self) -> Result<Option<Timestamps>> {
        let waited = self.queue.commands()?.outlast(&self.end);
        let others = self.others.lock().clone();
        let followed = others.iter().try_for_each(|other| other.join().map(drop));
        self.queue
            .settle(*self.commands.end(), Stage::Running, waited)?;
        self.in_use.lock().0.clear();
        // A long chain of markers would otherwise be kept, and dropped recursively.
        followed.inspect(|()| self.others.lock().clear())?;
        self.queue
            .failure_of(self.commands.clone())
            .map_or(Ok(()), Err)?;
        if self.begin.is_none() {
            // A bare marker stands for all that came before.
            self.queue.news()?;
        }
        let times = [self.begin.as_ref().unwrap_or(&self.end), &self.end].map(Event::end_time);
        Ok(match times {
            [Ok(begin), Ok(end)] => Some(Timestamps { begin, end }),
            _ => None,
        })
    }
}

fn mark(queue: &Queue, others: &[&Event]) -> Result<(Ticket, Event)> {
    let (ticket, event) = queue.submit(Stage::Running, true, |commands, _| {
        commands.mark(others).map(Some)
    })?;
    Ok((ticket, event.expect("it is watched")))
}

/// Commands that are being given to a queue, and will have a handle. Dropping it waits for them.
pub(crate) struct Batch {
    pub(crate) queue: Arc<Queue>,
    first: Ticket,
    begin: Option<Event>,
    in_use: InUse,
}

impl Batch {
    fn untimed(queue: &Arc<Queue>) -> Self {
        Self {
            queue: Arc::clone(queue),
            first: queue.first_open(),
            begin: None,
            in_use: InUse::default(),
        }
    }

    pub(crate) fn begin(queue: &Arc<Queue>) -> Result<Self> {
        let mut batch = Self::untimed(queue);
        batch.begin = Some(mark(queue, &[])?.1);
        Ok(batch)
    }

    /// Keeps `memory` allocated until the commands have ended.
    pub(crate) fn keep(&mut self, memory: &HostMemory) {
        self.in_use.0.push(memory.clone());
    }

    pub(crate) fn end(self) -> Result<CompletionFuture> {
        self.end_after(Vec::new())
    }

    fn end_after(mut self, others: Vec<CompletionFuture>) -> Result<CompletionFuture> {
        let future = self.queue.watch.enter(|| {
            let events: Vec<_> = others
                .iter()
                .filter_map(|other| other.event_on(&self.queue))
                .collect();
            let (last, end) = mark(&self.queue, &events)?;
            self.queue.flush()?;
            Ok(CompletionFuture::new(Some(Marker {
                queue: Arc::clone(&self.queue),
                commands: self.first..=last,
                begin: self.begin.take(),
                end,
                others: Mutex::new(others),
                in_use: Mutex::new(mem::take(&mut self.in_use)),
            })))
        })?;
        self.queue.watch.reap();
        Ok(future)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        if !self.in_use.0.is_empty()
            && self
                .queue
                .block_on(Stage::Running, CommandQueue::finish)
                .is_ok()
        {
            self.in_use.0.clear();
        }
    }
}

impl CompletionFuture {
    fn event_on(&self, queue: &Queue) -> Option<&Event> {
        let marker = self.0.marker.as_ref()?;
        std::ptr::eq(marker.queue.device, queue.device).then_some(&marker.end)
    }

    /// Whether `queue` can wait for it with no help from the host.
    pub(crate) fn is_within_reach_of(&self, queue: &Queue) -> bool {
        self.event_on(queue).is_some()
    }

    /// A marker that follows all that `queue` has been given. It and later commands also follow
    /// `others`, which must be within its reach.
    pub(crate) fn marker(queue: &Arc<Queue>, others: Vec<Self>) -> Result<Self> {
        Batch::untimed(queue).end_after(others)
    }
}
