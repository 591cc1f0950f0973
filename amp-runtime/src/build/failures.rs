//! Remembers how a driver has failed, so that the program does not wait for it to fail again.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;

use super::cache::{Drawer, digest};
use super::{Ending, Failure};
use crate::cl::Status;

/// Later runs repeat a crash, which is quick, and a hang after this long: the machine may only
/// have been busy.
const HANG_MEMORY: Duration = Duration::from_secs(3600);

/// Failures by what was attempted and its time limit.
#[derive(Default)]
pub(super) struct Failures(Mutex<HashMap<blake3::Hash, Failure>>);

fn identity(attempt: &[&str], limit: Duration) -> blake3::Hash {
    let limit = limit.as_nanos().to_le_bytes();
    digest(
        attempt
            .iter()
            .map(|part| part.as_bytes())
            .chain([&limit[..]]),
    )
}

impl Failures {
    pub(super) fn recall(
        &self,
        cache: &Drawer,
        attempt: &[&str],
        limit: Duration,
    ) -> Option<Failure> {
        let identity = identity(attempt, limit);
        self.0.lock().get(&identity).cloned().or_else(|| {
            let entry = cache.get(&["hang", &identity.to_hex()])?;
            let (when, output): (SystemTime, String) = serde_json::from_slice(&entry).ok()?;
            let ending = Ending::Timeout(limit);
            (when.elapsed().ok()? < HANG_MEMORY).then_some(Failure { ending, output })
        })
    }

    pub(super) fn note(
        &self,
        cache: &Drawer,
        attempt: &[&str],
        limit: Duration,
        failure: &Failure,
    ) {
        let identity = identity(attempt, limit);
        match failure.ending {
            // These tell of the machine's state, not of what was attempted.
            Ending::Refused { status, .. } if Status::from(status).is_out_of_memory() => return,
            #[cfg(unix)]
            Ending::Signal(libc::SIGKILL) => return,
            Ending::Timeout(_) => {
                if let Ok(entry) = serde_json::to_vec(&(SystemTime::now(), &failure.output)) {
                    cache.put(&["hang", &identity.to_hex()], &entry);
                }
            }
            _ => {}
        }
        self.0.lock().insert(identity, failure.clone());
    }
}
