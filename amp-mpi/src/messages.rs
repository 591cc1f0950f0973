//! Moves elements between ranks, by way of the host and in their layout on a device.

use amp::algorithms::{Input, Output};
use amp::{Element, Error, ErrorKind, Result};
use mpi::Tag;
use mpi::request::{self, WaitGuard};
use mpi::topology::{Process, SimpleCommunicator};
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};

use crate::World;

/// MPI counts in an `int`.
const MOST_BYTES: usize = 1 << 30;

/// Whose a message is. One that is on its way is never taken for another's.
#[derive(Clone, Copy)]
pub(crate) enum Channel {
    Program,
    Distributed,
}

fn encode<T: Element>(elements: &[T]) -> Vec<u8> {
    let (size, mut bytes) = (T::LAYOUT.size, vec![0; elements.len() * T::LAYOUT.size]);
    for (k, element) in elements.iter().enumerate() {
        element.encode(&mut bytes[k * size..]);
    }
    bytes
}

fn decode<T: Element>(bytes: &[u8], len: usize) -> Vec<T> {
    Vec::from_iter((0..len).map(|k| T::decode(&bytes[k * T::LAYOUT.size..])))
}

/// What a message says of itself: how many elements it has, and the bytes of each.
type Header = [u64; 2];

fn header<T: Element>(len: usize) -> Header {
    [len as u64, T::LAYOUT.size as u64]
}

fn receive_bytes(from: &Process<'_>, tag: Tag) -> (Header, Vec<u8>) {
    let mut header = Header::default();
    from.receive_into_with_tag(&mut header[..], tag);
    let mut bytes = vec![0; (header[0] * header[1]) as usize];
    bytes
        .chunks_mut(MOST_BYTES)
        .for_each(|chunk| _ = from.receive_into_with_tag(chunk, tag));
    (header, bytes)
}

#[track_caller]
fn process(ranks: &SimpleCommunicator, rank: usize) -> Result<Process<'_>> {
    match i32::try_from(rank).ok().filter(|&rank| rank < ranks.size()) {
        Some(rank) => Ok(ranks.process_at_rank(rank)),
        None => Err(Error::at_caller(
            ErrorKind::OutOfBounds,
            format!("there is no rank {rank} among {}", ranks.size()),
        )),
    }
}

impl World {
    /// Sends the elements of a slice, array, view or section, and may wait for [`receive`](Self::receive).
    ///
    /// # Errors
    /// If there is no such rank, or the elements cannot be read.
    #[track_caller]
    pub fn send<T: Element, const N: usize>(
        &self,
        data: &(impl Input<T, N> + ?Sized),
        to: usize,
    ) -> Result<()> {
        self.pass::<T>(
            Channel::Program,
            Some((data.to_view()?.to_vec()?, to)),
            None,
        )
        .map(drop)
    }

    /// Overwrites `data` with the next elements that a rank sends to this one, in row-major order.
    ///
    /// # Errors
    /// If there is no such rank, or it sends another number or size of elements.
    #[track_caller]
    pub fn receive<T: Element, const N: usize>(
        &self,
        data: &mut (impl Output<T, N> + ?Sized),
        from: usize,
    ) -> Result<()> {
        let elements = self.pass(Channel::Program, None, Some((data.to_view()?.len(), from)))?;
        data.with_view_mut(|mut view| view.copy_from_slice(&elements))
    }

    /// A [`send`](Self::send) and a [`receive`](Self::receive) at once, so that ranks in a ring
    /// never all wait.
    ///
    /// # Errors
    /// As those.
    #[track_caller]
    pub fn send_receive<T: Element, const N: usize, const M: usize>(
        &self,
        (source, to): (&(impl Input<T, N> + ?Sized), usize),
        (target, from): (&mut (impl Output<T, M> + ?Sized), usize),
    ) -> Result<()> {
        let elements = self.pass(
            Channel::Program,
            Some((source.to_view()?.to_vec()?, to)),
            Some((target.to_view()?.len(), from)),
        )?;
        target.with_view_mut(|mut view| view.copy_from_slice(&elements))
    }

    /// Sends some elements to a rank, while it receives so many from another.
    #[track_caller]
    pub(crate) fn pass<T: Element>(
        &self,
        channel: Channel,
        out: Option<(Vec<T>, usize)>,
        wanted: Option<(usize, usize)>,
    ) -> Result<Vec<T>> {
        let out = match out {
            Some((elements, to)) => Some((
                header::<T>(elements.len()),
                encode(&elements),
                process(&self.ranks, to)?,
            )),
            None => None,
        };
        let from = match wanted {
            Some((_, from)) => Some(process(&self.ranks, from)?),
            None => None,
        };
        let tag = channel as Tag;
        let arrived = request::scope(|scope| {
            let _sends = out.as_ref().map(|(header, bytes, to)| {
                let first = WaitGuard::from(to.immediate_send_with_tag(scope, &header[..], tag));
                let rest = bytes
                    .chunks(MOST_BYTES)
                    .map(|chunk| WaitGuard::from(to.immediate_send_with_tag(scope, chunk, tag)));
                (first, Vec::from_iter(rest))
            });
            from.as_ref().map(|from| receive_bytes(from, tag))
        });
        let Some(((found, bytes), (len, from))) = arrived.zip(wanted) else {
            return Ok(Vec::new());
        };
        let expected = header::<T>(len);
        if found != expected {
            let [found, expected] =
                [found, expected].map(|[len, size]| format!("{len} elements of {size} bytes"));
            return Err(Error::at_caller(
                ErrorKind::InvalidExtent,
                format!("rank {from} sent {found}, and not {expected}"),
            ));
        }
        Ok(decode(&bytes, len))
    }

    /// Every rank's `value`, in the order of the ranks. All must call it.
    pub fn all_gather<T: Element>(&self, value: T) -> Vec<T> {
        let mut own = encode(&[value]);
        // Open MPI takes the address of an empty `Vec` for `MPI_IN_PLACE`.
        own.resize(own.len().max(1), 0);
        let mut bytes = vec![0_u8; self.size() * own.len()];
        self.ranks.all_gather_into(&own[..], &mut bytes[..]);
        decode(&bytes, self.size())
    }

    /// Every rank's `value` combined in the order of the ranks, so that all get the same bits.
    /// All must call it.
    pub fn all_reduce<T: Element>(&self, value: T, op: impl Fn(T, T) -> T) -> T {
        self.all_gather(value)
            .into_iter()
            .reduce(op)
            .unwrap_or(value)
    }
}
