//! The texts of checks and prints. They are Rust's own, so a fault reads the same everywhere.

use std::borrow::Cow;
use std::collections::BTreeMap;

use amp_core::Location;
use amp_core::description::Format;

use crate::ir::MessageId;

/// What is said of a barrier that some items of a tile come to and others do not.
pub const DIVERGENT_BARRIER: &str =
    "not every item of the tile reaches this barrier or subgroup operation";

/// The texts of a kernel's checks and prints.
#[derive(Debug, Default)]
pub struct Messages {
    all: Vec<Message>,
    /// Where each subscript starts, by where its `[` is.
    pub(super) subscripts: BTreeMap<Location, Location>,
}

#[derive(Debug)]
struct Message {
    text: Text,
    location: Location,
    stream: Stream,
}

#[derive(Clone, Debug)]
pub(super) enum Text {
    Fixed(Cow<'static, str>),
    /// Made from the payload.
    Computed(fn(&[u64]) -> String),
    /// The same, for a subscript that is out of bounds.
    Bounds(fn(&[u64]) -> String),
    /// The user's format string; the payload is the leaves of its arguments.
    Formatted(Format),
    /// An error, after the words of whatever has unwrapped it.
    Unwrapped(String, Box<Text>),
}

impl From<&'static str> for Text {
    fn from(text: &'static str) -> Self {
        Self::Fixed(text.into())
    }
}

impl Text {
    fn render(&self, payload: &[u64]) -> String {
        match self {
            Self::Fixed(text) => text.to_string(),
            Self::Computed(render) | Self::Bounds(render) => render(payload),
            Self::Unwrapped(words, error) => format!("{words}: {}", error.render(payload)),
            Self::Formatted(Format { arguments, render }) => {
                let (mut bytes, mut words) = (vec![0; arguments.size], payload.iter());
                arguments.for_each_leaf(0, &mut |offset, ty| {
                    let word = words.next().copied().unwrap_or_default().to_le_bytes();
                    bytes[offset..][..ty.size()].copy_from_slice(&word[..ty.size()]);
                });
                render(&bytes)
            }
        }
    }
}

/// A failed check.
#[derive(Clone, Debug)]
pub struct Fault {
    /// What sort of mistake it is.
    pub kind: FaultKind,
    /// What Rust would have panicked with.
    pub text: String,
    /// Where.
    pub location: Location,
}

/// The sort of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// A subscript or range outside its container.
    OutOfBounds,
    /// Division by zero, or overflow.
    Arithmetic,
    /// The items of a tile went different ways round a barrier.
    DivergentBarrier,
    /// Any other panic.
    Panic,
}

impl FaultKind {
    /// The sort of a panic with this message, which is all that `host` has to go by.
    pub fn of_message(text: &str) -> Self {
        let bounds = [
            "index out of bounds",
            "ndarray: index out of bounds",
            "range start index",
            "range end index",
            "slice index starts",
        ];
        if bounds.iter().any(|start| text.starts_with(start)) {
            Self::OutOfBounds
        } else if text.starts_with("attempt to ") {
            Self::Arithmetic
        } else if text == DIVERGENT_BARRIER {
            Self::DivergentBarrier
        } else {
            Self::Panic
        }
    }
}

/// What a kernel printed.
#[derive(Clone, Debug)]
pub struct Printed {
    /// Where it goes.
    pub stream: Stream,
    /// With its line ending, if it has one.
    pub text: String,
}

/// A standard stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// `print!`
    Stdout,
    /// `eprint!` and `dbg!`
    Stderr,
}

impl Messages {
    pub(super) fn push(&mut self, text: Text, location: Location, stream: Stream) -> MessageId {
        self.all.push(Message {
            text,
            location,
            stream,
        });
        MessageId(self.all.len() as u32 - 1)
    }

    /// The fault that a check's record stands for.
    pub fn fault(&self, message: MessageId, payload: &[u64]) -> Fault {
        let Message { text, location, .. } = &self.all[message.0 as usize];
        let text = text.render(payload);
        Fault {
            kind: FaultKind::of_message(&text),
            text,
            location: location.clone(),
        }
    }

    /// Whether it is the message of a subscript's check.
    pub fn is_of_subscript(&self, message: MessageId) -> bool {
        matches!(self.all[message.0 as usize].text, Text::Bounds(_))
    }

    /// Where the check with exactly this text is, if there is only one such place. On `host`, a
    /// panic inside the standard library does not name the user's line.
    pub fn location_of(&self, text: &str) -> Option<&Location> {
        let has_text =
            |message: &&Message| matches!(&message.text, Text::Fixed(fixed) if fixed == text);
        let mut locations = self
            .all
            .iter()
            .filter(has_text)
            .map(|message| &message.location);
        locations
            .next()
            .filter(|&first| locations.all(|other| other == first))
    }

    /// The place that a check gives for a panic that Rust puts at `location`. Where Rust calls
    /// `Index`, it names the subscript's `[`; a check names the start of every subscript.
    pub fn as_checks_name<'a>(&'a self, location: &'a Location) -> &'a Location {
        self.subscripts.get(location).unwrap_or(location)
    }

    /// The output that a print's record stands for.
    pub fn print(&self, message: MessageId, payload: &[u64]) -> Printed {
        let Message { text, stream, .. } = &self.all[message.0 as usize];
        Printed {
            stream: *stream,
            text: text.render(payload),
        }
    }
}
