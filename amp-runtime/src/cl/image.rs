//! Images that kernels read.

#![expect(unsafe_code, reason = "calls the driver")]

use std::ptr::{null, null_mut};

use amp_compiler::ir::ImageFormat;
use ocl::ffi;

use super::{Buffer, CallResult, CommandQueue, Context, DeviceId, Event, Notice};

/// An image's format and size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ImageShape {
    pub(crate) format: ImageFormat,
    /// Its width, height and depth.
    pub(crate) size: [usize; 3],
}

impl ImageShape {
    fn kind(self) -> ffi::cl_mem_object_type {
        [
            ffi::CL_MEM_OBJECT_IMAGE1D,
            ffi::CL_MEM_OBJECT_IMAGE2D,
            ffi::CL_MEM_OBJECT_IMAGE3D,
        ][self.format.rank - 1]
    }

    /// The channel order and the channel type.
    fn codes(self) -> [u32; 2] {
        let orders = [ffi::CL_R, ffi::CL_RG, ffi::CL_RGBA];
        let types = [
            ffi::CL_UNSIGNED_INT8,
            ffi::CL_UNSIGNED_INT16,
            ffi::CL_UNSIGNED_INT32,
        ];
        [
            orders[self.format.channels.ilog2() as usize],
            types[self.format.channel_bytes.ilog2() as usize],
        ]
    }

    /// Whether every device that has images has its format.
    pub(crate) fn has_required_format(self) -> bool {
        self.format.channels == 4
    }
}

impl DeviceId {
    /// How many images one kernel can read.
    pub(crate) fn most_images(self) -> usize {
        self.value::<u32>(ffi::CL_DEVICE_MAX_READ_IMAGE_ARGS)
            .map_or(0, |most| most as usize)
    }

    /// Whether the device has images of this rank and size.
    pub(crate) fn has_images_like(self, shape: ImageShape) -> bool {
        let limits: &[_] = match shape.format.rank {
            3 => &[
                ffi::CL_DEVICE_IMAGE3D_MAX_WIDTH,
                ffi::CL_DEVICE_IMAGE3D_MAX_HEIGHT,
                ffi::CL_DEVICE_IMAGE3D_MAX_DEPTH,
            ],
            _ => &[
                ffi::CL_DEVICE_IMAGE2D_MAX_WIDTH,
                ffi::CL_DEVICE_IMAGE2D_MAX_HEIGHT,
            ],
        };
        let fits = |(&limit, len)| self.value::<usize>(limit).is_ok_and(|most| len <= most);
        // Some drivers refuse a 3D image that is flat.
        let is_flat = shape.format.rank == 3 && shape.size[2] == 1;
        self.flag(ffi::CL_DEVICE_IMAGE_SUPPORT).unwrap_or(false)
            && !is_flat
            && limits.iter().zip(shape.size).all(fits)
    }
}

impl Context {
    pub(crate) fn has_format_of(&self, shape: ImageShape) -> CallResult<bool> {
        let list = |formats: &mut [[u32; 2]]| {
            let (room, mut count) = (formats.len() as u32, 0);
            let out = if room == 0 {
                null_mut()
            } else {
                formats.as_mut_ptr().cast()
            };
            // SAFETY: there is room for so many formats, each of which is two 32-bit codes.
            unsafe {
                call!(clGetSupportedImageFormats(
                    self.handle.0,
                    ffi::CL_MEM_READ_ONLY,
                    shape.kind(),
                    room,
                    out,
                    &mut count
                ))
            }
            .map(|()| count)
        };
        let mut formats = vec![[0; 2]; list(&mut [])? as usize];
        list(&mut formats).map(|_| formats.contains(&shape.codes()))
    }

    /// An image with unspecified contents.
    pub(crate) fn allocate_image(&self, shape: ImageShape) -> CallResult<Buffer> {
        let ([image_width, image_height, image_depth], format) = (shape.size, shape.codes());
        let description = ffi::cl_image_desc {
            image_type: shape.kind(),
            image_width,
            image_height,
            image_depth,
            image_array_size: 0,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: null_mut(),
        };
        // SAFETY: the driver only reads the two descriptions, and no host memory is involved.
        let handle = unsafe {
            create!(clCreateImage(
                self.handle.0,
                ffi::CL_MEM_READ_ONLY,
                format.as_ptr().cast(),
                &description,
                null_mut()
            ))
        }?;
        Ok(Buffer::owning(handle, 0))
    }
}

impl CommandQueue {
    /// Queues a copy of the first bytes of `source` to all of `image`.
    pub(crate) fn fill_image(
        &self,
        source: &Buffer,
        image: &Buffer,
        shape: ImageShape,
        with_event: bool,
    ) -> CallResult<Option<Event>> {
        let (source, image, origin) = (source.handle.0, image.handle.0, [0; 3]);
        // SAFETY: the handles are live, and the driver checks both sizes.
        Notice::queued(with_event).enqueue(|event| unsafe {
            call!(clEnqueueCopyBufferToImage(
                self.0,
                source,
                image,
                0,
                origin.as_ptr(),
                shape.size.as_ptr(),
                0,
                null(),
                event
            ))
        })
    }
}
