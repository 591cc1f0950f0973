//! The procedural macros of amp-rs.
