//! Copies one window to another, by the shortest way.

#![expect(unsafe_code, reason = "copies between borrowed windows")]

use std::sync::Arc;

use super::errand::{Errand, Underway};
use super::mapping::Mapping;
use super::{Origin, Timing, Usage, Window};
use crate::CompletionFuture;
use crate::error::Result;
use crate::opencl::{Queue, Ticket};

/// Returns the handle of what is still running, if `timing` asks for one. After a failure `target`
/// is poisoned.
///
/// # Safety
/// The windows must be of one type and size, and the caller must borrow `target` exclusively.
pub(crate) unsafe fn copy(
    source: &Window,
    target: &Window,
    timing: Timing,
) -> Result<Option<CompletionFuture>> {
    target
        .storage
        .home()
        .into_iter()
        .chain(source.storage.home())
        .for_each(|home| home.pass_gates());
    let mut errand = Errand::new(timing);
    // SAFETY: the caller's promises.
    let outcome = unsafe {
        match destination(source, target, timing) {
            Some(queue) => {
                to_device(source, target, &queue, &mut errand).and_then(|()| errand.finish())
            }
            None => to_host(source, target, timing, errand),
        }
    };
    let underway = outcome.inspect_err(|error| target.poison(error))?;
    if underway.departure.is_some() {
        source.lock().add_flight(underway.departure);
    }
    Ok(underway.end)
}

/// An array is written where it lives. Data that is only on a device stays there if the target is
/// a view, unless the point of the copy is to bring it to the view's slice meanwhile.
fn destination(source: &Window, target: &Window, timing: Timing) -> Option<Arc<Queue>> {
    match (&target.storage.origin, timing) {
        (Origin::Nowhere, _) | (Origin::Borrowed, Timing::Blocking) => {
            source.lock().only_holder_of(&source.region.positions())
        }
        _ => target.storage.home_queue().cloned(),
    }
}

fn overwrites(window: &Window) -> Usage {
    Usage {
        needed: 0..0,
        written: window.region.span.clone(),
    }
}

/// # Safety
/// As for [`copy`].
unsafe fn to_device(
    source: &Window,
    target: &Window,
    queue: &Arc<Queue>,
    errand: &mut Errand,
) -> Result<()> {
    let mapping = Mapping::between(&source.region, &target.region);
    let holdings = source.lock().locate_all(mapping, Some(queue))?;
    let (usage, mut ticket) = (overwrites(target), Ticket::default());
    let lodging = target
        .lock()
        .send(target, queue, &usage, Timing::Blocking)?
        .0;
    for (holder, mapping) in &holdings {
        // SAFETY: the caller borrows the source.
        ticket = unsafe { errand.carry_to_device(holder, mapping, &lodging) }?;
    }
    target.storage.wrote_on(target, queue, &usage, ticket);
    Ok(())
}

/// # Safety
/// As for [`copy`].
unsafe fn to_host(
    source: &Window,
    target: &Window,
    timing: Timing,
    mut errand: Errand,
) -> Result<Underway> {
    let mut storage = source.lock_for(timing);
    // The slice needs the data in the end anyway.
    if matches!(source.storage.origin, Origin::Borrowed) && timing == Timing::Blocking {
        storage.fetch(&source.region.positions(), timing)?;
    }
    let holdings = storage.locate_all(Mapping::between(&source.region, &target.region), None)?;
    drop(storage);
    let host = target.lock().host()?;
    for (holder, mapping) in &holdings {
        // SAFETY: the caller borrows both, and the arrival is given to the target's storage.
        unsafe { errand.carry_to_host(holder, mapping, &host) }?;
    }
    let mut underway = errand.finish()?;
    let mut storage = target.lock();
    storage.wrote_on_host(&target.region, &overwrites(target));
    storage.add_flight(underway.arrival.take());
    Ok(underway)
}
