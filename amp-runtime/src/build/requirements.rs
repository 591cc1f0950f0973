//! Compares what a kernel needs with what a device has, before its driver sees the kernel.

use amp_compiler::{Feature, Processor, Program, Target};
use amp_core::Location;

use crate::Accelerator;
use crate::cl::{DeviceInfo, DeviceType};
use crate::error::{Error, ErrorKind, Label, Result, Stage};
use crate::opencl::Device;

/// OpenCL has no query for an item's private memory, and drivers crash beyond their limit. A CPU's
/// items live on a thread's stack; NVIDIA's limit is 512 KiB, with the compiler's own spills.
fn most_private_bytes(info: &DeviceInfo) -> usize {
    if info.device_type == DeviceType::Cpu {
        1 << 20
    } else {
        256 << 10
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
    let can_run = |other: &Accelerator| {
        other
            .device()
            .is_none_or(|other| shortfall(program, &other.info).is_none())
    };
    let able: String = Accelerator::all()
        .into_iter()
        .filter(can_run)
        .map(|other| format!("\n  {other}"))
        .collect();
    let error = Error::new(ErrorKind::Unsupported, format!("the kernel needs {need}"))
        .during(Stage::Checking)
        .note(Label::Help, format!("these accelerators can run it:{able}"));
    Err(location.into_iter().fold(error, Error::at))
}
