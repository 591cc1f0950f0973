//! Compares what a kernel needs with what a device has, before its driver sees the kernel.

use amp_compiler::{Feature, Processor, Program, Target, ir};
use amp_core::Location;

use crate::Accelerator;
use crate::cl::{DeviceInfo, DeviceType};
use crate::error::{Error, ErrorKind, Label, Result, Stage};
use crate::opencl::Device;

/// On a CPU an item's variables are on a thread's stack, and overflowing that ends the process.
const MOST_STACK_BYTES: usize = 1 << 20;
/// OpenCL has no query for this. NVIDIA's limit is 512 KiB, with the compiler's own spills.
const MOST_GPU_PRIVATE_BYTES: usize = 256 << 10;

const USE_A_BUFFER: &str = "keep large tables in a captured `Array`, with a part for each item";

fn most_private_bytes(info: &DeviceInfo) -> usize {
    if info.device_type == DeviceType::Cpu {
        MOST_STACK_BYTES
    } else {
        MOST_GPU_PRIVATE_BYTES
    }
}

/// Refuses a kernel with a local array that could overflow the stack of a host thread.
pub(crate) fn check_for_host(kernel: &ir::Kernel) -> Result<()> {
    let bytes =
        |variable: &ir::Variable| variable.len.unwrap_or(1).saturating_mul(variable.ty.size());
    match kernel
        .variables
        .iter()
        .map(|(_, variable)| bytes(variable))
        .max()
    {
        Some(bytes) if bytes > MOST_STACK_BYTES => {
            let message = format!(
                "the kernel needs {bytes} bytes of private memory for each item, and the host allows {MOST_STACK_BYTES}"
            );
            Err(Error::new(ErrorKind::Unsupported, message)
                .during(Stage::Checking)
                .note(Label::Help, USE_A_BUFFER))
        }
        _ => Ok(()),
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
    }
}

/// The first thing that `program` needs and the device lacks, and the Rust that needs it.
fn shortfall<'a>(
    program: &'a Program,
    info: &DeviceInfo,
) -> Option<(String, Option<&'a Location>)> {
    let has = |feature| match feature {
        Feature::F64 => info.has_f64(),
    };
    if let Some(missing) = program
        .requirements
        .iter()
        .find(|requirement| !has(requirement.feature))
    {
        return Some((
            format!("{}, which the device does not have", missing.feature),
            Some(&missing.location),
        ));
    }
    let budgets = [
        (
            "private memory for each item",
            program.private_bytes,
            most_private_bytes(info),
            program.largest_variable.as_ref(),
        ),
        (
            "arguments",
            program.argument_bytes(),
            info.max_argument_bytes,
            None,
        ),
    ];
    let (what, needed, limit, location) = budgets
        .into_iter()
        .find(|(_, needed, limit, _)| needed > limit)?;
    Some((
        format!("{needed} bytes of {what}, and the device allows {limit}"),
        location,
    ))
}

pub(super) fn check(program: &Program, device: &Device) -> Result<()> {
    let Some((need, location)) = shortfall(program, &device.info) else {
        return Ok(());
    };
    let can_run = |other: &Accelerator| match other.device() {
        Some(other) => shortfall(program, &other.info).is_none(),
        None => program.private_bytes <= MOST_STACK_BYTES,
    };
    let able: String = Accelerator::all()
        .into_iter()
        .filter(can_run)
        .map(|other| format!("\n  {other}"))
        .collect();
    let help = if able.is_empty() {
        USE_A_BUFFER.into()
    } else {
        format!("these accelerators can run it:{able}")
    };
    let error = Error::new(ErrorKind::Unsupported, format!("the kernel needs {need}"))
        .during(Stage::Checking)
        .note(Label::Help, help);
    Err(location.into_iter().fold(error, Error::at))
}
