//! Turning a picture by sampling it, against OpenCL C that uses the hardware's filter.
#![allow(unsafe_code)]

use amp::AcceleratorKind;
use amp::graphics::*;
use amp::prelude::*;
use ocl::enums::{ImageChannelDataType, ImageChannelOrder, MemObjectType};

use crate::Result;
use crate::measure::{header, race, random, repeat, row};
use crate::raw::Raw;

const SINE: f32 = 0.6;
const COSINE: f32 = 0.8;
/// In levels. The hardware's weights may have only eight bits.
const TOLERANCE: u8 = 2;

fn turn(picture: &Texture<Rgba8>, turned: &mut Texture<Rgba8>) -> amp::Result<()> {
    let (source, mut target) = (picture.view(), turned.view_mut());
    let scale = 1.0 / source.extent()[0] as f32;
    parallel_for_each!(target.extent(), |index| {
        let offset = (Float2::new(index[1] as f32, index[0] as f32) + 0.5) * scale - 0.5;
        let point = offset * COSINE + Float2::new(-offset.y, offset.x) * SINE + 0.5;
        target[index].set(source.sample(point));
    })
}

pub fn run(device: Accelerator) -> Result {
    let (on, raw) = (device.default_view(), Raw::on(device)?);
    let program = raw.build(include_str!("textures.cl"), "")?;
    header(&[
        "Turning an `Rgba8` picture",
        "amp",
        "Hardware filter",
        "Speed",
    ]);
    let sides = if device.kind() == AcceleratorKind::Gpu {
        [8192, 1024]
    } else {
        [1024, 256]
    };
    for side in sides {
        let bytes = random(4 * side * side, 1, |rng| rng.u8(..));
        let (mut picture, mut turned) = (
            Texture::zeros_on(&on, [side; 2])?,
            Texture::zeros_on(&on, [side; 2])?,
        );
        picture
            .view_mut()
            .reinterpret_as_mut()?
            .copy_from_slice(&bytes)?;

        let image = ocl::Image::<u8>::builder()
            .channel_order(ImageChannelOrder::Rgba)
            .channel_data_type(ImageChannelDataType::UnormInt8)
            .image_type(MemObjectType::Image2d)
            .dims([side; 2])
            .copy_host_slice(&bytes)
            .queue(raw.queue.clone())
            .build()?;
        let output = raw.buffer(&bytes)?;
        let mut builder = ocl::Kernel::builder();
        builder
            .program(&program)
            .name("turn")
            .queue(raw.queue.clone());
        builder
            .global_work_size([side; 2])
            .local_work_size([16; 2])
            .arg(&image)
            .arg(&output);
        let kernel = builder
            .arg(1.0 / side as f32)
            .arg(SINE)
            .arg(COSINE)
            .build()?;

        let [ours, theirs] = race([
            &mut |times| repeat(times, || turn(&picture, &mut turned)).and(Ok(on.wait()?)),
            &mut |times| {
                // SAFETY: the buffer has four bytes for each work-item.
                repeat(times, || unsafe { kernel.enq() })?;
                Ok(raw.queue.finish()?)
            },
        ])?;
        let (found, mut expected) = (turned.level(0)?.reinterpret_as::<u8>()?.to_vec()?, bytes);
        output.read(&mut expected).enq()?;
        if found
            .iter()
            .zip(expected)
            .any(|(&ours, theirs)| ours.abs_diff(theirs) > TOLERANCE)
        {
            return Err("the two turned pictures differ".into());
        }
        row(&format!("{side} by {side}"), ours, theirs);
        if device.is_emulated() && side == sides[1] {
            let host = Accelerator::host().default_view();
            let picture = Texture::from_slice_on(&host, [side; 2], &picture.to_vec()?)?;
            let mut turned = Texture::zeros_on(&host, [side; 2])?;
            let [ours] = race([&mut |times| repeat(times, || turn(&picture, &mut turned))])?;
            row("the same, with amp on `host`", ours, theirs);
        }
    }
    Ok(())
}
