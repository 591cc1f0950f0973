//! Overlaps the uploads, the kernels and the downloads of a launch that is cut up.

use std::sync::mpsc;
use std::thread;

use crate::error::{Result, no_thread};
use crate::opencl::Queue;

/// Moves the data of the part with some number through a queue.
type Transfers<'a> = &'a (dyn Fn(&Queue, usize) -> Result<()> + Sync);

/// The three steps of each of `parts`, which are numbered from zero.
pub(super) struct Pipeline<'a> {
    pub(super) parts: usize,
    /// A part is uploaded only once that which is so many before it has been downloaded.
    pub(super) depth: usize,
    pub(super) upload: Transfers<'a>,
    /// Returns when the part's kernel has ended.
    pub(super) compute: &'a dyn Fn(usize) -> Result<()>,
    pub(super) download: Transfers<'a>,
}

/// Has `upload` use `queue`, and waits until the data has arrived.
pub(super) fn upload_and_wait(queue: &Queue, upload: impl FnOnce() -> Result<()>) -> Result<()> {
    let first = queue.first_open();
    let sent = upload();
    queue.drain();
    sent.and_then(|()| (queue.failure_of(first..=queue.first_open())).map_or(Ok(()), Err))
}

impl Pipeline<'_> {
    /// `queue` must be idle, since its earlier commands may be using buffers that came from the pool.
    pub(super) fn run(self, queue: &Queue) -> Result<()> {
        let Self {
            parts,
            depth,
            upload,
            compute,
            download,
        } = self;
        let [up, down] = queue.sides();
        thread::scope(|scope| {
            let ((uploaded, ready), (computed, done)) = (mpsc::channel(), mpsc::channel());
            let (emptied, room) = mpsc::channel();
            // Each thread stops when the other end of one of its channels is dropped.
            let uploader = move || {
                let turns = std::iter::repeat_n((), depth).chain(room);
                (0..parts).zip(turns).all(|(part, ())| {
                    (uploaded.send(upload_and_wait(up, || upload(up, part)))).is_ok()
                })
            };
            let downloader = move || {
                (done.into_iter())
                    .try_for_each(|part| download(down, part).map(|()| _ = emptied.send(())))
            };
            let thread = || thread::Builder::new().name("amp-stages".into());

            thread().spawn_scoped(scope, uploader).map_err(no_thread)?;
            let downloader = thread()
                .spawn_scoped(scope, downloader)
                .map_err(no_thread)?;
            for (part, uploaded) in (0..parts).zip(ready) {
                uploaded?;
                compute(part)?;
                if computed.send(part).is_err() {
                    break;
                }
            }
            drop(computed);
            downloader
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}
