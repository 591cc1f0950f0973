//! Tests of everything after lowering, on IR that is built by hand or at random.

mod blocks;
mod evaluation;
mod groups;
mod machine;
mod properties;
mod random;
mod reports;
mod scale;
mod sketch;
mod validation;
mod writing;
