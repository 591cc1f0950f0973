//! Gathers activities as they happen.

use std::collections::{HashMap, HashSet, VecDeque};
use std::mem;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::activity::Subject;
use super::trace::{Slice, Trace};
use super::{Activity, Profile, Row, Sample, Timing, Track, Waste, Work};
use crate::opencl::Queue;

/// Asking the driver whether a command has ended costs a little, so this many are left to end.
const UNASKED_COMMANDS: usize = 64;
const MOST_SAMPLES: usize = 1 << 16;

pub(super) struct Recording {
    start: Instant,
    rows: Vec<Row>,
    positions: HashMap<Subject, usize>,
    /// Those whose time may not be known yet, oldest first.
    open: VecDeque<(Slice, Timing)>,
    trace: Trace,
    /// What has gone to each accelerator or come from it.
    moved: HashSet<(String, Sample)>,
    queues: Vec<Weak<Queue>>,
    /// The bytes of devices' memory in use, less those at the start.
    memory: i64,
    peak_memory: u64,
}

impl Recording {
    pub(super) fn new() -> Self {
        Self {
            start: Instant::now(),
            rows: Vec::new(),
            positions: HashMap::new(),
            open: VecDeque::new(),
            trace: Trace::default(),
            moved: HashSet::new(),
            queues: Vec::new(),
            memory: 0,
            peak_memory: 0,
        }
    }

    pub(super) fn note_memory(&mut self, change: i64) {
        self.memory += change;
        self.peak_memory = self.peak_memory.max(self.memory.try_into().unwrap_or(0));
    }

    pub(super) fn follow(&mut self, queue: &Arc<Queue>) {
        self.queues.retain(|known| known.strong_count() > 0);
        if !(self.queues.iter()).any(|known| known.as_ptr() == Arc::as_ptr(queue)) {
            self.queues.push(Arc::downgrade(queue));
        }
    }

    pub(super) fn queues(&self) -> Vec<Arc<Queue>> {
        self.queues.iter().filter_map(Weak::upgrade).collect()
    }

    pub(super) fn add(&mut self, activity: &Activity, track: &Track, timing: &Timing) {
        let subject = &activity.subject;
        let row = self.positions.get(subject).copied().unwrap_or_else(|| {
            self.positions.insert(subject.clone(), self.rows.len());
            self.rows.push(Row::new(subject.clone()));
            self.rows.len() - 1
        });
        if self.moved.len() >= MOST_SAMPLES {
            self.moved.clear();
        }
        let is_known = (activity.sample)
            .is_some_and(|sample| !self.moved.insert((subject.accelerator.clone(), sample)));
        let repeat = (is_known && subject.work == Work::Upload).then_some(Waste::SameData);
        self.rows[row].add(activity.bytes, repeat.or(activity.waste));

        let slice = self.trace.slice(row, track, activity);
        match timing {
            Timing::Known { .. } => self.close(slice, timing),
            Timing::Command { .. } => self.open.push_back((slice, timing.clone())),
        }
        while self.open.len() > UNASKED_COMMANDS
            && let Some((slice, timing)) = self.open.pop_front_if(|(_, timing)| timing.has_ended())
        {
            self.close(slice, &timing);
        }
    }

    fn close(&mut self, mut slice: Slice, timing: &Timing) {
        if let Some((begin, time)) = timing.wait() {
            (slice.begin, slice.time) = (begin.saturating_duration_since(self.start), time);
            self.rows[slice.row].time += time;
            self.trace.push(slice);
        }
    }

    pub(super) fn finish(&mut self) -> Profile {
        for (slice, timing) in mem::take(&mut self.open) {
            self.close(slice, &timing);
        }
        let (rows, trace) = (mem::take(&mut self.rows), mem::take(&mut self.trace));
        Profile::new(self.start.elapsed(), self.peak_memory, rows, trace)
    }
}

impl Timing {
    fn has_ended(&self) -> bool {
        match self {
            Self::Known { .. } => true,
            Self::Command { end, .. } => end.is_complete().unwrap_or(true),
        }
    }

    /// When it began and how long it took, unless it failed.
    fn wait(&self) -> Option<(Instant, Duration)> {
        match *self {
            Self::Known { begin, time } => Some((begin, time)),
            Self::Command { queued, ref end } => {
                let [delay, time] = end.wait().and_then(|()| end.delay_and_time()).ok()?;
                Some((queued.checked_add(delay)?, time))
            }
        }
    }
}
