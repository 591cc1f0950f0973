//! Tiled domains, tile memory and barriers.

use amp::ErrorKind;
use amp::prelude::*;

use crate::harness::everywhere;

#[test]
fn indices_of_each_rank() {
    everywhere(|view| {
        let mut line = vec![(0, 0, 0, 0); 12];
        parallel_for_each!(view, Extent::new([12]).tile(4), |t| {
            line[t.global[0]] = (t.tile[0], t.local[0], t.tile_origin[0], t.tile_extent[0]);
        })?;
        assert_eq!(
            line,
            Vec::from_iter((0..12).map(|i| (i / 4, i % 4, i / 4 * 4, 4)))
        );

        let mut cube = Array::<[Index<3>; 4], 3>::zeros_on(view, [4, 6, 10])?;
        parallel_for_each!(cube.extent().tile([2, 3, 5]), |t| {
            cube[t] = [t.global, t.local, t.tile, t.tile_origin];
        })?;
        for (k, found) in cube.to_vec()?.into_iter().enumerate() {
            let [z, y, x] = [k / 60, k / 10 % 6, k % 10];
            let expected = [
                [z, y, x],
                [z % 2, y % 3, x % 5],
                [z / 2, y / 3, x / 5],
                [z / 2 * 2, y / 3 * 3, x / 5 * 5],
            ];
            assert_eq!(found, expected.map(Index::new));
        }
        Ok(())
    });
}

#[test]
fn padded_items_run_and_truncated_ones_do_not() {
    everywhere(|view| {
        let tiled = Extent::new([5, 7]).tile([2, 4]);
        for (domain, items) in [
            (tiled.pad(), 48),
            (tiled.truncate(), 16),
            (Extent::new([1, 7]).tile([2, 4]).truncate(), 0),
        ] {
            let mut count = [0_u32];
            parallel_for_each!(view, domain, |_| _ = count.atomic(0).fetch_inc())?;
            assert_eq!(count, [items]);
        }
        Ok(())
    });
}

#[test]
fn a_tiled_transpose_of_any_tile_size() {
    let (rows, cols) = (13, 22);
    let values = Vec::from_iter(0..(rows * cols) as u16);
    let expected = Vec::from_iter((0..rows * cols).map(|k| values[k % rows * cols + k / rows]));
    everywhere(|view| {
        // More sizes than a kernel has variants.
        for side in [1, 2, 3, 4, 5, 6, 7, 8, 9, 16] {
            let from = ArrayView::new([rows, cols], &values)?;
            let mut to = Array::<u16, 2>::zeros_on(view, [cols, rows])?;
            parallel_for_each!(from.extent().tile([side, side]).pad(), |t| {
                let mut block = t.tile_static::<u16, 2>([side, side + 1]);
                if from.extent().contains(t) {
                    block[t.local] = from[t];
                }
                t.barrier.wait_with_tile_static_memory_fence();
                let target = [t.tile_origin[1] + t.local[0], t.tile_origin[0] + t.local[1]];
                if to.extent().contains(target) {
                    to[target] = block[[t.local[1], t.local[0]]];
                }
            })?;
            assert_eq!(to.to_vec()?, expected, "tiles of {side}");
        }
        Ok(())
    });
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Cell {
    flag: bool,
    weight: f64,
    tag: Option<u8>,
}

#[test]
fn tile_memory_starts_zeroed_in_every_tile() {
    everywhere(|view| {
        let mut seen = vec![
            (
                9_u8,
                Cell {
                    flag: true,
                    weight: 1.0,
                    tag: Some(1)
                }
            );
            200
        ];
        parallel_for_each!(view, Extent::new([200]).tile([5]), |t| {
            let (mut bytes, mut cells) = (t.tile_static::<u8, 1>(7), t.tile_static::<Cell, 1>(5));
            seen[t.global[0]] = (bytes[t.local[0] + 2], cells[4 - t.local[0]]);
            t.barrier.wait();
            bytes[t.local[0] + 2] = 255;
            cells[t.local] = Cell {
                flag: true,
                weight: 2.0,
                tag: Some(3),
            };
        })?;
        assert_eq!(
            seen,
            [(
                0,
                Cell {
                    flag: false,
                    weight: 0.0,
                    tag: None
                }
            ); 200]
        );
        Ok(())
    });
}

#[restrict]
fn tile_sum<T: amp::Number>(t: TiledIndex<1>, value: T) -> T {
    let (mut partial, i) = (t.tile_static::<T, 1>(t.tile_extent), t.local[0]);
    partial[i] = value;
    t.barrier.wait();
    let mut stride = partial.len().next_power_of_two() / 2;
    while stride > 0 {
        if i < stride && i + stride < partial.len() {
            partial[i] = partial[i] + partial[i + stride];
        }
        t.barrier.wait();
        stride /= 2;
    }
    let sum = partial[0];
    t.barrier.wait();
    sum
}

#[test]
fn a_generic_helper_declares_memory_and_waits() {
    everywhere(|view| {
        let mut sums = vec![(0, 0, 0.0); 3];
        parallel_for_each!(view, Extent::new([36]).tile([12]), |t| {
            let i = t.global[0];
            let all = (
                tile_sum(t, i as u32),
                tile_sum(t, 1_u32),
                tile_sum(t, 0.5_f32),
            );
            if t.local[0] == 0 {
                sums[t.tile[0]] = all;
            }
        })?;
        assert_eq!(sums, [(66, 12, 6.0), (210, 12, 6.0), (354, 12, 6.0)]);
        Ok(())
    });
}

#[test]
fn each_declaration_is_one_instance() {
    macro_rules! with_counters {
        ($view:expr, $out:ident, $($name:ident += $step:expr),*) => {
            parallel_for_each!($view, Extent::new([8]).tile([4]), |t| {
                for _ in 0..3 {
                    let mut total = 0;
                    $(
                        let mut $name = t.tile_static::<u32, 1>(4);
                        $name[t.local] += $step;
                        total = 100 * total + $name[t.local];
                    )*
                    $out[t.global[0]] = total;
                }
            })
        };
    }
    everywhere(|view| {
        let mut out = vec![0; 8];
        with_counters!(view, out, ones += 1, tens += 10)?;
        assert_eq!(out, [330; 8]);
        Ok(())
    });
}

#[test]
fn items_exchange_data_through_a_captured_container() {
    everywhere(|view| {
        let mut data = Vec::from_iter(0..64);
        parallel_for_each!(view, Extent::new([64]).tile([16]), |t| {
            let (own, next) = (t.global[0], t.tile_origin[0] + (t.local[0] + 1) % 16);
            for _ in 0..3 {
                let taken = data[next];
                t.barrier.wait_with_global_memory_fence();
                data[own] = taken;
                t.barrier.all_memory_fence();
                t.barrier.wait();
            }
            if t.local[0] == 0 {
                t.barrier.global_memory_fence();
                t.barrier.tile_static_memory_fence();
            }
        })?;
        assert_eq!(
            data,
            Vec::from_iter((0..64).map(|i| i / 16 * 16 + (i + 3) % 16))
        );
        Ok(())
    });
}

#[test]
fn a_loop_of_barriers_ends_on_a_value_in_tile_memory() {
    let starts = [27_u32, 1, 6, 7, 1, 1, 1, 1, 9, 3, 2, 12];
    let steps = |mut n: u32| {
        std::iter::from_fn(|| {
            (n > 1).then(|| {
                n = if n.is_multiple_of(2) {
                    n / 2
                } else {
                    3 * n + 1
                }
            })
        })
        .count()
    };
    everywhere(|view| {
        let mut turns = vec![0; 12];
        parallel_for_each!(view, Extent::new([12]).tile([4]), |t| {
            let (mut busy, mut n) = (t.tile_static::<u32, 1>(1), starts[t.global[0]]);
            loop {
                if n > 1 {
                    busy.atomic(0).store(1);
                    n = if n.is_multiple_of(2) {
                        n / 2
                    } else {
                        3 * n + 1
                    };
                }
                t.barrier.wait();
                if busy[0] == 0 {
                    break;
                }
                t.barrier.wait();
                busy.atomic(0).store(0);
                turns[t.global[0]] += 1;
                t.barrier.wait();
            }
        })?;
        let longest = starts
            .chunks(4)
            .map(|tile| tile.iter().map(|&n| steps(n)).max().unwrap());
        assert_eq!(turns, Vec::from_iter(longest.flat_map(|turns| [turns; 4])));
        Ok(())
    });
}

#[test]
fn tiles_may_take_different_paths() {
    let counts = vec![2_u32, 0, 5, 1];
    everywhere(|view| {
        let mut out = vec![0; 16];
        parallel_for_each!(view, Extent::new([16]).tile([4]), |t| {
            if t.tile[0] == 3 {
                return;
            }
            let mut ring = t.tile_static::<usize, 1>(4);
            let mut value = t.local[0];
            for _ in 0..counts[t.tile[0]] {
                ring[t.local] = value;
                t.barrier.wait();
                value = ring[(t.local[0] + 1) % 4];
                t.barrier.wait();
            }
            if t.local[0] == 1 {
                return;
            }
            out[t.global[0]] = value + 10;
        })?;
        assert_eq!(
            out,
            [12, 0, 10, 11, 10, 0, 12, 13, 11, 0, 13, 10, 0, 0, 0, 0]
        );
        Ok(())
    });
}

#[restrict]
fn reverse_tile(t: TiledIndex<1>, data: &mut [Cell]) {
    let mirror = data[t.tile_origin[0] + t.tile_extent[0] - 1 - t.local[0]];
    t.barrier.wait();
    data[t.global[0]] = mirror;
}

#[restrict]
fn scratch(t: TiledIndex<1>) -> TileStatic<u32, 1> {
    t.tile_static(t.tile_extent)
}

#[restrict]
fn overwrite_both(first: &mut u32, second: &mut u32) -> u32 {
    *first = 1;
    *second = 2;
    *first
}

/// rustc would be free to miscompile these closures, so `host` must not run them.
#[test]
fn references_may_last_across_barriers() {
    everywhere(|view| {
        let cell = |k: usize| Cell {
            flag: k.is_multiple_of(2),
            weight: k as f64,
            tag: (k.is_multiple_of(3)).then_some(k as u8),
        };
        let mut cells = Vec::from_iter((0..24).map(cell));
        parallel_for_each!(view, Extent::new([24]).tile([8]), |t| reverse_tile(
            t, &mut cells
        ))?;
        assert_eq!(cells, Vec::from_iter((0..24).map(|k| cell(k ^ 7))));

        let mut out = vec![(0, 0); 8];
        parallel_for_each!(view, Extent::new([8]).tile([4]), |t| {
            let (mut shared, mut same) = (scratch(t), scratch(t));
            let own = &mut shared[t.local];
            *own = 5;
            t.barrier.wait();
            same[(t.local[0] + 1) % 4] = 7;
            t.barrier.wait();
            out[t.global[0]] = (*own, overwrite_both(own, &mut same[t.local]));
        })?;
        assert_eq!(out, [(7, 2); 8]);
        Ok(())
    });
}

#[test]
fn a_domain_that_the_tile_does_not_divide() {
    everywhere(|view| {
        let launch = |domain: TiledExtent<2>| {
            parallel_for_each!(view, domain, |t| t.barrier.wait()).unwrap_err()
        };
        let error = launch(Extent::new([32, 100]).tile([16, 16]));
        assert_eq!(error.kind(), ErrorKind::InvalidExtent);
        assert!(
            error.message().contains(
                "[32, 100] cannot be cut into tiles of [16, 16]: 100 is not a multiple of 16"
            ),
            "{error}"
        );
        assert_eq!(
            launch(Extent::new([4, 4]).tile([0, 2]).pad()).message(),
            "a tile of [0, 2] has no items"
        );
        assert_eq!(
            launch(Extent::new([usize::MAX, 2]).tile([2, 2]).pad()).kind(),
            ErrorKind::InvalidExtent
        );
        Ok(())
    });
}

#[test]
fn a_tile_that_the_accelerator_cannot_hold() {
    everywhere(|view| {
        let mut out = [0_u64];
        let mut launch = |items: usize, len: usize| {
            let error = parallel_for_each!(view, Extent::new([items]).tile([items]), |t| {
                let mut memory = t.tile_static::<u64, 1>(len);
                memory[t.local[0] % len] = 1;
                t.barrier.wait();
                out.atomic(0).fetch_add(memory[len - 1]);
            });
            error
                .inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}"))
                .unwrap_err()
        };
        let error = launch(1 << 16, 4);
        assert!(
            error
                .message()
                .starts_with("the kernel needs 65536 items in a tile, and the"),
            "{error}"
        );
        let error = launch(4, 1 << 27);
        assert!(
            error.message().starts_with("the kernel needs 10737418"),
            "{error}"
        );
        assert!(
            error.message().contains("bytes of tile memory, and the"),
            "{error}"
        );
        assert!(
            launch(4, usize::MAX)
                .message()
                .contains("bytes of tile memory")
        );
        Ok(())
    });
}

#[test]
fn tile_memory_needs_one_size_known_at_the_launch() {
    everywhere(|view| {
        let (mut out, domain) = ([0_u8; 4], Extent::new([4]).tile([4]));
        let line = line!();
        let own = parallel_for_each!(view, domain, |t| {
            out[t.global[0]] = t.tile_static::<u8, 1>(t.local[0] + 1)[0];
        });
        let error = own.unwrap_err();
        assert_eq!(
            (error.kind(), error.location().unwrap().line),
            (ErrorKind::Untranslatable, line + 2)
        );
        let two = parallel_for_each!(view, domain, |t| {
            let first = |len: usize| t.tile_static::<u8, 1>(len)[0];
            out[t.global[0]] = first(3) + first(5);
        });
        assert!(
            two.unwrap_err()
                .message()
                .contains("with both 3 and 5 elements")
        );
        Ok(())
    });
}
