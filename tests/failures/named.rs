//! Five failures that people met with HCC and OpenCL. `docs/troubleshooting.md` shows their output.

use std::fs;

use amp::Result;
use amp::prelude::*;
use amp_fault_layer::{BuildEffect, Disguise, Theatre};

use crate::calls::failing;
use crate::kernels::{bystander, double, fails_on_the_victim_alone, show, victim};

crate::repertoire! {
    tests: [
        one_device_of_two_fails_and_the_other_works,
        a_segfault_in_the_compiler_is_an_error,
        a_missing_feature_points_at_the_expression,
        pages_of_compiler_internals_are_trimmed,
        a_build_that_hangs_is_retried_with_flags,
        too_much_private_memory_is_refused,
        too_many_arguments_are_refused,
    ],
    scenes: [lists_the_devices, runs_the_long_kernel, adds_to_doubles, leaves_nested_loops, keeps_a_huge_table],
}

/// The number of the line of this file that ends with `marker`, as a location starts.
fn line_of(marker: &str) -> String {
    let index = include_str!("named.rs")
        .lines()
        .position(|line| line.ends_with(marker))
        .unwrap();
    format!("{}:{}:", file!(), index + 1)
}

fn one_device_of_two_fails_and_the_other_works(mut theatre: Theatre) {
    theatre.faults.call = failing(&["clGetDeviceInfo"], 0, 1, -33);
    theatre.play(lists_the_devices).says(&[
        "was left out when devices were listed: clGetDeviceInfo returned CL_INVALID_DEVICE",
    ]);

    theatre.faults.call = failing(&["clCreateContext"], 0, usize::MAX, -2);
    theatre.play(fails_on_the_victim_alone).says(&[
        "DeviceUnavailable",
        "(opencl:0:1, ",
        "stage: opening the device",
    ]);

    theatre.faults.call = None;
    theatre.set("AMP_CACHE_DIR", theatre.path("new cache"));
    theatre.faults.fatal_call = Some(("clCreateContext".into(), BuildEffect::Segfault));
    theatre.play(fails_on_the_victim_alone).says(&[
        "DeviceUnavailable",
        "stage: opening the device",
        "SIGSEGV",
    ]);

    theatre.faults.fatal_call = None;
    theatre.break_builds(
        "",
        BuildEffect::Refuse {
            status: -11,
            log: b"Link failed".into(),
        },
    );
    theatre.play(fails_on_the_victim_alone).says(&[
        "BuildFailed",
        "(opencl:0:1, ",
        "stage: building the kernel",
        "driver: Link failed",
    ]);
}

pub fn lists_the_devices() -> Result<()> {
    assert_eq!(
        Accelerator::all(),
        [bystander()?.accelerator(), Accelerator::host()]
    );
    Accelerator::unusable()
        .iter()
        .for_each(|problem| println!("{problem}"));
    double(&bystander()?)
}

/// Part of the OpenCL C of one line of the long kernel.
pub const CULPRIT: &str = "popcount";

pub fn culprit_line() -> String {
    line_of(".count_ones();")
}

pub fn runs_the_long_kernel() -> Result<()> {
    let (salaries, mut bonuses) = (vec![3_u32; 64], vec![0_u32; 64]);
    let outcome = parallel_for_each!(&victim()?, 64, |employee| {
        let mut history = [0_u32; 500];
        for year in 0..20 {
            for month in 0..25 {
                history[25 * year + month] = salaries[(employee + month) % 64] ^ year as u32;
            }
        }
        let merit = history[salaries[employee] as usize % 500].count_ones();
        bonuses[employee] = merit.wrapping_mul(1000);
    });
    show(&outcome.unwrap_err());
    Ok(())
}

fn a_segfault_in_the_compiler_is_an_error(mut theatre: Theatre) {
    theatre.break_builds(CULPRIT, BuildEffect::Segfault);
    let played = theatre.play(runs_the_long_kernel);
    played.says(&[
        "CompilerCrashed",
        "signal 11 (SIGSEGV)",
        &line_of("|employee| {"),
        "runs_the_long_kernel",
        "bytes of private memory",
        "tile memory",
    ]);
    played.says(&[
        "tried: without amp's",
        "tried: with control flow",
        "tried: with the driver's optimiser off",
        "cargo amp anonymise",
    ]);
    let [report] = &theatre.files_in("cache/reports")[..] else {
        panic!("there should be one report")
    };
    played.says(&[&format!("report: {}", report.display())]);
    assert!(fs::read_to_string(report).unwrap().contains("salaries"));
}

fn a_missing_feature_points_at_the_expression(mut theatre: Theatre) {
    theatre.faults.disguises.push(Disguise::NoExtensions);
    let played = theatre.play(adds_to_doubles);
    played.says(&[
        "Unsupported: the kernel needs f64",
        &line_of("+= 2.5;"),
        "adds_to_doubles",
        "can run it:",
        "(opencl:0:0, ",
        "host",
    ]);
    assert_eq!(
        (
            played.stdout.matches("opencl:0:1").count(),
            theatre.take_builders().len()
        ),
        (1, 0)
    );
}

fn adds_to_doubles() -> Result<()> {
    let add = |on: AcceleratorView| {
        let mut data = [1.0_f64; 4];
        let mut view = ArrayViewMut::new(4, &mut data)?;
        parallel_for_each!(&on, view.extent(), |i| {
            view[i] += 2.5;
        })?;
        view.to_vec()
    };
    show(&add(victim()?).unwrap_err());
    assert_eq!(add(bystander()?)?, [3.5; 4]);
    Ok(())
}

fn pages_of_compiler_internals_are_trimmed(mut theatre: Theatre) {
    let nodes: String = (0..1000)
        .map(|k| format!("  t{k}: i32 = add nuw t{}, Constant:i32<{k}>\n", k + 1))
        .collect();
    theatre.break_builds(
        CULPRIT,
        BuildEffect::Abort(format!(
            "LLVM ERROR: Cannot select: t0: i32 = ctpop t1\n{nodes}"
        )),
    );
    let played = theatre.play(runs_the_long_kernel);
    played.says(&[
        "SIGABRT",
        "driver: LLVM ERROR: Cannot select",
        "more lines",
        "cargo amp reduce",
    ]);
    assert!(
        played.stdout.lines().count() < 20 && played.stderr.is_empty(),
        "{}{}",
        played.stdout,
        played.stderr
    );
}

fn a_build_that_hangs_is_retried_with_flags(mut theatre: Theatre) {
    theatre.break_builds("goto", BuildEffect::Hang);
    theatre.set("AMP_BUILD_TIMEOUT", "8");
    let warning = theatre.play(leaves_nested_loops).stderr;
    assert!(
        warning.lines().count() == 1
            && warning.contains("with control flow rewritten to flags")
            && warning.contains("within 8s"),
        "{warning}"
    );
    theatre.take_builders();
    assert_eq!(theatre.play(leaves_nested_loops).stderr, "");
    assert_eq!(
        theatre.take_builders(),
        Vec::<u32>::new(),
        "the remedy is remembered"
    );
}

fn leaves_nested_loops() -> Result<()> {
    let run = |on: &AcceleratorView, len: usize| {
        let mut sums = vec![0_usize; len];
        parallel_for_each!(on, len, |i| {
            'rows: for row in 0..i {
                for column in 0..row {
                    if column % 3 == 1 {
                        if row % 2 == 0 {
                            continue 'rows;
                        } else if row * column > 50 {
                            break 'rows;
                        }
                    }
                    sums[i] += column;
                }
            }
        })
        .map(|()| sums)
    };
    let on = victim()?;
    for len in [20, 4099] {
        assert_eq!(
            run(&on, len)?,
            run(&Accelerator::host().default_view(), len)?
        );
    }
    assert!(on.traffic().downloaded > 0, "it ran where it was asked to");
    Ok(())
}

fn too_much_private_memory_is_refused(theatre: Theatre) {
    theatre.play(keeps_a_huge_table).says(&[
        "Unsupported",
        "bytes of private memory for each item, and the device allows",
        "can run it:",
        "host",
    ]);
    assert_eq!(theatre.take_builders(), Vec::<u32>::new());
}

fn keeps_a_huge_table() -> Result<()> {
    let mut picks = vec![5_usize];
    let outcome = parallel_for_each!(&victim()?, 1, |i| {
        // Together they are over the host's limit, which is for each.
        let (mut table, mut other) = ([0_u64; 70_000], [0_u64; 70_000]);
        (table[picks[i]], other[picks[i]]) = (1, 2);
        picks[i] = (table[picks[i] / 2] + other[picks[i] / 3]) as usize;
    });
    show(&outcome.unwrap_err());
    Ok(())
}

fn too_many_arguments_are_refused(mut theatre: Theatre) {
    theatre.faults.disguises.push(Disguise::ArgumentBytes(4));
    theatre
        .play(fails_on_the_victim_alone)
        .says(&["Unsupported", "bytes of arguments, and the device allows 4"]);
}
