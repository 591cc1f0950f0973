//! Random operations on random sections, across all accelerators, against a plain `Vec`.

use amp::Result;
use amp::prelude::*;

crate::cases![
    an_array_matches_a_vec,
    a_view_matches_a_vec,
    other_sources_match_a_vec
];

const SHAPE: [usize; 2] = [5, 7];
const LEN: usize = SHAPE[0] * SHAPE[1];
const SEEDS: u64 = 20;
const STEPS: u32 = 100;

/// What each element should be, or `None` where it is poisoned.
type Model = Vec<Option<u32>>;

fn an_array_matches_a_vec(on: &AcceleratorView) -> Result<()> {
    (0..SEEDS).try_for_each(|seed| play(on, seed, Array::zeros_on(on, SHAPE)?.view_mut()).map(drop))
}

fn a_view_matches_a_vec(on: &AcceleratorView) -> Result<()> {
    for seed in SEEDS..2 * SEEDS {
        let mut data = [0; LEN];
        let model = play(on, seed, ArrayViewMut::new(SHAPE, &mut data)?)?;
        assert!(
            model
                .iter()
                .zip(data)
                .all(|(expected, found)| expected.is_none_or(|value| value == found)),
            "seed {seed}"
        );
    }
    Ok(())
}

fn other_sources_match_a_vec(on: &AcceleratorView) -> Result<()> {
    for seed in 2 * SEEDS..3 * SEEDS {
        // So large that sections of it get buffers of their own.
        let mut large = ArrayViewMut::without_source([16 * SHAPE[0], 1 << 16])?;
        match seed % 3 {
            0 => play(on, seed, Array::staging(on, SHAPE)?.view_mut())?,
            1 => play(on, seed, ArrayViewMut::without_source(SHAPE)?)?,
            _ => play(on, seed, large.section_mut([3, 9], SHAPE)?)?,
        };
    }
    Ok(())
}

fn play(on: &AcceleratorView, seed: u64, mut grid: ArrayViewMut<u32, 2>) -> Result<Model> {
    let queues = crate::queues(on);
    let (mut rng, mut model) = (fastrand::Rng::with_seed(seed), vec![Some(0); LEN]);
    for step in 1..=STEPS {
        let origin = SHAPE.map(|len| rng.usize(..len));
        let extent = [0, 1].map(|k| rng.usize(1..=SHAPE[k] - origin[k]));
        let cells = (0..extent[0] * extent[1])
            .map(|k| (origin[0] + k / extent[1]) * SHAPE[1] + origin[1] + k % extent[1]);
        let before: Option<Vec<u32>> = cells.clone().map(|cell| model[cell]).collect();
        let (mut part, on) = (
            grid.section_mut(origin, extent)?,
            &queues[rng.usize(..queues.len())],
        );
        let context = format!("seed {seed}, step {step}");

        // What the section holds afterwards, if it has changed.
        let after: Option<Option<Vec<u32>>> = match rng.u8(..14) {
            0 | 1 => {
                let outcome =
                    parallel_for_each!(on, part.extent(), |i| part[i] = part[i].wrapping_add(step));
                assert_eq!(outcome.is_ok(), before.is_some(), "{context}");
                Some(before.map(|values| values.iter().map(|value| value + step).collect()))
            }
            2 => {
                part.discard_data();
                parallel_for_each!(on, part.extent(), |i| part[i] = step)?;
                Some(Some(vec![step; part.len()]))
            }
            3 => {
                let values: Vec<u32> = (step..).take(part.len()).collect();
                part.copy_from_slice(&values)?;
                Some(Some(values))
            }
            4 => before.map(|mut values| {
                part[[0, 0]] += 1;
                values[0] += 1;
                Some(values)
            }),
            5 if step % 4 == 0 => {
                let zeros = [0];
                parallel_for_each!(on, part.extent(), |i| part[i] = 1 / zeros[0]).unwrap_err();
                Some(None)
            }
            5 | 6 => {
                let (mut copy, width) = (vec![0; part.len()], extent[1]);
                let outcome =
                    parallel_for_each!(on, part.extent(), |i| copy[i[0] * width + i[1]] = part[i]);
                assert_eq!(outcome.ok().map(|()| copy), before, "{context}");
                None
            }
            7 => {
                let mut source = Array::<u32, 2>::zeros_on(on, SHAPE)?;
                parallel_for_each!(source.extent(), |i| source[i] = step + i[1] as u32)?;
                let source = source.section([0, 0], extent)?;
                match rng.bool() {
                    true => amp::copy(&source, &mut part)?,
                    false => drop(amp::copy_async(&source, &mut part)?),
                }
                Some(Some(source.to_vec()?))
            }
            8 => {
                let mut target = if rng.bool() {
                    Array::staging(on, extent)?
                } else {
                    Array::zeros_on(on, extent)?
                };
                assert_eq!(
                    amp::copy_async(&part, &mut target).is_ok(),
                    before.is_some(),
                    "{context}"
                );
                assert_eq!(target.to_vec().ok(), before, "{context}");
                None
            }
            9 | 10 => {
                let outcome = match rng.u8(..3) {
                    0 => part.synchronize_to(on),
                    1 => part.synchronize_to_async(on).map(drop),
                    _ => part.synchronize_async().map(drop),
                };
                assert_eq!(outcome.is_ok(), before.is_some(), "{context}");
                None
            }
            11 => before.map(|mut values| {
                let mut row = part.project_mut(0).unwrap();
                let mut bytes = row.reinterpret_as_mut::<u8>().unwrap();
                parallel_for_each!(on, bytes.extent(), |i| bytes[i] ^= 1).unwrap();
                values[..extent[1]]
                    .iter_mut()
                    .for_each(|value| *value ^= 0x0101_0101);
                Some(values)
            }),
            12 => before.map(|mut values| {
                let half = extent[1] / 2;
                let (left, mut rest) = part.split_at_mut(1, half).unwrap();
                amp::copy(&left, &mut rest.section_mut([0, 0], left.extent()).unwrap()).unwrap();
                values
                    .chunks_mut(extent[1])
                    .for_each(|row| row.copy_within(..half, half));
                Some(values)
            }),
            _ => {
                assert_eq!(part.to_vec().ok(), before, "{context}");
                assert_eq!(part.synchronize().is_ok(), before.is_some(), "{context}");
                None
            }
        };
        if let Some(values) = after {
            cells
                .enumerate()
                .for_each(|(k, cell)| model[cell] = values.as_ref().map(|values| values[k]));
        }
    }
    for (cell, expected) in model.iter().enumerate() {
        let found = grid
            .section([cell / SHAPE[1], cell % SHAPE[1]], [1, 1])?
            .to_vec();
        assert_eq!(
            found.ok().map(|values| values[0]),
            *expected,
            "seed {seed}, element {cell}"
        );
    }
    Ok(model)
}
