//! What the items of a subgroup do together, all made of two exchanges.

use amp_core::tile::Lanes;

use crate::{Element, Number, TiledIndex, restrict};

/// Consecutive items of a tile, in row-major order, that can exchange values without tile memory.
///
/// There are [`Subgroup::SIZE`] on every accelerator, so results never depend on the device; only a
/// tile's last subgroup may have fewer. As with a barrier, every item of the *tile* must reach each
/// method that involves other items.
///
/// ```
/// use amp::prelude::*;
///
/// let (values, mut total) = (vec![3_u32; 1024], [0_u32]);
/// parallel_for_each!(Extent::new([1024]).tile([256]), |t| {
///     let subgroup = Subgroup::of(t);
///     let sum = subgroup.sum(values[t.global[0]]);
///     if subgroup.lane() == 0 {
///         total.atomic(0).fetch_add(sum);
///     }
/// })?;
/// assert_eq!(total, [3072]);
/// # Ok::<(), amp::Error>(())
/// ```
#[doc(alias("wavefront", "warp"))]
#[derive(Clone, Copy, Debug, Element)]
pub struct Subgroup {
    number: u32,
    lane: u32,
    size: u32,
}

impl Subgroup {
    /// The items in a whole subgroup.
    #[doc(alias = "__wavesize")]
    pub const SIZE: u32 = amp_core::tile::SUBGROUP_SIZE as u32;
}

/// How many doublings of a distance span a subgroup.
const STEPS: u32 = Subgroup::SIZE.ilog2();

#[restrict]
impl Subgroup {
    /// The subgroup of an item.
    pub fn of<const N: usize>(item: TiledIndex<N>) -> Self {
        let (mut position, mut items) = (0_u32, 1_u32);
        for k in 0..N {
            let len = item.tile_extent[k] as u32;
            position = position
                .wrapping_mul(len)
                .wrapping_add(item.local[k] as u32);
            items = items.wrapping_mul(len);
        }
        let lane = position % Self::SIZE;
        let rest = items.wrapping_sub(position.wrapping_sub(lane));
        let size = if items.is_multiple_of(Self::SIZE) {
            Self::SIZE
        } else {
            rest.min(Self::SIZE)
        };
        Self {
            number: position / Self::SIZE,
            lane,
            size,
        }
    }

    /// Its position among the tile's subgroups.
    pub fn number(self) -> u32 {
        self.number
    }

    /// This item's position in it.
    #[doc(alias = "__lane_id")]
    pub fn lane(self) -> u32 {
        self.lane
    }

    /// How many items it has.
    pub fn size(self) -> u32 {
        self.size
    }

    /// A bit for each lane, set if that item's `vote` is true.
    #[doc(alias = "__ballot")]
    pub fn ballot(self, vote: bool) -> u32 {
        Lanes::ballot(vote)
    }

    /// Whether any item's `vote` is true.
    #[doc(alias = "__any")]
    pub fn any(self, vote: bool) -> bool {
        self.ballot(vote) != 0
    }

    /// Whether every item's `vote` is true.
    #[doc(alias = "__all")]
    pub fn all(self, vote: bool) -> bool {
        !self.any(!vote)
    }

    /// The `value` of the item in `lane`, or this item's own if there is no such lane.
    #[doc(alias("__shfl", "broadcast"))]
    pub fn shuffle<T: Element>(self, value: T, lane: u32) -> T {
        Lanes::shuffle(value, if lane < self.size { lane } else { self.lane })
    }

    /// As [`shuffle`](Self::shuffle), from `distance` lanes before this one.
    #[doc(alias = "__shfl_up")]
    pub fn shuffle_up<T: Element>(self, value: T, distance: u32) -> T {
        self.shuffle(value, self.lane.checked_sub(distance).unwrap_or(self.lane))
    }

    /// As [`shuffle`](Self::shuffle), from `distance` lanes after this one.
    #[doc(alias = "__shfl_down")]
    pub fn shuffle_down<T: Element>(self, value: T, distance: u32) -> T {
        self.shuffle(value, self.lane.saturating_add(distance))
    }

    /// As [`shuffle`](Self::shuffle), from the lane that differs from this one in the bits of `mask`.
    #[doc(alias = "__shfl_xor")]
    pub fn shuffle_xor<T: Element>(self, value: T, mask: u32) -> T {
        self.shuffle(value, self.lane ^ mask)
    }

    /// All the items' values combined pairwise, in order, by an associative `op`.
    pub fn reduce<T: Element>(self, mut value: T, op: impl Fn(T, T) -> T) -> T {
        for step in 0..STEPS {
            let distance = 1_u32.wrapping_shl(step);
            let next = self.shuffle_down(value, distance);
            // The other lanes' results are never used, and might overflow.
            let leads = self.lane & distance.wrapping_mul(2).wrapping_sub(1) == 0;
            if leads && self.lane.wrapping_add(distance) < self.size {
                value = op(value, next);
            }
        }
        self.shuffle(value, 0)
    }

    /// The sum of all the items' values.
    pub fn sum<T: Number>(self, value: T) -> T {
        self.reduce(value, |a: T, b: T| a + b)
    }

    /// The values of the lanes up to and including this one, combined by an associative `op`.
    pub fn inclusive_scan<T: Element>(self, mut value: T, op: impl Fn(T, T) -> T) -> T {
        for step in 0..STEPS {
            let distance = 1_u32.wrapping_shl(step);
            let earlier = self.shuffle_up(value, distance);
            if self.lane >= distance {
                value = op(earlier, value);
            }
        }
        value
    }

    /// `first` and the values of the lanes before this one, combined by an associative `op`.
    pub fn exclusive_scan<T: Element>(self, value: T, first: T, op: impl Fn(T, T) -> T) -> T {
        let previous = self.shuffle_up(value, 1);
        self.inclusive_scan(if self.lane == 0 { first } else { previous }, op)
    }
}
