//! The functions that the loader calls in place of the driver's.
//!
//! Every pointer is the caller's, and is used only as the OpenCL specification says that the real
//! function uses it. That is the safety argument of this whole file.

#![allow(
    unsafe_code,
    unsafe_op_in_unsafe_fn,
    non_snake_case,
    clippy::too_many_arguments
)]

use std::ffi::{CStr, CString, c_char};
use std::sync::OnceLock;
use std::{mem, ptr, slice};

use crate::builds::{self, LOGS, SOURCES};
use crate::state::{
    BUFFERS, FAULTS, Handle, MAPPINGS, UNAWAITED, adopt, failure, is_victim, monopolise, record,
};
use crate::{Disguise, Entry};

const SUCCESS: i32 = 0;
const DEVICE_NOT_AVAILABLE: i32 = -2;
const ALLOCATION_FAILURE: i32 = -4;
const INVALID_VALUE: i32 = -30;
const LAYER_API_VERSION: u32 = 0x4240;
const DEVICE_TYPE: u32 = 0x1000;
const DEVICE_TYPE_GPU: u64 = 1 << 2;
const DEVICE_MAX_PARAMETER_SIZE: u32 = 0x1017;
const DEVICE_MAX_READ_IMAGE_ARGS: u32 = 0x100E;
const DEVICE_SINGLE_FP_CONFIG: u32 = 0x101B;
const FP_ROUND_TO_ZERO: u64 = 1 << 3;
const DRIVER_VERSION: u32 = 0x102D;
const DEVICE_EXTENSIONS: u32 = 0x1030;
const DEVICE_HOST_UNIFIED_MEMORY: u32 = 0x1035;
const PROGRAM_BUILD_LOG: u32 = 0x1183;
const EVENT_STATUS: u32 = 0x11D3;
const RUNNING: i32 = 1;

/// The addresses of the functions below this layer, and of ours.
static BELOW: OnceLock<Vec<usize>> = OnceLock::new();
static OURS: OnceLock<Vec<usize>> = OnceLock::new();

/// Defines a hook for each function, which has the numbered slot in the dispatch table. In its
/// body, the identifier in bars is the real function.
macro_rules! hooks {
    ($($slot:literal $name:ident($($argument:ident: $type:ty),*) -> $result:ty = |$real:ident| $body:expr;)*) => {
        $(unsafe extern "C" fn $name($($argument: $type),*) -> $result {
            let below = BELOW.get().expect("the layer is initialised")[$slot];
            let $real = mem::transmute::<usize, unsafe extern "C" fn($($type),*) -> $result>(below);
            $body
        })*

        fn install(table: &mut [usize]) {
            $(table[$slot] = $name as *const () as usize;)*
        }
    };
}

/// Runs a call that returns a status, unless it is to fail.
fn act(name: &str, subject: Handle, real: impl FnOnce() -> i32) -> i32 {
    failure(name, subject).unwrap_or_else(real)
}

/// The same for a call that may return an event.
unsafe fn enqueue(
    name: &str,
    queue: Handle,
    event: *mut Handle,
    real: impl FnOnce() -> i32,
) -> i32 {
    let status = act(name, queue, real);
    if let (SUCCESS, Some(event)) = (status, event.as_ref()) {
        adopt(*event, is_victim(queue));
        UNAWAITED.lock().insert(*event);
        MAPPINGS.lock().remove(event);
    }
    status
}

/// The same for a call that returns an object.
unsafe fn create(
    name: &str,
    parent: Handle,
    status: *mut i32,
    real: impl FnOnce() -> Handle,
) -> Handle {
    if let Some(failure) = failure(name, parent) {
        return refuse(status, failure);
    }
    let handle = real();
    adopt(handle, is_victim(parent));
    SOURCES.lock().remove(&handle);
    LOGS.lock().remove(&handle);
    handle
}

unsafe fn refuse(status: *mut i32, code: i32) -> Handle {
    if let Some(status) = status.as_mut() {
        *status = code;
    }
    0
}

/// Answers a `clGet*Info` call.
unsafe fn answer(bytes: &[u8], room: usize, value: *mut u8, size: *mut usize) -> i32 {
    if let Some(size) = size.as_mut() {
        *size = bytes.len();
    }
    if !value.is_null() {
        if room < bytes.len() {
            return INVALID_VALUE;
        }
        ptr::copy_nonoverlapping(bytes.as_ptr(), value, bytes.len());
    }
    SUCCESS
}

fn disguised(subject: Handle, property: u32) -> Option<Vec<u8>> {
    FAULTS
        .disguises
        .iter()
        .find_map(|disguise| match (disguise, property) {
            (Disguise::DiscreteGpu, DEVICE_TYPE) => Some(DEVICE_TYPE_GPU.to_ne_bytes().into()),
            (Disguise::DiscreteGpu, DEVICE_HOST_UNIFIED_MEMORY) => Some(vec![0; 4]),
            (Disguise::NoExtensions, DEVICE_EXTENSIONS) => Some(vec![0]),
            (Disguise::ArgumentBytes(bytes), DEVICE_MAX_PARAMETER_SIZE) => {
                Some(bytes.to_ne_bytes().into())
            }
            (Disguise::Images(count), DEVICE_MAX_READ_IMAGE_ARGS) => {
                Some(count.to_ne_bytes().into())
            }
            (Disguise::RoundsToZero, DEVICE_SINGLE_FP_CONFIG) => {
                Some(FP_ROUND_TO_ZERO.to_ne_bytes().into())
            }
            (Disguise::CommandsFail(status), EVENT_STATUS) => Some(status.to_ne_bytes().into()),
            (Disguise::MappingsFail(status), EVENT_STATUS)
                if MAPPINGS.lock().contains(&subject) =>
            {
                Some(status.to_ne_bytes().into())
            }
            (Disguise::OtherDriverVersion, DRIVER_VERSION) => Some(b"other\0".into()),
            _ => None,
        })
}

/// The status with which a blocking read on `queue` is to stop waiting.
fn impatience(queue: Handle) -> Option<i32> {
    FAULTS
        .disguises
        .iter()
        .find_map(|disguise| match *disguise {
            Disguise::ReadsStopWaiting(status) if is_victim(queue) => Some(status),
            _ => None,
        })
}

/// A pointer or a size that is only passed on.
type P = usize;

hooks! {
    2 clGetDeviceIDs(platform: Handle, kind: u64, room: u32, devices: *mut Handle, count: P) -> i32 = |real| {
        builds::risk("clGetDeviceIDs");
        let status = real(platform, kind, room, devices, count);
        if status == SUCCESS && FAULTS.victim < room as usize {
            adopt(*devices.add(FAULTS.victim), true);
        }
        status
    };
    3 clGetDeviceInfo(device: Handle, property: u32, room: usize, value: *mut u8, size: *mut usize) -> i32 = |real|
        act("clGetDeviceInfo", device, || match disguised(device, property).filter(|_| is_victim(device)) {
            Some(bytes) => answer(&bytes, room, value, size),
            None => real(device, property, room, value, size),
        });
    4 clCreateContext(a: P, count: u32, devices: *const Handle, b: P, c: P, status: *mut i32) -> Handle = |real| {
        assert_eq!(count, 1, "a context spans several devices");
        if is_victim(*devices) && FAULTS.disguises.contains(&Disguise::Exclusive) && !monopolise() {
            return refuse(status, DEVICE_NOT_AVAILABLE);
        }
        create("clCreateContext", *devices, status, || real(a, count, devices, b, c, status))
    };
    9 clCreateCommandQueue(context: Handle, a: P, b: u64, status: *mut i32) -> Handle = |real|
        create("clCreateCommandQueue", context, status, || real(context, a, b, status));
    11 clReleaseCommandQueue(queue: Handle) -> i32 = |real| act("clReleaseCommandQueue", queue, || real(queue));
    14 clCreateBuffer(context: Handle, flags: u64, size: usize, host: P, status: *mut i32) -> Handle = |real| {
        let mut buffers = BUFFERS.lock();
        if is_victim(context) && FAULTS.memory.is_some_and(|limit| buffers.values().sum::<usize>() + size > limit) {
            return refuse(status, ALLOCATION_FAILURE);
        }
        let buffer = create("clCreateBuffer", context, status, || real(context, flags, size, host, status));
        if buffer != 0 && is_victim(context) {
            buffers.insert(buffer, size);
            record(&Entry::Allocated(size));
        }
        buffer
    };
    18 clReleaseMemObject(buffer: Handle) -> i32 = |real| {
        BUFFERS.lock().remove(&buffer);
        act("clReleaseMemObject", buffer, || real(buffer))
    };
    26 clCreateProgramWithSource(context: Handle, count: u32, texts: *const *const c_char, lengths: P, status: *mut i32) -> Handle = |real| {
        let name = "clCreateProgramWithSource";
        if !is_victim(context) || count != 1 || lengths != 0 {
            return create(name, context, status, || real(context, count, texts, lengths, status));
        }
        let source = CStr::from_ptr(*texts).to_string_lossy().into_owned();
        let tampered = CString::new(builds::tampered(&source)).expect("the source has no zero byte");
        let program = create(name, context, status, || real(context, 1, &tampered.as_ptr(), 0, status));
        SOURCES.lock().insert(program, source);
        program
    };
    27 clCreateProgramWithBinary(context: Handle, a: u32, b: P, c: P, d: P, e: P, status: *mut i32) -> Handle = |real|
        create("clCreateProgramWithBinary", context, status, || real(context, a, b, c, d, e, status));
    29 clReleaseProgram(program: Handle) -> i32 = |real| act("clReleaseProgram", program, || real(program));
    30 clBuildProgram(program: Handle, a: u32, b: P, options: *const c_char, c: P, d: P) -> i32 = |real| {
        let text = if options.is_null() { c"" } else { CStr::from_ptr(options) };
        let build = || real(program, a, b, options, c, d);
        act("clBuildProgram", program, || builds::strike(program, &text.to_string_lossy()).unwrap_or_else(build))
    };
    32 clGetProgramInfo(program: Handle, a: u32, b: P, c: P, d: P) -> i32 = |real|
        act("clGetProgramInfo", program, || real(program, a, b, c, d));
    33 clGetProgramBuildInfo(program: Handle, device: Handle, property: u32, room: usize, value: *mut u8, size: *mut usize) -> i32 = |real| {
        let log = LOGS.lock().get(&program).filter(|_| property == PROGRAM_BUILD_LOG).cloned();
        act("clGetProgramBuildInfo", program, || match log {
            Some(log) => answer(&log, room, value, size),
            None => real(program, device, property, room, value, size),
        })
    };
    34 clCreateKernel(program: Handle, a: P, status: *mut i32) -> Handle = |real|
        create("clCreateKernel", program, status, || real(program, a, status));
    37 clReleaseKernel(kernel: Handle) -> i32 = |real| act("clReleaseKernel", kernel, || real(kernel));
    38 clSetKernelArg(kernel: Handle, a: u32, b: P, c: P) -> i32 = |real|
        act("clSetKernelArg", kernel, || real(kernel, a, b, c));
    40 clGetKernelWorkGroupInfo(kernel: Handle, a: P, b: u32, c: P, d: P, e: P) -> i32 = |real|
        act("clGetKernelWorkGroupInfo", kernel, || real(kernel, a, b, c, d, e));
    41 clWaitForEvents(count: u32, events: *const Handle) -> i32 = |real|
        act("clWaitForEvents", *events, || {
            UNAWAITED.lock().remove(&*events);
            real(count, events)
        });
    // An event is running until it is waited for, so that the same calls are made in every run.
    42 clGetEventInfo(event: Handle, property: u32, room: usize, value: *mut u8, size: *mut usize) -> i32 = |real|
        act("clGetEventInfo", event, || match disguised(event, property) {
            _ if property != EVENT_STATUS || !is_victim(event) => real(event, property, room, value, size),
            _ if UNAWAITED.lock().contains(&event) => answer(&RUNNING.to_ne_bytes(), room, value, size),
            Some(bytes) => answer(&bytes, room, value, size),
            None => real(event, property, room, value, size),
        });
    44 clReleaseEvent(event: Handle) -> i32 = |real| act("clReleaseEvent", event, || real(event));
    46 clFlush(queue: Handle) -> i32 = |real| act("clFlush", queue, || real(queue));
    // A lost device runs nothing more, so even a failing call leaves the queue empty.
    47 clFinish(queue: Handle) -> i32 = |real| {
        let status = real(queue);
        act("clFinish", queue, || status)
    };
    48 clEnqueueReadBuffer(queue: Handle, a: P, blocks: u32, c: P, d: P, e: P, f: u32, g: P, event: *mut Handle) -> i32 = |real|
        enqueue("clEnqueueReadBuffer", queue, event, || match impatience(queue).filter(|_| blocks != 0) {
            Some(status) => real(queue, a, 0, c, d, e, f, g, event).min(status),
            None => real(queue, a, blocks, c, d, e, f, g, event),
        });
    49 clEnqueueWriteBuffer(queue: Handle, a: P, b: u32, c: P, d: P, e: P, f: u32, g: P, event: *mut Handle) -> i32 = |real|
        enqueue("clEnqueueWriteBuffer", queue, event, || real(queue, a, b, c, d, e, f, g, event));
    56 clEnqueueMapBuffer(queue: Handle, a: P, b: u32, c: u64, d: P, e: P, f: u32, g: P, event: *mut Handle, status: *mut i32) -> P = |real| {
        let mut mapping = 0;
        let code = enqueue("clEnqueueMapBuffer", queue, event, || {
            let mut code = SUCCESS;
            mapping = real(queue, a, b, c, d, e, f, g, event, &raw mut code);
            code
        });
        MAPPINGS.lock().extend(event.as_ref().filter(|_| code == SUCCESS));
        refuse(status, code);
        mapping
    };
    58 clEnqueueUnmapMemObject(queue: Handle, a: P, b: P, c: u32, d: P, event: *mut Handle) -> i32 = |real|
        enqueue("clEnqueueUnmapMemObject", queue, event, || real(queue, a, b, c, d, event));
    59 clEnqueueNDRangeKernel(queue: Handle, a: P, b: u32, c: P, d: P, e: P, f: u32, g: P, event: *mut Handle) -> i32 = |real|
        enqueue("clEnqueueNDRangeKernel", queue, event, || real(queue, a, b, c, d, e, f, g, event));
    50 clEnqueueCopyBuffer(queue: Handle, a: P, b: P, c: P, d: P, e: P, f: u32, g: P, event: *mut Handle) -> i32 = |real|
        enqueue("clEnqueueCopyBuffer", queue, event, || real(queue, a, b, c, d, e, f, g, event));
    86 clEnqueueReadBufferRect(queue: Handle, a: P, b: u32, c: P, d: P, e: P, f: P, g: P, h: P, i: P, j: P, k: u32, l: P, event: *mut Handle) -> i32 = |real|
        enqueue("clEnqueueReadBufferRect", queue, event, || real(queue, a, b, c, d, e, f, g, h, i, j, k, l, event));
    87 clEnqueueWriteBufferRect(queue: Handle, a: P, b: u32, c: P, d: P, e: P, f: P, g: P, h: P, i: P, j: P, k: u32, l: P, event: *mut Handle) -> i32 = |real|
        enqueue("clEnqueueWriteBufferRect", queue, event, || real(queue, a, b, c, d, e, f, g, h, i, j, k, l, event));
    88 clEnqueueCopyBufferRect(queue: Handle, a: P, b: P, c: P, d: P, e: P, f: P, g: P, h: P, i: P, j: u32, k: P, event: *mut Handle) -> i32 = |real|
        enqueue("clEnqueueCopyBufferRect", queue, event, || real(queue, a, b, c, d, e, f, g, h, i, j, k, event));
    105 clEnqueueMarkerWithWaitList(queue: Handle, a: u32, b: P, event: *mut Handle) -> i32 = |real|
        enqueue("clEnqueueMarkerWithWaitList", queue, event, || real(queue, a, b, event));
    102 clEnqueueFillBuffer(queue: Handle, a: P, b: P, c: P, d: P, e: P, f: u32, g: P, event: *mut Handle) -> i32 = |real|
        enqueue("clEnqueueFillBuffer", queue, event, || real(queue, a, b, c, d, e, f, g, event));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(
    property: u32,
    room: usize,
    value: *mut u8,
    size: *mut usize,
) -> i32 {
    match property {
        LAYER_API_VERSION => answer(&100_u32.to_ne_bytes(), room, value, size),
        _ => INVALID_VALUE,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    entries: u32,
    below: *const usize,
    entries_out: *mut u32,
    table_out: *mut *const usize,
) -> i32 {
    let below = BELOW.get_or_init(|| slice::from_raw_parts(below, entries as usize).to_vec());
    let ours = OURS.get_or_init(|| {
        let mut table = below.clone();
        install(&mut table);
        table
    });
    (*entries_out, *table_out) = (entries, ours.as_ptr());
    SUCCESS
}
