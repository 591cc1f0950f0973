//! The programs that the documentation starts from.

use std::sync::LazyLock;

use amp::prelude::*;

use crate::accelerators::ENVIRONMENT;
use crate::harness::everywhere;

fn matmul(va: &[f32], vb: &[f32], vc: &mut [f32], [m, w, n]: [usize; 3]) -> amp::Result<()> {
    let a = ArrayView::new([m, w], va)?;
    let b = ArrayView::new([w, n], vb)?;
    let mut c = ArrayViewMut::new([m, n], vc)?;
    parallel_for_each!(c.extent(), |idx| {
        let mut sum = 0.0;
        for k in 0..w {
            sum += a[[idx[0], k]] * b[[k, idx[1]]];
        }
        c[idx] = sum;
    })?;
    c.synchronize()
}

#[test]
fn matrix_product_on_the_default_accelerator() {
    LazyLock::force(&ENVIRONMENT);
    let mut c = [0.0; 4];
    matmul(
        &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0],
        &[7.0, 8.0, 9.0, 10.0, 11.0, 12.0],
        &mut c,
        [2, 3, 2],
    )
    .unwrap();
    assert_eq!(c, [58.0, 64.0, 139.0, 154.0]);
}

#[test]
fn an_array_starts_zeroed() {
    everywhere(|view| {
        let mut field = Array::<f64, 1>::zeros_on(view, 10_000)?;
        parallel_for_each!(&view, field.extent(), |idx| field[idx] += 2.5)?;
        assert_eq!(field.to_vec()?, [2.5; 10_000]);
        Ok(())
    });
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Particle {
    position: [f32; 3],
    velocity: [f32; 3],
    alive: bool,
}

#[restrict]
impl Particle {
    fn advance(&mut self, dt: f32) {
        for k in 0..3 {
            self.position[k] += self.velocity[k] * dt;
        }
    }
}

#[restrict]
fn norm<T: amp::Float>(x: T, y: T) -> T {
    (x * x + y * y).sqrt()
}

struct Simulation {
    name: String,
    dt: f32,
    particles: Array<Particle, 1>,
}

impl Simulation {
    fn step(&mut self) -> amp::Result<()> {
        parallel_for_each!(self.particles.extent(), |idx| {
            if self.particles[idx].alive && norm(self.dt, 1.0) < 2.0 {
                self.particles[idx].advance(self.dt);
            }
        })
    }
}

#[test]
fn particles_advance() {
    let start = [true, false].map(|alive| Particle {
        position: [0.0; 3],
        velocity: [1.0, 2.0, 4.0],
        alive,
    });
    everywhere(|view| {
        let mut simulation = Simulation {
            name: "two".into(),
            dt: 0.5,
            particles: Array::from_slice_on(view, 2, &start)?,
        };
        simulation.step()?;
        let moved = Particle {
            position: [0.5, 1.0, 2.0],
            ..start[0]
        };
        assert_eq!(
            simulation.particles.to_vec()?,
            [moved, start[1]],
            "{}",
            simulation.name
        );
        Ok(())
    });
}

fn histogram(bytes: &[u8], counts: &mut [u32]) -> amp::Result<()> {
    parallel_for_each!(Extent::new([bytes.len()]).tile([256]).pad(), |t| {
        let mut bins = t.tile_static::<u32, 1>([256]);
        if t.global[0] < bytes.len() {
            bins.atomic(bytes[t.global[0]]).fetch_add(1);
        }
        t.barrier.wait();
        counts.atomic(t.local[0]).fetch_add(bins[t.local]);
    })
}

#[test]
fn a_tiled_histogram() {
    let bytes = Vec::from_iter((0..1000_u32).map(|k| (k * k % 251) as u8));
    let (mut counts, mut expected) = ([0; 256], [0; 256]);
    bytes
        .iter()
        .for_each(|&byte| expected[usize::from(byte)] += 1);
    histogram(&bytes, &mut counts).unwrap();
    assert_eq!(counts, expected);
}
