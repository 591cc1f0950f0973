//! `println!` and `dbg!`, watched from outside the process.

use std::env;
use std::process::Command;

use amp::prelude::*;

use crate::accelerators::{ENVIRONMENT, views};

#[derive(Clone, Copy, Debug, Element)]
struct Point {
    x: f32,
    y: Option<u8>,
}

fn print_everywhere() {
    for view in views() {
        let points = [
            Point { x: 0.1, y: None },
            Point {
                x: -2.0,
                y: Some(7),
            },
        ];
        let result = parallel_for_each!(view, 2, |i| {
            println!("> {i}: {:?} {:>6.2} %s", points[i], points[i].x);
            if dbg!(i * 10) > 5 {
                eprint!("> {}\n", '"');
            }
        });
        result.unwrap();
    }
}

#[test]
fn output_is_formatted_as_rust_formats_it() {
    const CHILD: &str = "AMP_TEST_PRINTS";
    if env::var_os(CHILD).is_some() {
        return print_everywhere();
    }
    let arguments = ["printing::", "--nocapture", "--quiet"];
    let output = Command::new(env::current_exe().unwrap())
        .args(arguments)
        .envs(ENVIRONMENT.iter().cloned())
        .env(CHILD, "1")
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");

    let count = |bytes: &[u8], line: &str| {
        String::from_utf8_lossy(bytes)
            .lines()
            .filter(|seen| *seen == line)
            .count()
    };
    let line = 1 + include_str!("printing.rs")
        .lines()
        .position(|line| line.contains("if dbg!"))
        .unwrap();
    let debug = |value| format!("[{}:{line}:16] i * 10 = {value}", file!());
    for (stream, line) in [
        (&output.stdout, "> 0: Point { x: 0.1, y: None }   0.10 %s"),
        (
            &output.stdout,
            "> 1: Point { x: -2.0, y: Some(7) }  -2.00 %s",
        ),
        (&output.stderr, &debug(0)),
        (&output.stderr, &debug(10)),
        (&output.stderr, "> \""),
    ] {
        assert_eq!(count(stream, line), views().len(), "{line} in {output:?}");
    }
}
