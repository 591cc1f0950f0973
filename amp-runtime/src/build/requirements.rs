//! Compares what a kernel needs with what a device has, before its driver sees the kernel.

use amp_compiler::{Dialect, Language, Plan, Processor, Program, Target, ir};
use amp_core::Location;

use crate::Accelerator;
use crate::cl::{DeviceInfo, DeviceType};
use crate::error::{Error, ErrorKind, Label, Result, Stage};
use crate::opencl::Device;

/// On a CPU an item's variables are on a thread's stack, and overflowing that ends the process.
const MOST_STACK_BYTES: usize = 1 << 20;
/// OpenCL has no query for this. NVIDIA's limit is 512 KiB, with the compiler's own spills.
const MOST_GPU_PRIVATE_BYTES: usize = 256 << 10;

pub(crate) const MOST_HOST_TILE_ITEMS: usize = 4096;
pub(crate) const MOST_HOST_TILE_BYTES: usize = 16 << 20;

const USE_LESS: &str = "use smaller tiles, and less tile memory";
const USE_A_BUFFER: &str = "keep large tables in a captured `Array`, with a part for each item";

fn most_private_bytes(info: &DeviceInfo) -> usize {
    if info.device_type == DeviceType::Cpu {
        MOST_STACK_BYTES
    } else {
        MOST_GPU_PRIVATE_BYTES
    }
}

/// How much a kernel needs of something, and the Rust that needs most of it.
struct Need<'a> {
    amount: usize,
    location: Option<&'a Location>,
}

/// What is needed or allowed of each thing that is limited.
struct Budget<T> {
    private_bytes: T,
    tile_items: T,
    tile_bytes: T,
    argument_bytes: T,
}

const HOST: Budget<usize> = Budget {
    private_bytes: MOST_STACK_BYTES,
    tile_items: MOST_HOST_TILE_ITEMS,
    tile_bytes: MOST_HOST_TILE_BYTES,
    argument_bytes: usize::MAX,
};

fn budget_of(info: &DeviceInfo) -> Budget<usize> {
    Budget {
        private_bytes: most_private_bytes(info),
        tile_items: info.max_group_size,
        tile_bytes: info.tile_memory,
        argument_bytes: info.max_argument_bytes,
    }
}

/// Something that a kernel needs and an accelerator lacks.
struct Shortfall<'a> {
    need: String,
    location: Option<&'a Location>,
    /// For when no other accelerator has it either.
    help: &'static str,
}

impl<'a> Budget<Need<'a>> {
    fn of(program: &'a Program) -> Self {
        let need = |amount, location: &'a Option<_>| Need {
            amount,
            location: location.as_ref(),
        };
        Self {
            private_bytes: need(program.private_bytes, &program.largest_variable),
            tile_items: need(program.tile_items.unwrap_or(1), &None),
            tile_bytes: need(program.tile_bytes, &program.largest_tile_memory),
            argument_bytes: need(program.argument_bytes(), &None),
        }
    }

    fn beyond(&self, allowed: &Budget<usize>, whose: &str) -> Option<Shortfall<'a>> {
        let rows = [
            (
                "bytes of private memory for each item",
                &self.private_bytes,
                allowed.private_bytes,
                USE_A_BUFFER,
            ),
            (
                "items in a tile",
                &self.tile_items,
                allowed.tile_items,
                USE_LESS,
            ),
            (
                "bytes of tile memory",
                &self.tile_bytes,
                allowed.tile_bytes,
                USE_LESS,
            ),
            (
                "bytes of arguments",
                &self.argument_bytes,
                allowed.argument_bytes,
                USE_A_BUFFER,
            ),
        ];
        let (what, need, limit, help) = rows
            .into_iter()
            .find(|(_, need, limit, _)| need.amount > *limit)?;
        Some(Shortfall {
            need: format!("{} {what}, and the {whose} allows {limit}", need.amount),
            location: need.location,
            help,
        })
    }
}

impl Shortfall<'_> {
    fn into_error(self, help: Option<String>) -> Error {
        let error = Error::new(
            ErrorKind::Unsupported,
            format!("the kernel needs {}", self.need),
        )
        .during(Stage::Checking)
        .note(Label::Help, help.unwrap_or(self.help.into()));
        self.location.into_iter().fold(error, Error::at)
    }
}

/// What the host's limit on private memory applies to.
fn largest_variable_bytes(kernel: &ir::Kernel) -> usize {
    let bytes = |(_, variable): (_, &ir::Variable)| {
        variable.len.unwrap_or(1).saturating_mul(variable.ty.size())
    };
    kernel.variables.iter().map(bytes).max().unwrap_or(0)
}

/// Refuses a launch that could overflow the stack of a host thread, or whose tiles are too large.
pub(crate) fn check_for_host(kernel: &ir::Kernel, plan: &Plan) -> Result<()> {
    let need = |amount| Need {
        amount,
        location: None,
    };
    let needs = Budget {
        private_bytes: need(largest_variable_bytes(kernel)),
        tile_items: need(plan.launch.group_size),
        tile_bytes: need(plan.tile_bytes),
        argument_bytes: need(0),
    };
    needs
        .beyond(&HOST, "host")
        .map_or(Ok(()), |shortfall| Err(shortfall.into_error(None)))
}

fn dialect_of(info: &DeviceInfo) -> Dialect {
    let has_subgroups = ["cl_khr_subgroup_shuffle", "cl_khr_subgroup_ballot"]
        .iter()
        .all(|name| info.has_extension(name));
    if info.is_nvidia() {
        Dialect::Ptx
    } else if has_subgroups && info.version.starts_with("OpenCL 2") {
        Dialect::Khronos(Language::Two)
    } else if has_subgroups && info.version.starts_with("OpenCL 3") {
        Dialect::Khronos(Language::Three)
    } else {
        Dialect::Portable
    }
}

pub(crate) fn target_of(device: &Device, aligned_buffers: bool) -> Target {
    let processor = if device.info.device_type == DeviceType::Cpu {
        Processor::Cpu
    } else {
        Processor::Gpu
    };
    Target {
        processor,
        exact_f32_division: device.info.exact_f32_division,
        aligned_buffers,
        images: false,
        group_size: device.info.max_group_size,
        tile_bytes: device.info.tile_memory,
        compute_units: device.info.compute_units as usize,
        dialect: dialect_of(&device.info),
    }
}

/// The first thing that `program` needs and the device lacks.
fn shortfall<'a>(program: &'a Program, info: &DeviceInfo) -> Option<Shortfall<'a>> {
    let has = |name: &&str| info.has_extension(name);
    let mut requirements = program.requirements.iter();
    match requirements.find(|requirement| !requirement.feature.extensions().iter().all(has)) {
        Some(missing) => Some(Shortfall {
            need: format!("{}, which the device does not have", missing.feature),
            location: Some(&missing.location),
            help: "use numbers of 32 bits",
        }),
        None => Budget::of(program).beyond(&budget_of(info), "device"),
    }
}

pub(super) fn check(kernel: &ir::Kernel, program: &Program, device: &Device) -> Result<()> {
    let Some(missing) = shortfall(program, &device.info) else {
        return Ok(());
    };
    let can_run = |other: &Accelerator| match other.device() {
        Some(other) => shortfall(program, &other.info).is_none(),
        None => {
            let mut needs = Budget::of(program);
            needs.private_bytes.amount = largest_variable_bytes(kernel);
            needs.beyond(&HOST, "host").is_none()
        }
    };
    let able: String = Accelerator::all()
        .into_iter()
        .filter(can_run)
        .map(|other| format!("\n  {other}"))
        .collect();
    let help = (!able.is_empty()).then(|| format!("these accelerators can run it:{able}"));
    Err(missing.into_error(help))
}
