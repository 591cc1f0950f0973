//! Times a queue's work for the profiler.

use std::ptr;
use std::sync::Arc;
use std::time::Instant;

use tracing::span::EnteredSpan;

use super::Queue;
use crate::cl::{CallResult, CommandQueue, Event, Move};

use crate::profile::{self, Activity, Sample, Stopwatch, Timing, Track, Work};

impl Queue {
    pub(super) fn track(&self) -> Track {
        Track::Queue {
            address: ptr::from_ref(self).addr(),
            device: self.device.to_string(),
        }
    }

    pub(super) fn transfer(&self, work: Work, rows: Move, sample: Option<Sample>) -> Activity {
        let mut activity = Activity::on_data(work, rows.size(), self.device);
        activity.sample = sample;
        activity
    }

    pub(super) fn transfer_span(&self, work: Work, rows: Move) -> EnteredSpan {
        let (bytes, accelerator) = (rows.size(), self.device);
        tracing::debug_span!("transfer", direction = %work, bytes, %accelerator).entered()
    }

    /// Has `run` queue a command, as for [`submit`](Self::submit), and tells the profiler of it.
    #[inline]
    pub(crate) fn profiled(
        &self,
        (commands, with_event): (&CommandQueue, bool),
        describe: impl Fn() -> Activity,
        run: impl Fn(&CommandQueue, bool) -> CallResult<Option<Event>>,
    ) -> CallResult<Option<Event>> {
        if !profile::is_on() {
            return run(commands, with_event);
        }
        let event = self.time_command(commands, &describe, &|commands| run(commands, true))?;
        Ok(event.filter(|_| with_event))
    }

    #[cold]
    fn time_command(
        &self,
        commands: &CommandQueue,
        describe: &dyn Fn() -> Activity,
        run: &dyn Fn(&CommandQueue) -> CallResult<Option<Event>>,
    ) -> CallResult<Option<Event>> {
        let activity = describe();
        let clock = (!self.is_timed()).then(|| self.clock()).flatten();
        // A queue cannot start to keep times, so the command goes round by one that does.
        if let Some(clock) = clock {
            let earlier = commands.mark(&[])?;
            commands.flush()?;
            clock.mark(&[&earlier])?;
        }
        let (queued, event) = (Instant::now(), run(clock.unwrap_or(commands))?);
        if let Some((clock, event)) = clock.zip(event.as_ref()) {
            let rejoined = clock.flush().and_then(|()| commands.mark(&[event]));
            // The command may be using borrowed memory.
            rejoined.inspect_err(|_| _ = clock.finish())?;
        }
        if let Some(end) = event.as_ref().and_then(Event::share).map(Arc::new) {
            profile::record(&activity, &self.track(), &Timing::Command { queued, end });
        }
        Ok(event)
    }
}

/// For a transfer that the host takes part in. Earlier commands are no part of its time.
pub(super) fn stopwatch_after(commands: &CommandQueue) -> Stopwatch {
    if profile::is_on() {
        // The transfer meets any failure itself.
        _ = commands.finish();
    }
    Stopwatch::start()
}
