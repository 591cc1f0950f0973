//! The tiled examples, against the same algorithms in hand-written OpenCL C.
#![allow(unsafe_code)]

use amp::AcceleratorKind;
use amp::prelude::*;
use ocl::{Buffer, Kernel, Program, SpatialDims};

use crate::Result;
use crate::measure::{check, full_size, header, race, random, repeat, row, size_name};
use crate::raw::Raw;

#[expect(dead_code, reason = "it is an example too")]
#[path = "../../examples/matrix_product.rs"]
mod matrix_product;
#[expect(dead_code, reason = "it is an example too")]
#[path = "../../examples/nbody.rs"]
mod nbody;
#[expect(dead_code, reason = "it is an example too")]
#[path = "../../examples/reduction.rs"]
mod reduction;

struct Bench {
    on: AcceleratorView,
    raw: Raw,
    program: Program,
}

/// A kernel of the peer's, whose arguments are a size, its inputs and its output.
struct Peer<'a> {
    name: &'a str,
    size: usize,
    inputs: &'a [&'a [f32]],
    output_len: usize,
    items: SpatialDims,
    tile: SpatialDims,
}

pub fn run(device: Accelerator) -> Result {
    let raw = Raw::on(device)?;
    let program = raw.build(
        include_str!("tiles.cl"),
        "-cl-fp32-correctly-rounded-divide-sqrt",
    )?;
    let bench = Bench {
        on: device.default_view(),
        raw,
        program,
    };
    let shift = if device.kind() == AcceleratorKind::Gpu {
        0
    } else {
        3
    };
    header(&["Kernel", "amp", "OpenCL C", "Speed"]);
    for side in [4096, 1003] {
        bench.matrix_product(side >> shift)?;
    }
    for bodies in [1 << 17, 50_021] {
        bench.nbody(bodies >> (2 * shift))?;
    }
    for len in [full_size(device), 10_000_019] {
        bench.reduction(len)?;
    }
    Ok(())
}

impl Bench {
    fn matrix_product(&self, side: usize) -> Result {
        let [left, right] = [1, 2].map(|seed| random(side * side, seed, fastrand::Rng::f32));
        let [a, b] =
            [&left, &right].map(|values| Array::from_slice_on(&self.on, [side, side], values));
        let (a, b, mut c) = (a?, b?, Array::zeros_on(&self.on, [side, side])?);
        let peer = Peer {
            name: "matrix_product",
            size: side,
            inputs: &[&left, &right],
            output_len: side * side,
            items: [side.next_multiple_of(matrix_product::TILE); 2].into(),
            tile: [matrix_product::TILE; 2].into(),
        };
        let expected = self.against(&peer, || matrix_product::tiled(&a, &b, &mut c))?;
        check(peer.name, &c.to_vec()?, |i| expected[i])
    }

    fn nbody(&self, count: usize) -> Result {
        let numbers = random(4 * count, 3, fastrand::Rng::f32);
        let bodies = numbers
            .as_chunks()
            .0
            .iter()
            .map(|&[x, y, z, mass]| nbody::Body {
                position: [x, y, z],
                mass,
            });
        let bodies = Array::from_slice_on(&self.on, count, &Vec::from_iter(bodies))?;
        let mut accelerations = Array::zeros_on(&self.on, count)?;
        let peer = Peer {
            name: "nbody",
            size: count,
            inputs: &[&numbers],
            output_len: 3 * count,
            items: count.next_multiple_of(nbody::TILE).into(),
            tile: nbody::TILE.into(),
        };
        let expected = self.against(&peer, || nbody::accelerate(&bodies, &mut accelerations))?;
        check(peer.name, accelerations.to_vec()?.as_flattened(), |i| {
            expected[i]
        })
    }

    fn reduction(&self, len: usize) -> Result {
        let (numbers, tiles) = (
            random(len, 4, fastrand::Rng::f32),
            len.div_ceil(2 * reduction::TILE),
        );
        let (values, mut sums) = (
            Array::from_slice_on(&self.on, len, &numbers)?,
            Array::zeros_on(&self.on, tiles)?,
        );
        let peer = Peer {
            name: "partial_sums",
            size: len,
            inputs: &[&numbers],
            output_len: tiles,
            items: (tiles * reduction::TILE).into(),
            tile: reduction::TILE.into(),
        };
        let expected = self.against(&peer, || reduction::partial_sums(&values, &mut sums))?;
        check(peer.name, &sums.to_vec()?, |i| expected[i])
    }

    /// Prints both times, and gives the peer's output.
    fn against(
        &self,
        peer: &Peer<'_>,
        mut launch: impl FnMut() -> amp::Result<()>,
    ) -> Result<Vec<f32>> {
        let mut output = vec![0.0; peer.output_len];
        let buffers = peer
            .inputs
            .iter()
            .copied()
            .chain([&output[..]])
            .map(|values| self.raw.buffer(values));
        let buffers = buffers.collect::<Result<Vec<Buffer<f32>>>>()?;
        let mut kernel = Kernel::builder();
        kernel
            .program(&self.program)
            .name(peer.name)
            .queue(self.raw.queue.clone());
        kernel
            .global_work_size(peer.items)
            .local_work_size(peer.tile)
            .arg(i32::try_from(peer.size)?);
        // SAFETY: every buffer is of floats, which one kernel takes four at a time.
        unsafe { kernel.disable_arg_type_check() };
        let kernel = buffers
            .iter()
            .fold(&mut kernel, |kernel, buffer| kernel.arg(buffer))
            .build()?;
        let [ours, theirs] = race([
            &mut |times| repeat(times, &mut launch).and(self.on.wait().map_err(Into::into)),
            &mut |times| {
                // SAFETY: the buffers have the sizes that the kernel's first argument implies.
                repeat(times, || unsafe { kernel.enq() })?;
                Ok(self.raw.queue.finish()?)
            },
        ])?;
        row(
            &format!("{}, {}", peer.name, size_name(peer.size)),
            ours,
            theirs,
        );
        buffers[peer.inputs.len()].read(&mut output).enq()?;
        Ok(output)
    }
}
