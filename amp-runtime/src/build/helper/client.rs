//! The parent's side: starts a helper, gives it jobs, and works out how it ended.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, ExitStatus};
use std::time::Duration;

use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};

use super::divert;
use super::protocol::{Reply, Request, receive, receive_frame, send};
use crate::build::{Ending, Failure, Job};
use crate::cl::DeviceInfo;

/// Opening a device can take seconds, however short the limit on builds is.
const LEAST_TIME_TO_OPEN: Duration = Duration::from_secs(30);
/// How much is kept of each end of the compiler's output.
const OUTPUT_END_BYTES: u64 = 32 << 10;

/// Why a helper returned no binary.
pub(in crate::build) enum Trouble {
    /// It never began the job, for this reason.
    NotStarted(String),
    /// The driver crashed or hung before the job, while it opened the device.
    Opening(Failure),
    Failed(Failure),
}

pub(in crate::build) struct Helper {
    /// `None` once it has been reaped.
    process: Option<Child>,
    socket: UnixStream,
    /// A file with no name that takes its standard output and error.
    output: File,
    output_read: u64,
    scratch: Option<PathBuf>,
    /// Whether it has got as far as our own code.
    has_greeted: bool,
}

impl Helper {
    pub(in crate::build) fn start(device: &DeviceInfo) -> io::Result<Self> {
        let mut command = divert::command().map_err(io::Error::other)?;
        let (socket, far_end) = UnixStream::pair()?;
        let output = File::from(rustix::fs::memfd_create(
            "amp-build-output",
            rustix::fs::MemfdFlags::CLOEXEC,
        )?);
        let process = command
            .arg0("amp-build-helper")
            // PoCL would otherwise compile again in the parent, for the shape of the first launch.
            .env("POCL_BINARY_SPECIALIZE_WG", "1-1-1-goffs0-smallgrid")
            .stdin(OwnedFd::from(far_end))
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            // In a group of its own it outlasts a Ctrl-C for long enough to clean up, and can be
            // killed together with the programs that it starts.
            .process_group(0)
            .spawn()?;
        drop(command);
        let helper = Self {
            process: Some(process),
            socket,
            output,
            output_read: 0,
            scratch: None,
            has_greeted: false,
        };
        send(
            &helper.socket,
            &Request::Open {
                position: device.position,
                name: device.name.clone(),
            },
        )?;
        Ok(helper)
    }

    /// Runs `meanwhile` once the helper has opened the device and begun.
    pub(in crate::build) fn build(
        &mut self,
        job: &Job,
        limit: Duration,
        meanwhile: impl FnOnce(),
    ) -> Result<Vec<u8>, Trouble> {
        let time_to_open = limit.max(LEAST_TIME_TO_OPEN);
        match self.begin(job, time_to_open) {
            Ok(()) => meanwhile(),
            Err(error) if is_timeout(&error) => {
                return Err(Trouble::Opening(
                    self.with_output(Ending::Timeout(time_to_open).into()),
                ));
            }
            Err(error) => {
                // `stop` kills a helper that has not crashed, and so does the helper itself.
                let crash = self
                    .stop()
                    .and_then(|status| status.signal())
                    .filter(|&signal| signal != libc::SIGKILL);
                return Err(match crash {
                    Some(signal) if self.has_greeted => {
                        Trouble::Opening(self.with_output(Ending::Signal(signal).into()))
                    }
                    _ => Trouble::NotStarted(error.to_string()),
                });
            }
        }
        let outcome =
            self.socket
                .set_read_timeout(Some(limit))
                .and_then(|()| match receive(&self.socket)? {
                    Reply::Built => receive_frame(&self.socket).map(Ok),
                    Reply::Failed(failure) => Ok(Err(failure)),
                    _ => Err(ErrorKind::InvalidData.into()),
                });
        let failure = match outcome {
            Ok(Ok(binary)) => {
                let output = self.new_output();
                if !output.is_empty() {
                    tracing::debug!(output, "the driver's compiler printed something");
                }
                return Ok(binary);
            }
            Ok(Err(failure)) => failure,
            Err(error) if is_timeout(&error) => Ending::Timeout(limit).into(),
            Err(_) => {
                let status = self.stop();
                match status.and_then(|status| status.signal()) {
                    Some(signal) => Ending::Signal(signal).into(),
                    None => Ending::Exit(status.and_then(|status| status.code())).into(),
                }
            }
        };
        Err(Trouble::Failed(self.with_output(failure)))
    }

    fn begin(&mut self, job: &Job, limit: Duration) -> io::Result<()> {
        self.socket.set_read_timeout(Some(limit))?;
        self.socket.set_write_timeout(Some(limit))?;
        send(&self.socket, &Request::Build(job.clone()))?;
        loop {
            match receive(&self.socket)? {
                Reply::Hello { scratch } => (self.scratch, self.has_greeted) = (scratch, true),
                Reply::Started => return Ok(()),
                Reply::NoDevice(reason) => return Err(io::Error::other(reason)),
                _ => return Err(ErrorKind::InvalidData.into()),
            }
        }
    }

    fn with_output(&mut self, mut failure: Failure) -> Failure {
        let printed = self.new_output();
        if !failure.output.contains(&printed) {
            failure.output = format!("{}\n{printed}", failure.output).trim().to_owned();
        }
        failure
    }

    /// What the helper has printed since the last call.
    fn new_output(&mut self) -> String {
        let end = self
            .output
            .metadata()
            .map_or(self.output_read, |metadata| metadata.len());
        let start = std::mem::replace(&mut self.output_read, end).min(end);
        let text = |from: u64, to: u64| {
            let mut bytes = vec![0; (to - from) as usize];
            let length = self.output.read_at(&mut bytes, from).unwrap_or(0);
            String::from_utf8_lossy(&bytes[..length]).trim().to_owned()
        };
        if end - start <= 2 * OUTPUT_END_BYTES {
            return text(start, end);
        }
        format!(
            "{}\n...\n{}",
            text(start, start + OUTPUT_END_BYTES),
            text(end - OUTPUT_END_BYTES, end)
        )
    }

    /// Kills the helper's group. A helper that was already ending keeps its own status.
    fn stop(&mut self) -> Option<ExitStatus> {
        let mut child = self.process.take()?;
        let id = Pid::from_child(&child);
        // If the program has reaped the child itself, the id may be somebody else's by now.
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        process::waitid(WaitId::Pid(id), peek).ok()?;
        let _ = process::kill_process_group(id, Signal::KILL);
        child.wait().ok()
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.stop();
        if let Some(folder) = &self.scratch {
            drop(fs::remove_dir_all(folder));
        }
    }
}
