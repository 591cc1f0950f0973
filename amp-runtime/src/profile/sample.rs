//! Tells whether two transfers seem to be of the same data, without reading all of it.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::cl::Rows;
use crate::memory::Source;

const PIECES: usize = 64;
const PIECE_BYTES: usize = 64;

/// A digest of a transfer's size, and of pieces from all over it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Sample(u64);

impl Sample {
    pub(crate) fn of(source: &Source<'_>, rows: Rows) -> Self {
        let (granule, mut hasher) = (source.elements().field_granule(), DefaultHasher::new());
        let mut bytes = vec![0; PIECE_BYTES.next_multiple_of(granule)];
        let step = (rows.size() / PIECES).next_multiple_of(granule);
        rows.size().hash(&mut hasher);
        for position in (0..rows.size()).step_by(step.max(bytes.len())) {
            let (row, column) = (position / rows.len, position % rows.len);
            let start = rows.start + row * rows.pitch + column;
            let len = bytes.len().min(rows.len - column);
            source.encode_fields(start..start + len, &mut bytes);
            hasher.write(&bytes[..len]);
        }
        Self(hasher.finish())
    }
}
