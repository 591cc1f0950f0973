//! Where the time goes: kernels, transfers and builds, by the line that caused them.
//!
//! `AMP_PROFILE=1` prints a table when the program ends, and `AMP_PROFILE=trace.json` also writes
//! a trace that Perfetto opens. A [`Profiler`] does the same for a part of a program.

mod activity;
mod cause;
mod hints;
mod recording;
mod sample;
mod table;
mod trace;
mod whole_run;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, RwLock};

use crate::opencl::Queue;
pub use activity::Work;
pub(crate) use activity::{Activity, Stopwatch, Timing, Track, Waste};
pub(crate) use cause::{Cause, blame, blame_caller, for_caller};
use recording::Recording;
pub(crate) use sample::Sample;
pub use table::{Profile, Row};
pub(crate) use whole_run::{check_setting, covers_whole_run};

static RECORDINGS: RwLock<Vec<Arc<Mutex<Recording>>>> = RwLock::new(Vec::new());

/// It starts true, so that the first look reads the environment.
static MAY_BE_ON: AtomicBool = AtomicBool::new(true);

/// Whether anything is being recorded.
#[inline]
pub(crate) fn is_on() -> bool {
    MAY_BE_ON.load(Ordering::Relaxed) && is_really_on()
}

#[cold]
fn is_really_on() -> bool {
    whole_run::start();
    let recordings = RECORDINGS.read();
    MAY_BE_ON.store(!recordings.is_empty(), Ordering::Relaxed);
    !recordings.is_empty()
}

#[cold]
pub(crate) fn record(activity: &Activity, track: &Track, timing: &Timing) {
    if let Track::Queue { .. } = track {
        whole_run::end_before_the_driver();
    }
    for recording in RECORDINGS.read().iter() {
        recording.lock().add(activity, track, timing);
    }
}

/// Notes that so many more bytes of a device's memory are in use, or fewer.
#[inline]
pub(crate) fn note_memory(change: i64) {
    if is_on() {
        for recording in RECORDINGS.read().iter() {
            recording.lock().note_memory(change);
        }
    }
}

/// Notes a queue that may hold launches back.
#[cold]
pub(crate) fn follow(queue: &Arc<Queue>) {
    whole_run::end_before_the_driver();
    for recording in RECORDINGS.read().iter() {
        recording.lock().follow(queue);
    }
}

/// Records what every thread does on every accelerator, until it is finished or dropped.
///
/// ```
/// # use amp_runtime::{Array, Result, profile::Profiler};
/// let profiler = Profiler::start();
/// let copy = Array::from_slice(3, &[1, 2, 3])?.to_vec()?;
/// let profile = profiler.finish();
/// println!("{profile}");
/// # Result::<()>::Ok(())
/// ```
#[must_use = "dropping it ends the recording"]
pub struct Profiler(Arc<Mutex<Recording>>);

impl Profiler {
    /// Starts to record. Several profilers can run at once.
    pub fn start() -> Self {
        let (recording, mut all) = (Arc::new(Mutex::new(Recording::new())), RECORDINGS.write());
        all.push(Arc::clone(&recording));
        MAY_BE_ON.store(true, Ordering::Relaxed);
        Self(recording)
    }

    /// Waits for what has been queued, and gives the record. A failure of that work is left for
    /// the next wait or read to return.
    pub fn finish(self) -> Profile {
        let queues = self.0.lock().queues();
        queues.iter().for_each(|queue| queue.drain());
        let recording = Arc::clone(&self.0);
        drop(self);
        recording.lock().finish()
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        (RECORDINGS.write()).retain(|recording| !Arc::ptr_eq(recording, &self.0));
    }
}

impl fmt::Debug for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profiler").finish_non_exhaustive()
    }
}
