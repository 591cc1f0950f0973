//! Run ordinary Rust closures on GPUs.
//!
//! ```
//! use amp::prelude::*;
//!
//! let x: Vec<f32> = (0..1000).map(|i| i as f32).collect();
//! let mut y = vec![1.0; 1000];
//! parallel_for_each!(y.len(), |i| y[i] += 2.0 * x[i])?;
//! assert_eq!(y[10], 21.0);
//! # Ok::<(), amp::Error>(())
//! ```
//!
//! [`parallel_for_each!`] runs a closure once for each item of a domain, on the best
//! [`Accelerator`] that the machine has. An [`Array`] keeps data there between loops, and an
//! [`ArrayView`] or [`ArrayViewMut`] does so for data that the host owns.
//!
//! | To | Use |
//! |---|---|
//! | Put your own types and functions in kernels | [`derive@Element`], [`derive@Capture`], [`macro@restrict`] |
//! | Write code that is generic over numbers or operations | [`Float`], [`Int`], [`Number`], [`ops`], [`kernel!`] |
//! | Let items work together | [`Atomics`], [`TiledIndex`], [`Subgroup`] |
//! | Reduce, scan, sort, and draw random numbers | [`algorithms`], [`random`] |
//! | Call C++ AMP's and HCC's functions | [`precise_math`], [`fast_math`], [`direct3d`], [`bits`] |
//! | Have short vectors and textures | [`graphics`] |
//! | Move data, and wait for work | [`copy`], [`copy_async`], [`AcceleratorView`], [`CompletionFuture`] |
//! | Find out why a kernel is wrong or slow | [`Error`], [`Accelerator::reference`], [`explain`], [`profile`] |
//!
//! The package's `docs` folder has the manual. The features `half`, `ndarray` and `num-complex` let
//! kernels use those crates' types, and `link-opencl` links OpenCL instead of finding it at run time.

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod algorithms;
pub mod graphics;
pub mod random;
mod subgroup;

// The macros name this crate.
extern crate self as amp;

pub use amp_core::atomic::{Atomic, AtomicInt, AtomicNumber, Atomics};
pub use amp_core::capture::Capture;
pub use amp_core::domain::Domain;
pub use amp_core::support::kernel::Kernel;
pub use amp_core::tile::{Lengths, TileBarrier, TileStatic, TiledExtent, TiledIndex};
pub use amp_core::{Element, Extent, Float, Index, Int, Location, Number, Step, Subscript, ops};
pub use amp_math::{bits, direct3d, fast_math, precise_math};
pub use amp_runtime::{
    Accelerator, AcceleratorKind, AcceleratorView, Array, ArrayView, ArrayViewMut,
    CompletionFuture, CopySource, CopyTarget, Error, ErrorKind, Explanation, PendingCopy,
    QueuingMode, Result, Stage, Timestamps, Traffic, Tuning, Unusable, cache_dir, copy, copy_async,
    explain, profile, set_build_timeout, set_cache_dir, set_dump_dir, set_tuning,
};
pub use num_traits;
pub use subgroup::Subgroup;

/// Runs a closure once for each item of a [`Domain`], in no particular order.
///
/// `parallel_for_each!(domain, |item| ..)` runs where its captured [`Array`]s live, or else on the
/// default accelerator; `parallel_for_each!(&view, domain, |item| ..)` runs on an
/// [`AcceleratorView`]. It gives an [`amp::Result<()>`](Result): whatever would be a panic in the
/// closure is an error with the same message, the line and the item.
///
/// The closure captures as any other does. Captured `Vec`s and slices hold the result when the
/// call returns. `#[fast_math]` before the closure lets a device contract and reorder its float
/// operations. `docs/language.md` lists the Rust that it can contain.
///
/// ```
/// use amp::prelude::*;
///
/// let image = [1, 2, 3, 4, 5, 6];
/// let mut transposed = [0; 6];
/// parallel_for_each!([2, 3], |[row, col]| transposed[col * 2 + row] = image[row * 3 + col])?;
/// assert_eq!(transposed, [1, 4, 2, 5, 3, 6]);
/// # Ok::<(), amp::Error>(())
/// ```
///
#[doc(inline)]
pub use amp_macros::parallel_for_each;

/// Makes a closure into a [`Kernel`]: a value that other kernels can capture and call.
///
/// Its parameters need types, and it only reads what it captures.
///
/// ```
/// use amp::prelude::*;
///
/// fn transform(data: &mut [u32], op: Kernel<impl Fn(u32) -> u32 + Sync>) -> amp::Result<()> {
///     parallel_for_each!(data.len(), |i| data[i] = (op)(data[i]))
/// }
///
/// let (mut data, factor) = ([1, 2, 3], 10);
/// transform(&mut data, kernel!(|x: u32| x * factor))?;
/// assert_eq!(data, [10, 20, 30]);
/// # Ok::<(), amp::Error>(())
/// ```
///
#[doc(inline)]
pub use amp_macros::kernel;

/// Lets kernels call a function, or those of an impl or trait. They remain ordinary functions.
///
/// Above a `#[derive]`, it lets kernels use the derived comparisons, `Clone` and `Default`.
///
/// ```
/// use amp::prelude::*;
///
/// #[restrict]
/// fn norm<T: amp::Float>(x: T, y: T) -> T {
///     (x * x + y * y).sqrt()
/// }
///
/// let mut lengths = [0.0_f32; 2];
/// parallel_for_each!(2, |i| lengths[i] = norm(3.0, 4.0 * i as f32))?;
/// assert_eq!(lengths, [3.0, norm(3.0, 4.0)]);
/// # Ok::<(), amp::Error>(())
/// ```
///
#[doc(inline)]
pub use amp_macros::restrict;

/// Makes a `Copy` struct or enum an [`Element`](trait@Element).
///
/// ```
/// use amp::prelude::*;
///
/// #[derive(Clone, Copy, Debug, PartialEq, Element)]
/// enum Cell {
///     Empty,
///     Fluid { depth: f32 },
/// }
///
/// let mut cells = Array::<Cell>::zeros(2)?;
/// parallel_for_each!(1..2, |i| cells[i] = Cell::Fluid { depth: 0.5 })?;
/// assert_eq!(cells.to_vec()?, [Cell::Empty, Cell::Fluid { depth: 0.5 }]);
/// # Ok::<(), amp::Error>(())
/// ```
///
#[doc(inline)]
pub use amp_macros::Element;

/// Lets kernels capture, make and pass a struct that holds views, slices or `Vec`s.
///
/// ```
/// use amp::prelude::*;
///
/// #[derive(Capture)]
/// struct Polynomial<'a> {
///     coefficients: &'a [f32],
/// }
///
/// #[restrict]
/// impl Polynomial<'_> {
///     fn at(&self, x: f32) -> f32 {
///         self.coefficients.iter().fold(0.0, |sum, c| sum * x + c)
///     }
/// }
///
/// let (curve, mut values) = (Polynomial { coefficients: &[1.0, 0.0, 2.0] }, [0.0; 3]);
/// parallel_for_each!(3, |i| values[i] = curve.at(i as f32))?;
/// assert_eq!(values, [2.0, 3.0, 6.0]);
/// # Ok::<(), amp::Error>(())
/// ```
///
#[doc(inline)]
pub use amp_macros::Capture;

/// The names that most programs use.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        Accelerator, AcceleratorView, Array, ArrayView, ArrayViewMut, Atomic, Atomics, Capture,
        Element, Extent, Index, Kernel, Subgroup, TileBarrier, TileStatic, TiledExtent, TiledIndex,
        kernel, parallel_for_each, restrict,
    };
}

/// Runs the examples in the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/language.md")]
#[doc = include_str!("../docs/math.md")]
#[doc = include_str!("../docs/interop.md")]
#[doc = include_str!("../docs/runtime.md")]
#[doc = include_str!("../docs/data.md")]
#[doc = include_str!("../docs/tiles.md")]
#[doc = include_str!("../docs/algorithms.md")]
#[doc = include_str!("../docs/scaling.md")]
#[doc = include_str!("../docs/tuning.md")]
#[doc = include_str!("../docs/textures.md")]
#[doc = include_str!("../docs/debugging.md")]
#[doc = include_str!("../docs/porting.md")]
struct Manual;
