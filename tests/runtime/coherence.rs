//! Random operations on random sections, across all accelerators, against a plain `Vec`.

use amp::Result;
use amp::prelude::*;

crate::cases![an_array_matches_a_vec, a_view_matches_a_vec];

const SHAPE: [usize; 2] = [5, 7];
const LEN: usize = SHAPE[0] * SHAPE[1];
const SEEDS: u64 = 12;
const STEPS: u32 = 60;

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

fn play(on: &AcceleratorView, seed: u64, mut grid: ArrayViewMut<u32, 2>) -> Result<Model> {
    let mut queues: Vec<_> = Accelerator::all()
        .iter()
        .map(Accelerator::default_view)
        .collect();
    queues.push(on.clone());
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
        let after: Option<Option<Vec<u32>>> = match rng.u8(..8) {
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
