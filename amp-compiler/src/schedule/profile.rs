//! What decides how a launch is best cut into blocks.

use std::ops::Range;

use super::{Blocks, Shape, Sizes, WIDEST};
use crate::analysis::{Access, AccessKind, Survey};
use crate::ir::{self, Action, Kernel};
use crate::passes::blocks::{self, Staging};
use crate::{CompilerBug, Target};

/// The widest edges of a domain that are left out of its blocks.
const MARGINS: [usize; 8] = [0, 1, 2, 3, 4, 8, 16, 32];

/// The most statements for all the items of a block. Drivers take seconds over more.
const MAX_STATEMENTS: usize = 48 << 10;

pub(crate) struct Profile {
    pub(super) sizes: Sizes,
    /// What the items away from the edges run.
    kernel: Kernel,
    survey: Survey,
    staging: Option<Staging>,
    may_overlap: bool,
}

/// The items that are at least `margins` from each edge.
fn within(extent: &[usize], margins: &[usize]) -> Vec<Range<usize>> {
    let inner = |(&len, &margin): (&usize, &usize)| {
        if len > 8 * margin {
            margin..len - margin
        } else {
            0..len
        }
    };
    extent.iter().zip(margins).map(inner).collect()
}

/// The most items that leave as few questions open as any do.
fn inside(kernel: &Kernel, sizes: &Sizes) -> Vec<Range<usize>> {
    let (extent, rank) = (&sizes.extent, sizes.extent.len());
    let open = |margins: &[usize]| {
        Survey::of(kernel, &within(extent, margins), &sizes.lens).open_questions(kernel)
    };
    let widest = MARGINS
        .into_iter()
        .rfind(|&margin| extent.iter().any(|&len| len > 8 * margin))
        .unwrap_or(0);
    let narrow = |margin: usize| {
        Vec::from_iter(
            extent
                .iter()
                .map(|&len| margin.min(len.saturating_sub(1) / 8)),
        )
    };
    let fewest = open(&narrow(widest));
    let mut margins = MARGINS
        .into_iter()
        .map(narrow)
        .find(|margins| open(margins) <= fewest)
        .unwrap_or(vec![0; rank]);
    for k in (0..rank).filter(|_| rank > 1) {
        let margin = std::mem::take(&mut margins[k]);
        if margin > 0 && open(&margins) > fewest {
            margins[k] = margin;
        }
    }
    within(extent, &margins)
}

impl Profile {
    /// `kernel` has its sizes built in, and `sizes` has all but `inside`.
    pub(crate) fn of(kernel: Kernel, mut sizes: Sizes) -> Result<Self, CompilerBug> {
        if let ([len], 0, Some(row)) = (&sizes.extent[..], sizes.origin, blocks::row_len(&kernel))
            && row >= WIDEST
            && len.is_multiple_of(row)
        {
            sizes.extent = vec![len / row, row];
        }
        let whole = blocks::whole(kernel, &sizes)?;
        sizes.inside = inside(&blocks::without_short_loops(whole.clone())?, &sizes);
        let kernel = blocks::interior(whole, &sizes)?;
        Ok(Self {
            survey: Survey::of(&kernel, &sizes.inside, &sizes.lens),
            staging: Staging::find(&kernel, &sizes),
            may_overlap: blocks::suits_overlap(&kernel),
            kernel,
            sizes,
        })
    }

    pub(crate) fn rank(&self) -> usize {
        self.sizes.extent.len()
    }

    fn element_size(&self, access: &Access) -> usize {
        self.kernel.buffers[access.buffer].element_size
    }

    /// The accesses that move on by one element along a dimension.
    fn along(&self, dimension: usize) -> impl Iterator<Item = &Access> + Clone {
        self.survey
            .accesses
            .iter()
            .filter(move |access| access.element.stride(dimension).abs() == 1)
    }

    /// How many neighbouring items fill a transfer along a dimension.
    pub(super) fn lanes(&self, dimension: usize) -> Option<usize> {
        let sizes = self
            .along(dimension)
            .map(|access| self.element_size(access));
        Some((WIDEST >> sizes.min()?.trailing_zeros().min(WIDEST.ilog2())).max(1))
    }

    /// The item of a row at which the first store along it is aligned.
    fn phase(&self, lanes: usize) -> usize {
        let last = self.sizes.extent.len() - 1;
        let accesses = self
            .along(last)
            .filter(|access| access.element.stride(last) == 1);
        accesses
            .min_by_key(|access| access.kind != AccessKind::Store)
            .map_or(0, |access| {
                let rows = self.sizes.inside[..last].iter().enumerate();
                let first = rows.fold(access.element.constant, |first, (k, items)| {
                    first + i128::from(access.element.stride(k)) * items.start as i128
                });
                (-first).rem_euclid(lanes as i128) as usize
            })
    }

    pub(crate) fn blocks(&self, shape: Shape, target: &Target) -> Option<Blocks> {
        let tile_bytes = self
            .staging
            .as_ref()
            .map_or(0, |staging| staging.tile_bytes(&shape));
        let statements = ir::statements(&self.kernel.body).count() * shape.items() * shape.unroll;
        let fits = shape.group_size() <= target.group_size
            && tile_bytes <= target.tile_bytes
            && statements <= MAX_STATEMENTS;
        let phase = self.phase(shape.axes[shape.axes.len() - 1].lanes);
        (fits && shape.stage.is_some() == (tile_bytes > 0))
            .then(|| Blocks::new(&self.sizes, shape, phase, self.may_overlap))?
    }

    /// Whether each row starts at the same alignment for transfers of so many items.
    pub(super) fn rows_are_aligned(&self, lanes: usize) -> bool {
        let last = self.rank() - 1;
        self.along(last)
            .all(|access| (0..last).all(|k| access.element.stride(k) % lanes as i64 == 0))
    }

    /// Whether some access runs down a column of its buffer as the items run along a row.
    pub(super) fn crosses_rows(&self) -> bool {
        let last = self.rank() - 1;
        last > 0
            && self
                .along(last - 1)
                .any(|access| access.element.stride(last).abs() > 1)
    }

    /// Whether neighbouring items load neighbouring elements in each turn of a loop, as in a filter.
    pub(super) fn has_neighbours_in_a_loop(&self) -> bool {
        let labels =
            || ir::statements(&self.kernel.body).filter_map(|statement| statement.action.label());
        self.along(self.rank() - 1)
            .any(|access| labels().any(|label| self.survey.step(access, label) != 0))
    }

    pub(super) fn loads(&self) -> usize {
        self.survey
            .accesses
            .iter()
            .filter(|access| access.kind == AccessKind::Load)
            .count()
    }

    pub(super) fn loops(&self) -> Loops {
        let shared = blocks::can_share(&self.kernel, vec![true; self.rank()]);
        let statements = ir::statements(&self.kernel.body).zip(shared);
        let loops = statements.filter_map(|(statement, is_shared)| match &statement.action {
            Action::Loop { body, .. } => Some((ir::statements(body).count(), is_shared)),
            _ => None,
        });
        match loops.reduce(|a, b| (a.0.min(b.0), a.1 && b.1)) {
            None => Loops::None,
            Some((statements, true)) => Loops::Shared { statements },
            Some((statements, false)) => Loops::Uneven { statements },
        }
    }
}

/// The loops that are left once the short ones are written out, with the size of the smallest.
#[derive(Clone, Copy)]
pub(super) enum Loops {
    None,
    /// All items take the same turns.
    Shared {
        statements: usize,
    },
    Uneven {
        statements: usize,
    },
}
