//! Sorts with a bitonic network, whose short steps run in tile memory.

use amp::prelude::*;
use clap::Parser;

#[derive(Parser)]
struct Options {
    /// How many keys.
    #[arg(default_value_t = 1_000_000)]
    count: usize,
}

/// The keys in a tile. Each item compares one pair of them.
const BLOCK: usize = 512;

/// The positions of a pair whose keys are `distance` apart, a power of two.
#[restrict]
fn positions(pair: usize, distance: usize) -> [usize; 2] {
    let low = pair / distance * 2 * distance + pair % distance;
    [low, low + distance]
}

/// Puts two keys in the order of the run of `run` keys that has `position`. Runs take turns to rise and fall.
#[restrict]
fn ordered([a, b]: [u32; 2], position: usize, run: usize) -> [u32; 2] {
    if position & run == 0 {
        [a.min(b), a.max(b)]
    } else {
        [a.max(b), a.min(b)]
    }
}

/// For each length of run from `shortest` to `longest`, takes the steps that stay inside a block.
fn merge_in_blocks(keys: &mut Array<u32, 1>, shortest: usize, longest: usize) -> amp::Result<()> {
    parallel_for_each!(Extent::new([keys.len() / 2]).tile([BLOCK / 2]), |t| {
        let (own, first) = (t.local[0], t.tile[0] * BLOCK);
        let mut block = t.tile_static::<u32, 1>(BLOCK);
        for k in [own, own + BLOCK / 2] {
            block[k] = keys[first + k];
        }
        let mut run = shortest;
        while run <= longest {
            let mut distance = run.min(BLOCK) / 2;
            while distance > 0 {
                t.barrier.wait();
                let [low, high] = positions(own, distance);
                [block[low], block[high]] = ordered([block[low], block[high]], first + low, run);
                distance /= 2;
            }
            run *= 2;
        }
        t.barrier.wait();
        for k in [own, own + BLOCK / 2] {
            keys[first + k] = block[k];
        }
    })
}

/// The length must be a power of two, and at least a block.
fn sort(keys: &mut Array<u32, 1>) -> amp::Result<()> {
    merge_in_blocks(keys, 2, BLOCK)?;
    for run in (BLOCK.ilog2() + 1..=keys.len().ilog2()).map(|bits| 1 << bits) {
        for distance in (BLOCK.ilog2()..usize::ilog2(run))
            .rev()
            .map(|bits| 1 << bits)
        {
            parallel_for_each!(keys.len() / 2, |pair| {
                let [low, high] = positions(pair, distance);
                [keys[low], keys[high]] = ordered([keys[low], keys[high]], low, run);
            })?;
        }
        merge_in_blocks(keys, run, run)?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Options { count } = Options::parse();
    let mut expected =
        Vec::from_iter((0..count as u32).map(|k| k.wrapping_mul(2_654_435_761).rotate_left(11)));
    expected.resize(count.next_power_of_two().max(BLOCK), u32::MAX);

    let mut keys = Array::from_slice(expected.len(), &expected)?;
    sort(&mut keys)?;

    expected.sort_unstable();
    assert!(keys.to_vec()? == expected, "the keys are not in order");
    println!("{count} keys sorted on {}", Accelerator::default()?);
    Ok(())
}
