//! How an error reads.

use std::fmt;

use super::{Error, Label};

impl Label {
    fn text(self) -> &'static str {
        match self {
            Self::Cause => "cause",
            Self::Note => "note",
            Self::Driver => "driver",
            Self::Tried => "tried",
            Self::Help => "help",
        }
    }
}

/// An index as it would be written.
pub(crate) fn spell_item(index: &[usize]) -> String {
    match index {
        [only] => only.to_string(),
        components => format!("{components:?}"),
    }
}

/// Writes `   = label: text`, with further lines aligned, and nothing that would steer a terminal.
fn write_line(f: &mut fmt::Formatter<'_>, label: &str, text: &dyn fmt::Display) -> fmt::Result {
    let text = text
        .to_string()
        .replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}");
    let mut lines = text.lines();
    write!(f, "\n   = {label}: {}", lines.next().unwrap_or_default())?;
    lines.try_for_each(|line| write!(f, "\n{:indent$}{line}", "", indent = label.len() + 7))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let details = &*self.0;
        f.write_str(&details.message)?;
        if let Some(location) = &details.location {
            write!(f, "\n  --> {location}")?;
        }
        let item = details.item.as_deref().map(spell_item);
        let stage = details.stage.map(|stage| stage.to_string());
        let context = [
            ("item", &item),
            ("kernel", &details.kernel),
            ("accelerator", &details.accelerator),
            ("stage", &stage),
        ];
        for (label, text) in context {
            text.iter()
                .try_for_each(|text| write_line(f, label, text))?;
        }
        details
            .notes
            .iter()
            .try_for_each(|(label, text)| write_line(f, label.text(), text))?;
        details
            .report
            .iter()
            .try_for_each(|path| write_line(f, "report", &path.display()))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use amp_core::Location;

    use super::*;
    use crate::error::{ErrorKind, Stage};

    #[test]
    fn reads_like_rustc() {
        let at = |line| Location {
            file: "src/main.rs".into(),
            line,
            column: 5,
        };
        let error = Error::new(ErrorKind::Panic, "it broke")
            .note(Label::Help, "mend it")
            .note(Label::Driver, "one\n\x1b[2Jtwo")
            .at(&at(12))
            .in_kernel("demo::main", &at(10))
            .in_item(vec![3, 4])
            .on(&"host")
            .during(Stage::Running);
        let expected = "\
it broke
  --> src/main.rs:12:5
   = item: [3, 4]
   = kernel: in `demo::main` at src/main.rs:10:5
   = accelerator: host
   = stage: running the kernel
   = driver: one
             \u{fffd}[2Jtwo
   = help: mend it";
        assert_eq!(format!("{error}"), expected);
        assert_eq!(format!("{error:?}"), expected);
    }
}
