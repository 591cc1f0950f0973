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
use crate::build::{Ending, Failure};

/// How long a helper may take to start and to accept a request.
const TIME_TO_BEGIN: Duration = Duration::from_secs(30);
/// How much is kept of each end of the compiler's output.
const OUTPUT_END_BYTES: u64 = 32 << 10;

/// Why a helper did not do what it was asked.
pub(in crate::build) enum Trouble {
    /// It never began, for this reason.
    NotStarted(String),
    /// It cannot use the device, for this reason.
    Declined(String),
    Failed(Failure),
}

pub(super) struct Helper {
    /// `None` once it has been reaped.
    process: Option<Child>,
    socket: UnixStream,
    /// A file with no name that takes its standard output and error.
    output: File,
    output_read: u64,
    scratch: Option<PathBuf>,
}

impl Helper {
    pub(super) fn start() -> io::Result<Self> {
        let mut command = divert::command().map_err(io::Error::other)?;
        let (socket, far_end) = UnixStream::pair()?;
        let output = File::from(rustix::fs::memfd_create(
            "amp-build-output",
            rustix::fs::MemfdFlags::CLOEXEC,
        )?);
        let process = command
            .arg0("amp-build-helper")
            .stdin(OwnedFd::from(far_end))
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            // In a group of its own it outlasts a Ctrl-C for long enough to clean up, and can be
            // killed together with the programs that it starts.
            .process_group(0)
            .spawn()?;
        drop(command);
        Ok(Self {
            process: Some(process),
            socket,
            output,
            output_read: 0,
            scratch: None,
        })
    }

    /// Runs `meanwhile` once the helper has begun.
    pub(super) fn ask(
        &mut self,
        request: &Request,
        limit: Duration,
        meanwhile: impl FnOnce(),
    ) -> Result<Vec<u8>, Trouble> {
        self.begin(request)
            .map_err(|error| Trouble::NotStarted(error.to_string()))?;
        meanwhile();
        let outcome =
            self.socket
                .set_read_timeout(Some(limit))
                .and_then(|()| match receive(&self.socket)? {
                    Reply::Done => receive_frame(&self.socket).map(Ok),
                    Reply::Declined(reason) => Ok(Err(Trouble::Declined(reason))),
                    Reply::Failed(failure) => Ok(Err(Trouble::Failed(failure))),
                    _ => Err(ErrorKind::InvalidData.into()),
                });
        let failure = match outcome {
            Ok(Ok(binary)) => {
                let output = self.new_output();
                if !output.is_empty() {
                    tracing::debug!(output, "the driver printed something");
                }
                return Ok(binary);
            }
            Ok(Err(Trouble::Failed(failure))) => failure,
            Ok(Err(trouble)) => return Err(trouble),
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

    fn begin(&mut self, request: &Request) -> io::Result<()> {
        self.socket.set_read_timeout(Some(TIME_TO_BEGIN))?;
        self.socket.set_write_timeout(Some(TIME_TO_BEGIN))?;
        send(&self.socket, request)?;
        loop {
            match receive(&self.socket)? {
                Reply::Hello { scratch } => self.scratch = scratch,
                Reply::Started => return Ok(()),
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
