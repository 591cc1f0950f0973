//! Each test starts itself again under `mpirun`.

use std::process::{Command, Output};

use amp::ErrorKind;
use amp::prelude::*;
use amp_mpi::{Distributed, Edges, World};

const IS_RANK: &str = "AMP_TEST_IS_RANK";

/// Runs `job` on so many ranks, and gives what they printed; or in a rank, gives nothing.
fn on_ranks(ranks: usize, job: fn(&World) -> amp::Result<()>) -> Option<Output> {
    if std::env::var_os(IS_RANK).is_some() {
        amp_mpi::run(job);
        return None;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let mut command = Command::new("mpirun");
    command.args([
        "--allow-run-as-root",
        "--oversubscribe",
        "--timeout",
        "120",
        "-n",
        &ranks.to_string(),
    ]);
    command
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", &test, "--nocapture"]);
    Some(command.env(IS_RANK, "1").output().unwrap())
}

fn assert_passes(ranks: usize, job: fn(&World) -> amp::Result<()>) {
    if let Some(output) = on_ranks(ranks, job) {
        let passes = String::from_utf8_lossy(&output.stdout)
            .matches("1 passed")
            .count();
        assert!(
            output.status.success() && passes == ranks,
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn sections_with_gaps_go_round_a_ring() {
    assert_passes(3, |world| {
        let (rank, before) = (world.rank(), (world.rank() + 2) % 3);
        let cell = |rank: usize, k: usize| (k.is_multiple_of(2).then_some(rank as u8), k as f64);
        let table = Array::from_slice([3, 3], &Vec::from_iter((0..9).map(|k| cell(rank, k))))?;
        let mut copy = Array::zeros([3, 2])?;
        world.send_receive(
            (&table.section([0, 2], [3, 1])?, (rank + 1) % 3),
            (&mut copy.section_mut([0, 1], [3, 1])?, before),
        )?;
        let expected = [2, 5, 8].map(|k| [(None, 0.0), cell(before, k)]);
        assert_eq!(copy.to_vec()?, expected.as_flattened());
        assert_eq!(world.all_reduce(rank + 1, |a, b| 10 * a + b), 123);
        Ok(())
    });
}

#[test]
fn values_of_no_size_are_gathered() {
    assert_passes(2, |world| {
        assert_eq!(world.all_gather(()), [(); 2]);
        Ok(())
    });
}

#[test]
fn a_message_on_its_way_is_not_taken_for_a_halo() {
    assert_passes(2, |world| {
        let (own, other) = (world.rank() as u32, 1 - world.rank());
        let mut line = Distributed::<u32, 1>::zeros(world, 2, 1, Edges::Periodic)?;
        line.own_mut()?.copy_from_slice(&[own])?;
        world.send(&[7_u32], other)?;
        line.exchange_halos()?;
        assert_eq!(line.padded().to_vec()?, [1 - own, own, 1 - own]);
        assert_eq!(line.gather()?, (own == 0).then(|| vec![0, 1]));
        let mut message = [0_u32];
        world.receive(&mut message, other)?;
        assert_eq!(message, [7]);
        Ok(())
    });
}

#[test]
fn an_array_without_halos_or_columns_is_gathered() {
    assert_passes(2, |world| {
        for (columns, halo) in [(2, 0), (0, 1)] {
            let mut grid = Distributed::<u8, 2>::zeros(world, [3, columns], halo, Edges::Periodic)?;
            grid.exchange_halos()?;
            assert_eq!(
                grid.gather()?,
                (world.rank() == 0).then(|| vec![0; 3 * columns])
            );
        }
        Ok(())
    });
}

#[test]
fn bad_messages_are_errors() {
    assert_passes(2, |world| {
        assert_eq!(
            world.send(&[1_u8], 2).unwrap_err().kind(),
            ErrorKind::OutOfBounds
        );
        assert!(Distributed::<u8, 1>::zeros(world, 5, 3, Edges::Fixed).is_err());
        if world.rank() == 0 {
            return world
                .send(&[1_u32, 2, 3], 1)
                .and(world.send(&[4_u32, 5], 1));
        }
        let mut pair = [0_u32; 2];
        let error = world.receive(&mut pair, 0).unwrap_err().to_string();
        assert!(error.contains("rank 0 sent 3 elements of 4 bytes, and not 2 elements of 4 bytes"));
        world.receive(&mut pair, 0)?;
        assert_eq!(pair, [4, 5]);
        Ok(())
    });
}

fn halos(world: &World) -> amp::Result<()> {
    const ROWS: usize = 101;
    const COLUMNS: usize = 16;
    for edges in [Edges::Fixed, Edges::Periodic] {
        let mut grid = Distributed::<u32, 2>::zeros(world, [ROWS, COLUMNS], 2, edges)?;
        let (rows, mut own) = (grid.rows(), grid.own_mut()?);
        parallel_for_each!(own.extent(), |at| own[at] = (rows.start + at[0] + 1) as u32)?;
        drop(own);
        let view = Accelerator::default()?.default_view();
        let before = view.traffic().downloaded;
        grid.exchange_halos()?;
        assert!(view.traffic().downloaded - before <= (2 * 2 * COLUMNS * 4) as u64);
        let expected = (rows.start + ROWS - 2..rows.end + ROWS + 2).map(|row| {
            match edges == Edges::Periodic || row / ROWS == 1 {
                true => (row % ROWS + 1) as u32,
                false => 0,
            }
        });
        assert!(
            grid.padded()
                .to_vec()?
                .into_iter()
                .step_by(COLUMNS)
                .eq(expected)
        );
        let firsts = grid
            .gather()?
            .map(|all| Vec::from_iter(all.into_iter().step_by(COLUMNS)));
        assert_eq!(
            firsts,
            (world.rank() == 0).then(|| Vec::from_iter(1..=ROWS as u32))
        );
    }
    Ok(())
}

#[test]
fn halos_of_one_rank() {
    assert_passes(1, halos);
}

#[test]
fn halos_of_two_ranks() {
    assert_passes(2, halos);
}

#[test]
fn halos_of_four_ranks() {
    assert_passes(4, halos);
}

#[test]
fn a_failed_kernel_ends_the_ranks_that_wait() {
    let Some(output) = on_ranks(3, |world| {
        let (mut data, position) = ([0_u32; 2], world.rank());
        parallel_for_each!(1, |_| data[position] = 1)?;
        world.all_reduce(data[0], u32::max);
        Ok(())
    }) else {
        return;
    };
    let printed = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{printed}");
    for part in ["rank 2 of 3", "the len is 2 but the index is 2", "ranks.rs"] {
        assert!(printed.contains(part), "{printed}");
    }
}
