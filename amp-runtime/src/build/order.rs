//! Gets one variant of a kernel onto a device, by simpler code if the driver fails on it.

use std::{fmt, fs};

use amp_compiler::{Fallback, Planner, Program, Target, Variant};
use amp_core::domain::Grid;

use super::cache::digest;
use super::explain::{Attempt, explain};
use super::report::BuildReport;
use super::{Builder, Failure, Job, Loaded, requirements};
use crate::cl::{DeviceType, pocl_specialises};
use crate::error::{Label, Result, warn};
use crate::opencl::Device;
use crate::profile::{Activity, Stopwatch, Work};
use crate::settings;

/// A way round a driver's failure. Each gives the same results as the original, more slowly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Remedy {
    Unoptimised,
    Flags,
    DriverUnoptimised,
}

impl Remedy {
    /// In the order in which they are tried.
    const ALL: [Self; 3] = [Self::Unoptimised, Self::Flags, Self::DriverUnoptimised];

    pub(crate) fn fallback(self) -> Fallback {
        match self {
            Self::Unoptimised => Fallback::Unoptimised,
            Self::Flags | Self::DriverUnoptimised => Fallback::Flags,
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unoptimised => "without amp's optimisations",
            Self::Flags => "with control flow rewritten to flags",
            Self::DriverUnoptimised => "with the driver's optimiser off",
        })
    }
}

impl Job {
    /// The job of building `program` for launches with this local size.
    pub fn new(program: &Program, group_size: usize) -> Self {
        Self {
            source: program.source.clone(),
            options: program.options.clone(),
            entry: program.entry.clone(),
            group_size,
        }
    }
}

/// A variant that a launch wants.
pub(crate) struct Order<'a> {
    pub(crate) device: &'static Device,
    pub(crate) planner: &'a Planner,
    pub(crate) grid: Grid<'a>,
    pub(crate) variant: &'a Variant,
    pub(crate) group_size: usize,
    pub(crate) target: Target,
}

impl Order<'_> {
    /// The loaded kernel, and the remedy if it is not the variant that was wanted. A remedy that
    /// has served another variant is tried first.
    pub(crate) fn fulfil(&self, known: Option<Remedy>) -> Result<(Option<Remedy>, Loaded)> {
        let wanted = self.generate(self.variant, self.target, None)?;

        // With a longer time limit the original deserves another try.
        let (cache, limit) = (
            &self.device.builder.cache,
            format!("{:?}", settings::build_timeout()?),
        );
        let memo_key = ["remedy", &wanted.source, &wanted.options, &limit];
        let memo = cache.get(&memo_key);
        let is_memo = |remedy: &Remedy| memo.as_deref() == Some(&[*remedy as u8]);
        if let Some(remedy) = known.or_else(|| Remedy::ALL.into_iter().find(is_memo))
            && let Ok(loaded) = self.load(&self.remedied(remedy)?, Some(remedy))?
        {
            return Ok((Some(remedy), loaded));
        }

        let mut attempts = match self.load(&wanted, None)? {
            Ok(loaded) => return Ok((None, loaded)),
            Err(failure) => vec![Attempt {
                remedy: None,
                program: wanted.clone(),
                failure,
            }],
        };
        for remedy in Remedy::ALL {
            let program = self.remedied(remedy)?;
            match self.load(&program, Some(remedy))? {
                Ok(loaded) => {
                    cache.put(&memo_key, &[remedy as u8]);
                    self.warn_of(remedy, &attempts[0].failure);
                    return Ok((Some(remedy), loaded));
                }
                Err(failure) => attempts.push(Attempt {
                    remedy: Some(remedy),
                    program,
                    failure,
                }),
            }
        }

        let error = explain(&attempts);
        let kernel = self.planner.specialise(self.variant)?;
        let report = BuildReport::new(
            self.device,
            kernel,
            self.target,
            Job::new(&wanted, self.group_size),
            attempts.swap_remove(0).failure,
        );
        Err(match report.file() {
            Ok(path) => error
                .note(Label::Help, "`cargo amp reduce` on the report finds the Rust lines that cause this")
                .note(Label::Help, "`cargo amp anonymise` makes a copy of the report without your names, to send to the driver's vendor")
                .with_report(path),
            Err(cause) => error.note(Label::Note, format!("no report could be saved: {cause}")),
        })
    }

    fn remedied(&self, remedy: Remedy) -> Result<Program> {
        let variant = self
            .planner
            .fallback(self.variant, self.grid, remedy.fallback())
            .variant;
        // It will serve every later launch, whatever its buffers.
        let target = Target {
            aligned_buffers: false,
            images: false,
            ..self.target
        };
        self.generate(&variant, target, Some(remedy))
    }

    fn generate(
        &self,
        variant: &Variant,
        target: Target,
        remedy: Option<Remedy>,
    ) -> Result<Program> {
        let mut program = self.planner.generate(variant, &target)?;
        // Oclgrind misreads some of what its own optimiser makes, such as a `switch` on two bits.
        let is_simulator = self.device.info.device_type == DeviceType::Simulator;
        if is_simulator || remedy == Some(Remedy::DriverUnoptimised) {
            program.options.push_str(" -cl-opt-disable");
        }
        Ok(program)
    }

    /// The outer error is one that other code would not get round.
    fn load(&self, program: &Program, remedy: Option<Remedy>) -> Result<Result<Loaded, Failure>> {
        let group_size = remedy.map_or(self.group_size, |remedy| {
            self.planner
                .fallback(self.variant, self.grid, remedy.fallback())
                .group_size
        });
        self.with_binary(program, group_size, |binary| {
            Loaded::new(self.device, program, binary)
        })
    }

    /// The program and its binary, if the driver builds it at the first attempt. With a helper,
    /// this leaves the driver in this process alone, so it can be going on when the process ends.
    pub(crate) fn build_only(&self) -> Option<(Program, Vec<u8>)> {
        let program = self.generate(self.variant, self.target, None);
        let built = program.and_then(|program| {
            let binary =
                self.with_binary(&program, self.group_size, |binary| Ok(binary.to_vec()))?;
            Ok(binary.ok().map(|binary| (program, binary)))
        });
        built
            .inspect_err(|error| tracing::info!(%error, "a variant is left out"))
            .ok()?
    }

    /// Gives `accept` the binary from the cache, and if that fails, one that is built afresh.
    fn with_binary<T>(
        &self,
        program: &Program,
        group_size: usize,
        accept: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<Result<T, Failure>> {
        requirements::check(self.planner.kernel(), program, self.device)?;
        dump(program);
        // Only PoCL's binaries depend on it.
        let shape = if self.device.info.is_pocl() && pocl_specialises() {
            group_size.to_string()
        } else {
            String::new()
        };
        let Builder {
            cache, failures, ..
        } = &self.device.builder;
        let key = ["binary", &program.source, &program.options, &shape];
        let kernel = self.planner.kernel();
        let _span = tracing::debug_span!(
            "build",
            kernel = kernel.name,
            location = %kernel.location,
            accelerator = %self.device
        )
        .entered();
        let describe = |work| {
            let mut activity = Activity::on_kernels(work, &[kernel], self.device);
            activity.method = Some(self.variant.to_string());
            activity
        };
        if let Some(binary) = cache.get(&key) {
            self.device.context()?;
            let stopwatch = Stopwatch::start();
            match accept(&binary) {
                Ok(loaded) => {
                    stopwatch.stop(|| describe(Work::CacheHit));
                    return Ok(Ok(loaded));
                }
                Err(error) => {
                    tracing::info!(%error, "a cached binary was refused, and is built again")
                }
            }
        }
        let limit = settings::build_timeout()?;
        if let Some(failure) = failures.recall(cache, &key, limit) {
            return Ok(Err(failure));
        }
        tracing::debug!(entry = program.entry, device = %self.device, "building");
        let stopwatch = Stopwatch::start();
        let built = Builder::build(self.device, &Job::new(program, group_size))?;
        stopwatch.stop(|| describe(Work::Build));
        let binary = match built {
            Ok(binary) => binary,
            Err(failure) => {
                failures.note(cache, &key, limit, &failure);
                return Ok(Err(failure));
            }
        };
        let loaded = accept(&binary)?;
        cache.put(&key, &binary);
        Ok(Ok(loaded))
    }

    fn warn_of(&self, remedy: Remedy, original: &Failure) {
        let (kernel, device) = (self.planner.kernel(), self.device);
        warn(format_args!(
            "the kernel in `{}` at {} was built {remedy} for {device}, and may run more slowly; at first {}",
            kernel.name, kernel.location, original.ending
        ));
    }
}

/// Writes the source where the user has asked to see it.
fn dump(program: &Program) {
    let Some(folder) = settings::dump_dir() else {
        return;
    };
    let path = folder.join(format!(
        "{:.120}-{:.8}.cl",
        program.entry,
        digest([program.source.as_bytes()]).to_hex()
    ));
    if let Err(cause) = fs::create_dir_all(&folder).and_then(|()| fs::write(&path, &program.source))
    {
        warn(format_args!("cannot write {}: {cause}", path.display()));
    }
}
