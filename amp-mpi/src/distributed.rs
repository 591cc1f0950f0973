//! An array whose rows are dealt out to the ranks in blocks.

use std::ops::Range;

use amp::{Array, ArrayView, ArrayViewMut, Element, Error, ErrorKind, Extent, Result};

use crate::World;
use crate::messages::Channel;

/// What lies beyond the first and the last row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    /// Those two halos keep what the program writes there.
    Fixed,
    /// The rows wrap round.
    Periodic,
}

/// This rank's block of an array, on its accelerator, between copies of its neighbours' nearest rows.
///
/// A *row* is all that has one first component.
pub struct Distributed<'a, T, const N: usize> {
    world: &'a World,
    extent: Extent<N>,
    halo: usize,
    edges: Edges,
    padded: Array<T, N>,
}

/// The rows of one of `ranks`. The blocks differ by one row at most.
fn block(rows: usize, rank: usize, ranks: usize) -> Range<usize> {
    let start = |rank: usize| rank * (rows / ranks) + rank.min(rows % ranks);
    start(rank)..start(rank + 1)
}

fn with_rows<const N: usize>(mut extent: Extent<N>, rows: usize) -> Extent<N> {
    extent[0] = rows;
    extent
}

fn first_of_row<const N: usize>(row: usize) -> [usize; N] {
    std::array::from_fn(|k| if k == 0 { row } else { 0 })
}

impl<'a, T: Element, const N: usize> Distributed<'a, T, N> {
    /// This rank's part of an array of zeros, with `halo` more rows on either side.
    ///
    /// # Errors
    /// If some block would have no rows, or fewer than `halo`; or as [`Array::zeros`].
    #[track_caller]
    pub fn zeros(
        world: &'a World,
        extent: impl Into<Extent<N>>,
        halo: usize,
        edges: Edges,
    ) -> Result<Self> {
        let (extent, ranks) = (extent.into(), world.size());
        if extent[0] / ranks < halo.max(1) {
            let message = format!(
                "{} rows are too few for {ranks} ranks with halos of {halo}",
                extent[0]
            );
            return Err(Error::at_caller(ErrorKind::InvalidExtent, message));
        }
        let rows = block(extent[0], world.rank(), ranks).len();
        let padded = Array::zeros(with_rows(
            extent,
            rows.saturating_add(halo.saturating_mul(2)),
        ))?;
        Ok(Self {
            world,
            extent,
            halo,
            edges,
            padded,
        })
    }

    /// That of the whole array.
    pub fn extent(&self) -> Extent<N> {
        self.extent
    }

    /// The rows of the whole array that this rank has.
    pub fn rows(&self) -> Range<usize> {
        block(self.extent[0], self.world.rank(), self.world.size())
    }

    /// This rank's rows.
    ///
    /// # Errors
    /// As [`Array::section`].
    pub fn own(&self) -> Result<ArrayView<'_, T, N>> {
        self.stripe(self.halo, self.rows().len())
    }

    /// The same, to write.
    ///
    /// # Errors
    /// As [`Array::section_mut`].
    pub fn own_mut(&mut self) -> Result<ArrayViewMut<'_, T, N>> {
        self.stripe_mut(self.halo, self.rows().len())
    }

    /// This rank's rows between their halos, so that its first row is row `halo`.
    pub fn padded(&self) -> ArrayView<'_, T, N> {
        self.padded.view()
    }

    /// The same, to write.
    pub fn padded_mut(&mut self) -> ArrayViewMut<'_, T, N> {
        self.padded.view_mut()
    }

    fn stripe(&self, start: usize, rows: usize) -> Result<ArrayView<'_, T, N>> {
        self.padded
            .section(first_of_row::<N>(start), with_rows(self.extent, rows))
    }

    fn stripe_mut(&mut self, start: usize, rows: usize) -> Result<ArrayViewMut<'_, T, N>> {
        self.padded
            .section_mut(first_of_row::<N>(start), with_rows(self.extent, rows))
    }

    /// Fills the halos from the neighbours. Only those rows leave a device. All ranks must call it.
    ///
    /// # Errors
    /// If a launch that wrote the rows has failed, or the ranks' arrays differ.
    #[track_caller]
    pub fn exchange_halos(&mut self) -> Result<()> {
        let (rank, ranks, halo, rows) = (
            self.world.rank(),
            self.world.size(),
            self.halo,
            self.rows().len(),
        );
        let wraps = self.edges == Edges::Periodic;
        let before = (wraps || rank > 0).then_some((rank + ranks - 1) % ranks);
        let after = (wraps || rank + 1 < ranks).then_some((rank + 1) % ranks);
        let len = with_rows(self.extent, halo).size();
        for (to, sent, from, received) in
            [(before, halo, after, halo + rows), (after, rows, before, 0)]
        {
            let out = match to {
                Some(to) => Some((self.stripe(sent, halo)?.to_vec()?, to)),
                None => None,
            };
            let arrived =
                self.world
                    .pass(Channel::Distributed, out, from.map(|from| (len, from)))?;
            if from.is_some() {
                self.stripe_mut(received, halo)?.copy_from_slice(&arrived)?;
            }
        }
        Ok(())
    }

    /// The whole array in row-major order, on rank 0. All ranks must call it.
    ///
    /// # Errors
    /// As [`exchange_halos`](Self::exchange_halos).
    #[track_caller]
    pub fn gather(&self) -> Result<Option<Vec<T>>> {
        let mut all = self.own()?.to_vec()?;
        if self.world.rank() > 0 {
            let sent = self.world.pass(Channel::Distributed, Some((all, 0)), None);
            return sent.map(|_| None);
        }
        for rank in 1..self.world.size() {
            let rows = block(self.extent[0], rank, self.world.size()).len();
            all.extend(self.world.pass::<T>(
                Channel::Distributed,
                None,
                Some((with_rows(self.extent, rows).size(), rank)),
            )?);
        }
        Ok(Some(all))
    }
}
