//! Runs `cargo amp` where PoCL shows two devices, and the second misbehaves.

use std::fs;
use std::process::Command;

use amp::prelude::*;
use amp_fault_layer::{BuildEffect, Played, Test, Theatre, requested_scene, run_tests};

macro_rules! tests {
    ($($name:ident),* $(,)?) => { [$((stringify!($name), $name as _)),*] };
}

const TESTS: [Test; 8] = tests![
    devices_are_listed,
    the_doctor_tests_each_device,
    the_doctor_explains_missing_and_broken_drivers,
    a_report_is_replayed,
    reduce_names_the_line_that_crashes_the_compiler,
    an_anonymous_report_has_no_names_and_still_fails,
    bad_reports_are_errors,
    the_cache_is_shown_and_cleared,
];

/// Part of the OpenCL C of one line of [`payroll`].
const CULPRIT: &str = "popcount";

fn main() {
    if requested_scene().is_some() {
        return payroll();
    }
    run_tests(TESTS, |theatre| {
        command(theatre, &["devices"])
            .output()
            .is_ok_and(|output| String::from_utf8_lossy(&output.stdout).contains(" gpu "))
    })
}

/// Fails to build, and prints the path of the report.
fn payroll() {
    let (salaries, mut bonuses) = (vec![3_u32; 64], vec![0_u32; 64]);
    let outcome = parallel_for_each!(64, |employee| {
        let mut earnings = 0_u32;
        for month in 0..12 {
            earnings = earnings.wrapping_add(salaries[(employee + month) % 64]);
        }
        assert!(earnings != 7, "confidential message");
        let merit = earnings.count_ones();
        bonuses[employee] = merit.wrapping_mul(1000);
    });
    print!("{}", outcome.unwrap_err().report().unwrap().display());
}

fn report_of(theatre: &mut Theatre, effect: BuildEffect) -> String {
    theatre.break_builds(CULPRIT, effect);
    theatre.play(payroll).stdout
}

fn command(theatre: &Theatre, arguments: &[&str]) -> Command {
    let mut command = theatre.command_for(env!("CARGO_BIN_EXE_cargo-amp"));
    command
        .arg("amp")
        .args(arguments)
        .current_dir(theatre.path(""));
    command
}

#[track_caller]
fn amp(theatre: &Theatre, arguments: &[&str], code: i32) -> Played {
    theatre.run(&mut command(theatre, arguments), code)
}

fn devices_are_listed(theatre: Theatre) {
    amp(&theatre, &["devices"], 0).says(&[
        "opencl:0:1 (default)",
        "Portable Computing Language",
        "\nhost",
    ]);
    let listing: serde_json::Value =
        serde_json::from_str(&amp(&theatre, &["devices", "--json"], 0).stdout).unwrap();
    let kinds: Vec<_> = listing["accelerators"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| &row["kind"])
        .collect();
    assert_eq!(kinds, ["gpu", "cpu", "host"]);
}

fn the_doctor_tests_each_device(mut theatre: Theatre) {
    let healthy = amp(&theatre, &["doctor"], 0).stdout;
    assert_eq!(
        (
            healthy.matches("  ok  ").count(),
            healthy.contains("would end your program")
        ),
        (12, false),
        "{healthy}"
    );
    theatre.break_builds("sqrt", BuildEffect::Segfault);
    let ill = amp(&theatre, &["doctor"], 1);
    ill.says(&["FAILED  rounds f32 as Rust does", "SIGSEGV"]);
    assert_eq!(ill.stdout.matches("  ok  ").count(), 9);
}

fn the_doctor_explains_missing_and_broken_drivers(mut theatre: Theatre) {
    fs::create_dir(theatre.path("drivers")).unwrap();
    theatre.set("OCL_ICD_VENDORS", theatre.path("drivers"));
    amp(&theatre, &["doctor"], 0).says(&["finds no driver", "install PoCL", "Kernels run on host"]);
    fs::write(
        theatre.path("drivers/nvidia.icd"),
        "libnvidia-removed.so.1\n",
    )
    .unwrap();
    amp(&theatre, &["doctor"], 1).says(&[
        "nvidia.icd cannot be loaded: libnvidia-removed.so.1",
        "reinstall NVIDIA's OpenCL driver",
    ]);
}

fn a_report_is_replayed(mut theatre: Theatre) {
    let report = report_of(
        &mut theatre,
        BuildEffect::Abort("LLVM ERROR: Cannot select".into()),
    );
    amp(&theatre, &["replay", &report], 1).says(&[
        "payroll",
        "now, on pthread",
        "SIGABRT",
        "Cannot select",
    ]);
    amp(
        &theatre,
        &["replay", &report, "--accelerator", "opencl:0:0"],
        0,
    )
    .says(&["it builds"]);
    amp(&theatre, &["source", &report], 0).says(&["kernel ", "salaries", CULPRIT]);
    assert!(
        amp(&theatre, &["replay", &report, "-a", "host"], 2)
            .stderr
            .contains("host does not run OpenCL C")
    );
    assert!(
        amp(&theatre, &["reduce", &report, "-a", "opencl:0:0"], 2)
            .stderr
            .contains("nothing to reduce")
    );
}

fn reduce_names_the_line_that_crashes_the_compiler(mut theatre: Theatre) {
    let report = report_of(
        &mut theatre,
        BuildEffect::Insert("#pragma clang __debug llvm_fatal_error\n".into()),
    );
    let reduced = amp(&theatre, &["reduce", &report], 0);
    let line = 1 + include_str!("commands.rs")
        .lines()
        .position(|line| line.ends_with(".count_ones();"))
        .unwrap();
    reduced.says(&["SIGABRT", &format!("{}:{line}\n", file!())]);
    assert!(
        reduced.stdout.matches(file!()).count() <= 3 && reduced.stderr.contains("statements left"),
        "{}",
        reduced.stdout
    );
    amp(&theatre, &["replay", "reduced.amp-report.json"], 1).says(&["LLVM ERROR"]);
}

fn an_anonymous_report_has_no_names_and_still_fails(mut theatre: Theatre) {
    let report = report_of(
        &mut theatre,
        BuildEffect::Abort("in function payroll: error near salaries".into()),
    );
    amp(
        &theatre,
        &["anonymise", &report, "--output", "shared.json"],
        0,
    );
    let text = fs::read_to_string(theatre.path("shared.json")).unwrap();
    for secret in [
        "payroll",
        "salaries",
        "bonuses",
        "employee",
        "earnings",
        "merit",
        "month",
        "confidential",
        "commands",
        "tests",
    ] {
        assert!(!text.contains(secret), "{secret} is in {text}");
    }
    amp(&theatre, &["replay", "shared.json"], 1).says(&["SIGABRT"]);
}

fn bad_reports_are_errors(theatre: Theatre) {
    let cases = [
        ("{\"format\": 999}", "it has format 999"),
        (
            &format!(
                "{{\"format\": {}}}",
                amp_runtime::build::BuildReport::FORMAT
            ),
            "missing field",
        ),
        ("{\"form", "EOF"),
        ("", "EOF"),
    ];
    for (contents, expected) in cases {
        fs::write(theatre.path("bad.json"), contents).unwrap();
        let message = amp(&theatre, &["replay", "bad.json"], 2).stderr;
        assert!(
            message.starts_with("error: cannot read the report bad.json")
                && message.contains(expected),
            "{message}"
        );
    }
    assert!(
        amp(&theatre, &["reduce", "absent.json"], 2)
            .stderr
            .contains("absent.json")
    );
}

fn the_cache_is_shown_and_cleared(mut theatre: Theatre) {
    let report = report_of(&mut theatre, BuildEffect::Exit(1));
    fs::write(theatre.path("cache/reports/mine.txt"), "not amp's").unwrap();
    amp(&theatre, &["cache"], 0).says(&["reports  1 ", "256.00 MiB"]);
    amp(&theatre, &["cache", "list"], 0).says(&[&report]);
    amp(&theatre, &["cache", "clear"], 0).says(&["reports  1 "]);
    assert_eq!(
        theatre.files_in("cache/reports"),
        [theatre.path("cache/reports/mine.txt")]
    );
}
