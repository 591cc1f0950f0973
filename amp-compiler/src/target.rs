use serde::{Deserialize, Serialize};

/// What a device offers, as far as it changes the code to run there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    /// Decides how items are dealt to work-items.
    pub processor: Processor,
    /// Whether it has `CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT`. If not, they are done in software.
    pub exact_f32_division: bool,
    /// Whether every buffer of the launch starts at a multiple of 16 bytes. Host slices that are
    /// used in place need not.
    pub aligned_buffers: bool,
    /// Whether the launch has an image for each buffer that has a format for one.
    pub images: bool,
    /// The most work-items in a work-group.
    pub group_size: usize,
    /// The bytes of local memory that a work-group can have.
    pub tile_bytes: usize,
    /// How many work-groups it can run side by side, if each has a core to itself.
    pub compute_units: usize,
    /// What it has beyond OpenCL C 1.2.
    pub dialect: Dialect,
}

/// A way to reach what OpenCL C 1.2 lacks, such as subgroups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Dialect {
    /// None: it is emulated.
    Portable,
    /// NVIDIA's inline assembly.
    Ptx,
    /// The Khronos extensions for shuffles and ballots, in this version of the language.
    Khronos(Language),
}

/// A version of OpenCL C that can have subgroups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Language {
    /// 2.0
    Two,
    /// 3.0
    Three,
}

/// The kind of hardware behind a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Processor {
    /// Fastest when neighbouring work-items touch neighbouring 16-byte pieces of memory.
    Gpu,
    /// Fastest when each work-item loops over a long run of items.
    Cpu,
}
