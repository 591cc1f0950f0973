//! A built kernel on its device.

use amp_compiler::ir::{ParameterId, Scalar};
use amp_compiler::{Argument, Program};
use parking_lot::Mutex;

use super::compile::load;
use crate::cl::{Buffer, Kernel};
use crate::error::{Result, Stage};
use crate::opencl::Device;

pub(crate) struct Loaded {
    /// Locked from its first argument until it is queued.
    pub(crate) kernel: Mutex<Kernel>,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) scalars: Vec<(ParameterId, Scalar)>,
    pub(crate) can_fail: bool,
    pub(crate) prints: bool,
    pub(crate) tables: Option<Buffer>,
    pub(crate) max_group_size: usize,
    /// Whether it runs only with the local size that it was made for.
    pub(crate) needs_whole_groups: bool,
    fault_bytes: usize,
    /// Still zero, because no check failed in the launch that used them.
    clean_fault_records: Mutex<Vec<Buffer>>,
}

impl Loaded {
    pub(crate) fn new(device: &Device, program: &Program, binary: &[u8]) -> Result<Self> {
        let context = device.context()?;
        let kernel = device.with_memory(|| load(context, binary, &program.options, &program.entry));
        let kernel = kernel.map_err(|cause| device.error(Stage::Loading, cause))?;
        let tables = (!program.tables.is_empty())
            .then(|| device.buffer(|context| context.allocate_with(&program.tables)));
        Ok(Self {
            max_group_size: kernel.max_group_size().min(device.info.max_group_size),
            needs_whole_groups: program.tile_items.is_some(),
            kernel: Mutex::new(kernel),
            arguments: program.arguments.clone(),
            scalars: program.scalars.clone(),
            can_fail: program.arguments.contains(&Argument::Fault),
            prints: program.arguments.contains(&Argument::Log),
            tables: tables.transpose()?,
            fault_bytes: program.fault_bytes.max(size_of::<u64>()),
            clean_fault_records: Mutex::default(),
        })
    }

    pub(crate) fn take_fault_record(&self, device: &Device) -> Result<Buffer> {
        let clean = self.clean_fault_records.lock().pop();
        clean.map_or_else(
            || device.buffer(|context| context.allocate_with(&vec![0; self.fault_bytes])),
            Ok,
        )
    }

    pub(crate) fn keep_fault_record(&self, clean: Option<Buffer>) {
        self.clean_fault_records.lock().extend(clean);
    }
}
