//! Arrays and views.

mod array;
mod common;
mod frame;
mod view;

pub use array::Array;
pub use view::{ArrayView, ArrayViewMut};
