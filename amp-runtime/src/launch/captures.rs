//! What a launch's captured arrays and views say about where it runs.

use std::ops::Range;

use amp_compiler::BufferUse;
use amp_core::bindings::{Access, Binding, Bindings, Codec, RawSlice, Source};
use amp_core::capture::Capture;

use crate::error::{Error, ErrorKind, Label, Result};
use crate::memory::{Role, Usage, Window};
use crate::opencl::Mirror;
use crate::{Accelerator, AcceleratorView};

/// What is behind a binding.
#[derive(Clone, Copy)]
pub(super) enum Captured<'a> {
    Slice(RawSlice<'a>),
    Window(&'a Window),
}

impl<'a> Captured<'a> {
    /// The number of elements in the buffer, which for a view can be more than its own.
    pub(super) fn len(self) -> usize {
        match self {
            Self::Slice(slice) => slice.len,
            Self::Window(window) => window.buffer_len,
        }
    }

    pub(super) fn codec(self) -> &'static Codec {
        match self {
            Self::Slice(slice) => slice.codec,
            Self::Window(window) => window.codec,
        }
    }

    /// The positions of these elements of the buffer.
    pub(super) fn positions(self, elements: &Range<usize>) -> Range<usize> {
        let (base, codec) = match self {
            Self::Slice(_) => (0, self.codec()),
            Self::Window(window) => (window.reach.start, self.codec()),
        };
        let position = |element: usize| {
            element
                .saturating_mul(codec.device.size)
                .saturating_add(base)
        };
        position(elements.start)..position(elements.end)
    }

    pub(super) fn of(binding: &Binding<'a>) -> Self {
        match binding.source {
            Source::Slice(slice) => Self::Slice(slice),
            Source::Storage(storage) => {
                Self::Window(storage.downcast_ref().expect("only frames bind storage"))
            }
        }
    }
}

pub(super) fn window_of<'a>(binding: &Binding<'a>) -> Option<&'a Window> {
    match Captured::of(binding) {
        Captured::Slice(_) => None,
        Captured::Window(window) => Some(window),
    }
}

pub(super) fn mirror_of<'a>(binding: &Binding<'a>) -> Option<&'a Mirror> {
    window_of(binding)?.mirror.as_deref()
}

/// What the plan says about a buffer, kept to the elements and the access that are borrowed.
pub(super) fn usage_of(binding: &Binding<'_>, planned: &BufferUse) -> Usage {
    let captured = Captured::of(binding);
    let usage = Usage {
        needed: if planned.needs_contents {
            captured.positions(&planned.touched)
        } else {
            0..0
        },
        written: if binding.access == Access::Write {
            captured.positions(&planned.written)
        } else {
            0..0
        },
    };
    match captured {
        Captured::Slice(slice) => usage.within(&captured.positions(&(0..slice.len))),
        Captured::Window(window) => usage.within(&window.region.span),
    }
}

/// The named view, or that of a captured array, or of the array behind a view, or the default.
pub(super) fn target<'a>(
    named: Option<&'a AcceleratorView>,
    buffers: &[Binding<'a>],
) -> Result<&'a AcceleratorView> {
    let (mut chosen, mut suggested) = (named, None);
    for window in buffers.iter().filter_map(window_of) {
        let Some(home) = window.storage.home() else {
            continue;
        };
        if window.role != Role::Array {
            suggested = suggested.or(window.storage.associate());
        } else if chosen.get_or_insert(home).accelerator() != home.accelerator() {
            return Err(lives_elsewhere(
                home,
                chosen.unwrap_or(home),
                named.is_some(),
            ));
        }
    }
    match chosen.or(suggested) {
        Some(view) => Ok(view),
        None => Ok(crate::accelerator::default()?.shared_view()),
    }
}

#[cold]
fn lives_elsewhere(home: &AcceleratorView, target: &AcceleratorView, is_named: bool) -> Error {
    let [home, target]: [Accelerator; 2] = [home.accelerator(), target.accelerator()];
    let message = if is_named {
        format!("the kernel is to run on {target}, but captures an array that lives on {home}")
    } else {
        format!("the kernel captures arrays that live on both {target} and {home}")
    };
    let help = "capture the array's `view()` or `view_mut()`, which any accelerator can use";
    Error::new(ErrorKind::WrongAccelerator, message).note(Label::Help, help)
}

impl AcceleratorView {
    /// Where a launch that captured only `capture` would run.
    ///
    /// # Errors
    /// If it holds arrays of different accelerators, or there is no default accelerator.
    #[doc(hidden)]
    pub fn chosen_for(capture: &impl Capture) -> Result<Self> {
        let mut bindings = Bindings::default();
        capture.bind(&mut bindings);
        target(None, bindings.buffers()).cloned()
    }
}
