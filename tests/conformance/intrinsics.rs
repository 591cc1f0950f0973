//! `direct3d` and `bits`, against their definitions.

use std::array;

use amp::bits::*;
use amp::direct3d::*;
use amp::graphics::{Uint2, Uint4};

use crate::harness::pairs;

const WORDS: [u32; 7] = [
    0,
    1,
    0x8000_0000,
    u32::MAX,
    0x1234_5678,
    0xFE00_80FF,
    0x00FF_FFFE,
];

/// The number whose bit `k` is `bit(k)`.
fn of_bits(bit: impl Fn(u32) -> bool) -> u32 {
    (0..32).map(|k| u32::from(bit(k)) << k).sum()
}

fn bit(x: u32, k: u32) -> bool {
    x >> k & 1 == 1
}

fn differences(x: &[u8], y: &[u8]) -> u32 {
    x.iter()
        .zip(y)
        .map(|(a, &b)| u32::from(a.abs_diff(b)))
        .sum()
}

#[test]
fn bit_fields() {
    let (x, y, fields) = (WORDS[5], WORDS[4], pairs(&[0_u32, 1, 7, 24, 31, 40]));
    let results = agree!(fields.len(), |i| {
        let (offset, width) = fields[i];
        [
            bitextract(x, offset, width),
            bitextract(x as i32, offset, width) as u32,
            (bitextract(u64::from(x) << 32, offset % 32 + 32, width % 32)) as u32,
            bitinsert(x, y, offset, width),
            bitmask(offset, width),
            bitalign(x, y, offset),
            bytealign(x, y, offset),
        ]
    });
    for (result, (offset, width)) in results.into_iter().zip(fields) {
        let (offset, width) = (offset % 32, (width % 32).min(32 - offset % 32));
        let inside = |k| (offset..offset + width).contains(&k);
        let field = of_bits(|k| k < width && bit(x, offset + k));
        let both = u64::from(y) << 32 | u64::from(x);
        let expected = [
            field,
            of_bits(|k| width > 0 && bit(x, offset + k.min(width - 1))),
            field,
            of_bits(|k| {
                if inside(k) {
                    bit(y, k - offset)
                } else {
                    bit(x, k)
                }
            }),
            of_bits(inside),
            (both >> offset) as u32,
            (both >> (offset % 4 * 8)) as u32,
        ];
        assert_eq!(result, expected, "{width} bits at {offset}");
    }
}

#[test]
fn packed_lanes() {
    let (both, z) = (pairs(&WORDS), 0xFFFF_0001);
    let results = agree!(both.len(), |i| {
        let (x, y) = both[i];
        (
            [
                bitselect(z, x, y),
                unpacklo(x, y, 8),
                unpackhi(x, y, 16),
                lerp_u8x4(x, y, z),
            ],
            [
                sad(x, y, z),
                sad_u16x2(x, y, z),
                sad_u8x4(x, y, z),
                sadhi_u8x4(x, y, z),
            ],
            [
                mad24(x, y, z),
                mul24(x as i32, y as i32) as u32,
                packcvt([unpackcvt(x, 1), 2.5, -7.0, 300.0]),
            ],
            msad4(x, Uint2::new(y, z), Uint4::new(0, 1, 2, 3)).to_array(),
        )
    });
    for (result, (x, y)) in results.into_iter().zip(both) {
        let [a, b, c] = [x, y, z].map(u32::to_le_bytes);
        let mean = |k: usize| ((u32::from(a[k]) + u32::from(b[k]) + u32::from(c[k] & 1)) / 2) as u8;
        let halves = (x >> 16).abs_diff(y >> 16) + (x & 0xFFFF).abs_diff(y & 0xFFFF);
        let signed = |word: u32| i64::from((word << 8) as i32 >> 8);
        let masked = |start: usize| {
            let window = &[b, c].concat()[start..start + 4];
            let kept = (0..4).filter(|&k| a[k] != 0);
            start as u32
                + kept
                    .map(|k| u32::from(a[k].abs_diff(window[k])))
                    .sum::<u32>()
        };
        let expected = (
            [
                of_bits(|k| bit(if bit(z, k) { x } else { y }, k)),
                u32::from_le_bytes([a[0], b[0], a[1], b[1]]),
                u32::from_le_bytes([a[2], a[3], b[2], b[3]]),
                u32::from_le_bytes(array::from_fn(mean)),
            ],
            [
                x.abs_diff(y),
                halves,
                differences(&a, &b),
                differences(&a, &b) << 16,
            ]
            .map(|sum| z.wrapping_add(sum)),
            [
                (u64::from(x & 0xFF_FFFF) * u64::from(y & 0xFF_FFFF) + u64::from(z)) as u32,
                (signed(x) * signed(y)) as u32,
                u32::from_le_bytes([a[1], 2, 0, 255]),
            ],
            array::from_fn(masked),
        );
        assert_eq!(result, expected, "of {x:#x} and {y:#x}");
    }
}

#[test]
fn direct3d_integers() {
    let results = agree!(WORDS.len(), |i| {
        let (word, x) = (WORDS[i], WORDS[i] as i32);
        (
            [
                abs(x),
                firstbithigh(x),
                firstbitlow(x),
                sign(x),
                clamp(x, -5, 5),
                imax(x, 1),
                imin(x, 1),
                mad(x % 9, 3, 1),
            ],
            [
                countbits(word),
                reversebits(word),
                umax(word, 9),
                umin(word, 9),
            ],
        )
    });
    for (result, word) in results.into_iter().zip(WORDS) {
        let x = word as i32;
        let high = (0..32).rfind(|&k| bit(word, k) != bit(word, 31));
        let [high, low] =
            [high, (0..32).find(|&k| bit(word, k))].map(|k| k.map_or(-1, |k| k as i32));
        let expected = (
            [
                x.unsigned_abs() as i32,
                high,
                low,
                x.signum(),
                x.clamp(-5, 5),
                x.max(1),
                x.min(1),
                x % 9 * 3 + 1,
            ],
            [
                word.count_ones(),
                of_bits(|k| bit(word, 31 - k)),
                word.max(9),
                word.min(9),
            ],
        );
        assert_eq!(result, expected, "of {word:#x}");
    }
}

#[test]
fn direct3d_floats() {
    let x = [-1.0, 0.25, 1.5, 180.0, f32::NAN];
    let results = agree!(x.len(), |i| [
        saturate(x[i]),
        smoothstep(1.0, 3.0, x[i]),
        step(0.25, x[i]),
        sign(x[i]) as f32
    ]);
    let expected = [
        [0.0, 0.0, 0.0, -1.0],
        [0.25, 0.0, 1.0, 1.0],
        [1.0, 0.15625, 1.0, 1.0],
        [1.0; 4],
        [0.0; 4],
    ];
    assert_eq!(results, expected);
    assert_eq!(agree!(1, |i| radians(x[i + 3])), [std::f32::consts::PI]);
}

#[test]
fn noise_is_smooth_bounded_and_zero_at_the_integers() {
    let values = agree!(640, |i| noise(i as f32 / 16.0 - 20.0));
    assert!(values.iter().step_by(16).all(|&value| value == 0.0));
    assert!(
        values
            .windows(2)
            .all(|pair| (pair[0] - pair[1]).abs() < 0.2 && pair[0].abs() <= 1.0)
    );
    assert!(values.iter().any(|&value| value > 0.4) && values.iter().any(|&value| value < -0.4));
}
