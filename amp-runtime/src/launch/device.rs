//! Runs a kernel on an OpenCL device.

#![allow(unsafe_code)]

use std::sync::Arc;
use std::time::{Duration, Instant};

use amp_compiler::Argument;
use smallvec::SmallVec;

use super::operand::{Operand, in_place};
use super::programs::{Choice, Prepared};
use super::records::empty_log;
use super::tuner::Tuner;
use super::{Launch, explain};
use crate::cl::{Buffer, CallResult, Kernel};
use crate::error::{Result, Stage};
use crate::opencl::Queue;

/// The alignment that lets a kernel use its widest accesses.
const WIDE_ACCESS_BYTES: usize = 16;

/// The buffers of one launch.
struct Buffers<'a> {
    operands: &'a [Operand<'a>],
    fault: Option<&'a Buffer>,
    log: Option<&'a Buffer>,
}

impl Launch<'_> {
    pub(super) fn on_device(&self, queue: &Arc<Queue>) -> Result<()> {
        let device = queue.device;
        let mut shared = self
            .buffers
            .iter()
            .filter_map(|binding| in_place(binding, device));
        let aligned = shared.all(|elements| {
            elements
                .start()
                .addr()
                .get()
                .is_multiple_of(WIDE_ACCESS_BYTES)
        });
        let choice = self
            .instance
            .programs(device)
            .lock()
            .choice(self, device, aligned)?;
        let explain = |prepared: &Prepared, tuner: Option<&Tuner>| {
            let method = prepared.plan.launch.variant.to_string();
            self.explain(device.to_string(), method, &prepared.plan, tuner);
        };
        match &*choice {
            Choice::Only(prepared) => {
                if explain::is_wanted() {
                    explain(prepared, None);
                }
                self.run_on(queue, prepared, None)
            }
            Choice::Tuned(tuner) => {
                let (prepared, trial) = tuner.lock().next(self);
                let record = trial.map(|index| move |time| tuner.lock().record(index, time));
                self.run_on(queue, &prepared, record.as_ref().map(|record| record as _))?;
                if explain::is_wanted() {
                    explain(&prepared, Some(&tuner.lock()));
                }
                Ok(())
            }
        }
    }

    /// If there is a `timer`, the kernel runs by itself, and the timer is told how long that took.
    fn run_on(
        &self,
        queue: &Arc<Queue>,
        prepared: &Prepared,
        timer: Option<&dyn Fn(Duration)>,
    ) -> Result<()> {
        let Prepared { plan, loaded, size } = prepared;
        let mut operands = SmallVec::<[Operand<'_>; 8]>::new();
        for (binding, planned) in self.buffers.iter().zip(&plan.buffers) {
            // SAFETY: with a borrowed operand the launch is watched, and outlasted below.
            operands.push(unsafe { Operand::new(binding, planned, queue) }?);
        }
        for argument in &loaded.arguments {
            if let Argument::Image(id) = argument {
                operands[id.index()].add_image(queue)?;
            }
        }
        let fault = loaded
            .can_fail
            .then(|| loaded.take_fault_record(queue.device))
            .transpose()?;
        let log = loaded.prints.then(|| empty_log(queue)).transpose()?;
        let watched = fault.is_some() || log.is_some() || operands.iter().any(Operand::is_borrowed);

        let buffers = Buffers {
            operands: &operands,
            fault: fault.as_ref(),
            log: log.as_deref().map(Arc::as_ref),
        };
        let timing = timer.map(|timer| {
            queue.drain();
            (timer, Instant::now())
        });
        let (ticket, end) = queue.submit(Stage::Launching, watched, |commands, with_event| {
            let mut kernel = loaded.kernel.lock();
            self.set_arguments(&mut kernel, prepared, &buffers)?;
            // SAFETY: the plan has proved, or the kernel checks, that it stays within what it
            // touches, and each operand reaches that far.
            unsafe { commands.run(&kernel, size, with_event) }
        })?;

        if let Some((timer, start)) = timing {
            queue.drain();
            timer(start.elapsed());
        }

        let finish = || {
            operands
                .iter()
                .try_for_each(|operand| operand.finish(queue, ticket))
        };
        let Some(end) = end else { return finish() };

        // Whatever reads waits for the kernel too, so asking for its status costs no round trip.
        let checked = fault
            .as_ref()
            .map_or(Ok(()), |record| self.read_fault(queue, record));
        let finished = checked.and_then(|()| finish());
        queue.settle(ticket, Stage::Running, queue.commands()?.outlast(&end))?;
        let printed = log
            .as_ref()
            .map_or(Ok(()), |log| self.print_log(queue, log));
        finished
            .and(printed)
            .inspect(|()| loaded.keep_fault_record(fault))
    }

    fn set_arguments(
        &self,
        kernel: &mut Kernel,
        prepared: &Prepared,
        buffers: &Buffers<'_>,
    ) -> CallResult<()> {
        let Prepared { plan, loaded, .. } = prepared;
        for (index, argument) in loaded.arguments.iter().enumerate() {
            let buffer = match *argument {
                Argument::Scalars => {
                    let bytes = plan.launch.pack(&loaded.scalars, self.words);
                    // SAFETY: the program declares this parameter as a struct of these scalars.
                    unsafe { kernel.set_bytes(index, &bytes) }?;
                    continue;
                }
                Argument::Buffer(id) => Some(buffers.operands[id.index()].buffer()),
                Argument::Image(id) => buffers.operands[id.index()].image.as_deref(),
                Argument::Tables => loaded.tables.as_ref(),
                Argument::Fault => buffers.fault,
                Argument::Log => buffers.log,
            };
            kernel.set_buffer(
                index,
                buffer.expect("a launch has every buffer that its program takes"),
            )?;
        }
        Ok(())
    }
}
