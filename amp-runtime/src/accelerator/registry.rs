//! Finds the accelerators once, and chooses among them.

use std::cmp::Reverse;
use std::sync::{LazyLock, OnceLock};

use parking_lot::RwLock;

use super::{Accelerator, AcceleratorKind, AcceleratorView, survey};
use crate::cl::{POCL, Platform, Unusable};
use crate::error::{Error, ErrorKind, Label, Result};
use crate::opencl::Device;
use crate::settings;

pub(super) struct Entry {
    /// `None` for those that are built in.
    pub(super) device: Option<Device>,
    pub(super) default_view: OnceLock<AcceleratorView>,
}

pub(super) static HOST: Entry = Entry {
    device: None,
    default_view: OnceLock::new(),
};

pub(super) static REFERENCE: Entry = Entry {
    device: None,
    default_view: OnceLock::new(),
};

/// A driver, which is started only if one of its devices might be wanted.
struct Driver {
    platform: Platform,
    position: usize,
    entries: OnceLock<Vec<Result<Entry, Unusable>>>,
}

static DRIVERS: LazyLock<Vec<Result<Driver, Unusable>>> = LazyLock::new(|| {
    let mut positions = 0..;
    let enter = |found: Result<_, Unusable>| {
        Ok(Driver {
            platform: found.inspect_err(|problem| tracing::info!("{problem}"))?,
            position: positions.next().unwrap_or_default(),
            entries: OnceLock::new(),
        })
    };
    survey::platforms().into_iter().map(enter).collect()
});

static DEFAULT: RwLock<Option<Accelerator>> = RwLock::new(None);

impl Driver {
    fn entries(&self) -> &[Result<Entry, Unusable>] {
        self.entries.get_or_init(|| {
            let enter = |found: Result<_, Unusable>| {
                Ok(Entry {
                    device: Some(found.inspect_err(|problem| tracing::info!("{problem}"))?),
                    default_view: OnceLock::new(),
                })
            };
            let devices = survey::devices(&self.platform, self.position);
            devices.into_iter().map(enter).collect()
        })
    }

    fn devices(&'static self) -> impl Iterator<Item = Accelerator> {
        self.entries().iter().flatten().map(Accelerator)
    }
}

fn drivers() -> impl Iterator<Item = &'static Driver> {
    DRIVERS.iter().flatten()
}

/// Smaller is better. Vendors count compute units differently, so a GPU with memory of its own
/// beats one without, whatever their counts. PoCL reaches a GPU only through its vendor's software,
/// and so less well than the vendor's driver.
fn rank(accelerator: &Accelerator) -> impl Ord + use<> {
    let details = accelerator.info().map(|info| {
        let throughput = u64::from(info.compute_units) * u64::from(info.clock_mhz);
        (
            info.is_pocl(),
            info.shares_host_memory,
            Reverse((throughput, info.memory)),
        )
    });
    (accelerator.kind(), details)
}

fn devices() -> impl Iterator<Item = Accelerator> {
    let mut devices: Vec<_> = drivers().flat_map(Driver::devices).collect();
    devices.sort_by_key(rank);
    devices.into_iter()
}

pub(super) fn all() -> impl Iterator<Item = Accelerator> {
    devices().chain([Accelerator::host()])
}

pub(super) fn unusable() -> Vec<Unusable> {
    let of_devices = drivers()
        .flat_map(Driver::entries)
        .filter_map(|entry| entry.as_ref().err());
    DRIVERS
        .iter()
        .filter_map(|driver| driver.as_ref().err())
        .chain(of_devices)
        .cloned()
        .collect()
}

fn best_gpu() -> Option<Accelerator> {
    let is_gpu = |device: &Accelerator| device.kind() == AcceleratorKind::Gpu;
    let of_vendors = drivers()
        .filter(|driver| driver.platform.name != POCL)
        .flat_map(Driver::devices);
    of_vendors
        .filter(is_gpu)
        .min_by_key(rank)
        .or_else(|| devices().find(is_gpu))
}

fn at_path(path: &str) -> Option<Accelerator> {
    let driver = drivers().nth(path.split(':').nth(1)?.parse().ok()?)?;
    driver.devices().find(|device| device.device_path() == path)
}

pub(super) fn find(choice: &str) -> Result<Accelerator> {
    let wanted = choice.trim().to_lowercase();
    let has = |name: &str| name.to_lowercase().contains(&wanted);
    let found = match wanted.as_str() {
        "" => None,
        "host" => Some(Accelerator::host()),
        "reference" => Some(Accelerator::reference()),
        "gpu" => best_gpu(),
        "opencl" => devices().next(),
        _ => at_path(&wanted)
            .or_else(|| devices().find(|device| has(device.description())))
            .or_else(|| devices().find(|device| device.platform().is_some_and(has))),
    };
    found.ok_or_else(|| {
        let choices: String = all()
            .map(|accelerator| format!("\n  {accelerator}"))
            .collect();
        let help = match wanted.as_str() {
            "gpu" | "opencl" => format!(
                "run `cargo amp doctor` to see why there is none, or use one of these:{choices}"
            ),
            _ => format!(
                "use `gpu`, `opencl`, `reference`, or a path or part of a name from these:{choices}"
            ),
        };
        let error = Error::new(
            ErrorKind::NoAccelerator,
            format!("no accelerator matches {choice:?}"),
        );
        unusable()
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
