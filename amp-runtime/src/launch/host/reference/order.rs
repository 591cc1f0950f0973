//! Says whether an earlier access is sure to be seen by the running item.
//!
//! Tiles run one after another, so a barrier is just a time. Fences and atomics make a graph: a
//! fence *releases* what its item has done and seen, a later atomic change publishes that, another
//! item's atomic picks it up, and that item's next fence *acquires* it. Vector clocks would take
//! memory for each pair of items.

use std::collections::{BinaryHeap, HashMap, HashSet};

use amp_compiler::ir::BufferId;

/// Grows at each barrier and fence.
pub(super) type Time = u64;

/// An item at some time.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) item: usize,
    pub(super) time: Time,
}

/// Where an atomic is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Spot {
    pub(super) buffer: BufferId,
    pub(super) byte: usize,
    pub(super) is_in_tile: bool,
}

/// Some releases, as a position among the nodes.
type Known = Option<usize>;

struct Node {
    /// Nothing that is reached from here is later.
    time: Time,
    /// The item that released what it did before `time`, and the time of its tile's last barrier.
    release: Option<(usize, Time)>,
    parents: [Known; 2],
}

#[derive(Clone, Copy, Default)]
struct Knowledge {
    acquired: Known,
    /// What atomics have picked up, for a fence to acquire.
    pending: Known,
}

#[derive(Clone, Copy, Default)]
struct Member {
    knowledge: Knowledge,
    released: Known,
}

/// A walk back through the graph, latest first, which goes on as older accesses are asked about.
#[derive(Default)]
struct Search {
    roots: [Known; 2],
    frontier: BinaryHeap<(Time, usize)>,
    visited: HashSet<usize>,
    /// Before what time the accesses of each are ordered.
    items: HashMap<usize, Time>,
    tiles: HashMap<usize, Time>,
}

/// The order of accesses to one kind of memory.
#[derive(Default)]
pub(super) struct Order {
    now: Time,
    tile_items: usize,
    tile: usize,
    last_barrier: Time,
    members: Vec<Member>,
    /// What the whole tile knows, and what it will once all its items have reached the barrier.
    shared: Knowledge,
    gathering: Knowledge,
    arrivals: usize,
    nodes: Vec<Node>,
    /// In the launch's buffers, and in the tile's.
    published: [HashMap<Spot, usize>; 2],
    search: Search,
}

impl Order {
    pub(super) fn new(tile_items: usize) -> Self {
        Self {
            tile_items,
            members: vec![Member::default(); tile_items],
            ..Self::default()
        }
    }

    pub(super) fn start_tile(&mut self, tile: usize) {
        (self.tile, self.last_barrier) = (tile, 0);
        if !self.nodes.is_empty() {
            self.members.fill(Member::default());
            (self.shared, self.gathering) = Default::default();
            self.published[1].clear();
        }
    }

    pub(super) fn now(&self, item: usize) -> Moment {
        Moment {
            item,
            time: self.now,
        }
    }

    fn join(&mut self, a: Known, b: Known) -> Known {
        let Some((first, second)) = a.zip(b).filter(|_| a != b) else {
            return a.or(b);
        };
        self.nodes.push(Node {
            time: self.nodes[first].time.max(self.nodes[second].time),
            release: None,
            parents: [a, b],
        });
        Some(self.nodes.len() - 1)
    }

    pub(super) fn reach_barrier(&mut self, item: usize) {
        let own = std::mem::take(&mut self.members[item % self.tile_items].knowledge);
        self.gathering = Knowledge {
            acquired: self.join(self.gathering.acquired, own.acquired),
            pending: self.join(self.gathering.pending, own.pending),
        };
        self.arrivals += 1;
        if self.arrivals == self.tile_items {
            self.now += 1;
            (self.arrivals, self.last_barrier, self.shared) = (0, self.now, self.gathering);
        }
    }

    pub(super) fn fence(&mut self, item: usize) {
        let own = self.members[item % self.tile_items].knowledge;
        let pending = self.join(own.pending, self.shared.pending);
        let acquired = self.join(own.acquired, pending);
        self.now += 1;
        self.nodes.push(Node {
            time: self.now,
            release: Some((item, self.last_barrier)),
            parents: [acquired, self.shared.acquired],
        });
        self.members[item % self.tile_items] = Member {
            knowledge: Knowledge {
                acquired,
                pending: None,
            },
            released: Some(self.nodes.len() - 1),
        };
    }

    pub(super) fn atomic(&mut self, item: usize, spot: Spot, stores: bool) {
        if self.nodes.is_empty() {
            return;
        }
        let (number, space) = (item % self.tile_items, usize::from(spot.is_in_tile));
        let (member, found) = (
            self.members[number],
            self.published[space].get(&spot).copied(),
        );
        self.members[number].knowledge.pending = self.join(member.knowledge.pending, found);
        if stores && let Some(all) = self.join(found, member.released) {
            self.published[space].insert(spot, all);
        }
    }

    /// Whether it is the item's own, or a barrier lies between.
    pub(super) fn plainly_precedes(&self, earlier: Moment, item: usize) -> bool {
        earlier.item == item
            || (earlier.time < self.last_barrier && earlier.item / self.tile_items == self.tile)
    }

    pub(super) fn precedes(&mut self, earlier: Moment, item: usize) -> bool {
        self.plainly_precedes(earlier, item) || self.has_acquired(earlier, item)
    }

    fn has_acquired(&mut self, earlier: Moment, item: usize) -> bool {
        let own = self.members[item % self.tile_items].knowledge;
        let (roots, search) = ([own.acquired, self.shared.acquired], &mut self.search);
        if search.roots != roots {
            *search = Search {
                roots,
                ..Search::default()
            };
            search.visit(roots, &self.nodes, self.tile_items);
        }
        loop {
            let until = (search.items.get(&earlier.item))
                .max(search.tiles.get(&(earlier.item / self.tile_items)));
            if until > Some(&earlier.time) {
                return true;
            }
            match search.frontier.peek() {
                Some(&(time, node)) if time > earlier.time => {
                    search.frontier.pop();
                    search.visit(self.nodes[node].parents, &self.nodes, self.tile_items);
                }
                _ => return false,
            }
        }
    }
}

impl Search {
    fn visit(&mut self, found: [Known; 2], nodes: &[Node], tile_items: usize) {
        for position in found.into_iter().flatten() {
            if !self.visited.insert(position) {
                continue;
            }
            let node = &nodes[position];
            self.frontier.push((node.time, position));
            if let Some((item, barrier)) = node.release {
                let raise = |until: &mut Time, time: Time| *until = time.max(*until);
                raise(self.items.entry(item).or_default(), node.time);
                raise(self.tiles.entry(item / tile_items).or_default(), barrier);
            }
        }
    }
}
