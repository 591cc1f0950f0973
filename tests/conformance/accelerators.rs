//! The accelerators that a suite runs on.

use std::ffi::OsString;
use std::io::Write;
use std::sync::LazyLock;

use amp::{Accelerator, AcceleratorView};

/// The environment for a child process. Some loaders cut their list of drivers short as they read it.
pub static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| std::env::vars_os().collect());

/// A view of each accelerator, or if `AMP_TEST_ONLY` is set, of each that it names.
pub fn views() -> &'static [AcceleratorView] {
    static VIEWS: LazyLock<Vec<AcceleratorView>> = LazyLock::new(|| {
        let [only, required] = ["AMP_TEST_ONLY", "AMP_TEST_REQUIRE"]
            .map(|name| std::env::var(name).unwrap_or_default());
        LazyLock::force(&ENVIRONMENT);
        let mut accelerators = Accelerator::all();
        accelerators.push(Accelerator::reference());
        accelerators.retain(|accelerator| {
            only.split(',')
                .any(|part| accelerator.to_string().contains(part))
        });
        let names: Vec<_> = accelerators.iter().map(ToString::to_string).collect();
        // Straight to the stream, which the test harness does not capture.
        let line = format!("running on: {}\n", names.join("; "));
        std::io::stderr().write_all(line.as_bytes()).unwrap();
        for part in only
            .split_terminator(',')
            .chain(required.split_terminator(','))
        {
            assert!(
                names.iter().any(|name| name.contains(part)),
                "no accelerator named {part:?}"
            );
        }
        accelerators.iter().map(Accelerator::default_view).collect()
    });
    &VIEWS
}
