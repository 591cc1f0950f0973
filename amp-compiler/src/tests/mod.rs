//! Tests of everything after lowering, on IR that is built by hand or at random.

mod machine;
mod properties;
mod random;
