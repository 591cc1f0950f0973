//! Makes the victim's compiler fail.

use std::collections::BTreeMap;
use std::{hint, process, thread};

use parking_lot::Mutex;

use crate::state::{FAULTS, Handle, record};
use crate::{BuildEffect, Entry};

/// The source of each of the victim's programs that has one.
pub(crate) static SOURCES: Mutex<BTreeMap<Handle, String>> = Mutex::new(BTreeMap::new());
/// The logs of refused builds.
pub(crate) static LOGS: Mutex<BTreeMap<Handle, Vec<u8>>> = Mutex::new(BTreeMap::new());

/// The source that the real compiler gets.
pub(crate) fn tampered(source: &str) -> String {
    let mut source = source.to_owned();
    if let Some(fault) = &FAULTS.build
        && let BuildEffect::Insert(text) = &fault.effect
        && let Some(trigger) = source.find(&fault.trigger)
    {
        let line = source[..trigger]
            .rfind('\n')
            .map_or(0, |newline| newline + 1);
        source.insert_str(line, text);
    }
    source
}

/// The status of the build, if it returns and the real compiler is not to be asked.
pub(crate) fn strike(program: Handle, options: &str) -> Option<i32> {
    let source = SOURCES.lock().get(&program)?.clone();
    record(&Entry::Build(process::id()));
    let fault = FAULTS
        .build
        .as_ref()
        .filter(|fault| source.contains(&fault.trigger))?;
    if fault
        .cure
        .as_ref()
        .is_some_and(|cure| options.contains(cure))
    {
        return None;
    }
    suffer(&fault.effect, program)
}

/// Dies or hangs if the script says so of the function `name`.
pub(crate) fn risk(name: &str) {
    if let Some((_, effect)) = FAULTS
        .fatal_call
        .as_ref()
        .filter(|(fatal, _)| fatal == name)
    {
        suffer(effect, 0);
    }
}

fn suffer(effect: &BuildEffect, program: Handle) -> Option<i32> {
    match effect {
        BuildEffect::Segfault => segfault(),
        BuildEffect::Abort(output) => {
            eprintln!("{output}");
            process::abort()
        }
        BuildEffect::Exit(code) => process::exit(*code),
        BuildEffect::Hang => loop {
            thread::park();
        },
        BuildEffect::Refuse { status, log } => {
            LOGS.lock().insert(program, log.clone());
            Some(*status)
        }
        BuildEffect::Insert(_) => None,
    }
}

#[expect(unsafe_code, reason = "crashes as a driver would")]
fn segfault() -> ! {
    let unmapped = hint::black_box(std::ptr::dangling_mut::<u64>());
    // SAFETY: a volatile write outside every allocation is left to the hardware, which traps.
    unsafe { unmapped.write_volatile(0) };
    process::abort()
}
