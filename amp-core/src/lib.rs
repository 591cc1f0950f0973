//! The vocabulary of amp-rs: extents, indices, elements and kernel trees.
