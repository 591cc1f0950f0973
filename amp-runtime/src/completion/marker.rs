//! A place in a device's queue, and the host memory that the commands before it use.

use std::mem;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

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
    /// Whether it ends no commands of its own, and so stands for all that came before.
    is_bare: bool,
    /// The events that time its begin and its end.
    times: [Option<Event>; 2],
    end: Event,
    /// Markers of the same device that it follows.
    others: Mutex<Vec<CompletionFuture>>,
    in_use: Mutex<InUse>,
}

impl Marker {
    pub(super) fn has_ended(&self) -> bool {
        self.end.is_complete().unwrap_or(true)
    }

    pub(super) fn wait(&self) -> Result<()> {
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
        if self.is_bare {
            self.queue.news()
        } else {
            Ok(())
        }
    }

    pub(super) fn timestamps(&self) -> Option<Timestamps> {
        let [begin, end] = self.times.each_ref().map(|event| {
            let event = event.as_ref()?;
            event.wait().and_then(|()| event.end_time()).ok()
        });
        let begin = if self.is_bare { end } else { begin };
        begin.zip(end).map(|(begin, end)| Timestamps { begin, end })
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
    is_bare: bool,
    begin: Option<Event>,
    in_use: InUse,
}

impl Batch {
    fn bare(queue: &Arc<Queue>) -> Self {
        Self {
            queue: Arc::clone(queue),
            first: queue.first_open(),
            is_bare: true,
            begin: None,
            in_use: InUse::default(),
        }
    }

    pub(crate) fn begin(queue: &Arc<Queue>) -> Result<Self> {
        let mut batch = Self::bare(queue);
        let (_, begin) = mark(queue, &[])?;
        queue.flush()?;
        (batch.is_bare, batch.begin) = (false, queue.time(&begin));
        Ok(batch)
    }

    /// Whether all that is ahead of it in the queue ends in `time`, so that a blocking command would
    /// wait for no other.
    pub(crate) fn begins_within(&self, time: Duration) -> bool {
        let (start, Some(begin)) = (Instant::now(), &self.begin) else {
            return false;
        };
        loop {
            match begin.is_complete() {
                Ok(false) if start.elapsed() < time => thread::yield_now(),
                outcome => return outcome.unwrap_or(false),
            }
        }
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
                is_bare: self.is_bare,
                times: [self.begin.take(), self.queue.time(&end)],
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
        Batch::bare(queue).end_after(others)
    }
}
