//! All that is known on one path through a kernel.

use super::condition::Condition;
use super::coverage::Stores;
use super::facts::Facts;
use super::known::{self, Known};
use crate::ir::{BufferId, VariableId};

/// The variables set longest ago are forgotten beyond this many.
const MAX_VARIABLES: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct State {
    pub(super) facts: Facts,
    /// Oldest first.
    pub(super) variables: Vec<(VariableId, Known)>,
    pub(super) stores: Stores,
    /// The tile memory that the tile had overwritten at some barrier.
    pub(super) filled: Vec<BufferId>,
}

impl State {
    pub(super) fn new(facts: Facts) -> Self {
        Self {
            facts,
            variables: Vec::new(),
            stores: Stores::default(),
            filled: Vec::new(),
        }
    }

    pub(super) fn get(&self, variable: VariableId) -> Option<&Known> {
        let entry = self.variables.iter().find(|entry| entry.0 == variable);
        entry.map(|entry| &entry.1)
    }

    pub(super) fn set(&mut self, variable: VariableId, known: Known) {
        self.variables.retain(|entry| entry.0 != variable);
        if self.variables.len() == MAX_VARIABLES {
            self.variables.remove(0);
        }
        self.variables.push((variable, known));
    }

    /// The state on the paths where `condition` has the given truth, if there are any.
    pub(super) fn assume(self, condition: &Condition, truth: bool) -> Option<Self> {
        let facts = condition.assume(truth, self.facts)?;
        Some(Self { facts, ..self })
    }

    /// What is known where two paths meet.
    pub(super) fn either(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).reduce(Self::join)
    }

    /// A variable that differs between the paths can show later which was taken, as a `bool` or an
    /// enum's tag does. So it keeps each path's facts, which say what the other variables were.
    fn join(self, other: Self) -> Self {
        let mut sides = [self.facts.clone(), other.facts.clone()];
        let only_other = other
            .variables
            .iter()
            .filter(|entry| self.get(entry.0).is_none());
        let all = only_other.chain(&self.variables).map(|entry| entry.0);
        let mut pairs: Vec<_> = all
            .map(|variable| (variable, [self.get(variable), other.get(variable)]))
            .collect();
        // One that only a single path has set is usually dead, unless a tag can revive it.
        let is_shared = |(_, pair): &(_, [Option<_>; 2])| pair.iter().all(Option::is_some);
        if pairs.iter().any(|(_, pair)| known::tells_apart(*pair)) {
            pairs.sort_by_key(is_shared);
        } else {
            pairs.retain(is_shared);
        }
        let pairs = &pairs[pairs.len().saturating_sub(MAX_VARIABLES)..];
        let integers: Vec<_> = pairs
            .iter()
            .map(|(_, pair)| known::join_integers(*pair, &mut sides))
            .collect();
        let variables = pairs
            .iter()
            .zip(integers)
            .filter_map(|(&(variable, pair), integer)| {
                Some((variable, known::with_cases(pair, integer, &sides)?))
            });
        Self {
            variables: variables.collect(),
            stores: self.stores.common(&other.stores),
            filled: self
                .filled
                .iter()
                .copied()
                .filter(|id| other.filled.contains(id))
                .collect(),
            facts: self.facts.common(&other.facts),
        }
    }
}
