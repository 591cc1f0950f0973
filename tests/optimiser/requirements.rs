//! What a kernel asks of a device.

use crate::spy::seen;

#[test]
fn only_a_kernel_that_uses_f64_needs_it() {
    let (large, mut out) = ([4_000_000_000_u32], [0.0_f32]);
    let single = seen!(1, |i| out[i] =
        4_000_000_000_u32 as f32 + large[i] as f32 * 0.5);
    assert_eq!(single.program().requirements.len(), 0);

    let double = seen!(1, |i| out[i] = (f64::from(large[i]) * 0.5) as f32);
    let features: Vec<_> = double
        .program()
        .requirements
        .iter()
        .map(|needed| needed.feature)
        .collect();
    assert_eq!(features, [amp_compiler::Feature::F64]);
}

#[test]
fn a_constant_in_a_kernel_value_takes_no_argument() {
    const BINS: u32 = 317;
    let (keys, mut out) = ([1000_u32], [0]);
    let bin = library::kernel!(|key: u32| key % BINS);
    let source = seen!(1, |i| out[i] = (bin)(keys[i])).source();
    assert!(
        source.contains("317") && !source.contains("bins"),
        "{source}"
    );
    assert_eq!(out, [49]);
}
