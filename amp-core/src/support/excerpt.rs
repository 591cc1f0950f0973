//! A slice in a message.
#![expect(unsafe_code, reason = "implements `Element`")]

use std::fmt;

use crate::Element;
use crate::bindings::Words;
use crate::layout::{Form, Layout};
use crate::types::TypeKind;

/// How many elements of a slice a device sends to be formatted.
const SHOWN: usize = 16;

/// The length of a slice, and its first elements.
#[derive(Clone, Copy)]
pub struct Excerpt<T>((usize, [T; SHOWN]));

impl<T: fmt::Debug> fmt::Debug for Excerpt<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (len, first) = &self.0;
        match first.get(..*len) {
            Some(all) => all.fmt(f),
            None => f.debug_list().entries(first).finish_non_exhaustive(),
        }
    }
}

// SAFETY: it is always converted.
unsafe impl<T: Element> Element for Excerpt<T> {
    const LAYOUT: Layout = Layout {
        form: Form::Converted,
        ..<(usize, [T; SHOWN])>::LAYOUT
    };

    fn kind() -> TypeKind {
        <(usize, [T; SHOWN])>::kind()
    }

    fn encode(&self, bytes: &mut [u8]) {
        self.0.encode(bytes);
    }

    fn decode(bytes: &[u8]) -> Self {
        Self(Element::decode(bytes))
    }

    fn push_leaves(&self, words: &mut Words) {
        self.0.push_leaves(words);
    }
}

crate::capture_as_element!([T: Element] Excerpt<T>);
