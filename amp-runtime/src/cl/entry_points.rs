//! Every function of OpenCL 1.0 to 3.0, by the shape of its arguments.
//!
//! The empty archive hides the real library from the whole program, so this lists the functions
//! that other crates may call as well as ours.

#![allow(unsafe_code, non_snake_case, clippy::too_many_arguments)]

use super::loader::forward;

/// A pointer, a handle or a size.
type P = *mut std::ffi::c_void;
/// A 32-bit integer.
type I = i32;
/// A 64-bit set of flags.
type L = u64;

forward! {
    clBuildProgram(a P, b I, c P, d P, e P, f P) -> I;
    clCloneKernel(a P, b P) -> P;
    clCompileProgram(a P, b I, c P, d P, e I, f P, g P, h P, i P) -> I;
    clCreateBuffer(a P, b L, c P, d P, e P) -> P;
    clCreateBufferWithProperties(a P, b P, c L, d P, e P, f P) -> P;
    clCreateCommandQueue(a P, b P, c L, d P) -> P;
    clCreateCommandQueueWithProperties(a P, b P, c P, d P) -> P;
    clCreateContext(a P, b I, c P, d P, e P, f P) -> P;
    clCreateContextFromType(a P, b L, c P, d P, e P) -> P;
    clCreateFromGLBuffer(a P, b L, c I, d P) -> P;
    clCreateFromGLRenderbuffer(a P, b L, c I, d P) -> P;
    clCreateFromGLTexture(a P, b L, c I, d I, e I, f P) -> P;
    clCreateFromGLTexture2D(a P, b L, c I, d I, e I, f P) -> P;
    clCreateFromGLTexture3D(a P, b L, c I, d I, e I, f P) -> P;
    clCreateImage(a P, b L, c P, d P, e P, f P) -> P;
    clCreateImage2D(a P, b L, c P, d P, e P, f P, g P, h P) -> P;
    clCreateImage3D(a P, b L, c P, d P, e P, f P, g P, h P, i P, j P) -> P;
    clCreateImageWithProperties(a P, b P, c L, d P, e P, f P, g P) -> P;
    clCreateKernel(a P, b P, c P) -> P;
    clCreateKernelsInProgram(a P, b I, c P, d P) -> I;
    clCreatePipe(a P, b L, c I, d I, e P, f P) -> P;
    clCreateProgramWithBinary(a P, b I, c P, d P, e P, f P, g P) -> P;
    clCreateProgramWithBuiltInKernels(a P, b I, c P, d P, e P) -> P;
    clCreateProgramWithIL(a P, b P, c P, d P) -> P;
    clCreateProgramWithSource(a P, b I, c P, d P, e P) -> P;
    clCreateSampler(a P, b I, c I, d I, e P) -> P;
    clCreateSamplerWithProperties(a P, b P, c P) -> P;
    clCreateSubBuffer(a P, b L, c I, d P, e P) -> P;
    clCreateSubDevices(a P, b P, c I, d P, e P) -> I;
    clCreateUserEvent(a P, b P) -> P;
    clEnqueueAcquireGLObjects(a P, b I, c P, d I, e P, f P) -> I;
    clEnqueueBarrier(a P) -> I;
    clEnqueueBarrierWithWaitList(a P, b I, c P, d P) -> I;
    clEnqueueCopyBuffer(a P, b P, c P, d P, e P, f P, g I, h P, i P) -> I;
    clEnqueueCopyBufferRect(a P, b P, c P, d P, e P, f P, g P, h P, i P, j P, k I, l P, m P) -> I;
    clEnqueueCopyBufferToImage(a P, b P, c P, d P, e P, f P, g I, h P, i P) -> I;
    clEnqueueCopyImage(a P, b P, c P, d P, e P, f P, g I, h P, i P) -> I;
    clEnqueueCopyImageToBuffer(a P, b P, c P, d P, e P, f P, g I, h P, i P) -> I;
    clEnqueueFillBuffer(a P, b P, c P, d P, e P, f P, g I, h P, i P) -> I;
    clEnqueueFillImage(a P, b P, c P, d P, e P, f I, g P, h P) -> I;
    clEnqueueMapBuffer(a P, b P, c I, d L, e P, f P, g I, h P, i P, j P) -> P;
    clEnqueueMapImage(a P, b P, c I, d L, e P, f P, g P, h P, i I, j P, k P, l P) -> P;
    clEnqueueMarker(a P, b P) -> I;
    clEnqueueMarkerWithWaitList(a P, b I, c P, d P) -> I;
    clEnqueueMigrateMemObjects(a P, b I, c P, d L, e I, f P, g P) -> I;
    clEnqueueNDRangeKernel(a P, b P, c I, d P, e P, f P, g I, h P, i P) -> I;
    clEnqueueNativeKernel(a P, b P, c P, d P, e I, f P, g P, h I, i P, j P) -> I;
    clEnqueueReadBuffer(a P, b P, c I, d P, e P, f P, g I, h P, i P) -> I;
    clEnqueueReadBufferRect(a P, b P, c I, d P, e P, f P, g P, h P, i P, j P, k P, l I, m P, n P) -> I;
    clEnqueueReadImage(a P, b P, c I, d P, e P, f P, g P, h P, i I, j P, k P) -> I;
    clEnqueueReleaseGLObjects(a P, b I, c P, d I, e P, f P) -> I;
    clEnqueueSVMFree(a P, b I, c P, d P, e P, f I, g P, h P) -> I;
    clEnqueueSVMMap(a P, b I, c L, d P, e P, f I, g P, h P) -> I;
    clEnqueueSVMMemFill(a P, b P, c P, d P, e P, f I, g P, h P) -> I;
    clEnqueueSVMMemcpy(a P, b I, c P, d P, e P, f I, g P, h P) -> I;
    clEnqueueSVMMigrateMem(a P, b I, c P, d P, e L, f I, g P, h P) -> I;
    clEnqueueSVMUnmap(a P, b P, c I, d P, e P) -> I;
    clEnqueueTask(a P, b P, c I, d P, e P) -> I;
    clEnqueueUnmapMemObject(a P, b P, c P, d I, e P, f P) -> I;
    clEnqueueWaitForEvents(a P, b I, c P) -> I;
    clEnqueueWriteBuffer(a P, b P, c I, d P, e P, f P, g I, h P, i P) -> I;
    clEnqueueWriteBufferRect(a P, b P, c I, d P, e P, f P, g P, h P, i P, j P, k P, l I, m P, n P) -> I;
    clEnqueueWriteImage(a P, b P, c I, d P, e P, f P, g P, h P, i I, j P, k P) -> I;
    clFinish(a P) -> I;
    clFlush(a P) -> I;
    clGetCommandQueueInfo(a P, b I, c P, d P, e P) -> I;
    clGetContextInfo(a P, b I, c P, d P, e P) -> I;
    clGetDeviceAndHostTimer(a P, b P, c P) -> I;
    clGetDeviceIDs(a P, b L, c I, d P, e P) -> I;
    clGetDeviceInfo(a P, b I, c P, d P, e P) -> I;
    clGetEventInfo(a P, b I, c P, d P, e P) -> I;
    clGetEventProfilingInfo(a P, b I, c P, d P, e P) -> I;
    clGetExtensionFunctionAddress(a P) -> P;
    clGetExtensionFunctionAddressForPlatform(a P, b P) -> P;
    clGetGLContextInfoKHR(a P, b I, c P, d P, e P) -> I;
    clGetGLObjectInfo(a P, b P, c P) -> I;
    clGetGLTextureInfo(a P, b I, c P, d P, e P) -> I;
    clGetHostTimer(a P, b P) -> I;
    clGetImageInfo(a P, b I, c P, d P, e P) -> I;
    clGetKernelArgInfo(a P, b I, c I, d P, e P, f P) -> I;
    clGetKernelInfo(a P, b I, c P, d P, e P) -> I;
    clGetKernelSubGroupInfo(a P, b P, c I, d P, e P, f P, g P, h P) -> I;
    clGetKernelWorkGroupInfo(a P, b P, c I, d P, e P, f P) -> I;
    clGetMemObjectInfo(a P, b I, c P, d P, e P) -> I;
    clGetPipeInfo(a P, b I, c P, d P, e P) -> I;
    clGetPlatformIDs(a I, b P, c P) -> I;
    clGetPlatformInfo(a P, b I, c P, d P, e P) -> I;
    clGetProgramBuildInfo(a P, b P, c I, d P, e P, f P) -> I;
    clGetProgramInfo(a P, b I, c P, d P, e P) -> I;
    clGetSamplerInfo(a P, b I, c P, d P, e P) -> I;
    clGetSupportedImageFormats(a P, b L, c I, d I, e P, f P) -> I;
    clLinkProgram(a P, b I, c P, d P, e I, f P, g P, h P, i P) -> P;
    clReleaseCommandQueue(a P) -> I;
    clReleaseContext(a P) -> I;
    clReleaseDevice(a P) -> I;
    clReleaseEvent(a P) -> I;
    clReleaseKernel(a P) -> I;
    clReleaseMemObject(a P) -> I;
    clReleaseProgram(a P) -> I;
    clReleaseSampler(a P) -> I;
    clRetainCommandQueue(a P) -> I;
    clRetainContext(a P) -> I;
    clRetainDevice(a P) -> I;
    clRetainEvent(a P) -> I;
    clRetainKernel(a P) -> I;
    clRetainMemObject(a P) -> I;
    clRetainProgram(a P) -> I;
    clRetainSampler(a P) -> I;
    clSVMAlloc(a P, b L, c P, d I) -> P;
    clSVMFree(a P, b P) -> ();
    clSetCommandQueueProperty(a P, b L, c I, d P) -> I;
    clSetContextDestructorCallback(a P, b P, c P) -> I;
    clSetDefaultDeviceCommandQueue(a P, b P, c P) -> I;
    clSetEventCallback(a P, b I, c P, d P) -> I;
    clSetKernelArg(a P, b I, c P, d P) -> I;
    clSetKernelArgSVMPointer(a P, b I, c P) -> I;
    clSetKernelExecInfo(a P, b I, c P, d P) -> I;
    clSetMemObjectDestructorCallback(a P, b P, c P) -> I;
    clSetProgramReleaseCallback(a P, b P, c P) -> I;
    clSetProgramSpecializationConstant(a P, b I, c P, d P) -> I;
    clSetUserEventStatus(a P, b I) -> I;
    clUnloadCompiler() -> I;
    clUnloadPlatformCompiler(a P) -> I;
    clWaitForEvents(a I, b P) -> I;
}

/// Functions that only other crates call give what the library's own do, or an error without one.
#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::ptr::null_mut;
    use std::sync::LazyLock;

    use libloading::Library;

    use super::*;
    use crate::cl::loader::Missing;

    /// # Safety
    /// `name` must be that of a function of this type, which accepts `argument`.
    unsafe fn call_directly<R: Missing>(name: &str, argument: P) -> R {
        // SAFETY: it is the system's OpenCL loader, and is never unloaded.
        static LIBRARY: LazyLock<Option<Library>> =
            LazyLock::new(|| unsafe { Library::new("libOpenCL.so.1") }.ok());
        // SAFETY: the caller's promise.
        LIBRARY.as_ref().map_or(R::RESULT, |library| unsafe {
            library
                .get::<unsafe extern "system" fn(P) -> R>(name.as_bytes())
                .unwrap()(argument)
        })
    }

    #[test]
    fn an_extension_is_found_by_its_name() {
        for name in [
            c"clGetICDLoaderInfoOCLICD",
            c"clCreateFromGLBuffer",
            c"clNothing",
        ] {
            let name = name.as_ptr().cast_mut().cast();
            // SAFETY: it takes a C string, and returns an address.
            let [found, expected]: [P; 2] = unsafe {
                [
                    clGetExtensionFunctionAddress(name),
                    call_directly("clGetExtensionFunctionAddress", name),
                ]
            };
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn a_platforms_compiler_can_be_unloaded() {
        // Drivers are not safe to start from two threads at once.
        crate::Accelerator::all();
        // SAFETY: it takes a platform, for which a loader accepts or refuses null, and returns a status.
        let [found, expected]: [I; 2] = unsafe {
            [
                clUnloadPlatformCompiler(null_mut()),
                call_directly("clUnloadPlatformCompiler", null_mut()),
            ]
        };
        assert_eq!(found, expected);
    }
}
