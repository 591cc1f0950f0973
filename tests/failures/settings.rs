//! The environment variables, and what is printed.

use std::fs;

use amp::Result;
use amp::prelude::*;
use amp_fault_layer::Theatre;

use crate::kernels::{DOUBLE, bystander, double, doubles, negate, show, victim};

crate::repertoire! {
    tests: [
        the_default_is_the_best_gpu_or_else_the_host,
        the_default_can_be_chosen,
        no_driver_means_the_host,
        no_library_means_the_host,
        kernels_print_in_the_order_of_their_items,
        lost_output_is_announced,
        a_bad_timeout_is_an_error,
        sources_can_be_dumped,
        a_panic_on_the_host_prints_nothing,
        variants_are_capped,
        a_program_may_end_with_work_queued,
    ],
    scenes: [names_the_default, sets_the_default, fails_to_build, panics_on_the_host, varies_its_launches, leaves_work_queued, prints_then_fails, prints_too_much],
}

fn names_the_default() -> Result<()> {
    match Accelerator::default() {
        Ok(default) => negate(&default.default_view())
            .map(|()| println!("default: {}", default.device_path()))?,
        Err(error) => show(&error),
    }
    Accelerator::unusable()
        .iter()
        .for_each(|problem| println!("{problem}"));
    Ok(())
}

fn the_default_is_the_best_gpu_or_else_the_host(mut theatre: Theatre) {
    theatre
        .play(names_the_default)
        .says(&["default: opencl:0:1"]);
    theatre.faults.disguises.clear();
    theatre.play(names_the_default).says(&["default: host"]);
}

fn the_default_can_be_chosen(mut theatre: Theatre) {
    for (choice, path) in [
        ("host", "host"),
        ("GPU", "opencl:0:1"),
        ("opencl:0:0", "opencl:0:0"),
        ("PThread", "opencl:0:1"),
        ("", "opencl:0:1"),
    ] {
        theatre.set("AMP_ACCELERATOR", choice);
        theatre
            .play(names_the_default)
            .says(&[&format!("default: {path}")]);
    }
    theatre.set("AMP_ACCELERATOR", "abacus");
    theatre.play(names_the_default).says(&[
        "no accelerator matches \"abacus\"",
        "AMP_ACCELERATOR",
        "opencl:0:0",
        "opencl:0:1",
        "host",
    ]);
    theatre.play(sets_the_default);
}

fn sets_the_default() -> Result<()> {
    let mut values = vec![0];
    assert_eq!(
        parallel_for_each!(1, |i| values[i] = 1).unwrap_err().kind(),
        amp::ErrorKind::NoAccelerator
    );
    Accelerator::set_default(bystander()?.accelerator());
    assert_eq!(*Array::<u8>::zeros(1)?.accelerator_view(), bystander()?);
    Ok(())
}

fn no_driver_means_the_host(mut theatre: Theatre) {
    theatre.set("OCL_ICD_VENDORS", theatre.path("tmp"));
    theatre
        .play(names_the_default)
        .says(&["default: host", "finds no driver"]);
    theatre.set("AMP_ACCELERATOR", "opencl");
    theatre
        .play(names_the_default)
        .says(&["NoAccelerator", "note: the OpenCL library finds no driver"]);
}

pub fn fails_to_build() -> Result<()> {
    show(&double(&victim()?).unwrap_err());
    Ok(())
}

fn a_bad_timeout_is_an_error(mut theatre: Theatre) {
    theatre.set("AMP_BUILD_TIMEOUT", "soon");
    theatre
        .play(fails_to_build)
        .says(&["InvalidSetting: AMP_BUILD_TIMEOUT is \"soon\""]);
}

fn sources_can_be_dumped(mut theatre: Theatre) {
    theatre.play(doubles);
    theatre.set("AMP_DUMP_DIR", theatre.path("sources"));
    theatre.play(doubles);
    let [source] = &theatre.files_in("sources")[..] else {
        panic!("there should be one source")
    };
    assert!(fs::read_to_string(source).unwrap().contains(DOUBLE));
}

fn a_panic_on_the_host_prints_nothing(theatre: Theatre) {
    let played = theatre.play(panics_on_the_host);
    assert_eq!(played.stdout, "the program's hook saw a panic\n");
    assert_eq!(played.stderr, "");
}

fn panics_on_the_host() -> Result<()> {
    std::panic::set_hook(Box::new(|_| println!("the program's hook saw a panic")));
    let mut values = vec![0; 10];
    parallel_for_each!(&Accelerator::host().default_view(), 100_000, |i| values
        [i] =
        1)
    .unwrap_err();
    std::panic::catch_unwind(|| panic!("outside a kernel")).unwrap_err();
    Ok(())
}

fn variants_are_capped(theatre: Theatre) {
    theatre.play(varies_its_launches);
    assert!((2..=9).contains(&theatre.take_builders().len()));
}

/// Each combination of misaligned sections could have a variant of its own.
fn varies_its_launches() -> Result<()> {
    let (on, values) = (victim()?, (0..5000).collect::<Vec<u32>>());
    let (source, mut target) = (
        Array::from_slice_on(&on, 5000, &values)?,
        Array::<u32>::zeros_on(&on, 5000)?,
    );
    for case in 0..64 {
        let ([i, j, k], len) = ([case % 4, case / 4 % 4, case / 16], 1 + 64 * case);
        let (a, b, mut c) = (
            source.section(i, len)?,
            source.section(j, len)?,
            target.section_mut(k, len)?,
        );
        parallel_for_each!(len, |at| c[at] = a[at].wrapping_add(b[at]))?;
        assert_eq!(c[len - 1] as usize, i + j + 2 * (len - 1));
    }
    Ok(())
}

fn a_program_may_end_with_work_queued(theatre: Theatre) {
    assert_eq!(theatre.play(leaves_work_queued).stderr, "");
}

fn leaves_work_queued() -> Result<()> {
    let mut values = Array::<u32>::zeros_on(&bystander()?, 1 << 20)?;
    (0..50).try_for_each(|_| parallel_for_each!(values.extent(), |i| values[i] ^= 1))
}

fn no_library_means_the_host(mut theatre: Theatre) {
    for name in ["tmp/libOpenCL.so.1", "tmp/libOpenCL.so"] {
        fs::write(theatre.path(name), "not a library").unwrap();
    }
    theatre.set("LD_LIBRARY_PATH", theatre.path("tmp"));
    theatre
        .play(names_the_default)
        .says(&["default: host", "library could not be loaded"]);
}

fn kernels_print_in_the_order_of_their_items(theatre: Theatre) {
    let played = theatre.play(prints_then_fails);
    let expected: String = (0..600).map(|item| format!("item {item}\n")).collect();
    assert_eq!(
        (played.stdout, played.stderr.as_str()),
        (expected, "the last\n")
    );
}

fn prints_then_fails() -> Result<()> {
    let outcome = parallel_for_each!(&victim()?, 600, |i| {
        println!("item {i}");
        if i == 599 {
            eprintln!("the last");
            panic!("stop");
        }
    });
    assert_eq!(outcome.unwrap_err().message(), "stop");
    Ok(())
}

fn lost_output_is_announced(theatre: Theatre) {
    let played = theatre.play(prints_too_much);
    let notice = format!(
        "all but {} messages were lost",
        played.stdout.lines().count()
    );
    assert!(played.stderr.contains(&notice), "{}", played.stderr);
}

fn prints_too_much() -> Result<()> {
    parallel_for_each!(&victim()?, 100_000, |i| println!("{:?}", [i as u8; 30]))
}
