//! One attempt to turn OpenCL C into a binary, and the ways in which it can end.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::cl::{CallError, CallResult, Context, Kernel, Program, Status};
use crate::error::ErrorKind;

/// What a driver is asked to build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// The OpenCL C.
    pub source: String,
    /// The options for `clBuildProgram`.
    pub options: String,
    /// The name of the kernel function.
    pub entry: String,
    /// The local size of its launches, for a driver that compiles once for each.
    pub group_size: usize,
}

/// How a build ended without a binary.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// An OpenCL call returned an error.
    Refused {
        /// The function.
        call: String,
        /// Its status code.
        status: i32,
    },
    /// The driver reported success, and returned no binary.
    NoBinary,
    /// The compiler was killed by this signal.
    Signal(i32),
    /// The compiler ended its process, with this code if it is known.
    Exit(Option<i32>),
    /// The compiler was stopped after this long.
    Timeout(Duration),
}

/// A failed build, with the driver's own words.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    /// How it ended.
    pub ending: Ending,
    /// The build log, followed by whatever the compiler printed.
    pub output: String,
}

impl From<Ending> for Failure {
    fn from(ending: Ending) -> Self {
        Self {
            ending,
            output: String::new(),
        }
    }
}

impl From<CallError> for Failure {
    fn from(error: CallError) -> Self {
        Ending::Refused {
            call: error.call.to_owned(),
            status: error.status.code(),
        }
        .into()
    }
}

impl Ending {
    pub(crate) fn kind(&self) -> ErrorKind {
        match self {
            Self::Refused { .. } | Self::NoBinary => ErrorKind::BuildFailed,
            Self::Signal(_) | Self::Exit(_) => ErrorKind::CompilerCrashed,
            Self::Timeout(_) => ErrorKind::BuildTimedOut,
        }
    }
}

#[cfg(unix)]
fn signal_name(signal: i32) -> Option<&'static str> {
    Some(match signal {
        libc::SIGABRT => "SIGABRT",
        libc::SIGBUS => "SIGBUS",
        libc::SIGFPE => "SIGFPE",
        libc::SIGILL => "SIGILL",
        libc::SIGKILL => "SIGKILL, often for lack of memory",
        libc::SIGSEGV => "SIGSEGV",
        libc::SIGTERM => "SIGTERM",
        libc::SIGTRAP => "SIGTRAP",
        _ => return None,
    })
}

#[cfg(not(unix))]
fn signal_name(_: i32) -> Option<&'static str> {
    None
}

impl Ending {
    /// Says that `culprit` ended like this.
    pub(crate) fn of(&self, culprit: &str) -> String {
        match self {
            Self::Refused { call, status } => format!("{call} returned {}", Status::from(*status)),
            Self::NoBinary => "the driver returned an empty binary".into(),
            Self::Signal(signal) => match signal_name(*signal) {
                Some(name) => format!("{culprit} crashed with signal {signal} ({name})"),
                None => format!("{culprit} crashed with signal {signal}"),
            },
            Self::Exit(Some(code)) => format!("{culprit} exited with code {code}"),
            Self::Exit(None) => format!("{culprit} ended its process"),
            Self::Timeout(limit) => format!("{culprit} did not finish within {limit:?}"),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.of("the driver's compiler"))
    }
}

/// Builds `job` in this process, which the driver may kill.
pub(super) fn compile(context: &Context, job: &Job) -> Result<Vec<u8>, Failure> {
    let program = Program::from_source(context, &job.source)?;
    // Some drivers report a failed link only when the kernel is asked for.
    let built = program
        .build(&job.options)
        .and_then(|()| program.kernel(&job.entry));
    let failure = match built.and_then(|_kernel| program.binary()) {
        Ok(binary) if !binary.is_empty() => return Ok(binary),
        Ok(_) => Ending::NoBinary.into(),
        Err(error) => Failure::from(error),
    };
    let output = program
        .log()
        .unwrap_or_else(|error| format!("the log could not be read: {error}"));
    Err(Failure { output, ..failure })
}

/// The kernel `entry` of a binary from [`compile`].
pub(super) fn load(
    context: &Context,
    binary: &[u8],
    options: &str,
    entry: &str,
) -> CallResult<Kernel> {
    let program = Program::from_binary(context, binary)?;
    program.build(options)?;
    program.kernel(entry)
}
