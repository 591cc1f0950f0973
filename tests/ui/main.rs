//! What the macros refuse, and the words that they refuse it in.

#[test]
fn refusals_say_what_to_write_instead() {
    trybuild::TestCases::new().compile_fail("tests/ui/refused/*.rs");
}
