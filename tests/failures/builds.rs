//! Compilers that crash, exit, hang or refuse.

use amp::Result;
use amp_fault_layer::{BuildEffect, Theatre};

use crate::kernels::{DOUBLE, double, doubles, fails_on_the_victim_alone, negate, show, victim};

crate::repertoire! {
    tests: [
        a_plain_exit_is_an_error,
        a_refusal_gives_the_log_whatever_is_in_it,
        a_real_syntax_error_is_mapped_to_its_rust_line,
        real_crashes_of_pocl_are_survived,
        a_real_hang_of_pocl_is_stopped,
        the_device_still_builds_other_kernels,
        the_drivers_optimiser_is_the_last_thing_to_go,
        a_build_that_always_fails_is_not_repeated,
        pocl_compiles_nothing_in_the_program,
    ],
    scenes: [builds_another_after_a_failure, fails_three_times],
}

fn a_plain_exit_is_an_error(mut theatre: Theatre) {
    for code in [0, 3] {
        theatre.break_builds(DOUBLE, BuildEffect::Exit(code));
        theatre.play(fails_on_the_victim_alone).says(&[&format!(
            "CompilerCrashed: the driver's compiler exited with code {code}"
        )]);
    }
}

fn a_refusal_gives_the_log_whatever_is_in_it(mut theatre: Theatre) {
    let cases: [(i32, &[u8], [&str; 2]); 3] = [
        (
            -11,
            b"",
            [
                "CL_BUILD_PROGRAM_FAILURE (-11)",
                "driver: (it said nothing)",
            ],
        ),
        (
            -11,
            b"bad \xff\xfe byte \x1b[2J\0",
            [
                "BuildFailed",
                "driver: bad \u{fffd}\u{fffd} byte \u{fffd}[2J\n",
            ],
        ),
        (
            -1057,
            b"vendor's reason",
            [
                "clBuildProgram returned the unknown status -1057",
                "driver: vendor's reason",
            ],
        ),
    ];
    for (status, log, expected) in cases {
        theatre.break_builds(
            DOUBLE,
            BuildEffect::Refuse {
                status,
                log: log.into(),
            },
        );
        theatre.play(fails_on_the_victim_alone).says(&expected);
    }
}

fn a_real_syntax_error_is_mapped_to_its_rust_line(mut theatre: Theatre) {
    theatre.break_builds(
        crate::named::CULPRIT,
        BuildEffect::Insert("nonsense; ".into()),
    );
    let played = theatre.play(crate::named::runs_the_long_kernel);
    played.says(&[
        "BuildFailed",
        "undeclared identifier 'nonsense'",
        &format!("\n  --> {}", crate::named::culprit_line()),
    ]);
    assert_eq!(played.stderr, "", "the compiler's own output is captured");
}

fn pragma(action: &str) -> BuildEffect {
    BuildEffect::Insert(format!("#pragma clang __debug {action}\n"))
}

fn real_crashes_of_pocl_are_survived(mut theatre: Theatre) {
    theatre.break_builds(DOUBLE, pragma("crash"));
    theatre
        .play(fails_on_the_victim_alone)
        .says(&["CompilerCrashed", "SIGILL"]);
    theatre.break_builds(DOUBLE, pragma("llvm_fatal_error"));
    theatre
        .play(fails_on_the_victim_alone)
        .says(&["CompilerCrashed", "SIGABRT", "LLVM ERROR"]);
}

fn a_real_hang_of_pocl_is_stopped(mut theatre: Theatre) {
    theatre.break_builds(DOUBLE, pragma("overflow_stack"));
    theatre.set("AMP_BUILD_TIMEOUT", "1.5");
    theatre.play(builds_another_after_a_failure).says(&[
        "BuildTimedOut",
        "did not finish within 1.5s",
        "raise AMP_BUILD_TIMEOUT",
    ]);
}

fn the_device_still_builds_other_kernels(mut theatre: Theatre) {
    theatre.break_builds(DOUBLE, BuildEffect::Segfault);
    theatre
        .play(builds_another_after_a_failure)
        .says(&["SIGSEGV"]);
}

fn builds_another_after_a_failure() -> Result<()> {
    show(&double(&victim()?).unwrap_err());
    amp::set_build_timeout(std::time::Duration::MAX)?;
    negate(&victim()?)
}

fn the_drivers_optimiser_is_the_last_thing_to_go(mut theatre: Theatre) {
    theatre.break_builds(DOUBLE, BuildEffect::Segfault);
    theatre.faults.build.as_mut().unwrap().cure = Some("-cl-opt-disable".into());
    let warning = theatre.play(doubles).stderr;
    assert!(
        warning.contains("was built with the driver's optimiser off")
            && warning.contains("SIGSEGV"),
        "{warning}"
    );
}

fn a_build_that_always_fails_is_not_repeated(mut theatre: Theatre) {
    theatre.break_builds(DOUBLE, BuildEffect::Segfault);
    theatre.play(crate::settings::fails_to_build);
    let once = theatre.take_builders().len();
    theatre.play(fails_three_times).says(&["SIGSEGV"]);
    assert_eq!(theatre.take_builders().len(), once);

    theatre.break_builds(DOUBLE, BuildEffect::Hang);
    theatre.set("AMP_BUILD_TIMEOUT", "0.5");
    for builds in [once, 0] {
        theatre
            .play(fails_three_times)
            .says(&["BuildTimedOut", "cargo amp cache clear"]);
        assert_eq!(theatre.take_builders().len(), builds);
    }
}

fn fails_three_times() -> Result<()> {
    (0..3).try_for_each(|_| crate::settings::fails_to_build())
}

fn pocl_compiles_nothing_in_the_program(mut theatre: Theatre) {
    theatre.faults.disguises.clear();
    // This caches a binary with no code for any one shape, which must not serve below.
    theatre.play(doubles);
    theatre.set("POCL_DEBUG", "general,llvm");
    theatre.set("POCL_WORK_GROUP_SPECIALIZATION", "1");
    for cure in [None, Some("-cl-opt-disable")] {
        if let Some(cure) = cure {
            theatre.set("AMP_CACHE_DIR", theatre.path("new cache"));
            theatre.break_builds(DOUBLE, BuildEffect::Segfault);
            theatre.faults.build.as_mut().unwrap().cure = Some(cure.into());
        }
        let log = theatre.play(doubles).stderr;
        assert!(
            log.contains("Using a cached") && !log.contains("Built a"),
            "{log}"
        );
    }
}
