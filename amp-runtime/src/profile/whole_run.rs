//! The profile that `AMP_PROFILE` asks for, which ends with the process.

use std::fs::File;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::sync::{LazyLock, Once};
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

use super::Profiler;
use crate::error::{Error, ErrorKind, Result};
use crate::exit::at_exit;
use crate::settings;

enum Wish {
    Nothing,
    Table,
    TableAndTrace(PathBuf),
}

static WISH: LazyLock<Result<Wish>> = LazyLock::new(|| {
    let invalid = |message| Error::new(ErrorKind::InvalidSetting, message);
    match settings::variable("AMP_PROFILE") {
        None => Ok(Wish::Nothing),
        Some(text) if text == "0" => Ok(Wish::Nothing),
        Some(text) if text == "1" => Ok(Wish::Table),
        // The program may change its folder, and a bad path is best known before a long run.
        Some(text) if Path::new(&text).extension() == Some("json".as_ref()) => {
            let opened = File::options().create(true).append(true).open(&text);
            (opened.and_then(|_| path::absolute(&text)))
                .map(Wish::TableAndTrace)
                .map_err(|cause| {
                    invalid(format!(
                        "AMP_PROFILE is {text:?}, which cannot be written: {cause}"
                    ))
                })
        }
        Some(text) => Err(invalid(format!(
            "AMP_PROFILE is {text:?}, not 0, 1 or the path of a .json file"
        ))),
    }
});

static PROFILER: Mutex<Option<Profiler>> = Mutex::new(None);

pub(crate) fn check_setting() -> Result<()> {
    WISH.as_ref().map(drop).map_err(Error::clone)
}

pub(crate) fn covers_whole_run() -> bool {
    matches!(*WISH, Ok(Wish::Table | Wish::TableAndTrace(_)))
}

pub(super) fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        if covers_whole_run() {
            *PROFILER.lock() = Some(Profiler::start());
            at_exit(end);
        }
    });
}

/// For when a driver is at work. Exit handlers run last in, first out, and ours needs the driver.
pub(super) fn end_before_the_driver() {
    static REGISTERED: Once = Once::new();
    if covers_whole_run() {
        REGISTERED.call_once(|| at_exit(end));
    }
}

extern "C" fn end() {
    let Some(profiler) = PROFILER.lock().take() else {
        return;
    };
    // This thread's thread-local variables have been destroyed, and Oclgrind's calls use some.
    let finisher = thread::Builder::new().spawn(|| profiler.finish());
    let Ok(Ok(profile)) = finisher.map(JoinHandle::join) else {
        return;
    };
    let mut text = profile.to_string();
    if let Ok(Wish::TableAndTrace(path)) = &*WISH {
        let written = File::create(path).and_then(|file| profile.write_trace(file));
        text += &match written {
            Ok(()) => format!("the trace is in {}\n", path.display()),
            Err(cause) => format!("cannot write {}: {cause}\n", path.display()),
        };
    }
    // `eprint!` would abort the process if the stream were closed.
    _ = io::stderr().write_all(text.as_bytes());
}
