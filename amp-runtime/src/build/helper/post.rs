//! Keeps a helper between requests, and replaces one that has ended.

use std::time::Duration;

use parking_lot::Mutex;

use super::client::{Helper, Trouble};
use super::protocol::Request;
use super::verdicts::judge;
use crate::build::{Failure, Job, Step};

/// The helper that lists drivers. Starting them takes long, so the first device to open takes it.
static SURVEYOR: Mutex<Post> = Mutex::new(Post(None));

pub(in crate::build) fn rehearse_listing(step: &Step) -> Result<(), Failure> {
    match SURVEYOR.lock().take_step(step) {
        Err(Trouble::Failed(failure)) => Err(failure),
        _ => Ok(()),
    }
}

/// The place of one helper.
#[derive(Default)]
pub(in crate::build) struct Post(Option<Helper>);

impl Post {
    /// Even after a mere refusal the driver's state is in doubt, so the helper is not kept.
    fn ask(
        &mut self,
        request: &Request,
        limit: Duration,
        meanwhile: impl FnOnce(),
    ) -> Result<Vec<u8>, Trouble> {
        let mut helper = match self.0.take() {
            Some(helper) => helper,
            None => Helper::start().map_err(|error| Trouble::NotStarted(error.to_string()))?,
        };
        let answer = helper.ask(request, limit, meanwhile)?;
        self.0 = Some(helper);
        Ok(answer)
    }

    fn take_step(&mut self, step: &Step) -> Result<(), Trouble> {
        let (request, was_manned) = (Request::Take(step.clone()), self.0.is_some());
        judge(step, |limit| {
            match self.ask(&request, limit, || ()) {
                // It has ended for want of work.
                Err(Trouble::NotStarted(_)) if was_manned => self.ask(&request, limit, || ()),
                outcome => outcome,
            }
            .map(drop)
        })
    }

    /// Makes sure of a helper that has taken `opening`.
    pub(in crate::build) fn open(&mut self, opening: &Step) -> Result<(), Trouble> {
        if self.0.is_some() {
            return Ok(());
        }
        self.0 = SURVEYOR
            .try_lock()
            .and_then(|mut surveyor| surveyor.0.take());
        self.take_step(opening).inspect_err(|_| self.0 = None)
    }

    /// Has the helper that [`Self::open`] left build `job`, and runs `meanwhile` once it has begun.
    pub(in crate::build) fn build(
        &mut self,
        job: &Job,
        limit: Duration,
        meanwhile: impl FnOnce(),
    ) -> Result<Vec<u8>, Trouble> {
        self.ask(&Request::Build(job.clone()), limit, meanwhile)
    }

    /// Ends the helper, and says whether there was one.
    pub(in crate::build) fn dismiss(&mut self) -> bool {
        self.0.take().is_some()
    }
}
