use amp::prelude::*;
use amp::random::{Random, philox};

use crate::accelerators::views;

/// The known answers that the authors of Philox publish with Random123: counter, key, result.
const KNOWN: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    (
        [0; 4],
        [0; 2],
        [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8],
    ),
    (
        [u32::MAX; 4],
        [u32::MAX; 2],
        [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd],
    ),
    (
        [0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344],
        [0xa409_3822, 0x299f_31d0],
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
    ),
];

#[test]
fn philox_gives_the_known_answers() -> amp::Result<()> {
    for view in views() {
        let (cases, mut found) = (KNOWN.to_vec(), [[0; 4]; 3]);
        parallel_for_each!(view, 3, |i| found[i] = philox(cases[i].0, cases[i].1))?;
        assert_eq!(found, KNOWN.map(|case| case.2));
    }
    let mut random = Random::new(0, 0);
    assert_eq!([(); 4].map(|()| random.next_u32()), KNOWN[0].2);
    Ok(())
}

#[restrict]
fn draws(seed: u64, stream: usize) -> (u32, f32, u64, f64, u32, u32) {
    let mut random = Random::new(seed, stream as u64);
    let first = (
        random.next_u32(),
        random.uniform::<f32>(),
        random.next_u64(),
        random.uniform::<f64>(),
    );
    random.seek(1 << 40 | stream as u64);
    (
        first.0,
        first.1,
        first.2,
        first.3,
        random.below(3_000_000_000),
        random.next_u32(),
    )
}

#[test]
fn uniform_streams_are_the_same_everywhere() -> amp::Result<()> {
    for view in views() {
        let mut found = vec![Default::default(); 200];
        parallel_for_each!(view, 200, |i| found[i] = draws(u64::MAX / 3, i))?;
        assert!(
            found
                .into_iter()
                .eq((0..200).map(|i| draws(u64::MAX / 3, i)))
        );
    }
    Ok(())
}

#[test]
fn seeking_skips_words() {
    let mut walker = Random::new(5, 6);
    for position in 0..13 {
        let mut jumper = Random::new(5, 6);
        jumper.seek(position);
        assert_eq!(jumper.next_u32(), walker.next_u32());
    }
}

#[test]
fn the_distributions_have_their_moments() -> amp::Result<()> {
    const LEN: usize = 4000;
    for view in views() {
        let mut samples = vec![[0.0_f32; 4]; LEN];
        parallel_for_each!(view, LEN, |i| {
            let mut random = Random::new(11, i as u64);
            samples[i] = [
                random.uniform(),
                random.normal(),
                random.normal::<f64>() as f32,
                random.below(6) as f32,
            ];
        })?;
        let moment = |k: usize, power| {
            samples
                .iter()
                .map(|sample| sample[k].powi(power))
                .sum::<f32>()
                / LEN as f32
        };
        // Column, power, mean and standard deviation.
        let laws = [
            (0, 1, 0.5, 0.29),
            (0, 2, 1.0 / 3.0, 0.3),
            (1, 1, 0.0, 1.0),
            (1, 2, 1.0, 1.42),
            (1, 4, 3.0, 9.8),
            (2, 2, 1.0, 1.42),
            (3, 1, 2.5, 1.71),
        ];
        for (k, power, mean, deviation) in laws {
            assert!(
                (moment(k, power) - mean).abs() < 4.0 * deviation / (LEN as f32).sqrt(),
                "{k}, {power}"
            );
        }
    }
    Ok(())
}
