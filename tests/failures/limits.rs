//! Devices that have no more than the specification requires.

use amp::Result;
use amp::graphics::Texture;
use amp::prelude::*;
use amp_fault_layer::{Disguise, Theatre};

use crate::kernels::victim;

crate::repertoire! {
    tests: [
        a_device_that_rounds_otherwise_is_left_out,
        surplus_textures_are_read_from_buffers,
        long_keys_are_sorted_without_long_atomics,
    ],
    scenes: [lists_what_is_unusable, reads_two_textures, sorts_long_keys],
}

fn a_device_that_rounds_otherwise_is_left_out(mut theatre: Theatre) {
    theatre.faults.disguises.push(Disguise::RoundsToZero);
    theatre
        .play(lists_what_is_unusable)
        .says(&["do not round to nearest"]);
}

fn lists_what_is_unusable() -> Result<()> {
    assert!(victim().is_err());
    println!("{:?}", Accelerator::unusable());
    Ok(())
}

fn surplus_textures_are_read_from_buffers(mut theatre: Theatre) {
    for (most, folder) in [(1, "one"), (2, "two")] {
        theatre.faults.disguises = vec![Disguise::Images(most)];
        theatre.set("AMP_DUMP_DIR", theatre.path(folder));
        theatre.play(reads_two_textures);
        let source = std::fs::read_to_string(&theatre.files_in(folder)[0]).unwrap();
        assert_eq!(source.contains("image2d_t"), most == 2, "{source}");
    }
}

fn reads_two_textures() -> Result<()> {
    let texture = |texel| Texture::from_slice_on(&victim()?, [1, 1], &[[texel; 4].into()]);
    let (first, second): (Texture<amp::graphics::Uint4, 2>, _) = (texture(3)?, texture(4)?);
    let mut sum = [0];
    parallel_for_each!(1, |i| sum[i] = first.get([0, i]).x + second.get([0, i]).x)?;
    assert_eq!(sum, [7]);
    Ok(())
}

fn long_keys_are_sorted_without_long_atomics(mut theatre: Theatre) {
    theatre.faults.disguises.push(Disguise::NoExtensions);
    theatre
        .play(sorts_long_keys)
        .says(&["[-1, 7, 1099511627776]"]);
}

fn sorts_long_keys() -> Result<()> {
    let mut keys = Array::from_slice_on(&victim()?, 3, &[1_i64 << 40, -1, 7])?;
    amp::algorithms::sort(&mut keys)?;
    println!("{:?}", keys.to_vec()?);
    Ok(())
}
