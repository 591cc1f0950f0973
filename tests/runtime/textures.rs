//! Textures: their formats, mip levels and samplers.

use std::fmt::Debug;

use amp::graphics::*;
use amp::prelude::*;
use amp::{ErrorKind, Result};
use half::f16;

crate::cases![
    every_format_is_read_as_it_was_written,
    values_are_narrowed_to_the_nearest_texel,
    each_rank_is_read_and_written,
    samples_match_a_reference_in_each_rank,
    normalised_texels_are_blended_exactly,
    wild_coordinates_stay_inside,
    gathers_give_the_four_neighbours,
    mip_levels_are_generated_viewed_and_blended,
    kernels_see_every_change,
    one_kernel_takes_textures_with_and_without_images,
    textures_are_copied_and_reinterpreted,
    misuse_is_an_error,
];

fn reads_back<T: Texel<Value: PartialEq + Debug>>(
    on: &AcceleratorView,
    texels: [T; 2],
    values: [T::Value; 2],
) -> Result<()> {
    let (texture, mut found) = (Texture::from_slice_on(on, [2, 1], &texels)?, [values[1]; 2]);
    parallel_for_each!(2, |i| found[i] = texture.get([i, 0]))?;
    assert_eq!((found, texture.get([1, 0])), (values, values[1]));
    Ok(())
}

fn every_format_is_read_as_it_was_written(on: &AcceleratorView) -> Result<()> {
    reads_back(on, [200_u8, 1], [200, 1])?;
    reads_back(on, [-300_i16, 1], [-300, 1])?;
    reads_back(on, [f32::MIN_POSITIVE, -1e30], [f32::MIN_POSITIVE, -1e30])?;
    reads_back(
        on,
        [0.1, 0.2].map(Double2::splat),
        [0.1, 0.2].map(Double2::splat),
    )?;
    reads_back(on, [Vec2::new(-1_i8, 2); 2], [Int2::new(-1, 2); 2])?;
    reads_back(on, [Uint3::new(1, 2, 3); 2], [Uint3::new(1, 2, 3); 2])?;
    reads_back(
        on,
        [Int4::new(i32::MIN, 2, 3, 4); 2],
        [Int4::new(i32::MIN, 2, 3, 4); 2],
    )?;
    reads_back(on, [Norm8(-128), Norm8(127)], [Norm::MIN, Norm::MAX])?;
    let halves = Float4::new(0.5, -2.0, 0.0, 65504.0);
    reads_back(on, [halves.map(f16::from_f32); 2], [halves; 2])?;
    let rgba = Vec4::new(0, 51, 102, 255).map(Unorm8);
    reads_back(
        on,
        [rgba; 2],
        [Vec4::new(0.0, 0.2, 0.4, 1.0).map(Unorm::new); 2],
    )
}

fn narrowed<T: Texel>(on: &AcceleratorView, values: &[T::Value]) -> Result<Vec<T>> {
    let mut texture = Texture::<T, 1>::zeros_on(on, values.len())?;
    let mut view = texture.view_mut();
    parallel_for_each!(values.len(), |i| view[i].set(values[i]))?;
    view.to_vec()
}

fn values_are_narrowed_to_the_nearest_texel(on: &AcceleratorView) -> Result<()> {
    assert_eq!(narrowed::<u8>(on, &[7, 256])?, [7, 255]);
    assert_eq!(
        narrowed::<Vec2<i16>>(on, &[Int2::new(-40_000, 40_000)])?,
        [Vec2::new(i16::MIN, i16::MAX)]
    );
    assert_eq!(
        narrowed::<Norm16>(on, &[-1.0, 0.5].map(Norm::new))?,
        [Norm16(-32767), Norm16(16384)]
    );
    let levels = Vec::from_iter((0..=255).map(Unorm8));
    assert_eq!(
        narrowed::<Unorm8>(
            on,
            &Vec::from_iter(levels.iter().map(|level| level.value()))
        )?,
        levels
    );
    Ok(())
}

/// Each texel is a different number.
fn numbered<const N: usize>(
    on: &AcceleratorView,
    extent: [usize; N],
) -> Result<(Texture<f32, N>, Vec<f32>)> {
    let texels = Vec::from_iter((0..extent.iter().product()).map(|k: usize| (k * k % 61) as f32));
    Ok((Texture::from_slice_on(on, extent, &texels)?, texels))
}

fn each_rank_is_read_and_written(on: &AcceleratorView) -> Result<()> {
    fn in_rank<const N: usize>(on: &AcceleratorView, extent: [usize; N]) -> Result<()> {
        let ((source, texels), mut target) = (
            numbered(on, extent)?,
            Texture::<Float4, N>::zeros_on(on, extent)?,
        );
        assert_eq!(target.is_image(), on.accelerator() != Accelerator::host());
        let (source, mut view) = (source.view(), target.view_mut());
        for _ in 0..2 {
            parallel_for_each!(view.extent(), |i| {
                let sum = view[i].value() + source.get(i);
                view[i].set(sum);
            })?;
        }
        drop(view);
        let mut alphas = Array::zeros_on(on, extent)?;
        parallel_for_each!(target.extent(), |i| alphas[i] = target.get(i).w / 2.0)?;
        assert_eq!(alphas.to_vec()?, texels);
        Ok(())
    }
    in_rank(on, [7])?;
    in_rank(on, [3, 5])?;
    in_rank(on, [2, 3, 4])
}

const BORDER: f32 = 100.0;

/// What OpenCL and Direct3D specify, in `f64`, for a point in the order of an index.
fn reference(texels: &[f32], extent: &[usize], sampler: Sampler, point: &[f32]) -> f64 {
    let Some((&len, inner)) = extent.split_first() else {
        return texels[0].into();
    };
    let (count, position) = (len as i64, f64::from(point[0]) * len as f64);
    let at = |index: i64| {
        let index = match sampler.address_mode {
            AddressMode::Wrap => index.rem_euclid(count),
            AddressMode::Mirror => index
                .rem_euclid(2 * count)
                .min((-1 - index).rem_euclid(2 * count)),
            AddressMode::Border if !(0..count).contains(&index) => return BORDER.into(),
            _ => index.clamp(0, count - 1),
        };
        reference(
            &texels[index as usize * texels.len() / len..][..texels.len() / len],
            inner,
            sampler,
            &point[1..],
        )
    };
    let (first, weight) = ((position - 0.5).floor(), (position - 0.5).rem_euclid(1.0));
    match sampler.filter_mode {
        FilterMode::Point => at(position.floor() as i64),
        FilterMode::Linear => at(first as i64) * (1.0 - weight) + at(first as i64 + 1) * weight,
    }
}

fn samplers() -> impl Iterator<Item = Sampler> {
    let modes = [
        AddressMode::Wrap,
        AddressMode::Mirror,
        AddressMode::Clamp,
        AddressMode::Border,
    ];
    let pairs = modes
        .into_iter()
        .flat_map(|mode| [FilterMode::Point, FilterMode::Linear].map(|filter| (filter, mode)));
    pairs.map(|(filter_mode, address_mode)| Sampler {
        filter_mode,
        address_mode,
        border_color: Vec4::splat(BORDER),
    })
}

fn samples_match_a_reference_in_each_rank(on: &AcceleratorView) -> Result<()> {
    fn in_rank<P: Coordinates<N>, const N: usize>(
        on: &AcceleratorView,
        extent: [usize; N],
        make: fn([f32; N]) -> P,
    ) -> Result<()> {
        let ((texture, texels), mut rng) =
            (numbered(on, extent)?, fastrand::Rng::with_seed(N as u64));
        let places = [(); 40].map(|()| [(); N].map(|()| rng.f32() * 3.5 - 1.25));
        let (view, points, mut found) = (
            texture.view(),
            places.map(make).to_vec(),
            vec![0.0; places.len()],
        );
        for sampler in samplers() {
            parallel_for_each!(points.len(), |i| found[i] =
                view.sample_with(sampler, points[i]))?;
            for (k, place) in places.iter().enumerate() {
                let expected = reference(&texels, &extent, sampler, place);
                assert!(
                    (f64::from(found[k]) - expected).abs() < 1e-3,
                    "{sampler:?} at {place:?}: {} for {expected}",
                    found[k]
                );
                assert_eq!(found[k], view.sample_with(sampler, points[k]));
            }
        }
        Ok(())
    }
    in_rank(on, [5], |[x]| x)?;
    in_rank(on, [3, 5], |[y, x]| Float2::new(x, y))?;
    in_rank(on, [2, 3, 5], |[z, y, x]| Float3::new(x, y, z))
}

fn normalised_texels_are_blended_exactly(on: &AcceleratorView) -> Result<()> {
    let texels =
        [Vec4::new(0, 51, 255, 255), Vec4::new(102, 51, 0, 255)].map(|texel| texel.map(Unorm8));
    let (texture, mut found) = (
        Texture::from_slice_on(on, [1, 2], &texels)?,
        [Unorm4::default()],
    );
    parallel_for_each!(1, |i| found[i] = texture.view().sample(Vec2::splat(0.5)))?;
    assert_eq!(found[0].map(Unorm::get), Vec4::new(0.2, 0.2, 0.5, 1.0));
    Ok(())
}

fn wild_coordinates_stay_inside(on: &AcceleratorView) -> Result<()> {
    let mut texture = Texture::<f32, 1>::with_mipmaps_on(on, 5, 3)?;
    texture.view_mut().copy_from_slice(&[BORDER; 5])?;
    texture.generate_mipmaps()?;
    let wild = [
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::MAX,
        -1e10,
        -1e-20,
        1.0,
    ];
    let (view, mut found) = (texture.view(), vec![0.0; wild.len()]);
    for sampler in samplers() {
        parallel_for_each!(wild.len(), |i| found[i] =
            view.sample_at_level(sampler, wild[i], wild[i]))?;
        assert_eq!(found, [BORDER; 7], "{sampler:?}");
    }
    Ok(())
}

fn gathers_give_the_four_neighbours(on: &AcceleratorView) -> Result<()> {
    const POINT: Sampler = Sampler::new(FilterMode::Point, AddressMode::Clamp);
    let texels = [1.0, 2.0, 3.0, 4.0].map(|red| Float2::new(red, -red));
    let (texture, mut found) = (
        Texture::from_slice_on(on, [2, 2], &texels)?,
        [[Float4::default(); 4]],
    );
    let (view, centre) = (texture.view(), Vec2::splat(0.5));
    parallel_for_each!(1, |i| {
        found[i] = [
            view.gather_red(POINT, centre),
            view.gather_green(POINT, centre),
            view.gather_blue(POINT, centre),
            view.gather_alpha(POINT, centre),
        ];
    })?;
    let red = Float4::new(3.0, 4.0, 2.0, 1.0);
    assert_eq!(found[0], [red, -red, Vec4::splat(0.0), Vec4::splat(1.0)]);
    Ok(())
}

fn mip_levels_are_generated_viewed_and_blended(on: &AcceleratorView) -> Result<()> {
    let mut texture = Texture::<f32>::with_mipmaps_on(on, [2, 5], 3)?;
    texture
        .view_mut()
        .copy_from_slice(&[0.0, 4.0, 8.0, 12.0, 99.0, 8.0, 12.0, 16.0, 20.0, 99.0])?;
    texture.generate_mipmaps()?;
    assert_eq!(
        (texture.level(1)?.to_vec()?, texture.level(2)?.to_vec()?),
        (vec![6.0, 14.0], vec![10.0])
    );
    let (all, coarse, mut found) = (texture.view(), texture.view_levels(1, 2)?, [[0.0; 5]]);
    assert_eq!(
        (
            coarse.extent(),
            coarse.mipmap_levels(),
            all.mipmap_extent(2)
        ),
        ([1, 2].into(), 2, [1, 1].into())
    );
    let (left, linear, point) = (
        Float2::new(0.25, 0.5),
        Sampler::default(),
        Sampler::new(FilterMode::Point, AddressMode::Wrap),
    );
    parallel_for_each!(1, |i| {
        found[i] = [
            coarse.get([0, 1]),
            all.get_at_level([0, 0], 2),
            all.sample_at_level(linear, left, 1.25),
            all.sample_at_level(point, left, 1.25),
            coarse.sample_at_level(linear, left, 7.0),
        ];
    })?;
    assert_eq!(found[0], [14.0, 10.0, 7.0, 6.0, 10.0]);
    Ok(())
}

fn kernels_see_every_change(on: &AcceleratorView) -> Result<()> {
    let (mut texture, other) = (
        Texture::<Uint4>::zeros_on(on, [2, 2])?,
        on.accelerator().create_view(),
    );
    let read = |texture: &Texture<Uint4>, on: &AcceleratorView| {
        let mut found = [0];
        parallel_for_each!(on, 1, |i| found[i] = texture.get([1, 1]).z).map(|()| found[0])
    };
    assert_eq!(read(&texture, on)?, 0);
    texture.view_mut()[[1, 1]].z = 1;
    assert_eq!([read(&texture, &other)?, read(&texture, on)?], [1, 1]);
    for (round, writer) in (2..).zip(crate::queues(on)) {
        let mut view = texture.view_mut();
        parallel_for_each!(&writer, view.extent(), |i| view[i].z += 1)?;
        drop(view);
        assert_eq!(read(&texture, &other)?, round);
    }
    Ok(())
}

fn one_kernel_takes_textures_with_and_without_images(on: &AcceleratorView) -> Result<()> {
    // No device has an image so wide.
    for extent in [[512, 512], [1, 1 << 18], [512, 512]] {
        let (mut texture, mut found) = (Texture::<Vec4<u8>>::zeros_on(on, extent)?, [0]);
        assert_eq!(
            texture.is_image(),
            extent[0] > 1 && on.accelerator() != Accelerator::host()
        );
        texture.view_mut()[extent.map(|len| len - 1)].y = 5;
        parallel_for_each!(1, |i| found[i] = texture
            .get(texture.extent().to_array().map(|len| len - 1))
            .y)?;
        assert_eq!(found, [5]);
    }
    Ok(())
}

fn textures_are_copied_and_reinterpreted(on: &AcceleratorView) -> Result<()> {
    let mut source = Texture::<Rgba8>::zeros_on(on, [1, 2])?;
    source
        .view_mut()
        .reinterpret_as_mut::<u8>()?
        .copy_from_slice(&[1, 2, 3, 4, 5, 6, 7, 8])?;
    for other in crate::queues(on) {
        let mut target = Texture::with_mipmaps_on(&other, [2, 4], 2)?;
        amp::copy_async(&source.level(0)?, &mut target.level_mut(1)?)?.wait()?;
        assert_eq!(target.level(1)?[[0, 1]], Vec4::new(5, 6, 7, 8).map(Unorm8));
        assert_eq!(target.to_vec()?, [Rgba8::default(); 8]);
    }
    Ok(())
}

fn misuse_is_an_error(on: &AcceleratorView) -> Result<()> {
    for (extent, count) in [([0, 4], 1), ([usize::MAX, 1], 1), ([4, 7], 0), ([4, 7], 4)] {
        let error = Texture::<f32>::with_mipmaps_on(on, extent, count).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidExtent);
    }
    let (texture, mut found) = (Texture::<f32>::with_mipmaps_on(on, [4, 7], 3)?, [0.0]);
    let errors = [
        texture.level(3).unwrap_err(),
        texture.view_levels(1, 3).unwrap_err(),
        parallel_for_each!(1, |i| found[i] = texture.view().get_at_level([0, 0], 3)).unwrap_err(),
        parallel_for_each!(1, |i| found[i] = texture.get([4, -1])).unwrap_err(),
    ];
    for error in &errors {
        assert_eq!(
            (error.kind(), error.location().map(|at| &*at.file)),
            (ErrorKind::OutOfBounds, Some(file!())),
            "{error}"
        );
    }
    assert_eq!(
        errors[3].message(),
        "index out of bounds: the extent is [4, 7] but the index is [4, -1]"
    );
    for other in Accelerator::all()
        .into_iter()
        .filter(|other| *other != on.accelerator())
    {
        let error = parallel_for_each!(&other.default_view(), 1, |i| found[i] =
            texture.get([0, 0]))
        .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WrongAccelerator);
    }
    Ok(())
}
