//! Starts and ends a job, and gives each rank its accelerator.

use std::fmt::Display;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};

use amp::{Accelerator, AcceleratorKind};
use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;

/// The ranks of a job, as one of them sees it.
pub struct World {
    /// A duplicate, so that no message of the program's own is taken for one of these.
    pub(crate) ranks: SimpleCommunicator,
    /// Only the thread that started MPI may call it, though some libraries' handles are integers.
    on_one_thread: PhantomData<*const ()>,
}

impl World {
    /// This process's number, from zero.
    pub fn rank(&self) -> usize {
        self.ranks.rank() as usize
    }

    /// How many ranks there are.
    pub fn size(&self) -> usize {
        self.ranks.size() as usize
    }

    /// Deals a machine's GPUs out to its ranks in turn, unless `AMP_ACCELERATOR` makes the choice.
    fn bind(&self) {
        let on_this_machine = self.ranks.split_shared(self.ranks.rank()).rank() as usize;
        if std::env::var_os("AMP_ACCELERATOR").is_none() {
            let gpus = Accelerator::all()
                .into_iter()
                .filter(|each| each.kind() == AcceleratorKind::Gpu);
            gpus.cycle()
                .nth(on_this_machine)
                .into_iter()
                .for_each(Accelerator::set_default);
        }
    }
}

/// Starts MPI, makes one of this machine's GPUs the default accelerator, and calls `job`.
///
/// If `job` fails or panics on any rank, that rank prints its error and ends all the ranks, so
/// none is left waiting for it.
///
/// # Panics
/// If MPI has been started already.
pub fn run<T, E: Display>(job: impl FnOnce(&World) -> Result<T, E>) -> T {
    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled)
        .expect("MPI can be started only once");
    let world = World {
        ranks: universe.world().duplicate(),
        on_one_thread: PhantomData,
    };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        world.bind();
        job(&world)
    }));
    let cause = match outcome {
        Ok(Ok(result)) => return result,
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it panicked".into(),
    };
    let machine = mpi::environment::processor_name().unwrap_or_default();
    eprintln!(
        "rank {} of {}, on {machine}, ends the job: {cause}",
        world.rank(),
        world.size()
    );
    world.ranks.abort(1)
}
