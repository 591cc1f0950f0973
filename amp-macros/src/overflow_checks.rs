//! Finds out whether the crate being compiled panics on integer overflow.

use std::env;
use std::sync::OnceLock;

use proc_macro2::TokenStream;
use quote::quote;

/// A `bool` expression. `cfg!(overflow_checks)` is unstable, but a macro runs inside rustc and can
/// read its arguments; without the option, rustc follows `debug_assertions`.
pub fn enabled() -> TokenStream {
    static OPTION: OnceLock<Option<bool>> = OnceLock::new();
    let arguments = || env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    match OPTION.get_or_init(|| last_option(arguments())) {
        Some(enabled) => quote!(#enabled),
        None => quote!(::core::cfg!(debug_assertions)),
    }
}

fn last_option(arguments: impl Iterator<Item = String>) -> Option<bool> {
    let options = arguments.filter_map(|argument| {
        let option = argument
            .trim_start_matches("--codegen=")
            .trim_start_matches("-C");
        let (name, value) = option.split_once('=').unwrap_or((option, "on"));
        matches!(name, "overflow-checks" | "overflow_checks")
            .then(|| matches!(value, "y" | "yes" | "on" | "true"))
    });
    options.last()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_option_wins_in_any_spelling() {
        let read = |line: &str| super::last_option(line.split(' ').map(String::from));
        assert_eq!(read("rustc -C opt-level=3 overflow-checks.rs"), None);
        assert_eq!(read("rustc -C overflow-checks"), Some(true));
        assert_eq!(
            read("rustc -Coverflow-checks=on -C overflow_checks=off"),
            Some(false)
        );
        assert_eq!(
            read("rustc -C overflow-checks=no --codegen=overflow-checks=y"),
            Some(true)
        );
    }
}
