//! Identifiers made from the user's text.
//!
//! Each is in lower case and ends in an underscore, as no keyword, built-in, driver's macro or
//! name of the writer's own does.

use std::collections::HashMap;

use crate::ir::Location;

/// Drivers put kernel names in file names.
const MAX_STEM: usize = 40;

/// Hands out identifiers that all differ.
#[derive(Default)]
pub(super) struct Namer {
    uses: HashMap<String, usize>,
    temporaries: usize,
}

impl Namer {
    /// An identifier that resembles `text`.
    pub(super) fn name(&mut self, text: &str) -> String {
        let stem = stem(text);
        if stem.is_empty() {
            self.temporaries += 1;
            return format!("t{}", self.temporaries);
        }
        let prefix = if stem.starts_with(|c: char| c.is_ascii_digit()) {
            "n"
        } else {
            ""
        };
        let stem = format!("{prefix}{stem}");
        let uses = self.uses.entry(stem.clone()).or_default();
        *uses += 1;
        match *uses {
            1 => format!("{stem}_"),
            // No stem has two underscores together.
            nth => format!("{stem}__{nth}_"),
        }
    }
}

/// The letters and digits of `text`, with one underscore for each run of anything else.
fn stem(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let mut stem = words.join("_").to_ascii_lowercase();
    stem.truncate(MAX_STEM);
    stem.trim_end_matches('_').to_owned()
}

fn file_name(location: &Location) -> &str {
    location.file.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// The name of the kernel written at `location`, in the function with this path.
pub(super) fn entry(function: &str, location: &Location) -> String {
    let mut segments = function.rsplit("::");
    let function = segments.find(|segment| !segment.starts_with('{'));
    let (function, file) = (
        stem(function.unwrap_or_default()),
        stem(file_name(location)),
    );
    format!("amp_{function}_{file}_{}", location.line)
}

/// A comment that names a line of Rust.
pub(super) fn comment(location: &Location) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-".contains(c);
    let file = file_name(location).replace(|c| !is_plain(c), "_");
    format!("// {file}:{}", location.line)
}
