//! A shared library, which some other program loads.

#[unsafe(no_mangle)]
extern "C" fn total() -> f32 {
    stranger::total().unwrap()
}
