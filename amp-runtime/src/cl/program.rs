//! Programs and their kernels.

#![expect(unsafe_code, reason = "calls the driver")]

use std::ffi::{CString, c_void};
use std::ptr;

use ocl::ffi;

use super::query::query;
use super::status::check;
use super::{Buffer, CallError, CallResult, Context, DeviceId, Status};

handle!(ProgramHandle, clReleaseProgram);
handle!(KernelHandle, clReleaseKernel);

/// A program for one device.
pub(crate) struct Program {
    handle: ProgramHandle,
    id: DeviceId,
}

fn c_string(call: &'static str, text: &str) -> CallResult<CString> {
    CString::new(text).map_err(|_| CallError {
        call,
        status: Status::INVALID_VALUE,
    })
}

impl Program {
    pub(crate) fn from_source(context: &Context, source: &str) -> CallResult<Self> {
        let source = c_string("clCreateProgramWithSource", source)?;
        // SAFETY: one C string is passed, which the driver copies.
        let handle = unsafe {
            create!(clCreateProgramWithSource(
                context.handle.0,
                1,
                &source.as_ptr(),
                ptr::null()
            ))
        }?;
        Ok(Self {
            handle: ProgramHandle(handle),
            id: context.id,
        })
    }

    /// Drivers crash on a damaged binary, so it must be exactly what [`Self::binary`] returned.
    pub(crate) fn from_binary(context: &Context, binary: &[u8]) -> CallResult<Self> {
        let mut verdict = Status::SUCCESS.code();
        // SAFETY: one device and one binary with its length are passed; the driver copies it.
        let handle = unsafe {
            create!(clCreateProgramWithBinary(
                context.handle.0,
                1,
                &context.id.device,
                &binary.len(),
                &binary.as_ptr(),
                &mut verdict,
            ))
        }?;
        let program = Self {
            handle: ProgramHandle(handle),
            id: context.id,
        };
        check("clCreateProgramWithBinary", verdict).map(|()| program)
    }

    pub(crate) fn build(&self, options: &str) -> CallResult<()> {
        let options = c_string("clBuildProgram", options)?;
        let (program, device) = (self.handle.0, &self.id.device);
        // SAFETY: the handles are live, and with no callback the call ends before it returns.
        unsafe {
            call!(clBuildProgram(
                program,
                1,
                device,
                options.as_ptr(),
                None,
                ptr::null_mut()
            ))
        }
    }

    pub(crate) fn log(&self) -> CallResult<String> {
        query!(clGetProgramBuildInfo(
            self.handle.0,
            self.id.device,
            ffi::CL_PROGRAM_BUILD_LOG
        ))
        .text()
    }

    /// The built program. Some drivers put off generating code until this is asked for.
    pub(crate) fn binary(&self) -> CallResult<Vec<u8>> {
        let size = query!(clGetProgramInfo(
            self.handle.0,
            ffi::CL_PROGRAM_BINARY_SIZES
        ))
        .value()?;
        let mut binary = vec![0u8; size];
        let mut targets = [binary.as_mut_ptr()];
        // SAFETY: the program has one device, and its one target has the size just reported.
        unsafe {
            call!(clGetProgramInfo(
                self.handle.0,
                ffi::CL_PROGRAM_BINARIES,
                size_of_val(&targets),
                targets.as_mut_ptr().cast(),
                ptr::null_mut(),
            ))
        }?;
        Ok(binary)
    }

    pub(crate) fn kernel(&self, name: &str) -> CallResult<Kernel> {
        let name = c_string("clCreateKernel", name)?;
        // SAFETY: the program is live and the name is a C string. The kernel retains the program.
        let handle =
            KernelHandle(unsafe { create!(clCreateKernel(self.handle.0, name.as_ptr())) }?);
        let max_group_size = query!(clGetKernelWorkGroupInfo(
            handle.0,
            self.id.device,
            ffi::CL_KERNEL_WORK_GROUP_SIZE
        ))
        .value()?;
        Ok(Kernel {
            handle,
            max_group_size,
            arguments: Vec::new(),
        })
    }
}

/// A kernel and its arguments. An argument that has not changed is not set again.
pub(crate) struct Kernel {
    pub(super) handle: KernelHandle,
    max_group_size: usize,
    /// What each was last set to: its bytes, or its buffer's serial number. Empty if unknown.
    arguments: Vec<Vec<u8>>,
}

impl Kernel {
    /// The most work-items that one group of this kernel can have.
    pub(crate) fn max_group_size(&self) -> usize {
        self.max_group_size
    }

    #[inline]
    pub(crate) fn set_buffer(&mut self, index: usize, buffer: &Buffer) -> CallResult<()> {
        let handle = &raw const buffer.handle.0;
        // SAFETY: the value is a live buffer's handle.
        unsafe {
            self.set(
                index,
                &buffer.serial().to_ne_bytes(),
                size_of::<ffi::cl_mem>(),
                handle.cast(),
            )
        }
    }

    /// # Safety
    /// The parameter must be passed by value: a driver would take the bytes for a handle otherwise.
    #[inline]
    pub(crate) unsafe fn set_bytes(&mut self, index: usize, bytes: &[u8]) -> CallResult<()> {
        // SAFETY: the value is a slice, and the caller vouches for its meaning.
        unsafe { self.set(index, bytes, bytes.len(), bytes.as_ptr().cast()) }
    }

    /// # Safety
    /// `value` must point to `size` bytes of what the parameter takes.
    #[inline]
    unsafe fn set(
        &mut self,
        index: usize,
        identity: &[u8],
        size: usize,
        value: *const c_void,
    ) -> CallResult<()> {
        if self.arguments.len() <= index {
            self.arguments.resize(index + 1, Vec::new());
        }
        let last = &mut self.arguments[index];
        if last != identity {
            last.clear();
            // SAFETY: `&mut self` keeps other threads off the kernel; the caller vouches for `value`.
            unsafe { call!(clSetKernelArg(self.handle.0, index as u32, size, value)) }?;
            last.extend_from_slice(identity);
        }
        Ok(())
    }
}
