use std::ops::Range;

use amp_core::domain::Grid;
use smallvec::SmallVec;

use crate::ir::{ParameterId, Scalar};
use crate::{HostPlan, Variant};

/// The numbers of one launch.
#[derive(Clone, Copy, Debug)]
pub struct Numbers<'a> {
    /// Of the kernel's rank, and with a size that fits a `usize`.
    pub grid: Grid<'a>,
    /// The zero-extended bits of each parameter.
    pub words: &'a [u64],
    /// The elements in each of the launch's buffers.
    pub lens: &'a [usize],
}

/// What one launch will do, whichever accelerator runs it.
///
/// It holds for every launch with the same grid, lengths of buffers and values of the
/// [relevant parameters](crate::Planner::relevant_parameters).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// One for each of the launch's buffers, in order. With no [`Target`](crate::Target), they hold
    /// for the closure on the host too, which may lack the kernel's overflow checks.
    pub buffers: Vec<BufferUse>,
    /// Roughly how many operations all the items make.
    pub work: u64,
    /// How much tile memory the kernel declares for each tile.
    pub tile_bytes: usize,
    /// Whether it is proved that no item touches an element which another writes or borrows
    /// mutably, other than by atomics, so that host threads may share the items out. For a tiled
    /// domain, the same of tiles.
    pub independent: bool,
    /// Whether the closure might hold a reference to an element while another item of its tile uses
    /// that element, which Rust forbids. The host then has to interpret the kernel.
    pub references_clash: bool,
    /// What else the host can do. It is worked out only if there is no [`Target`](crate::Target).
    pub host: HostPlan,
    /// How a device should run it. With no [`Target`](crate::Target), one item to a work-item.
    pub launch: Launch,
}

/// What a launch does to one buffer. No variant of the kernel goes outside these ranges, even
/// in a launch that fails. They lie inside the buffer, and an empty one is `0..0`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BufferUse {
    /// Includes every element that is read or written.
    pub touched: Range<usize>,
    /// Includes every element that is written, and lies inside `touched`.
    pub written: Range<usize>,
    /// If false, a launch that succeeds overwrites all of `touched` and depends on none of it.
    pub needs_contents: bool,
}

impl BufferUse {
    /// What holds of a launch that does as either says.
    pub(crate) fn or(&self, other: &Self) -> Self {
        let hull = |a: &Range<usize>, b: &Range<usize>| match (a.is_empty(), b.is_empty()) {
            (true, _) => b.clone(),
            (_, true) => a.clone(),
            _ => a.start.min(b.start)..a.end.max(b.end),
        };
        Self {
            touched: hull(&self.touched, &other.touched),
            written: hull(&self.written, &other.written),
            needs_contents: self.needs_contents || self != other,
        }
    }
}

/// A variant of a kernel, and the numbers with which to enqueue it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The code to run.
    pub variant: Variant,
    /// Whether a check may fail, so that the fault record has to be read.
    pub can_fail: bool,
    /// Whether anything may be printed.
    pub prints: bool,
    /// The least global size, in one dimension and with no offset. Round it up to a multiple of
    /// the local size: the surplus work-items do nothing.
    pub work_items: usize,
    /// The best local size, which depends only on the variant. Unless the domain is tiled, any
    /// other gives the same results.
    pub group_size: usize,
    /// The values of the parameters that the variant adds after the kernel's own.
    pub(crate) added_words: Vec<u64>,
}

impl Launch {
    /// The bytes of [`Argument::Scalars`](crate::Argument::Scalars), given
    /// [its fields](crate::Program::scalars) and the bits of each of the kernel's own parameters.
    #[inline]
    pub fn pack(&self, fields: &[(ParameterId, Scalar)], words: &[u64]) -> SmallVec<u8, 256> {
        let mut bytes = SmallVec::from_elem(0, size_of::<u64>() * fields.len());
        let mut len = 0;
        for &(parameter, ty) in fields {
            // A whole word is quicker to write, and its surplus is zeros that the next replaces.
            bytes[len..][..size_of::<u64>()]
                .copy_from_slice(&self.word(parameter, words).to_le_bytes());
            len += ty.size();
        }
        bytes.truncate(len.next_multiple_of(fields.first().map_or(1, |(_, ty)| ty.size())));
        bytes
    }

    /// The zero-extended bits of a parameter of the specialised kernel, given the kernel's own.
    #[inline]
    pub(crate) fn word(&self, parameter: ParameterId, words: &[u64]) -> u64 {
        match words.get(parameter.index()) {
            Some(&word) => word,
            None => self.added_words[parameter.index() - words.len()],
        }
    }
}
