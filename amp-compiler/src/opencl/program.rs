use std::fmt;

use crate::ir::{BufferId, Location, ParameterId, Scalar};

/// One kernel in OpenCL C, with what it takes to build and call it.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// The text, in ASCII.
    pub source: String,
    /// The name of its kernel function.
    pub entry: String,
    /// For `clBuildProgram`.
    pub options: String,
    /// The kernel function's arguments, in order.
    pub arguments: Vec<Argument>,
    /// The fields of [`Argument::Scalars`], largest first so that there is no padding between them.
    pub scalars: Vec<(ParameterId, Scalar)>,
    /// The contents of [`Argument::Tables`].
    pub tables: Vec<u8>,
    /// The least size of [`Argument::Fault`].
    pub fault_bytes: usize,
    /// What it needs that a device may lack. Check these before building.
    pub requirements: Vec<Requirement>,
    /// The bytes of each work-item's variables.
    pub private_bytes: usize,
    /// Where the largest variable is first used, if there are any.
    pub largest_variable: Option<Location>,
    /// How many items a tile has, if the domain is tiled.
    pub tile_items: Option<usize>,
    /// The bytes of each work-group's local memory.
    pub tile_bytes: usize,
    /// Where the largest part of that is first used, if there is any.
    pub largest_tile_memory: Option<Location>,
    /// The origin of each line of `source`.
    pub(super) lines: Vec<Option<Location>>,
}

impl Program {
    /// The Rust behind a line of the source, counted from 1 as build logs do.
    pub fn location_of_line(&self, line: usize) -> Option<&Location> {
        self.lines.get(line.checked_sub(1)?)?.as_ref()
    }

    /// The most argument space that it takes, to compare with `CL_DEVICE_MAX_PARAMETER_SIZE`.
    pub fn argument_bytes(&self) -> usize {
        let size = |argument: &Argument| match argument {
            Argument::Scalars => self.scalars.iter().map(|(_, ty)| ty.size()).sum(),
            _ => size_of::<u64>(),
        };
        self.arguments
            .iter()
            .map(|argument| size(argument).next_multiple_of(size_of::<u64>()))
            .sum()
    }
}

/// What to pass for one argument of a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// Memory that starts at the buffer's element 0 and reaches the end of what is touched.
    Buffer(BufferId),
    /// An image with the buffer's elements, in its [`ImageFormat`](crate::ir::ImageFormat).
    Image(BufferId),
    /// The bytes from [`Launch::pack`](crate::Launch::pack). Drivers charge for each argument of a
    /// launch, so all the scalars are one struct.
    Scalars,
    /// A read-only buffer that holds [`Program::tables`].
    Tables,
    /// A buffer of [`Program::fault_bytes`] zeros. See [`report::decode_fault`](crate::report::decode_fault).
    Fault,
    /// A buffer that starts with [`report::log_header`](crate::report::log_header).
    Log,
}

/// Something that a kernel needs of a device, and the first Rust that needs it.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    /// What is needed.
    pub feature: Feature,
    /// Where.
    pub location: Location,
}

/// An optional part of OpenCL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Double precision.
    F64,
    /// Atomics on numbers of 64 bits.
    Atomics64,
}

impl Feature {
    /// The extensions that make it up.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::F64 => &["cl_khr_fp64"],
            Self::Atomics64 => &["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"],
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::F64 => "f64",
            Self::Atomics64 => "64-bit atomics",
        })
    }
}
