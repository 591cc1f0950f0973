//! Which objects belong to the victim, and which of its calls are due to fail.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use crate::script::VARIABLE;
use crate::{Entry, Faults};

/// The address of an OpenCL object.
pub(crate) type Handle = usize;

pub(crate) static FAULTS: LazyLock<Faults> = LazyLock::new(|| {
    let script = std::env::var(VARIABLE).expect("the layer is loaded with a script");
    serde_json::from_str(&script).expect("the script is valid")
});

static VICTIMS: Mutex<BTreeSet<Handle>> = Mutex::new(BTreeSet::new());

/// The size of each of the victim's buffers.
pub(crate) static BUFFERS: Mutex<BTreeMap<Handle, usize>> = Mutex::new(BTreeMap::new());

/// The events that nobody has waited for.
pub(crate) static UNAWAITED: Mutex<BTreeSet<Handle>> = Mutex::new(BTreeSet::new());

/// The events of mappings.
pub(crate) static MAPPINGS: Mutex<BTreeSet<Handle>> = Mutex::new(BTreeSet::new());

pub(crate) fn is_victim(handle: Handle) -> bool {
    VICTIMS.lock().contains(&handle)
}

/// Notes whose a new object is. It may have the address of one that was released.
pub(crate) fn adopt(handle: Handle, is_victim: bool) {
    match is_victim {
        true => VICTIMS.lock().insert(handle),
        false => VICTIMS.lock().remove(&handle),
    };
}

pub(crate) fn record(entry: &Entry) {
    let Some(path) = &FAULTS.journal else { return };
    let line = serde_json::to_string(entry).expect("an entry is plain data") + "\n";
    // The test may be over, and its folder gone.
    if let Ok(mut journal) = OpenOptions::new().create(true).append(true).open(path) {
        journal
            .write_all(line.as_bytes())
            .expect("the journal can be written");
    }
}

/// Counts a call on `subject`, and gives its status if it is to fail.
pub(crate) fn failure(name: &str, subject: Handle) -> Option<i32> {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    if is_victim(subject) {
        crate::builds::risk(name);
    }
    let fault = FAULTS.call.as_ref().filter(|_| is_victim(subject))?;
    if !fault.names.is_empty() && !fault.names.iter().any(|wanted| wanted == name) {
        return None;
    }
    let into_run = CALLS
        .fetch_add(1, Ordering::Relaxed)
        .checked_sub(fault.after)?;
    (into_run < fault.times).then(|| {
        record(&Entry::Failed(name.into()));
        fault.status
    })
}

/// Whether this process has the victim to itself, from now until it ends.
pub(crate) fn monopolise() -> bool {
    static CLAIM: Mutex<Option<File>> = Mutex::new(None);
    let mut claim = CLAIM.lock();
    if claim.is_none() {
        let path = FAULTS
            .journal
            .as_ref()
            .map(|path| path.with_extension("lock"));
        let file = path.and_then(|path| File::create(path).ok());
        *claim = file.filter(|file| file.try_lock().is_ok());
    }
    claim.is_some()
}
