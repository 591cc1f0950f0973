//! Flow past a cylinder in a channel, by the lattice-Boltzmann method. The drag is compared with
//! Schäfer and Turek's benchmark of 1996.

mod support;

use std::path::PathBuf;

use amp::algorithms::map_reduce;
use amp::prelude::*;
use clap::Parser;

#[derive(Parser)]
struct Options {
    /// The cylinder's diameter, in tens of cells. The channel is 22 diameters long and 4.1 wide.
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..))]
    size: u32,
    /// Use a Reynolds number of 20 and not 100, so that no vortices are shed.
    #[arg(long)]
    steady: bool,
    #[arg(long, default_value = "cylinder.png")]
    picture: PathBuf,
}

/// Where the particles go in a step, as `[down, right]`. Opposites are as far from either end.
const WAYS: [[isize; 2]; 9] = [
    [-1, -1],
    [-1, 0],
    [-1, 1],
    [0, -1],
    [0, 0],
    [0, 1],
    [1, -1],
    [1, 0],
    [1, 1],
];

/// The mean speed, in cells to a step. It must be well below that of sound, 0.58.
const SPEED: f32 = 0.05;

#[derive(Clone, Copy, Element)]
struct Fluid {
    pressure: f32,
    velocity: [f32; 2],
}

#[restrict]
impl Fluid {
    fn of(particles: [f32; 9]) -> Self {
        let flow = |axis: usize| {
            (0..9)
                .map(|way| particles[way] * WAYS[way][axis] as f32)
                .sum()
        };
        Self {
            pressure: particles.iter().sum(),
            velocity: [flow(0), flow(1)],
        }
    }

    /// The particles that go one way in equilibrium, less those of fluid at rest.
    fn balanced(self, way: usize) -> f32 {
        let ([down, right], [v, u]) = (WAYS[way], self.velocity);
        let weight = 4.0 / (9 << (2 * (down.abs() + right.abs()))) as f32;
        let along = down as f32 * v + right as f32 * u;
        weight * (self.pressure + 3.0 * along + 4.5 * along * along - 1.5 * (u * u + v * v))
    }
}

#[derive(Clone, Copy, Element)]
struct Channel {
    extent: Extent<2>,
    diameter: f32,
}

#[restrict]
impl Channel {
    fn is_cylinder(self, at: Index<2>) -> bool {
        let [y, x] = at.to_array().map(|k| k as f32 + 0.5 - 2.0 * self.diameter);
        4.0 * (x * x + y * y) <= self.diameter * self.diameter
    }

    /// What comes in at the left, where the speed across the channel is a parabola.
    fn inflow(self, row: usize, speed: f32) -> Fluid {
        let y = (row as f32 + 0.5) / self.extent[0] as f32;
        Fluid {
            pressure: 0.0,
            velocity: [0.0, 6.0 * speed * y * (1.0 - y)],
        }
    }
}

#[restrict]
fn particles_at(cells: &Array<f32, 3>, at: Index<2>) -> [f32; 9] {
    std::array::from_fn(|way| cells[[way, at[0], at[1]]])
}

/// Moves each particle on, or bounces it back, and relaxes each cell towards equilibrium.
fn step(
    channel: Channel,
    speed: f32,
    relaxation: f32,
    now: &Array<f32, 3>,
    next: &mut Array<f32, 3>,
) -> amp::Result<()> {
    parallel_for_each!(channel.extent, |at| {
        let arrived: [f32; 9] = std::array::from_fn(|way| {
            let (from, bounced) = (at - WAYS[way], now[[8 - way, at[0], at[1]]]);
            if channel.extent.contains(from) {
                if channel.is_cylinder(from) {
                    bounced
                } else {
                    now[[way, from[0], from[1]]]
                }
            } else if from[0] >= channel.extent[0] {
                bounced
            } else if at[1] == 0 {
                let inflow = channel.inflow(at[0], speed);
                bounced + inflow.balanced(way) - inflow.balanced(8 - way)
            } else {
                Fluid {
                    pressure: 0.0,
                    velocity: Fluid::of(particles_at(now, at)).velocity,
                }
                .balanced(way)
            }
        });
        let (fluid, is_solid) = (Fluid::of(arrived), channel.is_cylinder(at));
        for (way, particles) in arrived.into_iter().enumerate() {
            let relaxed = particles + relaxation * (fluid.balanced(way) - particles);
            next[[way, at[0], at[1]]] = if is_solid { 0.0 } else { relaxed };
        }
    })
}

/// The momentum that the particles give the cylinder as they bounce off, as a coefficient.
fn drag(channel: Channel, cells: &Array<f32, 3>) -> amp::Result<f32> {
    let push = kernel!(|at: Index<2>| {
        let hits = (0..9).filter(|&way| channel.is_cylinder(at + WAYS[way]));
        hits.map(|way| 2.0 * cells[[way, at[0], at[1]]] * WAYS[way][1] as f32)
            .sum::<f32>()
    });
    let near = Extent::new([3 * channel.diameter as usize; 2]);
    let force = map_reduce(near, 0.0, push, kernel!(|a: f32, b: f32| a + b))?;
    Ok(2.0 * force / (SPEED * SPEED * channel.diameter))
}

/// How fast the fluid turns at each cell, in units of the speed over the diameter.
fn vorticity(channel: Channel, cells: &Array<f32, 3>) -> amp::Result<Vec<f32>> {
    let (mut turning, columns) = (vec![0.0; channel.extent.size()], channel.extent[1]);
    parallel_for_each!(channel.extent, |at| {
        let velocity = |step: [isize; 2]| {
            let near = if channel.extent.contains(at + step) {
                at + step
            } else {
                at
            };
            Fluid::of(particles_at(cells, near)).velocity
        };
        let curl =
            velocity([0, 1])[0] - velocity([0, -1])[0] - velocity([1, 0])[1] + velocity([-1, 0])[1];
        turning[at[0] * columns + at[1]] = if channel.is_cylinder(at) {
            f32::NAN
        } else {
            curl / 2.0 * channel.diameter / SPEED
        };
    })?;
    Ok(turning)
}

fn main() -> support::Result {
    let Options {
        size,
        steady,
        picture,
    } = Options::parse();
    if size == 1 && !steady {
        return Err("so coarse a lattice is unstable unless the flow is `--steady`".into());
    }
    let (reynolds, known_drag, diameters) = if steady {
        (20.0, 5.58, 30.0)
    } else {
        (100.0, 3.2, 80.0)
    };
    let [rows, columns] = [41, 220].map(|cells| cells * size as usize);
    let channel = Channel {
        extent: Extent::new([rows, columns]),
        diameter: 10.0 * size as f32,
    };
    let relaxation = 1.0 / (0.5 + 3.0 * SPEED * channel.diameter / reynolds);
    let steps = (diameters * channel.diameter / SPEED) as usize;

    let (mut now, mut next) = (
        Array::zeros([9, rows, columns])?,
        Array::zeros([9, rows, columns])?,
    );
    let mut drags = Vec::new();
    for number in support::with_progress(steps) {
        // A sudden start would leave sound ringing in the channel.
        let ramp = (3.0 * number as f32 / steps as f32).min(1.0);
        step(
            channel,
            SPEED * ramp * ramp * (3.0 - 2.0 * ramp),
            relaxation,
            &now,
            &mut next,
        )?;
        std::mem::swap(&mut now, &mut next);
        if number > steps * 3 / 4 && number % 25 == 0 {
            drags.push(drag(channel, &now)?);
        }
    }

    let shades = vorticity(channel, &now)?
        .into_iter()
        .map(|turning| 0.5 + f64::from(turning) / 8.0);
    support::plot(&picture, [rows, columns], colorous::RED_BLUE, shades)?;
    let mean = drags.iter().sum::<f32>() / drags.len() as f32;
    // The cylinder's edge is a staircase, which is wrong by about a cell.
    let tolerance = known_drag * (0.01 + 1.5 / f64::from(channel.diameter));
    support::check("the drag coefficient", mean.into(), known_drag, tolerance)
}
