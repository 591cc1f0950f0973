//! The cache of built kernels saves builds, and can cost nothing worse than one.

use std::fs::{self, File};
use std::time::SystemTime;

use amp::Result;
use amp_fault_layer::{Disguise, Theatre};

use crate::kernels::{double, doubles, negate, victim};

crate::repertoire! {
    tests: [
        a_second_run_builds_nothing,
        another_driver_version_builds_again,
        a_damaged_entry_is_built_again,
        entries_under_each_others_names_are_built_again,
        a_cache_that_cannot_be_made_is_done_without,
        a_read_only_cache_serves_what_it_has,
        it_is_private_and_a_shared_one_is_not_trusted,
        processes_can_fill_it_together,
        the_entries_used_longest_ago_make_room,
    ],
    scenes: [runs_two_kernels, cannot_write_the_cache],
}

const KERNELS: &str = "cache/kernels";

pub fn runs_two_kernels() -> Result<()> {
    double(&victim()?).and(negate(&victim()?))
}

fn builds_in(theatre: &Theatre, scene: impl Fn() -> Result<()>) -> usize {
    assert_eq!(theatre.play(scene).stderr, "");
    theatre.take_builders().len()
}

fn a_second_run_builds_nothing(theatre: Theatre) {
    assert_eq!(
        [builds_in(&theatre, doubles), builds_in(&theatre, doubles)],
        [1, 0]
    );
}

fn another_driver_version_builds_again(mut theatre: Theatre) {
    builds_in(&theatre, doubles);
    theatre.faults.disguises.push(Disguise::OtherDriverVersion);
    assert_eq!(builds_in(&theatre, doubles), 1);
}

fn a_damaged_entry_is_built_again(theatre: Theatre) {
    builds_in(&theatre, doubles);
    let [entry] = &theatre.files_in(KERNELS)[..] else {
        panic!("there should be one entry")
    };
    let whole = fs::read(entry).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&whole[..whole.len() / 2], &[], &flipped] {
        fs::write(entry, damaged).unwrap();
        assert_eq!(builds_in(&theatre, doubles), 1);
    }
    assert_eq!(builds_in(&theatre, doubles), 0);
}

fn entries_under_each_others_names_are_built_again(theatre: Theatre) {
    builds_in(&theatre, runs_two_kernels);
    let [first, second] = &theatre.files_in(KERNELS)[..] else {
        panic!("there should be two entries")
    };
    fs::copy(first, second).unwrap();
    assert_eq!(builds_in(&theatre, runs_two_kernels), 1);
}

/// A file in the way stops even the superuser, whom permissions do not.
fn a_cache_that_cannot_be_made_is_done_without(theatre: Theatre) {
    fs::write(theatre.path("cache"), "in the way").unwrap();
    assert_eq!(
        [builds_in(&theatre, doubles), builds_in(&theatre, doubles)],
        [1, 1]
    );
}

fn a_read_only_cache_serves_what_it_has(theatre: Theatre) {
    builds_in(&theatre, doubles);
    #[cfg(target_os = "linux")]
    {
        use std::os::unix::fs::PermissionsExt;
        let set_mode = |mode| {
            let mut paths = [theatre.files_in(KERNELS), theatre.files_in("cache")].concat();
            paths.push(theatre.path("cache"));
            for path in paths {
                fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
            }
        };
        set_mode(0o500);
        for _ in 0..2 {
            let played = theatre.play_bound_by_permissions(cannot_write_the_cache);
            assert_eq!(played.stderr, "");
            assert_eq!(theatre.take_builders().len(), 1);
        }
        set_mode(0o700);
    }
}

fn cannot_write_the_cache() -> Result<()> {
    let refusal = File::create(amp::cache_dir().unwrap().join("kernels/probe")).unwrap_err();
    assert_eq!(refusal.kind(), std::io::ErrorKind::PermissionDenied);
    runs_two_kernels()
}

fn it_is_private_and_a_shared_one_is_not_trusted(theatre: Theatre) {
    builds_in(&theatre, doubles);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        assert_eq!(
            [theatre.path(KERNELS), theatre.files_in(KERNELS).remove(0)].map(mode),
            [0o700, 0o600]
        );
        fs::set_permissions(theatre.path(KERNELS), fs::Permissions::from_mode(0o777)).unwrap();
        assert_eq!(builds_in(&theatre, doubles), 1);
    }
}

fn processes_can_fill_it_together(theatre: Theatre) {
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| theatre.play(runs_two_kernels));
        }
    });
    theatre.take_builders();
    assert_eq!(
        (
            theatre.files_in(KERNELS).len(),
            builds_in(&theatre, runs_two_kernels)
        ),
        (2, 0)
    );
}

fn the_entries_used_longest_ago_make_room(theatre: Theatre) {
    builds_in(&theatre, doubles);
    let [stale, foreign] =
        ["stale.amp-kernel", "notes.txt"].map(|name| theatre.path(KERNELS).join(name));
    for path in [&stale, &foreign] {
        let file = File::create(path).unwrap();
        file.set_len(300 << 20)
            .and_then(|()| file.set_modified(SystemTime::UNIX_EPOCH))
            .unwrap();
    }
    assert_eq!(
        [
            builds_in(&theatre, runs_two_kernels),
            builds_in(&theatre, runs_two_kernels)
        ],
        [1, 0]
    );
    assert!(!stale.exists() && foreign.exists());
}
