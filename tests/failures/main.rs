//! Every way in which a driver can fail, on one device of two.
//!
//! A test plays *scenes*: functions that run in a new process, where PoCL shows two devices and
//! `amp-fault-layer` makes one misbehave. Without PoCL and a loader that takes layers the tests
//! are ignored, unless `AMP_TEST_REQUIRE` asks for PoCL's `pthread` device.

mod builds;
mod cache;
mod calls;
mod drivers;
mod helper;
mod kernels;
mod lifetimes;
mod limits;
mod named;
mod overlap;
mod settings;
mod transfers;

use amp_fault_layer::{Test, requested_scene, run_tests};

type Scene = (&'static str, fn() -> amp::Result<()>);

/// A module's tests, and the scenes that they play.
struct Repertoire {
    tests: &'static [Test],
    scenes: &'static [Scene],
}

/// Lists a module's tests and scenes as `ALL`.
macro_rules! repertoire {
    (tests: [$($test:ident),* $(,)?], scenes: [$($scene:ident),* $(,)?] $(,)?) => {
        pub const ALL: crate::Repertoire = crate::Repertoire {
            tests: &[$((concat!(module_path!(), "::", stringify!($test)), $test)),*],
            scenes: &[$((concat!(module_path!(), "::", stringify!($scene)), $scene)),*],
        };
    };
}
use repertoire;

const MODULES: [Repertoire; 12] = [
    named::ALL,
    builds::ALL,
    cache::ALL,
    calls::ALL,
    drivers::ALL,
    helper::ALL,
    kernels::ALL,
    lifetimes::ALL,
    limits::ALL,
    overlap::ALL,
    settings::ALL,
    transfers::ALL,
];

fn main() -> amp::Result<()> {
    if let Some(wanted) = requested_scene() {
        let mut scenes = MODULES.iter().flat_map(|module| module.scenes);
        let (_, scene) = scenes
            .find(|(name, _)| *name == wanted)
            .expect("the scene is in its module's repertoire");
        return scene();
    }
    let tests = MODULES.iter().flat_map(|module| module.tests);
    run_tests(
        tests.map(|&(name, test)| (name.trim_start_matches("failures::"), test)),
        |theatre| {
            theatre
                .command(kernels::sees_the_disguise)
                .output()
                .is_ok_and(|output| output.status.success())
        },
    )
}
