//! Queues of work for an accelerator.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::{Accelerator, Group};
use crate::CompletionFuture;
use crate::error::{Result, to_caller};
use crate::opencl::{Queue, Traffic};

/// When a view hands its work to the device. Neither mode waits for the work.
#[doc(alias = "queuing_mode")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum QueuingMode {
    /// The driver may gather work until a flush, a marker, a wait or a read.
    #[doc(alias = "queuing_mode_automatic")]
    #[default]
    Automatic,
    /// Each launch and copy is flushed.
    #[doc(alias = "queuing_mode_immediate")]
    Immediate,
}

/// A queue on an accelerator: launches given to one view run in order. Clones share the queue.
///
/// ```
/// use amp::prelude::*;
///
/// let view = Accelerator::default()?.create_view();
/// let mut squares = Array::<usize>::zeros_on(&view, 4)?;
/// parallel_for_each!(&view, 4, |i| squares[i] = i * i)?;
/// view.wait()?;
/// assert_eq!(squares[3], 9);
/// # Ok::<(), amp::Error>(())
/// ```
#[doc(alias = "accelerator_view")]
#[derive(Clone)]
pub struct AcceleratorView(Arc<Shared>);

struct Shared {
    accelerator: Accelerator,
    mode: QueuingMode,
    /// The host has none: its launches have ended when they return.
    queue: Option<Arc<Queue>>,
    /// What later work must follow, and the device cannot wait for by itself.
    gates: Mutex<Vec<CompletionFuture>>,
    has_gates: AtomicBool,
    /// If present, the rest is its first member's.
    group: Option<Arc<Group>>,
}

impl AcceleratorView {
    pub(super) fn new(accelerator: Accelerator, mode: QueuingMode) -> Self {
        Self(Arc::new(Shared {
            accelerator,
            mode,
            queue: accelerator.device().map(|device| Queue::new(device, mode)),
            gates: Mutex::default(),
            has_gates: AtomicBool::new(false),
            group: None,
        }))
    }

    pub(super) fn standing_for(group: Arc<Group>) -> Self {
        let first = &group.members[0].0;
        Self(Arc::new(Shared {
            accelerator: first.accelerator,
            mode: first.mode,
            queue: first.queue.clone(),
            gates: Mutex::default(),
            has_gates: AtomicBool::new(false),
            group: Some(group),
        }))
    }

    pub(crate) fn as_group(&self) -> Option<&Arc<Group>> {
        self.0.group.as_ref()
    }

    /// Its own, or those of a group's members.
    fn queues(&self) -> impl Iterator<Item = &Arc<Queue>> {
        let views = self
            .as_group()
            .map_or(std::slice::from_ref(self), |group| &group.members);
        views.iter().filter_map(Self::queue)
    }

    /// When it hands its work to the device.
    #[doc(alias = "get_queuing_mode")]
    pub fn queuing_mode(&self) -> QueuingMode {
        self.0.mode
    }

    /// The accelerator that it feeds.
    #[doc(alias = "get_accelerator")]
    pub fn accelerator(&self) -> Accelerator {
        self.0.accelerator
    }

    /// Waits until everything queued so far has run. Data stays where it is.
    ///
    /// # Errors
    /// If the device failed, and no other call has returned that failure yet.
    #[track_caller]
    pub fn wait(&self) -> Result<()> {
        self.pass_gates();
        to_caller(
            self.queues()
                .map(|queue| queue.wait())
                .fold(Ok(()), Result::and),
        )
    }

    /// Makes the driver start on everything queued so far, without waiting for it.
    ///
    /// # Errors
    /// If the device has failed.
    #[track_caller]
    pub fn flush(&self) -> Result<()> {
        to_caller(self.queues().try_for_each(|queue| queue.flush()))
    }

    /// A handle that ends when everything queued so far has run. It flushes the view.
    ///
    /// # Errors
    /// If the device cannot be opened, or has failed.
    #[track_caller]
    pub fn create_marker(&self) -> Result<CompletionFuture> {
        self.create_blocking_marker(&[])
    }

    /// A marker that also follows `others`, which may come from any view, and holds up later work
    /// until they have ended. If one fails, so does the marker.
    ///
    /// A device waits by itself for handles of its own queues. For any other, the next call that
    /// gives this view work, or waits for it, blocks.
    ///
    /// # Errors
    /// As [`create_marker`](Self::create_marker).
    #[track_caller]
    pub fn create_blocking_marker(&self, others: &[CompletionFuture]) -> Result<CompletionFuture> {
        let (mut parts, open): (Vec<_>, Vec<_>) =
            others.iter().cloned().partition(CompletionFuture::is_ready);
        parts.retain(|ended| ended.join().is_err());
        let (near, far): (Vec<_>, Vec<_>) = open.into_iter().partition(|other| {
            self.queue()
                .is_some_and(|queue| other.is_within_reach_of(queue))
        });
        parts.push(match self.queue() {
            Some(queue) => to_caller(CompletionFuture::marker(queue, near))?,
            None => CompletionFuture::now_on_host(),
        });
        for member in self.as_group().iter().flat_map(|group| &group.members[1..]) {
            parts.push(member.create_blocking_marker(others)?);
        }
        parts.extend(self.shut_gates(far));
        Ok(CompletionFuture::all(parts))
    }

    /// Adds gates, and returns all that are still shut.
    fn shut_gates(&self, more: Vec<CompletionFuture>) -> Vec<CompletionFuture> {
        let mut gates = self.0.gates.lock();
        gates.retain(|gate| !gate.has_outcome());
        gates.extend(more);
        self.0.has_gates.store(!gates.is_empty(), Ordering::Release);
        gates.clone()
    }

    /// Waits for what blocking markers have left to the host.
    #[inline]
    pub(crate) fn pass_gates(&self) {
        while self.0.has_gates.load(Ordering::Acquire) {
            self.shut_gates(Vec::new())
                .iter()
                .for_each(|gate| drop(gate.join()));
        }
    }

    /// How many bytes have moved through this view so far. A download counts for the view that
    /// last wrote the data.
    pub fn traffic(&self) -> Traffic {
        self.queues()
            .map(|queue| queue.traffic())
            .fold(Traffic::default(), Traffic::plus)
    }

    pub(crate) fn queue(&self) -> Option<&Arc<Queue>> {
        self.0.queue.as_ref()
    }
}

impl Drop for Shared {
    /// Open markers keep their queue, and it keeps them, so they are seen to their end.
    fn drop(&mut self) {
        if let Some(queue) = &self.queue {
            queue.drain();
            queue.watch.outlast();
        }
    }
}

/// Views are equal if they are the same queue.
impl PartialEq for AcceleratorView {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for AcceleratorView {}

impl fmt::Debug for AcceleratorView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AcceleratorView")
            .field(&self.0.accelerator)
            .finish()
    }
}
