//! HCC's operations on bit fields and packed bytes, as far as the integers lack methods for them.
//!
//! Offsets count from the lowest bit. They and widths are taken modulo the width of the type, and
//! sums wrap, so nothing here panics.

use amp_core::Int;
use amp_macros::restrict;

/// The `width` bits at `offset`, extended with their sign if `T` has one.
#[doc(alias(
    "__bitextract_u32",
    "__bitextract_s32",
    "__bitextract_u64",
    "__bitextract_s64",
    "__unpack_u32_u8x4"
))]
#[restrict]
#[inline]
pub fn bitextract<T: Int>(x: T, offset: u32, width: u32) -> T {
    let (offset, width) = (offset % T::BITS, width % T::BITS);
    let above = (T::BITS - offset).saturating_sub(width);
    match width {
        0 => T::zero(),
        _ => x << above as usize >> (above + offset) as usize,
    }
}

/// `x` with the low `width` bits of `field` at `offset`.
#[doc(alias("__bitinsert_u32", "__bitinsert_u64", "__pack_u8x4_u32"))]
#[restrict]
#[inline]
pub fn bitinsert<T: Int>(x: T, field: T, offset: u32, width: u32) -> T {
    bitselect(
        bitmask(offset, width),
        field << (offset % T::BITS) as usize,
        x,
    )
}

/// `width` set bits at `offset`.
#[doc(alias("__bitmask_b32", "__bitmask_b64"))]
#[restrict]
#[inline]
pub fn bitmask<T: Int>(offset: u32, width: u32) -> T {
    !(!T::zero() << (width % T::BITS) as usize) << (offset % T::BITS) as usize
}

/// The bits of `ones` where `mask` is set, and of `zeros` elsewhere.
#[doc(alias("__bitselect_b32", "__bitselect_b64"))]
#[restrict]
#[inline]
pub fn bitselect<T: Int>(mask: T, ones: T, zeros: T) -> T {
    ones & mask | zeros & !mask
}

/// The 32 bits at `offset` in the 64 of `low` and `high`.
#[doc(alias = "__bitalign_b32")]
#[restrict]
#[inline]
pub fn bitalign(low: u32, high: u32, offset: u32) -> u32 {
    low >> (offset % 32) | high << 1 << (31 - offset % 32)
}

/// The same with an offset in bytes, taken modulo 4.
#[doc(alias = "__bytealign_b32")]
#[restrict]
#[inline]
pub fn bytealign(low: u32, high: u32, offset: u32) -> u32 {
    bitalign(low, high, offset % 4 * 8)
}

/// The lanes of `width` bits in the low halves of `x` and `y`, taken in turn, `x`'s first.
#[doc(alias("__unpacklo_u8x4", "__unpacklo_u16x2"))]
#[restrict]
#[inline]
pub fn unpacklo<T: Int>(x: T, y: T, width: u32) -> T {
    let (width, mut merged) = ((width % T::BITS).max(1), T::zero());
    for lane in 0..T::BITS / 2 / width {
        let offset = lane * width;
        merged = bitinsert(merged, x >> offset as usize, 2 * offset, width);
        merged = bitinsert(merged, y >> offset as usize, 2 * offset + width, width);
    }
    merged
}

/// The same for the high halves.
#[doc(alias("__unpackhi_u8x4", "__unpackhi_u16x2"))]
#[restrict]
#[inline]
pub fn unpackhi<T: Int>(x: T, y: T, width: u32) -> T {
    let half = T::BITS as usize / 2;
    unpacklo(x >> half, y >> half, width)
}

/// Four floats as bytes, the first lowest: each rounded, ties to even, and held to `0..=255`.
#[doc(alias = "__packcvt_u8x4_f32")]
#[restrict]
#[inline]
pub fn packcvt(lanes: [f32; 4]) -> u32 {
    u32::from_le_bytes(lanes.map(|lane| lane.round_ties_even() as u8))
}

/// The byte at position `lane`, taken modulo 4, as a float.
#[doc(alias = "__unpackcvt_f32_u8x4")]
#[restrict]
#[inline]
pub fn unpackcvt(x: u32, lane: u32) -> f32 {
    bitextract(x, lane % 4 * 8, 8) as f32
}

/// The mean of each pair of bytes, rounded up where the byte of `rounding` is odd.
#[doc(alias = "__lerp_u8x4")]
#[restrict]
#[inline]
pub fn lerp_u8x4(x: u32, y: u32, rounding: u32) -> u32 {
    let differing = x ^ y;
    (x & y) + (differing >> 1 & 0x7F7F_7F7F) + (differing & rounding & 0x0101_0101)
}

/// `sum` plus the absolute differences of the lanes of `WIDTH` bits.
#[restrict]
#[inline]
fn sad_of_lanes<const WIDTH: u32>(x: u32, y: u32, mut sum: u32) -> u32 {
    for lane in 0..32 / WIDTH {
        let (a, b) = (
            bitextract(x, lane * WIDTH, WIDTH),
            bitextract(y, lane * WIDTH, WIDTH),
        );
        sum = sum.wrapping_add(a.abs_diff(b));
    }
    sum
}

/// `sum` plus the absolute difference of `x` and `y`.
#[doc(alias = "__sad_u32_u32")]
#[restrict]
#[inline]
pub fn sad(x: u32, y: u32, sum: u32) -> u32 {
    sum.wrapping_add(x.abs_diff(y))
}

/// `sum` plus the absolute differences of the halves of `x` and `y`.
#[doc(alias = "__sad_u32_u16x2")]
#[restrict]
#[inline]
pub fn sad_u16x2(x: u32, y: u32, sum: u32) -> u32 {
    sad_of_lanes::<16>(x, y, sum)
}

/// `sum` plus the absolute differences of the bytes of `x` and `y`.
#[doc(alias = "__sad_u32_u8x4")]
#[restrict]
#[inline]
pub fn sad_u8x4(x: u32, y: u32, sum: u32) -> u32 {
    sad_of_lanes::<8>(x, y, sum)
}

/// The same, added to the high half of `sum`.
#[doc(alias = "__sadhi_u16x2_u8x4")]
#[restrict]
#[inline]
pub fn sadhi_u8x4(x: u32, y: u32, sum: u32) -> u32 {
    sum.wrapping_add(sad_u8x4(x, y, 0) << 16)
}

/// The product of the low 24 bits of each, for `u32` and `i32`.
#[doc(alias = "__mul24")]
#[restrict]
#[inline]
pub fn mul24<T: Int<Unsigned = u32>>(x: T, y: T) -> T {
    bitextract(x, 0, 24).wrapping_mul(bitextract(y, 0, 24))
}

/// That product plus `z`.
#[doc(alias = "__mad24")]
#[restrict]
#[inline]
pub fn mad24<T: Int<Unsigned = u32>>(x: T, y: T, z: T) -> T {
    mul24(x, y).wrapping_add(z)
}
