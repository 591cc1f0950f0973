//! Runs one amp program on several machines, through MPI.
//!
//! ```no_run
//! use amp::prelude::*;
//! use amp_mpi::{Distributed, Edges};
//!
//! fn main() {
//!     amp_mpi::run(|world| -> amp::Result<()> {
//!         let mut line = Distributed::<f32, 1>::zeros(world, 1000, 1, Edges::Fixed)?;
//!         let (first, mut own) = (line.rows().start, line.own_mut()?);
//!         parallel_for_each!(own.len(), |i| own[i] = (first + i) as f32)?;
//!         let total = world.all_reduce(amp::algorithms::sum(&own)?, |a, b| a + b);
//!         assert_eq!(total, 499_500.0);
//!         Ok(())
//!     })
//! }
//! ```

mod distributed;
mod messages;
mod world;

pub use distributed::{Distributed, Edges};
pub use mpi;
pub use world::{World, run};
