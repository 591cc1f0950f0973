//! Plans each launch of this test binary as a GPU would, on its way to the library.

use std::cell::RefCell;

use amp_compiler::{Plan, Planner, Processor, Target};

const GPU: Target = Target {
    processor: Processor::Gpu,
    exact_f32_division: true,
    aligned_buffers: true,
    images: true,
    group_size: 1024,
    tile_bytes: 48 << 10,
    compute_units: 2,
    dialect: amp_compiler::Dialect::Ptx,
};

/// Only the runtime knows how long the storage behind a view is.
const STORAGE_LEN: usize = 1 << 40;

thread_local! {
    static LAST: RefCell<Option<Seen>> = const { RefCell::new(None) };
}

/// What the compiler made of a launch.
pub struct Seen {
    pub plan: Plan,
    pub planner: Planner,
}

impl Seen {
    /// The launch that gave `result`, which must have succeeded.
    #[track_caller]
    pub fn after(result: library::Result<()>) -> Self {
        result.unwrap();
        LAST.take().expect("a launch")
    }

    pub fn program(&self) -> amp_compiler::Program {
        self.planner
            .generate(&self.plan.launch.variant, &GPU)
            .unwrap()
    }

    pub fn source(&self) -> String {
        self.program().source
    }

    /// What is done to the capture with this name.
    pub fn buffer(&self, name: &str) -> &amp_compiler::BufferUse {
        let mut buffers = self.planner.kernel().buffers.iter();
        let (id, _) = buffers
            .find(|(_, buffer)| buffer.name == name)
            .expect("a captured buffer");
        &self.plan.buffers[id.index()]
    }
}

/// Runs a loop on the host, and gives what the compiler made of it.
macro_rules! seen {
    ($($launch:tt)*) => {{
        let host = library::Accelerator::host().default_view();
        $crate::spy::Seen::after(library::parallel_for_each!(&host, $($launch)*))
    }};
}
pub(crate) use seen;

pub mod private {
    #![expect(unsafe_code, reason = "passes on the contract of a launch")]

    use amp_core::bindings::Source;
    use amp_core::domain::{Item, Space};
    pub use library::__private::*;

    use super::{GPU, LAST, Planner, STORAGE_LEN, Seen};

    /// # Safety
    ///
    /// As for the library's own.
    pub unsafe fn run<I: Item<N>, const N: usize>(
        site: &'static Site,
        view: Option<&library::AcceleratorView>,
        space: &Space<I, N>,
        bindings: &Bindings<'_>,
        parts: Parts<'_>,
        host: &dyn HostCopy,
    ) -> library::Result<()> {
        let description = describe::<I, N>(parts);
        let planner = Planner::new(amp_compiler::lower(&description).unwrap().kernel)?;
        let lens = bindings
            .buffers()
            .iter()
            .map(|binding| match binding.source {
                Source::Slice(slice) => slice.len,
                Source::Storage(_) => STORAGE_LEN,
            });
        let lens = Vec::from_iter(lens);
        let plan = space.with_grid(|grid| {
            planner
                .plan(
                    amp_compiler::Numbers {
                        grid: grid.unwrap(),
                        words: bindings.words(),
                        lens: &lens,
                    },
                    Some(&GPU),
                )
                .unwrap()
        });
        LAST.set(Some(Seen { plan, planner }));
        // SAFETY: passed on from the caller.
        unsafe { library::__private::run(site, view, space, bindings, parts, host) }
    }
}
