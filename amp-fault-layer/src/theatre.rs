//! Runs programs where PoCL shows two devices, and the second misbehaves.

use std::any::type_name_of_val;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use libtest_mimic::{Arguments, Trial};
use tempfile::TempDir;

use crate::script::read_journal;
use crate::{BuildEffect, BuildFault, Disguise, Entry, Faults};

const SCENE: &str = "AMP_TEST_SCENE";
/// Longer than anything should take, on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// A test, and its name.
pub type Test = (&'static str, fn(Theatre));

/// Runs `tests` as the standard harness would, and exits.
///
/// They are ignored unless `probe`, run in a theatre, sees the victim as a GPU, or
/// `AMP_TEST_REQUIRE` asks for PoCL's `pthread` device.
pub fn run_tests(tests: impl IntoIterator<Item = Test>, probe: impl Fn(&Theatre) -> bool) -> ! {
    let is_required = env::var("AMP_TEST_REQUIRE").is_ok_and(|names| names.contains("pthread"));
    let can_run = is_required || cfg!(target_os = "linux") && probe(&Theatre::new());
    let trials = tests.into_iter().map(|(name, test)| {
        let run = move || {
            test(Theatre::new());
            Ok(())
        };
        Trial::test(name, run).with_ignored_flag(!can_run)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}

/// The path of the function that this process was started to play, if it was.
pub fn requested_scene() -> Option<String> {
    env::var(SCENE).ok()
}

/// One test's faults, environment and files.
pub struct Theatre {
    /// What is to go wrong.
    pub faults: Faults,
    folder: TempDir,
    environment: Vec<(&'static str, OsString)>,
}

/// What a process printed.
pub struct Played {
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Theatre {
    /// The victim passes for a GPU, so that data is copied to it.
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("tmp")).unwrap();
        let journal = Some(folder.path().join("journal"));
        let faults = Faults {
            victim: 1,
            disguises: vec![Disguise::DiscreteGpu],
            journal,
            ..Faults::default()
        };
        Self {
            faults,
            folder,
            environment: Vec::new(),
        }
    }

    /// A path in the test's folder, which also holds `cache`, `tmp` and `journal`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Sets a variable for later commands.
    pub fn set(&mut self, variable: &'static str, value: impl AsRef<OsStr>) {
        self.environment.push((variable, value.as_ref().into()));
    }

    /// Makes the victim's compiler fail on sources that contain `trigger`.
    pub fn break_builds(&mut self, trigger: &str, effect: BuildEffect) {
        self.faults.build = Some(BuildFault {
            trigger: trigger.into(),
            cure: None,
            effect,
        });
    }

    /// Starts this test program again, to run only `scene`.
    pub fn command<R>(&self, scene: impl Fn() -> R) -> Command {
        let mut command = self.command_for(env::current_exe().unwrap());
        command.env(SCENE, type_name_of_val(&scene));
        command
    }

    /// Starts `program` with the faults.
    pub fn command_for(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.stdin(Stdio::null()).envs(self.faults.environment());
        for inherited in [
            "AMP_ACCELERATOR",
            "AMP_BUILD_TIMEOUT",
            "AMP_DUMP_DIR",
            "RUST_BACKTRACE",
        ] {
            command.env_remove(inherited);
        }
        command.envs([
            ("OCL_ICD_VENDORS", "pocl.icd"),
            ("POCL_DEVICES", "pthread pthread"),
            // Each kernel is then compiled once, and not for each shape of launch.
            ("POCL_WORK_GROUP_SPECIALIZATION", "0"),
        ]);
        command.envs([
            ("AMP_CACHE_DIR", self.path("cache")),
            ("POCL_CACHE_DIR", self.path("pocl")),
            ("TMPDIR", self.path("tmp")),
        ]);
        command.envs(self.environment.iter().cloned());
        command
    }

    /// Plays a scene, which must end well, in time.
    #[track_caller]
    pub fn play<R>(&self, scene: impl Fn() -> R) -> Played {
        self.run(&mut self.command(scene), 0)
    }

    /// The same, without the superuser's right to ignore permissions.
    #[cfg(target_os = "linux")]
    pub fn play_bound_by_permissions<R>(&self, scene: impl Fn() -> R + Send) -> Played {
        use rustix::thread::{CapabilitySet, remove_capability_from_bounding_set};

        // The right belongs to a thread, whose children inherit it.
        let play = || {
            // Any other user may not do this, and need not.
            _ = remove_capability_from_bounding_set(CapabilitySet::DAC_OVERRIDE);
            self.play(scene)
        };
        thread::scope(|scope| scope.spawn(play).join().unwrap())
    }

    /// Runs a command, which must exit with `code`, in time. `AMP_TEST_SHOW` prints its output.
    #[track_caller]
    pub fn run(&self, command: &mut Command, code: i32) -> Played {
        let [stdout, stderr] = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
        let mut child = command
            .stdout(stdout.reopen().unwrap())
            .stderr(stderr.reopen().unwrap())
            .spawn()
            .unwrap();
        if !eventually(|| child.try_wait().unwrap().is_some()) {
            child.kill().unwrap();
        }
        let status = child.wait().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|file| fs::read_to_string(file).unwrap());
        assert!(
            status.code() == Some(code),
            "it ended with {status} under {:?}\n{stdout}{stderr}",
            self.faults
        );
        if env::var_os("AMP_TEST_SHOW").is_some() {
            println!("{stdout}{stderr}");
        }
        Played { stdout, stderr }
    }

    /// Empties the journal, and returns what it held.
    pub fn take_journal(&self) -> Vec<Entry> {
        let entries = read_journal(&self.path("journal"));
        fs::write(self.path("journal"), "").unwrap();
        entries
    }

    /// Empties the journal, and returns the process that did each build from source.
    pub fn take_builders(&self) -> Vec<u32> {
        let builder = |entry| {
            if let Entry::Build(process) = entry {
                Some(process)
            } else {
                None
            }
        };
        self.take_journal()
            .into_iter()
            .filter_map(builder)
            .collect()
    }

    /// The files in one of the test's folders.
    pub fn files_in(&self, folder: &str) -> Vec<PathBuf> {
        fs::read_dir(self.path(folder))
            .unwrap()
            .map(|file| file.unwrap().path())
            .collect()
    }
}

impl Played {
    /// Asserts that standard output has each of `parts`.
    #[track_caller]
    pub fn says(&self, parts: &[&str]) -> &Self {
        for part in parts {
            assert!(
                self.stdout.contains(part),
                "{part:?} is missing from:\n{}",
                self.stdout
            );
        }
        self
    }
}

/// Whether `condition` comes true before patience runs out.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_millis(5));
    }
    true
}
