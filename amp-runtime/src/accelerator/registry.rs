//! Finds the accelerators once, and chooses among them.

use std::cmp::Reverse;
use std::sync::{LazyLock, OnceLock};

use parking_lot::RwLock;

use super::{Accelerator, AcceleratorKind, AcceleratorView};
use crate::cl::{self, DeviceInfo, Unusable};
use crate::error::{Error, ErrorKind, Label, Result};
use crate::opencl::Device;
use crate::settings;

pub(super) struct Entry {
    /// `None` for the host.
    pub(super) device: Option<Device>,
    pub(super) default_view: OnceLock<AcceleratorView>,
}

pub(super) static HOST: Entry = Entry {
    device: None,
    default_view: OnceLock::new(),
};

struct OpenCl {
    entries: Vec<Entry>,
    unusable: Vec<Unusable>,
}

static OPENCL: LazyLock<OpenCl> = LazyLock::new(|| {
    let mut listing = cl::enumerate();
    listing.devices.sort_by_key(|(_, info)| rank(info));
    for problem in &listing.unusable {
        tracing::info!("{problem}");
    }
    let entries = listing
        .devices
        .into_iter()
        .enumerate()
        .map(|(ordinal, (id, info))| Entry {
            device: Some(Device::new(id, info, ordinal)),
            default_view: OnceLock::new(),
        });
    OpenCl {
        entries: entries.collect(),
        unusable: listing.unusable,
    }
});

static DEFAULT: RwLock<Option<Accelerator>> = RwLock::new(None);

/// Smaller is better. Vendors count compute units differently, so a GPU with memory of its own
/// beats one without, whatever their counts.
fn rank(info: &DeviceInfo) -> impl Ord + use<> {
    let throughput = u64::from(info.compute_units) * u64::from(info.clock_mhz);
    (
        AcceleratorKind::from(info.device_type),
        info.shares_host_memory,
        Reverse((throughput, info.memory)),
    )
}

fn devices() -> impl Iterator<Item = Accelerator> {
    OPENCL.entries.iter().map(Accelerator)
}

pub(crate) fn device_count() -> usize {
    OPENCL.entries.len()
}

pub(super) fn all() -> impl Iterator<Item = Accelerator> {
    devices().chain([Accelerator::host()])
}

pub(super) fn unusable() -> Vec<Unusable> {
    OPENCL.unusable.clone()
}

fn best_gpu() -> Option<Accelerator> {
    devices().find(|device| device.kind() == AcceleratorKind::Gpu)
}

pub(super) fn find(choice: &str) -> Result<Accelerator> {
    let wanted = choice.trim().to_lowercase();
    let has = |name: &str| name.to_lowercase().contains(&wanted);
    let found = match wanted.as_str() {
        "" => None,
        "host" => Some(Accelerator::host()),
        "gpu" => best_gpu(),
        "opencl" => devices().next(),
        _ => (devices().find(|device| device.device_path() == wanted))
            .or_else(|| devices().find(|device| has(device.description())))
            .or_else(|| devices().find(|device| device.platform().is_some_and(has))),
    };
    found.ok_or_else(|| {
        let choices: String = all()
            .map(|accelerator| format!("\n  {accelerator}"))
            .collect();
        let help = format!("use `gpu`, `opencl`, or a path or part of a name from these:{choices}");
        let error = Error::new(
            ErrorKind::NoAccelerator,
            format!("no accelerator matches {choice:?}"),
        );
        OPENCL
            .unusable
            .iter()
            .fold(error.note(Label::Help, help), |error, problem| {
                error.note(Label::Note, problem)
            })
    })
}

pub(crate) fn default() -> Result<Accelerator> {
    if let Some(accelerator) = *DEFAULT.read() {
        return Ok(accelerator);
    }
    let chosen = match settings::variable("AMP_ACCELERATOR") {
        Some(choice) => find(&choice.to_string_lossy())
            .map_err(|error| error.note(Label::Cause, "it is the value of AMP_ACCELERATOR"))?,
        None => best_gpu().unwrap_or_else(Accelerator::host),
    };
    Ok(*DEFAULT.write().get_or_insert(chosen))
}

pub(super) fn set_default(accelerator: Accelerator) {
    *DEFAULT.write() = Some(accelerator);
}
