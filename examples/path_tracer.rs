//! Renders a room by following random paths of light. It checks itself in a furnace: where every
//! wall glows alike, the brightness is a geometric series, whatever mirrors and glass are inside.

mod support;

use std::path::PathBuf;

use amp::algorithms::map_reduce;
use amp::graphics::Float3;
use amp::prelude::*;
use amp::random::Random;
use clap::Parser;

#[derive(Parser)]
struct Options {
    /// The picture's side, in pixels.
    #[arg(long, default_value_t = 512, value_parser = clap::value_parser!(u32).range(1..))]
    side: u32,
    /// The paths for each pixel.
    #[arg(long, default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    samples: u32,
    #[arg(long, default_value = "room.png")]
    picture: PathBuf,
}

/// A ray ignores what is nearer, which is the surface that it left.
const NEAREST: f32 = 1e-3;
const MOST_BOUNCES: u32 = 64;

#[derive(Clone, Copy, Element)]
struct Ray {
    origin: Float3,
    direction: Float3,
}

#[derive(Clone, Copy, Element)]
enum Shape {
    Sphere {
        centre: Float3,
        radius: f32,
    },
    /// The points whose product with `normal` is `level`.
    Plane {
        normal: Float3,
        level: f32,
    },
}

#[derive(Clone, Copy, Element)]
enum Material {
    Matte { colour: Float3, glow: f32 },
    Mirror,
    Glass { index: f32 },
}

type Scene<'a> = ArrayView<'a, (Shape, Material)>;

#[restrict]
trait Surface {
    /// How far along `ray` it is first met, if it is.
    fn distance(&self, ray: Ray) -> Option<f32>;

    fn normal_at(&self, point: Float3) -> Float3;
}

#[restrict]
impl Surface for Shape {
    fn distance(&self, ray: Ray) -> Option<f32> {
        let ahead = |distance: f32| (distance > NEAREST).then_some(distance);
        match *self {
            Self::Sphere { centre, radius } => {
                let to_centre = centre - ray.origin;
                let middle = to_centre.dot(ray.direction);
                // It is a NaN if the ray misses, and that is not ahead.
                let half = (middle * middle - to_centre.dot(to_centre) + radius * radius).sqrt();
                ahead(middle - half).or(ahead(middle + half))
            }
            Self::Plane { normal, level } => {
                ahead((level - normal.dot(ray.origin)) / normal.dot(ray.direction))
            }
        }
    }

    fn normal_at(&self, point: Float3) -> Float3 {
        match *self {
            Self::Sphere { centre, .. } => (point - centre).normalize(),
            Self::Plane { normal, .. } => normal,
        }
    }
}

#[restrict]
impl Material {
    /// Where light that came along `direction` goes on to.
    fn scatter(self, direction: Float3, outward: Float3, random: &mut Random) -> Float3 {
        let is_entering = outward.dot(direction) < 0.0;
        let normal = if is_entering { outward } else { -outward };
        let cosine = -normal.dot(direction);
        let reflected = direction + normal * (2.0 * cosine);
        match self {
            Self::Matte { .. } => {
                let z = 2.0 * random.uniform::<f32>() - 1.0;
                let (y, x) = (std::f32::consts::TAU * random.uniform::<f32>()).sin_cos();
                let across = (1.0 - z * z).sqrt();
                normal * 1.0001 + Float3::new(x * across, y * across, z)
            }
            Self::Mirror => reflected,
            Self::Glass { index } => {
                let ratio = if is_entering { 1.0 / index } else { index };
                let squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
                // Schlick's approximation of how much is reflected.
                let least = ((index - 1.0) / (index + 1.0)).powi(2);
                let outer_cosine = if is_entering { cosine } else { squared.sqrt() };
                if squared < 0.0
                    || random.uniform::<f32>()
                        < least + (1.0 - least) * (1.0 - outer_cosine).powi(5)
                {
                    reflected
                } else {
                    direction * ratio + normal * (ratio * cosine - squared.sqrt())
                }
            }
        }
    }
}

#[restrict]
fn first_hit(scene: &Scene, ray: Ray) -> Option<(f32, usize)> {
    let hits = (0..scene.len()).filter_map(|k| Some((scene[k].0.distance(ray)?, k)));
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
}

/// The light that one random path brings back along `ray`.
#[restrict]
fn trace(scene: &Scene, mut ray: Ray, random: &mut Random) -> Float3 {
    let (mut light, mut filter) = (Float3::splat(0.0), Float3::splat(1.0));
    for _ in 0..MOST_BOUNCES {
        let Some((distance, object)) = first_hit(scene, ray) else {
            break;
        };
        let ((shape, material), origin) = (scene[object], ray.origin + ray.direction * distance);
        if let Material::Matte { colour, glow } = material {
            light += filter * glow;
            // Dark surfaces end most paths, and those that go on make up for them.
            let survival = colour.x.max(colour.y).max(colour.z);
            if random.uniform::<f32>() >= survival {
                break;
            }
            filter *= colour / survival;
        }
        let direction = material
            .scatter(ray.direction, shape.normal_at(origin), random)
            .normalize();
        ray = Ray { origin, direction };
    }
    light
}

/// The mean light of each pixel.
fn render(scene: &[(Shape, Material)], side: usize, samples: u32) -> amp::Result<Array<Float3, 2>> {
    let mut image = Array::<Float3, 2>::zeros([side, side])?;
    // A view stays on the device, where a slice would be sent with each launch.
    let scene = ArrayView::new(scene.len(), scene)?;
    for sample in support::with_progress(samples as usize) {
        parallel_for_each!([side, side], |[r, c]| {
            let mut random = Random::new(sample as u64, (r * side + c) as u64);
            let [y, x] = [r, c].map(|k| (k as f32 + random.uniform::<f32>()) / side as f32 - 0.5);
            let ray = Ray {
                origin: Float3::new(0.0, 0.0, 3.0),
                direction: Float3::new(x, -y, -1.05).normalize(),
            };
            image[[r, c]] += trace(&scene, ray, &mut random) / samples as f32;
        })?;
    }
    Ok(image)
}

/// A box around the camera, with a mirror ball, a glass one and a lamp. `matte` makes each other
/// surface from its colour and its glow.
fn room(matte: impl Fn([f32; 3], f32) -> Material) -> Vec<(Shape, Material)> {
    let wall = |normal: [f32; 3], level, colour| {
        (
            Shape::Plane {
                normal: normal.into(),
                level,
            },
            matte(colour, 0.0),
        )
    };
    let ball = |centre: [f32; 3], radius| Shape::Sphere {
        centre: centre.into(),
        radius,
    };
    vec![
        wall([1.0, 0.0, 0.0], -1.0, [0.75, 0.22, 0.15]),
        wall([1.0, 0.0, 0.0], 1.0, [0.15, 0.45, 0.7]),
        wall([0.0, 1.0, 0.0], -1.0, [0.75; 3]),
        wall([0.0, 1.0, 0.0], 1.0, [0.75; 3]),
        wall([0.0, 0.0, 1.0], -1.0, [0.75; 3]),
        wall([0.0, 0.0, 1.0], 3.1, [0.4; 3]),
        (ball([-0.42, -0.59, -0.35], 0.4), Material::Mirror),
        (
            ball([0.45, -0.64, 0.3], 0.35),
            Material::Glass { index: 1.5 },
        ),
        (ball([0.0, 3.96, 0.0], 3.0), matte([0.0; 3], 6.0)),
    ]
}

fn main() -> support::Result {
    let Options {
        side,
        samples,
        picture,
    } = Options::parse();
    let scene = room(|colour, glow| Material::Matte {
        colour: colour.into(),
        glow,
    });
    let pixels = render(&scene, side as usize, samples)?.to_vec()?;
    let bytes = pixels
        .into_iter()
        .flat_map(Float3::to_array)
        .map(|light| (255.0 * light.powf(1.0 / 2.2)) as u8);
    support::write_png(
        &picture,
        [side as usize; 2],
        png::ColorType::Rgb,
        &Vec::from_iter(bytes),
    )?;

    let furnace = render(
        &room(|_, _| Material::Matte {
            colour: Float3::splat(0.5),
            glow: 1.0,
        }),
        64,
        16,
    )?;
    let total = map_reduce(
        furnace.extent(),
        0.0,
        kernel!(|at: Index<2>| furnace[at].x),
        kernel!(|a: f32, b: f32| a + b),
    )?;
    // 1 + 1/2 + 1/4 + .., within five standard deviations.
    support::check(
        "the furnace's brightness",
        f64::from(total) / furnace.len() as f64,
        2.0,
        0.03,
    )
}
