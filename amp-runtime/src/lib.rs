//! The runtime of amp-rs: accelerators, memory and launches.
