//! Kernels and scenes that several tests use.

use amp::prelude::*;
use amp::{AcceleratorKind, Result};

crate::repertoire! { tests: [], scenes: [sees_the_disguise, doubles, fails_on_the_victim_alone] }

/// In a scene, the device that misbehaves.
pub fn victim() -> Result<AcceleratorView> {
    Ok(Accelerator::find("opencl:0:1")?.default_view())
}

/// In a scene, the device that does not.
pub fn bystander() -> Result<AcceleratorView> {
    Ok(Accelerator::find("opencl:0:0")?.default_view())
}

/// Part of the OpenCL C of [`double`], and of no other kernel.
pub const DOUBLE: &str = "doubled";

/// Runs a kernel, and checks its result if it claims to have one.
pub fn double(on: &AcceleratorView) -> Result<()> {
    let mut doubled = Array::from_slice_on(on, 3, &[1_u32, 2, 3])?;
    let launched = parallel_for_each!(3, |i| doubled[i] = doubled[i].wrapping_mul(2));
    match doubled.to_vec() {
        Ok(values) => assert!(
            launched.is_ok() && values == [2, 4, 6],
            "{values:?} after {launched:?}"
        ),
        Err(error) => return launched.and(Err(error)),
    }
    Ok(())
}

/// Another kernel.
pub fn negate(on: &AcceleratorView) -> Result<()> {
    let mut values = vec![1.0_f32, -2.0];
    parallel_for_each!(on, 2, |i| values[i] = -values[i])?;
    assert_eq!(values, [-1.0, 2.0]);
    Ok(())
}

/// It takes about a tenth of a second, and is never zero.
#[restrict]
pub fn slowly(seed: u32) -> u32 {
    (0..200_000_000).fold(seed, |x, k| x.rotate_left(7).wrapping_add(k)) | 1
}

pub fn show(error: &amp::Error) {
    println!("{:?}: {error}", error.kind());
}

pub fn sees_the_disguise() -> Result<()> {
    assert_eq!(victim()?.accelerator().kind(), AcceleratorKind::Gpu);
    Ok(())
}

pub fn doubles() -> Result<()> {
    double(&victim()?)
}

/// Prints the victim's error, and shows that the program can go on with the other device.
pub fn fails_on_the_victim_alone() -> Result<()> {
    show(&double(&victim()?).expect_err("the victim should fail"));
    double(&bystander()?)
}
