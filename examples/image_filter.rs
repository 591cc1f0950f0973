//! Swirls a picture by sampling a texture, and writes a PNG.

mod support;

use std::path::PathBuf;

use amp::graphics::*;
use amp::prelude::*;
use clap::Parser;

#[derive(Parser)]
struct Options {
    /// The picture's side, in pixels.
    #[arg(default_value_t = 1024)]
    side: usize,
    #[arg(default_value = "swirl.png")]
    path: PathBuf,
}

/// The corners turn out of the picture, and find its mirror image there.
const SAMPLER: Sampler = Sampler::new(FilterMode::Linear, AddressMode::Mirror);

/// Where the pixel at `index` of a swirled picture comes from.
#[restrict]
fn origin(index: Index<2>, side: usize) -> Float2 {
    let offset = (Float2::new(index[1] as f32, index[0] as f32) + 0.5) / side as f32 - 0.5;
    let (sine, cosine) = (0.3 + 3.0 * (-14.0 * offset.dot(offset)).exp()).sin_cos();
    offset * cosine + Float2::new(-offset.y, offset.x) * sine + 0.5
}

fn swirl(picture: &Texture<Rgba8>) -> amp::Result<Texture<Rgba8>> {
    let mut swirled = Texture::<Rgba8>::zeros(picture.extent())?;
    let (source, mut target) = (picture.view(), swirled.view_mut());
    let side = source.extent()[0];
    parallel_for_each!(target.extent(), |index| {
        target[index].set(source.sample_with(SAMPLER, origin(index, side)));
    })?;
    drop(target);
    Ok(swirled)
}

/// A chessboard whose light squares run through the colours.
fn chessboard(side: usize) -> Vec<Rgba8> {
    let pixel = |k: usize| {
        let [x, y] = [k % side, k / side].map(|pixels| 255 * pixels / side);
        let rgba = match (x / 32 + y / 32) % 2 {
            0 => [255 - x / 2, 96 + x / 2, 64 + 3 * y / 4, 255],
            _ => [20, 24, 48, 255],
        };
        Vec4::from_array(rgba.map(|level| Unorm8(level as u8)))
    };
    (0..side * side).map(pixel).collect()
}

/// One channel of `pixels` at `point`, by the textbook.
fn bilinear(pixels: &[Rgba8], side: usize, point: Float2, channel: usize) -> f64 {
    let [columns, rows] = point.to_array().map(|coordinate| {
        let position = f64::from(coordinate) * side as f64 - 0.5;
        [0.0, 1.0].map(|step| {
            let texel = position.floor() + step;
            let wrapped = texel.rem_euclid(2.0 * side as f64) as usize;
            (
                wrapped.min(2 * side - 1 - wrapped),
                1.0 - (texel - position).abs(),
            )
        })
    });
    let terms = rows.into_iter().flat_map(|(y, height)| {
        columns.map(|(x, width)| {
            width * height * f64::from(pixels[y * side + x].to_array()[channel].0)
        })
    });
    terms.sum()
}

fn main() -> support::Result {
    let Options { side, path } = Options::parse();

    let pixels = chessboard(side);
    let swirled = swirl(&Texture::from_slice([side, side], &pixels)?)?;
    let bytes = swirled.level(0)?.reinterpret_as::<u8>()?.to_vec()?;

    for (k, &level) in bytes.iter().enumerate() {
        let index = Index::new([k / 4 / side, k / 4 % side]);
        let expected = bilinear(&pixels, side, origin(index, side), k % 4);
        // Rounding, and a point that is a few units in the last place away at a sharp edge.
        if (f64::from(level) - expected).abs() > 0.51 + 3e-4 * side as f64 {
            return Err(format!("the pixel at {index:?} has {level}, not {expected}").into());
        }
    }
    let accelerator = swirled.accelerator_view().accelerator();
    println!("Swirled {side} by {side} pixels on {accelerator}.");
    support::write_png(&path, [side, side], png::ColorType::Rgba, &bytes)
}
