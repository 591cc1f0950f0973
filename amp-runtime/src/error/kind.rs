//! What went wrong, and when.

use std::fmt;

/// What went wrong, for programs that act on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A kernel's subscript, or a section, is outside its container.
    OutOfBounds,
    /// A kernel divided by zero, or overflowed with overflow checks on.
    Arithmetic,
    /// A kernel panicked for another reason, such as a failed assertion; or a callback did.
    Panic,
    /// Not every item of a tile reaches a barrier or a subgroup's operation.
    DivergentBarrier,
    /// One item changes an element that another uses, with nothing to order the two.
    DataRace,
    /// A kernel reads an element that was discarded. Only `reference` notices.
    DiscardedRead,
    /// An extent or another shape does not match its data or its tile, or is too large to count.
    InvalidExtent,
    /// An environment variable or a setter was given a value that means nothing.
    InvalidSetting,
    /// No accelerator matches the one that was asked for.
    NoAccelerator,
    /// A kernel captures an array that lives on another accelerator.
    WrongAccelerator,
    /// A kernel uses Rust that cannot be translated.
    Untranslatable,
    /// A kernel needs something that the device lacks.
    Unsupported,
    /// The device is listed, but could not be opened.
    DeviceUnavailable,
    /// The driver's compiler refused a kernel.
    BuildFailed,
    /// The driver's compiler crashed or exited.
    CompilerCrashed,
    /// The driver's compiler did not finish in time.
    BuildTimedOut,
    /// The device or the host has too little memory.
    OutOfMemory,
    /// A copy between the host and a device failed.
    TransferFailed,
    /// The device failed while it had work queued.
    DeviceLost,
    /// The driver refused some other call.
    Driver,
    /// A bug in amp.
    Internal,
}

/// What the runtime was doing when it failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Creating the device's context or a queue.
    Opening,
    /// Turning the closure into OpenCL C.
    Translating,
    /// Working out which elements the items of a launch use.
    Analysing,
    /// Comparing what the kernel needs with what the device has.
    Checking,
    /// Running the driver's compiler.
    Building,
    /// Handing the built kernel to the device.
    Loading,
    /// Allocating memory.
    Allocating,
    /// Copying to the device.
    Uploading,
    /// Queueing the kernel.
    Launching,
    /// Running the kernel.
    Running,
    /// Copying from the device.
    Downloading,
    /// Copying within the device.
    Copying,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Opening => "opening the device",
            Self::Translating => "translating the kernel",
            Self::Analysing => "analysing the launch",
            Self::Checking => "checking the kernel's needs",
            Self::Building => "building the kernel",
            Self::Loading => "loading the built kernel",
            Self::Allocating => "allocating memory",
            Self::Uploading => "copying to the device",
            Self::Launching => "launching the kernel",
            Self::Running => "running the kernel",
            Self::Downloading => "copying from the device",
            Self::Copying => "copying within the device",
        })
    }
}
