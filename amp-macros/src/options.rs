//! Finds out how the crate is being compiled. A macro runs inside rustc, and can read its arguments.

use std::env;
use std::sync::OnceLock;

use proc_macro2::TokenStream;
use quote::quote;

fn arguments() -> impl Iterator<Item = String> {
    env::args_os().map(|argument| argument.to_string_lossy().into_owned())
}

/// A `bool` expression: whether integer overflow panics. `cfg!(overflow_checks)` is unstable;
/// without the option, rustc follows `debug_assertions`.
pub fn overflow_checks() -> TokenStream {
    static OPTION: OnceLock<Option<String>> = OnceLock::new();
    match OPTION.get_or_init(|| last_value("overflow-checks", arguments())) {
        Some(value) => {
            let enabled = matches!(&**value, "y" | "yes" | "on" | "true");
            quote!(#enabled)
        }
        None => quote!(::core::cfg!(debug_assertions)),
    }
}

/// Whether it is optimised for speed.
pub fn optimises() -> bool {
    static OPTION: OnceLock<bool> = OnceLock::new();
    *OPTION.get_or_init(|| match last_value("opt-level", arguments()) {
        Some(level) => matches!(&*level, "2" | "3"),
        None => arguments().any(|argument| argument == "-O"),
    })
}

/// The names of the crate's dependencies.
pub fn crates() -> &'static [String] {
    static CRATES: OnceLock<Vec<String>> = OnceLock::new();
    CRATES.get_or_init(|| {
        let values = arguments().zip(arguments().skip(1));
        let values = values.filter(|(option, _)| option == "--extern");
        values
            .filter_map(|(_, value)| Some(value.split('=').next()?.into()))
            .collect()
    })
}

/// The value of the last `-C` option with this name.
fn last_value(wanted: &str, arguments: impl Iterator<Item = String>) -> Option<String> {
    let values = arguments.filter_map(|argument| {
        let option = argument
            .trim_start_matches("--codegen=")
            .trim_start_matches("-C");
        let (name, value) = option.split_once('=').unwrap_or((option, "on"));
        (name.replace('_', "-") == wanted).then(|| value.to_owned())
    });
    values.last()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_option_wins_in_any_spelling() {
        let read =
            |line: &str| super::last_value("overflow-checks", line.split(' ').map(String::from));
        assert_eq!(read("rustc -C opt-level=3 overflow-checks.rs"), None);
        assert_eq!(read("rustc -C overflow-checks").unwrap(), "on");
        assert_eq!(
            read("rustc -Coverflow-checks=on -C overflow_checks=off").unwrap(),
            "off"
        );
        assert_eq!(
            read("rustc -C overflow-checks=no --codegen=overflow-checks=y").unwrap(),
            "y"
        );
    }
}
