//! Drivers that crash, exit or hang outside their compiler.

use std::fs;

use amp::Result;
use amp::prelude::*;
use amp_fault_layer::{BuildEffect, Theatre};

use crate::kernels::{bystander, double, doubles, fails_on_the_victim_alone, show, victim};
use crate::named::lists_the_devices;

crate::repertoire! {
    tests: [
        a_driver_that_kills_the_loader_leaves_the_others_working,
        a_driver_that_dies_listing_its_devices_is_left_out,
        a_device_that_dies_describing_itself_is_left_out,
        a_device_that_dies_when_opened_is_an_error,
        a_hang_is_waited_for_once,
        a_binary_that_kills_its_loader_is_a_failed_build,
        new_drivers_are_tried_again,
        large_arrays_wait_only_for_a_build_that_is_sure,
    ],
    scenes: [lists_and_runs, fills_a_large_array, says_when_it_uploads],
}

fn deaths() -> [(BuildEffect, &'static str); 3] {
    [
        (BuildEffect::Segfault, "crashed with signal 11"),
        (BuildEffect::Abort("no".into()), "crashed with signal 6"),
        (BuildEffect::Exit(0), "exited with code 0"),
    ]
}

/// Plays `scene` for each way of dying in `function`, with the words that tell of it.
fn die_in(theatre: &mut Theatre, function: &str, play: impl Fn(&Theatre, &str)) {
    for (effect, words) in deaths() {
        theatre.faults.fatal_call = Some((function.into(), effect));
        play(theatre, words);
    }
}

fn lists_and_runs() -> Result<()> {
    for accelerator in Accelerator::all() {
        double(&accelerator.default_view())?;
        println!("ran on {}", accelerator.device_path());
    }
    Accelerator::unusable()
        .iter()
        .for_each(|problem| println!("{problem}"));
    Ok(())
}

fn install_the_layer_as_a_driver(theatre: &mut Theatre) {
    let (folder, library) = (theatre.path("vendors"), amp_fault_layer::library());
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("broken.icd"), library.to_str().unwrap()).unwrap();
    fs::copy("/etc/OpenCL/vendors/pocl.icd", folder.join("pocl.icd")).unwrap();
    theatre.set("OCL_ICD_VENDORS", folder);
}

fn a_driver_that_kills_the_loader_leaves_the_others_working(mut theatre: Theatre) {
    install_the_layer_as_a_driver(&mut theatre);
    die_in(&mut theatre, "clIcdGetPlatformIDsKHR", |theatre, words| {
        let blame =
            format!("fault_layer.so was left out when devices were listed: the driver {words}");
        let played = theatre.play(lists_and_runs);
        played.says(&["ran on opencl:0:0", "ran on opencl:0:1", &blame]);
        assert!(played.stderr.contains(&blame), "{}", played.stderr);
    });
}

fn a_driver_that_dies_listing_its_devices_is_left_out(mut theatre: Theatre) {
    die_in(&mut theatre, "clGetDeviceIDs", |theatre, words| {
        theatre.play(lists_and_runs).says(&[
            "ran on host",
            "Portable Computing Language was left out",
            words,
        ]);
    });
}

fn a_device_that_dies_describing_itself_is_left_out(mut theatre: Theatre) {
    die_in(&mut theatre, "clGetDeviceInfo", |theatre, words| {
        theatre
            .play(lists_the_devices)
            .says(&["device 1 of Portable", words]);
    });
}

fn fills_a_large_array() -> Result<()> {
    let fill = |on| {
        let mut bytes = Array::<u8>::zeros_on(&on, 300 << 20)?;
        parallel_for_each!(1, |i| bytes[i] = 1)
    };
    show(&fill(victim()?).unwrap_err());
    double(&bystander()?)
}

fn a_device_that_dies_when_opened_is_an_error(mut theatre: Theatre) {
    for function in ["clCreateContext", "clCreateCommandQueue"] {
        die_in(&mut theatre, function, |theatre, words| {
            let expected = ["DeviceUnavailable", "stage: opening the device", words];
            theatre.play(fails_on_the_victim_alone).says(&expected);
            theatre.play(fills_a_large_array).says(&expected);
        });
    }
}

fn a_hang_is_waited_for_once(mut theatre: Theatre) {
    theatre.set("AMP_BUILD_TIMEOUT", "10");
    theatre.faults.fatal_call = Some(("clCreateContext".into(), BuildEffect::Hang));
    let expected = ["DeviceUnavailable", "the driver did not finish within 10s"];
    theatre.play(fails_on_the_victim_alone).says(&expected);
    theatre.faults.fatal_call = None;
    theatre.play(fails_on_the_victim_alone).says(&expected);
    theatre.set("AMP_BUILD_TIMEOUT", "60");
    theatre.play(doubles);
}

fn a_binary_that_kills_its_loader_is_a_failed_build(mut theatre: Theatre) {
    theatre.faults.fatal_call = Some(("clCreateProgramWithBinary".into(), BuildEffect::Segfault));
    theatre
        .play(fails_on_the_victim_alone)
        .says(&["CompilerCrashed", "SIGSEGV"]);
}

fn new_drivers_are_tried_again(mut theatre: Theatre) {
    theatre.play(lists_and_runs);
    install_the_layer_as_a_driver(&mut theatre);
    theatre.faults.fatal_call = Some(("clIcdGetPlatformIDsKHR".into(), BuildEffect::Segfault));
    theatre
        .play(lists_and_runs)
        .says(&["ran on opencl:0:1", "SIGSEGV"]);
}

fn says_when_it_uploads() -> Result<()> {
    let (on, len) = (victim()?, 9 << 20);
    let mut bytes = Array::from_slice_on(&on, len, &vec![3_u8; len])?;
    println!("at once: {}", on.traffic().uploaded > 0);
    parallel_for_each!(len, |i| bytes[i] ^= 1)?;
    assert_eq!((bytes[len - 1], on.traffic().uploaded), (2, len as u64));
    Ok(())
}

fn large_arrays_wait_only_for_a_build_that_is_sure(theatre: Theatre) {
    theatre.play(says_when_it_uploads).says(&["at once: false"]);
    theatre.play(says_when_it_uploads).says(&["at once: true"]);
}
