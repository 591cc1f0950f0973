//! Hand-written OpenCL, through `ocl`, as a peer.

#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use amp::Accelerator;
use ocl::{Buffer, Context, Device, Kernel, OclPrm, Platform, Program, Queue};

use crate::Result;

const GROUP: usize = 256;

const SAXPY: &str = "
#pragma OPENCL FP_CONTRACT OFF
kernel void saxpy(ulong n, float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}";

pub struct Raw {
    device: Device,
    context: Context,
    pub queue: Queue,
}

/// A saxpy kernel with its arguments set.
pub struct Saxpy {
    kernel: Kernel,
    global: usize,
}

impl Raw {
    pub fn on(accelerator: Accelerator) -> Result<Self> {
        Self::at(&accelerator.device_path())
    }

    /// Opens the device with this [`Accelerator::device_path`].
    pub fn at(path: &str) -> Result<Self> {
        let numbers: Vec<usize> = path
            .split(':')
            .skip(1)
            .map(str::parse)
            .collect::<std::result::Result<_, _>>()?;
        let platform = Platform::list()[numbers[0]];
        let device = Device::list_all(platform)?[numbers[1]];
        let context = Context::builder()
            .platform(platform)
            .devices(device)
            .build()?;
        Ok(Self {
            device,
            queue: Queue::new(&context, device, None)?,
            context,
        })
    }

    pub fn buffer<T: OclPrm>(&self, contents: &[T]) -> Result<Buffer<T>> {
        Ok(Buffer::builder()
            .queue(self.queue.clone())
            .len(contents.len())
            .copy_host_slice(contents)
            .build()?)
    }

    /// Builds saxpy from its source, or from an earlier build's binary.
    pub fn program(&self, binary: Option<&[u8]>) -> Result<Program> {
        let options = std::ffi::CString::default();
        Ok(match binary {
            Some(binary) => {
                Program::with_binary(&self.context, &[self.device], &[binary], &options)?
            }
            None => self.build(SAXPY, "")?,
        })
    }

    pub fn build(&self, source: &str, options: &str) -> Result<Program> {
        let mut builder = Program::builder();
        Ok(builder
            .src(source)
            .cmplr_opt(options)
            .devices(self.device)
            .build(&self.context)?)
    }

    pub fn saxpy(
        &self,
        program: &Program,
        a: f32,
        x: &Buffer<f32>,
        y: &Buffer<f32>,
    ) -> Result<Saxpy> {
        let len = x.len().min(y.len());
        let mut kernel = Kernel::builder();
        kernel.program(program).name("saxpy");
        // SAFETY: the arguments are of the kernel's types, which a binary no longer records.
        unsafe { kernel.disable_arg_type_check() };
        let kernel = kernel.arg(len as u64).arg(a).arg(x).arg(y).build()?;
        Ok(Saxpy {
            kernel,
            global: len.next_multiple_of(GROUP),
        })
    }

    /// One bare `clEnqueueNDRangeKernel`.
    pub fn enqueue(&self, Saxpy { kernel, global }: &Saxpy) -> Result {
        // SAFETY: the kernel holds its buffers, and stays within the shorter one.
        let status = unsafe {
            ocl::ffi::clEnqueueNDRangeKernel(
                self.queue.as_ptr(),
                kernel.as_ptr(),
                1,
                null(),
                global,
                &GROUP,
                0,
                null(),
                null_mut(),
            )
        };
        match status {
            0 => Ok(()),
            _ => Err(format!("clEnqueueNDRangeKernel returned {status}").into()),
        }
    }
}
