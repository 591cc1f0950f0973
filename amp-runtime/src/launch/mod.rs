//! What `parallel_for_each!` expands to.

#![allow(unsafe_code)]

mod captures;
mod device;
mod host;
mod operand;
mod panic;
mod plans;
mod programs;
mod records;
mod site;

use std::any::TypeId;

use amp_core::bindings::{Binding, Bindings};
use amp_core::description::Description;
use amp_core::domain::{Chunk, Grid, SIZE_OVERFLOW};

use crate::AcceleratorView;
use crate::error::{Error, ErrorKind, Result};
use site::Instance;
pub use site::Site;

/// Runs one instantiation of the kernel at `site` over `grid`.
///
/// # Safety
///
/// `describe` must mirror `host` and `bindings`, and give the same description for every call with
/// this `site` and `key`. What is proved about the description is trusted for the closure.
pub unsafe fn launch(
    site: &'static Site,
    key: TypeId,
    describe: &dyn Fn() -> Description,
    view: Option<&AcceleratorView>,
    grid: Grid<'_>,
    bindings: &Bindings<'_>,
    host: &(dyn Fn(&Chunk) + Sync),
) -> Result<()> {
    if grid.size() == Some(0) {
        return Ok(());
    }
    let (words, buffers) = (bindings.words(), bindings.buffers());
    let unplanned = |error| captures::fail(buffers, None, error);
    let instance = site.instance(key, describe).map_err(unplanned)?;
    let unplanned = |error| unplanned(instance.blame(error));
    let view = captures::target(view, buffers).map_err(unplanned)?;
    let Some(items) = grid.size() else {
        return Err(unplanned(Error::new(
            ErrorKind::InvalidExtent,
            SIZE_OVERFLOW,
        )));
    };
    let launch = Launch {
        instance,
        view,
        grid,
        items,
        words,
        buffers,
        one_thread: bindings.needs_one_thread(),
    };
    match view.queue() {
        Some(queue) => launch.on_device(queue),
        None => launch.on_host(host),
    }
}

/// One launch of at least one item. Only [`launch`] makes it, so its contract holds here.
struct Launch<'a> {
    instance: &'a Instance,
    view: &'a AcceleratorView,
    grid: Grid<'a>,
    items: usize,
    words: &'a [u64],
    buffers: &'a [Binding<'a>],
    one_thread: bool,
}

impl Launch<'_> {
    /// Poisons what the launch should have written, and readies `error` for the program.
    #[cold]
    fn fail(&self, plan: Option<&amp_compiler::Plan>, error: Error) -> Error {
        let error = self.instance.blame(error).on(&self.view.accelerator());
        captures::fail(self.buffers, plan, error)
    }
}
